"""Draws the arena, the health bars and what the network is doing."""

import math
import random

from pygame import Rect, Surface

import tickwise as tw
from tickwise.demos import paint
from tickwise.demos.duel import link
from tickwise.demos.duel.figure import FLOOR, OUTFITS, draw_fighter, draw_fireball, draw_impact
from tickwise.demos.duel.logic import FULL_HEALTH
from tickwise.demos.duel.match import HZ, Match
from tickwise.demos.duel.peer import MOST_GUESSED, Peer
from tickwise.demos.paint import DIM, GOLD, WHITE, box, disc, limb, mix, shape, text

_KEYS = (
    ("A D", "move"),
    ("Space", "attack, again in the green"),
    ("W", "hold, then throw"),
    ("S", "guard"),
)
_GREEN = "#6ee7a0"
# As in the asset.
_COMBO_WINDOW = (0.5, 0.9)


class View:
    def __init__(self, match: Match) -> None:
        self._match = match
        self._arena = _paint_arena()

    def draw(
        self, surface: Surface, peer: Peer | None, is_rewinding: bool, is_autoplaying: bool
    ) -> None:
        fighters = self._match.fighters
        surface.blit(self._arena)
        for fighter in fighters:
            paint.shadow(surface, (fighter.context.x, FLOOR), 150, 90)
        for player in sorted((0, 1), key=lambda player: fighters[player].is_in("Combo")):
            draw_fighter(surface, fighters[player], OUTFITS[player])
        for fireball in self._match.fireballs:
            draw_fireball(surface, fireball)
        for fighter in fighters:
            draw_impact(surface, fighter)
            _combo(surface, fighter)
        if is_rewinding:
            paint.rewinding(surface)
        elif any(fighter.is_in("Down") for fighter in fighters):
            text(surface, "K.O.", 170, GOLD, depth=6, center=(640, 172))
        _health(surface, fighters[0], 0, "AUTOPILOT" if is_autoplaying else "YOU")
        _health(surface, fighters[1], 1, "OTHER PROCESS" if peer else "BOT")
        paint.panel(surface, (578, 26, 124, 60))
        score = " : ".join(str(fighter.context.wins) for fighter in fighters)
        text(surface, score, 48, center=(640, 58))
        paint.panel(surface, (190, 596, 900, 62))
        if peer:
            _network(surface, peer)
        else:
            _past(surface, self._match.world)
        last = ("Tab", "play solo") if peer else ("R", "hold to rewind")
        paint.keys(surface, (*_KEYS, last), 688)


def _health(surface: Surface, fighter: tw.Actor, player: int, name: str) -> None:
    frame = Rect(716 if player else 40, 36, 524, 38)
    paint.panel(surface, frame, radius=10)
    bar = frame.inflate(-12, -12)
    width = bar.width * fighter.context.health // FULL_HEALTH
    area = (bar.left if player else bar.right - width, bar.top, width, bar.height)
    box(surface, OUTFITS[player].cloth, area, 6)
    place = {"topright": (frame.right - 4, 84)} if player else {"topleft": (frame.left + 4, 84)}
    text(surface, name, 28, WHITE, 2, **place)


def _combo(surface: Surface, fighter: tw.Actor) -> None:
    """How far the swing has got, and the window in which another attack chains."""
    if fighter.is_in("Jab") or fighter.is_in("Cross"):
        bar, (start, end) = Rect(fighter.context.x - 45, FLOOR - 250, 90, 10), _COMBO_WINDOW
        paint.panel(surface, bar.inflate(6, 6), radius=6)
        box(surface, _GREEN, (bar.x + bar.w * start, bar.y, bar.w * (end - start), bar.h), 3)
        box(surface, WHITE, (bar.x + bar.w * fighter.progress() - 2, bar.y - 5, 4, 20), 2)


def _network(surface: Surface, peer: Peer) -> None:
    figures = (
        ("delay", f"{link.DELAY / HZ * 1000:.0f} ms"),
        ("packets lost", f"{peer.link.lost} of {peer.link.sent}"),
        ("guessing", f"{max(peer.lead, 0)} ticks"),
        ("equal up to", f"tick {peer.agreed}"),
        ("rollbacks", str(peer.rollbacks)),
    )
    for x, (name, value) in zip((212, 304, 464, 574, 712), figures, strict=True):
        text(surface, name, 20, DIM, topleft=(x, 608))
        text(surface, value, 28, _GREEN if name == "equal up to" else WHITE, topleft=(x, 627))
    box(surface, "#45415e", (826, 646, 242, 2))
    for place, depth in enumerate(peer.recent):
        height = 38 * depth // MOST_GUESSED
        box(surface, GOLD, (826 + place * 2, 646 - height, 3, height))


def _past(surface: Surface, world: tw.World) -> None:
    held = world.ticks - world.oldest_tick
    text(surface, "solo play", 20, DIM, topleft=(212, 608))
    text(surface, f"{held / HZ:.1f} s to rewind", 28, topleft=(212, 627))
    box(surface, "#45415e", (400, 621, 668, 12), 6)
    box(surface, GOLD, (400, 621, 668 * held / world.history, 12), 6)


def _paint_arena() -> Surface:
    dice = random.Random(2)
    arena = Surface((1280, 720), depth=32)
    arena.blit(paint.gradient((1280, 520), "#1b1840", "#4b2c63", "#b4506a", "#f7a561"))
    for _ in range(70):
        arena.set_at((dice.randrange(1280), dice.randrange(200)), "#e8e0ff")
    paint.glow(arena, "#70482a", (640, 350), 330)
    disc(arena, "#ffe2a8", (640, 350), 120)
    for base, height, colour in ((450, 110, "#8a466e"), (490, 80, "#54305e")):
        phase = dice.uniform(0, 6)
        ridge = [
            (x, base - height * abs(math.sin(x / 190 + phase)) * (0.4 + abs(x - 640) / 640))
            for x in range(-40, 1340, 20)
        ]
        shape(arena, colour, [*ridge, (1300, 530), (-40, 530)])
    arena.blit(paint.gradient((1280, 210), "#7a4a48", "#2a1c30"), (0, 510))
    for plank in range(-14, 15):
        limb(arena, "#3d2636", 2, (640 + plank * 60, 511), (640 + plank * 130, 720))
    for y in (462, 486):
        box(arena, "#2c1c38", (0, y, 1280, 7))
    for x in range(40, 1280, 100):
        box(arena, "#2c1c38", (x - 5, 450, 10, 62), 3)
    for x, side in ((50, 1), (1230, -1)):
        box(arena, "#8f2d3a", (x - 16, 150, 32, 380))
        box(arena, "#2c1c38", (x - 22, 500, 44, 34), 4)
        limb(
            arena, "#2c1c38", 18, (x - side * 60, 152), (x + side * 70, 152), (x + side * 110, 140)
        )
        lantern = (x + side * 72, 220)
        limb(arena, "#2c1c38", 2, (lantern[0], 156), lantern)
        paint.glow(arena, "#905020", lantern, 90)
        limb(arena, mix(GOLD, "#f0803c", 0.4), 36, (lantern[0], 212), (lantern[0], 228))
        for y in (191, 243):
            box(arena, "#2c1c38", (lantern[0] - 9, y, 18, 6), 2)
    return arena
