"""Stops each clock past the last time that matters, and says how far off the next such time is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.scripts import outline
from tickwise.catalog.scripts.runtime import NEVER
from tickwise.codegen.library import bound_flicks
from tickwise.compiler import builtin_tasks
from tickwise.compiler.charts.structure import is_timer
from tickwise.compiler.lookup import span_of
from tickwise.compiler.tables import ROOT, LayerTable, TransitionRow
from tickwise.compiler.timing import is_restricted, waits_only_for_time
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.exploration.reads import Reading, Reads, Timer
from tickwise.layout.cells import WORD, Cell
from tickwise.layout.layer import LayerLayout, owner_names
from tickwise.layout.row import Layout

Rows = NDArray[np.uint8]
# A jump keeps this many ticks away from any time at which something may change.
_MARGIN = 3


@dataclass
class _Script:
    place: Cell
    clock: Cell
    # Each cell that holds a deadline, after the values that the places have while it does.
    deadlines: list[tuple[list[tuple[Cell, int]], Cell]]


@dataclass
class _StateClock:
    layer: LayerLayout
    state: int
    cell: Cell
    # The times, in flicks, at which something that reads it may change.
    marks: set[int] = field(default_factory=set)
    # What makes every time count, if anything does.
    endless: str = ""
    # Whether things may also change between the marks.
    is_dense: bool = False
    period: int = 0
    scripts: list[_Script] = field(default_factory=list)

    @property
    def last(self) -> int:
        return NEVER if self.endless else max(self.marks, default=0)

    def is_active(self, rows: Rows) -> NDArray[np.bool_]:
        if self.state == ROOT:
            return np.ones(len(rows), np.bool_)
        leaf = self.layer.region_of(self.state).state.column(rows)
        span = span_of(self.layer.table, self.state)
        inside: NDArray[np.bool_] = (leaf >= span.start) & (leaf < span.stop)
        return inside


class Clocks:
    def __init__(self, layout: Layout, reads: Reads, flicks: int) -> None:
        self._reads, self._flicks = reads, flicks
        self._clocks = [each for layer in layout.layers for each in self._of_layer(layer)]
        self._shifted = [each for each in self._clocks if each.scripts or each.period]
        # By the cell of a clock and that of a region: the last time that matters in each leaf.
        self._limits: dict[tuple[Cell, Cell], NDArray[np.int64]] = {}
        for clock in self._clocks:
            if not (clock.scripts or clock.period or clock.endless):
                layer, state = clock.layer, clock.state
                blank = np.full(len(layer.table.states) + 1, NEVER)
                limits = self._limits.setdefault((clock.cell, layer.region_of(state).state), blank)
                limits[slice(None) if state == ROOT else span_of(layer.table, state)] = clock.last
        # The words of the layers' other timers with their marks, and those of them that only rise.
        self._timers: dict[int, set[int]] = {}
        self._holds: dict[Cell, int] = {}
        for layer in layout.layers:
            self._add_timers(layer)

    def stop(self, rows: Rows) -> None:
        """Make rows equal that differ only in times which nothing can tell apart."""
        for (cell, leaves), limits in self._limits.items():
            times = cell.column(rows)
            np.minimum(times, limits.take(leaves.column(rows)), out=times)
        for cell, limit in self._holds.items():
            np.minimum(cell.column(rows), limit, out=cell.column(rows))
        for clock in self._shifted:
            _shift(clock, rows)

    def endless(self, rows: Rows) -> Iterator[str]:
        """In words, the clocks of these rows that cannot be stopped."""
        for clock in self._clocks:
            if clock.endless and clock.is_active(rows).any():
                table = clock.layer.table
                name = table.name if clock.state == ROOT else table.states[clock.state].path
                yield f"the clock of {name} never stops, because of {clock.endless}"

    def steady_ticks(self, rows: Rows, change: NDArray[np.int64]) -> int:
        """For how many ticks the words of these rows can change so with nothing else changing."""
        words, unexplained, room = rows.view(np.int64), change != 0, [NEVER]
        if (np.abs(change[unexplained]) != self._flicks).any():
            return 0

        def approach(values: Any, steps: Any, marks: Any) -> None:
            for mark in marks if len(values := values[steps != 0]) else ():
                ahead = (mark - values) // steps[steps != 0]
                room.append(int(ahead[ahead >= -_MARGIN].min(initial=NEVER)))

        for word, marks in self._timers.items():
            approach(words[:, word], change[:, word], marks)
            unexplained[:, word] = False
        for clock in self._clocks:
            active, time = clock.is_active(rows), clock.cell.offset // WORD
            if (clock.is_dense or clock.period) and change[active, time].any():
                return 0
            approach(words[active, time], change[active, time], {0, *clock.marks})
            unexplained[active, time] = False
            gaps, steps = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
            for cell, holds in _script_times(clock, rows, active):
                word = cell.offset // WORD
                gaps.append(words[holds, word] - words[holds, time])
                steps.append(change[holds, word] - change[holds, time])
                unexplained[holds, word] = False
            gap, step = np.concatenate(gaps), np.concatenate(steps)
            # A wait that begins is compared with the deadline.
            approach(gap, step, {0, *gap[step == 0].tolist()})
        return 0 if unexplained.any() or min(room) == NEVER else min(room) - _MARGIN

    def _of_layer(self, layer: LayerLayout) -> list[_StateClock]:
        table, clocks = layer.table, {}
        for state in range(ROOT, len(table.states)):
            if cell := layer.cell(state, "seconds"):
                clocks[state] = clock = _StateClock(layer, state, cell)
                self._add_readers(clock)
        lingering = {r.sources[0] for r in table.transitions if _may_linger(table, r)}
        for row in table.transitions:
            for source in row.sources if row.enabled else ():
                if source in clocks:
                    self._add_transition(clocks[source], row)
        has_carry = any(row.carry for row in table.transitions)
        for state in lingering & clocks.keys():
            if has_carry or any(
                _are_together(table, state, other) for other in lingering - {state}
            ):
                clocks[state].endless = "timers in several states that take turns by lateness"
        return list(clocks.values())

    def _add_readers(self, clock: _StateClock) -> None:
        layer, state = clock.layer, clock.state
        seconds, progress = (
            self._reads.of.get(Timer(layer.table.index, state, name), Reading())
            for name in ("seconds", "progress")
        )
        clock.marks.update(_past(cut * FLICKS_PER_SECOND) for _, cut in seconds.tests)
        if seconds.loose:
            clock.endless, clock.is_dense = seconds.loose[0], True
        if state == ROOT:
            return
        row = layer.table.states[state]
        if row.duration is not None and (length := self._mark(clock, row.duration, 1)):
            clock.marks.update(_past(cut * length) for _, cut in progress.tests if cut < 1)
            clock.is_dense |= bool(progress.loose)
        if row.reselect is not None:
            clock.period = self._length(row.reselect) or 0
            if self._length(row.reselect) is None:
                clock.endless, clock.is_dense = "a reselect that varies", True
        for use, owner in zip(row.uses, owner_names(row.uses), strict=True):
            clock.is_dense |= use.logic.target is builtin_tasks.SpreadWait
            if use.logic.script:
                clock.scripts.append(_script(layer, state, owner, use.logic.script))

    def _add_transition(self, clock: _StateClock, row: TransitionRow) -> None:
        table = clock.layer.table
        duration = None if clock.state == ROOT else table.states[clock.state].duration
        for window in row.windows:
            for end in (window.start, window.end):
                if isinstance(end, float):
                    if duration is not None and end != 1 and (length := self._length(duration, 1)):
                        clock.marks.add(_past(end * length))
                elif end is not None:
                    self._mark(clock, end)
        if row.carry and (
            row.condition is None if table.kind == "chart" else waits_only_for_time(table, row)
        ):
            clock.endless = clock.endless or "the time that `carry` hands on"

    def _mark(self, clock: _StateClock, duration: Any, least: int = 0) -> int | None:
        if (length := self._length(duration, least)) is None:
            clock.endless, clock.is_dense = f"the duration ${duration.text}, which varies", True
        else:
            clock.marks.add(length)
        return length

    def _length(self, duration: Any, least: int = 0) -> int | None:
        if isinstance(duration, int):
            return duration
        seconds = self._reads.constant(duration)
        return None if seconds is None else bound_flicks(seconds, least)

    def _add_timers(self, layer: LayerLayout) -> None:
        timers = layer.timers
        delays = (own for each in layer.locals.values() for own in each.items())
        falling = [*timers.cooldowns.values()]
        falling += (local.cell for key, local in delays if key.startswith("delay "))
        falling += layer.chart.delayed[2:] if layer.chart else ()
        for cell in falling:
            self._timers |= {word: {0} for word in range(cell.offset // WORD, cell.end // WORD)}
        rising = [(cell, [*timers.buffer_lengths[name]]) for name, cell in timers.buffers.items()]
        for identity, cell in timers.holds.items():
            rising.append(
                (cell, [r.held_for or 0 for r in layer.table.transitions if r.id == identity])
            )
        for cell, durations in rising:
            lengths = [length for each in durations if (length := self._length(each)) is not None]
            if len(lengths) == len(durations):
                self._timers[cell.offset // WORD] = {0, *lengths}
                if cell in timers.holds.values():
                    self._holds[cell] = max(lengths) + 1


def _past(flicks: float) -> int:
    """A time that is surely beyond this one, whatever the rounding."""
    return math.ceil(min(max(flicks * (1 + 1e-12), 0), NEVER // 2)) + 1


def _may_linger(table: LayerTable, row: TransitionRow) -> bool:
    """Whether it is a chart's timer that may stay due. The one due for longest goes first."""
    if table.kind != "chart" or not row.enabled or not is_timer(row):
        return False
    is_plain = row.condition is None and len(row.windows) == 1 and not row.from_any
    return not is_plain or any(map(is_restricted, table.states))


