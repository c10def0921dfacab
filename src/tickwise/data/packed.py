"""The field types whose values are packed into bytes: text, records and lists.

To the rest of Tickwise such a value is one opaque scalar, which is copied, kept and compared as
`bytes`. It is a whole number of words, and whatever it does not use is zero.
"""

import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.data.errors import suggestion
from tickwise.data.fields import FLOAT, INT, Field, FieldType, GridType, Value
from tickwise.data.texts import TEXTS
from tickwise.data.vectors import VECTORS, Vec2, Vec3

WORD = 8
MAX_CAPACITY = 65_536


@dataclass(frozen=True)
class PackedType(FieldType):
    """`scalar` is NumPy's name for that many bytes. With a `length`, it is an array of them."""

    is_packed = True

    @property
    def zero(self) -> Value:
        zero = bytes(self.dtype.itemsize)
        return zero if self.length is None else (zero,) * self.length

    @property
    def pooled(self) -> FieldType:
        return self

    @property
    def pool(self) -> str:
        parts = self.length, str(self), _outline(self.element)
        return f"packed_{blake2b(repr(parts).encode(), digest_size=4).hexdigest()}"

    def _present_one(self, stored: Any) -> Any:
        if not isinstance(stored, bytes | np.void):
            return self._present_one(self._coerce_one(stored))
        return self.unpacked(stored if isinstance(stored, bytes) else stored.tobytes())

    def unpacked(self, stored: bytes) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class TextType(PackedType):
    """The code of a text in the table of texts."""

    @property
    def name(self) -> str:
        return "str"

    def unpacked(self, stored: bytes) -> str:
        return str(TEXTS.by_code[int.from_bytes(stored, "little")])

    def _coerce_one(self, value: object) -> bytes:
        if not isinstance(value, str):
            raise TypeError(f"expected str, got {value!r}")
        return TEXTS.enter(value).to_bytes(WORD, "little")


