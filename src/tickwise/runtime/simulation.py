"""A world's state and its tick, with no listeners and no handles."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from tickwise.catalog.specs import BlockSpec
from tickwise.data.interrupts import uninterrupted
from tickwise.layout.messages import KIND, ROW, SENDER, SEQUENCE, TARGET, TO_SELF
from tickwise.runtime import leasing
from tickwise.runtime.crowd import Crowd, Outcome
from tickwise.runtime.delivery import deliver
from tickwise.runtime.directory import Directory
from tickwise.runtime.rate import Rate
from tickwise.runtime.wiring import Wiring
from tickwise.timeline.history import INPUTS, Frame, History, TickRecord, state_after
from tickwise.timeline.inputs import Control, Input, Send
from tickwise.timeline.mail import NO_MAIL, Mail
from tickwise.timeline.snapshot import Common, PopulationSnapshot, Snapshot

_NO_SLOTS: Mapping[BlockSpec, Any] = {}


class Simulation:
    """`threads` of 0 is the Python engine."""

    def __init__(self, rate: Rate, history: int, seed: int, threads: int) -> None:
        self.rate = rate
        self.seed = seed
        self.threads = threads
        self.history = History(history)
        self.directory = Directory()
        self.crowds: dict[str, Crowd] = {}
        self._in_order: list[Crowd] = []
        self.leases: list[BlockSpec] = []
        self.ticks = 0
        # Now, and just after the last tick.
        self.common = self.previous = Common()
        # Since the last tick.
        self.inputs: list[Input] = []
        # What the game has sent and exits have emitted, which is joined to the mail all at once.
        self.sends: list[Send | Mail] = []
        # By the present tick's number, the slots that are held, once an exit has needed them.
        self.taken_after: dict[int, Mapping[BlockSpec, Any]] = {}

    def new_crowd(self, name: str, wiring: Wiring) -> Crowd:
        """A crowd for this simulation, which is not part of it until `adopt`."""
        return Crowd(name, wiring, self.threads, len(self.history.records), self.log)

    def adopt(self, crowd: Crowd) -> None:
        """Add a crowd, or replace the one that has its name."""
        self.crowds[crowd.name], self.taken_after = crowd, {}
        self._in_order = list(self.crowds.values())
        self.leases = list(dict.fromkeys(k for c in self.crowds.values() for k in c.layout.leases))

    def log(self, given: Input) -> None:
        self.inputs.append(given)

    def tick(self, flicks: int | None, replaying: bool = False) -> list[Outcome]:
        """Commit one tick, of the fixed length if `flicks` is None. An interrupt undoes it."""
        if self.sends:
            self.post_sends()
        if not self.ticks:
            self.restart_history()
        common, rate, history = self.common, self.rate, self.history
        is_fixed, after = flicks is None, common
        if flicks is None:
            flicks = rate.whole
            if rate.part:
                flicks, remainder = rate.next_tick(common.remainder)
                after = common._replace(remainder=remainder)
        number, records, crowds = self.ticks + 1, history.records, self._in_order
        slot = number % len(records)
        for crowd in crowds:
            crowd.before = None
            crowd.get_ready(common)
        try:
            if number - history.length > history.oldest:
                if (expiring := records[slot]) and expiring[INPUTS]:
                    self._forget_despawned(expiring[INPUTS])
                history.oldest = number - history.length
            outcomes: list[Outcome] = []
            frames, has_changed = [], False
            is_shared = self.leases or common.mail is not NO_MAIL
            held = self._hand_in(outcomes) if is_shared else ()
            for crowd in crowds:
                if outcome := crowd.tick(slot, flicks, number, replaying, common):
                    outcomes.append(outcome)
                roster = crowd.roster
                frames.append((roster.standing, crowd.before, roster.previous, roster.undo or ()))
                if roster.undo or roster.previous is not roster.standing:
                    has_changed = True
            if outcomes or is_shared:
                after = self._settle_leases(self.publish(after, outcomes, held), flicks)
            records[slot] = (flicks, is_fixed, common, self.previous, self.inputs, frames)
            self.ticks, self.inputs = number, []
            self.common = self.previous = after
            if outcomes or has_changed:
                for outcome in outcomes:
                    outcome.crowd.latch(outcome)
                for crowd in crowds:
                    crowd.roster.previous, crowd.roster.undo = crowd.roster.standing, []
            return outcomes
        except BaseException:
            self._undo(number)
            raise

    @uninterrupted
    def _undo(self, number: int) -> None:
        """Take back a tick that was interrupted, even one that had begun to commit."""
        history, crowds = self.history, self._in_order
        if self.ticks == number:
            record = history.record(number)
            self.ticks, self.inputs = number - 1, list(record.inputs)
            self.common, self.previous = record.common, record.previous
            for crowd, (standing, _, previous, undo) in zip(crowds, record.frames, strict=True):
                roster = crowd.roster
                roster.standing, roster.previous, roster.undo = standing, previous, list(undo)
        for crowd in crowds:
            crowd.roll_back()
        history.records[number % len(history.records)] = None
        history.oldest = max(history.oldest, number - history.length)
        if not history.length:
            # The tick has used the only rows that history had, so history starts at the present.
            frames, common = [], self.previous
            for crowd in crowds:
                now = crowd.roster.frame(crowd.roster.live)
                after = state_after(crowd.layout, now, now, next_input=True)
                frames.append(Frame(after.standing, after.rows, after.standing, ()))
            history.restart(self.ticks, TickRecord(0, True, common, common, (), frames))

    def publish(
        self, common: Common, outcomes: Iterable[Outcome], waiting: Sequence[Mail]
    ) -> Common:
        """Number the events in the outcomes' notes, and make them the mail after `waiting`."""
        parts, sequence = list(waiting), common.next_sequence
        for crowd, notes, _, _ in outcomes:
            if notes is None or not (is_event := notes[:, KIND] >= 0).any():
                continue
            is_all = is_event.all()
            events = notes if is_all else notes[is_event]
            senders = crowd.roster.standing.ids[events[:, ROW]]
            events[:, SENDER] = senders
            np.copyto(events[:, TARGET], senders, where=events[:, TARGET] == TO_SELF)
            events[:, SEQUENCE] = np.arange(sequence, sequence + len(events))
            if not is_all:
                notes[is_event] = events
            sequence += len(events)
            parts.append(Mail(crowd.layout.messages.events, events))
        return common._replace(mail=Mail.joined(parts), next_sequence=sequence)

    def post_sends(self) -> None:
        """Put `sends` into the mail."""
        parts = [self.common.mail]
        for event, group in groupby(self.sends, lambda s: s.event if isinstance(s, Send) else None):
            run: list[Any] = list(group)
            parts += [Mail.of(event, [(s.actor, s.values) for s in run])] if event else run
        self.common, self.sends = self.common._replace(mail=Mail.joined(parts)), []

    def settle(self) -> None:
        """Bring rows, mail and the input log up to date with all that the game has done."""
        if self.sends:
            self.post_sends()
        for crowd in self.crowds.values():
            crowd.roster.settle(keep_columns=True)

    def snapshot(self) -> Snapshot:
        """The present, with all input so far. It shares the live rows, so use it at once."""
        self.settle()
        populations = {name: crowd.roster.snapshot() for name, crowd in self.crowds.items()}
        return Snapshot(self.ticks, self.common, populations)

    def snapshot_after(self, tick: int, next_input: bool = False) -> Snapshot:
        """A copy of the state after `tick`. Tick 0 is the world as it was set up."""
        history = self.history
        tick = history.check(tick, self.ticks)
        self.settle()
        if self.ticks == 0:
            self.restart_history()
        following: Sequence[Frame]
        if tick == self.ticks:
            common = self.previous
            following = [crowd.roster.frame(crowd.roster.live) for crowd in self.crowds.values()]
        else:
            common, following = history.record(tick + 1).previous, history.record(tick + 1).frames
        during = history.record(tick).frames
        populations = {
            name: state_after(crowd.layout, _at(during, number), _at(following, number), next_input)
            for number, (name, crowd) in enumerate(self.crowds.items())
        }
        return Snapshot(tick, common, populations)

    def snapshot_as_began(self, tick: int) -> Snapshot:
        """What `tick` started from, its input in place. It shares history's rows."""
        record = self.history.record(tick)
        populations = {
            name: PopulationSnapshot(crowd.layout, standing, rows[: len(standing.ids)])
            for (name, crowd), (standing, rows, *_) in zip(
                self.crowds.items(), record.frames, strict=True
            )
        }
        return Snapshot(tick - 1, record.common, populations)

    def install(self, snapshot: Snapshot) -> None:
        """Make `snapshot` the present and forget pending input. History is the caller's affair."""
        for name, crowd in self.crowds.items():
            crowd.roster.install(snapshot.populations[name])
        self.ticks = snapshot.ticks
        self.common = self.previous = snapshot.common
        self.inputs, self.sends, self.taken_after = [], [], {}

    @uninterrupted
    def restart_history(self) -> None:
        """Make the present, with all input so far, the oldest state that history holds."""
        self.settle()
        for record in self.history.records:
            self._forget_despawned(record[INPUTS] if record else ())
        self._forget_despawned(self.inputs)
        slot, frames = self.ticks % len(self.history.records), []
        for crowd in self.crowds.values():
            roster = crowd.roster
            roster.previous, roster.undo = roster.standing, []
            crowd.get_ready(self.common, keep_columns=True)
            frames.append(roster.frame(crowd.keep_rows(slot)))
        self.previous, self.inputs = self.common, []
        self.history.restart(self.ticks, TickRecord(0, True, self.common, self.common, (), frames))

    def lengthen_history(self, length: int) -> None:
        """Keep `length` ticks from now on, and all that is kept already."""
        old = self.history
        if length <= old.length:
            return
        for crowd in self.crowds.values():
            crowd.roster.check_room(len(crowd.roster), length + 1)
        records: list[tuple[Any, ...] | None] = [None] * (length + 1)
        for tick in range(old.oldest, self.ticks + 1):
            records[tick % len(records)] = old.records[tick % len(old.records)]
        old.length, old.records = length, records
        for crowd in self.crowds.values():
            crowd.resize_ring(len(records))

    def find(self, actor: int) -> Crowd | None:
        return next((c for c in self.crowds.values() if c.roster.find(actor) is not None), None)

    def taken_slots(self) -> Mapping[BlockSpec, Any]:
        if not self.leases:
            return _NO_SLOTS
        populations = [crowd.roster.snapshot() for crowd in self.crowds.values()]
        return leasing.taken_by_lease(self.leases, self.common, populations)

    def _hand_in(self, outcomes: list[Outcome]) -> list[Mail]:
        """Give each crowd its mail and the leases that are held. Returns the mail that waits."""
        mail, taken, held = self.common.mail, self.taken_slots(), []
        for crowd in self.crowds.values():
            roster, delivery = crowd.roster, None
            if len(mail):
                flags = crowd.flags(roster.rows)
                delivery = deliver(
                    mail, crowd.layout, crowd.wiring.limits, roster.standing.ids, flags
                )
            crowd.hand_in(delivery, taken)
            if delivery:
                held.append(delivery.held)
                if delivery.dropped:
                    outcomes.append(Outcome(crowd, None, {}, delivery.dropped))
        return held

    def _settle_leases(self, common: Common, flicks: int) -> Common:
        token = common.next_token
        for lease in self.leases:
            populations: list[PopulationSnapshot] = []
            for crowd in self.crowds.values():
                if lease in crowd.layout.leases:
                    populations.append(crowd.roster.snapshot())
                    if lease.heartbeat is not None and crowd.before is not None:
                        flags = crowd.flags(crowd.before)
                        leasing.expire(lease, populations[-1], flags, crowd.scaled(flicks))
            token = leasing.settle(lease, leasing.slot_count(common, lease), populations, token)
        return common if token == common.next_token else common._replace(next_token=token)

    def _forget_despawned(self, inputs: Iterable[Input]) -> None:
        for given in inputs:
            match given:
                case Control(_, int(actor), "despawn") if self.find(actor) is None:
                    self.directory.forget(actor)


def _at(frames: Sequence[Frame], number: int) -> Frame | None:
    return frames[number] if number < len(frames) else None
