"""`storage.grid.sort_by_cell` as machine code: a counting sort."""

import math
from functools import cache
from typing import Any

from numba import njit, types

from tickwise.backends.native.kernels import own_kernel
from tickwise.codegen.neighbours import FARTHEST_CELL

_TABLE, _INDEXES = types.float64[:, ::1], types.int32[::1]
_COUNTS, _LENGTHS = types.UniTuple(types.int64, 3), types.UniTuple(types.float64, 3)
_SIGNATURE = (_TABLE, types.int64, _COUNTS, _LENGTHS, _LENGTHS, _TABLE, _INDEXES, _INDEXES)


def sort_by_cell(table: Any, dimensions: int, grid: Any, *results: Any) -> None:
    _kernel()(table, dimensions, *grid, *results)


@cache
def _kernel() -> Any:
    return own_kernel(_counting_sort, _SIGNATURE)


@njit(inline="always")  # type: ignore[untyped-decorator]
def _cell(value: float, cells: int, scale: float, size: float) -> int:
    if size < math.inf and not 0.0 <= value < size:
        value %= size
    return math.floor(max(-FARTHEST_CELL, min(value * scale, FARTHEST_CELL))) & (cells - 1)


def _counting_sort(
    table: Any,
    dimensions: int,
    cells: Any,
    scales: Any,
    sizes: Any,
    records: Any,
    places: Any,
    starts: Any,
) -> None:
    (count, width), total = table.shape, cells[0] * cells[1] * cells[2]
    for key in range(total + 2):
        starts[key] = 0
    for line in range(count):
        x, y, z = table[line, 1], table[line, 2], table[line, 3] if dimensions > 2 else 0.0
        key = total
        if abs(x) < math.inf and abs(y) < math.inf and abs(z) < math.inf:
            key = _cell(z, cells[2], scales[2], sizes[2]) if dimensions > 2 else 0
            key = key * cells[1] + _cell(y, cells[1], scales[1], sizes[1])
            key = key * cells[0] + _cell(x, cells[0], scales[0], sizes[0])
        places[line] = key
    # The loops that jump about in memory are short, so that many reads are under way at once.
    for line in range(count):
        starts[places[line]] += 1
    for key in range(total + 1):
        starts[key + 1] += starts[key]
    for line in range(count - 1, -1, -1):
        key = places[line]
        starts[key] -= 1
        places[line] = starts[key]
    for line in range(count):
        place = places[line]
        for word in range(width):
            records[place, word] = table[line, word]
