"""Finds, a column at a time, the rows in which a machine layer cannot change state in this tick.

For those, CPython only calls the logic, and is spared the timers and the transitions. The test
errs one way: a row that is not certainly calm takes the ordinary step.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from tickwise.backends.numpy.columns import Column, column_of, folded, in_spans, stored, widened
from tickwise.backends.numpy.scripts import has_completed, is_due, waits_for_its_script
from tickwise.codegen.gates import EXACT, Check, plan_gates
from tickwise.compiler import terms
from tickwise.compiler.lookup import span_of
from tickwise.compiler.walk import children
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

# Below the numbers of calm leaves: the whole row needs the ordinary step, or this layer does.
UNUSUAL, BUSY, FIRST_CALM = range(3)

_MOST_STATES = 2000
_MOST_CHECKS = 64
# A check costs about as much as the calm step saves on this many rows.
_ROWS_PER_CHECK = 8
# With a larger share of rows that have work, picking them out costs more than it saves.
_MOST_BUSY = 0.75
# No sieve pays for fewer rows, so a few actors never wait for one to be planned.
FEWEST_ROWS = 4 * _ROWS_PER_CHECK


class CalmLeaves(NamedTuple):
    """By state: what the sifted step calls it, and whether entering it takes any code.

    One that `is_idle` has no code in a calm tick, other than a script's when that is due.
    """

    numbers: Sequence[int]
    has_entry: Sequence[bool]
    is_idle: Sequence[bool]


class Sifted(NamedTuple):
    """For each layer, the number of each chosen row's leaf, BUSY or UNUSUAL."""

    numbers: list[Iterable[int]]
    # The rows that have anything to do, if that leaves out enough to be worth it.
    chosen: list[int] | None


def can_sift(layer: LayerLayout) -> bool:
    return layer.table.kind == "machine" and len(layer.table.states) <= _MOST_STATES


class Sieve:
    def __init__(self, layout: Layout, layers: Mapping[LayerLayout, CalmLeaves]) -> None:
        self._layout = layout
        self._layers = [_LayerSieve(layout, layer, calm) for layer, calm in layers.items()]
        self._alarms = [cell.offset for cell in (layout.flags, *layout.raised.values())]
        self._can_idle = all(any(calm.is_idle) for calm in layers.values())
        # Fewer rows than this are quicker without it.
        self.least_rows = _ROWS_PER_CHECK * sum(4 + layer.checks for layer in self._layers)

    def sift(self, rows: Any, flicks: int, has_mail: Any, is_listening: bool) -> Sifted:
        """Afterwards the calm leaves are entered, and have had `flicks` added to their time."""
        is_unusual = has_mail
        for offset in self._alarms:
            if np.count_nonzero(alarm := rows[:, offset]):
                is_unusual = alarm != 0 if is_unusual is None else np.logical_or(is_unusual, alarm)
        columns = _Columns(self._layout.records(rows))
        columns["flicks"] = flicks
        sifted = [layer.sift(columns, flicks, is_unusual, is_listening) for layer in self._layers]
        numbers, chosen = [each for each, _ in sifted], None
        if self._can_idle:
            (has_work,) = reduce(operator.or_, [each() for _, each in sifted]).nonzero()
            if len(has_work) < _MOST_BUSY * len(rows):
                numbers, chosen = [each.take(has_work) for each in numbers], has_work.tolist()
        return Sifted([n.tobytes() if n.itemsize == 1 else n.tolist() for n in numbers], chosen)


class _Columns(dict[str, Any]):
    """Contiguous 64-bit copies of cells, each made when it is first wanted."""

    def __init__(self, records: Any) -> None:
        self.records = records

    def __missing__(self, cell: str) -> Any:
        self[cell] = wide = widened(self.records[cell])
        return wide


