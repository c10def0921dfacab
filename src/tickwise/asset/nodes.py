"""YAML or JSON as a tree of nodes that know where they are.

The tree is built from the parser's events with a stack of our own, because PyYAML's composer
recurses in C, so deep nesting would crash the process before any limit could be checked.
"""

import math
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import yaml
from yaml.events import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from tickwise.asset.model import Mark
from tickwise.asset.source import Source
from tickwise.asset.syntax import TAG_HINT, explain, for_parser, refuse_control_characters

MAX_DEPTH = 200
# Counted with every alias expanded.
MAX_VALUES = 2_000_000
MAX_ALIASED_TEXT = 16 * 1024 * 1024

ScalarValue: TypeAlias = str | int | float | bool | None

_WORDS: dict[str, ScalarValue] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{
        sign + word: float(sign + "inf")
        for sign in ("", "+", "-")
        for word in (".inf", ".Inf", ".INF")
    },
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})|(?P<based>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,200})"
    r"|[-+]?(?:\.[0-9]+|[0-9]++(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
# What may stand between the start of a scalar and its text.
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*(?:[|>][^\r\n]*\s+|['\"])?")
_CORE = "tag:yaml.org,2002:"
_TAGS = {"!", *(_CORE + name for name in ("str", "int", "float", "bool", "null", "map", "seq"))}
# Several times quicker than calling the named tuple.
_new_mark: Callable[[type[Mark], tuple[int, int, int]], Mark] = tuple.__new__


class Scalar:
    """`text` is as written, so a name such as `1e3` keeps its spelling. `value` has a type."""

    __slots__ = ("mark", "plain", "text")

    def __init__(self, text: str, plain: bool, mark: Mark) -> None:
        self.text = text
        self.plain = plain
        self.mark = mark

    @property
    def value(self) -> ScalarValue:
        return resolve(self.text) if self.plain else self.text


class Sequence:
    __slots__ = ("items", "mark")

    def __init__(self, mark: Mark) -> None:
        self.items: list[Node] = []
        self.mark = mark


class Mapping:
    """`entries` maps a key's text to the key and its value, in order, with `<<` merged in."""

    __slots__ = ("entries", "mark")

    def __init__(self, mark: Mark) -> None:
        self.entries: dict[str, tuple[Scalar, Node]] = {}
        self.mark = mark

    def get(self, key: str) -> "Node | None":
        entry = self.entries.get(key)
        return entry[1] if entry else None


Node: TypeAlias = Scalar | Sequence | Mapping


def resolve(text: str) -> ScalarValue:
    """What unquoted `text` means in YAML 1.2, where `on` and `no` are words."""
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    if number.lastgroup:
        return int(text, 0 if number.lastgroup == "based" else 10)
    return float(text)


def is_null(node: Node) -> bool:
    return type(node) is Scalar and node.plain and _WORDS.get(node.text, True) is None


def to_data(node: Node) -> Any:
    """`node` as new dicts, lists and scalars."""
    if isinstance(node, Scalar):
        return node.value
    if isinstance(node, Sequence):
        return [to_data(item) for item in node.items]
    return {key: to_data(value) for key, (_, value) in node.entries.items()}


def events_of(text: str) -> Callable[[], Any]:
    """A function that gives the parser's next event, and None after the last."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    next_event: Callable[[], Any] = loader(for_parser(text)).get_event
    return next_event


def is_plain(event: Any) -> bool:
    """Whether a scalar's text decides its type, with no quotes or tag to make it a string."""
    return event.tag not in ("!", _CORE + "str") if event.tag else not event.style


def parse(source: Source) -> Node | None:
    """The document in `source`, or None when it has none that can be read. Never raises.

    Problems go to `source.diagnostics`. An empty file is a null scalar. Of two equal keys the
    first is kept. An alias is the very node that it names.
    """
    if not source.readable or refuse_control_characters(source):
        return None
    try:
        return _Composer(source).compose()
    except yaml.MarkedYAMLError as error:
        explain(error, source)
    except _RefusedError as refusal:
        source.error(*refusal.args)
    except (yaml.YAMLError, ValueError, OverflowError):
        source.error("yaml-syntax", "an escape spells a character that does not exist")
    return None


class _RefusedError(Exception):
    """Carries the arguments of `Source.error`."""


class _Composer:
    def __init__(self, source: Source) -> None:
        self.source = source
        # Each finished anchor's node, and its values, characters and depth once measured.
        self.anchors: dict[str, Node] = {}
        self.measures: dict[Node, tuple[int, int, int]] = {}
        self.aliased_text = 0

    def compose(self) -> Node:
        next_event = events_of(self.source.text)
        documents: list[Node] = []
        children = documents
        stack: list[tuple[list[Node], Any]] = []
        count = 0
        while (event := next_event()) is not None:
            kind = type(event)
            if kind is ScalarEvent:
                start, text = event.start_mark, event.value
                if event.style or event.anchor or event.tag:
                    children.append(self._decorated_scalar(event))
                else:
                    mark = _new_mark(Mark, (start.line + 1, start.column + 1, len(text) or 1))
                    children.append(Scalar(text, True, mark))
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                outer, opening = stack.pop()
                outer.append(self._collection(opening, children))
                children = outer
                continue
            elif kind is MappingStartEvent or kind is SequenceStartEvent:
                stack.append((children, event))
                children = []
                if len(stack) > MAX_DEPTH:
                    raise _too_deep(event)
            elif kind is AliasEvent:
                node, values = self._alias(event, len(stack))
                children.append(node)
                count += values
            elif kind is DocumentStartEvent and documents and is_null(documents[-1]):
                documents.pop()
            count += 1
            if count > MAX_VALUES:
                raise _too_many(event, f"{MAX_VALUES:,} values")
        return _only(documents)

    def _decorated_scalar(self, event: Any) -> Scalar:
        _check_tag(event)
        start, text = event.start_mark, event.value
        line, column = start.line + 1, start.column + 1
        prefix = _PROPERTIES.match(self.source.text, start.index, event.end_mark.index)
        skipped = prefix[0] if prefix else ""
        if "\n" in skipped:
            line, column = line + skipped.count("\n"), len(skipped) - skipped.rindex("\n")
        else:
            column += len(skipped)
        node = Scalar(text, is_plain(event), Mark(line, column, len(text.partition("\n")[0]) or 1))
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _collection(self, opening: Any, children: list[Node]) -> Node:
        start = opening.start_mark
        mark = _new_mark(Mark, (start.line + 1, start.column + 1, 1))
        node: Node
        if type(opening) is SequenceStartEvent:
            node = Sequence(mark)
            node.items = children
        else:
            node = Mapping(mark)
            self._fill(node, children)
        if opening.tag:
            _check_tag(opening)
        if opening.anchor:
            self.anchors[opening.anchor] = node
        return node

    def _fill(self, mapping: Mapping, children: list[Node]) -> None:
        entries = mapping.entries
        pairs = iter(children)
        for key in pairs:
            value = next(pairs)
            if type(key) is not Scalar:
                self.source.error("wrong-shape", "a key must be a name", key.mark)
            elif key.text in entries:
                first = entries[key.text][0].mark.line
                hint = f"the first is on line {first}: remove or rename one"
                message = f'the key "{key.text}" is here twice'
                self.source.error("duplicate-key", message, key.mark, hint, key.text)
            else:
                entries[key.text] = key, value
        if "<<" in entries and entries["<<"][0].plain:
            self._merge(mapping)

    def _merge(self, mapping: Mapping) -> None:
        """Puts the merged keys where `<<` stands. The mapping's own win, then the earliest."""
        own, mapping.entries = mapping.entries, {}
        for name, (key, value) in own.items():
            if name != "<<":
                mapping.entries[name] = key, value
                continue
            for base in value.items if isinstance(value, Sequence) else [value]:
                if not isinstance(base, Mapping):
                    message = '"<<" merges a mapping or a list of mappings'
                    self.source.error("wrong-shape", message, key.mark)
                    continue
                for inherited, entry in base.entries.items():
                    mapping.entries.setdefault(inherited, entry)

    def _alias(self, event: Any, depth: int) -> tuple[Node, int]:
        node = self.anchors.get(event.anchor)
        if node is None:
            message = f'no anchor "&{event.anchor}" ends before this alias'
            hint = "define it first, or put the text in quotes"
            raise _RefusedError("yaml-syntax", message, _mark_of(event), hint)
        values, characters, height = self._measure(node)
        self.aliased_text += characters
        if depth + height > MAX_DEPTH:
            raise _too_deep(event)
        if self.aliased_text > MAX_ALIASED_TEXT:
            raise _too_many(event, f"{MAX_ALIASED_TEXT:,} characters")
        return node, values

    def _measure(self, node: Node) -> tuple[int, int, int]:
        if isinstance(node, Scalar):
            return 1, len(node.text), 0
        if node not in self.measures:
            children = (
                node.items
                if isinstance(node, Sequence)
                else [child for entry in node.entries.values() for child in entry]
            )
            values, characters, heights = zip((1, 0, 0), *map(self._measure, children), strict=True)
            self.measures[node] = sum(values), sum(characters), max(heights) + 1
        return self.measures[node]


def _only(documents: list[Node]) -> Node:
    """The one document. Empty ones, as a stray `---` makes, do not count."""
    filled = [document for document in documents if not is_null(document)]
    if len(filled) > 1:
        message = "a second YAML document begins here"
        raise _RefusedError("yaml-syntax", message, filled[1].mark, "give each a file of its own")
    return filled[0] if filled else Scalar("", True, Mark(1, 1))


def _check_tag(event: Any) -> None:
    if event.tag and event.tag not in _TAGS:
        message = f'the tag "{event.tag.replace(_CORE, "!!")}" has no meaning here'
        raise _RefusedError("yaml-syntax", message, _mark_of(event), TAG_HINT)


def _mark_of(event: Any) -> Mark:
    return Mark(event.start_mark.line + 1, event.start_mark.column + 1)


def _too_deep(event: Any) -> _RefusedError:
    message = f"lists and mappings are nested more than {MAX_DEPTH} deep"
    return _RefusedError("too-large", message, _mark_of(event), "flatten them")


def _too_many(event: Any, limit: str) -> _RefusedError:
    message = f"with its aliases expanded, the file has more than {limit}"
    return _RefusedError("too-large", message, _mark_of(event), "split it, or use fewer aliases")
