"""The loops over letters, which cost in proportion to the mail and not to the population.

They keep to Numba's subset. The native engine compiles them and passes arrays. CPython runs them
over memoryviews, which for a few letters is much quicker than NumPy.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from tickwise.layout.messages import (
    HEADER_WORDS,
    KIND,
    ROW,
    SENDER,
    SEQUENCE,
    TARGET,
    TO_EVERYONE,
    TO_SELF,
)
from tickwise.layout.row import FAULTED, STOPPED, SUSPENDED

# About as many letters as CPython handles in the time that NumPy takes for one.
FEW_LETTERS = 24
# What `link_letters` leaves to its caller: a broadcast, and a letter that waits or does not fit.
UNUSUAL = -1
_HALTS = FAULTED | STOPPED | SUSPENDED
# Far enough for memory to answer before the loop gets there.
ROWS_AHEAD = 24


def fetch_line(table: Any, line: int) -> None:
    """Native code asks memory early for a line that it will write. One out of range is harmless."""


def number_events(notes: Any, ids: Any, sequence: int) -> int:
    """Give each event among the notes its sender and its number. Returns the next number."""
    first = ids[0]
    has_gaps = ids[len(ids) - 1] - first >= len(ids)
    for note in range(len(notes)):
        if notes[note, KIND] >= 0:
            row = notes[note, ROW]
            notes[note, SENDER] = sender = ids[row] if has_gaps else first + row
            if notes[note, TARGET] == TO_SELF:
                notes[note, TARGET] = sender
            notes[note, SEQUENCE] = sequence
            sequence += 1
    return sequence


def link_letters(
    mail: Any,
    kinds: Any,
    ids: Any,
    by_offset: Any,
    flags: Any,
    limit: int,
    links: Any,
    readers: Any,
    lists: Any,
) -> tuple[int, int, int]:
    """Chain each row's letters in their order, and list in `readers` the rows that may have any.

    `kinds` translates a letter's kind, to -1 if it is not wanted. `by_offset` is empty, or has the
    row of each id less the first. `links` has room for every letter, and `lists` is all zero.
    Returns how many readers there are, how many letters, and the most that one has.
    If the second is UNUSUAL, the readers' lists are only fit to be cleared.
    """
    letters, count, first = range(len(mail)), len(ids), ids[0]
    span = ids[count - 1] - first + 1
    # How many rows an id may be in. If several, all the binary searches go in step.
    choices = 1 if len(by_offset) else min(span - count + 1, count)
    # Each loop that jumps about in memory is short, so that many reads are under way at once.
    # Until a letter has its link, that place holds its row.
    for letter in letters:
        row = mail[letter, TARGET] - first
        if kinds[mail[letter, KIND]] < 0:
            row = -1
        elif not 0 <= row < span:
            if mail[letter, TARGET] == TO_EVERYONE:
                return 0, UNUSUAL, 0
            row = -1
        links[letter] = row
    if span != count:
        for letter in letters:
            row = links[letter]
            if row >= 0:
                row = by_offset[row] if len(by_offset) else max(0, min(row + 1, count) - choices)
                links[letter] = row
    while choices > 1:
        half = choices >> 1
        choices -= half
        for letter in letters:
            row = links[letter]
            if row >= 0:
                row += half * (ids[row + half] <= mail[letter, TARGET])
                links[letter] = row if choices > 1 or ids[row] == mail[letter, TARGET] else -1
    # With much mail, it pays to go through the rows in order, as the step will.
    is_much = 4 * len(mail) > count + FEW_LETTERS
    # Of a falling range, Numba would test each index for counting from the end.
    letter, listed, total, fullest, halts = len(mail), 0, 0, 1, 0
    while letter > 0:
        letter -= 1
        row = links[letter]
        if row >= 0:
            known = lists[2 * row + 1]
            links[letter], lists[2 * row], lists[2 * row + 1] = lists[2 * row], letter, known + 1
            total, fullest = total + 1, known + 1 if known >= fullest else fullest
            if not (is_much or known):
                readers[listed] = row
                listed += 1
    if is_much:
        listed = count
        for row in range(count):
            readers[row] = row
            halts |= flags[row]
    if halts & _HALTS or not is_much:
        for reader in range(listed):
            row = readers[reader]
            if flags[row] & _HALTS and lists[2 * row + 1]:
                return listed, UNUSUAL, 0
    return (listed, UNUSUAL, 0) if fullest > limit else (listed, total, fullest)


def copy_letters(
    mail: Any, kinds: Any, links: Any, readers: Any, count: int, lists: Any, inbox: Any
) -> None:
    """Copy the chains of the first `count` readers into `inbox`, and point their lists there.

    Each link becomes the place of its letter's copy.
    """
    letters, given, width, place = range(len(mail)), mail.shape[1], inbox.shape[1], 0
    for reader in range(count):
        row = readers[reader]
        letter, lists[2 * row], stop = lists[2 * row], place, place + lists[2 * row + 1]
        while place < stop:
            later = links[letter]
            links[letter], letter, place = place, later, place + 1
    for letter in letters:
        if letter + ROWS_AHEAD < len(mail):
            fetch_line(inbox, links[letter + ROWS_AHEAD])
        place = links[letter]
        if place >= 0:
            inbox[place, KIND] = kinds[mail[letter, KIND]]
            inbox[place, SENDER] = mail[letter, SENDER]
            inbox[place, SEQUENCE] = mail[letter, SEQUENCE]
            if width > HEADER_WORDS:
                word = HEADER_WORDS
                inbox[place, word] = mail[letter, word] if word < given else 0
    if width > HEADER_WORDS + 1:
        for letter in letters:
            place = links[letter]
            if place >= 0:
                for word in range(HEADER_WORDS + 1, width):
                    inbox[place, word] = mail[letter, word] if word < given else 0


def clear_readers(readers: Any, count: int, lists: Any, fed: Any, live: Any, before: Any) -> None:
    """Zero the first `count` readers' lists, and undo what their letters fed into intents.

    The rows are given as words. Each line of `fed` is the place of a word, and its bits to undo.
    """
    for place in range(count):
        row = readers[place]
        lists[2 * row] = lists[2 * row + 1] = 0
    for line in range(len(fed)):
        word, bits = fed[line, 0], fed[line, 1]
        for place in range(count):
            row = readers[place]
            live[row, word] = live[row, word] & ~bits | before[row, word] & bits


class LetterLoops(NamedTuple):
    """The loops for one engine. `view` makes of an array what they take."""

    view: Callable[[Any], Any]
    number_events: Callable[..., int]
    link_letters: Callable[..., tuple[int, int, int]]
    copy_letters: Callable[..., None]
    clear_readers: Callable[..., None]
    # With more letters than this, NumPy is quicker.
    most: int


IN_PYTHON = LetterLoops(
    memoryview, number_events, link_letters, copy_letters, clear_readers, FEW_LETTERS
)
