"""Rollback: goes back in time, and runs the ticks again with corrected input.

What the game and its listeners gave is given again. What logic and operators asked for is a
result of its tick, so it is decided again. Actors may therefore get other ids than the record has.
"""

import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tickwise.api import operator_hooks, rewinding
from tickwise.api.arrivals import Arrivals
from tickwise.api.correction import Correction
from tickwise.api.driver import IDLE, TICKING, Driver
from tickwise.data.interrupts import uninterrupted
from tickwise.sim import commands
from tickwise.sim.executor import Outcome
from tickwise.sim.held_intents import without_held_intents
from tickwise.sim.rebirths import rebirths
from tickwise.sim.recorded_intents import RecordedIntents, minds_intents
from tickwise.sim.renumbering import NOBODY, Renumbering
from tickwise.sim.simulation import Simulation
from tickwise.storage.directory import within
from tickwise.storage.history import Frame, TickRecord
from tickwise.storage.inputs import (
    Control,
    Input,
    Logged,
    PutBack,
    Request,
    Served,
    Spawn,
)
from tickwise.storage.snapshot import locate


@uninterrupted
def resimulate(driver: Driver, after: int, correct: Callable[[int], object] | None) -> None:
    """If `correct` raises, the replay reaches the present without it, and then that is raised."""
    driver.require_idle("resimulate")
    simulation = driver.simulation
    driver.shared.take_back()
    now = simulation.ticks
    after = simulation.history.check(after, now)
    is_quiet = after >= driver.played_until and simulation.is_quiet_since(after)
    if not is_quiet:
        simulation.settle()
    correction = Correction(driver, correct) if correct else None
    arrivals = Arrivals(driver)
    # What history no longer has, although another world may sweep the texts meanwhile.
    held: list[object] = []
    driver.set_aside.append(held)
    try:
        replay = None if is_quiet else _go_back(driver, after, held)
        try:
            replay = replay or _replay_quietly(driver, after, correction, held)
            if replay:
                replay.run(correction)
        finally:
            # After an interrupt the world stays where the replay had got to, as if rewound there.
            driver.recognise = None
            simulation.end_replay(now)
            driver.jumped(range(after + 1, simulation.ticks + 1))
            arrivals.tell()
    finally:
        driver.set_aside.pop()
    outcomes = replay.report(correction) if replay else []
    if correction and correction.error:
        raise correction.error
    if replay:
        driver.dispatcher.errors += replay.refusals
    driver.report(outcomes)


def _go_back(driver: Driver, after: int, held: list[object]) -> "_Replay":
    """Rewind, unless a check refuses. Returns the replay of the ticks since."""
    simulation = driver.simulation
    if not simulation.ticks:
        # All input so far is part of tick 0, so none of it is to be given again.
        simulation.restart_history()
    records = simulation.history.between(after, simulation.ticks)
    next_id = simulation.tick_state.next_id
    gaps = _gaps(driver, after, records)
    # Unless something looks at the state gone back to, it can have the next tick's intents at once.
    is_unseen = not (gaps.get(after, _NO_GAP).minds_intents or simulation.minds_jumps)
    target = simulation.snapshot_after(after, next_input=is_unseen)
    present = [each.store.frame(each.keep_present()) for each in simulation.executors.values()]
    held += records, gaps, present
    rewinding.go_back(driver, target)
    return _Replay(driver, records, gaps, present, next_id, is_unseen)


def _replay_quietly(
    driver: Driver, after: int, correction: Correction | None, held: list[object]
) -> "_Replay | None":
    """Replay ticks in which only rows changed. They have no input to give again but their rows'.

    If more than rows changes this time, it stops there, and returns the replay of the rest.
    """
    simulation, is_fed = driver.simulation, True
    now, next_id = simulation.ticks, simulation.tick_state.next_id
    driver.recognise = _recognise_nothing
    last = simulation.history.record(now)
    simulation.return_quietly(after)
    held += [each.present for each in simulation.executors.values()]
    for number in range(after + 1, now + 1):
        if correction:
            correction.apply()
            if not simulation.is_quiet:
                break
        try:
            driver.mode = TICKING
            outcomes = simulation.replay_quiet(number == now)
        except BaseException:
            driver.keep_requests([])
            raise
        finally:
            driver.mode = IDLE
        if not simulation.is_quiet:
            driver.drop_faulted_requests(outcomes)
            driver.requests.note()
            is_fed = False
            break
    else:
        return None
    held.append(records := simulation.history.between(simulation.ticks, now))
    pairs = zip(last.frames, simulation.executors.values(), strict=True)
    present = [frame._replace(rows=executor.present) for frame, executor in pairs]
    return _Replay(driver, records, {}, present, next_id, is_fed)


