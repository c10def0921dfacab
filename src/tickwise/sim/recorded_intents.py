"""Gives a replay the intents and signals that the game had set, which history has in its rows."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role
from tickwise.layout.cells import Cell
from tickwise.sim.executor import Executor
from tickwise.sim.renumbering import NOBODY, Renumbering, holds_actors
from tickwise.sim.simulation import Simulation
from tickwise.storage import inputs
from tickwise.storage.history import Frame
from tickwise.storage.inputs import Logged, Served, Spawn
from tickwise.storage.snapshot import locate

_NO_LIMIT = sys.maxsize


def minds_intents(simulation: Simulation, given: Logged) -> bool:
    """False if it cannot matter whether the next tick's intents and signals are in place yet."""
    if isinstance(given, inputs.Write | inputs.WriteColumn):
        variable = simulation.executors[given.population].layout.variables[given.name]
        return variable.role is not Role.CONTEXT
    return not isinstance(given, inputs.Send | inputs.SendMany | inputs.SendRun | inputs.SetShared)


class _FromSpawn(NamedTuple):
    """An intent that these actors are spawned with in this run, and what the record has instead."""

    cell: Cell
    actors: NDArray[np.int64]
    recorded: NDArray[Any]
    values: NDArray[Any]


class RecordedIntents:
    """An actor that the record does not have in a tick keeps the intents that it has.

    With `is_fed`, the rows already have the first tick's intents and signals.
    """

    def __init__(self, simulation: Simulation, ids: Renumbering, is_fed: bool) -> None:
        self._executors, self._ids = list(simulation.executors.values()), ids
        self._fed = self._executors if is_fed else []
        # Whether the rows of every population have the coming tick's input.
        self.is_fed = is_fed
        # The record's id for the first actor that the coming requests spawn.
        self._unborn = _NO_LIMIT
        self._from_spawns: dict[Executor, list[_FromSpawn]] = {}

    def give(self, frames: Sequence[Frame], served: Sequence[Served], has_changed: bool) -> None:
        """Set them as they were before these requests were served."""
        undo_marks = served[0].undo_marks if served else ()
        self._unborn = next((each.spawn.first_id for each in served if each.spawn), _NO_LIMIT)
        for place, (executor, frame) in enumerate(zip(self._executors, frames, strict=False)):
            if has_changed or executor not in self._fed:
                executor.store.compact()
                self._copy(executor, frame.header.ids, frame.rows)
                if place < len(undo_marks):
                    self._take_back(executor, frame, undo_marks[place])
                if kept := self._from_spawns.get(executor):
                    kept[:] = [left for each in kept if (left := _replace_unset(executor, each))]

    def offer(self, following: Sequence[Frame]) -> None:
        """Let the tick leave the next one's input in its rows, which native code does for free."""
        for place, executor in enumerate(() if self._ids.has_moved else self._executors):
            if executor.takes_next_input and place < len(following):
                frame, store = following[place], executor.store
                if frame.header.ids is store.header.ids and store.is_compact:
                    executor.next_input = frame.rows

    def withdraw(self) -> None:
        """Call this after the tick, to learn who took the offer."""
        self._fed, self.is_fed = [], True
        for executor in self._executors:
            if executor.next_input is None:
                self.is_fed = False
            else:
                executor.next_input = None
                self._fed.append(executor)

    def distrust_offer(self) -> None:
        """Call this if ids have moved during the tick, since intents may hold them."""
        self._fed, self.is_fed = [], False

    def keep_from_spawn(self, old: Spawn, new: Spawn) -> None:
        """An intent that a spawn gave is not the game's input, until the record shows a change."""
        executor = next(each for each in self._executors if each.name == new.population)
        for name, cell in executor.layout.named(Role.INTENT).items():
            if name in old.values or name in new.values:
                shape = (new.count, *np.shape(cell.default))
                recorded, values = (
                    np.broadcast_to(
                        np.array(each.values.get(name, cell.default), cell.type.dtype), shape
                    )
                    for each in (old, new)
                )
                recorded = self._ids.value(cell.type, recorded)
                if not np.array_equal(recorded, values):
                    kept = _FromSpawn(cell, np.arange(new.first_id, new.ids.stop), recorded, values)
                    self._from_spawns.setdefault(executor, []).append(kept)

    def _copy(self, executor: Executor, old_ids: Any, source: NDArray[np.uint8]) -> None:
        store, layout, ids = executor.store, executor.layout, self._ids.ids(old_ids)
        if self._unborn != _NO_LIMIT:
            ids = np.where(old_ids < self._unborn, ids, NOBODY)
        source, places = source[: len(ids)], None
        if ids is not store.header.ids and not np.array_equal(ids, store.header.ids):
            places, is_there = locate(store.header.ids, ids)
            source, places = source[is_there], places[is_there]
        layout.copy_input(store.rows, source, places)
        for cell in layout.named(Role.INTENT).values() if self._ids.has_moved else ():
            if holds_actors(cell.type):
                targets = self._ids.value(cell.type, layout.records(source)[cell.name])
                store.column(cell)[slice(None) if places is None else places] = targets

    def _take_back(self, executor: Executor, frame: Frame, mark: int) -> None:
        layout, store = executor.layout, executor.store
        named = layout.named(Role.INTENT) | layout.named(Role.SIGNAL)
        cells = {cell.name: cell for cell in named.values()}
        for actors, name, values in reversed(frame.undo[mark:]):
            if name is None:
                self._copy(executor, actors, values)
            elif name in cells and actors < self._unborn:
                row = store.find(self._ids.id(int(actors)))
                if row is not None:
                    store.column(cells[name])[row] = self._ids.value(cells[name].type, values)


def _replace_unset(executor: Executor, kept: _FromSpawn) -> _FromSpawn | None:
    """Returns the part of `kept` that the game has still not set."""
    column = executor.store.column(kept.cell)
    rows, is_there = locate(executor.store.header.ids, kept.actors)
    if not is_there.any():
        return None
    is_unset = is_there & (column[rows] == kept.recorded).reshape(len(rows), -1).all(axis=1)
    column[rows[is_unset]] = kept.values[is_unset]
    return _FromSpawn(kept.cell, *(part[is_unset] for part in kept[1:])) if is_unset.any() else None
