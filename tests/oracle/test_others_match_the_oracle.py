"""Actors that see each other, mixed into seeded graphs that have every other feature."""

import random

import pytest

from tests.engine.ways import through_the_sieve
from tests.oracle.comparison import check
from tests.oracle.graphs import FEATURES, Graphs
from tests.oracle.others import add_others

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")


def case_of(seed, size=4, **options):
    source = random.Random(seed)
    graphs = Graphs(source, size, [feature for feature in FEATURES if source.random() < 0.4])
    kinds = source.choices(["machine", "tree"], k=2)
    return add_others(graphs.case(kinds, **options), graphs)


@pytest.mark.parametrize("seed", range(8))
def test_python_engine(seed):
    check(case_of(seed, count=4, ticks=16), ["python"])


@pytest.mark.slow
@through_the_sieve()
def test_python_engine_with_enough_actors_to_sift():
    check(case_of(9, count=2, ticks=8, bystanders=700), ["python"])


def test_both_engines_with_enough_actors_for_a_grid():
    check(case_of(5, size=3, count=20, ticks=15), ["python", "native"])
