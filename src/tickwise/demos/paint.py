"""Smooth shapes, text and panels for the demos' art. Import it only when there is drawing to do."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import pygame
from pygame import Color, Rect, Surface, Vector2
from pygame.typing import ColorLike, Point, RectLike

WHITE = "#fdf6e8"
DIM = "#b4b3c8"
INK = "#171428"
GOLD = "#ffd166"


def mix(first: ColorLike, second: ColorLike, amount: float) -> Color:
    return Color(first).lerp(second, min(max(amount, 0.0), 1.0))


def gradient(size: Point, *colours: ColorLike) -> Surface:
    """The colours, evenly spaced from top to bottom."""
    surface = Surface(size, depth=32)
    width, height = surface.get_size()
    for y in range(height):
        band, amount = divmod(y / height * (len(colours) - 1), 1)
        surface.fill(mix(colours[int(band)], colours[int(band) + 1], amount), (0, y, width, 1))
    return surface


def disc(surface: Surface, colour: ColorLike, centre: Point, radius: float) -> None:
    if radius >= 1:
        pygame.draw.aacircle(surface, colour, centre, radius)


def shape(surface: Surface, colour: ColorLike, points: Sequence[Point]) -> None:
    corners = [(round(point[0]), round(point[1])) for point in points]
    pygame.draw.polygon(surface, colour, corners)
    pygame.draw.aalines(surface, colour, True, corners)


def limb(surface: Surface, colour: ColorLike, width: float, *joints: Point) -> None:
    """A thick line with round ends."""
    points = [round(Vector2(joint)) for joint in joints]
    for start, end in pairwise(points):
        if start.distance_to(end) > 0.5:
            side = (end - start).normalize().rotate(90) * (width / 2 - 0.1)
            shape(surface, colour, [start + side, end + side, end - side, start - side])
    for point in points:
        disc(surface, colour, point, width / 2)


def box(surface: Surface, colour: ColorLike, area: RectLike, radius: int = 0) -> None:
    pygame.draw.rect(surface, colour, area, border_radius=radius)


def panel(surface: Surface, area: RectLike, alpha: int = 205, radius: int = 14) -> None:
    """A dark sheet that the picture shows through."""
    rect = Rect(area)
    sheet = Surface(rect.size, pygame.SRCALPHA)
    box(sheet, (*Color(INK)[:3], alpha), sheet.get_rect(), radius)
    surface.blit(sheet, rect)


def shadow(surface: Surface, centre: Point, width: float, alpha: int = 60) -> None:
    sheet = Surface((width, width * 0.3), pygame.SRCALPHA)
    pygame.draw.ellipse(sheet, (10, 10, 30, alpha), sheet.get_rect())
    surface.blit(sheet, sheet.get_rect(center=centre))


def glow(surface: Surface, colour: str, centre: Point, radius: int) -> None:
    light = _light(colour, radius)
    surface.blit(light, light.get_rect(center=centre), special_flags=pygame.BLEND_RGB_ADD)


def text(
    surface: Surface, words: str, size: int, colour: str = WHITE, depth: int = 0, **place: Point
) -> Rect:
    """Write at a place such as `center=(x, y)`, over a shadow that is `depth` below."""
    face = _lettering(words, size, colour)
    rect: Rect = face.get_rect(**place)
    if depth:
        surface.blit(_lettering(words, size, INK), rect.move(0, depth))
    surface.blit(face, rect)
    return rect


def keys(surface: Surface, hints: Sequence[tuple[str, str]], y: int) -> None:
    """A centred row of key caps, each with what it does."""
    widths = [sum(_lettering(words, 22, WHITE).width for words in hint) + 48 for hint in hints]
    x = (surface.width - sum(widths)) // 2 + 12
    panel(surface, (x - 16, y - 20, sum(widths) + 12, 40), radius=20)
    for (key, action), width in zip(hints, widths, strict=True):
        cap = Rect(x, y - 12, _lettering(key, 22, INK).width + 14, 24)
        box(surface, WHITE, cap, 6)
        text(surface, key, 22, INK, center=cap.move(0, 1).center)
        text(surface, action, 22, midleft=(cap.right + 8, y + 1))
        x += width


def rewinding(surface: Surface) -> None:
    """Make the picture look like a tape that is running backwards."""
    surface.fill((150, 175, 235), special_flags=pygame.BLEND_RGB_MULT)
    for y in range(0, surface.height, 4):
        surface.fill((16, 20, 30), (0, y, surface.width, 1), pygame.BLEND_RGB_ADD)
    label = text(surface, "REWIND", 64, depth=3, center=(surface.width // 2 + 36, 215))
    for x in (label.left - 72, label.left - 46):
        shape(surface, WHITE, [(x, 213), (x + 26, 197), (x + 26, 229)])


@lru_cache(maxsize=512)
def _lettering(words: str, size: int, colour: str) -> Surface:
    return pygame.Font(None, size).render(words, True, colour)


@lru_cache(maxsize=32)
def _light(colour: str, radius: int) -> Surface:
    light = Surface((radius * 2, radius * 2), depth=32)
    for ring in range(radius, 0, -1):
        shade = mix("black", colour, (1 - ring / radius) ** 2)
        pygame.draw.circle(light, shade, (radius, radius), ring)
    return light
