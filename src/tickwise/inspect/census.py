"""A population after one tick: which state each actor is in, and which have faulted."""

import numpy as np
from numpy.typing import NDArray

from tickwise.inspect.past import Past
from tickwise.inspect.references import ActorRef
from tickwise.storage.history import state_after
from tickwise.storage.snapshot import PopulationSnapshot


class Census:
    """It copies what it needs, so any thread may read it. Arrays are in the order of `ids`."""

    def __init__(self, past: Past, tick: int) -> None:
        population = _population_after(past, tick)
        self.tables = past.layout.tables
        self.ids, self.faults = population.header.ids, population.header.faults
        # For each layer and each of its regions, the index of each actor's deepest state, or -1.
        self.ends = [
            np.array([population.records[region.state.name] for region in layer.regions])
            for layer in past.layout.layers
        ]
        # The game's own dictionary, which may change: look up in it, or copy it.
        self._keys = past.simulation.directory.keys

    def ref(self, actor: int) -> ActorRef:
        return ActorRef.of(actor, self._keys.get(actor))

    def leaves(self, place: int) -> list[list[int]]:
        """For each layer, the deepest active states of the actor at this place in `ids`."""
        return [
            [end for end in ends[:, place].tolist() if end >= 0 and not layer.states[end].parallel]
            for layer, ends in zip(self.tables.layers, self.ends, strict=True)
        ]

    def counts(self) -> list[list[int]]:
        """For each layer and state, how many actors have it as the deepest of a region."""
        return [
            np.bincount(ends[ends >= 0], minlength=len(layer.states)).tolist()
            for layer, ends in zip(self.tables.layers, self.ends, strict=True)
        ]

    def is_named(self, text: str) -> NDArray[np.bool_]:
        """Whether `text` is part of each actor's key, in any case, or is its id."""
        text = text.casefold()
        named = [actor for actor, key in self._keys.copy().items() if text in str(key).casefold()]
        number = text.removeprefix("#")
        is_id = number.isdecimal() and len(number) < 19
        return np.isin(self.ids, [*named, int(number)] if is_id else named)

    def is_in(self, state_id: object) -> NDArray[np.bool_]:
        for layer, ends in zip(self.tables.layers, self.ends, strict=True):
            for state in layer.states:
                if state.id == state_id:
                    below = [other.index for other in layer.states if state.index in other.chain]
                    return np.asarray(np.isin(ends, below).any(axis=0))
        return np.zeros(len(self.ids), np.bool_)


def _population_after(past: Past, tick: int) -> PopulationSnapshot:
    """Its states and faults are the committed ones. Its input may be the next tick's."""
    during, following = past.frame(tick), past.frame(tick + 1)
    if during and following and following.header.ids is following.previous.ids:
        states = {
            None,
            *(each.state.name for layer in past.layout.layers for each in layer.regions),
        }
        if not any(undo.cell in states for undo in following.undo):
            rows = following.rows[: len(following.previous.ids)]
            return PopulationSnapshot(past.layout, following.previous, rows)
    return state_after(past.layout, during, following)
