"""Runs many seeded worlds, here or on an executor, and adds up what they did."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from tickwise.api.actor import Actor
from tickwise.api.population import Population
from tickwise.api.world import World
from tickwise.data.diagnostics import printable
from tickwise.sim.rate import whole_number
from tickwise.storage.faults import Fault
from tickwise.testing.coverage import Coverage, missed, summary

_MOST_FAULTS_SHOWN = 5


class SweepFault(NamedTuple):
    """The same seed gives the same fault again."""

    seed: int
    population: str
    actor: int
    tick: int
    message: str
    traceback: str


@dataclass(frozen=True)
class Tally:
    """One population over all the runs. States and transitions are named as in `Coverage`."""

    # The seconds that its actors spent in the world, and in each state, added up.
    actor_seconds: float
    seconds: Mapping[str, float]
    # In how many runs each state was reached, and how often each transition fired.
    states: Mapping[str, int]
    transitions: Mapping[str, int]

    @property
    def missed_states(self) -> list[str]:
        return missed(self.states)

    @property
    def missed_transitions(self) -> list[str]:
        return missed(self.transitions)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.actor_seconds + other.actor_seconds,
            _added(self.seconds, other.seconds),
            _added(self.states, other.states),
            _added(self.transitions, other.transitions),
        )


@dataclass(frozen=True)
class SweepReport:
    """It is the same whichever executor made it. `checksums` and `results` are by seed."""

    populations: Mapping[str, Tally]
    faults: tuple[SweepFault, ...]
    checksums: Mapping[int, str]
    results: Mapping[int, Any]

    def __str__(self) -> str:
        lines = [f"runs: {len(self.checksums):,}, faults: {len(self.faults):,}"]
        for name, tally in self.populations.items():
            lines += ["", *_describe(name, tally)]
        lines += [""] * bool(self.faults)
        lines += [
            f"seed {f.seed}: {f.population} #{f.actor} faulted in tick {f.tick}: {f.message}"
            for f in self.faults[:_MOST_FAULTS_SHOWN]
        ]
        if (unlisted := len(self.faults) - _MOST_FAULTS_SHOWN) > 0:
            lines.append(f"and {unlisted:,} more")
        return "\n".join(map(printable, lines))


def sweep(
    make: Callable[[int], World],
    seeds: int | Iterable[int],
    ticks: int = 600,
    play: Callable[[World], object] | None = None,
    *,
    measure: Callable[[World], object] | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> SweepReport:
    """Run `make(seed)` for `ticks` ticks for each seed, or each of the first so many.

    `play(world)` gives the input before each tick, and `measure(world)` a run's result. For
    processes they must all pickle. Any exception but an actor's fault ends the sweep.
    """
    given = seeds if isinstance(seeds, Iterable) else range(whole_number("seeds", seeds, 1))
    listed = [whole_number("a seed", seed, -(1 << 63)) for seed in given]
    if not listed or len(set(listed)) < len(listed):
        raise ValueError("a sweep needs at least one seed, and none of them twice")
    if executor is not None and hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    run = partial(_run, make, whole_number("ticks", ticks, 0), play, measure)
    with _progress_bar(len(listed), progress) as advance:
        reports = _run_all(run, listed, executor, advance)
    populations: dict[str, Tally] = {}
    for report in reports:
        for name, tally in report.populations.items():
            populations[name] = populations[name] + tally if name in populations else tally
    return SweepReport(
        populations,
        tuple(fault for report in reports for fault in report.faults),
        {seed: checksum for report in reports for seed, checksum in report.checksums.items()},
        {seed: result for report in reports for seed, result in report.results.items()},
    )


def _run_all(
    run: Callable[[int], SweepReport],
    seeds: list[int],
    executor: Executor | None,
    advance: Callable[[], None],
) -> list[SweepReport]:
    if executor is None:
        reports = []
        for seed in seeds:
            reports.append(run(seed))
            advance()
        return reports
    futures = [executor.submit(run, seed) for seed in seeds]
    try:
        for future in as_completed(futures):
            future.result()
            advance()
    finally:
        for future in futures:
            future.cancel()
    return [future.result() for future in futures]


def _run(
    make: Callable[[int], World],
    ticks: int,
    play: Callable[[World], object] | None,
    measure: Callable[[World], object] | None,
    seed: int,
) -> SweepReport:
    try:
        world = make(seed)
        if not isinstance(world, World):
            raise TypeError(f"make(seed) must return a tw.World, not {world!r}")
        faults: list[SweepFault] = []
        counters: dict[str, _Counter] = {}
        for _ in range(ticks):
            if play:
                play(world)
            for name in world.populations.keys() - counters.keys():
                counters[name] = _Counter(world.population(name), seed, faults)
            world.tick()
            for counter in counters.values():
                counter.count()
        tallies = {name: counters[name].tally() for name in world.populations if name in counters}
        checksums = {seed: world.checksum()}
        return SweepReport(
            tallies, tuple(faults), checksums, {seed: measure(world)} if measure else {}
        )
    except Exception as error:
        error.add_note(f"This was in the run with seed {seed}.")
        raise


class _Counter:
    """A tick's time goes to the states that the tick ends in."""

    def __init__(self, population: Population, seed: int, faults: list[SweepFault]) -> None:
        self._population = population
        self._coverage = Coverage(population)
        self._actor_ticks = 0
        self._ticks = {layer.name: Counter[str]() for layer in population.graph.tables.layers}

        @population.on_fault
        def note(actor: Actor, fault: Fault) -> None:
            where = (seed, population.name, actor.id, fault.tick)
            faults.append(SweepFault(*where, fault.message, fault.traceback))

    def count(self) -> None:
        self._actor_ticks += len(self._population)
        for layer, ticks in self._ticks.items():
            ticks.update(self._population.counts(layer))

    def tally(self) -> Tally:
        hz, states = self._population.world.hz, self._coverage.states
        totals = Counter[str]()
        for layer, ticks in self._ticks.items():
            prefix = f"{layer}: " if len(self._ticks) > 1 else ""
            for path, count in ticks.items():
                while path:
                    totals[prefix + path] += count
                    path = path.rpartition(".")[0]
        seconds = {name: totals[name] / hz for name in states}
        reached = {name: int(is_reached) for name, is_reached in states.items()}
        return Tally(self._actor_ticks / hz, seconds, reached, self._coverage.transitions)


@contextmanager
def _progress_bar(total: int, is_wanted: bool) -> Iterator[Callable[[], None]]:
    if not is_wanted:
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(), "runs", TimeRemainingColumn())
    # No thread redraws it, since a process pool may fork meanwhile.
    bar = Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, redirect_stdout=False
    )
    task = bar.add_task("runs", total=total)
    with bar:
        yield lambda: bar.update(task, advance=1, refresh=True)


def _describe(name: str, tally: Tally) -> Iterator[str]:
    totals, *omissions = summary(tally.states, tally.transitions)
    yield f"{name}: {totals}"
    for state, seconds in tally.seconds.items():
        share = seconds / tally.actor_seconds if tally.actor_seconds else 0.0
        yield f"  {share:6.1%} {seconds:12,.1f}s  {state}"
    yield from omissions


def _added(one: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
    return {name: one.get(name, 0) + other.get(name, 0) for name in {**one, **other}}
