"""The types that a field may have, and the values that fit them."""

import numbers
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, ClassVar, NewType, Protocol, Self, TypeVar, cast, overload

import numpy as np

ActorId = NewType("ActorId", int)
"""Names an actor within its world. Ids start at 1, so 0 is nobody."""

Scalar = bool | int | float
# A value as it is stored. Text, records and lists are bytes: see `packed.py`.
Value = Scalar | bytes | tuple[Any, ...]

SCALARS = (
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "float32", "float64",
)  # fmt: skip

_T = TypeVar("_T")


class ActorHandle:
    """The base of `tw.Actor`, by which one is recognised in a signature, and given for its id."""

    __slots__ = ()

    @property
    def id(self) -> ActorId:
        raise NotImplementedError


class Array(Protocol[_T]):
    """An array field. Logic may index it, iterate over it and take its length."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_T]: ...
    @overload
    def __getitem__(self, index: int, /) -> _T: ...
    @overload
    def __getitem__(self, index: tuple[int, int], /) -> Any: ...
    def __setitem__(self, index: int, value: _T, /) -> None: ...


class List(Protocol[_T]):
    """A list field, which holds as many items as its default, `tw.up_to(n)`, allows."""

    def __get__(self, block: object, owner: object = None) -> Self: ...
    def __set__(self, block: object, items: Iterable[_T]) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __contains__(self, item: object, /) -> bool: ...
    def __getitem__(self, index: int, /) -> _T: ...
    def __setitem__(self, index: int, item: _T, /) -> None: ...
    def append(self, item: _T, /) -> None: ...
    def extend(self, items: Iterable[_T], /) -> None: ...
    def insert(self, index: int, item: _T, /) -> None: ...
    def pop(self, index: int = -1, /) -> _T: ...
    def remove(self, item: _T, /) -> None: ...
    def index(self, item: _T, /) -> int: ...
    def count(self, item: _T, /) -> int: ...
    def clear(self) -> None: ...


class UpTo(tuple[Any, ...]):
    """The items that a list begins with, and how many it may hold."""

    capacity: object
    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        """An event that was given no items equals the one that arrives with these, as a list."""
        return tuple(self) == (tuple(other) if isinstance(other, list) else other)


def up_to(capacity: int, items: Iterable[_T] = ()) -> List[_T]:
    """The default of a list field, which also fixes its capacity: `tw.up_to(16)`."""
    default = UpTo(items)
    default.capacity = capacity
    return cast("List[_T]", default)


@overload
def array(values: Iterable[list[_T]]) -> Array[Array[_T]]: ...
@overload
def array(values: Iterable[_T] = ()) -> Array[_T]: ...
def array(values: Iterable[Any] = ()) -> Array[Any]:
    """The default of an array field, which also fixes its length: `tw.array([0.0] * 3)`."""
    return cast("Array[Any]", tuple(values))


@dataclass(frozen=True, slots=True)
class FieldType:
    """A scalar, or an array of `length` of them. Only shared data may resize an array."""

    scalar: str
    length: int | None = None
    enum: type[IntEnum] | None = None
    is_actor: bool = False
    is_packed: ClassVar[bool] = False

    @property
    def dtype(self) -> np.dtype[Any]:
        """The NumPy type of one element."""
        return np.dtype(self.scalar)

    @property
    def size(self) -> int:
        return self.dtype.itemsize * (1 if self.length is None else self.length)

    @property
    def alignment(self) -> int:
        return min(self.dtype.itemsize, 8)

    @property
    def element(self) -> "FieldType":
        return self if self.length is None else replace(self, length=None)

    @property
    def pooled(self) -> "FieldType":
        """The type of a cell that states share, to hold values of this type."""
        return FieldType(self.scalar, self.length)

    @property
    def pool(self) -> str:
        """Types of the same pool may share a cell. It is safe to put in source."""
        return self.scalar if self.length is None else f"{self.scalar}x{self.length}"

    @property
    def is_bool(self) -> bool:
        return self.scalar == "bool"

    @property
    def is_float(self) -> bool:
        return self.scalar.startswith("float")

    @property
    def zero(self) -> Value:
        zero: Scalar = False if self.is_bool else 0.0 if self.is_float else 0
        return zero if self.length is None else (zero,) * self.length

    @property
    def blank(self) -> Value:
        """The value of a field that states no default."""
        if self.enum and self.length is None and 0 not in self.enum._value2member_map_:
            return int(next(iter(self.enum)))
        return self.zero

    @property
    def name(self) -> str:
        """Of one element."""
        name = {"int64": "int", "float64": "float"}.get(self.scalar, self.scalar)
        return self.enum.__name__ if self.enum else "ActorId" if self.is_actor else name

    def __str__(self) -> str:
        return self.name if self.length is None else f"{self.name}[{self.length}]"

    def coerce(self, value: object) -> Value:
        """`value` as plain data of this type. Raises TypeError or ValueError if it is not one."""
        if self.length is None:
            return self._coerce_one(value)
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            raise TypeError(f"expected {self}, got {value!r}")
        values = tuple(self._coerce_one(item) for item in value)
        if len(values) != self.length:
            raise ValueError(f"expected {self}, got {len(values)} values")
        return values

    def present(self, stored: Any) -> Any:
        """A stored value as the game sees it: enums as members, arrays as tuples."""
        if self.length is not None:
            return tuple(map(self._present_one, stored))
        return self._present_one(stored)

    def _present_one(self, stored: Any) -> Any:
        value = stored.item() if isinstance(stored, np.generic) else stored
        if self.enum and value in self.enum._value2member_map_:
            return self.enum(value)
        return value

    def _coerce_one(self, value: object) -> Scalar | bytes:
        if isinstance(value, np.generic):
            value = value.item()
        if self.is_bool:
            if isinstance(value, int) and value in (0, 1):
                return bool(value)
        elif self.is_float:
            if isinstance(value, numbers.Real):
                try:
                    return float(value)
                except OverflowError:
                    raise ValueError(f"the number is too large for {self.element}") from None
        elif isinstance(value, int):
            return self._coerce_integer(value)
        elif self.is_actor and isinstance(value, ActorHandle):
            return value.id
        raise TypeError(f"expected {self.element}, got {value!r}")

    def _coerce_integer(self, value: int) -> int:
        if self.enum:
            if isinstance(value, IntEnum) and not isinstance(value, self.enum):
                raise TypeError(f"expected {self.element}, got {value!r}")
            return int(self.enum(value))
        limits = np.iinfo(self.dtype)
        if not limits.min <= value <= limits.max:
            raise ValueError(f"{self.element} holds {limits.min} to {limits.max}")
        return int(value)


@dataclass(frozen=True)
class GridType(FieldType):
    """A shared array of two dimensions: `length` lines of `width`, until it is replaced."""

    width: int = 0

    @property
    def element(self) -> FieldType:
        return FieldType(self.scalar, None, self.enum, self.is_actor)

    @property
    def line(self) -> FieldType:
        return replace(self.element, length=self.width)

    def __str__(self) -> str:
        return f"{self.name}[{self.length}][{self.width}]"

    def coerce(self, value: object) -> Value:
        if not isinstance(value, Iterable):
            raise TypeError(f"expected {self}, got {value!r}")
        return tuple(map(self.line.coerce, value))

    def present(self, stored: Any) -> Any:
        return tuple(map(self.line.present, stored))


BOOL = FieldType("bool")
INT = FieldType("int64")
FLOAT = FieldType("float64")
ACTOR_ID = FieldType("int64", is_actor=True)


@dataclass(frozen=True, slots=True)
class Field:
    """A named, typed value with a default."""

    name: str
    type: FieldType
    default: Value
