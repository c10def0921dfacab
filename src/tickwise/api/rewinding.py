"""Going back in time: a preview, and a rewind of the world or of one actor."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tickwise.api import operator_hooks
from tickwise.api.arrivals import Arrivals
from tickwise.api.driver import Driver, Mode
from tickwise.data.interrupts import uninterrupted
from tickwise.layout.messages import SENDER, TARGET
from tickwise.sim import commands
from tickwise.sim.executor import Executor, Outcome
from tickwise.storage.history import HistoryError
from tickwise.storage.inputs import PutBack, Spawn
from tickwise.storage.mail import Mail
from tickwise.storage.snapshot import Snapshot, locate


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
    driver.set_aside.append((present.tick_state, [p.rows for p in copies.values()], pending, logs))
    try:
        simulation.install(snapshot)
        yield
    finally:
        simulation.install(replace(present, populations=copies))
        simulation.previous, simulation.inputs = pending
        for store, previous, undo in logs:
            store.previous, store.undo = previous, undo
        driver.set_aside.pop()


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
    arrivals = Arrivals(driver)
    failures = go_back(driver, target)
    _ask_again(driver)
    unborn = range(target.tick_state.next_id, next_id)
    simulation.directory.forget_all(unborn)
    driver.handles.detach(unborn)
    driver.jumped()
    for name, population in target.populations.items():
        if (ids := population.header.ids) is not before[name]:
            driver.tell_restored(name, ids[~locate(before[name], ids)[1]])
    arrivals.tell()
    driver.report(failures)


def _ask_again(driver: Driver) -> None:
    """Queue what was waiting after the present tick, and nothing else.

    A spawn that has been served since has lost its handles, so it arrives as after a load.
    """
    requests = driver.requests
    waiting = set(map(id, requests.waiting))
    driver.keep_requests(
        [
            each._replace(given=replace(each.given, is_restored=True))
            if isinstance(each.given, Spawn) and id(each) not in waiting
            else each
            for each in requests.past.get(driver.simulation.ticks, [])
        ]
    )
    requests.note()


@uninterrupted
def rewind_actor(driver: Driver, population: str, actor: int, tick: int) -> None:
    driver.require_idle("rewind")
    driver.shared.take_back()
    given = put_back_input(driver, population, actor, tick, may_refuse=True)
    if given is None:
        raise HistoryError(f"actor {actor} had not been spawned by tick {tick}")
    driver.report(put_back(driver, given))


def put_back_input(
    driver: Driver, population: str, actor: int, tick: int, may_refuse: bool
) -> PutBack | None:
    """The input that rewinds an actor, or None if it was not in the world after `tick`."""
    simulation = driver.simulation
    if (target := simulation.actor_after(population, actor, tick)) is None:
        return None
    executor, then = simulation.executors[population], target.populations[population]
    if executor.has_opted_out or operator_hooks.has_hook([executor], "check"):
        rows, row = executor.store.rows, executor.store.find(actor) or 0
        # Made now, so that they are not made from the row that is only being tried.
        simulation.slot_tables()
        present = simulation.ticks, simulation.tick_state, rows[row].copy()
        try:
            simulation.ticks, simulation.tick_state = target.ticks, target.tick_state
            rows[row] = then.rows[0]
            _reset_opted_out(driver, executor, range(row, row + 1))
            if may_refuse:
                operator_hooks.check(driver, [(executor, [row])])
            then.rows[0] = rows[row]
        finally:
            simulation.ticks, simulation.tick_state, rows[row] = present
    fault, mail = then.header.faults.get(actor), _on_its_way(target.tick_state.mail, actor)
    return PutBack(population, actor, target.ticks, then.rows.tobytes(), fault, mail)


def put_back(driver: Driver, given: PutBack) -> list[Outcome]:
    """Rewind one actor. Returns the restores that failed."""
    executor, requests = driver.simulation.executors[given.population], driver.requests
    requests.waiting = [r for r in requests.waiting if getattr(r.given, "actor", 0) != given.actor]
    commands.apply(driver.simulation, given)
    failures = operator_hooks.restore(driver, [(executor, [executor.store.find(given.actor) or 0])])
    operator_hooks.latch(failures)
    return failures


def _on_its_way(mail: Mail, actor: int) -> Mail:
    """The mail for one actor, with the broadcasts of others addressed to it alone."""
    near = mail.reaching(actor)
    found = near.where((near.table[:, TARGET] == actor) | (near.table[:, SENDER] != actor))
    found.table[:, TARGET] = actor
    return found


def go_back(driver: Driver, target: Snapshot) -> list[Outcome]:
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


def _reset_opted_out(driver: Driver, executor: Executor, rows: range) -> None:
    if executor.has_opted_out:
        for variable in executor.layout.variables.values():
            if not variable.rewind:
                column = executor.store.column(executor.layout.cells[variable.name])
                column[rows.start : rows.stop] = variable.default
        operator_hooks.rebuild_derived(driver, executor, rows)
