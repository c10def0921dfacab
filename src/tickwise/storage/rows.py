"""A population's live rows, and the log of what the game does to them between ticks."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.cpython.structures import structure
from tickwise.codegen.views import Slot
from tickwise.compiler.tables import Role
from tickwise.data.columns import guarded
from tickwise.data.interrupts import uninterrupted
from tickwise.layout.cells import Cell, allocate
from tickwise.layout.row import Layout
from tickwise.storage.faults import Fault
from tickwise.storage.history import Frame, Undo, UndoLog
from tickwise.storage.inputs import Input, Write, WriteColumn
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot, row_of


class RowStore:
    """Rows stay in order of id. A despawned row stays in place until the next `settle`.

    `version` changes whenever rows may have moved or gone.
    """

    def __init__(
        self, name: str, layout: Layout, frames: int, log: Callable[[Input], None]
    ) -> None:
        self.name = name
        self.layout = layout
        self.header = self.previous = PopulationHeader()
        self.live = allocate(0, layout.size)
        self.undo = UndoLog()
        self.version = object()
        self.is_settled = True
        self.frames = frames
        self._log = log
        self._gone: set[int] = set()
        self._own_faults: dict[int, Fault] = {}
        # The buffer that `header.ids` begins, while nothing else has used the rest of it.
        self._id_room: NDArray[np.int64] | None = None
        # Context columns that the game holds, each with a copy of how it was.
        self._lent: dict[str, tuple[NDArray[Any], NDArray[Any]]] = {}
        slots = {name: Slot(cell) for name, cell in layout.record.cells.items()}
        self._row_class = structure("Row", slots, layout.size)

    def __len__(self) -> int:
        return len(self.header.ids) - len(self._gone)

    @property
    def is_compact(self) -> bool:
        return not self._gone

    @property
    def rows(self) -> NDArray[np.uint8]:
        return self.live[: len(self.header.ids)]

    def column(self, cell: Cell) -> NDArray[Any]:
        column: NDArray[Any] = self.layout.records(self.rows)[cell.name]
        return column

    def find(self, actor: int) -> int | None:
        row = row_of(self.header.ids, actor)
        return None if row in self._gone else row

    def id_at(self, index: int) -> int:
        """The id of the actor that is `index`th, counting from the end if that is negative."""
        if not -len(self) <= index < len(self):
            raise IndexError(f"{self.name} has {len(self)} actors, so it has no number {index}")
        # Stepping over a few gaps costs less than closing them.
        if len(self._gone) ** 2 > len(self.header.ids):
            self.compact()
        row = index % len(self)
        for gone in sorted(self._gone):
            row += gone <= row
        return int(self.header.ids[row])

    def view(self, row: int) -> Any:
        """A row, with an attribute for each cell."""
        return self._row_class.from_buffer(self.live, row * self.layout.size)

    def append(self, first_id: int, count: int) -> NDArray[Any]:
        """Add blank rows and return them as records."""
        self.take_back_columns()
        start = len(self.header.ids)
        self._make_room(start + count)
        if self._id_room is None or len(self._id_room) < start + count:
            self._id_room = np.empty(len(self.live), np.int64)
            self._id_room[:start] = self.header.ids
        self._id_room[start : start + count] = np.arange(first_id, first_id + count)
        self.header = self.header._replace(ids=self._id_room[: start + count])
        added = self.live[start : start + count]
        added[:] = np.frombuffer(self.layout.record.blank, np.uint8)
        self.is_settled = False
        return self.layout.records(added)

    def remove(self, row: int) -> None:
        self.take_back_columns()
        self._gone.add(row)
        for cells in self.layout.leases.values():
            self.keep([row], cells.held)
            self.column(cells.held)[row] = False
        self.version = object()
        self.is_settled = False

    def add_faults(self, faults: Mapping[int, Fault]) -> None:
        self._changeable_faults().update(faults)

    def clear_faults(self, actors: Iterable[int]) -> None:
        for actor in actors:
            if actor in self.header.faults:
                del self._changeable_faults()[actor]

    def write(self, row: int, name: str, value: Any) -> bool:
        """Set a variable. False means that its column is lent, and will record the change."""
        cell = self.layout.cells[name]
        view = self.view(row)
        if name not in self._lent:
            old = getattr(view, cell.name)
            kept = old if cell.type.length is None else tuple(old)
            self.undo.append(Undo(self.header.ids[row], cell.name, kept))
        setattr(view, cell.name, value)
        return name not in self._lent

    def log_intents(self, actor: int | None) -> None:
        """Log the intents of one actor, or of all, as if the game had just set them."""
        if actor is None:
            self.compact()
        for name, cell in self.layout.named(Role.INTENT).items():
            if actor is None:
                values = self.column(cell).copy()
                self._log(WriteColumn(self.name, self.header.ids, name, values))
            elif (row := self.find(actor)) is not None:
                value = cell.type.coerce(self.column(cell)[row].tolist())
                self._log(Write(self.name, actor, name, value))

    def keep(self, rows: Any, cell: Cell | None = None) -> None:
        """Note these rows, which rise, or one cell that is not context, before they are changed."""
        if cell is None:
            self.record_lent(rows)
        kept = (self.rows if cell is None else self.column(cell))[rows].copy()
        self.undo.append(Undo(self.header.ids[rows].copy(), cell.name if cell else None, kept))

    def accept_changes(self, rows: slice) -> None:
        """After `keep`: what has changed in lent columns since was not the game's doing."""
        for column, known in self._lent.values():
            known[rows] = column[rows]

    def lend(self, name: str) -> NDArray[Any]:
        """A context column that the game may change. `settle` finds out whether it did."""
        if name not in self._lent:
            self.compact()
            column = self.column(cell := self.layout.cells[name])
            self._lent[name] = (guarded(column, cell.type), column.copy())
            self.is_settled = False
        return self._lent[name][0]

    def take_back_columns(self) -> None:
        """Record what changed in the lent columns, and make a late write to them an error."""
        if self._lent:
            self.record_lent()
            for column, _ in self._lent.values():
                column.flags.writeable = False
            self._lent = {}

    def compact(self) -> None:
        if self._gone:
            self._close_gaps()

    @uninterrupted
    def _close_gaps(self) -> None:
        gone = np.array(sorted(self._gone))
        self.keep(gone)
        stays = np.ones(len(self.header.ids), np.bool_)
        stays[gone] = False
        first = int(gone[0])
        whole = self.rows.view(f"V{self.layout.size}")[:, 0]
        whole[first : len(self)] = whole[first:][stays[first:]]
        self.header = self.header._replace(ids=self.header.ids[stays])
        self._gone, self._id_room, self.version = set(), None, object()

    @uninterrupted
    def settle(self, keep_columns: bool = False) -> None:
        """Bring rows and log up to date, so that `frame` tells the whole truth."""
        if keep_columns:
            self.record_lent()
        else:
            self.take_back_columns()
        self.compact()
        self._own_faults = {}

    def frame(self, rows: NDArray[np.uint8]) -> Frame:
        return Frame(self.header, rows, self.previous, self.undo)

    def snapshot(self) -> PopulationSnapshot:
        """Shares the live rows."""
        return PopulationSnapshot(self.layout, self.header, self.rows)

    def install(self, population: PopulationSnapshot) -> None:
        """Replace everything, and forget the log."""
        self.take_back_columns()
        self._make_room(len(population.rows))
        self.live[: len(population.rows)] = population.rows
        self.header = self.previous = population.header
        self.undo, self._gone, self._id_room, self.version = UndoLog(), set(), None, object()
        self.is_settled = False

    def record_lent(self, rows: Any = slice(None)) -> None:
        """Log what the game has changed in these rows of the lent columns."""
        for name, (column, known) in self._lent.items():
            now, then, bits = column[rows], known[rows], f"u{column.itemsize}"
            differs = now.view(bits) != then.view(bits)
            changed = np.flatnonzero(differs.any(axis=1) if differs.ndim > 1 else differs)
            if len(changed):
                actors = self.header.ids[rows][changed]
                self.undo.append(Undo(actors, self.layout.cells[name].name, then[changed]))
                self._log(WriteColumn(self.name, actors, name, np.asarray(now[changed])))
                known[rows] = now

    def check_room(self, count: int, frames: int | None = None) -> None:
        """Refuse a number of rows whose history would not fit in this machine's memory."""
        frames = frames or self.frames
        needed, total = count * self.layout.size * (frames + 1), _physical_memory()
        if total and needed > total:
            raise MemoryError(
                f"{count:,} actors of {self.name} with history={frames - 1} need "
                f"{needed / 2**30:,.1f} GiB, and this machine has {total / 2**30:,.1f} GiB: "
                "lower World(history=...) or spawn fewer"
            )

    def _changeable_faults(self) -> dict[int, Fault]:
        """History shares the faults, so they are copied, but only once until the next `settle`."""
        faults = self.header.faults
        if faults is not self._own_faults or faults is self.previous.faults:
            self._own_faults = dict(faults)
            self.header = self.header._replace(faults=self._own_faults)
            self.is_settled = False
        return self._own_faults

    def _make_room(self, count: int) -> None:
        if count > len(self.live):
            self.check_room(count)
            grown = allocate(max(count, len(self.live) * 5 // 4 + 1), self.layout.size)
            grown[: len(self.header.ids)] = self.rows
            self.live, self.version = grown, object()


def _physical_memory() -> int | None:
    if sys.platform == "win32":
        # It commits memory as it is allocated, so there NumPy refuses.
        return None
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (OSError, ValueError):
        return None
