"""Little mail and much, among few actors and many, is delivered alike."""

import random

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import graph_of


class Parcel(tw.Event):
    first: int = 0
    second: int = 0
    third: int = 0


class Card(tw.Event):
    pass


class Aim(tw.Intent):
    target: tw.ActorId


class Log(tw.Context):
    digest: int = 0


@tw.state
def post(
    aim: Aim, me: tw.Me, log: tw.Write[Log], parcels: tw.Inbox[Parcel], outbox: tw.Outbox
) -> None:
    log.digest = 0
    for parcel in parcels:
        log.digest = (log.digest * 31 + parcel.sender + parcel.second + parcel.third) % 1_000_003
    if aim.target:
        outbox.send(aim.target, Card())
        outbox.send(aim.target, Parcel(me.id, 2 * me.id, 3 * me.id))


GRAPH = graph_of(
    "Post",
    """
    intents: {weight: {type: int, default: 0, reduce: sum}}
    signals: [greeted]
    context: {weighed: 0, was_greeted: false}
    events:
      - {event: Card, signal: greeted}
      - {event: Parcel, intent: weight, field: first}
    layers:
      main:
        states:
          Posting: {logic: post, on_update: [weighed = weight, was_greeted = greeted]}
    """,
    [Parcel, Card, post],
)


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(("count", "gone"), [(3, 0), (5, 2), (60, 30), (9_000, 0), (9_000, 500)])
def test_each_actor_gets_its_letters_in_order_and_no_others(engine, count, gone):
    chance, world = random.Random(count + gone), tw.World(engine=engine)
    crowd = world.add(GRAPH, inbox=32)
    crowd.spawn_many(count)
    for actor in [crowd[row] for row in chance.sample(range(count), gone)]:
        actor.despawn()
    ids, sent = crowd.ids.tolist(), {}
    crowd.intents.weight = -1
    for senders in (1, len(ids), 3, len(ids) // 20, 0, 0):
        aims = {each: chance.randint(1, count + 1) for each in sorted(chance.sample(ids, senders))}
        crowd.intents.target = [aims.get(each, 0) for each in ids]
        world.tick()
        expected = dict.fromkeys(ids, (0, 0, False))
        for sender, target in sent.items():
            if target in expected:
                digest, weight, _ = expected[target]
                expected[target] = ((digest * 31 + 6 * sender) % 1_000_003, weight + sender, True)
        context = crowd.context
        found = zip(context.digest, context.weighed, context.was_greeted, strict=True)
        assert list(found) == [(d, w or -1, g) for d, w, g in expected.values()]
        assert set(crowd.intents.weight.tolist()) == {-1}
        sent = aims


def test_a_fed_intent_gets_its_own_value_again_beside_an_actor_that_faults(engine):
    """Native code gives up on a negative id, and CPython runs that row again."""
    world = tw.World(engine=engine)
    crowd = world.add(GRAPH, inbox=32)
    crowd.on_fault(lambda actor, fault: None)
    first, second, third = crowd.spawn_many(3, weight=-1)
    crowd.intents.target = [second.id, third.id, first.id]
    world.tick()
    crowd.intents.target[1] = -5
    world.tick()
    assert [bool(actor.fault) for actor in crowd] == [False, True, False]
    assert crowd.context.weighed.tolist() == [third.id, -1, second.id]
    assert crowd.intents.weight.tolist() == [-1, -1, -1]


@tw.state
def toss(aim: Aim, me: tw.Me, outbox: tw.Outbox) -> None:
    if aim.target:
        outbox.send(aim.target, Parcel(me.id))


TOSSING = graph_of(
    "Toss",
    """
    intents:
      weight: {type: int, default: 0, reduce: sum}
      latest: {type: int, default: 0, reduce: last}
    context: {weighed: 0, heard: 0}
    events:
      - {event: Parcel, intent: weight, field: first}
      - {event: Parcel, intent: latest, field: first}
    layers:
      main:
        states:
          Tossing: {logic: toss, on_update: [weighed = weight, heard = latest]}
    """,
    [Parcel, toss],
)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_large_native_crowd_reads_mail_that_swells_and_ebbs_and_can_go_back(threads):
    """It is large enough for history to be streamed, and no number here is a multiple of 8."""
    count, chance = 40_005, np.random.default_rng(threads)
    world = tw.World(engine="native", threads=threads, history=8)
    crowd = world.add(TOSSING)
    crowd.on_fault(lambda actor, fault: None)
    crowd.spawn_many(count)
    ids, sent, checksums = crowd.ids, np.zeros(count, int), []
    # This actor faults in the third tick, and native code goes on from the next row.
    faulty = 20_010
    for tick, share in enumerate((0.15, 1, 1, 0.5, 0.001, 1, 0)):
        aims = chance.integers(1, count + 1, count) * (chance.random(count) < share)
        aims[aims == ids[faulty]] = 0
        aims[faulty] = -5 if tick == 2 else 0
        crowd.intents.target = aims
        world.tick()
        weighed, heard = np.zeros((2, count + 1), int)
        np.add.at(weighed, sent, ids)
        np.maximum.at(heard, sent, ids)
        assert (crowd.context.weighed == weighed[1:]).all()
        assert (crowd.context.heard == heard[1:]).all()
        assert not crowd.intents.weight.any()
        sent = aims.clip(0)
        checksums.append(world.checksum())
    assert crowd[faulty].fault
    for tick in range(len(checksums) - 1, 0, -1):
        world.rewind(tick)
        assert world.checksum() == checksums[tick - 1]


def test_a_native_crowd_may_fill_every_outbox():
    world = tw.World(engine="native")
    crowd = world.add(TOSSING, outbox=1)
    for count in (3, 9, 100):
        crowd.spawn_many(count)
        crowd.intents.target = crowd.ids
        world.tick()
        world.tick()
        assert crowd.context.heard.tolist() == crowd.ids.tolist()


def test_much_mail_waits_for_a_suspended_actor_of_a_native_crowd():
    world = tw.World(engine="native")
    crowd = world.add(TOSSING)
    sleeper = crowd.spawn_many(500)[7]
    crowd.intents.target = crowd.ids
    world.tick()
    sleeper.suspend()
    crowd.intents.target = 0
    world.tick()
    assert np.flatnonzero(crowd.context.heard != crowd.ids).tolist() == [7]
    sleeper.resume()
    world.tick()
    assert np.flatnonzero(crowd.context.heard).tolist() == [7]
