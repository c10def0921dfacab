"""The methods of `tw.Others`, in the subset that both engines run.

`others` is the view that `lowering/others.py` describes. A *place* is an index in its `records`,
which `storage/grid.py` has sorted by cell. The cells of one line of the grid are adjacent, so a
search reads a few *runs* of places.
"""

import math
from collections.abc import Iterator
from typing import Any

from tickwise.codegen.library import SEARCHES
from tickwise.codegen.primitives import fail
from tickwise.data.vectors import Vec2, Vec3

# A point, and the square of a radius.
Sphere = tuple[float, float, float, float]
# Along x the first cell and a count, then the same along y and z, and then the number of runs.
Window = tuple[int, int, int, int, int, int, int]
# The next run, the untested places of the present one, and a batch: its first place, and a bit
# for each hit that is left.
Cursor = tuple[int, int, int, int, int]
START = (0, 0, 0, 0, 0)
_BATCH = 60
_CELL_BYTES_AHEAD, _BYTES_AHEAD, _BYTES_FETCHED = 128, 768, 256
# Above every id.
_NOBODY = (1 << 63) - 1
# Adding this share of a float to it gives the next one.
_NEXT_FLOAT = 2.0**-53 * (1.0 + 2.0**-52)

# Cell numbers stop here, so that they fit in an int.
FARTHEST_CELL = 2.0**52
# Wider than any rounding error, so that rounding never hides an actor that is on the rim.
_MARGIN = 1e-12
_UNDERFLOW = 1e-150


def seen_by(others: Any, actor: int) -> Any:
    """The view as one actor's logic is given it."""
    others.me = actor
    return others


def place_of(others: Any, actor: int) -> int:
    """-1 if it has none. Ids rise by at least 1, which leaves little to search if few are gone."""
    ids, last = others.ids, others.count - 1
    if last < 0 or actor < ids[0] or actor > ids[last]:
        return -1
    low, high = max(0, last - (ids[last] - actor)), min(last, actor - ids[0])
    while low < high:
        middle = (low + high) >> 1
        if ids[middle] < actor:
            low = middle + 1
        else:
            high = middle
    place: int = others.places[low] if ids[low] == actor else -1
    return place


def is_present(others: Any, actor: int) -> bool:
    return place_of(others, actor) >= 0


def record_of(others: Any, actor: int, text: str) -> Any:
    """For the expression `text`, which reads a field of `actor`."""
    place = place_of(others, actor)
    if place < 0 and actor == 0:
        fail("cannot read {}: the id is 0, which is nobody; test alive(...) first", text)
    if place < 0:
        fail(
            "cannot read {}: actor {} is gone, or has no such field; test alive(...) first",
            text,
            actor,
        )
    return others.records[place]


def contains(others: Any, actor: int) -> bool:
    return actor != others.me and place_of(others, actor) >= 0


def item(others: Any, actor: int) -> Any:
    place = place_of(others, actor)
    if actor == others.me:
        fail("actor {} is this actor, which is not among the others: take the block itself", actor)
    if place < 0:
        fail(
            "actor {} is not among the others: it is gone, or does not have the block; "
            "test it with `in` first",
            actor,
        )
    return others.records[place]


def count(others: Any) -> int:
    total: int = others.count
    return total - 1 if place_of(others, others.me) >= 0 else total


def is_any(others: Any) -> bool:
    return count(others) > 0


def next_by_id(others: Any, rank: int) -> int:
    """`rank`, or the one after it if that is the actor's own."""
    return rank + 1 if rank < others.count and others.ids[rank] == others.me else rank


def record_at(others: Any, place: int, /) -> Any:
    return others.records[place]


def record_by_id(others: Any, rank: int, /) -> Any:
    return others.records[others.places[rank]]


def each(others: Any) -> Iterator[Any]:
    """CPython's iteration. Native code has its own, over the same two functions."""
    rank = next_by_id(others, 0)
    while rank < others.count:
        yield record_by_id(others, rank)
        rank = next_by_id(others, rank + 1)


