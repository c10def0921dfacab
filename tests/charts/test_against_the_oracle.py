"""Both engines do what a plain interpreter does, on charts that are made up at random."""

import os

import pytest

import tickwise as tw
from tests.charts.kit import give, made_up
from tests.charts.oracle import EndlessError, Oracle

SEEDS = int(os.environ.get("TICKWISE_CHART_SEEDS", "40"))


def compare(seed, engine, ticks, is_listening):
    """Returns how many entries and exits it compared."""
    charts, asset, graph = made_up(seed)
    world, oracle, heard, total = tw.World(engine=engine, history=0), Oracle(asset), [], 0
    actors = world.add(graph)
    if is_listening:
        actors.on_enter(lambda actor, path: heard.append(("enter", path)))
        actors.on_exit(lambda actor, path: heard.append(("exit", path)))
    actor = actors.spawn()
    for _ in range(ticks):
        tenths, *given = charts.tick()
        try:
            expected = oracle.tick(tenths, *given)
        except EndlessError:
            break
        heard.clear()
        give(actor, *given)
        world.tick(tenths / 10)
        where = f"seed {seed}, tick {world.ticks}"
        assert heard == expected * is_listening, where
        assert actor.states() == [leaf.path for leaf in oracle.leaves], where
        assert dict(actor.context) == oracle.context, where
        assert (actor.status() is tw.SUCCEEDED) == oracle.has_ended, where
        total += len(expected)
    return total


@pytest.mark.slow
def test_the_python_engine_matches():
    totals = [compare(seed, "python", 40, is_listening=True) for seed in range(SEEDS)]
    assert sum(total > 50 for total in totals) > SEEDS / 3


@pytest.mark.parametrize("seed", range(3, 3 + SEEDS // 40))
def test_the_native_engine_matches(seed):
    # With no listener, no step has to be handed over to CPython.
    totals = [compare(seed, "native", 200, is_listening) for is_listening in (False, True)]
    assert totals[0] == totals[1] > 50
