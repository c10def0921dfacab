"""What a reload or a load does to a chart that has been edited."""

import json

import pytest

import tickwise as tw
from tests.charts.kit import after, begun, text_of
from tests.charts.logic import Pay

HEAD = "context: {entries: 0, paid: 0}"
RADIO = """
states:
  Standby:
  Playing:
    parallel: true
    defer: [Pay, save]
    states:
      Resume: {history: deep}
      Band: {states: {FM: , AM: {on_enter: entries += 1}}}
      Sound: {states: {Audible: , Muted: }}
transitions:
  - {from: Standby, to: Resume, on: power, do: 'send(sleep, after=1, id=nap)'}
  - {from: Standby, on: Pay, do: paid += Pay.amount}
  - {from: Playing, to: Standby, on: [power, sleep]}
  - {from: Playing, on: wake, do: cancel(nap)}
  - {from: FM, to: AM, on: band}
  - {from: Audible, to: Muted, on: mute}
"""
WITH_LAMP = RADIO.replace(
    "      Sound:", "      Lamp: {states: {Lit: {on_enter: entries += 10}}}\n      Sound:"
)
WITHOUT_SOUND = "\n".join(line for line in RADIO.splitlines() if "Audible" not in line)
WITHOUT_AM = RADIO.replace("AM", "DAB")


def playing(*events):
    actor = begun(RADIO, HEAD, Pay)
    after(actor, "power", "band", "mute", *events)
    return actor


def reload(actor, body, **options):
    report = actor.population.reload(tw.loads(text_of(body, HEAD), Pay), **options)
    return [each.message for each in report]


def test_a_new_region_is_entered_in_the_next_tick_and_the_others_go_on():
    actor = playing()
    assert reload(actor, WITH_LAMP) == [
        "region Playing.Lamp of layer main was added, and begins wherever its parent is active"
    ]
    assert (actor.is_in("Lit"), actor.context.entries) == (True, 1)
    assert (after(actor), actor.context.entries) == (["AM", "Lit", "Muted"], 11)


def test_a_region_can_be_removed_with_no_fallback():
    actor = playing()
    (note,) = reload(actor, WITHOUT_SOUND)
    assert note.startswith("region Playing.Sound of layer main was removed")
    assert (after(actor), actor.context.entries) == (["AM"], 1)


def test_a_lost_state_needs_a_fallback_which_leaves_other_regions_alone():
    with pytest.raises(tw.MigrationError, match=r"Playing\.Band\.AM of layer main no longer"):
        reload(playing(), WITHOUT_AM)
    for fallback, leaves in (
        ("initial", ["FM", "Muted"]),
        ("DAB", ["DAB", "Muted"]),
        ("Standby", ["Standby"]),
    ):
        reload(actor := playing(), WITHOUT_AM, fallback=fallback)
        assert after(actor) == leaves


def test_a_fallback_wins_over_the_states_that_cannot_be_active_beside_it():
    body = WITHOUT_AM.replace("transitions:", "  Broken:\ntransitions:")
    notes = reload(actor := playing(), body, fallback="Broken")
    assert after(actor) == ["Broken"]
    assert any("Playing.Sound.Muted of layer main can no longer be" in note for note in notes)


def test_a_migration_function_moves_one_region():
    actor = playing()
    reload(actor, RADIO, migrate=lambda saved: saved.states.update(main="Audible"))
    assert after(actor) == ["AM", "Audible"]


@pytest.mark.parametrize(
    ("body", "leaves", "forgotten"),
    [
        (WITH_LAMP, ["AM", "Lit", "Muted"], []),
        (WITHOUT_SOUND, ["AM"], ["Playing.Sound.Muted"]),
        (WITHOUT_AM, ["FM", "Muted"], ["Playing.Band.AM"]),
        (RADIO.replace("AM: {", "MW: {id: AM, ").replace("to: AM", "to: MW"), ["MW", "Muted"], []),
        (RADIO.replace("deep", "shallow"), ["FM", "Audible"], []),
    ],
)
def test_history_keeps_what_still_exists(body, leaves, forgotten):
    actor = playing("power")
    notes = reload(actor, body)
    assert [note.partition(" forgot ")[2] for note in notes if " forgot " in note] == forgotten
    assert after(actor, "power") == leaves


def test_events_that_wait_are_kept_by_name():
    renumbered = RADIO + "  - {from: Muted, on: [Aa, aa], do: 'send(aa, after=9)'}\n"
    kept, cancelled = playing("save", Pay(3), Pay(4)), playing()
    assert reload(kept, renumbered.replace("[Pay, save]", "Pay")) == [
        "the deferred event save of layer main has nowhere to go"
    ]
    reload(cancelled, renumbered)
    assert (after(kept, dt=1), kept.context.paid) == (["Standby"], 7)
    assert after(cancelled, "wake", dt=1) == ["AM", "Muted"]


def test_a_machine_can_become_a_chart_and_back():
    body = "states: {A: , B: {on_enter: entries += 1}}\ntransitions: [{from: A, to: B, when: true}]"
    actor = begun(body, HEAD)
    actor.population.reload(tw.loads(text_of(body, HEAD).replace("chart", "machine")))
    assert after(actor, dt=1) == ["B"]
    reload(actor, body)
    assert (after(actor), actor.seconds(), actor.context.entries) == (["B"], 1, 1)


@pytest.mark.parametrize(
    ("start", "value"),
    [
        ("state", "Standby"),
        ("state", "Playing.Band.FM"),
        ("region", None),
        ("region", "Playing.Band"),
        ("region", "Playing.Sound.Muted"),
        ("entering ", 9),
        ("history", "Playing.Resume"),
        ("deferred", [0, 1] + [0] * 14),
        ("delayed", [999] + [0] * 15),
        ("waiting", 7),
    ],
)
def test_a_save_with_states_that_cannot_be_is_refused(start, value, tmp_path):
    actor, path = playing(), tmp_path / "slot.json"
    actor.world.save(path)
    save = json.loads(path.read_text())
    layer = save["populations"][0]["actors"][0]["layers"]["main"]
    layer[next(key for key in layer if key.startswith(start))] = value
    layer["entered"] |= {name: {"seconds": 0} for name in ("Standby", "Playing.Band.FM")}
    path.write_text(json.dumps(save | {"checksum": None}))
    with pytest.raises(tw.SaveError, match="cannot"):
        actor.world.restore(path)
    assert actor.states() == ["Playing.Band.AM", "Playing.Sound.Muted"]
