"""The demo's world: what there is to land on and to run into, and how it moves."""

import math
from itertools import pairwise
from typing import Literal

import numpy as np

import tickwise as tw
from tickwise import perch
from tickwise.demos.perch.camera import unproject
from tickwise.perch.vectors import UP, Vector, perpendicular, read, unit

# Two ends and a radius.
Limb = tuple[Vector, Vector, float]

HZ = 60
BALLOON_RADIUS = 0.85
WAVE_SPEED, WAVE_REACH = 11.0, 8.0
POLES: tuple[Vector, ...] = ((-3.6, 6.9, -2.0), (10.8, 7.2, -2.0))
# How far below the top of a pole each wire hangs.
WIRE_DROPS = (0.25, 1.45)
TREE: tuple[Limb, ...] = (
    ((-9.6, 0.2, 1.0), (-9.3, 2.6, 1.0), 0.36),
    ((-9.3, 2.6, 1.0), (-9.6, 5.0, 1.0), 0.27),
    ((-9.6, 5.0, 1.0), (-9.2, 7.4, 1.0), 0.18),
    ((-9.3, 2.5, 1.0), (-7.9, 3.2, 1.3), 0.14),
    ((-9.5, 4.2, 1.0), (-8.1, 5.0, 0.8), 0.12),
    ((-9.5, 5.8, 1.0), (-8.0, 6.6, 1.1), 0.09),
    ((-9.4, 3.6, 1.0), (-11.4, 5.6, 1.0), 0.13),
)
BOUGHS: tuple[Limb, ...] = (
    ((-7.9, 3.2, 1.3), (-4.9, 3.5, 1.8), 0.07),
    ((-8.1, 5.0, 0.8), (-5.5, 5.15, 0.5), 0.06),
    ((-8.0, 6.6, 1.1), (-6.0, 6.95, 1.3), 0.05),
)
CROWN: tuple[tuple[Vector, float], ...] = (
    ((-9.5, 8.3, 1.0), 1.5),
    ((-11.0, 6.7, 1.0), 1.4),
    ((-7.9, 9.0, 1.0), 0.9),
)
# In the boat's frame, whose x runs from stern to bow.
MAST: Limb = ((0.4, 0.4, 0.0), (0.4, 3.7, 0.0), 0.05)
BOOM: Limb = ((0.4, 1.5, 0.0), (-2.0, 1.6, 0.0), 0.06)
DECK = 0.6
_BIRD = perch.Settings(
    radius=0.15, leg_length=0.13, speed=5.0, roam_min=3, roam_max=11, dwell_min=6, dwell_max=16
)
_SKY = perch.Boids(low=(-8.0, 2.5, -6.0), high=(10.0, 10.5, 4.0), spacing=1.3, cohesion=1.0)
_HELD_SECONDS = 1.5


def wires() -> list[list[Vector]]:
    """Points along each wire as it sags between the poles."""
    first, last = POLES
    shares = [step / 6 for step in range(7)]
    return [[wire_point(first, last, drop, share) for share in shares] for drop in WIRE_DROPS]


def wire_point(first: Vector, last: Vector, drop: float, share: float) -> Vector:
    return read(first).lerp(last, share) - UP * (drop + 2.6 * share * (1 - share))


def new_flock(world: tw.World) -> perch.Flock:
    return perch.Flock(world, _BIRD, flight=_SKY)


