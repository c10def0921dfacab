import copy
import signal
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickwise as tw
from tests.runtime.kit import faults, moves, populate, run

PLACES = [
    "adapter", "evaluator", "update", "condition", "exit", "enter", "task", "fused", "wants",
    "per_actor", "batch", "fused_later", "derived",
]  # fmt: skip
ADAPTER, EVALUATOR, UPDATE, CONDITION, EXIT, ENTER, TASK, FUSED, WANTS = range(9)
PER_ACTOR, BATCH, FUSED_LATER, DERIVED = range(9, 13)


class Told(tw.Intent):
    breaks: int = -1
    poked: int = 0


class Poke(tw.Event):
    breaks: int = -1


class Done(tw.Event):
    place: int = 0


class Push(tw.Operation, discrete=True):
    force: int = 0


class Seat(tw.Lease):
    pass


class Mind(tw.Context):
    calls: int = 0


class Body(tw.Context):
    x: int = 0


class Outside(tw.Context):
    y: int = 0


class Bulk(tw.Context):
    z: int = 0


class Sum(tw.Context):
    total: int = 0


def trip(breaks, place):
    if breaks == place:
        raise ValueError("tripped")


@tw.adapter
def poke(event: Poke) -> int:
    trip(event.breaks, ADAPTER)
    return 1


@tw.evaluator
def look(told: Told, mind: tw.Write[Mind]) -> None:
    mind.calls += 1
    trip(told.breaks, EVALUATOR)


@tw.state
class Busy:
    def enter(self, told: Told, seat: Seat, outbox: tw.Outbox) -> None:
        seat.claim()
        outbox.emit(Done(ENTER))
        trip(told.breaks, ENTER)

    def update(self, told: Told, push: Push, random: tw.Random, outbox: tw.Outbox) -> None:
        push.force = random.randint(1, 9)
        outbox.emit(Done(UPDATE))
        trip(told.breaks, UPDATE)

    def exit(self, told: Told, mind: tw.Write[Mind]) -> None:
        mind.calls += 100
        trip(told.breaks, EXIT)


@tw.task
def work(told: Told) -> None:
    trip(told.breaks, TASK)


@tw.condition
def ready(told: Told) -> bool:
    trip(told.breaks, CONDITION)
    return True


@tw.operator(claims=("body",))
class Motor:
    def wants(self, told: Told) -> bool:
        trip(told.breaks, WANTS)
        return True

    def update(self, told: Told, push: Push, body: tw.Write[Body], outbox: tw.Outbox) -> None:
        body.x += push.force
        outbox.emit(Done(FUSED))
        trip(told.breaks, FUSED)


@tw.operator
def per_actor(actor: tw.Actor, told: Told, outside: tw.Write[Outside], outbox: tw.Outbox) -> None:
    outside.y += 1
    outbox.emit(Done(PER_ACTOR))
    trip(told.breaks, PER_ACTOR)


@tw.operator(batch=True)
def bulk(told: Told, columns: tw.Write[Bulk]) -> None:
    columns.z += 1
    trip(told.breaks.max(initial=-1, where=told.breaks == BATCH), BATCH)


@tw.operator
def later(told: Told) -> None:
    trip(told.breaks, FUSED_LATER)


@tw.derived
def add_up(told: Told, body: Body, bulk: Bulk, out: tw.Write[Sum]) -> None:
    out.total = body.x + bulk.z
    trip(told.breaks, DERIVED)


EVERYTHING = """
    events: [{event: Poke, intent: poked, adapter: poke}]
    layers:
      main:
        kind: tree
        evaluators: [look]
        states:
          A: {logic: Busy, tasks: [work]}
          B: {logic: Busy, tasks: [work]}
        transitions:
          - {from: A, to: B, when: ready()}
          - {from: B, to: A, when: ready()}
"""


def everything(engine):
    return populate(EVERYTHING, sys.modules[__name__], engine, [Motor, per_actor, bulk, later])


def portrait(actor):
    return actor.state(), actor.seconds(), repr(actor.context), actor.lease(Seat)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "native"])
