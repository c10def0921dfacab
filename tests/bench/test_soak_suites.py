import gc
import linecache
import weakref

import pytest

from tickwise.bench.camp import Camp, camp_graph
from tickwise.bench.growth import Size, play


def test_the_soak_plays_one_eventful_game_on_both_engines():
    camps = [Camp(engine) for engine in ("python", "native")]
    for camp in camps:
        camp.play(1_000)
    done = {"ticks": 1_000, "spawns": 24, "rewinds": 5, "reloads": 0, "events": 7, "faults": 2}
    done |= {"births": 78, "deaths": 76}
    assert [camp.done for camp in camps] == [done, done]
    assert camps[0].world.checksum() == camps[1].world.checksum()


def test_a_world_of_the_growth_suite_lives_its_whole_life(tmp_path):
    seconds = play(Size(states=20, layers=3, kinds=4, events=2), "python", tmp_path / "save")
    assert {"load", "despawn each actor", "reload"} < seconds.keys()


class Sprite:
    pass


def test_nothing_keeps_an_owner_once_history_has_lost_its_actor():
    camp, gone = Camp("python"), []
    for leave in (
        lambda: camp.play(camp.world.history + 2),
        lambda: camp.campers.reload(camp_graph(1)),
        lambda: camp.world.rewind(camp.world.oldest_tick),
    ):
        actor = camp.campers.spawn("visitor", owner=Sprite())
        sprite = weakref.ref(actor.owner)
        camp.play(2)
        actor.despawn()
        gone.append(sprite() is None)
        leave()
        gone.append(sprite() is None)
    assert gone == [False, True] * 3


def test_nothing_keeps_a_world_that_is_dropped(engine):
    camp = Camp(engine)
    camp.play(600)
    camp.campers[0].why()
    world, owner = weakref.ref(camp.world), camp.campers.spawn(owner=Sprite()).owner
    owner = weakref.ref(owner)
    del camp
    gc.collect()
    assert (world(), owner()) == (None, None)


@pytest.mark.slow
def test_the_generated_source_goes_with_the_last_graph_that_runs_it():
    def listed():
        gc.collect()
        camp.campers.reload(camp_graph(0))
        return {name for name in linecache.cache if name.startswith("<tickwise step")}

    camp = Camp("python")
    before, other = listed(), Camp("python")
    other.campers.reload(camp_graph(77))
    (added,) = listed() - before
    del other
    assert added not in listed()
