"""A text is not forgotten while anything can still show it."""

import copy
import gc
import pickle

import pytest

from tests.runtime.kit import populate

TEXT = """
intents:
  word: {type: str}
context:
  name: {type: str}
layers: {main: {states: {Idle: }}}
"""


def crowd_out():
    """Another world goes through enough texts for the table to be swept several times."""
    world, actors = populate(TEXT, history=0)
    actors.spawn_many(500)
    for tick in range(40):
        actors.context.name = [f"{tick} {each}" for each in range(500)]
        world.tick()


@pytest.mark.parametrize("keep", [lambda column: column.copy(), copy.deepcopy, pickle.dumps])
def test_a_copy_of_a_column_outlasts_history(keep):
    world, actors = populate(TEXT, history=0)
    actors.spawn_many(2, name=["copied Ann", "copied Bob"])
    kept = keep(actors.context.name)
    del world, actors
    gc.collect()
    crowd_out()
    names = pickle.loads(kept) if isinstance(kept, bytes) else kept
    assert names.tolist() == ["copied Ann", "copied Bob"]


def test_the_input_that_a_rollback_has_yet_to_replay_is_kept():
    world, actors = populate(TEXT)
    actor = actors.spawn()
    world.tick()
    world.tick()
    actor.context.name = "set late"
    world.resimulate(1, lambda tick: crowd_out())
    assert actor.context.name == "set late"
