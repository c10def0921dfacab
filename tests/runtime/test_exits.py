"""What exits see and send when many actors leave between two ticks."""

import random
import sys

import tickwise as tw
from tests.runtime.kit import graph_of, run

SLOTS = 12


class Desk(tw.Lease, slots=SLOTS):
    pass


class Farewell(tw.Event):
    free: int = 0
    number: int = 0


class Badge(tw.Intent):
    number: int = 0


@tw.state
class Work:
    def update(self, desk: Desk) -> None:
        desk.claim()

    def exit(self, desk: Desk, badge: Badge, outbox: tw.Outbox) -> None:
        free = 0
        for slot in range(SLOTS):
            free += int(desk.is_free(slot)) << slot
        desk.release()
        outbox.broadcast(Farewell(free, badge.number))


@tw.state
def squat(desk: Desk) -> None:
    desk.claim()


@tw.reducer
def digits(total: int, number: int) -> int:
    return total * 10 + number


def staff(world, logic):
    text = f"layers: {{main: {{states: {{A: {{logic: {logic}}}}}}}}}"
    return world.add(graph_of(logic, text, sys.modules[__name__]))


def test_each_exit_sees_the_slots_that_are_held_just_then():
    world, draw, seen = tw.World(), random.Random(0), []
    workers, squatters = staff(world, "Work"), staff(world, "squat")
    workers.on_event(Farewell)(lambda actor, event: seen.append(event.free))
    desks = world.leases(Desk)

    def refill():
        for population in (workers, squatters):
            population.spawn_many(max(0, 8 - len(population)))
        run(world, 1)

    def anyone(population):
        return list(population)[draw.randrange(len(population))]

    changes = [
        refill,
        lambda: desks.revoke(draw.randrange(SLOTS)),
        lambda: anyone(squatters).despawn(),
        lambda: anyone(squatters).stop(),
        lambda: world.rewind(world.ticks),
        lambda: workers[0].rewind(world.ticks),
        lambda: None,
    ]
    checked = 0
    for _ in range(150):
        if min(len(workers), len(squatters)) < 3 or not world.ticks:
            refill()
        draw.choice(changes)()
        free, count = sum(1 << s for s in range(SLOTS) if s not in desks.holders()), len(seen)
        anyone(workers).despawn()
        assert seen[count:] in ([], [free])
        checked += len(seen) - count
    assert checked > 100


def test_what_exits_emit_and_the_game_sends_arrives_in_the_order_of_the_calls():
    world = tw.World()
    text = """
    intents: {order: {type: int, default: 0, reduce: digits}}
    context: {heard: 0}
    events: [{event: Farewell, intent: order, field: number}]
    layers: {main: {states: {A: {on_update: heard += order}}}}
    """
    listener = world.add(graph_of("Ear", text, sys.modules[__name__])).spawn()
    first, second, third = staff(world, "Work").spawn_many(3, number=[2, 3, 5])
    world.tick()
    listener.send(Farewell(number=1))
    first.despawn()
    second.despawn()
    listener.send(Farewell(number=4))
    third.despawn()
    world.tick()
    assert listener.context.heard == 12345


def test_an_exit_reads_an_array_intent_in_a_stop_and_in_its_replay():
    text = """
    intents: {aim: [0.0, 0.0]}
    context: {last: 0.0}
    layers: {main: {states: {A: {on_exit: "last = aim[1]"}}}}
    """
    world = tw.World()
    archer = world.add(graph_of("Archer", text)).spawn()
    world.tick()
    archer.intents.aim = [1.0, 2.5]
    archer.stop()
    archer.intents.aim = [0.0, 7.0]
    world.tick()
    assert archer.context.last == 2.5
    world.resimulate(after=0)
    assert archer.context.last == 2.5
