"""Tells, a column at a time, in which rows the script of a machine's leaf has anything to do."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tickwise.backends.numpy.columns import Column, folded
from tickwise.catalog.scripts.outline import CLOCK
from tickwise.catalog.specs import Need
from tickwise.compiler.tables import COMPLETED, StateRow
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout


def clock_of(layer: LayerLayout, leaf: StateRow) -> Cell | None:
    """That of its script, if it has one."""
    is_leaf = layer.table.kind == "machine" and not leaf.children
    logic = leaf.logic.logic if leaf.logic and is_leaf else None
    return layer.script_cell(leaf.index, logic.name, CLOCK) if logic and logic.script else None


def waits_for_its_script(layer: LayerLayout, leaf: StateRow) -> bool:
    """Whether it has an `on: completed` that nothing but its script's return can meet."""
    is_set = bool(leaf.progress_setters) and not any(
        u.logic.takes(Need.PROGRESS) for u in leaf.uses
    )
    return is_set and any(
        COMPLETED in layer.table.transitions[at].windows for at in leaf.transitions
    )


def is_due(layer: LayerLayout) -> Column | None:
    """Whether the leaf's script will be called in this tick."""
    clocks = ((leaf, clock_of(layer, leaf)) for leaf in layer.table.states)
    return _by_leaf(layer, clocks, lambda columns, clock: columns["time"] >= clock)


def has_completed(layer: LayerLayout) -> Column | None:
    leaves = (leaf for leaf in layer.table.states if waits_for_its_script(layer, leaf))
    cells = ((leaf, layer.cell(leaf.index, "progress")) for leaf in leaves)
    return _by_leaf(layer, cells, lambda _, progress: progress >= 1.0)


def _by_leaf(
    layer: LayerLayout,
    cells: Iterable[tuple[StateRow, Cell | None]],
    test: Callable[[Any, Any], Any],
) -> Column | None:
    """Tests each row's cell for its leaf. Most leaves share one, so there are few to read."""
    users: dict[str, Any] = defaultdict(lambda: np.zeros(len(layer.table.states), np.bool_))
    for leaf, cell in cells:
        if cell:
            users[cell.name][leaf.index] = True

    def column(name: str) -> Column:
        mask = users[name]
        if all(mask[state.index] for state in layer.table.states if not state.children):
            return lambda columns: test(columns, columns.records[name])
        return lambda columns: test(columns, columns.records[name]) & mask.take(columns["leaf"])

    return folded(operator.or_, *map(column, users)) if users else None
