"""How a mix shares its weight among its clips, and how long its cycle then is."""

from bisect import bisect_right
from math import atan2, hypot, inf, tau

from tickwise.animation.motions import Point
from tickwise.animation.tables import (
    DIRECT,
    FREEFORM_DIRECTIONAL,
    LINE,
    SIMPLE_DIRECTIONAL,
    LeafRow,
    MixRow,
    TreeRow,
)
from tickwise.animation.work import Work

_ORIGIN = (0.0, 0.0)
# How much a turn counts against a change of length in a freeform directional tree.
_TURN_WEIGHT = 2.0


def timing(work: Work, mix: MixRow) -> tuple[float, LeafRow]:
    """The leaves' weighted mean length, and the heaviest of them."""
    leaves = mix.leaves
    if len(leaves) == 1:
        return leaves[0].length, leaves[0]
    if not mix.is_line:
        return _mean_timing(work, mix)
    # A blend by speed is retimed on most ticks, so it skips the list of weights.
    line = mix.trees[0]
    below, share = _between(line.thresholds, work.values[line.inputs[0]])
    low = leaves[below]
    if not share:
        return low.length, low
    high = leaves[below + 1]
    return low.length + (high.length - low.length) * share, high if share > 0.5 else low


def share_out(work: Work, mix: MixRow) -> None:
    """Fill `work.shares`, from which `weight_of` gives the weight of each leaf."""
    shares, values = work.shares, work.values
    shares.clear()
    for tree in mix.trees:
        first = len(shares)
        for _ in range(tree.size):
            shares.append(0.0)
        if tree.kind == LINE:
            below, share = _between(tree.thresholds, values[tree.inputs[0]])
            shares[first + below] = 1.0 - share
            if share:
                shares[first + below + 1] = share
        elif tree.kind == DIRECT:
            _direct(work, tree, first)
        else:
            at = values[tree.inputs[0]], values[tree.inputs[1]]
            if tree.kind == SIMPLE_DIRECTIONAL:
                _simple_directional(work, tree, first, at)
            else:
                _gradient_bands(work, tree, first, at)


def weight_of(work: Work, leaf: LeafRow) -> float:
    weight = 1.0
    for branch in leaf.branches:
        weight *= work.shares[branch]
    return weight


def _mean_timing(work: Work, mix: MixRow) -> tuple[float, LeafRow]:
    share_out(work, mix)
    heaviest = mix.leaves[0]
    length = total = most = 0.0
    for leaf in mix.leaves:
        weight = weight_of(work, leaf)
        if weight:
            length += weight * leaf.length
            total += weight
            if weight > most:
                heaviest, most = leaf, weight
    return length / total if total else heaviest.length, heaviest


def _between(thresholds: tuple[float, ...], value: float) -> tuple[int, float]:
    """The last threshold that `value` has reached, and how far it is on the way to the next."""
    above = bisect_right(thresholds, value)
    if above == 0 or above == len(thresholds):
        return above - 1 if above else 0, 0.0
    low = thresholds[above - 1]
    return above - 1, (value - low) / (thresholds[above] - low)


def _direct(work: Work, tree: TreeRow, first: int) -> None:
    weights = work.terms
    weights.clear()
    for parameter in tree.inputs:
        weights.append(max(work.values[parameter], 0.0))
    total = sum(weights) if tree.normalize else 0.0
    for child in range(tree.size):
        work.shares[first + child] = weights[child] / total if total else weights[child]


def _simple_directional(work: Work, tree: TreeRow, first: int, at: Point) -> None:
    """Mix the two directions on either side of `at`, and give what is left to the centre."""
    points, shares = tree.points, work.shares
    left = right = centre = -1
    least, most = inf, -inf
    for child in range(tree.size):
        if points[child] != _ORIGIN:
            turn = _turn(at, points[child]) % tau
            if turn < least:
                left, least = child, turn
            if turn > most:
                right, most = child, turn
        elif centre < 0:
            centre = child
    total = 0.0
    if at != _ORIGIN and left >= 0:
        area = _cross(points[right], points[left])
        if least == 0.0:
            total = _length(at) / _length(points[left])
            shares[first + left] = total / max(total, 1.0)
        elif area > 0.0:
            of_right = max(_cross(at, points[left]) / area, 0.0)
            of_left = max(_cross(points[right], at) / area, 0.0)
            total = of_right + of_left
            shares[first + right] = of_right / max(total, 1.0)
            shares[first + left] = of_left / max(total, 1.0)
    rest = max(1.0 - total, 0.0)
    if centre >= 0:
        shares[first + centre] += rest
    else:
        for child in range(tree.size):
            shares[first + child] += rest / tree.size


def _gradient_bands(work: Work, tree: TreeRow, first: int, at: Point) -> None:
    """Measured in length and angle, or in straight lines."""
    heights = work.terms
    heights.clear()
    for own in tree.points:
        height = 1.0
        for other in tree.points:
            if other != own:
                if tree.kind == FREEFORM_DIRECTIONAL:
                    to_input, to_other = _polar_offsets(own, other, at)
                else:
                    to_input, to_other = _offset(own, at), _offset(own, other)
                reach = _dot(to_other, to_other)
                if reach:
                    height = min(height, 1.0 - _dot(to_input, to_other) / reach)
        heights.append(max(height, 0.0))
    total = sum(heights)
    if total == 0.0:
        # Polar bands can all vanish in a direction that no child covers.
        nearest, least = 0, inf
        for child in range(tree.size):
            distance = _length(_offset(at, tree.points[child]))
            if distance < least:
                nearest, least = child, distance
        heights[nearest] = total = 1.0
    for child in range(tree.size):
        work.shares[first + child] = heights[child] / total


def _polar_offsets(own: Point, other: Point, at: Point) -> tuple[Point, Point]:
    if own == _ORIGIN:
        input_turn, other_turn = 0.0, _turn(other, at)
    elif other == _ORIGIN:
        input_turn = other_turn = _turn(own, at)
    else:
        other_turn = _TURN_WEIGHT * _turn(own, other)
        input_turn = other_turn if at == _ORIGIN else _TURN_WEIGHT * _turn(own, at)
    own_length, other_length = _length(own), _length(other)
    mean = (own_length + other_length) / 2
    return (
        ((_length(at) - own_length) / mean, input_turn),
        ((other_length - own_length) / mean, other_turn),
    )


def _turn(start: Point, end: Point) -> float:
    """The signed angle from one direction to another; 0 if either has no length."""
    if start == _ORIGIN or end == _ORIGIN:
        return 0.0
    return atan2(_cross(start, end), _dot(start, end))


def _offset(start: Point, end: Point) -> Point:
    return end[0] - start[0], end[1] - start[1]


def _length(point: Point) -> float:
    return hypot(point[0], point[1])


def _cross(a: Point, b: Point) -> float:
    return a[0] * b[1] - a[1] * b[0]


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]
