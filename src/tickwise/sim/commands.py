"""Applies input to a simulation and logs it. The input has been checked already."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.lowering.loops import STOP
from tickwise.layout.layer import NO_STATE
from tickwise.layout.row import FAULTED, SCALED, STEPPING, STOPPED, SUSPENDED
from tickwise.sim.executor import Executor, Outcome
from tickwise.sim.simulation import Simulation
from tickwise.sim.turnover import number_rows
from tickwise.storage import inputs, leases
from tickwise.storage.faults import Fault
from tickwise.storage.snapshot import locate

# The flags that each action sets, and those that it clears.
_FLAGS = {
    "suspend": (SUSPENDED, 0),
    "resume": (0, SUSPENDED | STEPPING),
    "step": (STEPPING, 0),
    "recover": (0, FAULTED),
}


def apply(simulation: Simulation, given: inputs.Input) -> Outcome | None:
    """Input for an actor that is gone is passed over. Only a stop has an outcome."""
    match given:
        case inputs.Spawn():
            _spawn(simulation, given)
            return None
        case inputs.Send() | inputs.SendMany() | inputs.SendRun():
            simulation.sends.append(given)
        case inputs.Ignored():
            pass
        case inputs.SetShared(block, name, value):
            shared = simulation.tick_state.shared
            values = {**shared.get(block, {}), name: value}
            simulation.tick_state = simulation.tick_state._replace(shared={**shared, block: values})
        case inputs.DespawnMany(population, actors):
            executor = simulation.executors[population]
            _despawn(simulation, executor, executor.store.find_all(actors))
        case inputs.SetSlots(lease, slots):
            _set_slots(simulation, lease, slots)
        case inputs.Revoke(lease, slot):
            _revoke(simulation, lease, [slot])
        case inputs.WriteColumn(population, actors, name, values):
            store = simulation.executors[population].store
            column = store.lend(name)
            rows, present = locate(store.header.ids, actors)
            column[rows[present]] = values[present]
            store.take_back_columns()
            return None
        case _:
            return _for_population(simulation, given)
    simulation.log(given)
    return None


def _for_population(
    simulation: Simulation, given: inputs.Control | inputs.ScaleTime | inputs.Write | inputs.PutBack
) -> Outcome | None:
    executor = simulation.executors[given.population]
    store, outcome = executor.store, None
    if given.actor is None:
        if isinstance(given, inputs.ScaleTime):
            store.header = store.header._replace(time_scale=given.scale)
        elif isinstance(given, inputs.Control) and given.action in ("suspend", "resume"):
            store.header = store.header._replace(suspended=given.action == "suspend")
        elif isinstance(given, inputs.Control):
            store.compact()
            outcome = _control(simulation, executor, slice(0, len(store)), given.action)
    elif (row := store.find(given.actor)) is None:
        return None
    elif isinstance(given, inputs.Write):
        if not store.write(row, given.name, given.value):
            return None
    elif isinstance(given, inputs.ScaleTime):
        for cell in (executor.layout.time_scale, executor.layout.flags):
            store.keep(slice(row, row + 1), cell)
        view = store.view(row)
        view.time_scale = given.scale
        view.flags = view.flags & ~SCALED | (SCALED if given.scale != 1.0 else 0)
    elif isinstance(given, inputs.PutBack):
        _put_back(simulation, executor, row, given)
    elif given.action == "despawn":
        _despawn(simulation, executor, [row])
    else:
        outcome = _control(simulation, executor, slice(row, row + 1), given.action)
    simulation.log(given)
    return outcome


def _spawn(simulation: Simulation, given: inputs.Spawn) -> None:
    executor, first = simulation.executors[given.population], simulation.tick_state.next_id
    layout = executor.layout
    ids = np.arange(first, first + given.count, dtype=np.int64)
    records = executor.store.append(ids)
    for name, value in given.values.items():
        records[layout.cells[name].name] = value
    number_rows(layout, records, ids, simulation.seed)
    simulation.directory.enter(first, given.key, given.owner)
    simulation.tick_state = simulation.tick_state._replace(next_id=first + given.count)
    simulation.log(given if given.first_id == first else replace(given, first_id=first))


def _despawn(simulation: Simulation, executor: Executor, rows: list[int]) -> None:
    store = executor.store
    if simulation.known_slots:
        _vacate(simulation, executor, store.rows[rows])
    store.remove(rows)
    if store.header.faults:
        store.clear_faults(store.header.ids[rows].tolist())


def _control(
    simulation: Simulation, executor: Executor, rows: slice, action: str
) -> Outcome | None:
    store, layout = executor.store, executor.layout
    records = store.snapshot().records[rows]
    flags = records[layout.flags.name]
    if action in _FLAGS:
        up, down = _FLAGS[action]
        store.keep(rows, layout.flags)
        flags[:] = flags & (0xFF ^ down) | up
        if action == "recover":
            store.clear_faults(store.header.ids[rows].tolist())
        return None
    store.keep(rows)
    outcome = _run_exits(simulation, executor, rows)
    layers = (layer.cells for layer in layout.layers)
    for cell in chain(*layers, layout.raised.values(), *layout.leases.values()):
        records[cell.name] = cell.default
    if action == "stop":
        flags |= STOPPED
        for region in (region for layer in layout.layers for region in layer.regions):
            records[region.state.name] = NO_STATE
            records[region.entering.name] = 0
    else:
        flags &= 0xFF ^ (STOPPED | FAULTED)
        store.clear_faults(store.header.ids[rows].tolist())
    store.accept_changes(rows)
    return outcome


def _run_exits(simulation: Simulation, executor: Executor, rows: slice) -> Outcome:
    """An exit that raises is reported and its actor's exits are dropped, but it stops anyway."""
    store, worker = executor.store, executor.runner.python
    executor.point_workers(simulation.tick_state)
    if executor.exits_take_leases:
        executor.hand_in(simulation.taken_slots())
    if executor.exits_take_others:
        simulation.show_others()
    worker.begin(0, simulation.ticks, False)
    worker.work.tick.dt = 0.0
    before = store.rows[rows].copy()
    faults = {}
    for failure in worker.sweep(STOP, rows.start, rows.stop):
        store.rows[failure.row] = before[failure.row - rows.start]
        faults[int(store.header.ids[failure.row])] = Fault.of(failure.error, simulation.ticks)
    outcome = executor.outcome(faults)
    executor.latch(outcome._replace(faults={}))
    _vacate(simulation, executor, before)
    if outcome.notes is not None:
        published = simulation.publish(simulation.tick_state, [outcome], ())
        simulation.tick_state = published._replace(mail=simulation.tick_state.mail)
        simulation.sends.append(published.mail)
    return outcome


