"""What one row holds, by the names in the graph."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tickwise.compiler.tables import ROOT
from tickwise.data.time import to_seconds
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout


class ActiveState(NamedTuple):
    """A clock is None if nothing in the graph makes the state keep it."""

    state: int
    seconds: float | None
    progress: float | None


class RowView:
    def __init__(self, layout: Layout, row: Any) -> None:
        self._layout, self._row = layout, row

    def field(self, name: str) -> Any:
        cell = self._layout.cells[name]
        return cell.type.present(self._row[cell.name])

    def path(self, layer_index: int) -> Iterator[ActiveState]:
        """Root first."""
        layer, row = self._layout.layers[layer_index], self._row
        for index in self._chain(layer):
            timer, written = (layer.cell(index, key) for key in ("seconds", "progress"))
            progress = float(row[written.name]) if written else None
            if timer and (duration := layer.table.states[index].duration):
                progress = min(int(row[timer.name]) / duration, 1.0)
            yield ActiveState(index, to_seconds(int(row[timer.name])) if timer else None, progress)

    def memory(self) -> Iterator[tuple[str, str, str, Any]]:
        """Each field of memory in use: its state or layer, its logic, "Block.field", its value."""
        for layer in self._layout.layers:
            for index in (ROOT, *self._chain(layer)):
                holder = layer.table.name if index == ROOT else layer.table.states[index].name
                for key, (cell, _) in layer.locals[index].items():
                    if key.startswith("memory "):
                        _, logic, name = key.split(" ", 2)
                        yield holder, logic, name, cell.type.present(self._row[cell.name])

    def leases(self) -> Iterator[dict[str, Any]]:
        for lease, cells in self._layout.leases.items():
            parts = {"held": cells.held, "slot": cells.slot, "refused": cells.refused}
            yield {"name": lease.name} | {n: self._row[c.name].item() for n, c in parts.items()}

    def _chain(self, layer: LayerLayout) -> tuple[int, ...]:
        leaf = int(self._row[layer.state.name])
        return layer.table.states[leaf].chain if leaf >= 0 else ()
