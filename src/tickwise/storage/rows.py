"""A population's live rows, and the log of what the game does to them between ticks."""

import os
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.cpython.structures import structure
from tickwise.codegen.views import Slot
from tickwise.compiler.tables import Role
from tickwise.data.columns import column_of
from tickwise.data.interrupts import uninterrupted
from tickwise.layout.cells import Cell, allocate
from tickwise.layout.row import Layout
from tickwise.storage.faults import Fault
from tickwise.storage.history import Frame, Undo, UndoLog
from tickwise.storage.inputs import Input, Write, WriteColumn
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot, locate, row_of

Squeeze: TypeAlias = Callable[[NDArray[Any], NDArray[np.int64], NDArray[Any]], None]


def squeeze(table: NDArray[Any], gone: NDArray[np.int64], into: NDArray[Any]) -> None:
    """Copy all lines of a table but those at `gone`, which rise. `into` may be the table itself."""
    stays, first = np.ones(len(table), np.bool_), int(gone[0]) if into is table else 0
    stays[gone] = False
    lines, copies = (t.reshape(-1).view(f"V{table.nbytes // len(table)}") for t in (table, into))
    copies[first : len(lines) - len(gone)] = lines[first:][stays[first:]]


class RowFollower(Protocol):
    """What keeps a view of a row, or its index."""

    def lose_row(self) -> None: ...


