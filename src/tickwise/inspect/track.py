"""One actor's rows over a stretch of history. They are copies, so any thread may read them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role
from tickwise.data.packed import ListType, RecordType
from tickwise.inspect.excerpt import Excerpt
from tickwise.inspect.past import Past
from tickwise.inspect.row_view import RowView
from tickwise.inspect.transients import Transients, events_for, may_switch_tasks, transients_of
from tickwise.layout.row import Layout
from tickwise.storage.faults import Fault

# The most ticks that a timeline shows at once.
WINDOW = 3600
# The most ticks that one look runs again for the timeline, since that slows the game.
MOST_RERUNS = 100


def passing_fields(layout: Layout) -> set[str]:
    """Those that events feed or that layers raise. Only a trace sees them: no row keeps them."""
    return fed_fields(layout) | raised_fields(layout)


def fed_fields(layout: Layout) -> set[str]:
    return {route.target for route in layout.tables.routes}


def raised_fields(layout: Layout) -> set[str]:
    return {name for layer in layout.layers for name in layer.usage.raised}


class Step(NamedTuple):
    """The row as a tick began and as it committed. Both are empty if the actor was absent."""

    began: bytes = b""
    committed: bytes = b""
    fault: Fault | None = None
    may_switch_tasks: bool = False
    has_mail: bool = False
    # In a graph with a chart, the names of the events that were sent to the actor, in order.
    events: tuple[str, ...] = ()
    # None until the tick has been run again.
    transients: Transients | None = None

    def is_pending(self, with_events: bool) -> bool:
        """Whether running the tick again would show more."""
        return self.transients is None and (
            self.may_switch_tasks or (with_events and self.has_mail)
        )


@dataclass(frozen=True)
class Track:
    """Position 0 of each array is tick `first`."""

    layout: Layout
    first: int
    steps: list[Step]
    # Whether some of its ticks have yet to be run again.
    is_partial: bool

    @property
    def last(self) -> int:
        return self.first + len(self.steps) - 1

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        return np.array([bool(step.began) for step in self.steps])

    @cached_property
    def began(self) -> NDArray[Any]:
        return self._records([step.began for step in self.steps])

    @cached_property
    def committed(self) -> NDArray[Any]:
        return self._records([step.committed for step in self.steps])

    @cached_property
    def faults(self) -> Mapping[int, Fault]:
        """By the tick that each dropped, in order."""
        return {step.fault.tick: step.fault for step in self.steps if step.fault}

    @property
    def events(self) -> list[tuple[int, tuple[str, ...]]]:
        """Each tick in which events arrived, with their names, if the graph has a chart."""
        return [(tick, it.events) for tick, it in enumerate(self.steps, self.first) if it.events]

    def row(self, tick: int) -> RowView | None:
        """As `tick` committed it, if the actor was in the world."""
        place = tick - self.first
        return RowView(self.layout, self.committed[place]) if self.present[place] else None

    def series(self, name: str, element: int | None) -> list[float]:
        """A field, or one element of it, in each tick. NaN stands for a value that is not known."""
        is_signal = self.layout.variables[name].role is Role.SIGNAL
        column = (self.began if is_signal else self.committed)[self.layout.cells[name].name]
        is_known, kind = self.present, self.layout.cells[name].type
        if name in fed_fields(self.layout):
            column, is_known = column.copy(), is_known.copy()
            for place, step in enumerate(self.steps):
                if step.transients is None:
                    is_known[place] &= not step.has_mail
                elif name in step.transients.fed:
                    column[place] = kind.coerce(step.transients.fed[name])
        if isinstance(kind, RecordType | ListType):
            values = kind.split(column)[element or 0][1]
        else:
            values = column if element is None else column[:, element]
        return list(np.where(is_known, values, np.nan).tolist())

    def last_write(self, name: str, tick: int) -> tuple[int, bool] | None:
        """When a field last changed, up to `tick`, and whether the game did it before the tick."""
        cell = self.layout.cells[name]
        stop = tick - self.first + 1
        began, committed = self.began[cell.name][:stop], self.committed[cell.name][:stop]
        by_tick, by_game = _differ(began, committed), np.zeros(stop, np.bool_)
        by_game[1:] = _differ(committed[:-1], began[1:]) & self.present[: stop - 1]
        changes = np.flatnonzero(by_tick | by_game)
        return (self.first + int(changes[-1]), not by_tick[changes[-1]]) if len(changes) else None

    def _records(self, rows: list[bytes]) -> NDArray[Any]:
        blank = bytes(self.layout.size)
        return np.frombuffer(b"".join([row or blank for row in rows]), self.layout.dtype)


class Tracker:
    """Reads each tick out of history once. It holds no more than one window."""

    def __init__(self, past: Past, name: str) -> None:
        self.excerpt, self.name = Excerpt(past), name
        self._first = self._unread = 0
        self._steps: list[Step] = []

    def explains(self, tick: int) -> bool:
        """Whether it has copied a tick of the actor's, and can run that again by itself."""
        excerpt = self.excerpt
        is_copied = excerpt.first < tick <= excerpt.last and bool(excerpt.row(tick))
        return is_copied and not excerpt.needs_world

    def move(self, past: Past, tick: int, length: int = WINDOW) -> None:
        """Copy the latest window that has `tick` in it. Windows overlap by half."""
        now, half = past.simulation.ticks, length // 2
        last = now - max(0, (now - tick - length + half) // half) * half
        first = max(past.oldest, last - length + 1)
        self._unread = min(self._unread, self.excerpt.copy(past, first, last))

    def track(self, tick: int, with_events: bool = False, most: int = MOST_RERUNS) -> Track:
        """The window. Of the ticks that need it, it runs the `most` nearest `tick` again."""
        excerpt = self.excerpt
        excerpt.trim()
        first, stop = excerpt.first, excerpt.last + 1
        kept = self._steps[first - self._first :] if first >= self._first else []
        del kept[max(min(self._unread, stop) - first, 0) :]
        steps = kept + [self._read(each) for each in range(first + len(kept), stop)]
        self._first, self._unread, self._steps = first, stop, steps
        pending = [each for each, step in enumerate(steps, first) if step.is_pending(with_events)]
        for each in sorted(pending, key=lambda each: abs(each - tick))[:most]:
            steps[each - first] = steps[each - first]._replace(
                transients=transients_of(excerpt, each)
            )
        return Track(excerpt.layout, first, steps, len(pending) > most)

    def _read(self, tick: int) -> Step:
        past = self.excerpt
        began, following = past.row(tick), past.frame(tick + 1)
        if not began or following is None:
            return Step()
        if not following.undo and (later := past.row(tick + 1)):
            rows = np.frombuffer(bytearray(began + later), np.uint8).reshape(2, -1)
            past.layout.spend_input(rows[1:], rows[:1])
            committed = rows[1].tobytes()
        else:
            committed = past.after(tick).tobytes()
        fault = following.previous.faults.get(past.actor)
        layout = past.layout
        has_chart = any(layer.chart for layer in layout.layers)
        events = events_for(past, tick) if has_chart or layout.tables.routes else ()
        is_fed, may_switch = (
            bool(events and layout.tables.routes),
            may_switch_tasks(layout, began, committed),
        )
        return Step(began, committed, fault, may_switch, is_fed, events if has_chart else ())


def _differ(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_]:
    """Compares bits, so that NaN equals itself."""
    bits = one.dtype if one.dtype.kind == "V" else f"u{one.itemsize}"
    unequal: NDArray[np.bool_] = one.view(bits) != other.view(bits)
    return unequal.any(axis=1) if unequal.ndim > 1 else unequal  # type: ignore[return-value]
