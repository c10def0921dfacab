"""Calls a batch operator with whole NumPy columns."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec, Callback, Need, Requirement
from tickwise.codegen.bundles import config_values
from tickwise.codegen.primitives import fail
from tickwise.compiler.terms import Use
from tickwise.data.columns import column_of, fill
from tickwise.data.errors import unknown_name
from tickwise.data.fields import Field
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.cells import Cell
from tickwise.layout.frame import OperationFrame
from tickwise.storage.snapshot import PopulationSnapshot, TickState, shared_value


class BatchTick(NamedTuple):
    """`dt` is a column if any of the actors has a `time_scale` of its own."""

    dt: Any
    number: int
    replaying: bool
    seconds: float = 0.0


class Columns:
    """A block whose fields are columns. Assigning to one fills it."""

    def __init__(self, name: str, columns: Mapping[str, Any], writable: bool) -> None:
        vars(self).update(columns, _name=name, _fields=tuple(columns), _writable=writable)

    def __getattr__(self, field: str) -> Any:
        raise unknown_name("field", field, self._name, self._fields)

    def __setattr__(self, field: str, values: Any) -> None:
        column = getattr(self, field)
        if not self._writable:
            fail("cannot set {}.{}: it is read-only here", self._name, field)
        if values is not column:
            fill(column, values)


class Batch(NamedTuple):
    """The actors at `rows` of a population, or all of them, in one tick."""

    population: PopulationSnapshot
    rows: NDArray[np.intp] | None
    frame: OperationFrame
    staged: NDArray[np.uint8]
    tick_state: TickState
    flicks: int
    number: int
    replaying: bool

    def call(self, use: Use, callback: Callback, instance: object) -> object:
        afterwards: list[Callable[[], None]] = []
        config = config_values(use)
        arguments = {
            wanted.name: config[wanted.name]
            if wanted.need is Need.CONFIG
            else self._argument(wanted, afterwards)
            for wanted in callback.requirements
        }
        positional = [arguments.pop(w.name) for w in callback.requirements if not w.keyword_only]
        result = callback.function(*[instance] * callback.is_method, *positional, **arguments)
        for write_back in afterwards:
            write_back()
        return result

    def _argument(self, wanted: Requirement, afterwards: list[Callable[[], None]]) -> object:
        layout, records, block = self.population.layout, self.population.records, wanted.block
        if wanted.need is Need.TICK:
            scales = self._chosen(records[layout.time_scale.name])
            flicks = self.flicks if (scales == 1).all() else np.rint(self.flicks * scales)
            return BatchTick(flicks / FLICKS_PER_SECOND, self.number, self.replaying)
        if wanted.need is Need.ME:
            return Columns(
                "Me", {"id": _read_only(self._chosen(self.population.header.ids))}, False
            )
        assert block
        names = [field.name for field in block.fields]
        cells: dict[str, Cell]
        match wanted.need:
            case Need.SHARED:
                values = {field.name: self._shared(block, field) for field in block.fields}
                return Columns(block.name, values, False)
            case Need.OPERATION:
                cells = dict(self.frame.values[block])
                if block.discrete:
                    cells["sequence"] = self.frame.sequences[block]
                records = self._operations()
            case Need.LEASE:
                cells = layout.leases[block]._asdict()
            case Need.SIGNALS if wanted.writes:
                cells = {name: layout.raised[name] for name in names}
            case _:
                cells = {name: layout.cells[name] for name in names}
        stored = {name: self._chosen(records[cell.name]) for name, cell in cells.items()}
        columns = {
            name: column_of(stored[name] if wanted.writes else _read_only(stored[name]), cell.type)
            for name, cell in cells.items()
        }

        def write_back() -> None:
            for name, cell in cells.items():
                records[cell.name][self.rows] = stored[name]

        if wanted.writes and self.rows is not None:
            afterwards.append(write_back)
        return Columns(block.name, columns, wanted.writes)

    def _shared(self, block: BlockSpec, field: Field) -> Any:
        value = _read_only(shared_value(self.tick_state, block, field.name))
        if not field.type.is_packed:
            return value
        is_array = field.type.length is not None
        return column_of(value, field.type) if is_array else field.type.present(value)

    def _operations(self) -> NDArray[Any]:
        count = len(self.population.rows)
        if not self.frame.size:
            return np.zeros(count, self.frame.record.dtype)
        return self.staged[:count].view(self.frame.record.dtype)[:, 0]

    def _chosen(self, column: NDArray[Any]) -> NDArray[Any]:
        return column if self.rows is None else column[self.rows]


def _read_only(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        column = column.view()
        column.flags.writeable = False
    return column
