"""The operators that settle what actors do to each other: seeing and being hit."""

from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tickwise as tw
from tickwise.demos.boss.blocks import ARENA, Body, Health, Kind, Pose, Sight
from tickwise.demos.boss.ship_logic import Radar

# How near a bullet's middle must come to the ship's to hit it. A dart must come that near the boss.
REACH = MappingProxyType(
    {Kind.DART: 66.0, Kind.BEAD: 7.0, Kind.COG: 9.0, Kind.ORB: 14.0, Kind.NEEDLE: 7.0}
)
REACHES = np.array([REACH[kind] for kind in Kind])
# A bullet is despawned this far outside the arena.
_BORDER = 60.0


@tw.operator
def glide(pose: Pose, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.pos = body.pos.lerp(pose.goal, min(2.5 * tick.dt, 1.0))


@tw.operator
def watch_ship(actor: tw.Actor, sight: tw.Write[Sight]) -> None:
    ship = actor.world.actor("ship").context
    sight.ship, sight.has_won = ship.pos, ship.health <= 0


@tw.operator
def watch_boss(actor: tw.Actor, radar: tw.Write[Radar]) -> None:
    radar.has_target = actor.world.actor("boss").has_tag("fighting")


@tw.operator
def take_darts(actor: tw.Actor, body: Body, hull: tw.Write[Health], tick: tw.Tick) -> None:
    bullets = actor.world.population("Bullet")
    is_dart = bullets.context.kind == Kind.DART
    hits = _touching(bullets, body.pos) & is_dart
    _wound(hull, int(hits.sum()) * actor.has_tag("fighting"), tick.dt)
    is_outside = (abs(bullets.context.pos - ARENA / 2) > ARENA / 2 + _BORDER).any(axis=1)
    # The end of a phase clears the boss's bullets.
    is_over = not actor.has_tag("fighting") and not actor.is_in("Gloating")
    bullets.despawn(hits | is_outside | (~is_dart & is_over))


@tw.operator
def take_bullets(actor: tw.Actor, body: Body, hull: tw.Write[Health], tick: tw.Tick) -> None:
    bullets = actor.world.population("Bullet")
    hits = _touching(bullets, body.pos) & (bullets.context.kind != Kind.DART)
    _wound(hull, int(actor.has_tag("vulnerable") and hits.any()), tick.dt)


def _touching(bullets: tw.Population, point: tw.Vec2) -> NDArray[Any]:
    gaps = bullets.context.pos - np.array(point)
    touching: NDArray[Any] = (gaps**2).sum(axis=1) < REACHES[bullets.context.kind] ** 2
    return touching


def _wound(hull: Health, damage: int, dt: float) -> None:
    hull.health = max(hull.health - damage, 0)
    hull.since_hit = 0.0 if damage else hull.since_hit + dt
