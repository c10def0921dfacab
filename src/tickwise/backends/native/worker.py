"""Runs the compiled kernels."""

from collections.abc import Mapping
from ctypes import addressof, c_char
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.cpython.structures import structure
from tickwise.backends.native.loops import IS_ORDERED, IS_STREAMING, MOST_NOTES, ORDER
from tickwise.backends.native.step import NativeStep
from tickwise.backends.worker import GROUP, Failure, Limits, Worker
from tickwise.codegen.library import DROPPED, DROPPED_BEFORE_ROW, NOTED, SEARCHES
from tickwise.codegen.lowering.workspace import SETTINGS
from tickwise.codegen.views import Slot
from tickwise.data.fields import Value
from tickwise.layout.cells import CACHE_LINE, allocate
from tickwise.layout.messages import ROW

# Fewer messages than this are quicker to copy than it is to make a new journal.
_LEAST_HANDED_OVER = 1 << 11
# With this many bytes of rows, history would not stay in the cache until a rollback reads it.
_LEAST_STREAMED = 1 << 21
_NO_BYTES: Any = c_char * 0


class NativeWorker(Worker):
    def __init__(self, step: NativeStep, limits: Limits, kernels: dict[str, Any]) -> None:
        super().__init__(step, limits)
        record = step.workspace.record
        self.functions = kernels
        self._scratch = allocate(record.size)
        self.work = self._scratch.ctypes.data
        slots = {name: Slot(cell) for name, cell in record.cells.items()}
        self._cells = structure("Work", slots, as_stored=True).from_buffer(self._scratch)
        self._spans = {
            name.removeprefix("span_"): getattr(self._cells, name)
            for name in record.cells
            if name.startswith("span_")
        }
        self._bound: dict[str, NDArray[Any]] = {}
        self._ring_start = self._slot_size = self._slots = 0
        self._views: Mapping[int, NDArray[np.uint8]] = {}
        # A step that has no input has no place for it.
        self._before, self._next_input = self._spans["before"], self._spans.get("next_input", [0])
        # Where its share of the rows begins.
        self.first_row = 0
        # With an order, a phase's range and its cursor count turns, and this has each one's row.
        self.order: NDArray[np.int32] | None = None
        self._set_up()
        self.bind(SETTINGS, np.frombuffer(step.settings, np.int64).copy())
        self.bind("spare_row", allocate(step.layout.size))

    def bind(self, key: str, array: NDArray[Any]) -> None:
        self._bound[key] = array
        if (span := self._spans.get(key)) is not None:
            span[:] = array.ctypes.data, *(array.shape if len(span) > 2 else (array.size,))

    def put(self, key: str, value: Value) -> None:
        if key in self.step.workspace.record.cells:
            setattr(self._cells, key, value)

    def take_searches(self) -> int:
        """How often logic has searched for other actors since this was last asked."""
        count: int = self.counts[SEARCHES]
        self.counts[SEARCHES] = 0
        return count

    def follow(self, order: NDArray[np.int32] | None) -> None:
        self.order = order
        self.put(IS_ORDERED, order is not None)
        if order is not None:
            self.bind(ORDER, order)

    def begin(self, flicks: int, number: int, replaying: bool) -> None:
        cells = self._cells
        cells.flicks = flicks
        cells.tick_number = number
        cells.tick_replaying = replaying

    def use_ring(self, ring: NDArray[np.uint8], views: Mapping[int, NDArray[np.uint8]]) -> None:
        """Set the ring into whose slots ticks copy the rows. History keeps `views` of those."""
        self.bind("before", ring[0])
        self._ring_start, self._slot_size = ring.ctypes.data, ring.strides[0]
        self._slots, self._views = len(ring), views
        is_aligned = not (self._ring_start | self._slot_size) % CACHE_LINE
        self.put(IS_STREAMING, is_aligned and self._slot_size >= _LEAST_STREAMED)

    def aim(self, slot: int, next_input: NDArray[Any] | None) -> None:
        """Set where a tick copies the rows, and any rows whose input it should leave in them."""
        self._cells.cursor = -1
        self._before[0] = self._ring_start + slot * self._slot_size
        self._cells.feeding = next_input is not None
        if next_input is None:
            return
        # NumPy is slow to tell an address, and that of the next slot is known.
        if next_input is self._views.get(later := (slot + 1) % self._slots):
            self._next_input[0] = self._ring_start + later * self._slot_size
        else:
            self._next_input[0] = addressof(_NO_BYTES.from_buffer(next_input))

    @property
    def copied(self) -> slice | NDArray[np.int32]:
        """During the first phase: the rows that it has copied into the ring, and may change."""
        turns = slice(self.first_row, self._cells.cursor + 1)
        return turns if self.order is None else self.order[turns]

    def discard(self) -> None:
        """An interrupt may have come while it changed journals."""
        super().discard()
        self._use_journal(self._journal)

    def _use_journal(self, journal: NDArray[np.int64]) -> None:
        super()._use_journal(journal)
        self._cells.journal_mark = len(journal) - GROUP * self._most_notes
        self.put(MOST_NOTES, self._most_notes)

    def _make_room(self) -> None:
        if (noted := self.counts[NOTED]) > self._cells.journal_mark:
            grown = self._new_journal(2 * len(self._journal))
            grown[:noted] = self._journal[:noted]
            self._use_journal(grown)

    def _run_part(self, function: str, start: int, stop: int) -> int:
        """A kernel stops by itself when the journal is full."""
        self._cells.cursor = start - 1
        self.functions[function](self.work, start, stop)
        reached: int = self._cells.cursor
        return reached + 1

    def empty_journal(self) -> None:
        """A journal with much in it is kept as it is. The next has room for a little more."""
        journal, noted = self._journal, self.counts[NOTED]
        if noted < _LEAST_HANDED_OVER:
            super().empty_journal()
            return
        written, size = journal[:noted], noted + noted // 8 + GROUP * self._most_notes
        self._use_journal(self._new_journal(size))
        # History would hold on to the empty part too.
        self.notes.append(written if 4 * len(journal) <= 5 * noted else written.copy())
        self.counts[NOTED] = 0

    def _failure(self, error: Exception) -> Failure:
        """CPython will run the row again, so all that it noted and counted here is taken back."""
        counts = self.counts
        row = cursor = self._cells.cursor
        if counts[NOTED] and self.order is not None:
            row = self.order[row]
        while counts[NOTED] and self._journal[counts[NOTED] - 1, ROW] == row:
            counts[NOTED] -= 1
        if self.step.layout.messages.can_drop:
            counts[DROPPED] = counts[DROPPED_BEFORE_ROW]
        return Failure(cursor, error, self._bound["spare_row"].tobytes())
