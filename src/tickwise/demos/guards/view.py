"""Draws the yard."""

import math

import numpy as np
import pygame

from tickwise.demos.guards.steering import SIGHT
from tickwise.demos.guards.yard import BLAST_RADIUS, HEIGHT, PIXELS, WIDTH, Yard

COLOURS = {
    "Idle": (70, 92, 130),
    "Patrol": (64, 160, 190),
    "Search": (130, 214, 140),
    "Investigate": (250, 214, 90),
    "Chase": (255, 138, 60),
    "Attack": (255, 70, 96),
    "Stunned": (206, 160, 255),
}
_NIGHT, _GRID, _PANEL = (13, 17, 28), (20, 26, 41), (22, 28, 44)
_TEXT, _DIM = (228, 234, 246), (134, 146, 172)
_HEADINGS = 32
_SPRITE = 14
_BLAST_TICKS = 30
_MARGIN = 20


class View:
    def __init__(self, scene: Yard) -> None:
        self._scene = scene
        self._font = pygame.font.Font(None, 22)
        self._ground = _ground()
        self._lantern = _lantern()
        self._sprites = [
            [_arrow(colour, turn * math.tau / _HEADINGS) for turn in range(_HEADINGS)]
            for colour in COLOURS.values()
        ]

    def draw(self, surface: pygame.Surface) -> None:
        x, y = (each * PIXELS for each in self._scene.intruder)
        surface.blit(self._ground, (0, 0))
        surface.blit(self._lantern, self._lantern.get_rect(center=(round(x), round(y))))
        self._draw_guards(surface)
        self._draw_blast(surface)
        pygame.draw.aacircle(surface, _NIGHT, (x, y), 9)
        pygame.draw.aacircle(surface, _TEXT, (x, y), 6)
        self._draw_panel(surface)

    def _draw_guards(self, surface: pygame.Surface) -> None:
        guards = self._scene.guards
        corners = np.stack([guards.context.x, guards.context.y], axis=1) * PIXELS - _SPRITE / 2
        turns = np.rint(guards.context.heading / math.tau * _HEADINGS).astype(int) % _HEADINGS
        for state, sprites in zip(COLOURS, self._sprites, strict=True):
            chosen = guards.is_in(state)
            turned = [sprites[turn] for turn in turns[chosen].tolist()]
            surface.fblits(zip(turned, corners[chosen].tolist(), strict=True))

    def _draw_blast(self, surface: pygame.Surface) -> None:
        if self._scene.blast is None:
            return
        x, y, tick = self._scene.blast
        age = (self._scene.world.ticks - tick) / _BLAST_TICKS
        if age < 1:
            colour = pygame.Color(COLOURS["Stunned"]).lerp(_NIGHT, age**2)
            radius = BLAST_RADIUS * PIXELS * (1 - (1 - age) ** 3) + 3
            pygame.draw.aacircle(surface, colour, (x * PIXELS, y * PIXELS), radius, 3)

    def _draw_panel(self, surface: pygame.Surface) -> None:
        scene, top, width = self._scene, round(HEIGHT * PIXELS), surface.get_width()
        surface.fill(_PANEL, (0, top, width, surface.get_height() - top))
        filled = 0.0
        for index, (state, colour) in enumerate(COLOURS.items()):
            count = scene.guards.count(state)
            share = width * count / len(scene.guards)
            surface.fill(colour, (round(filled), top, math.ceil(share), 4))
            filled += share
            left = _MARGIN + index * 178
            pygame.draw.aacircle(surface, colour, (left + 5, top + 22), 5)
            end = self._write(surface, state, _TEXT, left + 17, top + 15)
            self._write(surface, f"{count:,}", _DIM, end + 8, top + 15)
        facts = (
            f"{len(scene.guards):,} guards on the {scene.world.engine} engine, "
            f"{scene.tick_seconds * 1000:.2f} ms a tick"
        )
        self._write(surface, facts, _DIM, _MARGIN, top + 40)
        keys = "Move the mouse to be seen. Click to stun. Esc quits."
        self._write(surface, keys, _DIM, width - _MARGIN - self._font.size(keys)[0], top + 40)

    def _write(
        self, surface: pygame.Surface, text: str, colour: tuple[int, int, int], x: int, y: int
    ) -> int:
        """Returns where the text ends."""
        return surface.blit(self._font.render(text, True, colour), (x, y)).right


def _ground() -> pygame.Surface:
    width, height = round(WIDTH * PIXELS), round(HEIGHT * PIXELS)
    ground = pygame.Surface((width, height))
    ground.fill(_NIGHT)
    for offset in range(0, width, 5 * PIXELS):
        pygame.draw.line(ground, _GRID, (offset, 0), (offset, height))
        pygame.draw.line(ground, _GRID, (0, offset), (width, offset))
    return ground


def _lantern() -> pygame.Surface:
    """A glow as wide as the guards can see."""
    radius = round(SIGHT * PIXELS)
    glow = pygame.Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    for ring in range(radius, 0, -1):
        alpha = round(8 + 70 * (1 - ring / radius) ** 2)
        pygame.draw.circle(glow, (255, 214, 150, alpha), (radius, radius), ring)
    return glow


def _arrow(colour: tuple[int, int, int], heading: float) -> pygame.Surface:
    """Drawn large and scaled down, for smooth edges."""
    large = pygame.Surface((4 * _SPRITE, 4 * _SPRITE), pygame.SRCALPHA)
    large.fill((*colour, 0))
    middle = pygame.Vector2(2 * _SPRITE)
    outline = ((22, 0), (-15, 14), (-8, 0), (-15, -14))
    pygame.draw.polygon(
        large, colour, [middle + pygame.Vector2(point).rotate_rad(heading) for point in outline]
    )
    return pygame.transform.smoothscale(large, (_SPRITE, _SPRITE))
