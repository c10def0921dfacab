"""What perch needs of vectors beyond their own methods."""

from typing import Protocol

from tickwise import Array, Vec3

# What a caller may give for a vector.
Vector = tuple[float, float, float]

ZERO = Vec3(0, 0, 0)
UP = Vec3(0, 1, 0)
FORWARD = Vec3(0, 0, 1)
TINY = 1e-9


class Numbers(Protocol):
    """A tuple, a vector or an array field."""

    def __getitem__(self, index: int, /) -> float: ...


def read(numbers: Numbers, at: int = 0) -> Vec3:
    """The three numbers from `at` on."""
    return Vec3(numbers[at], numbers[at + 1], numbers[at + 2])


def write(field: Array[float], value: Vec3) -> None:
    field[0], field[1], field[2] = value


def unit(a: Vec3, fallback: Vec3) -> Vec3:
    """The direction of `a`, or `fallback` if it has none."""
    size = a.length()
    return a / size if size > TINY else fallback


def perpendicular(a: Vec3, axis: Vec3, fallback: Vec3) -> Vec3:
    """The direction of the part of `a` that is square to the unit vector `axis`."""
    return unit(a - axis * a.dot(axis), fallback)
