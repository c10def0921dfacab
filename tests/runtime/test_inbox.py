"""`tw.Inbox`: every event of a tick, for logic."""

import sys
from enum import IntEnum

import pytest

import tickwise as tw
from tests.runtime.kit import faults, graph_of, populate

LOGIC = sys.modules[__name__]


class Item(IntEnum):
    Key = 1
    Arrows = 2


class Pickup(tw.Event):
    item: Item = Item.Key
    count: int = 1


class Hit(tw.Event):
    amount: float = 0.0


class Bag(tw.Context):
    digits: int = 0
    last_sender: tw.ActorId
    idle: int = 0


class Wounds(tw.Context):
    hurt: float = 0.0


class Orders(tw.Intent):
    peek: int = 0
    give_to: tw.ActorId


@tw.state
def collect(pickups: tw.Inbox[Pickup], bag: tw.Write[Bag], orders: Orders, out: tw.Outbox) -> None:
    if not pickups:
        bag.idle += 1
    for pickup in pickups:
        bag.digits = bag.digits * 100 + pickup.item * 10 + pickup.count
    if pickups:
        bag.last_sender = pickups[-1 - orders.peek].sender
    if orders.give_to:
        out.send(orders.give_to, Pickup(Item.Arrows, 9))


@tw.condition
def is_swamped(pickups: tw.Inbox[Pickup]) -> bool:
    return len(pickups) > 3


@tw.operator
def bleed(hits: tw.Inbox[Hit], wounds: tw.Write[Wounds]) -> None:
    for place, hit in enumerate(hits):
        wounds.hurt += hit.amount * (place + 1)


HERO = """
    layers:
      main:
        states: {Collect: {logic: collect}, Swamped: {}}
        transitions:
          - {from: Collect, to: Swamped, when: is_swamped}
"""


def test_each_actor_gets_every_event_of_the_class_in_order(engine):
    world, heroes = populate(HERO, LOGIC, engine, [bleed])
    ann, bob, cat = heroes.spawn_many(3)
    for event in (Pickup(Item.Key), Hit(1.5), Pickup(Item.Arrows, 5), Hit(2.0)):
        cat.send(event)
    ann.send(Hit(4.0))
    ann.intents.give_to = bob.id
    world.tick()
    assert heroes.context.digits.tolist() == [0, 0, 1125]
    assert heroes.context.hurt.tolist() == [4.0, 0.0, 5.5]
    ann.intents.give_to = 0
    world.tick()
    world.tick()
    assert heroes.context.digits.tolist() == [0, 29, 1125]
    assert heroes.context.last_sender.tolist() == [0, ann.id, 0]
    assert heroes.context.idle.tolist() == [3, 2, 2]


def test_an_index_past_the_events_is_a_fault_and_never_a_neighbours_event(engine):
    world, heroes = populate(HERO, LOGIC, engine, [bleed])
    heard, (ann, bob) = faults(heroes), heroes.spawn_many(2)
    world.broadcast(Pickup())
    bob.intents.peek = 1
    world.tick()
    assert [type(fault.error) for fault in heard] == [IndexError]
    assert (ann.context.digits, bob.context.digits) == (11, 0)


def test_a_condition_sees_the_inbox_and_a_rewind_delivers_it_again():
    world, heroes = populate(HERO, LOGIC)
    ann = heroes.spawn_many(200)[150]
    for _ in range(4):
        ann.send(Pickup())
    world.tick()
    assert heroes.counts() == {"Collect": 199, "Swamped": 1}
    assert ann.trace().losses == ()
    assert [feed.event for feed in ann.trace().received] == ["Pickup"] * 4
    checksum = world.checksum()
    world.resimulate(0)
    assert world.checksum() == checksum


def test_why_says_when_no_active_state_took_the_event():
    world, heroes = populate(HERO.replace("when: is_swamped", "after: 1ms"), LOGIC)
    ann = heroes.spawn()
    world.tick()
    ann.send(Pickup())
    world.tick()
    assert [loss.reason for loss in ann.trace().losses] == ["Pickup arrived, but nothing took it"]


def test_an_operators_inbox_is_as_bounded_as_any():
    world = tw.World()
    walls = world.add(graph_of("Wall", "layers: {main: {states: {Up: {}}}}"), [bleed], inbox=2)
    heard, wall = faults(walls), walls.spawn()
    for _ in range(3):
        wall.send(Hit(1.0))
    world.tick()
    assert "more than 2 events arrived" in heard[0].message


def test_an_inbox_is_refused_where_it_has_no_meaning():
    @tw.state
    def bare(events: tw.Inbox) -> None: ...

    @tw.state
    def of_context(events: tw.Inbox[Bag]) -> None: ...

    @tw.derived
    def total(hits: tw.Inbox[Hit], wounds: tw.Write[Wounds]) -> None: ...

    @tw.operator(batch=True)
    def columns(hits: tw.Inbox[Hit]) -> None: ...

    codes = [each.code for each in tw.Catalog(bare, of_context, total, columns).diagnostics]
    assert codes == ["unsupported-type"] * 2 + ["forbidden-parameter"] * 2


def test_an_inbox_that_is_taken_for_one_event_is_reported():
    @tw.state
    def careless(hits: tw.Inbox[Hit], wounds: tw.Write[Wounds]) -> None:
        wounds.hurt = hits.amount + hits[0].amout

    with pytest.raises(tw.CompileError) as raised:
        graph_of("Careless", "layers: {main: {states: {Up: {logic: careless}}}}", careless)
    assert [each.hint for each in raised.value.diagnostics] == [
        "go over them, as in: for event in hits",
        'did you mean "amount"?',
    ]
