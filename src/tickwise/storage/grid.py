"""The spatial index: a grid that repeats without end, and points sorted by its cells.

Since it repeats, a point that is far away costs no more cells, and a space that wraps is a whole
number of repeats. The grid follows from the points alone, so a save need not hold it. It decides
the order of `near`, and so a change to these rules changes what recordings verify.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.codegen.neighbours import FARTHEST_CELL

# Where a sample is taken, from 0 to 1. Multiples of the golden ratio follow no pattern of rows.
_SAMPLE = np.arange(64) * ((math.sqrt(5) - 1) / 2) % 1
_FEWEST_FOR_CELLS = 16
# Gaps span this many points of the sample, which evens out chance.
_GAP = 8
# A cell's sides, in mean spacings. Cells in a line are read together, so short ones cost nothing.
_LENGTH, _BREADTH = 0.5, 2.0
_JOINED = 16
_EXTENTS = (1e-90, 1e90)


class Grid(NamedTuple):
    """For each of three axes: a count that is a power of two, cells to a unit, where it wraps."""

    cells: tuple[int, ...]
    scales: tuple[float, ...]
    sizes: tuple[float, ...]

    @property
    def total(self) -> int:
        return math.prod(self.cells)

    def coarser(self) -> "Grid":
        """A grid with the same lines, and fewer cells in each."""
        joined = min(self.cells[0], _JOINED)
        cells, scale = self.cells[0] // joined, self.scales[0] / joined
        return Grid((cells, *self.cells[1:]), (scale, *self.scales[1:]), self.sizes)


def grid_for(points: NDArray[np.float64], wrap: Sequence[float]) -> Grid:
    """A grid with about one of these points to a cell, where they are crowded."""
    sizes = (*wrap, math.inf, math.inf, math.inf)[:3]
    cells, scales = [1, 1, 1], [0.0, 0.0, 0.0]
    if len(points) >= _FEWEST_FOR_CELLS and not np.isfinite(sample := _sample(points)).all():
        sample = _sample(points := points[np.isfinite(points).all(axis=1)])
    extents = _extents(sample) if len(points) >= _FEWEST_FOR_CELLS else []
    spread = {axis: min(extent, sizes[axis]) for axis, extent in enumerate(extents) if extent}
    spacing = 0.0
    while spread:
        spacing = _rounded((math.prod(spread.values()) / len(points)) ** (1 / len(spread)))
        thinnest = min(spread, key=spread.__getitem__)
        if spread[thinnest] >= spacing * _BREADTH:
            break
        del spread[thinnest]
    for axis, extent in spread.items():
        side, size = spacing * (_BREADTH if axis else _LENGTH), sizes[axis]
        # An extent is an estimate, and a grid that is too small lays two crowds over each other.
        cells[axis] = 1 << int(min(1.25 * extent, 0.7 * size) / side).bit_length()
        repeats = size / (cells[axis] * side)
        scales[axis] = cells[axis] * max(1, round(repeats)) / size if repeats < 1e15 else 1 / side
    return Grid(tuple(cells), tuple(scales), sizes)


def _sample(points: NDArray[np.float64]) -> NDArray[np.float64]:
    return points[(_SAMPLE * len(points)).astype(np.intp)] if len(points) else points


def _extents(sample: NDArray[np.float64]) -> list[float]:
    """How much of each axis the points fill, leaving out strays and the gaps between crowds."""
    extents = []
    for axis in sample.T.tolist():
        values = sorted({value for value in axis if abs(value) < _EXTENTS[1]})
        step = max(1, len(values) // _GAP)
        gaps = sorted([high - low for low, high in zip(values, values[step:], strict=False)])
        extent = gaps[len(gaps) // 2] * len(values) / step if gaps else 0.0
        extents.append(extent if extent > _EXTENTS[0] else 0.0)
    return extents


def _rounded(value: float) -> float:
    """To four bits, since the last bit of a power differs between machines."""
    fraction, exponent = math.frexp(value)
    return math.ldexp(round(fraction * 16), exponent - 4)


def place_by_cell(
    points: NDArray[np.float64], grid: Grid, places: NDArray[np.int32], starts: NDArray[np.int32]
) -> None:
    """`places` gets each point's place in order of cell, and `starts` each cell's first.

    A cell keeps its points in order, and those that are not finite come after the last cell.
    `backends/native/sorting.py` does the same.
    """
    keys = np.zeros(len(points), np.int64)
    is_finite = np.isfinite(points).all(axis=1)
    for axis in reversed(range(points.shape[1])):
        values = np.where(is_finite, points[:, axis], 0.0)
        if grid.sizes[axis] < math.inf:
            values %= grid.sizes[axis]
        with np.errstate(over="ignore"):
            numbers = np.floor(values * grid.scales[axis]).clip(-FARTHEST_CELL, FARTHEST_CELL)
        keys = keys * grid.cells[axis] + (numbers.astype(np.int64) & (grid.cells[axis] - 1))
    keys[~is_finite] = grid.total
    places[keys.argsort(kind="stable")] = np.arange(len(points))
    starts[0] = 0
    starts[1 : grid.total + 2] = np.bincount(keys, minlength=grid.total + 1).cumsum()


def copy_words(
    table: NDArray[np.int64],
    places: Any,
    ids: NDArray[np.int64],
    rows: NDArray[np.int64],
    sources: NDArray[np.int64],
) -> None:
    """Give each row the line at its place: its id, and then its words at `sources`, unless -1."""
    table[places, 0] = ids
    for word, source in enumerate(sources.tolist()):
        if source >= 0:
            table[places, word] = rows[:, source]
