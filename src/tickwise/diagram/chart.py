"""The shape that every diagram is drawn from: nested boxes, and arrows between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tickwise.data.errors import unknown_name

Shape = Literal["state", "parallel", "final", "history", "deep history", "fork"]
HISTORY_SIGNS = {"history": "H", "deep history": "H*"}


@dataclass(frozen=True, slots=True)
class Box:
    """`key` is unique in the chart, and is never shown. `initial` is the key of a child."""

    key: str
    label: str
    notes: tuple[str, ...] = ()
    children: tuple["Box", ...] = ()
    initial: str | None = None
    # It stands for a word, such as `any`, rather than for a state.
    pseudo: bool = False
    shape: Shape = "state"

    @property
    def regions(self) -> tuple["Box", ...]:
        """The children that are all active at once, if it is parallel."""
        children = self.children if self.shape == "parallel" else ()
        return tuple(child for child in children if child.shape in ("state", "parallel"))

    def walk(self) -> Iterator["Box"]:
        """Itself and all inside it, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True, slots=True)
class Arrow:
    """One that `interrupts` stands out: it pauses states, or resumes them."""

    source: str
    target: str
    label: str = ""
    interrupts: bool = False


@dataclass(frozen=True, slots=True)
class Chart:
    """The top boxes are layers. Raises KeyError for an arrow whose end is no box."""

    name: str
    boxes: tuple[Box, ...]
    arrows: tuple[Arrow, ...] = ()

    def __post_init__(self) -> None:
        keys = dict.fromkeys(box.key for box in self.walk())
        for arrow in self.arrows:
            for key in (arrow.source, arrow.target):
                if key not in keys:
                    raise unknown_name("box", key, f'chart "{self.name}"', keys)

    def walk(self) -> Iterator[Box]:
        for box in self.boxes:
            yield from box.walk()

    def only(self, layer: str) -> "Chart":
        """The chart of one layer."""
        boxes = tuple(box for box in self.boxes if box.label == layer)
        if not boxes:
            known = [box.label for box in self.boxes]
            raise unknown_name("layer", layer, f'graph "{self.name}"', known)
        keys = {inner.key for box in boxes for inner in box.walk()}
        arrows = tuple(arrow for arrow in self.arrows if {arrow.source, arrow.target} <= keys)
        return Chart(self.name, boxes, arrows)


def region_keys(chart: Chart) -> set[str]:
    return {region.key for box in chart.walk() for region in box.regions}