class Harbour:
    def __init__(self, engine: Literal["python", "native"], seed: int, birds: int) -> None:
        self.world = tw.World(hz=HZ, history=120, engine=engine, seed=seed)
        self.flock = new_flock(self.world)
        self.scene = scene = self.flock.scene
        scene.cell_size = 2.0
        scene.add_ground()
        self._build_shore()
        self._boat = scene.add_platform()
        self._build_boat()
        self.balloon = tw.Vec3(0, 9, -2)
        self.balloon_goal: Vector = self.balloon
        self._balloon = scene.add_sphere(self.balloon, BALLOON_RADIUS)
        # For drawing: where the bubble is, and where and in which tick each wave began.
        self.bubble: Vector | None = None
        self.waves: list[tuple[Vector, int]] = []
        random = np.random.default_rng(seed % 2**64)
        places = random.uniform((-6, 7.5, -4), (8, 10, 3), (birds, 3))
        self.flock.spawn_many(places, random.normal((3, 0, 0), (1, 0.2, 1), (birds, 3)))

    @property
    def seconds(self) -> float:
        return self.world.ticks / HZ

    def boat_frame(self) -> tuple[tw.Vec3, tw.Vec3, tw.Vec3]:
        """The boat's position, up and forward."""
        t = self.seconds
        position = tw.Vec3(3.6 + 0.8 * math.sin(0.21 * t), 0.07 * math.sin(1.3 * t), 3.0)
        up = unit(tw.Vec3(0.07 * math.sin(1.1 * t), 1.0, 0.09 * math.sin(0.8 * t + 1.0)), UP)
        return position, up, perpendicular(tw.Vec3(0.35 * math.sin(0.27 * t), 0.0, 1.0), up, UP)

    def scare(self, origin: Vector) -> None:
        self.scene.scare(origin, reach=WAVE_REACH, speed=WAVE_SPEED)
        self.waves = [*self.waves[-7:], (origin, self.world.ticks)]

    def drag_balloon(self, pixel: tuple[float, float]) -> None:
        """The balloon takes the depth of what it is over: the tree, the boat or the wires."""
        x, y, _ = unproject(pixel, 0.0)
        x, y, z = unproject(pixel, 1.0 if x < -4.5 else 3.0 if y < 4.0 else POLES[0][2])
        self.balloon_goal = (x, max(y, BALLOON_RADIUS), z)

    def tick(self) -> None:
        position, up, forward = self.boat_frame()
        self.scene.move_platform(self._boat, position, up=up, forward=forward)
        if self.balloon.distance_to(self.balloon_goal) > 0.01:
            self.balloon = self.balloon.lerp(self.balloon_goal, 0.2)
            self.scene.move_obstacle(self._balloon, self.balloon)
            if self.world.ticks % 6 == 0:
                self.scene.scare(self.balloon, reach=BALLOON_RADIUS + 0.5)
        birds = self.flock.population
        for row in np.flatnonzero(birds.is_in("InterventionRequired")).tolist():
            if birds[row].seconds() > _HELD_SECONDS:
                self.flock.release(birds[row])
        self.world.tick()

    def _build_shore(self) -> None:
        scene = self.scene
        for x, y, z in POLES:
            scene.add_box((x, y / 2, z), (0.22, y, 0.22))
            scene.add_slot((x, y, z), forward=(1, 0, 0.4), appeal=0.3)
        for wire in wires():
            for start, end in pairwise(wire):
                self._add_perch((start, end, 0.015), (0.2, 0.5, 0.8))
        for limb in TREE:
            scene.add_capsule(*limb)
        for bough in BOUGHS:
            self._add_perch(bough, (0.3, 0.6, 0.9), appeal=0.4)
        for centre, radius in CROWN:
            scene.add_sphere(centre, radius)

    def _build_boat(self) -> None:
        scene, boat = self.scene, self._boat
        scene.add_box((0, DECK / 2, 0), (4.6, DECK, 1.2), platform=boat)
        scene.add_capsule(*MAST, platform=boat)
        self._add_perch(BOOM, (0.35, 0.65, 0.95), appeal=0.6, platform=boat)
        for spot in ((0.4, 3.75, 0.0), (2.1, DECK, 0.2), (1.4, DECK, 0.5)):
            scene.add_slot(spot, forward=(1, 0, 0.3), appeal=0.6, platform=boat)

    def _add_perch(
        self,
        limb: Limb,
        shares: tuple[float, ...],
        appeal: float = 0.0,
        platform: int | None = None,
    ) -> None:
        start, end, radius = limb
        self.scene.add_capsule(start, end, radius, platform=platform)
        for share in shares:
            spot = read(start).lerp(end, share) + UP * radius
            facing = (math.copysign(1.0, math.sin(7.0 * spot[0])), 0.0, 0.6)
            self.scene.add_slot(spot, forward=facing, appeal=appeal, platform=platform)
