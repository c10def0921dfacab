"""Draws the game from the world alone, so whatever is loaded, rewound or reloaded shows."""

import math

from pygame import Surface

from tickwise.demos import paint
from tickwise.demos.paint import DIM, GOLD, text
from tickwise.demos.runner.course import COINS, STRETCH, coin_at, kind_at, middle_of
from tickwise.demos.runner.figure import draw_runner
from tickwise.demos.runner.flow_logic import COIN_POINTS, Screen
from tickwise.demos.runner.game import HZ, Game
from tickwise.demos.runner.runner_logic import coin_bit
from tickwise.demos.runner.scenery import GROUND, City, draw_coin, draw_obstacle
from tickwise.demos.runner.screens import draw_screen

_RUNNER_X = 260


class View:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._city = City()

    def draw(self, surface: Surface, is_rewinding: bool, is_autoplaying: bool, notice: str) -> None:
        flow = self._game.flow
        self._run(surface)
        if flow.context.screen != Screen.TITLE:
            self._score(surface)
        if is_autoplaying:
            paint.panel(surface, (930, 18, 330, 40), radius=20)
            text(surface, "Autopilot: press Space to take over", 24, center=(1095, 39))
        if is_rewinding:
            paint.rewinding(surface)
        else:
            draw_screen(surface, flow)
        if notice:
            text(surface, notice, 28, GOLD, depth=2, center=(640, 634))

    def _run(self, surface: Surface) -> None:
        runner = self._game.runner
        body = runner.context
        # Decoration follows the runner's own clocks, so it stands still in a pause.
        seconds = body.distance / 600 + (0 if runner.intents.speed else runner.seconds())
        left = body.distance - _RUNNER_X
        self._city.draw(surface, body.distance)
        here = int(body.distance // STRETCH)
        for stretch in range(max(here - 1, 0), here + 3):
            x = middle_of(body.course, stretch) - left
            draw_obstacle(surface, kind_at(body.course, stretch), x, seconds)
            for coin in range(COINS):
                if not body.taken & coin_bit(stretch, coin):
                    x, height = coin_at(body.course, stretch, coin)
                    draw_coin(surface, x - left, GROUND - height, seconds * 4 + coin * 0.5)
        draw_runner(surface, runner, _RUNNER_X, seconds)
        if body.since_coin < 0.35:
            y = GROUND - body.height - 124 - body.since_coin * 90
            text(surface, f"+{COIN_POINTS}", 34, GOLD, depth=2, center=(_RUNNER_X, y))
        if runner.is_in("Crashed") and (left_over := 1 - runner.seconds() / 0.3) > 0:
            surface.scroll(round(math.cos(runner.seconds() * HZ * 2) * 12 * left_over), 0)

    def _score(self, surface: Surface) -> None:
        run = self._game.flow.context
        paint.panel(surface, (20, 18, 380, 72))
        for x, name, value in ((40, "SCORE", run.score), (180, "BEST", run.best)):
            text(surface, name, 20, DIM, topleft=(x, 29))
            text(surface, f"{value:,}", 46, topleft=(x, 48))
        draw_coin(surface, 312, 54, 0)
        text(surface, str(self._game.runner.context.coins), 40, GOLD, midleft=(334, 56))
