"""Rewinds, saves, recordings, reloads and explanations, on charts that are made up at random."""

import pytest

import tickwise as tw
from tests.charts import logic
from tests.charts.kit import give, made_up
from tests.charts.oracle import EndlessError, Oracle

pytestmark = pytest.mark.slow


def empty_world(graph):
    world = tw.World(history=64)
    actors = world.add(graph, name="actors")
    actors.on_fault(lambda actor: None)
    return world, actors


def calm_run(seed, ticks):
    """A graph, and input for it up to any tick that would not come to rest."""
    charts, asset, graph = made_up(seed)
    oracle, run = Oracle(asset), []
    for given in (charts.tick() for _ in range(ticks)):
        try:
            oracle.tick(*given)
        except EndlessError:
            break
        run.append(given)
    return graph, run


def play(world, run):
    for tenths, *given in run:
        for actor in world.population("actors"):
            give(actor, *given)
        world.tick(tenths / 10)


@pytest.mark.parametrize("seed", range(4))
def test_a_run_goes_on_alike_after_a_rewind_a_save_and_a_reload_and_its_recording_verifies(
    seed, tmp_path
):
    graph, run = calm_run(seed, 24)
    half = len(run) // 2
    world, actors = empty_world(graph)
    with world.record(tmp_path / "run.twr"):
        actors.spawn()
        play(world, run[:half])
        for name in ("slot.json", "slot.tws"):
            world.save(tmp_path / name)
        play(world, run[half:])
    ending = world.checksum()
    tw.Recording(tmp_path / "run.twr", logic=logic).verify()
    world.rewind(half)
    play(world, run[half:])
    assert world.checksum() == ending
    for name, migrate in (("slot.json", None), ("slot.tws", lambda it: it.fields.pop("level"))):
        other, _ = empty_world(graph)
        other.restore(tmp_path / name, migrate=migrate)
        play(other, run[half:])
        assert other.checksum() == ending


@pytest.mark.parametrize("seed", range(4))
def test_a_corrected_rollback_equals_a_run_that_had_the_right_input(seed):
    graph, run = calm_run(seed, 12)
    (straight, _), (guessing, actors) = empty_world(graph), empty_world(graph)
    straight.population("actors").spawn()
    actor = actors.spawn()
    play(straight, run)
    play(guessing, [*run[:2], *((tenths, 0, [], []) for tenths, *_ in run[2:])])
    guessing.resimulate(min(2, len(run)), correct=lambda tick: give(actor, *run[tick - 1][1:]))
    assert guessing.checksum() == straight.checksum()


@pytest.mark.parametrize("seed", range(4))
def test_a_reload_of_an_unrelated_chart_leaves_a_world_that_json_holds_whole(seed, tmp_path):
    graph, run = calm_run(seed, 8)
    world, actors = empty_world(graph)
    actors.spawn()
    play(world, run)
    for other_seed in range(seed + 100, seed + 103):
        actors.spawn()
        graph, run = calm_run(other_seed, 3)
        actors.reload(graph, fallback="initial")
        for part in ([], run):
            play(world, part)
            world.save(tmp_path / "slot.json")
            other, _ = empty_world(graph)
            assert not other.restore(tmp_path / "slot.json")
            assert other.checksum() == world.checksum()


@pytest.mark.parametrize("seed", range(4))
def test_a_trace_tells_what_listeners_heard_and_every_question_has_an_answer(seed):
    graph, run = calm_run(seed, 12)
    world, actors = empty_world(graph)
    actor, entered, fired = actors.spawn(), [], []
    actors.on_enter(lambda actor, path: entered.append(path))
    actors.on_transition(lambda actor, change: fired.append(change.transition))
    (table,) = graph.tables.layers
    for given in run:
        entered.clear(), fired.clear()
        play(world, [given])
        trace = actor.trace()
        seen = trace.layer()
        assert (trace.note, [*seen.entered], [*seen.leaves]) == ("", entered, actor.states())
        moves = [each.id for step in seen.steps for each in step.fired]
        assert sorted(moves) == sorted(fired)
        assert "in a fault" not in f"{trace}{trace.to_json()}{actor.why()}"
    for state in table.states:
        assert actor.why(state.path).happened == actor.is_in(state.path)
    for row in (row for row in table.transitions if run):
        assert actor.why(row.id).happened == (row.id in fired)
