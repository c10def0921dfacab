"""Shorthand for the runtime's tests."""

from textwrap import dedent

import tickwise as tw


def populate(text, logic=None, engine="python", operators=(), history=120, hz=60, **options):
    """A world with one population of the graph that `text` gives after its first lines."""
    graph = tw.loads(f"tickwise: 1\nname: Test\n{dedent(text)}", logic=logic)
    world = tw.World(hz=hz, engine=engine, history=history, **options)
    return world, world.add(graph, operators)


def graph_of(name, text, logic=None):
    return tw.loads(f"tickwise: 1\nname: {name}\n{dedent(text)}", logic=logic)


def run(world, ticks):
    for _ in range(ticks):
        world.tick()


def moves(population):
    """A list that fills with "+State" and "-State" as listeners hear of entries and exits."""
    heard = []
    population.on_enter()(lambda actor, path: heard.append(f"+{path}"))
    population.on_exit()(lambda actor, path: heard.append(f"-{path}"))
    return heard


def faults(population):
    heard = []
    population.on_fault(lambda actor, fault: heard.append(fault))
    return heard


def tick_of_reaching(world, actor, state, most=20_000):
    while not actor.is_in(state):
        assert world.ticks < most
        world.tick()
    return world.ticks
