"""Text, records and lists as logic in CPython reads and writes them, in place in their bytes."""

import operator
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple, NoReturn

from tickwise.codegen.primitives import fail
from tickwise.data.fields import FieldType
from tickwise.data.packed import WORD, ListType, RecordType, TextType, format_of, listed
from tickwise.data.texts import TEXTS, Text

_COUNT = struct.Struct("<q")
_REFUSED = (TypeError, ValueError, OverflowError, struct.error)
_new = tuple.__new__


class Codec(NamedTuple):
    """`read` takes a buffer and an offset. `encode` gives a value's bytes, or raises `_REFUSED`."""

    read: Callable[[Any, int], Any]
    encode: Callable[[Any], bytes]


class ArrayView:
    """The elements of an array or a list, at `offset` in `buffer`."""

    __slots__ = ("_buffer", "_length")
    # Set for each field by a subclass.
    _what: str
    _item: FieldType
    _size: int
    _start: int
    _writable: bool
    _read: Callable[[Any, int], Any]
    _encode: Callable[[Any], bytes]

    def __init__(self, buffer: Any, length: int = 0) -> None:
        self._buffer, self._length = buffer, length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            return list(self)[index]
        return self._read(self._buffer, self._start + self._place(index) * self._size)

    def __setitem__(self, index: int, value: object) -> None:
        self._splice(self._place(index), 1, self._bytes_of(value))

    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place < len(self):
            yield self._read(self._buffer, self._start + place * self._size)
            place += 1

    def __repr__(self) -> str:
        return repr(list(self))

    def _place(self, index: int) -> int:
        length = len(self)
        if not -length <= operator.index(index) < length:
            raise IndexError(f"{self._what} has no item {index}, since it has {length}")
        return operator.index(index) % length

    def _bytes_of(self, value: object) -> bytes:
        try:
            return self._encode(value)
        except _REFUSED as error:
            refuse(f"an item of {self._what}", self._item, value, error)

    def _splice(self, place: int, removed: int, added: bytes) -> None:
        if not self._writable:
            fail("cannot change {}: its block is read-only here", self._what)
        put(self._buffer, self._start + place * self._size, added)


class ListView(ArrayView):
    """It behaves as a list does, within its capacity."""

    __slots__ = ()
    _capacity: int

    def __len__(self) -> int:
        count: int = _COUNT.unpack_from(self._buffer, self._start - WORD)[0]
        return count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple | ListView) and list(self) == list(other)

    def __delitem__(self, index: object) -> None:
        fail("{} has no `del`: call its pop(index) or its clear()", self._what)

    def append(self, item: object) -> None:
        self._splice(len(self), 0, self._bytes_of(item))

    def extend(self, items: Iterable[object]) -> None:
        self._splice(len(self), 0, b"".join(map(self._bytes_of, items)))

    def insert(self, index: int, item: object) -> None:
        place = slice(operator.index(index), None).indices(len(self))[0]
        self._splice(place, 0, self._bytes_of(item))

    def pop(self, index: int = -1) -> Any:
        place = self._place(index)
        item = self._read(self._buffer, self._start + place * self._size)
        self._splice(place, 1, b"")
        return item

    def remove(self, item: object) -> None:
        self._splice(self.index(item), 1, b"")

    def index(self, item: object) -> int:
        for place, each in enumerate(self):
            if each == item:
                return place
        raise ValueError(f"{item!r} is not in {self._what}")

    def count(self, item: object) -> int:
        return sum(each == item for each in self)

    def clear(self) -> None:
        self._splice(0, len(self), b"")

    def _splice(self, place: int, removed: int, added: bytes) -> None:
        """Put the `added` items in the place of that many. Every change goes through here."""
        if not self._writable:
            fail("cannot change {}: its block is read-only here", self._what)
        size, before = self._size, len(self)
        after = before - removed + len(added) // size
        if after > self._capacity:
            fail(_FULL, self._what, self._capacity)
        if self._lands():
            memory = memoryview(self._buffer).cast("B")
            start, end = self._start + place * size, self._start + before * size
            moved = added + memory[start + removed * size : end]
            moved = moved.ljust(end - start, b"\0")
            memory[start : start + len(moved)] = moved
            _COUNT.pack_into(memory, self._start - WORD, after)

    def _lands(self) -> bool:
        """Whether a change counts, which in an operation depends on the rank of its writer."""
        return True


_FULL = "{} is full: it holds up to {} items. Test its len() first, or raise its up_to"


def field_property(what: str, kind: FieldType, offset: int, writable: bool) -> property:
    """For a class whose objects are buffers."""
    if kind.length is not None or isinstance(kind, ListType):
        view = view_class(what, kind, offset, writable)
        read: Callable[[Any], Any] = partial(view, length=kind.length) if kind.length else view
    elif isinstance(kind, RecordType) and kind.is_vector:
        return _vector_property(what, kind, offset)
    else:
        read_at = codec(kind).read

        def read(buffer: Any) -> Any:
            return read_at(buffer, offset)

    def write(buffer: Any, value: object) -> None:
        put(buffer, offset, encoded(what, kind, value))

    return property(read, write)


