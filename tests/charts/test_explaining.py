"""What `why` and a trace say of a chart."""

import json
import subprocess
import sys

import pytest

from tests.charts.kit import after, begun, text_of

RADIO = """
states:
  Standby:
  Playing:
    parallel: true
    defer: save
    states:
      Resume: {history: deep}
      Band: {states: {FM: , AM: {on_enter: 'log("louder", volume + 1)'}}}
      Sound: {states: {Audible: , Muted: }}
transitions:
  - {from: Standby, to: Resume, on: power}
  - {from: Standby, on: save}
  - {from: Playing, to: Standby, on: [power, band]}
  - {from: FM, to: AM, on: band, do: raise mute}
  - {from: AM, to: FM, after: 2s}
  - {from: Audible, to: Muted, on: mute}
  - {from: Muted, to: Audible, when: volume > 5}
"""


def radio():
    actor = begun(RADIO, "context: {volume: 3}")
    after(actor, "mute", "power", "band", "save", dt=0.1)
    return actor


def test_a_trace_lists_each_step():
    assert str(radio().trace()).splitlines() == [
        "Test #1, tick 2 (0.1s)",
        "input",
        "  mute arrived, but nothing took it",
        "layer main: now in Playing.Band.AM and Playing.Sound.Muted",
        "  step 1: mute arrived",
        "    no active state waits for it",
        "  step 2: power arrived",
        "    Standby -> Resume: fired: power arrived",
        "    exited Standby",
        "    Playing.Resume remembered nothing, and took its default",
        "    entered Playing, Playing.Band, Playing.Band.FM, Playing.Sound, Playing.Sound.Audible",
        "  step 3: band arrived",
        "    Playing -> Standby: band arrived, but FM -> AM pre-empted it: they exit the same "
        "state, and that one starts from a deeper state",
        "    FM -> AM: fired: band arrived",
        "    exited Playing.Band.FM",
        "    entered Playing.Band.AM",
        '    do "raise mute" of Playing.Band.FM',
        '    enter "log("louder", volume + 1)" of Playing.Band.AM',
        "      volume + 1 was 4",
        "  step 4: mute was raised",
        "    Audible -> Muted: fired: mute was raised",
        "    exited Playing.Sound.Audible",
        "    entered Playing.Sound.Muted",
        "  step 5: save arrived",
        "    Playing deferred it",
        "  other transitions",
        "    Standby -> (stay): save was deferred by Playing",
        "    AM -> FM: only 0s of 2s had passed",
        "    Muted -> Audible: volume > 5 was false (volume = 3)",
    ]


def test_why_answers_for_a_transition_and_for_a_state():
    actor = radio()
    assert str(actor.why("FM -> AM")) == "it fired in step 3: band arrived"
    assert [each.outcome for each in actor.why("Playing -> Standby").transitions] == ["pre-empted"]
    assert "in this tick, Audible -> Muted exited it: mute was raised" in actor.why("Audible")
    after(actor, dt=0.5)
    assert str(actor.why("AM -> FM")) == "only 0.5s of 2s had passed"
    assert str(actor.why("FM -> AM")).startswith("Test #1 was not in Playing.Band.FM: it is in")
    assert str(actor.why("Muted")).splitlines() == [
        "Playing.Sound.Muted is active",
        "  in tick 2, Audible -> Muted entered it: mute was raised",
    ]


def test_why_names_what_beat_a_transition():
    actor = begun("""
        states: {P: {states: {A: }}, B: , C: , D: {cooldown: 1s, enabled: false}}
        transitions:
          - {from: P, to: C, on: go}
          - {from: A, to: D, on: go}
          - {from: A, to: B, on: go}
    """)
    after(actor, "go")
    assert [each.reason for each in actor.trace().layer().steps[0].transitions] == [
        "go arrived, but A -> B beat it: it leaves a deeper state",
        "go arrived, but D is disabled",
        "go arrived",
    ]


def test_a_long_tick_is_cut_short_in_text_and_whole_as_data():
    body = "states: {A: }\ntransitions: [{from: A, when: n < 99, do: n += 1}]"
    actor = begun(body, "context: {n: 0}")
    assert len(actor.trace().layer().steps) == 100
    assert "steps 21 to 80 are left out here" in actor.why()


@pytest.mark.slow
def test_the_command_line_sends_a_charts_events_and_lists_each_transition(tmp_path):
    (tmp_path / "radio.yaml").write_text(text_of(RADIO, "context: {volume: 3}"))
    (tmp_path / "input.yaml").write_text("[{tick: 1, events: [power, band.next]}]")
    command = ["run", "radio.yaml", "--script", "input.yaml", "--ticks", "2", "--json"]
    printed = subprocess.check_output([sys.executable, "-m", "tickwise", *command], cwd=tmp_path)
    result = json.loads(printed)
    assert [entry["to"] for entry in result["timeline"]] == [
        "Standby",
        "Playing",
        "Playing.Band.AM",
        "Playing.Sound.Muted",
    ]
    assert result["states"] == {"main": "Playing.Band.AM + Playing.Sound.Muted"}
