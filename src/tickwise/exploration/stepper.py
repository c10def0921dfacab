"""Puts situations through the real tick as one population, each with an input of its own.

A situation is a row with all cleared that cannot matter. The word of its time scale, which is
always 1, holds a tag instead: the actor's own events in flight and the tick rate's remainder.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.api.actor import Actor
from tickwise.api.tools import Probe, executor_of
from tickwise.catalog.specs import BlockSpec
from tickwise.compiler.tables import Role
from tickwise.data.fields import INT
from tickwise.exploration.clocks import Clocks
from tickwise.exploration.inputs import Inputs
from tickwise.exploration.letters import ACTOR, Letters
from tickwise.exploration.question import Question
from tickwise.exploration.reads import Reads
from tickwise.layout.cells import WORD
from tickwise.layout.messages import HEADER_WORDS, KIND, ROW
from tickwise.sim.values import checked_array
from tickwise.storage.faults import Fault
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot, Snapshot, TickState

Rows = NDArray[np.uint8]
Numbers = NDArray[np.int64]

# The tags of an actor that has despawned: elsewhere, or in the goal.
GONE, GONE_IN_GOAL = -1, -2
_MAIL_BITS = 23
# No input names an id as high as those of a batch, so its actors send each other nothing.
_FIRST_ID = 1 << 40
_ONE = int(np.float64(1).view(np.int64))
_NO_NOTES = np.zeros((0, HEADER_WORDS), np.int64)


class Ticked(NamedTuple):
    """The rows as a tick left them, with their tags apart. `faults` and `notes` go by row."""

    rows: Rows
    tags: Numbers
    faults: dict[int, Fault]
    notes: Numbers


def joined(parts: list[Ticked]) -> Ticked:
    if len(parts) == 1:
        return parts[0]
    start, faults = 0, dict[int, Fault]()
    for part in parts:
        faults |= {start + row: fault for row, fault in part.faults.items()}
        part.notes[:, ROW] += start
        start += len(part.rows)
    rows, tags, notes = (np.concatenate([p[at] for p in parts]) for at in (0, 1, 3))
    return Ticked(rows, tags, faults, notes)


class Stepper:
    def __init__(
        self, question: Question, reads: Reads, actor: Actor, inputs: Inputs, clocks: Clocks
    ) -> None:
        self._simulation = Probe(actor.world).simulation
        self._executor = executor_of(actor.population)
        self._inputs, self._clocks = inputs, clocks
        self.layout = layout = self._executor.layout
        self.first_row = self._executor.store.rows.copy()
        # Actors that see each other or share leases cannot be ticked side by side.
        self.is_one_by_one = bool(layout.others or layout.leases)
        self._letters, self._tag = Letters(layout.messages), layout.time_scale.offset // WORD
        others = self._simulation.executors.items()
        self._empty = {
            name: PopulationSnapshot(each.layout, PopulationHeader(), each.store.rows[:0])
            for name, each in others
        }
        # By input: the words that it sets, its list of events, and its place in `_shared`.
        self._given = np.zeros((0, layout.size // WORD), np.int64)
        self._sent = self._sharing = np.zeros(0, np.int64)
        self._shared: dict[tuple[Any, ...], tuple[int, Any]] = {}
        kept = np.full(layout.size, 0xFF, np.uint8)
        kept[: layout.input_size] = 0
        unread = (
            cell
            for name, cell in layout.named(Role.CONTEXT).items()
            if (name in question.ranges if name in reads.of else name in reads.written)
        )
        for cell in filter(None, (*unread, layout.random, *layout.sequences.values())):
            kept[cell.offset : cell.end] = 0
        self._masks = {at: m for at, m in enumerate(kept.view(np.int64).tolist()) if m != -1}
        # Counters that nothing tells apart beyond a limit.
        self._counters = []
        for name, cell in layout.named(Role.CONTEXT).items():
            if cell.type == INT and name in reads.of and (sign := reads.direction(name)):
                beyond = [math.floor(sign * cut) + 1 for _, cut in reads.of[name].tests]
                if beyond and abs(max(beyond)) < 1 << 62:
                    limit = np.minimum if sign > 0 else np.maximum
                    self._counters.append((cell, limit, sign * max(beyond)))

    def listen(self, is_wanted: bool) -> None:
        """Whether ticks note which states they enter and which transitions they take."""
        self._executor.is_listened_to = is_wanted

    def tags(self, situations: Rows) -> Numbers:
        return situations.view(np.int64)[:, self._tag]

    def to_situations(self, rows: Rows, tags: Numbers) -> None:
        """In place."""
        words = rows.view(np.int64)
        for word, mask in self._masks.items():
            if mask:
                words[:, word] &= mask
            else:
                words[:, word] = 0
        self._clocks.stop(rows)
        for cell, limit, value in self._counters:
            limit(cell.column(rows), value, out=cell.column(rows))
        if self.layout.messages.despawns:
            words[tags < 0] = 0
        words[:, self._tag] = tags

    def with_input(self, situations: Rows, inputs: Numbers) -> tuple[Rows, Numbers]:
        """Turns situations into rows that are ready for a tick, in place. Also gives the tags."""
        if len(self._given) < len(self._inputs.listed):
            self._learn_inputs()
        words = situations.view(np.int64)
        tags = words[:, self._tag].copy()
        words |= self._given.take(inputs, axis=0)
        words[:, self._tag] = _ONE
        return situations, tags

    def tick(self, rows: Rows, tags: Numbers, inputs: Numbers, ticks: int) -> Ticked:
        """Run the tick that follows `ticks` others. `rows` are left as they are."""
        if len(self._shared) == 1 and not self.is_one_by_one:
            return self._tick(rows, tags, inputs, ticks)
        sharing = self._sharing[inputs]
        groups = [np.flatnonzero(sharing == each) for each in np.unique(sharing)]
        if self.is_one_by_one:
            groups = list(np.arange(len(rows))[:, None])
        whole = joined([self._tick(rows[at], tags[at], inputs[at], ticks) for at in groups])
        order = np.concatenate(groups)
        back = order.argsort()
        whole.notes[:, ROW] = order[whole.notes[:, ROW]]
        faults = {int(order[row]): fault for row, fault in whole.faults.items()}
        return Ticked(whole.rows[back], whole.tags[back], faults, whole.notes)

    def _tick(self, rows: Rows, tags: Numbers, inputs: Numbers, ticks: int) -> Ticked:
        simulation, executor, count = self._simulation, self._executor, len(rows)
        first = ACTOR if self.is_one_by_one else _FIRST_ID
        state = TickState(
            remainder=int(tags[0]) >> _MAIL_BITS,
            next_id=first + count,
            shared=list(self._shared.values())[self._sharing[inputs[0]]][1],
        )
        if self.layout.messages.received:
            own = tags & ((1 << _MAIL_BITS) - 1)
            state = state._replace(mail=self._letters.mail(own, self._sent[inputs], first))
        header = PopulationHeader(np.arange(first, first + count))
        populations = self._empty | {executor.name: PopulationSnapshot(self.layout, header, rows)}
        simulation.install(Snapshot(ticks, state, populations))
        outcomes = [each for each in simulation.tick(None) if each.executor is executor]
        simulation.warnings.clear()
        state, store = simulation.tick_state, executor.store
        after = np.full(count, state.remainder << _MAIL_BITS)
        if len(state.mail):
            after += self._letters.in_flight(state.mail, first, count)
        if self.layout.messages.changes_world:
            places = store.header.ids[store.header.ids < first + count] - first
            left, tags = rows.copy(), np.full(count, GONE)
            left[places], tags[places] = store.rows[: len(places)], after[places]
        else:
            left, tags = store.rows.copy(), after
        faults = {actor - first: f for each in outcomes for actor, f in each.faults.items()}
        notes = next((each.notes for each in outcomes if each.notes is not None), _NO_NOTES)
        if self.layout.messages.emitted:
            notes = notes[notes[:, KIND] < 0]
        return Ticked(left, tags, faults, notes[:, :HEADER_WORDS])

    def _learn_inputs(self) -> None:
        layout, fresh = self.layout, self._inputs.listed[len(self._given) :]
        rows = np.zeros((len(fresh), layout.size), np.uint8)
        rows[:, : layout.intent_size] = self.first_row[:, : layout.intent_size]
        records, sent, sharing = layout.records(rows), [], []
        lists: dict[tuple[int, ...], int] = {}
        for at, given in enumerate(fresh):
            letters = [each for axis, value in given if axis.kind == "events" for each in value]
            if (key := tuple(map(id, letters))) not in lists:
                lists[key] = self._letters.from_game(letters)
            sent.append(lists[key])
            shared = tuple(each for each in given if each[0].kind == "shared")
            if shared not in self._shared:
                self._shared[shared] = len(self._shared), _shared_values(shared)
            sharing.append(self._shared[shared][0])
            for axis, value in given:
                if axis.kind not in ("events", "shared"):
                    records[layout.cells[axis.name].name][at] = value
        self._given = np.concatenate([self._given, rows.view(np.int64)])
        self._sent = np.concatenate([self._sent, np.array(sent, np.int64)])
        self._sharing = np.concatenate([self._sharing, np.array(sharing, np.int64)])


def _shared_values(given: tuple[Any, ...]) -> Mapping[BlockSpec, Mapping[str, Any]]:
    values: dict[BlockSpec, dict[str, Any]] = {}
    for axis, value in given:
        kind = axis.field.type
        held = value if kind.length is None else checked_array(axis.name, kind, kind.present(value))
        values.setdefault(axis.block, {})[axis.field.name] = held
    return values
