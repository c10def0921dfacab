"""The choices of a tree that its graph settles, since they ask nothing and draw nothing."""

from typing import NamedTuple

from tickwise.codegen.library import shared_depth
from tickwise.codegen.lowering.states import States
from tickwise.compiler.precedence import awaiting
from tickwise.compiler.tables import ROOT, LayerTable, StateRow, TransitionRow
from tickwise.compiler.timing import is_restricted
from tickwise.data.services import Result
from tickwise.layout.layer import NO_STATE

WEIGHED = ("random", "utility", "weighted")
IN_ORDER = ("first", "sequence", "fallback")


class Way(NamedTuple):
    """The arguments of a switch. `fired` is -1 when the layer selects again from the top."""

    fired: int
    target: int
    keep: int


class Foregone:
    """Each method gives None where only a tick can tell."""

    def __init__(self, states: States) -> None:
        self._states = states
        self._table = table = states.table
        self._ends: dict[int, int] = {}
        for index in reversed(range(ROOT, len(table.states))):
            listed = options(table, index)
            is_fixed = not listed or index == ROOT or table.states[index].select in IN_ORDER
            first = self._ends[listed[0]] if listed else index
            self._ends[index] = first if is_fixed else NO_STATE
        self._asking = {s.index for s in table.states if s.require or is_restricted(s)}

    def selected(self, target: int, keep: int = 0) -> int | None:
        """The deepest state of the path through `target`, whose first `keep` states are active."""
        end = self._ends[target]
        is_free = end >= 0 and self._asking.isdisjoint(self._table.states[end].chain[keep:])
        return end if is_free else None

    def taking(self, row: TransitionRow, leaf: StateRow) -> Way | None:
        """Where a transition that is eligible leads from `leaf`."""
        states = self._states
        if not row.has_target:
            keep = 0 if row.target == ROOT else self._table.states[row.target].depth + 1
            return Way(row.index, row.target, keep)
        keep = shared_depth(states.chains.value, states.layer.depth, leaf.index, row.target)
        end = self.selected(row.target, keep)
        return None if end is None else Way(row.index, end, keep)

    def after(self, done: StateRow, result: Result) -> Way | None:
        """Where the result of `done` leads, whichever state is active below it."""
        row = next((t for t in awaiting(self._table, done) if result in t.on_results), None)
        if row is None:
            end = self.selected(ROOT)
            return None if end is None else Way(-1, end, 0)
        aims_below = row.has_target and done.index in self._table.states[row.target].chain[:-1]
        return None if aims_below or self._is_conditional(row) else self.taking(row, done)

    def _is_conditional(self, row: TransitionRow) -> bool:
        layer = self._states.layer
        asks = row.on or row.windows or row.condition or row.from_any or row.stack == "pop"
        is_counted = (row.sources[0], row.implied) in layer.runs
        return bool(asks or is_counted or row.delay is not None or layer.fired_fields(row))


def options(table: LayerTable, index: int) -> tuple[int, ...]:
    """The children that a state may select, in the order that it tries them."""
    if index == ROOT:
        return tuple(dict.fromkeys((table.initial, *table.tops)))
    state = table.states[index]
    if state.select == "self":
        return ()
    if state.select == "sequence" and state.initial is not None:
        return (state.initial,)
    if state.select in WEIGHED or state.initial is None:
        return state.children
    return tuple(dict.fromkeys((state.initial, *state.children)))
