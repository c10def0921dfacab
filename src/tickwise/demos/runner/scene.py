"""Turns keys into controls, or lets the autopilot play until one is pressed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tickwise as tw
from tickwise.demos import frame
from tickwise.demos.rewinding import step_back
from tickwise.demos.runner import autopilot
from tickwise.demos.runner.game import HZ, Controls, Game
from tickwise.demos.saving import use_save

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.runner.view import View

SAVE = Path("runner-save.json")
_PRESSES = {
    "space": "button", "up": "button", "w": "button", "return": "button",
    "p": "pause", "q": "back",
}  # fmt: skip
_DUCKS = frozenset({"down", "s"})


class RunnerScene(frame.Scene):
    title = "Tickwise: runner"
    hz = HZ
    default_ticks = 3600

    def __init__(self, options: frame.Options) -> None:
        self.game = Game(options.engine or "python", options.seed)
        self.world = self.game.world
        self.is_autoplaying = True
        self.notice = ""
        self._notice_ticks = 0
        self._is_focused = True
        self._held: set[str] = set()
        self._pressed: set[str] = set()
        self._visited: dict[str, None] = {}

        @self.game.flow.population.on_enter()
        def note(_: tw.Actor, state: str) -> None:
            self._visited[state] = None

    def handle(self, event: "pygame.event.Event") -> None:
        pygame = frame.import_pygame()
        if event.type in (pygame.WINDOWFOCUSGAINED, pygame.WINDOWFOCUSLOST):
            self._is_focused = event.type == pygame.WINDOWFOCUSGAINED
        elif event.type == pygame.KEYUP:
            self._held.discard(pygame.key.name(event.key))
        elif event.type == pygame.KEYDOWN:
            self._press(pygame.key.name(event.key))

    def tick(self) -> None:
        pressed, self._pressed = dict.fromkeys(self._pressed, True), set()
        self._notice_ticks -= 1
        if "r" in self._held:
            step_back(self.world)
        elif self.is_autoplaying:
            self.game.tick(autopilot.controls_for(self.game))
        else:
            duck = bool(self._held & _DUCKS)
            self.game.tick(Controls(duck=duck, focused=self._is_focused, **pressed))

    def draw(self, surface: "pygame.Surface") -> None:
        notice = self.notice if self._notice_ticks > 0 else ""
        self._view.draw(surface, "r" in self._held, self.is_autoplaying, notice)

    def summary(self) -> dict[str, Any]:
        flow = self.game.flow
        return {
            "engine": self.world.engine,
            "state": flow.state(),
            "visited": list(self._visited),
            "score": flow.context.score,
            "best": flow.context.best,
            "checksum": self.world.checksum(),
        }

    def _press(self, key: str) -> None:
        self._held.add(key)
        self.is_autoplaying &= key not in (*_PRESSES, *_DUCKS)
        if key in _PRESSES:
            self._pressed.add(_PRESSES[key])
        elif key in ("f5", "f9"):
            self.notice = use_save(self.world, SAVE, is_saving=key == "f5")
            self._notice_ticks = 3 * HZ

    @cached_property
    def _view(self) -> "View":
        from tickwise.demos.runner.view import View

        return View(self.game)
