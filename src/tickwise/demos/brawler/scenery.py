"""The backdrop: a temple terrace at dusk."""

import math
import random

import pygame
from pygame import Color, Surface

SIZE = WIDTH, HEIGHT = 426, 240
GROUND = 190

_SKY = [Color(c) for c in ("#211a45", "#4d2a69", "#a8437a", "#f2795c", "#ffc97a")]
_WOOD, _TIMBER, _DARK = Color("#7a4638"), Color("#8e2f3c"), Color("#241632")
_DECK = 172


def paint_backdrop() -> Surface:
    surface, chance = Surface(SIZE), random.Random(3)
    _sky(surface, chance)
    for height, swell, colour in ((134, 20, "#b05078"), (148, 15, "#7a3870"), (161, 8, "#4d2858")):
        _ridge(surface, chance, height, swell, colour)
    _pagoda(surface, 92, _DECK)
    _terrace(surface, chance)
    for x in (14, WIDTH - 24):
        _pillar(surface, x)
    return surface


def _sky(surface: Surface, chance: random.Random) -> None:
    for y in range(0, _DECK, 4):
        index, share = divmod(min(y / 140, 0.999) * (len(_SKY) - 1), 1)
        surface.fill(_SKY[int(index)].lerp(_SKY[int(index) + 1], share), (0, y, WIDTH, 4))
    for _ in range(60):
        spot = chance.randrange(WIDTH), int(chance.random() ** 2 * 70)
        surface.set_at(spot, surface.get_at(spot).lerp("white", chance.uniform(0.2, 0.8)))
    for radius, alpha in ((56, 22), (45, 36), (35, 255)):
        glow = Surface(SIZE, pygame.SRCALPHA)
        pygame.draw.circle(glow, (255, 236, 179, alpha), (290, 98), radius)
        surface.blit(glow)
    for x, y, length in (
        (250, 104, 62),
        (330, 88, 80),
        (130, 72, 70),
        (20, 112, 40),
        (30, 96, 56),
    ):
        colour = surface.get_at((4, y)).lerp("#ffd9b0", 0.35)
        pygame.draw.rect(surface, colour, (x, y, length, 4), border_radius=2)
        pygame.draw.rect(surface, colour, (x + 14, y - 3, length // 2, 4), border_radius=2)


def _ridge(surface: Surface, chance: random.Random, height: int, swell: int, colour: str) -> None:
    waves = [(chance.uniform(0, 6), length) for length in (95, 37, 11)]
    for x in range(WIDTH):
        rise = sum((1 - abs(math.sin(x / length + start))) * length for start, length in waves)
        surface.fill(colour, (x, height - rise / 95 * swell * 1.4, 1, HEIGHT))


def _pagoda(surface: Surface, x: int, base: int) -> None:
    colour = "#38204a"
    for floor in range(4):
        half, y = 17 - floor * 3, base - floor * 18
        surface.fill(colour, (x - half, y - 18, half * 2, 20))
        eaves = [(-half - 12, -16), (-half - 7, -12), (half + 7, -12), (half + 12, -16), (0, -23)]
        pygame.draw.polygon(surface, colour, [(x + dx, y + dy) for dx, dy in eaves])
        for dx in (-5, 2):
            surface.fill("#ffc97a", (x + dx, y - 9, 3, 4))
    surface.fill(colour, (x - 1, base - 90, 2, 16))


def _terrace(surface: Surface, chance: random.Random) -> None:
    for y in (_DECK - 19, _DECK - 9):
        surface.fill(_DARK, (0, y, WIDTH, 3))
        surface.fill(_TIMBER, (0, y, WIDTH, 1))
    for x in range(8, WIDTH, 38):
        surface.fill(_DARK, (x, _DECK - 23, 4, 23))
    top, depth = _DECK, 4
    while top < HEIGHT:
        left = -chance.randrange(60)
        while left < WIDTH:
            length = chance.randrange(60, 120)
            colour = _WOOD.lerp(_DARK, chance.uniform(0, 0.14) + (top - _DECK) / 170)
            surface.fill(
                colour.lerp(_DARK, 0.45), pygame.Rect(left, top, length, depth).clip(0, 0, *SIZE)
            )
            pygame.draw.rect(surface, colour, (left + 1, top + 1, length - 1, depth - 1))
            left += length
        top, depth = top + depth, depth + 1
    surface.fill("#f2a06c", (0, _DECK, WIDTH, 1))


def _pillar(surface: Surface, x: int) -> None:
    surface.fill(_DARK, (x - 1, 0, 12, _DECK + 6))
    surface.fill(_TIMBER, (x, 0, 10, _DECK))
    surface.fill(_TIMBER.lerp("#ffc97a", 0.3), (x + 7, 0, 2, _DECK))
    hook = x + (24 if x < WIDTH / 2 else -14)
    surface.fill(_DARK, (min(x, hook), 62, abs(hook - x) + 2, 2))
    surface.fill(_DARK, (hook, 62, 1, 8))
    pygame.draw.ellipse(surface, "#e8553c", (hook - 8, 70, 17, 21))
    pygame.draw.ellipse(surface, "#ffb45c", (hook - 4, 72, 9, 17))
    for y in (69, 89):
        surface.fill(_DARK, (hook - 4, y, 9, 3))
