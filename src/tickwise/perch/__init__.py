"""Flying creatures that find a spot, land, rest and leave."""

from tickwise.perch import logic
from tickwise.perch.blocks import Alarm, Body, Claim, Departed, Failed, Fly, Landed, Pose, Reason
from tickwise.perch.boids import Boids
from tickwise.perch.flock import ASSET, STATES, Flock, Leg
from tickwise.perch.legs import solve_leg
from tickwise.perch.scene import Scene, Slot
from tickwise.perch.settings import Settings

__all__ = [
    "ASSET",
    "STATES",
    "Alarm",
    "Body",
    "Boids",
    "Claim",
    "Departed",
    "Failed",
    "Flock",
    "Fly",
    "Landed",
    "Leg",
    "Pose",
    "Reason",
    "Scene",
    "Settings",
    "Slot",
    "solve_leg",
]


def playback_logic() -> list[object]:
    return [logic]
