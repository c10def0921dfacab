import math

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import moves, populate, run

CLOCK = """
    intents: {distance: 1.0}
    signals: [go]
    context: {ticks: 0, exits: 0}
    parameters: {size: {type: int, default: 1}}
    layers:
      main:
        states:
          Idle: {on_update: ticks += size, on_exit: exits += 1}
          Gone:
        transitions: [{from: Idle, to: Gone, on: go}]
"""


def test_suspending_stepping_and_resuming(engine):
    world, actors = populate(CLOCK, engine=engine)
    menu = world.add(actors.graph, name="menu").spawn()
    bob, ann = actors.spawn_many(2)
    ann.suspend()
    actors.suspend()
    late = actors.spawn()
    bob.signal("go")
    run(world, 2)
    bob.step()
    run(world, 2)
    assert (actors.context.ticks.tolist(), menu.context.ticks, bob.state()) == (
        [1, 0, 0],
        4,
        "Idle",
    )
    actors.resume()
    world.tick()
    assert actors.context.ticks.tolist() == [2, 0, 1]
    assert [actor.suspended for actor in (bob, ann, late)] == [False, True, False]


def test_stopping_exits_once_and_restarting_begins_again(engine):
    world, actors = populate(CLOCK, engine=engine)
    bob, heard = actors.spawn(), moves(actors)
    run(world, 2)
    bob.stop()
    bob.stop()
    run(world, 2)
    assert (bob.state(), bob.context.ticks, bob.context.exits) == (None, 2, 1)
    bob.restart()
    world.tick()
    assert (heard, bob.seconds(), bob.context.ticks) == (["+Idle", "-Idle", "+Idle"], 1 / 60, 3)
    actors.spawn().despawn()
    assert len(heard) == 3


def test_time_scales_multiply(engine):
    world, actors = populate(CLOCK, engine=engine)
    actors.spawn_many(4)
    actors.time_scale = 2
    actors[0].time_scale, actors[2].time_scale = 0.25, 0
    run(world, 60)
    assert [actor.seconds() for actor in actors] == [0.5, 2.0, 0.0, 2.0]


def test_advance_runs_whole_ticks_and_signals_wait_for_one():
    world, actors = populate(CLOCK)
    bob = actors.spawn()
    bob.signal("go")
    assert (world.advance(0.01), world.advance(0), bob.state()) == (0, 0, "Idle")
    assert (world.advance(0.01), bob.state()) == (1, "Gone")
    assert (world.advance(10, max_ticks=5), world.advance(0)) == (5, 0)
    uneven = tw.World(hz=165)
    assert {uneven.advance(1 / 165) for _ in range(1000)} == {1}


def test_despawning_keeps_order_and_never_reuses_an_id():
    world, actors = populate(CLOCK)
    first, second, third = actors.spawn_many(3, ticks=[10, 20, 30])
    second.despawn()
    fourth = actors.spawn(key="new", owner="sprite")
    assert (actors.ids.tolist(), actors.context.ticks.tolist()) == ([1, 3, 4], [10, 30, 0])
    assert (third.context.ticks, actors[-1], world.actor(3), second in actors) == (
        30,
        fourth,
        third,
        False,
    )
    assert (world.actor("new").owner, first.key) == ("sprite", None)
    for use in (
        second.state,
        second.despawn,
        lambda: second.signal("go"),
        lambda: second.context.ticks,
    ):
        with pytest.raises(tw.StaleActorError, match="Test #2 is not in the world"):
            use()


def test_spawning_many_makes_no_object_for_each():
    world, actors = populate(CLOCK, history=1)
    made = actors.spawn_many(100_000)
    assert (len(actors), made[-1].id, actors.count("Idle")) == (100_000, 100_000, 100_000)
    assert len(world._driver.handles) <= 1


def test_a_context_column_cannot_be_written_after_its_tick():
    world, actors = populate(CLOCK)
    actors.spawn()
    column = actors.context.ticks
    world.tick()
    with pytest.raises(ValueError, match="read-only"):
        column[0] = 5


