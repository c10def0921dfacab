"""Paints what never moves, once: the sky and the lake with its poles, and the near shore."""

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame

from tickwise.demos.perch.camera import HORIZON, SIZE, project
from tickwise.demos.perch.harbour import BOUGHS, CROWN, POLES, TREE, WIRE_DROPS, Limb, wires
from tickwise.perch.vectors import UP, Vector, read

Colour = tuple[int, int, int]

INK = (30, 24, 46)
SUN = (585, 424)
# Shapes are painted this many times too large, and shrunk to smooth their edges.
_FINE = 2
_SKY = {
    0.0: (52, 70, 128),
    0.35: (124, 116, 168),
    0.62: (226, 150, 158),
    0.84: (255, 192, 142),
    1.0: (255, 224, 160),
}
_HILLS = ((62, (205, 140, 150)), (40, (156, 110, 142)), (17, (104, 80, 122)))
_LEAVES = ((34, 34, 58), (44, 48, 70), (62, 64, 82), (84, 72, 90))


def far_layer() -> pygame.Surface:
    sky = _sky()
    sky.blit(_shrunk(_hills()), (0, 0))
    surface = pygame.Surface(SIZE, depth=32)
    surface.blit(sky, (0, 0))
    surface.blit(_lake(sky), (0, HORIZON))
    surface.blit(_shrunk(_poles()), (0, 0))
    return surface


def shore_layer() -> pygame.Surface:
    layer, chance = _blank(), random.Random(4)
    bank = [
        (x, 598 + 150 * (x / 470) ** 3 + 4 * math.sin(x / 31)) for x in map(float, range(0, 480, 6))
    ]
    _polygon(layer, INK, [*bank, (0, SIZE[1] + 40)])
    for x, y in bank * 4:
        x, tall = (
            x + chance.uniform(-4, 4),
            chance.uniform(6, 20) * (1 + (x > 300) * chance.random() * 3),
        )
        _polygon(
            layer, INK, [(x - 1.4, y + 8), (x + chance.uniform(-8, 10), y - tall), (x + 1.4, y + 8)]
        )
    for limb in TREE:
        _limb(layer, limb, 0.74)
    for bough in BOUGHS:
        _limb(layer, (*bough[:2], bough[2] * 1.4), 0.45)
        for share, drop, size in ((0.25, 0.4, 0.3), (0.7, 0.32, 0.22), (1.06, 0.14, 0.17)):
            fork = read(bough[0]).lerp(bough[1], share - 0.2)
            tip = read(bough[0]).lerp(bough[1], share) - UP * drop
            _limb(layer, (fork, tip, 0.03), 0.5)
            _foliage(layer, tip, size, chance)
    for centre, radius in CROWN:
        _foliage(layer, centre, radius * 1.12, chance)
    return _shrunk(layer)


def _sky() -> pygame.Surface:
    x, y = np.meshgrid(np.arange(SIZE[0]), np.arange(HORIZON), indexing="ij")
    bands = zip(*_SKY.values(), strict=True)
    pixels = np.stack([np.interp(y / HORIZON, list(_SKY), band) for band in bands], axis=2)
    away = np.hypot(x - SUN[0], y - SUN[1])
    pixels = _mixed(pixels, (255, 226, 170), 0.85 * np.exp(-away / 150))
    chance = random.Random(2)
    for _ in range(26):
        across, down = x - chance.uniform(0, SIZE[0]), y - chance.uniform(90, 390)
        down = down + 0.03 * across + 2 * np.sin(across / 47)
        wisp = (across / chance.uniform(70, 210)) ** 2 + (down / chance.uniform(3, 10)) ** 2
        pixels = _mixed(pixels, (255, 208, 190), 0.3 * np.exp(-wisp))
    return _surface(_mixed(pixels, (255, 248, 222), np.clip(40 - away, 0, 1)))


def _hills() -> pygame.Surface:
    layer = _blank(_HILLS[0][1])
    for number, (height, colour) in enumerate(_HILLS):
        x = np.arange(0, SIZE[0] + 4, 4)
        ridge = sum(np.sin(x * k / 210 + 2.3 * number * k + k) / k for k in (1, 2.1, 4.3, 9.7, 23))
        valley = 1 - 0.72 * np.exp(-(((x - SUN[0]) / 230) ** 2))
        tops = HORIZON - height * valley * (1.25 + 0.45 * ridge)
        _polygon(layer, colour, [(0, HORIZON), *zip(x, tops, strict=True), (SIZE[0], HORIZON)])
    return layer


