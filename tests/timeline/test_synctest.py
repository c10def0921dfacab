import pickle

import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import busy_town, run, world_of
from tickwise.testing import synctest

CALLS = [0]
LATE = """
signals: [go]
layers:
  main:
    states: {Idle: , Busy: {logic: NAME}}
    transitions: [{from: Idle, to: Busy, on: go}]
"""


class Score(tw.Context):
    points: int = 0


class Ping(tw.Event):
    number: int


@tw.operator
def leak(actor: tw.Actor, score: tw.Write[Score]) -> None:
    if actor.key == "bob" and actor.is_in("Busy"):
        CALLS[0] += 1
        score.points = CALLS[0]


@tw.operator
def chatter(actor: tw.Actor, outbox: tw.Outbox) -> None:
    CALLS[0] += 1
    outbox.emit(Ping(number=CALLS[0]))


@tw.operator
def fail_again(actor: tw.Actor, tick: tw.Tick) -> None:
    if tick.replaying:
        raise ValueError("not twice")


@tw.state
def rest() -> None:
    pass


class Big(tw.Context):
    n: int = 2**53 + 1
    above: int = 0


@tw.state
def beyond_floats(big: tw.Write[Big]) -> None:
    # Numba makes floats of all the items of a mixed list.
    mixed = [big.n, 0.5]
    big.above = int(mixed[0]) - 2**53


def late_world(logic=rest, operators=()):
    CALLS[0] = 0
    world, population = world_of(LATE.replace("NAME", logic.__name__), logic, operators)
    population.spawn(), population.spawn(key="bob")
    return world


def go_in_tick_5(world):
    if world.ticks == 4:
        world.actor("bob").signal("go")


@pytest.mark.native
def test_sound_logic_passes_and_ends_as_a_straight_run_does():
    def play(world):
        if world.ticks % 7 == 0:
            world.population("Town").spawn().signal("hit")
            world.broadcast(town.Shout())

    world, straight = busy_town()[0], busy_town()[0]
    synctest(world, 30, play, rollback=8, engines=True)
    for _ in range(30):
        play(straight)
        straight.tick()
    assert world.checksum() == straight.checksum()


@pytest.mark.native
@pytest.mark.parametrize("engines", [False, True])
def test_a_counter_in_a_global_is_named_with_its_tick_actor_field_and_values(engines):
    with pytest.raises(tw.DesyncError) as caught:
        synctest(late_world(operators=[leak]), 20, go_in_tick_5, engines=engines)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.tick, error.population, error.actor) == (5, "Test", 2)
    assert (error.field, error.values) == ("points", (1, 2))
    assert str(error).startswith("tick 5 differs for Test 'bob': points is 1 ")


@pytest.mark.native
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_arithmetic_on_which_the_engines_differ():
    synctest(late_world(beyond_floats), 20, go_in_tick_5)
    with pytest.raises(tw.DesyncError, match="above is 1 on the python engine") as caught:
        synctest(late_world(beyond_floats), 20, go_in_tick_5, engines=True)
    assert caught.value.tick == 6


def test_a_difference_in_the_mail_or_in_faults():
    with pytest.raises(tw.DesyncError, match=r"number of the Ping events in flight is \[1, 2\]"):
        synctest(late_world(operators=[chatter]), 3)
    with pytest.raises(tw.DesyncError, match="fault is None at first, and 'ValueError: not twice'"):
        synctest(late_world(operators=[fail_again]), 3)


def test_history_must_hold_the_rollback():
    with pytest.raises(ValueError, match=r"needs World\(history=20\)"):
        synctest(busy_town()[0], 1, rollback=20)


def test_a_listener_hears_12_swings_and_not_108():
    world, fighters = world_of("""
signals: [attack]
layers:
  main:
    states: {Ready: , Swing: {duration: 50ms, on_enter: emit(sound)}}
    transitions:
      - {from: Ready, to: Swing, on: attack}
      - {from: Swing, to: Ready, when: progress >= 1}
""")
    fighter, heard = fighters.spawn(), []
    fighters.on_event("sound")(lambda actor: heard.append(world.ticks))
    run(world, 10)
    synctest(world, 120, lambda world: world.ticks % 10 or fighter.signal("attack"), rollback=8)
    assert heard == list(range(12, 132, 10))
