"""Edits keep a chart's targets, initial states and completions aimed at their states."""

import json
import random

import pytest

import tickwise as tw
from tests.charts import logic
from tests.charts.generated import Charts
from tickwise.asset import Document, EditError
from tickwise.editor.view import graph_view

TEXT = """\
tickwise: 1
name: Radio
signals: [knock]
context: {loud: false, band: 0}
layers:
  main:
    kind: chart
    initial: [AM, Muted]
    states:
      Standby: {defer: [knock, done.state.Band]}
      Playing:
        parallel: true
        states:
          Resume: {history: deep, initial: AM}
          Band:
            on_initial: band = 1
            states: {FM: , AM: , Lost: {final: true}}
          Sound:
            states: {Audible: , Muted: }
    transitions:
      - {from: Standby, to: [AM, Muted], on: power}
      - {from: Playing, to: Standby, on: done.state.Band}
      - {from: FM, to: [Lost, Muted], on: band}
      - {from: Sound, to: Audible, on: knock, internal: true}
      - from: Audible
        on: poke
        do:
          - |
            if loud:
              raise band
            elif in_state(AM):
              send(knock, after=band, id=band)
"""


@pytest.fixture
def radio():
    document = Document.loads(TEXT)
    yield document
    tw.loads(document.text)


def test_a_rename_reaches_every_place_that_names_the_state(radio):
    radio.rename("AM", "Long")
    radio.rename("Band", "Tuner")
    assert radio.get("main", "initial") == ["Long", "Muted"]
    assert radio.get("Resume", "initial") == "Long"
    assert radio.get("Standby", "defer") == ["knock", "done.state.Tuner"]
    assert radio.get("Playing -> Standby", "on") == "done.state.Tuner"
    assert radio.get("Standby -> Long, Muted", "on") == "power"
    assert "            elif in_state(Long):\n" in radio.text


def test_a_namesake_makes_a_deep_initial_longer(radio):
    radio.add_state("Sound", "AM")
    assert radio.get("main", "initial") == ["Band.AM", "Muted"]
    assert radio.get("Resume", "initial") == "Band.AM"


def test_renaming_a_field_spares_the_events_of_that_name_and_a_signal_does_not(radio):
    for old, new in (("loud", "noisy"), ("band", "wave"), ("knock", "tap")):
        radio.rename_field(old, new)
    assert radio.get("Audible -> (stay)", "do") == [
        "if noisy:\n  raise band\nelif in_state(AM):\n  send(tap, after=wave, id=band)\n"
    ]
    assert radio.get("FM -> Lost, Muted", "on") == "band"
    assert radio.get("Band", "on_initial") == "wave = 1"
    assert radio.get("Standby", "defer.0") == "tap"


def test_deleting_one_of_several_targets_leaves_the_others(radio):
    radio.delete("Muted")
    assert radio.get("Standby -> AM", "to") == ["AM"]
    assert radio.get("main", "initial") == ["AM"]


def test_deleting_a_region_takes_along_what_waited_for_it(radio):
    radio.set("Audible -> (stay)", "do", None)
    radio.delete("Band")
    assert [radio.get(each.id, "on") for each in radio.layers[0].transitions] == [
        "power", "knock", "poke",
    ]  # fmt: skip
    assert radio.get("Standby", "defer") == ["knock"]
    assert radio.get("Resume", "initial") is None


def test_a_history_is_not_left_alone(radio):
    with pytest.raises(EditError, match="nothing left to remember"):
        radio.delete("Band", "Sound")


def test_a_transition_can_lose_its_target_or_be_made_with_none_or_several(radio):
    radio.set("Sound -> Audible", "to", None)
    assert "{from: Sound, on: knock, id:" in radio.text
    assert radio.get(radio.add_transition("main", "FM", on="hum")) == {"from": "FM", "on": "hum"}
    fork = radio.add_transition("main", "Standby", ["FM", "Audible"], on="reset")
    assert radio.get(fork, "to") == ["FM", "Audible"]


def test_initial_takes_deep_states_and_goes_when_a_state_becomes_parallel(radio):
    radio.set("main", "initial", "FM")
    assert radio.get("main", "initial") == "FM"
    radio.set("main", "initial", "Playing")
    assert radio.get("main", "initial") == "Playing"
    with pytest.raises(EditError, match="begins in all of its children"):
        radio.set("Playing", "initial", "Band")
    pair = radio.add_state("main", "Pair")
    radio.add_state(pair, "Left")
    radio.set(pair, "initial", radio.add_state(pair, "Right"))
    radio.set(pair, "parallel", True)
    assert radio.get(pair) == {"parallel": True}


def test_a_copy_names_its_own_states(radio):
    radio.paste(radio.copy("Playing", "Standby"), "main")
    assert radio.get("Playing2.Resume", "initial") == "AM"
    assert radio.get("Playing2 -> Standby2", "on") == "done.state.Playing2.Band"
    assert radio.get("Playing -> Standby", "on") == "done.state.Playing.Band"
    assert radio.get("Standby2 -> Playing2.Band.AM, Playing2.Sound.Muted", "on") == "power"


def test_a_copied_region_keeps_the_targets_inside_it(radio):
    radio.duplicate("Band")
    assert radio.get("Band2.FM -> Band2.Lost", "on") == "band"


def test_a_machine_refuses_a_pasted_transition_with_no_target(radio):
    machine = Document.preset("simple")
    with pytest.raises(EditError, match="several targets, or none"):
        machine.paste(radio.copy("Audible"), machine.layers[0].id)


@pytest.mark.parametrize("seed", range(12))
def test_any_chart_stays_valid_through_renames_copies_and_deletions(seed):
    source = random.Random(seed)
    document = Document.loads(json.dumps(Charts(source).asset(), indent=1))
    fingerprint = tw.loads(document.text, logic).fingerprint
    for number, state in enumerate(source.sample(document.layers[0].states, 2)):
        document.rename(state.id, f"Renamed{number}")
    assert tw.loads(document.text, logic).fingerprint == fingerprint
    document.duplicate(source.choice(document.layers[0].states).id)
    tw.loads(document.text, logic)
    for state in source.sample(document.layers[0].states, 2):
        siblings = [s.id for s in document.layers[0].states if s.parent == state.parent]
        try:
            document.delete(state.id, successors=[s for s in siblings if s != state.id])
        except EditError:
            continue
        graph_view(document)
        try:
            tw.loads(document.text, logic)
        except tw.CompileError as error:
            # An expression that names a deleted state is left for its author, as in any layer.
            errors = [each for each in error.diagnostics if each.severity == "error"]
            missing = {each.message.split('"')[1] for each in errors if '"' in each.message}
            assert {each.code for each in errors} == {"unknown-state"}, error
            assert all(f"in_state({name})" in document.text for name in missing), error
        document.undo()
