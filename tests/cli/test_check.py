import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.support import GUARD, tickwise, write

DOOR = """\
tickwise: 1
name: Door
signals: [push]
layers:
  main:
    states: {Shut: {logic: creak}, Open: }
    transitions:
      - {from: Shut, to: Open, on: push}
"""
LOGIC = "import tickwise as tw\nprint('loading')\n@tw.state\ndef creak(): ...\n"


@pytest.fixture
def door():
    return write("door.yaml", DOOR), "--logic", write("door_logic.py", LOGIC)


def test_python_dash_m_checks_the_guard():
    command = [sys.executable, "-m", "tickwise", "check", *GUARD]
    assert subprocess.check_output(command, text=True) == "Checked 1 file: no problems.\n"


def test_an_error_is_shown_at_its_place_and_stays_text(door):
    write("door.yaml", DOOR.replace("to: Open", 'to: "[red]Opn"'))
    status, out, _ = tickwise("check", *door)
    assert status == 1
    assert out.startswith("door.yaml:8:27: error[unknown-state]")
    assert out.count("[red]Opn") == 2


@pytest.mark.parametrize("arguments", [(), (".",)])
def test_a_folder_stands_for_the_assets_below_it(arguments):
    lamp = "tickwise: 1\nlayers: {main: {states: {Lit: }}}\n"
    assets = {
        "a/lamp.YML": lamp.replace("\n", "\r\n").encode("utf-16"),
        "a/lamp.json": '{"tickwise": 1, "layers": {"main": {"states": {"Lit": null}}}}',
        "broken.yaml": lamp + "signals: [",
        "unversioned.yaml": lamp.partition("\n")[2],
        "unversioned_layer.yaml": "states: {Lit: , Dark: }\ntransitions: [{from: Lit, to: Dark}]",
        "unversioned_state.yaml": "states:\n  Lit: {logic: shine}",
    }
    others = {
        "capitals.yaml": "states:\n  Ohio: Columbus",
        "workflow.yaml": "states:\n  - draft\ntransitions: []",
        ".venv/lamp.yaml": lamp,
        "env/Lib/site-packages/lamp.yaml": lamp,
        "schema.json": '{"properties": {"tickwise": {"const": 1}}}',
        "script.yaml": "- {tick: 1}",
        "versions.json": '{"tickwise": "0.1.0"}',
    }
    for name, content in (assets | others).items():
        write(name, content)
    files = tickwise("check", *arguments, "--json").json["files"]
    assert {Path(each["file"]).as_posix(): each["ok"] for each in files} == {
        name: name.startswith("a/") for name in assets
    }


def test_a_folder_with_no_asset_does_not_pass():
    status, _, err = tickwise("check", ".")
    assert status == 2
    assert "there is no asset in ." in err


def test_json_is_alone_on_stdout_and_covers_every_file(door):
    done = tickwise("check", "gone.yaml", *door, "--json", "--manifests")
    assert (done.status, done.err, done.json["ok"]) == (1, "loading\n", False)
    assert [each["code"] for each in done.json["diagnostics"]] == ["unreadable-file"]
    gone, good = done.json["files"]
    assert (gone["ok"], good["ok"]) == (False, True)
    assert good["manifests"]["intents"][0]["name"] == "push"


def test_strict_fails_on_a_warning(door):
    write("door.yaml", DOOR.replace("[push]", "[push, pull]"))
    assert tickwise("check", *door).status == 0
    assert tickwise("check", *door, "--strict").status == 1


def test_github_annotations_are_escaped(door):
    write("a,b.yaml", DOOR.replace("to: Open", 'to: "5%\\n::x"'))
    lines = tickwise("check", "a,b.yaml", *door[1:], "--format", "github").out.splitlines()
    assert lines[0].startswith("::error file=a%2Cb.yaml,line=8,col=27,")
    assert "5%25\\n::x" in lines[0]
    assert len(lines) == 2


def test_manifests_are_printed():
    rows = [line.split() for line in tickwise("check", *GUARD, "--manifests").out.splitlines()]
    assert ["scale", "float", "1.0", "8", "8"] in rows
    assert ["distance", "intent", "float", "100.0"] in rows


