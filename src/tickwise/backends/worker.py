"""A worker runs passes over a range of rows, with scratch memory and a journal of its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.step import Step
from tickwise.codegen.grid_leases import grid_of
from tickwise.codegen.library import DROPPED, NOTED
from tickwise.codegen.lowering.workspace import grid_key, received_keys
from tickwise.data.fields import Value
from tickwise.layout.cells import CACHE_LINE, WORD, allocate
from tickwise.layout.chart import MAX_RAISED, RECENT_STEPS

# How many messages a journal has room for at first, unless its rows could not write as many.
_JOURNAL_SIZE = 1 << 17
# Native code may take this many rows together. However long a row is, they fill whole cache lines.
GROUP = CACHE_LINE // WORD
# Numbers below this are quicker to compare, and more rows are only cut into parts.
_EVERY_ROW = (1 << 30) - 1


class Limits(NamedTuple):
    """How many events one actor may receive and emit in a tick, and how far logic may spawn."""

    inbox: int = 16
    outbox: int = 32
    max_actors: int = 100_000


class Failure(NamedTuple):
    """`row_before` is None unless native code gave up. A later phase found the row like that."""

    row: int
    error: Exception
    row_before: bytes | None = None


# Runs the named pass over the rows from `start` to `stop`, and returns its failures in row order.
Sweep: TypeAlias = Callable[[str, int, int], Sequence[Failure]]


class Worker(ABC):
    """A subclass sets `functions`, which has the passes, and `work`, their first argument."""

    functions: dict[str, Any]
    work: Any

    def __init__(self, step: Step, limits: Limits) -> None:
        self.step = step
        # Each table is in order of row.
        self.notes: list[NDArray[np.int64]] = []
        self._limits = limits
        self._counters = allocate(4 * WORD).view(np.int64)
        self.counts = self._counters.data
        self._journal = np.zeros((0, step.layout.messages.words), np.int64)
        # The most messages that one row may write, and how many rows the journal is sure to serve.
        self._most_notes, self._chunk, self._has_journal = 0, _EVERY_ROW, False

    def _set_up(self) -> None:
        """Bind what never changes. A subclass calls this once it can take bindings."""
        layout = self.step.layout
        states = max((len(layer.table.states) for layer in layout.layers), default=0) + 1
        self.bind("counters", self._counters)
        self.bind("blank_frame", np.frombuffer(self.step.frame.record.blank, np.uint8).copy())
        self.bind("tried", allocate(states * WORD).view(np.int64))
        self.bind("weights", allocate(states * WORD).view(np.float64))
        if any(layer.chart for layer in layout.layers):
            self.bind("chosen", allocate((2 * states + RECENT_STEPS) * WORD).view(np.int64))
            self.bind("raised", allocate(MAX_RAISED * WORD).view(np.int64))
        for key in (key for kind in layout.messages.taken for key in received_keys(kind)):
            self.bind(key, np.zeros(0, np.int64))
        for lease in (lease for lease in layout.leases if lease.grid):
            self.bind(grid_key(layout, lease), np.array(grid_of(lease)))
        self.put("inbox_limit", self._limits.inbox)
        self.put("journal_limit", self._limits.outbox)
        self.put("journal_width", layout.messages.words)

    @abstractmethod
    def bind(self, key: str, array: NDArray[Any]) -> None:
        """Point the spans called `key`, if the step has any, at a contiguous array."""

    @abstractmethod
    def put(self, key: str, value: Value) -> None:
        """Set the scratch cell called `key`, if the step has one."""

    @abstractmethod
    def begin(self, flicks: int, number: int, replaying: bool) -> None:
        """Set the clock for a tick."""

    @abstractmethod
    def _failure(self, error: Exception) -> Failure:
        """Find the row that `error` came from."""

    def prepare_journal(self, capacity: int, listening: bool) -> None:
        """Make room for the most that `capacity` rows, or a part of them, could write."""
        layout = self.step.layout
        most = self._limits.outbox if layout.messages.posts else 0
        if listening:
            most += sum((3 + layer.pausing.capacity) * layer.depth + 1 for layer in layout.layers)
            most += sum(layer.chart.most_notes for layer in layout.layers if layer.chart)
        size, self._most_notes = min(most * capacity, _JOURNAL_SIZE) + GROUP * most, most
        is_large_enough = size <= len(self._journal)
        self._use_journal(self._journal if is_large_enough else self._new_journal(size))
        self.put("listening", listening)

    def _new_journal(self, size: int) -> NDArray[np.int64]:
        return np.empty((size, self.step.layout.messages.words), np.int64)

    def _use_journal(self, journal: NDArray[np.int64]) -> None:
        most = self._most_notes
        self.bind("journal", journal)
        self._journal, self._has_journal = journal, len(journal) > 0
        self._chunk = max(1, len(journal) // most - GROUP) if most else _EVERY_ROW

    def sweep(self, function: str, start: int, stop: int) -> Sequence[Failure]:
        """Run a pass over every row, collecting `notes`. An exception only ends its own row."""
        if stop - start > self._chunk:
            return self._sweep_in_parts(function, start, stop, [])
        try:
            self.functions[function](self.work, start, stop)
        except Exception as error:
            raised = error
        else:
            if self._has_journal and self.counts[NOTED]:
                self.empty_journal()
            return ()
        return self.sweep_after(raised, function, stop)

    def sweep_after(self, error: Exception, function: str, stop: int) -> Sequence[Failure]:
        """Finish a pass that raised. Call it outside `except`, or later errors would cite this."""
        failure = self._failure(error)
        return self._sweep_in_parts(function, failure.row + 1, stop, [failure])

    def _sweep_in_parts(
        self, function: str, start: int, stop: int, failures: list[Failure]
    ) -> list[Failure]:
        while start < stop:
            self._make_room()
            try:
                start = self._run_part(function, start, stop)
            except Exception as error:
                failures.append(self._failure(error))
                start = failures[-1].row + 1
        if self.counts[NOTED]:
            self.empty_journal()
        return failures

    def _make_room(self) -> None:
        if self.counts[NOTED]:
            self.empty_journal()

    def _run_part(self, function: str, start: int, stop: int) -> int:
        """Run as many of the rows as the journal has room for. Returns the next."""
        end = min(stop, start + self._chunk)
        self.functions[function](self.work, start, end)
        return end

    def empty_journal(self) -> None:
        self.notes.append(self._journal[: self.counts[NOTED]].copy())
        self.counts[NOTED] = 0

    def take_dropped(self) -> int:
        """How many lossy events did not fit since this was last asked."""
        dropped: int = self.counts[DROPPED]
        self.counts[DROPPED] = 0
        return dropped

    def discard(self) -> None:
        """Forget what an abandoned pass produced."""
        self.notes = []
        self.counts[NOTED] = self.counts[DROPPED] = 0
