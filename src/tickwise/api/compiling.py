"""Compiles populations in a thread, while they run on the Python engine."""

import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tickwise.data.diagnostics import printable
from tickwise.data.errors import TickwiseError
from tickwise.data.interrupts import uninterrupted
from tickwise.sim.executor import Executor
from tickwise.sim.simulation import Simulation

if TYPE_CHECKING:
    from concurrent.futures import Future

    from tickwise.backends.native.parts import NativeParts
    from tickwise.backends.threads import ThreadPool


class BackgroundCompiles:
    """It is among the `observers` only while a compile is due, so later ticks pay nothing."""

    def __init__(self, simulation: Simulation, observers: list[Any]) -> None:
        self._simulation, self._observers = simulation, observers
        self._jobs: dict[Executor, Future[NativeParts]] = {}
        # Compiles that a reload has made useless, and that had already begun.
        self._abandoned: list[Future[NativeParts]] = []

    @property
    def is_running(self) -> bool:
        return not all(job.done() for job in (*self._jobs.values(), *self._abandoned))

    def start(self, executor: Executor) -> None:
        """For an executor that the simulation has just adopted. Most worlds have compiled it."""
        simulation = self._simulation
        if not simulation.compiles_later:
            return
        for old in [each for each in self._jobs if each.name == executor.name]:
            self._abandoned.append(self._jobs.pop(old))
        self._abandoned = [job for job in self._abandoned if not (job.cancel() or job.done())]
        self._jobs[executor] = self._pool.submit(executor.compile, simulation.threads)
        if self not in self._observers:
            self._observers.append(self)

    def wait(self) -> None:
        for job in (*self._abandoned, *self._jobs.values()):
            job.exception()

    def finish(self) -> None:
        """Wait, and change engines. Raises the error of the first compile that failed."""
        self.wait()
        if failures := self._take_results():
            raise next(iter(failures.values()))

    def before_tick(self) -> None:
        # Numba swaps Python's filters of warnings while it works, so ours wait until it is idle.
        if not self.is_running:
            for name, error in self._take_results().items():
                reason = error if isinstance(error, TickwiseError) else printable(repr(error))
                said = f"{printable(name)} stays on the Python engine:\n{reason}"
                warnings.warn(said, RuntimeWarning, stacklevel=2)

    def after_tick(self) -> None:
        pass

    def jumped(self) -> None:
        pass

    @uninterrupted
    def _take_results(self) -> dict[str, BaseException]:
        failures = {}
        for executor in list(self._jobs):
            job = self._jobs.pop(executor)
            if error := job.exception():
                failures[executor.name] = error
            else:
                executor.go_native(job.result())
                self._simulation.adopt(executor)
        if self in self._observers:
            self._observers.remove(self)
        return failures

    @cached_property
    def _pool(self) -> "ThreadPool":
        """Numba compiles one thing at a time. Python waits for this thread before it exits."""
        from tickwise.backends.threads import ThreadPool

        return ThreadPool(1, "tickwise-compile")
