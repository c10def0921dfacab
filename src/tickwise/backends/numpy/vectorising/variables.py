"""What a step reads and writes: its locals, the cells of a row, and the scratch memory."""

from collections.abc import Hashable, Iterable
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from tickwise.backends.numpy.vectorising.arithmetic import Arithmetic
from tickwise.backends.numpy.vectorising.dataflow import Flow, Node
from tickwise.backends.numpy.vectorising.paths import Paths
from tickwise.backends.numpy.vectorising.values import (
    Compound,
    NoColumnError,
    Number,
    items_of,
    sequence,
)
from tickwise.codegen.lowering.context import Lowering
from tickwise.codegen.names import INDEX
from tickwise.codegen.views import Slot, Span, View
from tickwise.data.fields import FLOAT, FieldType
from tickwise.data.packed import RecordType
from tickwise.data.services import Result
from tickwise.layout.cells import WORD, Cell
from tickwise.layout.row import Layout

_ANY = np.dtype(object)
# A table with a longer axis would leave no room for the tests.
_MOST_CODES = 1024


class Variable(NamedTuple):
    """A local of the call at this depth. Only generated code is sure to set one before it reads."""

    depth: int
    name: str
    is_generated: bool


class _Cell(NamedTuple):
    name: str
    is_in_row: bool


class _Attribute(NamedTuple):
    """Of a view that CPython keeps as an ordinary object."""

    view: View
    name: str


