"""A population after one tick: how many are in each state, and which actors fit a search."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.editor.view import Json
from tickwise.inspect.past import Past
from tickwise.layout.row import Layout
from tickwise.storage.history import state_after
from tickwise.storage.inputs import Key
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot

_MOST_LISTED = 40


class Search(NamedTuple):
    """`text` is part of a key, or an id. `state` is a state's id."""

    text: str = ""
    state: str | None = None
    faulted: bool = False


class Census(NamedTuple):
    """`leaves` is a copy of each layer's column of states, so any thread may read it."""

    layout: Layout
    header: PopulationHeader
    leaves: list[NDArray[Any]]
    # The game's own dictionary, which may change: look up in it, or copy it.
    keys: dict[int, Key]


def census_after(past: Past, tick: int) -> Census:
    executor = _population_after(past, tick)
    records = executor.records
    leaves = [records[layer.state.name].copy() for layer in past.layout.layers]
    return Census(past.layout, executor.header, leaves, past.simulation.directory.keys)


def census_view(census: Census, search: Search) -> Json:
    layout, header, leaves, keys = census
    ids, faults = header.ids, header.faults
    found = np.flatnonzero(_fitting(census, search)) if any(search) else range(len(ids))
    listed = found[:_MOST_LISTED]
    return {
        "size": len(ids),
        "faulted": len(faults),
        "counts": [
            np.bincount(column[column >= 0], minlength=len(layer.table.states)).tolist()
            for layer, column in zip(layout.layers, leaves, strict=True)
        ],
        "found": len(found),
        "actors": [
            {"id": actor, "name": name_of(actor, keys), "leaves": own, "faulted": actor in faults}
            for actor, *own in zip(*(each[listed].tolist() for each in (ids, *leaves)), strict=True)
        ],
    }


def name_of(actor: int, keys: dict[int, Key]) -> str:
    key = keys.get(actor)
    return f"#{actor}" if key is None else str(key)


def _population_after(past: Past, tick: int) -> PopulationSnapshot:
    """Its states and faults are the committed ones. Its input may be the next tick's."""
    during, following = past.frame(tick), past.frame(tick + 1)
    if during and following and following.header.ids is following.previous.ids:
        states = {None, *(layer.state.name for layer in past.layout.layers)}
        if not any(undo.cell in states for undo in following.undo):
            rows = following.rows[: len(following.previous.ids)]
            return PopulationSnapshot(past.layout, following.previous, rows)
    return state_after(past.layout, during, following)


def _fitting(census: Census, search: Search) -> NDArray[np.bool_]:
    ids = census.header.ids
    fits = np.ones(len(ids), np.bool_)
    if text := search.text.strip().casefold():
        named = [actor for actor, key in census.keys.copy().items() if text in str(key).casefold()]
        number = text.removeprefix("#")
        is_id = number.isdecimal() and len(number) < 19
        fits &= np.isin(ids, [*named, int(number)] if is_id else named)
    if search.faulted:
        fits &= np.isin(ids, list(census.header.faults))
    if search.state:
        fits &= _inside(census, search.state)
    return fits


def _inside(census: Census, state_id: str) -> NDArray[np.bool_]:
    for layer, leaves in zip(census.layout.layers, census.leaves, strict=True):
        states = layer.table.states
        for state in states:
            if state.id == state_id:
                below = [other.index for other in states if state.index in other.chain]
                return np.isin(leaves, below)
    return np.zeros(len(census.header.ids), np.bool_)
