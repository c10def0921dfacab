"""Ticks one population: runs its phases, and drops the rows that fault."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.letters import IN_PYTHON
from tickwise.backends.progress import showing_progress
from tickwise.backends.runner import Runner
from tickwise.backends.worker import Failure, Sweep
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.codegen.library import DROPPED, stands_still
from tickwise.codegen.lowering.loops import STOP
from tickwise.codegen.phases import FIRST_PHASE, Phase, plan_phases
from tickwise.compiler.usage import Usage
from tickwise.layout.cells import allocate
from tickwise.layout.messages import DESPAWN, KIND, ROW
from tickwise.layout.row import FAULTED, STEPPING, SUSPENDED
from tickwise.sim.batch import Batch
from tickwise.sim.binding import bind_shared, bind_taken
from tickwise.sim.mailbox import Mailbox
from tickwise.sim.overwrites import OverwriteDetector
from tickwise.sim.wiring import Wiring
from tickwise.storage.faults import Fault
from tickwise.storage.history import Turnover
from tickwise.storage.mail import Mail
from tickwise.storage.ring import RowRing
from tickwise.storage.rows import RowStore, Squeeze, squeeze
from tickwise.storage.snapshot import PopulationHeader, SharedValues, TickState

if TYPE_CHECKING:
    from tickwise.backends.native.parts import NativeParts

# Keeping a slot's views saves time in each tick, but they take more memory than its record does.
SLOTS_WITH_VIEWS = 128

# A population's share of a quiet tick: its executor; its bare pass, if it has one, with the pass's
# `work` and number of rows; the bytes of the live rows, and the slot whose `raw` takes them; and
# the next population's share. Linked plain tuples are the quickest to go through.
QuietPart: TypeAlias = tuple[
    "Executor", Callable[..., object] | None, Any, int, memoryview, Any, "QuietPart | None"
]


class Outcome(NamedTuple):
    """What a population did besides changing its rows. `notes` is its journal, in row order.

    The journal's spawns and despawns are apart, in `asked`. `ids` has the id of each row in both.
    """

    executor: "Executor"
    notes: NDArray[np.int64] | None
    faults: Mapping[int, Fault]
    dropped: int = 0
    asked: NDArray[np.int64] | None = None
    ids: NDArray[np.int64] = PopulationHeader().ids
    turnover: Turnover | None = None


class Executor:
    """`store` has rows in the layout of `wiring`. It is on the Python engine until `go_native`."""

    def __init__(self, name: str, wiring: Wiring, store: RowStore) -> None:
        self.name = name
        self.wiring = wiring
        self.layout = layout = wiring.layout
        self.store = store
        self.runner = Runner(layout, wiring.instances, wiring.limits)
        self.squeeze: Squeeze = squeeze
        self._loops = IN_PYTHON
        self.mailbox = Mailbox(layout, wiring.limits, self.runner.workers, self._loops)
        self.phases = plan_phases(layout)
        self.overwrites = OverwriteDetector(name, layout)
        self._is_listened_to = self.is_in_batch = False
        # While this is the header of a settled store, only new shared data needs `get_ready`.
        self.ready_for: PopulationHeader | None = None
        self.operator_roles = {c.role for use in layout.operators for c in use.logic.callbacks}
        # Whether any field is left out of rewinds.
        self.has_opted_out = not all(variable.rewind for variable in layout.variables.values())
        # Whether a jump in time does more for this population than replace its rows.
        self.minds_jumps = self.has_opted_out or bool(self.operator_roles & {"check", "restore"})
        self.has_exit_logic = any(layer.has_exit_logic for layer in layout.layers)
        self.exits_take_leases = any(
            each.role == "exit" and each.takes(Need.LEASE) for each in layout.usage.callbacks
        )
        states = (state for layer in layout.tables.layers for state in layer.states)
        exits = Usage([each for each in layout.usage.callbacks if each.role == "exit"])
        for state in states if layout.others else ():
            exits.add_uses(state.uses, ("exit",)).add_terms(state.on_exit)
        self.exits_take_others = bool(exits.others)
        # The rows as the running tick found them, or None while nothing has been changed.
        self.before: NDArray[np.uint8] | None = None
        # Rows whose input a replayed tick may leave in place. It sets this to None if it does not.
        self.next_input: NDArray[np.uint8] | None = None
        # False if something may still read this tick's input once the population has ticked.
        self.takes_next_input = False
        self.ring = RowRing(0, self.store.live)
        self._live_bytes = memoryview(b"")
        # By slot of the ring: its rows, and the same as an array of `_slot_type`.
        self._slots: dict[int, tuple[NDArray[np.uint8], Any]] = {}
        self._slot_type: Any = None
        self._ring_start = 0
        # The rows as the last rollback found them, and the array whose `raw` takes them.
        self.present = allocate(0, layout.size)
        self._present_bytes: Any = None
        self._first_sweep: Sweep = self.runner.python.sweep
        self._later_sweeps: list[tuple[Phase, Sweep | None]] = []
        self._natives, self._work = self.runner.natives, self.runner.python.work
        self._count, self._time_scale = 0, 1.0
        # Whether the running tick has all the rows in `before`. Native code copies as it goes.
        self._is_kept = True
        # What the workers and the ring were last set up for.
        self._attached: object = None
        self._ring_for: object = None
        self._listening = False
        self._shared: SharedValues | None = None
        # Whether a tick has more to do than its first phase, even if no row fails.
        self._has_more = True
        # The first phase, if calling it once is all that a tick has to do to the rows.
        self._bare_pass: Callable[..., object] | None = None
        # For the mailbox: the flags and the words of the live rows, and each slot's words.
        self._flags: Any = None
        self._words: Any = None
        self._kept_words: dict[int, Any] = {}

    @property
    def is_listened_to(self) -> bool:
        return self._is_listened_to

    @is_listened_to.setter
    def is_listened_to(self, value: bool) -> None:
        self.store.end_quiet()
        self.ready_for, self._is_listened_to = None, value

    @property
    def held(self) -> int:
        """The flags that the population adds to each of its actors'."""
        return SUSPENDED if self.store.header.suspended else 0

    def flags(self, rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
        flags = self.layout.flags.column(rows[: len(self.store.header.ids)])
        return flags | np.uint8(self.held) if self.held else flags

    def get_ready(self, tick_state: TickState, keep_columns: bool = False) -> RowRing | None:
        """Settle the rows, and do what else a tick needs after the game has changed something.

        Returns the ring that the rows have outgrown, if they have.
        """
        store = self.store
        if not store.is_settled:
            store.settle(keep_columns)
            store.is_settled = not keep_columns
        if (
            store.header is self.ready_for
            and store.live is self._ring_for
            and tick_state.shared is self._shared
        ):
            return None
        # If this is interrupted, it must be done again.
        self.ready_for = None
        self.point_workers(tick_state)
        runner, outgrown = self.runner, None
        if self._ring_for is not store.live:
            outgrown, self.ring = self.ring, RowRing(store.frames, store.live)
            self._use_ring()
            self._ring_for = store.live
        self._live_bytes = store.rows.reshape(-1).data
        self._count, self._time_scale = len(store.header.ids), store.header.time_scale
        self.mailbox.expect(self._count)
        runner.put("held", self.held)
        self._first_sweep = runner.sweep_for(self.phases[0], store.header.ids)
        self._later_sweeps = [
            (phase, None if phase.kind == "batch" else runner.sweep_for(phase, store.header.ids))
            for phase in self.phases[1:]
        ]
        is_bare = not self._has_more and self._first_sweep == runner.python.sweep
        self._bare_pass = runner.python.functions[FIRST_PHASE] if is_bare else None
        self.ready_for = store.header
        return outgrown

    def begin_quiet(self, flicks: int, ticks: int, tick_state: TickState) -> bool:
        """Set the clock for a run of quiet ticks. False if the game has changed something."""
        store = self.store
        if not (store.header is self.ready_for is store.previous and store.is_settled):
            return False
        if store.undo or store.live is not self._ring_for or tick_state.shared is not self._shared:
            return False
        self.runner.python.begin(self.scaled(flicks), ticks, False)
        return True

    def quiet_part(self, slot: int, following: QuietPart | None) -> QuietPart:
        _, kept = (self._slots.get(slot) or self._slot(slot)) if self._bare_pass else (None, None)
        return self, self._bare_pass, self._work, self._count, self._live_bytes, kept, following

    def finish_bare_pass(self, error: Exception, slot: int, number: int) -> Outcome:
        """Run the rows after the one that raised, and drop all that fail."""
        self.before = self.ring[slot]
        faults: dict[int, Fault] = {}
        failures = self.runner.python.sweep_after(error, FIRST_PHASE, self._count)
        self._drop(self.phases[0], failures, number, faults)
        return self.outcome(faults)

    def _use_ring(self) -> None:
        live = self.store.live
        # Setting `raw` is the quickest way that CPython has to copy bytes.
        self._slots, self._slot_type = {}, ctypes.c_char * live.size
        self._ring_start = self.ring.array.ctypes.data
        for native in self.runner.natives:
            native.use_ring(self.ring.array, self.ring)
        self._flags = self._loops.view(self.layout.flags.column(live))
        self._words, self._kept_words = self._loops.view(live.view(np.int64)), {}

    def compile(self, threads: int) -> "NativeParts":
        """What `go_native` needs. Another thread may call this while the world ticks."""
        with showing_progress(self.name):
            from tickwise.backends.native.parts import native_parts

            return native_parts(self.layout, self.wiring.instances, self.wiring.limits, threads)

    def go_native(self, parts: "NativeParts") -> None:
        """Change engines between two ticks. The simulation must then adopt this executor."""
        runner = self.runner
        runner.go_native(parts)
        self._natives, self._loops = runner.natives, parts.loops
        self.squeeze = parts.squeeze or squeeze
        self.mailbox = Mailbox(self.layout, self.wiring.limits, runner.workers, self._loops)
        self._attached = self._shared = self.ready_for = None
        if self._ring_for is self.store.live:
            self._use_ring()

    def point_workers(self, tick_state: TickState) -> None:
        """Bind the rows, a journal and the shared data as they now are."""
        self.store.end_quiet()
        live, runner = self.store.live, self.runner
        if self._attached is not live or self.is_listened_to is not self._listening:
            if self._attached is not live:
                runner.attach(live, staged=len(self.phases) > 1)
            for worker in runner.workers:
                worker.prepare_journal(len(live), self.is_listened_to)
            messages = self.layout.messages
            has_journal = self.is_listened_to or messages.posts or bool(messages.events)
            self._has_more = has_journal or len(self.phases) > 1
            self._attached, self._listening = live, self.is_listened_to
        runner.python.keep_up(len(self.store.header.ids))
        if self._shared is not tick_state.shared:
            for worker in runner.workers:
                bind_shared(worker, self.layout, tick_state, self._shared)
            self._shared = tick_state.shared

    def resize_ring(self, frames: int) -> None:
        """The next tick makes a new ring. History holds on to what it needs of the old one."""
        self.store.frames = frames
        self._ring_for = self.ready_for = None

    def keep_rows(self, slot: int) -> NDArray[np.uint8]:
        """Copy the rows into history."""
        rows, kept = self._slot(slot)
        kept.raw = self._live_bytes
        return rows

    def keep_present(self) -> NDArray[np.uint8]:
        """Copy the rows to `present`. New memory would cost more to page in than to fill."""
        self._keep_present(self.store.rows.reshape(-1).data)
        return self.present

    def _keep_present(self, rows: memoryview) -> None:
        live = self.store.live
        if len(self.present) != len(live) or self._present_bytes is None:
            self.present = allocate(*live.shape)
            self._present_bytes = (ctypes.c_char * live.size).from_buffer(self.present.data)
        self._present_bytes.raw = rows

    def return_to(self, slot: int) -> None:
        """Copy the rows to `present`, and those of a slot that has the same actors to the rows."""
        self.before, live = None, self._live_bytes
        self._keep_present(live)
        live[:] = memoryview((self._slots.get(slot) or self._slot(slot))[1]).cast("B")[: len(live)]

    def end_replay(self) -> None:
        """A bare pass takes the clock as it finds it."""
        self._work.tick.replaying = False

    def _slot(self, slot: int) -> tuple[NDArray[np.uint8], Any]:
        rows = self.ring[slot]
        # `from_buffer` would take more memory than a record. `rows` shows that the slot exists.
        address = self._ring_start + slot * self.ring.array.strides[0]
        views = rows, self._slot_type.from_address(address)
        if slot < SLOTS_WITH_VIEWS:
            self._slots[slot] = views
        return views

    def hand_in(self, taken: Mapping[BlockSpec, Any]) -> None:
        """Give the next pass the slots that are held."""
        bind_taken(self.runner.workers, self.layout, taken)

    def deliver(self, mail: Mail) -> None:
        """Give the coming tick its inbox."""
        header = self.store.header
        flags = self._loops.view(self.flags(self.store.rows)) if header.suspended else self._flags
        self.mailbox.deliver(mail, header.ids, flags)
        if self.mailbox.letters:
            self.next_input = None

    def tick(
        self, slot: int, flicks: int, number: int, replaying: bool, tick_state: TickState
    ) -> Outcome | None:
        """Run every phase. Afterwards `before` holds the rows as they were."""
        if self._time_scale != 1.0:
            flicks = self.scaled(flicks)
        work = self._work
        clock = work.tick
        work.flicks = flicks
        clock.replaying = replaying
        if self._natives:
            self._is_kept = False
            for native in self._natives:
                native.begin(flicks, number, replaying)
                native.aim(slot, self.next_input)
            self.before = self.ring[slot]
        else:
            rows, kept = self._slots.get(slot) or self._slot(slot)
            kept.raw = self._live_bytes
            self.next_input = None
            self.before = rows
        clock.number = number
        sweep = self._first_sweep
        failures = sweep(FIRST_PHASE, 0, self._count)
        self._is_kept = True
        if not (self._has_more or failures):
            return None
        faults: dict[int, Fault] = {}
        is_restored = bool(self._natives) and not (failures or self._later_sweeps)
        if failures:
            self._drop(self.phases[0], failures, number, faults)
        for phase, later in self._later_sweeps:
            if later:
                failures = later(phase.function, 0, self._count)
            else:
                failures = self._run_batch(phase, tick_state, flicks, number, replaying)
            if failures:
                self._drop(phase, failures, number, faults)
        if self.mailbox.letters:
            if (words := self._kept_words.get(slot)) is None:
                words = self._loops.view(self.ring[slot].view(np.int64))
                if slot < SLOTS_WITH_VIEWS:
                    self._kept_words[slot] = words
            self.mailbox.clear(self._words, words, is_restored)
        if faults:
            return self.outcome(faults)
        for worker in self.runner.workers:
            if worker.notes or worker.counts[DROPPED]:
                return self.outcome(faults)
        return None

    def outcome(self, faults: Mapping[int, Fault]) -> Outcome:
        """Collect what the workers have noted, except for the actors that faulted."""
        notes, asked, dropped = self.runner.take_notes(), None, 0
        for worker in self.runner.workers if self.layout.messages.can_drop else ():
            dropped += worker.take_dropped()
        if faults:
            notes = self._unfaulted(notes, faults)
        if notes is not None and self.layout.messages.changes_world:
            is_asked = notes[:, KIND] <= DESPAWN
            if is_asked.all():
                notes, asked = None, notes
            elif is_asked.any():
                notes, asked = notes.compress(~is_asked, 0), notes.compress(is_asked, 0)
        return Outcome(self, notes, faults, dropped, asked, self.store.header.ids)

    def exit_in_tick(
        self, outcome: Outcome, rows: NDArray[np.int64], number: int, replaying: bool
    ) -> Outcome:
        """Exit the states of rows that despawn. An exit that raises is a fault of the tick."""
        worker = self.runner.python
        worker.begin(0, number, replaying)
        worker.work.tick.dt = 0.0
        failures = [each for row in rows.tolist() for each in worker.sweep(STOP, row, row + 1)]
        exits = self.outcome({})
        joined = outcome._replace(
            notes=_by_row(outcome.notes, exits.notes),
            asked=_by_row(outcome.asked, exits.asked),
            dropped=outcome.dropped + exits.dropped,
        )
        return self.drop_late(joined, failures, number) if failures else joined

    def drop_late(self, outcome: Outcome, failures: Sequence[Failure], number: int) -> Outcome:
        """Fault rows that have been through every phase, and take back all that they noted."""
        faults = dict(outcome.faults)
        self._put_back(self.phases[-1], failures, number, faults)
        self.next_input = None
        notes, asked = (self._unfaulted(each, faults) for each in (outcome.notes, outcome.asked))
        return outcome._replace(notes=notes, asked=asked, faults=faults)

    def _unfaulted(
        self, notes: NDArray[np.int64] | None, faults: Mapping[int, Fault]
    ) -> NDArray[np.int64] | None:
        if faults and notes is not None:
            notes = notes[~np.isin(self.store.header.ids[notes[:, ROW]], list(faults))]
        return notes if notes is not None and len(notes) else None

    def latch(self, outcome: Outcome) -> None:
        if outcome.faults:
            self.store.add_faults(outcome.faults)
        if outcome.dropped:
            header = self.store.header
            self.store.header = header._replace(dropped=header.dropped + outcome.dropped)

    def scaled(self, flicks: int) -> int:
        return round(flicks * self.store.header.time_scale)

    def roll_back(self, number: int) -> None:
        """Undo a tick that was interrupted. Its clock is set once `before` is its own."""
        self.next_input = None
        if self.before is not None and self._work.tick.number == number:
            natives, rows = self.runner.natives, self.store.rows
            for copied in [slice(len(rows))] if self._is_kept else [n.copied for n in natives]:
                rows[copied] = self.before[copied]
        for worker in self.runner.workers:
            worker.discard()
        self.mailbox.discard()

    def batch(
        self, rows: Any, tick_state: TickState, flicks: int, number: int, replaying: bool
    ) -> Batch:
        runner = self.runner
        population = self.store.snapshot()
        return Batch(
            population, rows, runner.frame, runner.staged, tick_state, flicks, number, replaying
        )

    def _run_batch(
        self, phase: Phase, tick_state: TickState, flicks: int, number: int, replaying: bool
    ) -> list[Failure]:
        (operator,) = phase.parts
        assert isinstance(operator, int)
        takes_part = ~stands_still(self.flags(self.store.rows))
        if won := self.runner.frame.won.get(operator):
            takes_part &= won.column(self.runner.staged[: len(takes_part)])
        rows = np.flatnonzero(takes_part)
        use = self.layout.operators[operator]
        callback = use.logic.callback("update")
        assert callback
        batch = self.batch(
            None if takes_part.all() else rows, tick_state, flicks, number, replaying
        )
        try:
            self.is_in_batch = True
            if len(rows):
                batch.call(use, callback, self.wiring.instances.get(operator))
        except Exception as error:
            return [Failure(row, error) for row in rows.tolist()]
        finally:
            self.is_in_batch = False
        return []

    def _drop(
        self, phase: Phase, failures: Sequence[Failure], number: int, faults: dict[int, Fault]
    ) -> None:
        """Fault these rows, unless CPython can run what native code gave up on."""
        assert self.before is not None
        rows, self.next_input = self.store.rows, None
        if phase.kind == "fused" and self.runner.natives:
            given_up, failures = failures, list[Failure]()
            for row, error, kept in given_up:
                if kept is None:
                    failures.append(Failure(row, error))
                    continue
                rows[row] = np.frombuffer(kept, np.uint8) if phase.number else self.before[row]
                failures += self.runner.take_over(phase.function, row)
        self._put_back(phase, failures, number, faults)

    def _put_back(
        self, phase: Phase, failures: Sequence[Failure], number: int, faults: dict[int, Fault]
    ) -> None:
        """Put the rows back as the tick found them, with their signals spent, and latch faults."""
        assert self.before is not None
        rows, layout = self.store.rows, self.layout
        for row, error, _ in failures:
            touched = self._touched(phase, row)
            faults[int(self.store.header.ids[row])] = Fault.of(error, number, touched)
        dropped = [failure.row for failure in failures]
        began = self.before[dropped]
        layout.spend_input(began, began)
        flags = layout.flags.column(began)
        flags[:] = flags & (0xFF ^ STEPPING) | FAULTED
        rows[dropped] = began

    def _touched(self, failed: Phase, row: int) -> tuple[str, ...]:
        """The operators outside the step that have run for this row, the failing one included."""
        return tuple(
            self.layout.operators[part].logic.name
            for phase in self.phases[: failed.number + 1]
            for part in phase.parts
            if isinstance(part, int) and self._may_have_acted(phase, part, row)
        )

    def _may_have_acted(self, phase: Phase, operator: int, row: int) -> bool:
        """One that shares a pass only reaches the outside world for the actors that it attends."""
        if phase.kind == "fused":
            form = self.layout.operators[operator].logic.precompiled
            actor = self.store.header.ids[row]
            return form is not None and any(each[0] == actor for each in form.attended())
        won = self.runner.frame.won.get(operator)
        return won is None or bool(won.column(self.runner.staged)[row])


def _by_row(
    first: NDArray[np.int64] | None, later: NDArray[np.int64] | None
) -> NDArray[np.int64] | None:
    if first is None or later is None:
        return later if first is None else first
    table = np.concatenate([first, later])
    return table[np.argsort(table[:, ROW], kind="stable")]
