"""Views: the objects that generated code and callbacks hold, described for either engine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from tickwise.data.fields import FieldType
from tickwise.layout.cells import Cell

# An actor's row (or a message), or the scratch memory of the worker that runs it.
Area = Literal["row", "work"]


class Slot(NamedTuple):
    """A cell in the view's area. With `rank`, a write lands only at that rank or above."""

    cell: Cell
    writable: bool = True
    rank: Cell | None = None


@dataclass(frozen=True, eq=False)
class Span:
    """An array that lives elsewhere, which the runtime binds to `key` before a run.

    `cell` is where the native engine keeps its address and length.
    """

    key: str
    cell: Cell
    element: "FieldType | View"
    writable: bool = False
    # False if only our own code indexes it, and stays in range.
    is_checked: bool = True


Member: TypeAlias = "Slot | Span | View"


@dataclass(eq=False)
class View:
    """Named members and methods. Methods are written in the subset that both engines run."""

    name: str
    area: Area
    members: dict[str, Member] = field(default_factory=dict)
    methods: dict[str, Callable[..., Any]] = field(default_factory=dict)
    # The distance between neighbours, for the element of a span.
    stride: int = 0
    # No other view shares its slots, so CPython may keep them as ordinary attributes.
    plain: bool = False
    # Why a slot that is not writable cannot be written, and the way out.
    refusal: str = ""

    def slots(self) -> dict[str, Slot]:
        return {name: member for name, member in self.members.items() if isinstance(member, Slot)}

    def spans(self) -> dict[str, Span]:
        return {name: member for name, member in self.members.items() if isinstance(member, Span)}

    def nested(self) -> dict[str, "View"]:
        return {name: member for name, member in self.members.items() if isinstance(member, View)}
