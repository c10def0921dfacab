"""A world's state and its tick, with no listeners and no handles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Literal

from tickwise.catalog.specs import BlockSpec
from tickwise.data.interrupts import uninterrupted
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.messages import KIND
from tickwise.layout.spawns import Spawnable
from tickwise.sim import turnover
from tickwise.sim.executor import Executor, Outcome, QuietPart
from tickwise.sim.others import Others
from tickwise.sim.rate import Rate
from tickwise.sim.search_order import SearchOrder
from tickwise.sim.wiring import Wiring, linked
from tickwise.storage import leases
from tickwise.storage.directory import Directory
from tickwise.storage.history import (
    INPUTS,
    Frame,
    History,
    TickRecord,
    UndoLog,
    actor_after,
    state_after,
)
from tickwise.storage.inputs import (
    Control,
    DespawnMany,
    Ignored,
    Input,
    Key,
    Logged,
    SendRun,
    applied_in,
)
from tickwise.storage.mail import NO_MAIL, Mail
from tickwise.storage.posting import Unposted, posted
from tickwise.storage.rows import RowStore
from tickwise.storage.snapshot import PopulationSnapshot, Snapshot, TickState

# The bytes of history above which a world warns.
_LARGE_HISTORY = 10**9


class Simulation:
    """`threads` of 0 is the Python engine. With `compiles_later`, new executors begin on it."""

    def __init__(
        self, rate: Rate, history: int, seed: int, threads: int, compiles_later: bool
    ) -> None:
        self.rate = rate
        self.seed = seed
        self.threads = threads
        self.compiles_later = compiles_later and threads > 0
        self.history = History(history)
        self.directory = Directory()
        self.executors: dict[str, Executor] = {}
        # What ticks have noticed, until it is passed on to the game.
        self.warnings: list[str] = []
        self._in_order: list[Executor] = []
        self.spawnable: Spawnable = {}
        self.leases: list[BlockSpec] = []
        # None while no logic looks at other actors.
        self._others: Others | None = None
        self._search_orders: list[SearchOrder] = []
        self.ticks = 0
        # Now, and just after the last tick.
        self.tick_state = self.previous = TickState()
        # Since the last tick.
        self.inputs: list[Logged] = []
        # What the game has sent, exits have emitted and rewinds of actors have changed, which is
        # joined to the mail all at once.
        self.sends: list[Unposted] = []
        # The last of both `inputs` and `sends`, for as long as more may be added to it.
        self.run: SendRun | None = None
        # Empty until something needs `slot_tables` after a tick.
        self.known_slots: dict[BlockSpec, leases.SlotTable] = {}
        self._has_unsettled_leases = self._has_warned_of_history = False
        # Whether only the bytes of the rows have changed since `begin_quiet`.
        self.is_quiet = False
        # While it is quiet, the records after this tick are known to be those of quiet ticks.
        self._quiet_after = 0
        # Whether a jump in time does more than replace the rows, for any population.
        self.minds_jumps = False

    @property
    def engine(self) -> Literal["python", "native"]:
        return "native" if self.threads else "python"

    def new_executors(self, wirings: Mapping[str, Wiring]) -> dict[str, Executor]:
        """Executors for this simulation, which are not part of it until `adopt`.

        A population whose logic spawns into one of them may get one too, over the rows that it has.
        """
        made, frames = {}, len(self.history.records)
        present = {name: executor.wiring for name, executor in self.executors.items()}
        for name, wiring in linked({**present, **wirings}).items():
            if name in wirings:
                store = RowStore(name, wiring.layout, frames, self.log, self.end_quiet)
                made[name] = Executor(name, wiring, store)
            elif wiring is not present[name]:
                made[name] = Executor(name, wiring, self.executors[name].store)
        for executor in made.values() if self.threads and not self.compiles_later else ():
            executor.go_native(executor.compile(self.threads))
        return made

    def adopt(self, executor: Executor) -> None:
        """Add an executor, or replace the one that has its name."""
        self.end_quiet()
        self.executors[executor.name], self.known_slots = executor, {}
        self._in_order = list(self.executors.values())
        self.minds_jumps = any(each.minds_jumps for each in self._in_order)
        is_read_later = False
        for each in reversed(self._in_order):
            # The exits of an actor that despawns read this tick's intents. So can an operator
            # outside the step, of the populations that have ticked before its own.
            each.takes_next_input = not (is_read_later or each.layout.messages.despawns)
            is_read_later |= len(each.phases) > 1
        self.spawnable = {each.name: each.layout.variables for each in self._in_order}
        for each in self._in_order:
            each.runner.python.work.journal.spawnable = self.spawnable
        self.leases = list(
            dict.fromkeys(k for c in self.executors.values() for k in c.layout.leases)
        )
        readers = [(c.layout, c.runner.workers) for c in self._in_order if c.layout.others]
        is_native = all(c.runner.natives for c in self._in_order if c.layout.others)
        self._others = Others(readers, is_native) if readers else None
        self._search_orders = [
            SearchOrder(each.runner, each.store, self._others.tables)
            for each in self._in_order
            if self._others and each.runner.can_follow
        ]

    def show_others(self) -> None:
        """Let logic see the actors as they now are."""
        if self._others:
            self._others.show([each.store.remaining() for each in self._in_order])

    def end_quiet(self) -> None:
        """Whatever changes more than the bytes of the rows must call this, or `log`."""
        self.is_quiet = False

    def log(self, given: Input) -> None:
        self.run, self.is_quiet = None, False
        self.inputs.append(given)

    def start_run(self) -> SendRun:
        run = SendRun([], {})
        self.log(run)
        self.sends.append(run)
        self.run = run
        return run

    @property
    def seconds(self) -> float:
        return (self.ticks * self.rate.whole + self.tick_state.surplus) / FLICKS_PER_SECOND

    def begin_quiet(self) -> bool:
        """Begin a run of quiet ticks, unless the game has changed more than intents and signals.

        The caller runs the parts that `plan_quiet` gives for each tick, and then counts the tick.
        """
        tick_state = self.tick_state
        if self.inputs or tick_state is not self.previous or tick_state.mail is not NO_MAIL:
            return False
        if self.rate.part or self.leases or self._others or not self.ticks:
            return False
        for executor in self._in_order:
            if not executor.begin_quiet(self.rate.whole, self.ticks, tick_state):
                return False
        self.is_quiet, self._quiet_after = True, self.ticks
        return True

    def plan_quiet(self, number: int) -> QuietPart | None:
        """Write the record of a quiet tick, and return what each population has to do in it.

        Both hold for each later tick of the run that has the same slot.
        """
        slot, tick_state = number % len(self.history.records), self.tick_state
        self._expire(slot, number)
        part, frames = None, list[tuple[Any, ...]]()
        for executor in reversed(self._in_order):
            part, header = executor.quiet_part(slot, part), executor.store.header
            frames.insert(0, (header, executor.ring[slot], header, ()))
        self.history.records[slot] = (self.rate.whole, True, tick_state, tick_state, (), frames)
        return part

    def run_part(self, executor: Executor, number: int, raised: Exception | None) -> list[Outcome]:
        """In a quiet tick: tick a population that has no bare pass, or whose bare pass raised."""
        slot = number % len(self.history.records)
        if raised is not None:
            outcome: Outcome | None = executor.finish_bare_pass(raised, slot, number)
        else:
            outcome = executor.tick(slot, self.rate.whole, number, False, self.tick_state)
        if outcome:
            self.is_quiet = False
        return [outcome] if outcome else []

    def commit_quiet(self, number: int, outcomes: list[Outcome]) -> None:
        """Count a quiet tick. If it has outcomes, it was not quiet after all."""
        if outcomes:
            slot = self._find_before(number)
            self._commit(slot, self.rate.whole, True, False, self.tick_state, outcomes, None)
        self.ticks = number

    @uninterrupted
    def undo_quiet(self, number: int) -> None:
        self._find_before(number)
        self._undo(number)

    def is_quiet_since(self, tick: int) -> bool:
        """Whether there have been ticks after `tick`, and only rows need go back to undo them."""
        if not (self.is_quiet and 0 < tick < self.ticks) or self.minds_jumps:
            return False
        # A rollback that was not quiet ends the run, though the ticks that it replays may be.
        while self._quiet_after > tick and self._has_quiet_record(self._quiet_after):
            self._quiet_after -= 1
        return self._quiet_after <= tick

    def _has_quiet_record(self, number: int) -> bool:
        """Whether it is what `plan_quiet` would write now."""
        record, slot = self.history.record(number), number % len(self.history.records)
        if record.inputs or not record.is_fixed or len(record.frames) != len(self._in_order):
            return False
        return record.tick_state is record.previous is self.tick_state and all(
            frame.header is frame.previous is executor.store.header
            and frame.rows is executor.ring.get(slot)
            and not (frame.undo or frame.turnover)
            for executor, frame in zip(self._in_order, record.frames, strict=True)
        )

    def return_quietly(self, tick: int) -> None:
        """If it `is_quiet_since`: go back to `tick` for a replay, with the next one's input.

        The run goes on, and the later records stay in place until `end_replay`.
        """
        for executor in self._in_order:
            executor.return_to((tick + 1) % len(self.history.records))
        self.ticks = tick

    def end_replay(self, present: int) -> None:
        """Call this after a replay, whether or not it has got back to the tick `present`."""
        if self.ticks < present:
            self.is_quiet = False
            self.history.drop_after(self.ticks, present)
        for executor in self._in_order if self.is_quiet else ():
            executor.end_replay()

    def replay_quiet(self, is_last: bool) -> list[Outcome]:
        """Run a tick of the run again. Its record stands, unless the tick has outcomes now.

        It leaves the next tick's input in the rows, which after the last is the present's.
        """
        number, flicks, tick_state = self.ticks + 1, self.rate.whole, self.tick_state
        slots, outcomes, unfed = len(self.history.records), [], []
        try:
            for executor in self._in_order:
                given = executor.present if is_last else executor.ring[(number + 1) % slots]
                executor.next_input = given if executor.takes_next_input else None
                if outcome := executor.tick(number % slots, flicks, number, True, tick_state):
                    outcomes.append(outcome)
                if executor.next_input is None:
                    unfed.append((executor, given))
                executor.next_input = None
            if outcomes:
                self.is_quiet = False
                self._commit(number % slots, flicks, True, True, tick_state, outcomes, None)
                return outcomes
            for executor, given in unfed:
                executor.layout.copy_input(executor.store.rows, given[: len(executor.store)])
            self.ticks = number
            return outcomes
        except BaseException:
            self._undo(number)
            raise

    def _find_before(self, number: int) -> int:
        """A bare pass does not note where it has kept the rows. Returns the slot."""
        slot = number % len(self.history.records)
        for executor in self._in_order:
            executor.before = executor.ring[slot]
        return slot

    def _expire(self, slot: int, number: int) -> None:
        """If history is full, let go of the tick whose slot tick `number` takes."""
        history, directory = self.history, self.directory
        if number - history.length > history.oldest:
            if (directory.keys or directory.owners) and (expiring := history.records[slot]):
                self._forget_despawned(expiring[INPUTS], expiring[-1])
            history.oldest = number - history.length

    def tick(self, flicks: int | None, replaying: bool = False) -> list[Outcome]:
        """Commit one tick, of the fixed length if `flicks` is None. An interrupt undoes it."""
        self.is_quiet = False
        if self.sends:
            self.post_sends()
        if not self.ticks:
            self.restart_history()
        tick_state, rate, history = self.tick_state, self.rate, self.history
        is_fixed, after = flicks is None, tick_state
        if flicks is None:
            flicks = rate.whole
            if rate.part:
                flicks, remainder = rate.next_tick(tick_state.remainder)
                after = tick_state._replace(remainder=remainder)
        if flicks != rate.whole:
            after = after._replace(surplus=after.surplus + flicks - rate.whole)
        number, executors = self.ticks + 1, self._in_order
        slot = number % len(history.records)
        for executor in executors:
            executor.before = None
            if (outgrown := executor.get_ready(tick_state)) is not None:
                history.move_out_of(outgrown)
                self._check_history_size()
        try:
            self._expire(slot, number)
            outcomes: list[Outcome] = []
            held = (
                self._hand_in(outcomes) if self.leases or tick_state.mail is not NO_MAIL else None
            )
            if self._others:
                self.show_others()
                for order in self._search_orders:
                    order.update()
            for executor in executors:
                if outcome := executor.tick(slot, flicks, number, replaying, tick_state):
                    outcomes.append(outcome)
            self._commit(slot, flicks, is_fixed, replaying, after, outcomes, held)
            return outcomes
        except BaseException:
            self._undo(number)
            raise

    def _commit(
        self,
        slot: int,
        flicks: int,
        is_fixed: bool,
        replaying: bool,
        after: TickState,
        outcomes: list[Outcome],
        held: Sequence[Mail] | None,
    ) -> None:
        """`held` is the mail that waits, or None if the tick was handed no mail and no leases."""
        frames: list[tuple[Any, ...]] = []
        number, executors, has_changed = self.ticks + 1, self._in_order, False
        for executor in executors:
            store = executor.store
            frames.append((store.header, executor.before, store.previous, store.undo or ()))
            if store.undo or store.previous is not store.header:
                has_changed = True
        is_turning = False
        for outcome in outcomes:
            is_turning |= outcome.asked is not None
        if is_turning:
            turnover.resolve(outcomes, self.executors, number, replaying)
        if outcomes or held is not None:
            after = self.publish(after, outcomes, held or ())
            if self.leases:
                after = self._settle_leases(after, flicks, outcomes)
        log = self.inputs
        self.history.records[slot] = (flicks, is_fixed, self.tick_state, self.previous, log, frames)
        self.ticks, self.inputs = number, []
        self.tick_state = self.previous = after
        if outcomes or has_changed:
            for outcome in outcomes:
                outcome.executor.latch(outcome)
            if is_turning:
                self._turn_over(outcomes, frames)
            for executor in executors:
                executor.store.previous, executor.store.undo = executor.store.header, UndoLog()

    def _turn_over(self, outcomes: list[Outcome], frames: list[tuple[Any, ...]]) -> None:
        changes, next_id = turnover.apply(
            outcomes, self.executors, self.previous.next_id, self.seed
        )
        self.tick_state = self.previous = self.previous._replace(next_id=next_id)
        for place, executor in enumerate(self._in_order):
            if change := changes.get(executor):
                frames[place] += (change,)
                outcomes.append(Outcome(executor, None, {}, turnover=change))

    def _check_history_size(self) -> None:
        per_tick = sum(each.store.live.size for each in self._in_order)
        length = self.history.length
        if per_tick * length > _LARGE_HISTORY and not self._has_warned_of_history:
            self._has_warned_of_history = True
            self.warnings.append(
                f"history will take {per_tick * length / 1e9:,.1f} GB: {length:,} ticks of "
                f"{per_tick:,} bytes each. World(history={_LARGE_HISTORY // per_tick}) would "
                "keep it under 1 GB, and history=0 keeps none"
            )

    @uninterrupted
    def _undo(self, number: int) -> None:
        """Take back a tick that was interrupted, even one that had begun to commit."""
        history, executors = self.history, self._in_order
        self.known_slots, self._has_unsettled_leases, self.is_quiet = {}, False, False
        if self.ticks == number:
            record = history.record(number)
            self.ticks, self.inputs = number - 1, list(record.inputs)
            self.tick_state, self.previous = record.tick_state, record.previous
            for executor, frame in zip(executors, record.frames, strict=True):
                executor.store.take_back(frame)
        for executor in executors:
            executor.roll_back(number)
        history.records[number % len(history.records)] = None
        history.oldest = max(history.oldest, number - history.length)
        if not history.length:
            # The tick has used the only rows that history had, so history starts at the present.
            frames, tick_state = [], self.previous
            for executor in executors:
                now = executor.store.frame(executor.store.live)
                after = state_after(executor.layout, now, now, next_input=True)
                frames.append(Frame(after.header, after.rows.copy(), after.header, ()))
            history.restart(self.ticks, TickRecord(0, True, tick_state, tick_state, (), frames))

    def publish(
        self, tick_state: TickState, outcomes: Iterable[Outcome], waiting: Sequence[Mail]
    ) -> TickState:
        """Number the events in the outcomes' notes, and make them the mail after `waiting`."""
        parts, sequence = [*waiting], tick_state.next_sequence
        for outcome in outcomes:
            executor, notes, first = outcome.executor, outcome.notes, sequence
            if notes is not None and (events := executor.layout.messages.events):
                sequence = executor.mailbox.number(notes, executor.store.header.ids, first)
                if sequence - first == len(notes):
                    parts.append(Mail(events, notes))
                elif sequence > first:
                    parts.append(Mail(events, notes[notes[:, KIND] >= 0]))
        return tick_state.with_mail(Mail.joined(parts) if parts else NO_MAIL, sequence)

    def post_sends(self) -> None:
        """Put `sends` into the mail."""
        mail = posted(self.tick_state.mail, self.sends)
        self.tick_state, self.sends, self.run = self.tick_state.with_mail(mail), [], None

    def settle(self) -> None:
        """Bring rows, mail and the input log up to date with all that the game has done."""
        if self.sends:
            self.post_sends()
        for executor in self.executors.values():
            executor.store.settle(keep_columns=True)

    def snapshot(self) -> Snapshot:
        """The present, with all input so far. It shares the live rows, so use it at once."""
        self.settle()
        populations = {name: executor.store.snapshot() for name, executor in self.executors.items()}
        return Snapshot(self.ticks, self.tick_state, populations)

    def snapshot_after(self, tick: int, next_input: bool = False) -> Snapshot:
        """A copy of the state after `tick`. Tick 0 is the world as it was set up.

        With `next_input`, see `state_after`: use it at once.
        """
        self.settle()
        tick_state, frames = self._around(tick)
        populations = {
            name: state_after(self.executors[name].layout, during, following, next_input)
            for name, (during, following) in frames.items()
        }
        return Snapshot(int(tick), tick_state, populations)

    def actor_after(self, population: str, actor: int, tick: int) -> Snapshot | None:
        """As `snapshot_after`, with one actor alone in it. None if that was not in the world."""
        store = self.executors[population].store
        if (row := store.find(actor)) is not None:
            store.record_lent([row])
        tick_state, frames = self._around(tick)
        alone = actor_after(self.executors[population].layout, *frames[population], actor)
        return None if alone is None else Snapshot(int(tick), tick_state, {population: alone})

    def _around(self, tick: int) -> tuple[TickState, dict[str, tuple[Any, Any]]]:
        """The state after `tick`, and each population's frames of that tick and of the next."""
        history = self.history
        tick = history.check(tick, self.ticks)
        if self.ticks == 0:
            self.restart_history()
        following: Sequence[Frame]
        if tick == self.ticks:
            tick_state = self.previous
            following = [each.store.frame(each.store.live) for each in self._in_order]
        else:
            record = history.record(tick + 1)
            tick_state, following = record.previous, record.frames
        # A population that was added later has no frame.
        rows = zip_longest(self.executors, history.record(tick).frames, following)
        return tick_state, {name: (during, after) for name, during, after in rows}

    def snapshot_as_began(self, tick: int) -> Snapshot:
        """What `tick` started from, its input in place. It shares history's rows."""
        record = self.history.record(tick)
        populations = {
            name: PopulationSnapshot(executor.layout, header, rows[: len(header.ids)])
            for (name, executor), (header, rows, *_) in zip(
                self.executors.items(), record.frames, strict=True
            )
        }
        return Snapshot(tick - 1, record.tick_state, populations)

    def install(self, snapshot: Snapshot) -> None:
        """Make `snapshot` the present and forget pending input. History is the caller's affair."""
        self.end_quiet()
        for name, executor in self.executors.items():
            executor.store.install(snapshot.populations[name])
        self.ticks = snapshot.ticks
        self.tick_state = self.previous = snapshot.tick_state
        self.inputs, self.sends, self.run, self.known_slots = [], [], None, {}

    @uninterrupted
    def restart_history(self) -> None:
        """Make the present, with all input so far, the oldest state that history holds."""
        self.settle()
        self.end_quiet()
        for _, record in self.history.held():
            self._forget_despawned(record[INPUTS], record[-1])
        self._forget_despawned(self.inputs)
        slot, frames = self.ticks % len(self.history.records), []
        for executor in self.executors.values():
            store = executor.store
            store.previous, store.undo = store.header, UndoLog()
            if executor.get_ready(self.tick_state, keep_columns=True) is not None:
                self._check_history_size()
            frames.append(store.frame(executor.keep_rows(slot)))
        # The state has no sign of what was ignored, and the next tick is to tell of it.
        self.previous = self.tick_state
        self.inputs = [each for each in self.inputs if isinstance(each, Ignored)]
        self.history.restart(
            self.ticks, TickRecord(0, True, self.tick_state, self.tick_state, (), frames)
        )

    def lengthen_history(self, length: int) -> None:
        """Keep `length` ticks from now on, and all that is kept already."""
        old = self.history
        if length <= old.length:
            return
        for executor in self.executors.values():
            executor.store.check_room(len(executor.store), length + 1)
        self.end_quiet()
        records: list[tuple[Any, ...] | None] = [None] * (length + 1)
        for tick in range(old.oldest, self.ticks + 1):
            records[tick % len(records)] = old.records[tick % len(old.records)]
        old.length, old.records = length, records
        for executor in self.executors.values():
            executor.resize_ring(len(records))

    def find(self, actor: int) -> Executor | None:
        return next((c for c in self.executors.values() if c.store.find(actor) is not None), None)

    def check_key(self, key: Key | None) -> None:
        next_id = self.tick_state.next_id
        if key is not None and any(map(self.find, self.directory.candidates(key, next_id))):
            raise ValueError(f"another actor has the key {key!r}: despawn it, or choose another")

    def take_back_columns(self) -> None:
        for executor in self._in_order:
            executor.store.take_back_columns()

    def undo_marks(self) -> list[int]:
        return [len(executor.store.undo) for executor in self._in_order]

    def slot_tables(self) -> Mapping[BlockSpec, leases.SlotTable]:
        if self.leases and not self.known_slots:
            populations = [executor.store.snapshot() for executor in self._in_order]
            for place, executor in enumerate(self._in_order if self._has_unsettled_leases else ()):
                # A fault can still undo a release, so go by the rows that the tick began with.
                if executor.before is not None:
                    rows = executor.before[: len(executor.store)]
                    populations[place] = replace(populations[place], rows=rows)
            self.known_slots = {
                lease: leases.slot_table(lease, self.tick_state, populations)
                for lease in self.leases
            }
        return self.known_slots

    def taken_slots(self) -> Mapping[BlockSpec, Any]:
        """Between ticks, the slots that are held."""
        return {lease: table.taken for lease, table in self.slot_tables().items()}

    def holder(self, lease: BlockSpec, slot: int) -> tuple[Executor, int] | None:
        """The population and the row that hold a slot."""
        actor = self.slot_tables()[lease].last_holder(slot) if lease in self.leases else 0
        for executor in self._in_order:
            if (row := executor.store.find(actor)) is not None:
                cells, record = (
                    executor.layout.leases[lease],
                    executor.store.snapshot().records[row],
                )
                if record[cells.held.name] and record[cells.slot.name] == slot:
                    return executor, row
        return None

    def _hand_in(self, outcomes: list[Outcome]) -> list[Mail]:
        """Give each executor its mail and the leases that are held. Returns the mail that waits."""
        mail, held = self.tick_state.mail, []
        if self.leases:
            populations = [executor.store.snapshot() for executor in self._in_order]
            taken = leases.taken_by_lease(self.leases, self.tick_state, populations)
            self._has_unsettled_leases = True
            for executor in self._in_order:
                executor.hand_in(taken)
        for executor in self._in_order if mail.events else ():
            executor.deliver(mail)
            mailbox = executor.mailbox
            if mailbox.held is not NO_MAIL:
                held.append(mailbox.held)
            if mailbox.letters and mailbox.fullest > 1:
                self.warnings += executor.overwrites.warnings(mailbox)
            if mailbox.dropped:
                outcomes.append(Outcome(executor, None, {}, mailbox.dropped))
        return held

    def _settle_leases(
        self, tick_state: TickState, flicks: int, outcomes: Sequence[Outcome]
    ) -> TickState:
        token = tick_state.next_token
        for lease in self.leases:
            self.known_slots, self._has_unsettled_leases = {}, False
            populations: list[PopulationSnapshot] = []
            for executor in self.executors.values():
                if lease in executor.layout.leases:
                    populations.append(executor.store.snapshot())
                    if lease.heartbeat is not None and executor.before is not None:
                        flags = executor.flags(executor.before)
                        leases.expire(lease, populations[-1], flags, executor.scaled(flicks))
                    if lease.is_on_actors:
                        living = turnover.staying(outcomes, self._in_order)
                        leases.lose_the_gone(lease, populations[-1], living)
            slots = leases.slot_count(tick_state, lease)
            token = leases.settle(lease, slots, populations, token, (self.seed, self.ticks))
        return (
            tick_state if token == tick_state.next_token else tick_state._replace(next_token=token)
        )

    def _forget_despawned(self, log: Iterable[Logged], frames: Iterable[Any] = ()) -> None:
        directory = self.directory
        gone = [change.died for frame in frames for change in frame[4:] if change]
        for given in applied_in(log):
            match given:
                case Control(_, int(actor), "despawn") if self.find(actor) is None:
                    directory.forget(actor)
                case DespawnMany(_, actors):
                    gone.append(actors)
        for ids in gone if directory.keys or directory.owners else ():
            for actor in ids.tolist():
                if (actor in directory.keys or actor in directory.owners) and not self.find(actor):
                    directory.forget(actor)
