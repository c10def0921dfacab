import json
from pathlib import Path

import pytest

from tests.animation.making import text_of
from tests.animation.test_import_unity import CONTROLLER as UNITY
from tickwise.cli import main

WALKER = text_of("""
    states: {Idle: {clip: a}, Walk: {clip: steps}}
    transitions: [{from: Idle, to: Walk, when: go and `Move Speed` > 1, fade: 100ms}]
""").replace("x: 0.0", "Move Speed: 0.0")


@pytest.fixture
def tickwise(capfd, tmp_path, monkeypatch):
    """Runs a command in a scratch folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("walker.yaml").write_text(WALKER)
    Path("hero.controller").write_text(UNITY)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, *capfd.readouterr()

    return run


def test_import_reports_counts_and_its_result_passes_check(tickwise):
    status, out, _ = tickwise("import", "hero.controller", "-o", "out.yaml", "--json")
    report = json.loads(out)
    counts = [report[key] for key in ("layers", "parameters", "states", "blend_trees")]
    assert (status, counts) == (0, [2, 2, 2, 0])
    assert "unknown-clip-length" in [each["code"] for each in report["diagnostics"]]
    status, out, _ = tickwise("check", "out.yaml")
    assert (status, out.splitlines()[-1]) == (0, "Checked 1 file: 0 errors, 2 warnings.")
    assert tickwise("import", "hero.controller")[1] == Path("out.yaml").read_text()


def test_a_failed_import_leaves_the_output_alone(tickwise):
    Path("old.controller").write_bytes(bytes(range(64)))
    status, out, errors = tickwise("import", "old.controller", "-o", "walker.yaml", "--json")
    assert (status, json.loads(out)["ok"], "Force Text" in errors) == (1, False, True)
    assert Path("walker.yaml").read_text() == WALKER
    assert tickwise("import", "hero.controller", "-o", "hero.controller")[0] == 2


def test_check_finds_a_controllers_mistakes(tickwise):
    Path("walker.yaml").write_text(WALKER.replace("to: Walk", "to: Wlak"))
    status, out, _ = tickwise("check", "walker.yaml", "--json")
    assert (status, json.loads(out)["diagnostics"][0]["hint"]) == (1, 'did you mean "Walk"?')


@pytest.mark.parametrize("language", ["mermaid", "dot", "plantuml", "svg"])
def test_diagram_draws_a_controller(tickwise, language):
    status, out, _ = tickwise("diagram", "walker.yaml", "--format", language)
    assert (status, "clip steps" in out) == (0, True)


def test_run_plays_a_script_of_parameters(tickwise):
    Path("input.csv").write_text("tick,Move Speed,go\n5,,yes\n11,2.5,\n")
    status, out, _ = tickwise(
        "run", "walker.yaml", "--script", "input.csv", "--ticks", "30", "--json"
    )
    timeline = [(e["tick"], e.get("to") or e["marker"]) for e in json.loads(out)["timeline"]]
    assert (status, timeline) == (0, [(1, "Idle"), (11, "Walk"), (11, "left"), (25, "right")])


def test_run_takes_parameters_from_the_command_line(tickwise):
    out = tickwise(
        "run", "walker.yaml", "--set", "Move Speed=2", "--set", "go=true", "--ticks", "3"
    )[1]
    assert "Idle -> Walk" in out
    assert "50% a at 0.050s, 50% steps at 0.050s" in out
    status, _, errors = tickwise("run", "walker.yaml", "--set", "goo=true")
    assert (status, 'did you mean "go"' in errors) == (2, True)