@dataclass(frozen=True)
class RecordType(PackedType):
    """A NamedTuple. Its members lie in order, each aligned as in a C struct."""

    cls: Any = None
    members: tuple[Field, ...] = ()

    @classmethod
    def of(cls, record: type, members: Sequence[Field]) -> "RecordType":
        size = placed([member.type.size for member in members])[1]
        return cls(f"V{size}", cls=record, members=tuple(members))

    @property
    def name(self) -> str:
        return str(self.cls.__name__)

    @property
    def is_vector(self) -> bool:
        return self.cls in VECTORS

    @cached_property
    def offsets(self) -> list[int]:
        return placed([member.type.size for member in self.members])[0]

    @cached_property
    def parts(self) -> tuple[FieldType, ...]:
        return tuple(member.type for member in self.members)

    @property
    def blank(self) -> Value:
        blank = self._joined(member.default for member in self.members)
        return blank if self.length is None else (blank,) * self.length

    def split(self, stored: NDArray[Any]) -> list[tuple[FieldType, NDArray[Any]]]:
        pairs = zip(self.parts, self.offsets, strict=True)
        return [(kind, view_at(stored, offset, kind.scalar)) for kind, offset in pairs]

    def unpacked(self, stored: bytes) -> Any:
        pairs = zip(self.parts, self._format.unpack(stored), strict=True)
        return tuple.__new__(self.cls, [kind.present(value) for kind, value in pairs])

    def _coerce_one(self, value: object) -> bytes:
        names = [member.name for member in self.members]
        if isinstance(value, Mapping):
            for name in value.keys() - set(names):
                raise ValueError(f'{self.name} has no member "{name}": {suggestion(name, names)}')
            value = [value.get(m.name, m.type.present(m.default)) for m in self.members]
        values = listed(value, self.name)
        if len(values) != len(names):
            raise ValueError(
                f"expected {self.name}, which has {len(names)} values ({', '.join(names)}), "
                f"got {len(values)}"
            )
        return self._joined(map(self._coerce_member, self.members, values))

    def _coerce_member(self, member: Field, value: object) -> Value:
        try:
            return member.type.coerce(value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{self.name}.{member.name}: {error}") from None

    def _joined(self, values: Iterable[Value]) -> bytes:
        return _packed(self._format, values)

    @cached_property
    def _format(self) -> struct.Struct:
        return format_of(zip(self.parts, self.offsets, strict=True), self.dtype.itemsize)


@dataclass(frozen=True)
class ListType(PackedType):
    """A word that counts the items, and then room for `capacity` of them."""

    item: FieldType = INT
    capacity: int = 0

    @classmethod
    def of(cls, item: FieldType, capacity: int) -> "ListType":
        return cls(f"V{list_size(item.size, capacity)}", item=item, capacity=capacity)

    @property
    def name(self) -> str:
        return f"List[{self.item}] up to {self.capacity}"

    @property
    def parts(self) -> tuple[FieldType, ...]:
        return (self.item,)

    def split(self, stored: NDArray[Any]) -> list[tuple[FieldType, NDArray[Any]]]:
        items = view_at(stored, WORD, (self.item.scalar, (self.capacity,)))
        return [(INT, view_at(stored, 0, np.int64)), (self.item, items)]

    def unpacked(self, stored: bytes) -> list[Any]:
        count = int.from_bytes(stored[:WORD], "little")
        items = np.frombuffer(stored, self.item.dtype, count, WORD).tolist()
        return list(map(self.item.present, items))

    def _coerce_one(self, value: object) -> bytes:
        values = listed(value, "a list")
        if len(values) > self.capacity:
            raise ValueError(f"the list holds up to {self.capacity:,} items, not {len(values):,}")
        one = format_of([(self.item, 0)], self.item.size)
        items = b"".join([_packed(one, [self.item.coerce(each)]) for each in values])
        return (len(values).to_bytes(WORD, "little") + items).ljust(self.size, b"\0")


def listed(value: Any, expected: str) -> list[Any]:
    """The items of a sequence, of any class."""
    is_sequence = isinstance(value, Iterable) or (
        isinstance(value, Sized) and hasattr(value, "__getitem__")
    )
    if not is_sequence or isinstance(value, str | bytes | Mapping | set | frozenset):
        raise TypeError(f"expected {expected}, got {value!r}")
    return list(value)


def placed(sizes: Iterable[int]) -> tuple[list[int], int]:
    """The offsets of a record's members that have these sizes, and the record's own size."""
    offsets, end = [], 0
    for size in sizes:
        offsets.append(end + -end % min(size, WORD))
        end = offsets[-1] + size
    return offsets, end + -end % WORD


def list_size(item_size: int, capacity: int) -> int:
    return WORD + item_size * capacity + -(item_size * capacity) % WORD


def view_at(stored: NDArray[Any], offset: int, dtype: Any) -> NDArray[Any]:
    """A view of what lies at `offset` in each of these packed values."""
    shape = {"names": ["part"], "formats": [dtype], "offsets": [offset]}
    part: NDArray[Any] = stored.view(np.dtype({**shape, "itemsize": stored.itemsize}))["part"]  # type: ignore[call-overload]
    return part


def format_of(parts: Iterable[tuple[FieldType, int]], size: int) -> struct.Struct:
    """For `size` bytes with a stored value of each type at its offset."""
    letters, end = "<", 0
    for kind, offset in parts:
        letter = _LETTERS.get(kind.scalar, f"{kind.size}s")
        letters, end = f"{letters}{offset - end}x{letter}", offset + kind.size
    return struct.Struct(f"{letters}{size - end}x")


def leaves(kind: FieldType, stored: NDArray[Any]) -> Iterator[tuple[FieldType, NDArray[Any]]]:
    """Views of each number and text within an array of stored values, with its type.

    A vector comes as an array of floats would, so that the two have the same checksum.
    """
    if isinstance(kind, RecordType) and kind.is_vector:
        yield FLOAT, view_at(stored, 0, (np.float64, (len(kind.members),)))
    elif isinstance(kind, RecordType | ListType):
        for part, values in kind.split(stored):
            yield from leaves(part, values)
    else:
        yield kind.element, stored


def types_in(kind: FieldType) -> Iterator[FieldType]:
    """The type of one element, and all the types within it."""
    yield kind.element
    for part in kind.parts if isinstance(kind, RecordType | ListType) else ():
        yield from types_in(part)


def with_leaves(kind: FieldType, value: Any, change: Callable[[FieldType, Any], Any]) -> Any:
    """`value` with each number and text in it changed. A part of the wrong shape is left alone."""
    is_sequence = isinstance(value, list | tuple)
    if kind.length is not None or isinstance(kind, ListType):
        item = kind.item if isinstance(kind, ListType) else kind.element
        item = kind.line if isinstance(kind, GridType) else item
        return [with_leaves(item, each, change) for each in value] if is_sequence else value
    if not isinstance(kind, RecordType):
        return change(kind, value)
    if is_sequence and len(value) == len(kind.parts):
        return [with_leaves(*pair, change) for pair in zip(kind.parts, value, strict=True)]
    if isinstance(value, Mapping):
        given = (member for member in kind.members if member.name in value)
        return {**value, **{m.name: with_leaves(m.type, value[m.name], change) for m in given}}
    return value


def has_text(kind: FieldType) -> bool:
    return any(isinstance(each, TextType) for each in types_in(kind))


def constant(kind: FieldType, value: object) -> Value:
    """As `coerce`, for a value that is written in logic or in an asset. Its texts stay for ever."""
    stored = kind.coerce(value)
    if has_text(kind):
        TEXTS.pin(TEXTS.found_in(stored))
    return stored


def _packed(layout: struct.Struct, values: Iterable[Value]) -> bytes:
    try:
        return layout.pack(*values)
    except OverflowError:
        raise ValueError("the number is too large for float32") from None


def _outline(kind: FieldType) -> object:
    parts = kind.parts if isinstance(kind, RecordType | ListType) else ()
    return kind.scalar, isinstance(kind, TextType), list(map(_outline, parts))


def _vector(cls: type[Vec2] | type[Vec3]) -> RecordType:
    return RecordType.of(cls, [Field(name, FLOAT, 0.0) for name in cls._fields])


_LETTERS = {
    "bool": "?", "int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B",
    "uint16": "H", "uint32": "I", "float32": "f", "float64": "d",
}  # fmt: skip
TEXT = TextType(f"V{WORD}")
VEC2, VEC3 = _vector(Vec2), _vector(Vec3)
