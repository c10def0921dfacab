"""Draws the village from the world alone, so that whatever is rewound shows."""

import math

import pygame
from pygame import Surface, Vector2

import tickwise as tw
from tickwise.demos import paint
from tickwise.demos.paint import DIM, GOLD, INK, WHITE, box, disc, limb, shadow, shape, text
from tickwise.demos.village.logic import Bench
from tickwise.demos.village.scenery import paint_scenery
from tickwise.demos.village.village import BENCHES, MODES, Village

_COLOURS = dict(zip(MODES, ("#5aa9e6", "#f2b134", "#f0803c", "#e5484d", "#9a94b0"), strict=True))
_SKINS = ("#f3c9a0", "#d9a273", "#a8714a", "#7b4f34")
_HAIR = ("#3a2a22", "#c98a3d", "#1f1b24", "#8a4a2b", "#d8d4cc")
_KEYS = (("Space", "call the wolf"), ("Click", "follow a villager"), ("R", "hold to rewind"))


class View:
    def __init__(self, village: Village) -> None:
        self._village = village
        self._scenery = paint_scenery((1280, 720))

    def draw(self, surface: Surface, chosen: tw.Actor, is_rewinding: bool) -> None:
        village = self._village
        surface.blit(self._scenery)
        self._claims(surface)
        pygame.draw.ellipse(surface, WHITE, (chosen.context.pos - (20, 7), (40, 15)), 2)
        for actor in sorted(
            [*village.villagers, village.wolf], key=lambda each: each.context.pos.y
        ):
            (_wolf if actor is village.wolf else _villager)(surface, actor)
        if is_rewinding:
            paint.rewinding(surface)
        self._legend(surface)
        _mind(surface, chosen)
        paint.keys(surface, _KEYS, 688)

    def _claims(self, surface: Surface) -> None:
        """A flag on each bench that is held, and a dotted line from whoever is on the way."""
        for slot, holder in self._village.world.leases(Bench).holders().items():
            bench, at = Vector2(BENCHES[slot]), holder.context.pos
            top = bench + Vector2(30, -56)
            limb(surface, "#6b4a34", 2, bench + Vector2(30, -20), top)
            shape(surface, _COLOURS["Idle"], [top, top + Vector2(16, 6), top + Vector2(0, 12)])
            for step in range(12, int(bench.distance_to(at)), 12):
                disc(surface, WHITE, bench.move_towards(at, step), 2)

    def _legend(self, surface: Surface) -> None:
        paint.panel(surface, (16, 14, 610, 62))
        for place, (mode, count) in enumerate(self._village.modes().items()):
            x = 40 + place * 118
            disc(surface, _COLOURS[mode], (x, 45), 9)
            text(surface, mode, 22, DIM, topleft=(x + 18, 25))
            text(surface, str(count), 32, topleft=(x + 18, 44))


def _mind(surface: Surface, villager: tw.Actor) -> None:
    paint.panel(surface, (654, 14, 610, 62))
    mind, lease = villager.context, villager.lease(Bench)
    note = f", holding bench {lease.slot + 1}" if lease.held else ""
    text(surface, f"Villager {villager.id - 1}{note}", 22, DIM, topleft=(674, 25))
    text(surface, " > ".join((villager.state() or "").split(".")[1:]), 30, topleft=(674, 45))
    for y, name, need in ((33, "tired", mind.tiredness), (57, "restless", mind.restlessness)):
        text(surface, name, 22, DIM, midright=(1090, y))
        box(surface, "#45415e", (1100, y - 5, 144, 10), 5)
        box(surface, GOLD, (1100, y - 5, 144 * need, 10), 5)


