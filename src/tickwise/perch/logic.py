"""All that the perch asset names. Tools take it as `--logic tickwise.perch.logic`."""

from tickwise.perch import boids, motor
from tickwise.perch.blocks import Errand, Failed, Landed, Power, Release
from tickwise.perch.landing import Approach, HoldSlot, Rest, TouchDown
from tickwise.perch.leaving import hold_still, steer_clear, take_off
from tickwise.perch.seeking import heed_waves, obey, plan_approach, roam, select_slot

__all__ = [
    "Approach",
    "Errand",
    "Failed",
    "HoldSlot",
    "Landed",
    "Power",
    "Release",
    "Rest",
    "TouchDown",
    "heed_waves",
    "hold_still",
    "obey",
    "plan_approach",
    "roam",
    "select_slot",
    "steer_clear",
    "take_off",
]


def playback_logic() -> list[object]:
    """A flock's operators. In the asset's own logic, they would add their fields to every graph."""
    movers = [boids.Flocking, boids.boid_flight, motor.motor, motor.poser]
    return [*movers, motor.sweeper, motor.GameSweeper]
