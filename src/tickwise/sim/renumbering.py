"""Translates input from the ids by which it knows its actors to the ids that they have now."""

from array import array
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import FieldType
from tickwise.data.packed import leaves, types_in
from tickwise.sim.simulation import Simulation
from tickwise.storage import inputs
from tickwise.storage.inputs import PROVISIONAL_IDS, Input

NOBODY = 0


def holds_actors(kind: FieldType) -> bool:
    return any(each.is_actor for each in types_in(kind))


class Renumbering:
    """An id that it was not told of stays as it is, except that a provisional one is nobody."""

    def __init__(self, simulation: Simulation) -> None:
        self._executors = simulation.executors
        self._moved: set[int] = set()
        self.has_moved = False
        # For each spawn, in order of its first old id: that, its count and its first new id.
        self._olds, self._counts, self._news = self._columns = array("q"), array("q"), array("q")

    def add(self, old: int, count: int, new: int) -> None:
        """The `count` actors from id `old` now start at `new`. With NOBODY, they do not exist."""
        if count:
            place = bisect_right(self._olds, old)
            if place and self._olds[place - 1] == old:
                self._counts[place - 1], self._news[place - 1] = count, new
            else:
                for column, value in zip(self._columns, (old, count, new), strict=True):
                    column.insert(place, value)
            (self._moved.discard if old == new else self._moved.add)(old)
            self.has_moved = bool(self._moved)

    def id(self, actor: int) -> int:
        if place := bisect_right(self._olds, actor):
            old, count, new = (column[place - 1] for column in self._columns)
            if actor < old + count:
                return new and actor - old + new
        return NOBODY if actor in PROVISIONAL_IDS else actor

    def ids(self, actors: Any) -> Any:
        """As `id`, for an array of ids that are not provisional."""
        if not self.has_moved:
            return actors
        places = np.asarray(self._olds).searchsorted(actors, "right") - 1
        old, count, new = (np.asarray(column)[places] for column in self._columns)
        moved = np.where(new == NOBODY, NOBODY, actors - old + new)
        return np.where((actors >= old) & (actors < old + count), moved, actors)

    def value(self, kind: FieldType, value: Any) -> Any:
        """A field's value, or a column of them, with any ActorId in it translated."""
        if not (self.has_moved and holds_actors(kind)):
            return value
        if kind.is_packed:
            stored = np.array(value, kind.dtype)
            for ids in (ids for leaf, ids in leaves(kind, stored) if leaf.is_actor):
                ids[...] = np.reshape(list(map(self.id, ids.reshape(-1).tolist())), ids.shape)
            if isinstance(value, np.ndarray):
                return stored
            return tuple(stored.tolist()) if isinstance(value, tuple) else stored.tolist()
        if isinstance(value, np.ndarray):
            return self.ids(value)
        return tuple(map(self.id, value)) if isinstance(value, tuple) else self.id(value)

    def input(self, given: Input) -> Input | None:
        """None if it is for an actor that does not exist. A spawn keeps its `first_id`."""
        if (actor := getattr(given, "actor", None)) and (now := self.id(actor)) != actor:
            if now == NOBODY:
                return None
            given = replace(given, actor=now)  # type: ignore[arg-type]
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
            case inputs.DespawnMany(_, actors):
                return replace(given, actors=self.ids(actors))
            case inputs.Revoke(lease, slot) if lease.is_on_actors:
                return replace(given, slot=self.id(slot))
            case inputs.Send(_, event, values):
                return replace(given, values=self._block_fields(event, values))
            case inputs.SendMany(actors, event, values):
                now, values = self.ids(actors), self._block_fields(event, values)
                return inputs.SendMany(now[now != NOBODY], event, values)
            case inputs.SendRun(letters, events):
                pairs = zip(map(self.id, letters[::2]), letters[1::2], strict=True)
                return inputs.SendRun([it for pair in pairs if pair[0] for it in pair], events)
            case inputs.Ignored(_, _, among) if among is not None:
                return replace(given, among=self.ids(among))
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
