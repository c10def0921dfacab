"""One actor's rows over a stretch of history. They are copies, so any thread may read them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.editor.debugger.excerpts import Excerpt
from tickwise.editor.debugger.glimpses import NOTHING, Glimpse, glimpse, has_mail, may_select
from tickwise.inspect.past import Past
from tickwise.layout.cells import Cell
from tickwise.layout.row import Layout
from tickwise.storage.faults import Fault

# The most ticks that a timeline shows at once.
WINDOW = 3600
# The most ticks that one look runs again for the timeline, since that slows the game.
MOST_GLIMPSES = 100


def passing_fields(layout: Layout) -> set[str]:
    """Those that events feed or that layers raise. Only a trace sees them: no row keeps them."""
    return fed_fields(layout) | raised_fields(layout)


def fed_fields(layout: Layout) -> set[str]:
    return {route.target for route in layout.tables.routes}


def raised_fields(layout: Layout) -> set[str]:
    return {name for layer in layout.layers for name in layer.usage.raised}


class _Step(NamedTuple):
    """The row as a tick began and as it committed. Both are empty if the actor was absent."""

    began: bytes = b""
    committed: bytes = b""
    fault: Fault | None = None
    may_select: bool = False
    has_mail: bool = False
    # None until the tick has been run again.
    inside: Glimpse | None = None


@dataclass(frozen=True)
class Track:
    """Position 0 of each array is tick `first`."""

    layout: Layout
    first: int
    steps: list[_Step]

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

    @cached_property
    def insides(self) -> list[Glimpse]:
        return [step.inside or NOTHING for step in self.steps]

    def last_write(self, cell: Cell, tick: int) -> tuple[int, bool] | None:
        """When a cell last changed, up to `tick`, and whether the game did that before the tick."""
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

    def __init__(self, past: Past) -> None:
        self.excerpt = Excerpt(past)
        self._first = self._unread = 0
        self._steps: list[_Step] = []

    def move(self, past: Past, tick: int) -> None:
        """Copy the latest window that has `tick` in it. Windows overlap by half."""
        now, half = past.simulation.ticks, WINDOW // 2
        last = now - max(0, (now - tick - WINDOW + half) // half) * half
        first = max(past.simulation.history.oldest, last - WINDOW + 1)
        self._unread = min(self._unread, self.excerpt.copy(past, first, last))

    def track(self, tick: int, with_events: bool = False, most: int = MOST_GLIMPSES) -> Track:
        """The window. It looks inside the `most` unseen ticks that need it, nearest `tick`."""
        excerpt = self.excerpt
        excerpt.trim()
        first, stop = excerpt.first, excerpt.last + 1
        kept = self._steps[first - self._first :] if first >= self._first else []
        del kept[max(min(self._unread, stop) - first, 0) :]
        steps = kept + [self._read(each) for each in range(first + len(kept), stop)]
        self._first, self._unread, self._steps = first, stop, steps
        unseen = [
            each
            for each, step in enumerate(steps, first)
            if step.inside is None and (step.may_select or (with_events and step.has_mail))
        ]
        for each in sorted(unseen, key=lambda each: abs(each - tick))[:most]:
            steps[each - first] = steps[each - first]._replace(inside=glimpse(excerpt, each))
        return Track(excerpt.layout, first, steps)

    def _read(self, tick: int) -> _Step:
        past = self.excerpt
        began, following = past.row(tick), past.frame(tick + 1)
        if not began or following is None:
            return _Step()
        if not following.undo and (later := past.row(tick + 1)):
            intents, inputs = past.layout.intent_size, past.layout.input_size
            committed = began[:intents] + bytes(inputs - intents) + later[inputs:]
        else:
            committed = past.after(tick).tobytes()
        fault = following.previous.faults.get(past.actor)
        is_fed = bool(past.layout.tables.routes) and has_mail(past, tick)
        return _Step(began, committed, fault, may_select(past, began, committed), is_fed)


def _differ(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_]:
    """Compares bits, so that NaN equals itself."""
    bits = f"u{one.itemsize}"
    unequal: NDArray[np.bool_] = one.view(bits) != other.view(bits)
    return unequal.any(axis=1) if unequal.ndim > 1 else unequal  # type: ignore[return-value]
