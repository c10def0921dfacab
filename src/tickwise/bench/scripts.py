"""A boss's pattern of nested loops and waits: as a script, as states, and as plain generators.

Every wait is a whole number of ticks, so all of them must fire the same shots in the same ticks.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tickwise as tw
from tickwise.bench.frame import Contender, Row, Table, Trial, expect, race
from tickwise.bench.guard.workload import HISTORY, Engine

# The length of the pattern at 60 Hz. Bosses wake up during one period, and the next is timed.
_PERIOD = 30 + 3 * (5 * 6 + 18) + 60
SCRIPT, STATES = "a script", "states by hand"
EVERY_TICK, WHEN_DUE = "generators, resumed in every tick", "generators, resumed when due"


class Orders(tw.Intent):
    awake: bool = False


class Gun(tw.Context):
    angle: float = 0.0
    shots: int = 0


@tw.state
async def barrage(orders: Orders, gun: tw.Write[Gun]) -> None:
    await tw.until(lambda: orders.awake)
    while True:
        await tw.wait(0.5)
        for volley in range(3):
            for shot in range(5):
                gun.angle += 0.25 * volley + 0.125 * shot
                gun.shots += 1
                await tw.wait(0.1)
            await tw.wait(0.3)
        await tw.wait(1.0)


@tw.state
async def doze(orders: Orders) -> None:
    await tw.until(lambda: orders.awake)
    await tw.wait(3600.0)


_AS_SCRIPT = "{tickwise: 1, layers: {main: {states: {Running: {logic: %s}}}}}"
_BARRAGE = """
tickwise: 1
intents: {awake: false}
context: {angle: 0.0, shots: 0, volley: 0, shot: 0}
layers:
  main:
    switch: same_tick
    states:
      Asleep:
      WindUp: {on_enter: volley = 0}
      Fire: {on_enter: [angle += 0.25 * volley + 0.125 * shot, shots += 1, shot += 1]}
      Reload: {on_enter: [shot = 0, volley += 1]}
      Rest:
    transitions:
      - {from: Asleep, to: WindUp, when: awake}
      - {from: WindUp, to: Fire, after: 500ms}
      - {from: Fire, to: Reload, after: 100ms, when: shot >= 5}
      - {from: Fire, to: Fire, after: 100ms}
      - {from: Reload, to: Rest, after: 300ms, when: volley >= 3}
      - {from: Reload, to: Fire, after: 300ms}
      - {from: Rest, to: WindUp, after: 1s}
"""
_DOZE = """
tickwise: 1
intents: {awake: false}
layers:
  main:
    switch: same_tick
    states: {Asleep: , Dozing: , Done: }
    transitions:
      - {from: Asleep, to: Dozing, when: awake}
      - {from: Dozing, to: Done, after: 1h}
