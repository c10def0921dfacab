"""The guard workload: its input, its right answers, and Tickwise running it."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import tickwise as tw
from tickwise.bench.frame import Trial, WrongAnswerError
from tickwise.bench.guard.by_hand import Guard, tick_guards
from tickwise.bench.in_c import c_trial
from tickwise.demos.guards import ASSET, guard_logic

Engine = Literal["python", "native"]
Inputs = tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]

HISTORY = 8
# The sum of x, by the number of guards and of ticks.
RIGHT_ANSWERS = {
    (50, 600): 372.554167,
    (1_000, 600): 6612.368750,
    (100_000, 200): 229270.677083,
    (1_000_000, 60): 670547.725000,
}


def inputs(count: int, tick: int) -> Inputs:
    """Each guard's distance, hit and attack in one tick, counting from 0."""
    index = np.arange(count)
    distance = np.abs((tick + index * 37) % 1200 - 600) / 20.0
    return distance, (tick + index * 13) % 701 == 0, (tick + index * 7) % 23 == 0


def input_lists(count: int, tick: int) -> list[list[Any]]:
    return [column.tolist() for column in inputs(count, tick)]


@cache
def right_answer(count: int, ticks: int) -> float:
    """The known sum of x, or for another size what the hand-written Python gives."""
    if (count, ticks) in RIGHT_ANSWERS:
        return RIGHT_ANSWERS[count, ticks]
    guards = [Guard() for _ in range(count)]
    for tick in range(ticks):
        tick_guards(zip(guards, *input_lists(count, tick), strict=True))
    return sum(guard.x for guard in guards)


def verify(positions: Iterable[float], count: int, ticks: int) -> None:
    total, right = float(np.sum(np.fromiter(positions, float))), right_answer(count, ticks)
    if not abs(total - right) < 1e-5:
        raise WrongAnswerError(f"the sum of x is {total:.6f}, not {right:.6f}")


def population(engine: Engine, threads: int = 1) -> tw.Population:
    """No guards yet, in a world of their own."""
    world = tw.World(hz=60, history=HISTORY, engine=engine, threads=threads)
    return world.add(tw.load(ASSET, guard_logic), operators=[guard_logic.motor])


def feed(guards: tw.Population, tick: int) -> None:
    distance, hit, attack = inputs(len(guards), tick)
    guards.intents.distance[:] = distance
    guards.signals.hit[:] = hit
    guards.signals.attack[:] = attack


def on_tickwise(engine: Engine, threads: int, count: int, ticks: int) -> Trial:
    guards = population(engine, threads)
    guards.spawn_many(count)
    world = guards.world
    return Trial(
        lambda _: world.tick(),
        ticks,
        count,
        lambda tick: feed(guards, tick),
        lambda: verify(guards.context.x, count, ticks),
    )


def in_c(count: int, ticks: int) -> Trial:
    source = Path(__file__).with_name("guard.c")
    return c_trial(source, count, ticks, partial(inputs, count), lambda x: verify(x, count, ticks))


def in_python(guards: list[Any], tick_all: Callable[[Any], None], ticks: int) -> Trial:
    """A rival whose `tick_all` takes each guard with its input."""
    given: list[list[Any]] = []

    def prepare(tick: int) -> None:
        given[:] = input_lists(len(guards), tick)

    return Trial(
        lambda _: tick_all(zip(guards, *given, strict=True)),
        ticks,
        len(guards),
        prepare,
        lambda: verify((guard.x for guard in guards), len(guards), ticks),
    )
