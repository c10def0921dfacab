"""Swaps the graphs of populations between ticks, all or nothing."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from tickwise.api import saving
from tickwise.api.driver import Driver
from tickwise.catalog import logic_spec
from tickwise.catalog.decorators import mark_of
from tickwise.catalog.specs import Logic
from tickwise.compiler.graph import Graph
from tickwise.data.interrupts import uninterrupted
from tickwise.persist.migration.report import Fallback, Migrate, MigrationReport, Notes
from tickwise.persist.migration.world import migrate_world
from tickwise.sim.executor import Executor
from tickwise.sim.wiring import Wiring, check_shared_names, wire
from tickwise.storage.inputs import Input, Spawn


class Swap(NamedTuple):
    """With no operators, the population keeps its own, as their modules now define them."""

    graph: Graph
    operators: Iterable[object] | None = None


def reload(
    driver: Driver, swaps: Mapping[str, Swap], fallback: Fallback, migrate: Migrate
) -> MigrationReport:
    driver.require_idle("reload")
    saving.check_choices(fallback, migrate)
    return _swap_in(driver, _new_executors(driver, swaps), list(swaps), fallback, migrate)


def adopt_texts(driver: Driver, graphs: Mapping[str, Graph]) -> bool:
    """Take the graphs and keep history, if only their layout or comments have changed."""
    pairs = [(driver.simulation.executors[name], graph) for name, graph in graphs.items()]
    for executor, new in pairs:
        # A fingerprint leaves out names, and equal tables may have 1 for 1.0.
        old = executor.wiring.graph
        if (old.fingerprint, old.tables) != (new.fingerprint, new.tables):
            return False
    for executor, new in pairs:
        executor.wiring = replace(executor.wiring, graph=new)
    return True


@uninterrupted
def _swap_in(
    driver: Driver,
    executors: dict[str, Executor],
    swapped: list[str],
    fallback: Fallback,
    migrate: Migrate,
) -> MigrationReport:
    simulation, notes = driver.simulation, Notes()
    driver.shared.record()
    requests = [request.given for request in driver.requests.waiting]
    saved = saving.capture(driver, simulation.snapshot(), requests, whole=True)
    layouts = {
        name: executor.layout for name, executor in (simulation.executors | executors).items()
    }
    migrated = migrate_world(saved, layouts, fallback, dict.fromkeys(swapped, migrate), notes)
    migrated = saving.with_leases_in_range(migrated, notes)
    report = notes.report(f"reload {', '.join(swapped)}")
    for name, executor in executors.items():
        executor.store.check_room(len(migrated.snapshot.populations[name].rows))

    driver.shared.take_back()
    # Installing forgets the input so far, and with it who was despawned.
    simulation.restart_history()
    for name, executor in executors.items():
        simulation.executors[name].store.take_back_columns()
        simulation.adopt(executor)
        driver.populations[name].listeners.follow(migrated.populations[name].state_ids)
        driver.populations[name].adopt(executor)
        driver.compiles.start(executor)
    simulation.install(migrated.snapshot)
    _keep_requests(driver, migrated.requests)
    saving.rebuild_derived(driver, migrated)
    simulation.restart_history()
    driver.jumped()
    return report


def _new_executors(driver: Driver, swaps: Mapping[str, Swap]) -> dict[str, Executor]:
    simulation = driver.simulation
    wirings = {
        name: _rewired(simulation.executors[name].wiring, swap) for name, swap in swaps.items()
    }
    others = [
        executor.wiring for name, executor in simulation.executors.items() if name not in swaps
    ]
    for wiring in wirings.values():
        check_shared_names(wiring, others)
        others.append(wiring)
    return simulation.new_executors(wirings)


def _rewired(old: Wiring, swap: Swap) -> Wiring:
    if swap.operators is not None:
        return wire(swap.graph, swap.operators, old.limits, old.allow_unconsumed)
    wiring = wire(swap.graph, map(_latest, old.operators), old.limits, old.allow_unconsumed)
    instances = dict(wiring.instances)
    for number in instances.keys() & old.instances.keys():
        if type(instances[number]) is type(old.instances[number]):
            instances[number] = old.instances[number]
        elif isinstance(old.operators[number], type):
            _copy_attributes(old.instances[number], instances[number])
    return replace(wiring, instances=instances)


def _copy_attributes(source: object, target: object) -> None:
    state: Any = object.__getstate__(source)
    for attributes in state if isinstance(state, tuple) else [state]:
        for name, value in (attributes or {}).items():
            with suppress(AttributeError):
                object.__setattr__(target, name, value)


def _latest(operator: Any) -> object:
    """The operator as its module defines it now. An instance shares the old one's attributes."""
    if isinstance(operator, Logic):
        return operator
    is_instance = mark_of(operator) is None
    defined = type(operator) if is_instance else operator
    latest = logic_spec(operator).callbacks[0].function.__globals__.get(defined.__qualname__)
    if latest is None or latest is defined or mark_of(latest) is None:
        return operator
    if not is_instance or not isinstance(latest, type):
        return latest
    renewed: object = object.__new__(latest)
    _copy_attributes(operator, renewed)
    with suppress(AttributeError, TypeError):
        # The game may still set attributes on the object that it has.
        object.__setattr__(renewed, "__dict__", vars(operator))
    return renewed


def _keep_requests(driver: Driver, migrated: list[Input | None]) -> None:
    kept = []
    for request, new in zip(driver.requests.waiting, migrated, strict=True):
        if isinstance(old := request.given, Spawn) and isinstance(new, Spawn):
            new = replace(new, owner=old.owner, is_restored=old.is_restored)
        if new:
            kept.append(request._replace(given=new))
    driver.keep_requests(kept)
