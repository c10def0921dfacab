import numpy as np
import pytest

import tickwise as tw
from tickwise.demos.guards import ASSET, guard_logic


def patrol(engine, count, ticks, threads=1):
    world = tw.World(hz=60, history=8, engine=engine, threads=threads)
    guards = world.add(tw.load(ASSET, logic=guard_logic), operators=[guard_logic.motor])
    guards.spawn_many(count)
    i = np.arange(count)
    for t in range(ticks):
        guards.intents.distance[:] = np.abs((t + i * 37) % 1200 - 600) / 20.0
        guards.signals.hit[:] = (t + i * 13) % 701 == 0
        guards.signals.attack[:] = (t + i * 7) % 23 == 0
        world.tick()
    return guards


@pytest.mark.parametrize(("count", "total"), [(50, 372.554167), (1000, 6612.368750)])
def test_both_engines_give_the_right_answer(count, total):
    python, native = patrol("python", count, 600), patrol("native", count, 600)
    assert python.context.x.sum() == pytest.approx(total, abs=1e-6)
    assert python.world.checksum() == native.world.checksum()


def test_where_a_thousand_guards_end_up(engine):
    guards = patrol(engine, 1000, 600)
    right = {"Chase": 325, "Patrol": 237, "Search": 196, "Investigate": 80, "Attack": 65}
    right |= {"Idle": 53, "Stunned": 44, "Step2": 913, "Step3": 87}
    assert {state: guards.count(state) for state in right} == right
    assert guards.row_size <= 64


@pytest.mark.parametrize(
    ("count", "ticks", "total"), [(100_000, 200, 229270.677083), (1_000_000, 60, 670547.725)]
)
def test_threads_change_nothing(count, ticks, total):
    one, two = (patrol("native", count, ticks, threads) for threads in (1, 2))
    assert one.context.x.sum() == pytest.approx(total, abs=1e-5)
    assert one.world.checksum() == two.world.checksum()
