"""A chart's queues: the events that are raised, sent with a delay, and deferred."""

from collections.abc import Sequence
from functools import cached_property

from tickwise.codegen import ir, primitives
from tickwise.codegen.ir import Assign, Block, Do, Expr, For, If, Local, Operand, Return
from tickwise.codegen.lowering.context import Lowering, Routine, constant
from tickwise.codegen.lowering.state_terms import is_active, is_within
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import FLICKS, LANE, PLACE, STATE, TRIGGER
from tickwise.compiler.charts.triggers import NO_TRIGGER
from tickwise.data.fields import INT
from tickwise.layout.cells import Cell
from tickwise.layout.chart import MAX_DEFERRED, MAX_DELAYED, MAX_RAISED, NO_STATE
from tickwise.layout.layer import LayerLayout

_ID, _LEFT = Local("identity"), Local("left")


class Queues:
    """Raised events never outlast a tick, so theirs is a ring in the worker's memory."""

    def __init__(self, lowering: Lowering, layer: LayerLayout) -> None:
        assert layer.chart
        self._lowering, self._layer, self._chart = lowering, layer, layer.chart
        workspace = lowering.workspace
        self._ring = workspace.array("raised", INT)
        self._first, self._stop = (
            workspace.at(workspace.scratch(f"raised_{end}", INT)) for end in ("first", "stop")
        )

    @classmethod
    def of(cls, lowering: Lowering, layer: LayerLayout) -> "Queues":
        if layer not in lowering.queues:
            lowering.queues[layer] = cls(lowering, layer)
        found: Queues = lowering.queues[layer]
        return found

    def clear_raised(self) -> Block:
        return [Assign(self._first, 0), Assign(self._stop, 0)]

    def take_raised(self, then: Block) -> If:
        """If an event has been raised, make the oldest `trigger`."""
        oldest = Assign(TRIGGER, self._ring[self._first & (MAX_RAISED - 1)])
        return If(self._first < self._stop, [oldest, Assign(self._first, 1, "+"), *then])

    @cached_property
    def raise_event(self) -> Routine:
        """`(trigger)`"""
        problem = f"more than {MAX_RAISED} events have been raised and not yet taken: raise fewer"
        body = [
            If(self._stop - self._first >= MAX_RAISED, [self._fail(problem)]),
            Assign(self._ring[self._stop & (MAX_RAISED - 1)], TRIGGER),
            Assign(self._stop, 1, "+"),
        ]
        return self._define("raise", [TRIGGER], body)

    @cached_property
    def send(self) -> Routine:
        """`(trigger, id, flicks)`"""
        cells, given = self._chart.delayed, (TRIGGER, _ID, _LEFT)
        problem = f"more than {MAX_DELAYED} events have been sent and are not yet due: cancel some"
        fill = [
            Assign(in_row(cell)[PLACE], value) for cell, value in zip(cells, given, strict=True)
        ]
        return self._define("send", given, [*self._free_place(cells[0], problem), *fill])

    @cached_property
    def cancel(self) -> Routine:
        """`(id)`"""
        body: Block = [Return(0)]
        if cells := self._chart.delayed:
            matches = ir.all_of(in_row(cells[0])[PLACE], in_row(cells[1])[PLACE].eq(_ID))
            body = [For(PLACE, [MAX_DELAYED - 1, -1, -1], [If(matches, self.remove_delayed())])]
        return self._define("cancel", [_ID], body)

    def each_delayed(self, body: Block) -> Block:
        """Run `body` with the `place` of each event that has been sent, oldest first."""
        if not self._chart.delayed:
            return []
        stop = If(in_row(self._chart.delayed[0])[PLACE].eq(NO_TRIGGER), [ir.Break()])
        return [For(PLACE, [MAX_DELAYED], [stop, *body])]

    def age_delayed(self) -> Block:
        cells = self._chart.delayed
        return self.each_delayed([Assign(in_row(cells[2])[PLACE], FLICKS, "-")]) if cells else []

    def remove_delayed(self) -> Block:
        """The one at `place`."""
        return _remove(self._chart.delayed, MAX_DELAYED)

    @cached_property
    def deferring(self) -> Routine:
        """`(trigger)` gives the first active state that defers it, or NO_STATE."""
        body: list[ir.Statement] = []
        for state in (each for each in self._layer.table.states if each.defer):
            spans = self._chart.triggers.matching(state.defer)
            matches = ir.any_of(*(is_within(TRIGGER, span) for span in spans))
            test = ir.all_of(is_active(self._layer, state.index), matches)
            body.append(If(test, [Return(state.index)]))
        return self._define("deferring", [TRIGGER], [*body, Return(NO_STATE)], INT)

    def defer(self, then: Block) -> Block:
        """If an active state defers `trigger`, keep it with its fields. That one is `state`."""
        if not (queue := self._chart.deferred):
            return []
        problem = f'more than {MAX_DEFERRED} events are waiting: name fewer under "defer"'
        keep = [*self._free_place(queue, problem), Assign(in_row(queue)[PLACE], TRIGGER)]
        keep += [If(test, [Assign(kept, now)]) for test, kept, now in self._fields()]
        return [Assign(STATE, self.deferring(TRIGGER)), If(STATE >= 0, [*keep, *then])]

    @cached_property
    def recall(self) -> Routine:
        """`()` takes out the oldest event that is no longer deferred, or gives NO_TRIGGER."""
        queue = self._chart.deferred
        assert queue
        take = [
            *(If(test, [Assign(now, kept)]) for test, kept, now in self._fields()),
            *_remove([queue, *self._chart.deferred_fields.values()], MAX_DEFERRED),
            Return(TRIGGER),
        ]
        each = [
            Assign(TRIGGER, in_row(queue)[PLACE]),
            If(TRIGGER.eq(NO_TRIGGER), [ir.Break()]),
            If(self.deferring(TRIGGER) < 0, take),
        ]
        body = [For(PLACE, [MAX_DEFERRED], each), Return(NO_TRIGGER)]
        return self._define("recall", [], body, INT)

    def _fields(self) -> list[tuple[Operand, Expr, Expr]]:
        """For each field that waits: whether `trigger` has it, its copy, and where it is read."""
        numbers, layer = self._chart.triggers.numbers, self._layer
        return [
            (TRIGGER.eq(numbers[f.block.name]), in_row(cell)[PLACE], in_row(layer.event_cell(f)))
            for f, cell in self._chart.deferred_fields.items()
        ]

    def _free_place(self, queue: Cell, problem: str) -> Block:
        events, last = in_row(queue), (queue.type.length or 0) - 1
        seek = ir.Loop([If(events[PLACE].eq(NO_TRIGGER), [ir.Break()]), Assign(PLACE, 1, "+")])
        return [If(events[last], [self._fail(problem)]), Assign(PLACE, 0), seek]

    def _fail(self, problem: str) -> Do:
        message = ir.Const(f"in layer {self._layer.table.name}, {problem}", "QUEUE_FULL")
        return Do(ir.call(primitives.fail, message))

    def _define(
        self, name: str, parameters: Sequence[Local], body: Block, returns: ir.Type = None
    ) -> Routine:
        return self._lowering.define(f"{name}_{self._layer.table.index}", parameters, body, returns)


def _remove(cells: Sequence[Cell], length: int) -> Block:
    """Close the gap at `place` in each of these arrays."""
    shift = [Assign(in_row(cell)[LANE], in_row(cell)[LANE + 1]) for cell in cells]
    kinds = (cell.type.element for cell in cells)
    zeros = (constant(kind, kind.zero) for kind in kinds)
    clear = (
        Assign(in_row(cell)[length - 1], zero) for cell, zero in zip(cells, zeros, strict=True)
    )
    return [For(LANE, [PLACE, length - 1], shift), *clear]
