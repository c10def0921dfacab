"""Typed cells packed into a record of plain bytes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.data.fields import FieldType, Value

INT8 = FieldType("int8")
UINT8 = FieldType("uint8")
INT32 = FieldType("int32")
WORD = 8
CACHE_LINE = 64


@dataclass(eq=False, slots=True)
class Cell:
    """A place in a record. Its name is generated, so it is safe to put in source."""

    name: str
    type: FieldType
    default: Value
    offset: int = -1
    # The name of its field, for messages.
    label: str = ""

    @property
    def end(self) -> int:
        return self.offset + self.type.size

    def column(self, rows: NDArray[np.uint8]) -> NDArray[Any]:
        """A view of this cell, which is no array, in each of these records."""
        return rows[:, self.offset : self.end].view(self.type.dtype)[:, 0]

    def copy(self, rows: NDArray[np.uint8], source: NDArray[np.uint8] | None) -> None:
        """Give each record the value that its like in `source` has, or zero."""
        copy_span(rows, source, self.offset, self.end)

    @property
    def format(self) -> Any:
        length = self.type.length
        return self.type.dtype if length is None else (self.type.dtype, (length,))


class Record:
    """Collects cells. `pack` places those added so far, after which they never move."""

    def __init__(self, start: int = 0) -> None:
        self.cells: dict[str, Cell] = {}
        self.used = start

    def add(self, name: str, kind: FieldType, default: Value | None = None) -> Cell:
        """The cell called `name`, made if it is new."""
        if name not in self.cells:
            self.cells[name] = Cell(name, kind, kind.zero if default is None else default)
        return self.cells[name]

    def pack(self, widest_first: bool = True) -> None:
        """Alternating `widest_first` between calls leaves the least padding."""
        waiting = [cell for cell in self.cells.values() if cell.offset < 0]
        for cell in sorted(waiting, key=lambda c: c.type.alignment, reverse=widest_first):
            cell.offset = round_up(self.used, cell.type.alignment)
            self.used = cell.end

    @property
    def size(self) -> int:
        return round_up(self.used, WORD)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of(self.cells.values(), self.size)

    @cached_property
    def blank(self) -> bytes:
        """A record with every cell at its default."""
        record = np.zeros(1, self.dtype)
        for cell in self.cells.values():
            record[cell.name] = cell.default
        return record.tobytes()


def dtype_of(cells: Iterable[Cell], size: int) -> np.dtype[Any]:
    listed = list(cells)
    return np.dtype(
        {
            "names": [cell.name for cell in listed],
            "formats": [cell.format for cell in listed],
            "offsets": [cell.offset for cell in listed],
            "itemsize": size,
        }
    )


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def allocate(*shape: int) -> NDArray[np.uint8]:
    """Zeroed bytes that start on a cache line and share none with other memory."""
    size = int(np.prod(shape))
    block = np.zeros(size + 2 * CACHE_LINE, np.uint8)
    start = -block.ctypes.data % CACHE_LINE
    return block[start : start + size].reshape(shape)


def copy_span(
    rows: NDArray[np.uint8], source: NDArray[np.uint8] | None, start: int, stop: int
) -> None:
    """Copy bytes `start` to `stop` of each row, or zero them. NumPy is quickest in whole words,
    but one pass over the rows beats several.
    """
    size = stop - start
    if source is not None and size > 0 and (size not in (1, 2, 4, 8) or start % size):
        rows[:, start:stop].view(f"V{size}")[:, 0] = source[:, start:stop].view(f"V{size}")[:, 0]
        return
    targets = words_of_span(rows, start, stop)
    sources = [0] * len(targets) if source is None else words_of_span(source, start, stop)
    for target, values in zip(targets, sources, strict=True):
        target[...] = values


def words_of_span(rows: NDArray[np.uint8], start: int, stop: int) -> list[NDArray[Any]]:
    """The fewest aligned columns of whole numbers that cover these bytes of each row."""
    columns = []
    while start < stop:
        width = next(w for w in (8, 4, 2, 1) if start % w == 0 and start + w <= stop)
        columns.append(rows.view(f"u{width}")[:, start // width])
        start += width
    return columns