def shortest(way: float, size: float) -> float:
    """The shorter way along an axis that wraps at `size`, which may be infinite."""
    if abs(way) > 0.5 * size:
        way -= math.copysign(size, way)
        if abs(way) > 0.5 * size:
            way %= size
            return way - size if way > 0.5 * size else way
    return way


def offset_2d(others: Any, start: Any, end: Any) -> Any:
    (x, y), (to_x, to_y) = start, end
    return Vec2(shortest(float(to_x - x), others.size_x), shortest(float(to_y - y), others.size_y))


def offset_3d(others: Any, start: Any, end: Any) -> Any:
    (x, y, z), (to_x, to_y, to_z) = start, end
    return Vec3(
        shortest(float(to_x - x), others.size_x),
        shortest(float(to_y - y), others.size_y),
        shortest(float(to_z - z), others.size_z),
    )


def _cells(middle: float, radius: float, scale: float, cells: int, size: float) -> tuple[int, int]:
    """The first cell within reach along an axis, and how many there are."""
    reach = radius + _MARGIN * (radius + abs(middle)) + _UNDERFLOW
    if size < math.inf:
        reach += _MARGIN * size
    low, high = (middle - reach) * scale, (middle + reach) * scale
    if not high - low < cells:
        return 0, cells
    if low < -FARTHEST_CELL or high > FARTHEST_CELL:
        return 0, cells
    first = math.floor(low)
    return first & (cells - 1), min(math.floor(high) - first + 1, cells)


def window_of(others: Any, x: float, y: float, z: float, radius: float) -> Window:
    if not (radius >= 0.0 and abs(x) < math.inf and abs(y) < math.inf and abs(z) < math.inf):
        return 0, 0, 0, 0, 0, 0, 0
    first_x, wide = _cells(x, radius, others.scale_x, others.cells_x, others.size_x)
    first_y, tall = _cells(y, radius, others.scale_y, others.cells_y, others.size_y)
    first_z, deep = 0, 1
    if others.cells_z > 1:
        first_z, deep = _cells(z, radius, others.scale_z, others.cells_z, others.size_z)
    runs = tall * deep * (2 if first_x + wide > others.cells_x else 1)
    return first_x, wide, first_y, tall, first_z, deep, runs


