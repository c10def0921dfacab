"""Notices a tree that leaves its path and selects the same one again on every tick."""

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tickwise.codegen.library import stands_still
from tickwise.data.diagnostics import printable
from tickwise.layout.cells import WORD
from tickwise.runtime.crowd import Crowd
from tickwise.timeline.snapshot import locate

if TYPE_CHECKING:
    from tickwise.runtime.desk import Desk

# It looks at this many rows of a tree, this seldom, so that it costs next to nothing.
_WINDOW = 1024
_INTERVAL = 128
# How many ticks in a row it takes to be more than a held button.
_STREAK = 30


class ReselectionWarning(RuntimeWarning):
    """A tree starts the same path afresh on every tick, so its tasks never get anywhere."""


class _Suspects(NamedTuple):
    """Actors whose deepest states, `leaves`, have just been selected."""

    crowd: Crowd
    layer: int
    ids: Any
    leaves: Any


class Reselections:
    def __init__(self, desk: "Desk") -> None:
        self._desk = desk
        # For each tree that has not been reported, the word of a row that times each state.
        self._timers: WeakKeyDictionary[Crowd, dict[int, Any]] = WeakKeyDictionary()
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
        for crowd in self._desk.simulation.crowds.values():
            if crowd not in self._timers:
                self._timers[crowd] = _timers_of(crowd)
            if self._timers[crowd] and (count := len(crowd.roster.standing.ids)):
                start = self._rounds % -(-count // _WINDOW) * _WINDOW
                rows = np.arange(start, min(count, start + _WINDOW))
                for layer in self._timers[crowd]:
                    yield from self._just_selected(crowd, layer, rows)

    def _narrowed(self, known: _Suspects) -> Iterator[_Suspects]:
        crowd = known.crowd
        if self._desk.simulation.crowds[crowd.name] is crowd:
            rows, is_there = locate(crowd.roster.standing.ids, known.ids)
            yield from self._just_selected(
                crowd, known.layer, rows[is_there], known.leaves[is_there]
            )

    def _just_selected(
        self, crowd: Crowd, layer: int, rows: Any, same_as: Any = None
    ) -> Iterator[_Suspects]:
        roster, layout = crowd.roster, crowd.layout
        leaves = roster.column(layout.layers[layer].state)[rows]
        is_fresh = roster.rows.view(np.int64)[rows, self._timers[crowd][layer][leaves]] == 0
        if not is_fresh.any() or roster.standing.time_scale == 0:
            return
        is_fresh &= (leaves >= 0) & (roster.column(layout.time_scale)[rows] > 0)
        is_fresh &= ~stands_still(roster.column(layout.flags)[rows] | crowd.held)
        if same_as is not None:
            is_fresh &= leaves == same_as
        if is_fresh.any():
            yield _Suspects(crowd, layer, roster.standing.ids[rows[is_fresh]], leaves[is_fresh])

    def _report(self, suspects: _Suspects) -> None:
        crowd, layer = suspects.crowd, suspects.layer
        actor = self._desk.populations[crowd.name]._actor(int(suspects.ids[0]))
        seen = actor.trace().layers[layer]
        if seen.switch is None:
            # A tick that rounds to no time at all leaves timers at 0 too.
            return
        del self._timers[crowd][layer]
        way_out = (
            'write "from: any", which skips an active target, or fire it "on" a signal'
            if seen.switch.transition
            else 'give it a transition "on: succeeded" or "failed", or a task that takes time'
        )
        message = (
            f"{actor} has left {seen.after} and selected it again on each of the last {_STREAK} "
            f"ticks, in layer {seen.name}: {seen.switch.cause}. To let it run, {way_out}."
        )
        warnings.warn(printable(message), ReselectionWarning, stacklevel=5)


def _timers_of(crowd: Crowd) -> dict[int, Any]:
    return {
        layer.table.index: np.array(
            [
                layer.locals[state.index]["seconds"].cell.offset // WORD
                for state in layer.table.states
            ]
        )
        for layer in crowd.layout.layers
        if layer.table.kind == "tree"
    }
