"""Notices `for i in dead: population[i].despawn()`, in which each despawn shifts the next index."""

import warnings

from tickwise.data.diagnostics import printable
from tickwise.storage.rows import RowStore


class IndexLookups:
    """Follows `population[i]`. Asking for the population's length or ids starts afresh."""

    def __init__(self, store: RowStore) -> None:
        self._store = store
        # The last index and its actor, and the undo log, which each tick with a despawn replaces.
        self._last: tuple[int, int, object] | None = None
        self._shifted = 0

    def id_at(self, index: int) -> int:
        store, self._shifted = self._store, 0
        actor = store.id_at(index)
        if self._last:
            before, other, log = self._last
            if 0 <= before < index and log is store.undo and store.find(other) is None:
                self._shifted = actor
        self._last = index, actor, store.undo
        return actor

    def forget(self) -> None:
        self._last = None

    def warn_if_shifted(self, actor: int) -> None:
        if self._last and actor == self._shifted:
            message = (
                f"{self._store.name}[{self._last[0]}] is not the actor that it was before the last "
                "despawn, which moved every later actor up by one: use "
                "population.despawn(mask_or_ids), or look up all the actors before despawning any"
            )
            warnings.warn(printable(message), RuntimeWarning, stacklevel=3)
