"""Fighters and fireballs, drawn from their state and progress alone."""

import math
from typing import NamedTuple

from pygame import Surface, Vector2

import tickwise as tw
from tickwise.demos import paint
from tickwise.demos.paint import INK, WHITE, disc, limb, mix

FLOOR = 560
# Hip, neck, front hand, back hand, front foot, back foot; x is forward and y is up.
Pose = tuple[tuple[float, float], ...]
_STAND: Pose = ((0, 92), (8, 160), (54, 150), (34, 134), (36, 0), (-34, 0))
_GUARD: Pose = ((-6, 82), (-4, 148), (32, 184), (38, 158), (36, 0), (-40, 0))
_DOWN: Pose = ((-50, 20), (-118, 24), (-70, 50), (-170, 10), (30, 6), (44, 2))
_CHARGE: Pose = ((-8, 82), (-16, 148), (22, 150), (6, 122), (40, 0), (-44, 0))
_RELEASE: Pose = ((10, 84), (30, 148), (96, 166), (94, 138), (52, 0), (-46, 0))
# For the left fighter's fireballs, and for the right one's.
_FLAMES = ("#4cc9ff", "#ff8a3c")
_PEAKS: dict[str, Pose] = {
    "Jab": ((8, 90), (28, 156), (112, 164), (44, 134), (48, 0), (-34, 0)),
    "Cross": ((16, 86), (46, 150), (52, 124), (128, 160), (52, 0), (-44, 0)),
    "Kick": ((22, 102), (-18, 160), (24, 168), (-66, 124), (134, 146), (0, 0)),
    "Hurt": ((-8, 88), (-36, 150), (22, 126), (-4, 112), (38, 6), (-40, 0)),
}


class Outfit(NamedTuple):
    cloth: str
    trim: str
    skin: str


OUTFITS = (Outfit("#3fa7d6", "#fdf6e8", "#f0c39a"), Outfit("#ee5a52", "#ffd166", "#b97d52"))


def draw_fighter(surface: Surface, fighter: tw.Actor, outfit: Outfit) -> None:
    body = fighter.context
    hip, neck, *ends = (Vector2(body.x + x * body.facing, FLOOR - 9 - y) for x, y in _pose(fighter))
    flash = 0.7 if fighter.is_in("Hurt") and fighter.seconds() < 0.05 else 0
    cloth = mix(outfit.cloth, WHITE, flash)
    shoulder = neck.lerp(hip, 0.12)

    def arm(hand: Vector2, shade: float) -> None:
        elbow = _joint(shoulder, hand, 42, body.facing)
        limb(surface, mix(outfit.skin, INK, shade), 17, elbow, hand)
        limb(surface, mix(cloth, INK, shade + 0.12), 22, shoulder, elbow)
        disc(surface, mix(outfit.trim, INK, shade), hand, 14)

    def leg(foot: Vector2, shade: float) -> None:
        knee = _joint(hip, foot, 53, -body.facing)
        limb(surface, mix(cloth, INK, shade), 26, hip, knee, foot.move_towards(knee, 12))
        limb(surface, mix(outfit.skin, INK, shade), 16, foot, foot + Vector2(15 * body.facing, 0))

    arm(ends[1], 0.25)
    leg(ends[3], 0.35)
    leg(ends[2], 0.1)
    limb(surface, cloth, 44, hip.lerp(neck, 0.1), neck.lerp(hip, 0.22))
    up = (neck - hip).normalize()
    across = up.rotate(90 * body.facing)
    belt = hip + up * 10
    limb(surface, INK, 9, belt - across * 20, belt + across * 20, belt + across * 26 - up * 22)
    _head(surface, neck + up * 24, up, across, outfit, fighter)
    arm(ends[0], 0)
    if fighter.is_in("Charge"):
        _flame(surface, ends[0] + Vector2(body.facing * 14, 12), body.facing, fighter.progress())


