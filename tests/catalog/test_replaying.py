"""A request that an operator keeps out of replays is input. Any other is decided again."""

from types import SimpleNamespace

import pytest

import tickwise as tw
from tests.runtime.kit import populate, run

COUNTER = """
signals: [ping]
context: {pings: 0}
layers:
  main: {states: {Up: }, transitions: [{from: Up, to: Up, on: ping, do: pings += 1}]}
"""
NEVER = SimpleNamespace(replaying=False)


def returns_early(actor, tick, is_due):
    if tick.replaying:
        return
    for _ in range(is_due):
        actor.signal("ping")


def checks_both(actor, tick, is_due):
    if is_due and not tick.replaying:
        (lambda: actor.signal("ping"))()


def checks_another_flag(actor, tick, is_due):
    if not NEVER.replaying and is_due:
        actor.signal("ping")


def skips_only_a_sound(actor, tick, is_due):
    if not tick.replaying:
        print("bang")
    if is_due:
        actor.signal("ping")


def may_skip(actor, tick, is_due):
    if tick.replaying and tick.number > 99:
        return
    if is_due:
        actor.signal("ping")


@pytest.mark.parametrize(
    ("ask", "pings"),
    [
        (returns_early, 1),
        (checks_both, 1),
        (checks_another_flag, 1),
        (skips_only_a_sound, 2),
        (may_skip, 2),
    ],
)
def test_a_replay_gives_it_again_or_decides_it_again(ask, pings):
    due = [2]

    @tw.operator
    def asker(actor: tw.Actor, tick: tw.Tick) -> None:
        ask(actor, tick, tick.number in due)

    world, actors = populate(COUNTER, operators=[asker])
    actor = actors.spawn()
    run(world, 6)
    before = world.checksum()
    for after in range(6):
        world.resimulate(after)
        assert world.checksum() == before
    due[:] = 3, 4
    world.resimulate(0)
    assert actor.context.pings == pings


def test_it_is_forgotten_if_the_actor_faults():
    @tw.operator
    def asker(actor: tw.Actor, tick: tw.Tick) -> None:
        if not tick.replaying and actor == faulty:
            other.signal("ping")
            raise ValueError

    world, actors = populate(COUNTER, operators=[asker])
    faulty, other = actors.spawn_many(2)
    with pytest.raises(tw.TickError):
        world.tick()
    world.tick()
    assert other.context.pings == 0
