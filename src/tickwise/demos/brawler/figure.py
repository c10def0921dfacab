"""Paints a fighter in each stance, and packs the frames as Aseprite would."""

import math
from typing import NamedTuple

import pygame
from pygame import Color, Surface, Vector2

from tickwise.animation import SpriteSheet
from tickwise.animation.sprites import Sprites
from tickwise.demos.brawler.stances import CLIPS, LOOPS, Point, Shot, Stance, shots

CELL = (112, 96)
FEET = (56, 92)
INK = Color(24, 16, 38)
_ARM, _LEG = 11.5, 15.0


class Outfit(NamedTuple):
    cloth: str
    trim: str
    skin: str
    hair: str


HERO = Outfit("#35c4a0", "#fff1d6", "#f0b184", "#8a3b2a")
RIVAL = Outfit("#5a62d6", "#ffc93c", "#c98a5e", "#dfe3ee")


def make_sprites(outfit: Outfit) -> Sprites:
    """Every clip, as trimmed frames in one row, with a tag for each."""
    pictures: list[Surface] = []
    frames: list[dict[str, object]] = []
    tags, left = [], 0
    for clip in CLIPS:
        first = len(frames)
        for shot in shots(clip):
            picture = _Painter(outfit).paint(shot)
            box = picture.get_bounding_rect()
            pictures.append(picture.subsurface(box))
            frames.append(
                {
                    "frame": {"x": left, "y": 0, "w": box.width, "h": box.height},
                    "spriteSourceSize": {"x": box.x, "y": box.y},
                    "sourceSize": {"w": CELL[0], "h": CELL[1]},
                    "duration": shot.milliseconds,
                }
            )
            left += box.width
        repeat = 0 if clip in LOOPS else 1
        tags.append({"name": clip, "from": first, "to": len(frames) - 1, "repeat": repeat})
    sheet = SpriteSheet.from_data({"frames": frames, "meta": {"frameTags": tags}})
    image = Surface((left, CELL[1]), pygame.SRCALPHA)
    for frame, picture in zip(sheet.frames, pictures, strict=True):
        image.blit(picture, frame.rect[:2])
    return Sprites(sheet, image)


class _Stroke(NamedTuple):
    """A line with round ends, which may taper."""

    start: Vector2
    end: Vector2
    start_radius: float
    end_radius: float


