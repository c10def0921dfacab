"""Large crowds skip the transitions that cannot fire. None that can may be missed."""

import itertools
import json
import math

import numpy as np
import pytest

import tickwise as tw
from tests.engine.ways import through_the_sieve
from tests.runtime.kit import moves, populate, run

SIGNS = ["<", "<=", ">", ">=", "==", "!="]
CONDITIONS = [
    *(f"{name} {sign} {bound}" for sign in SIGNS for name in "fn" for bound in (2, -2.5)),
    *(f"2 {sign} thin" for sign in SIGNS),
    "thin > 0.1", "flag", "not flag", "flag == False", "f < n", "f > 1 and n < 3", "f > 2 or flag",
    "1 < f <= 2", "n > 9007199254740992", "f * 2 > 4", "seconds > 0.2", "0.2 <= seconds and flag",
    "seconds > f", "seconds < 0.15", "progress >= 0.5", "progress > 0.5 and n == 2",
]  # fmt: skip
FLOATS = [-math.inf, -2.5, 0.1, 0.25, math.nextafter(2, 0), 2.0, math.nextafter(2, 3), math.nan]
WHOLES = [-3, -2, 2, 3, 2**53 + 1]
A_TO_B = "layers: {main: {states: {A: , B: }, transitions: [{from: A, to: B, %s}]}}"


class Given(tw.Intent):
    f: float = 0.0
    n: int = 0
    thin: np.float32 = np.float32(0)
    flag: bool = False
    start: int = 0


@pytest.fixture(autouse=True)
def sieve():
    with through_the_sieve():
        yield


def holds(condition, f, n, flag, tick):
    values = {"f": f, "n": n, "thin": float(np.float32(f)), "flag": flag}
    return eval(condition, {"seconds": tick / 10, "progress": tick / 4, **values})


def test_each_transition_fires_in_the_first_tick_that_its_condition_holds(engine):
    numbered = list(enumerate(CONDITIONS))
    layer = {
        "states": {"Start": {}, "Done": {}} | {f"S{n}": {"duration": 0.4} for n, _ in numbered},
        "transitions": [
            *({"from": "Start", "to": f"S{n}", "when": f"start == {n}"} for n, _ in numbered),
            *({"from": f"S{n}", "to": "Done", "when": condition} for n, condition in numbered),
        ],
    }
    asset = json.dumps({"tickwise": 1, "layers": {"main": layer}})
    world = tw.World(hz=10, engine=engine, history=0)
    crowd = world.add(tw.loads(asset, logic=[Given]))
    cases = list(itertools.product(range(len(CONDITIONS)), FLOATS, WHOLES, (False, True)))
    crowd.spawn_many(len(cases))
    given = crowd.intents
    given.start[:], given.f[:], given.n[:], given.flag[:] = zip(*cases, strict=True)
    given.thin[:] = given.f
    world.tick()
    done = set()
    for tick in range(1, 5):
        world.tick()
        done |= {n for n, (s, *rest) in enumerate(cases) if holds(CONDITIONS[s], *rest, tick)}
        assert {n for n, actor in enumerate(crowd) if actor.state() == "Done"} == done


@pytest.mark.parametrize("other", ["f", "thin", "9007199254740992.0", "-9007199254740992.0"])
def test_a_python_crowd_compares_a_huge_int_with_a_float_exactly(other):
    cases = [(side * 2.0**53, side * (2**53 + step)) for side in (1, -1) for step in (-1, 0, 1)]
    f, n = (np.repeat(column, 40) for column in zip(*cases, strict=True))
    for sign, form in itertools.product(SIGNS, ("n {} {}", "not ({1} {0} n or flag)")):
        condition = form.format(sign, other)
        world, crowd = populate(A_TO_B % f"when: {condition}", [Given], history=0)
        crowd.spawn_many(len(n), f=f, thin=f, n=n)
        world.tick()
        expected = [holds(condition, *case, False, 1) for case in cases]
        assert crowd.is_in("B")[::40].tolist() == expected, condition


class Cues(tw.Signals):
    hit: bool = False
    seen: bool = False
    own: bool = False


