"""One population's side of the mail: it fills the inbox for a tick, and numbers what was sent."""

from collections.abc import Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.letters import FEW_LETTERS, ROWS_AHEAD, UNUSUAL, LetterLoops
from tickwise.backends.worker import Limits, Worker
from tickwise.codegen.lowering.workspace import received_keys
from tickwise.layout.messages import KIND, ROW, SENDER, SEQUENCE, TARGET, TO_SELF, Messages
from tickwise.layout.row import Layout
from tickwise.storage.delivery import address, kinds_in, rows_by_offset, without_broadcasts
from tickwise.storage.mail import NO_MAIL, Mail

_NAME = attrgetter("name")
_NO_PLACES = np.zeros(0, np.int32)
# Fewer letters than this are quicker to copy than it is to bind another inbox.
_LEAST_IN_PLACE = 256


class Mailbox:
    """Row `i` has `lists[2 * i + 1]` letters. The first is `inbox[lists[2 * i]]`, and the one after
    `inbox[n]` is `inbox[links[n]]`.

    Much mail that is in the graph's own format is the inbox itself. Other mail is copied, so that
    each row's letters are together.
    The lists are all zero except from `deliver` to `clear`, so only the readers' are touched.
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
        self._lists = self._readers = _NO_PLACES
        # How many rows have a list.
        self._room = 0
        self._lists_by_kind: dict[int, NDArray[np.int32]] = {}
        self._links = loops.view(_NO_PLACES)
        self._consecutive = self._bound_links = _NO_PLACES
        # The mail and its kinds, while that is itself the inbox.
        self._uncopied: tuple[Any, Any] | None = None
        self._new_inbox(0)

    def expect(self, rows: int) -> None:
        """Have a list for each of so many rows. Native code reads them even if there is no mail."""
        view, messages = self._loops.view, self._layout.messages
        if rows <= self._room or not messages.received:
            return
        # If this is interrupted, it must be done again.
        self._room, room = 0, rows + rows // 4
        # It also looks at the lists of later rows.
        size = 2 * (room + ROWS_AHEAD)
        self._readers, self._lists = np.zeros(room, np.int32), np.zeros(size, np.int32)
        self._readers_view, self._lists_view = view(self._readers), view(self._lists)
        self._bind("mail_lists", self._lists)
        for kind in messages.taken:
            if len(messages.received) > 1:
                self._lists_by_kind[kind] = np.zeros(size, np.int32)
            self._bind(received_keys(kind)[1], self._lists_by_kind.get(kind, self._lists))
        self._room = room

    def deliver(self, mail: Mail, ids: NDArray[np.int64], flags: Any) -> None:
        """Fill the inbox of the actors with these ids. Too many reliable events are left in it."""
        self.held, self.dropped = NO_MAIL, 0
        kinds, keeps_kinds = self._kinds(tuple(map(_NAME, mail.events)))
        if kinds is None or not len(ids) or not len(mail.table):
            return
        if ids is not self._ids:
            self._know(ids)
        messages, table = self._layout.messages, mail.table
        is_linked = self._link(table, kinds, ids, flags)
        if not is_linked and len(table) * len(ids) <= FEW_LETTERS:
            table = without_broadcasts(table, ids)
            is_linked = self._link(table, kinds, ids, flags)
        if not is_linked:
            self._sort_in_numpy(mail, np.asarray(kinds), ids, np.asarray(flags)[: len(ids)])
        elif self.letters >= _LEAST_IN_PLACE and keeps_kinds and _is_readable(table, messages):
            self._uncopied = table, kinds
            self._bind("inbox", table)
            self._bind_links(self._links)
        elif self.letters:
            self._copy(table, kinds)
        if self.letters:
            if messages.taken:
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
                self._readers_view, self.readers, self._lists_view, fed, live, before
            )
        else:
            rows, live, before = self._readers[: self.readers], np.asarray(live), np.asarray(before)
            self._lists.view(np.int64)[rows] = 0
            for word, bits in np.asarray(fed).tolist():
                live[rows, word] = live[rows, word] & ~bits | before[rows, word] & bits
        for lists in self._lists_by_kind.values():
            lists.view(np.int64)[self._readers[: self.readers]] = 0
        self.readers = self.letters = 0
        for worker in self._workers:
            worker.put("has_mail", False)

    def discard(self) -> None:
        """Empty the inbox, however far `deliver` or `clear` had got."""
        for lists in (self._lists, *self._lists_by_kind.values()):
            lists[:] = 0
        self.readers = self.letters = 0
        self._ids, self._bound_links = None, _NO_PLACES
        self._new_inbox(0)
        for worker in self._workers:
            worker.put("has_mail", False)

    def kinds_and_rows(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Of each letter in the inbox. A row's letters are together."""
        if self._uncopied:
            self._copy(*self._uncopied)
        rows = self._readers[: self.readers]
        return self._inbox[: self.letters, KIND], rows.repeat(self._lists[1::2][rows])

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

    def _link(
        self, table: NDArray[np.int64], kinds: Any, ids: NDArray[np.int64], flags: Any
    ) -> bool:
        """False, with nothing delivered, if the mail is too much or too unusual for the loops."""
        loops, count = self._loops, len(table)
        if count > loops.most:
            return False
        if count > FEW_LETTERS and self._by_offset is self._no_offsets:
            by_offset = rows_by_offset(ids, count)
            self._by_offset = self._no_offsets if by_offset is None else loops.view(by_offset)
        if count > len(self._links):
            self._links = loops.view(np.empty(count + count // 4, np.int32))
        readers, letters, self.fullest = loops.link_letters(
            loops.view(table), kinds, self._ids_view, self._by_offset, flags, self._limits.inbox,
            self._links, self._readers_view, self._lists_view,
        )  # fmt: skip
        if letters > 0:
            self.readers, self.letters = readers, letters
        elif letters == UNUSUAL and readers:
            self._lists.view(np.int64)[self._readers[:readers]] = 0
        return letters != UNUSUAL

    def _copy(self, table: NDArray[np.int64], kinds: Any) -> None:
        self._make_room(self.letters)
        self._loops.copy_letters(
            self._loops.view(table), kinds, self._links, self._readers_view, self.readers,
            self._lists_view, self._inbox_view,
        )  # fmt: skip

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
        counts = np.diff(cuts)
        self.fullest = int(counts.max())
        self._readers[: len(readers)] = readers
        self._lists[::2][readers], self._lists[1::2][readers] = cuts[:-1], counts

    def _split_by_kind(self) -> None:
        """Give each kind that is read as a `tw.Inbox` a table of its own."""
        messages, inbox = self._layout.messages, self._inbox[: self.letters]
        for kind in messages.taken:
            events, lists = inbox, self._lists
            if kind in self._lists_by_kind:
                (places,) = (inbox[:, KIND] == kind).nonzero()
                events, lists = inbox.take(places, axis=0), self._lists_by_kind[kind]
                rows = self._readers[: self.readers]
                starts, stops = places.searchsorted(self._lists.reshape(-1, 2)[rows].cumsum(1)).T
                lists[::2][rows], lists[1::2][rows] = starts, stops - starts
            self._bind(received_keys(kind)[0], events)

    def _know(self, ids: NDArray[np.int64]) -> None:
        self._ids_view = self._loops.view(np.require(ids, requirements=["C", "A"]))
        self._by_offset = self._no_offsets
        self.expect(len(ids))
        self._ids = ids

    def _make_room(self, letters: int) -> None:
        if self._layout.messages.taken:
            # An operator may keep the events that it is given.
            self._new_inbox(letters)
        elif letters > len(self._inbox):
            self._new_inbox(letters + letters // 4)
        elif self._uncopied:
            self._bind_copies()

    def _new_inbox(self, letters: int) -> None:
        self._inbox = np.empty((letters, self._layout.messages.words), np.int64)
        self._inbox_view = self._loops.view(self._inbox)
        if letters > len(self._consecutive):
            self._consecutive = np.arange(1, 2 * letters + 1, dtype=np.int32)
        self._bind_copies()

    def _bind_copies(self) -> None:
        self._uncopied = None
        self._bind("inbox", self._inbox)
        self._bind_links(self._consecutive)

    def _bind_links(self, links: NDArray[np.int32]) -> None:
        if links is not self._bound_links:
            self._bind("mail_links", links)
            self._bound_links = links

    def _bind(self, key: str, array: NDArray[Any]) -> None:
        for worker in self._workers:
            worker.bind(key, array)


def _kinds(layout: Layout, loops: LetterLoops, names: tuple[str, ...]) -> tuple[Any, bool]:
    """Each event's kind for the graph, unless it wants none, and whether no wanted kind changes."""
    kinds = kinds_in(layout, names)
    (wanted,) = (kinds >= 0).nonzero()
    return loops.view(kinds) if len(wanted) else None, bool((kinds[wanted] == wanted).all())


def _is_readable(table: NDArray[np.int64], messages: Messages) -> bool:
    """Whether a step can read mail of this width where it lies. A `tw.Inbox` cannot."""
    return table.shape[1] == messages.words and not messages.taken


def _fed_words(layout: Layout) -> NDArray[np.int64]:
    """Each word of a row that holds intents which events feed, with the bits that those take."""
    row = np.zeros(layout.size, np.uint8)
    for cell in layout.fed_intents:
        row[cell.offset : cell.end] = 0xFF
    (words,) = row.view(np.int64).nonzero()
    return np.column_stack([words, row.view(np.int64)[words]])