@pytest.mark.parametrize(
    ("listed", "file"),
    [
        ('["code/door_logic.py"]', "code/door_logic.py"),
        ('"door_logic"', "src/door_logic.py"),
        ('["my logic.py"]', "my logic.py"),
        ('["json.py"]', "json.py"),
    ],
)
def test_logic_comes_from_the_project_of_the_asset(listed, file):
    write("game/pyproject.toml", f"\ufeff[tool.tickwise]\r\nlogic = {listed}\r\n")
    write(f"game/{file}", LOGIC)
    assert tickwise("check", write("game/assets/door.yaml", DOOR)).status == 0


def test_a_file_in_a_package_is_imported_once_with_its_neighbours(door):
    write("pack/__init__.py", "")
    write("pack/first.py", LOGIC)
    write("pack/second.py", "from .first import creak")
    done = tickwise("check", "door.yaml", "--logic", "pack/second.py", "--logic", "pack/first.py")
    assert (done.status, done.err) == (0, "loading\n")


@pytest.mark.parametrize(
    "source", ["\n1 / 0", "\ndef (", "\nimport not_there", "\nraise SystemExit"]
)
def test_logic_that_does_not_import_is_an_error_at_its_line(door, source):
    write("door_logic.py", source)
    done = tickwise("check", *door, "--json")
    (problem,) = done.json["diagnostics"]
    assert (done.status, problem["code"], problem["location"]["line"]) == (1, "import-failed", 2)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("print(time.time())", 0, "8:11: warning[reaches-clock]: operator wind"),
        ("tick.dt = 0", 1, "8:5: error[read-only-write]"),
    ],
)
def test_an_operator_is_checked_though_no_asset_names_it(door, body, status, words):
    operator = f"import time\n@tw.operator\ndef wind(tick: tw.Tick):\n    {body}\n"
    write("door_logic.py", LOGIC + operator)
    done = tickwise("check", *door)
    assert (done.status, done.out.count(f"door_logic.py:{words}")) == (status, 1)
    assert tickwise("check", *door, "--strict").status == 1


def test_impure_logic_is_reported_only_if_the_graph_uses_it(door):
    impure = "@tw.state\ndef {}(tick: tw.Tick):\n    tick.dt = 0\n"
    write("unused.py", LOGIC + impure.format("spare"))
    write("used.py", "import tickwise as tw\n" + impure.format("creak"))
    assert tickwise("check", "door.yaml", "--logic", "unused.py").status == 0
    assert (
        "used.py:4:5: error[read-only-write]" in tickwise("check", door[0], "--logic", "used").out
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--logic", "door_logc.py"], 'did you mean "door_logic.py"'),
        (["--logic", "no.such"], "no module no.such"),
        (["--format", "xml"], "github"),
    ],
)
def test_a_wrong_call_exits_with_2(door, arguments, words):
    status, out, err = tickwise("check", "door.yaml", *arguments)
    assert (status, out) == (2, "")
    assert words in err


NATIVE_LOGIC = """\
import numpy as np
import tickwise as tw
class Hinge(tw.Context):
    angle: float = 0.0
@tw.state
def creak(hinge: tw.Write[Hinge]):
    angles = [0, hinge.angle]
    hinge.angle = np.exp(angles[1])
@tw.operator
def oil(hinge: Hinge):
    ascii(hinge.angle)
"""


def test_what_the_native_engine_refuses_or_doubts_is_told_ahead_of_time(door):
    def told(*options):
        outcome = tickwise("check", *door, "--json", *options)
        found = outcome.json["diagnostics"]
        return outcome.status, [(each["code"], each["location"]["line"]) for each in found]

    write("door_logic.py", NATIVE_LOGIC)
    assert told() == (0, [("engines-differ", 8)])
    expected = [("engines-differ", 8), ("engines-differ", 7), ("not-native", 11)]
    assert told("--engine", "native") == told("--engine", "native") == (1, expected)
    write("door_logic.py", f"# All its lines move down.\n{NATIVE_LOGIC}")
    assert told("--engine", "native") == (1, [(code, line + 1) for code, line in expected])