def _vacate(simulation: Simulation, executor: Executor, rows: NDArray[np.uint8]) -> None:
    """Keep the tables of slots true, so that the next call need not look at every row."""
    if simulation.known_slots:
        leases.vacate(simulation.known_slots, executor.layout, rows)


def _set_slots(simulation: Simulation, lease: BlockSpec, slots: int | None) -> None:
    tick_state = simulation.tick_state
    limit = leases.slot_count(tick_state, lease)
    if slots is not None and (limit is None or slots < limit) and lease in simulation.leases:
        lost = slots + np.flatnonzero(simulation.taken_slots()[lease][slots:-1])
        _revoke(simulation, lease, lost.tolist())
    simulation.tick_state = tick_state._replace(slots={**tick_state.slots, lease: slots})
    simulation.known_slots = {}


def _revoke(simulation: Simulation, lease: BlockSpec, slots: Iterable[int]) -> None:
    for slot in slots:
        if found := simulation.holder(lease, slot):
            executor, row = found
            executor.store.keep([row])
            leases.lose(executor.store.snapshot().records, executor.layout.leases[lease], row)
            simulation.known_slots[lease].free(slot)


def _put_back(simulation: Simulation, executor: Executor, row: int, given: inputs.PutBack) -> None:
    """The others have gone on, so a lease that one of them has taken since is lost."""
    store, rows, tables = executor.store, slice(row, row + 1), simulation.slot_tables()
    store.keep(rows)
    _vacate(simulation, executor, store.rows[rows])
    store.rows[row] = np.frombuffer(given.row, np.uint8)
    records = store.snapshot().records
    for lease, cells in executor.layout.leases.items():
        slot = int(records[cells.slot.name][row])
        if records[cells.held.name][row] and not tables[lease].take(slot, given.actor):
            leases.lose(records, cells, row)
    store.accept_changes(rows)
    store.clear_faults([given.actor])
    if given.fault:
        store.add_faults({given.actor: given.fault})
    simulation.sends.append(given)
