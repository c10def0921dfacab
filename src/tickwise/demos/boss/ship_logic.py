"""The player's ship."""

import tickwise as tw
from tickwise.demos.boss.blocks import ARENA, Body, Health, Kind

SPEED, CAREFUL_SPEED = 300.0, 130.0
MARGIN = 18.0


class Stick(tw.Intent):
    move: tw.Vec2
    is_careful: bool = False


class Radar(tw.Context):
    has_target: bool = False


@tw.state
async def autofire(body: Body, out: tw.Outbox) -> None:
    while True:
        for side in (-9.0, 9.0):
            muzzle = body.pos + tw.Vec2(side, -14.0)
            out.spawn("Bullet", kind=Kind.DART, pos=muzzle, vel=tw.Vec2(0.0, -900.0))
            await tw.wait(0.085)


@tw.operator
def steer(stick: Stick, hull: Health, body: tw.Write[Body], tick: tw.Tick) -> None:
    if hull.health > 0:
        speed = CAREFUL_SPEED if stick.is_careful else SPEED
        x, y = body.pos + stick.move.clamp_length(1.0) * (speed * tick.dt)
        far = ARENA - MARGIN
        body.pos = tw.Vec2(min(max(x, MARGIN), far), min(max(y, MARGIN), far))
