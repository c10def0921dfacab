"""Edits one table of the scenery, and keeps the grid over it up to date."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tickwise import Vec3
from tickwise.perch.blocks import PLATFORM, ROWS
from tickwise.perch.grid import Region, bucket_at, region

# The box round a row, or None if it has no end.
Bounds = Callable[[Sequence[float]], tuple[Vec3, Vec3] | None]

# Anything that covers more cells goes in the one bucket that every query visits.
_MOST_CELLS = 512
_EVERYWHERE: Region = (0, 0, 0, 0, 0, 1)
_BUCKETS_PER_LINK = 2


class Table:
    """Good until the next tick. A free row's id is the inverse of the id that it will have next."""

    def __init__(self, scenery: Any, kind: str, width: int, bounds: Bounds | None = None) -> None:
        self._scenery, self._kind, self._width, self._bounds = scenery, kind, width, bounds

    @property
    def rows(self) -> Any:
        return self._get("rows").reshape(-1, self._width)

    @property
    def ids(self) -> Any:
        return self._get("ids")

    def listed(self) -> list[int]:
        return list(self.ids[self.ids >= 0].tolist())

    def rows_on(self, platform: int) -> list[int]:
        return np.flatnonzero((self.rows[:, PLATFORM] == platform) & (self.ids >= 0)).tolist()

    def row_of(self, thing: object) -> int:
        if isinstance(thing, bool) or not isinstance(thing, numbers.Integral):
            raise TypeError(f"expected the id of a {self._kind}, not {thing!r}")
        row, ids = int(thing) % ROWS, self.ids
        if int(thing) < 0 or row >= len(ids) or ids[row] != thing:
            raise ValueError(
                f"this scene has no {self._kind} {thing}: it was removed or never added"
            )
        return row

    def add(self, values: Sequence[float]) -> int:
        self._require_writable()
        row = self._free_row()
        self.rows[row] = values
        ids = self.ids
        ids[row] = ~ids[row]
        self._link(row, self._cells(values))
        return int(ids[row])

    def change(self, row: int, values: Sequence[float]) -> None:
        self._require_writable()
        rows = self.rows
        before, after = self._cells(rows[row].tolist()), self._cells(values)
        rows[row] = values
        if before != after:
            self._unlink(row, before)
            self._link(row, after)

    def remove(self, row: int) -> None:
        self._require_writable()
        self._unlink(row, self._cells(self.rows[row].tolist()))
        self.rows[row] = 0.0
        self.ids[row] = ~(self.ids[row] + ROWS)

    def reindex(self) -> None:
        """Build the grid afresh, with room for as many links again."""
        rows = np.flatnonzero(self.ids >= 0).tolist()
        regions = [self._cells(values) for values in self.rows[rows].tolist()]
        room = 2 * sum(max(cells[5] - 1, 1) for cells in regions if cells) + 16
        # The pair at 0 is no link. It holds the count of free links and the place of the first.
        links = np.zeros(2 * room + 2, np.int64)
        links[0], links[1:-1:2] = room, np.arange(2, len(links), 2)
        self._set("links", links)
        self._set("heads", np.zeros(_BUCKETS_PER_LINK * room, np.int64))
        for row, cells in zip(rows, regions, strict=True):
            self._link(row, cells)

    def _require_writable(self) -> None:
        """In a tick or a preview the world refuses this, and says why."""
        self._set("ids", self.ids)

    def _free_row(self) -> int:
        ids = self.ids
        if len(ids) and ids[row := int((ids < 0).argmax())] < 0:
            return row
        count, room = len(ids), min(max(2 * len(ids), 8), ROWS)
        if count == ROWS:
            raise ValueError(f"a scene can have at most {ROWS:,} {self._kind}s")
        self._set("rows", np.append(self._get("rows"), np.zeros((room - count) * self._width)))
        self._set("ids", np.append(ids, ~np.arange(count, room)))
        return count

    def _cells(self, values: Sequence[float]) -> Region | None:
        if self._bounds is None:
            return None
        box = self._bounds(values)
        cells = box and region(*box, self._scenery.cell, _MOST_CELLS)
        return cells if cells and cells[3] else _EVERYWHERE

    def _link(self, row: int, cells: Region | None) -> None:
        if cells is None:
            return
        heads, links = self._get("heads"), self._get("links")
        if not len(links) or links[0] < max(cells[5] - 1, 1):
            self.reindex()
            return
        for bucket in _buckets(cells, len(heads)):
            link = links[1]
            links[0], links[1] = links[0] - 1, links[link + 1]
            links[link], links[link + 1], heads[bucket] = row, heads[bucket], link

    def _unlink(self, row: int, cells: Region | None) -> None:
        if cells is None:
            return
        heads, links = self._get("heads"), self._get("links")
        for bucket in _buckets(cells, len(heads)):
            holder, place = heads, bucket
            while links[holder[place]] != row:
                holder, place = links, holder[place] + 1
            link = holder[place]
            holder[place] = links[link + 1]
            links[link], links[link + 1] = 0, links[1]
            links[0], links[1] = links[0] + 1, link

    def _get(self, name: str) -> Any:
        return getattr(self._scenery, f"{self._kind}_{name}")

    def _set(self, name: str, value: Any) -> None:
        setattr(self._scenery, f"{self._kind}_{name}", value)


def _buckets(cells: Region, count: int) -> list[int]:
    if cells == _EVERYWHERE:
        return [0]
    return sorted({bucket_at(cells, visit, count) for visit in range(1, cells[5])})
