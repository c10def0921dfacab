"""The game: it tells the guards what they sense, and ticks them."""

import math
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

import tickwise as tw
from tickwise.demos.frame import Options, Scene, import_pygame
from tickwise.demos.guards import guard_logic, steering
from tickwise.demos.guards.yard import BLAST_RADIUS, HEIGHT, PIXELS, WIDTH

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.guards.view import View

_CROWD = {"python": 2000, "native": 6000}
_STRIKING_DISTANCE = 2.5
_TICKS_BETWEEN_BLASTS = 190


class GuardsScene(Scene):
    title = "Tickwise: guards"

    def __init__(self, options: Options) -> None:
        engine = options.fastest_engine
        count = options.actors or _CROWD[engine]
        self.world = tw.World(hz=self.hz, history=8, engine=engine, seed=options.seed)
        graph = tw.load(Path(__file__).with_name("guard.yaml"), guard_logic)
        self.guards = self.world.add(graph, operators=[steering.steer])
        random = np.random.default_rng(options.seed)
        x, y = random.uniform(0, WIDTH, count), random.uniform(0, HEIGHT, count)
        heading = random.uniform(0, math.tau, count)
        self.guards.spawn_many(count, x=x, y=y, post_x=x, post_y=y, heading=heading)
        # Clocks that run a little apart keep the yard from patrolling in step.
        for guard, scale in zip(self.guards, random.uniform(0.7, 1.3, count), strict=True):
            guard.time_scale = scale
        self.intruder = (WIDTH / 2, HEIGHT / 2)
        # Where and in which tick the last blast went off.
        self.blast: tuple[float, float, int] | None = None
        self.tick_seconds = 0.0
        self._mouse: tuple[float, float] | None = None
        self._is_clicked = False

    def handle(self, event: "pygame.event.Event") -> None:
        pygame = import_pygame()
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self._mouse = (event.pos[0] / PIXELS, event.pos[1] / PIXELS)
            self._is_clicked |= event.type == pygame.MOUSEBUTTONDOWN

    def tick(self) -> None:
        guards, now = self.guards, self.world.ticks
        self.intruder = x, y = self._mouse or _stroll(now / self.hz)
        intruder = self.world.shared(steering.Intruder)
        intruder.x, intruder.y = x, y
        distance = np.hypot(guards.context.x - x, guards.context.y - y)
        guards.intents.distance[:] = distance
        guards.signals.attack[:] = distance < _STRIKING_DISTANCE
        is_due = self._mouse is None and (now + 1) % _TICKS_BETWEEN_BLASTS == 0
        if self._is_clicked or is_due:
            self.blast, self._is_clicked = (x, y, now), False
            is_hit = distance < BLAST_RADIUS
            guards.signals.hit[:] = is_hit
            guards.context.recoil[is_hit] = 70.0 - 3.0 * distance[is_hit]
        began = perf_counter()
        self.world.tick()
        self.tick_seconds = perf_counter() - began

    def draw(self, surface: "pygame.Surface") -> None:
        self._view.draw(surface)

    def summary(self) -> dict[str, Any]:
        return {
            "engine": self.world.engine,
            "actors": len(self.guards),
            "states": self.guards.counts("locomotion"),
            "checksum": self.world.checksum(),
        }

    @cached_property
    def _view(self) -> "View":
        from tickwise.demos.guards.view import View

        return View(self)


def _stroll(seconds: float) -> tuple[float, float]:
    """Where the intruder is while nobody moves the mouse."""
    return (
        WIDTH * (0.5 + 0.33 * math.sin(0.26 * seconds)),
        HEIGHT * (0.5 + 0.26 * math.sin(0.55 * seconds)),
    )
