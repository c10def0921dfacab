"""Dataclasses as native code holds them: words that point at each other, typed by annotations.

Each number and each reference is one word. A sequence is its length, its room and then its items,
and a dict is a sequence of keys and values in which a key is found by its low bits.
"""

import dataclasses
import operator
import struct
import typing
from collections.abc import Iterator, MutableSequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    overload_method,
    register_model,
)
from numpy.typing import NDArray

from tickwise.backends.native.stand_ins import COMPENSATES_FLOATS

_WORD = ir.IntType(64)
_LENGTH, _ROOM, _ITEMS = range(3)
_NUMBERS = {float: types.float64, int: types.int64, bool: types.boolean}
_NO_KEY = -1.0


class StructType(types.Type):  # type: ignore[misc]
    def __init__(self, cls: type) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__qualname__}")


class ItemsType(types.IterableType):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"items({item})")

    @property
    def iterator_type(self) -> Any:
        return _IteratorType(self)


class _DictType(types.Type):  # type: ignore[misc]
    def __init__(self, value: Any) -> None:
        self.entries = ItemsType(types.Tuple((types.float64, value)))
        super().__init__(f"dict({value})")


class _IteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, items: ItemsType) -> None:
        self.items = items
        super().__init__(f"iterator({items})", items.item)


