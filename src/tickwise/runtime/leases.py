"""The game's side of leases."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tickwise.catalog.specs import BlockSpec
from tickwise.engine.library import MAX_SLOT
from tickwise.runtime.desk import Desk
from tickwise.runtime.leasing import slot_count
from tickwise.runtime.rate import whole_number
from tickwise.timeline.inputs import Revoke, SetSlots

if TYPE_CHECKING:
    from tickwise.runtime.actor import Actor


class Holding(NamedTuple):
    """An actor's side of one kind of lease, as `tw.Lease` describes it."""

    held: bool
    slot: int
    token: int
    refused: bool


class Leases:
    """All the slots of one kind of lease in a world."""

    def __init__(self, desk: Desk, lease: BlockSpec) -> None:
        self._desk = desk
        self._lease = lease

    @property
    def slots(self) -> int | None:
        """How many there are; None is no limit. Lowering it revokes the slots that go."""
        return slot_count(self._desk.simulation.common, self._lease)

    @slots.setter
    def slots(self, count: int | None) -> None:
        if count is not None and (count := whole_number("slots", count, 0)) > MAX_SLOT:
            raise ValueError(f"a lease can have at most {MAX_SLOT:,} slots, not {count:,}")
        self._desk.submit(SetSlots(self._lease, count))

    def holders(self) -> "dict[int, Actor]":
        """The actor that holds each slot that is held."""
        found = {}
        for population in self._desk.populations.values():
            roster = population._crowd.roster
            if cells := roster.layout.leases.get(self._lease):
                roster.compact()
                slots = roster.column(cells.slot)
                for row in np.flatnonzero(roster.column(cells.held)):
                    found[int(slots[row])] = population._actor(int(roster.standing.ids[row]))
        return dict(sorted(found.items()))

    def holder(self, slot: int) -> "Actor | None":
        return self.holders().get(slot)

    def revoke(self, slot: int) -> None:
        """Take a slot from its holder, if it has one, who then sees `refused`."""
        self._desk.submit(Revoke(self._lease, whole_number("slot", slot, 0)))

    def __repr__(self) -> str:
        limit = "" if self.slots is None else f" of {self.slots}"
        return f"<Leases {self._lease.name}: {len(self.holders())}{limit} held>"