def _recognise_nothing(_given: Spawn, _asker: int | None) -> None:
    """No operator asked for a spawn in the record of a quiet tick."""


class _Gap(NamedTuple):
    """What the record has between two ticks, or between the last one and the present."""

    # The game's own input.
    inputs: Sequence[Input] = ()
    # Each request that was served, with what listeners then set directly.
    served: Sequence[tuple[Served, list[Input]]] = ()
    # All that was asked for, whether it was served or still waits.
    requests: Sequence[Request] = ()
    # Whether any of that may read or change intents or signals, as a stop's exits do.
    minds_intents: bool = False


_NO_GAP = _Gap()


def _gaps(driver: Driver, after: int, records: Sequence[TickRecord]) -> dict[int, _Gap]:
    """The gaps that have anything in them, by the tick that they follow."""
    simulation, gaps = driver.simulation, {}
    for tick, record in enumerate(records, after):
        if record.inputs:
            gaps[tick] = _gap(simulation, tick, record.inputs, ())
    if simulation.inputs or driver.requests.waiting:
        now = simulation.ticks
        gaps[now] = _gap(simulation, now, simulation.inputs, driver.requests.waiting)
    return gaps


def _gap(
    simulation: Simulation, tick: int, log: Sequence[Logged], waiting: Sequence[Request]
) -> _Gap:
    inputs: list[Input] = []
    served: list[tuple[Served, list[Input]]] = []
    for entry in log:
        if isinstance(entry, Served):
            served.append((entry, []))
        else:
            (served[-1][1] if served else inputs).append(entry)
    requests = [*(each.request for each, _ in served), *waiting]
    minds = any(minds_intents(simulation, entry) for entry in log)
    return _Gap(without_held_intents(simulation, tick, inputs), served, requests, minds)


