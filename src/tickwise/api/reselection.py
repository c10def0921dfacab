"""Notices a tree that leaves its path and selects the same one again on every tick."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tickwise.api.handles import PopulationEntry
from tickwise.codegen.library import stands_still
from tickwise.data.diagnostics import printable
from tickwise.sim.executor import Executor
from tickwise.storage.snapshot import locate

# It looks at this many rows of a tree, this seldom, so that it costs next to nothing.
_WINDOW = 1024
_INTERVAL = 128
# How many ticks in a row it takes to be more than a held button.
_STREAK = 30


class ReselectionWarning(RuntimeWarning):
    """A tree starts the same path afresh on every tick, so its tasks never get anywhere."""


class _Suspects(NamedTuple):
    """Actors whose deepest states, `leaves`, have just been selected."""

    executor: Executor
    layer: int
    ids: Any
    leaves: Any


class Reselections:
    def __init__(self, populations: Mapping[str, PopulationEntry]) -> None:
        self._populations = populations
        # For each population, the trees that have not been reported.
        self._trees: WeakKeyDictionary[Executor, list[int]] = WeakKeyDictionary()
        self._suspects: list[_Suspects] = []
        self._streak = self._rounds = 0

    def look(self) -> int:
        """Call this after a tick. It returns how many more should pass before the next call."""
        if self._suspects:
            self._suspects = [left for each in self._suspects for left in self._narrowed(each)]
            self._streak += 1
        else:
            self._suspects, self._streak = list(self._found()), 1
            self._rounds += 1
        if self._streak == _STREAK:
            guilty, self._suspects = self._suspects, []
            for suspects in guilty:
                self._report(suspects)
        return 1 if self._suspects else _INTERVAL

    def _found(self) -> Iterator[_Suspects]:
        for executor in (entry.executor for entry in self._populations.values()):
            if executor not in self._trees:
                layers = executor.layout.tables.layers
                self._trees[executor] = [each.index for each in layers if each.kind == "tree"]
            if self._trees[executor] and (count := len(executor.store.header.ids)):
                start = self._rounds % -(-count // _WINDOW) * _WINDOW
                rows = np.arange(start, min(count, start + _WINDOW))
                for layer in self._trees[executor]:
                    yield from self._just_selected(executor, layer, rows)

    def _narrowed(self, known: _Suspects) -> Iterator[_Suspects]:
        executor = known.executor
        if self._populations[executor.name].executor is executor:
            rows, is_there = locate(executor.store.header.ids, known.ids)
            yield from self._just_selected(
                executor, known.layer, rows[is_there], known.leaves[is_there]
            )

    def _just_selected(
        self, executor: Executor, layer: int, rows: Any, same_as: Any = None
    ) -> Iterator[_Suspects]:
        store, layout = executor.store, executor.layout
        leaves = store.column(layout.layers[layer].state)[rows]
        is_fresh = layout.layers[layer].leaf_timers(store.rows[rows]) == 0
        if not is_fresh.any() or store.header.time_scale == 0:
            return
        is_fresh &= (leaves >= 0) & (store.column(layout.time_scale)[rows] > 0)
        is_fresh &= ~stands_still(store.column(layout.flags)[rows] | executor.held)
        if same_as is not None:
            is_fresh &= leaves == same_as
        if is_fresh.any():
            yield _Suspects(executor, layer, store.header.ids[rows[is_fresh]], leaves[is_fresh])

    def _report(self, suspects: _Suspects) -> None:
        executor, layer = suspects.executor, suspects.layer
        actor = self._populations[executor.name].actor(int(suspects.ids[0]))
        seen = actor.trace().layers[layer]
        if seen.switch is None:
            # A tick that rounds to no time at all leaves timers at 0 too.
            return
        rows = executor.layout.tables.layers[layer].transitions
        if any(row.implied and row.id == seen.switch.transition for row in rows):
            # `repeat` and `retry` ask for just this.
            return
        self._trees[executor].remove(layer)
        way_out = (
            'write "from: any", which skips an active target, or fire it "on" a signal'
            if seen.switch.transition
            else 'give it a transition "on: succeeded" or "failed", or a task that takes time'
        )
        message = (
            f"{actor} has left {seen.after} and selected it again on each of the last {_STREAK} "
            f"ticks, in layer {seen.name}: {seen.switch.cause}. To let it run, {way_out}."
        )
        warnings.warn(printable(message), ReselectionWarning, stacklevel=6)
