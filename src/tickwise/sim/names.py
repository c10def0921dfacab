"""Layers, states and fields by the names that the game uses, looked up once."""

from dataclasses import dataclass

from tickwise.compiler.lookup import find_layer, find_state, span_of
from tickwise.compiler.tables import Role
from tickwise.data.errors import unknown_name
from tickwise.data.fields import FieldType
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout


@dataclass(frozen=True, slots=True)
class NamedLayer:
    layout: LayerLayout
    # The name of the cell that holds its deepest state.
    state: str
    # By that cell's value. The last is None, for -1.
    paths: tuple[str | None, ...]


def public_cells(layout: Layout, role: Role) -> dict[str, Cell]:
    """The cells that the game may name."""
    named = layout.named(role).items()
    return {name: cell for name, cell in named if not layout.variables[name].is_internal}


def _is_plain(kind: FieldType) -> bool:
    return not (kind.enum or kind.length or kind.is_packed)


class Names:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.cells = {role: public_cells(layout, role) for role in Role}
        # The cells whose values the game gets just as they are stored.
        self.plain = {
            role: {n: c.name for n, c in cells.items() if _is_plain(c.type)}
            for role, cells in self.cells.items()
        }
        # The events that a name alone says all about.
        self.bare_events = {it.name: it for it in layout.messages.received if not it.fields}
        # What `layer` has been asked for so far.
        self._layers: dict[str | None, NamedLayer] = {}
        self._states: dict[tuple[str, str | None], tuple[Cell, range]] = {}
        self._tags: dict[tuple[str, str | None], list[tuple[str, frozenset[int]]]] = {}

    def layer(self, name: str | None) -> NamedLayer:
        try:
            return self._layers[name]
        except KeyError:
            table = find_layer(self._layout.tables, name)
        found = self._layout.layers[table.index]
        paths = (*(state.path for state in table.states), None)
        return self._layers.setdefault(name, NamedLayer(found, found.state.name, paths))

    def state(self, name: str, layer: str | None) -> tuple[Cell, range]:
        """The cell of its region, and the indexes of the state and all below it."""
        if (name, layer) not in self._states:
            table, state = find_state(self._layout.tables, name, layer)
            region = self._layout.layers[table.index].region_of(state.index)
            self._states[name, layer] = region.state, span_of(table, state.index)
        return self._states[name, layer]

    def tag(self, name: str, layer: str | None) -> list[tuple[str, frozenset[int]]]:
        """For each region that has the tag: its state's cell, and the values in which it is on."""
        if (name, layer) not in self._tags:
            tables = self._layout.tables
            known = {tag: None for each in tables.layers for s in each.states for tag in s.tags}
            if name not in known:
                raise unknown_name("tag", name, tables.name, known)
            found: dict[str, frozenset[int]] = {}
            for table in tables.layers if layer is None else [find_layer(tables, layer)]:
                for state in (each for each in table.states if name in each.tags):
                    cell = self._layout.layers[table.index].region_of(state.index).state.name
                    found[cell] = found.get(cell, frozenset()).union(span_of(table, state.index))
            self._tags[name, layer] = list(found.items())
        return self._tags[name, layer]
