import copy
import pickle
import sys

import pytest

import tickwise as tw
from tests.runtime.kit import moves, populate, run

LOGIC = sys.modules[__name__]


class Swish(tw.Event):
    pass


class Body(tw.Context):
    x: float = 0.0
    replays: int = 0


class Told(tw.Intent):
    speed: float = 0.0


@tw.state
def wander(body: tw.Write[Body], told: Told, random: tw.Random, tick: tw.Tick) -> None:
    body.x += told.speed + random.random() * tick.dt


WANDERER = """
    signals: [swing]
    context: {echoes: 0}
    layers:
      legs: {states: {Wander: {logic: wander}}}
      arm:
        states: {Rest: , Swing: {on_enter: emit(Swish), on_exit: emit(Swish)}}
        transitions:
          - {from: Rest, to: Swing, on: swing}
          - {from: Swing, to: Rest, on: Swish, do: echoes += 1}
"""


def play(world, actors, tick):
    """One tick's worth of every kind of input."""
    if tick % 3 == 1:
        actors.spawn(f"a{tick}", owner=tick, x=float(tick))
    if tick % 7 == 0:
        actors[0].despawn()
    actors.intents.speed[:] = tick % 4
    actors[-1].signal("swing")
    if tick % 5 == 0:
        actors.context.x[::2] += 0.5
        actors[0].context.x = -1.0
        actors[0].context.echoes = 100
        actors[-1].time_scale = tick / 10
    if tick % 8 == 0:
        actors[1].suspend()
        actors[0].send(Swish())
        actors[-1].restart()
    world.tick(0.02 if tick % 6 == 0 else None)


def played(engine, ticks, **options):
    world, actors = populate(WANDERER, LOGIC, engine, hz=165, **options)
    sums = [None]
    for tick in range(1, ticks + 1):
        play(world, actors, tick)
        sums.append(world.checksum())
    return world, actors, sums


def test_history_holds_the_state_after_each_tick(engine):
    world, actors, sums = played(engine, 30, history=20)
    actors[0].despawn()
    actors.context.x = 0.0
    actors.intents.speed = 9.0
    assert [world.checksum(tick=tick) for tick in range(10, 31)] == sums[10:]
    assert len(set(sums)) == 31
    with pytest.raises(
        tw.HistoryError, match="tick 9 is not in history, which holds ticks 10 to 30"
    ):
        world.rewind(9)
    with pytest.raises(tw.HistoryError, match="tick 31 has not happened"):
        world.checksum(tick=31)


@pytest.mark.parametrize("back_to", [1, 6, 13, 20])
def test_a_rewind_and_the_same_input_give_the_same_future(engine, back_to):
    world, actors, sums = played(engine, 20)
    heard = moves(actors)
    world.rewind(back_to)
    assert (world.ticks, world.checksum(), heard) == (back_to, sums[back_to], [])
    assert set(actors.intents.speed.tolist()) == {back_to % 4}
    for tick in range(back_to + 1, 21):
        play(world, actors, tick)
    assert world.checksum() == sums[20]


def test_a_rewind_brings_actors_back_and_makes_later_ones_stale():
    world, actors, _ = played("python", 6)
    first, back = actors[0], []
    actors.on_restore(back.append)
    play(world, actors, 7)
    late = world.actor("a7")
    world.rewind(6)
    assert (back, first.alive, first.owner, world.actor("a1")) == ([first], True, 1, first)
    assert actors.spawn("a7") is not late
    assert not late.alive


def test_tick_zero_is_the_world_as_it_was_set_up():
    world, actors = populate(WANDERER, LOGIC)
    bob = actors.spawn(x=3.0, speed=1.0)
    start = world.checksum()
    run(world, 5)
    world.rewind(0)
    assert (world.checksum(), bob.context.x) == (start, 3.0)


def test_a_preview_changes_nothing(engine):
    world, actors, sums = played(engine, 15)
    actors[0].context.x = 42.0
    before, newest = world.checksum(), actors[-1]
    with world.preview(5):
        assert (world.ticks, world.checksum(), len(actors), newest.alive) == (5, sums[5], 2, False)
        for change in (world.tick, actors.spawn, lambda: actors[0].signal("swing")):
            with pytest.raises(tw.BusyError, match="inside a preview"):
                change()
    assert (world.checksum(), world.checksum(tick=15), newest.alive) == (before, sums[15], True)


def test_one_actor_goes_back_while_the_rest_go_on(engine):
    world, actors = populate(WANDERER, LOGIC, engine)
    bob, ann = actors.spawn_many(2, speed=1.0)
    actors.signals.swing = True
    run(world, 2)
    then = bob.context.x
    world.tick()
    next_x = bob.context.x
    run(world, 3)
    now = ann.context.x
    bob.rewind(2)
    assert (bob.context.x, bob.state("arm"), ann.context.x, world.ticks) == (then, "Swing", now, 6)
    world.tick()
    assert (bob.context.x, bob.context.echoes) == (next_x, 1)
    end = world.checksum()
    world.resimulate(after=1)
    assert world.checksum() == end


def test_rolling_back_every_tick_changes_nothing_and_repeats_no_listener(engine):
    world, actors = populate(WANDERER, LOGIC, engine, hz=165, history=8)
    straight, others = populate(WANDERER, LOGIC, engine, hz=165)
    heard, expected = moves(actors), moves(others)
    for tick in range(1, 41):
        play(world, actors, tick)
        play(straight, others, tick)
        newest = actors[-1]
        world.resimulate(after=max(0, tick - 8))
        assert (world.checksum(), actors[-1]) == (straight.checksum(), newest)
    assert heard == expected


