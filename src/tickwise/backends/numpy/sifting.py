"""Finds, a column at a time, the rows in which a layer can take no transition in this tick.

For those, CPython only calls the logic, and is spared the timers and the transitions. The test
errs one way: a row that is not certainly calm takes the ordinary step. In a tree, a task that is
called may still end its state.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tickwise.backends.numpy.columns import Column, column_of, in_spans, stored, widened
from tickwise.backends.numpy.gating import GateMatrix, Line
from tickwise.backends.numpy.scripts import has_completed, is_due, waits_for_its_script
from tickwise.codegen.gates import EXACT, Check, plan_gates
from tickwise.compiler import terms
from tickwise.compiler.lookup import span_of
from tickwise.compiler.walk import children
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.cells import Cell, allocate, words_of_span
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

# Below the numbers of calm leaves: the whole row needs the ordinary step, or it has input to gather
# before every layer takes its own, or just this layer needs its own.
UNUSUAL, FED, BUSY, FIRST_CALM = range(4)

_TIME = "time"
_MOST_STATES = 2000
_MOST_CHECKS = 64
# A check costs about as much as the calm step saves on this many rows, and a layer as many checks.
_ROWS_PER_CHECK = 1.25
_CHECKS_PER_LAYER = 8
# With a larger share of rows that have work, picking them out costs more than it saves.
_MOST_BUSY = 0.75
# No sieve pays for fewer rows, so a few actors never wait for one to be planned.
FEWEST_ROWS = 32


class CalmLeaves(NamedTuple):
    """By state: what the sifted step calls it, and whether entering it takes any code.

    One that `is_idle` has no code in a calm tick, other than a script's when that is due.
    `watched` has the transitions of a tree that are tested even in a calm tick.
    """

    numbers: Sequence[int]
    has_entry: Sequence[bool]
    is_idle: Sequence[bool]
    watched: Container[int]


# For each layer, the number of each chosen row's leaf, BUSY, FED or UNUSUAL. Then the rows that
# have anything to do, if that leaves out enough to be worth it.
Sifted: TypeAlias = tuple[list[Iterable[int]], list[int] | None]


def can_sift(layer: LayerLayout) -> bool:
    return layer.table.kind != "chart" and len(layer.table.states) <= _MOST_STATES


def changing(layer: LayerLayout) -> set[str]:
    """What the gates cannot know, since they are asked before the layer's logic has run."""
    return layer.usage.produced | layer.usage.raised


class Sieve:
    def __init__(self, layout: Layout, layers: Mapping[LayerLayout, CalmLeaves]) -> None:
        self._layout = layout
        self._layers = [
            (_TreeSieve if layer.table.kind == "tree" else _MachineSieve)(layout, layer, calm)
            for layer, calm in layers.items()
        ]
        self.point_at(allocate(0, layout.size))
        self._can_idle = all(any(calm.is_idle) for calm in layers.values())
        # Fewer rows than this are quicker without it.
        self.least_rows = _ROWS_PER_CHECK * sum(
            _CHECKS_PER_LAYER + layer.checks for layer in self._layers
        )

    def point_at(self, rows: Any) -> None:
        """Sift these rows from now on."""
        layout = self._layout
        self._fields = _Fields(layout.records(rows))
        self._signals = words_of_span(rows, layout.intent_size, layout.input_size)
        self._flicks, self._count = np.zeros((), np.int64), len(rows)
        for layer in self._layers:
            layer.point_at(self._fields, len(rows))

    def lower_signals(self) -> None:
        for column in self._signals:
            column.fill(0)

    def sift(self, flicks: int, has_mail: Any, is_listening: bool) -> Sifted:
        """Afterwards the calm leaves are entered, and have had `flicks` added to their time."""
        self._flicks[()] = flicks
        columns, is_fed = _Columns(flicks=self._flicks), has_mail
        columns.records = self._fields
        for cell in self._layout.raised.values():
            if np.count_nonzero(raised := self._fields[cell.name]):
                is_fed = raised != 0 if is_fed is None else np.logical_or(is_fed, raised)
        apart = [] if is_fed is None else [(is_fed, FED)]
        if np.count_nonzero(flags := self._fields[self._layout.flags.name]):
            apart.append((flags != 0, UNUSUAL))
        sifted: list[Iterable[int]] = []
        if not self._can_idle:
            for layer in self._layers:
                sifted.append(layer.listed(layer.sift(columns, apart, is_listening)))
            return sifted, None
        numbers = [layer.sift(columns, apart, is_listening) for layer in self._layers]
        (has_work,) = reduce(
            operator.or_, map(_LayerSieve.have_work, self._layers, numbers)
        ).nonzero()
        is_few = len(has_work) < _MOST_BUSY * self._count
        for layer, each in zip(self._layers, numbers, strict=True):
            sifted.append(layer.listed(each.take(has_work) if is_few else each))
        return sifted, has_work.tolist() if is_few else None