def run_of(others: Any, window: Window, run: int) -> tuple[int, int]:
    """Where a run starts and stops. A line that goes over the edge of the grid makes two runs."""
    start, wide, y, tall, z, _, _ = window
    stop, cells = start + wide, others.cells_x
    if stop > cells:
        start, stop = (0, stop - cells) if run & 1 else (start, cells)
        run >>= 1
    if run >= tall:
        z, run = (z + run // tall) & (others.cells_z - 1), run % tall
    line = (z * others.cells_y + ((y + run) & (others.cells_y - 1))) * cells
    first, last = others.starts[line + start], others.starts[line + stop]
    # Actors that run in order of place will read on from here.
    fetch(others.starts, 4 * (line + stop) + _CELL_BYTES_AHEAD, 1)
    fetch(others.words, 8 * last * others.width + _BYTES_AHEAD, _BYTES_FETCHED)
    return first, last


def fetch(array: Any, start: int, size: int) -> None:
    """CPython's. Native code asks memory for these bytes, which may lie past the end."""


def square_to(others: Any, sphere: Sphere, place: int) -> float:
    """The square of the distance from the middle of the sphere."""
    words, at = others.words, place * others.width
    across, up = words[at + 1] - sphere[0], words[at + 2] - sphere[1]
    along = words[at + 3] - sphere[2] if others.has_depth else 0.0
    square: float = across * across + up * up + along * along
    if square > others.unwrapped:
        across, up = shortest(across, others.size_x), shortest(up, others.size_y)
        along = shortest(along, others.size_z)
        square = across * across + up * up + along * along
    return square


def sphere_of(x: float, y: float, z: float, radius: float) -> Sphere:
    """Its rim is where `distance_to` says, which the square of the radius may miss by a bit."""
    square = radius * radius
    larger = square + square * _NEXT_FLOAT
    return x, y, z, larger if math.sqrt(larger) <= radius else square


def advance(others: Any, sphere: Sphere, window: Window, cursor: Cursor) -> tuple[Cursor, int]:
    """The place of the next actor in the sphere, or else -1.

    Places are tested in batches with no branch, since no processor could predict it.
    """
    run, place, stop, first, hits = cursor
    while hits == 0:
        while place >= stop:
            if run >= window[6]:
                return (run, place, stop, first, hits), -1
            place, stop = run_of(others, window, run)
            run += 1
        first, place = place, min(stop, place + _BATCH)
        heads, width, me = others.heads, others.width, others.me
        for each in range(place - 1, first - 1, -1):
            is_hit = (square_to(others, sphere, each) <= sphere[3]) & (heads[each * width] != me)
            hits = hits + hits + int(is_hit)
    return (run, place, stop, first, hits & (hits - 1)), first + lowest_bit(hits)


def lowest_bit(bits: int) -> int:
    """CPython's. Native code has an instruction for it."""
    return (bits & -bits).bit_length() - 1


def found_in(others: Any, sphere: Sphere, window: Window) -> Any:
    """CPython's result of `near`. Native code searches as it goes instead."""
    found, records = [], others.records
    cursor, place = advance(others, sphere, window, START)
    while place >= 0:
        found.append(records[place])
        cursor, place = advance(others, sphere, window, cursor)
    return tuple(found)


def near_in(others: Any, x: float, y: float, z: float, radius: float) -> Any:
    others.counters[SEARCHES] += 1
    return found_in(others, sphere_of(x, y, z, radius), window_of(others, x, y, z, radius))


def closest_in(others: Any, sphere: Sphere, window: Window) -> int:
    """The id of the actor that is closest to the middle of the sphere, or 0 if none is in it."""
    heads, width, me = others.heads, others.width, others.me
    best, least = _NOBODY, sphere[3]
    for run in range(window[6]):
        start, stop = run_of(others, window, run)
        for place in range(start, stop):
            actor, square = heads[place * width], square_to(others, sphere, place)
            is_better = ((square < least) | ((square == least) & (actor < best))) & (actor != me)
            best = actor if is_better else best
            least = square if is_better else least
            if (square == 0.0) & is_better:
                # All that are on this spot share a cell, in which ids rise.
                return best
    return 0 if best == _NOBODY else best


def nearest_in(others: Any, x: float, y: float, z: float, radius: float) -> int:
    """Looks close by first, and then twice as far each time."""
    others.counters[SEARCHES] += 1
    reach = others.first_reach if others.first_reach < radius else radius
    while True:
        window = window_of(others, x, y, z, reach)
        if window[1] * window[3] * window[5] == others.cells_x * others.cells_y * others.cells_z:
            reach = radius
        best = closest_in(others, sphere_of(x, y, z, reach), window)
        if best != 0 or window[6] == 0 or not reach < radius:
            return best
        reach = min(2.0 * reach, radius)


def near_2d(others: Any, point: Any, radius: float) -> Any:
    x, y = point
    return near_in(others, float(x), float(y), 0.0, float(radius))


def near_3d(others: Any, point: Any, radius: float) -> Any:
    x, y, z = point
    return near_in(others, float(x), float(y), float(z), float(radius))


def nearest_2d(others: Any, point: Any, radius: float = math.inf) -> int:
    x, y = point
    return nearest_in(others, float(x), float(y), 0.0, float(radius))


def nearest_3d(others: Any, point: Any, radius: float = math.inf) -> int:
    x, y, z = point
    return nearest_in(others, float(x), float(y), float(z), float(radius))
