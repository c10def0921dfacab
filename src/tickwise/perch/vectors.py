"""What perch needs of vectors beyond their own methods.

These run many times for each creature and tick, and CPython is slow to make a vector. So each of
them works on components, and makes only its result.
"""

from math import sqrt
from typing import Protocol

from tickwise import Array, Vec3

# What a caller may give for a vector.
Vector = Vec3 | tuple[float, float, float]
# What a caller is given, for which `+` and truth mean what they do for any tuple.
Triple = tuple[float, float, float]

ZERO = Vec3(0, 0, 0)
UP = Vec3(0, 1, 0)
FORWARD = Vec3(0, 0, 1)
TINY = 1e-9
_new = tuple.__new__


class Numbers(Protocol):
    """A tuple, a vector or an array field."""

    def __getitem__(self, index: int, /) -> float: ...


def read(numbers: Numbers, at: int = 0) -> Vec3:
    """The three numbers from `at` on."""
    return _new(Vec3, (numbers[at], numbers[at + 1], numbers[at + 2]))


def plain(vector: Vec3) -> Triple:
    return vector.x, vector.y, vector.z


def write(field: Array[float], value: Vector) -> None:
    field[0], field[1], field[2] = value


def unit(a: Vector, fallback: Vec3) -> Vec3:
    """The direction of `a`, or `fallback` if it has none."""
    x, y, z = a
    size = sqrt(x * x + y * y + z * z)
    return _new(Vec3, (x / size, y / size, z / size)) if size > TINY else fallback


def perpendicular(a: Vec3, axis: Vec3, fallback: Vec3) -> Vec3:
    """The direction of the part of `a` that is square to the unit vector `axis`."""
    share = a.dot(axis)
    return unit((a.x - axis.x * share, a.y - axis.y * share, a.z - axis.z * share), fallback)
