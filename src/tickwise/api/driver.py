"""Drives a simulation for the game: lets input in when it may, ticks, and then calls listeners."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from inspect import currentframe
from itertools import chain, repeat
from typing import Protocol, Self

import numpy as np

from tickwise.api.compiling import BackgroundCompiles
from tickwise.api.dispatcher import Dispatcher
from tickwise.api.errors import BusyError
from tickwise.api.handles import Departed, HandleTable, PopulationEntry
from tickwise.api.reselection import Reselections
from tickwise.catalog.replaying import is_skipped_by_replays
from tickwise.compiler.tables import Role
from tickwise.data.diagnostics import printable
from tickwise.data.interrupts import uninterrupted
from tickwise.data.texts import TEXTS
from tickwise.layout.texts import holds_text
from tickwise.sim import commands, turnover
from tickwise.sim.executor import SLOTS_WITH_VIEWS, Outcome, QuietPart
from tickwise.sim.renumbering import Renumbering
from tickwise.sim.requests import RequestQueue
from tickwise.sim.shared import SharedStore
from tickwise.sim.simulation import Simulation
from tickwise.storage.inputs import Control, DespawnMany, Input, Request, Served, Spawn


class Mode(Enum):
    IDLE = ""
    TICKING = "a tick"
    LISTENING = "a listener"
    CORRECTING = "a replay's correction"
    PREVIEWING = "a preview"


# Naming an enum's member through its class is slow, and every frame needs these.
IDLE, TICKING, LISTENING = Mode.IDLE, Mode.TICKING, Mode.LISTENING
_NO_TICKS: Iterator[bool] = iter(())


class Observer(Protocol):
    """A tool that follows a world, such as a recorder. It is called only between ticks."""

    def before_tick(self) -> None: ...

    def after_tick(self) -> None:
        """The tick has committed, and listeners have not been called yet."""

    def jumped(self) -> None:
        """The present was replaced: by a rewind, a replay, a load or a reload."""


class AttachedDebugger(Protocol):
    """What `world.debug` attaches."""

    url: str

    @property
    def paused(self) -> bool: ...
    @property
    def pages(self) -> int: ...
    def pause(self) -> None: ...
    def resume(self) -> None: ...
    def step(self) -> None: ...
    def follow(self, url: str, name: str | None = None) -> None: ...
    def confirm(self, tick: int) -> None: ...
    def serve(self) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...


class Driver:
    """`restore_operators` is called when a tick was undone, though operators may have acted."""

    def __init__(
        self, simulation: Simulation, restore_operators: Callable[["Driver"], None]
    ) -> None:
        self.simulation = simulation
        self.shared = SharedStore(simulation)
        self.requests = RequestQueue(simulation)
        self.handles = HandleTable()
        self.populations: dict[str, PopulationEntry] = {}
        self.dispatcher = Dispatcher(self.populations)
        self.mode = IDLE
        self.is_serving = False
        # Real time that `advance` has not yet ticked, in FLICKS_PER_SECOND parts of a tick.
        self.owed = 0
        self.observers: list[Observer] = []
        self.compiles = BackgroundCompiles(simulation, self.observers)
        self.debugger: AttachedDebugger | None = None
        # What the world calls to tick. A debugger puts itself here, so it costs nothing until then.
        self.tick: Callable[[int | None], None] = self.run_tick
        # What the world tries first. Each step runs a tick, and it ends where `tick` is needed.
        self.quiet_ticks = _NO_TICKS
        # During a replay: finds the provisional id that an operator's spawn had the last time.
        self.recognise: Callable[[Spawn, int | None], int | None] | None = None
        # The ticks that ran again to make the jump that observers are being told of.
        self.replayed = range(0)
        # Up to this tick, input came from a recording, with what operators asked for among it.
        self.played_until = 0
        # What a preview, a check or a replay holds of the present, which it has replaced.
        self.set_aside: list[object] = []
        self._restore_operators = restore_operators
        self._reselections = Reselections(self.populations)
        # The ticks after which there is no need to look for reselections.
        self._unwatched = range(0)
        # Those whom the request that was last served has removed, if anyone listens.
        self._departed: Departed | None = None
        TEXTS.hold(self, Driver._data_with_texts)

    def require_idle(self, action: str) -> None:
        if self.mode is not IDLE:
            raise BusyError(f"cannot {action} inside {self.mode.value}: do it once that is over")

    def require_between_ticks(self, action: str) -> None:
        if self.mode is TICKING:
            self.require_idle(action)

    def require_writable(self) -> None:
        if self.mode is TICKING:
            raise BusyError("cannot set a field inside a tick: take tw.Write[...] instead")
        if self.mode is Mode.PREVIEWING:
            raise BusyError("cannot change anything inside a preview: rewind instead")

    @property
    def is_writable(self) -> bool:
        return self.mode not in (TICKING, Mode.PREVIEWING)

    @property
    def is_queueing(self) -> bool:
        return self.mode is TICKING or self.mode is LISTENING

    @contextmanager
    def inside(self, mode: Mode) -> Iterator[None]:
        outer, self.mode = self.mode, mode
        try:
            yield
        finally:
            self.mode = outer

    def submit(self, *inputs: Input) -> None:
        """Apply input now, or from a listener or an operator, at the start of the next tick."""
        if self.is_queueing:
            is_live_only = self.mode is TICKING and is_skipped_by_replays(currentframe(), _TICKS)
            if is_live_only and self.recognise:
                # The test was of some other `replaying`, and the record has this request already.
                return
            for given in inputs:
                self.requests.add(given, self._asker())
                if is_live_only:
                    self.requests.live_only.append(self.requests.waiting[-1])
        else:
            self.require_writable()
            self._apply(inputs)

    def spawn(self, given: Spawn) -> int:
        """Submit a spawn, and return the id by which to know its first actor."""
        if self.is_queueing:
            first = self.recognise and self.recognise(given, self._asker())
            given = replace(given, first_id=first or self.requests.reserve_ids(given.count))
        else:
            self.simulation.check_key(given.key)
        self.submit(given)
        return given.first_id

    def waiting_requests(self) -> list[Request]:
        """Those of the state that the game is looking at, which in a preview is a past one."""
        if self.mode is Mode.PREVIEWING:
            return self.requests.past.get(self.simulation.ticks, [])
        return self.requests.waiting

    def keep_requests(self, kept: Sequence[Request]) -> None:
        """Make `kept` all that waits. The handles of the spawns that are dropped go stale."""
        staying = {each.given.first_id for each in kept if isinstance(each.given, Spawn)}
        for given, _, _ in self.requests.waiting:
            if isinstance(given, Spawn) and given.first_id not in staying:
                self.handles.detach(given.ids)
        self.requests.waiting = list(kept)

    def drop_faulted_requests(self, outcomes: Iterable[Outcome]) -> None:
        """An actor's tick is all or nothing, and so is what operators asked for on its behalf."""
        if faulted := {actor for outcome in outcomes for actor in outcome.faults}:
            self.keep_requests(self.requests.except_from(faulted))

    def run_tick(self, flicks: int | None) -> None:
        if self.mode is not IDLE:
            self.require_idle("tick")
        outcomes, asked_before = None, 0
        if self.observers or self.shared.lent or self.requests.waiting:
            self._prepare()
            asked_before = len(self.requests.waiting)
        try:
            self.mode = TICKING
            # Beginning a run costs more than a tick, so it waits for a tick without input.
            is_calm = flicks is None and not self.simulation.inputs
            # The last run must go in any case, or it would keep rows that have been replaced.
            self.quiet_ticks = self._run_quiet_ticks() if is_calm else _NO_TICKS
            outcomes = self.simulation.tick(flicks)
            self._conclude(outcomes)
        except BaseException:
            if outcomes is None:
                self._abandon(asked_before)
            elif self.mode is TICKING:
                self._follow_up(outcomes)
            raise

    def _run_quiet_ticks(self) -> Iterator[bool]:
        """Tick at each step, for as long as nothing changes but the bytes of the rows.

        What such a tick needs is settled as its run begins, and whatever would unsettle that ends
        the run. It is a generator, with no calls but the passes, because in a small world the
        calls and look-ups on the way to the step would take as long as the step.
        """
        simulation, history, observers = self.simulation, self.simulation.history, self.observers
        while not (simulation.inputs or self._has_chores()) and simulation.begin_quiet():
            number, length, look_at = simulation.ticks, history.length, self._unwatched.stop
            outcomes: list[Outcome] = []
            # The first time round the ring, each slot is planned, and `lap` keeps the plans.
            lap: list[QuietPart | None] = []
            for part in chain.from_iterable(chain([repeat(None, length + 1)], repeat(lap))):
                number += 1
                try:
                    self.mode = TICKING
                    if part is None:
                        part = simulation.plan_quiet(number)
                        if len(lap) <= length:
                            lap.append(part if number % (length + 1) < SLOTS_WITH_VIEWS else None)
                    else:
                        history.oldest = number - length
                    while part is not None:
                        executor, bare_pass, work, count, live, kept, part = part
                        if bare_pass is None:
                            outcomes += simulation.run_part(executor, number, None)
                            continue
                        kept.raw = live
                        work.tick.number = number
                        # On a line of its own, CPython would leave this `try` out of the other.
                        try: bare_pass(work, 0, count)  # noqa: E701  # fmt: skip
                        except Exception as error:
                            raised = error
                        else:
                            continue
                        outcomes += simulation.run_part(executor, number, raised)
                    if simulation.is_quiet and number < look_at and not TEXTS.is_sweep_due:
                        simulation.ticks = number
                        self.mode = IDLE
                    else:
                        simulation.commit_quiet(number, outcomes)
                        self._conclude(outcomes)
                        look_at = self._unwatched.stop
                except BaseException:
                    # Until the mode changes, nobody has been told of the tick.
                    if self.mode is TICKING:
                        simulation.undo_quiet(number)
                        self._abandon(0)
                    raise
                yield True
                if observers or not simulation.is_quiet:
                    break

    def _has_chores(self) -> bool:
        """Whether the next tick needs `run_tick`, or what a tool has put in its place."""
        if self.observers or self.shared.lent or self.requests.waiting:
            return True
        is_owed = self.dispatcher.unheard or self.dispatcher.errors or self.simulation.warnings
        return bool(is_owed) or self.tick != self.run_tick

    def _conclude(self, outcomes: list[Outcome]) -> None:
        """End a tick that has committed, and raise or warn of what it has brought to light."""
        requests, simulation = self.requests, self.simulation
        if requests.waiting or self.observers or (outcomes and self.dispatcher.has_news(outcomes)):
            self._follow_up(outcomes)
        self.mode = IDLE
        if self.dispatcher.unheard or self.dispatcher.errors:
            self.dispatcher.raise_problems()
        while simulation.warnings:
            warnings.warn(printable(simulation.warnings.pop()), RuntimeWarning, stacklevel=4)
        if TEXTS.is_sweep_due:
            TEXTS.sweep()
        if (now := simulation.ticks) not in self._unwatched:
            self._unwatched = range(now + 1, now + self._reselections.look())
            requests.forget_expired()

    def _data_with_texts(self) -> object:
        """All the data in which the world may have the code of a text, now or in history."""
        simulation, requests = self.simulation, self.requests
        stores = [executor.store for executor in list(simulation.executors.values())]
        if not any(holds_text(store.layout) for store in stores):
            return None
        return (
            [(store.rows, store.undo, store.lent) for store in stores],
            (simulation.tick_state, simulation.previous, simulation.history.records),
            (simulation.inputs, simulation.sends, self.shared.lent),
            (requests.waiting, requests.past, self.set_aside),
        )

    def serve_requests(self) -> Iterator[tuple[Served, Outcome | None, Exception | None]]:
        """Apply each waiting request. It yields how that was logged, and any exits or refusal."""
        simulation, renumbering = self.simulation, Renumbering(self.simulation)
        requests, self.requests.waiting = self.requests.waiting, []
        undo_marks = None
        if not simulation.ticks:
            # Tick 0 is the world as the first tick finds it, with these already applied.
            self.requests.past.clear()
        for request in requests:
            # What the game or a listener has changed in place is no part of this request.
            self.shared.take_back()
            simulation.take_back_columns()
            undo_marks = undo_marks or simulation.undo_marks()
            start, first = len(simulation.inputs), simulation.tick_state.next_id
            outcome = refusal = self._departed = None
            try:
                if given := renumbering.input(request.given):
                    simulation.check_key(getattr(given, "key", None))
                    self._log_what_exits_read(given)
                    self._departed = self._about_to_depart(given)
                    outcome = commands.apply(simulation, given)
            except (ValueError, MemoryError) as error:
                refusal = error
            if isinstance(spawn := request.given, Spawn):
                refs = self.handles.detach(spawn.ids)
                if not refusal:
                    renumbering.add(spawn.first_id, spawn.count, first)
                    self.handles.attach(refs, first - spawn.first_id)
            served = Served(request, simulation.inputs[start:], undo_marks)
            simulation.inputs[start:] = [served]
            yield served, outcome, refusal
        # A listener may just have addressed an actor that was still to be spawned.
        for place, request in enumerate(self.requests.waiting):
            if given := renumbering.input(request.given):
                self.requests.waiting[place] = request._replace(given=given)

    def jumped(self, replayed: range = range(0)) -> None:
        simulation, self.replayed = self.simulation, replayed
        self.requests.take_future()
        self.played_until = min(self.played_until, simulation.ticks)
        # After a load or a reload, history starts here.
        if simulation.ticks == simulation.history.oldest:
            self.requests.past.clear()
            self.requests.note()
        for observer in self.observers[:]:
            observer.jumped()

    def tell(self, outcomes: Iterable[Outcome]) -> None:
        """Call listeners for these outcomes. What goes wrong waits in the dispatcher."""
        outer, self.mode = self.mode, LISTENING
        try:
            self.dispatcher.tell(outcomes)
        finally:
            self.mode = outer

    def tell_restored(self, population: str, ids: Iterable[int]) -> None:
        with self.inside(LISTENING):
            self.dispatcher.tell_each(self.populations[population], "restore", ids)

    def report(self, outcomes: Sequence[Outcome]) -> None:
        """Call listeners, and raise TickError if anything has gone wrong since the last time."""
        if outcomes:
            self.tell(outcomes)
        self.dispatcher.raise_problems()

    def _asker(self) -> int | None:
        if self.mode is not TICKING:
            return None
        is_batch = any(each.is_in_batch for each in self.simulation.executors.values())
        return 0 if is_batch else self.handles.acting

    @uninterrupted
    def _apply(self, inputs: Iterable[Input]) -> None:
        self._apply_all(inputs)
        self.dispatcher.raise_problems()

    def _apply_all(self, inputs: Iterable[Input]) -> None:
        for given in inputs:
            self._log_what_exits_read(given)
            departed = self._about_to_depart(given)
            outcome = commands.apply(self.simulation, given)
            self._tell_of_stop(outcome)
            self._tell_of_input(given, departed)
            for asked in turnover.as_input(outcome) if outcome else ():
                if isinstance(asked, Spawn):
                    asked = replace(asked, first_id=self.simulation.tick_state.next_id)
                self._apply_all([asked])

    @uninterrupted
    def _prepare(self) -> None:
        for observer in self.observers[:]:
            observer.before_tick()
        if self.shared.lent:
            self.shared.take_back()
        if self.requests.waiting:
            try:
                self.is_serving = True
                self._serve()
            finally:
                self.is_serving = False

    def _serve(self) -> None:
        for served, outcome, refusal in self.serve_requests():
            self._tell_of_stop(outcome)
            if refusal:
                self.dispatcher.errors.append(refusal)
                continue
            if (spawn := served.spawn) and spawn.is_restored:
                self.tell_restored(spawn.population, spawn.ids)
            self._tell_of_input(spawn or served.request.given, self._departed)
            for asked in turnover.as_input(outcome) if outcome else ():
                if isinstance(asked, Spawn):
                    asked = replace(asked, first_id=self.requests.reserve_ids(1))
                self.requests.add(asked, None)
        if self.shared.lent:
            self.shared.take_back()

    @uninterrupted
    def _follow_up(self, outcomes: list[Outcome]) -> None:
        """All that is owed to a tick that has committed."""
        self.mode = IDLE
        if self.requests.waiting:
            self.drop_faulted_requests(outcomes)
            if self.requests.live_only:
                self.requests.make_live_only_input()
            self.requests.note()
        for observer in self.observers[:]:
            observer.after_tick()
        if outcomes:
            self.tell(outcomes)
            self.requests.note()

    @uninterrupted
    def _abandon(self, asked_before: int) -> None:
        self.mode = IDLE
        self.keep_requests(self.requests.waiting[:asked_before])
        self._restore_operators(self)

    def _log_what_exits_read(self, given: Input) -> None:
        """Before a stop, log the input that a replay or a recording would only set later."""
        if isinstance(given, Control) and given.action in ("stop", "restart"):
            executor = self.simulation.executors[given.population]
            if executor.has_exit_logic:
                self.shared.record()
                executor.store.log_intents(given.actor)
            if executor.exits_take_others:
                seen = {field.name for block in executor.layout.others for field in block.fields}
                for each in self.simulation.executors.values():
                    each.store.record_lent()
                    if not seen.isdisjoint(each.layout.named(Role.INTENT)):
                        each.store.log_intents(None)

    def _about_to_depart(self, given: Input) -> Departed | None:
        """The actors that this input will despawn, if anyone listens for that."""
        match given:
            case Control(name, actor, "despawn") | DespawnMany(name, actor):
                entry = self.populations[name]
                if ("despawn", None) in entry.listeners.by_topic:
                    store = entry.executor.store
                    rows = store.find_all(np.array(actor, np.int64, ndmin=1))
                    return entry.departing(store.header.ids[rows], store.rows[rows])
        return None

    def _tell_of_input(self, given: Input, departed: Departed | None) -> None:
        # What a correction does is told once the replay is over.
        if self.mode is Mode.CORRECTING or not isinstance(given, Spawn | Control | DespawnMany):
            return
        entry = self.populations[given.population]
        if isinstance(given, Spawn) and entry.listeners.follow_actors:
            with self.inside(LISTENING):
                self.dispatcher.tell_each(entry, "spawn", given.ids)
        elif departed:
            entry.departed = departed
            try:
                with self.inside(LISTENING):
                    self.dispatcher.tell_each(entry, "despawn", departed.ids)
            finally:
                entry.departed = None

    def _tell_of_stop(self, outcome: Outcome | None) -> None:
        # No listener hears of what a replay's correction does.
        if outcome and self.mode is not Mode.CORRECTING:
            with self.inside(LISTENING):
                self.dispatcher.tell_of_stop(outcome)


# What runs the game's logic and operators, whose frames lie inside one of these.
_TICKS = (
    Simulation.tick.__code__,
    Simulation.replay_quiet.__code__,
    Driver._run_quiet_ticks.__code__,  # noqa: SLF001
)
