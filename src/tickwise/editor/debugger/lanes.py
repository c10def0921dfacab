"""The timeline: a lane for each layer and each task, and the series of plotted fields."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role, StateRow
from tickwise.editor.debugger.tracks import Track, fed_fields, raised_fields
from tickwise.editor.view import Json
from tickwise.inspect.calls import result_name
from tickwise.layout.layer import NO_STATE, LayerLayout, owner_names
from tickwise.layout.row import Layout

_ABSENT = -2


def timeline_view(track: Track, plotted: Iterable[str]) -> Json:
    """A span is `[first tick, the tick after its last, ...]`, by what those ticks committed."""
    layers: list[Json] = []
    tasks: list[Json] = []
    for layer in track.layout.layers:
        leaves = np.where(track.present, track.committed[layer.state.name].astype(int), _ABSENT)
        layers.append({"id": layer.table.id, "spans": _state_spans(track, layer, leaves)})
        tasks += _task_lanes(track, layer, leaves)
    known = plottable(track.layout)
    return {
        "first": track.first,
        "last": track.last,
        "layers": layers,
        "tasks": tasks,
        "faults": [tick for tick in track.faults if tick >= track.first],
        "series": {name: _series(track, *known[name]) for name in plotted if name in known},
    }


def plottable(layout: Layout) -> dict[str, tuple[str, int | None]]:
    """The field and the element behind each name that can be plotted, such as "at[1]"."""
    names: dict[str, tuple[str, int | None]] = {}
    raised = raised_fields(layout)
    for name, variable in layout.variables.items():
        if name in raised:
            continue
        if variable.type.length is None:
            names[name] = (name, None)
        else:
            names |= {f"{name}[{n}]": (name, n) for n in range(min(variable.type.length, 4))}
    return names


def _series(track: Track, name: str, element: int | None) -> list[float | None]:
    is_signal = track.layout.variables[name].role is Role.SIGNAL
    column = (track.began if is_signal else track.committed)[track.layout.cells[name].name]
    is_known = track.present
    if name in fed_fields(track.layout):
        column, is_known = column.copy(), is_known.copy()
        for place, step in enumerate(track.steps):
            if step.inside is None:
                is_known[place] &= not step.has_mail
            elif name in step.inside.fed:
                column[place] = step.inside.fed[name]
    values = np.where(is_known, column if element is None else column[:, element], np.nan)
    return [value if math.isfinite(value) else None for value in values.tolist()]


def _state_spans(track: Track, layer: LayerLayout, leaves: NDArray[Any]) -> list[list[int]]:
    cuts = leaves[1:] != leaves[:-1]
    for leaf in set(leaves.tolist()) - {NO_STATE, _ABSENT}:
        cuts |= (leaves[1:] == leaf) & _restarts(track, layer, leaf)
    return [
        [track.first + start, track.first + stop, int(leaves[start])]
        for start, stop in _runs(cuts)
        if leaves[start] != _ABSENT
    ]


def _task_lanes(track: Track, layer: LayerLayout, leaves: NDArray[Any]) -> Iterator[Json]:
    if layer.table.kind != "tree":
        return
    states, seen = layer.table.states, set(leaves.tolist()) - {NO_STATE, _ABSENT}
    waiting = track.committed[layer.entering.name].astype(int)
    exits = {key for inside in track.insides for key in inside.exits}
    left = {state.index for state in states if (layer.table.index, state.index) in exits}
    for index in sorted(left.union(*(states[leaf].chain for leaf in seen))):
        if (state := states[index]).tasks:
            below = [leaf for leaf in seen if index in states[leaf].chain]
            is_entered = np.isin(leaves, below) & ((waiting == 0) | (state.depth < waiting - 1))
            yield from _lanes_of_state(track, layer, state, is_entered)


def _lanes_of_state(
    track: Track, layer: LayerLayout, state: StateRow, is_entered: NDArray[np.bool_]
) -> Iterator[Json]:
    cuts = (is_entered[1:] != is_entered[:-1]) | _restarts(track, layer, state.index)
    key = (layer.table.index, state.index)
    # The ticks that both entered and left it, with the row as it exited.
    brief = {
        place: inside.exits[key]
        for place, inside in enumerate(track.insides)
        if place and key in inside.exits and not is_entered[place - 1 : place + 1].any()
    }
    for name in owner_names(state.uses)[-len(state.tasks) :]:
        cell = layer.cell(state.index, f"task {name}")
        assert cell
        codes = track.committed[cell.name]
        spans = [
            [track.first + start, track.first + stop, result_name(codes[start])]
            for start, stop in _runs(cuts | (codes[1:] != codes[:-1]))
            if is_entered[start]
        ]
        spans += [
            [track.first + place, track.first + place + 1, result_name(row[cell.name])]
            for place, row in brief.items()
        ]
        spans.sort()
        yield {"layer": layer.table.id, "state": state.index, "name": name, "spans": spans}


def _restarts(track: Track, layer: LayerLayout, state: int) -> NDArray[np.bool_]:
    """For each tick but the first, whether it set the state's clock back, as a self-loop does."""
    timer = layer.cell(state, "seconds")
    if timer is None:
        return np.zeros(len(track.steps) - 1, np.bool_)
    times = track.committed[timer.name]
    fell: NDArray[np.bool_] = times[1:] < times[:-1]
    return fell


def _runs(cuts: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    starts = [0, *(np.flatnonzero(cuts) + 1).tolist()]
    return zip(starts, [*starts[1:], len(cuts) + 1], strict=True)