class _Painter:
    def __init__(self, outfit: Outfit) -> None:
        self.cloth, self.trim, self.skin, self.hair = map(Color, outfit)
        self.surface = Surface(CELL, pygame.SRCALPHA)

    def paint(self, shot: Shot) -> Surface:
        stance = shot.stance
        hip, neck = _place(stance.hip), _place(stance.neck)
        up = (neck - hip).normalize()
        forward = up.rotate(90)
        if shot.limb:
            self._streak(
                _place(getattr(shot.before, shot.limb)), _place(getattr(stance, shot.limb))
            )
        self._arm(neck - up * 3 + forward * 3, _place(stance.far_hand), shade=0.25)
        self._leg(hip + forward * 2, _place(stance.far_foot), shade=0.25)
        self._leg(hip - forward * 2, _place(stance.near_foot), shade=0.0)
        self._torso(hip, neck, up, forward, stance.wind)
        self._head(neck + up * 6 + forward, up, forward, stance)
        self._arm(neck - up * 4 - forward * 2, _place(stance.near_hand), shade=0.0)
        return self.surface

    def _arm(self, shoulder: Vector2, hand: Vector2, shade: float) -> None:
        elbow = _bend(shoulder, hand, _ARM, 1)
        arm = _Stroke(shoulder, elbow, 3.6, 2.8), _Stroke(elbow, hand, 3.0, 2.3)
        self._solid(self.skin.lerp(INK, shade), *arm)
        sleeve = _Stroke(shoulder, shoulder.lerp(elbow, 0.3), 4.0, 4.0)
        self._solid(self.cloth.lerp(INK, shade), sleeve)
        self._solid(self.trim.lerp(INK, shade), _Stroke(hand.lerp(elbow, 0.2), hand, 2.6, 3.5))

    def _leg(self, hip: Vector2, foot: Vector2, shade: float) -> None:
        knee = _bend(hip, foot, _LEG, -1)
        is_planted = foot.y > FEET[1] - 6
        toes = foot + (Vector2(5, 0) if is_planted else (foot - knee).normalize().rotate(-55) * 5)
        self._solid(self.skin.lerp(INK, shade), _Stroke(foot, toes, 2.4, 1.8))
        trousers = _Stroke(hip, knee, 5.2, 4.4), _Stroke(knee, knee.lerp(foot, 0.72), 4.4, 3.8)
        self._solid(self.cloth.lerp(INK, shade), *trousers)

    def _torso(
        self, hip: Vector2, neck: Vector2, up: Vector2, forward: Vector2, wind: float
    ) -> None:
        self._solid(self.cloth, _Stroke(hip + up, neck - up * 6, 6.0, 7.5))
        collar = [neck - forward, neck - up * 10 + forward * 4, neck + forward * 5 - up]
        pygame.draw.polygon(self.surface, self.skin, collar)
        pygame.draw.lines(self.surface, self.cloth.lerp(INK, 0.5), False, collar)
        waist = hip + up * 3
        self._fill(INK, _Stroke(waist - forward * 6, waist + forward * 6, 1.7, 1.7))
        for lean in (0.5, -0.3):
            knot = waist + forward * 4
            end = knot + Vector2((lean - wind) * 4, 8)
            self._fill(INK, _Stroke(knot, end, 1.0, 1.0))

    def _head(self, centre: Vector2, up: Vector2, forward: Vector2, stance: Stance) -> None:
        def at(ahead: float, above: float) -> Vector2:
            return centre + forward * ahead + up * above

        knot = at(-6, 2)
        for droop in (0, 4):
            middle = knot + Vector2(-5 - stance.wind, 3 - stance.wind * 4 + droop / 2)
            end = knot + Vector2(-8 - stance.wind * 6, 8 - stance.wind * 8 + droop)
            self._solid(self.trim, _Stroke(knot, middle, 1, 1), _Stroke(middle, end, 1, 0.6))
        tufts = [(-9, 6), (-6, 10), (-1, 11), (4, 10), (-7, -2)]
        self._solid(self.hair, *(_Stroke(at(-1, 3), at(*tuft), 5, 0.7) for tuft in tufts))
        self._solid(self.skin, _Stroke(at(0.5, 0), at(2, -2.5), 5.0, 3.8))
        self._fill(
            self.hair, _Stroke(at(-4, 4), at(-4, -1), 2, 1.2), _Stroke(at(-3, 5), at(3, 5), 2, 2)
        )
        self._fill(self.trim, _Stroke(at(-6, 2), at(5.5, 3), 1.2, 1.2))
        if stance.is_dazed:
            pygame.draw.line(self.surface, INK, at(2, -0.5), at(4.5, -0.5))
            pygame.draw.rect(self.surface, INK, (at(3, -3.5), (2, 2)))
        else:
            pygame.draw.rect(self.surface, "white", (at(2, 0.5), (2, 2)))
            pygame.draw.rect(self.surface, INK, (at(4, 0.5), (1, 2)))
            pygame.draw.line(self.surface, self.skin.lerp(INK, 0.5), at(3, -4), at(5, -4))

    def _streak(self, start: Vector2, end: Vector2) -> None:
        for radius, alpha in ((7, 70), (4, 150)):
            self._fill(Color(255, 244, 214, alpha), _Stroke(start, end, 1, radius))

    def _solid(self, colour: Color, *strokes: _Stroke) -> None:
        """Strokes as one shape: an outline, a shadow, and a lit side."""
        self._fill(INK, *strokes, grow=1)
        self._fill(colour.lerp("#4b2a63", 0.3), *strokes)
        self._fill(colour, *strokes, grow=-0.9, shift=(0.7, -0.7))

    def _fill(
        self, colour: Color, *strokes: _Stroke, grow: float = 0, shift: Point = (0, 0)
    ) -> None:
        for start, end, start_radius, end_radius in strokes:
            steps = math.ceil(start.distance_to(end)) + 1
            for step in range(steps + 1):
                radius = start_radius + (end_radius - start_radius) * step / steps + grow
                centre = start.lerp(end, step / steps) + shift
                pygame.draw.circle(self.surface, colour, centre, max(round(radius), 1))


def _place(point: Point) -> Vector2:
    return Vector2(FEET[0] + point[0], FEET[1] - point[1])


def _bend(root: Vector2, tip: Vector2, bone: float, side: int) -> Vector2:
    """The middle joint of a limb of two equal bones."""
    half = (tip - root) / 2
    bulge = math.sqrt(max(bone**2 - half.length_squared(), 0.0))
    return root + half + half.normalize().rotate(90 * side) * bulge
