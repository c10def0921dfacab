"""Sorts the mail in flight into one population's inbox."""

from collections.abc import Mapping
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


class Delivery(NamedTuple):
    """Row `i` reads `inbox[starts[i]:starts[i + 1]]`. `held` waits for suspended actors."""

    inbox: NDArray[np.int64]
    starts: NDArray[np.int64]
    held: Mail
    dropped: int

    def of_kind(self, kind: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """`inbox` and `starts` as they would be with only one kind of event."""
        places = np.flatnonzero(self.inbox[:, KIND] == kind)
        if len(places) == len(self.inbox):
            return self.inbox, self.starts
        return self.inbox.take(places, axis=0), places.searchsorted(self.starts)


def deliver(
    mail: Mail, layout: Layout, limits: Limits, ids: NDArray[np.int64], flags: NDArray[np.uint8]
) -> Delivery | None:
    """None if nothing is for this population. Too many reliable events are left to the step."""
    received = layout.messages.kinds
    kinds = np.array([received.get(known_as(e.name, received) or "", -1) for e in mail.events])
    if kinds.max() < 0 or not len(ids):
        return None
    wanted = np.flatnonzero(kinds[mail.table[:, KIND]] >= 0)
    is_lossy = np.array([event.lossy for event in mail.events])[mail.table[:, KIND]]
    most = limits.inbox + limits.outbox + 1
    letters, rows, dropped = _address(mail, wanted, is_lossy, ids, flags, most)
    if not len(letters) and not dropped:
        return None
    held = NO_MAIL
    if (is_still := stands_still(flags[rows])).any():
        waits = is_still & (flags[rows] & (FAULTED | STOPPED) == 0) & ~is_lossy[letters]
        # One more than fits is enough to fault the actor when it resumes.
        waits &= _place_in_row(rows, waits) <= limits.inbox
        held = mail.where(letters[waits])
        held.table[:, TARGET] = ids[rows[waits]]
        dropped += int(is_still.sum() - waits.sum())
        letters, rows = letters[~is_still], rows[~is_still]
    counts = np.bincount(rows, minlength=len(ids))
    if counts.max() > limits.inbox:
        lossy = is_lossy[letters]
        room = limits.inbox - np.bincount(rows[~lossy], minlength=len(ids))
        fits = ~lossy | (_place_in_row(rows, lossy) < room[rows])
        dropped += int((~fits).sum())
        letters, counts = letters[fits], np.bincount(rows[fits], minlength=len(ids))
    starts = np.zeros(len(ids) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    inbox = _resized(mail.table.take(letters, axis=0), layout.messages.words)
    inbox[:, KIND] = kinds[inbox[:, KIND]]
    return Delivery(inbox, starts, held, dropped)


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
    if span > 8 * len(targets) and span != len(ids):
        return locate(ids, targets)
    offsets = targets - first
    is_inside = (offsets >= 0) & (offsets < span)
    if span == len(ids):
        return offsets, is_inside
    by_offset = np.full(span, -1)
    by_offset[ids - first] = np.arange(len(ids))
    rows = by_offset[np.where(is_inside, offsets, 0)]
    return rows, is_inside & (rows >= 0)


def _place_in_row(rows: NDArray[np.intp], counted: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each letter, how many counted ones come before it in its row. `rows` are sorted."""
    before: NDArray[np.int64] = np.cumsum(counted) - counted
    place: NDArray[np.int64] = before - before[rows.searchsorted(rows)]
    return place


def _resized(table: NDArray[np.int64], words: int) -> NDArray[np.int64]:
    if table.shape[1] == words:
        return table
    resized = np.zeros((len(table), words), np.int64)
    shared = min(words, table.shape[1])
    resized[:, :shared] = table[:, :shared]
    return resized
