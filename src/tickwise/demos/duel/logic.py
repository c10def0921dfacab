"""Blows and fireballs, and the operators that land them.

What one fighter does to the other is settled inside the tick. Were the game to pass it on as
intents, a rollback would replay what was true in the future that it abandoned.
"""

from typing import Any

import numpy as np

import tickwise as tw

FULL_HEALTH = 100
WALLS = (110.0, 1170.0)
CLOSEST = 104.0
FIREBALL_DAMAGE, FIREBALL_PUSH = 8, 300.0
# From a fighter's middle to where its fireball starts, and to where another's hits it.
_ARM, _GIRTH = 70.0, 44.0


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


class Hits(tw.Signals):
    scorched: bool = False


class Ball(tw.Context):
    x: float = 0.0
    heading: float = 1.0


class Glide(tw.Operation):
    speed: float = 0.0
    is_over: bool = False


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


@tw.state
class Release:
    def enter(self, body: Body, outbox: tw.Outbox) -> None:
        outbox.spawn("Fireball", x=body.x + body.facing * _ARM, heading=body.facing)


@tw.operator
def flight(actor: tw.Actor, glide: Glide, ball: tw.Write[Ball], tick: tw.Tick) -> None:
    """Fighters tick before fireballs, so the target has already moved."""
    ball.x += ball.heading * glide.speed * tick.dt
    target = actor.world.actor("right" if ball.heading > 0 else "left")
    has_hit = abs(target.context.x - ball.x) < _GIRTH and not target.is_in("Down")
    if has_hit:
        target.signal("scorched")
    if has_hit or glide.is_over:
        actor.despawn()


@tw.operator(batch=True)
def referee(step: Step, blow: Blow, hits: Hits, body: tw.Write[Body], tick: tw.Tick) -> None:
    """Each field is a column of two, the left fighter first, so `[::-1]` is the opponent's."""
    _land(step, blow, hits, body, tick.dt)
    _move(step, body, tick.dt)


def _land(step: Any, blow: Any, hits: Any, body: Any, dt: float) -> None:
    is_near = body.x[1] - body.x[0] <= blow.reach[::-1]
    damage = is_near * blow.damage[::-1] + hits.scorched * FIREBALL_DAMAGE
    push = is_near * blow.push[::-1] + hits.scorched * FIREBALL_PUSH
    reached = (damage > 0) & (body.health > 0) & ~step.rising
    body.struck[:] = reached & ~step.guarding
    body.since_block[:] = np.where(reached & step.guarding, 0.0, body.since_block + dt)
    body.slide[:] = np.where(reached, -body.facing * push, body.slide * 0.86)
    body.health[:] = np.maximum(body.health - body.struck * damage, 0)
    body.wins[:] += (body.struck & (body.health == 0))[::-1]
    if step.rising.any():
        body.health[:] = FULL_HEALTH


def _move(step: Any, body: Any, dt: float) -> None:
    x = body.x + (step.speed + body.slide) * dt
    x -= body.facing * max(CLOSEST - (x[1] - x[0]), 0.0) / 2
    body.x[:] = np.clip(x, (WALLS[0], WALLS[0] + CLOSEST), (WALLS[1] - CLOSEST, WALLS[1]))
