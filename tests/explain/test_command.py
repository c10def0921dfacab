import json

import pytest

from tests.explain.kit import GUARD
from tickwise.cli import main


@pytest.fixture
def why(tmp_path, capsys):
    script = tmp_path / "combo.yaml"
    script.write_text("- {tick: 1, signals: [attack]}\n- {tick: 9, signals: [attack]}\n")

    def run(*arguments, asset=GUARD / "guard.yaml"):
        logic = GUARD / "guard_logic.py"
        with pytest.raises(SystemExit) as ending:
            main(["why", str(asset), "--logic", str(logic), "--script", str(script), *arguments])
        return ending.value.code, *capsys.readouterr()

    return run


def test_it_explains_the_last_tick_of_the_script_or_another(why):
    sentence = "attack was up, but progress 0.27 is outside 0.4..0.8\n"
    assert why("Step1 -> Step2") == (0, sentence, "")
    assert why("Step1 -> Step2", "--tick", "20")[1] == "attack was down\n"
    assert why("Idle -> Investigate", "--set", "distance=30")[1].endswith("(distance = 30)\n")
    assert why("--layer", "weapon")[1].startswith("weapon: stayed in Swing.Step1\n")
    assert "Move.scale = 0.25, by slow (update of Swing, layer weapon)" in why("--trace")[1]


def test_json(why):
    result = json.loads(why("Ready -> Step1", "--tick", "1", "--json", "--trace")[1])
    assert (result["ok"], result["happened"], result["tick"]) == (True, True, 1)
    assert result["trace"]["layers"][1]["switch"]["target"] == "Swing.Step1"


def test_a_wrong_question_is_a_wrong_call_and_is_refused_before_the_run(why):
    status, out, error = why("Step1 -> Stepp2", "--tick", "999999999")
    assert (status, out) == (2, "")
    assert 'did you mean "Step2"' in error


def test_a_fault_ends_the_run_and_is_explained(why, tmp_path):
    asset = tmp_path / "bad.yaml"
    asset.write_text(
        "tickwise: 1\nname: Bad\ncontext: {n: 2}\nsignals: [attack]\nlayers:\n  main:\n"
        "    states: {A: {on_update: n -= 1}}\n"
        "    transitions: [{from: A, to: A, when: 1 / n > 9}]\n"
    )
    status, out, error = why(asset=asset)
    assert (status, out.split(":")[0]) == (1, "tick 2 was dropped by a fault")
    assert "ZeroDivisionError" in error
