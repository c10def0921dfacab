"""Finds the nearest situation from which the goal can no longer be reached."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.lookup import span_of
from tickwise.compiler.tables import LayerTable
from tickwise.exploration.jumps import Jump
from tickwise.exploration.letters import spread
from tickwise.exploration.question import Goal
from tickwise.layout.row import Layout

# Below this many situations at a time, a loop is quicker than NumPy.
_FEW = 32


def distinct(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Sorts them in place. `np.unique` hashes them, which takes several times as long."""
    numbers.sort()
    is_new = np.ones(len(numbers), np.bool_)
    np.not_equal(numbers[1:], numbers[:-1], out=is_new[1:])
    return numbers[is_new]


def liveness(
    seeds: NDArray[np.bool_],
    edges: NDArray[np.int64],
    jumps: Sequence[Jump],
    is_won: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    """For each situation, whether it leads to a seed. An edge is `result << 32 | source`."""
    edges.sort()
    bounds = edges.searchsorted(np.arange(len(seeds) + 1) << 32)
    edges &= 0xFFFFFFFF
    is_live, fresh = seeds.copy(), np.flatnonzero(seeds)
    while True:
        _spread_back(is_live, fresh, bounds, edges)
        found = [np.zeros(0, np.int64)]
        for jump in reversed(jumps):
            levels, order = jump.liveness(is_live, is_won)
            found.append(jump.starts[levels[order[0]] & ~is_live[jump.starts]])
        if not len(fresh := np.concatenate(found)):
            return is_live
        is_live[fresh] = True


def _spread_back(
    is_live: NDArray[np.bool_],
    fresh: NDArray[np.int64],
    bounds: NDArray[np.int64],
    sources: NDArray[np.int64],
) -> None:
    live, starts, before = is_live.data, bounds.data, sources.data
    while len(fresh):
        waiting = fresh.tolist() if len(fresh) < _FEW else []
        while 0 < len(waiting) < _FEW:
            result = waiting.pop()
            for source in before[starts[result] : starts[result + 1]]:
                if not live[source]:
                    live[source] = True
                    waiting.append(source)
        fresh = np.array(waiting, np.int64) if len(fresh) < _FEW else fresh
        found = sources[spread(bounds[fresh], bounds[fresh + 1] - bounds[fresh])]
        fresh = distinct(found[~is_live[found]])
        is_live[fresh] = True


def has_way(rows: NDArray[np.uint8], goals: Sequence[Goal], layout: Layout) -> NDArray[np.bool_]:
    """False where no chain of a machine's transitions leads to a goal, whatever they demand."""
    found = np.zeros(len(rows), np.bool_)
    for goal in goals:
        layer = layout.layers[goal.layer]
        if layer.table.kind != "machine":
            return np.ones(len(rows), np.bool_)
        found |= np.isin(layer.state.column(rows), _leaves_with_way(layer.table, goal.state))
    return found


def _leaves_with_way(table: LayerTable, goal: int) -> list[int]:
    rows = [row for row in table.transitions if row.enabled]
    found = {*span_of(table, goal), *(at for r in rows if not r.has_target for at in r.sources)}
    while more := {at for row in rows if row.target in found for at in row.sources} - found:
        found |= more
    return list(found)
