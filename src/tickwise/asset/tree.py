"""The values that edits work on: dicts, lists and text that remember where they were written."""

import enum
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from tickwise.asset.errors import EditError
from tickwise.asset.nodes import MAX_DEPTH, resolve

Value: TypeAlias = "Map | Seq | str | None"


@dataclass(eq=False, slots=True)
class Span:
    """A value in the text, from its anchor if it has one. `data` is what it said when read."""

    start: int
    end: int
    data: Value = None
    entries: list["Entry"] = field(default_factory=list)
    block: bool = False
    # Where the first entry of a block begins, with the comments above it.
    body: int = 0
    # False for rare forms, such as `? key`, which are written afresh if they change.
    regular: bool = True
    anchor: str | None = None
    # The anchors that it defines, and those from outside it that its aliases use.
    defines: tuple["Span", ...] = ()
    needs: tuple["Span", ...] = ()


@dataclass(eq=False, slots=True)
class Entry:
    """A pair or an item. In a block it is whole lines, and `start` is at its key or dash."""

    key: str | None
    start: int
    key_end: int
    value: Span
    end: int
    block: bool = False
    column: int = 0
    # The lines above it: first those that stand apart, then the comments that belong to it.
    gap: str = ""
    comments: str = ""
    merges: bool = False


class Plain(str):
    """A number, `true` or `false`, as it is spelt."""

    __slots__ = ()


class Key(str):
    origin: Entry | None = None


class Map(dict[str, Any]):
    """`block` asks for a line to each entry."""

    origin: Span | None = None
    block = False


class Seq(list[Any]):
    origin: Span | None = None
    block = False


def key_of(text: str, origin: Entry | None) -> Key:
    key = Key(text)
    key.origin = origin
    return key


def origin_of(key: str) -> Entry | None:
    return key.origin if isinstance(key, Key) else None


def renamed_key(key: str, text: str) -> str:
    """A new key that keeps the comments of the old one."""
    return key if key == text else key_of(text, origin_of(key))


def clone(value: Any, *, origins: bool = True) -> Any:
    """A deep copy. Without `origins` it is new to the file, and keeps only its style."""
    copy: Map | Seq
    if type(value) is Map:
        copy = Map()
        for key, item in value.items():
            copy[key if origins else str(key)] = clone(item, origins=origins)
    elif type(value) is Seq:
        copy = Seq([clone(item, origins=origins) for item in value])
    else:
        return value
    copy.block = value.block
    if origins:
        copy.origin = value.origin
    return copy


def same(a: Any, b: Any, *, ordered: bool = True) -> bool:
    """Whether two values mean the same. An empty mapping is the same as null."""
    kind = type(a)
    if kind is not type(b):
        return (a is None and b == {}) or (b is None and a == {})
    if kind is Map:
        alike = list(a) == list(b) if ordered else a.keys() == b.keys()
        return alike and all(same(item, b[key], ordered=ordered) for key, item in a.items())
    if kind is Seq:
        pairs = zip(a, b, strict=False)
        return len(a) == len(b) and all(same(x, y, ordered=ordered) for x, y in pairs)
    return bool(a == b) or (kind is Plain and repr(resolve(a)) == repr(resolve(b)))


def descendants(value: Any) -> Iterator[Any]:
    """`value` and every value inside it."""
    yield value
    if isinstance(value, Map | Seq):
        for item in value.values() if isinstance(value, Map) else value:
            yield from descendants(item)


def survivors(tree: Map) -> dict[Span | Entry, Any]:
    """The present value of each collection and each pair of the text that `tree` still has."""
    found: dict[Span | Entry, Any] = {}
    for value in descendants(tree):
        if isinstance(value, Map | Seq) and value.origin:
            found[value.origin] = value
        if isinstance(value, Map):
            found |= {origin: item for key, item in value.items() if (origin := origin_of(key))}
    return found


