"""The world of the village: where things stand, who lives there, and who can see whom."""

import math
from pathlib import Path
from typing import Literal

import numpy as np

import tickwise as tw
from tickwise.demos.village import logic
from tickwise.demos.village.logic import DEN, Bench, Places, Threat

HZ = 60
MODES = ("Idle", "Patrol", "Alert", "Combat", "Disabled")
DOORS = ((170, 232), (400, 214), (640, 206), (880, 214), (1100, 232))
BENCHES = ((450, 400), (640, 362), (830, 400), (530, 520), (750, 520))
POSTS = tuple(
    (640 + 450 * math.cos(turn * math.tau / 12), 450 + 165 * math.sin(turn * math.tau / 12))
    for turn in range(12)
)
VILLAGER = Path(__file__).with_name("villager.yaml")
WOLF = Path(__file__).with_name("wolf.yaml")


class Village:
    def __init__(
        self,
        engine: Literal["python", "native"] = "python",
        seed: int = 0,
        count: int = 16,
        history: int = 10 * HZ,
        villager: Path = VILLAGER,
        more_logic: tuple[object, ...] = (),
    ) -> None:
        self.world = world = tw.World(hz=HZ, history=history, engine=engine, seed=seed)
        self.villagers = world.add(tw.load(villager, [logic, *more_logic]), [logic.motor])
        self.wolves = world.add(tw.load(WOLF, logic), [logic.motor])
        places = world.shared(Places)
        places.bench_x, places.bench_y = np.array(BENCHES, float).T
        places.post_x, places.post_y = np.array(POSTS).T
        world.leases(Bench).slots = len(BENCHES)
        self.wolf = self.wolves.spawn(key="wolf", x=DEN[0], y=DEN[1])
        self._settle(count, np.random.default_rng(seed % 2**64))

    def tick(self) -> None:
        self._show_wolf()
        self._show_prey()
        self.world.tick()

    def modes(self) -> dict[str, int]:
        return {mode: self.villagers.count(mode) for mode in MODES}

    def _settle(self, count: int, random: np.random.Generator) -> None:
        homes = np.array(DOORS, float)[np.arange(count) % len(DOORS)]
        self.villagers.spawn_many(
            count,
            x=random.uniform(160, 1100, count),
            y=random.uniform(300, 610, count),
            home_x=homes[:, 0],
            home_y=homes[:, 1],
            brave=np.arange(count) % 3 == 1,
            tiredness=random.uniform(0, 0.9, count),
            restlessness=random.uniform(0, 0.8, count),
        )

    def _show_wolf(self) -> None:
        threat, body = self.world.shared(Threat), self.wolf.context
        threat.wolf = self.wolf.id if self.wolf.is_in("Raid") else tw.ActorId(0)
        threat.wolf_x, threat.wolf_y = body.x, body.y

    def _show_prey(self) -> None:
        """The wolf wants the nearest villager who is out of doors and on their feet."""
        folk, body, prey = self.villagers.context, self.wolf.context, self.wolf.intents
        exposed = np.flatnonzero(~folk.indoors & (folk.health > 0))
        if not len(exposed):
            prey.prey = 0
            return
        away = (folk.x[exposed] - body.x) ** 2 + (folk.y[exposed] - body.y) ** 2
        row = exposed[away.argmin()]
        prey.prey, prey.prey_x, prey.prey_y = self.villagers.ids[row], folk.x[row], folk.y[row]
