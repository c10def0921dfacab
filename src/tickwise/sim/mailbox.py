"""One population's side of the mail: it fills the inbox for a tick, and numbers what was sent."""

from collections.abc import Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.letters import FEW_LETTERS, UNUSUAL, LetterLoops
from tickwise.backends.worker import Limits, Worker
from tickwise.codegen.lowering.workspace import received_keys
from tickwise.layout.messages import KIND, ROW, SENDER, SEQUENCE, TARGET, TO_SELF
from tickwise.layout.row import Layout
from tickwise.storage.delivery import address, kinds_in, rows_by_offset
from tickwise.storage.mail import NO_MAIL, Mail

_NAME = attrgetter("name")
_NO_PLACES = np.zeros(0, np.int32)


class Mailbox:
    """Row `i` reads `inbox[bounds[2 * i] : bounds[2 * i + 1]]`.

    The bounds are all zero except from `deliver` to `clear`, so only the readers' are touched.
    """

    def __init__(
        self, layout: Layout, limits: Limits, workers: Sequence[Worker], loops: LetterLoops
    ) -> None:
        self._layout, self._limits, self._workers, self._loops = layout, limits, workers, loops
        # How many rows may have letters, how many letters they have, and the most that one has.
        self.readers = self.letters = self.fullest = 0
        # What `deliver` last kept for suspended actors, and how many letters it lost.
        self.held, self.dropped = NO_MAIL, 0
        self._kinds = lru_cache(256)(partial(_kinds, layout, loops))
        self._fed = loops.view(_fed_words(layout))
        self._ids: NDArray[np.int64] | None = None
        self._by_offset = self._no_offsets = loops.view(_NO_PLACES)
        self._bounds = self._readers = _NO_PLACES
        self._bounds_by_kind: dict[int, NDArray[np.int32]] = {}
        self._new_inbox(0)

    def deliver(self, mail: Mail, ids: NDArray[np.int64], flags: Any) -> None:
        """Fill the inbox of the actors with these ids. Too many reliable events are left in it."""
        self.held, self.dropped = NO_MAIL, 0
        kinds = self._kinds(tuple(map(_NAME, mail.events)))
        if kinds is None or not len(ids) or not len(mail.table):
            return
        if ids is not self._ids:
            self._know(ids)
        if not self._sort_in_loops(mail.table, kinds, ids, flags):
            self._sort_in_numpy(mail, np.asarray(kinds), ids, np.asarray(flags)[: len(ids)])
        if self.letters:
            if self._layout.messages.taken:
                self._split_by_kind()
            for worker in self._workers:
                worker.put("has_mail", True)

    def clear(self, live: Any, before: Any, is_restored: bool) -> None:
        """Empty the inbox, and give the intents that it fed their values from `before` again.

        Both are rows as words, as `LetterLoops.view` gives them. `is_restored` says that the step
        has seen to the intents.
        """
        fed = self._fed[:0] if is_restored else self._fed
        if self.readers <= self._loops.most:
            self._loops.clear_readers(
                self._readers_view, self.readers, self._bounds_view, fed, live, before
            )
        else:
            rows, live, before = self._readers[: self.readers], np.asarray(live), np.asarray(before)
            self._bounds.view(np.int64)[rows] = 0
            for word, bits in np.asarray(fed).tolist():
                live[rows, word] = live[rows, word] & ~bits | before[rows, word] & bits
        for bounds in self._bounds_by_kind.values():
            bounds.view(np.int64)[self._readers[: self.readers]] = 0
        self.readers = self.letters = 0
        for worker in self._workers:
            worker.put("has_mail", False)

    def discard(self) -> None:
        """Empty the inbox, however far `deliver` or `clear` had got."""
        for bounds in (self._bounds, *self._bounds_by_kind.values()):
            bounds[:] = 0
        self.readers = self.letters = 0
        self._ids = None
        self._new_inbox(0)
        for worker in self._workers:
            worker.put("has_mail", False)

    def kinds_and_rows(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Of each letter in the inbox. A row's letters are together."""
        rows = self._readers[: self.readers]
        starts, stops = self._bounds.reshape(-1, 2)[rows].T
        return self._inbox[: self.letters, KIND], rows.repeat(stops - starts)

    def number(self, notes: NDArray[np.int64], ids: NDArray[np.int64], sequence: int) -> int:
        """Give each event among the notes its sender and its number. Returns the next number."""
        loops = self._loops
        if len(notes) <= loops.most:
            if ids is not self._ids:
                self._know(ids)
            return loops.number_events(loops.view(notes), self._ids_view, sequence)
        is_event = notes[:, KIND] >= 0
        events = notes if is_event.all() else notes[is_event]
        events[:, SENDER] = senders = ids[events[:, ROW]]
        np.copyto(events[:, TARGET], senders, where=events[:, TARGET] == TO_SELF)
        events[:, SEQUENCE] = np.arange(sequence, sequence + len(events))
        if events is not notes:
            notes[is_event] = events
        return sequence + len(events)

    def _sort_in_loops(
        self, table: NDArray[np.int64], kinds: Any, ids: NDArray[np.int64], flags: Any
    ) -> bool:
        """False, with nothing delivered, if the mail is too much or too unusual for the loops."""
        loops, count = self._loops, len(table)
        if count > loops.most:
            return False
        if count > FEW_LETTERS and self._by_offset is self._no_offsets:
            by_offset = rows_by_offset(ids, count)
            self._by_offset = self._no_offsets if by_offset is None else loops.view(by_offset)
        self._make_room(count)
        readers, letters, self.fullest = loops.sort_letters(
            loops.view(table), kinds, self._ids_view, self._by_offset, flags, self._limits.inbox,
            self._places, self._readers_view, self._bounds_view, self._inbox_view,
        )  # fmt: skip
        if letters > 0:
            self.readers, self.letters = readers, letters
        elif letters == UNUSUAL:
            self._bounds.view(np.int64)[self._readers[:readers]] = 0
        return letters != UNUSUAL

    def _sort_in_numpy(
        self, mail: Mail, kinds: Any, ids: NDArray[np.int64], flags: NDArray[np.uint8]
    ) -> None:
        letters, rows, self.held, self.dropped = address(mail, kinds, self._limits, ids, flags)
        if not len(letters):
            return
        self._make_room(len(letters))
        inbox, table = self._inbox[: len(letters)], mail.table.take(letters, axis=0)
        shared = min(inbox.shape[1], table.shape[1])
        inbox[:, :shared], inbox[:, shared:] = table[:, :shared], 0
        inbox[:, KIND] = kinds[table[:, KIND]]
        (last,) = (rows[1:] != rows[:-1]).nonzero()
        cuts = np.concatenate([[0], last + 1, [len(rows)]])
        readers = rows[cuts[:-1]]
        self.readers, self.letters = len(readers), len(letters)
        self.fullest = int(np.diff(cuts).max())
        self._readers[: len(readers)] = readers
        self._bounds[::2][readers], self._bounds[1::2][readers] = cuts[:-1], cuts[1:]

    def _split_by_kind(self) -> None:
        """Give each kind that is read as a `tw.Inbox` a table of its own."""
        messages, inbox = self._layout.messages, self._inbox[: self.letters]
        for kind in messages.taken:
            events, bounds = inbox, self._bounds
            if kind in self._bounds_by_kind:
                (places,) = (inbox[:, KIND] == kind).nonzero()
                events, bounds = inbox.take(places, axis=0), self._bounds_by_kind[kind]
                rows = self._readers[: self.readers]
                bounds.reshape(-1, 2)[rows] = places.searchsorted(self._bounds.reshape(-1, 2)[rows])
            self._bind(received_keys(kind)[0], events)

    def _know(self, ids: NDArray[np.int64]) -> None:
        view, messages = self._loops.view, self._layout.messages
        self._ids_view = view(np.require(ids, requirements=["C", "A"]))
        self._by_offset = self._no_offsets
        if messages.received and (self._ids is None or len(ids) > len(self._readers)):
            room = max(len(ids) + len(ids) // 4, len(self._readers))
            self._readers, self._bounds = np.zeros(room, np.int32), np.zeros(2 * room, np.int32)
            self._readers_view, self._bounds_view = view(self._readers), view(self._bounds)
            self._bind("mail_bounds", self._bounds)
            for kind in messages.taken:
                if len(messages.received) > 1:
                    self._bounds_by_kind[kind] = np.zeros(2 * room, np.int32)
                self._bind(received_keys(kind)[1], self._bounds_by_kind.get(kind, self._bounds))
        self._ids = ids

    def _make_room(self, letters: int) -> None:
        if self._layout.messages.taken:
            # An operator may keep the events that it is given.
            self._new_inbox(letters)
        elif letters > len(self._inbox):
            self._new_inbox(letters + letters // 4)

    def _new_inbox(self, letters: int) -> None:
        self._inbox = np.empty((letters, self._layout.messages.words), np.int64)
        self._inbox_view = self._loops.view(self._inbox)
        self._places = self._loops.view(np.empty(letters, np.int32))
        self._bind("inbox", self._inbox)

    def _bind(self, key: str, array: NDArray[Any]) -> None:
        for worker in self._workers:
            worker.bind(key, array)


def _kinds(layout: Layout, loops: LetterLoops, names: tuple[str, ...]) -> Any:
    kinds = kinds_in(layout, names)
    return loops.view(kinds) if kinds.max() >= 0 else None


def _fed_words(layout: Layout) -> NDArray[np.int64]:
    """Each word of a row that holds intents which events feed, with the bits that those take."""
    row = np.zeros(layout.size, np.uint8)
    for cell in layout.fed_intents:
        row[cell.offset : cell.end] = 0xFF
    (words,) = row.view(np.int64).nonzero()
    return np.column_stack([words, row.view(np.int64)[words]])
