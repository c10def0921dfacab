"""Flocks of several sizes at equal density: the cost of a creature, of a frame, and in memory."""

import gc
import math
import tracemalloc
from collections.abc import Iterator

import numpy as np

import tickwise as tw
from tickwise import perch
from tickwise.bench.frame import Contender, Row, Table, Trial, WrongAnswerError, race

_SIZES = (1_000, 10_000, 50_000)
_FRAME_SIZE = 10_000
_HZ, _HISTORY = 60, 8
# Each plot has 25 creatures, a wire with 16 slots, a pole and a treetop.
_PLOT, _CREATURES, _SLOTS = 20.0, 25, 16
# Short flights and rests, so that every state is in use by the end of the warm-up.
_SETTINGS = perch.Settings(roam_min=0.5, roam_max=4.0, dwell_min=0.5, dwell_max=3.0)
_WARM_UP = 300


class _Field:
    """A square of plots. In every tick one obstacle moves, and in every second a wave starts."""

    def __init__(self, count: int) -> None:
        self.world = tw.World(hz=_HZ, history=_HISTORY, engine="native")
        plots = count // _CREATURES
        across = math.ceil(math.sqrt(plots))
        bounds = perch.Boids(low=(0, 2, 0), high=(across * _PLOT, 10, plots / across * _PLOT))
        self.flock = perch.Flock(self.world, _SETTINGS, flight=bounds)
        scene = self.flock.scene
        scene.add_ground()
        corners = [(plot % across * _PLOT, 0.0, plot // across * _PLOT) for plot in range(plots)]
        for x, _, z in corners:
            scene.add_capsule((x + 1, 4, z + 5), (x + 19, 4, z + 5), 0.02)
            scene.add_box((x + 1, 2, z + 5), (0.3, 4, 0.3))
            scene.add_sphere((x + 10, 4, z + 14), 2.0)
            for place in range(_SLOTS):
                scene.add_slot((x + 2.5 + place, 4.02, z + 5))
        self._ball = scene.add_sphere((10, 5, 5), 1.0)
        random = np.random.default_rng(0)
        spread = random.uniform((0, 6.5, 0), (_PLOT, 10, _PLOT), (count, 3))
        self.flock.spawn_many(
            np.repeat(corners, _CREATURES, axis=0) + spread, random.normal(0, (4, 0, 4), (count, 3))
        )
        self.run(_WARM_UP)

    def step(self, _: int = 0) -> None:
        ticks, scene = self.world.ticks, self.flock.scene
        scene.move_obstacle(self._ball, (10 + 8 * math.sin(ticks / _HZ), 5, 6))
        if ticks % _HZ == 0:
            scene.scare((10, 4, 5))
        self.world.tick()

    def run(self, ticks: int) -> None:
        for _ in range(ticks):
            self.step()

    def verify(self) -> None:
        creatures = self.flock.population
        for state in ("FreeFlight", "Approaching", "Touchdown", "Perched", "TakingOff"):
            if creatures.count(state) < len(creatures) / 200:
                raise WrongAnswerError(f"hardly any creature is in {state}: {creatures.counts()}")


def run(quick: bool) -> Iterator[Table]:
    sizes, fields = _SIZES[:2] if quick else _SIZES, dict[int, _Field]()

    def contender(count: int) -> Contender:
        def start() -> Trial:
            field = fields[count] = fields.get(count) or _Field(count)
            return Trial(field.step, 30 if quick else 60, count, verify=field.verify)

        return Contender(f"{count:,} creatures", start)

    title = "Perch on the native engine, for each creature and tick"
    costs = race(title, [contender(count) for count in sizes], 1 if quick else 5)
    yield costs
    cost = costs[f"{_FRAME_SIZE:,} creatures"]
    if cost.value is None or cost.slowest is None:
        return
    frame, tick = Row(f"a frame at {_HZ} Hz", 1 / _HZ, ratio=1.0), cost.value * _FRAME_SIZE
    whole = Row("a tick", tick, slowest=cost.slowest * _FRAME_SIZE, ratio=tick * _HZ)
    yield Table(f"Perch with {_FRAME_SIZE:,} creatures", [frame, whole], frame.name)
    yield _memory(fields[_SIZES[0]], 300 if quick else 3_000)


def _memory(field: _Field, ticks: int) -> Table:
    """What Python and NumPy have allocated and not freed since the measuring began."""
    creatures = field.flock.population
    rows = [Row("a creature, for each tick of history", creatures.row_size, "B")]
    tracemalloc.start()
    try:
        for lap in range(1, 4):
            field.run(ticks)
            gc.collect()
            held = tracemalloc.get_traced_memory()[0]
            rows.append(Row(f"held after {lap * ticks:,} more ticks", held, "B"))
    finally:
        tracemalloc.stop()
    return Table(f"Perch's memory, with {len(creatures):,} creatures", rows)
