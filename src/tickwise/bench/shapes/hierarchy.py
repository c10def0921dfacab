"""A binary hierarchy six deep, whose 63 states all have enter, update and exit logic.

State `n` has the children `2n` and `2n + 1`, so the leaves are 32 to 63.
"""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tickwise as tw

TITLE = "A hierarchy six deep that switches in one tick of ten"
_LEAVES = range(32, 64)
_NEXT = {leaf: 32 + (leaf * 5 + 3) % 32 for leaf in _LEAVES}
_PATHS = {leaf: tuple(leaf >> shift for shift in range(5, -1, -1)) for leaf in _LEAVES}
_DT = 1 / 60


class Tally(tw.Context):
    x: float = 0.0


@tw.state
class Level:
    weight: float = 1.0

    def enter(self, tally: tw.Write[Tally]) -> None:
        tally.x += self.weight

    def update(self, tally: tw.Write[Tally], tick: tw.Tick) -> None:
        tally.x += self.weight * tick.dt

    def exit(self, tally: tw.Write[Tally]) -> None:
        tally.x -= self.weight / 2


def signs(count: int, tick: int) -> NDArray[np.bool_]:
    """Which actors are told to move on."""
    return np.random.default_rng(tick).random(count) < 0.1


def populate(world: tw.World, count: int) -> tw.Population:
    def state(number: int) -> dict[str, Any]:
        below = () if number in _LEAVES else (2 * number, 2 * number + 1)
        children = {"states": {f"N{child}": state(child) for child in below}} if below else {}
        return {"logic": "Level", "config": {"weight": number}, **children}

    layer = {
        "switch": "same_tick",
        "states": {"N1": state(1)},
        "transitions": [{"from": f"N{a}", "to": f"N{b}", "when": "sign"} for a, b in _NEXT.items()],
    }
    asset = {"tickwise": 1, "intents": {"sign": False}, "layers": {"main": layer}}
    crowd = world.add(tw.loads(json.dumps(asset), logic=[Level]))
    crowd.spawn_many(count)
    return crowd


class Climber:
    __slots__ = ("leaf", "x")

    def __init__(self) -> None:
        self.leaf = _LEAVES[0]
        self.x = float(sum(_PATHS[self.leaf]))


def by_hand(count: int) -> list[Climber]:
    return [Climber() for _ in range(count)]


def tick_by_hand(actors: list[Climber], given: list[bool]) -> None:
    for actor, sign in zip(actors, given, strict=True):
        x, leaf = actor.x, actor.leaf
        path = _PATHS[leaf]
        for weight in path:
            x += weight * _DT
        if sign:
            actor.leaf = target = _NEXT[leaf]
            keep = 6 - (leaf ^ target).bit_length()
            for weight in path[: keep - 1 : -1]:
                x -= weight / 2
            for weight in _PATHS[target][keep:]:
                x += weight
        actor.x = x
