import copy
import pickle

import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import busy_town, run


@pytest.mark.parametrize(
    "duplicate", [tw.World.fork, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))]
)
def test_a_copy_is_independent_runs_on_and_is_not_recorded(duplicate, tmp_path):
    world, _ = busy_town()
    with world.record(tmp_path / "run.rec"):
        twin, changed = duplicate(world), duplicate(world)
        changed.actor("ann").context.x = 50.0
        changed.shared(town.Weather).gusts[2] = 9.0
        assert run(changed, 20) != run(twin, 20) == run(world, 20) == run(busy_town()[0], 20)
    assert len(tw.Recording(tmp_path / "run.rec", town)) == 20


def test_a_fork_inside_a_preview_has_the_requests_of_that_time():
    text = "tickwise: 1\nlayers: {main: {states: {A: }}}"
    world = tw.World()
    actors = world.add(tw.loads(text))
    first = actors.spawn()
    actors.on_enter(lambda actor: actor is first and actors.spawn("child"))
    for _ in range(3):
        world.tick()
    with world.preview(1):
        fork = world.fork()
    fork.tick()
    assert fork.checksum() == world.checksum(2)
