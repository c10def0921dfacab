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


def held(
    layer: LayerLayout, paused: Sequence[Chain], active: Chain, kept: Collection[int]
) -> list[Chain]:
    """The `paused` paths that the layer can keep, preferring the newer, and then `active`."""
    paths = [active]
    for path in reversed(paused):
        if layer.pausing.can_hold([path, *paths], entered_on([path, *paths], kept)):
            paths.insert(0, path)
    return paths
