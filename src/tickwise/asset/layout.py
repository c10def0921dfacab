"""Keeps the positions under `layout` with their states as those are renamed, moved and deleted."""

from collections.abc import Iterable, Mapping
from typing import Any

from tickwise.asset.errors import EditError
from tickwise.asset.parts import FORMATS, Part
from tickwise.asset.tree import Map, Plain, Seq, map_at, refill, renamed_key, section, to_python

LAYOUT_VERSION = "1"


def position_of(state: Part) -> tuple[float, ...] | None:
    """Its position, unless what is stored is not two or more numbers."""
    numbers = to_python(state.position) if isinstance(state.position, Seq) else []
    valid = len(numbers) >= 2 and all(type(number) in (int, float) for number in numbers)
    return tuple(numbers) if valid else None


class Layout:
    """Hands each state its position. A layout of another version is never touched."""

    def __init__(self, graph: Part) -> None:
        self.graph = graph
        stored = map_at(graph.data, "layout")
        self.known = stored.get("version", LAYOUT_VERSION) == LAYOUT_VERSION
        # Whose each key was when the draft was opened.
        self.layers: dict[tuple[str, str], Part] = {}
        self.states: dict[Part, dict[str, Part]] = {}
        for layer in graph.children if self.known else ():
            self.layers[layer.kind, layer.name] = layer
            table = map_at(map_at(stored, layer.kind + "s"), layer.name)
            self.states[layer] = {state.path: state for state in layer.below()} if table else {}
            for path, state in self.states[layer].items():
                state.position = table.get(path)

    def require_known(self) -> None:
        if not self.known:
            raise EditError("the layout is of an unknown version: upgrade Tickwise, or remove it")

    def write_back(self) -> None:
        if not self.known:
            return
        before = map_at(self.graph.data, "layout")
        had_tables = "layers" in before or "subtrees" in before
        for kind in ("layer", "subtree"):
            self._write_section(kind, map_at(before, kind + "s"))
        if had_tables and before.keys() <= {"version"}:
            del self.graph.data["layout"]

    def _write_section(self, kind: str, old: Map) -> None:
        tables = Map()
        layers = [layer for layer in self.graph.children if layer.kind == kind]
        for key, table in old.items():
            layer = self.layers.get((kind, key))
            if layer is None:
                tables.setdefault(key, table)
            elif layer in layers:
                tables[renamed_key(key, layer.name)] = table
        for layer in layers:
            table = map_at(tables, layer.name)
            was_empty = not table
            refill_positions(table, layer.below(), self.states.get(layer, {}))
            if table:
                table.block = table.block or was_empty
                tables[layer.name] = table
            elif not was_empty:
                del tables[layer.name]
        if tables:
            layout = section(self.graph.data, "layout", FORMATS["graph"].keys)
            if not old:
                layout.setdefault("version", Plain(LAYOUT_VERSION))
            refill(section(layout, kind + "s"), tables.items())
        elif old:
            del self.graph.data["layout"][kind + "s"]


def refill_positions(table: Map, states: Iterable[Any], owners: Mapping[str, Any]) -> None:
    """`states` are a layer's parts as they now are, and `owners` has the one that each key named.

    A position that is no state's, such as that of an imported Entry node, stays.
    """
    placed = {state: state.path for state in states if state.position is not None}
    taken = set(placed.values())
    pairs: list[tuple[str, Any]] = []
    for key, value in table.items():
        state = owners.get(key)
        if state is None and key not in taken:
            pairs.append((key, value))
        elif state is not None and state in placed:
            pairs.append((renamed_key(key, placed.pop(state)), state.position))
    refill(table, [*pairs, *((path, state.position) for state, path in placed.items())])
