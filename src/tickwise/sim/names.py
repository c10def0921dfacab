"""Layers, states and fields by the names that the game uses, looked up once."""

from typing import NamedTuple

from tickwise.compiler.lookup import find_layer, find_state
from tickwise.compiler.tables import Role
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout


class NamedLayer(NamedTuple):
    layout: LayerLayout
    # The name of the cell that holds its deepest state.
    state: str
    # By that cell's value. The last is None, for -1.
    paths: tuple[str | None, ...]


def public_cells(layout: Layout, role: Role) -> dict[str, Cell]:
    """The cells that the game may name."""
    named = layout.named(role).items()
    return {name: cell for name, cell in named if not layout.variables[name].is_internal}


class Names:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.cells = {role: public_cells(layout, role) for role in Role}
        # The cells whose values the game gets just as they are stored.
        self.plain = {
            role: {n: c.name for n, c in cells.items() if not (c.type.enum or c.type.length)}
            for role, cells in self.cells.items()
        }
        self._layers: dict[str | None, NamedLayer] = {}
        self._states: dict[tuple[str, str | None], tuple[NamedLayer, range]] = {}

    def layer(self, name: str | None) -> NamedLayer:
        try:
            return self._layers[name]
        except KeyError:
            table = find_layer(self._layout.tables, name)
        found = self._layout.layers[table.index]
        paths = (*(state.path for state in table.states), None)
        return self._layers.setdefault(name, NamedLayer(found, found.state.name, paths))

    def state(self, name: str, layer: str | None) -> tuple[NamedLayer, range]:
        """Its layer, and the indexes of the state and all below it."""
        if (name, layer) not in self._states:
            table, state = find_state(self._layout.tables, name, layer)
            last = state
            while last.children:
                last = table.states[max(last.children)]
            self._states[name, layer] = self.layer(table.name), range(state.index, last.index + 1)
        return self._states[name, layer]
