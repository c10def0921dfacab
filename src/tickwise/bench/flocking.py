"""Birds that see each other, beside Mesa and C.

The smallest flock has the sizes of the public ABMFrameworksComparison. Tickwise's birds and C's
move at once, and Mesa's one by one. After the timed ticks each contender takes one more, which is
checked against a look at every bird.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tickwise as tw
from tickwise.bench.flocking_rules import (
    COHERE,
    MATCH,
    ROOM,
    SEPARATE,
    SIGHT,
    first_states,
    size_for,
    stepped,
)
from tickwise.bench.frame import Contender, Table, Trial, expect, race
from tickwise.bench.guard.workload import Engine
from tickwise.bench.in_c import library_of

NATIVE, IN_C = "Tickwise, native", "C by hand, with a grid"
_ASSET = "{tickwise: 1, name: Bird, layers: {main: {states: {Flying: {logic: fly}}}}}"
_TICKS = 10
_CHECKED = 8


def run(quick: bool) -> Iterator[Table]:
    rounds = 1 if quick else 3
    yield beside_mesa(400, rounds)
    for count in (10_000,) if quick else (10_000, 100_000, 1_000_000):
        yield beside_c(count, rounds)


def beside_mesa(count: int, rounds: int) -> Table:
    contenders = [
        Contender(NATIVE, partial(_in_tickwise, "native", count)),
        Contender("Tickwise, python", partial(_in_tickwise, "python", count)),
        Contender("Mesa, neighbours as arrays", partial(_in_mesa, "ArrayBird", count)),
        Contender("Mesa, a loop over neighbours", partial(_in_mesa, "LoopingBird", count)),
    ]
    return race(f"Flocking, {count:,} birds: time per bird and tick", contenders, rounds)


def beside_c(count: int, rounds: int) -> Table:
    contenders = [
        Contender(IN_C, partial(_in_c, count)),
        Contender(NATIVE, partial(_in_tickwise, "native", count)),
    ]
    return race(f"Flocking, {count:,} birds: time per bird and tick", contenders, rounds)


@cache
def _graph(size: float) -> tw.Graph:
    class Bird(tw.Context, position="pos", wrap=(size, size)):
        pos: tw.Vec2
        vel: tw.Vec2

    @tw.state
    def fly(bird: tw.Write[Bird], birds: tw.Others[Bird]) -> None:
        pos, seen = bird.pos, 0
        centre = apart = heading = tw.Vec2()
        for other in birds.near(pos, SIGHT):
            way = birds.offset(pos, other.pos)
            seen, centre, heading = seen + 1, centre + way, heading + other.vel
            if way.dot(way) < ROOM * ROOM:
                apart -= way
        pull = centre * COHERE + apart * SEPARATE + heading * MATCH
        bird.vel = vel = (bird.vel + pull / max(seen, 1)).normalized()
        bird.pos = tw.Vec2((pos.x + vel.x) % size, (pos.y + vel.y) % size)

    return tw.loads(_ASSET, logic=[fly])


def _in_tickwise(engine: Engine, count: int) -> Trial:
    world, first = tw.World(history=8, engine=engine), first_states(count)
    birds = world.add(_graph(size_for(count)))
    birds.spawn_many(count, pos=first[:, :2], vel=first[:, 2:])
    return _trial(world.tick, lambda: np.hstack([birds.context.pos, birds.context.vel]), _CHECKED)


def _in_c(count: int) -> Trial:
    tick, size = library_of(Path(__file__).with_suffix(".c")).tick, size_for(count)
    tick.argtypes, tick.restype = [ctypes.c_int64, ctypes.c_double, *[ctypes.c_void_p] * 5], None
    lengths = int(size / SIGHT) ** 2 + 1, count, count
    arrays: list[Any] = [
        first_states(count),
        np.zeros((count, 4)),
        *(np.zeros(n, np.int32) for n in lengths),
    ]
    step = partial(tick, count, size, *(each.ctypes.data for each in arrays))
    return _trial(step, lambda: arrays[0].copy(), _CHECKED)


def _in_mesa(kind: str, count: int) -> Trial:
    from tickwise.bench import flocking_mesa

    model = flocking_mesa.flock(getattr(flocking_mesa, kind), first_states(count), size_for(count))

    def states() -> NDArray[np.float64]:
        return np.array([(*bird.pos, *bird.vel) for bird in model.agents])

    # Only the first bird moves before any other has.
    return _trial(partial(model.agents.do, "step"), states, 1)


def _trial(step: Callable[[], object], states: Callable[[], Any], checked: int) -> Trial:
    def verify() -> None:
        before = states()
        step()
        right = [stepped(before, bird) for bird in range(checked)]
        is_right = np.allclose(states()[:checked], right, rtol=0, atol=1e-9)
        expect(is_right, True, "whether the birds moved by the rules")

    return Trial(lambda _: step(), _TICKS, len(states()), verify=verify)
