"""The game's side of leases."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from tickwise.api.driver import Driver
from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.grid_leases import cell_number, grid_of
from tickwise.data.blocks import MAX_SLOT
from tickwise.sim.rate import whole_number
from tickwise.storage.inputs import Revoke, SetSlots
from tickwise.storage.leases import slot_count

_Actor = TypeVar("_Actor")


class Holding(NamedTuple):
    """An actor's side of one kind of lease, as `tw.Lease` describes it."""

    held: bool
    slot: int
    token: int
    refused: bool


class Leases(Generic[_Actor]):
    """All the slots of one kind of lease in a world."""

    def __init__(self, driver: Driver, lease: BlockSpec) -> None:
        self._driver = driver
        self._lease = lease

    @property
    def slots(self) -> int | None:
        """How many there are; None is no limit. Lowering it revokes the slots that go."""
        return slot_count(self._driver.simulation.tick_state, self._lease)

    @slots.setter
    def slots(self, count: int | None) -> None:
        if self._lease.is_on_actors:
            raise ValueError(f"{self._lease.name} has a slot for each actor: spawn or despawn one")
        if self._lease.grid:
            raise ValueError(f"{self._lease.name} has a slot for each cell: change its class line")
        if count is not None and (count := whole_number("slots", count, 0)) > MAX_SLOT:
            raise ValueError(f"a lease can have at most {MAX_SLOT:,} slots, not {count:,}")
        self._driver.submit(SetSlots(self._lease, count))

    def holders(self) -> dict[int, _Actor]:
        """The actor that holds each slot that is held."""
        found: dict[int, _Actor] = {}
        for entry in self._driver.populations.values():
            store = entry.executor.store
            if cells := store.layout.leases.get(self._lease):
                held = store.column(cells.held)
                slots, ids = (
                    store.column(cells.slot)[held].tolist(),
                    store.header.ids[held].tolist(),
                )
                found.update(zip(slots, map(entry.actor, ids), strict=True))
        return dict(sorted(found.items()))

    def holder(self, slot: int) -> _Actor | None:
        found = self._driver.simulation.holder(self._lease, whole_number("slot", slot, -1))
        if found is None:
            return None
        executor, row = found
        actor: _Actor = self._driver.populations[executor.name].actor(
            int(executor.store.header.ids[row])
        )
        return actor

    def cell_of(self, point: Sequence[float]) -> int:
        """On a grid, the slot at `point`. Off the grid, it is a slot that does not exist."""
        name, axes = self._lease.name, len(self._lease.grid)
        if not axes:
            raise ValueError(f"{name} is not a lease on a grid: declare it with slots=(wide, tall)")
        if len(point) != axes:
            raise ValueError(f"a point on the grid of {name} has {axes} numbers, not {point!r}")
        x, y, z = map(float, (*point, 0)[:3])
        return cell_number(grid_of(self._lease), x, y, z)

    def revoke(self, slot: int) -> None:
        """Take a slot from its holder, if it has one, who then sees `refused`."""
        self._driver.submit(Revoke(self._lease, whole_number("slot", slot, 0)))

    def __repr__(self) -> str:
        limit = "" if self.slots is None else f" of {self.slots}"
        return f"<Leases {self._lease.name}: {len(self.holders())}{limit} held>"
