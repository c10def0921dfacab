"""The last few ticks, each as the rows that it started from and the input that led to them.

Those rows are what a fault falls back to and what an explanation runs again. The state after a
tick is the start of the next one with its input undone.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.data.errors import TickwiseError
from tickwise.layout.row import Layout
from tickwise.storage.inputs import Logged
from tickwise.storage.snapshot import (
    PopulationHeader,
    PopulationSnapshot,
    TickState,
    locate,
    row_of,
)

_FEW_ACTORS = 64
_WHOLE = (int, np.integer)


class HistoryError(TickwiseError, ValueError):
    """A tick is not in history."""


class Undo(NamedTuple):
    """What the game overwrote: one cell of these actors, or with no cell, their whole rows.

    `actors` is one id, or an array of ids that rise.
    """

    actors: Any
    cell: str | None
    values: Any


class UndoLog(list[Undo]):
    """All that the game overwrote between two ticks. It only ever grows."""

    _index: dict[int, list[int]]
    _indexed = 0

    def of(self, actor: int) -> list[Undo]:
        """The entries that may have this actor, in order, without going through the others."""
        if not self._indexed:
            self._index = {}
        for place in range(self._indexed, len(self)):
            actors = np.atleast_1d(self[place].actors)
            # Entries for many actors are few, and are kept under 0, which no actor has.
            for each in actors.tolist() if len(actors) <= _FEW_ACTORS else [0]:
                self._index.setdefault(each, []).append(place)
        self._indexed = len(self)
        return [self[n] for n in sorted(self._index.get(actor, []) + self._index.get(0, []))]


class Turnover(NamedTuple):
    """The actors that logic added to a population in one tick, and those that it removed."""

    born: NDArray[np.int64]
    # The actor that spawned each.
    parents: NDArray[np.int64]
    first_rows: NDArray[np.uint8]
    died: NDArray[np.int64]
    last_rows: NDArray[np.uint8]

    def of(self, actor: int) -> "Turnover":
        """A copy with no other actor in it."""
        is_born, has_died = self.born == actor, self.died == actor
        births = (self.born[is_born], self.parents[is_born], self.first_rows[is_born])
        return Turnover(*births, self.died[has_died], self.last_rows[has_died])


class Frame(NamedTuple):
    """A population as a tick began. `rows` may be longer than `header.ids`."""

    header: PopulationHeader
    rows: NDArray[np.uint8]
    # How it stood after the tick before, and what to undo, last first, to get those rows.
    previous: PopulationHeader
    undo: Sequence[Undo]
    # How the tick then changed who is there.
    turnover: Turnover | None = None


class TickRecord(NamedTuple):
    """`flicks` is 0 for the state that history starts from, which no tick led to."""

    flicks: int
    is_fixed: bool
    tick_state: TickState
    previous: TickState
    inputs: Sequence[Logged]
    # In the order that the populations were added. Later ones may have none.
    frames: Sequence[Frame]


INPUTS = TickRecord._fields.index("inputs")


class History:
    """Holds `length` + 1 records, so that the world can go back `length` ticks.

    Every tick adds one and few are ever read, so each is a plain tuple until it is read.
    """

    def __init__(self, length: int) -> None:
        self.length = length
        self.records: list[tuple[Any, ...] | None] = [None] * (length + 1)
        self.oldest = 0

    def held(self) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Each record with its slot, oldest first, without going through the empty slots."""
        for tick in range(self.oldest, self.oldest + len(self.records)):
            if (record := self.records[slot := tick % len(self.records)]) is None:
                return
            yield slot, record

    def restart(self, tick: int, record: TickRecord) -> None:
        for slot, _ in list(self.held()):
            self.records[slot] = None
        self.records[tick % len(self.records)] = record
        self.oldest = tick

    def move_out_of(self, ring: Mapping[int, NDArray[np.uint8]]) -> None:
        """Copy the rows out of a ring that is mostly unused, so that they do not keep it alive."""
        for slot, kept in ring.items() if 2 * len(ring) < len(self.records) else ():
            frames = record[-1] if (record := self.records[slot]) else []
            for place, (header, rows, *rest) in enumerate(frames):
                if rows is kept:
                    frames[place] = Frame(header, kept[: len(header.ids)].copy(), *rest)

    def check(self, tick: object, now: int) -> int:
        """`tick`, if it is a number that history still holds."""
        if type(tick) is bool or not isinstance(tick, _WHOLE):
            raise TypeError(f"a tick is a whole number, not {tick!r}")
        if tick > now:
            raise HistoryError(f"tick {tick} has not happened: the last one is {now}")
        if tick < self.oldest:
            hint = f"World(history=...) keeps more than {self.length}"
            if now - self.oldest < self.length:
                hint += ", but a load or a reload starts it again"
            if tick < 0:
                hint = "ticks count from the start, so n ticks ago is world.ticks - n"
            raise HistoryError(
                f"tick {tick} is not in history, which holds ticks {self.oldest} to {now}; {hint}"
            )
        return int(tick)

    def record(self, tick: int) -> TickRecord:
        found = self.records[slot := tick % len(self.records)]
        if type(found) is not TickRecord:
            assert found
            # A rollback reads many, and the classes' own constructors take several times as long.
            frames = [tuple.__new__(Frame, f if len(f) > 4 else (*f, None)) for f in found[-1]]
            found = self.records[slot] = tuple.__new__(TickRecord, (*found[:-1], frames))
        return found

    def between(self, after: int, now: int) -> list[TickRecord]:
        return [*map(self.record, range(after + 1, now + 1))]

    def drop_after(self, tick: int, now: int) -> None:
        for later in range(tick + 1, now + 1):
            self.records[later % len(self.records)] = None


