"""Input, as plain data: what reaches a world from outside a tick.

Intents and signals are not here. They are read off the rows that history keeps.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import Value
from tickwise.storage.faults import Fault
from tickwise.storage.mail import Mail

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


@dataclass(frozen=True, slots=True)
class Control:
    """With no actor, the action is for the population."""

    population: str
    actor: int | None
    action: Action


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
    """One actor was rewound: its row, its fault and the mail that was on its way to it."""

    population: str
    actor: int
    row: bytes
    fault: Fault | None
    mail: Mail


Input: TypeAlias = (
    Spawn
    | Control
    | ScaleTime
    | Write
    | WriteColumn
    | Send
    | SetShared
    | SetSlots
    | Revoke
    | PutBack
)
