"""Draws the fight from the world alone, so whatever is loaded, rewound or reloaded shows."""

import math
import textwrap

import pygame
from pygame import Rect, Surface, Vector2

from tickwise.demos import paint
from tickwise.demos.boss import figures
from tickwise.demos.boss.blocks import ARENA, FULL_HEALTH
from tickwise.demos.boss.fight import HZ, Fight
from tickwise.demos.boss.listing import draw_listing
from tickwise.demos.paint import DIM, GOLD, INK, box, text

_ARENA, _SIDE = Rect(0, 0, ARENA, ARENA), Rect(ARENA, 0, 1280 - ARENA, ARENA)
_KEYS = (
    (("Arrows", "move"), ("Shift", "slowly"), ("Space", "skip")),
    (("R", "rewind"), ("F5", "save"), ("F9", "load"), ("E", "edit this script")),
)
_WHEELS = ((60, 120, 150, 20), (690, 330, 190, 26), (130, 640, 120, 16), (520, 720, 90, 12))


class View:
    def __init__(self, fight: Fight) -> None:
        self._fight = fight
        self._sky = paint.gradient(_ARENA.size, "#1d1238", "#120f2b", "#0a1226")

    def draw(self, surface: Surface, is_rewinding: bool, is_autoplaying: bool, notice: str) -> None:
        arena, side = surface.subsurface(_ARENA), surface.subsurface(_SIDE)
        self._action(arena)
        self._gauges(arena)
        self._captions(arena)
        if is_autoplaying:
            text(arena, "Autopilot: press an arrow to take over", 22, DIM, bottomright=(704, 706))
        if is_rewinding:
            paint.rewinding(arena)
        side.fill("#221d38")
        draw_listing(side, side.get_rect(), self._fight.boss)
        for row, hints in enumerate(_KEYS):
            paint.keys(side, hints, 636 + row * 48)
        if notice:
            _notice(arena, notice)

    def _action(self, surface: Surface) -> None:
        fight = self._fight
        seconds = fight.world.ticks / HZ
        surface.blit(self._sky)
        for number, (x, y, radius, teeth) in enumerate(_WHEELS):
            hub, angle = Vector2(x, y), seconds * 2 / teeth * (-1) ** number
            figures.gear(surface, "#201a42", hub, radius, teeth, angle)
            paint.disc(surface, "#151130", hub, radius * 0.8)
            for spoke in range(5):
                rim = hub + figures.towards(angle + spoke * math.tau / 5, radius * 0.85)
                paint.limb(surface, "#201a42", radius * 0.14, hub, rim)
        figures.draw_boss(surface, fight.boss, seconds)
        figures.draw_ship(surface, fight.ship, seconds)
        figures.draw_bullets(surface, fight.bullets)
        if (left_over := 1 - fight.ship.context.since_hit / 0.3) > 0:
            surface.scroll(round(math.cos(seconds * 120) * 10 * left_over), 0)

    def _gauges(self, surface: Surface) -> None:
        health = self._fight.boss.context.health
        text(surface, "THE TIMEKEEPER", 22, GOLD, depth=1, topleft=(20, 14))
        for phase in range(3):
            bar = Rect(20 + phase * 229, 34, 222, 8)
            box(surface, "#372f55", bar, 4)
            bar.width = round(bar.width * min(max(3 * health / FULL_HEALTH - phase, 0), 1))
            box(surface, "#ff5d7a", bar, 4)
        for life in range(self._fight.ship.context.health):
            figures.draw_hull(surface, Vector2(32 + life * 40, 692))

    def _captions(self, surface: Surface) -> None:
        boss = self._fight.boss
        if words := boss.context.says:
            paint.panel(surface, (70, 430, 580, 84), alpha=235)
            pygame.draw.rect(surface, GOLD, (70, 430, 580, 84), 2, 14)
            text(surface, "The Timekeeper", 22, GOLD, topleft=(92, 444))
            text(surface, words, 32, topleft=(92, 472))
        if banner := boss.context.banner:
            text(surface, banner, 72, GOLD, depth=4, center=(360, 400))
        if boss.is_in("Broken") and boss.seconds() > 1:
            text(surface, "Time is yours", 84, GOLD, depth=4, center=(360, 340))
            text(surface, "Press Space to fight again", 30, depth=2, center=(360, 400))
        elif boss.is_in("Gloating"):
            hint = "Hold R to rewind, or press Space to start again"
            text(surface, hint, 30, depth=2, center=(360, 548))


def _notice(surface: Surface, notice: str) -> None:
    lines = [part for line in notice.splitlines() for part in textwrap.wrap(line, 82)][:8]
    box(surface, INK, (20, 56, 680, 18 + 22 * len(lines)), 10)
    for row, line in enumerate(lines):
        text(surface, line, 23, GOLD, topleft=(34, 68 + 22 * row))
