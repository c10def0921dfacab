"""The whole fight as one world. Nothing is kept outside it, so all of it saves and rewinds."""

from pathlib import Path
from typing import Literal, NamedTuple

import tickwise as tw
from tickwise.demos.boss import arena, bullet_logic, patterns, ship_logic
from tickwise.demos.boss.blocks import FULL_HEALTH, LIVES

HZ = 60
BOSS = Path(__file__).with_name("boss.yaml")
SHIP = Path(__file__).with_name("ship.yaml")
BULLET = Path(__file__).with_name("bullet.yaml")
# How many bullets a pattern may fire in one tick.
MOST_SHOTS = 128


class Controls(NamedTuple):
    """`button` is a press, which lasts one tick. The others are held."""

    move: tuple[float, float] = (0.0, 0.0)
    is_careful: bool = False
    button: bool = False


class Fight:
    def __init__(self, engine: Literal["python", "native"] = "python", seed: int = 0) -> None:
        self.world = world = tw.World(hz=HZ, history=10 * HZ, engine=engine, seed=seed)
        self.bullets = world.add(tw.load(BULLET, bullet_logic), [bullet_logic.fly])
        operators = [arena.glide, arena.take_darts, arena.watch_ship]
        graph = tw.load(BOSS, patterns)
        self.bosses = world.add(graph, operators, outbox=MOST_SHOTS)
        operators = [ship_logic.steer, arena.take_bullets, arena.watch_boss]
        self._ships = world.add(tw.load(SHIP, ship_logic), operators)
        self._begin()

    @property
    def boss(self) -> tw.Actor:
        return self.world.actor("boss")

    @property
    def ship(self) -> tw.Actor:
        return self.world.actor("ship")

    @property
    def is_over(self) -> bool:
        return self.boss.state() in ("Broken", "Gloating")

    def tick(self, controls: Controls) -> None:
        if controls.button and self.is_over:
            for population in self.world.populations.values():
                population.despawn(population.ids)
            self._begin()
        elif controls.button:
            self.boss.signal("skip")
        stick = self.ship.intents
        stick.move, stick.is_careful = controls.move, controls.is_careful
        self.world.tick()

    def _begin(self) -> None:
        self._ships.spawn(key="ship", pos=(360.0, 620.0), health=LIVES)
        above = (360.0, -140.0)
        self.bosses.spawn(key="boss", pos=above, goal=above, health=FULL_HEALTH)
