"""Seeing other actors by looking at every one, and cases in which actors do."""

import math
from types import SimpleNamespace

from tests.oracle.timed_graphs import below
from tickwise import RuleError, Vec2


class Others:
    """`began` has everyone's values as the tick began, by id."""

    def __init__(self, began, me, spec):
        self.sizes, self.position = spec.wrap, spec.position
        self.items = {
            actor: SimpleNamespace(id=actor, **{f.name: values[f.name] for f in spec.fields})
            for actor, values in began.items()
            if actor != me
        }

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        return iter(self.items.values())

    def __contains__(self, actor):
        return actor in self.items

    def __getitem__(self, actor):
        return of_actor(self.items, actor)

    def offset(self, start, end):
        return Vec2(*map(math.remainder, end - start, self.sizes))

    def distance(self, point, other):
        return self.offset(point, getattr(other, self.position)).length()

    def near(self, point, radius):
        return [other for other in self if self.distance(point, other) <= radius]

    def nearest(self, point, radius):
        found = ((self.distance(point, other), other.id) for other in self.near(point, radius))
        return min(found, default=(0, 0))[1]


def of_actor(by_id, actor):
    if actor not in by_id:
        raise RuleError("it is gone")
    return by_id[actor]


# Positions stay on quarters, where every distance is worked out exactly.
STATEMENTS = [
    "spot += (a * 0.75, 0.25)",
    "spot -= (2.5, a)",
    "spot = mate.spot if alive(mate) else spot",
]
CONDITIONS = [
    "alive(mate)",
    "not alive(mate) or mate.spot.x > spot.x",
    "alive(mate) and mate.a > a",
    "alive(mate) and alive(mate.mate) and mate.mate.crowd != crowd",
    "mate.crowd % 2 == 0",
    "is_crowded(reach=1.25)",
    "crowd % 3 == 1",
]


def add_others(case, graphs):
    """Only layer 0 writes the context that is added."""
    maybe, pick = graphs.maybe, graphs.pick
    for number, layer in enumerate(case["asset"]["layers"].values()):
        if number == 0:
            layer["evaluators"] = [*layer.get("evaluators", ()), "look_around"]
            for _, state, _ in below(layer):
                if "link" not in state and maybe(0.8):
                    state[pick("on_update", "on_update", "on_exit")] = pick(*STATEMENTS)
        for transition in layer["transitions"]:
            if maybe(0.4):
                transition["when"] = pick(*CONDITIONS)
    return case
