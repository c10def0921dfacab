"""Settles the claims on leases after every actor has run, so that order of running is moot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.library import first_random_state
from tickwise.layout.row import (
    ANY_SLOT,
    NO_CLAIM,
    NO_OWNER,
    STEPPING,
    SUSPENDED,
    Layout,
    LeaseCells,
)
from tickwise.storage.snapshot import PopulationSnapshot, TickState, locate


def slot_count(tick_state: TickState, lease: BlockSpec) -> int | None:
    return tick_state.slots.get(lease, lease.slots)


def taken_by_lease(
    leases: Iterable[BlockSpec], tick_state: TickState, populations: Sequence[PopulationSnapshot]
) -> dict[BlockSpec, NDArray[Any]]:
    return {lease: _taken(lease, slot_count(tick_state, lease), populations) for lease in leases}


def _taken(
    lease: BlockSpec, slots: int | None, populations: Iterable[PopulationSnapshot]
) -> NDArray[Any]:
    """Which slots are held. The last entry stands for all later ones.

    Ids grow without bound, so a lease on actors has instead a sorted list of 2 * id + is held.
    """
    held = [np.zeros(0, np.int64)]
    for population in populations:
        if cells := population.layout.leases.get(lease):
            records = population.records
            held.append(records[cells.slot.name][records[cells.held.name]])
    numbers = np.concatenate(held)
    if lease.is_on_actors:
        return np.sort(numbers) * 2 + 1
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
                self._holders[self._places(numbers[held])] = population.header.ids[held]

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

    def free(self, slots: Any) -> None:
        """These slots are held."""
        self.taken[slots] = False

    def _places(self, slots: Any) -> Any:
        return slots


class ActorSlotTable(SlotTable):
    def last_holder(self, slot: int) -> int:
        return int(self._holders[self._places(slot)]) if self._is_listed(slot) else 0

    def take(self, slot: int, actor: int) -> bool:
        place = self._places(slot)
        if not self._is_listed(slot):
            self.taken = np.insert(self.taken, place, slot * 2)
            self._holders = np.insert(self._holders, place, 0)
        if self.taken[place] & 1:
            return False
        self.taken[place], self._holders[place] = slot * 2 + 1, actor
        return True

    def free(self, slots: Any) -> None:
        self.taken[self._places(slots)] = slots * 2

    def _places(self, slots: Any) -> Any:
        return self.taken.searchsorted(slots * 2)

    def _is_listed(self, slot: int) -> bool:
        place = self._places(slot)
        return bool(place < len(self.taken) and self.taken[place] >> 1 == slot)


def slot_table(
    lease: BlockSpec, tick_state: TickState, populations: Sequence[PopulationSnapshot]
) -> SlotTable:
    kind = ActorSlotTable if lease.is_on_actors else SlotTable
    return kind(lease, slot_count(tick_state, lease), populations)


def vacate(tables: Mapping[BlockSpec, SlotTable], layout: Layout, rows: NDArray[np.uint8]) -> None:
    """Mark the slots that these rows hold as free."""
    records = layout.records(rows)
    for lease, cells in layout.leases.items():
        tables[lease].free(records[cells.slot.name][records[cells.held.name]])


def lose(records: NDArray[Any], cells: LeaseCells, rows: Any) -> None:
    """Take a lease or a claim away from these rows, and let them know."""
    for cell in (cells.held, cells.slot, cells.token, cells.wanted, cells.priority, cells.age):
        records[cell.name][rows] = cell.default
    records[cells.refused.name][rows] = True


def expire(
    lease: BlockSpec, population: PopulationSnapshot, flags_before: NDArray[np.uint8], flicks: int
) -> None:
    """Age leases by their holders' own time: a faulted holder's too, but not a suspended one's,
    nor that of a state that is paused.
    """
    cells, records = population.layout.leases[lease], population.records
    is_running = flags_before & (SUSPENDED | STEPPING) != SUSPENDED
    rows = np.flatnonzero(records[cells.held.name] & is_running)
    for layer in population.layout.layers:
        if layer.paused and any(
            w.writes and w.block == lease for w in layer.usage.takes(lease.kind)
        ):
            owners, leaves = (records[cell.name][rows] for cell in (cells.owner, layer.state))
            rows = rows[(owners == NO_OWNER) | layer.is_within(leaves, owners)]
    scales = records[population.layout.time_scale.name][rows]
    records[cells.age.name][rows] += np.rint(flicks * scales).astype(np.int64)
    lose(records, cells, rows[records[cells.age.name][rows] > lease.heartbeat])


def lose_the_gone(
    lease: BlockSpec, population: PopulationSnapshot, living: Sequence[NDArray[np.int64]]
) -> None:
    """End each hold and claim on an actor whose id is in none of the sorted `living`."""
    cells, records = population.layout.leases[lease], population.records
    slots = np.where(records[cells.held.name], records[cells.slot.name], records[cells.wanted.name])
    rows = np.flatnonzero(slots >= 0)
    for ids in living:
        rows = rows[~locate(ids, slots[rows])[1]]
    lose(records, cells, rows)


def settle(
    lease: BlockSpec,
    slots: int | None,
    populations: Sequence[PopulationSnapshot],
    token: int,
    draw: tuple[int, int],
) -> int:
    """Grant claims by priority and then by `ties`, numbering from `token`. Returns the next token.

    `draw` is the world's seed and the tick, which with its id are all that an actor's luck is.
    """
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
    order = table[2]
    if lease.ties == "random":
        seed = first_random_state(draw[0] ^ crc32(lease.name.encode()), draw[1])
        order = first_random_state(seed, order)
    owners, rows, _, wanted, _ = table[:, np.lexsort((order, ~table[4]))]
    taken = _taken(lease, slots, populations)
    if lease.is_on_actors:
        granted = _grant_named(wanted, locate(taken >> 1, wanted)[1])
    elif (wanted != ANY_SLOT).all():
        granted = _grant_named(wanted, taken[np.minimum(wanted, len(taken) - 1)])
    else:
        granted = _grant(wanted, taken)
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


def _grant_named(wanted: NDArray[np.int64], is_taken: NDArray[np.bool_]) -> NDArray[np.int64]:
    """As `_grant`, where each claim names its slot."""
    is_first = np.zeros(len(wanted), np.bool_)
    is_first[np.unique(wanted, return_index=True)[1]] = True
    return np.where(is_first & ~is_taken, wanted, -1)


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
