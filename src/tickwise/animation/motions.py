"""What a state plays: a clip, or a tree that blends clips."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from tickwise.animation import blending
from tickwise.data.time import FLICKS_PER_SECOND

PLANE_BLENDS = {
    "simple_directional": blending.simple_directional,
    "freeform_directional": blending.freeform_directional,
    "freeform_cartesian": blending.freeform_cartesian,
}
BLEND_TYPES = ("1d", *PLANE_BLENDS, "direct")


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
    points: tuple[blending.Point, ...] = ()
    normalize: bool = False

    def shares(self, values: Sequence[float]) -> list[float]:
        """The weight of each child."""
        if self.type == "1d":
            return blending.along_line(self.thresholds, values[self.inputs[0]])
        if self.type == "direct":
            weights = [max(float(values[index]), 0.0) for index in self.inputs]
            total = sum(weights)
            return [weight / total for weight in weights] if self.normalize and total else weights
        x, y = self.inputs
        return PLANE_BLENDS[self.type](self.points, (values[x], values[y]))


Motion: TypeAlias = Clip | BlendTree | None


@dataclass(frozen=True, slots=True)
class Leaf:
    """A clip as one state plays it, with its length and markers in that state's time."""

    clip: Clip | None
    length: float
    reverse: bool
    offset: float
    markers: tuple[Marker, ...]

    def phase(self, time: float) -> float:
        """How far through the clip the state is at `time`, from 0 to 1."""
        if self.clip and self.clip.loop:
            return (self.offset + (-time if self.reverse else time)) % 1.0
        return min(max(1.0 - time if self.reverse else time, 0.0), 1.0)


class Mix:
    """A motion, flattened to its leaves."""

    __slots__ = ("_line", "inputs", "is_nested", "leaves", "loop", "motion", "reverse")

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
        self.is_nested = sum(1 for _ in trees(motion)) > 1
        self._line = None
        if isinstance(motion, BlendTree) and motion.thresholds and not self.is_nested:
            self._line = motion
        leaves = list(_leaves(motion, -1.0 if reverse else 1.0, offset))
        self.loop = any(leaf.clip and leaf.clip.loop for leaf in leaves)
        own = tuple(Marker(at, name, self.loop) for at, name in markers)
        self.leaves = tuple(replace(leaf, markers=own + leaf.markers) for leaf in leaves)

    def weights(self, values: Sequence[float]) -> list[float]:
        """The weight of each leaf."""
        motion = self.motion
        if self.is_nested or not isinstance(motion, BlendTree) or not motion.children:
            return _weights(motion, values)
        return motion.shares(values)

    def timing(self, values: Sequence[float]) -> tuple[float, tuple[Marker, ...]]:
        """The leaves' weighted mean length, and the markers of the heaviest."""
        leaves, line = self.leaves, self._line
        if len(leaves) == 1:
            return leaves[0].length, leaves[0].markers
        if line is None:
            return self._mean_timing(values)
        # A blend by speed is retimed on most ticks, so it skips the list of weights.
        value, thresholds = values[line.inputs[0]], line.thresholds
        above = bisect_right(thresholds, value)
        if above == 0 or above == len(thresholds):
            end = leaves[above and -1]
            return end.length, end.markers
        low, high, start = leaves[above - 1], leaves[above], thresholds[above - 1]
        share = (value - start) / (thresholds[above] - start)
        length = low.length + (high.length - low.length) * share
        return length, high.markers if share > 0.5 else low.markers

    def _mean_timing(self, values: Sequence[float]) -> tuple[float, tuple[Marker, ...]]:
        heaviest = self.leaves[0]
        length = total = most = 0.0
        for leaf, weight in zip(self.leaves, self.weights(values), strict=True):
            if weight:
                length += weight * leaf.length
                total += weight
                if weight > most:
                    heaviest, most = leaf, weight
        return length / total if total else heaviest.length, heaviest.markers


def trees(motion: Motion) -> Iterator[BlendTree]:
    """Every blend tree in `motion`, parents first."""
    if isinstance(motion, BlendTree):
        yield motion
        for child in motion.children:
            yield from trees(child.motion)


def _weights(motion: Motion, values: Sequence[float]) -> list[float]:
    if not isinstance(motion, BlendTree) or not motion.children:
        return [1.0]
    return [
        share * weight
        for share, child in zip(motion.shares(values), motion.children, strict=True)
        for weight in _weights(child.motion, values)
    ]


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
