"""Saves a world, and puts a saved one in its place."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from tickwise.api import operator_hooks, rewinding
from tickwise.api.arrivals import Arrivals
from tickwise.api.driver import Driver
from tickwise.api.errors import TickError
from tickwise.api.handles import HandleState
from tickwise.data.files import FilePath
from tickwise.data.interrupts import uninterrupted
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.persist.errors import well_formed
from tickwise.persist.input_documents import write_input
from tickwise.persist.migration.report import Fallback, Migrate, MigrationReport, Notes, actors
from tickwise.persist.migration.world import Migrated, migrate_world, refuse_strangers
from tickwise.persist.save_files import read_save, write_save
from tickwise.persist.saved import SavedPopulation, SavedWorld, counters_of, mail_of, shared_of
from tickwise.sim.rate import Rate
from tickwise.sim.simulation import Simulation
from tickwise.storage import leases
from tickwise.storage.directory import Directory
from tickwise.storage.inputs import Input, Key, Spawn
from tickwise.storage.snapshot import Snapshot, locate, row_of

_EVERY_ID = range(-(1 << 63), 1 << 63)


def save(driver: Driver, path: FilePath, binary: bool | None) -> None:
    driver.require_between_ticks("save")
    if binary is None:
        binary = not os.fspath(path).lower().endswith(".json")
    driver.shared.record()
    requests = driver.requests.numbered_afresh(driver.waiting_requests())
    write_save(path, capture(driver, driver.simulation.snapshot(), requests, whole=False), binary)


def capture(
    driver: Driver, snapshot: Snapshot, requests: Sequence[Input], whole: bool
) -> SavedWorld:
    """It shares the snapshot's rows. With `whole`, it has the context that opts out of saves."""
    simulation, tick_state = driver.simulation, snapshot.tick_state
    layouts = {name: population.layout for name, population in snapshot.populations.items()}
    known = simulation.directory.keys
    keyed = np.fromiter(known, np.int64, len(known))
    here = (keyed[locate(each.header.ids, keyed)[1]] for each in snapshot.populations.values())
    keys = {actor: known[actor] for actors in here for actor in actors.tolist()}
    return SavedWorld(
        ticks=snapshot.ticks,
        seed=simulation.seed,
        hz=float(simulation.rate.hz),
        owed=driver.owed % FLICKS_PER_SECOND,
        counters=counters_of(tick_state),
        populations=[
            SavedPopulation.of(
                name, each, simulation.executors[name].wiring.graph.fingerprint, whole
            )
            for name, each in snapshot.populations.items()
        ],
        keys=keys,
        mail=list(mail_of(tick_state.mail)),
        shared=shared_of(tick_state),
        slots={lease.name: count for lease, count in tick_state.slots.items()},
        requests=[write_input(given, layouts) for given in requests],
    )


def restore(
    driver: Driver, path: FilePath, fallback: Fallback, migrate: Migrate
) -> MigrationReport:
    driver.require_idle("restore")
    check_choices(fallback, migrate)
    return load(driver, read_save(path), f"restore {os.fspath(path)}", fallback, migrate)


@uninterrupted
def load(
    driver: Driver,
    saved: SavedWorld,
    attempt: str,
    fallback: Fallback = None,
    migrate: Migrate = None,
) -> MigrationReport:
    simulation, notes = driver.simulation, Notes()
    layouts = {name: executor.layout for name, executor in simulation.executors.items()}
    if saved.hz != simulation.rate.hz:
        hz = simulation.rate.hz
        notes.add("changed", f"it was saved at {saved.hz:g} Hz, and runs on at {hz:g} Hz")
        shortfall = saved.ticks * (Rate(saved.hz).whole - simulation.rate.whole)
        surplus = saved.counters["surplus"] + shortfall
        saved = replace(saved, counters={**saved.counters, "remainder": 0, "surplus": surplus})
    refuse_strangers(saved, layouts, notes)
    migrated = migrate_world(saved, layouts, fallback, dict.fromkeys(layouts, migrate), notes)
    migrated = with_leases_in_range(migrated, notes)
    report = notes.report(attempt)
    _check_fit(simulation, migrated)

    driver.shared.take_back()
    arrivals = Arrivals(driver)
    with _new_identities(driver, saved, migrated):
        _arrive(driver, migrated)
    driver.owed = saved.owed
    failures = operator_hooks.restore(driver, operator_hooks.everyone(driver))
    operator_hooks.latch(failures)
    simulation.restart_history()
    driver.played_until = 0
    driver.jumped()
    arrivals.tell()
    driver.report(failures)
    return report


