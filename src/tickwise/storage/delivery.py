"""Finds with NumPy which of a population's actors get which letters, whatever the mail is."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.worker import Limits
from tickwise.codegen.library import stands_still
from tickwise.compiler.charts.triggers import known_as
from tickwise.layout.messages import KIND, SENDER, TARGET, TO_EVERYONE
from tickwise.layout.row import FAULTED, STOPPED, Layout
from tickwise.storage.mail import NO_MAIL, Mail
from tickwise.storage.snapshot import locate


class Addressed(NamedTuple):
    """Each of `letters` goes to its like in `rows`, which rise. `held` waits for the suspended."""

    letters: NDArray[np.intp]
    rows: NDArray[np.intp]
    held: Mail
    dropped: int


def kinds_in(layout: Layout, names: Sequence[str]) -> NDArray[np.int64]:
    """The kind as which a graph receives each of these events, or -1."""
    received = layout.messages.kinds
    return np.array([received.get(known_as(name, received) or "", -1) for name in names], np.int64)


def address(
    mail: Mail, kinds: Any, limits: Limits, ids: NDArray[np.int64], flags: NDArray[np.uint8]
) -> Addressed:
    """`kinds` is from `kinds_in`. Too many reliable events are left to the step."""
    wanted = np.flatnonzero(kinds[mail.table[:, KIND]] >= 0)
    is_lossy = np.array([event.lossy for event in mail.events])[mail.table[:, KIND]]
    most = limits.inbox + limits.outbox + 1
    letters, rows, dropped = _address(mail, wanted, is_lossy, ids, flags, most)
    held = NO_MAIL
    if (is_still := stands_still(flags[rows])).any():
        waits = is_still & (flags[rows] & (FAULTED | STOPPED) == 0) & ~is_lossy[letters]
        # One more than fits is enough to fault the actor when it resumes.
        waits &= _place_in_row(rows, waits) <= limits.inbox
        held = mail.where(letters[waits])
        held.table[:, TARGET] = ids[rows[waits]]
        dropped += int(is_still.sum() - waits.sum())
        letters, rows = letters[~is_still], rows[~is_still]
    if (rows[limits.inbox :] == rows[: max(len(rows) - limits.inbox, 0)]).any():
        lossy = is_lossy[letters]
        reliable = rows[~lossy]
        room = limits.inbox - (reliable.searchsorted(rows, "right") - reliable.searchsorted(rows))
        fits = ~lossy | (_place_in_row(rows, lossy) < room)
        dropped += int((~fits).sum())
        letters, rows = letters[fits], rows[fits]
    return Addressed(letters, rows, held, dropped)


def without_broadcasts(table: NDArray[np.int64], ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """For a little mail and a few actors: each broadcast as a letter to all but its sender."""
    actors, letters = ids.tolist(), []
    for letter in table.tolist():
        if letter[TARGET] == TO_EVERYONE:
            others = (actor for actor in actors if actor != letter[SENDER])
            letters += [[*letter[:TARGET], actor, *letter[TARGET + 1 :]] for actor in others]
        else:
            letters.append(letter)
    return np.array(letters, np.int64).reshape(-1, table.shape[1])


def rows_by_offset(ids: NDArray[np.int64], wanted: int) -> NDArray[np.int32] | None:
    """For each id less the first, its row or -1, if that pays for finding `wanted` rows."""
    first, span = int(ids[0]), int(ids[-1] - ids[0]) + 1
    if span == len(ids) or span > 8 * wanted:
        return None
    by_offset = np.full(span, -1, np.int32)
    by_offset[ids - first] = np.arange(len(ids))
    return by_offset


def withdraw(mail: Mail, ends: Mapping[int, int]) -> Mail:
    """Leave out what is for or from each of these actors, among the first so many messages."""
    actors, stops = np.array(sorted(ends.items())).T
    stays = np.ones(len(mail), np.bool_)
    for party in (TARGET, SENDER):
        places, is_there = locate(actors, mail.table[:, party])
        stays &= ~is_there | (np.arange(len(mail)) >= stops[places])
    return mail.where(stays) if stays.any() else NO_MAIL


def _address(
    mail: Mail,
    wanted: NDArray[np.intp],
    is_lossy: NDArray[Any],
    ids: NDArray[np.int64],
    flags: NDArray[np.uint8],
    most: int,
) -> tuple[NDArray[np.intp], NDArray[np.intp], int]:
    """Pairs of a letter and the row that gets it, by row and then in order, and a count of loss.

    Only `most` broadcasts of either reliability are copied out. That is enough to overfill an
    inbox, even that of an actor which sent as many of them as it could.
    """
    targets = mail.table[wanted, TARGET]
    rows, is_here = _rows_of(ids, targets)
    letters, rows, dropped = wanted[is_here], rows[is_here], 0
    broadcasts = wanted[targets == TO_EVERYONE]
    if not len(broadcasts):
        order = np.argsort(rows, kind="stable")
        return letters[order], rows[order], 0
    lossy, reliable = broadcasts[is_lossy[broadcasts]], broadcasts[~is_lossy[broadcasts]]
    for cut, losers in ((lossy[most:], ids), (reliable[most:], ids[stands_still(flags)])):
        if len(cut) and len(losers):
            dropped += len(cut) * len(losers)
            dropped -= int(locate(losers, mail.table[cut, SENDER])[1].sum())
    kept = np.sort(np.concatenate([lossy[:most], reliable[:most]]))
    all_letters, all_rows = np.tile(kept, len(ids)), np.repeat(np.arange(len(ids)), len(kept))
    is_other = mail.table[all_letters, SENDER] != ids[all_rows]
    letters = np.concatenate([letters, all_letters[is_other]])
    rows = np.concatenate([rows, all_rows[is_other]])
    order = np.argsort(rows * len(mail) + letters, kind="stable")
    return letters[order], rows[order], dropped


def _rows_of(ids: NDArray[np.int64], targets: NDArray[np.int64]) -> tuple[Any, Any]:
    """As `locate`, but in constant time for each target while ids are close together."""
    first, span = int(ids[0]), int(ids[-1] - ids[0]) + 1
    by_offset = rows_by_offset(ids, len(targets))
    if by_offset is None and span != len(ids):
        return locate(ids, targets)
    offsets = targets - first
    is_inside = (offsets >= 0) & (offsets < span)
    if by_offset is None:
        return offsets, is_inside
    rows = by_offset[np.where(is_inside, offsets, 0)]
    return rows, is_inside & (rows >= 0)


def _place_in_row(rows: NDArray[np.intp], counted: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each letter, how many counted ones come before it in its row. `rows` are sorted."""
    before: NDArray[np.int64] = np.cumsum(counted) - counted
    place: NDArray[np.int64] = before - before[rows.searchsorted(rows)]
    return place