def to_python(value: Value) -> Any:
    if isinstance(value, Map):
        return {str(key): to_python(item) for key, item in value.items()}
    if isinstance(value, Seq):
        return [to_python(item) for item in value]
    return resolve(value) if isinstance(value, Plain) else value


def from_python(value: object, depth: int = 0) -> Any:
    """A copy of plain data as a tree. An enum member becomes "Class.MEMBER"."""
    if depth > MAX_DEPTH:
        raise EditError(f"the value is nested more than {MAX_DEPTH} deep, or contains itself")
    if value is None:
        return None
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return Plain("true" if value else "false")
    if isinstance(value, numbers.Integral):
        return Plain(int(value))
    if isinstance(value, numbers.Real):
        spelling = repr(float(value))
        if not math.isfinite(value):
            spelling = spelling.replace("inf", ".inf").replace("nan", ".nan")
        return Plain(spelling)
    if isinstance(value, Mapping):
        return Map({str(key): from_python(item, depth + 1) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return Seq([from_python(item, depth + 1) for item in value])
    kind = type(value).__name__
    raise EditError(f"an asset cannot hold a {kind}: use text, numbers, lists and dicts")


def assign(old: Any, new: Any) -> Any:
    """`new`, reusing what it can of `old`, so that only the lines that differ will change."""
    if same(old, new):
        return old
    if type(old) is Map and type(new) is Map:
        if len(old) == len(new) == 1 and same(*old.values(), *new.values()):
            # Only the key differs, as when `all` becomes `any`.
            rename_key(old, next(iter(old)), next(iter(new)))
        keys = {key: key for key in old}
        refill(old, [(keys.get(key, key), assign(old.get(key), new[key])) for key in new])
        return old
    if type(old) is Seq and type(new) is Seq:
        spare = list(old)
        kept = [_take(spare, item) for item in new]
        old[:] = [
            match[0] if match else assign(spare.pop(0), item) if spare else item
            for match, item in zip(kept, new, strict=True)
        ]
        return old
    if type(old) is Seq and type(new) is Map and len(new) == 1 and same(old, *new.values()):
        # A list that is put under a key, such as `any`, keeps its lines.
        return Map(dict.fromkeys(new, old))
    return new


def _take(spare: list[Any], item: Any) -> list[Any]:
    """Removes the first value that is the same as `item`, and gives it in a list."""
    at = next((at for at, other in enumerate(spare) if same(other, item)), None)
    return [] if at is None else [spare.pop(at)]


def refill(mapping: Map, pairs: Iterable[tuple[str, Any]]) -> None:
    pairs = list(pairs)
    mapping.clear()
    mapping.update(pairs)


def put(mapping: Map, key: str, value: Any, order: Iterable[str] = ()) -> None:
    """Sets a key. A new one goes after the last of those that precede it in `order`."""
    order = list(order)
    if key in mapping or key not in order:
        mapping[key] = value
        return
    earlier = order[: order.index(key)]
    pairs = list(mapping.items())
    at = max((at + 1 for at, (other, _) in enumerate(pairs) if other in earlier), default=0)
    refill(mapping, [*pairs[:at], (key, value), *pairs[at:]])


def rename_key(mapping: Map, old: str, new: str) -> None:
    refill(mapping, [(renamed_key(k, new) if k == old else k, item) for k, item in mapping.items()])


def map_at(mapping: Map, key: str) -> Map:
    """The mapping under `key`, or an empty one that belongs to nothing."""
    value = mapping.get(key)
    return value if isinstance(value, Map) else Map()


def section(mapping: Map, key: str, order: Iterable[str] = ()) -> Map:
    """The mapping under `key`, which is made, as a block, if there is none yet."""
    if not isinstance(mapping.get(key), Map):
        put(mapping, key, Map(), order)
    inner: Map = mapping[key]
    inner.block = inner.block or not inner
    return inner


def listed(value: Any) -> list[Any]:
    """The items of a value that may be one item, a list of them, or null."""
    return value if isinstance(value, Seq) else [] if value is None else [value]