def test_signals_windows_and_the_layers_own_writes_get_through(engine):
    """Each leaf has one way to `Done`, or two of a kind, and the tick in which it takes it."""
    ways = {
        "Either": ({}, [{"on": ["hit", "seen"]}], 3),
        "After": ({}, [{"after": "0.2s"}], 2),
        "Sooner": ({}, [{"after": "0.4s"}, {"after": "0.1s"}, {"after": "0.3s"}], 1),
        "Window": ({}, [{"window": {"seconds": [0.25, 0.26]}}], 3),
        "Lower": ({}, [{"when": "n >= 9"}, {"when": "n >= 2"}, {"when": "n >= 7"}], 2),
        "Higher": ({}, [{"when": "f <= -9"}, {"when": "f <= -3"}, {"when": "f <= -7"}], 3),
        "Counts": ({"on_update": "count += 1"}, [{"when": "count >= 2"}], 2),
        "Raises": ({"on_update": "signal(own)"}, [{"on": "own"}], 1),
        "Long": ({"duration": 0.8}, [], 4),
        "Short": ({"duration": 0.4}, [], 2),
    }
    transitions = [
        *({"from": "Start", "to": name, "when": f"start == {n}"} for n, name in enumerate(ways)),
        *({"from": name, "to": "Done", **way} for name in ways for way in ways[name][1]),
        {"from": ["Long", "Short"], "to": "Done", "window": {"progress": [0.5, 0.6]}},
    ]
    states = {"Start": {}, "Done": {}} | {name: state for name, (state, _, _) in ways.items()}
    layers = {"main": {"states": states, "transitions": transitions}}
    asset = json.dumps({"tickwise": 1, "context": {"count": 0}, "layers": layers})
    world = tw.World(hz=10, engine=engine, history=0)
    crowd = world.add(tw.loads(asset, logic=[Given, Cues]))
    crowd.spawn_many(50 * len(ways), start=np.tile(np.arange(len(ways)), 50))
    world.tick()
    for tick in range(1, 5):
        crowd.intents.n, crowd.intents.f, crowd.signals.seen = tick, -tick, tick == 3
        world.tick()
        done = {name for name, actor in zip(ways, crowd, strict=False) if actor.is_in("Done")}
        assert done == {name for name, (_, _, due) in ways.items() if due <= tick}


def test_a_condition_that_raises_is_not_skipped_for_a_later_one(engine):
    text = """
    intents: {n: 0, far: 0.0}
    layers:
      main: {states: {A: , B: }, transitions: [{from: A, to: B, when: 1 // n > 0 and far > 1}]}
    """
    world, crowd = populate(text, engine=engine)
    crowd.spawn_many(200)
    crowd.intents.n[1:] = 1
    crowd.on_fault(lambda actor, fault: None)
    world.tick()
    assert [actor.id for actor in crowd if actor.fault] == [1]


def test_a_crowd_matches_lone_actors_and_a_late_listener_hears_entries(engine):
    text = """
    layers:
      main:
        states: {A: , G: {states: {B: }}}
        transitions: [{from: A, to: B, after: 0.2s}, {from: B, to: A, after: 0.2s}]
    """
    (quiet, crowd), (loud, other) = (populate(text, engine=engine, hz=10) for _ in range(2))
    crowd.spawn_many(200)
    other.spawn_many(200)
    moves(other)
    for _ in range(6):
        quiet.tick()
        loud.tick()
        assert quiet.checksum() == loud.checksum()
    heard = moves(crowd)
    run(quiet, 1)
    assert heard == ["+G", "+G.B"] * 200


class Weights(tw.Operation):
    heavy: float = 0.0


class Index(tw.Context):
    total: float = 0.0


@tw.state
def weigh(weights: Weights) -> None:
    weights.heavy = 2.0


@tw.operator
def add_up(weights: Weights, index: tw.Write[Index]) -> None:
    index.total += weights.heavy


def test_a_block_may_have_a_name_that_the_step_uses(engine):
    text = """
    layers:
      first: {states: {A: {logic: weigh}}}
      second: {kind: tree, states: {P: {select: utility, states: {B: {score: 1}, C: {score: 2}}}}}
    """
    world, crowd = populate(text, [weigh], engine, [add_up])
    crowd.spawn_many(100)
    run(world, 2)
    assert set(crowd.context.total) == {4.0}
    assert crowd.count("C") == 100
