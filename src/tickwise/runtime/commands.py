"""Applies input to a simulation and logs it. The input has been checked already."""

from bisect import bisect_right
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.library import first_random_state
from tickwise.codegen.lowering.loops import STOP
from tickwise.layout.layer import NO_STATE
from tickwise.layout.messages import SENDER, TARGET
from tickwise.layout.row import FAULTED, SCALED, STEPPING, STOPPED, SUSPENDED
from tickwise.runtime import leasing
from tickwise.runtime.crowd import Crowd, Outcome
from tickwise.runtime.simulation import Simulation
from tickwise.timeline import inputs
from tickwise.timeline.faults import Fault
from tickwise.timeline.mail import Mail
from tickwise.timeline.snapshot import locate

# The flags that each action sets, and those that it clears.
_FLAGS = {
    "suspend": (SUSPENDED, 0),
    "resume": (0, SUSPENDED | STEPPING),
    "step": (STEPPING, 0),
    "recover": (0, FAULTED),
}


class Renumbering:
    """Applies a run of input whose spawns may get other ids than the input knows them by."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        # Of each spawn: the first id as the input knows it, the first id now, and how many.
        self.spawns: list[tuple[int, int, int]] = []
        # Those whose ids differ. Spawns come in order of id, so this is sorted.
        self._moved: list[tuple[int, int, int]] = []

    def apply(self, given: inputs.Input) -> Outcome | None:
        first = self._simulation.common.next_id
        outcome = apply(self._simulation, self.current(given))
        if isinstance(given, inputs.Spawn):
            self.spawns.append((given.first_id, first, given.count))
            if given.first_id != first:
                self._moved.append(self.spawns[-1])
        return outcome

    def current(self, given: inputs.Input) -> inputs.Input:
        """`given` with the ids that its actors have now."""
        if not self._moved:
            return given
        match given:
            case inputs.WriteColumn(actors=actors):
                return replace(given, actors=self.current_ids(actors))
            case (
                inputs.Control()
                | inputs.ScaleTime()
                | inputs.Write()
                | inputs.Send()
                | inputs.PutBack()
            ) if given.actor is not None:
                return replace(given, actor=self.current_id(given.actor))
        return given

    def current_id(self, actor: int) -> int:
        if place := bisect_right(self._moved, actor, key=itemgetter(0)):
            old, new, count = self._moved[place - 1]
            if actor < old + count:
                return actor - old + new
        return actor

    def current_ids(self, actors: Any) -> Any:
        if not self._moved:
            return actors
        moved = np.array(self._moved, np.int64)
        old, new, count = moved[moved[:, 0].searchsorted(actors, "right") - 1].T
        return np.where((actors >= old) & (actors < old + count), actors - old + new, actors)


def apply(simulation: Simulation, given: inputs.Input) -> Outcome | None:
    """Input for an actor that is gone is passed over. Only a stop has an outcome."""
    match given:
        case inputs.Spawn():
            _spawn(simulation, given)
            return None
        case inputs.Send():
            simulation.sends.append(given)
        case inputs.SetShared(block, name, value):
            shared = simulation.common.shared
            values = {**shared.get(block, {}), name: value}
            simulation.common = simulation.common._replace(shared={**shared, block: values})
        case inputs.SetSlots(lease, slots):
            _revoke(simulation, lease, slots, None)
            simulation.common = simulation.common._replace(
                slots={**simulation.common.slots, lease: slots}
            )
        case inputs.Revoke(lease, slot):
            _revoke(simulation, lease, slot, slot + 1)
        case inputs.WriteColumn(population, actors, name, values):
            roster = simulation.crowds[population].roster
            column = roster.lend(name)
            rows, present = locate(roster.standing.ids, actors)
            column[rows[present]] = values[present]
            roster.take_back_columns()
            return None
        case _:
            return _for_population(simulation, given)
    simulation.log(given)
    return None


def _for_population(
    simulation: Simulation, given: inputs.Control | inputs.ScaleTime | inputs.Write | inputs.PutBack
) -> Outcome | None:
    crowd = simulation.crowds[given.population]
    roster, outcome = crowd.roster, None
    if given.actor is None:
        if isinstance(given, inputs.ScaleTime):
            roster.standing = roster.standing._replace(time_scale=given.scale)
        elif isinstance(given, inputs.Control) and given.action in ("suspend", "resume"):
            roster.standing = roster.standing._replace(suspended=given.action == "suspend")
        elif isinstance(given, inputs.Control):
            roster.compact()
            outcome = _control(simulation, crowd, slice(0, len(roster)), given.action)
    elif (row := roster.find(given.actor)) is None:
        return None
    elif isinstance(given, inputs.Write):
        if not roster.write(row, given.name, given.value):
            return None
    elif isinstance(given, inputs.ScaleTime):
        for cell in (crowd.layout.time_scale, crowd.layout.flags):
            roster.keep(slice(row, row + 1), cell)
        view = roster.view(row)
        view.time_scale = given.scale
        view.flags = view.flags & ~SCALED | (SCALED if given.scale != 1.0 else 0)
    elif isinstance(given, inputs.PutBack):
        _put_back(simulation, crowd, row, given)
    elif given.action == "despawn":
        _vacate(simulation, crowd, roster.rows[row : row + 1])
        roster.remove(row)
        roster.clear_faults([given.actor])
    else:
        outcome = _control(simulation, crowd, slice(row, row + 1), given.action)
    simulation.log(given)
    return outcome


def _spawn(simulation: Simulation, given: inputs.Spawn) -> None:
    crowd, first = simulation.crowds[given.population], simulation.common.next_id
    layout = crowd.layout
    records = crowd.roster.append(first, given.count)
    for name, value in given.values.items():
        records[layout.cells[name].name] = value
    if layout.id or layout.random:
        ids = np.arange(first, first + given.count, dtype=np.int64)
        if layout.id:
            records[layout.id.name] = ids
        if layout.random:
            records[layout.random.name] = first_random_state(simulation.seed, ids)
    simulation.directory.enter(first, given.key, given.owner)
    simulation.common = simulation.common._replace(next_id=first + given.count)
    simulation.log(given if given.first_id == first else replace(given, first_id=first))


def _control(simulation: Simulation, crowd: Crowd, rows: slice, action: str) -> Outcome | None:
    roster, layout = crowd.roster, crowd.layout
    records = roster.snapshot().records[rows]
    flags = records[layout.flags.name]
    if action in _FLAGS:
        up, down = _FLAGS[action]
        roster.keep(rows, layout.flags)
        flags[:] = flags & (0xFF ^ down) | up
        if action == "recover":
            roster.clear_faults(roster.standing.ids[rows].tolist())
        return None
    roster.keep(rows)
    outcome = _run_exits(simulation, crowd, rows)
    layers = (layer.cells for layer in layout.layers)
    for cell in chain(*layers, layout.raised.values(), *layout.leases.values()):
        records[cell.name] = cell.default
    if action == "stop":
        flags |= STOPPED
        for layer in layout.layers:
            records[layer.state.name] = NO_STATE
            records[layer.entering.name] = 0
    else:
        flags &= 0xFF ^ (STOPPED | FAULTED)
        roster.clear_faults(roster.standing.ids[rows].tolist())
    roster.accept_changes()
    return outcome


def _run_exits(simulation: Simulation, crowd: Crowd, rows: slice) -> Outcome:
    """An exit that raises is reported and its actor's exits are dropped, but it stops anyway."""
    roster, worker = crowd.roster, crowd.runner.python
    crowd.point_workers(simulation.common)
    if crowd.exits_take_leases:
        if simulation.ticks not in simulation.taken_after:
            simulation.taken_after = {simulation.ticks: simulation.taken_slots()}
        crowd.hand_in(None, simulation.taken_after[simulation.ticks])
    worker.begin(0, simulation.ticks, False)
    worker.work.tick.dt = 0.0
    before = roster.rows[rows].copy()
    faults = {}
    for failure in worker.sweep(STOP, rows.start, rows.stop):
        roster.rows[failure.row] = before[failure.row - rows.start]
        faults[int(roster.standing.ids[failure.row])] = Fault.of(failure.error, simulation.ticks)
    outcome = crowd.outcome(faults)
    crowd.latch(outcome._replace(faults={}))
    _vacate(simulation, crowd, before)
    if outcome.notes is not None:
        published = simulation.publish(simulation.common, [outcome], ())
        simulation.common = published._replace(mail=simulation.common.mail)
        simulation.sends.append(published.mail)
    return outcome


