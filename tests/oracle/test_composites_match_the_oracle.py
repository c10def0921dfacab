"""Trees that are rich in sequences, fallbacks, `repeat`, `retry` and `reselect`."""

import random

import pytest

from tests.oracle.comparison import check
from tests.oracle.graphs import Graphs

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")


def case_of(seed, size, **options):
    others = [name for bit, name in enumerate(("stack", "timers", "leases")) if seed >> bit & 1]
    return Graphs(random.Random(seed), size, ["composites", *others]).case(["tree"], **options)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 48))]
)
def test_python_engine(seed):
    check(case_of(seed, size=9, count=3, ticks=30), ["python"])


def test_both_engines():
    check(case_of(3, size=6, count=6, ticks=40), ["python", "native"])
