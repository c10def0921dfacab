"""Tells which actors that logic spawns in a replayed tick are those that it spawned before."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role
from tickwise.sim.executor import Executor
from tickwise.sim.renumbering import NOBODY, Renumbering
from tickwise.storage.history import Turnover
from tickwise.storage.inputs import Spawn
from tickwise.storage.snapshot import locate


def rebirths(
    executor: Executor, old: Turnover, new: Turnover | None, ids: Renumbering
) -> Iterator[tuple[Spawn, Spawn | None]]:
    """Each run of `old`'s births, with the run that it now is, if any. Their values are intents.

    An actor is the same if it is the same parent's nth spawn into this population in the tick.
    """
    count = len(old.born)
    places, now = np.zeros(count, np.intp), np.zeros(count, np.int64)
    if new and len(new.born) and count:
        parents = ids.ids(old.parents)
        order = np.argsort(new.parents, kind="stable")
        first, _ = locate(new.parents[order], parents)
        wanted = first + _ordinals(old.parents)
        places = order[np.minimum(wanted, len(order) - 1)]
        is_reborn = (wanted < len(order)) & (new.parents[places] == parents)
        now = np.where(is_reborn, new.born[places], NOBODY)
    goes_on = (
        (np.diff(old.born) == 1)
        & (np.diff(now) == (now[1:] != NOBODY))
        & (np.diff(now == NOBODY) == 0)
    )
    starts = [0, *(np.flatnonzero(~goes_on) + 1).tolist()] if count else []
    for start, stop in zip(starts, [*starts[1:], count], strict=False):
        before = _as_spawn(executor, old, start, stop - start)
        is_there = new and now[start] != NOBODY
        yield (
            before,
            _as_spawn(executor, new, places[start], stop - start) if new and is_there else None,
        )


def _ordinals(parents: NDArray[np.int64]) -> NDArray[np.intp]:
    """How many earlier births each one's parent had. A parent's births stand together."""
    places = np.arange(len(parents))
    return places - np.maximum.accumulate(np.where(np.diff(parents, prepend=NOBODY), places, 0))


def _as_spawn(executor: Executor, turnover: Turnover, start: int, count: int) -> Spawn:
    layout = executor.layout
    values = {
        name: layout.records(turnover.first_rows[start : start + count])[cell.name]
        for name, cell in layout.named(Role.INTENT).items()
    }
    return Spawn(executor.name, int(turnover.born[start]), count, values)