class _Fields(dict[str, Any]):
    """Views of cells, which are kept for as long as the rows stay where they are."""

    def __init__(self, records: Any) -> None:
        self._records = records

    def __missing__(self, cell: str) -> Any:
        self[cell] = view = self._records[cell]
        return view


class _Columns(dict[str, Any]):
    """Contiguous 64-bit copies of cells, each made when it is first wanted."""

    records: _Fields

    def __missing__(self, cell: str) -> Any:
        self[cell] = wide = widened(self.records[cell])
        return wide


class _LayerSieve(ABC):
    """Each table by state ends with an entry for a tree that is in no state."""

    def __init__(
        self, layout: Layout, layer: LayerLayout, calm: CalmLeaves, watched: Container[int]
    ) -> None:
        self._layout, self._layer = layout, layer
        self._numbers = np.array([*calm.numbers, BUSY], np.min_scalar_type(max(calm.numbers)))
        self._busy = np.array([BUSY], self._numbers.dtype)
        is_narrow = self._numbers.itemsize == 1
        self.listed: Callable[[Any], Any] = np.ndarray.tobytes if is_narrow else np.ndarray.tolist
        self._due: Any = None
        # By number, and not by state.
        self._has_code = np.ones(max(calm.numbers) + 1, np.bool_)
        self._has_code[list(compress(calm.numbers, calm.is_idle))] = False
        gates = plan_gates(
            layout, layer, _MOST_CHECKS, changing(layer), watched, with_durations=True
        )
        self.checks = sum(map(len, gates))
        lines = [[*map(self._line, gate, gate.values())] for gate in gates]
        to_enter = [1 if has_entry else math.inf for has_entry in [*calm.has_entry, True]]
        self._gates = GateMatrix([[Line(layer.entering.name, True, to_enter)], *lines])
        subjects = (check.subject for gate in gates for check in gate)
        read = (each for each in subjects if each and not isinstance(each, Cell))
        rounded = {cell for subject in read for cell in self._rounded(subject)}
        self._rounded_cells = sorted(rounded)

    def point_at(self, fields: _Fields, count: int) -> None:
        self._leaf, self._time = np.zeros(count, np.intp), np.zeros(count, np.int64)
        self._state, self._entering = (
            fields[cell.name] for cell in (self._layer.state, self._layer.entering)
        )
        self._gates.point_at(lambda name: self._time if name == _TIME else fields[name], self._leaf)

    def sift(self, columns: _Columns, apart: Iterable[tuple[Any, int]], is_listening: bool) -> Any:
        """Each row's number.

        `apart` has masks of the rows that are not calm whatever the layer is doing, with numbers.
        """
        leaf = columns["leaf"] = self._leaf
        columns[_TIME], entering = self._time, self._entering
        leaf[...] = self._state
        self._set_time(columns)
        is_busy = self._gates.open(columns)
        if is_listening:
            np.logical_or(is_busy, entering, is_busy)
        for cell in self._rounded_cells:
            is_busy |= np.abs(columns[cell]) > EXACT
        self._add_busy(columns, is_busy)
        numbers = self._numbers.take(leaf)
        np.putmask(numbers, is_busy, self._busy)
        for mask, number in apart:
            is_busy |= mask
            np.putmask(numbers, mask, number)
        self._advance(columns, is_busy)
        np.multiply(entering, is_busy.view(np.uint8), entering)
        return numbers

    def have_work(self, numbers: Any) -> Any:
        """After `sift`, which rows have any code to run."""
        has_code = self._has_code.take(numbers)
        return has_code if self._due is None else has_code | self._due

    @abstractmethod
    def _set_time(self, columns: _Columns) -> None:
        """Fill the column of the leaf's time, as the tick will leave it."""

    @abstractmethod
    def _add_busy(self, columns: _Columns, is_busy: Any) -> None:
        """Mark the rows that are busy though no gate is open, and note where scripts are due."""

    @abstractmethod
    def _advance(self, columns: _Columns, is_busy: Any) -> None:
        """Add the tick's length to the times of the other rows."""

    def _line(self, check: Check, bounds: list[float]) -> Line:
        term = check.subject
        subject: str | Column = _TIME
        if isinstance(term, Cell):
            subject = partial(_time_after, term.name)
        elif isinstance(term, terms.Read) and not term.index:
            subject = self._layout.cells[term.name].name
        elif term:
            subject = column_of(term, self._read)
        return Line(subject, check.at_least, [*bounds, bounds[-1]])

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
        return lambda columns: columns[_TIME] / FLICKS_PER_SECOND


