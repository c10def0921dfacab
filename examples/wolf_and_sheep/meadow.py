"""Runs wolves and sheep, and plots their numbers into wolf_and_sheep.svg in the working folder."""

import sys
from pathlib import Path
from typing import Literal

import animals
import numpy as np

import tickwise as tw

HERE = Path(__file__).parent
COLOURS = {"Sheep": "#2a7ab0", "Wolf": "#c4452d"}


def meadow(engine: Literal["python", "native"] = "python") -> tw.World:
    world, rng = tw.World(history=8, engine=engine), np.random.default_rng(0)
    for file, count in (("sheep.yaml", 1500), ("wolf.yaml", 200)):
        population = world.add(tw.load(HERE / file, animals), [animals.wander])
        population.spawn_many(count, pos=rng.uniform(0, animals.SIDE, (count, 2)))
    return world


def census(world: tw.World, ticks: int) -> dict[str, list[int]]:
    counts: dict[str, list[int]] = {name: [] for name in world.populations}
    for _ in range(ticks):
        world.tick()
        for name, population in world.populations.items():
            counts[name].append(len(population))
    return counts


def plot(counts: dict[str, list[int]]) -> str:
    ticks, top = len(counts["Sheep"]), -(-max(map(max, counts.values())) // 1000) * 1000
    parts = ['<rect width="760" height="360" fill="white"/>']
    for level in range(0, top + 1, 1000):
        y = 320 - 300 * level / top
        parts.append(f'<path d="M55 {y:.0f}H695" stroke="#ddd"/>')
        parts.append(f'<text x="48" y="{y + 4:.0f}" text-anchor="end">{level:,}</text>')
    parts.append('<text x="55" y="342">tick 1</text>')
    parts.append(f'<text x="695" y="342" text-anchor="end">tick {ticks:,}</text>')
    for name, line in counts.items():
        colour, ys = COLOURS[name], [320 - 300 * count / top for count in line]
        points = " ".join(f"{55 + 640 * at / ticks:.0f},{y:.0f}" for at, y in enumerate(ys))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}"/>')
        parts.append(f'<text x="702" y="{ys[-1] + 4:.0f}" fill="{colour}">{name}</text>')
    frame = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 360" font-family="sans-serif"'
    return f'<svg {frame} font-size="13" stroke-width="1.5">{"".join(parts)}</svg>\n'


if __name__ == "__main__":
    numbers = census(meadow("native" if "--native" in sys.argv else "python"), 600)
    Path("wolf_and_sheep.svg").write_text(plot(numbers), encoding="utf-8")
    print(f"{numbers['Sheep'][-1]:,} sheep and {numbers['Wolf'][-1]:,} wolves: wolf_and_sheep.svg")
