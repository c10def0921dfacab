import random

import pytest

from tests.oracle.comparison import fails
from tests.oracle.graphs import Graphs
from tests.oracle.shrinking import Budget, shrink


@pytest.mark.slow
def test_a_planted_disagreement_is_found_and_shrinks_to_what_it_takes(monkeypatch):
    monkeypatch.setattr("tests.oracle.layers.release_all_of", lambda owner, values: None)
    cases = (Graphs(random.Random(n), 3, ["leases"]).case(["machine"], ticks=6) for n in range(20))
    case = next(case for case in cases if fails(case, ["python"]))
    small = shrink(case, lambda smaller: fails(smaller, ["python"]), attempts=1000)
    assert fails(small, ["python"])
    assert (small["actors"], small["operators"]) == (1, [])
    assert len(small["ticks"]) <= 2
    assert len(str(small["asset"])) < 250 < len(str(case["asset"]))
    monkeypatch.undo()
    assert not fails(small, ["python"])


@pytest.mark.parametrize(("seconds", "ticks"), [(0, [1, 2]), (3600, [])])
def test_a_case_stays_whole_once_the_time_for_shrinking_is_used_up(seconds, ticks):
    case = {"ticks": [1, 2], "bystanders": 0, "actors": 0, "operators": [], "asset": {}}
    assert shrink(case, Budget(seconds).limited(lambda _: True), 100)["ticks"] == ticks
