"""Lists of events by number: those that the game sends in a tick, and an actor's own in flight."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.charts.triggers import known_as
from tickwise.exploration.inputs import Letter
from tickwise.layout.messages import HEADER_WORDS, KIND, SENDER, TARGET, Messages
from tickwise.storage.mail import NO_MAIL, Mail

# The id of the one actor that a search is about.
ACTOR = 1


def spread(starts: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers of these runs, one after another."""
    ends = counts.cumsum()
    numbers: NDArray[np.int64] = (starts - ends + counts).repeat(counts)
    numbers += np.arange(len(numbers))
    return numbers


class Letters:
    """List 0 is empty."""

    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self._kinds = {event.name: kind for kind, event in enumerate(messages.events)}
        self._numbers = {b"": 0}
        self._table = np.zeros((0, messages.words), np.int64)
        self._bounds = np.zeros(2, np.int64)
        # By kind: the bits of a message that mean something.
        masks = np.zeros((len(messages.events), messages.words * 8), np.uint8)
        for mask, record in zip(masks, messages.payloads, strict=True):
            for cell in record.cells.values():
                mask[cell.offset : cell.end] = 0xFF
        self._masks = masks.view(np.int64)
        self._masks[:, :HEADER_WORDS] = 0
        self.is_heard = np.array([bool(known_as(n, messages.kinds)) for n in self._kinds], np.bool_)

    def from_game(self, letters: Sequence[Letter]) -> int:
        parts = []
        for event, values in letters:
            names = (field.name for field in event.fields)
            parts.append(Mail.of(event, [(0, dict(zip(names, values, strict=True)))]))
        return self._number(self._lines(Mail.joined(parts)).tobytes()) if parts else 0

    def in_flight(self, mail: Mail, first_id: int, count: int) -> NDArray[np.int64]:
        """For each of `count` actors with ids from `first_id`, what it has sent to itself."""
        numbers, table = np.zeros(count, np.int64), mail.table
        is_own = (table[:, TARGET] == table[:, SENDER]) | (table[:, TARGET] == ACTOR)
        lines = self._lines(mail)
        is_own &= self.is_heard[lines[:, KIND]]
        if not is_own.any():
            return numbers
        rows = table[is_own, SENDER] - first_id
        order = rows.argsort(kind="stable")
        rows, lines = rows[order], lines[is_own][order]
        lines[:, SENDER] = ACTOR
        senders, starts, counts = np.unique(rows, return_index=True, return_counts=True)
        for size in np.unique(counts).tolist():
            alike = counts == size
            lists = lines[starts[alike, None] + np.arange(size)].reshape(alike.sum(), -1)
            keys = lists.view(f"V{lists.shape[1] * 8}")[:, 0].tolist()
            numbers[senders[alike]] = list(map(self._number, keys))
        return numbers

    def mail(self, own: NDArray[np.int64], sent: NDArray[np.int64], first_id: int) -> Mail:
        """These lists for one actor after another. The game's events come last."""
        if len(self._numbers) == 1 or not (own.any() or sent.any()):
            return NO_MAIL
        if len(self._bounds) <= len(self._numbers):
            words = self._messages.words
            self._table = np.frombuffer(b"".join(self._numbers), np.int64).reshape(-1, words)
            self._bounds = np.cumsum([0, *(len(key) // 8 // words for key in self._numbers)])
        lists = np.column_stack([own, sent]).reshape(-1)
        counts = self._bounds[lists + 1] - self._bounds[lists]
        table = self._table[spread(self._bounds[lists], counts)]
        table[:, TARGET] = (np.arange(len(lists)) // 2 + first_id).repeat(counts)
        return Mail(self._messages.events, table)

    def _number(self, key: bytes) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _lines(self, mail: Mail) -> NDArray[np.int64]:
        """With this graph's kinds and width, and nothing but kind and payload."""
        known = np.array([self._kinds.get(event.name, 0) for event in mail.events], np.int64)
        kinds, width = known[mail.table[:, KIND]], min(mail.table.shape[1], self._messages.words)
        lines = np.zeros((len(mail), self._messages.words), np.int64)
        lines[:, :width] = mail.table[:, :width]
        lines &= self._masks[kinds]
        lines[:, KIND] = kinds
        return lines
