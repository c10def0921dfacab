"""Plays the game from what it sees in the world. It remembers nothing, so it can be rewound."""

from tickwise.demos.runner.course import DRONE, NOTHING, STRETCH, TOWER, kind_at, middle_of
from tickwise.demos.runner.game import Controls, Game

# So as to show every screen, it pauses on passing one distance and stops dodging at another.
PAUSES_AT = 6 * STRETCH
GIVES_UP_AT = 22 * STRETCH


def controls_for(game: Game, gives_up_at: float = GIVES_UP_AT) -> Controls:
    flow, body = game.flow, game.runner.context
    if not flow.is_in("Main"):
        return Controls(button=flow.seconds() >= (3 if flow.is_in("GameOver") else 1.5))
    if flow.intents.travelled < PAUSES_AT <= body.distance:
        return Controls(pause=True)
    return _dodge(game) if body.distance < gives_up_at else Controls()


def _dodge(game: Game) -> Controls:
    runner, speed = game.runner, game.flow.context.pace
    body = runner.context
    stretch = int(body.distance // STRETCH)
    kind = kind_at(body.course, stretch)
    if kind == NOTHING or not speed:
        return Controls()
    seconds_off = (middle_of(body.course, stretch) - body.distance) / speed
    if kind == DRONE:
        return Controls(duck=-0.2 < seconds_off < 0.45)
    if seconds_off < 0:
        # Coming down early leaves time for whatever is next.
        return Controls(duck=kind == TOWER and seconds_off < -0.2 and runner.is_in("Air"))
    if runner.is_in("Ground"):
        return Controls(button=seconds_off < (0.52 if kind == TOWER else 0.34))
    return Controls(button=kind == TOWER and runner.is_in("Jump") and 0 < body.rise < 330)
