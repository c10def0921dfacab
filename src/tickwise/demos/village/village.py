"""The world of the village: where things stand, and who lives there."""

import math
from itertools import starmap
from pathlib import Path
from typing import Literal

import numpy as np

import tickwise as tw
from tickwise.demos.village import logic
from tickwise.demos.village.logic import DEN, Bench, Places

HZ = 60
MODES = ("Idle", "Patrol", "Alert", "Combat", "Disabled")
DOORS = ((170, 232), (400, 214), (640, 206), (880, 214), (1100, 232))
BENCHES = tuple(starmap(tw.Vec2, ((450, 400), (640, 362), (830, 400), (530, 520), (750, 520))))
POSTS = tuple(
    tw.Vec2(640 + 450 * math.cos(turn * math.tau / 12), 450 + 165 * math.sin(turn * math.tau / 12))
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
        places.benches, places.posts = tw.array(BENCHES), tw.array(POSTS)
        world.leases(Bench).slots = len(BENCHES)
        self.wolf = self.wolves.spawn(key="wolf", pos=DEN)
        self._settle(count, np.random.default_rng(seed % 2**64))

    def tick(self) -> None:
        self.world.tick()

    def modes(self) -> dict[str, int]:
        return {mode: self.villagers.count(mode) for mode in MODES}

    def _settle(self, count: int, random: np.random.Generator) -> None:
        self.villagers.spawn_many(
            count,
            pos=random.uniform([[160], [300]], [[1100], [610]], (2, count)).T,
            home=np.array(DOORS)[np.arange(count) % len(DOORS)],
            brave=np.arange(count) % 3 == 1,
            tiredness=random.uniform(0, 0.9, count),
            restlessness=random.uniform(0, 0.8, count),
        )
