"""Saves and edits while states are paused."""

import json

import pytest

import tickwise as tw
from tests.runtime.test_pausing import Seat, Sit, Volleys, press, story
from tests.timeline.kit import edit_save, run, world_of

TEXT = """
signals: [stun, go]
layers:
  main:
    states: {Idle: , Attack: {logic: Volleys}, Stunned: }
    transitions:
      - {from: Idle, to: Attack, on: go}
      - {from: [Attack], to: Stunned, on: stun, push: true}
      - {from: Stunned, pop: true, after: 500ms}
"""
REMOVED = TEXT.replace("Attack", "Shoot").replace("logic: Volleys", "")
LOGIC = [Volleys, Sit]


def stunned(text=TEXT):
    world, crowd = world_of(text, LOGIC, hz=10)
    actor = crowd.spawn(key="bob")
    press(actor, "go")
    run(world, 2)
    press(actor, "stun")
    world.tick()
    return world, actor


def reload(actor, text, **options):
    graph = tw.loads(f"tickwise: 1\nname: Test\n{text}", LOGIC)
    return [
        each.message
        for each in actor.population.reload(graph, **options)
        if "state" in each.message
    ]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (TEXT.replace("Attack", "Fire").replace("{logic", "{id: Attack, logic"), "Fire"),
        (
            TEXT.replace("Attack: {logic: Volleys}", "War: {states: {Attack: {logic: Volleys}}}"),
            "War.Attack",
        ),
    ],
)
def test_a_paused_state_that_is_renamed_or_moved_resumes(text, path):
    world, actor = stunned()
    assert reload(actor, text) == [f"state Attack of layer main is now {path}"]
    assert actor.paused() == [path]
    heard = story(actor.population)
    run(world, 4)
    assert (actor.state(), actor.seconds(), heard[-1]) == (path, 0.3, f">{path}")
    run(world, 10)
    assert actor.context.shots == 3


def test_a_paused_state_that_is_removed_needs_a_fallback():
    _, actor = stunned()
    with pytest.raises(tw.MigrationError, match=r"Attack .* no longer exists, and is paused in 1"):
        reload(actor, REMOVED)
    assert actor.paused() == ["Attack"]


@pytest.mark.parametrize("kind", ["machine", "tree"])
@pytest.mark.parametrize("fallback", ["Idle", "initial", {"Attack": "Idle"}])
def test_the_fallback_takes_its_place_and_is_entered_after_the_pop(kind, fallback, tmp_path):
    kind = f"  main:\n    kind: {kind}\n"
    world, actor = stunned(TEXT.replace("  main:\n", kind))
    (said,) = reload(actor, REMOVED.replace("  main:\n", kind), fallback=fallback)
    assert "so 1 actor that had it paused fell back to" in said
    assert (actor.state(), actor.paused()) == ("Stunned", ["Idle"])
    world.save(tmp_path / "slot.json")
    assert not world.restore(tmp_path / "slot.json")
    heard = story(actor.population)
    run(world, 5)
    assert heard == ["-Stunned", "+Idle"]


def test_a_fallback_that_was_never_entered_does_not_exit():
    _, actor = stunned()
    reload(actor, REMOVED, fallback="Idle")
    heard = story(actor.population)
    actor.stop()
    assert heard == ["-Stunned"]


def test_a_paused_leaf_that_gets_children_enters_the_first_after_the_pop():
    world, actor = stunned()
    text = TEXT.replace("Volleys}", "Volleys, states: {Aim: }}").replace("[Attack]", "Aim")
    reload(actor, text.replace("to: Attack", "to: Aim"))
    heard = story(actor.population)
    run(world, 5)
    assert heard == ["-Stunned", ">Attack", "+Attack.Aim"]


def test_a_state_that_can_no_longer_be_paused_is_dropped_only_if_the_game_says_so():
    _, actor = stunned(TEXT.replace("Volleys", "Sit"))
    text = TEXT.replace("Volleys", "Sit").replace(", push: true", "")
    with pytest.raises(tw.MigrationError, match="the graph can no longer pause it there"):
        reload(actor, text)
    reload(actor, TEXT.replace("Volleys", "Sit").replace("Idle: ,", "Idle: , New: ,"))
    assert actor.lease(Seat).held
    (said,) = reload(actor, text, fallback="initial")
    assert said.endswith("so it was dropped with no exit")
    assert (actor.state(), actor.paused(), actor.lease(Seat).held) == ("Stunned", [], False)


def test_a_migration_function_that_starts_the_layer_again_drops_what_is_paused():
    _, actor = stunned()
    reload(actor, TEXT, migrate=lambda saved: saved.states.update(main=None))
    assert (actor.state(), actor.paused()) == ("Idle", [])


def test_json_names_the_paused_states_and_holds_their_values(tmp_path):
    stunned()[0].save(tmp_path / "slot.json")
    saved = json.loads((tmp_path / "slot.json").read_text())
    layer = saved["populations"][0]["actors"][0]["layers"]["main"]
    assert layer["paused"] == ["Attack"]
    assert layer["entered"] == {
        "Attack": {"seconds": 3 * 70_560_000, "memory Volleys Fired.count": 2},
        "Stunned": {"seconds": 70_560_000},
    }


@pytest.mark.parametrize(
    "change",
    [
        {"paused": ["Nowhere"]},
        {"paused": ["Attack", "Attack"], "paused entering": [0, 0]},
        {"paused entering": [9]},
        {"state": "Idle", "entering": 1},
    ],
)
def test_a_save_with_a_stack_that_cannot_be_is_refused(change, tmp_path):
    world, _ = stunned()
    world.save(path := tmp_path / "slot.json")
    edit_save(path, lambda d: d["populations"][0]["actors"][0]["layers"]["main"].update(change))
    checksum = world.checksum()
    with pytest.raises(tw.SaveError):
        world.restore(path)
    assert world.checksum() == checksum
