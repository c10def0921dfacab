"""Exploring the guard completely: a step beside a plain tick in a crowd, and memory."""

import math
from collections.abc import Iterator
from functools import partial

import tickwise as tw
from tickwise.bench.frame import Contender, Row, Table, Trial, expect, race
from tickwise.bench.guard import workload
from tickwise.demos.guards import ASSET, guard_logic
from tickwise.exploration.question import ask
from tickwise.exploration.search import Limits, Search
from tickwise.testing import explore

GOAL = "Attack"
_OPERATORS = (guard_logic.motor,)
_CROWDS: dict[workload.Engine, tuple[int, int]] = {"native": (100_000, 200), "python": (1_000, 600)}


def run(quick: bool) -> Iterator[Table]:
    for engine, crowd in _CROWDS.items():
        rounds = 1 if quick else 5 if engine == "native" else 2
        yield from compare(engine, crowd, 10 if quick and engine == "python" else 60, rounds)


def compare(
    engine: workload.Engine, crowd: tuple[int, int], hz: float, rounds: int
) -> Iterator[Table]:
    """`crowd` is the number of plain guards, and of their ticks."""
    graph, title = tw.load(ASSET, guard_logic), f"Exploring the guard at {hz:g} Hz, {engine}"
    searches = {}
    for name, goals in (("a search", ()), ("a search with a goal", (GOAL,))):
        question = ask(graph, operators=_OPERATORS, goals=goals, hz=hz)
        try:
            searches[name] = Search(question, engine, Limits(math.inf, math.inf, 1e9))
        except ImportError as error:
            yield Table(title, [Row(name, note=f"skipped: {error}")])
            return
        searches[name].run()
    plain = partial(workload.on_tickwise, engine, 1, *crowd)
    contenders = [
        Contender(f"a tick among {crowd[0]:,} guards", plain),
        *(Contender(name, partial(_trial, it, engine)) for name, it in searches.items()),
    ]
    yield race(f"{title}: time per step", contenders, rounds)
    first = searches["a search"]
    size = first.layout.size
    rows = [
        Row("situations", first.situations.count, "", note=f"in {first.steps:,} steps"),
        Row("a row", size, "bytes", ratio=1),
    ]
    for name, search in searches.items():
        each = search.bytes_used / search.situations.count
        rows.append(Row(f"a situation of {name}", each, "bytes", ratio=each / size))
    yield Table(f"{title}: memory", rows, "a row")


def _trial(done: Search, engine: workload.Engine) -> Trial:
    """Times the whole call of `explore` that asks the same as a search which has been run."""
    question, results = done.question, []

    def step(_: int) -> None:
        results.append(
            explore(
                question.graph,
                goal=[GOAL] * len(question.goals),
                operators=_OPERATORS,
                hz=question.rate.hz,
                engine=engine,
                max_seconds=3600,
            )
        )

    def verify() -> None:
        (result,) = results
        expect((result.reasons, result.findings), ((), ()), "what it fell short of and found")
        expect(result.steps, done.steps, "the number of steps")

    return Trial(step, units=done.steps, verify=verify)
