import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import busy_town, edit_save, empty_town, run, world_of

FILES = Path(__file__).parent / "files"
IDLE = "layers: {main: {states: {Idle: }}}\n"
WAITING = """
tickwise: 1
name: Sentry
signals: [alarm]
layers:
  timer:
    states: {Waiting: , Done: }
    transitions: [{from: Waiting, to: Done, after: 1s}]
  mind:
    kind: tree
    states:
      Duty: {select: last, states: {Gate: , Wall: }}
      Alarm:
    transitions:
      - {from: Gate, to: Wall, after: 100ms}
      - {from: Duty, to: Alarm, on: alarm}
      - {from: Alarm, to: Duty, after: 500ms}
"""


@pytest.fixture(params=["slot.json", "slot.sav"])
def slot(request, tmp_path):
    return tmp_path / request.param


def test_a_restored_world_is_the_saved_one_and_runs_on_alike(slot, engine):
    world, people = busy_town()
    world.save(slot)
    other, others = empty_town(engine=engine, seed=99)
    others.spawn_many(3)
    run(other, 2)

    assert not other.restore(slot)

    assert (other.checksum(), other.ticks, other.seed) == (world.checksum(), 22, 7)
    assert others.dropped_events == people.dropped_events > 0
    assert others[4].fault.message == "ValueError: broken"
    assert "in explode" in others[4].fault.traceback
    assert other.actor(9).id == 2
    for each in (people, others):
        each.spawn()
        each[5].resume()
    assert run(other, 120) == run(world, 120)
    assert other.actor("medic").id == world.actor("medic").id == 9


def test_a_save_moves_from_the_native_engine_to_python(slot):
    world, _ = busy_town(engine="native")
    world.save(slot)
    other, _ = empty_town()
    other.restore(slot)
    assert run(other, 30) == run(world, 30)


def test_saving_changes_nothing_and_a_restored_world_can_roll_back(slot):
    world, _ = busy_town()
    world.save(slot)
    straight = run(busy_town()[0], 5)
    assert run(world, 5) == straight
    world.restore(slot)
    assert world.oldest_tick == 22
    run(world, 5)
    world.resimulate(after=22)
    assert world.checksum() == straight[-1]


@pytest.mark.parametrize("name", ["town-1.json", "town-1.sav"])
def test_saves_of_format_1_still_load(name):
    world, _ = busy_town()
    other, _ = empty_town()
    assert not other.restore(FILES / name)
    assert other.checksum() == world.checksum()
    assert run(other, 40) == run(world, 40)


def test_a_wait_goes_on_in_a_new_process_and_last_is_remembered(slot):
    world = tw.World()
    sentry = world.add(tw.loads(WAITING)).spawn(key="sentry")
    run(world, 23)
    sentry.signal("alarm")
    world.tick()
    world.save(slot)
    program = f"""
import sys, tickwise as tw
world = tw.World()
sentries = world.add(tw.loads({WAITING!r}))
sentries.on_transition(lambda actor, change: print(world.ticks - 24, change))
world.restore(sys.argv[1])
for _ in range(60):
    world.tick()
"""
    output = subprocess.check_output([sys.executable, "-c", program, slot], text=True)
    assert output.splitlines() == ["30 Alarm -> Duty.Wall", "36 Waiting -> Done"]


def test_floats_come_back_to_the_bit(slot):
    doubles = np.array([0, 1 << 63, 1, 0x7FF0 << 48, 0xFFF0 << 48, 0xFFF8 << 48 | 5], np.uint64)
    doubles = np.append(doubles, np.random.default_rng(0).integers(0, 1 << 64, 500, np.uint64))
    singles = doubles.view(np.uint32).reshape(-1, 2)
    world, people = empty_town()
    people.spawn_many(len(doubles))
    people.context.x[:] = doubles.view(float)
    people.context.trail[:] = singles.view(np.float32)
    world.shared(town.Weather).gusts = doubles.view(float)
    world.save(slot)
    other, others = empty_town()
    other.restore(slot)
    assert others.context.x.tobytes() == doubles.tobytes()
    assert others.context.trail.tobytes() == singles.tobytes()
    assert other.shared(town.Weather).gusts.tobytes() == doubles.tobytes()


