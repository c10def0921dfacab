"""The game's side of leases."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.library import MAX_SLOT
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
        return dict(sorted(self._held(None)))

    def holder(self, slot: int) -> "Actor | None":
        return next((actor for _, actor in self._held(whole_number("slot", slot, -1))), None)

    def revoke(self, slot: int) -> None:
        """Take a slot from its holder, if it has one, who then sees `refused`."""
        self._desk.submit(Revoke(self._lease, whole_number("slot", slot, 0)))

    def __repr__(self) -> str:
        limit = "" if self.slots is None else f" of {self.slots}"
        return f"<Leases {self._lease.name}: {len(self.holders())}{limit} held>"

    def _held(self, slot: int | None) -> "Iterator[tuple[int, Actor]]":
        """This slot and its holder, or with None, every one."""
        for population in self._desk.populations.values():
            roster = population._crowd.roster
            if cells := roster.layout.leases.get(self._lease):
                roster.compact()
                slots, held = roster.column(cells.slot), roster.column(cells.held)
                for row in np.flatnonzero(held if slot is None else held & (slots == slot)):
                    yield int(slots[row]), population._actor(int(roster.standing.ids[row]))
