"""Keeps comments through an edit: one goes only with the element on whose line it stands.

The writer copies the comments of the entries that it keeps. Where an edit gives a value another
shape, or removes a key that only held things, the rest are put back here.
"""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from yaml.events import ScalarEvent

from tickwise.asset.nodes import events_of
from tickwise.asset.tree import Entry, Map, Seq, Span, descendants, same, survivors

# Each entry under these keys is one element, however many lines it takes.
_PARTS = ("layers", "subtrees", "states", "transitions")
_BLOCK_HEADER = re.compile(r"(?:[&!]\S*\s+)*[|>].*")
_LINE_END = re.compile(r"[ \t]*,?[ \t]*(?:#.*)?\n")


def with_comments_of(old: str, tree: Map, new: str) -> str:
    """`new`, the text of `tree`, with every comment of `old` whose element is still there."""
    if "#" not in old or tree.origin is None:
        return new
    before, after = _Lines(old), _Lines(new)
    removed = _removed(old, tree.origin, tree, survivors(tree))
    gone = {line for entry in removed for line in before.lines_of(entry)}
    wanted = {line: text for line, text in before.comments.items() if line not in gone}
    lost = Counter(map(str.strip, wanted.values()))
    lost -= Counter(map(str.strip, after.comments.values()))
    if not lost:
        return new
    old_lines, new_lines = ([line.strip() for line in each.lines] for each in (before, after))
    matcher = SequenceMatcher(None, old_lines, new_lines)
    changes = [change[1:] for change in matcher.get_opcodes() if change[0] != "equal"]
    written = [line for _, _, start, end in changes for line in range(start, end)]
    for first, last, start, _ in changes:
        for line in range(first, last):
            if lost[wanted.get(line, "").strip()] > 0:
                lost[wanted[line].strip()] -= 1
                nearest = sorted(written, key=lambda other: abs(other - start))
                after.adopt(before.lines[line], wanted[line], start, nearest)
    return "\n".join(after.lines)


def comments_by_line(text: str) -> dict[int, str]:
    """Lines count from 0. A `#` inside a value is no comment."""
    return _Lines(text).comments


def _removed(
    text: str, span: Span, holder: Any, kept: dict[Span | Entry, Any], key: str | None = None
) -> Iterator[Entry]:
    """The elements below `span` that are gone. `holder` is the nearest value that is not."""
    for entry in span.entries:
        value = entry.value
        is_long = text.find("\n", value.start, value.end) >= 0
        if entry in kept or value in kept:
            yield from _removed(text, value, kept.get(value, kept.get(entry)), kept, entry.key)
        elif key in _PARTS:
            yield entry
        elif value.entries and (is_long or any(inner in kept for inner in value.entries)):
            yield from _removed(text, value, holder, kept, entry.key)
        elif (entry.key is not None and span in kept) or not _holds(holder, value.data):
            yield entry


def _holds(holder: Any, value: Any) -> bool:
    while isinstance(value, Map | Seq) and len(value) == 1:
        (value,) = value.values() if isinstance(value, Map) else value
    return any(same(value, each) for each in descendants(holder))


class _Lines:
    """A text's lines, and the comment of each that has one, with the space before it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.lines = text.split("\n")
        # The lines that end inside a scalar, where a comment would become part of the value.
        self._open: set[int] = set()
        # The lines that begin inside one.
        self._continued: set[int] = set()
        pieces, end = [], 0
        for event in iter(events_of(text), None):
            if type(event) is ScalarEvent:
                start, stop = event.start_mark, event.end_mark
                assert start and stop
                self._open.update(range(start.line, stop.line))
                self._continued.update(range(start.line + 1, stop.line + bool(stop.column)))
                header = _BLOCK_HEADER.match(text, start.index, stop.index)
                first = header.end() if header else start.index
                pieces += [text[end:first], re.sub("[^\n]", "x", text[first : stop.index])]
                end = stop.index
        masked = "".join([*pieces, text[end:]]).split("\n")
        self.comments = {
            number: line[len(line.partition("#")[0].rstrip()) :]
            for number, line in enumerate(masked)
            if "#" in line
        }

    def lines_of(self, entry: Entry) -> range:
        """The lines that an entry has to itself."""
        text = self._text
        first = text.count("\n", 0, entry.start)
        last = first + text.count("\n", entry.start, entry.end - 1)
        if entry.block:
            return range(first, last + 1)
        opens = not text[text.rfind("\n", 0, entry.start) + 1 : entry.start].strip()
        return range(first, last + 1 if opens and _LINE_END.match(text, entry.end) else last)

    def adopt(self, line: str, comment: str, at: int, candidates: list[int]) -> None:
        """Puts the comment of `line` after the same value in a candidate, or else above `at`."""
        value = line.removesuffix(comment).strip(" -,")
        for number in candidates if value else ():
            is_free = number not in self.comments and number not in self._open
            if is_free and self.lines[number].rstrip(" ,").endswith(f" {value}"):
                self.comments[number] = comment
                self.lines[number] += comment
                return
        at = min(at, len(self.lines) - 1)
        while at in self._continued:
            at -= 1
        above, newline, below = self.lines[at].rpartition("\n")
        margin = below if at in candidates or at - 1 in self._open else line
        indent = " " * (len(margin) - len(margin.lstrip(" ")))
        self.lines[at] = f"{above}{newline}{indent}{comment.lstrip()}\n{below}"
