"""A crowd goes through the sieve, and one that nobody listens to skips entries that do nothing."""

import json
import os
import random

import pytest

from tests.engine.ways import by_columns, through_the_sieve
from tests.oracle import logic
from tests.oracle.comparison import Watched, check, compiled
from tests.oracle.graphs import FEATURES, Graphs

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")
SEEDS = range(int(os.environ.get("TICKWISE_CROWD_SEEDS", "12")))


class Unheard(Watched):
    def listen(self, population):
        population.on_fault(lambda actor, fault: None)


def case_of(seed, **options):
    source = random.Random(seed)
    features = [each for each in (*FEATURES, "scripts") if source.random() < 0.4]
    kinds = source.choice(
        [["tree"], ["tree"], ["tree", "machine"], ["machine", "tree"], ["machine"]]
    )
    return Graphs(source, source.randint(2, 7), features).case(kinds, **options)


def compare_with_a_listened_world(case, engine):
    graph = compiled(json.dumps(case["asset"]))
    operators = [getattr(logic, name) for name in case["operators"]]
    worlds = Watched(graph, operators, case, "python"), Unheard(graph, operators, case, engine)
    for number, tick in enumerate(case["ticks"], 1):
        for each in worlds:
            for command, *arguments in tick["commands"]:
                getattr(each, command)(*arguments)
            each.tick(tick["dt"])
        assert len({each.world.checksum() for each in worlds}) == 1, f"in tick {number}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_python_engine(seed):
    case = case_of(seed, count=4, bystanders=800)
    with through_the_sieve():
        check(case, ["python"])
        compare_with_a_listened_world(case, "python")


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_python_engine_by_columns(seed):
    case = case_of(seed, count=4, bystanders=400)
    with by_columns():
        check(case, ["python"])
        compare_with_a_listened_world(case, "python")


def test_native_engine():
    compare_with_a_listened_world(case_of(1, count=8, ticks=40), "native")
