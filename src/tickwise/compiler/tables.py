"""The immutable tables that an asset compiles to. Durations are in flicks; ids are hex text."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeAlias

from tickwise.asset import names
from tickwise.catalog.specs import BlockSpec, Logic, Need
from tickwise.compiler.terms import Duration, Expression, Statement, Use
from tickwise.data.fields import FieldType, Value
from tickwise.data.services import Result

# The parent of a layer's top states, and the source of a tree's `from: any`.
ROOT = names.ROOT
# The signal that stands for an event has this before the name of the event.
EVENT_PREFIX = "event "
# The count of `repeat: true` and `retry: true`.
FOR_EVER = 0

Select: TypeAlias = Literal[
    "first", "last", "random", "utility", "weighted", "self", "sequence", "fallback"
]
Implied: TypeAlias = Literal["", "sequence", "fallback", "repeat", "retry", "reselect"]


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
    start: float | Duration
    end: float | Duration | None = None

    @property
    def limits(self) -> tuple[float, float] | None:
        """Its start and its end, which is infinite for `after`, unless either is bound."""
        start, end = self.start, math.inf if self.end is None else self.end
        return (
            (start, end)
            if isinstance(start, int | float) and isinstance(end, int | float)
            else None
        )


# What `on: completed` means in a machine.
COMPLETED = Window("progress", 1.0)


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
    duration: Duration | None = None
    on_enter: tuple[Statement, ...] = ()
    on_update: tuple[Statement, ...] = ()
    on_exit: tuple[Statement, ...] = ()
    # The enabled transitions that leave it. In a machine: wildcards expanded, best first.
    # In a tree: its own only, in file order, and then those that its keys imply.
    transitions: tuple[int, ...] = ()
    require: Expression | None = None
    select: Select = "first"
    score: Expression | None = None
    tasks: tuple[TaskRow, ...] = ()
    complete: Literal["any", "all"] = "any"
    # Its children are a mounted subtree, whose result counts as one more of its tasks.
    is_link: bool = False
    on_pause: tuple[Statement, ...] = ()
    on_resume: tuple[Statement, ...] = ()
    cooldown: Duration | None = None
    enabled: bool = True
    tags: tuple[str, ...] = ()
    description: str | None = None
    # How many times in all it runs while it succeeds, and while it fails.
    repeat: int = 1
    retry: int = 1
    reselect: Duration | None = None
    # In a chart. A history is among its parent's children, though it is never active.
    parallel: bool = False
    history: Literal["", "shallow", "deep"] = ""
    final: bool = False
    # Patterns of `charts.triggers`.
    defer: tuple[str, ...] = ()
    # The states, at any depth, that it begins in, or a history's default. `initial` leads to them.
    initials: tuple[int, ...] = ()
    on_initial: tuple[Statement, ...] = ()

    @property
    def has_steps(self) -> bool:
        """Whether it runs its children one after another. Its `initial` is then the first step."""
        return self.select in ("sequence", "fallback") and bool(self.children)

    @property
    def depth(self) -> int:
        return len(self.chain) - 1

    @property
    def progress_setters(self) -> tuple[Use, ...]:
        """Those that take `tw.Progress`, and its logic if that is a script that can return."""
        script = self.logic.logic.script if self.logic else None
        ending = self.logic if script and script.results else None
        return tuple(use for use in self.uses if use is ending or use.logic.takes(Need.PROGRESS))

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
    # With `ends`, the link state whose subtree it ends, or ROOT for the layer. A pop has ROOT.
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
    delay: Duration | None = None
    # A tree's `from: any`: its source is ROOT, or the link state of the subtree that has it.
    from_any: bool = False
    # The states whose `select: last` starts over once it has fired.
    forgets: tuple[int, ...] = ()
    # What it does with the layer's paused states.
    stack: Literal["push", "pop", "clear"] | None = None
    # The key `for`.
    held_for: Duration | None = None
    buffer: Duration | None = None
    # The window of `after` is the first.
    carry: bool = False
    # The key of a state that it stands for, if the asset did not write it. See `implied.py`.
    implied: Implied = ""
    # Among those that wait for a result of one state, a lower turn goes before any priority.
    turn: int = 0
    # In a chart, where each source has a row. `target` is the first of these, or ROOT.
    targets: tuple[int, ...] = ()
    internal: bool = False
    # The patterns of `charts.triggers` in its `on`, which keeps only the signals.
    events: tuple[str, ...] = ()

    @property
    def has_target(self) -> bool:
        """Whether `target` is a state that it enters."""
        return self.ends is None and self.target != ROOT


@dataclass(frozen=True, slots=True)
class LayerTable:
    index: int
    id: str
    name: str
    kind: Literal["machine", "tree", "chart"]
    same_tick: bool
    states: tuple[StateRow, ...]
    transitions: tuple[TransitionRow, ...]
    tops: tuple[int, ...]
    initial: int
    evaluators: tuple[Use, ...] = ()
    # A tree's enabled transitions whose source is ROOT, in file order.
    root_transitions: tuple[int, ...] = ()
    # In a chart: the states that it begins in, and the events and signals that it waits for. The
    # signals are in the order in which they were declared.
    initials: tuple[int, ...] = ()
    events: tuple[BlockSpec, ...] = ()
    signals: tuple[str, ...] = ()
    # These run after the evaluators.
    on_update: tuple[Statement, ...] = ()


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
