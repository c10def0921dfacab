"""One actor's part of history, copied out so that it can be explained while the game runs on."""

from typing import NamedTuple

import numpy as np

from tickwise.data.texts import TEXTS
from tickwise.inspect.losses import ignored_in
from tickwise.inspect.past import Past
from tickwise.layout.texts import holds_text
from tickwise.storage.history import Frame, TickRecord, overwritten
from tickwise.storage.snapshot import row_of


class _Copy(NamedTuple):
    """The present has no record. `row` is empty if the actor was absent."""

    record: TickRecord | None
    frame: Frame | None
    row: bytes


class Excerpt(Past):
    """Ticks `first` to `last`. Only `copy` touches the world, and it does as little as it can.

    A graph that has leases or sees other actors is the exception: its tick takes everyone's row.
    """

    def __init__(self, past: Past) -> None:
        super().__init__(past.simulation, past.executor, past.actor)
        self.needs_world = bool(past.layout.leases or past.layout.others)
        self.first = self.last = 0
        self._copies: dict[int, _Copy] = {}
        self._fresh: dict[int, _Copy] = {}
        self._alone = np.array([past.actor])
        self._found: tuple[object, int | None] = (None, None)
        if holds_text(past.layout):
            # Its copies may outlast the world's history.
            TEXTS.hold(self, lambda excerpt: (excerpt._copies, excerpt._fresh))  # noqa: SLF001

    def copy(self, past: Past, first: int, last: int) -> int:
        """Move to another stretch, and return its first tick that is new. Then call `trim`."""
        # Tick 0 goes on changing for as long as the game is being set up.
        start = self.last + 1 if self.last and self.first <= first <= self.last else first
        for tick in range(start, last + 2):
            if tick <= past.simulation.ticks:
                record = past.record(tick)
                frame = record.frames[self._place] if self._place < len(record.frames) else None
            else:
                record, frame = None, past.frame(tick)
                frame = frame and frame._replace(undo=[*frame.undo])
            self._fresh[tick] = _Copy(record, frame, self._row_in(frame))
        self.first, self.last = first, last
        return start

    def trim(self) -> None:
        """Let go of other ticks and other actors."""
        copies = self._copies | {tick: self._own(each) for tick, each in self._fresh.items()}
        self._copies = {tick: copies[tick] for tick in range(self.first, self.last + 2)}
        self._fresh, self._starts = {}, {}

    @property
    def oldest(self) -> int:
        return self.first

    def row(self, tick: int) -> bytes:
        return self._copies[tick].row

    def record(self, tick: int) -> TickRecord:
        record = self._copies[tick].record
        assert record
        return record

    def frame(self, tick: int) -> Frame | None:
        return self._copies[tick].frame

    def _row_in(self, frame: Frame | None) -> bytes:
        if frame is None:
            return b""
        if self._found[0] is not frame.header.ids:
            self._found = (frame.header.ids, row_of(frame.header.ids, self.actor))
        return b"" if self._found[1] is None else frame.rows[self._found[1]].tobytes()

    def _own(self, copy: _Copy) -> _Copy:
        record, frame, row = copy
        if record and not self.needs_world:
            record = record._replace(inputs=[*ignored_in(record, self.actor)], frames=())
        if frame:
            ids = self._alone if row else self._alone[:0]
            rows = np.frombuffer(row, np.uint8).reshape(len(ids), self.layout.size)
            was_there = row_of(frame.previous.ids, self.actor) is not None
            header = frame.header._replace(ids=ids)
            previous = frame.previous._replace(ids=self._alone if was_there else self._alone[:0])
            turnover = frame.turnover and frame.turnover.of(self.actor)
            frame = Frame(header, rows, previous, overwritten(frame, self.actor), turnover)
        return _Copy(record, frame, row)
