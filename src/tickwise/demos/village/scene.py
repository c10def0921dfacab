"""Lets the player call the wolf, look into a villager's mind, and rewind."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import tickwise as tw
from tickwise.data.errors import TickwiseError
from tickwise.demos import frame
from tickwise.demos.rewinding import step_back
from tickwise.demos.village.logic import Bench
from tickwise.demos.village.village import HZ, MODES, Village

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.village.view import View

MOST_VILLAGERS = 1000


class VillageScene(frame.Scene):
    title = "Tickwise: village"
    hz = HZ
    default_ticks = 1800

    def __init__(self, options: frame.Options) -> None:
        count = options.actors or 16
        if count > MOST_VILLAGERS:
            raise TickwiseError(f"the village has room for {MOST_VILLAGERS:,}, not {count:,}")
        self.village = Village(options.engine or "python", options.seed, count)
        self.world = self.village.world
        self.chosen = self.village.villagers[0]
        self.is_rewinding = False
        self._entered: set[str] = set()

        @self.village.villagers.on_enter()
        def note(_: object, path: str) -> None:
            self._entered.add(path.rpartition(".")[2])

    def handle(self, event: "pygame.event.Event") -> None:
        pygame = frame.import_pygame()
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_r:
            self.is_rewinding = event.type == pygame.KEYDOWN
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
            self.village.wolf.signal("called")
        elif event.type == pygame.MOUSEBUTTONDOWN:
            feet = tw.Vec2(0, 24) + event.pos
            folk = self.village.villagers
            self.chosen = min(folk, key=lambda each: each.context.pos.distance_to(feet))

    def tick(self) -> None:
        if self.is_rewinding:
            step_back(self.world)
        else:
            self.village.tick()

    def draw(self, surface: "pygame.Surface") -> None:
        self._view.draw(surface, self.chosen, self.is_rewinding)

    def summary(self) -> dict[str, Any]:
        return {
            "engine": self.world.engine,
            "modes": self.village.modes(),
            "visited": [mode for mode in MODES if mode in self._entered],
            "benches_held": len(self.world.leases(Bench).holders()),
            "wolf": self.village.wolf.state(),
            "checksum": self.world.checksum(),
        }

    @cached_property
    def _view(self) -> "View":
        from tickwise.demos.village.view import View

        return View(self.village)