def test_json_reads_by_name_and_is_strict(tmp_path):
    world, people = busy_town()
    people[0].context.x = float("inf")
    world.save(tmp_path / "slot.json")
    document = json.loads((tmp_path / "slot.json").read_text(), parse_constant=pytest.fail)
    ann = document["populations"][0]["actors"][0]
    assert (document["format"], document["version"]) == ("tickwise-save", 1)
    assert (ann["key"], ann["layers"]["body"]["state"]) == ("ann", "Calm.Idle")
    assert (ann["context"]["x"], ann["context"]["mood"]) == ("inf", "WARY")
    assert (ann["parameters"], ann["signals"]["hit"]) == ({"courage": 2.0}, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_may_be_reformatted(tmp_path, encoding):
    world, people = busy_town()
    people.spawn(key='é "\n\ud800')
    path = tmp_path / "slot.json"
    world.save(path)
    text = json.dumps(json.loads(path.read_bytes()), indent="\t", sort_keys=True)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    other, _ = empty_town()
    other.restore(path)
    assert other.checksum() == world.checksum()
    assert other.actor('é "\n\ud800').id == 8


def test_an_empty_world_and_the_time_that_advance_owes(slot):
    world, _ = world_of(IDLE)
    world.advance(1.5 / 60)
    world.save(slot)
    other, others = world_of(IDLE)
    others.spawn()
    other.restore(slot)
    assert (len(others), other.advance(0.5 / 60)) == (0, 1)


def test_another_rate_is_reported(slot):
    busy_town()[0].save(slot)
    report = empty_town(hz=60)[0].restore(slot)
    assert str(report) == "world: it was saved at 165 Hz, and runs on at 60 Hz"


def _parsed(data):
    try:
        return json.loads(data)
    except ValueError:
        return {}


def test_every_truncation_and_changed_byte_is_refused(slot):
    busy_town()[0].save(slot)
    data = slot.read_bytes().rstrip(b"\n") if slot.suffix == ".json" else slot.read_bytes()
    world, people = empty_town()
    kept = people.spawn()
    before = world.checksum()
    for place in [*range(30), *range(30, len(data), 41), len(data) - 1]:
        changed = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
        # The last digit of a float can change and leave it the same float.
        is_same = data[place : place + 1].isdigit() and _parsed(changed) == _parsed(data) != {}
        for content in (data[:place], *([] if is_same else [changed])):
            slot.write_bytes(content)
            with pytest.raises(tw.SaveError, match=slot.name):
                world.restore(slot)
    assert (world.checksum(), kept.alive) == (before, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"[1]", "not a Tickwise save"),
        (b"[" * 100_000, "not a Tickwise save"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "not a Tickwise save"),
        (b'{"format": "tickwise-save", "version": 2}', "format 2, which is newer"),
        (b"\x89TWS\r\n\x1a\n" + struct.pack("<QQ", 2, 0), "format 2, which is newer"),
        (b"\x89TWS\n\x1a\n" + bytes(40), "copied as text"),
        (b"\x89TWR\r\n\x1a\n" + bytes(40), "is a recording"),
    ],
    ids=range(8),
)
def test_foreign_and_newer_files(tmp_path, content, message):
    (tmp_path / "slot").write_bytes(content)
    with pytest.raises(tw.SaveError, match=message):
        empty_town()[0].restore(tmp_path / "slot")


def first_actor(document):
    return document["populations"][0]["actors"][0]


def test_an_edit_by_hand_loads_once_the_checksum_is_null(tmp_path):
    path = tmp_path / "slot.json"
    busy_town()[0].save(path)
    edit_save(path, lambda document: first_actor(document)["context"].update(x=3))
    world, _ = empty_town()
    world.restore(path)
    assert world.actor("ann").context.x == 3.0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: first_actor(d)["context"].update(x="far"), "\"x\": expected float, got 'far'"),
        (lambda d: first_actor(d)["context"].update(trail=[1.0]), '"trail"'),
        (lambda d: first_actor(d)["layers"]["body"].update(state="Gone"), "'Gone' is missing"),
        (lambda d: first_actor(d).update(id=5), "ids must rise"),
        (lambda d: first_actor(d).update(key=9), "the same key"),
        (lambda d: d["mail"][0].pop("target"), "'target' is missing"),
        (lambda d: d["requests"][0].update(do="explode"), "not a kind of input"),
        (lambda d: d.update(ticks=-1), "negative"),
    ],
)
def test_a_bad_edit_by_hand_is_refused(tmp_path, change, message):
    path = tmp_path / "slot.json"
    busy_town()[0].save(path)
    edit_save(path, change)
    world, _ = empty_town()
    with pytest.raises(tw.SaveError, match=message):
        world.restore(path)
    assert world.ticks == 0


def test_a_save_of_other_graphs_is_refused(slot):
    busy_town()[0].save(slot)
    world, _ = world_of(IDLE)
    with pytest.raises(tw.SaveError, match=r'population "Town".*call world.add'):
        world.restore(slot)
    world.add(world.population("Test").graph, name="Town")
    with pytest.raises(tw.SaveError, match="saved with the graph Town, and here it has Test"):
        world.restore(slot)


