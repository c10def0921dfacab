"""The game's side of slots, obstacles, platforms and panic waves."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

import tickwise as tw
from tickwise import Vec3
from tickwise.perch import checks
from tickwise.perch.blocks import (
    APPEAL,
    FACING,
    HALF,
    IS_GROUND,
    LOCAL,
    OBSTACLE_WIDTH,
    OWN,
    PLATFORM,
    ROUNDING,
    SIZE,
    SLOT_WIDTH,
    TAGS,
    UPWARD,
    WAVE_REACH,
    WAVE_START,
    WAVE_STEP,
    WAVE_WIDTH,
    Claim,
    Scenery,
)
from tickwise.perch.seeking import WAVE_TICKS
from tickwise.perch.sweeps import MISS, cast
from tickwise.perch.tables import Table
from tickwise.perch.vectors import UP, ZERO, Triple, plain, read, unit

Point = Iterable[float]
_NO_PLATFORM = -1


class Slot(NamedTuple):
    """A slot as it now stands in the world."""

    position: Triple
    up: Triple
    forward: Triple
    size: float
    tags: int
    appeal: float


class Scene:
    """All the slots and obstacles of a world, for every flock in it. Y is up.

    It keeps nothing itself, so what it shows is rewound and saved with the world. Whatever is on
    a `platform` is placed in the platform's frame, and moves with it.
    """

    def __init__(self, world: tw.World) -> None:
        self._world = world

    @property
    def slots(self) -> list[int]:
        return self._slots.listed()

    @property
    def obstacles(self) -> list[int]:
        return self._obstacles.listed()

    @property
    def cell_size(self) -> float:
        """The width of the spatial index's cells."""
        return self._scenery.cell

    @cell_size.setter
    def cell_size(self, width: float) -> None:
        self._scenery.cell = checks.size("cell_size", width)
        self._slots.reindex()
        self._obstacles.reindex()

    def add_slot(
        self,
        position: Point,
        *,
        forward: Point | None = None,
        up: Point | None = None,
        size: float = 0.25,
        tags: int = 0,
        appeal: float = 0.0,
        platform: int | None = None,
    ) -> int:
        """Add a place for feet, for one creature whose radius is at most `size`."""
        own = checks.size("size", size), checks.tags("tags", tags), checks.number("appeal", appeal)
        return self._add(self._slots, position, up, forward, platform, own)

    def move_slot(
        self, slot: int, position: Point, *, forward: Point | None = None, up: Point | None = None
    ) -> None:
        self._move(self._slots, slot, position, up, forward)

    def remove_slot(self, slot: int) -> None:
        """Whoever is on it, or on the way to it, leaves. No later slot gets its id."""
        row = self._slots.row_of(slot)
        self._slots.remove(row)
        self._world.leases(Claim).revoke(row)

    def slot(self, slot: int) -> Slot:
        values = self._slots.rows[self._slots.row_of(slot)].tolist()
        position, up, forward = map(plain, _pose(values))
        return Slot(position, up, forward, values[SIZE], int(values[TAGS]), values[APPEAL])

    def holder(self, slot: int) -> tw.Actor | None:
        """The creature that has the slot's lease, from its claim until it is clear again."""
        return self._world.leases(Claim).holder(self._slots.row_of(slot))

    def occupant(self, slot: int) -> tw.Actor | None:
        """The holder, once it has landed."""
        holder = self.holder(slot)
        return holder if holder and holder.context.occupying else None

    def revoke(self, slot: int) -> None:
        """Take the slot's lease from its holder, who leaves."""
        self._world.leases(Claim).revoke(self._slots.row_of(slot))

    def add_sphere(self, position: Point, radius: float, *, platform: int | None = None) -> int:
        own = (*ZERO, checks.size("radius", radius), 0.0)
        return self._add(self._obstacles, position, None, None, platform, own)

    def add_capsule(
        self, start: Point, end: Point, radius: float, *, platform: int | None = None
    ) -> int:
        """Its position is its middle, and its `up` runs from `start` to `end`."""
        first = checks.vector("start", start)
        half = (checks.vector("end", end) - first) * 0.5
        own = (0.0, half.length(), 0.0, checks.size("radius", radius), 0.0)
        return self._add(self._obstacles, first + half, unit(half, UP), None, platform, own)

    def add_box(
        self,
        position: Point,
        size: Point,
        *,
        forward: Point | None = None,
        up: Point | None = None,
        platform: int | None = None,
    ) -> int:
        """`size` is its whole width, height and depth."""
        half = [0.5 * checks.size("each of size", side) for side in checks.vector("size", size)]
        return self._add(self._obstacles, position, up, forward, platform, (*half, 0.0, 0.0))

    def add_ground(self, height: float = 0.0, *, up: Point | None = None) -> int:
        """Add a plane through (0, height, 0). All that is beneath it is solid."""
        position = (0.0, checks.number("height", height), 0.0)
        return self._add(self._obstacles, position, up, None, None, (*ZERO, 0.0, 1.0))

    def move_obstacle(
        self,
        obstacle: int,
        position: Point,
        *,
        forward: Point | None = None,
        up: Point | None = None,
    ) -> None:
        self._move(self._obstacles, obstacle, position, up, forward)

    def remove_obstacle(self, obstacle: int) -> None:
        self._obstacles.remove(self._obstacles.row_of(obstacle))

    def add_platform(
        self,
        position: Point = (0.0, 0.0, 0.0),
        *,
        forward: Point | None = None,
        up: Point | None = None,
    ) -> int:
        """Add a frame that carries slots and obstacles, such as a boat."""
        return self._add(self._platforms, position, up, forward, None, ())

    def move_platform(
        self,
        platform: int,
        position: Point,
        *,
        forward: Point | None = None,
        up: Point | None = None,
    ) -> None:
        """Call it before every tick for a smooth ride."""
        self._move(self._platforms, platform, position, up, forward)
        frame = self._frame(platform)
        for table in (self._slots, self._obstacles):
            for row in table.rows_on(platform):
                values = table.rows[row].tolist()
                table.change(row, [*_to_world(frame, values[LOCAL:PLATFORM]), *values[LOCAL:]])

    def remove_platform(self, platform: int) -> None:
        """Remove it and all that it carries."""
        place = self._platforms.row_of(platform)
        for row in self._slots.rows_on(platform):
            self.remove_slot(self._slots.ids[row])
        for row in self._obstacles.rows_on(platform):
            self._obstacles.remove(row)
        self._platforms.remove(place)

    def scare(self, origin: Point, *, reach: float = 15.0, speed: float = 20.0) -> None:
        """Start a panic wave, which spreads by `speed / world.hz` in each tick."""
        step, now = checks.size("speed", speed) / self._world.hz, self._world.ticks
        wave = (*checks.vector("origin", origin), now, step, checks.size("reach", reach))
        scenery: Any = self._scenery
        waves = scenery.waves.reshape(-1, WAVE_WIDTH)
        backs = (now - waves[:, WAVE_START] - WAVE_TICKS) * waves[:, WAVE_STEP]
        scenery.waves = np.append(waves[backs <= waves[:, WAVE_REACH]], wave)

    def sweep(self, start: Point, end: Point, radius: float = 0.0) -> float | None:
        """The fraction of the way at which a sphere first touches an obstacle, or None.

        A sphere that begins by overlapping one may move away from it, unless its centre is inside.
        """
        ends = checks.vector("start", start), checks.vector("end", end)
        touch = cast(self._scenery, *ends, checks.size("radius", radius, may_be_zero=True))[0]
        return None if touch == MISS else float(touch)

    @property
    def _scenery(self) -> Scenery:
        return self._world.shared(Scenery)

    @property
    def _slots(self) -> Table:
        return Table(self._scenery, "slot", SLOT_WIDTH, _slot_bounds)

    @property
    def _obstacles(self) -> Table:
        return Table(self._scenery, "obstacle", OBSTACLE_WIDTH, _obstacle_bounds)

    @property
    def _platforms(self) -> Table:
        return Table(self._scenery, "platform", OWN)

    def _frame(self, platform: int) -> tuple[Vec3, Vec3, Vec3]:
        platforms = self._platforms
        return _pose(platforms.rows[platforms.row_of(platform)].tolist())

    def _add(
        self,
        table: Table,
        position: Point,
        up: Point | None,
        forward: Point | None,
        platform: int | None,
        own: Sequence[float],
    ) -> int:
        top, ahead = checks.axes(up, forward)
        local = [*checks.vector("position", position), *top, *ahead]
        if platform is None:
            return table.add([*local, *local, _NO_PLATFORM, *own])
        return table.add([*_to_world(self._frame(platform), local), *local, platform, *own])

    def _move(
        self, table: Table, thing: int, position: Point, up: Point | None, forward: Point | None
    ) -> None:
        row = table.row_of(thing)
        values = table.rows[row].tolist()
        top, ahead = checks.axes(up, forward, _pose(values[LOCAL:])[1:])
        local = [*checks.vector("position", position), *top, *ahead]
        platform = int(values[PLATFORM])
        placed = local if platform == _NO_PLATFORM else _to_world(self._frame(platform), local)
        table.change(row, [*placed, *local, *values[PLATFORM:]])


def _pose(values: Sequence[float]) -> tuple[Vec3, Vec3, Vec3]:
    """The position, up and forward with which `values` begin."""
    return read(values), read(values, UPWARD), read(values, FACING)


def _to_world(frame: tuple[Vec3, Vec3, Vec3], local: Sequence[float]) -> list[float]:
    """A pose on a platform, as a pose in the world."""
    origin, up, forward = frame
    side = up.cross(forward)
    return [
        value
        for start, (x, y, z) in zip((origin, ZERO, ZERO), _pose(local), strict=True)
        for value in start + side * x + up * y + forward * z
    ]


def _slot_bounds(values: Sequence[float]) -> tuple[Vec3, Vec3]:
    position = _pose(values)[0]
    return position, position


def _obstacle_bounds(values: Sequence[float]) -> tuple[Vec3, Vec3] | None:
    if values[IS_GROUND]:
        return None
    centre, up, forward = _pose(values)
    wide, tall, deep = values[HALF:ROUNDING]
    x, y, z = (
        abs(a) * wide + abs(b) * tall + abs(c) * deep + values[ROUNDING]
        for a, b, c in zip(up.cross(forward), up, forward, strict=True)
    )
    return centre - Vec3(x, y, z), centre + Vec3(x, y, z)
