"""The row: everything that an actor is, as plain data."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler.charts.triggers import received_by
from tickwise.compiler.tables import Role, Tables
from tickwise.compiler.terms import Use
from tickwise.compiler.usage import Usage
from tickwise.data.fields import ACTOR_ID, BOOL, FLOAT, INT
from tickwise.layout.cells import INT32, UINT8, Cell, Record, copy_span
from tickwise.layout.layer import LayerLayout
from tickwise.layout.messages import Messages
from tickwise.layout.spawns import Spawnable, spawn_forms

# The bits of a row's `flags`.
FAULTED = 1
STOPPED = 2
SUSPENDED = 4
STEPPING = 8
SCALED = 16

# Values of a lease's `wanted` and `owner`.
ANY_SLOT = -1
NO_CLAIM = -2
NO_OWNER = -1


class LeaseCells(NamedTuple):
    """An actor's side of one kind of lease. No other record of who holds what exists."""

    held: Cell
    slot: Cell
    token: Cell
    refused: Cell
    wanted: Cell
    priority: Cell
    # The state whose exit releases it.
    owner: Cell
    # Flicks since the last heartbeat.
    age: Cell


_LEASE_CELLS = (
    (BOOL, False), (INT, -1), (INT, 0), (BOOL, False),
    (INT, NO_CLAIM), (INT, 0), (INT32, NO_OWNER), (INT, 0),
)  # fmt: skip


class Layout:
    """Where a graph and its operators keep each value in a row.

    `tables.variables` must already hold the operators' fields. `spawnable` leaves the row alone.
    """

    def __init__(
        self, tables: Tables, operators: tuple[Use, ...] = (), spawnable: Spawnable | None = None
    ) -> None:
        self.tables = tables
        self.operators = operators
        self.is_one_pass = all(use.logic.shares_pass for use in operators)
        self.record = record = Record()
        self.variables = {variable.name: variable for variable in tables.variables}
        self.cells: dict[str, Cell] = {}
        # Intents and signals come first, so that a tick's input is one run of bytes.
        self._add_variables(Role.INTENT)
        record.pack()
        self.intent_size = record.used
        self._add_variables(Role.SIGNAL)
        record.pack()
        self.input_size = record.used

        self.flags = record.add("flags", UINT8)
        self.time_scale = record.add("time_scale", FLOAT, 1.0)
        self._add_variables(Role.CONTEXT)
        self._add_variables(Role.PARAMETER)
        self.layers = [LayerLayout(table, record) for table in tables.layers]

        after_layers = Usage().add_uses((*operators, *tables.derived))
        self.usage = usage = Usage(list(after_layers.callbacks), list(after_layers.terms))
        for layer in self.layers:
            usage.callbacks += layer.usage.callbacks
            usage.terms += layer.usage.terms
        # Signals that operators raise, which every layer sees in the next tick.
        self.raised = {
            name: record.add(f"raised_{number}", BOOL)
            for number, name in enumerate(sorted(after_layers.raised))
        }
        self.id = record.add("id", ACTOR_ID) if usage.takes(Need.ME, Need.OTHERS) else None
        self.random = record.add("random", INT) if self._draws_numbers() else None
        self.operations = list(dict.fromkeys((*tables.operations, *usage.operations)))
        self.sequences = {
            operation: record.add(f"sequence_{number}", INT)
            for number, operation in enumerate(self.operations)
            if operation.discrete
        }
        self.leases = {
            lease: self._add_lease(number) for number, lease in enumerate(usage.blocks(Need.LEASE))
        }
        self.shared: list[BlockSpec] = usage.shared
        self.others = usage.others
        routed = [route.event for route in tables.routes]
        routed += (event for layer in tables.layers for event in received_by(layer))
        spawns = spawn_forms(usage.spawns, spawnable or {})
        self.messages = Messages(
            routed, usage.blocks(Need.INBOX), usage.emitted, spawns, usage.despawns
        )
        record.pack(widest_first=False)
        self.size = record.size

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.record.dtype

    @property
    def fed_intents(self) -> list[Cell]:
        """The intents that events feed. Each gets its own value again at the end of the tick."""
        cells = (self.cells[route.target] for route in self.tables.routes)
        return [cell for cell in cells if cell.end <= self.intent_size]

    def records(self, rows: NDArray[np.uint8]) -> NDArray[Any]:
        """A view of the rows with a field for each cell."""
        return rows.view(self.dtype)[:, 0]

    def copy_input(
        self, rows: NDArray[np.uint8], source: NDArray[np.uint8], places: Any = None
    ) -> None:
        """Give the rows, or those at `places`, the intents and signals that are in `source`."""
        if places is None:
            copy_span(rows, source, 0, self.input_size)
        else:
            rows[places, : self.input_size] = source[:, : self.input_size]

    def spend_input(self, rows: NDArray[np.uint8], began: NDArray[np.uint8]) -> None:
        """Leave the input as a tick does: the intents that it `began` with, and no signals."""
        copy_span(rows, began, 0, self.intent_size)
        copy_span(rows, None, self.intent_size, self.input_size)

    def named(self, role: Role) -> dict[str, Cell]:
        """The cells of the variables that have `role`, by the variables' names."""
        return {v.name: self.cells[v.name] for v in self.variables.values() if v.role is role}

    def has_block(self, block: BlockSpec) -> bool:
        """Whether other actors see this block in these rows.

        Having its fields is not enough where they all come with other classes: a wolf with a
        `pos` is no `Sheep`. A block that has no class stands for a field in an expression.
        """
        for field in block.fields:
            variable = self.variables.get(field.name)
            if variable is None or variable.type != field.type or variable.role is Role.SIGNAL:
                return False
        if block.cls is None:
            return True
        taken = [*self.usage.blocks(Need.CONTEXT), *self.usage.blocks(Need.INTENT)]
        classes = {base.__name__ for each in taken if each.cls for base in each.cls.__mro__}
        brought = {field.name for each in taken for field in each.fields}
        return block.name in classes or any(field.name not in brought for field in block.fields)

    def _add_variables(self, role: Role) -> None:
        chosen = (variable for variable in self.variables.values() if variable.role is role)
        for number, variable in enumerate(chosen):
            cell = self.record.add(f"{role}_{number}", variable.type, variable.default)
            self.cells[variable.name], cell.label = cell, variable.name

    def _add_lease(self, number: int) -> LeaseCells:
        parts = zip(LeaseCells._fields, _LEASE_CELLS, strict=True)
        return LeaseCells(
            *(self.record.add(f"lease_{number}_{name}", *kind) for name, kind in parts)
        )

    def _draws_numbers(self) -> bool:
        return self.usage.draws or any(
            state.select in ("random", "weighted") and state.children
            for layer in self.tables.layers
            for state in layer.states
        )