class _Reference(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


class _Iterator(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _IteratorType) -> None:
        members = [("items", kind.items), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


for _kind in (StructType, ItemsType, _DictType):
    register_model(_kind)(_Reference)
register_model(_IteratorType)(_Iterator)


def type_of(annotation: Any) -> Any:
    """None for what native code cannot hold, such as a string."""
    origin, inside = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return getattr(types, inside[1])
    if origin is MutableSequence:
        return types.CPointer(type_of(inside[0]))
    if origin is list or (origin is tuple and inside[-1] is ...):
        return ItemsType(type_of(inside[0]))
    if origin is tuple:
        return types.Tuple(tuple(map(type_of, inside)))
    if origin is dict:
        return _DictType(type_of(inside[1]))
    is_struct = isinstance(annotation, type) and dataclasses.is_dataclass(annotation)
    return StructType(annotation) if is_struct else _NUMBERS.get(annotation)


@cache
def members_of(cls: type) -> dict[str, tuple[int, Any]]:
    """The place and the type of each."""
    members, place = {}, 0
    for name, annotation in typing.get_type_hints(cls, include_extras=True).items():
        if (kind := type_of(annotation)) is not None:
            members[name] = place, kind
            place += _size(kind)
    return members


def shapes(kinds: list[Any]) -> Iterator[str]:
    """A description of these types, and of all that they hold."""
    for kind in kinds:
        inside: Any = kind if isinstance(kind, types.BaseTuple) else ()
        if isinstance(kind, StructType):
            yield f"{kind} {members_of(kind.cls)}"
            inside = [member for _, member in members_of(kind.cls).values()]
        elif isinstance(kind, ItemsType | _DictType):
            inside = [kind.item if isinstance(kind, ItemsType) else kind.entries]
        kinds += [each for each in inside if each not in kinds]


def _size(kind: Any) -> int:
    return len(kind) if isinstance(kind, types.BaseTuple) else 1


def pack(root: object, room: int) -> NDArray[np.int64]:
    """A copy of `root`, at the start of an array that must not move. Lists have `room` items."""
    packer = _Packer(room)
    packer.place_of(StructType(type(root)), root)
    words = np.array(packer.words, np.int64)
    words[packer.references] = words[packer.references] * words.itemsize + words.ctypes.data
    return words


class _Packer:
    def __init__(self, room: int) -> None:
        self.words: list[int] = []
        self.references: list[int] = []
        self._room = room
        self._places: dict[int, int] = {}

    def place_of(self, kind: Any, value: Any) -> int:
        if id(value) not in self._places:
            size, contents = self._contents(kind, value)
            self._places[id(value)] = start = len(self.words)
            self.words += [0] * size
            for place, member, each in contents:
                self._put(start + place, member, each)
        return self._places[id(value)]

    def _contents(self, kind: Any, value: Any) -> tuple[int, list[tuple[int, Any, Any]]]:
        if isinstance(kind, StructType):
            members = members_of(kind.cls)
            contents = [(*at, getattr(value, name, None)) for name, at in members.items()]
            return sum(_size(member) for _, member in members.values()), contents
        if isinstance(kind, _DictType):
            kind, value = kind.entries, _hashed(value)
        room, size = self._room if isinstance(value, list) else len(value), _size(kind.item)
        items = ((_ITEMS + n * size, kind.item, each) for n, each in enumerate(value))
        head = [(_LENGTH, types.int64, len(value)), (_ROOM, types.int64, room)]
        return _ITEMS + room * size, [*head, *items]

    def _put(self, place: int, kind: Any, value: Any) -> None:
        if value is None:
            return
        if isinstance(kind, types.BaseTuple):
            for at, (member, each) in enumerate(zip(kind, value, strict=True), place):
                self._put(at, member, each)
        elif kind == types.float64:
            (self.words[place],) = struct.unpack("q", struct.pack("d", value))
        elif kind in _NUMBERS.values():
            self.words[place] = int(value)
        else:
            self.words[place] = self.place_of(kind, value)
            self.references.append(place)


def _hashed(mapping: dict[float, object]) -> tuple[tuple[float, object], ...]:
    """Keys are whole numbers from 0. At least half of the entries stay empty."""
    entries: list[tuple[float, object]] = [(_NO_KEY, None)] * (2 << len(mapping).bit_length())
    for key, value in mapping.items():
        place = int(key) % len(entries)
        while entries[place][0] != _NO_KEY:
            place = (place + 1) % len(entries)
        entries[place] = key, value
    return tuple(entries)


def _words(builder: Any, kind: Any, start: Any, place: Any) -> Iterator[Any]:
    first = builder.gep(start, [_WORD(place) if isinstance(place, int) else place], inbounds=True)
    return (builder.gep(first, [_WORD(n)], inbounds=True) for n in range(_size(kind)))


def _load(context: Any, builder: Any, kind: Any, start: Any, place: Any) -> Any:
    words = list(_words(builder, kind, start, place))
    if isinstance(kind, types.BaseTuple):
        parts = [_load(context, builder, k, word, 0) for k, word in zip(kind, words, strict=True)]
        return context.make_tuple(builder, kind, parts)
    if kind == types.boolean:
        return builder.icmp_signed("!=", builder.load(words[0]), _WORD(0))
    return builder.load(builder.bitcast(words[0], context.get_value_type(kind).as_pointer()))


def _store(builder: Any, kind: Any, start: Any, place: Any, value: Any) -> None:
    words = list(_words(builder, kind, start, place))
    if isinstance(kind, types.BaseTuple):
        for n, word in enumerate(words):
            _store(builder, kind[n], word, 0, builder.extract_value(value, n))
    elif kind == types.boolean:
        builder.store(builder.zext(value, _WORD), words[0])
    else:
        builder.store(value, builder.bitcast(words[0], value.type.as_pointer()))


def _item_place(builder: Any, kind: ItemsType, index: Any) -> Any:
    return builder.add(builder.mul(index, _WORD(_size(kind.item))), _WORD(_ITEMS))


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        return members_of(owner.cls).get(name, (0, None))[1]


def _get(context: Any, builder: Any, owner: StructType, value: Any, name: str) -> Any:
    place, kind = members_of(owner.cls)[name]
    return _load(context, builder, kind, value, place)


def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    place, kind = members_of(signature.args[0].cls)[name]
    _store(builder, kind, args[0], place, context.cast(builder, args[1], signature.args[1], kind))


def _is(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.icmp_unsigned("==", *args)


def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.items, iterator.index = args[0], cgutils.alloca_once_value(builder, _WORD(0))
    return iterator._getvalue()


def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    kind = signature.args[0].items
    iterator = context.make_helper(builder, signature.args[0], args[0])
    index = builder.load(iterator.index)
    has_more = builder.icmp_signed("<", index, builder.load(iterator.items))
    result.set_valid(has_more)
    with builder.if_then(has_more):
        place = _item_place(builder, kind, index)
        result.yield_(_load(context, builder, kind.item, iterator.items, place))
        builder.store(builder.add(index, _WORD(1)), iterator.index)


lower_getattr_generic(StructType)(_get)
lower_setattr_generic(StructType)(_set)
lower_builtin(operator.is_, StructType, StructType)(_is)
lower_builtin("getiter", ItemsType)(_iterate)
lower_builtin("iternext", _IteratorType)(iternext_impl(RefType.UNTRACKED)(_next))


def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    return _load(context, builder, kind.item, args[0], _item_place(builder, kind, args[1]))


def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    _store(builder, kind.item, args[0], _item_place(builder, kind, args[1]), args[2])
    return context.get_dummy_value()


def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(args[0])


def _declare(function: Any, lower: Any, arity: int, signature_of: Any) -> None:
    def generic(self: Any, args: Any, named: Any) -> Any:
        return signature_of(args[0]) if isinstance(args[0], ItemsType) else None

    infer_global(function)(type("ItemsTemplate", (AbstractTemplate,), {"generic": generic}))
    lower_builtin(function, ItemsType, *[types.Integer, types.Any][: arity - 1])(lower)


_declare(len, _length, 1, types.int64)
_declare(operator.getitem, _get_item, 2, lambda items: items.item(items, types.int64))
_declare(operator.setitem, _set_item, 3, lambda items: types.none(items, types.int64, items.item))


@intrinsic  # type: ignore[untyped-decorator]
def _head(typing: Any, items: Any) -> Any:
    return types.CPointer(types.int64)(items), lambda context, builder, signature, args: args[0]


@intrinsic  # type: ignore[untyped-decorator]
def _entries(typing: Any, mapping: Any) -> Any:
    return mapping.entries(mapping), lambda context, builder, signature, args: args[0]


def _append(items: Any, item: Any) -> None:
    head = _head(items)
    if head[_LENGTH] == head[_ROOM]:
        raise MemoryError
    items[head[_LENGTH]] = item
    head[_LENGTH] += 1


def _clear(items: Any) -> None:
    _head(items)[_LENGTH] = 0


def _sort(items: Any) -> None:
    for end in range(1, len(items)):
        item, place = items[end], end
        while place and item < items[place - 1]:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item


def _sum(items: Any) -> float:
    total = lost = 0.0
    for term in items:
        after = total + term
        lost += (total - after) + term if abs(total) >= abs(term) else (term - after) + total
        total = after
    return total + lost if COMPENSATES_FLOATS and lost and np.isfinite(lost) else total


def _look_up(mapping: Any, key: Any) -> Any:
    entries = _entries(mapping)
    mask = len(entries) - 1
    place = int(key) & mask if 0.0 <= key < 2.0**53 else 0
    while entries[place][0] != _NO_KEY:
        if entries[place][0] == key:
            return entries[place][1]
        place = (place + 1) & mask
    raise KeyError


_OPTIONS = {"strict": False, "jit_options": {"_nrt": False, "forceinline": True}}
overload_method(ItemsType, "append", **_OPTIONS)(lambda items, item: _append)
overload_method(ItemsType, "clear", **_OPTIONS)(lambda items: _clear)
overload_method(ItemsType, "sort", **_OPTIONS)(lambda items: _sort)
overload(sum, **_OPTIONS)(lambda items: _sum if isinstance(items, ItemsType) else None)
overload(operator.getitem, **_OPTIONS)(
    lambda mapping, key: _look_up if isinstance(mapping, _DictType) else None
)