class Variables:
    """The `parameters` are the rows as records, the worker's `work`, and which rows have mail.

    It is only for as long as `work` keeps its limits and its value of `listening`.
    """

    def __init__(self, lowering: Lowering, flow: Flow, work: Any) -> None:
        self.paths = Paths(flow, self._merge, self._missing)
        self.arithmetic = Arithmetic(flow, self.paths.leave)
        self._records, self._work, has_mail = Node(_ANY), Node(_ANY), Node(np.dtype(bool))
        self.parameters = self._records, self._work, has_mail
        self.has_mail = self.arithmetic.of(has_mail)
        # The fields of the records, by name.
        self.cells = {it.name: it for it in _scalars_in(lowering.layout.record.cells.values())}
        self._flow, self._ranges = flow, _ranges(lowering.layout)
        self._work_view, journal = lowering.workspace.work, lowering.workspace.journal
        # What each variable holds until it is set. The attributes among them are never set.
        self._first: dict[Hashable, Any] = {
            _Cell(cell.name, False): self.arithmetic.of(
                flow.constant(cell.default, cell.type.dtype)
            )
            for cell in _scalars_in(lowering.frame.record.cells.values())
        }
        known = {
            _Attribute(self._work_view, "has_mail"): True,
            _Attribute(self._work_view, "listening"): bool(work.listening),
            _Attribute(self._work_view, "inbox_limit"): work.inbox_limit,
            _Attribute(journal, "limit"): work.journal.limit,
        }
        self._first |= {place: self.arithmetic.constant(value) for place, value in known.items()}
        self._first[_Attribute(journal, "row")] = INDEX
        self._take_in(self._work_view, "flicks", "flicks")
        for owner, view in self._work_view.nested().items():
            for name, slot in view.slots().items() if view.plain else ():
                if not slot.writable or (owner == "tick" and name != "seconds"):
                    self._take_in(view, name, f"{owner}.{name}")

    def get(self, name: Hashable) -> Any:
        values = self.paths.now.values
        if (value := values[name] if name in values else self._missing(name, None)) is None:
            raise NoColumnError
        return value

    def set(self, name: Hashable, value: object) -> None:
        self.paths.now.values[name] = value

    def forget_locals(self) -> None:
        """Those of the innermost call."""
        values, depth = self.paths.now.values, self.paths.depth
        for name in [it for it in values if isinstance(it, Variable) and it.depth == depth]:
            del values[name]

    def read(self, view: View, name: str) -> Any:
        if isinstance(nested := view.members.get(name), View | Span):
            return nested
        cell = slot_of(view, name).cell
        if view.plain:
            return self.get(_Attribute(view, name))
        parts = [self.get(_Cell(it.name, view.area == "row")) for it in _scalars_in([cell])]
        return sequence(cell.type.cls, parts) if isinstance(cell.type, RecordType) else parts[0]

    def write(self, view: View, name: str, value: object) -> None:
        slot = slot_of(view, name)
        if not slot.writable or _Attribute(view, name) in self._first:
            raise NoColumnError
        if view.plain:
            self.set(_Attribute(view, name), value)
            return
        stored = self.stored(slot.cell, value)
        changes: dict[Hashable, Any] = {
            _Cell(it.name, view.area == "row"): stored[it] for it in stored
        }
        lands = self._flow.true
        if slot.rank:
            last, rank = _Cell(slot.rank.name, False), self.read(self._work_view, "rank")
            changes[last], lands = rank, self.arithmetic.binary(">=", rank, self.get(last)).node
        for place, new in changes.items():
            self.set(place, self._merge(lands, new, self.get(place)) if slot.rank else new)

    def stored(self, cell: Cell, value: object) -> dict[Cell, Number]:
        """What each scalar of a cell holds once the cell has been given the value."""
        scalars = _scalars_in([cell])
        given = items_of(value, len(scalars)) if cell.type.is_packed else [value]
        pairs = zip(scalars, given, strict=True)
        return {scalar: self.arithmetic.stored(part, scalar.type) for scalar, part in pairs}

    def changed_cells(self) -> dict[str, Node]:
        """What to store in the rows, once the step is over."""
        changed = {}
        for place, value in self.paths.now.values.items():
            is_in_row = isinstance(place, _Cell) and place.is_in_row
            if is_in_row and value.node is not self._missing(place, None).node:
                assert isinstance(place, _Cell)
                changed[place.name] = self.for_storing(value)
        return changed

    def for_storing(self, value: Number) -> Node:
        """Rows that would get a NaN are left, since its bits may vary."""
        if value.node.dtype.kind == "f":
            self.paths.leave(self._flow.apply(np.isnan, value.node))
        return value.node

    def _merge(self, test: Node, first: object, second: object) -> object:
        if not (isinstance(first, Compound) and isinstance(second, Compound)):
            return first if first is second else self.arithmetic.merge(test, first, second)
        if first.cls is not second.cls or first.parts.keys() != second.parts.keys():
            return None
        merged = {at: self._merge(test, it, second.parts[at]) for at, it in first.parts.items()}
        return Compound(first.cls, merged)

    def _missing(self, name: Hashable, elsewhere: object) -> Any:
        if isinstance(name, Variable):
            return elsewhere if name.is_generated else None
        if isinstance(name, _Cell) and name.is_in_row and name not in self._first:
            self._first[name] = self._load(name.name)
        return self._first.get(name)

    def _load(self, name: str) -> Number:
        flow = self._flow
        column = flow.call(itemgetter(name), self._records, dtype=self.cells[name].type.dtype)
        if 0 < len(values := self._ranges.get(name, range(0))) <= _MOST_CODES:
            if values[0] or column.dtype.itemsize > 1:
                column = flow.call(np.add, column, flow.constant(-values[0], np.int16))
            column = flow.keyed(flow.cast(column, np.int16), np.array(values, np.int64))
        return self.arithmetic.of(column)

    def _take_in(self, view: View, name: str, path: str) -> None:
        """The same for every row, and read in each tick."""
        kind, get = view.slots()[name].cell.type, attrgetter(path)
        if _is_scalar(kind):
            dtype = np.bool_ if kind.is_bool else np.float64 if kind.is_float else np.int64
            node = self._flow.call(lambda work: np.array(get(work), dtype), self._work, dtype=dtype)
            self._first[_Attribute(view, name)] = self.arithmetic.of(node)


def slot_of(view: View, name: str) -> Slot:
    slot = view.members.get(name)
    if not isinstance(slot, Slot) or not _scalars_in([slot.cell]):
        raise NoColumnError
    return slot


def _scalars_in(cells: Iterable[Cell]) -> list[Cell]:
    """The cells that are scalars, and one for each component of those that are vectors."""
    scalars = []
    for cell in cells:
        kind = cell.type
        if _is_scalar(kind):
            scalars.append(cell)
        elif isinstance(kind, RecordType) and kind.is_vector and kind.length is None:
            for axis, default in enumerate(kind.present(cell.default)):
                scalars.append(
                    Cell(f"{cell.name}.{axis}", FLOAT, default, cell.offset + axis * WORD)
                )
    return scalars


def _is_scalar(kind: FieldType) -> bool:
    return kind.length is None and not kind.is_packed


def _ranges(layout: Layout) -> dict[str, range]:
    """The values of the cells that can have only a few."""
    ranges = {}
    for layer in (layer for layer in layout.layers if not layer.chart):
        ranges[layer.state.name] = range(-1, len(layer.table.states))
        ranges[layer.entering.name] = range(layer.depth + 2)
        for own in layer.locals.values():
            results = (it for key, it in own.items() if key.partition(" ")[0] in ("task", "link"))
            ranges |= {local.cell.name: range(len(Result)) for local in results}
    return ranges
