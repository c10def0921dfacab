"""A graph of many states beside one of few, and the time to compile, to reload and to start."""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import tickwise as tw
from tickwise.bench.frame import Contender, Row, Table, Trial, expect, race
from tickwise.bench.growth import Size, asset_of

_TICKS = 60
_SIZES = (12, 1000)
_LAYERS = 20
_THRESHOLD = re.compile(r"(level [<>]=? [\d.]*)(\d)")
_STARTS = {
    "import numpy": "import numpy",
    "import tickwise": "import tickwise",
    "the same, and a first tick": """
import tickwise as tw
world = tw.World()
world.add(tw.loads("{tickwise: 1, layers: {main: {states: {Idle: }}}}")).spawn()
world.tick()
""",
}
# It also runs on earlier releases.
_TIME_A_COMPILE = """
import json, sys, time
import numba
import tickwise as tw
from tickwise.bench import growth, scale
logic = [growth.Throw, scale.add, scale.halve]
graph, tuned = (tw.loads(text, logic=logic) for text in json.load(sys.stdin))
world = tw.World(history=8, engine="native")
began = time.perf_counter()
actors = world.add(graph)
added = time.perf_counter() - began
actors.spawn_many(50)
began = time.perf_counter()
actors.reload(tuned)
print(added, time.perf_counter() - began)
"""


class Tally(tw.Context):
    total: float = 0.0


@tw.state
def add(tally: tw.Write[Tally], amount: float = 1.0) -> None:
    tally.total += amount


@tw.state
def halve(tally: tw.Write[Tally], above: float = 1.0) -> None:
    if tally.total > above:
        tally.total /= 2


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
    scatter = [{"from": "Start", "to": f"S{n}", "when": f"start == {n}"} for n in range(size)]
    layer = {
        "switch": "same_tick",
        "states": {"Start": {}, **states},
        "transitions": transitions + scatter,
    }
    intents = {"level": 0.5, "start": 0}
    asset = {"tickwise": 1, "intents": intents, "signals": ["poke"], "layers": {"main": layer}}
    return tw.loads(json.dumps(asset), logic=[add, halve])


def run(quick: bool) -> Iterator[Table]:
    rounds, count = (1, 10_000) if quick else (3, 100_000)
    yield race(
        f"{count:,} actors in a flat machine, native: time per actor and tick",
        [Contender(f"{size:,} states", partial(_trial, size, count)) for size in _SIZES],
        rounds,
    )
    yield from compiles()
    with tempfile.TemporaryDirectory() as folder:
        yield race(
            "A new process",
            [Contender(name, partial(_starting, code, folder)) for name, code in _STARTS.items()],
            3 * rounds,
        )


def _trial(size: int, count: int) -> Trial:
    """A first tick, which is not timed, spreads the actors evenly over the states."""
    actors = tw.World(history=8, engine="native").add(wide_graph(size))
    draw = np.random.default_rng(0)
    actors.spawn_many(count, start=draw.integers(size, size=count))
    actors.world.tick()

    def prepare(_: int) -> None:
        actors.intents.level[:] = draw.random(count)
        actors.signals.poke[:] = draw.random(count) < 0.01

    def verify() -> None:
        occupied = sum(actors.count(f"S{number}") > 0 for number in range(size))
        expect(2 * occupied >= size, True, "whether half the states are in use")

    return Trial(lambda _: actors.world.tick(), _TICKS, count, prepare, verify)


def compiles() -> Iterator[Table]:
    """Each graph gets a process and an empty cache. Its first threshold then changes."""
    titles = (
        "Compiling natively with an empty cache, in a new process",
        "A native reload of 50 actors after a number changed in the asset",
    )
    texts = {f"{size:,} states": wide_graph(size).text for size in _SIZES}
    texts[f"{_LAYERS} layers"] = json.dumps(asset_of(Size(layers=_LAYERS)))
    seconds = {}
    for name, text in texts.items():
        tuned = _THRESHOLD.sub(lambda found: f"{found[1]}{(int(found[2]) + 1) % 10}", text, 1)
        expect(tuned != text, True, "whether a number changed")
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                [sys.executable, "-c", _TIME_A_COMPILE],
                input=json.dumps([text, tuned]).encode(),
                env=os.environ | {"TICKWISE_CACHE_DIR": folder},
                capture_output=True,
                check=False,
            )
        if done.returncode:
            yield Table(titles[0], [Row("native", note="skipped: the native engine did not start")])
            return
        seconds[name] = list(map(float, done.stdout.split()))
    for title, times in zip(titles, zip(*seconds.values(), strict=True), strict=True):
        rows = [Row(n, s, ratio=s / times[0]) for n, s in zip(texts, times, strict=True)]
        yield Table(title, rows, rows[0].name)


def _starting(code: str, bytecode: str) -> Trial:
    """An installed package has its bytecode, so a first run that is not timed writes it."""
    settings = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}

    def start(_: int) -> None:
        subprocess.run([sys.executable, "-c", code], env=settings, check=True)

    start(0)
    return Trial(start, 3)
