"""Sweeps a sphere through obstacles.

Spheres, capsules and boxes are all boxes with rounded corners, so one distance serves for each.
"""

import math

import tickwise as tw
from tickwise import Vec3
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
from tickwise.perch.vectors import Triple

MISS = 2.0
_TOUCHING = 1e-9
_MOST_STEPS = 48


def surface(rows: tw.Array[float], at: int, point: Vec3) -> tuple[float, Triple]:
    """How far `point` is outside the obstacle whose row begins at `at`, and the way out."""
    # Most of a sweep's time is spent here, so it works on components.
    dx, dy, dz = point.x - rows[at], point.y - rows[at + 1], point.z - rows[at + 2]
    ux, uy, uz = rows[at + UPWARD], rows[at + UPWARD + 1], rows[at + UPWARD + 2]
    y = dx * ux + dy * uy + dz * uz
    if rows[at + IS_GROUND] != 0.0:
        return y, (ux, uy, uz)
    fx, fy, fz = rows[at + FACING], rows[at + FACING + 1], rows[at + FACING + 2]
    sx, sy, sz = uy * fz - uz * fy, uz * fx - ux * fz, ux * fy - uy * fx
    x, z = dx * sx + dy * sy + dz * sz, dx * fx + dy * fy + dz * fz
    wide, tall, deep = rows[at + HALF], rows[at + HALF + 1], rows[at + HALF + 2]
    x -= min(max(x, -wide), wide)
    y -= min(max(y, -tall), tall)
    z -= min(max(z, -deep), deep)
    gap = math.sqrt(x * x + y * y + z * z)
    if gap == 0.0:
        return -rows[at + ROUNDING], (ux, uy, uz)
    x, y, z = x / gap, y / gap, z / gap
    way_out = sx * x + ux * y + fx * z, sy * x + uy * y + fy * z, sz * x + uz * y + fz * z
    return gap - rows[at + ROUNDING], way_out


def first_touch(rows: tw.Array[float], at: int, start: Vec3, move: Vec3, radius: float) -> float:
    """The fraction of `move` at which a sphere touches one obstacle, or `MISS`.

    A sphere that overlaps it already may move away, unless its centre is inside.
    """
    t = 0.0
    # Distance to a convex shape is convex along a line, so Newton's steps never pass the touch.
    for _ in range(_MOST_STEPS):
        distance, way_out = surface(rows, at, start + move * t)
        if distance <= 0.0:
            return t
        closing = -move.dot(way_out)
        if closing <= 0.0:
            return MISS
        if distance - radius <= _TOUCHING:
            return t
        t += (distance - radius) / closing
        if t > 1.0:
            return MISS
    return t


def cast(scenery: Scenery, start: Vec3, end: Vec3, radius: float) -> tuple[float, int]:
    """The first touch of any obstacle, and where that obstacle's row begins."""
    heads, links, rows = scenery.obstacle_heads, scenery.obstacle_links, scenery.obstacle_rows
    (x, y, z), (to_x, to_y, to_z), buckets, move = start, end, len(heads), end - start
    low = min(x, to_x) - radius, min(y, to_y) - radius, min(z, to_z) - radius
    high = max(x, to_x) + radius, max(y, to_y) + radius, max(z, to_z) + radius
    cells = region(low, high, scenery.cell, buckets)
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
