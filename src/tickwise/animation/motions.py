"""What a state plays: a clip, or a tree that blends clips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from tickwise.data.time import FLICKS_PER_SECOND

# In the order of the kinds in `tables`.
BLEND_TYPES = ("1d", "simple_directional", "freeform_directional", "freeform_cartesian", "direct")

Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Marker:
    """A named moment, at a normalised time. One that `repeats` comes round on every loop."""

    at: float
    name: str
    repeats: bool


@dataclass(frozen=True, slots=True)
class Clip:
    """A clip's timing; its frames or curves belong to the output. `length` is in flicks."""

    name: str
    key: int
    length: int
    loop: bool
    markers: tuple[Marker, ...] = ()

    @property
    def seconds(self) -> float:
        return self.length / FLICKS_PER_SECOND


@dataclass(frozen=True, slots=True)
class Child:
    motion: "Motion"
    speed: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, slots=True)
class BlendTree:
    """`inputs` are the parameters that steer it: one, two, or for a direct tree one a child."""

    type: str
    inputs: tuple[int, ...]
    children: tuple[Child, ...]
    thresholds: tuple[float, ...] = ()
    points: tuple[Point, ...] = ()
    normalize: bool = False


Motion: TypeAlias = Clip | BlendTree | None


@dataclass(frozen=True, slots=True)
class Leaf:
    """A clip as one state plays it, with its length and markers in that state's time."""

    clip: Clip | None
    length: float
    reverse: bool
    offset: float
    markers: tuple[Marker, ...]


class Mix:
    """A motion, flattened to its leaves."""

    __slots__ = ("inputs", "leaves", "loop", "motion", "reverse")

    def __init__(
        self,
        motion: Motion,
        reverse: bool = False,
        offset: float = 0.0,
        markers: Sequence[tuple[float, str]] = (),
    ) -> None:
        self.motion = motion
        self.reverse = reverse
        self.inputs = frozenset(index for tree in trees(motion) for index in tree.inputs)
        leaves = list(_leaves(motion, -1.0 if reverse else 1.0, offset))
        self.loop = any(leaf.clip and leaf.clip.loop for leaf in leaves)
        own = tuple(Marker(at, name, self.loop) for at, name in markers)
        self.leaves = tuple(replace(leaf, markers=own + leaf.markers) for leaf in leaves)


def trees(motion: Motion) -> Iterator[BlendTree]:
    """Every blend tree in `motion`, parents first."""
    if isinstance(motion, BlendTree):
        yield motion
        for child in motion.children:
            yield from trees(child.motion)


def _leaves(motion: Motion, speed: float, offset: float) -> Iterator[Leaf]:
    if isinstance(motion, Clip):
        markers = tuple(_as_played(marker, speed < 0, offset) for marker in motion.markers)
        yield Leaf(motion, motion.length / abs(speed), speed < 0, offset, markers)
    elif motion and motion.children:
        for child in motion.children:
            yield from _leaves(child.motion, speed * child.speed, offset + child.offset)
    else:
        yield Leaf(None, FLICKS_PER_SECOND / abs(speed), False, 0.0, ())


def _as_played(marker: Marker, reverse: bool, offset: float) -> Marker:
    at = (marker.at - offset) % 1.0 if marker.repeats and offset else marker.at
    return replace(marker, at=1.0 - at if reverse else at)
