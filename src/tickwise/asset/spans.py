"""Finds the exact stretch of text that each value, entry and comment takes."""

import re
from typing import Any

from yaml.events import AliasEvent, CollectionEndEvent, MappingStartEvent, NodeEvent, ScalarEvent

from tickwise.asset.nodes import events_of, is_plain, resolve
from tickwise.asset.tree import Entry, Key, Map, Plain, Seq, Span, Value, clone, key_of

_UP_TO_DASH = re.compile(r"(?:\s+|#.*|[&!]\S*)*")
_COLON = re.compile(r"[ \t]*:")


def read_tree(text: str) -> Map:
    """The tree of an asset that the reader has accepted. Its lines must all end in "\\n"."""
    scanner = _Scanner(text)
    while True:
        event = scanner.next_event()
        if isinstance(event, NodeEvent):
            tree = scanner.value(event)[1]
            if isinstance(tree, Map):
                return tree


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.next_event = events_of(text)
        self.anchors: dict[str | None, Span] = {}

    def value(self, event: Any) -> tuple[Span, Value]:
        """The value that begins with `event`: its span, and a copy of it to edit."""
        span = Span(event.start_mark.index, event.end_mark.index)
        value: Value
        if type(event) is AliasEvent:
            target = self.anchors[event.anchor]
            span.data, span.needs, span.regular = target.data, (target,), False
            value = clone(target.data, origins=False)
        elif type(event) is ScalarEvent:
            value = span.data = _scalar(event)
        else:
            value = self._collection(event, span)
        if isinstance(value, Map | Seq):
            value.origin = span
        if event.anchor and type(event) is not AliasEvent:
            span.anchor = event.anchor
            span.defines += (span,)
            self.anchors[event.anchor] = span
        return span, value

    def _collection(self, opening: Any, span: Span) -> Map | Seq:
        children: list[tuple[Span, Value]] = []
        while not isinstance(event := self.next_event(), CollectionEndEvent):
            child, value = self.value(event)
            children.append((child, value))
            if child.needs:
                span.needs += tuple(need for need in child.needs if need.start < span.start)
            span.defines += child.defines
        closing: Any = event
        span.block, span.end = not opening.flow_style, closing.end_mark.index
        is_map = type(opening) is MappingStartEvent
        tree = self._mapping(span, children) if is_map else self._sequence(span, children)
        if span.block:
            self._spread_over_lines(span)
        elif self.text[opening.end_mark.index - 1] not in "[{" or span.start == span.end:
            span.regular = False
        tree.block = span.block
        assert isinstance(span.data, Map | Seq)
        span.data.block = span.block
        return tree

    def _sequence(self, span: Span, children: list[tuple[Span, Value]]) -> Seq:
        span.entries = [Entry(None, item.start, item.start, item, item.end) for item, _ in children]
        span.data = Seq([item.data for item, _ in children])
        return Seq([value for _, value in children])

    def _mapping(self, span: Span, children: list[tuple[Span, Value]]) -> Map:
        tree, data = Map(), Map()
        for (key, _), (item, value) in zip(children[::2], children[1::2], strict=True):
            written = self.text[key.start : key.end]
            name = written if key.data is None else str(key.data)
            entry = Entry(name, key.start, key.end, item, item.end, merges=written == "<<")
            span.entries.append(entry)
            if key.needs or (span.block and not _COLON.match(self.text, key.end)):
                span.regular = False
            if entry.merges:
                _inherit(tree, data, entry)
            else:
                self._override(tree, name, entry, value)
                data[name] = item.data
        span.data = data
        return tree

    def _override(self, tree: Map, name: str, entry: Entry, value: Value) -> None:
        if name in tree:
            inherited = next(key for key in tree if key == name)
            assert isinstance(inherited, Key)
            inherited.origin = entry
        tree[key_of(name, entry)] = value

    def _spread_over_lines(self, span: Span) -> None:
        """Gives each entry of a block its whole lines, and the comments above them."""
        text = self.text
        previous = span.start
        for entry in span.entries:
            if entry.key is None:
                before = _UP_TO_DASH.match(text, previous)
                entry.start = before.end() if before else previous
                entry.key_end = entry.start
            line = text.rfind("\n", 0, entry.start) + 1
            if entry is span.entries[0]:
                # After a dash, the first entry shares its line.
                inline = text[line : entry.start].strip()
                previous = line if inline else self._comments_before(line)
                span.body = entry.start if inline else previous
            entry.block, entry.column = True, entry.start - line
            entry.gap, entry.comments = _split_lead(text[previous:line], entry.column)
            entry.end = previous = text.find("\n", entry.value.end - 1) + 1
        span.end = previous

    def _comments_before(self, line: int) -> int:
        """Where the run of blank lines and comments that ends at `line` begins."""
        while line:
            above = self.text.rfind("\n", 0, line - 1) + 1
            if self.text[above:line].strip()[:1] not in ("", "#"):
                break
            line = above
        return line


def _scalar(event: Any) -> str | None:
    text: str = event.value
    if not is_plain(event):
        return text
    value = resolve(text)
    return value if value is None or isinstance(value, str) else Plain(text)


def _inherit(tree: Map, data: Map, merge: Entry) -> None:
    bases: Any = merge.value.data
    for base in bases if isinstance(bases, Seq) else [bases]:
        for name, item in base.items():
            if name not in data:
                tree[key_of(name, merge)] = clone(item, origins=False)
                data[name] = item


def _split_lead(lead: str, column: int) -> tuple[str, str]:
    """A comment belongs to the entry right below it, unless it is indented further."""
    if not lead:
        return "", ""
    lines = lead.splitlines(keepends=True)
    at = len(lines)
    while at and 0 <= lines[at - 1].find("#") <= column:
        at -= 1
    return "".join(lines[:at]), "".join(lines[at:])
