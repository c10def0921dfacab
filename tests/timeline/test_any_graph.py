"""Saves and migration, on graphs that are made up at random."""

import json
import random

import pytest

import tickwise as tw
from tests.oracle import logic
from tests.oracle.graphs import Graphs


def any_graph(source):
    kinds = source.choices(["machine", "tree"], k=source.randint(1, 2))
    return tw.loads(
        json.dumps(
            Graphs(
                source, 6, ["events", "leases", "stack", "composites", "timers", "scripts"]
            ).asset(kinds)
        ),
        logic,
    )


def empty_world(graph):
    world = tw.World(history=0)
    actors = world.add(graph, [logic.record], name="actors", outbox=200)
    actors.on_fault(lambda actor: None)
    return world, actors


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_json_holds_all_of_a_world_even_after_a_reload_of_an_unrelated_graph(seed, tmp_path):
    """JSON has only the values of entered states, so any that a migration left behind show."""
    source = random.Random(seed)
    world, actors = empty_world(any_graph(source))
    actors.spawn_many(6)
    for _ in range(3):
        for _ in range(source.randint(1, 8)):
            for actor in actors:
                actor.recover()
                for name, value in Graphs(source, 6).tick()[1].items():
                    actor.signal(name) if value is True else setattr(actor.intents, name, value)
            world.tick(Graphs(source, 6).tick()[0])
        for graph in (actors.graph, any_graph(source)):
            actors.reload(graph, fallback="initial")
            world.save(tmp_path / "slot.json")
            other, _ = empty_world(graph)
            assert not other.restore(tmp_path / "slot.json")
            assert other.checksum() == world.checksum()
