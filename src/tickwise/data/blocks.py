"""The classes that logic subclasses to declare its data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, TypeVar, dataclass_transform

from tickwise.data.errors import unknown_name
from tickwise.data.fields import ActorId
from tickwise.data.introspection import annotations_of, caller_frame

WRITES = "tickwise.Write"
# The most slots that a lease can have.
MAX_SLOT = 1 << 24
_Block = TypeVar("_Block")

Write: TypeAlias = Annotated[_Block, WRITES]
"""`Write[Block]` lets a callback raise a block's signals or produce its context fields."""


@dataclass(frozen=True)
class Declaration:
    """Where a block class was written, and with which options in its class line."""

    file: str
    line: int
    options: dict[str, Any]
    # What its postponed annotations may name.
    scope: dict[str, Any]
    # The value of each field whose line gives none, once the catalog has read its type.
    zeros: dict[str, Any] = field(default_factory=dict)


class Block:
    """Annotated attributes are fields. Callbacks get views of them, never instances."""

    _options: ClassVar[dict[str, Any]] = {}
    __declaration__: ClassVar[Declaration]

    def __init_subclass__(cls, **options: Any) -> None:
        for name in options.keys() - cls._options.keys():
            raise unknown_name("option", name, f"class {cls.__name__}", cls._options)
        cls._options = cls._options | options
        frame = caller_frame(1)
        is_local = frame.f_locals is not frame.f_globals
        scope = frame.f_globals | dict(frame.f_locals) if is_local else frame.f_globals
        cls.__declaration__ = Declaration(
            frame.f_code.co_filename, frame.f_lineno, cls._options, scope
        )


class Intent(Block):
    """What the actor is told: set by the game, frozen during a tick, kept until set again.

    It takes `position=` and `wrap=` as a `Context` does.
    """

    _options: ClassVar[dict[str, Any]] = {"position": "", "wrap": ()}
    id: Any


class Signals(Block):
    """Things that just happened. Every field is a bool that is up for one tick."""


class Context(Block):
    """What the actor is. `rewind=False` or `save=False` in the class line opts out of either.

    `position=` names the vector field by which `tw.Others` finds actors. `wrap=` gives the size of
    a space that wraps at its edges, with None for an axis that does not.
    """

    _options: ClassVar[dict[str, Any]] = {"rewind": True, "save": True, "position": "", "wrap": ()}
    # Only an item of `tw.Others` has it. A field of this name may have any type.
    id: Any


class Operation(Block):
    """What the graph asks of the world; back to its defaults on every tick.

    With `discrete=True` it is a one-shot, and operators see `sequence`: 0 in a tick that did not
    write it, and otherwise 1, 2, 3... for each actor.
    """

    _options: ClassVar[dict[str, Any]] = {"discrete": False}
    sequence: int


class Memory(Block):
    """A state's own notes, reset on every activation. An evaluator's last as long as the actor."""


class Shared(Block):
    """What a whole world knows. Read-only in a tick; the game sets it through `world.shared`."""


@dataclass_transform(kw_only_default=False)
class Event(Block):
    """A message with a payload: `Damage(amount=3)`.

    A full queue faults on a reliable event, and drops and counts one with `lossy=True`. The
    events that one graph receives must all have the same `domain`. Adapters and listeners also
    see who sent it (0 for the game) and its place among all that the world has published.
    """

    _options: ClassVar[dict[str, Any]] = {"lossy": False, "domain": ""}
    sender: ActorId = ActorId(0)
    sequence: int = 0

    def __init__(self, /, *values: object, **named: object) -> None:
        if not values and not named:
            return
        kind = type(self)
        names, fields = field_names(kind), self.__dict__
        if values:
            if len(values) > len(names):
                raise TypeError(f"{kind.__name__} has {len(names)} fields, not {len(values)}")
            for place, value in enumerate(values):
                fields[names[place]] = value
        for name in named:
            if name not in names:
                raise unknown_name("field", name, kind.__name__, names)
            fields[name] = named[name]

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in field_names(type(self)):
                return self.__declaration__.zeros.get(name, 0)
            raise unknown_name("field", name, type(self).__name__, field_names(type(self)))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            getattr(self, name, None) == getattr(other, name, None)
            for name in field_names(type(self))
        )

    def __repr__(self) -> str:
        names = field_names(type(self))
        payload = ", ".join(f"{name}={getattr(self, name, None)!r}" for name in names)
        return f"{type(self).__name__}({payload})"


class Lease(Block):
    """A kind of scarce thing with numbered slots, each held by at most one actor in a world.

    An actor holds at most one slot of a kind. It belongs to the activation that claimed it, and
    is released when that state exits. `slots=` in the class line says how many there are;
    with `heartbeat=` (a duration), a lease expires when it goes that long without one.
    With `slots=tw.ActorId`, each living actor is a slot. With `slots=(wide, tall)`, each cell of a
    grid is one, and `cell=` gives their side. `ties="random"` makes contests fair.
    """

    _options: ClassVar[dict[str, Any]] = {
        "slots": None,
        "heartbeat": None,
        "ties": "oldest",
        "cell": None,
    }

    held: bool
    """Whether this actor holds a slot."""
    slot: int
    """The slot that is held, or -1."""
    token: int
    """A number that no other grant in this world has, or 0."""
    refused: bool
    """Whether the last claim lost, or the lease expired or was revoked."""

    def claim(self, slot: int = -1, priority: int = 0) -> None:
        """Ask for `slot`, or any free one. The answer shows in the next tick.

        The highest priority wins, then `ties=` decides. A different slot that is held is given up.
        """

    def release(self, token: int = 0) -> None:
        """Give the slot back or withdraw the claim. With a stale `token`, do nothing."""

    def heartbeat(self, token: int = 0) -> None:
        """Put off expiry. With a stale `token`, do nothing."""

    def is_free(self, slot: int) -> bool:
        """Whether nobody held `slot` when this tick began."""
        raise NotImplementedError

    def cell_of(self, point: Sequence[float]) -> int:
        """On a grid, the slot at `point`. Off the grid, it is a slot that does not exist."""
        raise NotImplementedError

    def claim_at(self, point: Sequence[float], priority: int = 0) -> None:
        """On a grid, `claim` the cell at `point`."""

    def is_free_at(self, point: Sequence[float]) -> bool:
        """On a grid, whether the cell at `point` `is_free`."""
        raise NotImplementedError


BASES = (Intent, Signals, Context, Operation, Memory, Shared, Event, Lease)


def field_names(block: type[Block]) -> tuple[str, ...]:
    """The names that a block and its parents annotate, parents first."""
    found: tuple[str, ...] | None = block.__dict__.get("_field_names")
    if found is None:
        declared = [cls for cls in reversed(block.__mro__) if cls not in (*BASES, Block, object)]
        found = tuple(dict.fromkeys(name for cls in declared for name in annotations_of(cls)))
        type.__setattr__(block, "_field_names", found)
    return found
