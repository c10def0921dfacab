"""Translates input from the ids by which it knows its actors to the ids that they have now."""

from bisect import bisect_right, insort
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import FieldType
from tickwise.sim.simulation import Simulation
from tickwise.storage import inputs
from tickwise.storage.inputs import PROVISIONAL_IDS, Input

NOBODY = 0


class Renumbering:
    """An id that it was not told of stays as it is, except that a provisional one is nobody."""

    def __init__(self, simulation: Simulation) -> None:
        self._executors = simulation.executors
        self._moved: set[int] = set()
        # By the first old id of each spawn: its count and its first new id.
        self._spawns: dict[int, tuple[int, int]] = {}
        self._firsts: list[int] = []
        self._table: NDArray[np.int64] | None = None

    @property
    def has_moved(self) -> bool:
        return bool(self._moved)

    def add(self, old: int, count: int, new: int) -> None:
        """The `count` actors from id `old` now start at `new`. With NOBODY, they do not exist."""
        if count:
            if old not in self._spawns:
                insort(self._firsts, old)
            self._spawns[old], self._table = (count, new), None
            (self._moved.discard if old == new else self._moved.add)(old)

    def id(self, actor: int) -> int:
        if place := bisect_right(self._firsts, actor):
            old = self._firsts[place - 1]
            count, new = self._spawns[old]
            if actor < old + count:
                return new and actor - old + new
        return NOBODY if actor in PROVISIONAL_IDS else actor

    def ids(self, actors: Any) -> Any:
        """As `id`, for an array of ids that are not provisional."""
        if not self.has_moved:
            return actors
        if self._table is None:
            self._table = np.array([(old, *self._spawns[old]) for old in self._firsts]).T
        old, count, new = self._table[:, self._table[0].searchsorted(actors, "right") - 1]
        moved = np.where(new == NOBODY, NOBODY, actors - old + new)
        return np.where((actors >= old) & (actors < old + count), moved, actors)

    def value(self, kind: FieldType, value: Any) -> Any:
        """A field's value, or a column of them, with any ActorId in it translated."""
        if not (kind.is_actor and self.has_moved):
            return value
        if isinstance(value, np.ndarray):
            return self.ids(value)
        return tuple(map(self.id, value)) if isinstance(value, tuple) else self.id(value)

    def input(self, given: Input) -> Input | None:
        """None if it is for an actor that does not exist. A spawn keeps its `first_id`."""
        if (actor := getattr(given, "actor", None)) and (now := self.id(actor)) != actor:
            if now == NOBODY:
                return None
            given = replace(given, actor=now)  # type: ignore[call-arg]
        return self._with_values(given) if self.has_moved else given

    def _with_values(self, given: Input) -> Input:
        match given:
            case inputs.Spawn(population, _, _, values) if values:
                return replace(given, values=self._fields(population, values))
            case inputs.Write(population, _, name, value):
                return replace(given, value=self._fields(population, {name: value})[name])
            case inputs.WriteColumn(population, actors, name, column):
                column = self._fields(population, {name: column})[name]
                return replace(given, actors=self.ids(actors), values=column)
            case inputs.Send(_, event, values):
                return replace(given, values=self._block_fields(event, values))
            case inputs.SetShared(block, name, value):
                return replace(given, value=self._block_fields(block, {name: value})[name])
        return given

    def _fields(self, population: str, values: Mapping[str, Any]) -> dict[str, Any]:
        variables = self._executors[population].layout.variables
        return {name: self.value(variables[name].type, value) for name, value in values.items()}

    def _block_fields(self, block: BlockSpec, values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            f.name: self.value(f.type, values[f.name]) for f in block.fields if f.name in values
        }