def stored_property(kind: FieldType, offset: int) -> property:
    """As `field_property`, with values as they are stored."""
    layout = struct.Struct(f"{kind.dtype.itemsize}s" * (kind.length or 1))

    def read(buffer: Any) -> Any:
        values = layout.unpack_from(buffer, offset)
        return values if kind.length else values[0]

    def write(buffer: Any, value: Any) -> None:
        layout.pack_into(buffer, offset, *(value if kind.length else (value,)))

    return property(read, write)


def read_only(what: str, kind: FieldType) -> Callable[[Any], Any]:
    """What makes, from all the bytes of a field, the value that logic reads."""
    if kind.length is None:
        return field_property(what, kind, 0, writable=False).__get__
    view = view_class(what, kind, 0, writable=False)
    return lambda array: view(array.tobytes(), len(array))


def view_class(what: str, kind: FieldType, offset: int, writable: bool) -> Any:
    item, is_list = (kind.item, True) if isinstance(kind, ListType) else (kind.element, False)
    read, encode = staticmethod(codec(item).read), staticmethod(codec(item).encode)
    members = {
        "__slots__": (), "_what": what, "_item": item, "_size": item.size, "_writable": writable,
        "_start": offset + WORD * is_list, "_read": read, "_encode": encode,
        "_capacity": getattr(kind, "capacity", 0),
    }  # fmt: skip
    return type("List" if is_list else "Array", (ListView if is_list else ArrayView,), members)


def encoded(what: str, kind: FieldType, value: object) -> bytes:
    """The bytes of a whole field. A value that does not fit is a fault."""
    try:
        if kind.length is None and not isinstance(kind, ListType):
            return codec(kind).encode(value)
        items = listed(value, "a sequence")
        if isinstance(kind, ListType):
            if len(items) > kind.capacity:
                fail(_FULL, what, kind.capacity)
            joined = b"".join(map(codec(kind.item).encode, items))
            return (_COUNT.pack(len(items)) + joined).ljust(kind.size, b"\0")
        if len(items) != kind.length:
            raise ValueError(f"it has {len(items)} values")
        return b"".join(map(codec(kind.element).encode, items))
    except _REFUSED as error:
        refuse(what, kind, value, error)


def put(buffer: Any, offset: int, data: bytes) -> None:
    memoryview(buffer).cast("B")[offset : offset + len(data)] = data


def refuse(what: str, kind: FieldType, value: object, error: Exception) -> NoReturn:
    reason = f": {error}" if isinstance(error, ValueError) else ""
    fail("{} is {}, and cannot hold {!r}{}", what, kind, value, reason)


@cache
def codec(kind: FieldType) -> Codec:
    if isinstance(kind, RecordType):
        return _record_codec(kind)
    if isinstance(kind, TextType):
        texts, code_at = TEXTS.by_code, _COUNT.unpack_from
        return Codec(lambda buffer, offset: texts[code_at(buffer, offset)[0]], _encode_text)
    layout = format_of([(kind, 0)], kind.size)
    unpack = layout.unpack_from

    def encode_member(value: Any) -> bytes:
        return layout.pack(kind.coerce(operator.index(value)))

    encode = encode_member if kind.enum else layout.pack
    return Codec(lambda buffer, offset: unpack(buffer, offset)[0], encode)


def _encode_text(value: object) -> bytes:
    if type(value) is Text and value.code in TEXTS.by_code:
        return _COUNT.pack(value.code)
    if not isinstance(value, str):
        raise TypeError
    code = TEXTS.enter(value) if TEXTS.is_open else TEXTS.constants.get(value)
    if code is None:
        raise ValueError(
            "logic cannot build new text. Store a text that is written out in the logic or that "
            "another field holds, or let the game set the field"
        )
    return _COUNT.pack(code)


def _record_codec(kind: RecordType) -> Codec:
    cls, codecs = kind.cls, list(map(codec, kind.parts))
    placed = list(zip(kind.parts, kind.offsets, strict=True))
    layout = format_of(placed, kind.size)
    is_plain = not any(part.is_packed or part.enum for part in kind.parts)
    readers = [(each.read, at) for each, at in zip(codecs, kind.offsets, strict=True)]
    encoders = [each.encode for each in codecs]
    joined = format_of([(FieldType(f"V{part.size}"), at) for part, at in placed], kind.size)

    def read(buffer: Any, offset: int) -> Any:
        if is_plain:
            return _new(cls, layout.unpack_from(buffer, offset))
        return _new(cls, [member(buffer, offset + at) for member, at in readers])

    def encode(value: Any) -> bytes:
        if isinstance(value, str):
            raise TypeError
        if len(value) != len(encoders):
            raise ValueError(f"that has {len(value)} values, and {kind} has {len(encoders)}")
        return (
            layout.pack(*value) if is_plain else joined.pack(*map(operator.call, encoders, value))
        )

    return Codec(read, encode)


def _vector_property(what: str, kind: RecordType, offset: int) -> property:
    """As any record's, with no call between the attribute and its bytes."""
    layout, cls = struct.Struct(f"<{len(kind.members)}d"), kind.cls
    unpack, pack = layout.unpack_from, layout.pack_into

    def read(buffer: Any) -> Any:
        return _new(cls, unpack(buffer, offset))

    def write(buffer: Any, value: Any) -> None:
        if type(value) is cls:
            pack(buffer, offset, *value)
        else:
            put(buffer, offset, encoded(what, kind, value))

    return property(read, write)
