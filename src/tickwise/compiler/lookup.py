"""Finds layers and states in compiled tables by the names that people use."""

from tickwise.compiler.tables import LayerTable, StateRow, Tables
from tickwise.data.errors import UnknownNameError, unknown_name


def find_layer(tables: Tables, name: str | None = None) -> LayerTable:
    """The layer called `name`, which may be left out if there is only one."""
    names = [layer.name for layer in tables.layers]
    if name is None:
        if len(names) == 1:
            return tables.layers[0]
        listed = ", ".join(names)
        raise UnknownNameError(f"{tables.name} has {len(names)} layers, so name one: {listed}")
    if name not in names:
        raise unknown_name("layer", name, tables.name, names)
    return tables.layers[names.index(name)]


def find_state(tables: Tables, name: str, layer: str | None = None) -> tuple[LayerTable, StateRow]:
    """The state with this path, or the only one whose path ends so. A whole path wins.

    Without `layer` every layer is searched, and `name` may begin with a layer's name and a dot.
    It takes time in proportion to the graph, so keep the result.
    """
    layers = tables.layers if layer is None else (find_layer(tables, layer),)
    found = [(table, state) for table in layers for state in _matches(table, name)]
    if not found:
        head, _, tail = str(name).partition(".")
        named = (table for table in layers if table.name == head)
        found = [(table, state) for table in named for state in _matches(table, tail)]
    if len(found) == 1:
        return found[0]
    where = tables.name if layer is None else f"layer {layer}"
    if not found:
        known = (row.path if "." in str(name) else row.name for t in layers for row in t.states)
        raise unknown_name("state", name, where, dict.fromkeys(known))
    spans_layers = any(table is not found[0][0] for table, _ in found)
    choices = [f"{table.name}.{row.path}" if spans_layers else row.path for table, row in found]
    hint = " or ".join(choices[:4]) + (", ..." if len(choices) > 4 else "")
    raise UnknownNameError(f'"{name}" fits {len(found)} states in {where}: write {hint}')


def span_of(table: LayerTable, state: int) -> range:
    """The indexes of a state and all below it."""
    last = table.states[state]
    while last.children:
        last = table.states[max(last.children)]
    return range(state, last.index + 1)


def _matches(layer: LayerTable, name: str) -> list[StateRow]:
    whole = [state for state in layer.states if state.path == name]
    return whole or [state for state in layer.states if state.path.endswith(f".{name}")]
