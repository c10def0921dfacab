import pytest

from tickwise.bench import flocking
from tickwise.bench.frame import WrongAnswerError


@pytest.mark.slow
@pytest.mark.native
def test_every_flock_moves_by_the_rules():
    """A race raises if a contender's last tick differs from a look at every bird."""
    rows = [*flocking.beside_mesa(50, rounds=1).rows, *flocking.beside_c(50, rounds=1).rows]
    assert [row.ratio > 0 for row in rows] == [True] * 6


def test_a_flock_with_other_rules_is_a_wrong_answer(monkeypatch):
    monkeypatch.setattr("tickwise.bench.flocking_rules.COHERE", 0.04)
    with pytest.raises(WrongAnswerError, match="C by hand"):
        flocking.beside_c(50, rounds=1)
