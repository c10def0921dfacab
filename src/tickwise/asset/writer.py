"""Writes an edited tree over the text that it came from. What did not change is copied."""

import re
from collections.abc import Container
from itertools import pairwise
from typing import Any, NamedTuple

from tickwise.asset.comments import with_comments_of
from tickwise.asset.spelling import respell_literal, spell
from tickwise.asset.tree import Entry, Map, Seq, Span, origin_of, same, survivors

_FILLED_LINE = re.compile(r"\n( *)(?=[^\n])")
# Between the entries in brackets, a comment that ends the line of the one before.
_REMARK = re.compile(r"\A([ \t]*,)?[ \t]*#.*")


def write_tree(tree: Map, text: str = "") -> str:
    """The text of `tree`, whose origins, if it has any, lie in `text`."""
    return with_comments_of(text, tree, _Writer(text, tree).document(tree))


class _Item(NamedTuple):
    """An entry to write. `key` is None in a list, and `origin` is None if it is new."""

    key: str | None
    value: Any
    origin: Entry | None


class _Writer:
    def __init__(self, text: str, tree: Map) -> None:
        self.text = text
        self.root = root = tree.origin
        # Without comments it does not matter whether an entry has moved or gone.
        self.kept = survivors(tree) if "#" in text else {}
        self.json = bool(root and not root.block and text[root.entries[0].start] == '"')
        self.step = _indent_step(root)
        # The anchors written so far whose values are as they were.
        self.anchors: dict[str | None, Span] = {}

    def document(self, tree: Map) -> str:
        root = self.root
        if root is None:
            return self._block(tree, 0)
        if not root.block:
            return self.text[: root.start] + self._flow(tree, 0) + self.text[root.end :]
        # The comments at the top belong to the file, not to its first key.
        first = root.entries[0]
        head = self.text[: self.text.rfind("\n", 0, first.start) + 1]
        return head + self._block(tree, first.column) + self.text[root.end :]

    def _intact(self, value: Any, span: Span) -> bool:
        """Whether the old text still says `value`. If so, the caller must write it."""
        if any(self.anchors.get(need.anchor) is not need for need in span.needs):
            return False
        if not same(value, span.data):
            self.anchors.pop(span.anchor, None)
            return False
        self.anchors.update((anchor.anchor, anchor) for anchor in span.defines)
        return True

    def _items(self, tree: Map | Seq) -> list[_Item]:
        entries = tree.origin.entries if tree.origin and tree.origin.regular else []
        if isinstance(tree, Seq):
            return _match_items(tree, entries)
        if tree.origin and not tree.origin.regular:
            return [_Item(key, value, None) for key, value in tree.items()]
        merge = next((entry for entry in entries if entry.merges), None)
        keep = merge is not None and self._still_merges(tree, merge)
        items: list[_Item] = []
        for key, value in tree.items():
            origin = origin_of(key)
            if origin is None or not origin.merges:
                items.append(_Item(key, value, origin))
                continue
            if keep and origin is merge:
                if not any(item.origin is merge for item in items):
                    items.append(_Item("<<", merge.value.data, merge))
                if same(value, _data(tree)[key]):
                    continue
            items.append(_Item(key, value, None))
        return items

    def _still_merges(self, tree: Map, merge: Entry) -> bool:
        """Whether `<<` would bring in the same keys, in the order that they have now."""
        if any(self.anchors.get(need.anchor) is not need for need in merge.value.needs):
            return False
        bases: Any = merge.value.data
        merged = {key for base in (bases if isinstance(bases, Seq) else [bases]) for key in base}
        before, now = list(_data(tree)), list(tree)
        if not merged or not merged <= tree.keys():
            return False
        run = [at for at, key in enumerate(before) if key in merged]
        start = now.index(before[run[0]])
        return now[start : start + run[-1] - run[0] + 1] == before[run[0] : run[-1] + 1]

    def _key(self, item: _Item, *, flow: bool) -> str:
        origin = item.origin
        if origin and origin.key == item.key and origin.block != flow:
            return self.text[origin.start : origin.key_end]
        if origin and origin.merges:
            return "<<"
        return "" if item.key is None else spell(str(item.key), flow=flow, quoted=self.json)

    def _block(self, tree: Map | Seq, indent: int) -> str:
        items = self._items(tree)
        old = tree.origin.entries if tree.origin and tree.origin.block else []
        top = self.root is not None and tree.origin is self.root
        gaps = _gaps(items, old, self.kept, top=top)
        lines = []
        for item, gap in zip(items, gaps, strict=False):
            origin = item.origin if item.origin and item.origin.block else None
            comments = ""
            if origin and not (top and origin is old[0]):
                comments = _shift("\n" + origin.comments, indent - origin.column)[1:]
            rest = self._rewritten(item, origin, indent) if origin else self._fresh(item, indent)
            lines.append(gap + comments + " " * indent + self._key(item, flow=False) + rest)
        return "".join(lines) + gaps[-1]

    def _rewritten(self, item: _Item, origin: Entry, indent: int) -> str:
        """What follows the key of an entry that stood in a block."""
        text, span, value = self.text, origin.value, item.value
        shift = indent - origin.column
        if self._intact(value, span):
            return _shift(text[origin.key_end : origin.end], shift)
        if literal := respell_literal(text[origin.key_end : origin.end], value):
            return _shift(literal, shift)
        evolved = isinstance(value, Map | Seq) and value.origin is span and span.regular
        if span.block:
            head = text[origin.key_end : span.body]
            if not (evolved and value):
                remark = re.search(r"[ \t]+#.*", head.partition("\n")[0])
                return self._fresh(item, indent, remark[0] if remark else "")
            body = self._block(value, span.entries[0].column + shift)
            return _shift(head, shift) + (body if head.endswith("\n") else body.lstrip())
        remark_text = text[span.end : origin.end].rstrip("\n")
        if evolved and not self._wants_block(value):
            head = text[origin.key_end : span.start]
            return _shift(head, shift) + self._flow(value, indent) + remark_text + "\n"
        return self._fresh(item, indent, remark_text)

    def _fresh(self, item: _Item, indent: int, remark: str = "") -> str:
        """What follows the key of an entry that is written anew, with its comment."""
        sign = "-" if item.key is None else ":"
        if self._wants_block(item.value):
            if item.key is None and not remark:
                return "- " + self._block(item.value, indent + 2).lstrip()
            return f"{sign}{remark}\n{self._block(item.value, indent + self.step)}"
        if item.value == {} and item.key is not None:
            return f"{sign}{remark}\n"
        return f"{sign} {self._inline(item.value, indent, flow=False)}{remark}\n"

    def _wants_block(self, value: Any) -> bool:
        if not isinstance(value, Map | Seq) or not value:
            return False
        span = value.origin
        if span and not span.block and self.text.find("\n", span.start, span.end) >= 0:
            return False
        children = value.values() if isinstance(value, Map) else value
        return value.block or any(map(self._wants_block, children))

    def _inline(self, value: Any, indent: int, *, flow: bool) -> str:
        if isinstance(value, Map | Seq):
            return self._flow(value, indent)
        return "null" if value is None else spell(value, flow=flow, quoted=self.json)

    def _flow(self, tree: Map | Seq, indent: int) -> str:
        """A collection in brackets. `indent` is that of the line on which it opens."""
        text, span = self.text, tree.origin
        if span and not span.block and span.regular and self._intact(tree, span):
            return text[span.start : span.end]
        items = self._items(tree)
        opening, closing = "{}" if isinstance(tree, Map) else "[]"
        old = span.entries if span and not span.block and span.regular else []
        comma = ", "
        if span and old and items:
            opening, closing = text[span.start : old[0].start], text[old[-1].end : span.end]
            if "\n" in opening:
                margin = opening.rpartition("\n")[2]
                comma, indent = ",\n" + margin, len(margin)
        elif items and self.json and tree.block and text.count("\n") > 1:
            closing = "\n" + " " * indent + closing
            indent += self.step
            opening, comma = opening + "\n" + " " * indent, ",\n" + " " * indent
        commas = {a: text[a.end : b.start] for a, b in pairwise(old)}
        if old and [item.origin for item in items] != old:
            # These would end other entries' lines. `with_comments_of` finds their own.
            commas = {entry: _REMARK.sub(r"\1", comma) for entry, comma in commas.items()}
            closing = _REMARK.sub(r"\1", closing)
        pieces = []
        for item in items:
            following = commas.get(item.origin, comma) if item.origin else comma
            pieces += [self._flow_entry(item, indent), following]
        return opening + "".join(pieces[:-1]) + closing

    def _flow_entry(self, item: _Item, indent: int) -> str:
        key, origin = self._key(item, flow=True), item.origin
        if origin and not origin.block and self._intact(item.value, origin.value):
            return key + self.text[origin.key_end : origin.end]
        value = self._inline(item.value, indent, flow=True)
        if item.key is None:
            return value
        # Compact JSON stays compact.
        tight = self.json and origin and self.text[origin.key_end : origin.value.start] == ":"
        return f"{key}:{value}" if tight else f"{key}: {value}"