def _villager(surface: Surface, villager: tw.Actor) -> None:
    body = villager.context
    feet = Vector2(body.pos)
    if body.indoors:
        for side in (-53, 35):
            box(surface, GOLD, (feet.x + side, feet.y - 47, 18, 18))
            for eye in (6, 12):
                disc(surface, INK, (feet.x + side + eye, feet.y - 37), 1.6)
        return
    mode = next((mode for mode in MODES if villager.is_in(mode)), "Idle")
    stride = math.sin(villager.seconds() * body.pace / 6) * 6
    turn = -82 * min(villager.seconds() * 5, 1) if mode == "Disabled" else 0
    if villager.is_in("Startle"):
        feet.y -= 12 * math.sin(villager.progress() * math.pi)

    def at(x: float, y: float) -> Vector2:
        point = Vector2(x, y).rotate(turn)
        return feet + Vector2(point.x * body.facing, point.y)

    skin, hair = _SKINS[villager.id % 4], _HAIR[villager.id % 5]
    shadow(surface, body.pos, 30)
    for side in (-1, 1):
        limb(surface, "#40364a", 5, at(side * 3, -14), at(side * (3 + stride), -2))
    limb(surface, _COLOURS[mode], 17, at(0, -25), at(0, -19))
    disc(surface, hair, at(-1, -41), 9.5)
    disc(surface, skin, at(1.5, -38), 7.5)
    for eye in (1, 6):
        disc(surface, INK, at(eye, -39), 1.2)
    hand = at(10, -22) if body.lantern or mode == "Combat" else at(2 - stride, -16)
    if mode == "Combat":
        thrust = math.sin(villager.seconds() * 8) * 8 if villager.is_in("Strike") else 0
        limb(surface, "#6b4a34", 3, at(thrust - 10, -18), at(thrust + 26, -26))
        shape(surface, "#e6e9ee", [at(thrust + x, y) for x, y in ((25, -30), (38, -28), (26, -22))])
    limb(surface, skin, 4, at(0, -26), hand)
    if body.lantern:
        paint.glow(surface, "#8a6420", at(12, -14), 34)
        limb(surface, "#54372a", 10, at(12, -16), at(12, -13))
        disc(surface, "#fff0b0", at(12, -14), 3.5)
    if mode == "Alert":
        disc(surface, WHITE, feet + Vector2(0, -64), 10)
        text(surface, "!", 26, "#e5484d", center=feet + Vector2(0, -63))
    elif mode == "Disabled":
        for star in range(3):
            orbit = Vector2(12, 0).rotate(villager.seconds() * 240 + star * 120)
            disc(surface, GOLD, at(0, -40) + Vector2(orbit.x, orbit.y / 3 - 16), 2.5)
    elif body.seated:
        rise = villager.seconds() % 1.2
        text(surface, "z", 24, depth=1, center=feet + Vector2(-12 - rise * 6, -54 - rise * 12))


def _wolf(surface: Surface, wolf: tw.Actor) -> None:
    body = wolf.context
    snap = math.sin(min(wolf.progress() * 3, 1) * math.pi)
    stride = math.sin(wolf.seconds() * body.pace / 10) * 10

    def at(x: float, y: float) -> Vector2:
        return Vector2(body.pos) + Vector2((x + snap * 10) * body.facing, y)

    fur, dark = "#565b6e", "#3a3d4e"
    shadow(surface, body.pos, 76)
    for hip, swing, colour in ((-14, -1, dark), (18, 1, dark), (-20, 1, fur), (12, -1, fur)):
        limb(surface, colour, 6, at(hip, -22), at(hip + swing * stride, -2))
    limb(surface, dark, 9, at(-26, -30), at(-44, -18 if wolf.is_in("Retreat") else -38))
    limb(surface, fur, 21, at(-18, -27), at(12, -29))
    disc(surface, "#8b90a3", at(17, -29), 12)
    shape(surface, dark, [at(18, -44), at(20, -59), at(29, -46)])
    disc(surface, fur, at(25, -39), 11)
    limb(surface, "#c9ccd6", 5, at(28, -32), at(41, -31 + snap * 8))
    limb(surface, fur, 8, at(28, -39), at(42, -37 - snap * 3))
    disc(surface, INK, at(45, -38 - snap * 3), 2.5)
    disc(surface, GOLD, at(29, -43), 2)
