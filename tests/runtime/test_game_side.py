"""Conveniences of the game's side: elements of arrays, dicts, handles as ids, keys and time."""

import json
import pickle
import sys

import pytest

import tickwise as tw
from tests.released import kit as released
from tests.runtime.kit import populate, run

LOGIC = sys.modules[__name__]
STILL = "layers: {main: {states: {A: {}}, transitions: [{from: A, to: A, on: Blame}]}}"


class Body(tw.Context):
    lanes: tw.Array[float] = tw.array([0.0, 0.0])
    friend: tw.ActorId
    foes: tw.List[tw.ActorId] = tw.up_to(2)


class Blame(tw.Event):
    who: tw.ActorId


def test_setting_an_element_sets_the_field_and_is_input_like_any_other():
    world, bodies = populate(STILL, LOGIC)
    body = bodies.spawn().context
    world.tick()
    before = body.lanes
    body.lanes[0] = 3
    body.lanes[-1] += 2
    before[1] = 5
    world.tick()
    world.resimulate(0)
    assert (before, body.lanes) == ((0, 0), (3, 5))
    assert pickle.loads(pickle.dumps(body.lanes)) == (3, 5)
    with pytest.raises(IndexError):
        body.lanes[2] = 1
    with pytest.raises(TypeError, match="cannot set context lanes"):
        body.lanes[0] = "left"
    with pytest.raises(ValueError, match="got 1 values"):
        body.lanes[:] = [1]
    assert body.lanes == (3, 5)


def test_dict_gives_copies_of_the_fields():
    _, bodies = populate(STILL, LOGIC)
    ann = bodies.spawn(foes=[7])
    fields = dict(ann.context)
    assert json.dumps(fields) == '{"foes": [7], "friend": 0, "lanes": [0.0, 0.0]}'
    fields["foes"].clear()
    assert dict(bodies.spawn(**dict(ann.context)).context)["foes"] == [7]
    assert ("foes" in ann.context, "fos" in ann.context) == (True, False)
    assert dict(bodies.context)["lanes"].shape == (2, 2)


def test_an_actor_stands_for_its_id_wherever_the_game_gives_one():
    world, bodies = populate(STILL.replace("on: Blame", "on: Blame, do: friend = Blame.who"), LOGIC)
    ann = bodies.spawn()
    bob = bodies.spawn(friend=ann, foes=[ann])
    ann.context.friend = bob
    ann.context.foes.append(bob)
    bodies.spawn_many(2, friend=[bob, 0])
    bodies.spawn_many(1, friend=ann)
    assert bodies.context.friend.tolist() == [2, 1, 2, 0, 1]
    assert (ann.context.foes, bob.context.foes) == ([2], [1])
    bodies.context.friend = list(bodies)
    ann.send(Blame(bob))
    world.tick()
    assert bodies.context.friend.tolist() == [2, 2, 3, 4, 5]
    with pytest.raises(TypeError, match="expected float"):
        ann.context.lanes = (bob, bob)


def test_spawn_many_takes_keys_and_owners(tmp_path):
    world, bodies = populate(STILL, LOGIC)
    sprites = [object(), object()]
    with world.record(tmp_path / "run.rec"):
        world.tick()
        pair = bodies.spawn_many(2, key=["a", 7], owner=sprites, lanes=[(1, 2), (3, 4)], foes=[9])
        herd = bodies.spawn_many(2, owner=sprites[0])
        world.tick()
    world.resimulate(0)
    assert [world.actor("a"), world.actor(7)] == list(pair)
    assert [each.owner for each in (*pair, *herd)] == [*sprites, sprites[0], sprites[0]]
    assert [(each.context.lanes, each.context.foes) for each in pair] == [
        ((1, 2), [9]),
        ((3, 4), [9]),
    ]
    assert tw.Recording(tmp_path / "run.rec", LOGIC).seek().actor(7).context.lanes == (3, 4)


def test_a_listener_may_spawn_many_with_keys():
    world, bodies = populate(STILL, LOGIC)
    ann = bodies.spawn()
    bodies.on_transition(lambda actor: bodies.spawn_many(2, key=range(10, 12)))
    ann.send("Blame")
    run(world, 2)
    assert [each.key for each in bodies] == [None, 10, 11]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"key": "ab"}, "give a list of keys"),
        ({"key": ["a"]}, "one for each of the 2 actors, and has 1"),
        ({"key": ["a", "a"]}, "given twice"),
        ({"key": ["a", "taken"]}, "another actor has the key"),
        ({"key": ["a", 0.5]}, "a key is a str or an int"),
        ({"owner": [1, 2, 3]}, "one for each of the 2 actors, and has more"),
    ],
)
def test_bad_keys_or_owners_spawn_nobody(given, words):
    _, bodies = populate(STILL, LOGIC)
    bodies.spawn(key="taken")
    with pytest.raises((TypeError, ValueError), match=words):
        bodies.spawn_many(2, **given)
    assert len(bodies) == 1


def test_a_field_called_key_or_owner_is_still_set_by_spawn_many():
    class Lock(tw.Context):
        key: int
        owner: int

    _, doors = populate(STILL, [Lock, Blame])
    (door,) = doors.spawn_many(1, key=4, owner=[5])
    assert (door.key, door.owner, door.context.key, door.context.owner) == (None, None, 4, 5)


@pytest.mark.parametrize("hz", [60, 11])
def test_time_adds_up_the_ticks_and_is_rewound_saved_and_recorded(hz, tmp_path):
    world, _ = populate(STILL, LOGIC, hz=hz)
    with world.record(tmp_path / "run.rec"):
        run(world, hz)
        assert world.time == 1.0
        world.tick(0.5)
        world.tick(0.001)
    assert world.time == tw.Recording(tmp_path / "run.rec", LOGIC).seek().time == 1.501
    world.save(tmp_path / "slot.json")
    world.rewind(hz + 1)
    assert world.time == 1.5
    other, _ = populate(STILL, LOGIC, hz=20)
    other.restore(tmp_path / "slot.json")
    other.tick()
    assert other.time == 1.551


def test_a_save_of_the_first_release_counts_its_ticks_at_the_fixed_length():
    world = released.empty_world(released.GAMES["town"])
    world.restore(released.FILES / "town.json")
    assert world.time == pytest.approx(released.SAVED_AT / world.hz)
