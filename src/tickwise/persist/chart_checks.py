"""Refuses saved rows in which a chart could not be."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import ROOT
from tickwise.layout.chart import (
    DEFERRED,
    DELAYED,
    NO_STATE,
    NOT_BEGUN,
    SOME_WAIT,
    WAITING,
)
from tickwise.layout.schema import LayerSchema, alike


def check_chart(layer: LayerSchema, rows: NDArray[np.uint8], stopped: NDArray[np.bool_]) -> None:
    """Raises ValueError."""
    assert layer.chart
    regions = [[place.column(rows) for place in region] for region in layer.regions]
    waiting = layer.values[WAITING].column(rows)
    for chosen in alike([stopped, waiting, *(column for region in regions for column in region)]):
        first = chosen[0]
        ends, entering = ([int(region[at][first]) for region in regions] for at in (0, 1))
        is_sound = _can_be_active(layer, ROOT, ends) or (stopped[first] and set(ends) == {NO_STATE})
        if not is_sound or not _can_wait(layer, ends, entering, int(waiting[first])):
            raise ValueError(f"layer {layer.name} cannot be in these states at once")
    for index in filter(layer.is_history, range(len(layer.states))):
        columns = [place.column(rows) for place in layer.remembered_by(index)]
        for chosen in alike(columns):
            if not _can_remember(layer, index, [int(column[chosen[0]]) for column in columns]):
                raise ValueError(f"history {layer.states[index].path} cannot remember this")
    for key in (key for key in (DEFERRED, DELAYED[0]) if key in layer.values):
        queue = layer.values[key].column(rows)
        has_gap = ((queue[:, :-1] == 0) & (queue[:, 1:] != 0)).any()
        if has_gap or queue.min() < 0 or queue.max() >= len(layer.chart.triggers):
            raise ValueError(f'layer {layer.name} cannot have this "{key}"')
    if DELAYED[1] in layer.values:
        ids = layer.values[DELAYED[1]].column(rows)
        if ids.min() < -1 or ids.max() >= len(layer.chart.ids):
            raise ValueError(f'layer {layer.name} cannot have this "{DELAYED[1]}"')


def _can_be_active(layer: LayerSchema, above: int, ends: Sequence[int]) -> bool:
    """`ends` are for the region of `above` and then for each region below it."""
    assert layer.chart
    kinds, heads = layer.chart.kinds, layer.heads_below(above)
    if len(ends) != len(heads) + 1 or not all(NO_STATE <= end < len(kinds) for end in ends):
        return False
    for head, end in zip([None, *heads], ends, strict=True):
        chain = layer.chain(end)
        inner = [at for at in chain if at in heads]
        if chain and (
            inner[-1:] != ([] if head is None else [head]) or above not in (ROOT, *chain)
        ):
            return False
    active = {at for end in ends for at in layer.chain(end)}
    children = Counter(layer.states[at].parent for at in active)
    parents = {state.parent for state in layer.states}
    return (
        ends[0] != NO_STATE
        and not any(map(layer.is_history, active))
        and all(kinds[end] == "parallel" or end not in parents for end in ends if end != NO_STATE)
        and all(n == 1 or (at != ROOT and kinds[at] == "parallel") for at, n in children.items())
        and all(
            at in active or at in layer.chart.disabled
            for at in heads
            if layer.states[at].parent in active
        )
        and all(layer.states[at].parent in ends for at in heads if at in active)
    )


def _can_wait(layer: LayerSchema, ends: list[int], entering: list[int], waiting: int) -> bool:
    if not 0 <= waiting <= NOT_BEGUN or (any(entering) and waiting < SOME_WAIT):
        return False
    for head, end, depth in zip([ROOT, *layer.heads], ends, entering, strict=True):
        top = max(len(layer.chain(head)), 1)
        must_wait = waiting == NOT_BEGUN
        if head != ROOT and end != NO_STATE:
            must_wait |= entering[ends.index(layer.states[head].parent)] > 0
        if depth and not top <= depth <= len(layer.chain(end)):
            return False
        if end != NO_STATE and must_wait and depth != top:
            return False
    return True


def _can_remember(layer: LayerSchema, history: int, ends: list[int]) -> bool:
    assert layer.chart
    parent, kinds = layer.states[history].parent, layer.chart.kinds
    if set(ends) == {NO_STATE}:
        return True
    if parent == ROOT or kinds[history] == "deep":
        return parent != ROOT and _can_be_active(layer, parent, ends)
    if kinds[parent] == "parallel":
        return ends == [parent]
    children = [at for at, state in enumerate(layer.states) if state.parent == parent]
    return ends[0] in children and not layer.is_history(ends[0])
