"""Threads that a process may fork away from, as `multiprocessing` does on Linux."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_UNFINISHED: set[Future[Any]] = set()


class ThreadPool:
    """A child has none of its parent's threads, so it starts its own."""

    def __init__(self, size: int, name: str) -> None:
        self._settings = size, name
        self._pid, self._pool = os.getpid(), ThreadPoolExecutor(size, name)

    def submit(self, function: Callable[..., _Result], *arguments: object) -> Future[_Result]:
        if self._pid != os.getpid():
            self._pid, self._pool = os.getpid(), ThreadPoolExecutor(*self._settings)
        job = self._pool.submit(function, *arguments)
        _UNFINISHED.add(job)
        job.add_done_callback(_UNFINISHED.discard)
        return job


if hasattr(os, "register_at_fork"):
    # In the child an unfinished job would never end, nor release Numba's lock. The latest hook
    # runs first, so this one waits before `logging` and `concurrent.futures` take their locks.
    os.register_at_fork(before=lambda: wait(_UNFINISHED.copy()))
