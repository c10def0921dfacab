import sys

import pytest

import tickwise as tw
from tests.runtime.kit import faults, graph_of, populate, run

LOGIC = sys.modules[__name__]


class Damage(tw.Event):
    amount: int = 0
    direction: tw.Array[float] = tw.array([0.0, 0.0])


class Noise(tw.Event, lossy=True):
    pass


class Orders(tw.Intent):
    target: tw.ActorId = tw.ActorId(0)
    shots: int = 0
    noises: int = 0
    shouts: int = 0


@tw.state
def shoot(orders: Orders, outbox: tw.Outbox, me: tw.Me) -> None:
    for shot in range(orders.shots):
        outbox.send(orders.target, Damage(amount=10 * me.id + shot, direction=(1.0, -1.0)))
    for _ in range(orders.noises):
        outbox.send(orders.target, Noise())
    for _ in range(orders.shouts):
        outbox.broadcast(Damage(1))


@tw.adapter
def sideways(event: Damage) -> float:
    return event.direction[1] * event.sender


@tw.adapter
def one(event: Noise) -> int:
    return 1


@tw.reducer
def digits(so_far: int, given: int) -> int:
    return so_far * 100 + given


FIGHTER = """
    intents:
      damage: {type: int, default: 0, reduce: sum}
      order: {type: int, default: 0, reduce: digits}
      least: {type: int, default: -1, reduce: min}
      push: 0.0
      din: {type: int, default: 0, reduce: sum}
    signals: [hurt]
    context: {hp: 1000, hits: 0, last_order: 0, last_least: 0, last_push: 0.0, heard: 0}
    events:
      - {event: Damage, intent: damage, field: amount}
      - {event: Damage, intent: order, field: amount}
      - {event: Damage, intent: least, field: amount}
      - {event: Damage, intent: push, adapter: sideways}
      - {event: Damage, signal: hurt}
      - {event: Noise, intent: din, adapter: one}
    layers:
      main:
        states:
          Fight:
            logic: shoot
            on_update:
              - hp -= damage
              - hits += 1 if hurt else 0
              - last_order = order % 1000000
              - last_least = least
              - last_push = push
              - heard += din
"""


def test_events_arrive_next_tick_and_meet_in_reducers(engine):
    world, fighters = populate(FIGHTER, LOGIC, engine)
    bob = fighters.spawn()
    ann, cat = fighters.spawn(target=bob.id, shots=2), fighters.spawn(target=bob.id, shots=1)
    heard = []
    fighters.on_event(Damage)(lambda actor, e: heard.append((actor, e, e.sender, e.sequence)))
    world.tick()
    assert bob.context.hp == 1000
    assert heard == [
        (ann, Damage(20, (1.0, -1.0)), 2, 1),
        (ann, Damage(21, (1.0, -1.0)), 2, 2),
        (cat, Damage(30, (1.0, -1.0)), 3, 3),
    ]
    fighters.intents.shots = 0
    world.tick()
    seen = bob.context
    assert (seen.hp, seen.hits, seen.last_order, seen.last_least) == (929, 1, 202130, 20)
    assert seen.last_push == -3.0
    world.tick()
    assert (seen.hp, seen.hits, seen.last_least, bob.intents.damage) == (929, 1, -1, 0)


def test_a_broadcast_reaches_everyone_else_in_every_population(engine):
    world, fighters = populate(FIGHTER, LOGIC, engine)
    others = world.add(fighters.graph, name="others")
    deaf = world.add(graph_of("Deaf", "layers: {main: {states: {A: }}}"))
    fighters.spawn_many(2, shouts=[1, 0])
    deaf.spawn()
    others.spawn_many(2)
    world.tick()
    fighters.intents.shouts = 0
    world.broadcast(Damage(amount=5))
    world.tick()
    assert (fighters.context.hp.tolist(), others.context.hp.tolist()) == ([995, 994], [994, 994])


def test_a_full_outbox_faults_on_a_reliable_event_and_counts_a_lossy_one(engine):
    world, fighters = populate(FIGHTER, LOGIC, engine)
    fighters.spawn_many(3, shots=[32, 33, 30], noises=[0, 0, 5])
    heard = faults(fighters)
    world.tick()
    assert [actor.fault is None for actor in fighters] == [True, False, True]
    assert "more than 32 events in one tick" in heard[0].message
    assert fighters.dropped_events == 3


