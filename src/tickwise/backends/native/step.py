"""The step for machine code: the IR with what only a compiler needs, and as Numba spells it."""

from collections.abc import Mapping, Sequence
from functools import partial

from tickwise.backends.native.loops import NativeLoops
from tickwise.backends.step import Step
from tickwise.codegen import ir, primitives
from tickwise.codegen.ir import Assign, Block, CopyBytes, Do, If, call
from tickwise.codegen.lowering.loops import Loops
from tickwise.codegen.passes.gating import gated
from tickwise.codegen.passes.merging import PRUNING, merging, unrolling
from tickwise.codegen.passes.settings import FIXING, read_from_memory
from tickwise.codegen.passes.tracing import UNTRACED
from tickwise.codegen.phases import plan_phases
from tickwise.data.fields import BOOL
from tickwise.layout.frame import OperationFrame
from tickwise.layout.row import Layout

# LLVM is slow to compile more than this for one layer's states, so they get a loop instead.
_MOST_LINES = 120
# LLVM turns a chain of tests into a jump table.
_LONGEST_CHAIN = 32
_CODE = ir.Local("task_result")
# The operators that Numba is given as calls of intrinsics.
_CHECKED = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv"}
_UNARY = {"any": "any_written", "unsigned": "never_negative"}


class NativeStep(Step):
    """Its source names its kernel in the cache. The kernel is made from `functions`, and reads
    `settings`, which are no part of it.
    """

    def __init__(self, loops: Loops, functions: Sequence[ir.Function], settings: bytes) -> None:
        super().__init__(loops, functions)
        self.settings = settings
        self.functions = {function.name: function for function in functions}


def native_step(layout: Layout, instances: Mapping[int, object]) -> NativeStep:
    loops, functions = native_ir(layout, instances)
    spelling = dict.fromkeys((ir.Binary, ir.Unary, If, CopyBytes), _for_numba)
    functions, settings = read_from_memory(functions, loops.work)
    return NativeStep(loops, ir.rewrite(functions, spelling), settings)


def native_ir(layout: Layout, instances: Mapping[int, object]) -> tuple[Loops, list[ir.Function]]:
    """The functions after every pass, ready to become machine code."""
    loops = NativeLoops(layout, OperationFrame(layout), instances)
    phases = plan_phases(layout)
    for phase in phases:
        if phase.kind == "fused":
            loops.define_phase(phase, is_last=phase is phases[-1])
    loops.define_derive()
    loops.define_note()
    first: ir.Rules = {**UNTRACED, ir.Stage: partial(gated, loops.layers)}
    rules = {**PRUNING, **FIXING, Assign: _seldom_stored, **unrolling(_MOST_LINES)}
    functions = ir.rewrite(loops.lowering.functions, rules, first)
    return loops, ir.rewrite(functions, merging(_LONGEST_CHAIN, lists_settings=True))


def _seldom_stored(node: Assign) -> ir.Statement | Block:
    """Most tasks go on running. With this branch, LLVM sees that a test of the result is spared."""
    match node.value:
        case ir.Call(ir.Symbol(primitives.result_code.__name__)):
            store = If(_CODE.ne(node.target), [Assign(node.target, _CODE)], is_rare=True)
            return [Assign(_CODE, node.value), store]
    return node


def _for_numba(node: ir.Node) -> ir.Node:
    match node:
        case ir.Binary(operator, left, right, is_checked=True) if operator in _CHECKED:
            return call(_CHECKED[operator], left, right, returns=ir.type_of(node))
        case ir.Unary(operator, operand) if operator in _UNARY:
            return call(_UNARY[operator], operand, returns=ir.type_of(node))
        case If(test, then, otherwise, is_rare=True):
            return If(call("rarely", test, returns=BOOL), then, otherwise)
        case If(test, then, otherwise, is_usual=True):
            return If(call("usually", test, returns=BOOL), then, otherwise)
        case CopyBytes((target, to), (source, start), size):
            return Do(call("copy_bytes", target, to or 0, source, start or 0, size))
    return node
