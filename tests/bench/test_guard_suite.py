import importlib
from functools import partial

import pytest

from tests.cli.support import tickwise
from tickwise.bench.frame import Contender, Trial, UnavailableError, WrongAnswerError, race
from tickwise.bench.guard import peers, workload
from tickwise.bench.guard.by_hand import Guard, tick_guards


def finish(trial):
    """Runs a trial, which raises unless it ends with the right answer."""
    return race("", [Contender("rival", lambda: trial)], 1)["rival"]


def test_python_by_hand_gives_the_known_answer():
    guards = [Guard() for _ in range(50)]
    finish(workload.in_python(guards, tick_guards, 600))
    assert sum(guard.x for guard in guards) == pytest.approx(372.554167, abs=1e-6)


def test_c_by_hand_gives_the_known_answer():
    try:
        assert finish(workload.in_c(1000, 600)).ratio == 1
    except UnavailableError as error:
        pytest.skip(str(error))


def test_tickwise_gives_the_known_answer(engine):
    assert finish(workload.on_tickwise(engine, 1, 50, 600)).ratio == 1


@pytest.mark.parametrize(("name", "library"), peers.LIBRARIES)
def test_each_library_agrees_with_python_by_hand(name, library):
    guards = peers.guards_of(library, 3)
    finish(workload.in_python(guards, peers.tick_peers, 600))
    assert sum(guard.x for guard in guards) == pytest.approx(workload.right_answer(3, 600))


def test_a_rival_that_skips_its_work_is_caught():
    with pytest.raises(WrongAnswerError, match=r"rival .* is 0\.000000, not 372\.554167"):
        finish(workload.in_python([Guard() for _ in range(50)], lambda work: None, 600))


def test_rivals_take_turns_and_a_missing_one_is_skipped():
    turns = []

    def start(name):
        return Trial(lambda step: turns.append(f"{name}{step}"), steps=2)

    missing = Contender("gone", partial(importlib.import_module, "no_such_library"))
    table = race("", [missing, *(Contender(name, partial(start, name)) for name in "ab")], 2)
    assert turns == ["a0", "a1", "b0", "b1"] * 2
    assert table["gone"].note == "skipped: no_such_library is not installed"
    assert (table.baseline, table["b"].ratio) == ("a", table["b"].value / table["a"].value)


@pytest.mark.native
def test_the_command_reports_a_suite_as_json():
    memory, *spawning = tickwise("bench", "footprint", "--quick", "--json").json["suites"][
        "footprint"
    ]
    assert memory["rows"][0]["value"] == workload.population("python").row_size
    assert [table["baseline"] for table in spawning] == ["10,000 guards", "200 guards"]


def test_an_unknown_suite_is_a_wrong_call():
    status, _, err = tickwise("bench", "gaurd")
    assert status == 2
    assert 'did you mean "guard"' in err
