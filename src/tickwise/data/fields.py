"""The types that a field may have, and the values that fit them."""

import numbers
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NewType, Protocol, TypeVar, cast

import numpy as np

ActorId = NewType("ActorId", int)
"""Names an actor within its world. Ids start at 1, so 0 is nobody."""

Scalar = bool | int | float
Value = Scalar | tuple[Scalar, ...]

SCALARS = (
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "float32", "float64",
)  # fmt: skip

_T = TypeVar("_T")


class Array(Protocol[_T]):
    """An array field. Logic may index it, iterate over it and take its length."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_T]: ...
    def __getitem__(self, index: int, /) -> _T: ...
    def __setitem__(self, index: int, value: _T, /) -> None: ...


def array(values: Iterable[_T] = ()) -> Array[_T]:
    """The default of an array field, which also fixes its length: `tw.array([0.0] * 3)`."""
    return cast("Array[_T]", tuple(values))


@dataclass(frozen=True, slots=True)
class FieldType:
    """A scalar, or an array of `length` of them. Only shared data may resize an array."""

    scalar: str
    length: int | None = None
    enum: type[IntEnum] | None = None
    is_actor: bool = False

    @property
    def dtype(self) -> np.dtype[Any]:
        """The NumPy type of one element."""
        return np.dtype(self.scalar)

    @property
    def size(self) -> int:
        return self.dtype.itemsize * (1 if self.length is None else self.length)

    @property
    def element(self) -> "FieldType":
        return FieldType(self.scalar, None, self.enum, self.is_actor)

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

    def __str__(self) -> str:
        name = {"int64": "int", "float64": "float"}.get(self.scalar, self.scalar)
        name = self.enum.__name__ if self.enum else "ActorId" if self.is_actor else name
        return name if self.length is None else f"{name}[{self.length}]"

    def coerce(self, value: object) -> Value:
        """`value` as plain data of this type. Raises TypeError or ValueError if it is not one."""
        if self.length is None:
            return self._coerce_scalar(value)
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            raise TypeError(f"expected {self}, got {value!r}")
        values = tuple(self._coerce_scalar(item) for item in value)
        if len(values) != self.length:
            raise ValueError(f"expected {self}, got {len(values)} values")
        return values

    def present(self, stored: Any) -> Any:
        """A stored value as the game sees it: enums as members, arrays as tuples."""
        if self.length is not None:
            return tuple(self.element.present(item) for item in stored)
        value = stored.item() if isinstance(stored, np.generic) else stored
        if self.enum and value in self.enum._value2member_map_:
            return self.enum(value)
        return value

    def _coerce_scalar(self, value: object) -> Scalar:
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