@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(-8, len(PLACES) - 1), min_size=3, max_size=3), max_size=6))
def test_nothing_partial_is_committed_or_published(engine, script):
    world, actors = everything(engine)
    actors.spawn_many(3)
    heard, events = faults(actors), []
    actors.on_event()(lambda actor, event: events.append((actor, event.sequence)))
    actors.on_enter()(lambda actor: events.append((actor, None)))
    published = 0
    for places in script:
        before = [portrait(actor) for actor in actors]
        events.clear()
        heard.clear()
        for actor, place in zip(actors, places, strict=True):
            actor.intents.breaks = place
            actor.send(Poke(breaks=place))
        world.tick()
        for actor, place, was in zip(actors, places, before, strict=True):
            should_fault = place >= 0 or BATCH in places
            assert (actor.fault is not None) == should_fault
            assert (portrait(actor) == was) == should_fault
            assert any(sender is actor for sender, _ in events) != should_fault
            actor.recover()
        numbers = [sequence for _, sequence in events if sequence]
        assert numbers == list(range(published + 1, published + 1 + len(numbers)))
        published += len(numbers)
        assert all(fault.message == "ValueError: tripped" for fault in heard)


@pytest.mark.parametrize("place", range(len(PLACES)), ids=PLACES)
def test_a_fault_has_a_traceback_into_the_users_code(engine, place):
    world, actors = everything(engine)
    bob = actors.spawn(key="bob", breaks=place)
    bob.send(Poke(breaks=place))
    with pytest.raises(
        tw.TickError, match="Test 'bob' faulted in tick 1: ValueError: tripped"
    ) as caught:
        world.tick()
    assert caught.value.__cause__ is bob.fault.error
    assert 'in trip\n    raise ValueError("tripped")' in bob.fault.traceback
    assert bob.fault.needs_correction == (place >= PER_ACTOR)
    assert world.ticks == 1


def test_a_faulted_actor_stands_still_until_it_recovers(engine):
    world, actors = everything(engine)
    bob, ann, heard = actors.spawn(breaks=EXIT), actors.spawn(), faults(actors)
    run(world, 3)
    assert (bob.context.calls, ann.context.calls, len(heard)) == (0, 303, 1)
    bob.recover()
    world.tick()
    assert len(heard) == 2
    bob.intents.breaks = -1
    bob.recover()
    world.tick()
    assert (bob.fault, bob.context.calls) == (None, 101)


def test_an_exit_that_raises_cannot_stop_a_despawn(engine):
    world, actors = everything(engine)
    bob, ann = actors.spawn(), actors.spawn()
    world.tick()
    actors.intents.breaks = EXIT
    with pytest.warns(UserWarning, match="Test #1 stopped, but an exit raised"):
        bob.despawn()
    heard = faults(actors)
    ann.despawn()
    assert (len(actors), len(heard)) == (0, 1)
    world.tick()


@tw.state
def slide(progress: tw.Progress, told: Told) -> None:
    progress.value = told.poked / 10


@pytest.mark.parametrize("second", [4, 11])
def test_progress_may_not_fall_or_pass_one(engine, second):
    world, actors = populate("layers: {main: {states: {A: {logic: slide}}}}", [slide], engine)
    bob = actors.spawn(poked=5)
    world.tick()
    bob.intents.poked = second
    with pytest.raises(tw.TickError, match=f"slide moved progress from 0.5 to {second / 10}"):
        world.tick()
    assert bob.progress() == 0.5


def test_an_interrupted_tick_changes_nothing(engine):
    interrupts = []

    @tw.operator(batch=True)
    def interrupt(body: Body) -> None:
        if interrupts:
            signal.raise_signal(interrupts.pop())

    logic, operators = sys.modules[__name__], [Motor, interrupt]
    world, actors = populate(EVERYTHING, logic, engine, operators)
    actors.spawn_many(5)
    run(world, 2)
    actors[0].send(Poke())
    actors.context.x += np.arange(5)
    twin, heard = copy.deepcopy(world), moves(actors)
    interrupts.append(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        world.tick()
    assert (world.ticks, world.checksum(), heard) == (2, twin.checksum(), [])
    world.tick()
    twin.tick()
    assert world.checksum() == twin.checksum()
