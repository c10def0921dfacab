"""What a skeleton needs of a model, whichever kind of file it came from."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A row for each joint: position, rotation (w, x, y, z) and scale. A morph slider's value is its x.
Joints: TypeAlias = NDArray[np.float64]
POSITION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
IDENTITY = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0)


class RigPart(NamedTuple):
    """A joint or a slider of Panda3D's, the names that lead down to it, and its row at rest."""

    part: Any
    path: tuple[str, ...]
    rest: Sequence[float]


class Frames(NamedTuple):
    """A clip's `Joints` at each of `phases`. With no phases, they are evenly spaced."""

    joints: NDArray[np.float64]
    phases: NDArray[np.float64] | None = None
