"""What each byte of a row means, by ids and names that outlast an edit of the graph."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import Need
from tickwise.compiler.fingerprint import fingerprint_of
from tickwise.compiler.tables import ROOT, LayerTable, Role
from tickwise.compiler.terms import Use
from tickwise.data.fields import FieldType
from tickwise.layout.cells import Cell
from tickwise.layout.kinds import Kind, Typed
from tickwise.layout.layer import LayerLayout, owner_names
from tickwise.layout.row import Layout


class Place(NamedTuple):
    """Where a value is in a row."""

    kind: Kind
    length: int | None
    offset: int

    @classmethod
    def of(cls, cell: Cell, declared: FieldType | None = None) -> "Place":
        return cls(Kind.of(declared or cell.type), cell.type.length, cell.offset)

    @property
    def type(self) -> FieldType:
        return FieldType(self.kind.scalar, self.length)

    def column(self, rows: NDArray[np.uint8]) -> NDArray[Any]:
        """A view of this value in each of `rows`."""
        lanes = rows[:, self.offset : self.offset + self.type.size].view(self.kind.scalar)
        return lanes[:, 0] if self.length is None else lanes

    def typed(self, rows: NDArray[np.uint8], chosen: Any = slice(None)) -> Typed:
        return Typed(self.kind, self.column(rows)[chosen])


class StateSchema(NamedTuple):
    """`values` only mean something while the state is entered. See `LayerLayout.locals`."""

    id: str
    path: str
    parent: int
    values: Mapping[str, Place]


class LayerSchema(NamedTuple):
    """`values` has "state" and "entering", and whatever else lasts as long as the layer."""

    id: str
    name: str
    kind: str
    values: Mapping[str, Place]
    states: Sequence[StateSchema]
    # The leases that its states claim.
    leases: Sequence[str]

    def chain(self, state: int) -> list[int]:
        """The states from the top down to `state`."""
        chain = []
        while state != ROOT:
            chain.append(state)
            state = self.states[state].parent
        return chain[::-1]

    def groups(self, rows: NDArray[np.uint8]) -> Iterable["Group"]:
        """The rows that have the same active path, entered to the same depth."""
        states, waiting = (self.values[key].column(rows) for key in ("state", "entering"))
        codes = (states.astype(np.int64) << 32) | waiting
        order = np.argsort(codes, kind="stable")
        for chosen in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
            if len(chosen):
                chain, entering = self.chain(int(states[chosen[0]])), int(waiting[chosen[0]])
                yield Group(chosen, chain, chain[: entering - 1] if entering else chain)


class Group(NamedTuple):
    rows: NDArray[np.intp]
    active: list[int]
    entered: list[int]


class Owner(NamedTuple):
    """A use of logic or a delayed transition, told from its siblings by more than its position."""

    # The name of the logic, or ">" and the id of the transition's target.
    family: str
    # A hash of the logic's config, or of the transition's terms.
    digest: str


@dataclass(frozen=True)
class Schema:
    """Rows of equal schemas with the same `owners` can be copied as they are."""

    graph: str = field(compare=False)
    graph_id: str = field(compare=False)
    fingerprint: str = field(compare=False)
    size: int
    roles: Mapping[str, Role]
    fields: Mapping[str, Place]
    # Flags, the time scale, the random stream, leases and the like.
    runtime: Mapping[str, Place]
    layers: Sequence[LayerSchema]
    # By the id of a state or a layer, and then by the name in the keys of its values.
    # Saves of 0.1.0 have none.
    owners: Mapping[str, Mapping[str, Owner]] = field(compare=False)


def schema_of(layout: Layout, fingerprint: str, left_out: Iterable[str] = ()) -> Schema:
    names = sorted(layout.variables.keys() - set(left_out))
    return Schema(
        layout.tables.name,
        layout.tables.id,
        fingerprint,
        layout.size,
        {name: layout.variables[name].role for name in names},
        {name: Place.of(layout.cells[name]) for name in names},
        {key: Place.of(cell) for key, cell in runtime_cells(layout).items()},
        [_layer_schema(layer) for layer in layout.layers],
        {key: found for each in layout.layers for key, found in _owners(each.table) if found},
    )


def runtime_cells(layout: Layout) -> dict[str, Cell]:
    optional = {"id": layout.id, "random": layout.random}
    return {
        "flags": layout.flags,
        "time_scale": layout.time_scale,
        **{key: cell for key, cell in optional.items() if cell},
        **{f"raised {name}": cell for name, cell in layout.raised.items()},
        **{f"sequence {block.name}": cell for block, cell in layout.sequences.items()},
        **{
            f"lease {lease.name}.{part}": cell
            for lease, cells in layout.leases.items()
            for part, cell in cells._asdict().items()
        },
    }


def memory_types(uses: Sequence[Use]) -> dict[str, FieldType]:
    """By key, the types as they were declared: cells that states share do not know of enums."""
    return {
        f"memory {owner} {wanted.block.name}.{member.name}": member.type
        for owner, use in zip(owner_names(uses), uses, strict=True)
        for wanted in use.logic.takes(Need.MEMORY)
        if wanted.block
        for member in wanted.block.fields
    }


def _owners(table: LayerTable) -> Iterator[tuple[str, dict[str, Owner]]]:
    places = [(state.id, state.uses, state.transitions) for state in table.states]
    for key, uses, leaving in ((table.id, table.evaluators, table.root_transitions), *places):
        owners = {
            name: Owner(use.logic.name, fingerprint_of(use.config)[:8])
            for name, use in zip(owner_names(uses), uses, strict=True)
        }
        for row in (table.transitions[index] for index in leaving):
            if row.delay is not None:
                target = table.id if row.target == ROOT else table.states[row.target].id
                terms = row.on, row.on_results, row.windows, row.condition, row.do, row.delay
                owners[row.id] = Owner(f">{target}", fingerprint_of((row.ends, *terms))[:8])
        yield key, owners


def _layer_schema(layer: LayerLayout) -> LayerSchema:
    table = layer.table

    def places(state: int, uses: Sequence[Use]) -> dict[str, Place]:
        declared = memory_types(uses)
        return {k: Place.of(cell, declared.get(k)) for k, (cell, _) in layer.locals[state].items()}

    cells = {
        "state": layer.state,
        "entering": layer.entering,
        "status": layer.status,
        "started": layer.started,
        **{f"carried {name}": cell for name, cell in layer.carried.items()},
        **{f"last {table.states[index].id}": cell for index, cell in layer.last_child.items()},
    }
    values = {key: Place.of(cell) for key, cell in cells.items() if cell}
    states = [StateSchema(s.id, s.path, s.parent, places(s.index, s.uses)) for s in table.states]
    claimed = {w.block.name for w in layer.usage.takes(Need.LEASE) if w.writes and w.block}
    values |= places(ROOT, table.evaluators)
    return LayerSchema(table.id, table.name, table.kind, values, states, sorted(claimed))
