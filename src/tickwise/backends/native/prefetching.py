"""Asks memory early for the neighbours of the rows that come next. It changes no result.

Rows run in order of id, so their searches jump about in a table that may be far larger than the
cache. This guesses that a later actor will search around itself as the last one did.
"""

from typing import Any

from tickwise.backends.native.hints import fetch_to_read
from tickwise.codegen.neighbours import cells_of, run_of, window_of

_MOST_RUNS, _MOST_BYTES = 16, 1024


def fetch_cells(others: Any, x: float, y: float, z: float) -> None:
    """Ask for the part of the grid that a search like the last would read from this point."""
    window = window_of(others, x, y, z, others.last_reach)
    for run in range(min(window[6], _MOST_RUNS)):
        start, _ = cells_of(others, window, run)
        fetch_to_read(others.starts, 4 * start, 1)


def fetch_records(others: Any, x: float, y: float, z: float) -> None:
    """The same for the records, once the cells have come."""
    window, size = window_of(others, x, y, z, others.last_reach), 8 * others.width
    for run in range(min(window[6], _MOST_RUNS)):
        start, stop = run_of(others, window, run)
        fetch_to_read(others.words, start * size, min((stop - start + 1) * size, _MOST_BYTES))
