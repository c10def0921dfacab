"""Has native code run the actors that search a large table by place. It changes no result.

In order of id, their searches would jump about in a table that is larger than the cache.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.runner import Runner
from tickwise.catalog.specs import BlockSpec
from tickwise.layout.others import searched_around
from tickwise.sim.others import OthersTable
from tickwise.storage.rows import RowStore

# A table of up to this many words stays in the cache anyway.
CACHED_WORDS = 1 << 17
# With more rows than this to a search, jumping about in the rows costs more than it saves.
_ROWS_PER_SEARCH = 4


class SearchOrder:
    """One population's. It guesses that a tick will search as much as the last one did."""

    def __init__(
        self, runner: Runner, store: RowStore, tables: Mapping[BlockSpec, OthersTable]
    ) -> None:
        self._runner, self._store = runner, store
        self._tables = [tables[block] for block in searched_around(store.layout)]

    def update(self) -> None:
        """Call it once the tables are filled for a tick."""
        self._runner.follow(self._order())

    def _order(self) -> NDArray[np.int32] | None:
        searches = sum(each.take_searches() for each in self._runner.natives)
        table = max(self._tables, key=lambda table: table.size)
        if table.size > CACHED_WORDS and 0 < len(self._store) <= searches * _ROWS_PER_SEARCH:
            return table.order_of(self._store.snapshot())
        return None