def test_a_full_inbox_drops_lossy_events_first_and_faults_on_reliable_ones(engine):
    world, fighters = populate(FIGHTER, LOGIC, engine)
    bob, ann = fighters.spawn_many(2)
    for event in [Noise()] * 10 + [Damage(1)] * 10:
        bob.send(event)
    for _ in range(17):
        ann.send(Damage(0))
    with pytest.raises(tw.TickError, match="more than 16 events arrived in one tick"):
        world.tick()
    assert (bob.context.hp, bob.context.heard, bob.fault, fighters.dropped_events) == (
        990,
        6,
        None,
        4,
    )


def test_reliable_events_wait_for_a_suspended_actor(engine):
    world, fighters = populate(FIGHTER, LOGIC, engine)
    bob = fighters.spawn()
    bob.suspend()
    bob.send(Damage(7))
    bob.send(Noise())
    run(world, 3)
    bob.resume()
    world.tick()
    assert (bob.context.hp, bob.context.heard, fighters.dropped_events) == (993, 0, 1)


@pytest.mark.parametrize(
    ("capacity", "cause"), [("", "more than 16 events"), (", capacity: 4", 'capacity of "hurt"')]
)
def test_the_fault_from_events_that_piled_up_names_the_suspension(capacity, cause):
    world, actors = populate(
        f"""
        intents: {{hurt: {{type: int, reduce: sum{capacity}}}}}
        events: [{{event: Damage, intent: hurt, field: amount}}]
        layers: {{main: {{states: {{Idle: }}}}}}
        """,
        [Damage],
    )
    actor = actors.spawn()
    actor.suspend()
    for _ in range(10 if capacity else 30):
        actor.send(Damage(1))
        world.tick()
    actor.resume()
    with pytest.raises(tw.TickError, match=f"{cause}.* waited while the actor was suspended"):
        world.tick()


@pytest.mark.parametrize(("reduce", "warned"), [("", 1), (", reduce: last", 0)])
def test_an_event_that_is_overwritten_unasked_is_warned_of_once(reduce, warned, recwarn):
    world, actors = populate(
        f"""
        intents: {{hurt: {{type: int{reduce}}}}}
        events: [{{event: Damage, intent: hurt, field: amount}}]
        layers: {{main: {{states: {{Idle: }}, transitions: [{{from: Idle, to: Idle, on: Noise}}]}}}}
        """,
        [Damage, Noise],
    )
    _, ann, bob = actors.spawn_many(3)
    for actor, event in [(ann, Noise()), (ann, Damage(1)), (bob, Damage(2))]:
        actor.send(event)
    world.tick()
    assert not recwarn
    for _ in range(2):
        bob.send(Damage(1))
        bob.send(Damage(2))
        world.tick()
    expected = 'several events fed "hurt" of an actor of Test in one tick'
    found = [(str(each.message).partition(",")[0], each.filename) for each in recwarn]
    assert found == [(expected, __file__)] * warned


def test_events_keep_their_order_on_any_number_of_threads():
    sums = []
    for engine, threads in [("python", 1), ("native", 1), ("native", 3)]:
        world, fighters = populate(FIGHTER, LOGIC, engine, threads=threads, history=1)
        fighters.spawn_many(45_000, shots=1)
        fighters.intents.target = fighters.ids * 7919 % 15_000 + 1
        run(world, 2)
        sums.append(world.checksum())
    assert fighters.context.hits.sum() == 15_000
    assert len(set(sums)) == 1


def test_a_plain_event_needs_no_class(engine):
    world, actors = populate(
        """
        layers:
          bell: {states: {Ring: {on_enter: emit(ding)}}}
          dog:
            states: {Asleep: , Awake: }
            transitions: [{from: Asleep, to: Awake, on: ding}]
        """,
        engine=engine,
    )
    bob, heard = actors.spawn(), []
    actors.on_event("ding")(lambda actor, event: heard.append(event.name))
    world.tick()
    assert (heard, bob.state("dog")) == (["ding"], "Asleep")
    world.tick()
    assert bob.state("dog") == "Awake"


