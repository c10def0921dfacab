"""Remembers recent compiles, so that an unchanged asset gives the very same graph."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from tickwise.catalog import Catalog
from tickwise.compiler.graph import Report
from tickwise.compiler.links import Lookup

MAX_ENTRIES = 64
# In characters of source. The newest entry is kept whatever its size.
MAX_TEXT = 8_000_000


class Entry(NamedTuple):
    report: Report
    # Held so that the ids in its key cannot pass to other objects.
    catalog: Catalog
    size: int
    lookups: tuple[Lookup, ...] = ()


class Cache:
    """Bounded, and safe across threads. It lasts for one process, and so for one compiler."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()
        self._lock = threading.Lock()

    def report(self, content: Hashable, catalog: Catalog, compile_: Callable[[], Entry]) -> Report:
        """The report for `content`, which is all that the asset's own file contributes."""
        key = (content, _identity(catalog))
        with self._lock:
            known = self._entries.get(key)
        entry = known if known and all(each.is_current() for each in known.lookups) else compile_()
        with self._lock:
            # Of two threads that compiled the same thing, the first to finish wins.
            rival = self._entries.get(key)
            if rival and rival is not known and rival.lookups == entry.lookups:
                entry = rival
            self._entries[key] = entry
            self._entries.move_to_end(key)
            self._trim()
        return entry.report

    def _trim(self) -> None:
        entries = self._entries
        size = sum(entry.size for entry in entries.values())
        while len(entries) > MAX_ENTRIES or (size > MAX_TEXT and len(entries) > 1):
            size -= entries.popitem(last=False)[1].size


def _identity(catalog: Catalog) -> Hashable:
    """Equal code is not enough: a graph holds the very functions and classes that it was given."""
    targets = tuple(id(logic.target) for logic in catalog)
    return catalog.digest, targets, tuple(id(block.cls) for block in catalog.blocks)
