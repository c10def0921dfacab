"""Both engines against the oracle, on seeded graphs. A failure is shown on a shrunken case."""

import random

import pytest

from tests.engine.ways import through_the_sieve
from tests.oracle.comparison import check
from tests.oracle.graphs import FEATURES, Graphs
from tests.oracle.value_graphs import Values

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")


def case_of(seed, size=6, layers=3, first=None, **options):
    """Seeds in a row have every mix of the features, since each changes the step."""
    source = random.Random(seed)
    features = [feature for bit, feature in enumerate(FEATURES) if seed >> bit & 1]
    kinds = source.choices(["machine", "tree"], k=source.randint(1, layers))
    return Graphs(source, size, features).case([first or kinds[0], *kinds[1:]], **options)


@pytest.mark.parametrize(
    "seed", [*range(24), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(24, 128))]
)
def test_python_engine(seed):
    check(case_of(seed, count=3, ticks=20), ["python"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200, 232))
@through_the_sieve()
def test_python_engine_with_enough_actors_to_sift(seed):
    check(case_of(seed, size=4, first="machine", count=2, bystanders=700), ["python"])


# Seed 306 is left out only because it takes as long to compile as four others.
@pytest.mark.parametrize("seed", [304, 305, *range(307, 314)])
def test_both_engines(seed):
    check(case_of(seed, size=3, layers=2, count=6, ticks=40), ["python", "native"])


@pytest.mark.parametrize(
    ("seed", "bystanders", "engines"),
    [
        *(pytest.param(seed, 0, ["python"], marks=pytest.mark.slow) for seed in range(400, 424, 4)),
        pytest.param(424, 700, ["python"], marks=pytest.mark.slow),
        (432, 0, ["python", "native"]),
    ],
)
def test_vectors_lists_and_text_in_expressions(seed, bystanders, engines):
    case = case_of(seed, size=3, layers=2, count=3, bystanders=bystanders)
    Values(Graphs(random.Random(seed))).add_to(case["asset"])
    check(case, engines)


def test_a_machine_too_varied_to_unroll_natively():
    case = Graphs(random.Random(1), size=50).case(["machine"], count=12, ticks=40)
    check(case, ["python", "native"])
