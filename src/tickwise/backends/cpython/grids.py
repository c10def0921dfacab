"""A shared array of two dimensions, as logic in CPython reads it."""

from typing import Any

from numpy.typing import NDArray

_line = tuple.__getitem__


class Grid(tuple[memoryview, ...]):
    """Its lines. `grid[y, x]` is `grid[y][x]`."""

    shape: tuple[int, ...]

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Grid":
        grid = cls(line.data.toreadonly() for line in array)
        grid.shape = array.shape
        return grid

    def __getitem__(self, index: Any) -> Any:
        if type(index) is tuple:
            line, place = index
            return _line(self, line)[place]
        return _line(self, index)
