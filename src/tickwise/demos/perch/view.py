"""Draws a frame of the harbour, from back to front."""

import math
from collections.abc import Callable
from functools import partial

import pygame

from tickwise import perch
from tickwise.demos.perch import backdrop
from tickwise.demos.perch.camera import HORIZON, SIZE, project
from tickwise.demos.perch.figures import draw_bird, draw_boat
from tickwise.demos.perch.harbour import BALLOON_RADIUS, HZ, WAVE_REACH, WAVE_SPEED, Harbour
from tickwise.demos.perch.script import BUBBLE_RADIUS

_TEXT = (255, 240, 226)
_HINT = "Click to scare the birds.   Drag the balloon into their way."
# A little behind their perches, so that a bird on one is drawn in front.
_SHORE_DEPTH, _BOAT_DEPTH = 0.3, 2.2


class View:
    def __init__(self, harbour: Harbour) -> None:
        self._harbour = harbour
        self._far, self._shore = backdrop.far_layer(), backdrop.shore_layer()
        self._shore_area = self._shore.get_bounding_rect()
        self._font = pygame.font.Font(None, 21)

    def draw(self, surface: pygame.Surface) -> None:
        harbour, flock, area = self._harbour, self._harbour.flock, self._shore_area
        surface.blit(self._far, (0, 0))
        self._glitter(surface)
        things: list[tuple[float, Callable[[], object]]] = [
            (_SHORE_DEPTH, partial(surface.blit, self._shore, area, area)),
            (_BOAT_DEPTH, partial(draw_boat, surface, harbour)),
            (harbour.balloon[2], partial(self._balloon, surface)),
        ]
        for bird in flock.population:
            draw = partial(draw_bird, surface, flock, bird, harbour.seconds)
            things.append((bird.context.position[2], draw))
        for _, paint in sorted(things, key=lambda thing: thing[0]):
            paint()
        self._rings(surface)
        self._captions(surface)

    def _glitter(self, surface: pygame.Surface) -> None:
        for number in range(70):
            depth = (number * 0.618 % 1) ** 1.6
            x = backdrop.SUN[0] + math.sin(number * 12.9) * (26 + 120 * depth)
            y = round(HORIZON + 8 + 200 * depth)
            half = (4 + 16 * depth) * math.sin(self._harbour.seconds * 1.6 + number * 2.4)
            if half > 1:
                colour = pygame.Color(255, 240, 200).lerp((214, 164, 160), depth)
                pygame.draw.line(surface, colour, (x - half, y), (x + half, y))

    def _balloon(self, surface: pygame.Surface) -> None:
        x, y, scale = project(self._harbour.balloon)
        size, sway = BALLOON_RADIUS * scale, 2 * self._harbour.seconds
        string = [(x + n / 3 * math.sin(sway - n / 3), y + size + 3 * n) for n in range(16)]
        pygame.draw.aalines(surface, _TEXT, False, string)
        knot = [(x, y + size - 4), (x - 5, y + size + 6), (x + 5, y + size + 6)]
        pygame.draw.polygon(surface, (170, 46, 76), knot)
        for step in range(14):
            share = step / 14
            colour = pygame.Color(178, 46, 80).lerp((255, 160, 138), share**1.4)
            centre = (x - 0.4 * size * share, y + 0.25 * size * share)
            pygame.draw.aacircle(surface, colour, centre, size * (1 - 0.85 * share))

    def _rings(self, surface: pygame.Surface) -> None:
        harbour = self._harbour
        for origin, began in harbour.waves:
            front = (harbour.world.ticks - began) / HZ * WAVE_SPEED
            if 0 < front < WAVE_REACH:
                _ring(surface, project(origin), front, 1 - front / WAVE_REACH)
        if harbour.bubble:
            _ring(surface, project(harbour.bubble), BUBBLE_RADIUS, 1.0)

    def _captions(self, surface: pygame.Surface) -> None:
        hint = self._font.render(_HINT, True, _TEXT)
        surface.blit(hint, hint.get_rect(topright=(SIZE[0] - 20, 18)))
        right = SIZE[0] - 20
        for state in reversed(perch.STATES):
            count = self._harbour.flock.population.count(state)
            label = self._font.render(f"{state} {count}", True, _TEXT)
            label.set_alpha(255 if count else 95)
            right -= self._font.size(f"{state} 00")[0] + 10
            surface.blit(label, (right + 10, SIZE[1] - 24))


def _ring(
    surface: pygame.Surface, place: tuple[float, ...], radius: float, strength: float
) -> None:
    x, y, scale = place
    size = radius * scale
    ring = pygame.Surface((2 * size + 2, 2 * size + 2), pygame.SRCALPHA, 32)
    pygame.draw.circle(ring, (*_TEXT, round(36 * strength)), (size + 1, size + 1), size)
    pygame.draw.circle(ring, (*_TEXT, round(210 * strength)), (size + 1, size + 1), size, 2)
    surface.blit(ring, (x - size - 1, y - size - 1))
