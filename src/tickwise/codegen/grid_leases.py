"""The methods of a lease on the cells of a grid, in the subset that both engines run.

The view's `grid` has the side of a cell, and then the count of cells along each axis.
"""

from collections.abc import Sequence
from typing import Any

from tickwise.catalog.specs import BlockSpec


def grid_of(lease: BlockSpec) -> tuple[float, ...]:
    """The numbers that the runtime binds to the view's `grid`."""
    return tuple(map(float, (lease.cell, *lease.grid, 1)[:4]))


def cell_number(grid: Sequence[float], x: float, y: float, z: float) -> int:
    """Cells are numbered along x first. A point off the grid gets the number after the last."""
    wide, tall, deep = grid[1], grid[2], grid[3]
    x, y, z = x / grid[0], y / grid[0], z / grid[0]
    if 0.0 <= x < wide and 0.0 <= y < tall and 0.0 <= z < deep:
        return (int(z) * int(tall) + int(y)) * int(wide) + int(x)
    return int(wide * tall * deep)


def cell_of_2d(self: Any, point: Any) -> int:
    x, y = point
    return cell_number(self.grid, float(x), float(y), 0.0)


def cell_of_3d(self: Any, point: Any) -> int:
    x, y, z = point
    return cell_number(self.grid, float(x), float(y), float(z))


def claim_at(self: Any, point: Any, priority: int = 0) -> None:
    self.claim(self.cell_of(point), priority)


def is_free_at(self: Any, point: Any) -> Any:
    return self.is_free(self.cell_of(point))
