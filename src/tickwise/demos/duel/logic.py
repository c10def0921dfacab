"""Blows, and the referee that lands them.

What one fighter does to the other is settled inside the tick. Were the game to pass it on as
intents, a rollback would replay what was true in the future that it abandoned.
"""

from typing import Any

import numpy as np

import tickwise as tw

FULL_HEALTH = 100
WALLS = (110.0, 1170.0)
CLOSEST = 104.0


class Body(tw.Context):
    x: float = 0.0
    facing: float = 1.0
    slide: float = 0.0
    health: int = FULL_HEALTH
    wins: int = 0
    struck: bool = False
    since_block: float = 9.0


class Step(tw.Operation):
    speed: float = 0.0
    guarding: bool = False
    rising: bool = False


class Blow(tw.Operation):
    damage: int = 0
    reach: float = 0.0
    push: float = 0.0


@tw.state
class Swing:
    """Steps in, and throws one blow."""

    damage: int
    reach: float
    push: float
    windup: float = 0.13

    class Thrown(tw.Memory):
        done: bool = False

    def update(self, thrown: Thrown, body: Body, step: Step, blow: Blow, tick: tw.Tick) -> None:
        if tick.seconds < self.windup:
            step.speed = 170.0 * body.facing
        elif not thrown.done:
            thrown.done = True
            blow.damage, blow.reach, blow.push = self.damage, self.reach, self.push


@tw.operator(batch=True)
def referee(step: Step, blow: Blow, body: tw.Write[Body], tick: tw.Tick) -> None:
    """Each field is a column of two, the left fighter first, so `[::-1]` is the opponent's."""
    _land(step, blow, body, tick.dt)
    _move(step, body, tick.dt)


def _land(step: Any, blow: Any, body: Any, dt: float) -> None:
    gap = body.x[1] - body.x[0]
    reached = (blow.damage[::-1] > 0) & (gap <= blow.reach[::-1]) & (body.health > 0) & ~step.rising
    body.struck[:] = reached & ~step.guarding
    body.since_block[:] = np.where(reached & step.guarding, 0.0, body.since_block + dt)
    body.slide[:] = np.where(reached, -body.facing * blow.push[::-1], body.slide * 0.86)
    body.health[:] = np.maximum(body.health - body.struck * blow.damage[::-1], 0)
    body.wins[:] += (body.struck & (body.health == 0))[::-1]
    if step.rising.any():
        body.health[:] = FULL_HEALTH


def _move(step: Any, body: Any, dt: float) -> None:
    x = body.x + (step.speed + body.slide) * dt
    x -= body.facing * max(CLOSEST - (x[1] - x[0]), 0.0) / 2
    body.x[:] = np.clip(x, (WALLS[0], WALLS[0] + CLOSEST), (WALLS[1] - CLOSEST, WALLS[1]))
