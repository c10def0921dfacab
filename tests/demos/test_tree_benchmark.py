"""The benchmark's villager behaves the same in py_trees and on both engines."""

from tickwise.bench import tree
from tickwise.bench.tree_rival import Crowd


def test_py_trees_and_tickwise_agree_at_every_tick(engine):
    count = tree.DAYS
    script, rival = tree.sights(count), Crowd(count)
    crowd, seen = tree.villagers(engine, count, 0), set()
    for tick in range(tree.TICKS):
        crowd.intents.wolf[:] = script[tick]
        crowd.world.tick()
        rival.show(script[max(tick - 1, 0)])
        rival.tick()
        assert tree.answer_of(crowd) == rival.answer(), f"tick {tick + 1}"
        seen |= crowd.counts().keys()
    assert seen == {
        "Disabled", "Combat.WindUp", "Combat.Strike", "Alert.Startle", "Alert.Flee",
        "Idle.Approach", "Idle.Sit", "Patrol.Out", "Patrol.Look", "Patrol.Back",
    }  # fmt: skip
