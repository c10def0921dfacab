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
from tickwise.backends.numpy.gating import GateMatrix, Line, Steps
from tickwise.backends.numpy.scripts import has_completed, is_due, waits_for_its_script
from tickwise.codegen.gates import EXACT, Check, plan_gates
from tickwise.compiler import terms
from tickwise.compiler.lookup import span_of
from tickwise.compiler.walk import children
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.cells import Cell, words_of_span
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

# Below the numbers of calm leaves: just this layer needs its ordinary step, or the row has input to
# gather before every layer takes its own, or the whole row needs the ordinary step.
BUSY, FED, UNUSUAL, FIRST_CALM = range(4)

_TIME = "time"
_MOST_STATES = 2000
_MOST_CHECKS = 64
# A check costs about as much as the calm step saves on this many rows, and a layer as many checks.
_ROWS_PER_CHECK = 2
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
Sifted: TypeAlias = tuple[Iterable[Iterable[int]], list[int] | None]


def can_sift(layer: LayerLayout) -> bool:
    return layer.table.kind != "chart" and len(layer.table.states) <= _MOST_STATES


def changing(layer: LayerLayout) -> set[str]:
    """What the gates cannot know, since they are asked before the layer's logic has run."""
    return layer.usage.produced | layer.usage.raised


class Sieve:
    """Call `point_at` first, and again whenever the rows move or their number changes."""

    def __init__(self, layout: Layout, layers: Mapping[LayerLayout, CalmLeaves]) -> None:
        self._layout = layout
        self._layers = [
            (_TreeSieve if layer.table.kind == "tree" else _MachineSieve)(layout, layer, calm)
            for layer, calm in layers.items()
        ]
        self._can_idle = all(any(calm.is_idle) for calm in layers.values())
        self._flicks = np.zeros((), np.int64)
        self.checks = sum(_CHECKS_PER_LAYER + layer.checks for layer in self._layers)
        # Fewer rows than this are quicker without it.
        self.least_rows = _ROWS_PER_CHECK * self.checks

    def point_at(self, rows: Any) -> None:
        layout = self._layout
        fields = _Fields(layout.records(rows))
        self._flags, self._no_flags = fields[layout.flags.name], bytes(len(rows))
        self._raised = [fields[cell.name] for cell in layout.raised.values()]
        self._signals = words_of_span(rows, layout.intent_size, layout.input_size)
        self._looking = [s for it in self._layers for s in it.looking(fields, self._flicks)]
        self._advancing = [step for layer in self._layers for step in layer.advancing()]
        self._listers = [partial(layer.listed, layer.numbers) for layer in self._layers]

    def lower_signals(self) -> None:
        for column in self._signals:
            column.fill(0)

    def sift(self, flicks: int, has_mail: Any, is_listening: bool) -> Sifted:
        """Afterwards the calm leaves are entered, and have had `flicks` added to their time."""
        self._flicks[()] = flicks
        for step in self._looking:
            step()
        is_fed = has_mail
        for raised in self._raised:
            if np.count_nonzero(raised):
                is_fed = raised != 0 if is_fed is None else np.logical_or(is_fed, raised)
        apart = [] if is_fed is None else [(is_fed, FED)]
        if self._flags.tobytes() != self._no_flags:
            apart.append((self._flags != 0, UNUSUAL))
        for layer in self._layers if apart or is_listening else ():
            layer.leave_out([mask for mask, _ in apart], is_listening)
        for step in self._advancing:
            step()
        for mask, number in apart:
            for layer in self._layers:
                np.putmask(layer.numbers, mask, number)
        if self._can_idle:
            (has_work,) = reduce(operator.or_, map(_LayerSieve.have_work, self._layers)).nonzero()
            if len(has_work) < _MOST_BUSY * len(self._flags):
                numbers = [layer.listed(layer.numbers.take(has_work)) for layer in self._layers]
                return numbers, has_work.tolist()
        return map(operator.call, self._listers), None


class _Fields(dict[str, Any]):
    """Views of cells, which are kept for as long as the rows stay where they are."""

    def __init__(self, records: Any) -> None:
        self._records, self.count = records, len(records)

    def __missing__(self, cell: str) -> Any:
        self[cell] = view = self._records[cell]
        return view


class _Columns(dict[str, Any]):
    """The arrays that a layer's sieve keeps. Any other key gives a copy of a cell in 64 bits."""

    records: _Fields

    def __missing__(self, cell: str) -> Any:
        return widened(self.records[cell])


