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

# From so many look-ups on, `_among` makes a table, of at most so many bytes for each.
_MANY, _SPARSEST = 256, 100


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
            held.append(records[cells.slot.name][records[cells.held.name].nonzero()])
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
        rows = rows[~_among(slots[rows], ids)]
    lose(records, cells, rows)


def settle(
    lease: BlockSpec,
    slots: int | None,
    populations: Sequence[PopulationSnapshot],
    token: int,
    draw: tuple[int, int],
) -> int:
    """Grant claims by priority and then by `ties`. Returns the next token.

    Grants are numbered from `token`, by priority and then by id. `draw` is the world's seed and
    the tick, which with its id are all that an actor's luck is.
    """
    claimants, claims = [], []
    for population in populations:
        cells, records = population.layout.leases[lease], population.records
        named = records[cells.wanted.name].copy()
        if len(rows := (named != NO_CLAIM).nonzero()[0]):
            claimants.append((cells, records, rows))
            claims.append(
                (population.header.ids[rows], named[rows], records[cells.priority.name][rows])
            )
    if not claims:
        return token
    ids, wanted, priorities = map(np.concatenate, zip(*claims, strict=True))

    def best_first(places: NDArray[np.intp]) -> NDArray[np.intp]:
        ties = ids[places]
        if lease.ties == "random":
            seed = first_random_state(draw[0] ^ crc32(lease.name.encode()), draw[1])
            ties = first_random_state(seed, ties)
        return _ranked(places, priorities, ties)

    taken, granted = _taken(lease, slots, populations), np.full(len(ids), -1)
    if (wanted == ANY_SLOT).any():
        order = best_first(np.arange(len(ids)))
        granted[order] = _grant(wanted[order], taken)
    else:
        is_open = ~(
            _among(wanted, taken >> 1) if lease.is_on_actors else taken.take(wanted, mode="clip")
        )
        # Only those that want the same slot need to be put in order.
        asked = np.sort(wanted[is_open])
        is_contested = _among(wanted, asked[1:][asked[1:] == asked[:-1]])
        granted = np.where(is_open & ~is_contested, wanted, -1)
        order = best_first(is_contested.nonzero()[0])
        won, firsts = np.unique(wanted[order], return_index=True)
        granted[order[firsts]] = won
    winners, tokens = (granted >= 0).nonzero()[0], np.zeros(len(ids), np.int64)
    tokens[_ranked(winners, priorities, ids[winners])] = np.arange(token, token + len(winners))
    start = 0
    for cells, records, rows in claimants:
        own, start = slice(start, start + len(rows)), start + len(rows)
        # A claim begins with a release, which has seen to the other cells.
        for cell, values in (
            (cells.wanted, NO_CLAIM),
            (cells.priority, 0),
            (cells.held, granted[own] >= 0),
            (cells.refused, granted[own] < 0),
            (cells.slot, granted[own]),
            (cells.token, tokens[own]),
        ):
            records[cell.name][rows] = values
    return token + len(winners)


def _ranked(
    places: NDArray[np.intp], priorities: NDArray[np.int64], ties: NDArray[np.int64]
) -> NDArray[np.intp]:
    """These places by falling priority, and then by rising `ties`, of which no two are equal."""
    if not (ties[1:] > ties[:-1]).all():
        places = places[ties.argsort()]
    return places[(~priorities[places]).argsort(kind="stable")] if priorities.any() else places


def _among(values: NDArray[np.int64], rising: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For many values a table beats a binary search, which jumps about in memory."""
    if len(values) < _MANY or not len(rising) or rising[-1] - rising[0] > _SPARSEST * len(values):
        return locate(rising, values)[1]
    return np.isin(values, rising, kind="table")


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
