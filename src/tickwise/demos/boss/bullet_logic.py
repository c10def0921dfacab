"""How bullets fly."""

import tickwise as tw
from tickwise.demos.boss.blocks import Body, Kind


class Flight(tw.Context):
    kind: Kind = Kind.BEAD
    vel: tw.Vec2
    curve: float = 0.0
    target: tw.Vec2


@tw.state
def curl(flight: tw.Write[Flight], tick: tw.Tick) -> None:
    flight.vel = flight.vel.rotated(flight.curve * tick.dt)


@tw.state
async def stalk(flight: tw.Write[Flight], body: Body) -> None:
    for _ in range(8):
        await tw.wait(0.07)
        flight.vel *= 0.72
    # It creeps, so that it points the way that it will go.
    flight.vel = (flight.target - body.pos).normalized()
    await tw.wait(0.7)
    flight.vel *= 340


@tw.operator
def fly(flight: Flight, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.pos += flight.vel * tick.dt
