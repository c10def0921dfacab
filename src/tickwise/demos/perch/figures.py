"""Draws a bird from its pose, and the boat."""

import math
from collections.abc import Iterable

import pygame

import tickwise as tw
from tickwise import perch
from tickwise.demos.perch.backdrop import INK, Colour
from tickwise.demos.perch.camera import project
from tickwise.demos.perch.harbour import BOOM, DECK, MAST, Harbour
from tickwise.perch.vectors import Vector

Pixel = tuple[float, float]

_BREASTS = ((236, 128, 82), (246, 222, 196), (240, 176, 92))
_BACK, _WING, _BEAK = (38, 38, 72), (27, 27, 54), (250, 190, 90)
# A wing's outline, in radii: out from the body, and forward. First spread, then folded.
_SPREAD = ((0.3, 0.8), (1.7, 1.2), (3.0, 0.5), (4.1, -0.9), (2.3, -0.5), (0.3, -0.7))
_FOLDED = ((0.5, 0.7), (0.9, 0.4), (0.9, -0.4), (0.3, -2.0), (0.4, -1.0), (0.2, -0.4))


def draw_bird(surface: pygame.Surface, flock: perch.Flock, bird: tw.Actor, seconds: float) -> None:
    it = bird.context
    position, up, forward, radius = it.position, tw.Vec3(*it.up), it.forward, it.radius
    fold, upright, side = it.wing_fold, it.leg_reach, up.cross(forward)
    (left, top, scale), number = project(position), bird.id
    size, lean = radius * scale, 0.5 * upright
    # A bird is small enough to leave out the perspective within it.
    (ax, ay), (bx, by), (cx, cy) = ((v[0] * size, -v[1] * size) for v in (side, up, forward))
    effort = max(upright, min(1.0, 0.75 + 0.5 * it.velocity[1]), 0.15)
    lift = 0.2 + 0.85 * effort * math.sin(seconds * (19 + number % 5) + number)

    def at(x: float, y: float, z: float) -> Pixel:
        """The pixel of a point that is given in radii. A standing bird leans back."""
        y += lean * z
        return left + ax * x + bx * y + cx * z, top + ay * x + by * y + cy * z

    def wing(sign: float) -> None:
        outline = []
        for (out, ahead), (tucked_out, tucked_ahead) in zip(_SPREAD, _FOLDED, strict=True):
            x, y = out * math.cos(lift), 0.2 + out * math.sin(lift)
            x, y = x + (tucked_out - x) * fold, y + (0.9 - 1.3 * tucked_out - y) * fold
            outline.append(at(sign * x, y, ahead + (tucked_ahead - ahead) * fold))
        _shape(surface, _WING, outline)

    def ball(colour: Colour, y: float, z: float, width: float) -> None:
        pygame.draw.aacircle(surface, colour, at(0, y, z), max(width * size, 1))

    near = math.copysign(1.0, side[2])
    wing(-near)
    if upright > 0:
        for leg in flock.legs(bird):
            pygame.draw.aalines(surface, INK, False, [project(joint)[:2] for joint in leg])
    for x, y in ((0.55, 0.0), (0.0, 0.3)):
        _shape(
            surface,
            _BACK,
            [at(0, 0.4, -0.5), at(x, y, -2.8), at(0, 0, -2.3), at(-x, -y, -2.7), at(0, -0.5, -0.5)],
        )
    plump = 0.7 + 0.3 * upright
    ball(_BACK, 0.0, -0.7, 0.7 * plump)
    ball(_BACK, 0.0, -0.1, plump)
    ball(_BREASTS[number % len(_BREASTS)], -0.3, 0.3, 0.76 * plump)
    _shape(surface, _BEAK, [at(0, 0.42, 1.2), at(0, 0.25 - 0.35 * upright, 1.9), at(0, 0.02, 1.2)])
    ball(_BACK, 0.25 + 0.2 * upright, 0.95 - 0.15 * upright, 0.6 * plump)
    wing(near)


def draw_boat(surface: pygame.Surface, harbour: Harbour) -> None:
    position, up, forward = harbour.boat_frame()
    side = up.cross(forward)

    def place(point: Vector) -> Vector:
        return position + side * point[0] + up * point[1] + forward * point[2]

    def shape(colour: Colour, points: Iterable[Vector]) -> None:
        _shape(surface, colour, [project(place(point))[:2] for point in points])

    def rim(y: float, side: float) -> list[Vector]:
        """The hull's outline at a height, from stern to bow."""
        long, wide = 1.85 + 0.9 * y, side * (0.4 + 0.35 * y)
        shares = [step / 6 - 1 for step in range(13)]
        return [
            (long * s * (1 if s > 0 else 0.92), y, wide * (1 - max(s, 0.7 * -s) ** 3))
            for s in shares
        ]

    _reflection(surface, harbour)
    shape((150, 104, 92), rim(DECK, -1) + rim(DECK, 1)[::-1])
    for start, end, radius in (MAST, BOOM):
        (x0, y0, _), (x1, y1, _) = start, end
        dx, dy = (radius, 0.0) if x0 == x1 else (0.0, radius)
        shape(
            INK,
            [
                (x0 - dx, y0 - dy, 0),
                (x1 - dx, y1 - dy, 0),
                (x1 + dx, y1 + dy, 0),
                (x0 + dx, y0 + dy, 0),
            ],
        )
    belly = 0.25 + 0.08 * math.sin(1.7 * harbour.seconds)
    leech = [(0.52 + belly * math.sin(s * math.pi / 6), 0.95 + 0.4 * s, 0.1) for s in range(7)]
    shape((255, 232, 208), [*leech, (1.85, 1.2, 0.0)])
    for corner in ((2.35, DECK, 0.0), BOOM[1]):
        head, foot = (project(place(point))[:2] for point in ((0.4, 3.5, 0.0), corner))
        pygame.draw.aaline(surface, INK, head, foot)
    for colour, top, bottom in (
        ((158, 58, 66), DECK, 0.0),
        ((246, 222, 200), DECK, 0.47),
        (INK, 0.1, -0.04),
    ):
        shape(colour, rim(top, 1) + rim(bottom, 1)[::-1])


def _reflection(surface: pygame.Surface, harbour: Harbour) -> None:
    x, _, z = harbour.boat_frame()[0]
    middle, top, scale = project((x, 0.0, z + 0.4))
    shade = pygame.Surface((6 * scale, 60), pygame.SRCALPHA, 32)
    for step in range(10):
        wide = (4.3 + 0.3 * math.sin(2.1 * step + harbour.seconds) - 0.12 * step) * scale
        left = 3 * scale - wide / 2 + 8 * math.sin(2 * harbour.seconds + 1.3 * step)
        pygame.draw.ellipse(shade, (52, 30, 62, 170 - 15 * step), (left, 5 * step, wide, 6))
    surface.blit(shade, (middle - 3 * scale, top - 5))


def _shape(surface: pygame.Surface, colour: Colour, pixels: list[Pixel]) -> None:
    pygame.draw.polygon(surface, colour, pixels)
    pygame.draw.aalines(surface, colour, True, pixels)
