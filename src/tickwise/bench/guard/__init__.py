"""The guard on both engines, beside hand-written Python and C and other libraries."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from tickwise.bench.frame import Contender, Table, Trial, race
from tickwise.bench.guard import peers, workload
from tickwise.bench.guard.by_hand import Guard, tick_guards

_FRAMES_A_STEP = 60
_FRAME_STEPS = 100


def run(quick: bool) -> Iterator[Table]:
    rounds = 1 if quick else 5
    yield _race(1_000, 600, rounds, _in_plain_python if quick else _beside_the_fastest)
    yield _race(100_000, 200, rounds, _compiled)
    if not quick:
        yield _race(1_000_000, 60, 3, _compiled)
    yield _race(4 if quick else 50, 600, 1 if quick else 2, _beside_libraries)
    yield race(
        "One guard, a whole frame: set its input, tick, and read its state and x",
        [
            Contender("if/elif by hand", _frames_by_hand),
            Contender("Tickwise, python", partial(_frames_on, "python")),
            Contender("Tickwise, native", partial(_frames_on, "native")),
        ],
        3 * rounds,
    )


def _race(
    count: int, ticks: int, rounds: int, field: Callable[[int, int], list[Contender]]
) -> Table:
    title = f"{count:,} guards for {ticks} ticks: time per guard and tick"
    return race(title, field(count, ticks), rounds)


def _tickwise(engine: workload.Engine, count: int, ticks: int, threads: int = 1) -> Contender:
    name = f"Tickwise, {engine}" + (f", {threads} threads" if threads > 1 else "")
    return Contender(name, partial(workload.on_tickwise, engine, threads, count, ticks))


def _in_plain_python(count: int, ticks: int) -> list[Contender]:
    def by_hand() -> Trial:
        return workload.in_python([Guard() for _ in range(count)], tick_guards, ticks)

    return [
        Contender("if/elif by hand", by_hand),
        _tickwise("python", count, ticks),
        _tickwise("native", count, ticks),
    ]


def _compiled(count: int, ticks: int) -> list[Contender]:
    threads = sorted({1, min(os.cpu_count() or 1, 8)})
    return [
        Contender("C by hand", partial(workload.in_c, count, ticks)),
        *(_tickwise("native", count, ticks, each) for each in threads),
    ]


def _beside_the_fastest(count: int, ticks: int) -> list[Contender]:
    """The other libraries would take minutes over this many guards."""
    return _beside_libraries(count, ticks)[:4]


def _beside_libraries(count: int, ticks: int) -> list[Contender]:
    def start(library: peers.Library) -> Trial:
        return workload.in_python(peers.guards_of(library, count), peers.tick_peers, ticks)

    return [
        *_in_plain_python(count, ticks),
        *(Contender(name, partial(start, library)) for name, library in peers.LIBRARIES),
    ]


def _frames(frame: Callable[[float, bool, bool], tuple[object, float]]) -> Trial:
    """Frames are timed in batches, because one is not much longer than reading the clock."""
    ticks, last = _FRAME_STEPS * _FRAMES_A_STEP, [0.0]
    given = [tuple(each[0] for each in workload.input_lists(1, tick)) for tick in range(ticks)]

    def step(number: int) -> None:
        for distance, hit, attack in given[number * _FRAMES_A_STEP : (number + 1) * _FRAMES_A_STEP]:
            _, last[0] = frame(distance, hit, attack)

    return Trial(step, _FRAME_STEPS, _FRAMES_A_STEP, verify=lambda: workload.verify(last, 1, ticks))


def _frames_by_hand() -> Trial:
    guard = Guard()

    def frame(distance: float, hit: bool, attack: bool) -> tuple[object, float]:
        tick_guards(((guard, distance, hit, attack),))
        return guard.state, guard.x

    return _frames(frame)


def _frames_on(engine: workload.Engine) -> Trial:
    guard = workload.population(engine).spawn()
    world = guard.world

    def frame(distance: float, hit: bool, attack: bool) -> tuple[object, float]:
        guard.intents.distance = distance
        if hit:
            guard.signal("hit")
        if attack:
            guard.signal("attack")
        world.tick()
        return guard.state("locomotion"), guard.context.x

    return _frames(frame)
