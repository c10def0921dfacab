import re
from pathlib import Path

import pytest

from tests.cli.support import tickwise, write
from tests.exploration.kit import QUEST

ASKED = (
    "explore",
    "quest.yaml",
    "--always",
    "not (in_state(Escaped) and alarm)",
    "--goal",
    "Escaped",
)


@pytest.fixture(autouse=True)
def quest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("quest.yaml", QUEST)


def test_json_has_each_finding_with_a_recording_that_replays():
    outcome = tickwise(*ASKED, "--json")
    assert (outcome.status, outcome.json["complete"]) == (1, True)
    findings = outcome.json["findings"]
    assert [(each["kind"], each["ticks"]) for each in findings] == [
        ("always", 3),
        ("dead-end", 61),
        ("unreached", None),
    ]
    for each in findings[:2]:
        replayed = tickwise("replay", each["recording"], "--json").json
        assert (replayed["ok"], replayed["last_tick"]) == (True, each["ticks"])
    assert findings[2]["recording"] is None


def test_an_unreached_state_alone_is_no_failure():
    outcome = tickwise("explore", "quest.yaml")
    assert outcome.status == 0
    assert "`keys >= 0` holds after every tick" in outcome.out
    assert not Path("findings").exists()


def test_github_gets_an_annotation_at_each_line():
    lines = tickwise(*ASKED, "--format", "github").out.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["::error", "::error", "::warning"]
    assert "file=quest.yaml,line=12," in lines[1]
    assert "file=quest.yaml,line=13," in lines[2]


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--goal", "Escapd", '"Escaped"'),
        ("--always", "kes > 0", '"keys"'),
        ("--always", "seconds < 3", "seconds"),
        ("--range", "keys", "write NAME=LOW..HIGH"),
        ("--range", "keys=3..1", "the lower one first"),
        ("--never", "tke", '"take"'),
        ("--max-seconds", "0", "above 0"),
        ("--max-seconds", "inf", "a finite number"),
    ],
)
def test_a_mistake_is_told_with_the_way_out(option, value, words):
    outcome = tickwise("explore", "quest.yaml", option, value)
    assert outcome.status == 2
    assert words in " ".join(outcome.err.split())


SHOP = """\
tickwise: 1
name: Shop
intents: {distance: 9.0}
parameters: {price: 1}
signals: [leave]
layers:
  till:
    states: {Idle: , Serving: , Thanking: , Grumbling: }
    transitions:
      - {from: Idle, to: Serving, when: 1 < distance < 2}
      - {from: Serving, to: Thanking, on: Pay, when: Pay.amount == price}
      - {from: Serving, to: Grumbling, after: 200ms, when: chance(0.25)}
      - {from: [Thanking, Grumbling], to: Idle, on: leave}
"""


def test_the_scripts_of_cover_take_every_transition_when_they_are_run():
    asked = write("shop.yaml", SHOP), "--logic", "tests.exploration.logic"
    result = tickwise("explore", *asked, "--set", "price=7", "--cover", "scripts", "--json").json
    assert (len(result["scripts"]), result["not_scripted"]) == (2, [])
    shown = ""
    for script in result["scripts"]:
        options = re.search(r"with (.*)\. It takes", Path(script).read_text())[1].split()
        shown += tickwise("run", *asked, "--script", script, *options).out
    for move in ("Idle -> Serving", "Serving -> Thanking", "Serving -> Grumbling", "-> Idle"):
        assert move in shown


def test_a_graph_that_the_logic_spawns_is_taken_from_the_same_folder():
    logic = "import tickwise as tw\n@tw.state\ndef shout(out: tw.Outbox): out.spawn('Echo')\n"
    crier = write("crier.yaml", "{tickwise: 1, layers: {main: {states: {Cry: {logic: shout}}}}}")
    asked = "explore", crier, "--logic", write("crying.py", logic), "--json"
    assert "spawns Echo" in tickwise(*asked).json["reasons"][0]
    write("echo.yaml", "{tickwise: 1, name: Echo, layers: {main: {states: {Fade: }}}}")
    assert tickwise(*asked).json["complete"]


def test_the_queues_are_as_large_as_the_game_makes_them():
    rings = ", ".join(["emit(bell)"] * 33)
    write(
        "bells.yaml",
        f"{{tickwise: 1, layers: {{main: {{states: {{Peal: {{on_enter: [{rings}]}}}}}}}}}}",
    )
    assert "(if your game does, add --outbox)" in tickwise("explore", "bells.yaml").out
    assert "no tick faults" in tickwise("explore", "bells.yaml", "--outbox", 33).out


def test_state_logic_may_be_spawned_as_a_graph():
    logic = "import tickwise as tw\n@tw.state\ndef split(out: tw.Outbox): out.spawn('split')\n"
    cell = write("cell.yaml", "{tickwise: 1, layers: {main: {states: {Live: {logic: split}}}}}")
    assert tickwise("explore", cell, "--logic", write("cells.py", logic), "--json").json["complete"]
