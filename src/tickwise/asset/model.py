"""An asset as plain, unchecked data. The reader fills it; the compiler gives it meaning."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

SCHEMA_VERSION = 1

KeyPath: TypeAlias = tuple[str | int, ...]
Duration: TypeAlias = str | float
# An expression, a list of conditions, or {"all": [...]} or {"any": [...]}.
Condition: TypeAlias = "str | list[Condition] | dict[str, list[Condition]]"


class Mark(NamedTuple):
    """Where a value's text begins (inside any quotes), counting from 1, and how long it is."""

    line: int
    column: int
    length: int = 1


@dataclass(kw_only=True)
class Element:
    """`marks` locates each value by its path of YAML keys, such as `("config", "speed")`.

    The empty path is the element's own name or opening. A path that ends in `KEY` locates the
    key before it rather than its value. An element built in code has no marks.
    """

    marks: dict[KeyPath, Mark] = field(default_factory=dict, compare=False, repr=False)


KEY = "<key>"


@dataclass
class Declaration(Element):
    """An intent, a context field or a parameter. A default of None is left out."""

    name: str
    type: str | None = None
    default: Any = None
    # For intents that events feed.
    reduce: str | None = None
    capacity: int | None = None
    # Its earlier names, oldest first, by which saves may know it.
    aliases: list[str] = field(default_factory=list)
    # Makes it a list of `type`, with room for this many.
    up_to: int | None = None


@dataclass
class Signal(Element):
    name: str


@dataclass
class EventRoute(Element):
    """An entry of `events`: the event raises `signal`, or feeds `intent`.

    The value fed is the payload's `field` or what `adapter` returns; with neither, it is the
    payload's only field.
    """

    event: str
    signal: str | None = None
    intent: str | None = None
    field: str | None = None
    adapter: str | None = None


@dataclass
class Task(Element):
    """An entry of `tasks` or of `evaluators`."""

    logic: str
    config: dict[str, Any] = field(default_factory=dict)
    background: bool = False


@dataclass
class Rule(Element):
    when: "Condition | None" = None
    enabled: bool = True


@dataclass
class Transition(Element):
    """`sources` is the key `from` and `target` is `to`. A single `from`, `on` or `do` is a list
    of one, marked at `("from", 0)` and so on. `window` maps its one key to `[start, end]`.
    `held_for` is the key `for`. A `pop` has no `to`, and its `target` is empty, as is that of
    a chart's transition that has none. With `to: [A, B]`, `other_targets` has all but the first.
    """

    sources: list[str]
    target: str = ""
    id: str | None = None
    on: list[str] = field(default_factory=list)
    when: "Condition | None" = None
    rules: list[Rule] | None = None
    after: Duration | None = None
    window: dict[str, list[Duration]] | None = None
    priority: int | None = None
    do: list[str] = field(default_factory=list)
    enabled: bool = True
    delay: Duration | None = None
    push: bool = False
    pop: bool = False
    clear: bool = False
    held_for: Duration | None = None
    buffer: Duration | None = None
    carry: bool = False
    other_targets: list[str] = field(default_factory=list)
    internal: bool = False

    @property
    def targets(self) -> list[str]:
        return [self.target, *self.other_targets] if self.target else []


@dataclass(kw_only=True)
class Parent(Element):
    """Holds states. `initial` of None is the first; `no_initial` is a draft's `initial: null`."""

    states: list["State"] = field(default_factory=list)
    initial: str | None = None
    no_initial: bool = False
    # With a chart's `initial: [A, B]`, all but the first.
    other_initials: list[str] = field(default_factory=list)

    @property
    def initials(self) -> list[str]:
        return [] if self.initial is None else [self.initial, *self.other_initials]


@dataclass
class State(Parent):
    name: str
    id: str | None = None
    logic: str | None = None
    config: dict[str, Any] = field(default_factory=dict)
    duration: Duration | None = None
    on_enter: list[str] = field(default_factory=list)
    on_update: list[str] = field(default_factory=list)
    on_exit: list[str] = field(default_factory=list)
    # In trees only.
    require: "Condition | None" = None
    select: str | None = None
    score: str | None = None
    tasks: list[Task] = field(default_factory=list)
    complete: str | None = None
    # A name in `subtrees`, "other.yaml#name" for one of another asset, or "other.yaml" for that
    # asset's only tree.
    link: str | None = None
    # How many runs in all. True is for ever.
    repeat: int | bool | None = None
    retry: int | bool | None = None
    reselect: Duration | None = None
    # In machines and trees.
    on_pause: list[str] = field(default_factory=list)
    on_resume: list[str] = field(default_factory=list)
    # In any layer.
    cooldown: Duration | None = None
    enabled: bool = True
    description: str | None = None
    despawn: bool = False
    tags: list[str] = field(default_factory=list)
    # In charts only.
    parallel: bool = False
    history: str | None = None
    final: bool = False
    defer: list[str] = field(default_factory=list)
    on_initial: list[str] = field(default_factory=list)


@dataclass
class Layer(Parent):
    """A layer, or an entry of `subtrees`: a tree that may have `parameters` of its own."""

    name: str
    id: str | None = None
    kind: str = "machine"
    switch: str | None = None
    evaluators: list[Task] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)
    parameters: list[Declaration] = field(default_factory=list)
    on_update: list[str] = field(default_factory=list)


@dataclass
class Asset(Element):
    """A whole graph. `file` and `text` are where it was read from, if it was."""

    name: str
    id: str | None = None
    intents: list[Declaration] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    context: list[Declaration] = field(default_factory=list)
    parameters: list[Declaration] = field(default_factory=list)
    events: list[EventRoute] = field(default_factory=list)
    subtrees: list[Layer] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)
    layout: dict[str, Any] = field(default_factory=dict)
    file: str = field(default="", compare=False)
    text: str = field(default="", compare=False, repr=False)
    # Conditions that must hold after every tick. Only exploring tests them.
    always: list[str] = field(default_factory=list)
