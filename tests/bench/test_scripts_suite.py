import pytest

from tickwise.bench import scripts
from tickwise.bench.frame import WrongAnswerError


@pytest.mark.slow
def test_the_script_the_states_and_the_generators_fire_the_same_shots():
    """A race raises if any boss ends with other shots than the pattern's list of ticks gives."""
    table = scripts.compare("python", 200, rounds=1)
    assert [row.ratio > 0 for row in table.rows] == [True] * 4
    assert scripts.waiting("python", 20, rounds=1)[scripts.SCRIPT].ratio > 0


def test_states_that_are_one_tick_late_are_a_wrong_answer(monkeypatch):
    monkeypatch.setattr(scripts, "_BARRAGE", scripts._BARRAGE.replace("500ms", "510ms"))
    with pytest.raises(WrongAnswerError, match="states by hand"):
        scripts.compare("python", 50, rounds=1)
