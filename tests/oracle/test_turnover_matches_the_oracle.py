"""Generated graphs whose actors spawn, despawn and meet the limit of their populations."""

import json
import random

import pytest

import tickwise as tw
from tests.oracle import contests, logic, turnover
from tests.oracle.comparison import SEED, Watched, assert_same_state
from tests.oracle.graphs import Graphs

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again", "ignore:several events fed")
FOR_ONE_ACTOR = ("set", "signal", "suspend", "resume", "recover", "send")


def case_of(seed, has_contests=False):
    rng = random.Random(seed)
    features = [name for bit, name in enumerate(("events", "leases", "timers")) if seed >> bit & 1]
    case = Graphs(rng, 6, features).case([("machine", "tree")[seed >> 3 & 1]], ticks=30)
    layer = case["asset"]["layers"]["L0"]
    layer["evaluators"] = [{"logic": "breed"}]
    states = list(layer["states"].values())
    rng.choice(states[1:] or states)["despawn"] = True
    if seed & 1:
        states[0]["on_enter"] = "spawn(odd, b=a + 1)"
    if has_contests:
        contests.add_contests(case["asset"], rng)
        case["outbox"] += 2
    return case


def compare(case, engine):
    """Returns how many actors were born and how many died."""
    graph = tw.loads(json.dumps(case["asset"]), [logic, contests, turnover.breed])
    operators = [getattr(logic, name) for name in case["operators"]]
    watched = Watched(graph, operators, case, engine, max_actors=turnover.MAX_ACTORS)
    oracle = turnover.Oracle(graph, operators, SEED, 4, case["inbox"], case["outbox"])
    for population in watched.populations:
        population.on_spawn(lambda actor: watched.actors.update({actor.id: actor}))
        population.on_despawn(lambda actor: watched.actors.pop(actor.id))
    for number, tick in enumerate(case["ticks"], 1):
        living = list(oracle.actors)
        for command, *arguments in tick["commands"] if living else ():
            if command in FOR_ONE_ACTOR:
                arguments[0] = living[arguments[0] * number % len(living)]
            for each in (oracle, watched):
                getattr(each, command)(*arguments)
        assert watched.tick(tick["dt"]) == oracle.tick(tick["dt"]), f"in tick {number}"
        for population, actors in zip(watched.populations, oracle.populations, strict=True):
            assert population.ids.tolist() == [actor.id for actor in actors], f"in tick {number}"
        assert watched.actors.keys() == oracle.actors.keys()
        for actor in watched.actors.values():
            assert_same_state(actor, oracle.actors[actor.id], f"actor {actor.id}, tick {number}")
    ever = next(oracle.ids) - 1
    return ever - 4, ever - len(oracle.actors)


def test_python_engine():
    counts = [compare(case_of(seed), "python") for seed in (0, 3, 5, 7, 8, 11, 14, 15)]
    assert min(map(sum, zip(*counts, strict=True))) > 25


@pytest.mark.parametrize("seed", [5, 8])
def test_contests(seed):
    assert min(compare(case_of(seed, has_contests=True), "python")) > 0


def test_native_engine():
    assert min(compare(case_of(5, has_contests=True), "native")) > 0
