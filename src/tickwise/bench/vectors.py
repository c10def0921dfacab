"""What vectors cost: the same logic written with `tw.Vec2`, and with a float for each of x and y.

Both forms do the same arithmetic in the same order, so their results must be equal to the bit.
"""

from collections.abc import Iterator
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, expect, race
from tickwise.bench.guard.workload import Engine

_TICKS = 30
_ASSET = "{tickwise: 1, name: Mover, layers: {main: {states: {Moving: {logic: %s}}}}}"


class Body(tw.Context):
    pos: tw.Vec2
    vel: tw.Vec2


class Goal(tw.Intent):
    goal: tw.Vec2


class FlatBody(tw.Context):
    x: float
    y: float
    vx: float
    vy: float


class FlatGoal(tw.Intent):
    gx: float
    gy: float


@tw.state
def drift(body: tw.Write[Body], tick: tw.Tick) -> None:
    body.pos += body.vel * tick.dt


@tw.state
def flat_drift(body: tw.Write[FlatBody], tick: tw.Tick) -> None:
    body.x += body.vx * tick.dt
    body.y += body.vy * tick.dt


@tw.state
def walk(body: tw.Write[Body], aim: Goal, tick: tw.Tick, speed: float = 3.0) -> None:
    body.pos = body.pos.move_towards(aim.goal, speed * tick.dt)


@tw.state
def flat_walk(body: tw.Write[FlatBody], aim: FlatGoal, tick: tw.Tick, speed: float = 3.0) -> None:
    x, y, step = body.x, body.y, speed * tick.dt
    dx, dy = aim.gx - x, aim.gy - y
    gap = sqrt(dx * dx + dy * dy)
    if gap <= step:
        body.x, body.y = aim.gx, aim.gy
    else:
        share = step / gap
        body.x, body.y = x + dx * share, y + dy * share


@tw.state
def steer(body: tw.Write[Body], aim: Goal, tick: tw.Tick, speed: float = 3.0) -> None:
    wanted = (aim.goal - body.pos).normalized() * speed
    body.vel = vel = body.vel + (wanted - body.vel).clamp_length(8.0 * tick.dt)
    body.pos += vel * tick.dt


@tw.state
def flat_steer(body: tw.Write[FlatBody], aim: FlatGoal, tick: tw.Tick, speed: float = 3.0) -> None:
    x, y, vx, vy, dt = body.x, body.y, body.vx, body.vy, tick.dt
    dx, dy = aim.gx - x, aim.gy - y
    gap = sqrt(dx * dx + dy * dy)
    if gap != 0.0:
        dx, dy = dx / gap, dy / gap
    ax, ay = dx * speed - vx, dy * speed - vy
    force, most = sqrt(ax * ax + ay * ay), 8.0 * dt
    if force > most:
        share = most / force
        ax, ay = ax * share, ay * share
    body.vx = vx = vx + ax
    body.vy = vy = vy + ay
    body.x, body.y = x + vx * dt, y + vy * dt


def force_on(body: Body, goal: tw.Vec2, speed: float, most: float) -> tw.Vec2:
    return ((goal - body.pos).normalized() * speed - body.vel).clamp_length(most)


@tw.state
def helped(body: tw.Write[Body], aim: Goal, tick: tw.Tick, speed: float = 3.0) -> None:
    body.vel = vel = body.vel + force_on(body, aim.goal, speed, 8.0 * tick.dt)
    body.pos += vel * tick.dt


def flat_force_on(
    body: FlatBody, gx: float, gy: float, speed: float, most: float
) -> tuple[float, float]:
    dx, dy = gx - body.x, gy - body.y
    gap = sqrt(dx * dx + dy * dy)
    if gap != 0.0:
        dx, dy = dx / gap, dy / gap
    ax, ay = dx * speed - body.vx, dy * speed - body.vy
    force = sqrt(ax * ax + ay * ay)
    if force <= most:
        return ax, ay
    share = most / force
    return ax * share, ay * share


@tw.state
def flat_helped(body: tw.Write[FlatBody], aim: FlatGoal, tick: tw.Tick, speed: float = 3.0) -> None:
    dt = tick.dt
    ax, ay = flat_force_on(body, aim.gx, aim.gy, speed, 8.0 * dt)
    body.vx = vx = body.vx + ax
    body.vy = vy = body.vy + ay
    body.x += vx * dt
    body.y += vy * dt


_PAIRS = {
    "drift": (flat_drift, drift),
    "walk": (flat_walk, walk),
    "steer": (flat_steer, steer),
    "helper": (flat_helped, helped),
}


def run(quick: bool) -> Iterator[Table]:
    sizes: dict[Engine, int] = {"python": 1_000, "native": 10_000}
    for engine, count in sizes.items():
        for name, (flat, logic) in _PAIRS.items():
            # Where the first contender leaves the actors, which every other must match.
            ends: list[bytes] = []
            yield race(
                f"{name.capitalize()}, {count:,} actors, {engine}: time per actor and tick",
                [
                    Contender("x and y", partial(_move, flat, engine, count, ends)),
                    Contender("tw.Vec2", partial(_move, logic, engine, count, ends)),
                ],
                2 if quick else 9,
            )


def _move(logic: Any, engine: Engine, count: int, ends: list[bytes]) -> Trial:
    world = tw.World(history=8, engine=engine)
    movers = world.add(tw.loads(_ASSET % logic.__name__, logic=[logic]))
    pos, vel, goal = np.random.default_rng(1).uniform(-20, 20, (3, count, 2))
    values = {"pos": pos, "vel": vel, "goal": goal}
    values |= dict(zip(("x", "y", "vx", "vy", "gx", "gy"), (*pos.T, *vel.T, *goal.T), strict=True))
    names = (*dir(movers.context), *dir(movers.intents))
    movers.spawn_many(count, **{name: values[name] for name in names})

    def verify() -> None:
        context = movers.context
        found = context.pos if "pos" in names else np.stack([context.x, context.y], axis=1)
        ends.append(found.tobytes())
        expect(ends[-1] == ends[0], True, "whether the positions match")

    return Trial(lambda _: world.tick(), _TICKS, count, verify=verify)
