"""Tells `on_spawn` and `on_despawn` of the actors that a jump in time brought and took."""

from copy import copy

import numpy as np

from tickwise.api.driver import LISTENING, Driver
from tickwise.api.handles import Departed
from tickwise.storage.snapshot import locate


class Arrivals:
    """Make one before the jump. Actors are followed by handle, since their ids may change."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._before = []
        directory = None
        for entry in driver.populations.values():
            if entry.listeners.follow_actors:
                directory = directory or copy(driver.simulation.directory)
                store = entry.executor.store
                store.compact()
                refs = list(map(entry.track, store.header.ids.tolist()))
                departed = Departed(store.header.ids, store.rows.copy(), directory)
                self._before.append((entry, refs, departed))

    def tell(self) -> None:
        """Those that left come first, so that the game can use their sprites again."""
        if not self._before:
            return
        driver, arrived = self._driver, []
        with driver.inside(LISTENING):
            for entry, refs, departed in self._before:
                entry.executor.store.compact()
                ids = entry.executor.store.header.ids
                rows, stayed = locate(ids, np.array([ref.id for ref in refs], np.int64))
                arrived.append((entry, np.delete(ids, rows[stayed])))
                entry.departed = departed
                try:
                    for place in np.flatnonzero(~stayed).tolist():
                        ref = refs[place]
                        ref.former = int(departed.ids[place])
                        driver.dispatcher.tell_one(entry, "despawn", entry.handle(ref))
                finally:
                    entry.departed = None
                    for ref in refs:
                        ref.former = 0
            for entry, ids in arrived:
                driver.dispatcher.tell_each(entry, "spawn", ids.tolist())
