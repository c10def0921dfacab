"""Turns keys into controls, or lets the autopilot play until one is pressed."""

import sys
import traceback
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tickwise as tw
from tickwise.demos import frame
from tickwise.demos.boss import autopilot
from tickwise.demos.boss.editing import COPY, start_editing
from tickwise.demos.boss.fight import HZ, Controls, Fight
from tickwise.demos.rewinding import step_back
from tickwise.demos.saving import use_save

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.boss.view import View

SAVE = Path("boss-save.json")
_LEFT, _RIGHT, _UP, _DOWN = ({"left", "a"}, {"right", "d"}, {"up", "w"}, {"down", "s"})
_CAREFUL = frozenset({"left shift", "right shift"})
_BUTTONS = frozenset({"space", "return"})


class BossScene(frame.Scene):
    title = "Tickwise: boss"
    hz = HZ
    default_ticks = 3600

    def __init__(self, options: frame.Options) -> None:
        self.fight = Fight(options.engine or "python", options.seed)
        self.world = self.fight.world
        self.is_autoplaying = True
        self.is_editing = False
        self.notice = ""
        self._notice_ticks = 0
        self._held: set[str] = set()
        self._is_button_pressed = False
        self._visited: dict[str, None] = {}
        self._stack = ExitStack()
        self._faulted_graph: tw.Graph | None = None

        @self.fight.bosses.on_enter()
        def note(_: tw.Actor, state: str) -> None:
            self._visited[state] = None

        @self.fight.bosses.on_fault
        def report(_: tw.Actor, fault: tw.Fault) -> None:
            self._faulted_graph = self.fight.bosses.graph
            self._tell(f"The boss stands still until the next edit: {fault.message}")

    def close(self) -> None:
        self._stack.close()

    def handle(self, event: "pygame.event.Event") -> None:
        pygame = frame.import_pygame()
        if event.type == pygame.KEYUP:
            self._held.discard(pygame.key.name(event.key))
        elif event.type == pygame.KEYDOWN:
            self._press(pygame.key.name(event.key))

    def tick(self) -> None:
        button, self._is_button_pressed = self._is_button_pressed, False
        self._notice_ticks -= 1
        if self.fight.boss.fault and self.fight.bosses.graph is not self._faulted_graph:
            self.fight.boss.recover()
        if "r" in self._held:
            step_back(self.world)
        elif self.is_autoplaying:
            self.fight.tick(autopilot.controls_for(self.fight))
        else:
            left, right, up, down = (bool(self._held & k) for k in (_LEFT, _RIGHT, _UP, _DOWN))
            self.fight.tick(Controls((right - left, down - up), self._is_careful, button))

    def draw(self, surface: "pygame.Surface") -> None:
        notice = self.notice if self._notice_ticks > 0 else ""
        self._view.draw(surface, "r" in self._held, self.is_autoplaying, notice)

    def summary(self) -> dict[str, Any]:
        boss = self.fight.boss
        return {
            "engine": self.world.engine,
            "state": boss.state(),
            "script": "; ".join(map(str, boss.scripts())),
            "visited": list(self._visited),
            "boss_health": boss.context.health,
            "lives": self.fight.ship.context.health,
            "bullets": len(self.fight.bullets),
            "checksum": self.world.checksum(),
        }

    @property
    def _is_careful(self) -> bool:
        return bool(self._held & _CAREFUL)

    def _press(self, key: str) -> None:
        self._held.add(key)
        self.is_autoplaying &= key not in {*_LEFT, *_RIGHT, *_UP, *_DOWN, *_BUTTONS}
        self._is_button_pressed |= key in _BUTTONS
        if key in ("f5", "f9"):
            self._show(use_save(self.world, SAVE, is_saving=key == "f5"))
        elif key == "e":
            self._edit()

    def _edit(self) -> None:
        try:
            if not self.is_editing:
                start_editing(self.fight, self._stack, self._tell)
        except Exception as error:
            # The copy is the player's own code, so it may raise anything.
            self._tell("".join(traceback.format_exception_only(error)) + "Fix it and press E.")
        else:
            self.is_editing = True
            self._show(f"Edit {COPY} in the working folder. Each save takes effect at once.")

    def _tell(self, message: str) -> None:
        print(message, file=sys.stderr)
        self._show(message)

    def _show(self, notice: str) -> None:
        self.notice, self._notice_ticks = notice, 6 * HZ

    @cached_property
    def _view(self) -> "View":
        from tickwise.demos.boss.view import View

        return View(self.fight)
