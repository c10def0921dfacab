"""What the flow's states put in front of the run."""

import math

from pygame import BLEND_RGB_MULT, Rect, Surface, Vector2

import tickwise as tw
from tickwise.demos import paint
from tickwise.demos.paint import DIM, GOLD, INK, WHITE, disc, limb, text
from tickwise.demos.runner.flow_logic import Screen
from tickwise.demos.runner.scenery import CORAL, MINT

_PLAYING = (("Space", "jump, twice to flip"), ("Down", "slide"), ("P", "pause"), ("R", "rewind"))
_SAVING = (("F5", "save"), ("F9", "load"))
_KEYS_Y = 688


def draw_screen(surface: Surface, flow: tw.Actor) -> None:
    painters = {
        Screen.NONE: _playing,
        Screen.SPLASH: _splash,
        Screen.TITLE: _title,
        Screen.COUNTDOWN: _countdown,
        Screen.PAUSE: _pause,
        Screen.GAME_OVER: _game_over,
    }
    painters[flow.context.screen](surface, flow)


def _playing(surface: Surface, flow: tw.Actor) -> None:
    if flow.is_in("Main") and flow.intents.travelled < 250:
        text(surface, "GO!", 200, MINT, depth=7, center=(640, 280))
    paint.keys(surface, _PLAYING, _KEYS_Y)


def _splash(surface: Surface, flow: tw.Actor) -> None:
    """Six states round a dial, which light up as the hand goes by."""
    centre, turn = Vector2(640, 280), min(flow.seconds() * 220, 360)
    surface.fill(INK)
    paint.glow(surface, "#2c2660", centre, 360)
    dots = [centre + Vector2(0, -96).rotate(step * 60) for step in range(7)]
    limb(surface, "#5a51a0", 5, *dots)
    for step, dot in enumerate(dots[:6]):
        disc(surface, MINT if step * 60 <= turn else "#5a51a0", dot, 16)
    limb(surface, WHITE, 10, centre, centre + Vector2(0, -60).rotate(turn))
    disc(surface, CORAL, centre, 13)
    text(surface, "made with", 32, DIM, center=(640, 440))
    text(surface, "Tickwise", 104, center=(640, 500))


def _title(surface: Surface, flow: tw.Actor) -> None:
    bob = math.sin(flow.seconds() * 2) * 5
    text(surface, "CLOCKWORK", 92, MINT, depth=5, center=(640, 140 + bob))
    text(surface, "RUNNER", 190, depth=8, center=(640, 240 + bob))
    _prompt(surface, "Press Space to run", 380)
    if flow.context.best:
        text(surface, f"Best {flow.context.best:,}", 36, GOLD, depth=2, center=(640, 440))
    paint.keys(surface, _PLAYING + _SAVING, _KEYS_Y)


def _countdown(surface: Surface, flow: tw.Actor) -> None:
    remaining, centre = flow.context.remaining, Vector2(640, 280)
    number = math.ceil(remaining)
    left = 1 - (number - remaining)
    paint.panel(surface, (520, 160, 240, 240), radius=120)
    for mark in range(24):
        way = Vector2(0, -1).rotate(mark * 15)
        colour = MINT if mark < left * 24 else "#45415e"
        disc(surface, colour, centre + way * 98, 7)
    text(surface, str(number), 140 + 4 * round(left * 10), center=centre + Vector2(0, 8))
    paint.keys(surface, _PLAYING, _KEYS_Y)


def _pause(surface: Surface, flow: tw.Actor) -> None:
    surface.fill((120, 120, 150), special_flags=BLEND_RGB_MULT)
    paint.panel(surface, (420, 180, 440, 230), 225, 24)
    text(surface, "PAUSED", 104, center=(640, 258))
    _prompt(surface, "Space to go on", 346)
    paint.keys(surface, (("Q", "give up"), ("R", "rewind"), *_SAVING), _KEYS_Y)


def _game_over(surface: Surface, flow: tw.Actor) -> None:
    run, drop = flow.context, (1 - min(flow.seconds() * 2.5, 1)) ** 3
    card = Rect(410, 120 - drop * 520, 460, 370)
    paint.panel(surface, card, 225, 24)
    text(surface, "GAME OVER", 84, CORAL, center=(640, card.top + 64))
    text(surface, f"{run.score:,}", 128, center=(640, card.top + 160))
    verdict = "New best!" if run.is_record else f"Best {run.best:,}"
    text(surface, verdict, 38, GOLD, center=(640, card.top + 228))
    _prompt(surface, "Space to run again", card.top + 304)
    paint.keys(surface, (("R", "hold to undo the crash"), ("Q", "title"), *_SAVING), _KEYS_Y)


def _prompt(surface: Surface, words: str, y: int) -> None:
    paint.box(surface, "#2aa88a", (480, y - 24, 320, 56), 28)
    paint.box(surface, MINT, (480, y - 28, 320, 56), 28)
    text(surface, words, 38, INK, center=(640, y + 1))
