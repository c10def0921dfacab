"""What one row holds, by the names in the graph."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tickwise.compiler.tables import ROOT, Role
from tickwise.data.services import Result
from tickwise.data.time import to_seconds
from tickwise.inspect.leases import slot_name
from tickwise.layout.cells import Cell
from tickwise.layout.layer import PAUSED_SECONDS, LayerLayout, script_owner
from tickwise.layout.row import Layout
from tickwise.sim.durations import state_length


class ActiveState(NamedTuple):
    """A clock is None if nothing in the graph makes the state keep it."""

    state: int
    seconds: float | None
    progress: float | None


class RowView:
    def __init__(self, layout: Layout, row: Any) -> None:
        self._layout, self._row = layout, row

    @property
    def record(self) -> Any:
        """The row itself, indexed by the names of its cells."""
        return self._row

    def field(self, name: str) -> Any:
        cell = self._layout.cells[name]
        return cell.type.present(self._row[cell.name])

    def path(self, layer_index: int) -> Iterator[ActiveState]:
        """Root first."""
        layer = self._layout.layers[layer_index]
        return self._clocks(layer, self.chain(layer))

    def paused_states(self, layer_index: int) -> Iterator[tuple[ActiveState, int | None]]:
        """Oldest first. Each leaf comes with the number of pops that would resume it."""
        layer = self._layout.layers[layer_index]
        pops = {leaf: count for count, leaf in enumerate(reversed(self.stack(layer)), 1)}
        return ((each, pops.get(each.state)) for each in self._clocks(layer, self.paused(layer)))

    def _clocks(self, layer: LayerLayout, states: Iterable[int]) -> Iterator[ActiveState]:
        for index in states:
            time, written = self.flicks(layer, index), layer.cell(index, "progress")
            progress = float(self._row[written.name]) if written else None
            if time is not None and (duration := layer.table.states[index].duration):
                length = state_length(duration, self._layout, self._row.__getitem__)
                progress = min(time / length, 1.0)
            yield ActiveState(index, None if time is None else to_seconds(time), progress)

    def memory(self) -> Iterator[tuple[str, str, str, Any]]:
        """Each field of memory in use: its state or layer, its logic, "Block.field", its value."""
        for layer in self._layout.layers:
            for index in (ROOT, *self.chain(layer), *self.paused(layer)):
                holder = layer.table.name if index == ROOT else layer.table.states[index].name
                for key, (cell, _) in layer.locals[index].items():
                    if key.startswith("memory ") and not script_owner(key):
                        _, logic, name = key.split(" ", 2)
                        yield holder, logic, name, cell.type.present(self._row[cell.name])

    def leases(self) -> Iterator[dict[str, Any]]:
        for lease, cells in self._layout.leases.items():
            parts = {"held": cells.held, "slot": cells.slot, "refused": cells.refused}
            values = {name: self._row[cell.name].item() for name, cell in parts.items()}
            yield {"name": lease.name, **values, "slot": slot_name(lease, values["slot"])}

    def signals(self) -> list[str]:
        """Those that are up, whether the game or an operator raised them."""
        layout, row = self._layout, self._row
        raised = {name for name, cell in layout.raised.items() if row[cell.name]}
        return [name for name in layout.named(Role.SIGNAL) if name in raised or self.field(name)]

    def number(self, cell: Cell) -> int:
        return int(self._row[cell.name])

    def leaf(self, layer: LayerLayout) -> int:
        return int(self._row[layer.state.name])

    def chain(self, layer: LayerLayout) -> tuple[int, ...]:
        """The active states in file order, and so root first."""
        chains = (layer.table.states[leaf].chain for leaf in self.leaves(layer))
        return tuple(dict.fromkeys(state for chain in chains for state in chain))

    def leaves(self, layer: LayerLayout) -> list[int]:
        """The deepest active states. Only a chart has several."""
        ends = (self.number(region.state) for region in layer.regions)
        return [end for end in ends if end >= 0 and not layer.table.states[end].parallel]

    def stack(self, layer: LayerLayout) -> list[int]:
        """The paused leaves, oldest first."""
        leaves = self._row[layer.paused.name].tolist() if layer.paused else []
        return [leaf for leaf in reversed(leaves) if leaf >= 0]

    def paused(self, layer: LayerLayout) -> list[int]:
        """All the paused states, oldest first."""
        chains, active = (
            (layer.table.states[at].chain for at in self.stack(layer)),
            self.chain(layer),
        )
        return list(dict.fromkeys(at for chain in chains for at in chain if at not in active))

    def is_entered(self, layer: LayerLayout, state: int) -> bool:
        """Whether a state is paused, or is active and no longer waits to be entered."""
        if state in self.paused(layer):
            return True
        waiting, depth = (
            self.number(layer.region_of(state).entering),
            layer.table.states[state].depth,
        )
        return state in self.chain(layer) and (not waiting or depth < waiting - 1)

    def flicks(self, layer: LayerLayout, state: int) -> int | None:
        """How long a state has been active, if it keeps the time."""
        kept = layer.cell(state, PAUSED_SECONDS) if state in self.paused(layer) else None
        timer = kept or layer.cell(state, "seconds")
        return int(self._row[timer.name]) if timer else None

    def result(self, cell: Cell | None) -> Result:
        """Of a task or a tree. One that has no cell never ends."""
        return Result(int(self._row[cell.name])) if cell else Result.RUNNING


def differs(cell: Cell, one: Any, other: Any) -> bool:
    """Compares bits, so that NaN equals itself."""
    return bool(one[cell.name].tobytes() != other[cell.name].tobytes())