class RowStore:
    """Rows stay in order of id. A despawned row stays in place until the next `settle`.

    `end_quiet` tells the simulation that its next tick has more to do than to run the rows.
    """

    def __init__(
        self,
        name: str,
        layout: Layout,
        frames: int,
        log: Callable[[Input], None],
        end_quiet: Callable[[], None],
    ) -> None:
        self.name = name
        self.layout = layout
        self.header = self.previous = PopulationHeader()
        self.live = allocate(0, layout.size)
        self.undo = UndoLog()
        self.is_settled = True
        # A WeakSet would take three times as long for each handle.
        self._followers: set[weakref.ref[RowFollower]] = set()
        self.frames = frames
        self._log, self.end_quiet = log, end_quiet
        self._gone: set[int] = set()
        self._own_faults: dict[int, Fault] = {}
        # The buffer that `header.ids` begins, while nothing else has used the rest of it.
        self._id_room: NDArray[np.int64] | None = None
        # Context columns that the game holds, each with a copy of how it was.
        self.lent: dict[str, tuple[NDArray[Any], NDArray[Any]]] = {}
        self._shown: dict[str, Any] = {}
        slots = {name: Slot(cell) for name, cell in layout.record.cells.items()}
        self._row_class = structure("Row", slots, layout.size, as_stored=True)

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

    def view_of_copy(self, row: NDArray[np.uint8]) -> Any:
        """As `view`, for a row that is kept elsewhere."""
        return self._row_class.from_buffer_copy(row)

    def view(self, row: int) -> Any:
        """A row, with an attribute for each cell."""
        return self._row_class.from_buffer(self.live, row * self.layout.size)

    def cell_view(self, cell: Cell) -> memoryview:
        """A plain number of each row, by its index. It holds for as long as `live` is the same."""
        return cell.column(self.live).data

    def add_follower(self, follower: RowFollower) -> None:
        """It is told, once, before rows next move or go."""
        self._followers.add(weakref.ref(follower, self._followers.discard))

    def drop_views(self) -> None:
        for each in list(self._followers):
            if (follower := each()) is not None:
                follower.lose_row()
        self._followers.clear()

    def append(self, ids: NDArray[np.int64], rows: NDArray[np.uint8] | None = None) -> NDArray[Any]:
        """Add these rows, or blank ones, and return them as records."""
        self.take_back_columns()
        start, count = len(self.header.ids), len(ids)
        self._make_room(start + count)
        if self._id_room is None or len(self._id_room) < start + count:
            self._id_room = np.empty(len(self.live), np.int64)
            self._id_room[:start] = self.header.ids
        self._id_room[start : start + count] = ids
        self.header = self.header._replace(ids=self._id_room[: start + count])
        added = self.live[start : start + count]
        added[:] = np.frombuffer(self.layout.record.blank, np.uint8) if rows is None else rows
        self._unsettle()
        return self.layout.records(added)

    def find_all(self, actors: NDArray[np.int64]) -> list[int]:
        """The rows of those that are there, rising."""
        rows, is_there = locate(self.header.ids, actors)
        return sorted(set(rows[is_there].tolist()) - self._gone)

    def remove(self, rows: list[int]) -> None:
        self.take_back_columns()
        self.drop_views()
        self._gone.update(rows)
        for cells in self.layout.leases.values():
            self.keep(rows, cells.held)
            self.column(cells.held)[rows] = False
        self._unsettle()

    def turn_over(
        self,
        gone: NDArray[np.int64],
        ids: NDArray[np.int64],
        rows: NDArray[np.uint8],
        mover: Squeeze,
    ) -> None:
        """Remove and add rows as the result of a tick, which is no change of the game's."""
        if len(gone):
            self._squeeze_out(gone, mover)
        if len(ids):
            self.append(ids, rows)

    def take_back(self, frame: Frame) -> None:
        """Go back to the header and the log that a tick began with. The rows are left alone."""
        self.drop_views()
        self.header, self.previous, self.undo = frame.header, frame.previous, UndoLog(frame.undo)
        self._id_room = None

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
        if name not in self.lent:
            old = getattr(view, cell.name)
            kept = old if cell.type.length is None else tuple(old)
            self.undo.append(Undo(self.header.ids[row], cell.name, kept))
        setattr(view, cell.name, value)
        return name not in self.lent

    def log_intents(self, actor: int | None) -> None:
        """Log the intents of one actor, or of all, as if the game had just set them."""
        if actor is None:
            self.compact()
        for name, cell in self.layout.named(Role.INTENT).items():
            if actor is None:
                values = self.column(cell).copy()
                self._log(WriteColumn(self.name, self.header.ids, name, values))
            elif (row := self.find(actor)) is not None:
                stored = self.column(cell)[row].tolist()
                value = tuple(stored) if cell.type.length else stored
                self._log(Write(self.name, actor, name, value))

    def keep(self, rows: Any, cell: Cell | None = None) -> None:
        """Note these rows, which rise, or one cell that is not context, before they are changed."""
        if cell is None:
            self.record_lent(rows)
        kept = (self.rows if cell is None else self.column(cell))[rows].copy()
        self.undo.append(Undo(self.header.ids[rows].copy(), cell.name if cell else None, kept))

    def accept_changes(self, rows: slice) -> None:
        """After `keep`: what has changed in lent columns since was not the game's doing."""
        for column, known in self.lent.values():
            known[rows] = column[rows]

    def lend(self, name: str) -> NDArray[Any]:
        """A context column that the game may change. `settle` finds out whether it did."""
        if name not in self.lent:
            self.compact()
            column = self.column(cell := self.layout.cells[name])
            self.lent[name] = (column, column.copy())
            self._shown[name] = column_of(column, cell.type)
            self._unsettle()
        return self.lent[name][0]

    def lend_to_game(self, name: str) -> Any:
        """As `lend`, in the form in which the game sees the column."""
        self.lend(name)
        return self._shown[name]

    def take_back_columns(self) -> None:
        """Record what changed in the lent columns, and make a late write to them an error."""
        if self.lent:
            self.record_lent()
            for column, _ in self.lent.values():
                column.flags.writeable = False
            for shown in self._shown.values():
                if isinstance(shown, np.ndarray):
                    shown.flags.writeable = False
            self.lent, self._shown = {}, {}

    def compact(self) -> None:
        if self._gone:
            self._close_gaps()

    @uninterrupted
    def _close_gaps(self) -> None:
        gone = np.array(sorted(self._gone))
        self.keep(gone)
        self._squeeze_out(gone)

    def _squeeze_out(self, gone: NDArray[np.int64], squeeze_rows: Squeeze = squeeze) -> None:
        self.drop_views()
        count = len(self.header.ids)
        # History keeps the old ids.
        ids, rows = np.empty(len(self.live), np.int64), self.rows
        squeeze_rows(np.require(self.header.ids, requirements=("C", "A")), gone, ids)
        squeeze_rows(rows, gone, rows)
        self.header = self.header._replace(ids=ids[: count - len(gone)])
        self._gone, self._id_room = set(), ids

    def settle(self, keep_columns: bool = False) -> None:
        """Bring rows and log up to date, so that `frame` tells the whole truth."""
        if self.lent or self._gone:
            self._catch_up(keep_columns)
        self._own_faults = {}

    @uninterrupted
    def _catch_up(self, keep_columns: bool) -> None:
        if keep_columns:
            self.record_lent()
        else:
            self.take_back_columns()
        self.compact()

    def frame(self, rows: NDArray[np.uint8]) -> Frame:
        return Frame(self.header, rows, self.previous, self.undo)

    def snapshot(self) -> PopulationSnapshot:
        """Shares the live rows."""
        return PopulationSnapshot(self.layout, self.header, self.rows)

    def remaining(self) -> PopulationSnapshot:
        """As `snapshot`, but a copy without the despawned rows if there are any."""
        if self.is_compact:
            return self.snapshot()
        gone = list(self._gone)
        header = self.header._replace(ids=np.delete(self.header.ids, gone))
        return PopulationSnapshot(self.layout, header, np.delete(self.rows, gone, axis=0))

    def install(self, population: PopulationSnapshot) -> None:
        """Replace everything, and forget the log."""
        self.take_back_columns()
        self.drop_views()
        self._make_room(len(population.rows))
        self.live[: len(population.rows)] = population.rows
        self.header = self.previous = population.header
        self.undo, self._gone, self._id_room = UndoLog(), set(), None
        self._unsettle()

    def record_lent(self, rows: Any = slice(None)) -> None:
        """Log what the game has changed in these rows of the lent columns."""
        for name, (column, known) in self.lent.items():
            now, then = column[rows], known[rows]
            bits = now.dtype if now.dtype.kind == "V" else f"u{column.itemsize}"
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

    def _unsettle(self) -> None:
        self.end_quiet()
        self.is_settled = False

    def _changeable_faults(self) -> dict[int, Fault]:
        """History shares the faults, so they are copied, but only once until the next `settle`."""
        faults = self.header.faults
        if faults is not self._own_faults or faults is self.previous.faults:
            self._own_faults = dict(faults)
            self.header = self.header._replace(faults=self._own_faults)
            self._unsettle()
        return self._own_faults

    def _make_room(self, count: int) -> None:
        if count > len(self.live):
            self.check_room(count)
            grown = allocate(max(count, len(self.live) * 5 // 4 + 1), self.layout.size)
            grown[: len(self.header.ids)] = self.rows
            self.drop_views()
            self.live = grown


def _physical_memory() -> int | None:
    if sys.platform == "win32":
        # It commits memory as it is allocated, so there NumPy refuses.
        return None
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (OSError, ValueError):
        return None