"""


class _Boss:
    __slots__ = ("angle", "awake", "due", "pattern", "shots")

    def __init__(self, pattern: Callable[["_Boss"], Iterator[Any]]) -> None:
        self.awake, self.angle, self.shots, self.due = False, 0.0, 0, 0
        self.pattern = pattern(self)


def _yielding_every_tick(boss: _Boss) -> Iterator[None]:
    half, tenth, reload, second = ((None,) * ticks for ticks in (30, 6, 18, 60))
    while not boss.awake:
        yield
    while True:
        yield from half
        for volley in range(3):
            for shot in range(5):
                boss.angle += 0.25 * volley + 0.125 * shot
                boss.shots += 1
                yield from tenth
            yield from reload
        yield from second


def _yielding_waits(boss: _Boss) -> Iterator[int]:
    while not boss.awake:
        yield 1
    while True:
        yield 30
        for volley in range(3):
            for shot in range(5):
                boss.angle += 0.25 * volley + 0.125 * shot
                boss.shots += 1
                yield 6
            yield 18
        yield 60


def run(quick: bool) -> Iterator[Table]:
    sizes: dict[Engine, int] = {"python": 1_000, "native": 10_000 if quick else 100_000}
    for engine, count in sizes.items():
        rounds = 1 if quick else 3 if engine == "native" else 7
        table = compare(engine, count, rounds)
        yield table
        yield _against_rivals(table, engine)
        yield waiting(engine, count, rounds)


def compare(engine: Engine, count: int, rounds: int) -> Table:
    return race(
        f"A boss's pattern, {count:,} actors, {engine}: time per actor and tick",
        [
            Contender(WHEN_DUE, partial(_when_due, count)),
            Contender(EVERY_TICK, partial(_every_tick, count)),
            Contender(STATES, partial(_firing, _BARRAGE, [], engine, count)),
            Contender(SCRIPT, partial(_firing, _AS_SCRIPT % "barrage", [barrage], engine, count)),
        ],
        rounds,
    )


def waiting(engine: Engine, count: int, rounds: int) -> Table:
    return race(
        f"Waiting for an hour, {count:,} actors, {engine}: time per actor and tick",
        [
            Contender(STATES, partial(_dozing, _DOZE, [], engine, count)),
            Contender(SCRIPT, partial(_dozing, _AS_SCRIPT % "doze", [doze], engine, count)),
        ],
        rounds,
    )


def _against_rivals(table: Table, engine: Engine) -> Table:
    script, states = table[SCRIPT].value, table[STATES].value
    if script is None or states is None:
        return Table(f"The script's time, {engine}", [table[SCRIPT]])
    generators = min(filter(None, (table[WHEN_DUE].value, table[EVERY_TICK].value)))
    rows = [
        Row("against states by hand", script, ratio=script / states),
        Row("against the quicker generators", script, ratio=script / generators),
    ]
    return Table(f"The script's time, {engine}", rows)


@cache
def _waking(count: int) -> NDArray[np.int64]:
    """The tick in which each boss wakes, so that neighbours are at unrelated places."""
    return np.random.default_rng(1).integers(0, _PERIOD, count)


def _verify(angles: Any, shots: Any) -> None:
    """The answer comes from a list of the ticks in which the pattern fires."""
    fired = [(30 + 48 * v + 6 * s, 0.25 * v + 0.125 * s) for v in range(3) for s in range(5)]
    ticks, turns = np.array(fired).T
    lasted = 2 * _PERIOD - _waking(len(shots))[:, None]
    times = (lasted > ticks).astype(int) + (lasted > ticks + _PERIOD)
    expect(np.array_equal(shots, times.sum(axis=1)), True, "whether the shots match")
    expect(np.array_equal(angles, (times * turns).sum(axis=1)), True, "whether the angles match")


def _by_hand(bosses: list[_Boss], tick: Callable[[int], None]) -> Trial:
    waking = _waking(len(bosses))
    for now in range(_PERIOD):
        for index in np.flatnonzero(waking == now):
            bosses[index].awake = True
        tick(now)

    def verify() -> None:
        _verify([boss.angle for boss in bosses], [boss.shots for boss in bosses])

    return Trial(lambda now: tick(now + _PERIOD), _PERIOD, len(bosses), verify=verify)


def _every_tick(count: int) -> Trial:
    bosses = [_Boss(_yielding_every_tick) for _ in range(count)]
    generators = [boss.pattern for boss in bosses]

    def tick(_: int) -> None:
        for generator in generators:
            next(generator)

    return _by_hand(bosses, tick)


def _when_due(count: int) -> Trial:
    bosses = [_Boss(_yielding_waits) for _ in range(count)]

    def tick(now: int) -> None:
        for boss in bosses:
            if boss.due <= now:
                boss.due = now + next(boss.pattern)

    return _by_hand(bosses, tick)


def _woken(
    asset: str, logic: list[Any], engine: Engine, count: int
) -> tuple[tw.World, tw.Population]:
    world = tw.World(hz=60, history=HISTORY, engine=engine)
    bosses = world.add(tw.loads(asset, logic=logic))
    bosses.spawn_many(count)
    for now in range(_PERIOD):
        bosses.intents.awake[:] = _waking(count) <= now
        world.tick()
    return world, bosses


def _firing(asset: str, logic: list[Any], engine: Engine, count: int) -> Trial:
    world, bosses = _woken(asset, logic, engine, count)

    def verify() -> None:
        _verify(bosses.context.angle, bosses.context.shots)

    return Trial(lambda _: world.tick(), _PERIOD, count, verify=verify)


def _dozing(asset: str, logic: list[Any], engine: Engine, count: int) -> Trial:
    world, bosses = _woken(asset, logic, engine, count)

    def verify() -> None:
        boss = next(iter(bosses))
        is_waiting = boss.scripts()[0].seconds is not None if logic else boss.is_in("Dozing")
        expect(is_waiting, True, "whether it waits")

    return Trial(lambda _: world.tick(), _PERIOD, count, verify=verify)