def test_reprs():
    world, actors = populate(CLOCK)
    bob = actors.spawn("bob")
    actors.spawn().suspend()
    assert repr(world) == "<World at tick 0, 60 Hz, python: Test: 2>"
    assert repr(actors) == "<Population Test: 2 actors; 2 in Idle>"
    assert (
        repr(list(actors))
        == "[<Actor Test 'bob': main=Idle>, <Actor Test #2: main=Idle; suspended>]"
    )
    bob.despawn()
    assert repr(bob) == "<Actor Test 'bob': gone>"


MISTAKES = {
    "world.tick(-1)": (ValueError, "dt must be 0, or at least one flick"),
    "world.tick(1e-12)": (ValueError, "dt must be 0, or at least one flick"),
    "world.tick(nan)": (ValueError, "dt must be a finite number"),
    "world.tick('1')": (TypeError, "dt must be a number"),
    "world.advance(-1)": (ValueError, "elapsed must be 0 or more"),
    "world.actor('bbo')": (KeyError, 'did you mean "bob"'),
    "bob.signal('goo')": (tw.UnknownNameError, 'no signal "goo" in Test: did you mean "go"'),
    "bob.intents.distanse = 1": (AttributeError, 'did you mean "distance"'),
    "bob.intents.distance = 'far'": (TypeError, "expected float, got 'far'"),
    "bob.intents.ticks = 1": (AttributeError, "use .context"),
    "bob.context.ticks = 1.5": (TypeError, "expected int, got 1.5"),
    "bob.context.ticks = 2**63": (ValueError, "int holds"),
    "bob.parameters.size = 2": (AttributeError, "fixed when an actor spawns"),
    "bob.time_scale = -1": (ValueError, "time_scale must be from 0"),
    "bob.state('mian')": (tw.UnknownNameError, 'did you mean "main"'),
    "bob.is_in('Idel')": (tw.UnknownNameError, 'did you mean "Idle"'),
    "actors.spawn(tiks=1)": (tw.UnknownNameError, 'did you mean "ticks"'),
    "actors.spawn('bob')": (ValueError, "another actor has the key 'bob'"),
    "actors.spawn(object())": (TypeError, "a key is a str or an int"),
    "actors.spawn_many(-1)": (ValueError, "count must be at least 0"),
    "actors.spawn_many(2, ticks=[1, 2, 3])": (ValueError, r"expected the shape \(2,\)"),
    "actors.spawn_many(10**13)": (MemoryError, r"lower World\(history=...\) or spawn fewer"),
    "actors.context.ticks = np.ones(1)": (TypeError, "expected int values, got float64"),
    "actors[1]": (IndexError, "Test has 1 actors"),
    "tw.World(hz=0)": (ValueError, "hz must be above 0"),
    "tw.World(history=-1)": (ValueError, "history must be at least 0"),
    "tw.World(engine='nativ')": (ValueError, 'did you mean "native"'),
    "world.add('gone.yaml')": (tw.CompileError, "unreadable-file"),
    "world.add(tw.check('gone.yaml'))": (TypeError, "expected a graph from tw.load"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_gets_a_clear_error_and_changes_nothing(mistake):
    world, actors = populate(CLOCK)
    bob = actors.spawn("bob")
    before = world.checksum()
    error, words = MISTAKES[mistake]
    with pytest.raises(error, match=words):
        exec(
            mistake,
            {"tw": tw, "np": np, "nan": math.nan, "world": world, "actors": actors, "bob": bob},
        )
    assert world.checksum() == before


def test_a_required_parameter_must_be_given():
    _, actors = populate("parameters: {home: {type: float}}\nlayers: {main: {states: {A: }}}")
    with pytest.raises(TypeError, match=r"spawn it with home=\.\.\."):
        actors.spawn()
    assert actors.spawn(home=2).parameters.home == 2.0


def test_a_step_that_a_stopped_actor_could_not_take_is_not_saved_up():
    world, actors = populate(CLOCK)
    bob = actors.spawn()
    actors.suspend()
    bob.stop()
    actors.step()
    world.tick()
    bob.restart()
    world.tick()
    assert bob.context.ticks == 0