def _data(tree: Map) -> Map:
    assert tree.origin and isinstance(tree.origin.data, Map)
    return tree.origin.data


def _match_items(tree: Seq, entries: list[Entry]) -> list[_Item]:
    """Pairs each item of a list with the entry that it was."""
    by_span: dict[Span | None, Entry] = {entry.value: entry for entry in entries}
    scalars = [entry for entry in entries if not isinstance(entry.value.data, Map | Seq)]
    items = []
    for value in tree:
        if isinstance(value, Map | Seq):
            origin = by_span.get(value.origin)
        elif origin := next((e for e in scalars if same(value, e.value.data)), None):
            scalars.remove(origin)
        items.append(_Item(None, value, origin))
    if len(items) == len(entries):
        # A scalar that changed in its place keeps its comments.
        for at, entry in enumerate(entries):
            if items[at].origin is None and entry in scalars:
                items[at] = items[at]._replace(origin=entry)
    return items


def _gaps(
    items: list[_Item], old: list[Entry], elsewhere: Container[Span | Entry], *, top: bool
) -> list[str]:
    """The lines above each item, and after the last. They stay put when entries move or go.

    So do the comments above an entry, unless it has moved `elsewhere` and taken them along.
    """
    kept = {item.origin for item in items}
    slots: list[str] = []
    carried = ""
    for entry in old:
        is_head = top and entry is old[0]
        gap = "" if is_head else entry.gap
        if entry not in kept and entry not in elsewhere and not is_head:
            gap += entry.comments
        if entry in kept:
            first = not slots and not carried and entry is not old[0] and not gap.strip()
            slots.append(carried + ("" if first else gap))
            carried = ""
        elif gap.strip():
            carried += gap
    spaced = len(old) > 1 and all(entry.gap for entry in old[1:])
    known, remaining = set(old), iter(slots)
    gaps = []
    for at, item in enumerate(items):
        if item.origin in known:
            gaps.append(next(remaining))
        else:
            large = isinstance(item.value, Map | Seq) and item.value.block
            gaps.append("\n" if at and (spaced or (large and top)) else "")
    return [*gaps, carried]


def _shift(text: str, by: int) -> str:
    """Indents every line but the first by `by` more."""
    if not by:
        return text
    return _FILLED_LINE.sub(lambda line: "\n" + " " * max(0, len(line[1]) + by), text)


def _indent_step(root: Span | None) -> int:
    """The file's own indentation."""
    for entry in root.entries if root else ():
        if entry.value.block and isinstance(entry.value.data, Map):
            return entry.value.entries[0].column - entry.column
    return 2
