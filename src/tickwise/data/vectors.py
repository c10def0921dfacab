"""Vectors. Both engines run these methods, so they keep to the subset that logic may use.

`backends/cpython/components/` also writes them out in logic. For that, each sets a variable only
once, and each `if` ends in a `return` or a `raise`.
"""

from collections.abc import Iterable, Iterator
from math import atan2, cos, sin, sqrt
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self

# Makes a vector without converting its components, which is twice as quick.
_new = tuple.__new__


class Point(Protocol):
    """A sequence of numbers: a vector of ours or of pygame's, a tuple or a list."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[float]: ...


if TYPE_CHECKING:
    # mypy only lets a field take any sequence if its type is not a tuple of a fixed length.
    class _Axes(tuple[float, ...]):
        _fields: ClassVar[tuple[str, ...]]

        @property
        def x(self) -> float: ...
        @property
        def y(self) -> float: ...
        @classmethod
        def _make(cls, components: Iterable[float]) -> Self: ...
        def _replace(self, **components: float) -> Self: ...
        def __get__(self, block: object, owner: object = None) -> Self: ...
        def __set__(self, block: object, value: Point) -> None: ...

    _Axes2 = _Axes

    class _Axes3(_Axes):
        @property
        def z(self) -> float: ...

else:
    _Axes2 = NamedTuple("_Axes2", [("x", float), ("y", float)])  # noqa: UP014
    _Axes3 = NamedTuple("_Axes3", [("x", float), ("y", float), ("z", float)])  # noqa: UP014

    def _refuse(error, vector):
        example = ", ".join(["3", *(f"pos.{axis}" for axis in vector._fields[1:])])
        raise error(f"a vector is immutable: assign a new one, as in pos = ({example})")

    for _axes in (_Axes2, _Axes3):
        _axes.__setattr__ = lambda vector, *_: _refuse(AttributeError, vector)
        _axes.__setitem__ = lambda vector, *_: _refuse(TypeError, vector)


def _not_numbers(cls: type, *given: object) -> TypeError:
    name = cls.__name__
    if hasattr(given[0], "__len__"):
        return TypeError(f"{name} takes separate numbers: to convert a sequence, write {name}(*v)")
    return TypeError(f"{name} takes numbers, not {given}")


class Vec2(_Axes2):
    """An immutable vector. Where a method takes another, any sequence of two numbers will do."""

    __slots__ = ()

    def __new__(cls, x: float = 0.0, y: float = 0.0) -> Self:
        try:
            return _new(cls, (float(x), float(y)))
        except TypeError:
            raise _not_numbers(cls, x, y) from None

    def __repr__(self) -> str:
        return f"Vec2({self.x!r}, {self.y!r})"

    def __bool__(self) -> bool:
        return self.x != 0.0 or self.y != 0.0

    def __neg__(self) -> "Vec2":
        return _new(Vec2, (-self.x, -self.y))

    def __add__(self, other: Point) -> "Vec2":  # type: ignore[override]
        x, y = other
        return _new(Vec2, (self.x + x, self.y + y))

    __radd__ = __add__

    def __sub__(self, other: Point) -> "Vec2":
        x, y = other
        return _new(Vec2, (self.x - x, self.y - y))

    def __rsub__(self, other: Point) -> "Vec2":
        x, y = other
        return _new(Vec2, (x - self.x, y - self.y))

    def __mul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        scale = float(factor)
        return _new(Vec2, (self.x * scale, self.y * scale))

    def __rmul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec2":
        scale = float(divisor)
        return _new(Vec2, (self.x / scale, self.y / scale))

    def length(self) -> float:
        x, y = self.x, self.y
        return sqrt(x * x + y * y)

    def normalized(self) -> "Vec2":
        """The same direction with a length of 1. Zero stays zero."""
        x, y = self.x, self.y
        length = sqrt(x * x + y * y)
        if length == 0.0:
            return self
        return _new(Vec2, (x / length, y / length))

    def distance_to(self, other: Point) -> float:
        x, y = other
        dx, dy = x - self.x, y - self.y
        return sqrt(dx * dx + dy * dy)

    def dot(self, other: Point) -> float:
        x, y = other
        return self.x * x + self.y * y

    def cross(self, other: Point) -> float:
        """Above zero if turning from x towards y is the shorter way to `other`."""
        x, y = other
        return self.x * y - self.y * x

    def lerp(self, other: Point, weight: float) -> "Vec2":
        """This vector at a weight of 0, exactly `other` at 1, and beyond them outside that."""
        x, y = other
        rest = 1.0 - weight
        return _new(Vec2, (self.x * rest + x * weight, self.y * rest + y * weight))

    def move_towards(self, target: Point, distance: float) -> "Vec2":
        """At most `distance` nearer to `target`, and exactly there once that is within reach."""
        x, y = target
        dx, dy = x - self.x, y - self.y
        gap = sqrt(dx * dx + dy * dy)
        if gap <= distance or gap == 0.0:
            return _new(Vec2, (float(x), float(y)))
        share = distance / gap
        return _new(Vec2, (self.x + dx * share, self.y + dy * share))

    def clamp_length(self, most: float) -> "Vec2":
        """The same direction, and no longer than `most`."""
        x, y = self.x, self.y
        length = sqrt(x * x + y * y)
        if length <= most:
            return self
        if most < 0.0:
            raise ValueError(f"a length cannot be clamped to {most}, which is below zero")
        share = most / length
        return _new(Vec2, (x * share, y * share))

    def angle(self) -> float:
        """In radians from the x axis towards the y axis, from -pi to pi."""
        return atan2(self.y, self.x)

    def rotated(self, radians: float) -> "Vec2":
        """Turned from the x axis towards the y axis."""
        cosine, sine = cos(radians), sin(radians)
        return _new(Vec2, (self.x * cosine - self.y * sine, self.x * sine + self.y * cosine))


class Vec3(_Axes3):
    """An immutable vector. Where a method takes another, any sequence of three numbers will do."""

    __slots__ = ()

    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Self:
        try:
            return _new(cls, (float(x), float(y), float(z)))
        except TypeError:
            raise _not_numbers(cls, x, y, z) from None

    def __repr__(self) -> str:
        return f"Vec3({self.x!r}, {self.y!r}, {self.z!r})"

    def __bool__(self) -> bool:
        return self.x != 0.0 or self.y != 0.0 or self.z != 0.0

    def __neg__(self) -> "Vec3":
        return _new(Vec3, (-self.x, -self.y, -self.z))

    def __add__(self, other: Point) -> "Vec3":  # type: ignore[override]
        x, y, z = other
        return _new(Vec3, (self.x + x, self.y + y, self.z + z))

    __radd__ = __add__

    def __sub__(self, other: Point) -> "Vec3":
        x, y, z = other
        return _new(Vec3, (self.x - x, self.y - y, self.z - z))

    def __rsub__(self, other: Point) -> "Vec3":
        x, y, z = other
        return _new(Vec3, (x - self.x, y - self.y, z - self.z))

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        scale = float(factor)
        return _new(Vec3, (self.x * scale, self.y * scale, self.z * scale))

    def __rmul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec3":
        scale = float(divisor)
        return _new(Vec3, (self.x / scale, self.y / scale, self.z / scale))

    def length(self) -> float:
        x, y, z = self.x, self.y, self.z
        return sqrt(x * x + y * y + z * z)

    def normalized(self) -> "Vec3":
        """The same direction with a length of 1. Zero stays zero."""
        x, y, z = self.x, self.y, self.z
        length = sqrt(x * x + y * y + z * z)
        if length == 0.0:
            return self
        return _new(Vec3, (x / length, y / length, z / length))

    def distance_to(self, other: Point) -> float:
        x, y, z = other
        dx, dy, dz = x - self.x, y - self.y, z - self.z
        return sqrt(dx * dx + dy * dy + dz * dz)

    def dot(self, other: Point) -> float:
        x, y, z = other
        return self.x * x + self.y * y + self.z * z

    def cross(self, other: Point) -> "Vec3":
        x, y, z = other
        return _new(
            Vec3, (self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)
        )

    def lerp(self, other: Point, weight: float) -> "Vec3":
        """This vector at a weight of 0, exactly `other` at 1, and beyond them outside that."""
        x, y, z = other
        rest = 1.0 - weight
        return _new(
            Vec3,
            (self.x * rest + x * weight, self.y * rest + y * weight, self.z * rest + z * weight),
        )

    def move_towards(self, target: Point, distance: float) -> "Vec3":
        """At most `distance` nearer to `target`, and exactly there once that is within reach."""
        x, y, z = target
        dx, dy, dz = x - self.x, y - self.y, z - self.z
        gap = sqrt(dx * dx + dy * dy + dz * dz)
        if gap <= distance or gap == 0.0:
            return _new(Vec3, (float(x), float(y), float(z)))
        share = distance / gap
        return _new(Vec3, (self.x + dx * share, self.y + dy * share, self.z + dz * share))

    def clamp_length(self, most: float) -> "Vec3":
        """The same direction, and no longer than `most`."""
        x, y, z = self.x, self.y, self.z
        length = sqrt(x * x + y * y + z * z)
        if length <= most:
            return self
        if most < 0.0:
            raise ValueError(f"a length cannot be clamped to {most}, which is below zero")
        share = most / length
        return _new(Vec3, (x * share, y * share, z * share))


VECTORS = (Vec2, Vec3)