def _vacate(simulation: Simulation, crowd: Crowd, rows: NDArray[np.uint8]) -> None:
    """Free these rows' slots in `taken_after`, so that the next exit need not look at every row."""
    if taken := simulation.taken_after.get(simulation.ticks):
        leasing.vacate(taken, crowd.layout, rows)


def _revoke(simulation: Simulation, lease: BlockSpec, first: int | None, stop: int | None) -> None:
    """Take away the slots from `first` up to `stop`."""
    simulation.taken_after = {}
    for crowd in simulation.crowds.values():
        if first is not None and (cells := crowd.layout.leases.get(lease)):
            slots = crowd.roster.column(cells.slot)
            rows = np.flatnonzero((slots >= first) & (stop is None or slots < stop))
            crowd.roster.keep(rows)
            leasing.lose(crowd.roster.snapshot().records, cells, rows)


def _put_back(simulation: Simulation, crowd: Crowd, row: int, given: inputs.PutBack) -> None:
    """The others have gone on, so a lease that one of them has taken since is lost."""
    simulation.settle()
    simulation.taken_after = {}
    roster = crowd.roster
    row = roster.find(given.actor) or 0
    roster.keep(slice(row, row + 1))
    for cells in crowd.layout.leases.values():
        roster.column(cells.held)[row] = False
    taken = simulation.taken_slots()
    roster.rows[row] = np.frombuffer(given.row, np.uint8)
    records = roster.snapshot().records
    for lease, cells in crowd.layout.leases.items():
        slot = min(records[cells.slot.name][row], len(taken[lease]) - 1)
        if records[cells.held.name][row] and taken[lease][slot]:
            leasing.lose(records, cells, row)
    roster.accept_changes()
    roster.clear_faults([given.actor])
    if given.fault:
        roster.add_faults({given.actor: given.fault})
    mail = simulation.common.mail
    others = (mail.table[:, TARGET] != given.actor) & (mail.table[:, SENDER] != given.actor)
    simulation.common = simulation.common._replace(
        mail=Mail.joined([mail.where(others), given.mail])
    )
