"""Turns keys into orders for the hero, or plays by itself until a key is pressed."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from tickwise.demos import frame
from tickwise.demos.brawler.fight import HZ, Fight
from tickwise.demos.brawler.logic import REACH
from tickwise.demos.rewinding import TICKS_A_STEP

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.brawler.view import View

_KEYS = {
    "left": "back", "a": "back", "right": "forward", "d": "forward",
    "space": "attack", "j": "attack", "r": "rewind", "backspace": "rewind",
}  # fmt: skip
# When it plays itself, it rewinds during these frames of each round.
_ROUND, _SHOWN_REWIND = 720, range(160, 215)


class BrawlerScene(frame.Scene):
    title = "Tickwise: brawler"
    size = (1278, 720)
    hz = HZ

    def __init__(self, options: frame.Options) -> None:
        self.fight = Fight(options.engine or "python", options.seed)
        self.world = self.fight.world
        self.is_autoplaying = True
        self.is_rewinding = False
        self._held: set[str] = set()
        self._attack = False
        self._frames = self._rewound = self._best_combo = 0

    def handle(self, event: "pygame.event.Event") -> None:
        pygame = frame.import_pygame()
        if event.type not in (pygame.KEYDOWN, pygame.KEYUP):
            return
        key = pygame.key.name(event.key)
        if event.type == pygame.KEYUP:
            self._held.discard(key)
        elif key in _KEYS:
            self.is_autoplaying = False
            self._held.add(key)
            self._attack |= _KEYS[key] == "attack"

    def tick(self) -> None:
        fight = self.fight
        self._frames += 1
        orders = self._own_orders() if self.is_autoplaying else self._players_orders()
        self.is_rewinding = "rewind" in orders
        if self.is_rewinding:
            self._rewound += min(TICKS_A_STEP, fight.past)
            fight.rewind(TICKS_A_STEP)
        else:
            fight.step(float(("forward" in orders) - ("back" in orders)), "attack" in orders)
        self._best_combo = max(self._best_combo, fight.rival.context.streak)

    def draw(self, surface: "pygame.Surface") -> None:
        self._view.draw(surface, self.is_rewinding, self.is_autoplaying)

    def summary(self) -> dict[str, Any]:
        fight = self.fight
        fighters = {"hero": fight.hero, "rival": fight.rival}
        return {
            "engine": fight.world.engine,
            "states": {name: actor.state() for name, actor in fighters.items()},
            "health": {name: actor.context.health for name, actor in fighters.items()},
            "best_combo": self._best_combo,
            "ticks_rewound": self._rewound,
            "checksum": fight.world.checksum(),
        }

    @cached_property
    def _view(self) -> "View":
        from tickwise.demos.brawler.view import View

        return View(self.fight)

    def _players_orders(self) -> set[str]:
        orders = {_KEYS[key] for key in self._held} - {"attack"}
        attack, self._attack = self._attack, False
        return orders | {"attack"} if attack else orders

    def _own_orders(self) -> set[str]:
        fight = self.fight
        if self._frames % _ROUND in _SHOWN_REWIND:
            return {"rewind"}
        if fight.rival.is_in("Down") or fight.world.ticks % 520 > 380:
            return {"back"} if fight.hero.context.x > 170 else set()
        if fight.gap > REACH - 6:
            return {"forward"}
        return {"attack"} if fight.world.ticks % 7 == 0 else set()
