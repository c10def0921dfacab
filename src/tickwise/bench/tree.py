"""One villager as a tree layer and as a py_trees tree, given the same days to live through.

A tree layer acts and then chooses, where a behaviour tree chooses and then acts. So py_trees is
shown each sight one tick later, and from there on the two must agree to the bit.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import tickwise as tw
from tickwise.bench import frame
from tickwise.bench.tree_workload import BITE, NEAR, SEEN, Answer

TICKS = 400
# How many different days there are; a larger crowd repeats them. Crowds are sized so that every
# contender's tick is about as long, and so as likely to be interrupted on a busy machine.
DAYS = 10

ASSET = f"""
tickwise: 1
name: Villager
intents: {{wolf: 100.0}}
layers:
  mind:
    kind: tree
    states:
      Disabled: {{require: wolf < {BITE}}}
      Combat:
        require: wolf < {NEAR}
        states:
          WindUp: {{tasks: [{{logic: pause, config: {{ticks: 8}}}}]}}
          Strike: {{tasks: [strike]}}
      Alert:
        require: wolf < {SEEN}
        states:
          Startle: {{tasks: [{{logic: pause, config: {{ticks: 10}}}}]}}
          Flee: {{tasks: [flee]}}
      Idle:
        require: tired
        states:
          Approach: {{tasks: [{{logic: walk, config: {{to: 2.0}}}}]}}
          Sit: {{tasks: [sit]}}
      Patrol:
        states:
          Out: {{tasks: [{{logic: walk, config: {{to: 6.0}}}}]}}
          Look: {{tasks: [{{logic: pause, config: {{ticks: 20}}}}]}}
          Back: {{tasks: [{{logic: walk, config: {{to: 0.0}}}}]}}
    transitions:
      - {{from: any, to: Disabled, when: wolf < {BITE}}}
      - {{from: any, to: Combat, when: {BITE} <= wolf < {NEAR}}}
      - {{from: any, to: Alert, when: {NEAR} <= wolf < {SEEN}}}
      - {{from: any, to: Idle, when: wolf >= {SEEN} and tired}}
      - {{from: any, to: Patrol, when: wolf >= {SEEN} and not tired}}
      - {{from: [WindUp, Startle, Approach, Out, Look], to: next, on: succeeded}}
      - {{from: Strike, to: WindUp, on: succeeded}}
      - {{from: Back, to: Out, on: succeeded}}
"""


class Body(tw.Context):
    x: float = 0.0
    energy: int = 90
    tired: bool = False
    blows: int = 0


class Waited(tw.Memory):
    ticks: int = 0


@tw.task
def pause(waited: Waited, ticks: int) -> tw.Result | None:
    waited.ticks += 1
    return tw.SUCCEEDED if waited.ticks >= ticks else None


@tw.task
def walk(body: tw.Write[Body], to: float) -> tw.Result | None:
    body.x += min(max(to - body.x, -0.125), 0.125)
    body.energy -= 1
    if body.energy <= 0:
        body.tired = True
    return tw.SUCCEEDED if body.x == to else None


@tw.task
def sit(body: tw.Write[Body]) -> None:
    body.energy += 3
    if body.energy >= 90:
        body.tired = False


@tw.task
def flee(body: tw.Write[Body]) -> None:
    body.x -= 0.25


@tw.task
def strike(body: tw.Write[Body]) -> tw.Result:
    body.blows += 1
    return tw.SUCCEEDED


def sights(count: int) -> NDArray[np.float64]:
    """How far off each villager's wolf is in each tick. It comes and goes, nearer to some."""
    day = np.arange(count) % DAYS
    phase = (np.arange(TICKS)[:, None] + day * 37) % 360
    return np.asarray(np.abs(phase - 180) / 4 + day % 5, np.float64)


def run(quick: bool) -> Iterator[frame.Table]:
    from_tickwise = [
        frame.Contender(f"Tickwise, {engine}{note}", partial(_tickwise, engine, count, history))
        for engine, count in _CROWDS
        for history, note in ((0, ""), (120, ", 120 ticks of history"))
    ]
    contenders = [frame.Contender("py_trees", _py_trees), *from_tickwise]
    yield frame.race("One tick of one villager", contenders, 1 if quick else 5)


_CROWDS: tuple[tuple[Literal["python", "native"], int], ...] = (("python", 200), ("native", 20_000))


def villagers(engine: Literal["python", "native"], count: int, history: int) -> tw.Population:
    graph = tw.loads(ASSET, logic=[Body, pause, walk, sit, flee, strike])
    crowd = tw.World(engine=engine, history=history).add(graph)
    crowd.spawn_many(count)
    return crowd


def answer_of(crowd: tw.Population) -> Answer:
    body = crowd.context
    return list(zip(body.x.tolist(), body.energy.tolist(), body.blows.tolist(), strict=True))


def _tickwise(engine: Literal["python", "native"], count: int, history: int) -> frame.Trial:
    if engine == "native":
        import numba  # noqa: F401
    crowd, script = villagers(engine, count, history), sights(count)

    def show(tick: int) -> None:
        crowd.intents.wolf[:] = script[tick]

    return _trial(lambda _: crowd.world.tick(), count, show, partial(answer_of, crowd))


def _py_trees() -> frame.Trial:
    from tickwise.bench.tree_rival import Crowd

    crowd, script = Crowd(DAYS), sights(DAYS)
    return _trial(
        lambda _: crowd.tick(),
        DAYS,
        lambda tick: crowd.show(script[max(tick - 1, 0)]),
        crowd.answer,
    )


def _trial(
    step: Callable[[int], None],
    count: int,
    show: Callable[[int], None],
    answer: Callable[[], Answer],
) -> frame.Trial:
    def verify() -> None:
        for number, found in enumerate(answer()):
            frame.expect(found, _right_answer()[number % DAYS], f"villager {number}")

    return frame.Trial(step, TICKS, count, show, verify)


@cache
def _right_answer() -> tuple[tuple[float, int, int], ...]:
    """What the Python engine makes of each day. Every contender has to match it."""
    crowd = villagers("python", DAYS, 0)
    for sight in sights(DAYS):
        crowd.intents.wolf[:] = sight
        crowd.world.tick()
    return tuple(answer_of(crowd))
