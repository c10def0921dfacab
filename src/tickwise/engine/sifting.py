"""Finds, a column at a time, the rows in which a machine layer cannot change state in this tick.

For those, CPython only calls the logic, and is spared the timers and the transitions. The test
errs one way: a row that is not certainly calm takes the ordinary step.
"""

import operator
from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import takewhile
from typing import Any

import numpy as np

from tickwise.compiler import terms
from tickwise.compiler.tables import StateRow, TransitionRow
from tickwise.compiler.walk import children
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.engine.layer_layout import LayerLayout
from tickwise.engine.layout import Layout

# In place of a calm row's leaf: this layer needs the ordinary step, or the whole row does.
BUSY = -1
UNUSUAL = -2

_NEVER = np.iinfo(np.int64).max
_MOST_STATES = 2000
_WIDE = {"b": np.bool_, "f": np.float64, "i": np.int64, "u": np.int64}
# A NumPy call costs about as much as the calm step saves on this many rows.
_ROWS_PER_TEST = 8
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def can_sift(layer: LayerLayout) -> bool:
    return layer.table.kind == "machine" and len(layer.table.states) <= _MOST_STATES


class Sieve:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._layers = [_LayerSieve(layout, layer) for layer in layout.layers if can_sift(layer)]
        alarms = (layout.flags, *layout.raised.values())
        self._alarms = [cell.offset for cell in alarms]
        # Fewer rows than this are quicker without it.
        self.least_rows = _ROWS_PER_TEST * sum(4 + len(layer.tests) for layer in self._layers)

    def sift(self, rows: Any, flicks: int, has_mail: Any) -> list[list[int]]:
        """For each layer that can be sifted, each row's leaf, BUSY or UNUSUAL.

        The leaves that are calm have had `flicks` added to their time.
        """
        is_unusual = rows[:, self._alarms[0]] != 0
        for offset in self._alarms[1:]:
            is_unusual |= rows[:, offset] != 0
        if has_mail is not None:
            is_unusual |= has_mail
        records = rows.view(self._layout.dtype)[:, 0]
        return [layer.sift(records, flicks, is_unusual) for layer in self._layers]


class _Columns(dict[str, Any]):
    """Contiguous 64-bit copies of cells, each made when it is first wanted."""

    def __init__(self, records: Any) -> None:
        self._records = records

    def __missing__(self, cell: str) -> Any:
        column = self._records[cell]
        self[cell] = column.astype(_WIDE[column.dtype.kind])
        return self[cell]


_Test = Callable[[_Columns], Any]


class _LayerSieve:
    """Each of `tests` finds the rows in which some transitions with like conditions may fire."""

    def __init__(self, layout: Layout, layer: LayerLayout) -> None:
        self._layout, self._layer = layout, layer
        self._changing = layer.usage.produced | layer.usage.raised
        states = layer.table.states
        leaves = [state for state in states if not state.children]
        timer = layer.cell(leaves[0].index, "seconds")
        assert timer
        self._timer = timer.name
        self._durations = np.array([state.duration or np.inf for state in states], np.float64)
        waiting: dict[tuple[terms.Expression, ...], Any] = {}
        for leaf in leaves:
            for transition in (layer.table.transitions[index] for index in leaf.transitions):
                known = tuple(takewhile(partial(self._is_known, leaf), _conjuncts(transition)))
                if known not in waiting:
                    waiting[known] = np.full(len(states), _NEVER)
                since = waiting[known]
                since[leaf.index] = min(since[leaf.index], _earliest(transition, leaf))
        self.tests = [self._may_fire(since, known) for known, since in waiting.items()]

    def sift(self, records: Any, flicks: int, is_unusual: Any) -> list[int]:
        columns = _Columns(records)
        leaf = columns["leaf"] = records[self._layer.state.name].astype(np.intp)
        time = columns["time"] = records[self._timer] + flicks
        is_busy = np.logical_or(is_unusual, records[self._layer.entering.name])
        for test in self.tests:
            is_busy |= test(columns)
        records[self._timer] = time - flicks * is_busy
        leaf[is_busy] = BUSY
        leaf[is_unusual] = UNUSUAL
        leaves: list[int] = leaf.tolist()
        return leaves

    def _may_fire(self, since: Any, known: tuple[terms.Expression, ...]) -> _Test:
        """`since` is the time, by leaf, from which a transition waits on these conditions."""
        waits = since != _NEVER

        def is_due(columns: _Columns) -> Any:
            return columns["time"] >= since.take(columns["leaf"])

        first: _Test = is_due if since[waits].any() else lambda c: waits.take(c["leaf"])
        return reduce(partial(_combined, operator.and_), map(self._compiled, known), first)

    def _is_known(self, leaf: StateRow, term: terms.Term) -> bool:
        """Whether the term cannot raise, and has its value before the layer's logic has run."""
        match term:
            case terms.Read(name, None):
                return name not in self._changing
            case terms.Clock("progress"):
                return self._layer.cell(leaf.index, "progress") is None
            case terms.Constant() | terms.Clock("seconds"):
                return True
            case terms.Binary(sign) if sign not in _COMPARISONS:
                return False
            case terms.Binary() | terms.AllOf() | terms.AnyOf() | terms.Unary("not"):
                return all(self._is_known(leaf, part) for part in children(term))
        return False

    def _compiled(self, term: terms.Term) -> _Test:
        parts = [self._compiled(part) for part in children(term)]
        match term:
            case terms.Constant(value):
                return lambda _: value
            case terms.Read(name):
                return operator.itemgetter(self._layout.cells[name].name)
            case terms.Clock("seconds"):
                return lambda c: c["time"] / FLICKS_PER_SECOND
            case terms.Clock():
                return lambda c: np.minimum(c["time"] / self._durations.take(c["leaf"]), 1.0)
            case terms.Binary(sign):
                return _combined(_COMPARISONS[sign], *parts)
            case terms.Unary():
                return lambda columns: np.logical_not(parts[0](columns))
        is_all = isinstance(term, terms.AllOf)
        join = partial(_combined, operator.and_ if is_all else operator.or_)
        return reduce(join, parts) if parts else lambda _: is_all


def _combined(operation: Callable[[Any, Any], Any], left: _Test, right: _Test) -> _Test:
    return lambda columns: operation(left(columns), right(columns))


def _conjuncts(transition: TransitionRow) -> Iterator[terms.Expression]:
    if transition.on:
        yield terms.AnyOf(tuple(map(terms.Read, transition.on)))
    yield from _parts(transition.condition)


def _parts(condition: terms.Expression | None) -> Iterator[terms.Expression]:
    """The terms that must all hold, in the order that the step tries them."""
    if isinstance(condition, terms.AllOf):
        for part in condition.parts:
            yield from _parts(part)
    elif condition is not None:
        yield condition


def _earliest(transition: TransitionRow, leaf: StateRow) -> int:
    """A time before which one of the transition's windows is certainly shut."""
    starts = (
        window.start if window.clock == "seconds" else window.start * (leaf.duration or 0) * 0.999
        for window in transition.windows
    )
    return int(max(starts, default=0))
