"""Cubic Hermite curves, and the table that turns a distance along one into a point."""

import math

import tickwise as tw
from tickwise import Vec3

# The start, the tangent there, the end, and the tangent there.
Curve = tuple[Vec3, Vec3, Vec3, Vec3]

# Two-point Gauss quadrature samples this far either side of the middle of an interval.
_GAUSS = 0.5 / math.sqrt(3.0)
_REFINEMENTS = 2


def point_at(curve: Curve, t: float) -> Vec3:
    (x, y, z), (lead_x, lead_y, lead_z), (end_x, end_y, end_z), (last_x, last_y, last_z) = curve
    rest = 1.0 - t
    share, leading, arriving = t * t * (3.0 - 2.0 * t), t * rest * rest, -t * t * rest
    return Vec3(
        x + (end_x - x) * share + lead_x * leading + last_x * arriving,
        y + (end_y - y) * share + lead_y * leading + last_y * arriving,
        z + (end_z - z) * share + lead_z * leading + last_z * arriving,
    )


def tangent_at(curve: Curve, t: float) -> Vec3:
    (x, y, z), (lead_x, lead_y, lead_z), (end_x, end_y, end_z), (last_x, last_y, last_z) = curve
    rest = 1.0 - t
    share, leading, arriving = 6.0 * t * rest, rest * (1.0 - 3.0 * t), t * (3.0 * t - 2.0)
    return Vec3(
        (end_x - x) * share + lead_x * leading + last_x * arriving,
        (end_y - y) * share + lead_y * leading + last_y * arriving,
        (end_z - z) * share + lead_z * leading + last_z * arriving,
    )


def arc(curve: Curve, low: float, high: float) -> float:
    """The length of a short piece."""
    middle, width = 0.5 * (low + high), high - low
    early = tangent_at(curve, middle - _GAUSS * width).length()
    return 0.5 * width * (early + tangent_at(curve, middle + _GAUSS * width).length())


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
        rate = tangent_at(curve, t).length()
        if rate > 0.0:
            t = min(max(t - (arc(curve, low, t) - left) / rate, low), high)
    return t


def chord_count(curve: Curve, first: float, tolerance: float) -> int:
    """How many equal steps of `t`, from `first` on, keep their chords this close to the curve."""
    start, lead, end, arrival = curve
    span = (end - start) * 6.0
    # A chord of width h strays at most h * h / 8 times the second derivative, greatest at an end.
    at_start = (span - lead * 4.0 - arrival * 2.0).length()
    at_end = (span - lead * 2.0 - arrival * 4.0).length()
    return 1 + int((1.0 - first) * math.sqrt(max(at_start, at_end) / (8.0 * tolerance)))
