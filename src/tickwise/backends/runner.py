"""Runs a population's passes on the chosen engine, across threads when that pays."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.cpython.step import python_step
from tickwise.backends.cpython.worker import PythonWorker
from tickwise.backends.worker import Failure, Limits, Sweep, Worker
from tickwise.codegen.phases import Phase
from tickwise.data.diagnostics import EngineWarning
from tickwise.data.errors import MissingExtraError
from tickwise.data.fields import Value
from tickwise.data.interrupts import uninterrupted
from tickwise.data.texts import TEXTS
from tickwise.layout.cells import allocate
from tickwise.layout.messages import ROW
from tickwise.layout.others import searched_around
from tickwise.layout.row import Layout

if TYPE_CHECKING:
    from tickwise.backends.native.parts import NativeParts
    from tickwise.backends.native.precompiled_operators import PrecompiledOperator
    from tickwise.backends.native.worker import NativeWorker
    from tickwise.backends.threads import ThreadPool

# Below this many rows each, threads cost more than they save.
_ROWS_PER_THREAD = 15_000


def require_native() -> None:
    try:
        found = find_spec("numba")
    except ImportError:
        found = None
    if found is None and getattr(sys, "frozen", False):
        raise MissingExtraError(
            'engine="native" was not frozen with this game: write "native" in its own code, '
            "and build it again where Numba is installed"
        )
    if found is None:
        raise MissingExtraError.of('engine="native"', "native")


class Runner:
    """It is on the Python engine until `go_native`. Even then it keeps its CPython worker, for
    operators that need one, for exits between ticks, and for tracebacks.
    """

    def __init__(self, layout: Layout, instances: Mapping[int, object], limits: Limits) -> None:
        self.python = PythonWorker(python_step(layout, instances), limits)
        self.natives: list[NativeWorker] = []
        self.workers: list[Worker] = [self.python]
        self.can_follow = False
        self._precompiled: list[PrecompiledOperator] = []
        self.frame = self.python.step.frame
        # Each actor's operation frame, kept between the phases of a tick.
        self.staged = allocate(0, self.frame.size)

    def go_native(self, parts: "NativeParts") -> None:
        """The new workers know nothing yet, so everything must be bound again."""
        for doubt in parts.doubts:
            where, warning = doubt.location, EngineWarning.of(doubt)
            warnings.warn_explicit(warning, EngineWarning, where.file, where.line)
        self.natives, self.workers = parts.workers, [*parts.workers, self.python]
        self.can_follow = bool(searched_around(self.python.step.layout))
        self._precompiled = parts.precompiled

    def bind(self, key: str, array: NDArray[Any]) -> None:
        for worker in self.workers:
            worker.bind(key, array)

    def put(self, key: str, value: Value) -> None:
        for worker in self.workers:
            worker.put(key, value)

    def attach(self, live: NDArray[np.uint8], staged: bool) -> None:
        """Run over these rows from now on."""
        self.bind("rows", live)
        if staged:
            self.staged = allocate(len(live), self.frame.size)
            self.bind("staged", self.staged)

    def clear_operations(self, rows: Sequence[int]) -> None:
        """Between ticks nothing is asked for, so these rows' operations go back to defaults."""
        self.staged[np.asarray(rows)] = np.frombuffer(self.frame.record.blank, np.uint8)

    def sweep_for(self, phase: Phase, ids: NDArray[np.int64]) -> Sweep:
        """The quickest way to run a phase over the rows of these actors, as things stand."""
        count = len(ids)
        if phase.kind == "fused" and self.natives:
            is_many = len(self.natives) > 1 and count >= 2 * _ROWS_PER_THREAD
            sweep: Sweep = self._sweep_on_threads if is_many else self.natives[0].sweep
            if self.can_follow:
                sweep = partial(self._sweep_in_order, sweep)
            for operator in self._precompiled:
                if operator.number in phase.parts:
                    sweep = operator.around(sweep, ids, self.python.work)
            return sweep
        self.python.list_rows(count)
        if phase.kind == "python" and self.python.step.texts:
            return self._sweep_with_any_text
        if self.natives:
            return self._sweep_after_natives
        if phase.number:
            return self.python.later_sweep(phase, count)
        return self.python.first_sweep(count)

    def follow(self, order: NDArray[np.int32] | None) -> None:
        """If it `can_follow`: the order in which native phases take the rows, or None for none."""
        for native in self.natives:
            native.follow(order)

    def _sweep_in_order(
        self, sweep: Sweep, function: str, start: int, stop: int
    ) -> Sequence[Failure]:
        """Leaves the notes and the failures as if the rows had run as they lie."""
        failures = sweep(function, start, stop)
        if (order := self.natives[0].order) is None:
            return failures
        if (notes := self.take_notes()) is not None:
            self.python.notes = [_by_row(notes)]
        return sorted(each._replace(row=int(order[each.row])) for each in failures)

    def _sweep_with_any_text(self, function: str, start: int, stop: int) -> Sequence[Failure]:
        """An operator that takes the actor is the game's own code, and may build text."""
        with TEXTS.opened():
            return self._sweep_after_natives(function, start, stop)

    def _sweep_after_natives(self, function: str, start: int, stop: int) -> Sequence[Failure]:
        for native in self.natives:
            self.python.notes += native.notes
            native.notes = []
        return self.python.sweep(function, start, stop)

    @cached_property
    def _pool(self) -> "ThreadPool":
        from tickwise.backends.threads import ThreadPool

        return ThreadPool(len(self.natives) - 1, "tickwise")

    @uninterrupted
    def _sweep_on_threads(self, function: str, _: int, count: int) -> Sequence[Failure]:
        from concurrent.futures import wait

        parts = min(len(self.natives), count // _ROWS_PER_THREAD)
        cuts = [count * part // parts for part in range(parts + 1)]
        jobs = []
        try:
            for worker, start, stop in zip(self.natives[1:], cuts[1:], cuts[2:], strict=False):
                worker.first_row = start
                jobs.append(self._pool.submit(worker.sweep, function, start, stop))
            first = self.natives[0].sweep(function, 0, cuts[1])
            return [*first, *(failure for job in jobs for failure in job.result())]
        finally:
            # Nothing may be put back while a thread still writes.
            wait(jobs)

    def take_over(self, function: str, row: int) -> Sequence[Failure]:
        """Run in CPython a row that native code gave up on, once the row is back as it was.

        What happens there stands: a result that 64 bits could not reach, or a real traceback.
        """
        return self._sweep_after_natives(function, row, row + 1)

    def take_notes(self) -> NDArray[np.int64] | None:
        """All that was written into the journals, by row and then in the order written."""
        # CPython's come first, since it has taken over all that came before its last pass.
        notes, self.python.notes = self.python.notes, []
        for native in self.natives:
            notes += native.notes
            native.notes = []
        if len(notes) < 2:
            return notes[0] if notes else None
        return _by_row(np.concatenate(notes))


def _by_row(notes: NDArray[np.int64]) -> NDArray[np.int64]:
    """A row's notes keep their order. NumPy sorts keys much faster than it sorts stably."""
    rows = notes[:, ROW]
    if (rows[1:] >= rows[:-1]).all():
        return notes
    return notes.take(np.sort(rows << 32 | np.arange(len(rows))) & 0xFFFFFFFF, axis=0)
