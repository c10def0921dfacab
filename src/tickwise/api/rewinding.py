"""Going back in time: preview, rewind, and replay with corrected input."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tickwise.api import operator_hooks
from tickwise.api.driver import Driver, Mode
from tickwise.data.interrupts import uninterrupted
from tickwise.layout.cells import copy_span
from tickwise.layout.messages import SENDER, TARGET, TO_EVERYONE
from tickwise.sim import commands
from tickwise.sim.executor import Executor, Outcome
from tickwise.storage.history import Frame, HistoryError
from tickwise.storage.inputs import Input, PutBack, Spawn
from tickwise.storage.mail import Mail
from tickwise.storage.snapshot import Snapshot, locate, row_of

_Value = TypeVar("_Value")


@contextmanager
def visiting(driver: Driver, snapshot: Snapshot) -> Iterator[None]:
    """Make `snapshot` the present for a while, and then put everything back, input included."""
    simulation = driver.simulation
    driver.shared.take_back()
    present = simulation.snapshot()
    copies = {name: replace(p, rows=p.rows.copy()) for name, p in present.populations.items()}
    pending = simulation.previous, simulation.inputs
    logs = [
        (executor.store, executor.store.previous, executor.store.undo)
        for executor in simulation.executors.values()
    ]
    try:
        simulation.install(snapshot)
        yield
    finally:
        simulation.install(replace(present, populations=copies))
        simulation.previous, simulation.inputs = pending
        for store, previous, undo in logs:
            store.previous, store.undo = previous, undo


@contextmanager
def preview(driver: Driver, tick: int) -> Iterator[None]:
    driver.require_idle("preview")
    driver.shared.take_back()
    snapshot = driver.simulation.snapshot_after(tick)
    is_shown = False
    try:
        with visiting(driver, snapshot), driver.inside(Mode.PREVIEWING):
            operator_hooks.check(driver, operator_hooks.everyone(driver))
            is_shown = True
            operator_hooks.raise_first(
                operator_hooks.restore(driver, operator_hooks.everyone(driver))
            )
            yield
    finally:
        if is_shown:
            operator_hooks.raise_first(
                operator_hooks.restore(driver, operator_hooks.everyone(driver))
            )


@uninterrupted
def rewind(driver: Driver, tick: int) -> None:
    driver.require_idle("rewind")
    simulation = driver.simulation
    driver.shared.take_back()
    target = simulation.snapshot_after(tick)
    before = {name: executor.store.header.ids for name, executor in simulation.executors.items()}
    next_id = simulation.tick_state.next_id
    failures = _go_back(driver, target)
    _ask_again(driver)
    if target.tick_state.next_id < next_id:
        simulation.directory.forget_from(target.tick_state.next_id)
        driver.renumber(target.tick_state.next_id, next_id, ())
    driver.jumped()
    for name, population in driver.populations.items():
        ids = target.populations[name].header.ids
        if ids is not before[name]:
            population._tell_restored(ids[~locate(before[name], ids)[1]])
    driver.tell(failures)
    driver.raise_problems()


def _ask_again(driver: Driver) -> None:
    """Queue what was waiting after the present tick, and nothing else.

    A spawn that has been served since has lost its handles, so it arrives as after a load.
    """
    asked = driver.past_requests.get(driver.simulation.ticks, [])
    waiting = {id(given) for given, _ in driver.requests}
    driver.drop_requests([each for each in asked if id(each[0]) in waiting])
    driver.requests = [
        (replace(given, is_restored=True), acting)
        if isinstance(given, Spawn) and id(given) not in waiting
        else (given, acting)
        for given, acting in asked
    ]
    driver.note_requests()


@uninterrupted
def rewind_actor(driver: Driver, executor: Executor, actor: int, tick: int) -> None:
    driver.require_idle("rewind")
    simulation = driver.simulation
    driver.shared.take_back()
    target = simulation.snapshot_after(tick)
    population = target.populations[executor.name]
    then = row_of(population.header.ids, actor)
    if then is None:
        raise HistoryError(f"actor {actor} had not been spawned by tick {tick}")
    if _has_opted_out(executor) or operator_hooks.has_hook([executor], "check"):
        with visiting(driver, target):
            _reset_opted_out(driver, executor, range(then, then + 1))
            operator_hooks.check(driver, [(executor, [then])])
            population.rows[then] = executor.store.rows[then]
    fault = population.header.faults.get(actor)
    its_mail = _on_its_way(target.tick_state.mail, actor)
    driver.requests = [r for r in driver.requests if getattr(r[0], "actor", None) != actor]
    commands.apply(
        simulation, PutBack(executor.name, actor, population.rows[then].tobytes(), fault, its_mail)
    )
    failures = operator_hooks.restore(driver, [(executor, [executor.store.find(actor) or 0])])
    operator_hooks.latch(failures)
    driver.tell(failures)
    driver.raise_problems()


def _on_its_way(mail: Mail, actor: int) -> Mail:
    """The mail for one actor, with the broadcasts of others addressed to it alone."""
    targets, senders = mail.table[:, TARGET], mail.table[:, SENDER]
    found = mail.where((targets == actor) | ((targets == TO_EVERYONE) & (senders != actor)))
    found.table[:, TARGET] = actor
    return found


@uninterrupted
def resimulate(driver: Driver, after: int, correct: Callable[[int], object] | None) -> None:
    """If `correct` raises, the replay reaches the present without it, and then that is raised."""
    driver.require_idle("resimulate")
    simulation, history = driver.simulation, driver.simulation.history
    driver.shared.take_back()
    executors = simulation.executors.values()
    # Unless something looks at the state gone back to, it can have the next tick's input at once.
    is_unseen = not any(map(_has_opted_out, executors)) and not any(
        operator_hooks.has_hook(executors, role) for role in ("check", "restore")
    )
    target = simulation.snapshot_after(after, next_input=is_unseen)
    records = [history.record(tick) for tick in range(target.ticks + 1, simulation.ticks + 1)]
    pending = simulation.inputs
    present = [c.store.frame(c.store.rows.copy()) for c in executors]
    replay = _Replay(driver, target.tick_state.next_id, fed=list(executors) if is_unseen else [])
    _go_back(driver, target)
    errors: list[Exception] = []
    with replay.running():
        for record, following in zip(
            records, [*(r.frames for r in records[1:]), present], strict=False
        ):
            replay.give(record.inputs, record.frames)
            if correct and not errors:
                try:
                    with driver.inside(Mode.CORRECTING):
                        correct(simulation.ticks + 1)
                except Exception as error:
                    errors.append(error)
                driver.shared.take_back()
            replay.tick(None if record.is_fixed else record.flicks, following)
        replay.give(pending, present)
    driver.jumped()
    if errors:
        raise errors[0]
    driver.tell(replay.new_faults(present))
    driver.raise_problems()


class _Replay:
    """Gives recorded input again. A correction that spawns moves the ids of later spawns."""

    def __init__(self, driver: Driver, first_new_id: int, fed: list[Executor]) -> None:
        self._driver = driver
        self._simulation = simulation = driver.simulation
        self._renumbering = commands.Renumbering(simulation)
        self._first = first_new_id
        self._has_spawns = first_new_id < simulation.tick_state.next_id
        # The crowds whose rows already have the next tick's intents and signals.
        self._fed = fed
        self._handles = {}
        self._owners = {}
        if self._has_spawns:
            self._handles = {a: handle for a, handle in driver.handles.items() if a >= first_new_id}
            self._owners = {
                a: o for a, o in simulation.directory.owners.items() if a >= first_new_id
            }

    @contextmanager
    def running(self) -> Iterator[None]:
        driver = self._driver
        if self._has_spawns:
            self._simulation.directory.forget_from(self._first)
            driver.reassign(self._handles, ())
        driver.is_replaying = True
        try:
            yield
        except BaseException:
            # The world stays where the replay had got to, as if it had been rewound there.
            self._renumber_requests()
            if self._simulation.inputs:
                # The next tick's input is in place, and it has what had been asked for.
                driver.drop_requests()
            else:
                _ask_again(driver)
            driver.jumped()
            raise
        finally:
            driver.is_replaying = False
        self._renumber_requests()

    def _renumber_requests(self) -> None:
        for requests in (self._driver.requests, *self._driver.past_requests.values()):
            requests[:] = [(self._renumbering.current(given), acting) for given, acting in requests]

    def give(self, inputs: Sequence[Input], frames: Sequence[Frame]) -> None:
        for given in inputs:
            self._renumbering.apply(given)
            if isinstance(given, Spawn):
                self._revive(*self._renumbering.spawns[-1])
        for executor, frame in zip(self._simulation.executors.values(), frames, strict=False):
            if inputs or executor not in self._fed:
                executor.store.compact()
                ids = self._renumbering.current_ids(frame.header.ids)
                copy_input(executor, ids, frame.rows[: len(ids)])

    def tick(self, flicks: int | None, following: Sequence[Frame]) -> None:
        executors = self._simulation.executors.values()
        for executor, frame in zip(executors, following, strict=False):
            if frame.header.ids is executor.store.header.ids and executor.store.is_compact:
                executor.next_input = frame.rows
        self._driver.mode = Mode.TICKING
        try:
            self._simulation.tick(flicks, replaying=True)
            self._fed = [executor for executor in executors if executor.next_input is not None]
        finally:
            self._driver.mode = Mode.IDLE
            for executor in executors:
                executor.next_input = None

    def new_faults(self, present: Sequence[Frame]) -> list[Outcome]:
        """The faults that the replay led to and that the abandoned present did not have."""
        outcomes = []
        for executor, frame in zip(self._simulation.executors.values(), present, strict=True):
            known = {self._renumbering.current_id(actor) for actor in frame.header.faults}
            faults = {
                a: fault for a, fault in executor.store.header.faults.items() if a not in known
            }
            outcomes += [Outcome(executor, None, faults)] if faults else []
        return outcomes

    def _revive(self, old: int, new: int, count: int) -> None:
        spawned = range(old, old + count)
        self._driver.reassign(_within(self._handles, spawned), [(old, new, count)])
        for actor, owner in _within(self._owners, spawned).items():
            self._simulation.directory.owners[actor - old + new] = owner


def _within(by_id: dict[int, _Value], ids: range) -> dict[int, _Value]:
    return {
        a: by_id[a] for a in (ids if len(ids) < len(by_id) else by_id) if a in ids and a in by_id
    }


def copy_input(executor: Executor, ids: NDArray[np.int64], rows: NDArray[np.uint8]) -> None:
    """Give the actors with these ids the intents and signals that are in `rows`."""
    store, size = executor.store, executor.layout.input_size
    if ids is store.header.ids or np.array_equal(ids, store.header.ids):
        copy_span(store.rows, rows, 0, size)
    else:
        places, present = locate(store.header.ids, ids)
        store.rows[places[present], :size] = rows[present, :size]


def _go_back(driver: Driver, target: Snapshot) -> list[Outcome]:
    """Make `target` the present, unless a check refuses. Returns the restores that failed."""
    simulation = driver.simulation
    executors = simulation.executors.values()
    if operator_hooks.has_hook(executors, "check"):
        with visiting(driver, target):
            for executor in executors:
                _reset_opted_out(driver, executor, range(len(executor.store)))
            operator_hooks.check(driver, operator_hooks.everyone(driver))
    simulation.history.drop_after(target.ticks, simulation.ticks)
    simulation.install(target)
    for executor in executors:
        _reset_opted_out(driver, executor, range(len(executor.store)))
    failures = operator_hooks.restore(driver, operator_hooks.everyone(driver))
    operator_hooks.latch(failures)
    return failures


def _has_opted_out(executor: Executor) -> bool:
    return not all(variable.rewind for variable in executor.layout.variables.values())


def _reset_opted_out(driver: Driver, executor: Executor, rows: range) -> None:
    if _has_opted_out(executor):
        for variable in executor.layout.variables.values():
            if not variable.rewind:
                column = executor.store.column(executor.layout.cells[variable.name])
                column[rows.start : rows.stop] = variable.default
        operator_hooks.rebuild_derived(driver, executor, rows)
