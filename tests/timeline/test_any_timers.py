"""On generated graphs with the timing keys, every way to the present gives the same world."""

import json
import random

import pytest

import tickwise as tw
from tests.explain.test_generated_graphs import check_answers, check_trace, play
from tests.oracle import logic
from tests.oracle.graphs import Graphs

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")
TICKS = 16


def made(seed):
    source = random.Random(seed)
    others = [each for each in ("stack", "composites", "events") if source.random() < 0.5]
    graphs = Graphs(source, 5, ["timers", *others])
    return graphs, graphs.pick(["machine"], ["tree"], ["machine", "tree"])


def start(asset):
    world = tw.World(history=TICKS)
    actors = world.add(tw.loads(json.dumps(asset), logic), [logic.record], name="all", outbox=500)
    actors.on_fault(lambda actor: None)
    actors.spawn(key="bob")
    return world


def give(world, given):
    bob = world.actor("bob")
    # Logic raises where `a` is 4.
    bob.intents.a, bob.intents.b = given.get("a", 0) % 4, given.get("b", 0.25)
    for name in ("s0", "s1"):
        setattr(bob.signals, name, name in given)


def run(world, ticks):
    for dt, given in ticks:
        give(world, given)
        world.tick(dt)


def check_ways(seed, folder):
    graphs, kinds = made(seed)
    asset, ticks = graphs.asset(kinds), [graphs.tick() for _ in range(TICKS)]
    straight, world, cut = start(asset), start(asset), graphs.random.randint(1, TICKS - 1)
    run(straight, ticks)
    with world.record(folder / f"{seed}.twr"):
        run(world, [*ticks[:cut], *((dt, graphs.tick()[1]) for dt, _ in ticks[cut:])])
        world.resimulate(after=cut, correct=lambda tick: give(world, ticks[tick - 1][1]))
        assert world.checksum() == straight.checksum(), "after a rollback"
        world.rewind(cut)
        world.save(folder / "slot.json")
        run(world, ticks[cut:])
        assert world.checksum() == straight.checksum(), "after a rewind"
    *_, replayed = tw.Recording(folder / f"{seed}.twr", logic).play()
    assert replayed.checksum() == straight.checksum(), "in a recording"

    # A layer in front changes the row, and the numbers by which layers name each other.
    wider = asset | {"layers": {"front": {"states": {"Alone": {"cooldown": 1}}}, **asset["layers"]}}
    world = start(wider)
    world.restore(folder / "slot.json")
    world.population("all").reload(straight.population("all").graph)
    run(world, ticks[cut:])
    assert world.checksum() == straight.checksum(), "after a save and a reload"


def check_explanations(seed):
    graphs, kinds = made(seed)
    actor, heard = play(graphs, kinds, "python", TICKS)
    for tick in range(1, TICKS + 1):
        check_trace(actor.trace(tick), heard)
    check_answers(actor, graphs.random.randint(1, TICKS), heard)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_timers_survive_rollback_rewind_recording_save_and_reload(seed, tmp_path):
    check_ways(seed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_every_tick_is_explained(seed):
    check_explanations(seed)