def check_choices(fallback: Fallback, migrate: Migrate) -> None:
    names = [*fallback, *fallback.values()] if isinstance(fallback, Mapping) else [fallback]
    if fallback is not None and not all(isinstance(name, str) for name in names):
        raise TypeError(
            f"fallback is the name of a state, or a dict of new names by old ones, not {fallback!r}"
        )
    if migrate is not None and not callable(migrate):
        raise TypeError(f"migrate is a function that takes a tw.SavedActor, not {migrate!r}")


def with_leases_in_range(migrated: Migrated, notes: Notes) -> Migrated:
    """Take away the slots that a lease's class no longer has."""
    snapshot, populations = migrated.snapshot, dict(migrated.snapshot.populations)
    for name, population in snapshot.populations.items():
        for lease, cells in population.layout.leases.items():
            count = leases.slot_count(snapshot.tick_state, lease)
            if count is not None and (beyond := population.records[cells.slot.name] >= count).any():
                populations[name] = replace(populations[name], rows=populations[name].rows.copy())
                leases.lose(populations[name].records, cells, beyond)
                notes.add("dropped", f"{actors(beyond.sum())} lost a slot of lease {lease.name}")
    return migrated._replace(snapshot=replace(snapshot, populations=populations))


def rebuild_derived(driver: Driver, migrated: Migrated) -> None:
    for name, executor in driver.simulation.executors.items():
        if migrated.populations[name].is_changed:
            operator_hooks.rebuild_derived(driver, executor, range(len(executor.store)))


def _check_fit(simulation: Simulation, migrated: Migrated) -> None:
    """What only the world that loads a save can judge."""
    spawns = [given for given in migrated.requests if isinstance(given, Spawn)]
    with well_formed("the save"):
        if migrated.snapshot.tick_state.remainder >= simulation.rate.parts:
            raise ValueError('"remainder" is more than a tick at this rate can leave')
        for name, executor in simulation.executors.items():
            waiting = sum(spawn.count for spawn in spawns if spawn.population == name)
            executor.store.check_room(len(migrated.snapshot.populations[name].rows) + waiting)


def _arrive(driver: Driver, migrated: Migrated) -> None:
    """The game attaches its owners before any `check` runs, and a refusal undoes it all."""
    simulation = driver.simulation

    def introduce() -> None:
        rebuild_derived(driver, migrated)
        for name in driver.populations:
            driver.tell_restored(name, migrated.snapshot.populations[name].header.ids)
        driver.shared.take_back()

    if not operator_hooks.has_hook(simulation.executors.values(), "check"):
        simulation.install(migrated.snapshot)
        introduce()
        return
    with rewinding.visiting(driver, migrated.snapshot):
        introduce()
        operator_hooks.check(driver, operator_hooks.everyone(driver))
        passed = simulation.snapshot()
        copies = {name: replace(p, rows=p.rows.copy()) for name, p in passed.populations.items()}
    simulation.install(replace(passed, populations=copies))


@contextmanager
def _new_identities(driver: Driver, saved: SavedWorld, migrated: Migrated) -> Iterator[None]:
    """Swap keys, owners, handles, requests and the seed, and swap them back on an error.

    The same id may mean another actor in the save, so only a key carries a handle or an owner over.
    """
    simulation, handles, requests = driver.simulation, driver.handles, driver.requests
    before = simulation.directory, simulation.seed, requests.waiting
    directory, carried = _carried_by_key(driver, saved.keys, migrated.snapshot)
    old_handles = handles.detach(_EVERY_ID)
    handles.attach(carried)
    simulation.directory, simulation.seed, requests.waiting = directory, saved.seed, []
    requests.adopt(
        replace(given, is_restored=True) if isinstance(given, Spawn) else given
        for given in migrated.requests
        if given
    )
    try:
        yield
    except BaseException:
        handles.detach(_EVERY_ID)
        handles.attach(old_handles)
        simulation.directory, simulation.seed, requests.waiting = before
        with suppress(TickError):
            driver.dispatcher.raise_problems()
        raise


def _carried_by_key(
    driver: Driver, keys: Mapping[int, Key], snapshot: Snapshot
) -> tuple[Directory, dict[int, HandleState]]:
    simulation, directory, handles = driver.simulation, Directory(), {}
    for actor, key in keys.items():
        former = max(simulation.directory.holders(key), default=0)
        handle, executor = driver.handles.get(former), simulation.find(former)
        home = handle.entry.name if handle else executor and executor.name
        if not home or row_of(snapshot.populations[home].header.ids, actor) is None:
            directory.enter(actor, key, None)
            continue
        # The owner of an actor that was despawned has probably been disposed of.
        directory.enter(actor, key, simulation.directory.owners.get(former) if executor else None)
        if handle:
            handles[actor] = handle
    return directory, handles
