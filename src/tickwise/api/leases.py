"""The game's side of leases."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from tickwise.api.driver import Driver
from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.library import MAX_SLOT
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
        if count is not None and (count := whole_number("slots", count, 0)) > MAX_SLOT:
            raise ValueError(f"a lease can have at most {MAX_SLOT:,} slots, not {count:,}")
        self._driver.submit(SetSlots(self._lease, count))

    def holders(self) -> dict[int, _Actor]:
        """The actor that holds each slot that is held."""
        return dict(sorted(self._held(None)))

    def holder(self, slot: int) -> _Actor | None:
        return next((actor for _, actor in self._held(whole_number("slot", slot, -1))), None)

    def revoke(self, slot: int) -> None:
        """Take a slot from its holder, if it has one, who then sees `refused`."""
        self._driver.submit(Revoke(self._lease, whole_number("slot", slot, 0)))

    def __repr__(self) -> str:
        limit = "" if self.slots is None else f" of {self.slots}"
        return f"<Leases {self._lease.name}: {len(self.holders())}{limit} held>"

    def _held(self, slot: int | None) -> Iterator[tuple[int, _Actor]]:
        """This slot and its holder, or with None, every one."""
        for entry in self._driver.populations.values():
            store = entry.executor.store
            if cells := store.layout.leases.get(self._lease):
                store.compact()
                slots, held = store.column(cells.slot), store.column(cells.held)
                for row in np.flatnonzero(held if slot is None else held & (slots == slot)):
                    yield int(slots[row]), entry.actor(int(store.header.ids[row]))
