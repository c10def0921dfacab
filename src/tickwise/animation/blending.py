"""How a blend tree shares its weight among its children. Every result sums to 1."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence

Point = tuple[float, float]

_ORIGIN = (0.0, 0.0)
# How much a turn counts against a change of length in a freeform directional tree.
_TURN_WEIGHT = 2.0


def along_line(thresholds: Sequence[float], value: float) -> list[float]:
    """Interpolate between the neighbouring thresholds, which ascend; clamp outside them."""
    weights = [0.0] * len(thresholds)
    above = bisect_right(thresholds, value)
    if above == 0:
        weights[0] = 1.0
    elif above == len(thresholds):
        weights[-1] = 1.0
    else:
        low = thresholds[above - 1]
        share = (value - low) / (thresholds[above] - low)
        weights[above - 1], weights[above] = 1.0 - share, share
    return weights


def simple_directional(points: Sequence[Point], at: Point) -> list[float]:
    """Mix the two directions on either side of `at`, and give what is left to the centre."""
    weights = [0.0] * len(points)
    shares = _directional_shares(points, at)
    total = sum(shares.values())
    for index, share in shares.items():
        weights[index] = share / max(total, 1.0)
    centre = [points.index(_ORIGIN)] if _ORIGIN in points else range(len(points))
    for index in centre:
        weights[index] += max(1.0 - total, 0.0) / len(centre)
    return weights


def freeform_cartesian(points: Sequence[Point], at: Point) -> list[float]:
    """Gradient bands, measured in straight lines."""
    return _gradient_bands(points, at, _cartesian_offsets)


def freeform_directional(points: Sequence[Point], at: Point) -> list[float]:
    """Gradient bands, measured in length and angle."""
    return _gradient_bands(points, at, _polar_offsets)


def _directional_shares(points: Sequence[Point], at: Point) -> dict[int, float]:
    turns = {i: _turn(at, point) % math.tau for i, point in enumerate(points) if point != _ORIGIN}
    if at == _ORIGIN or not turns:
        return {}
    left, right = min(turns, key=turns.__getitem__), max(turns, key=turns.__getitem__)
    if turns[left] == 0.0:
        return {left: math.hypot(*at) / math.hypot(*points[left])}
    area = _cross(points[right], points[left])
    if area <= 0.0:
        return {}
    return {
        right: max(_cross(at, points[left]) / area, 0.0),
        left: max(_cross(points[right], at) / area, 0.0),
    }


def _gradient_bands(
    points: Sequence[Point],
    at: Point,
    offsets: Callable[[Point, Point, Point], tuple[Point, Point]],
) -> list[float]:
    heights = []
    for own in points:
        height = 1.0
        for other in points:
            if other != own:
                to_input, to_other = offsets(own, other, at)
                if reach := _dot(to_other, to_other):
                    height = min(height, 1.0 - _dot(to_input, to_other) / reach)
        heights.append(max(height, 0.0))
    total = sum(heights)
    if total == 0.0:
        # Polar bands can all vanish in a direction that no child covers.
        heights[min(range(len(points)), key=lambda i: math.dist(points[i], at))] = total = 1.0
    return [height / total for height in heights]


def _cartesian_offsets(own: Point, other: Point, at: Point) -> tuple[Point, Point]:
    return (at[0] - own[0], at[1] - own[1]), (other[0] - own[0], other[1] - own[1])


def _polar_offsets(own: Point, other: Point, at: Point) -> tuple[Point, Point]:
    if own == _ORIGIN:
        input_turn, other_turn = 0.0, _turn(other, at)
    elif other == _ORIGIN:
        input_turn = other_turn = _turn(own, at)
    else:
        other_turn = _TURN_WEIGHT * _turn(own, other)
        input_turn = other_turn if at == _ORIGIN else _TURN_WEIGHT * _turn(own, at)
    own_length, other_length = math.hypot(*own), math.hypot(*other)
    mean = (own_length + other_length) / 2
    return (
        ((math.hypot(*at) - own_length) / mean, input_turn),
        ((other_length - own_length) / mean, other_turn),
    )


def _turn(start: Point, end: Point) -> float:
    """The signed angle from one direction to another; 0 if either has no length."""
    if _ORIGIN in (start, end):
        return 0.0
    return math.atan2(_cross(start, end), _dot(start, end))


def _cross(a: Point, b: Point) -> float:
    return a[0] * b[1] - a[1] * b[0]


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]
