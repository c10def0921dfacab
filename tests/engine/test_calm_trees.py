"""Seeded trees in which most ticks are calm. A crowd must go on as it would row by row."""

import json
import os
import random
from contextlib import suppress

import numpy as np
import pytest

import tickwise as tw
from tests.engine.ways import by_columns, row_by_row, through_the_sieve

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")
COUNT = 360
SELECTS = ["first", "first", "sequence", "sequence", "fallback", "last", "random", "self"]


class Log(tw.Context):
    total: int = 0


class Count(tw.Memory):
    ticks: int = 0


class Nudge(tw.Event):
    amount: int = 1


class Given(tw.Intent):
    n: int = 0
    span: float = 0.3
    friend: tw.ActorId


@tw.task
def count(
    log: tw.Write[Log], own: Count, given: Given, ticks: int, fails: bool
) -> tw.Result | None:
    own.ticks += 1
    log.total = (log.total * 3 + ticks + 1 // (given.n != 399)) % 1_000_003
    if own.ticks < ticks:
        return None
    return tw.FAILED if fails else tw.SUCCEEDED


@tw.task
def nudge(given: Given, outbox: tw.Outbox) -> tw.Result | None:
    outbox.send(given.friend, Nudge(amount=given.n))
    return tw.SUCCEEDED if given.n % 2 else None


@tw.task
async def linger(log: tw.Write[Log]) -> None:
    await tw.wait(0.3)
    log.total += 7
    await tw.wait(0.2)


def tree_of(source):
    names = []

    def sometimes(chance, **keys):
        return {key: source.choice(keys[key]) for key in keys if source.random() < chance}

    def task():
        config = {"ticks": source.randint(1, 7), "fails": source.random() < 0.25}
        others = [
            {"logic": "nudge"},
            {"logic": "linger"},
            {"logic": "wait", "config": {"seconds": 0.4}},
        ]
        return source.choice([{"logic": "count", "config": config}] * 6 + others)

    def state(depth):
        names.append(name := f"S{len(names)}")
        is_leaf = depth == 2 or source.random() < 0.4
        tasks = [task() for _ in range(source.choice([0, 1, 1, 1, 2] if is_leaf else [0, 0, 0, 1]))]
        made = {"tasks": [each | sometimes(0.1, background=[True]) for each in tasks]}
        made |= sometimes(0.3, duration=[0.2, 0.55, 0.9, 0.9, "span"])
        made |= sometimes(
            0.08,
            complete=["all"],
            require=["n > 100"],
            cooldown=[0.5],
            repeat=[2, True],
            retry=[2],
            on_enter=["total += 11"],
            on_update=[f"total += int(seconds({name}) * 10)"],
            on_exit=["total += 13", "emit(Nudge(amount=2))", "signal(own)"],
        )
        if not is_leaf:
            made["select"] = source.choice(SELECTS)
            made["states"] = dict(state(depth + 1) for _ in range(source.randint(1, 3)))
            if made["select"] not in ("sequence", "self"):
                made |= sometimes(0.3, reselect=[0.35, 0.35, 0, "span"])
        return name, made

    def transition():
        trigger = source.choice([
            {"on": "succeeded"}, {"on": "succeeded"}, {"on": "failed"}, {"on": "completed"},
            {"on": "poked"}, {"on": "own"}, {"on": "poked", "buffer": 0.3}, {"when": "n < 20"},
            {"when": "push > 300"}, {"when": "n < 150", "for": 0.2}, {"after": 0.45},
            {"after": "span"}, {"when": "seconds > 0.3 and n > 200"}, {"when": "total % 9 == 0"},
            {"when": "random() < 0.1"}, {"when": "n < 200 and total > 900000"},
        ])  # fmt: skip
        ends = {"from": source.choice([*names, "any"]), "to": source.choice(names)}
        return ends | trigger | sometimes(0.1, delay=[0.25], priority=[1], do=["total += 17"])

    states = dict(state(0) for _ in range(source.randint(1, 3)))
    transitions = [transition() for _ in range(source.randint(0, 5))]
    switch = source.choice(["same_tick", "next_tick"])
    return {"kind": "tree", "switch": switch, "states": states, "transitions": transitions}


def graph_of(seed):
    """The first of this seed's assets that compiles."""
    source = random.Random(seed)
    for _ in range(100):
        layers = {"mind": tree_of(source)}
        if source.random() < 0.25:
            flips = [
                {"from": "A", "to": "B", "on": "poked"},
                {"from": "B", "to": "A", "after": 0.3},
            ]
            layers["body"] = {"states": {"A": {}, "B": {}}, "transitions": flips}
        asset = {
            "tickwise": 1,
            "intents": {"n": 0, "push": {"type": "int", "default": 0, "reduce": "sum"}},
            "signals": ["poked", "own"],
            "events": [
                {"event": "Nudge", "signal": "poked"},
                {"event": "Nudge", "intent": "push", "field": "amount"},
            ],
            "layers": layers,
        }
        with suppress(tw.CompileError):
            return tw.loads(json.dumps(asset), [Given, Log, Nudge, count, nudge, linger])
    raise AssertionError("no asset compiles")


def checksums(graph, engine="python"):
    world = tw.World(hz=10, engine=engine, history=0)
    crowd = world.add(graph)
    crowd.on_fault(lambda actor, fault: None)
    crowd.spawn_many(COUNT)
    if "friend" in dir(crowd.intents):
        crowd.intents.friend = np.roll(crowd.ids, 1)
    source, found = np.random.default_rng(0), []
    for tick in range(25):
        # The rows move to more room, and then become fewer, and then change but not in number.
        if tick in (15, 20):
            crowd[0].despawn()
        if tick in (10, 20):
            crowd.spawn()
        crowd.intents.n = source.integers(0, 400, len(crowd))
        crowd.signals.poked = source.random(len(crowd)) < 0.03
        world.tick()
        found.append(world.checksum())
    return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("TICKWISE_CROWD_SEEDS", "16"))))
def test_the_sieve_and_columns_change_nothing(seed):
    graph = graph_of(seed)
    with row_by_row():
        expected = checksums(graph)
    for way in (through_the_sieve, by_columns):
        with way():
            assert checksums(graph) == expected, way.__name__


def test_native_gates_change_nothing():
    graph = graph_of(0)
    assert checksums(graph, "native") == checksums(graph)
