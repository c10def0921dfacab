import gc
import tracemalloc

import pytest

import tickwise as tw
from tests.runtime.kit import moves, populate, run

PING_PONG = """
    signals: [flip]
    context: {score: 0}
    layers:
      main:
        switch: same_tick
        states: {A: , B: }
        transitions: [{from: A, to: B, on: flip}, {from: B, to: A, on: flip}]
"""


@pytest.mark.slow
def test_listeners_that_signal_each_other_take_one_step_a_tick():
    world, actors = populate(PING_PONG, history=8)
    bob = actors.spawn()
    for state in "AB":
        actors.on_enter(state)(lambda actor: actor.signal("flip"))
    assert [world.tick() or bob.state() for _ in range(5)] == ["A", "B", "A", "B", "A"]
    tracemalloc.start()
    run(world, 200)
    gc.collect()
    settled = tracemalloc.get_traced_memory()[0]
    run(world, 2000)
    gc.collect()
    grown = tracemalloc.get_traced_memory()[0] - settled
    tracemalloc.stop()
    assert grown < 20_000


def test_requests_wait_for_the_next_tick_in_order():
    world, actors = populate(PING_PONG)
    bob, made = actors.spawn("bob"), []

    @actors.on_enter("A")
    def split(actor):
        if actor is bob:
            actor.despawn()
            made.append(actors.spawn("bob", score=3))
            made[0].signal("flip")
            made[0].context.score = 4

    world.tick()
    assert (list(actors), made[0].alive) == ([bob], False)
    with pytest.raises(tw.StaleActorError, match="it arrives next tick"):
        made[0].state()
    ann = actors.spawn()
    world.tick()
    assert (list(actors), world.actor("bob")) == ([ann, made[0]], made[0])
    assert (made[0].id, made[0].state(), made[0].context.score) == (3, "B", 4)


def test_the_list_of_listeners_is_frozen_for_a_tick():
    world, actors = populate(PING_PONG)
    actors.spawn_many(2)
    calls = []

    @actors.on_enter("A")
    def first(actor):
        calls.append("first")
        if len(calls) == 1:
            actors.remove_listener(first)
            actors.on_enter()(lambda actor: calls.append("second"))

    world.tick()
    actors[0].signal("flip")
    world.tick()
    assert calls == ["first", "first", "second"]


def test_a_listener_that_raises_stops_no_other():
    world, actors = populate(PING_PONG)
    actors.spawn_many(2)
    actors.on_enter("A")(lambda actor: 1 / 0)
    heard = moves(actors)
    with pytest.raises(tw.TickError, match="a listener raised ZeroDivisionError") as caught:
        world.tick()
    assert (heard, world.ticks, len(caught.value.listener_errors)) == (["+A", "+A"], 1, 2)
    world.tick()


@pytest.mark.parametrize("action", ["tick", "rewind", "resimulate", "advance"])
def test_time_cannot_be_moved_from_a_listener(action):
    world, actors = populate(PING_PONG)
    actors.spawn()
    actors.on_enter("A")(lambda actor: getattr(world, action)(1))
    with pytest.raises(tw.TickError) as caught:
        world.tick()
    assert str(caught.value.__cause__).startswith(f"cannot {action} inside a listener")


def test_a_misspelt_listener_is_refused():
    _, actors = populate(PING_PONG)
    with pytest.raises(tw.UnknownNameError, match='no state "C"'):
        actors.on_enter("C")
    with pytest.raises(TypeError, match="a listener must be a function, not 'A -> B'"):
        actors.on_transition("A -> B")


@pytest.mark.parametrize("name", ["on_enter", "on_exit", "on_transition", "on_event"])
def test_brackets_may_be_left_out(name):
    world, actors = populate("""
        layers:
          main: {states: {A: {on_enter: emit(hi)}, B: }, transitions: [{from: A, to: B}]}
    """)
    bob, bare, bracketed = actors.spawn(), [], []
    getattr(actors, name)(bare.append)
    getattr(actors, name)()(bracketed.append)
    world.tick()
    assert bare == bracketed == [bob]


def test_the_actors_of_a_listeners_spawn_many_can_be_reached_once_they_arrive():
    world, actors = populate(PING_PONG)
    actors.spawn()
    made = []
    actors.on_enter("A")(lambda _: made or made.append(actors.spawn_many(2, score=[3, 4])))
    run(world, 2)
    assert [(actor.id, actor.context.score) for actor in made[0]] == [(2, 3), (3, 4)]


def test_the_handle_of_a_spawn_that_a_fault_dropped_never_stands_for_another_actor():
    made = []

    @tw.operator
    def breed(actor: tw.Actor) -> None:
        if not made:
            made.append(actor.population.spawn(score=1))
            raise ValueError("no")

    world, actors = populate(PING_PONG, operators=[breed])
    actors.spawn()
    actors.on_fault(lambda _: made.append(actors.spawn(score=2)))
    run(world, 2)
    assert [actor.alive for actor in made] == [False, True]
    assert actors.context.score.tolist() == [0, 2]


def test_an_interrupt_keeps_what_listeners_asked_for_before_the_tick():
    interrupts = []

    @tw.operator
    def impatient(actor: tw.Actor) -> None:
        if interrupts:
            raise interrupts.pop()

    world, actors = populate(PING_PONG, operators=[impatient])
    bob, _ = actors.spawn_many(2)
    actors.on_enter("A")(lambda actor: actor is bob and actor.despawn())
    actors.on_exit("A")(lambda _: actors.spawn(score=7))
    world.tick()
    interrupts.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        world.tick()
    world.tick()
    assert actors.context.score.tolist() == [0, 7]


def test_a_listener_that_cannot_take_the_actor_is_refused_at_once():
    world, actors = populate(PING_PONG)
    actors.spawn()
    with pytest.raises(TypeError, match="called with the actor, and <lambda> takes no argument"):
        actors.on_enter("A")(lambda: None)
    world.tick()
