"""Choosing the event whose fields a transition reads, and keeping them for as long as it must."""

from collections.abc import Callable
from functools import cached_property

from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, Expr, If, Local, Return, datum
from tickwise.codegen.lowering.context import Lowering, Routine, Scope, lanewise
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import EDGE, LETTER, TIME
from tickwise.compiler.payloads import handed_on
from tickwise.compiler.tables import TransitionRow
from tickwise.compiler.terms import BlockField
from tickwise.compiler.walk import event_fields, reads_clock
from tickwise.data.fields import BOOL
from tickwise.layout.layer import LayerLayout

_KIND = Local("kind")
_ANY_EVENT = 0


class Payloads:
    """`scope(state, transition, running)` is that of the layer's `States`."""

    def __init__(self, lowering: Lowering, layer: LayerLayout, scope: Callable[..., Scope]) -> None:
        self._lowering, self._layer, self._scope = lowering, layer, scope

    def tests(self, transition: TransitionRow, scope: Scope) -> list[Expr]:
        """Its condition, once its signals are known to be up. If it holds, an event is chosen."""
        condition, tests = transition.condition, []
        tested = event_fields(condition)
        if fields := tested or self._layer.fired_fields(transition):
            kind = self._lowering.layout.messages.events.index(fields[0].block)
            edge = self._edges[_edge_key(transition, scope.state)] if tested else _ANY_EVENT
            tests.append(self._find(datum(edge), datum(kind), TIME if scope.time is TIME else 0))
        if condition is not None and not tested and not transition.held_for:
            tests.append(Expressions(self._lowering, scope).value(condition))
        return tests

    def keep_through_delay(self, transition: TransitionRow) -> Block:
        scope = self._scope(transition.sources[0], transition.index)
        return self._kept(self._layer.fired_fields(transition), scope, transition)

    def hand_on(self, transition: TransitionRow) -> Block:
        """Keep what the `on_enter` of its target reads, which may run in the next tick."""
        layer = self._layer
        fields = handed_on(transition, layer.table, layer.entry_fields)
        return self._kept(fields, Scope(layer, transition=transition.index, has_fired=True), None)

    def _kept(self, fields: list[BlockField], scope: Scope, delayed: TransitionRow | None) -> Block:
        read = Expressions(self._lowering, scope).block_field
        cells = (in_row(self._layer.event_cell(field, delayed)) for field in fields)
        return [lanewise(Assign, cell, read(f)) for cell, f in zip(cells, fields, strict=True)]

    @cached_property
    def _edges(self) -> dict[tuple[int, int], int]:
        """A number for each condition that reads an event, and for each source if that matters."""
        rows = (t for t in self._layer.table.transitions if t.enabled and event_fields(t.condition))
        keys = dict.fromkeys(_edge_key(row, source) for row in rows for source in row.sources)
        return {key: edge for edge, key in enumerate(keys, _ANY_EVENT + 1)}

    @cached_property
    def _find(self) -> Routine:
        """`(edge, kind, time)` chooses the first event of a kind for which a condition holds."""
        workspace, table = self._lowering.workspace, self._layer.table
        cases: dict[int, Block] = {_ANY_EVENT: [Return(True)]}
        for (index, source), edge in self._edges.items():
            scope, condition = self._scope(source, index, True), table.transitions[index].condition
            assert condition
            holds = Expressions(self._lowering, scope).value(condition)
            cases[edge] = [scope.mark("event"), If(holds, [Return(True)])]
        test = [Assign(workspace.chosen_letter(), LETTER), ir.Switch(EDGE, cases)]
        matches = If(workspace.inbox()[LETTER].member("kind").eq(_KIND), test)
        body = [*workspace.each_letter([matches]), Return(False)]
        return self._lowering.define(f"find_event_{table.index}", [EDGE, _KIND, TIME], body, BOOL)


def _edge_key(transition: TransitionRow, source: int) -> tuple[int, int]:
    return transition.index, source if reads_clock(transition.condition) else transition.sources[0]
