"""The functions of `storage/grid.py` that go over every point, as machine code.

Indexes are unsigned, which spares each of them Numba's test for counting from the end.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numba import njit, types, uint64

from tickwise.backends.native.hints import fetch_line
from tickwise.backends.native.kernels import own_kernel
from tickwise.codegen.neighbours import FARTHEST_CELL

_POINTS, _INDEXES = types.float64[:, :], types.int32[::1]
_WORDS, _TABLE = types.int64[::1], types.int64[:, ::1]
_COUNTS, _LENGTHS = types.UniTuple(types.int64, 3), types.UniTuple(types.float64, 3)
_LINES_AHEAD = 24


def load() -> None:
    """Compile now, so that no tick has to."""
    for kernel in (_sorter, _copier):
        kernel()


def place_by_cell(points: Any, grid: Any, places: Any, starts: Any) -> None:
    _sorter()(points, *grid, places, starts)


def copy_words(table: Any, places: Any, ids: Any, rows: Any, sources: Any) -> None:
    _copier()(table, places, np.require(ids, requirements=("C", "A")), rows, sources)


@cache
def _sorter() -> Any:
    return own_kernel(_counting_sort, (_POINTS, _COUNTS, _LENGTHS, _LENGTHS, _INDEXES, _INDEXES))


@cache
def _copier() -> Any:
    return own_kernel(_copy_words, (_TABLE, _INDEXES, _WORDS, _TABLE, _WORDS))


@njit(inline="always")  # type: ignore[untyped-decorator]
def _cell(value: float, cells: int, scale: float, size: float) -> int:
    if size < math.inf and not 0.0 <= value < size:
        value %= size
    return math.floor(max(-FARTHEST_CELL, min(value * scale, FARTHEST_CELL))) & (cells - 1)


@njit(inline="always")  # type: ignore[untyped-decorator]
def _plain_range(scale: float, size: float) -> tuple[float, float]:
    """The values that need neither wrapping nor clamping."""
    far = 0.5 * FARTHEST_CELL / max(scale, 1.0)
    return -far if size == math.inf else 0.0, min(size, far)


def _counting_sort(
    points: Any, cells: Any, scales: Any, sizes: Any, places: Any, starts: Any
) -> None:
    count, has_depth = len(points), points.shape[1] > 2
    (wide, tall, deep), total = cells, cells[0] * cells[1] * cells[2]
    left, right = _plain_range(scales[0], sizes[0])
    low, high = _plain_range(scales[1], sizes[1])
    starts[: total + 2] = 0
    for line in range(uint64(count)):
        x, y, z = points[line, 0], points[line, 1], points[line, 2] if has_depth else 0.0
        layer = _cell(z, deep, scales[2], sizes[2]) * tall if has_depth else 0
        if not abs(z) < math.inf:
            key = total
        elif left <= x < right and low <= y < high:
            key = (layer + (math.floor(y * scales[1]) & (tall - 1))) * wide
            key += math.floor(x * scales[0]) & (wide - 1)
        elif abs(x) < math.inf and abs(y) < math.inf:
            key = (layer + _cell(y, tall, scales[1], sizes[1])) * wide
            key += _cell(x, wide, scales[0], sizes[0])
        else:
            key = total
        places[line] = key
    # The loops that jump about in memory are short, so that many reads are under way at once.
    for line in range(uint64(count)):
        starts[uint64(places[line])] += 1
    end = 0
    for cell in range(uint64(total + 2)):
        end += starts[cell]
        starts[cell] = end
    for back in range(count):
        last = uint64(count - 1 - back)
        own = uint64(places[last])
        starts[own] = places[last] = starts[own] - 1


def _copy_words(table: Any, places: Any, ids: Any, rows: Any, sources: Any) -> None:
    width, x, y = uint64(table.shape[1]), uint64(sources[1]), uint64(sources[2])
    count = uint64(len(places))
    for line in range(count):
        fetch_line(table, places[min(line + uint64(_LINES_AHEAD), count - uint64(1))])
        place = uint64(places[line])
        # No line is shorter, and a loop as short as most lines would cost more than their words.
        table[place, 0], table[place, 1], table[place, 2] = ids[line], rows[line, x], rows[line, y]
        for word in range(uint64(3), width):
            if sources[word] >= 0:
                table[place, word] = rows[line, uint64(sources[word])]
