"""Cubic Hermite curves, and the table that turns a distance along one into a point."""

import math

import tickwise as tw
from tickwise.perch.vectors import Vector, along, length, minus, scaled

# The start, the tangent there, the end, and the tangent there.
Curve = tuple[Vector, Vector, Vector, Vector]

# Two-point Gauss quadrature samples this far either side of the middle of an interval.
_GAUSS = 0.5 / math.sqrt(3.0)
_REFINEMENTS = 2


def point_at(curve: Curve, t: float) -> Vector:
    start, lead, end, arrival = curve
    rest = 1.0 - t
    point = along(start, minus(end, start), t * t * (3.0 - 2.0 * t))
    return along(along(point, lead, t * rest * rest), arrival, -t * t * rest)


def tangent_at(curve: Curve, t: float) -> Vector:
    start, lead, end, arrival = curve
    rest = 1.0 - t
    tangent = scaled(minus(end, start), 6.0 * t * rest)
    return along(along(tangent, lead, rest * (1.0 - 3.0 * t)), arrival, t * (3.0 * t - 2.0))


def arc(curve: Curve, low: float, high: float) -> float:
    """The length of a short piece."""
    middle, width = 0.5 * (low + high), high - low
    early = length(tangent_at(curve, middle - _GAUSS * width))
    return 0.5 * width * (early + length(tangent_at(curve, middle + _GAUSS * width)))


def measure(curve: Curve, lengths: tw.Array[float]) -> None:
    """Fill `lengths` with the distance to each of its evenly spaced knots."""
    pieces = len(lengths) - 1
    lengths[0] = 0.0
    for knot in range(pieces):
        lengths[knot + 1] = lengths[knot] + arc(curve, knot / pieces, (knot + 1) / pieces)


def piece_at(lengths: tw.Array[float], distance: float) -> int:
    piece = 0
    while piece < len(lengths) - 2 and lengths[piece + 1] <= distance:
        piece += 1
    return piece


def parameter_at(curve: Curve, lengths: tw.Array[float], distance: float) -> float:
    """The `t` that lies `distance` along the curve."""
    piece, pieces = piece_at(lengths, distance), len(lengths) - 1
    low, high = piece / pieces, (piece + 1) / pieces
    left, whole = distance - lengths[piece], lengths[piece + 1] - lengths[piece]
    if left >= whole:
        return high
    t = low + (high - low) * left / whole
    # The table alone would make the speed step at every knot.
    for _ in range(_REFINEMENTS):
        rate = length(tangent_at(curve, t))
        if rate > 0.0:
            t = min(max(t - (arc(curve, low, t) - left) / rate, low), high)
    return t


def chord_count(curve: Curve, first: float, tolerance: float) -> int:
    """How many equal steps of `t`, from `first` on, keep their chords this close to the curve."""
    start, lead, end, arrival = curve
    span = scaled(minus(end, start), 6.0)
    # A chord of width h strays at most h * h / 8 times the second derivative, greatest at an end.
    at_start = length(along(along(span, lead, -4.0), arrival, -2.0))
    at_end = length(along(along(span, lead, -2.0), arrival, -4.0))
    return 1 + int((1.0 - first) * math.sqrt(max(at_start, at_end) / (8.0 * tolerance)))
