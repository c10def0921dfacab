"""What one row holds, by the names in the graph."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tickwise.compiler.tables import ROOT, Role
from tickwise.data.services import Result
from tickwise.data.time import to_seconds
from tickwise.layout.cells import Cell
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
        for index in self.chain(layer):
            time, written = self.flicks(layer, index), layer.cell(index, "progress")
            progress = float(row[written.name]) if written else None
            if time is not None and (duration := layer.table.states[index].duration):
                progress = min(time / duration, 1.0)
            yield ActiveState(index, None if time is None else to_seconds(time), progress)

    def memory(self) -> Iterator[tuple[str, str, str, Any]]:
        """Each field of memory in use: its state or layer, its logic, "Block.field", its value."""
        for layer in self._layout.layers:
            for index in (ROOT, *self.chain(layer)):
                holder = layer.table.name if index == ROOT else layer.table.states[index].name
                for key, (cell, _) in layer.locals[index].items():
                    if key.startswith("memory "):
                        _, logic, name = key.split(" ", 2)
                        yield holder, logic, name, cell.type.present(self._row[cell.name])

    def leases(self) -> Iterator[dict[str, Any]]:
        for lease, cells in self._layout.leases.items():
            parts = {"held": cells.held, "slot": cells.slot, "refused": cells.refused}
            yield {"name": lease.name} | {n: self._row[c.name].item() for n, c in parts.items()}

    def signals(self) -> list[str]:
        """Those that are up, whether the game or an operator raised them."""
        layout, row = self._layout, self._row
        raised = {name for name, cell in layout.raised.items() if row[cell.name]}
        return [name for name in layout.named(Role.SIGNAL) if name in raised or self.field(name)]

    def leaf(self, layer: LayerLayout) -> int:
        return int(self._row[layer.state.name])

    def chain(self, layer: LayerLayout) -> tuple[int, ...]:
        """The active states, root first."""
        leaf = self.leaf(layer)
        return layer.table.states[leaf].chain if leaf >= 0 else ()

    def is_entered(self, layer: LayerLayout, state: int) -> bool:
        """Whether a state is active and no longer waits to be entered."""
        waiting, depth = int(self._row[layer.entering.name]), layer.table.states[state].depth
        return state in self.chain(layer) and (not waiting or depth < waiting - 1)

    def flicks(self, layer: LayerLayout, state: int) -> int | None:
        """How long a state has been active, if it keeps the time."""
        timer = layer.cell(state, "seconds")
        return int(self._row[timer.name]) if timer else None

    def result(self, cell: Cell | None) -> Result:
        """Of a task or a tree. One that has no cell never ends."""
        return Result(int(self._row[cell.name])) if cell else Result.RUNNING


def differs(cell: Cell, one: Any, other: Any) -> bool:
    """Compares bits, so that NaN equals itself."""
    return bool(one[cell.name].tobytes() != other[cell.name].tobytes())
