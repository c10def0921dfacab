"""Every contender of the suite ends in the states that counting its events predicts."""

import pytest

from tests.interchange.node import WEB, needs_node
from tickwise.bench import charts
from tickwise.bench.frame import Contender, race


@pytest.mark.slow
def test_the_python_engine_and_its_rival_give_the_right_answer():
    rows = charts.compare("python", 5, 1).rows
    assert [row.name for row in rows if row.value] == [charts.STATEMACHINE, *charts.WAYS]


@needs_node
@pytest.mark.slow
def test_xstate_gives_the_right_answer_or_says_that_it_is_missing(monkeypatch, tmp_path):
    def row(folder):
        monkeypatch.chdir(folder)
        return race("", [Contender("XState", lambda: charts._xstate(5))], 1).rows[0]

    assert row(WEB.parent).value > 0
    assert "npm install xstate" in row(tmp_path).note
