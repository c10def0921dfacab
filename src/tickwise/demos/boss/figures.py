"""Draws the Timekeeper, the ship and the bullets."""

import math
from functools import cache

import pygame
from pygame import Surface, Vector2

import tickwise as tw
from tickwise.demos.boss.blocks import FULL_HEALTH, Kind
from tickwise.demos.paint import GOLD, INK, WHITE, disc, glow, limb, mix, shape

COLOURS = {
    Kind.DART: "#5fc8e8",
    Kind.BEAD: "#ff5d9e",
    Kind.COG: "#ffb347",
    Kind.ORB: "#a98bff",
    Kind.NEEDLE: "#6dffb0",
}
_BRASS, _DARK_BRASS = "#d9a441", "#7a5424"
_CRACKS = (
    ((10, -52), (16, -36), (8, -28), (18, -14)),
    ((-50, 16), (-34, 20), (-28, 32), (-14, 30), (-10, 42)),
    ((50, 18), (36, 16), (30, 28), (20, 24)),
)
# Sprites are drawn this many times too large, and then scaled down.
_FINE = 4
_HEADINGS = 64


def towards(angle: float, length: float) -> Vector2:
    return Vector2(length, 0).rotate_rad(angle)


def gear(
    surface: Surface, colour: str, centre: Vector2, radius: float, teeth: int, angle: float
) -> None:
    depth, pitch = radius * 2.6 / teeth, math.tau / teeth
    outline = ((0.0, 0), (0.12, depth), (0.4, depth), (0.52, 0))
    points = [
        centre + towards(angle + (tooth + along) * pitch, radius + out)
        for tooth in range(teeth)
        for along, out in outline
    ]
    shape(surface, colour, points)


def draw_boss(surface: Surface, boss: tw.Actor, seconds: float) -> None:
    it = boss.context
    centre = Vector2(*it.pos) + Vector2(0, 4 * math.sin(seconds * 2))
    if boss.is_in("Broken"):
        _burst(surface, centre, boss.seconds())
        return
    if it.is_charging or boss.is_in("Breaking"):
        centre += towards(seconds * 97, 2.5)
    glow(surface, "#d03060" if it.is_charging else "#4a3418", centre, 190)
    bob = centre + towards(math.pi / 2 + 0.45 * math.sin(seconds * 2.9), 104)
    limb(surface, _DARK_BRASS, 5, centre, bob)
    disc(surface, _BRASS, bob, 13)
    disc(surface, _DARK_BRASS, bob, 6)
    for side in (-1, 1):
        for offset, radius, teeth, turn in ((108, 19, 8, 1.6), (72, 30, 11, -1.0)):
            hub = centre + Vector2(side * offset, 8 - offset * 0.3)
            gear(surface, _DARK_BRASS, hub, radius, teeth, side * turn * seconds)
            disc(surface, INK, hub, radius * 0.55)
            disc(surface, _BRASS, hub, radius * 0.25)
    gear(surface, _BRASS, centre, 61, 18, seconds * 0.4)
    disc(surface, _DARK_BRASS, centre, 57)
    _face(surface, boss, centre)


