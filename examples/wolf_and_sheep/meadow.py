"""Runs wolves and sheep, and plots their numbers into wolf_and_sheep.svg in the working folder."""

import sys
from pathlib import Path
from typing import Literal

import animals
import numpy as np

import tickwise as tw

HERE = Path(__file__).parent


def meadow(engine: Literal["python", "native"] = "python") -> tw.World:
    world, rng = tw.World(history=8, engine=engine), np.random.default_rng(0)
    for file, count in (("sheep.yaml", 1500), ("wolf.yaml", 200)):
        population = world.add(tw.load(HERE / file, animals), [animals.wander])
        population.spawn_many(count, pos=rng.uniform(0, animals.SIDE, (count, 2)))
    return world


if __name__ == "__main__":
    world = meadow("native" if "--native" in sys.argv else "python")
    census = world.collect("energy")
    for _ in range(600):
        world.tick()
    census.plot("wolf_and_sheep.svg")
    table = census.table()
    print(f"{table['Sheep'][-1]:,} sheep and {table['Wolf'][-1]:,} wolves: wolf_and_sheep.svg")
