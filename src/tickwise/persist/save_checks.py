"""Refuses a saved world that no world could have come to.

The step indexes tables by the values in a row, on the native engine without bounds checks.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import ROOT
from tickwise.data.blocks import MAX_SLOT
from tickwise.data.time import MAX_TIME_SCALE
from tickwise.layout.layer import NO_STATE
from tickwise.layout.row import NO_CLAIM, STOPPED
from tickwise.layout.schema import LayerSchema, Place, Schema
from tickwise.persist.chart_checks import check_chart
from tickwise.persist.saved import SavedPopulation, SavedWorld
from tickwise.storage.snapshot import locate

# Rows are checked a few at a time, so that all their columns are read from the cache.
_BLOCK_BYTES = 1 << 22
_LEASE_RANGES = {"slot": (-1, MAX_SLOT - 1), "wanted": (NO_CLAIM, MAX_SLOT - 1)}


def check_world(saved: SavedWorld) -> None:
    """Raises ValueError."""
    filled = [p.header.ids for p in saved.populations if len(p.rows)]
    for ids in filled:
        if ids[0] < 1 or ids[-1] >= saved.counters["next_id"] or (ids[1:] <= ids[:-1]).any():
            raise ValueError('ids must rise, from 1 to below "next_id"')
    if len(filled) > 1 and not np.diff(np.sort(np.concatenate(filled), kind="stable")).all():
        raise ValueError("two actors have the same id")
    if len(set(saved.keys.values())) < len(saved.keys):
        raise ValueError("two actors have the same key")
    if sum(locate(ids, list(saved.keys))[1].sum() for ids in filled) < len(saved.keys):
        raise ValueError("a key belongs to no actor")
    for population in saved.populations:
        if not locate(population.header.ids, list(population.header.faults))[1].all():
            raise ValueError("a fault belongs to no actor")
        _check_rows(population)
        _check_packed(population)


def _check_rows(population: SavedPopulation) -> None:
    schema = population.schema
    ranges = list(_ranges(schema))
    layers = [_LayerCheck(layer, schema.runtime["flags"]) for layer in schema.layers]
    count = max(_BLOCK_BYTES // schema.size, 1)
    for start in range(0, len(population.rows), count):
        rows = population.rows[start : start + count]
        for key, least, most in ranges:
            values = np.ascontiguousarray(schema.runtime[key].column(rows))
            if not least <= values.min() <= values.max() <= most:
                raise ValueError(f'"{key}" must be from {least:,.0f} to {most:,.0f}')
        for layer in layers:
            layer.check(rows)


def _check_packed(population: SavedPopulation) -> None:
    schema, rows = population.schema, population.rows
    if not any(place.kind.form for place in schema.places()):
        return
    held: list[tuple[Mapping[str, Place], Any]] = [(schema.fields, slice(None))]
    for layer in schema.layers:
        held.append((layer.values, slice(None)))
        for group in layer.groups(rows):
            held += [(places, group.rows) for places in layer.values_in(group).values()]
    for places, chosen in held:
        for place in (place for place in places.values() if place.kind.form):
            place.kind.check(place.column(rows)[chosen])


def _ranges(schema: Schema) -> Iterator[tuple[str, float, float]]:
    yield "time_scale", 0, MAX_TIME_SCALE
    for key in schema.runtime:
        if key.startswith("lease ") and (limits := _LEASE_RANGES.get(key.rpartition(".")[2])):
            yield key, *limits


class _LayerCheck:
    """Its tables are by state, and end with an entry for NO_STATE."""

    def __init__(self, layer: LayerSchema, flags: Place) -> None:
        self._layer, self._flags = layer, flags
        parents = [state.parent for state in layer.states]
        self._most_entering = np.zeros(len(parents) + 1, np.int32)
        for index, parent in enumerate(parents):
            self._most_entering[index] = self._most_entering[parent] + 1
        # Below any value: a machine rests only in leaves.
        if layer.kind == "machine":
            self._most_entering[[parent for parent in parents if parent != ROOT]] = -1
        self._parents = np.array([*parents, ROOT])
        keys = {f"last {state.id}": index for index, state in enumerate(layer.states)}
        self._remembering = {key: keys[key] for key in layer.values if key.startswith("last ")}

    def check(self, rows: NDArray[np.uint8]) -> None:
        layer = self._layer
        if layer.chart:
            check_chart(layer, rows, self._flags.column(rows) & STOPPED != 0)
            return
        states = self._states("state", rows)
        entering = np.ascontiguousarray(layer.values["entering"].column(rows))
        is_wrong = (entering < 0) | (entering > self._most_entering.take(states))
        if layer.kind == "machine" and states.min() == NO_STATE:
            is_wrong |= (states == NO_STATE) & (self._flags.column(rows) & STOPPED == 0)
        if is_wrong.any():
            raise ValueError(f'layer {layer.name} cannot have this "state" and "entering"')
        if "paused" in layer.values:
            self._check_paused(rows, states)
        for key, parent in self._remembering.items():
            last = self._states(key, rows)
            if not ((self._parents.take(last) == parent) | (last == NO_STATE)).all():
                raise ValueError(f'"{key}" of layer {layer.name} is not a child of that state')

    def _check_paused(self, rows: NDArray[np.uint8], states: NDArray[np.integer]) -> None:
        """Whether the graph could have paused these states is left to the migration."""
        leaves = self._states("paused", rows)
        entering = self._layer.values["paused entering"].column(rows)
        is_wrong = (entering < 0) | (entering > self._most_entering.take(leaves))
        is_wrong |= (np.column_stack([states, leaves[:, :-1]]) == NO_STATE) & (leaves != NO_STATE)
        if is_wrong.any():
            raise ValueError(f'layer {self._layer.name} cannot have this "paused"')

    def _states(self, key: str, rows: NDArray[np.uint8]) -> NDArray[np.integer]:
        states = np.ascontiguousarray(self._layer.values[key].column(rows))
        if states.min() < NO_STATE or states.max() >= len(self._layer.states):
            raise ValueError(f"layer {self._layer.name} has no such state")
        return states
