"""The functions of `storage/grid.py` that go over every point, as machine code.

Indexes are unsigned, which spares each of them Numba's test for counting from the end.
"""

import math
from functools import cache
from typing import Any

from numba import njit, types, uint64

from tickwise.backends.native.kernels import own_kernel
from tickwise.codegen.neighbours import FARTHEST_CELL

_POINTS, _TABLE, _INDEXES = types.float64[:, :], types.float64[:, ::1], types.int32[::1]
_COUNTS, _LENGTHS = types.UniTuple(types.int64, 3), types.UniTuple(types.float64, 3)
_PIECE = 64


def order_by_cell(points: Any, grid: Any, order: Any, places: Any, starts: Any) -> None:
    _sorter()(points, *grid, order, places, starts)


def copy_words(table: Any, ids: Any, rows: Any, sources: Any) -> None:
    _copier()(table, ids, rows, sources)


def take_lines(table: Any, order: Any, records: Any) -> None:
    _taker()(table, order, records)


@cache
def _sorter() -> Any:
    return own_kernel(_counting_sort, (_POINTS, _COUNTS, _LENGTHS, _LENGTHS, *[_INDEXES] * 3))


@cache
def _copier() -> Any:
    return own_kernel(_copy_words, (types.int64[:, ::1], types.int64[::1]) * 2)


@cache
def _taker() -> Any:
    return own_kernel(_take_lines, (_TABLE, _INDEXES, _TABLE))


@njit(inline="always")  # type: ignore[untyped-decorator]
def _cell(value: float, cells: int, scale: float, size: float) -> int:
    """Negative for a value that is not finite."""
    scaled = value * scale
    if not ((abs(scaled) < FARTHEST_CELL) & ((size == math.inf) | ((value >= 0) & (value < size)))):
        if not abs(value) < math.inf:
            return -1
        scaled = (value % size if size < math.inf else value) * scale
        scaled = max(-FARTHEST_CELL, min(scaled, FARTHEST_CELL))
    return math.floor(scaled) & (cells - 1)


def _counting_sort(
    points: Any, cells: Any, scales: Any, sizes: Any, order: Any, places: Any, starts: Any
) -> None:
    count, total, has_depth = len(points), cells[0] * cells[1] * cells[2], points.shape[1] > 2
    starts[: total + 2] = 0
    for line in range(uint64(count)):
        x = _cell(points[line, 0], cells[0], scales[0], sizes[0])
        y = _cell(points[line, 1], cells[1], scales[1], sizes[1])
        z = _cell(points[line, 2], cells[2], scales[2], sizes[2]) if has_depth else 0
        places[line] = total if x | y | z < 0 else (z * cells[1] + y) * cells[0] + x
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
        place = starts[own] - 1
        starts[own] = places[last] = place
    for line in range(uint64(count)):
        order[uint64(places[line])] = line


def _copy_words(table: Any, ids: Any, rows: Any, sources: Any) -> None:
    # A piece of the rows stays in the cache while each of its words is taken.
    for start in range(0, len(table), _PIECE):
        first, stop = uint64(start), uint64(min(start + _PIECE, len(table)))
        for line in range(first, stop):
            table[line, 0] = ids[line]
        for word in range(uint64(len(sources))):
            if sources[word] >= 0:
                source = uint64(sources[word])
                for line in range(first, stop):
                    table[line, word] = rows[line, source]


def _take_lines(table: Any, order: Any, records: Any) -> None:
    width = uint64(table.shape[1])
    for place in range(uint64(len(table))):
        line = uint64(order[place])
        # No line is shorter, and a loop as short as most lines would cost more than their words.
        records[place, 0], records[place, 1] = table[line, 0], table[line, 1]
        records[place, 2] = table[line, 2]
        for word in range(uint64(3), width):
            records[place, word] = table[line, word]
