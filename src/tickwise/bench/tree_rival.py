# mypy: disable-error-code="misc"
"""The villager of `tree` in py_trees: a priority selector over guarded sequences.

It is spared what it can be: behaviours share a plain object rather than the blackboard, and the
root is ticked directly, with no `BehaviourTree` or visitors.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from py_trees.behaviour import Behaviour
from py_trees.behaviours import Running
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from tickwise.bench.tree_workload import BITE, NEAR, SEEN, Answer


@dataclass(slots=True)
class Villager:
    wolf: float = 100.0
    x: float = 0.0
    energy: int = 90
    tired: bool = False
    blows: int = 0


class Check(Behaviour):
    def __init__(self, name: str, holds: Callable[[], bool]) -> None:
        super().__init__(name)
        self.holds = holds

    def update(self) -> Status:
        return Status.SUCCESS if self.holds() else Status.FAILURE


class Action(Behaviour):
    def __init__(self, name: str, body: Villager) -> None:
        super().__init__(name)
        self.body = body


class Pause(Behaviour):
    def __init__(self, name: str, ticks: int) -> None:
        super().__init__(name)
        self.ticks = ticks

    def initialise(self) -> None:
        self.waited = 0

    def update(self) -> Status:
        self.waited += 1
        return Status.SUCCESS if self.waited > self.ticks else Status.RUNNING


class Walk(Action):
    """A sequence starts its next child at once, so only a last child succeeds as it arrives."""

    def __init__(self, name: str, body: Villager, to: float, is_last: bool = False) -> None:
        super().__init__(name, body)
        self.to, self.is_last = to, is_last

    def initialise(self) -> None:
        self.has_arrived = False

    def update(self) -> Status:
        if self.has_arrived:
            return Status.SUCCESS
        body = self.body
        body.x += min(max(self.to - body.x, -0.125), 0.125)
        body.energy -= 1
        if body.energy <= 0:
            body.tired = True
        self.has_arrived = body.x == self.to
        return Status.SUCCESS if self.has_arrived and self.is_last else Status.RUNNING


class Sit(Action):
    def update(self) -> Status:
        self.body.energy += 3
        if self.body.energy >= 90:
            self.body.tired = False
        return Status.RUNNING


class Flee(Action):
    def update(self) -> Status:
        self.body.x -= 0.25
        return Status.RUNNING


class Strike(Action):
    def update(self) -> Status:
        self.body.blows += 1
        return Status.SUCCESS


def _mode(name: str, holds: Callable[[], bool], *steps: Behaviour) -> Behaviour:
    """The condition is looked at in every tick, while the steps keep their place."""
    work = steps[0] if len(steps) == 1 else Sequence(f"{name} steps", True, steps)
    return Sequence(name, False, [Check(f"{name}?", holds), work])


def _tree(body: Villager) -> Behaviour:
    patrol = [Walk("Out", body, 6.0), Pause("Look", 20), Walk("Back", body, 0.0, is_last=True)]
    modes = [
        _mode("Disabled", lambda: body.wolf < BITE, Running("Lie")),
        _mode("Combat", lambda: body.wolf < NEAR, Pause("WindUp", 8), Strike("Strike", body)),
        _mode("Alert", lambda: body.wolf < SEEN, Pause("Startle", 10), Flee("Flee", body)),
        _mode("Idle", lambda: body.tired, Walk("Approach", body, 2.0), Sit("Sit", body)),
        Sequence("Patrol", True, patrol),
    ]
    return Selector("Villager", False, modes)


class Crowd:
    def __init__(self, count: int) -> None:
        self.bodies = [Villager() for _ in range(count)]
        self.trees = [_tree(body) for body in self.bodies]

    def show(self, sights: Iterable[float]) -> None:
        for body, wolf in zip(self.bodies, sights, strict=True):
            body.wolf = float(wolf)

    def tick(self) -> None:
        for tree in self.trees:
            tree.tick_once()

    def answer(self) -> Answer:
        return [(body.x, body.energy, body.blows) for body in self.bodies]
