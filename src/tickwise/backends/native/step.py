"""The step for machine code: the IR with what only a compiler needs, and as Numba spells it."""

from collections.abc import Mapping, Sequence
from functools import partial

from tickwise.backends.step import Step
from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, CopyBytes, Do, Expr, If, call
from tickwise.codegen.library import CURSOR, DROPPED, DROPPED_BEFORE_ROW
from tickwise.codegen.lowering.loops import RANGE, Bytes, Loops
from tickwise.codegen.names import INDEX
from tickwise.codegen.passes.gating import gated
from tickwise.codegen.passes.merging import PRUNING, merging, unrolling
from tickwise.codegen.passes.settings import FIXING, read_from_memory
from tickwise.codegen.passes.tracing import UNTRACED
from tickwise.codegen.phases import Phase, plan_phases
from tickwise.data.fields import BOOL
from tickwise.layout.cells import CACHE_LINE, INT32, WORD
from tickwise.layout.frame import OperationFrame
from tickwise.layout.others import searched_around
from tickwise.layout.row import Layout

# LLVM is slow to compile more than this for one layer's states, so they get a loop instead.
_MOST_LINES = 120
# LLVM turns a chain of tests into a jump table.
_LONGEST_CHAIN = 32
# Far enough for memory to answer before the loop gets there.
_BYTES_AHEAD = 2048
_TURNS_AHEAD = 12
# The keys of the rows in the order in which phases take them, and of whether they do.
ORDER, IS_ORDERED = "row_order", "is_ordered"
# The place in that order, and the first byte of the row to ask memory for.
_TURN, _SOON = ir.Local("visit"), ir.Local("soon")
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
    loops = _NativeLoops(layout, OperationFrame(layout), instances)
    phases = plan_phases(layout)
    for phase in phases:
        if phase.kind == "fused":
            loops.define_phase(phase, is_last=phase is phases[-1])
    loops.define_derive()
    first: ir.Rules = {**UNTRACED, ir.Stage: partial(gated, loops.layers)}
    rules = {**PRUNING, **FIXING, **unrolling(_MOST_LINES)}
    functions = ir.rewrite(loops.lowering.functions, rules, first)
    return loops, ir.rewrite(functions, merging(_LONGEST_CHAIN, lists_settings=True))


class _NativeLoops(Loops):
    def blank_frame(self) -> Expr:
        """LLVM folds a constant table into the code that reads the frame."""
        return ir.table("BLANK_FRAME", memoryview(self.lowering.frame.record.blank).cast("q"))

    def staged_frame(self) -> Bytes:
        return self.work.array("staged"), INDEX * self.lowering.frame.size

    def either_set(self, first: Expr, second: Expr) -> ir.Operand:
        return first | second

    def begin_row(self) -> Block:
        """Notes what is needed to take the row back, should it raise."""
        counters, can_drop = self.work["counters"], self.layout.messages.can_drop
        dropped = [Assign(counters[DROPPED_BEFORE_ROW], counters[DROPPED])] if can_drop else []
        return [*dropped, *super().begin_row()]

    def each_row(self, body: Block, phase: Phase | None) -> ir.Statement:
        cursor, size = self.work["counters"][CURSOR], self.layout.size
        soon = [Assign(_SOON, INDEX * size + _BYTES_AHEAD)] if phase else []
        if not phase or not searched_around(self.layout):
            return ir.For(INDEX, RANGE, [Assign(cursor, INDEX), *soon, *body])
        order, later = self.work.array(ORDER, INT32), _TURN + _TURNS_AHEAD
        ahead: list[ir.Statement] = [Assign(_SOON, order[later] * size)]
        if self.layout.messages.received:
            bounds = self.work.array("mail_bounds", INT32)
            ahead.append(Do(call("fetch_to_read", bounds, order[later] * WORD, 1)))
        look_up = [Assign(INDEX, order[_TURN]), If(later < RANGE[1], ahead)]
        ordered = If(self.work.at(self.work.scratch(IS_ORDERED, BOOL)), look_up)
        return ir.For(
            _TURN, RANGE, [Assign(cursor, _TURN), Assign(INDEX, _TURN), *soon, ordered, *body]
        )

    def before_row(self, phase: Phase) -> Block:
        """Copies a row while it is in the cache: into history, or for a traceback."""
        array, size = self.work.array, self.layout.size
        live, before, place = self.work["rows"], array("before"), INDEX * size
        kept = (array("spare_row"), None) if phase.number else (before, place)
        # A row that is reached out of order may end in a line that no neighbour has asked for.
        is_astride = size % CACHE_LINE and searched_around(self.layout)
        reach = size + CACHE_LINE - WORD if is_astride else size
        soon = [
            Do(call("fetch_ahead", rows, _SOON, min(reach, _BYTES_AHEAD)))
            for rows in ([live] if phase.number else [before, live])
        ]
        return [*soon, CopyBytes(kept, (live, place), size)]

    def lower_signals(self) -> Block:
        """In a replay, it puts the next tick's input in place while it has the row."""
        layout, lower = self.layout, [*super().lower_signals(), *self._restore_fed_intents()]
        if not layout.input_size:
            return lower
        given, place = self.work.array("next_input"), INDEX * layout.size
        ahead = min(layout.input_size, _BYTES_AHEAD)
        # Marked as rare, this slows a replay and saves other ticks nothing.
        feed = [
            Do(call("fetch_to_read", given, place + _BYTES_AHEAD // 2, ahead)),
            CopyBytes((self.work["rows"], place), (given, place), layout.input_size),
        ]
        return [*lower, If(self.work["feeding"], feed)]

    def _restore_fed_intents(self) -> Block:
        """If a tick is one pass, history's copy of the row is still in the cache."""
        layout, work = self.layout, self.work
        if not (layout.is_one_pass and layout.fed_intents):
            return []
        place, (_, stop) = INDEX * layout.size, work.mail_bounds()
        restore = CopyBytes(
            (work["rows"], place), (work.array("before"), place), layout.intent_size
        )
        return [If(ir.all_of(work["has_mail"], stop), [restore])]


def _for_numba(node: ir.Node) -> ir.Node:
    match node:
        case ir.Binary(operator, left, right, is_checked=True) if operator in _CHECKED:
            return call(_CHECKED[operator], left, right, returns=ir.type_of(node))
        case ir.Unary(operator, operand) if operator in _UNARY:
            return call(_UNARY[operator], operand, returns=ir.type_of(node))
        case If(test, then, otherwise, is_rare=True):
            return If(call("rarely", test, returns=BOOL), then, otherwise)
        case CopyBytes((target, to), (source, start), size):
            return Do(call("copy_bytes", target, to or 0, source, start or 0, size))
    return node
