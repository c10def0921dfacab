"""The order in which each leaf of a chart tries transitions, as tables."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tickwise.codegen import ir
from tickwise.compiler.charts.structure import is_timer
from tickwise.compiler.charts.triggers import NO_TRIGGER, SIGNAL, Triggers
from tickwise.compiler.tables import ROOT, LayerTable, TransitionRow

_NO_EDGE = -1
# The most entries of a table by state and trigger.
_LARGEST_TABLE = 4096


class _Edge(NamedTuple):
    transition: int
    lowest: int
    beyond: int
    following: int


class Edges:
    """An edge is a transition with one range of triggers. A state's edges lead on to its parent's.

    `columns` are by edge: its transition, the ends of its range, and the next edge or -1.
    """

    def __init__(self, table: LayerTable, triggers: Triggers) -> None:
        self._table, self._triggers = table, triggers
        self._edges: list[_Edge] = []
        self._for_events, self._for_none = self._link(False), self._link(True)
        self.transitions = sorted({edge.transition for edge in self._edges})
        labels = ("EDGES", "LOWEST", "BEYOND", "NEXT_EDGES")
        self.columns = [
            ir.table(label, (edge[at] for edge in self._edges)) for at, label in enumerate(labels)
        ]

    def first(self, leaf: ir.Expr, trigger: ir.Expr) -> ir.Expr:
        """The edge to begin at, or -1. In a small chart it is the first that has the trigger."""
        count = len(self._triggers.names)
        if count * len(self._table.states) <= _LARGEST_TABLE:
            return self._by_trigger[leaf * count + trigger]
        for_events, for_none = self._by_state
        return ir.Select(trigger, for_events[leaf], for_none[leaf])

    @cached_property
    def _by_state(self) -> list[ir.Table]:
        return [ir.table("FIRST_EDGES", each) for each in (self._for_events, self._for_none)]

    @cached_property
    def _by_trigger(self) -> ir.Table:
        def seek(state: int, trigger: int) -> int:
            at = (self._for_events if trigger else self._for_none)[state]
            while at >= 0 and not self._edges[at].lowest <= trigger < self._edges[at].beyond:
                at = self._edges[at].following
            return at

        states, triggers = range(len(self._table.states)), range(len(self._triggers.names))
        return ir.table("FIRST_EDGES", (seek(at, each) for at in states for each in triggers))

    def _link(self, eventless: bool) -> list[int]:
        """Add the edges of one sort. Returns each state's first, if it is a leaf that can move."""
        table = self._table
        lists = [(state.index, state.parent, state.transitions) for state in table.states]
        heads: dict[int | None, int] = {None: _NO_EDGE}
        for state, parent, leaving in [(ROOT, None, table.root_transitions), *lists]:
            heads[state] = heads[parent]
            for index, span in reversed(list(self._spans(leaving, eventless))):
                self._edges.append(_Edge(index, span.start, span.stop, heads[state]))
                heads[state] = len(self._edges) - 1
        idle = (state.children or (state.final and state.parent == ROOT) for state in table.states)
        return [_NO_EDGE if is_idle else heads[at] for at, is_idle in enumerate(idle)]

    def _spans(self, leaving: Sequence[int], eventless: bool) -> Iterator[tuple[int, range]]:
        for row in (self._table.transitions[index] for index in leaving):
            if eventless and is_eventless(row):
                yield row.index, range(NO_TRIGGER, NO_TRIGGER + 1)
            elif not eventless:
                patterns = (*row.events, *(SIGNAL + name for name in row.on))
                yield from ((row.index, span) for span in self._triggers.matching(patterns))


def is_eventless(row: TransitionRow) -> bool:
    return not row.on and not row.events and not is_timer(row)
