"""The parts of the village that never move."""

import random

import pygame
from pygame import Rect, Surface

from tickwise.demos.paint import box, disc, gradient, limb, mix, shadow, shape
from tickwise.demos.village.village import BENCHES, DOORS

_ROOFS = ("#b5533c", "#54708f", "#c98a3d", "#7b5a86", "#a3483f")
_TIMBER = "#6b4a34"
_ROAD = "#d2b784"
_GRASS = "#7fb25e"


def paint_scenery(size: tuple[int, int]) -> Surface:
    dice = random.Random(4)
    ground = gradient(size, "#4f8a4e", _GRASS, "#74aa58")
    for _ in range(700):
        x, y = dice.randrange(size[0]), dice.randrange(size[1])
        blade = mix(ground.get_at((x, y)), "#2f6a3c", 0.35)
        pygame.draw.aalines(ground, blade, False, [(x - 3, y - 5), (x, y), (x + 2, y - 6)])
    _roads(ground, dice)
    for row in (70, 110):
        for x in range(-20, size[0] + 60, 62):
            _tree(ground, x + dice.randint(-16, 16), row + dice.randint(-10, 14), dice)
    for door, roof in zip(DOORS, _ROOFS, strict=True):
        _house(ground, *door, roof)
    for bench in BENCHES:
        _bench(ground, *bench)
    for x, y in ((28, 300), (1256, 290), (8, 430), (1275, 380), (40, 590), (1262, 620)):
        _tree(ground, x, y, dice)
    for x in (10, 85, 165, 1110, 1190, 1265):
        _tree(ground, x, 735 + dice.randint(-10, 14), dice)
    return ground


def _roads(ground: Surface, dice: random.Random) -> None:
    ring = Rect(190, 285, 900, 330)
    for colour, extra in (("#a99a62", 6), (_ROAD, 0)):
        for x, y in DOORS:
            limb(ground, colour, 30 + extra, (x, y), (x + (640 - x) * 0.14, 300 + abs(640 - x) / 6))
        limb(ground, colour, 36 + extra, (1090, 450), (1300, 474))
        pygame.draw.ellipse(ground, colour, ring.inflate(50 + extra, 42 + extra))
    pygame.draw.ellipse(ground, "#a99a62", ring.inflate(-48, -38))
    pygame.draw.ellipse(ground, "#88bb64", ring.inflate(-54, -44))
    for _ in range(170):
        x, y = dice.randrange(1280), dice.randrange(250, 720)
        under = ground.get_at((x, y))
        petals = dice.choice(("#fff3d6", "#ffd166", "#f4a3b4"))
        disc(ground, "#b89d6c" if under == pygame.Color(_ROAD) else petals, (x, y), 2)
    for colour, width in (("#8d8f8c", 226), ("#c3c0b2", 216), ("#a5a49c", 140), ("#d3cfbf", 130)):
        pygame.draw.ellipse(ground, colour, (640 - width / 2, 446 - width / 5, width, width / 2.5))
    star = [(640, 428), (650, 442), (688, 446), (650, 450), (640, 464), (630, 450), (592, 446)]
    shape(ground, "#b5835a", [*star, (630, 442)])


def _tree(ground: Surface, x: int, y: int, dice: random.Random) -> None:
    leaves = mix("#27603f", "#3f8348", dice.random())
    shadow(ground, (x, y), 84)
    box(ground, _TIMBER, (x - 6, y - 36, 12, 38), 3)
    for dx, dy, radius in ((-22, -46, 25), (22, -46, 25), (0, -68, 31)):
        disc(ground, leaves, (x + dx, y + dy), radius)
    for dx, dy, radius in ((-9, -76, 17), (-25, -53, 12)):
        disc(ground, mix(leaves, "#b8dc78", 0.22), (x + dx, y + dy), radius)


def _house(ground: Surface, x: int, y: int, roof: str) -> None:
    shadow(ground, (x + 6, y - 6), 190)
    box(ground, "#f1e3c3", (x - 68, y - 68, 136, 66))
    box(ground, "#9b958a", (x - 68, y - 12, 136, 10))
    for beam in (-68, -24, 20, 64):
        box(ground, _TIMBER, (x + beam, y - 68, 4, 58))
    box(ground, "#857c76", (x + 30, y - 134, 16, 30))
    shape(ground, roof, [(x - 82, y - 62), (x - 58, y - 118), (x + 58, y - 118), (x + 82, y - 62)])
    for row in range(1, 5):
        half = 58 + row * 6
        box(ground, mix(roof, "black", 0.2), (x - half, y - 120 + row * 14, half * 2, 3))
    box(ground, "#54372a", (x - 13, y - 46, 26, 44), 5)
    disc(ground, "#ffd166", (x + 7, y - 22), 2)
    for side in (-44, 44):
        box(ground, _TIMBER, (x + side - 12, y - 50, 24, 24), 3)
        box(ground, "#9cc6d8", (x + side - 9, y - 47, 18, 18))


def _bench(ground: Surface, x: float, y: float) -> None:
    shadow(ground, (x, y), 74)
    for side in (-24, 20):
        box(ground, _TIMBER, (x + side, y - 34, 4, 35))
    for top, height in ((-35, 6), (-27, 6), (-17, 9)):
        box(ground, "#b8834e", (x - 30, y + top, 60, height), 2)
    box(ground, "#8d6038", (x - 30, y - 10, 60, 3))
