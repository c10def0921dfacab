"""The new field types in saves, recordings, migrations and rollbacks, and the table of texts."""

import json
import pickle
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

import tickwise as tw
from tests.codes import ROOT
from tests.runtime.kit import populate, run
from tests.timeline.kit import edit_save
from tests.values import courier
from tests.values.courier import Grade, Handed, Parcel, Town, couriers, state_of
from tickwise.data.texts import TEXTS

IDLE = "layers: {main: {states: {Idle: }}}"


def busy_couriers():
    world, people = couriers()
    people.spawn("ann", name="Ånn \0 🙂", word="Quill")
    people.spawn_many(2, name=["Bob", "Cy"], pos=[(1.5, 0), (-0.0, 9)])
    world.shared(Town).inns = ["Rook", "Quill"]
    world.shared(Town).motto = "slowly"
    world.shared(Town).tolls = [[1], [2], [3]]
    run(world, 2)
    people[0].send(Handed(Parcel("in flight", (np.inf, 1)), via=["sea", "post"]))
    return world, people


IN_ANOTHER_PROCESS = """
import pickle, sys
import tickwise as tw
from tests.values import courier

folder = sys.argv[1]
def report(world):
    world.tick()
    print(world.checksum(), ascii(courier.state_of(world.population("Courier"))))

def restored(name):
    world, _ = courier.couriers()
    assert not world.restore(f"{folder}/{name}")
    return world

ways = {
    "pickle": lambda: pickle.loads(open(f"{folder}/world.pickle", "rb").read()),
    "rec": lambda: [*tw.Recording(f"{folder}/run.rec", courier).play()][-1],
}
report(ways.get(sys.argv[2], lambda: restored(f"slot.{sys.argv[2]}"))())
"""


@pytest.mark.slow
@pytest.mark.parametrize("way", ["json", "sav", "pickle", "rec"])
def test_a_process_that_has_seen_none_of_the_texts_goes_on_alike(way, tmp_path):
    world, people = busy_couriers()
    with world.record(tmp_path / "run.rec"):
        world.tick()
        people[1].intents.word, people[2].context.name = "Dot", "Eve"
        people.context.last.label[0] = "by column"
        people.spawn(name="Fay").send(Handed(Parcel("late")))
        world.shared(Town).inns = ["Dot"]
        run(world, 2)
    if way != "rec":
        people[0].send(Handed(Parcel("in flight")))
    world.save(tmp_path / "slot.json")
    world.save(tmp_path / "slot.sav")
    (tmp_path / "world.pickle").write_bytes(pickle.dumps(world))
    command = [sys.executable, "-c", IN_ANOTHER_PROCESS, tmp_path, way]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    world.tick()
    assert done.stdout.strip() == f"{world.checksum()} {state_of(people)!a}", done.stderr


def test_a_json_save_spells_the_values_out(tmp_path):
    world, _ = busy_couriers()
    world.save(tmp_path / "slot.json")
    document = json.loads((tmp_path / "slot.json").read_text(encoding="utf-8"))
    context = document["populations"][0]["actors"][2]["context"]
    assert (context["name"], context["route"]) == ("Cy", [[2, 0], [2, 2], [0, 1]])
    assert context["bag"][0] == {
        "label": "map",
        "to": [1, 1],
        "weight": 2,
        "grade": "PLAIN",
        "sender": 0,
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [("route", [[0, 0]] * 5), ("pos", [1]), ("name", 5), ("name", "x" * 2000), ("last", [1, 2])],
    ids=lambda each: str(each)[:12],
)
def test_a_save_with_an_impossible_value_is_refused(name, value, tmp_path):
    world, _ = busy_couriers()
    world.save(path := tmp_path / "slot.json")
    edit_save(
        path, lambda save: save["populations"][0]["actors"][0]["context"].update({name: value})
    )
    before = world.checksum()
    with pytest.raises(tw.SaveError, match=f'"{name}"'):
        world.restore(path)
    assert world.checksum() == before


def migrated(old, new, old_logic=None, new_logic=None, **options):
    _, actors = populate(f"context:\n  field: {old}\n{IDLE}", old_logic)
    actor = actors.spawn()
    graph = tw.loads(f"tickwise: 1\nname: Test\ncontext:\n  field: {new}\n{IDLE}", new_logic)
    report = actors.reload(graph, **options)
    return actor.context.field, str(report)


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("{up_to: 2, default: [1, 2]}", "{type: int, up_to: 9}", [1, 2]),
        ("{up_to: 9, default: [1, 2]}", "{type: float, up_to: 2}", [1.0, 2.0]),
        ("[1.5, 2]", "{type: Vec2}", tw.Vec2(1.5, 2)),
        ("[1, 2]", "{type: Vec2}", tw.Vec2(1, 2)),
        ("[1, 2]", "{type: int, up_to: 3}", [1, 2]),
        ("{type: Vec2, default: [1, 2]}", "{type: 'float[2]'}", (1.0, 2.0)),
        ("{type: Vec2, default: [1, 2]}", "{type: Vec3, default: [0, 0, 7]}", tw.Vec3(1, 2, 7)),
        ("{type: Vec2, up_to: 3, default: [[1, 2]]}", "{type: Vec3, up_to: 2}", [tw.Vec3(1, 2, 0)]),
    ],
)
def test_a_value_is_carried_over_to_another_type(old, new, value):
    assert repr(migrated(old, new)[0]) == repr(value)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{up_to: 4, default: [1, 2, 3]}", "{type: int, up_to: 2}"),
        ("{up_to: 4, default: [1.5]}", "{type: int, up_to: 4}"),
        ("[1, 2, 3]", "{type: Vec2}"),
        ("{type: str, default: a}", "0"),
        ("3", "{type: str}"),
    ],
)
def test_a_value_that_would_be_lost_refuses_the_migration(old, new):
    with pytest.raises(tw.MigrationError, match="cannot hold the value of 1 actor"):
        migrated(old, new)


