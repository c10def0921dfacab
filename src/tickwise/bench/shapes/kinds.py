"""One behaviour as a machine and as trees, with the same logic and the same states in each tick."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import tickwise as tw
from tickwise.bench.shapes.sentries import Place, signs

_MACHINE = """
tickwise: 1
intents: {sign: false}
layers:
  mind:
    states:
      Patrol:
        states:
          Walk: {logic: move, config: {speed: 0.125}}
          Look:
      Respond:
        states:
          Run: {logic: move, config: {speed: 0.5}}
          Search: {logic: move, config: {speed: -0.25}}
    transitions:
      - {from: Patrol.*, to: Run, when: sign}
      - {from: Walk, to: Look, after: 500ms}
      - {from: Look, to: Walk, after: 200ms}
      - {from: Run, to: Search, after: 200ms}
      - {from: Search, to: Walk, after: 250ms}
"""
_TREE = """
tickwise: 1
intents: {sign: false}
layers:
  mind:
    kind: tree
    states:
      Patrol:
        select: %(select)s
        states:
          Walk: {duration: 500ms, tasks: [{logic: go, config: {speed: 0.125}}]}
          Look: {duration: 200ms}
      Respond:
        select: %(select)s
        states:
          Run: {duration: 200ms, tasks: [{logic: go, config: {speed: 0.5}}]}
          Search: {duration: 250ms, tasks: [{logic: go, config: {speed: -0.25}}]}
    transitions:
      - {from: Patrol, to: Respond, when: sign}
"""
_ONWARD = """\
      - {from: [Walk, Run], to: next, on: succeeded}
      - {from: [Look, Search], to: Patrol, on: succeeded}
"""
# For Walk, Look, Run and Search: the speed, the length in ticks, and the state that follows.
_SPEEDS, _LENGTHS, _FOLLOWING = (0.125, 0.0, 0.5, -0.25), (30, 12, 12, 15), (1, 0, 3, 0)
_RUN = 2


@tw.state
def move(place: tw.Write[Place], speed: float) -> None:
    place.x += speed


@tw.task
def go(place: tw.Write[Place], speed: float) -> None:
    place.x += speed


class Form(NamedTuple):
    name: str
    asset: str

    def signs(self, count: int, tick: int) -> NDArray[np.bool_]:
        return signs(count, tick)

    def populate(self, world: tw.World, count: int) -> tw.Population:
        crowd = world.add(tw.loads(self.asset, logic=[move, go]))
        crowd.spawn_many(count)
        return crowd


FORMS = (
    Form("a machine", _MACHINE),
    Form("a tree with transitions", _TREE % {"select": "first"} + _ONWARD),
    Form("a tree of sequences", _TREE % {"select": "sequence"}),
)


def right_answer(count: int, ticks: int) -> list[float]:
    x, (state, spent) = np.zeros(count), np.zeros((2, count), np.intp)
    for tick in range(ticks):
        x += np.take(_SPEEDS, state)
        spent += 1
        responds, ends = signs(count, tick) & (state < _RUN), spent >= np.take(_LENGTHS, state)
        state = np.select([responds, ends], [_RUN, np.take(_FOLLOWING, state)], state)
        spent[responds | ends] = 0
    return list(x.tolist())
