"""What a fighter's states do. The animation's markers say when a blow lands."""

from enum import IntEnum

import tickwise as tw
from tickwise.animation import AnimatorParameters

ARENA = (56.0, 370.0)
REACH = 46.0
CLOSEST = 32.0
WALK_SPEED = 80.0


class Move(IntEnum):
    """The animator's states, and the lanes of the triggers that start them."""

    JAB = 0
    CROSS = 1
    KICK = 2
    UPPERCUT = 3
    HURT = 4
    FALL = 5
    RISE = 6


class Marker(IntEnum):
    HIT = 0
    LINK = 1


class Lane(IntEnum):
    SPEED = 0


class Senses(tw.Intent):
    # From -1, back, to 1, toward the foe.
    move: float = 0.0
    gap: float = 100.0
    foe: tw.ActorId = tw.ActorId(0)
    markers: int = 0


class Body(tw.Context):
    x: float = 0.0
    facing: float = 1.0


class Swing(tw.Context):
    power: int = 0


class Motion(tw.Operation):
    speed: float = 0.0


class Blow(tw.Event):
    power: int = 0


@tw.state
def footwork(senses: Senses, motion: Motion, parameters: AnimatorParameters) -> None:
    motion.speed = senses.move * WALK_SPEED
    parameters.lanes[Lane.SPEED] = senses.move


@tw.state
def strike(senses: Senses, swing: Swing, outbox: tw.Outbox) -> None:
    if senses.markers & (1 << Marker.HIT) and senses.gap <= REACH:
        outbox.send(senses.foe, Blow(power=swing.power))


@tw.operator
def motor(motion: Motion, senses: Senses, body: tw.Write[Body], tick: tw.Tick) -> None:
    # Each takes at most half of the room between them, so that they never pass each other.
    step = min(motion.speed * tick.dt, max(senses.gap - CLOSEST, 0.0) / 2)
    body.x = min(max(body.x + step * body.facing, ARENA[0]), ARENA[1])
