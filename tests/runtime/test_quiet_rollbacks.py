"""A rollback over ticks in which only rows changed takes a short way, with the same results."""

import sys
from contextlib import suppress

import pytest

import tickwise as tw
from tests.runtime.kit import graph_of, run
from tests.runtime.test_quiet_ticks import CHANGES, HISTORY, TEXT, WITH_EVENTS, graph, walkers

CORRECTIONS = {
    **{name: CHANGES[name] for name in ("nothing", "signal", "send", "array", "shared", "spawn")},
    **{name: CHANGES[name] for name in ("context", "column", "scale", "suspend", "stop", "fault")},
    "despawn": lambda world, actor, _: actor.population[-1].despawn(),
    "intent": lambda world, actor, _: setattr(actor.intents, "pace", -4.0),
}


def is_short(world, after, correct=None):
    """Rolls back. Whether that replayed every tick without writing its record again."""
    calls, before = [], sys.getprofile()
    sys.setprofile(lambda frame, event, _: calls.append(frame.f_code.co_name))
    try:
        world.resimulate(after, correct)
    finally:
        sys.setprofile(before)
    return "_commit" not in calls


def play(engine, text, change, is_quiet):
    """It rolls back in every tick, and twice with a correction."""
    world, heard, seen, ways = tw.World(history=HISTORY, engine=engine), [], [], []
    actor = world.add(graph(text)).spawn_many(4)[1]
    idler = world.add(graph(text), name="idlers").spawn()
    world.add(graph(text), name="nobody")
    actor.population.on_fault(lambda *_: heard.append(world.ticks))

    def correct(tick):
        if (step, tick) in ((10, 9), (20, 20)):
            change(world, actor, heard)

    for step in range(28):
        if not is_quiet:
            idler.context.divisor = 1
        world.tick()
        actor.intents.pace = float(step)
        if step >= HISTORY:
            ways.append(is_short(world, world.ticks - HISTORY, correct))
        seen.append((world.checksum(), world.oldest_tick))
        seen += map(world.checksum, range(world.oldest_tick, world.ticks))
    assert (ways[6], ways[16], ways[-1]) == (is_quiet,) * 3
    return seen, heard


@pytest.mark.parametrize("name", CORRECTIONS)
def test_a_correction_counts_as_it_would_among_busy_ticks(engine, name):
    text = WITH_EVENTS if name == "send" or engine == "native" else TEXT
    quiet, busy = (play(engine, text, CORRECTIONS[name], each) for each in (True, False))
    assert quiet == busy


class Replays(tw.Context):
    replays: int = 0


@tw.operator
def count_replays(seen: tw.Write[Replays], tick: tw.Tick) -> None:
    seen.replays += tick.replaying


def test_only_the_replayed_ticks_are_told_that_they_are():
    world = tw.World(history=HISTORY)
    actor = world.add(graph(), [count_replays]).spawn()
    run(world, 10)
    assert is_short(world, 8)
    run(world, 5)
    assert actor.context.replays == 2


def test_a_fault_that_a_corrected_intent_causes_is_kept():
    text = """
    intents: {divisor: 1}
    context: {x: 0}
    layers: {main: {states: {Count: {on_update: x += 6 // divisor}}}}
    """
    world = tw.World(history=HISTORY)
    actor = world.add(graph_of("Counter", text)).spawn()
    run(world, 10)
    with pytest.raises(tw.TickError):
        world.resimulate(7, lambda tick: tick == 9 and setattr(actor.intents, "divisor", 0))
    assert (actor.context.x, actor.fault.tick) == (48, 9)
    world.rewind(8)
    assert (actor.context.x, actor.fault) == (48, None)


def test_an_interrupted_rollback_leaves_the_world_as_if_rewound():
    def interrupt(tick):
        if tick == 9:
            raise KeyboardInterrupt

    (world, _), (rewound, _) = walkers(), walkers()
    for each in (world, rewound):
        run(each, 10)
    with suppress(KeyboardInterrupt):
        world.resimulate(7, interrupt)
    rewound.rewind(8)
    for _ in range(2 * HISTORY):
        assert (world.ticks, world.oldest_tick) == (rewound.ticks, rewound.oldest_tick)
        assert world.checksum() == rewound.checksum()
        assert world.checksum(world.oldest_tick) == rewound.checksum(world.oldest_tick)
        world.tick()
        rewound.tick()


class Pace(tw.Intent):
    pace: float = 1.0


@pytest.mark.parametrize("corrected", [8, 10])
def test_what_an_operator_asks_for_after_a_correction_happens_as_in_a_straight_run(corrected):
    def start():
        world, born = tw.World(history=HISTORY), []

        @tw.operator
        def breed(actor: tw.Actor, given: Pace) -> None:
            if given.pace < 0:
                born.append(actor.population.spawn())
                born[-1].signal("poked")

        return world, world.add(graph(), [breed]).spawn(), born

    def give(actor, tick):
        actor.intents.pace = -1.0 if tick == corrected else 1.0

    (world, actor, born), (straight, twin, _) = start(), start()
    for tick in range(1, 11):
        give(twin, tick)
        straight.tick()
    run(world, 10)
    world.resimulate(7, lambda tick: give(actor, tick))
    give(twin, 11)
    for each in (world, straight):
        each.tick()
    assert [world.checksum(tick) for tick in range(8, 12)] == [
        straight.checksum(tick) for tick in range(8, 12)
    ]
    assert [each.id for each in born if each.alive] == [2]
