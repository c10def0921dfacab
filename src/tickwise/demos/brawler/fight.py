"""The duel: two actors of one graph, each with an animator. All that changes is in the world."""

from pathlib import Path
from typing import Literal

import tickwise as tw
from tickwise.animation import AnimatorBridge, load_controller
from tickwise.animation import logic as animation_logic
from tickwise.demos.brawler import logic
from tickwise.demos.brawler.logic import REACH, Lane, Marker, Move

HZ = 60
HISTORY = 10 * HZ
_FOLDER = Path(__file__).parent


class Fight:
    def __init__(self, engine: Literal["python", "native"] = "python", seed: int = 0) -> None:
        self.controller = load_controller(_FOLDER / "fighter_animator.yaml")
        self.bridge = AnimatorBridge(
            self.controller,
            parameters=Lane,
            triggers={move.value: move.name for move in Move if move is not Move.RISE},
            states=Move,
            markers=Marker,
        )
        graph = tw.load(_FOLDER / "fighter.yaml", logic=[logic, animation_logic])
        self.world = tw.World(hz=HZ, history=HISTORY, engine=engine, seed=seed)
        self.fighters = self.world.add(graph, operators=[logic.motor, self.bridge])
        self.hero = self.fighters.spawn(key="hero", x=150.0, facing=1.0)
        self.rival = self.fighters.spawn(key="rival", x=276.0, facing=-1.0)
        self.world.tick()

    @property
    def gap(self) -> float:
        return float(self.rival.context.x - self.hero.context.x)

    @property
    def past(self) -> int:
        """How many ticks back a rewind can go."""
        return self.world.ticks - max(self.world.oldest_tick, 1)

    def step(self, move: float, attack: bool) -> None:
        """One tick, with the hero's orders."""
        self._order(self.hero, self.rival, move, attack)
        self._order(self.rival, self.hero, *self._rivals_orders())
        self.world.tick()

    def rewind(self, ticks: int) -> None:
        if self.past:
            self.world.rewind(tick=self.world.ticks - min(ticks, self.past))

    def _order(self, fighter: tw.Actor, foe: tw.Actor, move: float, attack: bool) -> None:
        fighter.intents.move, fighter.intents.gap, fighter.intents.foe = move, self.gap, foe.id
        if attack:
            fighter.signal("attack")

    def _rivals_orders(self) -> tuple[float, bool]:
        """Close in, throw a short combo, back off. It keeps no state, so it needs no rewinding."""
        beat = (self.world.ticks + self.world.seed * 37) % 260
        if beat >= 225 or self.hero.is_in("Down"):
            return (-1.0 if self.gap < 90 else 0.0), False
        in_reach = self.gap <= REACH - 4
        return (0.0 if in_reach or beat < 30 else 1.0), in_reach and beat in (170, 180, 195)
