"""The operator that turns the guard's one speed into movement across a yard."""

import math

import tickwise as tw
from tickwise.demos.guards.guard_logic import Move

# The distance at which the asset makes a guard investigate.
SIGHT = 20.0
PACE = 3.0
_TURN_RATE = 6.0
_HOMING_RATE = 0.45
_RECOIL_DRAG = 5.0


class Senses(tw.Intent):
    distance: float = 100.0


class Intruder(tw.Shared):
    x: float = 0.0
    y: float = 0.0


class Place(tw.Context):
    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0
    post_x: float = 0.0
    post_y: float = 0.0
    # The speed at which a blow is still throwing it back.
    recoil: float = 0.0


@tw.operator
def steer(
    move: Move, senses: Senses, intruder: Intruder, place: tw.Write[Place], tick: tw.Tick
) -> None:
    """Face an intruder who is in sight, and otherwise drift back to the post."""
    if senses.distance < SIGHT:
        bearing = math.atan2(intruder.y - place.y, intruder.x - place.x)
        turn = (bearing - place.heading + math.pi) % math.tau - math.pi
        place.heading += turn * _TURN_RATE * tick.dt
    else:
        place.x += (place.post_x - place.x) * _HOMING_RATE * tick.dt
        place.y += (place.post_y - place.y) * _HOMING_RATE * tick.dt
    stride = (move.speed * move.scale * PACE - place.recoil) * tick.dt
    place.x += math.cos(place.heading) * stride
    place.y += math.sin(place.heading) * stride
    place.recoil *= 1.0 - _RECOIL_DRAG * tick.dt
