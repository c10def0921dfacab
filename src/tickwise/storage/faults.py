"""Why an actor's tick was dropped."""

import traceback
from typing import Any


class Fault:
    """`error` is the exception itself, which a copy or a save of the world does not keep.

    `touched` names the operators that had already acted on the outside world in that tick.
    """

    __slots__ = ("_traceback", "error", "message", "tick", "touched")

    def __init__(
        self, tick: int, message: str, traceback: str = "", touched: tuple[str, ...] = ()
    ) -> None:
        self.tick = tick
        self.message = message
        self.touched = touched
        self.error: Exception | None = None
        self._traceback = traceback

    @classmethod
    def of(cls, error: Exception, tick: int, touched: tuple[str, ...] = ()) -> "Fault":
        fault = cls(tick, f"{type(error).__name__}: {error}", touched=touched)
        fault.error = error
        return fault

    @property
    def traceback(self) -> str:
        """The Python traceback, as the interpreter would print it."""
        if not self._traceback and self.error is not None:
            self._traceback = "".join(traceback.format_exception(self.error))
        return self._traceback

    @property
    def needs_correction(self) -> bool:
        """Whether the outside world may be ahead of the actor until `recover()`."""
        return bool(self.touched)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.tick, self.message, self.traceback, self.touched)

    def __repr__(self) -> str:
        return f"<Fault in tick {self.tick}: {self.message}>"
