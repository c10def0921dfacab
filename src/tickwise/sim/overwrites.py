"""Notices when one event overwrites another in an intent that does not say that this is meant."""

from collections.abc import Iterator

import numpy as np

from tickwise.compiler.routes import REDUCE_HINT
from tickwise.layout.row import Layout
from tickwise.sim.mailbox import Mailbox


class OverwriteDetector:
    """Reports each intent of a population once. Losing a lossy event is no surprise."""

    def __init__(self, population: str, layout: Layout) -> None:
        self._population = population
        # By intent: the kinds of the events that feed it.
        self._kinds: dict[str, list[int]] = {}
        for route in layout.tables.routes:
            if layout.variables[route.target].keeps_last_by_default and not route.event.lossy:
                kind = layout.messages.received.index(route.event)
                self._kinds.setdefault(route.target, []).append(kind)

    def warnings(self, mailbox: Mailbox) -> Iterator[str]:
        for intent, kinds in list(self._kinds.items()):
            delivered, rows = mailbox.kinds_and_rows()
            rows = rows[np.isin(delivered, kinds)]
            if (rows[1:] == rows[:-1]).any():
                del self._kinds[intent]
                yield (
                    f'several events fed "{intent}" of an actor of {self._population} in one '
                    f"tick, and only the last counted: {REDUCE_HINT}"
                )
