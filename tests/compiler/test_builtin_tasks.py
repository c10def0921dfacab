import pytest

import tickwise as tw
from tests.compiler.kit import LOGIC, Alarm, Bench, table, tree

GRAPH = tree("""
    states:
      R:
        select: utility
        states:
          Begin: {score: 1}
          Wait: {tasks: {logic: wait, config: {seconds: 0.1s}}}
          Spread: {tasks: {logic: wait, config: {seconds: 0.5s, spread: 250ms}}}
          Until: {tasks: {logic: wait_until, config: {condition: [distance < 5, not seen]}}}
          For: {tasks: {logic: wait_for, config: {on: [hit, Alarm]}}}
          Hold: {tasks: {logic: hold, config: {lease: Bench, slot: 2}}}
      Done:
      Lost:
    transitions:
      - {from: Begin, to: Wait, when: count == 1}
      - {from: Begin, to: Spread, when: count == 2}
      - {from: Begin, to: Until, when: count == 3}
      - {from: Begin, to: For, when: count == 4}
      - {from: Begin, to: Hold, when: count == 5}
      - {from: R, to: Done, on: succeeded}
      - {from: R, to: Lost, on: failed}
""")


@pytest.fixture(params=["python", "native"])
def start(request):
    """Gives a world and actors that have just entered the state, and not yet updated it."""

    def begin(state, count=1):
        world = tw.World(hz=60, engine=request.param)
        crowd = world.add(tw.loads(GRAPH, LOGIC))
        crowd.spawn_many(count)
        crowd.intents.count[:] = ["Wait", "Spread", "Until", "For", "Hold"].index(state) + 1
        world.tick()
        return world, crowd

    return begin


def done_after_each(world, crowd, ticks):
    counts = []
    for _ in range(ticks):
        world.tick()
        counts.append(crowd.count("Done"))
    return counts


def test_wait_ends_on_the_exact_update(start):
    assert done_after_each(*start("Wait"), 6) == [0, 0, 0, 0, 0, 1]


def test_a_spread_stays_within_its_bounds(start):
    counts = done_after_each(*start("Spread", 200), 45)
    assert (counts[13], counts[44]) == (0, 200)
    assert 60 < counts[29] < 140


def test_wait_until(start):
    world, crowd = start("Until")
    assert done_after_each(world, crowd, 2) == [0, 0]
    crowd[0].intents.distance = 4.0
    assert done_after_each(world, crowd, 1) == [1]


def test_wait_for_a_signal_or_an_event(start):
    world, crowd = start("For", 3)
    assert done_after_each(world, crowd, 1) == [0]
    crowd[0].signal("hit")
    crowd[1].send(Alarm())
    assert done_after_each(world, crowd, 2) == [2, 2]


def test_hold_runs_until_it_is_refused_or_lost(start):
    world, crowd = start("Hold", 2)
    done_after_each(world, crowd, 3)
    assert [actor.state() for actor in crowd] == ["R.Hold", "Lost"]
    world.leases(Bench).revoke(2)
    done_after_each(world, crowd, 2)
    assert crowd.count("Lost") == 2


def test_the_catalogs_own_task_wins():
    @tw.task
    def wait() -> None:
        pass

    assert table(tree("states: {A: {tasks: wait}}"), wait).states[0].uses[0].logic.target is wait
