"""An event through a chart of three regions, beside python-statemachine and XState under Node.

In each step every actor takes one event. It is the same for all, so that it can be broadcast, but
each actor has had other events before, so neighbours are in unrelated states.
"""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, UnavailableError, expect, race
from tickwise.bench.guard.workload import HISTORY, Engine

STATEMACHINE, XSTATE = "python-statemachine", "XState under Node"
SENT, TOGETHER, BULK = "actor.send", "actor.send, four in a tick", "population.send"
BROADCAST, SIGNALS = "world.broadcast", "a column of signals"
WAYS = (SENT, TOGETHER, BULK, BROADCAST, SIGNALS)
# Each region goes round its states on its own event, and `hit` moves all three at once.
_REGIONS = {
    "move": ("Idle", "Walk", "Run"),
    "duck": ("Stand", "Crouch"),
    "fire": ("Ready", "Aim", "Shoot"),
}
_EVENTS = (*_REGIONS, "hit")
_SCRIPT = ("move", "fire", "duck", "hit") * 6
# How many events of its own each actor takes first. They also warm up Node's compiler.
_OPENING = 8
_ROWS = [
    (event, state, states[(at + 1) % len(states)])
    for event, states in _REGIONS.items()
    for at, state in enumerate(states)
]


def run(quick: bool) -> Iterator[Table]:
    rounds = 1 if quick else 3
    yield compare("python", 1, rounds * 20)
    yield compare("python", 100 if quick else 1_000, rounds)
    yield compare("native", 1_000 if quick else 10_000, rounds)


def compare(engine: Engine, count: int, rounds: int) -> Table:
    rival = (STATEMACHINE, _statemachine) if engine == "python" else (XSTATE, _xstate)
    contenders = [Contender(way, partial(_ours, way, engine, count)) for way in WAYS]
    return race(
        f"An event through three regions, {engine}, actors: {count:,}: time per event",
        [Contender(rival[0], partial(rival[1], count)), *contenders],
        rounds,
    )


@cache
def _openings(count: int) -> list[list[str]]:
    drawn = np.random.default_rng(1).integers(0, len(_EVENTS), (count, _OPENING))
    return [[_EVENTS[at] for at in row] for row in drawn]


def _verify(results: Sequence[tuple[Sequence[str], int]]) -> None:
    """Each result is an actor's leaves and its shots. The answer comes from counting events."""
    for opening, (leaves, shots) in zip(_openings(len(results)), results, strict=True):
        taken = [*opening, *_SCRIPT]
        turns = {event: taken.count(event) + taken.count("hit") for event in _REGIONS}
        right = [states[turns[event] % len(states)] for event, states in _REGIONS.items()]
        expect((sorted(leaves), shots), (sorted(right), (turns["fire"] + 1) // 3))


@cache
def _graph(has_signals: bool) -> tw.Graph:
    regions: dict[str, Any] = {
        event.title(): {"states": dict.fromkeys(states)} for event, states in _REGIONS.items()
    }
    regions["Fire"]["states"]["Shoot"] = {"on_enter": "shots += 1"}
    layer = {
        "kind": "chart",
        "states": {"Alive": {"parallel": True, "states": regions}},
        "transitions": [{"from": a, "to": b, "on": [event, "hit"]} for event, a, b in _ROWS],
    }
    asset = {"tickwise": 1, "signals": _EVENTS * has_signals, "context": {"shots": 0}}
    return tw.loads(json.dumps(asset | {"layers": {"main": layer}}))


def _ours(way: str, engine: Engine, count: int) -> Trial:
    world = tw.World(history=HISTORY, engine=engine)
    population = world.add(_graph(way == SIGNALS))
    actors = list(population.spawn_many(count))
    for events in zip(*_openings(count), strict=True):
        for actor, event in zip(actors, events, strict=True):
            actor.signal(event) if way == SIGNALS else actor.send(event)
        world.tick()

    def send(event: str) -> None:
        for actor in actors:
            actor.send(event)

    def signal(event: str) -> None:
        getattr(population.signals, event)[:] = True

    ways: dict[str, Callable[[str], None]] = {
        SENT: send,
        TOGETHER: send,
        BULK: population.send,
        BROADCAST: world.broadcast,
        SIGNALS: signal,
    }
    deliver = ways[way]

    def step(number: int) -> None:
        for event in _turn(number):
            deliver(event)
            world.tick()

    def step_together(number: int) -> None:
        for event in _turn(number):
            deliver(event)
        world.tick()

    def verify() -> None:
        leaves = ([path.rpartition(".")[2] for path in actor.states()] for actor in actors)
        _verify(list(zip(leaves, population.context.shots.tolist(), strict=True)))

    return _trial(step_together if way == TOGETHER else step, count, verify)


def _turn(number: int) -> Sequence[str]:
    """A timed step has each of the events once, so that the median leaves none out."""
    return _SCRIPT[number * len(_EVENTS) :][: len(_EVENTS)]


def _trial(step: Callable[[int], object], count: int, verify: Callable[[], None]) -> Trial:
    return Trial(step, len(_SCRIPT) // len(_EVENTS), count * len(_EVENTS), verify=verify)


def _statemachine(count: int) -> Trial:
    from statemachine import State, StateChart

    class Soldier(StateChart):  # type: ignore[misc]
        shots = 0

        class Alive(State.Parallel):  # type: ignore[misc]
            class Move(State.Compound):  # type: ignore[misc]
                Idle, Walk, Run = State(initial=True), State(), State()
                Idle.to(Walk, event="move hit")
                Walk.to(Run, event="move hit")
                Run.to(Idle, event="move hit")

            class Duck(State.Compound):  # type: ignore[misc]
                Stand, Crouch = State(initial=True), State()
                Stand.to(Crouch, event="duck hit")
                Crouch.to(Stand, event="duck hit")

            class Fire(State.Compound):  # type: ignore[misc]
                Ready, Aim, Shoot = State(initial=True), State(), State(enter="count_shot")
                Ready.to(Aim, event="fire hit")
                Aim.to(Shoot, event="fire hit")
                Shoot.to(Ready, event="fire hit")

        def count_shot(self) -> None:
            self.shots += 1

    soldiers = [Soldier() for _ in range(count)]
    for soldier, opening in zip(soldiers, _openings(count), strict=True):
        for event in opening:
            soldier.send(event)

    def step(number: int) -> None:
        for event in _turn(number):
            for soldier in soldiers:
                soldier.send(event)

    def verify() -> None:
        _verify([([s.id for s in it.configuration if not s.states], it.shots) for it in soldiers])

    return _trial(step, count, verify)


def _xstate(count: int) -> Trial:
    """Node waits for each step on a pipe, which costs less than a few events do."""
    if not (node := shutil.which("node")):
        raise UnavailableError("Node is not installed")
    command = [node, str(Path(__file__).with_name("charts.cjs"))]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(**request: object) -> Any:
        assert process.stdin and process.stdout
        print(json.dumps(request), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    if not ask(rows=_ROWS, openings=_openings(count)):
        process.communicate()
        raise UnavailableError('"npm install xstate" in this folder or in its web/')

    def verify() -> None:
        results = ask()
        process.communicate()
        _verify(results)

    return _trial(lambda number: ask(events=_turn(number)), count, verify)
