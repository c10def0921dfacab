"""A function as blocks of statements that jump to each other, and can stop at its awaits.

The statements are Python's own, with the few nodes below among them at any depth.
"""

import ast
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, Literal

from tickwise.catalog.scripts.outline import PREFIX, Step
from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import FieldType

# The parameters and variables of generated code. LIMIT is the earliest deadline of the callers.
MEMORY, NOW, LIMIT, TURNS = (PREFIX + name for name in ("memory", "now", "limit", "turns"))
SMALL = FieldType("int16")
Entry = Literal["start", "resume", "cancel"]


@dataclass(eq=False)
class Block:
    """Its statements never run off their end."""

    body: list[ast.stmt] = field(default_factory=list)


@dataclass(eq=False)
class Site:
    """An await. `resume` runs when its time may have come, and `cancel` if the state exits."""

    number: int
    node: ast.Await
    family: str
    resume: Block = field(default_factory=Block)
    cancel: Block = field(default_factory=Block)
    # Whether a `finally` of this function is pending, and whether any limit applies.
    has_cleanup: bool = False
    is_limited: bool = False
    test: str = ""
    is_timed: bool = False
    # The counters of the loops around it that fit in `SMALL`.
    small_counters: frozenset[str] = frozenset()
    event: BlockSpec | None = None
    helper: Any = None
    # The helper's arguments by parameter, in the order in which they are worked out.
    arguments: dict[str, ast.expr] = field(default_factory=dict)


@dataclass(eq=False)
class Goto(ast.stmt):
    block: Block


@dataclass(eq=False)
class Store(ast.stmt):
    """Put the function's place and its locals in memory."""

    site: Site


@dataclass(eq=False)
class Load(ast.stmt):
    """Begins a block at which the function is entered again, and brings back its locals."""

    site: Site
    block: Block


@dataclass(eq=False)
class Suspend(ast.stmt):
    """Return without a result."""


@dataclass(eq=False)
class Finish(ast.stmt):
    """Return the function's result."""

    _fields = ("value",)
    value: ast.expr


@dataclass(eq=False)
class Expect(ast.stmt):
    """Does nothing, but the compiler refuses a value that is not of this sort."""

    value: ast.expr
    sort: Literal["sequence", "function"]


@dataclass(eq=False)
class RunHelper(ast.stmt):
    """Enter the site's helper, and put what it returns in the variable `result`."""

    site: Site
    entry: Entry
    result: str
    limit: ast.expr | None


@dataclass(eq=False)
class TakeEvent(ast.stmt):
    """Put the site's next event in the variable `result`."""

    site: Site
    result: str


@dataclass(eq=False)
class Graph:
    function: FunctionType
    definition: ast.AsyncFunctionDef
    start: Block = field(default_factory=Block)
    sites: list[Site] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    # By await: its place in `steps`.
    step_of: dict[ast.Await, int] = field(default_factory=dict)
    # Its parameters and locals, with those that the compiler adds.
    variables: set[str] = field(default_factory=set)
    # The locals that are lists or arrays, each of which lies in a cell of its own: name and type.
    containers: dict[str, tuple[str, FieldType]] = field(default_factory=dict)
    # The values of the other names that the compiler adds.
    constants: dict[str, object] = field(default_factory=dict)

    def constant(self, value: object) -> str:
        """A name by which generated code can reach `value`."""
        name = next((name for name, each in self.constants.items() if each is value), None)
        label = getattr(value, "__name__", "constant")
        name = name or f"{PREFIX}{label if label.isidentifier() else ''}_{len(self.constants)}"
        self.constants[name] = value
        return name


def inbox_name(event: BlockSpec) -> str:
    return f"{PREFIX}inbox_{event.name}"


def had_cell(event: BlockSpec) -> str:
    """Counts the events of this class that the script has had in this update."""
    return f"had_{event.name}"
