"""How costs grow. Work is counted as calls, and as the most bytes that a call takes at once.

A loop in Python shows in the calls, and a pass of NumPy's over a column shows in the bytes.
"""

import gc
import random
import sys
import tracemalloc
from contextlib import contextmanager, suppress

import pytest

import tickwise as tw
from tests.runtime.kit import faults, graph_of, run


class Seat(tw.Lease):
    pass


class Ping(tw.Event):
    number: int = 0


class Body(tw.Context):
    x: float = 0.0
    divisor: int = 1
    seat: int = -1


@tw.state
class Sit:
    def update(self, seat: Seat, body: tw.Write[Body], me: tw.Me, outbox: tw.Outbox) -> None:
        body.x += 1 // body.divisor
        seat.claim(body.seat)
        outbox.send(me.id % 7 + 1 if body.seat >= 0 else me.id, Ping(me.id))

    def exit(self, seat: Seat) -> None:
        seat.release()


SITTER = graph_of(
    "Sitter",
    """
    signals: [poked]
    events: [{event: Ping, signal: poked}]
    layers: {main: {states: {Sitting: {logic: Sit}}}}
    """,
    [Sit, Ping],
)
PLAIN = graph_of("Plain", "context: {x: 0}\nlayers: {main: {states: {Idle: }}}")


@contextmanager
def traced_memory():
    gc.collect()
    tracemalloc.start()
    try:
        yield tracemalloc.get_traced_memory
    finally:
        tracemalloc.stop()


def cost(work):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    with traced_memory() as memory:
        sys.setprofile(count)
        try:
            work()
        finally:
            sys.setprofile(None)
        return calls, memory()[1]


def assert_no_dearer(small, large, spare_bytes=2000):
    assert large[0] <= small[0] * 1.2
    assert large[1] <= small[1] * 1.2 + spare_bytes


@pytest.fixture(scope="module")
def crowds():
    """In each, all have a key, a seat, mail and writes in history, and the odd ones a fault."""
    made = []
    for count in (400, 8000):
        world = tw.World(history=8)
        sitters = world.add(SITTER)
        faults(sitters)
        actors = [sitters.spawn(key=f"sitter {number}") for number in range(count)]
        world.tick()
        sitters.context.divisor[1::2] = 0
        world.tick()
        sitters.context.x += 1
        for actor in actors:
            actor.context.seat = -1
        run(world, 2)
        made.append((world, actors))
    return made


def miss(actor):
    with suppress(tw.UnknownNameError):
        actor.world.actor("nobody")


def with_column(call):
    def lending(actor):
        actor.population.context.x[actor.id] += 1
        call(actor)

    return lending


def after_despawn(call):
    def despawning(actor):
        actor.world.actor(actor.id + 100).despawn()
        call(actor)

    return despawning


