"""How a script starts, ends and is interrupted, in machines and in trees."""

import importlib
import pickle
import sys

import pytest

import tickwise as tw
from tests.scripts.kit import MACHINE, PRELUDE, Game, module_of
from tickwise.diagram import mermaid

GUARDED = """
async def helper(out):
    try:
        await tw.wait(0.3)
    finally:
        out.emit(Note(1))

@tw.task
async def main(senses: Senses, out: tw.Outbox):
    n = 2
    try:
        await helper(out)
        n = 3
        await tw.next_tick()
    finally:
        out.emit(Note(n))
    if senses.distance < 0:
        return tw.FAILED
"""
TREE = """
tickwise: 1
layers:
  main:
    kind: tree
    states:
      Run: {tasks: [main, {logic: wait, config: {seconds: 200ms}}], complete: all}
      Won:
      Lost:
    transitions:
      - {from: Run, to: Won, on: succeeded}
      - {from: Run, to: Lost, on: failed}
"""


def test_returning_completes_a_machines_state(tmp_path):
    game = Game(GUARDED, tmp_path, MACHINE.replace("on: completed", "on: completed, after: 600ms"))
    assert (game.run(3), game.actor.progress()) == ([(3, 1)], 0)
    assert (game.run(2), game.actor.progress(), game.actor.state()) == ([(4, 3)], 1, "Run")
    assert (game.run(1), game.actor.state()) == ([], "Done")


@pytest.mark.parametrize(("distance", "state"), [(1, "Won"), (-1, "Lost")])
def test_returning_ends_a_task(tmp_path, distance, state):
    game = Game(GUARDED, tmp_path, TREE)
    game.actor.intents.distance = distance
    assert (game.run(3), game.actor.state()) == ([(3, 1)], "Run")
    assert (game.run(1), game.actor.state()) == ([(4, 3)], state)


@pytest.mark.parametrize("end", ["stop", "despawn", "restart"])
def test_pending_finally_blocks_run_as_the_exit_innermost_first(tmp_path, end):
    game = Game(GUARDED, tmp_path)
    game.run(1)
    getattr(game.actor, end)()
    game.run(1)
    assert [value for _, value in game.notes] == [1, 2]


def test_completed_also_waits_for_a_duration():
    graph = tw.loads(MACHINE.replace("logic: main", "duration: 200ms"))
    world = tw.World(hz=10)
    actor = world.add(graph).spawn()
    world.tick()
    assert str(actor.why("Run -> Done")) == "its source had not completed: its progress was 0.5"
    world.tick()
    assert str(actor.why("Run -> Done")) == "it fired: its source had completed"


def test_completed_is_drawn_as_it_is_written(tmp_path):
    assert "s1 --> s2 : completed" in mermaid(Game(GUARDED, tmp_path).population.graph)


def test_a_source_that_cannot_complete_is_warned_of(tmp_path):
    source = "@tw.state\nasync def main():\n    while True:\n        await tw.next_tick()"
    graph = tw.loads(MACHINE, logic=module_of(source, tmp_path))
    assert "never-fires" in [each.code for each in graph.warnings]


def test_a_script_that_returns_cannot_share_progress_with_a_duration(tmp_path):
    with pytest.raises(tw.CompileError, match="a script sets it by returning"):
        Game(GUARDED, tmp_path, MACHINE.replace("logic: main", "logic: main, duration: 1s"))


PAUSING = """
tickwise: 1
signals: [stun, die]
layers:
  main:
    states:
      Run: {logic: main}
      Stunned: {logic: main}
      Dead:
    transitions:
      - {from: Run, to: Stunned, on: stun, push: true}
      - {from: Stunned, pop: true, on: completed}
      - {from: any, to: Dead, on: die, clear: true}
"""


def test_a_paused_script_keeps_its_place_and_its_time(tmp_path):
    game = Game(GUARDED, tmp_path, PAUSING)
    game.actor.signal("stun")
    assert game.run(9) == [(4, 1), (5, 3), (7, 1), (8, 3)]


def test_a_paused_script_cleans_up_when_the_stack_is_cleared(tmp_path):
    game = Game(GUARDED, tmp_path, PAUSING)
    game.actor.signal("stun")
    game.run(3)
    game.actor.signal("die")
    assert game.run(1) == [(4, 1), (4, 3), (4, 1), (4, 2)]


def test_a_parents_script_runs_on_while_its_children_change(tmp_path):
    asset = """
    tickwise: 1
    layers:
      main:
        states:
          Fight: {logic: main, states: {Left: {logic: main}, Right: }}
        transitions:
          - {from: Left, to: Right, after: 100ms}
    """
    assert Game(GUARDED, tmp_path, asset).run(5) == [(1, 1), (1, 2), (3, 1), (4, 3)]


def test_a_corrected_rollback_and_a_fork_take_scripts_along(tmp_path):
    game = Game(GUARDED, tmp_path, TREE)
    game.run(2)
    twin = game.world.fork()
    game.run(3)

    def correct(tick):
        game.actor.intents.distance = -1

    assert game.actor.state() == "Won"
    game.world.resimulate(after=2, correct=correct)
    assert game.actor.state() == "Lost"
    assert twin.actor("boss").scripts()[0].seconds == pytest.approx(0.1)


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """`GUARDED` as a module, and a world that is two ticks into it."""
    (tmp_path / "guarded_logic.py").write_text(PRELUDE + GUARDED)
    (tmp_path / "guarded.yaml").write_text(MACHINE)
    monkeypatch.syspath_prepend(tmp_path)
    module, world = importlib.import_module("guarded_logic"), tw.World(hz=10)
    world.add(tw.load(tmp_path / "guarded.yaml", logic=module)).spawn(key="boss")
    world.advance(0.2)
    yield module, world
    del sys.modules["guarded_logic"]


def test_a_pickled_world_goes_on_in_mid_script(imported):
    _, world = imported
    twin = pickle.loads(pickle.dumps(world))
    for _ in range(3):
        for each in (world, twin):
            each.tick()
        assert twin.checksum() == world.checksum()
    assert twin.actor("boss").state() == "Done"


def test_a_recording_that_starts_in_mid_script_verifies(imported, tmp_path):
    module, world = imported
    with world.record(tmp_path / "run.twr"):
        world.advance(0.3)
    assert tw.Recording(tmp_path / "run.twr", logic=module).verify() == 3


def test_a_watched_script_is_edited_where_it_stands(imported, tmp_path):
    _, world = imported
    with world.watch() as watcher:
        edited = GUARDED.replace("n = 3", "n = 3\n        await tw.wait(60)")
        (tmp_path / "guarded_logic.py").write_text(f"{PRELUDE}# Edited.\n{edited}")
        watcher.poll()
        assert str(*world.actor("boss").scripts()) == (
            "main, line 20, in helper, line 12: waits 0.1 s more; n = 2"
        )
        world.tick()
    assert str(*world.actor("boss").scripts()) == "main, line 22: waits 60 s more; n = 3"