class _LayerSieve(ABC):
    """Each table by state ends with an entry for a tree that is in no state."""

    def __init__(
        self, layout: Layout, layer: LayerLayout, calm: CalmLeaves, watched: Container[int]
    ) -> None:
        self._layout, self._layer = layout, layer
        self._by_state = np.array([*calm.numbers, BUSY], np.min_scalar_type(max(calm.numbers)))
        self.listed = getattr(np.ndarray, "tobytes" if self._by_state.itemsize == 1 else "tolist")
        self._due: Any = None
        # By number, and not by state.
        self._has_code = np.ones(max(calm.numbers) + 1, np.bool_)
        self._has_code[list(compress(calm.numbers, calm.is_idle))] = False
        gates = plan_gates(
            layout, layer, _MOST_CHECKS, changing(layer), watched, with_durations=True
        )
        self.checks = sum(map(len, gates))
        lines = [[*map(self._line, gate, gate.values())] for gate in gates]
        if any(calm.has_entry) or not lines:
            to_enter = [1 if has_entry else math.inf for has_entry in [*calm.has_entry, True]]
            lines.append([Line(layer.entering.name, True, to_enter)])
        self._gates = GateMatrix(lines)
        subjects = (check.subject for gate in gates for check in gate)
        read = (each for each in subjects if each and not isinstance(each, Cell))
        self._rounded_cells = sorted({cell for subject in read for cell in self._rounded(subject)})

    def looking(self, fields: _Fields, flicks: Any) -> Steps:
        """The steps that find the calm rows. They change no row."""
        leaf, time = np.zeros(fields.count, np.intp), np.zeros(fields.count, np.int64)
        self._columns = columns = _Columns(leaf=leaf, time=time, flicks=flicks)
        columns.records, self._entering = fields, fields[self._layer.entering.name]
        # Each row's, once the steps of `advancing` have run.
        self.numbers = np.zeros(fields.count, self._by_state.dtype)
        gates, self._is_calm = self._gates.plan(
            lambda name: time if name == _TIME else fields[name], columns, leaf
        )
        return [
            partial(leaf.__setitem__, ..., fields[self._layer.state.name]),
            *self._before_gates(),
            *gates,
            *(self._unless(partial(_is_beyond_floats, cell)) for cell in self._rounded_cells),
            *self._after_gates(),
        ]

    def leave_out(self, masks: Iterable[Any], is_listening: bool) -> None:
        """These rows are not calm whatever the layer is doing. Nor is an entry that is heard."""
        for mask in [*masks, self._entering] if is_listening else masks:
            np.putmask(self._is_calm, mask, False)

    def advancing(self) -> Steps:
        """The steps that number the rows, and then enter the calm leaves and advance their time."""
        numbers, is_calm = self.numbers, self._is_calm
        return [
            partial(self._by_state.take, self._columns["leaf"], None, numbers, "wrap"),
            # BUSY is 0.
            partial(np.multiply, numbers, is_calm.view(np.uint8), numbers),
            partial(np.copyto, self._entering, np.zeros((), self._entering.dtype), "no", is_calm),
            *self._adding_time(),
        ]

    def have_work(self) -> Any:
        """Which rows have any code to run, once they are numbered."""
        has_code = self._has_code.take(self.numbers)
        return has_code if self._due is None else has_code | self._due

    def _unless(self, is_busy: Column) -> Callable[[], object]:
        is_calm, columns = self._is_calm, self._columns
        return lambda: np.putmask(is_calm, is_busy(columns), False)

    @abstractmethod
    def _before_gates(self) -> Steps:
        """They fill the column of the leaf's time, as the tick will leave it."""

    @abstractmethod
    def _after_gates(self) -> Steps:
        """They find the rows that are busy though no gate is open, and where scripts are due."""

    @abstractmethod
    def _adding_time(self) -> Steps:
        """They add the tick's length to the times of the calm rows."""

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

    def _before_gates(self) -> Steps:
        columns = self._columns
        return [partial(np.add, columns.records[self._timer], columns["flicks"], columns[_TIME])]

    def _after_gates(self) -> Steps:
        return [self._look_at_scripts] if self._is_due or self._has_completed else []

    def _look_at_scripts(self) -> None:
        columns = self._columns
        if self._is_due:
            self._due = self._is_due(columns)
        if self._has_completed:
            may_end = self._due & self._watched.take(columns["leaf"])
            self._is_calm &= ~(self._has_completed(columns) | may_end)

    def _adding_time(self) -> Steps:
        columns = self._columns
        timer = columns.records[self._timer]
        return [partial(np.copyto, timer, columns[_TIME], "no", self._is_calm)]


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
        # 1 for each leaf on whose path a state has the timer: by the leaf's number, and then with
        # an interval by its index.
        self._timers: dict[str, Any] = defaultdict(partial(np.zeros_like, self._has_code, np.int64))
        self._intervals: dict[tuple[str, int], Any] = defaultdict(
            partial(np.zeros, len(states) + 1, np.bool_)
        )
        for state in states:
            timer = layer.locals[state.index]["seconds"].cell
            below = span_of(layer.table, state.index)
            self._timers[timer.name][self._by_state[below]] = 1
            self._timers[timer.name][BUSY] = 0
            if state.reselect is not None and state.children:
                every = state.reselect if isinstance(state.reselect, int) else 0
                self._intervals[timer.name, every][below] = True
        self.checks += len(self._pending) + len(self._timers) + len(self._intervals)

    def _before_gates(self) -> Steps:
        """The time stays 0, since each state of a tree has a timer of its own."""
        return []

    def _after_gates(self) -> Steps:
        records, intervals = self._columns.records, self._intervals.items()
        return [
            *(partial(np.putmask, self._is_calm, records[cell], False) for cell in self._pending),
            *(self._unless(partial(_reselects, *key, has_it)) for key, has_it in intervals),
        ]

    def _adding_time(self) -> Steps:
        columns = self._columns
        # The leaves are not needed again.
        places, added = columns["leaf"], np.zeros(len(self.numbers), np.int64)
        steps: Steps = [partial(places.__setitem__, ..., self.numbers)]
        for cell, has_it in self._timers.items():
            timer, lengths = columns.records[cell], np.zeros_like(has_it)
            steps.append(partial(np.multiply, has_it, columns["flicks"], lengths))
            steps.append(partial(lengths.take, places, None, added, "clip"))
            steps.append(partial(np.add, timer, added, timer))
        return steps


def _time_after(timer: str, columns: _Columns) -> Any:
    return columns.records[timer] + columns["flicks"]


def _reselects(timer: str, every: int, has_it: Any, columns: _Columns) -> Any:
    is_up = _time_after(timer, columns) % every < columns["flicks"] if every else True
    return is_up & has_it.take(columns["leaf"])


def _is_beyond_floats(cell: str, columns: _Columns) -> Any:
    return np.abs(columns[cell]) > EXACT
