import sys

import numpy as np

import tickwise as tw
from tests.runtime.kit import faults, populate, run

LOGIC = sys.modules[__name__]


class Bench(tw.Lease, slots=10, heartbeat="100ms"):
    pass


class Wishes(tw.Intent):
    slot: int = -1
    priority: int = 0
    beats: bool = True
    drops: int = 0
    breaks: bool = False


class View(tw.Context):
    free: int = 0


@tw.state
class Sit:
    def enter(self, bench: Bench, wishes: Wishes) -> None:
        bench.claim(wishes.slot, wishes.priority)

    def update(self, bench: Bench, wishes: Wishes, view: tw.Write[View]) -> None:
        view.free = 0
        for slot in range(-1, 12):
            view.free += bench.is_free(slot)
        if wishes.beats:
            bench.heartbeat()
        if wishes.drops:
            bench.release(wishes.drops)
        if wishes.breaks:
            raise ValueError


SITTER = """
    signals: [leave, wriggle]
    layers:
      main:
        states:
          Sitting: {logic: Sit, states: {Left: , Right: }}
          Away:
        transitions:
          - {from: Sitting.*, to: Away, on: leave}
          - {from: Left, to: Right, on: wriggle}
          - {from: Away, to: Left}
"""


def test_priority_and_then_age_settle_a_claim(engine):
    world, sitters = populate(SITTER, LOGIC, engine)
    sitters.spawn_many(5, slot=[3, 3, 3, -1, 10], priority=[0, 1, 1, 0, 9])
    run(world, 2)
    assert [tuple(actor.lease(Bench)) for actor in sitters] == [
        (False, -1, 0, True),
        (True, 3, 1, False),
        (False, -1, 0, True),
        (True, 0, 2, False),
        (False, -1, 0, True),
    ]
    assert world.leases(Bench).holders() == {0: sitters[3], 3: sitters[1]}
    assert sitters.context.free.tolist() == [8] * 5


def test_a_lease_goes_with_the_activation_that_took_it(engine):
    world, sitters = populate(SITTER, LOGIC, engine)
    bob, benches = sitters.spawn(), world.leases(Bench)
    bob.signal("wriggle")
    run(world, 2)
    assert (bob.state(), benches.holder(0)) == ("Sitting.Right", bob)
    bob.signal("leave")
    world.tick()
    assert benches.holders() == {}
    run(world, 2)
    assert bob.lease(Bench).token == 2
    bob.despawn()
    assert benches.holders() == {}


def test_a_stale_token_does_nothing(engine):
    world, sitters = populate(SITTER, LOGIC, engine)
    bob = sitters.spawn()
    bob.signal("leave")
    run(world, 3)
    token = bob.lease(Bench).token
    bob.intents.drops = token + 1
    world.tick()
    assert bob.lease(Bench).held
    bob.intents.drops = token
    world.tick()
    assert not bob.lease(Bench).held


def test_a_lease_expires_without_a_heartbeat_unless_its_holder_is_suspended(engine):
    world, sitters = populate(SITTER, LOGIC, engine)
    silent, broken, paused, healthy = sitters.spawn_many(4)
    faults(sitters)
    world.tick()
    silent.intents.beats, broken.intents.breaks = False, True
    paused.suspend()
    run(world, 6)
    assert len(world.leases(Bench).holders()) == 4
    world.tick()
    assert list(world.leases(Bench).holders().values()) == [paused, healthy]
    assert silent.lease(Bench).refused


def test_the_game_can_revoke_and_resize(engine):
    world, sitters = populate(SITTER, LOGIC, engine)
    sitters.spawn_many(4)
    world.tick()
    benches = world.leases(Bench)
    benches.revoke(0)
    benches.slots = 3
    assert (list(benches.holders()), repr(benches)) == ([1, 2], "<Leases Bench: 2 of 3 held>")
    world.rewind(1)
    assert (list(benches.holders()), benches.slots) == ([0, 1, 2, 3], 10)


def test_a_rewound_actor_loses_a_slot_that_another_has_taken():
    world, sitters = populate(SITTER, LOGIC)
    bob = sitters.spawn(slot=0)
    world.tick()
    bob.signal("leave")
    ann = sitters.spawn(slot=0)
    world.tick()
    bob.rewind(1)
    assert (bob.state(), bob.lease(Bench).refused) == ("Sitting.Left", True)
    assert world.leases(Bench).holders() == {0: ann}


def contend(engine, count, ticks, threads=1):
    world, sitters = populate(SITTER, LOGIC, engine, threads=threads, history=1)
    sitters.spawn_many(count)
    random, tokens = np.random.default_rng(1), set()
    for _ in range(ticks):
        sitters.intents.slot = random.integers(-1, 10, count)
        sitters.signals.leave = random.random(count) < 0.3
        world.tick()
        holders = world.leases(Bench).holders()
        if count <= 1000:
            holding = [actor for actor in sitters if actor.lease(Bench).held]
            assert sorted(actor.lease(Bench).slot for actor in holding) == list(holders)
        assert all(actor.is_in("Sitting") for actor in holders.values())
        tokens |= {actor.lease(Bench).token for actor in holders.values()}
        holders[min(holders)].despawn()
        sitters.spawn()
    checksum = world.checksum()
    sitters.stop()
    assert world.leases(Bench).holders() == {}
    return checksum, len(tokens)


def test_a_thousand_actors_never_double_book_or_leak():
    checksum, grants = contend("python", 1000, 40)
    assert grants > 100
    assert contend("native", 1000, 40) == (checksum, grants)


def test_claims_settle_alike_on_any_number_of_threads():
    assert contend("native", 40_000, 6, threads=2) == contend("native", 40_000, 6)
