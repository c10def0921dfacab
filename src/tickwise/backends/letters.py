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
# What `sort_letters` leaves to its caller: a broadcast, and a letter that waits or does not fit.
UNUSUAL = -1
_HALTS = FAULTED | STOPPED | SUSPENDED
# Far enough for memory to answer before the loop gets there.
_LETTERS_AHEAD = 24


def fetch_line(table: Any, line: int) -> None:
    """Native code asks memory early for a line that it will write. One out of range is harmless."""


def number_events(notes: Any, ids: Any, sequence: int) -> int:
    """Give each event among the notes its sender and its number. Returns the next number."""
    for note in range(len(notes)):
        if notes[note, KIND] >= 0:
            notes[note, SENDER] = sender = ids[notes[note, ROW]]
            if notes[note, TARGET] == TO_SELF:
                notes[note, TARGET] = sender
            notes[note, SEQUENCE] = sequence
            sequence += 1
    return sequence


def sort_letters(
    mail: Any,
    kinds: Any,
    ids: Any,
    by_offset: Any,
    flags: Any,
    limit: int,
    places: Any,
    readers: Any,
    bounds: Any,
    inbox: Any,
) -> tuple[int, int, int]:
    """Copy the letters into `inbox`, row by row, and list in `readers` the rows that may have any.

    `kinds` translates a letter's kind, to -1 if it is not wanted. `by_offset` is empty, or has the
    row of each id less the first. `places` and `inbox` have room for every letter, and `bounds` is
    all zero. Returns how many readers there are, how many letters, and the most that one has.
    If the second is UNUSUAL, the readers' bounds are only fit to be cleared.
    """
    letters, count, first = range(len(mail)), len(ids), ids[0]
    span = ids[count - 1] - first + 1
    # How many rows an id may be in. If several, all the binary searches go in step.
    choices = 1 if len(by_offset) else min(span - count + 1, count)
    # Each loop that jumps about in memory is short, so that many reads are under way at once.
    for letter in letters:
        target = mail[letter, TARGET]
        row = target - first
        if kinds[mail[letter, KIND]] < 0:
            row = -1
        elif not 0 <= row < span:
            if target == TO_EVERYONE:
                return 0, UNUSUAL, 0
            row = -1
        elif span != count:
            row = by_offset[row] if len(by_offset) else max(0, min(row + 1, count) - choices)
        places[letter] = row
    while choices > 1:
        half = choices >> 1
        choices -= half
        for letter in letters:
            row = places[letter]
            if row >= 0:
                row += half * (ids[row + half] <= mail[letter, TARGET])
                places[letter] = row if choices > 1 or ids[row] == mail[letter, TARGET] else -1
    # With much mail, it pays to go through the rows in order, as the step will.
    is_much, listed = 4 * len(mail) > count + FEW_LETTERS, 0
    for letter in letters:
        row = places[letter]
        if row >= 0:
            known = bounds[2 * row + 1]
            bounds[2 * row + 1] = known + 1
            if not is_much and not known:
                readers[listed] = row
                listed += 1
    listed = count if is_much else listed
    total = fullest = halts = 0
    for reader in range(listed):
        readers[reader] = row = reader if is_much else readers[reader]
        known = bounds[2 * row + 1]
        halts |= flags[row] * (known > 0)
        fullest = known if known > fullest else fullest
        bounds[2 * row] = bounds[2 * row + 1] = total
        total += known
    if halts & _HALTS or fullest > limit:
        return listed, UNUSUAL, 0
    for letter in letters:
        row = places[letter]
        if row >= 0:
            places[letter] = place = bounds[2 * row + 1]
            bounds[2 * row + 1] = place + 1
    given, width = mail.shape[1], inbox.shape[1]
    for letter in letters:
        if letter + _LETTERS_AHEAD < total:
            fetch_line(inbox, places[letter + _LETTERS_AHEAD])
        place = places[letter]
        if place >= 0:
            inbox[place, KIND] = kinds[mail[letter, KIND]]
            inbox[place, SENDER] = mail[letter, SENDER]
            inbox[place, SEQUENCE] = mail[letter, SEQUENCE]
            if width > HEADER_WORDS:
                word = HEADER_WORDS
                inbox[place, word] = mail[letter, word] if word < given else 0
    if width > HEADER_WORDS + 1:
        for letter in letters:
            place = places[letter]
            if place >= 0:
                for word in range(HEADER_WORDS + 1, width):
                    inbox[place, word] = mail[letter, word] if word < given else 0
    return listed, total, fullest


def clear_readers(readers: Any, count: int, bounds: Any, fed: Any, live: Any, before: Any) -> None:
    """Zero the first `count` readers' bounds, and undo what their letters fed into intents.

    The rows are given as words. Each line of `fed` is the place of a word, and its bits to undo.
    """
    for place in range(count):
        row = readers[place]
        bounds[2 * row] = bounds[2 * row + 1] = 0
    for line in range(len(fed)):
        word, bits = fed[line, 0], fed[line, 1]
        for place in range(count):
            row = readers[place]
            live[row, word] = live[row, word] & ~bits | before[row, word] & bits


class LetterLoops(NamedTuple):
    """The loops for one engine. `view` makes of an array what they take."""

    view: Callable[[Any], Any]
    number_events: Callable[..., int]
    sort_letters: Callable[..., tuple[int, int, int]]
    clear_readers: Callable[..., None]
    # With more letters than this, NumPy is quicker.
    most: int


IN_PYTHON = LetterLoops(memoryview, number_events, sort_letters, clear_readers, FEW_LETTERS)
