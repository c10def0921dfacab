"""Tick, the clockwork robot that runs, posed from its state alone."""

import math

from pygame import Surface, Vector2

import tickwise as tw
from tickwise.demos import paint
from tickwise.demos.paint import GOLD, INK, WHITE, disc, limb, mix
from tickwise.demos.runner.scenery import CORAL, GROUND, MINT

_SHADE = "#a9a6c9"


def draw_runner(surface: Surface, runner: tw.Actor, x: float, seconds: float) -> None:
    body = runner.context
    turn, hip_height = _lean(runner, seconds)
    hip = Vector2(x, GROUND - body.height - hip_height)

    def at(ahead: float, down: float) -> Vector2:
        return hip + Vector2(ahead, down).rotate(turn)

    def side(sign: int, colour: str) -> None:
        thigh, shin, arm = _swing(runner, sign)
        knee = Vector2(0, 16).rotate(-thigh)
        foot = knee + Vector2(0, 16).rotate(shin - thigh)
        limb(surface, colour, 8, at(0, 0), at(*knee), at(*foot))
        limb(surface, mix(colour, MINT, 0.8), 9, at(*foot), at(foot.x + 7, foot.y))
        elbow = Vector2(0, -24) + Vector2(0, 14).rotate(-arm)
        hand = elbow + Vector2(0, 12).rotate(-arm - 75)
        limb(surface, mix(colour, _SHADE, 0.5), 7, at(0, -24), at(*elbow), at(*hand))

    paint.shadow(surface, (x, GROUND + 4), max(60 - body.height / 8, 20), 130)
    _dust(surface, runner, x)
    flow = 1.0 if runner.intents.speed else 0.35
    scarf = [
        at(-4, -33)
        + Vector2(-n * 11 * flow, math.sin(seconds * 16 * flow - n) * n + n * 7 * (1 - flow))
        for n in range(6)
    ]
    limb(surface, CORAL, 7, *scarf)
    side(-1, _SHADE)
    wind = 4 + 5 * abs(math.sin(seconds * 5))
    limb(surface, GOLD, 4, at(0, -16), at(-22, -16))
    limb(surface, GOLD, 7, at(-23, -16 - wind), at(-23, -16 + wind))
    limb(surface, WHITE, 26, at(0, -7), at(0, -21))
    side(1, WHITE)
    limb(surface, CORAL, 8, at(-9, -33), at(9, -33))
    limb(surface, _SHADE, 3, at(0, -60), at(-4, -73))
    disc(surface, MINT, at(-4, -74), 4)
    limb(surface, WHITE, 30, at(-3, -50), at(7, -50))
    limb(surface, INK, 17, at(3, -50), at(11, -50))
    for eye in (4, 13):
        disc(surface, CORAL if body.crashed else MINT, at(eye, -50), 3)


def _lean(runner: tw.Actor, seconds: float) -> tuple[float, float]:
    """How far the body is turned, in degrees, and the height of its hips."""
    if runner.is_in("Crashed"):
        fall = min(runner.seconds() * 3, 1)
        return -90 * fall, 34 - 19 * fall
    if runner.is_in("Slide"):
        return -76, 14
    if runner.is_in("Flip"):
        return 360 * runner.progress(), 36
    if runner.is_in("Run"):
        return 11, 32 + 4 * abs(math.cos(runner.context.distance / 34))
    return 0, 35 + math.sin(seconds * 4)


def _swing(runner: tw.Actor, sign: int) -> tuple[float, float, float]:
    """The angles of one side's thigh, knee and arm."""
    if runner.is_in("Run"):
        phase = runner.context.distance / 34
        swing = math.sin(phase) * sign
        return 15 + 50 * swing, 50 + 40 * math.cos(phase) * sign, -60 * swing
    if runner.is_in("Air"):
        return 35 + 45 * sign, 80, -70 * sign
    return 12 * sign, 6, -14 * sign


def _dust(surface: Surface, runner: tw.Actor, x: float) -> None:
    if runner.is_in("Ground"):
        colour = GOLD if runner.is_in("Slide") else "#b9a8e0"
        for puff in range(5):
            age = (runner.context.distance / 130 + puff / 5) % 1
            at = (x - 10 - age * 90, GROUND - 3 - age * (8 + puff * 13 % 20))
            disc(surface, colour, at, 5 * (1 - age))