def state_after(
    layout: Layout, during: Frame | None, following: Frame | None, next_input: bool = False
) -> PopulationSnapshot:
    """A population after the tick that began as `during`, from the frame of the next tick.

    With `next_input`, it keeps the intents and signals of that next tick, and may share its rows.
    """
    if during is None or following is None:
        return PopulationSnapshot(layout, PopulationHeader(), np.zeros((0, layout.size), np.uint8))
    header, later_ids = following.previous, following.header.ids
    if header.ids is later_ids:
        rows = following.rows[: len(later_ids)]
        if next_input and not following.undo:
            return PopulationSnapshot(layout, header, rows)
        rows = rows.copy()
    else:
        rows = np.zeros((len(header.ids), layout.size), np.uint8)
        places, stayed = locate(later_ids, header.ids)
        rows[stayed] = following.rows[places[stayed]]
    snapshot = PopulationSnapshot(layout, header, rows)
    for actors, cell, values in reversed(following.undo):
        places, present = locate(header.ids, np.atleast_1d(actors))
        target = rows if cell is None else snapshot.records[cell]
        target[places[present]] = np.asarray(values).reshape(-1, *target.shape[1:])[present]
    if not next_input:
        layout.spend_input(rows, _as_began(during, header.ids))
    return snapshot


def _as_began(during: Frame, ids: NDArray[np.int64]) -> NDArray[np.uint8]:
    """These actors' rows as a tick began, or as it spawned them."""
    if ids is during.header.ids:
        return during.rows[: len(ids)]
    rows = np.zeros((len(ids), during.rows.shape[1]), np.uint8)
    born = [(during.turnover.born, during.turnover.first_rows)] if during.turnover else []
    for known, source in [(during.header.ids, during.rows), *born]:
        places, is_there = locate(known, ids)
        rows[is_there] = source[places[is_there]]
    return rows


def overwritten(frame: Frame, actor: int) -> list[Undo]:
    """What the game changed before a frame's tick, leaving out what only other actors had."""
    found = []
    for undo in frame.undo.of(actor) if isinstance(frame.undo, UndoLog) else frame.undo:
        actors, cell, values = undo
        if (place := row_of(np.atleast_1d(actors), actor)) is not None:
            is_alone = np.size(actors) == 1
            found.append(undo if is_alone else Undo(actors[[place]], cell, values[[place]]))
    return found


def actor_after(
    layout: Layout, during: Frame | None, following: Frame | None, actor: int
) -> PopulationSnapshot | None:
    """As `state_after`, for one actor alone. None if it was not in the world."""
    if not during or not following or row_of(following.previous.ids, actor) is None:
        return None
    alone = following.previous._replace(ids=np.array([actor]))
    following = following._replace(previous=alone, undo=overwritten(following, actor))
    return state_after(layout, during, following)
