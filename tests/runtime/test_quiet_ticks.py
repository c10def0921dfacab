"""After a long run of ticks in which only rows change, whatever the game does still counts."""

import pytest

import tickwise as tw
from tests.runtime.kit import graph_of

HISTORY = 3
TEXT = """
intents: {pace: 1.0}
signals: [poked]
context: {x: 0.0, divisor: 1}
events: [{event: Poke, signal: poked}]
layers:
  main:
    states:
      Walk: {logic: blow, on_update: x += pace / divisor, on_exit: x += 0.5}
      Rest:
    transitions:
      - {from: Walk, to: Rest, on: poked}
      - {from: Rest, to: Walk, after: 50ms}
"""


class Poke(tw.Event):
    pass


class Sky(tw.Shared):
    wind: float = 0.0


class Drift(tw.Context):
    y: float = 0.0


@tw.state
def blow(sky: Sky, drift: tw.Write[Drift], tick: tw.Tick) -> None:
    drift.y += sky.wind + tick.dt * tick.number


def graph(text=TEXT):
    return graph_of("Walker", text, [Poke, blow])


def write_column(world, actor, heard):
    actor.population.context.x[:] = 7.0


def listen(world, actor, heard):
    actor.population.on_enter("Rest")(lambda _: heard.append(world.ticks))
    actor.signal("poked")


CHANGES = {
    "context": lambda world, actor, _: setattr(actor.context, "x", -3.0),
    "column": write_column,
    "fault": lambda world, actor, _: setattr(actor.context, "divisor", 0),
    "shared": lambda world, actor, _: setattr(world.shared(Sky), "wind", 2.0),
    "send": lambda world, actor, _: actor.send("Poke"),
    "spawn": lambda world, actor, _: actor.population.spawn_many(40),
    "suspend": lambda world, actor, _: actor.population.suspend(),
    "stop": lambda world, actor, _: actor.stop(),
    "dt": lambda world, actor, _: world.tick(0.5),
    "rewind": lambda world, actor, _: world.rewind(world.ticks - 2),
    "resimulate": lambda world, actor, _: world.resimulate(world.ticks - 2),
    "add": lambda world, actor, _: world.add(graph(), name="more").spawn(),
    "reload": lambda world, actor, _: actor.population.reload(graph(TEXT.replace("+=", "-="))),
    "listen": listen,
}


def play(change, is_quiet):
    world, heard, seen = tw.World(history=HISTORY), [], []
    actor = world.add(graph()).spawn()
    actor.population.on_fault(lambda *_: heard.append("fault"))
    for step in range(8 * HISTORY):
        if step == 4 * HISTORY:
            change(world, actor, heard)
        actor.intents.pace = float(step)
        if not is_quiet:
            actor.context.divisor = actor.context.divisor
        world.tick()
        seen.append((world.checksum(), world.oldest_tick, actor.state(), actor.context.x))
        if step in (4 * HISTORY, 4 * HISTORY + 2, 8 * HISTORY - 1):
            for tick in range(world.oldest_tick, world.ticks + 1):
                seen.append(world.checksum(tick))
    return seen, heard


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_counts_as_it_would_among_busy_ticks(change):
    assert play(CHANGES[change], is_quiet=True) == play(CHANGES[change], is_quiet=False)


def test_fields_that_the_game_holds_follow_a_reload():
    world = tw.World()
    actor = world.add(graph()).spawn()
    intents, context = actor.intents, actor.context
    intents.pace, context.x = 2.0, 5.0
    assert (intents.pace, context.x) == (2.0, 5.0)
    text = TEXT.replace("{pace:", "{first: 9.0, pace:").replace("{x:", "{w: 4.0, x:")
    actor.population.reload(graph(text))
    for pace in (3.0, 4.0):
        intents.pace = pace
        world.tick()
    assert (intents.first, context.w, context.x) == (9.0, 4.0, 12.0)
    actor.despawn()
    with pytest.raises(tw.StaleActorError):
        _ = context.x
