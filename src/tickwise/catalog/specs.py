"""What the catalog knows about blocks and logic once it has read their signatures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from tickwise.catalog.precompiled import Precompiled
from tickwise.catalog.scripts.outline import Script
from tickwise.data.blocks import Block
from tickwise.data.diagnostics import Diagnostic
from tickwise.data.fields import Field, FieldType
from tickwise.data.services import Exit, Me, Outbox, Progress, Random, Tick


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
    # All of a tick's events of the class that is the requirement's block.
    INBOX = "inbox"
    # The requirement's block, of every other actor that has it.
    OTHERS = "others"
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
    # The state's time in flicks, which only a compiled script takes.
    TIME = "time"


SERVICES: dict[Need, type] = {
    Need(cls.__name__.lower()): cls for cls in (Tick, Progress, Random, Outbox, Exit, Me)
}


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
    ties: str = "oldest"
    # The slots of this lease are the ids of living actors.
    is_on_actors: bool = False
    # For a lease on the cells of a grid: their count along each axis, and their side.
    grid: tuple[int, ...] = ()
    cell: float = 1.0
    # The field by which other actors find this one, and where each of its axes wraps.
    position: str = ""
    wrap: tuple[float, ...] = ()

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


class SpawnCall(NamedTuple):
    """A call of `outbox.spawn`. `population` is None unless it is a constant."""

    population: str | None
    keywords: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Callback:
    """A function to call, with `self` first if it is a method, and then its requirements."""

    # "enter", "update", "exit", "pause" or "resume"; for an operator "wants", "check" or "restore".
    # A plain function is an "update", as is the one method of any other kind of class.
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
    # For a condition that is annotated as returning a number: the type of that number.
    gives_number: FieldType | None = None
    # Whether it or a helper may call `near` or `nearest`.
    searches: bool = False
    # What it or a helper may ask of its outbox besides events.
    spawns: tuple[SpawnCall, ...] = ()
    despawns: bool = False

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
    "state", "task", "condition", "action", "evaluator", "operator", "derived", "adapter", "reducer"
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
    # If it was written as an `async def`, from which its `update` and its `exit` were made.
    script: Script | None = field(default=None, compare=False, repr=False)
    # A class may have helpers called `pause` and `resume`. So a layer that pauses nothing takes
    # this, which leaves them out; and only one that does is told why they cannot be callbacks.
    never_paused: "Logic | None" = field(default=None, compare=False, repr=False)
    pause_problems: tuple[Diagnostic, ...] = field(default=(), compare=False, repr=False)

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

    @property
    def precompiled(self) -> Precompiled | None:
        """The native form of a per-actor operator that has one."""
        make = getattr(type(self.target), "__precompiled__", None)
        return make(self.target) if make else None

    @property
    def shares_pass(self) -> bool:
        """Whether it needs no pass over the rows to itself."""
        return self.is_fused or self.precompiled is not None
