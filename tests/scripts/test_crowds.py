"""The Python engine passes over the rows of a crowd whose scripts are all waiting."""

import numpy as np
import pytest

import tickwise as tw
from tests.scripts.kit import module_of

SOURCE = """
class Gun(tw.Context):
    shots: int = 0

@tw.state
async def burst(senses: Senses, gun: tw.Write[Gun], dice: tw.Random):
    for n in range(3):
        await tw.wait(dice.uniform(0.1, 0.9))
        gun.shots += 1 // int(senses.distance)
    with tw.move_on_after(0.3):
        await tw.receive(Hit)

@tw.state
async def watch(senses: Senses, out: tw.Outbox, gap: float = 0.7):
    while True:
        await tw.wait(gap)
        out.emit(Note(senses.distance))
"""
ASSET = """
tickwise: 1
layers:
  arms:
    states:
      Fight: {logic: burst}
      Cool: {duration: 300ms}
      Guard: {logic: watch, states: {Left: {logic: burst}, Right: }}
    transitions:
      - {from: Fight, to: Cool, on: completed, when: distance != 3}
      - {from: Cool, to: Left, on: completed}
      - {from: Left, to: Right, on: completed, after: 2s}
      - {from: Right, to: Fight, after: 400ms}
  eyes:
    states:
      Watch: {logic: watch, config: {gap: 1.3}}
"""


@pytest.mark.native
def test_a_crowd_does_the_same_on_both_engines(tmp_path):
    logic = module_of(SOURCE, tmp_path)
    graph, runs = tw.loads(ASSET, logic=logic), []
    for engine in ("python", "native"):
        world, dice, run = tw.World(hz=20, engine=engine), np.random.default_rng(1), []
        crowd = world.add(graph)
        actors = [crowd.spawn() for _ in range(300)]
        crowd.on_fault(lambda actor, fault: actor.recover())
        actors[7].time_scale = 0.5
        for _ in range(160):
            crowd.intents.distance[:] = dice.integers(0, 8, len(actors))
            actors[dice.integers(len(actors))].send(logic["Hit"]())
            world.tick()
            run.append(world.checksum())
        runs.append(run)
        assert len({actor.state("arms") for actor in actors}) == 4
    assert runs[0] == runs[1]
