"""What each byte of a row means, by ids and names that outlast an edit of the graph."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.scripts.outline import Script
from tickwise.catalog.specs import Need
from tickwise.compiler.fingerprint import fingerprint_of
from tickwise.compiler.tables import ROOT, LayerTable, Role
from tickwise.compiler.terms import Use
from tickwise.data.fields import FieldType
from tickwise.layout.cells import Cell
from tickwise.layout.chart import ENTERING, HISTORY, REGION, WAITING, ChartLayout
from tickwise.layout.kinds import Kind, Typed
from tickwise.layout.layer import NO_STATE, LayerLayout, in_use, owner_names
from tickwise.layout.row import Layout

# The values of a layer that can pause states: "state" and "entering" of each path, newest first.
STACK_KEYS = ("paused", "paused entering")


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


class ChartSchema(NamedTuple):
    """What a chart's queues and histories mean by their numbers."""

    # By state: "parallel", "final", "shallow", "deep" or "".
    kinds: tuple[str, ...]
    disabled: tuple[int, ...]
    triggers: tuple[str, ...]
    ids: tuple[str, ...]


class LayerSchema(NamedTuple):
    """`values` has "state" and "entering", and whatever else lasts as long as the layer."""

    id: str
    name: str
    kind: str
    values: Mapping[str, Place]
    states: Sequence[StateSchema]
    # The leases that its states claim.
    leases: Sequence[str]
    chart: ChartSchema | None = None

    @property
    def heads(self) -> list[int]:
        """The states at which a chart's regions begin, but for the layer's own."""
        return self.heads_below(ROOT)

    @property
    def regions(self) -> list[tuple[Place, Place]]:
        """The "state" and "entering" of the layer, and then of each of `heads`."""
        ids = (self.states[head].id for head in self.heads)
        keys = [("state", "entering"), *((REGION + each, ENTERING + each) for each in ids)]
        return [(self.values[state], self.values[entering]) for state, entering in keys]

    def heads_below(self, above: int) -> list[int]:
        kinds = self.chart.kinds if self.chart else ()
        parents = {at for at, kind in enumerate(kinds) if kind == "parallel"}
        inside = (at for at, state in enumerate(self.states) if parents and state.parent in parents)
        heads = (at for at in inside if not self.is_history(at))
        return [at for at in heads if above in (ROOT, *self.chain(at)[:-1])]

    def is_history(self, state: int) -> bool:
        return bool(self.chart and self.chart.kinds[state] in ("shallow", "deep"))

    def remembered_by(self, history: int) -> list[Place]:
        """What it keeps of its parent's region, and if it is deep, of each region inside."""
        assert self.chart
        state, key = self.states[history], HISTORY + self.states[history].id
        inner = self.heads_below(state.parent) if self.chart.kinds[history] == "deep" else []
        return [
            self.values[each] for each in (key, *(f"{key} {self.states[at].id}" for at in inner))
        ]

    def chain(self, state: int) -> list[int]:
        """The states from the top down to `state`."""
        chain = []
        while state != ROOT:
            chain.append(state)
            state = self.states[state].parent
        return chain[::-1]

    def groups(self, rows: NDArray[np.uint8]) -> Iterable["Group"]:
        """The rows that have the same active and paused paths, entered to the same depths."""
        if self.chart:
            yield from self._chart_groups(rows)
            return
        states, waiting = (self.values[key].column(rows) for key in ("state", "entering"))
        codes = (states.astype(np.int64) << 32) | waiting
        stacks = [self.values[key].column(rows) for key in STACK_KEYS if key in self.values]
        for chosen in alike([codes, *stacks]):
            first = chosen[0]
            stack = zip(*(column[first].tolist()[::-1] for column in stacks), strict=True)
            paused = tuple(self._path(*each) for each in stack if each[0] != NO_STATE)
            yield Group(chosen, *self._path(int(states[first]), int(waiting[first])), paused)

    def _chart_groups(self, rows: NDArray[np.uint8]) -> Iterator["Group"]:
        """Their states are in file order."""
        regions = [(state.column(rows), entering.column(rows)) for state, entering in self.regions]
        columns = (column for region in regions for column in region)
        for chosen in alike([self.values[WAITING].column(rows), *columns]):
            paths = [self._path(int(end[chosen[0]]), int(at[chosen[0]])) for end, at in regions]
            active = sorted({state for path in paths for state in path.states})
            waiting = {state for path in paths for state in path.states[len(path.entered) :]}
            yield Group(chosen, active, [state for state in active if state not in waiting])

    def values_in(self, group: "Group") -> dict[int, dict[str, Place]]:
        """The values of each state that has been entered, whether it is active or paused."""
        entered = [*(state for path in group.paused for state in path.entered), *group.entered]
        return {at: in_use(self.states[at].values, at not in group.active) for at in entered}

    def _path(self, leaf: int, entering: int) -> "Path":
        chain = self.chain(leaf)
        return Path(chain, chain[: entering - 1] if entering else chain)


