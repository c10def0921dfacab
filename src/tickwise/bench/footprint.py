"""A guard's bytes, memory over many ticks, and the cost of spawning."""

import gc
import tracemalloc
from collections.abc import Iterator
from functools import partial

from tickwise.bench.frame import Contender, Row, Table, Trial, expect, race
from tickwise.bench.guard import workload

_GUARDS = 100


def run(quick: bool) -> Iterator[Table]:
    ticks = 200 if quick else 2_000
    rows = [Row("one guard's row", workload.population("python").row_size, "bytes")]
    rows += [_growth(engine, ticks) for engine in ("python", "native")]
    yield Table(f"Memory, with {_GUARDS} guards", rows)
    sizes = (10_000, 100_000) if quick else (10_000, 100_000, 1_000_000)
    for title, is_at_once in (("spawn_many", True), ("spawn, one by one", False)):
        counts = [size if is_at_once else size // 50 for size in sizes]
        contenders = [Contender(f"{n:,} guards", partial(_spawning, n, is_at_once)) for n in counts]
        yield race(f"{title}: time per guard", contenders, 3 if quick else 7)


def _growth(engine: workload.Engine, ticks: int) -> Row:
    """What Python and NumPy hold after `ticks` more ticks, once history is full."""
    name = f"growth in {ticks:,} ticks, {engine}"
    try:
        guards = workload.population(engine)
    except ImportError as error:
        return Row(name, note=f"skipped: {error}")
    guards.spawn_many(_GUARDS)

    def held_after(more: int) -> int:
        for _ in range(more):
            workload.feed(guards, guards.world.ticks)
            guards.world.tick()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    # Compiling, which the first tick may do, is very slow while it is traced.
    held_after(1)
    tracemalloc.start()
    try:
        before = held_after(300)
        return Row(name, held_after(ticks) - before, "bytes")
    finally:
        tracemalloc.stop()


def _spawning(count: int, is_at_once: bool) -> Trial:
    guards = workload.population("python")

    def spawn(_: int) -> None:
        if is_at_once:
            guards.spawn_many(count)
        else:
            for _ in range(count):
                guards.spawn()

    return Trial(spawn, units=count, verify=lambda: expect(len(guards), count, "the count"))
