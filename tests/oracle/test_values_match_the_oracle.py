"""Vectors, records, lists and text, mixed into seeded graphs that have every other feature."""

import random

import pytest

from tests.engine.ways import through_the_sieve
from tests.oracle.comparison import check
from tests.oracle.graphs import FEATURES, Graphs
from tests.oracle.values import add_values

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")


def case_of(seed, size=5, **options):
    source = random.Random(seed)
    graphs = Graphs(source, size, [feature for feature in FEATURES if source.random() < 0.4])
    kinds = source.choices(["machine", "tree"], k=2)
    return add_values(graphs.case(kinds, **options), graphs)


@pytest.mark.parametrize("seed", range(12))
def test_python_engine(seed):
    check(case_of(seed, count=3, ticks=20), ["python"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", [20])
@through_the_sieve()
def test_python_engine_with_enough_actors_to_sift(seed):
    check(case_of(seed, size=4, count=2, bystanders=700), ["python"])


def test_both_engines():
    check(case_of(5, size=3, count=3, ticks=30), ["python", "native"])
