"""Vectors as tuples, in the arithmetic on which both engines agree to the bit."""

import math

import tickwise as tw

Vector = tuple[float, float, float]

ZERO = (0.0, 0.0, 0.0)
UP = (0.0, 1.0, 0.0)
FORWARD = (0.0, 0.0, 1.0)
TINY = 1e-9


def read(field: tw.Array[float]) -> Vector:
    return field[0], field[1], field[2]


def read_at(table: tw.Array[float], at: int) -> Vector:
    return table[at], table[at + 1], table[at + 2]


def write(field: tw.Array[float], value: Vector) -> None:
    field[0], field[1], field[2] = value


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def along(start: Vector, direction: Vector, amount: float) -> Vector:
    """`start + direction * amount`."""
    return (
        start[0] + direction[0] * amount,
        start[1] + direction[1] * amount,
        start[2] + direction[2] * amount,
    )


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Vector) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


def unit(a: Vector, fallback: Vector) -> Vector:
    """The direction of `a`, or `fallback` if it has none."""
    size = length(a)
    return (a[0] / size, a[1] / size, a[2] / size) if size > TINY else fallback


def clamp_length(a: Vector, most: float) -> Vector:
    size = length(a)
    return scaled(a, most / size) if size > most else a


def perpendicular(a: Vector, axis: Vector, fallback: Vector) -> Vector:
    """The direction of the part of `a` that is square to the unit vector `axis`."""
    return unit(along(a, axis, -dot(a, axis)), fallback)
