"""The data that passes between a graph and its animator."""

from enum import IntEnum
from functools import cache

import numpy as np

from tickwise.animation.protocol import LAYER_SIZE
from tickwise.data.blocks import Context, Event, Operation
from tickwise.data.fields import Array, array

PARAMETER_LANES = 16
TRIGGER_LANES = 8
STATE_IDS = 32
MARKER_IDS = 63
MAX_FEEDBACK = 16
SNAPSHOT_LAYERS = 4
SNAPSHOT_LANES = 16
# No parameter can hold this, so it tells a lane that nobody wrote from any that somebody did.
UNWRITTEN = -1e300
NOT_PLAYING = -1.0


class Trigger(IntEnum):
    """What a trigger lane asks for."""

    NONE = 0
    SET = 1
    RESET = 2


class AnimatorParameters(Operation):
    """A value for each bound parameter. One whose lane nobody writes stays as it is."""

    lanes: Array[float] = array([UNWRITTEN] * PARAMETER_LANES)


class AnimatorTriggers(Operation, discrete=True):
    """`Trigger.SET` or `Trigger.RESET` for each bound trigger."""

    lanes: Array[int] = array([0] * TRIGGER_LANES)


class AnimationEnter(Event):
    """A bound state began to play. `flag` is `1 << state`, and `time` is normalised."""

    state: int = 0
    flag: int = 0
    time: float = 0.0


class AnimationExit(Event):
    """A bound state stopped playing. `flag` is `1 << state`, and `time` is normalised."""

    state: int = 0
    flag: int = 0
    time: float = 0.0


class AnimationMarker(Event):
    """A bound marker was crossed. `flag` is `1 << marker`; `state` is -1 if that is not bound."""

    marker: int = 0
    flag: int = 0
    time: float = 0.0
    state: int = -1


class AnimatorStatus(Context):
    """For each bound state: how often it has begun, and its newest play's time, or -1."""

    animator_plays: Array[int] = array([0] * STATE_IDS)
    animator_times: Array[float] = array([NOT_PLAYING] * STATE_IDS)


class AnimatorSnapshot(Context):
    """The animator as of the last tick. `animator_layout` is 0 before the first."""

    animator_clock: float = 0.0
    animator_layout: int = 0
    animator_layer_count: int = 0
    animator_kinds: Array[np.int8] = array([np.int8(0)] * SNAPSHOT_LANES)
    animator_values: Array[float] = array([0.0] * SNAPSHOT_LANES)
    animator_layers: Array[float] = array([0.0] * SNAPSHOT_LAYERS * LAYER_SIZE)


@cache
def snapshot_block(layers: int, lanes: int) -> type[AnimatorSnapshot]:
    """`AnimatorSnapshot` with room for this many layers and parameters."""

    class SizedAnimatorSnapshot(AnimatorSnapshot):
        animator_kinds: Array[np.int8] = array([np.int8(0)] * lanes)
        animator_values: Array[float] = array([0.0] * lanes)
        animator_layers: Array[float] = array([0.0] * layers * LAYER_SIZE)

    return SizedAnimatorSnapshot
