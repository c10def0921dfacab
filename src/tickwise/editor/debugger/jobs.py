"""Work that the server's threads queue for the game's thread, which alone touches the world."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from tickwise.editor.channel import RefusalError

_Result = TypeVar("_Result")
_TIMEOUT_SECONDS = 1.5
_CLOSED = "The debugger was closed."


class JobQueue:
    """The caller waits for the game. The game never waits for the caller."""

    def __init__(self) -> None:
        self.pending: dict[Future[Any], Callable[[], Any]] = {}
        self._is_closed = False

    def call(self, job: Callable[[], _Result]) -> _Result:
        """The result of `job`. If the game does not take it up in time, it is never run."""
        future: Future[_Result] = Future()
        self.pending[future] = job
        if not self._is_closed:
            wait([future], _TIMEOUT_SECONDS)
        if not future.cancel():
            return future.result()
        self.pending.pop(future, None)
        if self._is_closed:
            raise RefusalError(_CLOSED, stalled=True)
        message = "The game is not calling world.tick(), so it cannot answer."
        raise RefusalError(message, stalled=True)

    def run_pending(self) -> None:
        """Whatever a job raises goes to its caller."""
        for future in self.pending.copy():
            job = self.pending.pop(future, None)
            if job and future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
                finally:
                    if not future.done():
                        future.set_exception(RefusalError("The game was interrupted."))

    def close(self) -> None:
        """Refuse every job, pending or still to come, so that no caller is left waiting."""
        self._is_closed = True
        for future in self.pending.copy():
            if future.set_running_or_notify_cancel():
                future.set_exception(RefusalError(_CLOSED, stalled=True))
        self.pending.clear()
