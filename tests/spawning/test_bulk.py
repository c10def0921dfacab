"""The game despawns, signals and reads many actors in one call."""

import warnings

import numpy as np
import pytest

import tickwise as tw
from tests.spawning.range import LOGIC, NEST, shooting_range


def test_despawn_takes_a_mask_ids_or_actors(tmp_path):
    world, _, arrows = shooting_range()
    actors = list(arrows.spawn_many(6, life=50))
    with world.record(tmp_path / "run.twr"):
        world.tick()
        arrows.despawn(np.arange(6) % 3 == 0)
        arrows.despawn([4, 5, 5])
        arrows.despawn(actors[1:2])
        arrows.despawn([])
        world.tick()
    assert arrows.ids.tolist() == [3, 6]
    *_, played = tw.Recording(tmp_path / "run.twr", LOGIC).play()
    world.resimulate(0)
    assert played.checksum() == world.checksum()
    world.rewind(1)
    assert list(arrows) == actors


def test_despawn_runs_exits_and_waits_in_a_listener(tmp_path):
    world, nests, arrows = shooting_range(spawner=NEST)
    nests.spawn_many(3)
    nests.on_enter(lambda actor: actor.id == 1 and nests.despawn([1, 3]))
    world.tick()
    assert len(nests) == 3
    world.save(tmp_path / "waiting.json")
    world.restore(tmp_path / "waiting.json")
    world.tick(), world.tick()
    assert nests.ids.tolist() == [2]
    assert arrows.table()["name"].tolist() == ["first", "last", "last"]


@pytest.mark.parametrize(
    ("which", "message"),
    [
        ([True], "the mask has 1 values, and Arrow has 2 actors"),
        ([0, 2], r"no actor has had the id 0: .*population.ids\[places\]"),
        ([1, 2], "actor 1 is of Archer, not Arrow"),
        ([2.0], "expected a mask"),
        (2, "expected a mask"),
    ],
)
def test_a_wrong_choice_despawns_nobody(which, message):
    _, archers, arrows = shooting_range()
    archers.spawn(), arrows.spawn_many(2)
    with pytest.raises((TypeError, ValueError), match=message):
        arrows.despawn(which)
    assert len(arrows) == 2


def test_signal_states_and_table():
    world, _, arrows = shooting_range()
    arrows.spawn_many(3, life=9, pos=[(0, 1), (0, 2), (0, 3)], name=["a", "b", "c"])
    arrows[2].stop()
    arrows.signal("hit", where=arrows.context.pos[:, 1] == 2)
    world.tick()
    assert arrows.states().tolist() == ["Fly", "Spent", ""]
    assert {name: list(column) for name, column in arrows.table().items()} == {
        "id": [1, 2, 3],
        "main": ["Fly", "Spent", ""],
        "speed": [1, 1, 1],
        "pos.x": [1, 1, 0],
        "pos.y": [1, 2, 3],
        "name": ["a", "b", "c"],
        "shooter": [0, 0, 0],
        "life": [8, 8, 9],
    }
    arrows.signal("hit")
    assert arrows.signals.hit.all()


def test_despawning_by_rising_indexes_warns_and_sound_loops_do_not():
    _, _, arrows = shooting_range()
    arrows.spawn_many(20)
    with pytest.warns(RuntimeWarning, match=r"Arrow\[3\] is not the actor.*population.despawn"):
        for index in (1, 3):
            arrows[index].despawn()
    with warnings.catch_warnings(action="error"):
        for index in (3, 1, 0, 0, -1, -1):
            arrows[index].despawn()
        for part in (4, 2):
            arrows[len(arrows) // part].despawn()


def test_an_actor_of_another_world_is_refused():
    (_, _, arrows), (_, _, foreign) = shooting_range(), shooting_range()
    arrows.spawn()
    with pytest.raises(ValueError, match="is of another world"):
        arrows.despawn([foreign.spawn()])
    assert len(arrows) == 1
