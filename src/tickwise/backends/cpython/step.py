"""The step for CPython, with and without tracing."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import chain
from typing import Any

from tickwise.backends.cpython.calm import MERGING, calm_cases, quick_result
from tickwise.backends.cpython.components.callbacks import split_callbacks
from tickwise.backends.cpython.idling import is_idle
from tickwise.backends.cpython.row_loop import with_quick_loop, without_division
from tickwise.backends.numpy.sifting import FED, FIRST_CALM, UNUSUAL, CalmLeaves, can_sift
from tickwise.backends.numpy.vectorising.walker import UsualRow
from tickwise.backends.step import Step
from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, Do, Expr, If, Local, Member, Rules, call
from tickwise.codegen.lowering import layers
from tickwise.codegen.lowering.loops import RANGE, STOP, Bytes, Loops
from tickwise.codegen.names import FLICKS, INDEX, ROW, WORK
from tickwise.codegen.passes.hoisting import hoisted, prebuilt
from tickwise.codegen.passes.losses import reporting_losses
from tickwise.codegen.passes.merging import PRUNING, fused
from tickwise.codegen.passes.tracing import TRACED, UNTRACED
from tickwise.codegen.phases import Phase, plan_phases
from tickwise.codegen.views import Slot
from tickwise.data.fields import INT
from tickwise.layout.frame import OperationFrame
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

SIFTED = "sifted_phase_0"
_PLAIN: Rules = {ir.Stage: lambda stage: stage.body, ir.Declare: lambda _: []}
_QUICK: Rules = {**UNTRACED, ir.Either: lambda either: either.quick}


class PythonStep(Step):
    """`sifted` has the layers for which the first phase has a second loop, called SIFTED.

    `usual_row` makes the IR of that phase for a step by columns, if there could be one.
    """

    usual_row: Callable[[], UsualRow] | None = None

    def __init__(self, loops: "_PythonLoops", rules: Rules, first: Rules) -> None:
        self.sifted = loops.sifted
        functions = ir.rewrite(
            loops.lowering.functions, {**loops.rules, **rules}, {**_PLAIN, **first}
        )
        functions = ir.rewrite(functions, MERGING)
        if first is not TRACED:
            functions = with_quick_loop(functions, loops.work.row)
        super().__init__(loops, [hoisted(f) if f.name in loops.names else f for f in functions])


def python_step(layout: Layout, instances: Mapping[int, object]) -> PythonStep:
    loops = _PythonLoops(layout, OperationFrame(layout, allow_loose=layout.is_one_pass), instances)
    phases = plan_phases(layout)
    for phase in phases:
        if phase.kind != "batch":
            loops.define_phase(phase, is_last=phase is phases[-1])
    loops.define_derive()
    loops.define_sifted(phases[0], is_last=len(phases) == 1)
    loops.define_between_ticks()
    split = split_callbacks(loops.lowering.logic, loops.lowering.frame)
    rules: Rules = {ir.Callback: lambda old: ir.Callback(split.get(old.value, old.value))}
    rules = {list: fused, Assign: quick_result, **(rules if split else {})}
    step = PythonStep(loops, rules, _QUICK)
    # Columns cannot hand an operation frame on to a later phase.
    if len(phases) == 1 or not step.frame.size:
        step.usual_row = partial(_usual_row, layout, step.frame, instances)
    return step


def traced_step(layout: Layout) -> PythonStep:
    """The layers alone, which report all that they do to `observe`."""
    loops = _PythonLoops(layout, OperationFrame(layout, rank_all=True), {})
    loops.define_phase(Phase(0, "fused", ("layers",)), is_last=True)
    rules = reporting_losses(loops.layers)
    loops.lowering.functions = ir.rewrite(loops.lowering.functions, rules)
    return PythonStep(loops, {}, TRACED)


def _usual_row(layout: Layout, frame: OperationFrame, instances: Mapping[int, object]) -> UsualRow:
    """Lowers the first phase again, in the same order, so that its views get the same names."""

    def plain(part: Any) -> Any:
        return ir.rewrite(ir.rewrite(part, {**PRUNING, list: fused}, {**_PLAIN, **_QUICK}), MERGING)

    loops, (phase, *later) = _PythonLoops(layout, frame, instances), plan_phases(layout)
    parts = [statement for part in phase.parts for statement in loops.part(part)]
    body = [
        Assign(FLICKS, loops.work["flicks"]),
        *loops.in_frame(phase, not later, parts),
        *([] if later else loops.lower_signals()),
    ]
    by_name = {function.name: function for function in loops.lowering.functions}
    functions = cache(lambda name: plain(by_name[name]) if name in by_name else None)
    return UsualRow(loops.lowering, plain(body), functions)


class _PythonLoops(Loops):
    is_native = False

    def __init__(
        self, layout: Layout, frame: OperationFrame, instances: Mapping[int, object]
    ) -> None:
        super().__init__(layout, frame, instances)
        self.sifted: dict[LayerLayout, CalmLeaves] = {}
        self.rules: Rules = {
            **PRUNING,
            ir.Config: prebuilt,
            ir.Unary: self._unary,
            ir.Binary: without_division,
        }

    def blank_frame(self) -> Expr:
        return self.work.array("blank_frame")

    def staged_frame(self) -> Bytes:
        return Member(ROW, "staged", None), None

    def define_between_ticks(self) -> None:
        """The loop that stops actors, and operators' `check_N` and `restore_N` for one row."""
        stop = layers.independently(self.lowering, lambda index: layers.stop(self.layers[index]))
        self.define_loop(STOP, [], [*self.fresh_frame(), *stop])
        for number, use in enumerate(self.layout.operators):
            for role in ("check", "restore"):
                if not use.logic.batch and use.logic.callback(role):
                    body = [*self.fresh_frame(), ir.Return(self.operators.call(number, role))]
                    self.lowering.define(f"{role}_{number}", [], body)

    def define_sifted(self, phase: Phase, is_last: bool) -> None:
        """The first phase again, for rows that have been through the sieve. Signals stay up."""
        calm = {n: Local(f"calm_{n}") for n, each in enumerate(self.layers) if can_sift(each.layer)}
        if not calm:
            return
        unusual = [Do(call(phase.function, WORK, INDEX, INDEX + 1)), self.set_dt, ir.Continue()]
        after = [*self.operators.close_frame(), *chain(*map(self.part, phase.parts[1:]))]
        is_bare = len(calm) == len(self.layers) and is_idle(self.in_frame(phase, is_last, after))
        is_alone = is_bare and len(calm) == 1
        prelude = [*self.begin_row(), *self.fresh_frame()] if is_alone else []
        gather = list(self.gather_input())

        def tick(index: int) -> Block:
            if index not in calm:
                return self.ticks[index]
            states = self.layers[index]
            # Apart, since CPython runs a short loop quicker.
            step = self.lowering.define(f"step_{index}", [FLICKS], self.ticks[index])
            self.sifted[states.layer], cases = calm_cases(states, self.rules, is_bare, prelude)
            number = calm[index]
            busy = [
                *([] if index else [If(number.eq(UNUSUAL), unusual)]),
                *prelude,
                *([If(number.eq(FED), gather)] if is_alone else []),
                Do(step(FLICKS)),
            ]
            return [ir.Switch(number, dict.fromkeys(range(FIRST_CALM), busy) | cases)]

        each: Block = [
            *([] if 0 in calm else [If(calm[min(calm)].eq(UNUSUAL), unusual)]),
            *([] if is_alone else [If(calm[min(calm)].eq(FED), gather)]),
            *layers.independently(self.lowering, tick),
        ]
        if not is_alone:
            each = [*self.begin_row(), *self.in_frame(phase, is_last, [*each, *after])]
        index = Member(ROW, "index", INT)
        each = ir.rewrite(each, {Local: lambda local: index if local is INDEX else local})
        # The iterator outlives an exception, so the loop goes on from the next row.
        rows = call("islice", Member(WORK, "calm", None), RANGE[1] - RANGE[0])
        loop = ir.ForEach(ir.Pack([ROW, *calm.values()]), rows, each)
        self.define_function(SIFTED, [*self.set_clock, loop])

    def _unary(self, node: ir.Unary) -> ir.Operand:
        match node:
            case ir.Unary("any", Member(place=Slot(cell))):
                # A bytearray compares itself with a view of bytes in one step.
                return ir.Const(bytearray(cell.type.size), "ZEROS").ne(self.work.bytes_of(cell))
        return node.operand if node.operator == "unsigned" else node
