"""Work that the server's threads leave for the game's thread, which alone touches the world."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

from tickwise.editor.channel import RefusalError

_Result = TypeVar("_Result")
_PATIENCE_SECONDS = 1.5


class Errands:
    """The asker waits for the game. The game never waits for the asker."""

    def __init__(self) -> None:
        self.waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()

    def ask(self, job: Callable[[], _Result]) -> _Result:
        """The result of `job`. If the game does not take it up in time, it is never run."""
        future: Future[_Result] = Future()
        errand = (job, future)
        self.waiting.append(errand)
        wait([future], _PATIENCE_SECONDS)
        if future.cancel():
            # The game may be taking it off at this moment.
            with suppress(ValueError, IndexError):
                self.waiting.remove(errand)
            message = "The game is not calling world.tick(), so it cannot answer."
            raise RefusalError(message, stalled=True)
        return future.result()

    def serve(self) -> None:
        """Run those that wait now. Whatever one raises goes to its asker."""
        for _ in range(len(self.waiting)):
            try:
                job, future = self.waiting.popleft()
            except IndexError:
                return
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
                finally:
                    if not future.done():
                        future.set_exception(RefusalError("The game was interrupted."))
