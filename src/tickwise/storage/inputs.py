"""Input, as plain data: what reaches a world from outside a tick.

Intents and signals are not here. They are read off the rows that history keeps.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import Value
from tickwise.storage.faults import Fault
from tickwise.storage.mail import Mail

# Far below any real id or target, for actors whose spawn waits for the next tick.
PROVISIONAL_IDS = range(-(1 << 62), -(1 << 32))

Key: TypeAlias = str | int
Action: TypeAlias = Literal["suspend", "resume", "step", "stop", "restart", "recover", "despawn"]


@dataclass(frozen=True, slots=True)
class Spawn:
    """`first_id` is the id that later input knows the first actor by; the world may give another.

    A value is one for all the actors, or a NumPy array with one for each.
    """

    population: str
    first_id: int
    count: int
    values: Mapping[str, Any]
    key: Key | None = None
    owner: object = None
    # It was waiting in a save, so `on_restore` is still to hear of its actors.
    is_restored: bool = False

    @property
    def ids(self) -> range:
        return range(self.first_id, self.first_id + self.count)


@dataclass(frozen=True, slots=True)
class Control:
    """With no actor, the action is for the population."""

    population: str
    actor: int | None
    action: Action


@dataclass(frozen=True, slots=True)
class DespawnMany:
    population: str
    actors: NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class ScaleTime:
    population: str
    actor: int | None
    scale: float


@dataclass(frozen=True, slots=True)
class Write:
    population: str
    actor: int
    name: str
    value: Value


@dataclass(frozen=True, slots=True)
class WriteColumn:
    population: str
    actors: NDArray[np.int64]
    name: str
    values: NDArray[Any]


@dataclass(frozen=True, slots=True)
class Send:
    """`actor` is an id, or TO_EVERYONE."""

    actor: int
    event: BlockSpec
    values: Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class SendMany:
    actors: NDArray[np.int64]
    event: BlockSpec
    values: Mapping[str, Value]


@dataclass(slots=True)
class SendRun:
    """Sends that followed one another, of events with no fields. It grows until other input comes.

    `letters` has an actor's id and then an event's name, for each. A record apiece would cost
    more than the native engine takes to run the event.
    """

    letters: list[Any]
    events: dict[str, BlockSpec]

    def __iter__(self) -> Iterator[Send]:
        pairs = zip(self.letters[::2], self.letters[1::2], strict=True)
        return (Send(actor, self.events[name], {}) for actor, name in pairs)


@dataclass(frozen=True, slots=True)
class Ignored:
    """An event that no chart knows. It changes nothing, and is only kept for `why`.

    `actor` is an id, or TO_EVERYONE. A send to many has TO_EVERYONE, and their ids in `among`.
    """

    actor: int
    name: str
    among: NDArray[np.int64] | None = None


@dataclass(frozen=True, slots=True)
class SetShared:
    """`value` is a scalar, or a NumPy array that nothing will change."""

    block: BlockSpec
    name: str
    value: Any


@dataclass(frozen=True, slots=True)
class SetSlots:
    lease: BlockSpec
    slots: int | None


@dataclass(frozen=True, slots=True)
class Revoke:
    lease: BlockSpec
    slot: int


@dataclass(frozen=True, slots=True)
class PutBack:
    """One actor was rewound to `tick`: its row, its fault and the mail on its way to it."""

    population: str
    actor: int
    tick: int
    row: bytes
    fault: Fault | None
    mail: Mail


Input: TypeAlias = (
    Spawn
    | Control
    | DespawnMany
    | ScaleTime
    | Write
    | WriteColumn
    | Send
    | SendMany
    | SendRun
    | Ignored
    | SetShared
    | SetSlots
    | Revoke
    | PutBack
)


class Request(NamedTuple):
    """Input that an operator or a listener asked for when the last committed tick was `tick`.

    `asker` is the actor that the operator ran for, 0 for a batch operator and None for a listener.
    """

    given: Input
    asker: int | None
    tick: int


class Served(NamedTuple):
    """In the log of input: a request, and what was applied for it.

    `undo_marks` has the length of each population's undo log before the tick's first request.
    """

    request: Request
    applied: Sequence[Any]
    undo_marks: Sequence[int]

    @property
    def spawn(self) -> Spawn | None:
        """With the ids that its actors got."""
        return next((each for each in self.applied if isinstance(each, Spawn)), None)


Logged: TypeAlias = Input | Served


def applied_in(log: Iterable[Logged]) -> Iterator[Input]:
    """All input in the order that it was applied, whoever asked for it."""
    for entry in log:
        yield from entry.applied if isinstance(entry, Served) else (entry,)


def one_by_one(inputs: Iterable[Input]) -> Iterator[Input]:
    """With the sends of each run as records of their own."""
    for given in inputs:
        yield from given if isinstance(given, SendRun) else (given,)