CALLS = {
    "rewind": lambda actor: actor.rewind(2),
    "rewind to the last tick": lambda actor: actor.rewind(4),
    "rewind with a column": with_column(lambda actor: actor.rewind(2)),
    "rewind after a despawn": after_despawn(lambda actor: actor.rewind(2)),
    "stop with a column": with_column(lambda actor: actor.stop()),
    "index after a despawn": after_despawn(lambda actor: actor.population[200]),
    "holder after a despawn": after_despawn(lambda actor: actor.world.leases(Seat).holder(3)),
    "revoke and stop": lambda actor: (actor.world.leases(Seat).revoke(actor.id), actor.stop()),
    "missing key": miss,
    "why": lambda actor: actor.why(),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_about_one_actor_costs_no_more_among_twenty_times_as_many(crowds, name):
    costs = []
    for world, actors in crowds:
        # The first calls after a tick may build an index.
        for actor in actors[:2]:
            CALLS[name](actor)
        costs.append(cost(lambda some=actors[2:6]: [CALLS[name](actor) for actor in some]))
        world.rewind(4)
    assert_no_dearer(*costs)


def test_a_key_costs_no_more_for_having_been_used_often():
    plain = tw.World().add(PLAIN)

    def reuse(times):
        for _ in range(times):
            plain.spawn(key="shot")
            plain.world.actor("shot").despawn()

    plain.spawn_many(1000)
    reuse(10)
    early = cost(lambda: reuse(5))
    reuse(100)
    assert cost(lambda: reuse(5))[0] <= early[0] * 1.2


def test_a_preview_finds_the_actor_that_had_a_key_then():
    world = tw.World()
    plain, shots = world.add(PLAIN), []
    for _ in range(4):
        shots.append(plain.spawn(key="shot"))
        world.tick()
        shots[-1].despawn()
    for tick, shot in enumerate(shots, 1):
        with world.preview(tick):
            assert world.actor("shot") is shot


def test_starting_history_afresh_does_not_go_through_its_empty_ticks(tmp_path):
    costs = []
    for history in (10, 100_000):
        world = tw.World(history=history)
        world.add(PLAIN).spawn()
        world.tick()
        world.save(tmp_path / "save")
        world.restore(tmp_path / "save")
        costs.append(cost(lambda world=world: world.restore(tmp_path / "save")))
    assert_no_dearer(*costs)


@tw.operator
def breed(actor: tw.Actor) -> None:
    actor.population.spawn()
    actor.despawn()


def test_a_rollback_that_renumbers_spawns_costs_in_proportion_to_its_ticks():
    def lines_run(ticks):
        world = tw.World(history=ticks)
        plain, others = world.add(PLAIN, [breed]), world.add(PLAIN, name="others")
        plain.spawn_many(3)
        run(world, ticks)
        lines = 0

        def count(*_):
            nonlocal lines
            lines += 1
            return count

        outer = sys.gettrace()
        sys.settrace(count)
        try:
            world.resimulate(1, lambda tick: tick == 2 and others.spawn())
        finally:
            sys.settrace(outer)
        return lines / (ticks - 1)

    assert lines_run(200) <= lines_run(20) * 1.1


@pytest.mark.parametrize("seed", range(12))
def test_what_is_kept_up_to_date_between_ticks_agrees_with_a_fresh_look(seed):
    """One world is settled after each call, and loses its indexes. The other is left alone."""

    def play(is_settled):
        dice, world = random.Random(seed), tw.World()
        sitters, seats = world.add(SITTER, inbox=256), world.leases(Seat)
        faults(sitters)
        sitters.spawn_many(40, seat=[dice.randrange(12) for _ in range(40)])
        sums = []
        for _ in range(8):
            world.tick()
            sums.append(world.checksum(world.ticks))
            for _ in range(12):
                actor, slot = (
                    sitters[dice.randrange(-len(sitters), len(sitters))],
                    dice.randrange(14),
                )
                match dice.randrange(12):
                    case 0:
                        actor.despawn()
                    case 1:
                        actor.restart()
                    case 2:
                        seats.revoke(slot)
                    case 3:
                        seats.slots = dice.choice([None, None, slot])
                    case 4:
                        sitters.context.seat[:] = [dice.randrange(14) for _ in sitters]
                    case 5:
                        actor.send(Ping(slot))
                    case 6:
                        actor.context.divisor = 0
                    case _:
                        actor.rewind(dice.randint(1, world.ticks))
                holders = {slot: seats.holder(slot) for slot in range(14) if seats.holder(slot)}
                assert holders == seats.holders()
                if is_settled:
                    with world.preview(world.ticks):
                        pass
        assert [world.checksum(tick) for tick in range(1, 9)] == sums
        return sums, world.checksum(), [bool(actor.fault) for actor in sitters]

    assert play(is_settled=False) == play(is_settled=True)


@tw.state
class Leave:
    def update(self, seat: Seat, tick: tw.Tick) -> None:
        if tick.number == 1:
            seat.claim()
        else:
            seat.release()


def test_an_operator_sees_a_slot_held_again_once_a_fault_has_undone_its_release(engine):
    seen = []

    @tw.operator
    def look_and_fail(actor: tw.Actor, tick: tw.Tick) -> None:
        seen.append(actor.world.leases(Seat).holder(0))
        assert tick.number == 1

    @tw.operator
    def look(actor: tw.Actor) -> None:
        seen.append(actor.world.leases(Seat).holder(0))

    world = tw.World(engine=engine)
    graph = graph_of("Leaver", "layers: {main: {states: {Leaving: {logic: Leave}}}}", [Leave])
    leaver = world.add(graph, [look_and_fail]).spawn()
    faults(leaver.population)
    world.add(PLAIN, [look]).spawn()
    run(world, 2)
    assert seen == [None, None, None, leaver]


@pytest.mark.parametrize(("actors", "history"), [(1, 500_000), (10_000, 50)])
def test_history_takes_the_memory_that_the_manual_says(actors, history):
    def peak(history):
        with traced_memory() as memory:
            world = tw.World(history=history)
            world.add(PLAIN).spawn_many(actors)
            world.tick()
            return memory()[1]

    promised = (tw.World().add(PLAIN).row_size * actors + 8) * history
    assert peak(history) - peak(0) == pytest.approx(promised, rel=0.02)


def test_a_growing_population_does_not_keep_every_history_that_it_has_outgrown(engine):
    world = tw.World(history=200, engine=engine)
    plain, sums = world.add(PLAIN), []
    with traced_memory() as memory:
        for tick in range(60):
            plain.spawn_many(50, x=tick)
            world.tick()
            sums.append(world.checksum())
        assert memory()[0] <= 1.6 * plain.row_size * len(plain) * 201
    assert [world.checksum(tick) for tick in range(1, 61)] == sums
    world.resimulate(1)
    assert world.checksum() == sums[-1]


def test_a_tick_keeps_a_small_record_until_it_leaves_history():
    world = tw.World(history=1000)
    world.add(PLAIN).spawn_many(10)
    world.tick()
    with traced_memory() as memory:
        run(world, 1001)
        full = memory()[0]
        run(world, 2000)
        assert full <= 600 * 1001
        assert memory()[0] <= full * 1.01
