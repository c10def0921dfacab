"""Rollback beside ordinary ticks, and binary saves beside `numpy.save` of as many bytes."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, expect, race
from tickwise.bench.guard import workload

_DEPTH = 8
# Enough ticks for the guards to have spread over their states.
_WARM_UP = 30


def run(quick: bool) -> Iterator[Table]:
    engines: tuple[workload.Engine, ...] = ("native", "python")
    for engine in engines:
        count = 1_000 if quick else 10_000
        steps, rounds = 3, 1 if quick else 3
        if engine == "native" and not quick:
            # A native round is so short that one burst of load can cover it, so there are many.
            steps, rounds = 200, 25
        contenders = [
            Contender("one tick", partial(_ticking, engine, count, steps)),
            Contender("one tick and its input", partial(_feeding, engine, count, steps)),
            Contender(f"a rollback of {_DEPTH}", partial(_rolling_back, engine, count, steps)),
        ]
        yield race(f"Rollback of {count:,} guards, {engine}", contenders, rounds)
    with TemporaryDirectory() as folder:
        yield _saves(Path(folder), 50_000 if quick else 1_000_000, 2 if quick else 7)


def _guards(engine: workload.Engine, count: int, ticks: int) -> tw.Population:
    guards = workload.population(engine)
    guards.spawn_many(count)
    for tick in range(ticks):
        workload.feed(guards, tick)
        guards.world.tick()
    return guards


def _ticking(engine: workload.Engine, count: int, steps: int) -> Trial:
    guards = _guards(engine, count, _WARM_UP)
    return Trial(
        lambda _: guards.world.tick(),
        steps,
        prepare=lambda _: workload.feed(guards, guards.world.ticks),
    )


def _feeding(engine: workload.Engine, count: int, steps: int) -> Trial:
    """A replayed tick also puts its input in place, so this is the closer comparison."""
    guards = _guards(engine, count, _WARM_UP)
    given: list[Any] = []

    def prepare(_: int) -> None:
        given[:] = workload.inputs(count, guards.world.ticks)

    def step(_: int) -> None:
        guards.intents.distance[:], guards.signals.hit[:], guards.signals.attack[:] = given
        guards.world.tick()

    return Trial(step, steps, prepare=prepare)


def _rolling_back(engine: workload.Engine, count: int, steps: int) -> Trial:
    guards = _guards(engine, count, _WARM_UP)
    world = guards.world

    def prepare(_: int) -> None:
        workload.feed(guards, world.ticks)
        world.tick()

    def verify() -> None:
        straight = _guards(engine, count, world.ticks).world
        expect(world.checksum(), straight.checksum(), "the checksum")

    return Trial(lambda _: world.resimulate(world.ticks - _DEPTH), steps, 1, prepare, verify)


def _saves(folder: Path, count: int, rounds: int) -> Table:
    """Only Tickwise's save waits for the disk, so NumPy is also shown doing that."""
    world = _guards("python", count, 0).world
    workload.feed(world.population("Guard"), 0)
    checksum, save, plain = world.checksum(), folder / "world.sav", folder / "plain.npy"
    world.save(save)
    same_bytes = np.fromfile(save, np.uint8)
    other = _guards("python", count, 0).world
    other.restore(save)

    def write(is_synced: bool) -> None:
        with plain.open("wb") as stream:
            np.save(stream, same_bytes)
            if is_synced:
                stream.flush()
                os.fsync(stream.fileno())

    def remove(path: Path, _: int) -> None:
        path.unlink(missing_ok=True)

    def verify() -> None:
        expect(other.checksum(), checksum, "the checksum")

    trials = {
        "numpy.save": Trial(lambda _: write(False), prepare=partial(remove, plain)),
        "numpy.save and fsync": Trial(lambda _: write(True), prepare=partial(remove, plain)),
        "world.save": Trial(lambda _: world.save(save), prepare=partial(remove, save)),
        "world.restore": Trial(lambda _: other.restore(save), verify=verify),
    }
    contenders = [Contender(name, partial(trials.__getitem__, name)) for name in trials]
    return race(
        f"A binary save of {count:,} guards, {len(same_bytes) / 1e6:.0f} MB", contenders, rounds
    )