class Path(NamedTuple):
    states: list[int]
    entered: list[int]


class Group(NamedTuple):
    rows: NDArray[np.intp]
    active: list[int]
    entered: list[int]
    # Oldest first.
    paused: tuple[Path, ...] = ()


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
    # By the name of their logic.
    scripts: Mapping[str, Script] = field(default_factory=dict)

    def places(self) -> Iterator[Place]:
        yield from (*self.fields.values(), *self.runtime.values())
        for layer in self.layers:
            yield from layer.values.values()
            yield from (place for state in layer.states for place in state.values.values())


def alike(columns: Sequence[NDArray[Any]]) -> list[NDArray[np.intp]]:
    """The places of the rows, in groups that agree in every one of these columns."""
    codes = columns[0]
    if len(columns) > 1:
        codes = np.unique(np.column_stack(columns), return_inverse=True, axis=0)[1]
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return [group for group in groups if len(group)]


def schema_of(layout: Layout, fingerprint: str, left_out: Iterable[str] = ()) -> Schema:
    names = sorted(layout.variables.keys() - set(left_out))
    uses = (use for layer in layout.tables.layers for state in layer.states for use in state.uses)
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
        {use.logic.name: use.logic.script for use in uses if use.logic.script},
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
            f"{'actor ' * lease.is_on_actors}lease {lease.name}.{part}": cell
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
        for row in (row for row in table.transitions if row.held_for) if key == table.id else ():
            target = table.id if row.target == ROOT else table.states[row.target].id
            owners.setdefault(row.id, Owner(f">{target}", fingerprint_of((row.condition,))[:8]))
        yield key, owners


def _layer_schema(layer: LayerLayout) -> LayerSchema:
    table = layer.table

    def places(state: int, uses: Sequence[Use]) -> dict[str, Place]:
        declared = memory_types(uses)
        return {k: Place.of(cell, declared.get(k)) for k, (cell, _) in layer.locals[state].items()}

    cells = {
        "state": layer.state,
        "entering": layer.entering,
        "paused": layer.paused,
        "paused entering": layer.paused_entering,
        "status": layer.status,
        "started": layer.started,
        **(layer.chart.values if layer.chart else {}),
        **{f"carried {name}": cell for name, cell in layer.carried.items()},
        **{f"last {table.states[index].id}": cell for index, cell in layer.last_child.items()},
        **{f"{key} {table.states[index].id}": cell for (index, key), cell in layer.runs.items()},
    }
    values = {key: Place.of(cell) for key, cell in cells.items() if cell}
    states = [StateSchema(s.id, s.path, s.parent, places(s.index, s.uses)) for s in table.states]
    claimed = {w.block.name for w in layer.usage.takes(Need.LEASE) if w.writes and w.block}
    values |= places(ROOT, table.evaluators)
    chart = _chart_schema(table, layer.chart) if layer.chart else None
    return LayerSchema(table.id, table.name, table.kind, values, states, sorted(claimed), chart)


def _chart_schema(table: LayerTable, chart: ChartLayout) -> ChartSchema:
    kinds = tuple(s.history or "parallel" * s.parallel or "final" * s.final for s in table.states)
    disabled = tuple(state.index for state in table.states if not state.enabled)
    return ChartSchema(kinds, disabled, chart.triggers.names, chart.triggers.ids)
