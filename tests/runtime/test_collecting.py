"""Counts and fields over time."""

import math

import pandas as pd
import pytest

import tickwise as tw
from tests.cli.support import tickwise
from tests.runtime.kit import graph_of, populate, run

SHEEP = """
intents: {cost: 1}
context: {energy: 3, pos: {type: Vec2}, name: {type: str, default: dolly}}
layers:
  main:
    states:
      Roam: {on_update: energy -= cost}
      Rest:
      Dead: {despawn: true}
    transitions:
      - {from: Roam, to: Rest, when: energy <= 0}
      - {from: Rest, to: Dead, when: energy <= 0}
"""


def flock(engine="python"):
    world, sheep = populate(SHEEP, engine=engine)
    sheep.spawn_many(2, energy=[1, 3], pos=(1, 2))
    return world, sheep


def lists(collector):
    return {name: column.tolist() for name, column in collector.table().items()}


def test_it_has_counts_and_means_for_pandas():
    world, _ = flock()
    with world.collect("energy", "pos.y") as collector:
        run(world, 5)
    world.tick()
    frame = pd.DataFrame(collector.table())
    assert frame.fillna(-1).drop(columns="seconds").to_dict("list") == {
        "tick": [0, 1, 2, 3, 4, 5],
        "Test": [2, 2, 2, 1, 1, 0],
        "Test.Roam": [2, 1, 1, 0, 0, 0],
        "Test.Rest": [0, 1, 0, 1, 0, 0],
        "Test.Dead": [0, 0, 1, 0, 1, 0],
        "Test.energy": [2, 1, 0.5, 0, 0, -1],
        "Test.pos.y": [2, 2, 2, 2, 2, -1],
    }
    assert frame.seconds[3] == 0.05


def test_it_has_a_row_for_each_actor_of_each_population():
    world, _ = flock()
    world.add(graph_of("Rock", "layers: {still: {states: {Lie: }}}")).spawn()
    collector = world.collect("energy", "name", every=3, per_actor=True)
    run(world, 4)
    table = lists(collector)
    assert [-1 if math.isnan(each) else each for each in table.pop("energy")] == [1, 3, -1, 0, -1]
    assert table == {
        "tick": [0, 0, 0, 3, 3],
        "seconds": [0, 0, 0, 0.05, 0.05],
        "population": ["Test", "Test", "Rock", "Test", "Rock"],
        "id": [1, 2, 3, 2, 3],
        "main": ["Roam", "Roam", None, "Rest", None],
        "name": ["dolly", "dolly", None, "dolly", None],
        "still": [None, None, "Lie", None, "Lie"],
    }


@pytest.mark.parametrize("per_actor", [False, True])
def test_it_holds_the_run_that_stands(per_actor):
    def play(cost):
        world, sheep = flock()
        sheep.spawn(energy=50)
        collector = world.collect("energy", per_actor=per_actor)
        for tick in range(1, 6):
            sheep.intents.cost[:] = cost if tick == 2 else 1
            world.tick()
        return world, sheep, collector

    true = lists(play(0)[2])
    world, sheep, collector = play(9)
    assert lists(collector) != true
    world.resimulate(1, lambda tick: sheep.intents.cost.fill(0 if tick == 2 else 1))
    assert lists(collector) == true
    world.rewind(3)
    assert max(lists(collector)["tick"]) == 3
    run(world, 2)
    assert lists(collector) == true


def test_a_wrong_field_is_refused_at_once():
    world, _ = flock()
    with pytest.raises(tw.UnknownNameError, match='did you mean "energy"'):
        world.collect("enrgy")
    with pytest.raises(ValueError, match='"name" has no mean: collect it with per_actor=True'):
        world.collect("name")
    world.tick()


@pytest.mark.slow
def test_the_command_writes_and_draws_a_run_in_which_the_followed_actor_dies(tmp_path):
    asset, table, plot = (tmp_path / name for name in ("sheep.yaml", "a.csv", "a.svg"))
    asset.write_text(f"tickwise: 1\nname: Sheep{SHEEP}")
    common = ("run", str(asset), "--ticks", "6", "--hz", "10", "--actors", "3")
    tickwise(*common, "--csv", str(table), "--plot", str(plot), "--collect=energy", "--every=2")
    assert table.read_text().splitlines() == [
        "tick,seconds,Sheep,Sheep.Roam,Sheep.Rest,Sheep.Dead,Sheep.energy",
        "0,0.0,3,3,0,0,3.0",
        "2,0.2,3,3,0,0,1.0",
        "4,0.4,3,0,0,3,0.0",
        "6,0.6,0,0,0,0,nan",
    ]
    assert "mean of Sheep.energy" in plot.read_text()
    assert "end the name with one of .png" in tickwise(*common, "--plot", "a.txt").err
    assert "need --csv or --plot" in tickwise(*common, "--collect", "energy").err


def test_the_command_also_runs_what_the_graph_spawns(tmp_path):
    trap, table = tmp_path / "trap.yaml", tmp_path / "a.csv"
    head = "tickwise: 1\nname: {}\n"
    layers = "layers: {m: {states: {A: {on_update: '%s'}}}}"
    trap.write_text(head.format("Trap") + layers % "spawn(Dart, x=2)")
    dart = head.format("Dart") + "context: {x: 0}\n" + layers % "x += 1"
    (tmp_path / "dart.yaml").write_text(dart)
    tickwise("run", str(trap), "--ticks=2", "--hz=10", "--csv", str(table), "--collect=x")
    assert table.read_text().splitlines() == [
        "tick,seconds,Trap,Dart,Dart.x",
        "0,0.0,1,0,nan",
        "1,0.1,1,1,2.0",
        "2,0.2,1,2,2.5",
    ]


def test_a_rewind_to_before_the_first_row_leaves_an_empty_table():
    world = tw.World()
    for _ in range(5):
        world.tick()
    collector = world.collect(every=4)
    world.rewind(2)
    assert {name: len(each) for name, each in collector.table().items()} == {
        "tick": 0,
        "seconds": 0,
    }
    with pytest.raises(TypeError, match="name each field"):
        world.collect(["energy"])