class _LayerSieve:
    def __init__(self, layout: Layout, layer: LayerLayout, calm: CalmLeaves) -> None:
        self._layout, self._layer = layout, layer
        self._numbers = np.array(calm.numbers, np.min_scalar_type(max(calm.numbers)))
        self._has_entry = np.array(calm.has_entry)
        # The gates are asked before the layer's logic has run.
        changing = layer.usage.produced | layer.usage.raised
        self._has_code = np.logical_not(calm.is_idle)
        self._watched = np.array([waits_for_its_script(layer, s) for s in layer.table.states])
        self._is_due, self._has_completed = is_due(layer), has_completed(layer)
        watched = set(np.flatnonzero(self._watched).tolist())
        gates = plan_gates(layout, layer, _MOST_CHECKS, changing, watched)
        self.checks = sum(map(len, gates))
        self._gates = [folded(operator.and_, *map(self._check, g, g.values())) for g in gates]
        subjects = (check.subject for gate in gates for check in gate if check.subject)
        rounded = {cell for subject in subjects for cell in self._rounded(subject)}
        self._gates += [partial(_is_beyond_floats, cell) for cell in sorted(rounded)]

    def sift(
        self, columns: _Columns, flicks: int, is_unusual: Any, is_listening: bool
    ) -> tuple[Any, Callable[[], Any]]:
        """Each row's number, and a function that tells which rows have any code to run."""
        records, layer = columns.records, self._layer
        leaf = columns["leaf"] = records[layer.state.name].astype(np.intp)
        timer = records[layer.leaf_time.name]
        time = columns["time"] = timer + flicks
        entering = records[layer.entering.name]
        is_busy = entering.astype(np.bool_)
        if not is_listening:
            is_busy &= self._has_entry.take(leaf)
        for gate in self._gates:
            is_busy |= gate(columns)
        due: Any = self._is_due(columns) if self._is_due else False
        if self._has_completed:
            is_busy |= self._has_completed(columns) | (due & self._watched.take(leaf))
        numbers = self._numbers.take(leaf)
        np.putmask(numbers, is_busy, BUSY)
        if is_unusual is not None:
            is_busy |= is_unusual
            np.putmask(numbers, is_unusual, UNUSUAL)
        busy = is_busy.nonzero()
        time[busy] = timer[busy]
        timer[:] = time
        entering *= is_busy
        return numbers, lambda: is_busy | due | self._has_code.take(leaf)

    def _check(self, check: Check, bounds: list[float]) -> Column:
        term = check.subject
        subject = column_of(term, self._read) if term else operator.itemgetter("time")
        compare, table = np.greater_equal if check.at_least else np.less_equal, np.array(bounds)
        if len(set(bounds)) == 1:
            return lambda columns: compare(subject(columns), bounds[0])
        return lambda columns: compare(subject(columns), table.take(columns["leaf"]))

    def _rounded(self, term: terms.Term) -> Iterator[str]:
        """The int64 cells that the term compares with a float, for which NumPy rounds them."""
        parts = list(children(term))
        if isinstance(term, terms.Binary) and any(map(self._can_be_large_float, parts)):
            cells = (self._layout.cells[p.name] for p in parts if isinstance(p, terms.Read))
            yield from (cell.name for cell in cells if cell.type.scalar == "int64")
        for part in parts:
            yield from self._rounded(part)

    def _can_be_large_float(self, term: terms.Term) -> bool:
        if isinstance(term, terms.Constant):
            return isinstance(term.value, float) and abs(term.value) >= EXACT
        if isinstance(term, terms.Member):
            return term.type.is_float
        return isinstance(term, terms.Read) and self._layout.cells[term.name].type.is_float

    def _read(self, term: terms.Term) -> Column:
        """A gate reads only fields and their members, buffers, and states and their times."""
        layer = self._layer
        match term:
            case terms.Member():
                return lambda columns: widened(stored(term, self._layout, columns.records)[1])
            case terms.Read(name):
                return operator.itemgetter(self._layout.cells[name].name)
            case terms.Buffered(name):
                return lambda columns: columns[layer.timers.buffers[name].name] > 0
            case terms.InState():
                return in_spans(term, self._layout, operator.getitem)
            case terms.StateTime(state):
                span, timer = span_of(layer.table, state), layer.locals[state]["seconds"].cell.name
                is_active = self._read(terms.InState(((layer.table.index, state, span.stop),)))
                return lambda columns: (
                    is_active(columns) * (columns[timer] + columns["flicks"]) / FLICKS_PER_SECOND
                )
        return lambda columns: columns["time"] / FLICKS_PER_SECOND


def _is_beyond_floats(cell: str, columns: _Columns) -> Any:
    return np.abs(columns[cell]) > EXACT
