"""What a script may await. Tickwise compiles these away, so their bodies only say so."""

from collections.abc import AsyncIterator, Callable
from types import TracebackType
from typing import Protocol, TypeVar

from tickwise.data.blocks import Event
from tickwise.data.errors import TickwiseError

_Event = TypeVar("_Event", bound=Event)


class Limit(Protocol):
    """The time limit of a `with tw.move_on_after(...)` block."""

    @property
    def expired(self) -> bool:
        """Whether the block was left because its time ran out."""

    def __enter__(self) -> "Limit": ...
    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
        /,
    ) -> bool: ...


async def wait(seconds: float) -> None:
    """Continue `seconds` later by the script's clock. With 0 or less, in the next update."""
    raise _outside_a_script("wait")


async def next_tick() -> None:
    """Continue in the state's next update."""
    raise _outside_a_script("next_tick")


async def until(test: Callable[[], object]) -> None:
    """Continue as soon as `test()` is true, which may be at once."""
    raise _outside_a_script("until")


async def receive(event: type[_Event]) -> _Event:
    """The next event of this class that the script has not had, from this tick on."""
    raise _outside_a_script("receive")


def during(seconds: float) -> AsyncIterator[float]:
    """For `async for`: a turn in each update, with the part of `seconds` that has just passed."""
    raise _outside_a_script("during")


def every(seconds: float, times: int | None = None) -> AsyncIterator[int]:
    """For `async for`: count from 0, and wait `seconds` after each turn. None is for ever."""
    raise _outside_a_script("every")


def move_on_after(seconds: float) -> Limit:
    """For `with`: leave the block at any await that cannot continue within `seconds`."""
    raise _outside_a_script("move_on_after")


# What an `async for` may go over, and what hints call its variable.
LOOPS: dict[object, str] = {during: "dt", every: "n"}


def _outside_a_script(name: str) -> TickwiseError:
    return TickwiseError(
        f"tw.{name} only works in an `async def` state or task that a world runs: "
        "name the script in an asset, and tick the world"
    )
