"""What a callback may ask for besides blocks. The engines supply the objects."""

import math
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, Protocol, TypeVar, overload

from tickwise.data.blocks import Context, Event, Intent
from tickwise.data.fields import ActorId
from tickwise.data.vectors import Vec2, Vec3

_Block_co = TypeVar("_Block_co", bound=Context | Intent, covariant=True)
_Event_co = TypeVar("_Event_co", bound=Event, covariant=True)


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
    """Collects events, spawns and despawns, which take effect only if the tick commits."""

    def emit(self, event: Event) -> None:
        """Tell the game's listeners and this actor itself."""

    def send(self, to: ActorId, event: Event) -> None:
        """Tell the game's listeners and one actor, in any population."""

    def send_all(self, others: Iterable[Context | Intent | ActorId], event: Event) -> int:
        """Send to each of some ids, or of the items of `tw.Others`. Returns how many they are."""

    def broadcast(self, event: Event) -> None:
        """Tell the game's listeners and every other actor whose graph lists the event."""

    def spawn(self, population: str, /, **fields: object) -> None:
        """Add an actor to the population of that name. Its first tick is the next one."""

    def despawn(self) -> None:
        """Let this actor exit its states and leave the world, at the end of the tick."""


class Inbox(Protocol[_Event_co]):
    """`Inbox[Pickup]` is this tick's events of that class, in the order that they arrived."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Event_co]: ...
    def __getitem__(self, index: int, /) -> _Event_co: ...


class Found(Protocol[_Block_co]):
    """What `Others.near` gives. It lasts for one tick."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Block_co]: ...


class Others(Protocol[_Block_co]):
    """`Others[Body]` is that block of every other actor that has it, as this tick began.

    It is indexed by id, and iterates in order of id. Each item has the block's fields and an `id`.
    """

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Block_co]: ...
    def __contains__(self, actor: int, /) -> bool: ...
    def __getitem__(self, actor: int, /) -> _Block_co: ...

    def near(self, point: Sequence[float], radius: float) -> Found[_Block_co]:
        """Those at most `radius` from `point`, in an order that is the same on every run."""

    def nearest(self, point: Sequence[float], radius: float = math.inf) -> ActorId:
        """The closest that is at most `radius` away, the lowest id of several, or else 0."""

    @overload
    def offset(self, start: Vec2, end: Sequence[float]) -> Vec2: ...
    @overload
    def offset(self, start: Vec3, end: Sequence[float]) -> Vec3: ...
    def offset(self, start: Any, end: Sequence[float]) -> Any:
        """`end - start`, or the way over an edge if the space wraps and that is shorter."""
