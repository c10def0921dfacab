"""The immutable tables that an asset compiles to. Durations are in flicks; ids are hex text."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from tickwise.asset import names
from tickwise.catalog.specs import BlockSpec, Logic
from tickwise.compiler.terms import Expression, Statement, Use
from tickwise.data.fields import FieldType, Value
from tickwise.data.services import Result

# The parent of a layer's top states, and the source of a tree's `from: any`.
ROOT = names.ROOT
# The signal that stands for an event has this before the name of the event.
EVENT_PREFIX = "event "


class Role(StrEnum):
    INTENT = "intent"
    SIGNAL = "signal"
    CONTEXT = "context"
    PARAMETER = "parameter"

    @property
    def noun(self) -> str:
        return {Role.INTENT: "an intent", Role.CONTEXT: "a context field"}.get(self, f"a {self}")


@dataclass(frozen=True, slots=True)
class Variable:
    """A field of the graph's one namespace.

    `on: SomeEvent` gets a signal of its own, whose name no asset can spell: "event SomeEvent".
    """

    name: str
    role: Role
    type: FieldType
    default: Value
    required: bool = False
    rewind: bool = True
    save: bool = True
    # Who writes a context field within a tick: "layer NAME", "derived NAME" or "operator NAME".
    producers: tuple[str, ...] = ()
    # How the events that feed an intent meet, and how many may in one tick.
    reduce: "Literal['last', 'sum', 'min', 'max'] | Logic" = "last"
    capacity: int | None = None
    # The names that older saves may have for it, oldest first.
    aliases: tuple[str, ...] = ()
    # Whether the asset says how events meet in it, so that losing all but the last is meant.
    states_reduce: bool = False

    @property
    def is_internal(self) -> bool:
        """Whether it only stands for an event, so that no asset and no game may name it."""
        return self.name.startswith(EVENT_PREFIX)

    @property
    def keeps_last_by_default(self) -> bool:
        """Whether it is an intent in which one event overwrites another, with nobody's say-so."""
        return self.role is Role.INTENT and not self.states_reduce and self.capacity != 1


@dataclass(frozen=True, slots=True)
class Route:
    """An event feeds `target`. A signal is raised; an intent gets `field` or `adapter`'s result."""

    event: BlockSpec
    target: str
    field: str | None = None
    adapter: Use | None = None


@dataclass(frozen=True, slots=True)
class Window:
    """Open when `previous < end and current >= start`. Seconds are in flicks."""

    clock: Literal["seconds", "progress"]
    start: float
    end: float | None = None


@dataclass(frozen=True, slots=True)
class TaskRow:
    use: Use
    background: bool = False


@dataclass(frozen=True, slots=True)
class StateRow:
    """A state. Indexes count within its layer, in file order with parents before children."""

    index: int
    id: str
    name: str
    # Dotted, from the top of the layer.
    path: str
    parent: int
    # The indexes from its top state down to itself.
    chain: tuple[int, ...]
    children: tuple[int, ...] = ()
    initial: int | None = None
    logic: Use | None = None
    duration: int | None = None
    on_enter: tuple[Statement, ...] = ()
    on_update: tuple[Statement, ...] = ()
    on_exit: tuple[Statement, ...] = ()
    # The enabled transitions that leave it. In a machine: wildcards expanded, best first.
    # In a tree: its own only, in file order.
    transitions: tuple[int, ...] = ()
    require: Expression | None = None
    select: Literal["first", "last", "random", "utility", "weighted", "self"] = "first"
    score: Expression | None = None
    tasks: tuple[TaskRow, ...] = ()
    complete: Literal["any", "all"] = "any"
    # Its children are a mounted subtree, whose result counts as one more of its tasks.
    is_link: bool = False

    @property
    def depth(self) -> int:
        return len(self.chain) - 1

    @property
    def uses(self) -> tuple[Use, ...]:
        """Its logic, then its tasks."""
        return (*([self.logic] if self.logic else []), *(task.use for task in self.tasks))


@dataclass(frozen=True, slots=True)
class TransitionRow:
    """A transition, in file order. Disabled ones are kept so that `why` can name them.

    In a tree, one that lists several sources becomes a row for each, with the same id, and
    `to: next` is resolved to the sibling (the last sibling gets no row).
    """

    index: int
    id: str
    # As the asset wrote its ends: "Calm.* -> Investigate".
    label: str
    sources: tuple[int, ...]
    # With `ends`, the link state whose subtree it ends, or ROOT for the whole layer.
    target: int
    ends: Result | None = None
    # One of these signals must be up, if there are any.
    on: tuple[str, ...] = ()
    # Set for `on: succeeded`, `failed` or `completed` (both).
    on_results: tuple[Result, ...] = ()
    # All must be open: `after` and `window` each give one.
    windows: tuple[Window, ...] = ()
    # `when` and the enabled `rules` together.
    condition: Expression | None = None
    priority: int = 0
    do: tuple[Statement, ...] = ()
    enabled: bool = True
    delay: int | None = None
    # A tree's `from: any`: its source is ROOT, or the link state of the subtree that has it.
    from_any: bool = False
    # The states whose `select: last` starts over once it has fired.
    forgets: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class LayerTable:
    index: int
    id: str
    name: str
    kind: Literal["machine", "tree"]
    same_tick: bool
    states: tuple[StateRow, ...]
    transitions: tuple[TransitionRow, ...]
    tops: tuple[int, ...]
    initial: int
    evaluators: tuple[Use, ...] = ()
    # A tree's enabled transitions whose source is ROOT, in file order.
    root_transitions: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Tables:
    """Everything that the engines need to know about a graph."""

    id: str
    name: str
    # Sorted by name.
    variables: tuple[Variable, ...]
    layers: tuple[LayerTable, ...]
    # The operations that its layers write, sorted by name.
    operations: tuple[BlockSpec, ...] = ()
    # In the order that the adapters run.
    routes: tuple[Route, ...] = ()
    # In dependency order.
    derived: tuple[Use, ...] = ()
