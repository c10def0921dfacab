"""Lets the exits of a replayed stop read the intents that a correction left in the actor's row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tickwise.compiler.tables import Role
from tickwise.sim.simulation import Simulation
from tickwise.storage.inputs import Input, PutBack, Write, WriteColumn
from tickwise.storage.snapshot import PopulationSnapshot, locate


def without_held_intents(
    simulation: Simulation, tick: int, inputs: Sequence[Input]
) -> Sequence[Input]:
    """The input after `tick`, less each write of an intent that found that value in the row.

    A stop logs every intent, but only those that the game had changed are its input.
    """

    def is_intent(given: Write | WriteColumn) -> bool:
        return (
            simulation.executors[given.population].layout.variables[given.name].role is Role.INTENT
        )

    if not any(isinstance(given, Write | WriteColumn) and is_intent(given) for given in inputs):
        return inputs
    known, kept = simulation.snapshot_after(tick).populations, []
    for given in inputs:
        changed: Input | None = given
        if isinstance(given, PutBack):
            population = known[given.population]
            rows, is_there = locate(population.header.ids, np.array([given.actor]))
            population.rows[rows[is_there]] = np.frombuffer(given.row, np.uint8)
        elif isinstance(given, Write | WriteColumn) and is_intent(given):
            changed = _apply(known[given.population], given)
        if changed:
            kept.append(changed)
    return kept


def _apply(population: PopulationSnapshot, given: Write | WriteColumn) -> Input | None:
    """Returns the part of the write that changed something, or is for an actor not yet there."""
    cell = population.layout.cells[given.name]
    if isinstance(given, Write):
        actors, values = np.array([given.actor]), np.array([given.value], cell.type.dtype)
    else:
        actors, values = given.actors, given.values
    rows, is_there = locate(population.header.ids, actors)
    column, is_new = population.records[cell.name], ~is_there
    if is_there.any():
        # Bytes are compared, so that NaN equals itself.
        before, after = column[rows[is_there]], values[is_there]
        differs = before.view(np.uint8) != after.view(np.uint8)
        is_new[is_there] = differs.reshape(len(before), -1).any(axis=1)
        column[rows[is_there]] = after
    if not is_new.any():
        return None
    if isinstance(given, Write):
        return given
    return replace(given, actors=actors[is_new], values=values[is_new])
