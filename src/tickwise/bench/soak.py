"""A million ticks of an eventful game: memory must stay flat, and late ticks as quick as early."""

import gc
import sys
from collections.abc import Callable, Iterator
from functools import partial

from tickwise.bench.camp import Camp, camp_graph
from tickwise.bench.frame import Contender, Row, Table, Trial, expect, race
from tickwise.bench.gauges import cpu_seconds, resident_bytes
from tickwise.bench.guard.workload import Engine

_LAPS = 10
# In each lap. The first must fill the compiler's cache of graphs.
_EDITIONS = 150


def run(quick: bool) -> Iterator[Table]:
    engines: tuple[Engine, ...] = ("python", "native")
    lap, endings = 500 if quick else 100_000, []
    for engine in engines:
        try:
            # So that no lap includes compiling.
            Camp(engine).campers.reload(camp_graph(1))
        except ImportError as error:
            yield Table("Soak", [Row(engine, note=f"skipped: {error}")])
            continue
        camp = Camp(engine, reload_every=199 if quick else 4_999)
        rows = _laps("ticks", partial(_play, camp, lap), lap, _LAPS)
        done = ", ".join(f"{total:,} {kind}" for kind, total in camp.done.items())
        yield Table(f"{done}, {engine}: a tick, and memory after each lap", rows)
        endings.append((camp.world.checksum(), dict(camp.done)))
        expect(endings[-1], endings[0], f"the end of the game on the {engine} engine")
        yield _old_beside_new(camp, 100 if quick else 2_000)
        worlds = 3 if quick else 50
        rows = _laps("worlds", partial(_drop_worlds, engine, worlds), worlds, 4)
        yield Table(f"Making, playing and dropping a world, {engine}", rows)
    editions = 3 if quick else _EDITIONS
    rows = _laps("graphs", partial(_edit, Camp("python"), editions), editions, 4)
    yield Table("Loading a new graph, reloading it and playing on, python", rows)


def _laps(what: str, play: Callable[[int], None], units: int, laps: int) -> list[Row]:
    """For each lap, the processor time of one unit, and the memory that is held afterwards."""
    figures = []
    for lap in range(laps):
        began = cpu_seconds()
        play(lap)
        seconds = (cpu_seconds() - began) / units
        gc.collect()
        figures.append((seconds, sys.getallocatedblocks(), resident_bytes()))
    return [
        Row(
            f"to {number * units:,} {what}",
            seconds,
            ratio=seconds / figures[0][0],
            note=f"{blocks:,} allocations" + (f", {held / 1e6:.1f} MB resident" if held else ""),
        )
        for number, (seconds, blocks, held) in enumerate(figures, 1)
    ]


def _play(camp: Camp, ticks: int, lap: int) -> None:
    # A reload builds the population afresh, which would hide a leak inside the old one.
    if lap == _LAPS // 2:
        camp.reload_every = 0
    camp.play(ticks)


def _old_beside_new(old: Camp, ticks: int) -> Table:
    """Laps are minutes apart, so they also show the machine's moods. These two take turns."""

    def trial(camp: Camp) -> Trial:
        return Trial(lambda _: camp.play(ticks), units=ticks)

    engine = old.world.engine
    contenders = [
        Contender("a new world", lambda: trial(Camp(engine))),
        Contender(f"one that is {old.done['ticks']:,} ticks old", partial(trial, old)),
    ]
    return race(f"A tick, {engine}", contenders, 5)


def _drop_worlds(engine: Engine, count: int, _: int) -> None:
    for _ in range(count):
        Camp(engine).play(60)


def _edit(camp: Camp, count: int, lap: int) -> None:
    for edition in range(lap * count, (lap + 1) * count):
        camp.campers.reload(camp_graph(edition))
        camp.play(60)
