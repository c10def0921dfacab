"""A flight that keeps a flock together, within bounds, and out of the scene's obstacles."""

import math
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import tickwise as tw
from tickwise import Vec3
from tickwise.perch import checks
from tickwise.perch.blocks import Alarm, Body, Fly, Scenery
from tickwise.perch.settings import Settings
from tickwise.perch.sweeps import MISS, cast, surface
from tickwise.perch.vectors import FORWARD, UP, ZERO, Vector, read, unit, write

_HOMING = 4.0
_LOOK_EVERY = 4
_LOOK_SECONDS = 0.6
# Steps that never repeat, by which the grid of neighbours shifts so that its walls leave no mark.
_GRID_SHIFT = (0.8191725134, 0.6710436067, 0.5497004779)


@dataclass(frozen=True, kw_only=True)
class Boids:
    """The included flight. Creatures turn back at the box from `low` to `high`."""

    low: Vector = (-20.0, 2.0, -20.0)
    high: Vector = (20.0, 12.0, 20.0)
    sight: float = 5.0
    spacing: float = 1.0
    cohesion: float = 1.5
    alignment: float = 3.0
    separation: float = 10.0

    def __post_init__(self) -> None:
        low, high = checks.vector("low", self.low), checks.vector("high", self.high)
        if any(a > b for a, b in zip(low, high, strict=True)):
            raise ValueError(f"low {low} must not be above high {high} on any axis")
        for name in ("sight", "spacing", "cohesion", "alignment", "separation"):
            checks.size(name, getattr(self, name), may_be_zero=name not in ("sight", "spacing"))


class Urge(tw.Context):
    """The acceleration that a creature's neighbours and the bounds ask of it."""

    urge: Vec3


class Dodge(tw.Context):
    """The acceleration that the obstacle ahead asks of it."""

    dodge: Vec3


@tw.operator(batch=True, claims=["urge"])
class Flocking:
    """Neighbours are the flying creatures in one cell, so a crowd costs no more for each.

    All of `Boids` is used here, outside the step, so that one compiled kernel serves any values.
    """

    def __init__(self, boids: Boids | None = None) -> None:
        self._boids = boids or Boids()

    def __record__(self) -> dict[str, Any]:
        values = {each.name: getattr(self._boids, each.name) for each in fields(Boids)}
        return {name: np.asarray(value, float).tolist() for name, value in values.items()}

    @classmethod
    def __replay__(cls, recorded: dict[str, Any]) -> Self:
        return cls(Boids(**recorded))

    def update(self, fly: Fly, body: Body, urge: tw.Write[Urge], tick: tw.Tick) -> None:
        boids = self._boids
        columns: tuple[Any, Any] = body.position, body.velocity
        position, velocity = (np.array(column.T, order="C") for column in columns)
        shift = (np.array(_GRID_SHIFT) * tick.number % 1.0)[:, None]
        flock = _cells(position / boids.sight + shift)
        pull = boids.cohesion * _to_mean(flock, position)
        pull += boids.alignment * _to_mean(flock, velocity)
        crowding = _to_mean(_cells(position / boids.spacing + shift), position)
        pull -= boids.separation * crowding / (np.sqrt((crowding * crowding).sum(axis=0)) + 1e-6)
        ahead = position + _LOOK_SECONDS * velocity
        inside = np.clip(ahead, np.array(boids.low)[:, None], np.array(boids.high)[:, None])
        urge.urge = (pull + _HOMING * (inside - ahead)).T


def _cells(places: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each creature, a small number that it shares with those in its unit cube."""
    x, y, z = np.floor(places).astype(np.int64)
    return np.unique((x << 42) + (y << 21) + z, return_inverse=True)[1]


def _to_mean(cells: NDArray[np.intp], values: NDArray[np.float64]) -> Any:
    counts = np.bincount(cells)
    return np.stack([(np.bincount(cells, axis) / counts)[cells] for axis in values]) - values


@tw.operator(claims=["body"])
def boid_flight(
    fly: Fly,
    urge: Urge,
    alarm: Alarm,
    scenery: Scenery,
    body: tw.Write[Body],
    dodge: tw.Write[Dodge],
    settings: Settings,
    me: tw.Me,
    tick: tw.Tick,
) -> None:
    """Follows the urge, wanders, flees and dodges, at about the cruising speed and mostly level."""
    position, velocity, most = read(body.position), read(body.velocity), settings.acceleration
    if (tick.number + me.id) % _LOOK_EVERY == 0:
        dodge.dodge = _avoidance(scenery, position, velocity, settings)
    phase = 0.013 * tick.number + 2.4 * me.id
    whim = Vec3(math.sin(phase), 0.3 * math.sin(1.7 * phase), math.cos(0.8 * phase))
    pull, speed = urge.urge + whim * (0.1 * most), settings.speed
    if alarm.fright > 0.0:
        pull += unit(position - read(alarm.threat), UP) * (0.3 * most)
        speed *= 1.3
    pull += unit(velocity, FORWARD) * (3.0 * (speed - velocity.length()))
    pull = pull.clamp_length(0.4 * most) + UP * (-0.8 * velocity.y)
    velocity += (pull + dodge.dodge).clamp_length(most) * tick.dt
    write(body.velocity, velocity)
    write(body.position, position + velocity * tick.dt)


def _avoidance(scenery: Scenery, position: Vec3, velocity: Vec3, settings: Settings) -> Vec3:
    """A push off the surface that lies ahead, which is harder the nearer that is."""
    ahead = position + velocity * _LOOK_SECONDS
    touch, at = cast(scenery, position, ahead, 2.5 * settings.radius)
    if touch == MISS:
        return ZERO
    contact = position + velocity * (touch * _LOOK_SECONDS)
    way_out = read(surface(scenery.obstacle_rows, at, contact)[1])
    return way_out * (settings.acceleration * (1.3 - touch))
