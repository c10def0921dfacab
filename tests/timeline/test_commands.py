import json
import sys

import pytest

import tickwise as tw
from tickwise.cli import main

ASSET = """\
tickwise: 1
name: Door
intents: {push: 0.0}
context: {n: 0}
layers:
  main:
    states: {Shut: , Open: {logic: swing}}
    transitions:
      - {from: Shut, to: Open, when: push > 30}
      - {from: Open, to: Shut, after: 1s}
"""
LOGIC = """\
import itertools
import tickwise as tw

COUNTER = itertools.count(1)

class Count(tw.Context):
    n: int = 0

@tw.state
def swing(count: tw.Write[Count]) -> None:
    count.n += 1
"""


@pytest.fixture
def tickwise(tmp_path, monkeypatch, capsys):
    (tmp_path / "door.yaml").write_text(ASSET)
    (tmp_path / "door_logic.py").write_text(LOGIC)
    (tmp_path / "pyproject.toml").write_text('[tool.tickwise]\nlogic = ["door_logic.py"]')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def call(*arguments):
        with pytest.raises(SystemExit) as caught:
            main(arguments)
        sys.modules.pop("door_logic", None)
        return caught.value.code, *capsys.readouterr()

    return call


def record(tickwise):
    options = ("--ticks", "90", "--set", "push=40", "--record", "door.rec", "--json")
    return json.loads(tickwise("run", "door.yaml", *options)[1])


def test_a_run_is_recorded_and_replayed(tickwise):
    checksum = record(tickwise)["checksum"]
    assert tickwise("replay", "door.rec") == (
        0,
        "door.rec: ticks 0 to 90\nPlayed 90 ticks: the checksums match.\n\n"
        f"After tick 90\n  Door main  Open 1\n  checksum   {checksum}\n",
        "",
    )


def test_each_population_that_knows_a_question_answers_it(tickwise):
    world = tw.World()
    for name, states in [("Lamp", "Lit: , Idle: "), ("Cat", "Idle: , Nap: ")]:
        asset = f"{{tickwise: 1, name: {name}, layers: {{main: {{states: {{{states}}}}}}}}}"
        world.add(tw.loads(asset)).spawn(key=name.lower())
    with world.record("room.rec"):
        world.tick()

    def answer(question):
        return json.loads(tickwise("replay", "room.rec", "--json", "--why", question)[1])["why"]

    lamp, cat = world.actor("lamp"), world.actor("cat")
    assert answer("Nap") == f"{cat}: {cat.why('Nap')}"
    assert answer("Idle") == f"{lamp}: {lamp.why('Idle')}\n\n{cat}: {cat.why('Idle')}"
    for wrong in (["--why", "Nop"], ["--why", "A -> B -> C"], ["--save", "room.rec"]):
        assert tickwise("replay", "room.rec", *wrong)[0] == 2


def test_a_replay_stops_at_a_tick_explains_it_and_saves_it(tickwise, tmp_path):
    record(tickwise)
    options = ("--tick", "31", "--why", "Open -> Shut", "--actor", "1", "--save", "at.json")
    result = json.loads(tickwise("replay", "door.rec", "--json", *options)[1])
    assert (result["tick"], result["played"]) == (31, 31)
    assert "0.5" in result["why"]
    assert json.loads((tmp_path / "at.json").read_text())["ticks"] == 31
    assert json.loads(tickwise("replay", "door.rec", "--json", "--tick", "0")[1])["tick"] == 0
    status, _, error = tickwise("replay", "door.rec", "--tick", "91")
    assert (status, "holds ticks 0 to 90" in error) == (2, True)


def test_a_replay_that_differs_is_cut_or_is_no_recording(tickwise, tmp_path):
    record(tickwise)
    data = (tmp_path / "door.rec").read_bytes()
    (tmp_path / "cut.rec").write_bytes(data[:-40])
    status, output, _ = tickwise("replay", "cut.rec")
    assert (status, "cut short" in output, "Played 89 ticks" in output) == (0, True, True)
    (tmp_path / "door_logic.py").write_text(LOGIC.replace("+= 1", "+= 2"))
    status, output, _ = tickwise("replay", "door.rec", "--json")
    assert (status, json.loads(output)["tick"]) == (1, 2)
    assert tickwise("replay", "door.rec", "--no-verify")[0] == 0
    for name, message in (("door.yaml", "not a Tickwise recording"), ("none.rec", "No such file")):
        status, _, error = tickwise("replay", name)
        assert (status, message in error) == (1, True)


@pytest.mark.native
def test_synctest_passes_sound_logic(tickwise):
    assert tickwise("synctest", "door.yaml", "--ticks", "200") == (
        0,
        "No difference in 200 ticks of 4 actors, rolled back by 8.\n",
        "",
    )
    output = tickwise("synctest", "door.yaml", "--ticks", "1", "--engines")[1]
    assert output.splitlines() == [
        "No difference in 1 tick of 4 actors, on both engines.",
        "Never reached, so not tested: Open",
    ]


def test_synctest_makes_up_input_that_finds_a_global(tickwise, tmp_path):
    (tmp_path / "door_logic.py").write_text(LOGIC.replace("+= 1", "= next(COUNTER)"))
    status, output, error = tickwise("synctest", "door.yaml", "--json")
    difference = json.loads(output)["difference"]
    assert (status, difference["field"], difference["values"]) == (1, "n", [1, 2])
    assert f"tick {difference['tick']} differs for Door #{difference['actor']}: n is 1" in error
