"""The city behind the runner, and the obstacles and coins in its way."""

import math
import random

import pygame
from pygame import Rect, Surface

from tickwise.demos import paint
from tickwise.demos.paint import GOLD, INK, box, disc, limb, mix, shape
from tickwise.demos.runner.course import CRATE, DRONE, SPIKES, TOWER, extent

WIDTH, HEIGHT, GROUND = 1280, 720, 570
MINT, CORAL = "#5ef2c8", "#ff6b6b"


class City:
    """Strips that repeat, the nearer ones sliding faster."""

    def __init__(self) -> None:
        dice = random.Random(7)
        self._sky = _sky(dice)
        self._strips = (
            (0.06, _skyline(dice, "#8a4f86", 150, 300, 0.0)),
            (0.16, _skyline(dice, "#57397a", 90, 240, 0.12)),
            (0.36, _skyline(dice, "#30265a", 40, 150, 0.25)),
            (1.0, _track()),
        )

    def draw(self, surface: Surface, distance: float) -> None:
        surface.blit(self._sky)
        for pace, strip in self._strips:
            x = -round(distance * pace) % WIDTH
            top = GROUND if pace == 1 else GROUND - strip.height
            surface.blits([(strip, (x - WIDTH, top)), (strip, (x, top))])


def draw_obstacle(surface: Surface, kind: int, x: float, seconds: float) -> None:
    half, bottom, top = extent(kind)
    if kind in (CRATE, TOWER):
        for level in range(64, int(top) + 1, 64):
            _crate(surface, Rect(x - half, GROUND - level, 64, 64))
    elif kind == SPIKES:
        paint.glow(surface, "#70202a", (x, GROUND - 10), 100)
        for left in range(round(x - half), round(x + half) - 10, 22):
            tip = (left + 11, GROUND - top - 8)
            shape(surface, CORAL, [(left, GROUND), tip, (left + 22, GROUND)])
            shape(surface, "#ffb3a8", [(left, GROUND), tip, (left + 9, GROUND)])
    elif kind == DRONE:
        _drone(surface, x, GROUND - (bottom + top) / 2 + math.sin(seconds * 6) * 3, seconds)


def draw_coin(surface: Surface, x: float, y: float, turn: float) -> None:
    paint.glow(surface, "#5a4410", (x, y), 30)
    for colour, radius in (("#d98e1f", 14), (GOLD, 11), ("#fff1bd", 5)):
        half = max(radius * abs(math.cos(turn)), radius / 4)
        pygame.draw.ellipse(surface, colour, (x - half, y - radius, half * 2, radius * 2))


def _crate(surface: Surface, area: Rect) -> None:
    inner = area.inflate(-16, -16)
    box(surface, "#7a3f2a", area, 5)
    box(surface, "#f0a04b", area.inflate(-4, -4), 4)
    box(surface, "#c06f32", inner)
    limb(surface, "#f0a04b", 7, inner.topleft, inner.bottomright)
    limb(surface, "#f7b96b", 7, inner.bottomleft, inner.topright)


def _drone(surface: Surface, x: float, y: float, seconds: float) -> None:
    paint.shadow(surface, (x, GROUND + 4), 70, 110)
    paint.glow(surface, "#80202a", (x - 14, y + 4), 70)
    blade = 8 + 14 * abs(math.sin(seconds * 40))
    for side in (-30, 30):
        limb(surface, "#aab0cc", 5, (x + side / 2, y), (x + side, y - 22))
        limb(surface, "#f4f6ff", 4, (x + side - blade, y - 26), (x + side + blade, y - 26))
    limb(surface, "#e4e7f7", 40, (x - 18, y + 4), (x + 18, y + 4))
    limb(surface, INK, 22, (x - 20, y + 4), (x + 2, y + 4))
    disc(surface, CORAL, (x - 18, y + 4), 7)


def _sky(dice: random.Random) -> Surface:
    sky = paint.gradient((WIDTH, GROUND), "#171445", "#472a78", "#c2558b", "#ffb36b")
    for _ in range(90):
        x, y = dice.randrange(WIDTH), dice.randrange(230)
        disc(sky, mix(sky.get_at((x, y)), "white", dice.uniform(0.2, 0.8)), (x, y), 1)
    paint.glow(sky, "#7a4030", (1060, 310), 320)
    disc(sky, "#ffe0a3", (1060, 310), 105)
    for x, y, length in ((120, 230, 170), (210, 252, 150), (900, 110, 130), (1090, 170, 150)):
        limb(sky, mix(sky.get_at((0, y)), "#ffc7c0", 0.25), 18, (x, y), (x + length, y))
    return sky


def _skyline(dice: random.Random, colour: str, least: int, most: int, lit: float) -> Surface:
    strip = Surface((WIDTH, most + 30), pygame.SRCALPHA)
    for left in range(0, WIDTH, 80):
        width, top = dice.randint(62, 80), strip.height - dice.randint(least, most)
        box(strip, colour, (left, top, width, most))
        box(strip, colour, (left, strip.height - least // 2, 80, least))
        box(strip, colour, (left + dice.randint(8, 36), top - 22, dice.choice((3, 3, 22)), 22))
        for y in range(top + 12, strip.height - 12, 20):
            for x in range(left + 9, left + width - 12, 15):
                if dice.random() < lit:
                    box(strip, mix(colour, "#ffd9a0", 0.5), (x, y, 7, 10))
    return strip


def _track() -> Surface:
    track = paint.gradient((WIDTH, HEIGHT - GROUND), "#1d1840", "#0e0b22")
    for left in range(0, WIDTH, 160):
        for ends in (((left, 30), (left + 80, 96)), ((left + 80, 96), (left + 160, 30))):
            limb(track, "#2b2558", 8, *ends)
    box(track, "#2b2558", (0, 92, WIDTH, 10))
    box(track, "#3d3574", (0, 0, WIDTH, 30))
    for left in range(0, WIDTH, 80):
        box(track, "#5a51a0", (left, 14, 36, 5), 2)
    box(track, MINT, (0, 0, WIDTH, 4))
    return track