def draw_fireball(surface: Surface, fireball: tw.Actor) -> None:
    ball = fireball.context
    centre = Vector2(ball.x, FLOOR - 160)
    if fireball.is_in("Flying"):
        for back in range(min(round(fireball.seconds() * 60), 7), 0, -1):
            wobble = math.sin(ball.x / 14 + back * 2) * back
            spot = centre + Vector2(-ball.heading * back * 11, wobble)
            disc(surface, _FLAMES[ball.heading < 0], spot, 20 - back * 2.4)
        _flame(surface, centre, ball.heading, 1)
    elif fireball.is_in("Fading"):
        _flame(surface, centre, ball.heading, 1 - fireball.progress())


def draw_impact(surface: Surface, fighter: tw.Actor) -> None:
    """Sparks for a blow that has just landed or been blocked."""
    body = fighter.context
    is_hit = fighter.is_in("Hurt") or fighter.is_in("Down")
    age = (fighter.seconds() if is_hit else body.since_block) / 0.2
    if age < 1:
        centre = Vector2(body.x + body.facing * 28, FLOOR - 168)
        paint.glow(surface, "#a06a20" if is_hit else "#2a6aa0", centre, 90)
        for ray in range(10):
            way = Vector2(60 if ray % 2 else 42, 0).rotate(ray * 36 + body.health)
            ends = (centre + way * (0.2 + age), centre + way * (0.7 + age * 0.6))
            limb(surface, "#fff4c2" if is_hit else "#bfe9ff", 6 - 4 * age, *ends)


def _flame(surface: Surface, centre: Vector2, heading: float, size: float) -> None:
    paint.glow(surface, "#1c5a90" if heading > 0 else "#904818", centre, 70)
    disc(surface, _FLAMES[heading < 0], centre, 22 * size)
    disc(surface, WHITE, centre + Vector2(heading * 4 * size, 0), 14 * size)


def _head(
    surface: Surface, at: Vector2, up: Vector2, ahead: Vector2, outfit: Outfit, fighter: tw.Actor
) -> None:
    disc(surface, "#2a2030", at + up * 4 - ahead * 3, 23)
    disc(surface, outfit.skin, at - up * 2 + ahead * 2, 20)
    knot, wave = at + up * 9 - ahead * 23, math.sin(fighter.world.ticks / 6) * 6
    limb(surface, outfit.trim, 7, at + up * 9 + ahead * 19, knot)
    for droop in (4, 16):
        limb(surface, outfit.trim, 5, knot, knot - ahead * 26 - up * (droop + wave))
    eye = at + ahead * 12 - up * 2
    if fighter.is_in("Hurt") or fighter.is_in("Down"):
        limb(surface, INK, 3, eye - ahead * 4, eye + ahead * 4)
    else:
        disc(surface, INK, eye, 3)


def _pose(fighter: tw.Actor) -> Pose:
    state = (fighter.state() or "").rpartition(".")[2]
    seconds, progress = fighter.seconds(), fighter.progress()
    if state in _PEAKS:
        rise = seconds / (0.04 if state == "Hurt" else 0.12)
        return _blend(_STAND, _PEAKS[state], min(rise, 1, (1 - progress) * 2))
    if state in ("Down", "Rise"):
        return _blend(_STAND, _DOWN, min(seconds * 4, 1) if state == "Down" else 1 - progress)
    if state == "Charge":
        return _blend(_STAND, _CHARGE, min(progress * 4, 1))
    if state == "Release":
        return _blend(_STAND, _RELEASE, min((1 - progress) * 2, 1))
    if state == "Guard":
        return _blend(_STAND, _GUARD, min(seconds * 15, 1))
    bob = math.sin(fighter.world.ticks / 8) * 3
    step = math.sin(seconds * 16) if state == "Walk" else 0
    upper = tuple((x, y + bob) for x, y in _STAND[:4])
    return (*upper, (36 + step * 16, max(step, 0) * 10), (-34 - step * 16, max(-step, 0) * 10))


def _blend(first: Pose, second: Pose, amount: float) -> Pose:
    return tuple(
        (x + (to_x - x) * amount, y + (to_y - y) * amount)
        for (x, y), (to_x, to_y) in zip(first, second, strict=True)
    )


def _joint(root: Vector2, end: Vector2, bone: float, side: float) -> Vector2:
    """Where two bones of one length meet between `root` and `end`."""
    half = (end - root) / 2
    bend = math.sqrt(max(bone**2 - half.length_squared(), 0))
    return root + half + half.normalize().rotate(90 * side) * bend
