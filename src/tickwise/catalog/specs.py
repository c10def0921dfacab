"""What the catalog knows about blocks and logic once it has read their signatures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from tickwise.data.blocks import Block
from tickwise.data.fields import Field, FieldType


class Need(StrEnum):
    """What a callback's parameter asks for."""

    INTENT = "intent"
    SIGNALS = "signals"
    CONTEXT = "context"
    OPERATION = "operation"
    MEMORY = "memory"
    SHARED = "shared"
    LEASE = "lease"
    EVENT = "event"
    TICK = "tick"
    PROGRESS = "progress"
    RANDOM = "random"
    OUTBOX = "outbox"
    EXIT = "exit"
    ME = "me"
    ACTOR = "actor"
    CONFIG = "config"
    # One of the two values that a reducer combines.
    VALUE = "value"


@dataclass(frozen=True, slots=True)
class BlockSpec:
    """A block's fields and options. `cls` is None for an event that only an asset names."""

    name: str
    kind: Need
    fields: tuple[Field, ...] = ()
    cls: type[Block] | None = None
    rewind: bool = True
    save: bool = True
    discrete: bool = False
    lossy: bool = False
    domain: str = ""
    slots: int | None = None
    # In flicks.
    heartbeat: int | None = None

    @property
    def origin(self) -> tuple[str, int]:
        """The file and line of its class, or `("", 0)` if it has none."""
        written = self.cls.__declaration__ if self.cls else None
        return (written.file, written.line) if written else ("", 0)

    def __hash__(self) -> int:
        # A tick looks blocks up many times, and hashing every field would cost it a millisecond.
        return hash(self.name)


@dataclass(frozen=True, slots=True)
class Requirement:
    """One parameter. `writes` says whether the callback may change what it is given."""

    name: str
    need: Need
    block: BlockSpec | None = None
    writes: bool = False
    keyword_only: bool = False


@dataclass(frozen=True, slots=True)
class Callback:
    """A function to call, with `self` first if it is a method, and then its requirements."""

    # "enter", "update" or "exit"; for an operator also "wants", "check" or "restore". A plain
    # function is an "update", and so is the one method of a condition, adapter or derived class.
    role: str
    function: Callable[..., Any]
    requirements: tuple[Requirement, ...]
    is_method: bool = False
    # The events that it, or a helper that it reaches, can build. Empty without an outbox.
    emits: tuple[BlockSpec, ...] = ()
    # The declared result of an adapter or a reducer.
    returns: FieldType | None = None
    # Whether it or a helper may read `tick.seconds`.
    reads_seconds: bool = False
    # Whether it is a condition annotated as giving a number, of which only the truth counts.
    gives_number: bool = False

    def takes(self, need: Need) -> tuple[Requirement, ...]:
        return tuple(wanted for wanted in self.requirements if wanted.need is need)


@dataclass(frozen=True, slots=True)
class ConfigField:
    """One config value. A nested dataclass is flattened into dotted names, `aim.spread`."""

    name: str
    # The type of a scalar, or of a tuple's elements. None is `str`.
    type: FieldType | None
    default: Any = None
    required: bool = False
    is_tuple: bool = False
    # The length of a tuple whose annotation fixes one.
    length: int | None = None
    doc: str = ""


LogicKind = Literal[
    "state", "task", "condition", "evaluator", "operator", "derived", "adapter", "reducer"
]


@dataclass(frozen=True, slots=True)
class Logic:
    """A decorated function or class."""

    name: str
    kind: LogicKind
    # The function, the class, or an instance of the class, which need not be hashable.
    target: Any = field(hash=False)
    callbacks: tuple[Callback, ...]
    config: tuple[ConfigField, ...] = ()
    # The dataclass behind each dotted prefix of `config`.
    config_groups: tuple[tuple[str, type], ...] = ()
    aliases: tuple[str, ...] = ()
    doc: str = ""
    file: str = ""
    line: int = 0
    # For operators.
    batch: bool = False
    claims: tuple[str, ...] = ()
    priority: int = 0

    @property
    def origin(self) -> tuple[str, int]:
        return self.file, self.line

    def callback(self, role: str) -> Callback | None:
        return next((callback for callback in self.callbacks if callback.role == role), None)

    def takes(self, need: Need) -> tuple[Requirement, ...]:
        return tuple(wanted for callback in self.callbacks for wanted in callback.takes(need))

    @property
    def is_fused(self) -> bool:
        """Whether it runs inside the step, as all logic does but batch and per-actor operators."""
        update = self.callback("update")
        return not self.batch and not (update and update.takes(Need.ACTOR))