def test_a_migration_function_shortens_a_list():
    def shorten(saved):
        saved.fields["field"] = saved.fields["field"][-1:]

    old = "{type: Parcel, up_to: 2, default: [{label: a}, {label: b, grade: RUSH}]}"
    found, _ = migrated(old, "{type: Parcel, up_to: 1}", [Handed], [Handed], migrate=shorten)
    assert found == [Parcel("b", grade=Grade.RUSH)]


def test_a_record_keeps_its_members_by_name():
    class Parcel(NamedTuple):
        fragile: bool = True
        weight: float = 0.0
        label: str = ""

    class Holder(tw.Shared):
        parcel: Parcel

    old = "{type: Parcel, up_to: 2, default: [{label: a, weight: 9}]}"
    found, report = migrated(old, "{type: Parcel, up_to: 2}", [Handed], [Holder])
    assert found == [Parcel(True, 9.0, "a")]
    assert "to List[Parcel(fragile: bool, weight: float, label: str)] up to 2" in report


def test_a_states_memory_outlasts_a_reload_and_a_rollback_repeats_the_run():
    world, people = busy_couriers()
    twin = world.fork()
    people.reload(tw.loads(courier.TEXT.replace("context:", "context:\n  extra: 1"), courier))
    run(world, 6)
    run(twin, 6)
    expected = [each | {"extra": 1} for each in state_of(twin.population("Courier"))]
    assert state_of(people) == expected
    before = world.checksum()
    world.resimulate(3)
    assert world.checksum() == before


def test_a_correction_that_renumbers_actors_reaches_the_ids_inside_records_and_lists():
    text = (
        f"intents:\n  told: {{type: Parcel}}\ncontext:\n  pals: {{type: ActorId, up_to: 2}}\n{IDLE}"
    )
    world, actors = populate(text, [Handed])
    ann = actors.spawn()
    run(world, 2)
    bob = actors.spawn()
    ann.context.pals, ann.intents.told = [bob.id], Parcel("x", sender=bob.id)
    world.tick()
    world.resimulate(1, lambda tick: actors.spawn() if tick == 2 else None)
    assert (bob.id, ann.context.pals, ann.intents.told.sender) == (3, [3], 3)


def test_the_table_of_texts_forgets_what_no_world_holds_and_nothing_else():
    text = f"intents:\n  word: {{type: str}}\ncontext:\n  name: {{type: str}}\n{IDLE}"
    paused, sleepers = populate(text)
    sleeper = sleepers.spawn(name="only in history")
    paused.tick()
    sleeper.context.name = "only in the present"
    world, actors = populate(text, history=40)
    actors.spawn_many(50)
    start, most = len(TEXTS.by_code), 0
    for tick in range(1, 401):
        actors.context.name = [f"{tick} {each}" for each in range(50)]
        actors[0].intents.word = f"word {tick}"
        world.tick()
        most = max(most, len(TEXTS.by_code))
    # History holds 2,000 of the 20,000.
    assert most - start < 9_000
    world.rewind(360)
    assert (actors[49].context.name, sleeper.context.name) == ("360 49", "only in the present")
    paused.rewind(1)
    assert sleeper.context.name == "only in history"


def test_the_code_of_a_text_never_changes():
    """Checksums in recordings cover it."""
    world, actors = populate(f"context:\n  name: {{type: str}}\n{IDLE}")
    actors.spawn(name="guard ψ")
    assert world.checksum() == "0bc1f9b3814b5fb18c30175465d2521b"


@pytest.mark.parametrize(
    ("field", "guess", "truth"),
    [("{type: str}", "a", "b"), ("{type: Vec2, up_to: 2}", [(1, 1)], [(0, 0), (2, 2)])],
)
def test_the_exit_of_a_replayed_stop_reads_a_corrected_intent(field, guess, truth):
    layers = "layers: {main: {states: {Idle: {on_exit: kept = told}}}}"
    world, actors = populate(f"intents:\n  told: {field}\ncontext:\n  kept: {field}\n{layers}")
    actor = actors.spawn()
    world.tick()
    actor.intents.told = guess
    world.tick()
    actor.stop()
    world.tick()
    world.resimulate(1, lambda tick: setattr(actor.intents, "told", truth))
    assert actor.context.kept == truth
