"""An animator's result: weighted clip samples, layer by layer."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias


class Sample(NamedTuple):
    """A moment of a clip, in `seconds` and as a `phase` from 0 to 1, and its share of its layer."""

    clip: str
    seconds: float
    phase: float
    weight: float
    loop: bool = False


class LayerPose(NamedTuple):
    """What one layer shows. Weight that its samples leave over belongs to the layers below.

    `mask` gives the weight of a joint and of all below it that are not named; None is everything.
    """

    name: str
    weight: float
    additive: bool
    mask: Mapping[str, float] | None
    samples: tuple[Sample, ...]


Pose: TypeAlias = tuple[LayerPose, ...]