class _MachineSieve(_LayerSieve):
    def __init__(self, layout: Layout, layer: LayerLayout, calm: CalmLeaves) -> None:
        self._watched = np.array([waits_for_its_script(layer, s) for s in layer.table.states])
        self._is_due, self._has_completed = is_due(layer), has_completed(layer)
        self._timer = layer.leaf_time.name
        super().__init__(layout, layer, calm, set(np.flatnonzero(self._watched).tolist()))

    def _set_time(self, columns: _Columns) -> None:
        np.add(columns.records[self._timer], columns["flicks"], self._time)

    def _add_busy(self, columns: _Columns, is_busy: Any) -> None:
        if self._is_due:
            self._due = self._is_due(columns)
        if self._has_completed:
            is_busy |= self._has_completed(columns) | (self._due & self._watched.take(self._leaf))

    def _advance(self, columns: _Columns, is_busy: Any) -> None:
        timer = columns.records[self._timer]
        np.putmask(self._time, is_busy, timer)
        timer[...] = self._time


class _TreeSieve(_LayerSieve):
    def __init__(self, layout: Layout, layer: LayerLayout, calm: CalmLeaves) -> None:
        super().__init__(layout, layer, calm, calm.watched)
        states = layer.table.states
        # Results and armed delays, each of which needs the ordinary step.
        self._pending = {
            local.cell.name
            for own in layer.locals.values()
            for key, local in own.items()
            if key.partition(" ")[0] in ("task", "link", "delay")
        }
        # By timer, and by timer and interval: 1 for each leaf on whose path a state has it.
        zeros = partial(np.zeros, len(states) + 1, np.int64)
        self._timers: dict[str, Any] = defaultdict(zeros)
        self._intervals: dict[tuple[str, int], Any] = defaultdict(zeros)
        for state in states:
            timer = layer.locals[state.index]["seconds"].cell
            below = span_of(layer.table, state.index)
            self._timers[timer.name][below] = 1
            if state.reselect is not None and state.children:
                every = state.reselect if isinstance(state.reselect, int) else 0
                self._intervals[timer.name, every][below] = 1
        self.checks += len(self._pending) + len(self._timers) + len(self._intervals)

    def _set_time(self, columns: _Columns) -> None:
        """It stays 0, since each state of a tree has a timer of its own."""

    def _add_busy(self, columns: _Columns, is_busy: Any) -> None:
        leaf = self._leaf
        for cell in self._pending:
            np.logical_or(is_busy, columns.records[cell], out=is_busy)
        for (timer, every), has_it in self._intervals.items():
            is_up = _time_after(timer, columns) % every < columns["flicks"] if every else True
            is_busy |= np.logical_and(is_up, has_it.take(leaf))

    def _advance(self, columns: _Columns, is_busy: Any) -> None:
        leaf = np.where(is_busy, -1, columns["leaf"])
        for cell, has_it in self._timers.items():
            timer = columns.records[cell]
            timer += (has_it * columns["flicks"]).take(leaf)


def _time_after(timer: str, columns: _Columns) -> Any:
    return columns.records[timer] + columns["flicks"]
