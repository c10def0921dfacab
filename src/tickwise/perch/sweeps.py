"""Sweeps a sphere through obstacles.

Spheres, capsules and boxes are all boxes with rounded corners, so one distance serves for each.
"""

import math

import tickwise as tw
from tickwise.perch.blocks import (
    FACING,
    HALF,
    IS_GROUND,
    OBSTACLE_WIDTH,
    ROUNDING,
    UPWARD,
    Scenery,
)
from tickwise.perch.grid import bucket_at, region
from tickwise.perch.vectors import Vector, along, cross, dot, minus, read_at, scaled

MISS = 2.0
_TOUCHING = 1e-9
_MOST_STEPS = 48


def surface(rows: tw.Array[float], at: int, point: Vector) -> tuple[float, Vector]:
    """How far `point` is outside the obstacle whose row begins at `at`, and the way out."""
    offset, up = minus(point, read_at(rows, at)), read_at(rows, at + UPWARD)
    y = dot(offset, up)
    if rows[at + IS_GROUND] != 0.0:
        return y, up
    forward = read_at(rows, at + FACING)
    side = cross(up, forward)
    x, z = dot(offset, side), dot(offset, forward)
    wide, tall, deep = read_at(rows, at + HALF)
    x, y, z = (
        x - min(max(x, -wide), wide),
        y - min(max(y, -tall), tall),
        z - min(max(z, -deep), deep),
    )
    gap = math.sqrt(x * x + y * y + z * z)
    if gap == 0.0:
        return -rows[at + ROUNDING], up
    way_out = along(along(scaled(side, x / gap), up, y / gap), forward, z / gap)
    return gap - rows[at + ROUNDING], way_out


def first_touch(
    rows: tw.Array[float], at: int, start: Vector, move: Vector, radius: float
) -> float:
    """The fraction of `move` at which a sphere touches one obstacle, or `MISS`.

    A sphere that overlaps it already may move away, unless its centre is inside.
    """
    t = 0.0
    # Distance to a convex shape is convex along a line, so Newton's steps never pass the touch.
    for _ in range(_MOST_STEPS):
        distance, way_out = surface(rows, at, along(start, move, t))
        if distance <= 0.0:
            return t
        closing = -dot(move, way_out)
        if closing <= 0.0:
            return MISS
        if distance - radius <= _TOUCHING:
            return t
        t += (distance - radius) / closing
        if t > 1.0:
            return MISS
    return t


def cast(scenery: Scenery, start: Vector, end: Vector, radius: float) -> tuple[float, int]:
    """The first touch of any obstacle, and where that obstacle's row begins."""
    heads, links, rows = scenery.obstacle_heads, scenery.obstacle_links, scenery.obstacle_rows
    low = min(start[0], end[0]), min(start[1], end[1]), min(start[2], end[2])
    high = max(start[0], end[0]), max(start[1], end[1]), max(start[2], end[2])
    ones, buckets, move = (1.0, 1.0, 1.0), len(heads), minus(end, start)
    cells = region(along(low, ones, -radius), along(high, ones, radius), scenery.cell, buckets)
    first, found = MISS, -1
    for visit in range(cells[5]):
        link = heads[bucket_at(cells, visit, buckets)]
        while link != 0:
            at = links[link] * OBSTACLE_WIDTH
            link = links[link + 1]
            if at != found:
                touch = first_touch(rows, at, start, move, radius)
                if touch < first:
                    first, found = touch, at
    return first, found
