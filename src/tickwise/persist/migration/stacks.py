"""Decides which of an actor's paused paths an edited layer can keep."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.pausing import common_depth
from tickwise.layout.layer import LayerLayout
from tickwise.layout.schema import LayerSchema

Chain = Sequence[int]


def can_hold(rows: NDArray[np.uint8], layer: LayerLayout, schema: LayerSchema) -> bool:
    """Whether the layer, with the transitions that it has now, can have these rows' stacks."""
    for group in schema.groups(rows) if layer.paused else ():
        paths = [*(path.states for path in group.paused), group.active]
        if not layer.pausing.can_hold(paths, schema.values_in(group)):
            return False
    return True


def entered_on(paths: Sequence[Chain], kept: Collection[int]) -> set[int]:
    """What counts as entered: the states `kept`, those above them, and those that paths share."""
    entered = {
        at for path in paths for n, each in enumerate(path) if each in kept for at in path[: n + 1]
    }
    return entered.union(*(one[: common_depth(one, other)] for one, other in pairwise(paths)))


def without_interruptions(
    paths: Sequence[Chain], restarted: set[int]
) -> tuple[list[Chain], list[Chain]]:
    """The paths that stay, and those that end because they share a `restarted` state.

    Nothing stays paused inside a state that is entered anew. The oldest path is the one to go on
    with, since an interruption would have nothing left to pop.
    """
    staying: list[Chain] = []
    ended: list[Chain] = []
    for path in paths:
        is_inside = any(restarted.intersection(path, older) for older in staying)
        (ended if is_inside else staying).append(path)
    return staying, ended


def held(
    layer: LayerLayout, paused: Sequence[Chain], active: Chain, kept: Collection[int]
) -> list[Chain]:
    """The `paused` paths that the layer can keep, preferring the newer, and then `active`."""
    paths = [active]
    for path in reversed(paused):
        if layer.pausing.can_hold([path, *paths], entered_on([path, *paths], kept)):
            paths.insert(0, path)
    return paths