def test_only_a_key_carries_a_handle_and_an_owner_over_a_load(slot):
    world, people = empty_town()
    people.spawn(x=1.0), people.spawn(key="bob", x=2.0)
    world.save(slot)
    other, others = empty_town()
    bob, nameless, eve = others.spawn("bob", "sprite"), others.spawn(), others.spawn("eve")
    other.restore(slot)
    assert (bob.id, bob.context.x, bob.owner) == (2, 2.0, "sprite")
    assert other.actor("bob") is bob
    assert (nameless.alive, eve.alive, others[0].owner) == (False, False, None)
    with pytest.raises(tw.StaleActorError):
        nameless.state("body")


def test_on_restore_also_hears_of_a_spawn_that_was_waiting(slot):
    busy_town()[0].save(slot)
    world, people = empty_town()
    heard = []
    people.on_restore(lambda actor: heard.append(actor.key))
    world.restore(slot)
    assert heard == ["ann", 9, None, None, None, None]
    world.tick()
    assert heard[6:] == ["medic"]


@tw.operator
class Puppet:
    def update(self, actor: tw.Actor, body: town.Body) -> None:
        actor.owner["x"] = body.x

    def check(self, actor: tw.Actor) -> bool:
        return actor.owner["is_loaded"]

    def restore(self, actor: tw.Actor, body: town.Body) -> None:
        actor.owner["x"] = body.x


@pytest.mark.parametrize("is_loaded", [True, False])
def test_owners_are_attached_before_checks_and_a_refusal_changes_nothing(slot, is_loaded):
    world, puppets = world_of(IDLE, operators=[Puppet], seed=1)
    puppets.spawn(key="a", x=4.0)
    world.save(slot)
    world, puppets = world_of(IDLE, operators=[Puppet], seed=2)
    old = puppets.spawn(key="b", owner={"is_loaded": True}, x=1.0)
    run(world, 3)
    before, sprites = world.checksum(), {"a": {"is_loaded": is_loaded}}
    puppets.on_restore(lambda actor: setattr(actor, "owner", sprites[actor.key]))
    if is_loaded:
        world.restore(slot)
        assert (sprites["a"]["x"], old.alive) == (4.0, False)
        return
    with pytest.raises(tw.RestoreError, match="Puppet cannot restore Test 'a'"):
        world.restore(slot)
    assert (world.checksum(), world.seed, "x" in sprites["a"]) == (before, 2, False)
    assert (world.actor("b"), old.owner["x"]) == (old, 1.0)
    world.rewind(1)


class Secret(tw.Context, save=False):
    pin: int = 1


class Twice(tw.Context):
    twice: int = 0


@tw.derived
def double(secret: Secret, out: tw.Write[Twice]) -> None:
    out.twice = secret.pin * 2


def test_context_that_opts_out_is_not_written_and_what_derives_from_it_is_rebuilt(slot):
    text = "context: {pin: 1, twice: 0}\n" + IDLE
    world, population = world_of(text, [double])
    actor = population.spawn(key="a", pin=123456789)
    world.tick()
    world.save(slot)
    assert b"123456789" not in slot.read_bytes()
    assert struct.pack("<q", 123456789) not in slot.read_bytes()
    assert not world.restore(slot)
    assert (actor.context.pin, actor.context.twice) == (1, 2)


def test_a_listener_may_save_but_not_restore(slot):
    world, people = empty_town()
    people.spawn()

    @people.on_enter("Idle")
    def checkpoint(actor):
        world.save(slot)
        with pytest.raises(tw.BusyError):
            world.restore(slot)

    expected = run(world, 1)
    other, _ = empty_town()
    other.restore(slot)
    assert [other.checksum()] == expected


def test_a_save_that_cannot_be_written_names_the_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"slot\.sav"):
        empty_town()[0].save(tmp_path / "nowhere" / "slot.sav")


@pytest.mark.slow
def test_a_save_of_several_blocks(tmp_path):
    world, people = empty_town(history=0)
    people.spawn_many(60_000, x=np.arange(60_000))
    world.save(tmp_path / "big.sav")
    other, _ = empty_town(history=0)
    other.restore(tmp_path / "big.sav")
    assert other.checksum() == world.checksum()
    with (tmp_path / "big.sav").open("r+b") as stream:
        stream.seek(-3000, os.SEEK_END)
        stream.write(b"\x55" * 4)
    with pytest.raises(tw.SaveError, match="checksum does not match"):
        other.restore(tmp_path / "big.sav")
