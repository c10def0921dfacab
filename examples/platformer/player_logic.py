"""The player's physics. Lengths are pixels, and y grows downwards."""

from typing import NamedTuple

import tickwise as tw

GRAVITY = 1500.0


class Body(tw.Context):
    pos: tw.Vec2
    rise: float = 0.0
    grounded: bool = True


class Move(tw.Operation):
    speed: float = 0.0
    launch: float = 0.0


class Ledge(NamedTuple):
    left: float
    right: float
    top: float


class Level(tw.Shared):
    ledges: tw.Array[Ledge]


@tw.operator
def physics(move: Move, level: Level, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.rise = move.launch if move.launch > 0 else body.rise - GRAVITY * tick.dt
    above, body.grounded = body.pos.y, False
    body.pos += tw.Vec2(move.speed, -body.rise) * tick.dt
    for left, right, top in level.ledges:
        if left <= body.pos.x <= right and above <= top <= body.pos.y:
            body.pos, body.rise, body.grounded = tw.Vec2(body.pos.x, top), 0.0, True