def _lake(sky: pygame.Surface) -> pygame.Surface:
    """The sky upside down, rippled, and darker towards the viewer."""
    x, y = np.meshgrid(np.arange(SIZE[0]), np.arange(SIZE[1] - HORIZON), indexing="ij")
    depth = y / (SIZE[1] - HORIZON)
    ripple = np.sin(26 * np.log(y + 6.0) + 1.5 * np.sin(x / 83 + y / 5))
    columns = np.clip(x + ripple * (3 + 40 * depth), 0, SIZE[0] - 1).astype(int)
    rows = np.clip(HORIZON - 1 - 1.3 * y + 14 * ripple * depth, 0, HORIZON - 1).astype(int)
    mirrored = pygame.surfarray.array3d(sky)[columns, rows]
    return _surface(_mixed(mirrored, (66, 52, 112), 0.06 + 0.7 * depth))


def _poles() -> pygame.Surface:
    layer = _blank()
    for x, y, z in POLES:
        _limb(layer, ((x, 0.0, z), (x, y - 0.08, z), 0.12), 0.75)
        for drop in WIRE_DROPS:
            _limb(layer, ((x - 0.5, y - drop - 0.1, z), (x + 0.5, y - drop - 0.1, z), 0.045), 1.0)
        left, top, _ = project((x, 0.0, z))
        for step in range(16):
            sway, fade = left + 3 * math.sin(1.9 * step), 150 - 9 * step
            box = (_FINE * (sway - 6), _FINE * (top + 4 + 5 * step), _FINE * 12, _FINE * 3)
            pygame.draw.rect(layer, (*INK, fade), box, border_radius=4)
    for wire in wires():
        points = [(_FINE * x, _FINE * y) for x, y, _ in map(project, wire)]
        pygame.draw.lines(layer, INK, False, points, 3)
    return layer


def _limb(layer: pygame.Surface, limb: Limb, taper: float) -> None:
    (x0, y0, scale), (x1, y1, _) = project(limb[0]), project(limb[1])
    steps = round(math.hypot(x1 - x0, y1 - y0))
    for share in np.linspace(0, 1, steps).tolist():
        centre = _FINE * (x0 + (x1 - x0) * share), _FINE * (y0 + (y1 - y0) * share)
        pygame.draw.circle(layer, INK, centre, _FINE * limb[2] * scale * (1 + (taper - 1) * share))


def _foliage(layer: pygame.Surface, centre: Vector, radius: float, chance: random.Random) -> None:
    """Leaves in several shades. The lighter ones gather on the side of the sun."""
    x, y, scale = project(centre)
    for shade, colour in enumerate(_LEAVES):
        for _ in range(round(420 * radius * radius / (1 + shade * shade))):
            turn = chance.gauss(0.3, 3.0 / (1 + shade))
            far = (
                radius * scale * chance.random() ** (0.55 / (1 + shade)) * chance.uniform(0.8, 1.1)
            )
            middle = pygame.Vector2(x + far * math.cos(turn), y + 0.85 * far * math.sin(turn))
            tip = pygame.Vector2(chance.uniform(6, 10), 0).rotate(chance.uniform(0, 180))
            edge = tip.rotate(90) * 0.45
            _polygon(layer, colour, [middle - tip, middle + edge, middle + tip, middle - edge])


def _polygon(layer: pygame.Surface, colour: Colour, points: Sequence[Any]) -> None:
    pygame.draw.polygon(layer, colour, [(_FINE * x, _FINE * y) for x, y in points])


def _blank(edge: Colour = INK) -> pygame.Surface:
    layer = pygame.Surface((_FINE * SIZE[0], _FINE * SIZE[1]), pygame.SRCALPHA, 32)
    layer.fill((*edge, 0))
    return layer


def _shrunk(layer: pygame.Surface) -> pygame.Surface:
    return pygame.transform.smoothscale(layer, SIZE)


def _mixed(pixels: Any, colour: Colour, amount: Any) -> Any:
    return pixels + (np.array(colour) - pixels) * amount[..., None]


def _surface(pixels: Any) -> pygame.Surface:
    surface = pygame.Surface(pixels.shape[:2], depth=32)
    pygame.surfarray.blit_array(surface, pixels.astype(np.uint8))
    return surface
