"""Graphs of other shapes than the guard's: many states, and a deep hierarchy."""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np

import tickwise as tw
from tickwise.bench.frame import Contender, Row, Table, Trial, expect, race

_TICKS = 60
_SIZES = (12, 1000)
_DEPTH = 6
_TIME_A_COMPILE = """
import sys, time
from tickwise.bench.scale import wide_graph, world_of
import tickwise.engine.native.kernels
graph = wide_graph(int(sys.argv[1]))
began = time.perf_counter()
world_of(graph, "native")
print(time.perf_counter() - began)
"""


class Tally(tw.Context):
    total: float = 0.0
    depth: int = 0


@tw.state
def add(tally: tw.Write[Tally], amount: float = 1.0) -> None:
    tally.total += amount


@tw.state
def halve(tally: tw.Write[Tally], above: float = 1.0) -> None:
    if tally.total > above:
        tally.total /= 2


@tw.state
class Nest:
    def enter(self, tally: tw.Write[Tally]) -> None:
        tally.depth += 1

    def update(self, tally: tw.Write[Tally], tick: tw.Tick) -> None:
        tally.total += tick.dt

    def exit(self, tally: tw.Write[Tally]) -> None:
        tally.depth -= 1


def wide_graph(size: int) -> tw.Graph:
    """One flat layer, in which each state has its own config and one to four ways out."""
    draw = random.Random(size)
    states, transitions = {}, []
    for number in range(size):
        logic, key = draw.choice([("add", "amount"), ("halve", "above")])
        states[f"S{number}"] = {"logic": logic, "config": {key: draw.uniform(1, 9)}}
        ways: list[dict[str, Any]] = [
            {"when": f"level < {draw.uniform(0, 0.02):.4f}"},
            {"when": f"level > {draw.uniform(0.98, 1):.4f} and total > {draw.randint(0, 9)}"},
            {"on": "poke"},
        ]
        ways = [*draw.sample(ways, draw.randint(0, 3)), {"after": f"{draw.randint(200, 900)}ms"}]
        transitions += [{"from": f"S{number}", "to": f"S{draw.randrange(size)}", **w} for w in ways]
    scatter = [
        {"from": "S0", "to": f"S{number}", "when": f"start == {number}", "priority": number}
        for number in range(1, size, max(1, size // 11))
    ]
    return _graph(states, transitions + scatter)


def deep_graph() -> tw.Graph:
    """A binary hierarchy whose every state has enter, update and exit logic."""

    def nest(name: str, depth: int) -> dict[str, Any]:
        below = {f"{name}{side}": nest(f"{name}{side}", depth - 1) for side in "01" if depth}
        return {"logic": "Nest", **({"states": below} if below else {})}

    leaves = [f"N{number:0{_DEPTH - 1}b}" for number in range(2 ** (_DEPTH - 1))]
    transitions = [
        {"from": leaf, "to": leaves[(number * 7 + 3) % len(leaves)], "when": "level < 0.1"}
        for number, leaf in enumerate(leaves)
    ]
    return _graph({"N": nest("N", _DEPTH - 1)}, transitions)


def world_of(graph: tw.Graph, engine: Literal["python", "native"]) -> tw.Population:
    return tw.World(history=8, engine=engine).add(graph)


def run(quick: bool) -> Iterator[Table]:
    rounds, count = (1, 10_000) if quick else (3, 100_000)
    yield race(
        f"{count:,} actors in a flat machine, native: time per actor and tick",
        [
            Contender(f"{size:,} states", partial(_trial, wide_graph(size), "native", count))
            for size in _SIZES
        ],
        rounds,
    )
    yield _cold_compiles()
    yield race(
        f"A hierarchy {_DEPTH} deep that switches in one tick of ten: time per actor and tick",
        [
            Contender(
                "python, 1,000 actors", partial(_trial, deep_graph(), "python", 1000, _DEPTH)
            ),
            Contender(
                f"native, {count:,} actors", partial(_trial, deep_graph(), "native", count, _DEPTH)
            ),
        ],
        rounds,
    )
    yield race(
        "Starting Python and importing",
        [Contender(name, partial(_importing, name)) for name in ("numpy", "tickwise")],
        3 * rounds,
    )


def _graph(states: dict[str, Any], transitions: list[dict[str, Any]]) -> tw.Graph:
    asset = {
        "tickwise": 1,
        "intents": {"level": 0.5, "start": 0},
        "signals": ["poke"],
        "layers": {"main": {"switch": "same_tick", "states": states, "transitions": transitions}},
    }
    return tw.loads(json.dumps(asset), logic=[add, halve, Nest])


def _trial(
    graph: tw.Graph, engine: Literal["python", "native"], count: int, depth: int = 0
) -> Trial:
    actors, draw = world_of(graph, engine), np.random.default_rng(0)
    actors.spawn_many(count, start=np.arange(count) % len(graph.tables.layers[0].states))

    def prepare(_: int) -> None:
        actors.intents.level[:] = draw.random(count)
        actors.signals.poke[:] = draw.random(count) < 0.01

    def verify() -> None:
        expect(set(actors.context.depth.tolist()), {depth}, "entries less exits")

    return Trial(lambda _: actors.world.tick(), _TICKS, count, prepare, verify)


def _cold_compiles() -> Table:
    title, seconds = "Compiling natively with an empty cache, in a new process", []
    for size in _SIZES:
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                [sys.executable, "-c", _TIME_A_COMPILE, str(size)],
                env=os.environ | {"TICKWISE_CACHE_DIR": folder},
                capture_output=True,
                check=False,
            )
        if done.returncode:
            return Table(title, [Row("native", note="skipped: the native engine did not start")])
        seconds.append(float(done.stdout))
    rows = [
        Row(f"{n:,} states", s, ratio=s / seconds[0]) for n, s in zip(_SIZES, seconds, strict=True)
    ]
    return Table(title, rows, rows[0].name)


def _importing(module: str) -> Trial:
    return Trial(lambda _: subprocess.run([sys.executable, "-c", f"import {module}"], check=True))
