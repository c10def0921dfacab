"""Copies what actors can see of each other out of their rows, before a tick changes those."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.worker import Worker
from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.lowering.others import others_prefix
from tickwise.layout.cells import WORD
from tickwise.layout.others import dimensions, other_record
from tickwise.layout.row import Layout
from tickwise.storage import grid
from tickwise.storage.snapshot import PopulationSnapshot


class _Copies(NamedTuple):
    # For each word of a record, its place in the row, or -1.
    words: NDArray[np.int64]
    # For each field that is not whole words: where to, where from, and how many bytes.
    rest: list[tuple[int, int, int]]


class OthersTable:
    """One block of every actor that has it. With `is_searched`, it is sorted by position.

    `members` has the values for the view in `codegen/lowering/others.py`.
    """

    def __init__(self, block: BlockSpec, is_searched: bool, is_native: bool) -> None:
        self._block, self._record = block, other_record(block)
        self._dimensions = dimensions(block) if is_searched else 0
        self._sorting: ModuleType = grid
        if is_native and self._dimensions:
            from tickwise.backends.native import sorting

            self._sorting = sorting
        # For each layout: what to copy, or None if its actors lack the block.
        self._copies: dict[Layout, _Copies | None] = {}
        sizes = (*block.wrap, math.inf, math.inf, math.inf)[:3]
        self.members: dict[str, Any] = {
            **dict(zip(("size_x", "size_y", "size_z"), sizes, strict=True)),
            "unwrapped": 0.24 * min(sizes) * min(sizes),
            "width": self._record.size // WORD,
            "has_depth": self._dimensions == 3,
            "starts": np.zeros(0, np.int32),
        }
        self._make_room(0)

    def fill(self, populations: Iterable[PopulationSnapshot]) -> None:
        holders = [each for each in populations if len(each.rows) and self._has_block(each.layout)]
        count = self.members["count"] = sum(len(each.rows) for each in holders)
        if count > len(self.members["places"]):
            self._make_room(count + count // 4)
        self.members["ids"], ranks = _merged([each.header.ids for each in holders])
        places = self.members["places"][:count]
        if self._dimensions:
            self._index(self._points(holders, ranks), places)
        for each, own in zip(holders, ranks, strict=True):
            self._copy(each, places[own] if self._dimensions else own)

    @property
    def size(self) -> int:
        """In words."""
        return int(self.members["count"] * self.members["width"])

    def order_of(self, actors: PopulationSnapshot) -> NDArray[np.int32]:
        """These actors' rows, in the order in which their positions lie in the table."""
        count = len(actors.rows)
        order, places = np.empty((2, count), np.int32)
        if actors.header.ids is self.members["ids"]:
            places = self.members["places"][:count]
        else:
            coarse = self._grid.coarser()
            starts = np.empty(coarse.total + 2, np.int32)
            self._sorting.place_by_cell(self._positions(actors), coarse, places, starts)
        order[places] = np.arange(count, dtype=np.int32)
        return order

    def _positions(self, actors: PopulationSnapshot) -> NDArray[np.float64]:
        first = actors.layout.cells[self._block.position].offset // WORD
        return actors.rows.view(np.float64)[:, first : first + self._dimensions]

    def _points(self, holders: list[PopulationSnapshot], ranks: list[Any]) -> NDArray[np.float64]:
        """The positions in order of id."""
        if len(holders) == 1:
            return self._positions(holders[0])
        points = np.empty((self.members["count"], self._dimensions))
        for each, own in zip(holders, ranks, strict=True):
            _whole(points)[own] = _whole(self._positions(each))
        return points

    def _copy(self, holder: PopulationSnapshot, places: Any) -> None:
        copies, rows, table = self._copies[holder.layout], holder.rows, self.members["heads"]
        assert copies
        self._sorting.copy_words(
            table, places, holder.header.ids, rows.view(np.int64), copies.words
        )
        for to, at, size in copies.rest:
            _whole(table.view(np.uint8)[:, to : to + size])[places] = _whole(
                rows[:, at : at + size]
            )

    def _index(self, points: NDArray[np.float64], places: NDArray[np.int32]) -> None:
        members = self.members
        chosen = self._grid = grid.grid_for(points, self._block.wrap)
        if len(members["starts"]) < chosen.total + 2:
            members["starts"] = np.zeros(chosen.total + 2, np.int32)
        self._sorting.place_by_cell(points, chosen, places, members["starts"])
        members["cells_x"], members["cells_y"], members["cells_z"] = chosen.cells
        members["scale_x"], members["scale_y"], members["scale_z"] = chosen.scales
        members["first_reach"] = 0.6 / min((s for s in chosen.scales if s), default=1.0)

    def _make_room(self, count: int) -> None:
        """The arrays last from tick to tick, since fresh memory is slow to touch."""
        records = np.zeros((count, self._record.size // WORD))
        self.members |= {
            "places": np.arange(count, dtype=np.int32),
            "records": records,
            "words": records,
            "heads": records.view(np.int64),
        }

    def _has_block(self, layout: Layout) -> bool:
        if layout not in self._copies:
            self._copies[layout] = self._plan(layout) if layout.has_block(self._block) else None
        return self._copies[layout] is not None

    def _plan(self, layout: Layout) -> _Copies:
        copies = _Copies(np.full(self._record.size // WORD, -1), [])
        for field in self._block.fields:
            cell = layout.cells[field.name]
            to, at, size = self._record.cells[field.name].offset, cell.offset, cell.type.size
            if (to | at | size) % WORD:
                copies.rest.append((to, at, size))
            else:
                copies.words[to // WORD : (to + size) // WORD] = range(
                    at // WORD, (at + size) // WORD
                )
        return copies


def _merged(parts: list[NDArray[np.int64]]) -> tuple[NDArray[np.int64], list[Any]]:
    """All these ids, rising, and where each part has gone, as a slice or as indexes."""
    cuts = [0, *accumulate(map(len, parts))]
    ranks: list[Any] = list(map(slice, cuts, cuts[1:]))
    if len(parts) == 1 and parts[0].flags.aligned and parts[0].flags.c_contiguous:
        return parts[0], ranks
    ids = np.concatenate([np.zeros(0, np.int64), *parts])
    if all(one[-1] < later[0] for one, later in pairwise(parts)):
        return ids, ranks
    order, inverse = ids.argsort(kind="stable"), np.empty_like(ids)
    inverse[order] = np.arange(len(ids))
    return ids[order], [inverse[own] for own in ranks]


def _whole(lines: NDArray[Any]) -> NDArray[Any]:
    """Each line as one item, which NumPy copies faster."""
    return lines.view(f"V{lines.shape[1] * lines.itemsize}")[:, 0]


class Others:
    """The tables that some workers read. Each block has one, whoever asks for it."""

    def __init__(self, readers: Sequence[tuple[Layout, Sequence[Worker]]], is_native: bool) -> None:
        blocks = dict.fromkeys(block for layout, _ in readers for block in layout.others)
        self.tables = {
            block: OthersTable(block, any(r.others.get(block) for r, _ in readers), is_native)
            for block in blocks
        }
        # For each table and each population that reads it: what its workers were last given.
        self._readers: list[tuple[OthersTable, str, Sequence[Worker], dict[str, Any]]] = [
            (self.tables[block], others_prefix(layout, block), workers, {})
            for layout, workers in readers
            for block in layout.others
        ]

    def show(self, populations: Sequence[PopulationSnapshot]) -> None:
        """Let the workers see these actors as they now are."""
        for table in self.tables.values():
            table.fill(populations)
        for table, prefix, workers, known in self._readers:
            for name, value in table.members.items():
                is_array = isinstance(value, np.ndarray)
                if known.get(name) is not value and (is_array or known.get(name) != value):
                    for worker in workers:
                        (worker.bind if is_array else worker.put)(prefix + name, value)
                    known[name] = value
