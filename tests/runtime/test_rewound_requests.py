"""What listeners and operators ask for belongs to the state after their tick."""

import gc
import weakref

import pytest

import tickwise as tw
from tests.runtime.kit import graph_of, run

NEST = """
layers:
  main:
    states: {Wait: , Lay: }
    transitions: [{from: Wait, to: Lay, after: 2s}, {from: Lay, to: Wait}]
"""
CHICK = """
signals: [fed]
context: {meals: 0}
layers:
  main:
    states: {Young: , Old: }
    transitions:
      - {from: Young, to: Young, on: fed, do: meals += 1}
      - {from: Young, to: Old, after: 3s}
"""


class Farm:
    """A chick is asked for in ticks 3, 6, 9 and so on. The first is asked to go in tick 7."""

    def __init__(self, history=120, owner=lambda: None):
        self.world = tw.World(hz=1, history=history)
        self.nests = self.world.add(graph_of("Nest", NEST))
        self.chicks = self.world.add(graph_of("Chick", CHICK))
        self.nest, self.laid = self.nests.spawn(key="nest"), []

        @self.nests.on_enter("Lay")
        def lay(nest):
            self.laid.append(self.chicks.spawn(owner=owner()))
            self.laid[-1].signal("fed")

        self.chicks.on_transition(lambda chick: chick.is_in("Old") and chick.despawn())


def checksums(world, last):
    found = {world.ticks: world.checksum()}
    while world.ticks < last:
        world.tick()
        found[world.ticks] = world.checksum()
    return found


def test_the_same_future_follows_a_rewind_to_any_tick():
    world = Farm().world
    first = checksums(world, 12)
    for tick in (*range(12, -1, -1), 3, 7):
        world.rewind(tick)
        world.rewind(tick)
        assert checksums(world, 12).items() <= first.items()


def test_a_spawn_that_is_still_waiting_keeps_its_handle():
    farm, restored = Farm(), []
    farm.chicks.on_restore(restored.append)
    run(farm.world, 3)
    farm.world.rewind(3)
    farm.world.tick()
    assert (list(farm.chicks), restored) == (farm.laid, [])


def test_a_spawn_that_is_asked_for_again_arrives_as_after_a_load():
    farm, restored = Farm(owner=lambda: "sprite"), []
    farm.chicks.on_restore(restored.append)
    run(farm.world, 6)
    farm.world.rewind(3)
    farm.world.tick()
    assert [chick.alive for chick in farm.laid] == [False, False]
    assert [(chick.owner, chick.context.meals) for chick in restored] == [("sprite", 1)]


def test_what_the_games_own_input_led_to_is_dropped_with_it():
    farm = Farm()
    run(farm.world, 6)
    farm.chicks.on_exit()(lambda chick: farm.nests.spawn())
    farm.laid[0].stop()
    farm.world.tick()
    assert len(farm.nests) == 2
    farm.world.rewind(6)
    farm.laid[0].suspend()
    farm.world.tick()
    assert (len(farm.nests), len(farm.chicks)) == (1, 2)


def test_an_abandoned_future_leaves_no_requests():
    farm = Farm()
    run(farm.world, 4)
    farm.world.rewind(1)
    farm.nest.suspend()
    run(farm.world, 3)
    farm.world.rewind(3)
    farm.world.tick()
    assert len(farm.chicks) == 0


def test_an_operators_request_comes_back():
    @tw.operator
    def leave(actor: tw.Actor, tick: tw.Tick) -> None:
        if tick.number == 2:
            actor.despawn()

    world = tw.World()
    bob = world.add(graph_of("Nest", NEST), [leave]).spawn()
    run(world, 4)
    world.rewind(2)
    assert bob.alive
    world.tick()
    assert not bob.alive


def test_a_request_follows_its_actor_when_a_replay_moves_the_ids():
    farm = Farm()
    run(farm.world, 9)
    farm.world.resimulate(after=0, correct=lambda tick: tick == 1 and farm.nests.spawn().suspend())
    replayed = farm.world.checksum()
    farm.world.rewind(7)
    assert checksums(farm.world, 9)[9] == replayed


def test_an_interrupted_replay_serves_a_request_once():
    def interrupt(tick):
        if tick == 4:
            raise KeyboardInterrupt

    farm = Farm()
    run(farm.world, 6)
    with pytest.raises(KeyboardInterrupt):
        farm.world.resimulate(after=0, correct=interrupt)
    farm.world.tick()
    assert (farm.world.ticks, len(farm.chicks)) == (4, 1)


@pytest.mark.parametrize("start", ["load", "reload", "fork"])
def test_the_first_tick_of_a_new_history_keeps_its_requests(start, tmp_path):
    farm = Farm()
    world = farm.world
    run(world, 3)
    if start == "load":
        world.save(tmp_path / "slot")
        run(world, 4)
        world.restore(tmp_path / "slot")
    elif start == "reload":
        farm.chicks.reload(graph_of("Chick", CHICK.replace("+= 1", "+= 1 + 0")))
    else:
        world = world.fork()
    run(world, 2)
    world.rewind(3)
    world.tick()
    assert world.population("Chick").context.meals.tolist() == [1]


def test_a_save_made_in_a_preview_has_that_ticks_requests(tmp_path):
    world = Farm().world
    first = checksums(world, 5)
    with world.preview(3):
        world.save(tmp_path / "slot")
    world.restore(tmp_path / "slot")
    assert checksums(world, 5).items() <= first.items()
    assert len(world.population("Chick")) == 1


def test_a_recording_follows_a_request_that_came_back(tmp_path):
    world = Farm().world
    with world.record(tmp_path / "run.twr"):
        run(world, 5)
        world.rewind(3)
        run(world, 6)
    assert tw.Recording(tmp_path / "run.twr").seek(9).checksum() == world.checksum()


def test_an_owner_is_let_go_once_history_has_passed():
    class Sprite:
        pass

    farm = Farm(history=4, owner=Sprite)
    run(farm.world, 4)
    sprite = weakref.ref(farm.laid[0].owner)
    farm.nest.suspend()
    run(farm.world, 300)
    gc.collect()
    assert sprite() is None