def _are_together(table: LayerTable, one: int, other: int) -> bool:
    if ROOT in (one, other):
        return True
    shared = [at for at in table.states[one].chain if at in table.states[other].chain]
    return bool(shared) and (shared[-1] in (one, other) or table.states[shared[-1]].parallel)


def _script(layer: LayerLayout, state: int, owner: str, script: outline.Script) -> _Script:
    def cell(name: str) -> Cell:
        return layer.script_cell(state, owner, name)

    def deadlines(function: int, path: list[tuple[Cell, int]]) -> Iterator[Any]:
        for number, stop in enumerate(script.functions[function].awaits, 1):
            here = [*path, (cell(outline.place_cell(len(path))), number)]
            for kept in stop.kept:
                if kept.name.startswith(outline.DEADLINE):
                    yield from ((here, cell(name)) for name in kept.cells)
            if stop.helper:
                yield from deadlines(stop.helper, here)

    return _Script(cell(outline.place_cell(0)), cell(outline.CLOCK), list(deadlines(0, [])))


def _script_times(
    clock: _StateClock, rows: Rows, chosen: NDArray[np.bool_]
) -> Iterator[tuple[Cell, NDArray[np.bool_]]]:
    """The cells that hold a time still to come on a state's clock, each with the rows where."""
    now = clock.cell.column(rows)
    for script in clock.scripts:
        for path, cell in (([], script.clock), *script.deadlines):
            holds = chosen & (cell.column(rows) > now) & (cell.column(rows) != NEVER)
            for place, number in path:
                holds &= place.column(rows) == number
            yield cell, holds


def _shift(clock: _StateClock, rows: Rows) -> None:
    """Only differences of times matter to a script, so all of them can be set back together."""
    chosen, now = clock.is_active(rows), clock.cell.column(rows)
    for script in clock.scripts:
        chosen &= script.place.column(rows) != 0
    if not chosen.any():
        return
    for script in clock.scripts:
        # A script that polls sets its clock anew when it goes on.
        own = script.clock.column(rows)
        own[chosen & (own > 0) & (own <= now)] = 0
    excess = np.where(chosen, np.maximum(now - clock.last, 0), 0)
    if clock.period:
        excess -= excess % clock.period
    for cell, holds in list(_script_times(clock, rows, chosen)):
        cell.column(rows)[holds] -= excess[holds]
    now -= excess
