"""What a callback may ask for besides blocks. The engines supply the objects."""

from enum import IntEnum
from typing import Protocol

from tickwise.data.blocks import Event
from tickwise.data.fields import ActorId


class Result(IntEnum):
    """How a task, a subtree or a tree layer stands."""

    RUNNING = 0
    SUCCEEDED = 1
    FAILED = 2


SUCCEEDED = Result.SUCCEEDED
FAILED = Result.FAILED


class Exit(IntEnum):
    """Why a state is being left. Compare it with `==`."""

    COMPLETED = 1
    INTERRUPTED = 2
    STOPPED = 3


class Tick(Protocol):
    """The tick that is running."""

    @property
    def dt(self) -> float:
        """Its length in seconds, after `time_scale`."""

    @property
    def number(self) -> int:
        """Its number; the first is 1."""

    @property
    def seconds(self) -> float:
        """The time in this state. 0 for logic that belongs to no state."""

    @property
    def replaying(self) -> bool:
        """Whether it has run before, so that sounds and the like should be skipped."""


class Progress(Protocol):
    """How far along a state is, from 0 to 1. It may stall but never fall."""

    value: float


class Me(Protocol):
    """The actor that is being ticked."""

    @property
    def id(self) -> ActorId: ...


class Random(Protocol):
    """The actor's own seeded stream, which is rewound and saved with it."""

    def random(self) -> float:
        """A number from 0 up to, but not including, 1."""

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """A number between `low` and `high`."""

    def randint(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""

    def chance(self, probability: float) -> bool:
        """True with this probability."""


class Outbox(Protocol):
    """Collects events. They are published if the tick commits, and arrive in the next."""

    def emit(self, event: Event) -> None:
        """Tell the game's listeners and this actor itself."""

    def send(self, to: ActorId, event: Event) -> None:
        """Tell the game's listeners and one actor, in any population."""

    def broadcast(self, event: Event) -> None:
        """Tell the game's listeners and every other actor whose graph lists the event."""


class ActorHandle:
    """The base of `tw.Actor`, by which a signature that asks for one is recognised."""

    __slots__ = ()
