"""Lets the exits of a replayed stop read the intents that a correction left in the tick before."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role
from tickwise.sim.simulation import Simulation
from tickwise.storage.history import Frame
from tickwise.storage.inputs import Input, Write, WriteColumn
from tickwise.storage.snapshot import locate


class HeldIntents:
    """A stop logs every intent. One that still had its last tick's value was not set again."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._is_held: dict[int, NDArray[np.bool_]] = {}

    def note(self, inputs: Sequence[Input], before: Sequence[Frame]) -> None:
        """Call this for the input after each tick, before the replay overwrites that tick."""
        for given in inputs:
            if isinstance(given, Write | WriteColumn) and (found := self._look_up(given, before)):
                is_there, values, logged = found
                self._is_held[id(given)] = is_there & (values == logged).all(axis=1)

    def corrected(self, recorded: Input, given: Input) -> Input:
        """`given` is `recorded` with the ids of this run."""
        is_held, simulation = self._is_held.get(id(recorded)), self._simulation
        if is_held is None or not isinstance(given, Write | WriteColumn):
            return given
        found = self._look_up(given, simulation.history.record(simulation.ticks).frames)
        if not found:
            return given
        is_there, values, logged = found
        values = np.where((is_held & is_there)[:, None], values, logged)
        if isinstance(given, WriteColumn):
            return replace(given, values=values.reshape(given.values.shape))
        stored = values[0].tolist()
        return replace(given, value=tuple(stored) if isinstance(given.value, tuple) else stored[0])

    def _look_up(
        self, given: Write | WriteColumn, frames: Sequence[Frame]
    ) -> tuple[NDArray[np.bool_], NDArray[Any], NDArray[Any]] | None:
        """Which of its actors the frames have, their values there, and the logged ones, as rows."""
        executors = self._simulation.executors
        layout = executors[given.population].layout
        if layout.variables[given.name].role is not Role.INTENT:
            return None
        frame = dict(zip(executors, frames, strict=False)).get(given.population)
        if not (frame and len(frame.header.ids)):
            return None
        cell = layout.cells[given.name]
        if isinstance(given, Write):
            actors, logged = np.array([given.actor]), np.array([given.value], cell.type.dtype)
        else:
            actors, logged = given.actors, given.values
        rows, is_there = locate(frame.header.ids, actors)
        values = layout.records(frame.rows)[cell.name][np.where(is_there, rows, 0)]
        shape = (len(actors), np.size(cell.default))
        return is_there, values.reshape(shape), logged.reshape(shape)