def _face(surface: Surface, boss: tw.Actor, centre: Vector2) -> None:
    it = boss.context
    disc(surface, mix("#f7ecd2", "#efdfbb", it.since_hit / 0.2), centre, 52)
    for hour in range(12):
        marks = (centre + towards(hour * math.tau / 12, out) for out in (43, 48))
        limb(surface, _DARK_BRASS, 2 if hour % 3 else 4, *marks)
    for crack in _CRACKS[: 3 * (FULL_HEALTH - it.health) // FULL_HEALTH]:
        pygame.draw.aalines(surface, INK, False, [centre + point for point in crack])
    gaze = towards((it.ship - it.pos).angle(), 3)
    for side in (-1, 1):
        eye = centre + Vector2(side * 21, -14)
        shape(
            surface,
            INK,
            [eye + Vector2(side * x, y) for x, y in ((-13, 2), (14, -11), (11, 7), (-3, 9))],
        )
        disc(surface, "#ff4d6d" if it.is_charging else GOLD, eye + Vector2(side, 1) + gaze, 4)
    limb(surface, _DARK_BRASS, 6, centre, centre + towards(2.2 + it.hand / 12, 26))
    limb(surface, "#c2274f", 4, centre - towards(it.hand, 8), centre + towards(it.hand, 45))
    disc(surface, INK, centre, 5)


def _burst(surface: Surface, centre: Vector2, seconds: float) -> None:
    if seconds < 0.6:
        glow(surface, "#ffe0a0", centre, 340 - 60 * int(seconds * 8))
    for piece in range(26):
        flown = towards(piece * 2.4, (90 + piece * 53 % 260) * seconds)
        place, radius = centre + flown + (0, 130 * seconds**2), 7 + piece * 7 % 16
        gear(surface, _BRASS if piece % 2 else _DARK_BRASS, place, radius, 8, seconds * (piece - 9))
        disc(surface, INK, place, radius * 0.45)


def draw_ship(surface: Surface, ship: tw.Actor, seconds: float) -> None:
    centre, since_hit = Vector2(*ship.context.pos), ship.context.since_hit
    if since_hit < 0.5:
        for spark in range(14):
            place = centre + towards(spark * 2.4, since_hit * (120 + spark * 14))
            disc(surface, COLOURS[Kind.DART], place, 6 * (1 - since_hit * 2))
    if ship.is_in("Wrecked", "hull"):
        return
    glow(surface, "#1c5a78", centre, 54)
    if ship.is_in("Shielded", "hull"):
        pygame.draw.aacircle(surface, WHITE, centre, 27 + 2 * math.sin(seconds * 20), 2)
    flame = 23 + 4 * math.sin(seconds * 40)
    shape(
        surface,
        GOLD,
        [centre + Vector2(-4, 10), centre + Vector2(4, 10), centre + Vector2(0, flame)],
    )
    draw_hull(surface, centre, ship.intents.move.x)
    # Only this dot can be hit.
    disc(surface, INK, centre, 5)
    disc(surface, WHITE, centre, 3)


def draw_hull(surface: Surface, centre: Vector2, lean: float = 0.0) -> None:
    for colour, points in (
        ("#2f8fc0", ((0, -8), (17, 14), (6, 10), (-6, 10), (-17, 14))),
        ("#bdefff", ((0, -20), (7, 4), (5, 12), (-5, 12), (-7, 4))),
    ):
        shape(surface, colour, [centre + Vector2(point).rotate(lean * 12) for point in points])


def draw_bullets(surface: Surface, bullets: tw.Population) -> None:
    columns = bullets.context
    for kind, pos, (dx, dy) in zip(
        columns.kind.tolist(), columns.pos.tolist(), columns.vel.tolist(), strict=True
    ):
        heading = round(math.atan2(dy, dx) / math.tau * _HEADINGS) % _HEADINGS
        sprite = _sprite(Kind(kind), 0 if kind in (Kind.BEAD, Kind.ORB) else heading)
        surface.blit(sprite, sprite.get_rect(center=pos))


@cache
def _sprite(kind: Kind, heading: int) -> Surface:
    size, colour, angle = 48, COLOURS[kind], heading * math.tau / _HEADINGS
    sheet = Surface((size * _FINE, size * _FINE), pygame.SRCALPHA)
    sheet.fill((*pygame.Color(colour)[:3], 0))
    centre = Vector2(sheet.get_rect().center)
    halo = {Kind.DART: 0, Kind.ORB: 23}.get(kind, 14) * _FINE
    for radius in range(halo, 0, -2):
        alpha = round(190 * (1 - radius / halo))
        pygame.draw.circle(sheet, (*pygame.Color(colour)[:3], alpha), centre, radius)
    if kind is Kind.COG:
        gear(sheet, colour, centre, 6.5 * _FINE, 7, angle * 4)
        disc(sheet, WHITE, centre, 3 * _FINE)
    elif kind in (Kind.BEAD, Kind.ORB):
        radius = (6 if kind is Kind.BEAD else 13) * _FINE
        disc(sheet, colour, centre, radius)
        disc(sheet, WHITE, centre, radius * 0.6)
    else:
        width = 2.5 if kind is Kind.DART else 5.0
        for fill, scale in ((colour, _FINE), (WHITE, _FINE / 2)):
            outline = ((15, 0), (-5, width), (-13, 0), (-5, -width))
            shape(sheet, fill, [centre + Vector2(p).rotate_rad(angle) * scale for p in outline])
    return pygame.transform.smoothscale(sheet, (size, size))
