"""Files whose checksums match, and which hold what no world could."""

import math

import numpy as np
import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import busy_town, edit_save, empty_town, run, world_of
from tickwise.layout.kinds import Kind, Typed
from tickwise.persist.recording_files import ChunkReader, ChunkWriter, Mark

ANN = "populations/0/actors/0"
LAST = "last 0601b25671bee0f9c99fff6545a27a32"


def put(document, path, value):
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    for step in steps:
        document = document[step]
    document[last] = value


def request(action, **keys):
    return {"do": action, "population": "Town", "lease": "Bench", "actor": 1, **keys}


def column(*values, kind="float64"):
    return {"$type": kind, "value": values}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "slot.json"
    busy_town()[0].save(path)
    return path.read_text()


@pytest.fixture(scope="module")
def world():
    world, people = empty_town()
    people.spawn(key="ann")
    return world


SAVES = [
    ("ticks", 2**63 - 1, '"ticks" must be from 0'),
    ("counters/next_token", 0, '"next_token" must be from 1'),
    ("counters/owed", 10**15, '"owed" must be from 0'),
    ("counters/remainder", 10**15, '"remainder" is more than a tick'),
    ("slots/Bench", -1, '"Bench" cannot be negative'),
    ("slots/Bench", 2**53, '"Bench" must be from 0 to 16,777,216'),
    ("populations/0/time_scale", math.nan, '"time_scale" must be from 0'),
    ("populations/0/faults/0/actor", 3, "a fault belongs to no actor"),
    ("populations/0/fields/trail/length", 2**53, "does not fit in memory"),
    ("populations/0/fields/trail/length", -1, '"length" cannot be negative'),
    ("populations/0/layers/0/values/state/type", "float64", '"state" cannot be of this type'),
    ("populations/0/layers/0/states/0/parent", 0, '"parent" must be from -1 to -1'),
    (f"{ANN}/context/trail", [1e300, 0.0], '"trail": overflow'),
    (f"{ANN}/runtime/time_scale", "inf", '"time_scale" must be from 0'),
    (f"{ANN}/runtime/lease Bench.slot", 2**40, '"lease Bench.slot" must be from -1'),
    (f"{ANN}/runtime/lease Bench.wanted", -9, '"lease Bench.wanted" must be from -2'),
    (f"{ANN}/layers/body/entering", 9, 'layer body cannot have this "state"'),
    (f"{ANN}/layers/body/state", None, 'layer body cannot have this "state"'),
    ("populations/0/actors/5/layers/body/state", "Calm", 'layer body cannot have this "state"'),
    (f"{ANN}/layers/mind/{LAST}", 3, "is not a child of that state"),
    ("requests/0/count", -1, '"count" cannot be negative'),
    ("requests/0/count", 10**15, "does not fit in memory"),
    ("requests/0/key", 0.5, "a key is text or a whole number"),
    ("requests/0/fields/x", column(1.0, 2.0), '"x" has 2 values for 1 actors'),
    ("requests/0", request("despawn", actor=None), '"actor" must be a whole number'),
    ("requests/0", request("stop", actor=[]), '"actor" must be a whole number'),
    ("requests/0", request("scale", scale=-1.0), '"scale" cannot be negative'),
    ("requests/0", request("slots", slots=1.5), '"slots" must be a whole number'),
    ("requests/0", request("send", actor=2**64, event="Shout", fields={}), '"actor" must be from'),
]


@pytest.mark.parametrize(("where", "value", "message"), SAVES, ids=[each[0] for each in SAVES])
def test_a_save_is_refused_and_the_world_is_as_it_was(
    saved, world, tmp_path, where, value, message
):
    path, before, ann = tmp_path / "slot.json", world.checksum(), world.actor("ann")
    path.write_text(saved)
    edit_save(path, lambda document: put(document, where, value))
    with pytest.raises(tw.SaveError, match=message):
        world.restore(path)
    assert (world.checksum(), world.actor("ann")) == (before, ann)


@pytest.mark.parametrize("count", [1, 2])
def test_holders_lose_the_slots_that_a_lease_no_longer_has(tmp_path, count):
    def sitting(slots):
        class Seat(tw.Lease, slots=slots):
            pass

        text = "layers: {m: {kind: tree, states: {A: {tasks: [{logic: hold, config: %s}]}}}}"
        return world_of(text % "{lease: Seat}", Seat)

    old, actors = sitting(3)
    actors.spawn_many(3)
    run(old, 2)
    old.save(tmp_path / "slot.sav")
    new, _ = sitting(3 - count)
    lost = ["1 actor", "2 actors"][count - 1]
    assert str(new.restore(tmp_path / "slot.sav")) == f"world: {lost} lost a slot of lease Seat"
    assert len(new.leases("Seat").holders()) == 3 - count


@pytest.fixture(scope="module")
def chunks(tmp_path_factory):
    """The graphs, a start at tick 22, and ticks 23 and 24."""
    path, (world, _) = tmp_path_factory.mktemp("recorded") / "town.rec", busy_town()
    with world.record(path):
        run(world, 2)
    tape = ChunkReader(path)
    return lambda: [[chunk.mark, chunk.tick, tape.read(chunk)] for chunk in tape.chunks]


RECORDINGS = [
    ("0/0", Mark.TICK, "tick 22 is out of order"),
    ("1/0", Mark.CHANGE, "tick 22 is out of order"),
    ("1/1", -1, "tick -1 is out of order"),
    ("3/1", 9, "tick 9 is out of order"),
    ("1/2/ticks", 5, "tick 22 holds the state of another"),
    ("2/2/flicks", -1, '"flicks" cannot be negative'),
    ("2/2/flicks", "x", '"flicks" must be a whole number'),
    ("0/2/populations/0/text", None, '"text" must be text'),
    ("1/2/populations/0/keys", [[3, "gone"]], "a key belongs to no actor"),
    ("2/2/columns/0/1/hit", Typed(Kind("bool"), np.zeros((10**12, 0), bool)), "have the shape"),
]


@pytest.mark.parametrize(("where", "value", "message"), RECORDINGS, ids=[r[0] for r in RECORDINGS])
def test_a_recording_is_refused(chunks, tmp_path, where, value, message):
    path, changed = tmp_path / "town.rec", chunks()
    put(changed, where, value)
    tape = ChunkWriter(path)
    for chunk in changed:
        tape.write(*chunk)
    tape.finish()
    with pytest.raises(tw.SaveError, match=message):
        tw.Recording(path, town).verify()
