"""The stretches of a track in which a state was active, or a task ran."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import LayerTable, StateRow
from tickwise.inspect.calls import result_name
from tickwise.inspect.track import Track
from tickwise.layout.layer import NO_STATE, LayerLayout, owner_names

_ABSENT = -2


class StateSpan(NamedTuple):
    """`leaf` was the deepest state, or -1, after each tick from `start` to before `stop`."""

    start: int
    stop: int
    leaf: int


class TaskSpan(NamedTuple):
    """One run of a task, which is at least a tick long. `end` is None while it is "running".

    It "succeeded", "failed" or was "aborted" in tick `end`. It has only "ended" if its state
    exited then, and the track has not yet run that tick again to see how.
    """

    start: int
    stop: int
    result: str
    end: int | None


def state_spans(track: Track, table: LayerTable, region: int = 0) -> list[StateSpan]:
    """Only a chart has more than one region. Each ends at a leaf or at a parallel state."""
    layer = track.layout.layers[table.index]
    leaves = _leaves(track, layer, region)
    cuts = leaves[1:] != leaves[:-1]
    for leaf in set(leaves.tolist()) - {NO_STATE, _ABSENT}:
        cuts |= (leaves[1:] == leaf) & _restarts(track, layer, leaf)
    return [
        StateSpan(track.first + start, track.first + stop, int(leaves[start]))
        for start, stop in _runs(cuts)
        if leaves[start] != _ABSENT
    ]


def task_spans(track: Track, table: LayerTable) -> Iterator[tuple[int, str, list[TaskSpan]]]:
    """The state's index, the name and the runs of each task that was entered."""
    if table.kind != "tree":
        return
    layer, states = track.layout.layers[table.index], table.states
    leaves, waiting = _leaves(track, layer), track.committed[layer.entering.name].astype(int)
    seen = set(leaves.tolist()) - {NO_STATE, _ABSENT}
    if layer.paused:
        seen |= set(track.committed[layer.paused.name][track.present].ravel().tolist()) - {NO_STATE}
    exits: dict[int, dict[int, Any]] = {}
    for place, step in enumerate(track.steps):
        for (number, index), row in step.transients.exits.items() if step.transients else ():
            if place and number == table.index:
                exits.setdefault(index, {})[place] = row
    for index in sorted(set(exits).union(*(states[leaf].chain for leaf in seen))):
        if (state := states[index]).tasks:
            below = [leaf for leaf in seen if index in states[leaf].chain]
            is_entered = np.isin(leaves, below) & ((waiting == 0) | (state.depth < waiting - 1))
            if layer.paused:
                is_paused = np.isin(track.committed[layer.paused.name], below).any(axis=1)
                is_entered |= is_paused & track.present
            for name in owner_names(state.uses)[-len(state.tasks) :]:
                runs = _task_runs(track, layer, state, name, is_entered, exits.get(index, {}))
                yield index, name, sorted(runs, key=lambda span: span.start)


def _task_runs(
    track: Track,
    layer: LayerLayout,
    state: StateRow,
    name: str,
    is_entered: NDArray[np.bool_],
    exits: dict[int, Any],
) -> Iterator[TaskSpan]:
    """`exits` has the row as the state exited, by the place of that tick in the track."""
    cell = layer.cell(state.index, f"task {name}")
    assert cell
    first, codes = track.first, track.committed[cell.name]

    def span(start: int, end: int, code: int, otherwise: str = "aborted") -> TaskSpan:
        result = result_name(code) if code else otherwise
        return TaskSpan(first + start, first + max(end, start + 1), result, first + end)

    cuts = (is_entered[1:] != is_entered[:-1]) | _restarts(track, layer, state.index)
    cuts[[place - 1 for place in exits]] = True
    for start, stop in _runs(cuts):
        if not is_entered[start] or (start == 0 and codes[0]):
            continue
        if len(done := start + np.flatnonzero(codes[start:stop])):
            yield span(start, int(done[0]), codes[done[0]])
        elif stop == len(codes):
            yield TaskSpan(first + start, first + stop, "running", None)
        elif stop in exits:
            yield span(start, stop, exits[stop][cell.name])
        else:
            step = track.steps[stop]
            yield span(start, stop, 0, "ended" if step.is_pending(False) else "aborted")
    for place, row in exits.items():
        if not is_entered[place - 1]:
            yield span(place, place, row[cell.name])


def _leaves(track: Track, layer: LayerLayout, region: int = 0) -> NDArray[Any]:
    ends = track.committed[layer.regions[region].state.name]
    return np.where(track.present, ends.astype(int), _ABSENT)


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