def test_a_wrong_event_is_refused():
    class Stranger(tw.Event):
        pass

    world, fighters = populate(FIGHTER, LOGIC)
    bob = fighters.spawn()
    before = world.checksum()
    with pytest.raises(tw.UnknownNameError, match='no event "Stranger" in the events that Test'):
        bob.send(Stranger())
    with pytest.raises(TypeError, match=r"cannot set Damage\.amount: expected int, got 1\.5"):
        bob.send(Damage(amount=1.5))
    with pytest.raises(tw.UnknownNameError, match='did you mean "amount"'):
        Damage(amont=1)
    assert world.checksum() == before


AIMED = """
    intents:
      aim: [9.0, 9.0]
      shove: {type: "float[2]", reduce: sum}
    context: {aim_y: 0.0, shove_x: 0.0, shove_y: 0.0}
    events:
      - {event: Damage, intent: aim, field: direction}
      - {event: Damage, intent: shove, field: direction}
    layers:
      main:
        states:
          Idle: {on_update: ["aim_y = aim[1]", "shove_x = shove[0]", "shove_y = shove[1]"]}
"""


def test_an_array_feeds_an_array_intent_element_by_element(engine):
    world, population = populate(AIMED, [Damage], engine)
    actor = population.spawn()
    actor.send(Damage(direction=(1.0, 2.0)))
    actor.send(Damage(direction=(10.0, 20.0)))
    seen = []
    for _ in range(2):
        world.tick()
        seen.append((actor.context.aim_y, actor.context.shove_x, actor.context.shove_y))
    assert seen == [(20.0, 11.0, 22.0), (9.0, 0.0, 0.0)]
    before = world.checksum()
    world.resimulate(after=0)
    assert world.checksum() == before


@pytest.mark.parametrize("intent", ["[0.0, 0.0, 0.0]", "[0, 0]"])
def test_an_array_of_another_length_or_type_feeds_nothing(intent):
    with pytest.raises(tw.CompileError, match=r"bad-type.*Damage\.direction is float\[2\], but"):
        populate(AIMED.replace("[9.0, 9.0]", intent), [Damage])


def test_an_actor_that_is_rewound_alone_gets_back_a_broadcast_that_was_on_its_way():
    text = """
        intents: {harm: 0}
        context: {hurt: 0}
        events: [{event: Damage, intent: harm, field: amount}]
        layers: {main: {states: {A: {logic: shoot, on_update: hurt += harm}}}}
    """
    world, actors = populate(text, LOGIC)
    crier, bob, _ = actors.spawn_many(3, shouts=[1, 0, 0])
    world.tick()
    crier.intents.shouts = 0
    run(world, 2)
    bob.rewind(tick=1)
    assert actors.context.hurt.tolist() == [0, 0, 1]
    world.tick()
    assert actors.context.hurt.tolist() == [0, 1, 1]


def test_events_keep_their_order_across_operators_of_different_kinds(engine):
    @tw.operator
    def outside(actor: tw.Actor, outbox: tw.Outbox) -> None:
        outbox.emit(Damage(2))

    @tw.operator
    def inside(outbox: tw.Outbox) -> None:
        outbox.emit(Damage(3))

    text = "layers: {main: {states: {A: {logic: shoot}}}}"
    world, actors = populate(text, [shoot], engine, [outside, inside])
    actors.spawn_many(2, shouts=1)
    heard = []
    actors.on_event(Damage)(lambda actor, event: heard.append((actor.id, event.amount)))
    world.tick()
    assert heard == [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 3)]


def criers(count):
    """Each broadcasts one reliable event, and has room for two and to send one."""

    class Cry(tw.Event):
        pass

    @tw.state
    class Crier:
        def enter(self, outbox: tw.Outbox) -> None:
            outbox.broadcast(Cry())

    text = """
    signals: [heard]
    events: [{event: Cry, signal: heard}]
    layers: {main: {states: {A: {logic: Crier}}}}
    """
    world = tw.World()
    actors = world.add(graph_of("Crier", text, [Cry, Crier]), inbox=2, outbox=1)
    actors.on_fault(lambda actor: None)
    actors.spawn_many(count)
    world.tick()
    return world, actors


def test_broadcasts_overfill_an_inbox_even_if_the_first_are_its_own():
    world, actors = criers(4)
    world.tick()
    assert [actor.fault is not None for actor in actors] == [True] * 4


def test_every_broadcast_that_reaches_a_stopped_actor_is_counted():
    world, actors = criers(9)
    actors[0].stop()
    actors[8].stop()
    world.tick()
    assert actors.dropped_events == 2 * 8
