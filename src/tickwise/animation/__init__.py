"""An animator that graphs drive, that answers back, and that rewinds exactly."""

from tickwise.animation import logic
from tickwise.animation.animator import Animator
from tickwise.animation.aseprite import SpriteClip, SpriteFrame, SpriteSheet
from tickwise.animation.blocks import (
    AnimationEnter,
    AnimationExit,
    AnimationMarker,
    AnimatorParameters,
    AnimatorTriggers,
    Trigger,
)
from tickwise.animation.bridge import AnimatorBridge
from tickwise.animation.controller import Controller
from tickwise.animation.loading import (
    ControllerReport,
    check_controller,
    load_controller,
    loads_controller,
)
from tickwise.animation.pose import LayerPose, Pose, Sample
from tickwise.animation.protocol import (
    AnimationError,
    AnimatorLike,
    CorrectionRequiredError,
    Feedback,
    Outline,
    ParameterKind,
    Snapshot,
)

__all__ = [
    "AnimationEnter",
    "AnimationError",
    "AnimationExit",
    "AnimationMarker",
    "Animator",
    "AnimatorBridge",
    "AnimatorLike",
    "AnimatorParameters",
    "AnimatorTriggers",
    "Controller",
    "ControllerReport",
    "CorrectionRequiredError",
    "Feedback",
    "LayerPose",
    "Outline",
    "ParameterKind",
    "Pose",
    "Sample",
    "Snapshot",
    "SpriteClip",
    "SpriteFrame",
    "SpriteSheet",
    "Trigger",
    "check_controller",
    "load_controller",
    "loads_controller",
]


def playback_logic() -> list[object]:
    return [logic]
