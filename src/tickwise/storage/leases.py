"""Settles the claims on leases after every actor has run, so that order of running is moot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.layout.row import ANY_SLOT, NO_CLAIM, STEPPING, SUSPENDED, Layout, LeaseCells
from tickwise.storage.snapshot import PopulationSnapshot, TickState


def slot_count(tick_state: TickState, lease: BlockSpec) -> int | None:
    return tick_state.slots.get(lease, lease.slots)


def taken_by_lease(
    leases: Iterable[BlockSpec], tick_state: TickState, populations: Sequence[PopulationSnapshot]
) -> dict[BlockSpec, NDArray[np.bool_]]:
    return {lease: _taken(lease, slot_count(tick_state, lease), populations) for lease in leases}


def _taken(
    lease: BlockSpec, slots: int | None, populations: Iterable[PopulationSnapshot]
) -> NDArray[np.bool_]:
    """Which slots are held. The last entry stands for all later ones."""
    held = [np.zeros(0, np.int64)]
    for population in populations:
        if cells := population.layout.leases.get(lease):
            records = population.records
            held.append(records[cells.slot.name][records[cells.held.name]])
    numbers = np.concatenate(held)
    taken = np.zeros((int(numbers.max(initial=-1)) + 1 if slots is None else slots) + 1, np.bool_)
    taken[numbers[numbers < len(taken)]] = True
    taken[-1] = slots is not None
    return taken


class SlotTable:
    """One lease's slots as a tick left them, kept up to date with what the game does after it.

    `taken` is as from `_taken`.
    """

    def __init__(
        self, lease: BlockSpec, slots: int | None, populations: Sequence[PopulationSnapshot]
    ) -> None:
        self.taken = _taken(lease, slots, populations)
        self._holders = np.zeros(len(self.taken), np.int64)
        for population in populations:
            if cells := population.layout.leases.get(lease):
                held, numbers = (population.records[c.name] for c in (cells.held, cells.slot))
                self._holders[numbers[held]] = population.header.ids[held]

    def last_holder(self, slot: int) -> int:
        """An id, or 0. That actor may have let go since."""
        return int(self._holders[slot]) if 0 <= slot < len(self._holders) else 0

    def take(self, slot: int, actor: int) -> bool:
        """False if the slot is not free."""
        if self.taken[min(slot, len(self.taken) - 1)]:
            return False
        if slot >= len(self.taken) - 1:
            self.taken = np.pad(self.taken, (0, slot + 1))
            self._holders = np.pad(self._holders, (0, slot + 1))
        self.taken[slot], self._holders[slot] = True, actor
        return True


def vacate(tables: Mapping[BlockSpec, SlotTable], layout: Layout, rows: NDArray[np.uint8]) -> None:
    """Mark the slots that these rows hold as free."""
    records = layout.records(rows)
    for lease, cells in layout.leases.items():
        tables[lease].taken[records[cells.slot.name][records[cells.held.name]]] = False


def lose(records: NDArray[Any], cells: LeaseCells, rows: Any) -> None:
    """Take a lease or a claim away from these rows, and let them know."""
    for cell in (cells.held, cells.slot, cells.token, cells.wanted, cells.priority, cells.age):
        records[cell.name][rows] = cell.default
    records[cells.refused.name][rows] = True


def expire(
    lease: BlockSpec, population: PopulationSnapshot, flags_before: NDArray[np.uint8], flicks: int
) -> None:
    """Age leases by their holders' own time: a faulted holder's too, but not a suspended one's."""
    cells, records = population.layout.leases[lease], population.records
    is_running = flags_before & (SUSPENDED | STEPPING) != SUSPENDED
    rows = np.flatnonzero(records[cells.held.name] & is_running)
    scales = records[population.layout.time_scale.name][rows]
    records[cells.age.name][rows] += np.rint(flicks * scales).astype(np.int64)
    lose(records, cells, rows[records[cells.age.name][rows] > lease.heartbeat])


def settle(
    lease: BlockSpec, slots: int | None, populations: Sequence[PopulationSnapshot], token: int
) -> int:
    """Grant claims by priority and then by id, numbering from `token`. Returns the next token."""
    claims = []
    for number, population in enumerate(populations):
        cells, records = population.layout.leases[lease], population.records
        rows = (records[cells.wanted.name] != NO_CLAIM).nonzero()[0]
        if len(rows):
            columns = (records[cell.name][rows] for cell in (cells.wanted, cells.priority))
            owners = np.full(len(rows), number)
            claims.append(np.stack([owners, rows, population.header.ids[rows], *columns]))
    if not claims:
        return token
    table = np.concatenate(claims, axis=1)
    owners, rows, _, wanted, _ = table[:, np.lexsort((table[2], ~table[4]))]
    granted = _grant(wanted, _taken(lease, slots, populations))
    has_won = granted >= 0
    tokens = token - 1 + np.cumsum(has_won)
    for number, population in enumerate(populations):
        cells, records = population.layout.leases[lease], population.records
        lose(records, cells, rows[owners == number])
        won = has_won & (owners == number)
        for cell, values in (
            (cells.held, True),
            (cells.refused, False),
            (cells.slot, granted[won]),
            (cells.token, tokens[won]),
        ):
            records[cell.name][rows[won]] = values
    return token + int(has_won.sum())


def _grant(wanted: NDArray[np.int64], taken: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The slot that each claim gets, in order, or -1. A claim on any slot gets the lowest."""
    granted = np.full(len(wanted), -1, np.int64)
    last = len(taken) - 1
    free = last - int(taken[:last].sum()) if taken[last] else len(wanted)
    could_win = np.flatnonzero((wanted == ANY_SLOT) | ~taken[np.minimum(wanted, last)])
    given: set[int] = set()
    lowest = 0
    for place, slot in zip(could_win.tolist(), wanted[could_win].tolist(), strict=True):
        if len(given) == free:
            break
        if slot == ANY_SLOT:
            while lowest in given or taken[min(lowest, last)]:
                lowest += 1
            slot = lowest
        if slot not in given:
            given.add(slot)
            granted[place] = slot
    return granted