class _Replay:
    """Ids called old are those of the record. Provisional ids mean the same in both runs."""

    def __init__(
        self,
        driver: Driver,
        records: Sequence[TickRecord],
        gaps: Mapping[int, _Gap],
        present: Sequence[Frame],
        next_id: int,
        is_fed: bool,
    ) -> None:
        self._driver = driver
        self._simulation = simulation = driver.simulation
        self._start = simulation.ticks
        self._records, self._gaps, self._present = records, gaps, present
        self._ids = Renumbering(simulation)
        self._intents = RecordedIntents(simulation, self._ids, is_fed)
        self._noted = driver.requests.take_future()
        self._queued: set[int] = set()
        # By provisional id, the spawns that the record served, as they were applied.
        self._served: dict[int, Spawn | None] = {}
        for gap in gaps.values():
            for served, _ in gap.served:
                if isinstance(served.request.given, Spawn):
                    self._served[served.request.given.first_id] = served.spawn
        # The handles and owners of the actors that the record spawns, until they are born again.
        born = range(simulation.tick_state.next_id, next_id)
        self._handles = driver.handles.detach(born) if born else {}
        self._owners = simulation.directory.forget_all(born) if born else {}
        for given, _, _ in driver.requests.waiting:
            if isinstance(given, Spawn):
                self._handles |= driver.handles.detach(given.ids)
        # The spawns that operators asked for in the record of this tick, by what they are.
        self._expected: dict[tuple[object, ...], deque[Spawn]] = {}
        self._reborn: list[Spawn] = []
        self.refusals: list[Exception] = []
        self._has_ignored_operators = False

    def run(self, correction: Correction | None) -> None:
        """Most gaps are empty, so each step is taken only if it has something to do."""
        driver, gaps, intents = self._driver, self._gaps, self._intents
        requests, start, records = driver.requests, self._start, self._records
        requests.waiting = []
        if start >= driver.played_until and start in requests.past:
            self._ask_again(requests.past[start])
        driver.recognise = self._recognise
        gap = gaps.get(start, _NO_GAP)
        for done, record in enumerate(records, 1):
            if gap is not _NO_GAP or not intents.is_fed:
                self._give(gap, record.frames)
            if correction:
                correction.apply()
            if gap.served or requests.waiting:
                self._serve(gap)
            gap = gaps.get(start + done, _NO_GAP)
            self._tick(record, gap, records[done].frames if done < len(records) else self._present)
        if gap is not _NO_GAP or not intents.is_fed:
            self._give(gap, self._present)
            # Requests have been served already if the next tick was begun and then interrupted.
            if gap.served:
                self._serve(gap)
            self._ask_again(gap.requests)
        if self._reborn:
            self._restore_reborn()

    def _give(self, gap: _Gap, frames: Sequence[Frame]) -> None:
        """Give the game's input again, so that the world is as the game left it before the tick."""
        for given in gap.inputs:
            self._apply(given)
        served = [each for each, _ in gap.served]
        self._intents.give(frames, served, has_changed=gap.minds_intents)
        if served:
            self._ask_again(each.request for each in served)

    def _serve(self, gap: _Gap) -> None:
        """Serve what is waiting in this run. What listeners set meanwhile keeps its place."""
        direct = deque(inputs for _, inputs in gap.served)
        for served, _ in gap.served:
            if old := served.spawn:
                self._ids.add(old.first_id, old.count, NOBODY)
        for served, _, refusal in self._driver.serve_requests():
            if isinstance(asked := served.request.given, Spawn):
                old = self._served.get(asked.first_id)
                if old and (new := served.spawn):
                    self._born_again(old, new)
                    self._intents.keep_from_spawn(old, new)
                elif refusal and (old or asked.first_id not in self._served):
                    self.refusals.append(refusal)
            for given in direct.popleft() if direct else ():
                self._apply(given)
        for given in (given for inputs in direct for given in inputs):
            self._apply(given)

    def _tick(self, record: TickRecord, following: _Gap, next_frames: Sequence[Frame]) -> None:
        driver, simulation = self._driver, self._simulation
        requests, self._expected = driver.requests, {}
        if self._reborn:
            self._restore_reborn()
        if following.requests:
            self._ask_again(each for each in following.requests if each.tick == simulation.ticks)
            self._expect(following.requests)
        asked_before = len(requests.waiting)
        # The exits that the game's input runs must find this tick's intents.
        if not (following.inputs and following.minds_intents):
            self._intents.offer(next_frames)
        try:
            driver.mode = TICKING
            outcomes = simulation.tick(None if record.is_fixed else record.flicks, replaying=True)
        except BaseException:
            driver.keep_requests(requests.waiting[:asked_before])
            raise
        finally:
            driver.mode = IDLE
            self._intents.withdraw()
        for frame in record.frames:
            if frame.turnover:
                self._follow_births(record.frames, outcomes)
                break
        if requests.waiting or self._noted:
            driver.drop_faulted_requests(outcomes)
            if simulation.ticks < driver.played_until and len(requests.waiting) > asked_before:
                driver.keep_requests(requests.waiting[:asked_before])
                self._has_ignored_operators = True
            self._ask_again(self._noted.pop(simulation.ticks, ()))
            requests.note()

    def report(self, correction: Correction | None) -> list[Outcome]:
        """Tell of the actors that the abandoned present did not have, and return the new faults."""
        driver, outcomes = self._driver, []
        for entry, frame in zip(driver.populations.values(), self._present, strict=True):
            header = entry.executor.store.header
            if header is frame.header and not self._ids.has_moved:
                continue
            known = {self._ids.id(actor) for actor in frame.header.faults}
            if faults := {a: fault for a, fault in header.faults.items() if a not in known}:
                outcomes.append(Outcome(entry.executor, None, faults))
            if header.ids is not frame.header.ids and ("restore", None) in entry.listeners.by_topic:
                entry.executor.store.compact()
                ids = entry.executor.store.header.ids
                told = [
                    self._ids.ids(frame.header.ids),
                    *(correction.spawned if correction else ()),
                ]
                driver.tell_restored(entry.name, ids[~locate(np.sort(np.hstack(told)), ids)[1]])
        if correction and self._has_ignored_operators:
            warnings.warn(
                "these ticks were played from a recording, which holds what operators asked for "
                "as input, so the correction did not change it: rewind and tick instead",
                stacklevel=5,
            )
        return outcomes

    def _follow_births(self, recorded: Sequence[Frame], outcomes: Sequence[Outcome]) -> None:
        """Find out which of the actors that logic spawned in the record it has spawned again."""
        now = {each.executor: each.turnover for each in outcomes if each.turnover}
        for executor, frame in zip(self._simulation.executors.values(), recorded, strict=False):
            if not frame.turnover:
                continue
            for old, new in rebirths(executor, frame.turnover, now.get(executor), self._ids):
                if new:
                    shift = new.first_id - old.first_id
                    self._driver.handles.attach(within(self._handles, old.ids), shift)
                    self._born_again(old, new)
                    self._intents.keep_from_spawn(old, new)
                else:
                    self._ids.add(old.first_id, old.count, NOBODY)
            if self._ids.has_moved:
                self._intents.distrust_offer()

    def _apply(self, recorded: Input) -> None:
        given = self._ids.input(recorded)
        match given:
            case Spawn():
                first = self._simulation.tick_state.next_id
                try:
                    self._simulation.check_key(given.key)
                    commands.apply(self._simulation, given)
                except (ValueError, MemoryError) as refusal:
                    self.refusals.append(refusal)
                    self._ids.add(given.first_id, given.count, NOBODY)
                else:
                    self._driver.handles.attach(
                        within(self._handles, given.ids), first - given.first_id
                    )
                    self._born_again(given, replace(given, first_id=first))
            case PutBack(population, actor, tick) if self._simulation.find(actor):
                if tick > self._start:
                    given = rewinding.put_back_input(self._driver, population, actor, tick, False)
                if given:
                    rewinding.put_back(self._driver, given)
            case _ if given:
                self._prepare_recovery(given)
                commands.apply(self._simulation, given)

    def _prepare_recovery(self, given: Input) -> None:
        if isinstance(given, Control) and given.action == "recover" and given.actor:
            operator_hooks.restore_after_fault(self._driver, given.population, given.actor)

    def _ask_again(self, requests: Iterable[Request]) -> None:
        """Queue those that are not queued yet, except what an operator is to decide again."""
        for request in requests:
            is_input = request.asker is None or request.tick < self._start
            if is_input and id(request) not in self._queued:
                self._queued.add(id(request))
                if given := self._ids.input(request.given):
                    if isinstance(given, Spawn):
                        self._revive_handles(given)
                    self._prepare_recovery(given)
                    is_same = given is request.given
                    self._driver.requests.waiting.append(
                        request if is_same else request._replace(given=given)
                    )

    def _expect(self, requests: Iterable[Request]) -> None:
        self._expected = defaultdict(deque)
        for given, asker, _ in requests:
            if isinstance(given, Spawn) and asker is not None:
                now = self._ids.id(asker)
                if now != NOBODY or asker == NOBODY:
                    self._expected[now, given.population, given.key, given.count].append(given)

    def _recognise(self, given: Spawn, asker: int | None) -> int | None:
        """A spawn is the same as before if it is asked for in the same tick for the same actor."""
        if alike := self._expected.get((asker, given.population, given.key, given.count)):
            self._revive_handles(alike[0])
            return alike.popleft().first_id
        return None

    def _revive_handles(self, asked: Spawn) -> None:
        """Make the handles that came of a request stand for it while it waits again."""
        old = self._served.get(asked.first_id) or asked
        self._driver.handles.attach(within(self._handles, old.ids), asked.first_id - old.first_id)
        self._ids.add(asked.first_id, asked.count, asked.first_id)

    def _born_again(self, old: Spawn, new: Spawn) -> None:
        self._ids.add(old.first_id, old.count, new.first_id)
        self._reborn.append(new)
        for actor, owner in within(self._owners, old.ids).items():
            # The owner that an operator gives this time replaces the one that it gave before.
            if new.owner is None or owner is not old.owner:
                self._simulation.directory.owners[actor - old.first_id + new.first_id] = owner

    def _restore_reborn(self) -> None:
        """Operators may still know these actors, as they were in the abandoned future."""
        parts, reborn, self._reborn = [], self._reborn, []
        for name, executor in self._simulation.executors.items():
            spawns = [np.arange(s.first_id, s.ids.stop) for s in reborn if s.population == name]
            if spawns and operator_hooks.has_hook([executor], "restore"):
                executor.store.compact()
                rows, is_there = locate(executor.store.header.ids, np.concatenate(spawns))
                parts.append((executor, rows[is_there].tolist()))
        operator_hooks.latch(operator_hooks.restore(self._driver, parts))
