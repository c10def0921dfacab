"""Reads the spatial index: a hashed grid whose buckets are linked lists.

`heads[bucket]` is the place of a bucket's first link, or 0. At that place `links` holds a row of
the table and the place of the next link. Bucket 0 holds what is too large for cells.
"""

import math

from tickwise.perch.vectors import Vector

# The lowest cell, the counts of cells along x and y, and how many buckets there are to visit.
Region = tuple[int, int, int, int, int, int]


def region(low: Vector, high: Vector, cell: float, buckets: int) -> Region:
    """The cells of a box. One with more cells than there are buckets visits each bucket once."""
    x, y, z = math.floor(low[0] / cell), math.floor(low[1] / cell), math.floor(low[2] / cell)
    wide = math.floor(high[0] / cell) - x + 1
    tall = math.floor(high[1] / cell) - y + 1
    deep = math.floor(high[2] / cell) - z + 1
    if float(wide) * float(tall) * float(deep) >= buckets:
        return 0, 0, 0, 0, 0, buckets
    return x, y, z, wide, tall, wide * tall * deep + 1


def bucket_at(cells: Region, visit: int, buckets: int) -> int:
    x, y, z, wide, tall, _ = cells
    if wide == 0 or visit == 0:
        return visit
    place = visit - 1
    x, y, z = x + place % wide, y + place // wide % tall, z + place // (wide * tall)
    return 1 + (x * 73856093 + y * 19349663 + z * 83492791) % (buckets - 1)