def test_a_correction_holds_for_its_tick_only(engine):
    world, actors = populate(WANDERER, LOGIC, engine)
    straight, others = populate(WANDERER, LOGIC, engine)
    bob, twin = actors.spawn(), others.spawn()
    for tick in range(1, 7):
        if tick == 3:
            others.spawn("early")
        if tick == 5:
            late = actors.spawn("late", speed=2.0)
            others.spawn("late", speed=2.0)
        twin.intents.speed = 5.0 if tick == 3 else 0.0
        world.tick()
        straight.tick()
    late.context.x = straight.actor("late").context.x = 8.0

    def correct(tick):
        if tick == 3:
            bob.intents.speed = 5.0
            actors.spawn("early")

    world.resimulate(after=1, correct=correct)
    assert (world.checksum(), world.checksum(tick=4)) == (
        straight.checksum(),
        straight.checksum(tick=4),
    )
    assert (late.id, world.actor("late"), world.actor("early").id) == (3, late, 2)


def test_a_correction_that_raises_loses_nothing():
    world, _, sums = played("python", 12)
    with pytest.raises(ZeroDivisionError):
        world.resimulate(after=4, correct=lambda tick: 1 / (tick - 7))
    assert (world.ticks, world.checksum()) == (12, sums[12])


def test_operators_are_told_of_a_replay():
    seen = []

    @tw.operator
    def watch(actor: tw.Actor, tick: tw.Tick) -> None:
        seen.append((tick.number, tick.replaying))

    world, actors = populate(WANDERER, LOGIC, operators=[watch])
    actors.spawn()
    run(world, 2)
    world.resimulate(after=1)
    assert seen == [(1, False), (2, False), (2, True)]


@pytest.mark.parametrize(
    "duplicate", [tw.World.fork, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))]
)
def test_a_copy_is_independent_and_runs_on(engine, duplicate):
    world, actors, sums = played(engine, 10)
    twin = duplicate(world)
    twins = twin.population("Test")
    assert (twin.checksum(), twin.actor("a10").owner) == (sums[10], 10)
    play(twin, twins, 11)
    assert world.checksum() == sums[10]
    play(world, actors, 11)
    assert world.checksum() == twin.checksum()


def test_a_fork_keeps_the_time_that_advance_has_left_over():
    world = tw.World(hz=10)
    world.advance(0.06)
    assert world.fork().advance(0.06) == 1


def test_a_copied_owner_points_at_the_copied_actor():
    world, actors = populate(WANDERER, LOGIC)
    bob = actors.spawn("bob", owner={})
    bob.owner["actor"] = bob
    twin = copy.deepcopy(world).actor("bob")
    assert twin.owner["actor"] is twin is not bob


class Weather(tw.Shared):
    wind: tw.Array[float] = tw.array([0.0])


@tw.state
class Drift:
    def exit(self, body: tw.Write[Body], told: Told, weather: Weather) -> None:
        body.x = told.speed + weather.wind[0]


@pytest.mark.parametrize("action", ["stop", "restart"])
@pytest.mark.parametrize("asker", ["actor", "population", "listener"])
def test_a_replayed_stop_sees_the_intents_and_shared_data_that_it_first_saw(asker, action):
    world, actors = populate("layers: {main: {states: {A: {logic: Drift}}}}", [Drift])
    bob = actors.spawn()
    if asker == "listener":
        actors.on_enter("A")(lambda actor: getattr(actor, action)())
    world.tick()
    bob.intents.speed = 5.0
    world.shared(Weather).wind[0] = 0.5
    if asker != "listener":
        getattr(bob if asker == "actor" else actors, action)()
        bob.intents.speed = 9.0
    world.tick()
    assert bob.context.x == 5.5
    first = world.checksum()
    for _ in range(2):
        world.resimulate(after=1)
        assert (bob.context.x, world.checksum()) == (5.5, first)


def test_history_and_forks_keep_the_faults_that_are_cleared_later():
    text = (
        "intents: {n: 0}\ncontext: {x: 0}\nlayers: {main: {states: {A: {on_update: x = 1 // n}}}}"
    )
    world, actors = populate(text)
    actors.on_fault(lambda _: None)
    crew = actors.spawn_many(3, n=1)
    actors.intents.n = 0
    world.tick()
    actors.intents.n = 1
    crew[0].recover()
    fork = world.fork()
    crew[1].recover()
    world.tick()
    crew[2].recover()

    def faulted(population):
        return [actor.fault is not None for actor in population]

    assert faulted(actors) == [False, False, False]
    assert faulted(fork.population("Test")) == [False, True, True]
    for tick, expected in ((2, [False, False, True]), (1, [True, True, True])):
        world.rewind(tick)
        assert faulted(actors) == expected


def test_a_replay_that_moves_many_spawns_gives_each_its_own_input():
    text = "intents: {n: 0}\ncontext: {x: 0}\nlayers: {main: {states: {A: {on_update: x += n}}}}"
    world, actors = populate(text)
    actors.spawn(n=1)
    run(world, 2)
    for n in (10, 20, 30):
        actors.spawn(n=n).context.x = n // 10
        actors.context.x[:] += 100
    world.tick()
    world.resimulate(after=1, correct=lambda tick: tick == 2 and actors.spawn_many(2))
    assert actors.context.x.tolist() == [303, 0, 0, 311, 222, 133]


def test_an_interrupted_replay_drops_what_was_queued_in_the_present():
    text = "layers: {main: {states: {A: , B: }, transitions: [{from: A, to: B, after: 50ms}]}}"
    world, actors = populate(text)
    bob = actors.spawn()
    actors.on_transition(lambda actor: actor.despawn())
    run(world, 3)

    def interrupt(tick):
        if tick == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        world.resimulate(after=0, correct=interrupt)
    world.tick()
    assert (world.ticks, bob.state()) == (2, "A")
