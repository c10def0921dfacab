"""The operators that move a creature, pose it, and sweep its routes."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import tickwise as tw
from tickwise import Vec3
from tickwise.perch.blocks import Body, Fly, Pose, Route, Scenery, Seat, Sight, Steer, Sweep
from tickwise.perch.landing import STANCE
from tickwise.perch.legs import solve_leg
from tickwise.perch.routes import curve_of
from tickwise.perch.settings import Settings
from tickwise.perch.spline import Curve, chord_count, point_at
from tickwise.perch.sweeps import MISS, cast
from tickwise.perch.vectors import UP, Triple, perpendicular, plain, read, unit, write

# Whether a sphere of this radius meets anything on its way from one point to another.
Collisions = Callable[[Triple, Triple, float], object]

# Hips and feet are this share of the radius either side of the middle.
HIP_WIDTH = 0.35
# Sweeps go by chords that stray at most this share of the radius, and are wider by as much.
_CHORD_SLACK = 0.25
_TURN_RATE = 10.0
_LIMB_RATE = 4.0
_BACKWARD = (0.0, 0.0, -1.0)


@tw.operator(claims=["body"], priority=1)
def motor(steer: Steer, body: tw.Write[Body], settings: Settings, tick: tw.Tick) -> None:
    """Keeps to the mark: exactly if its acceleration allows, and otherwise as soon as it can."""
    dt = tick.dt
    if dt == 0.0:
        return
    position, velocity = read(body.position), read(body.velocity)
    error = read(steer.origin) - position
    # No faster than it could stop from, or it would swing about the mark.
    mend = (error * (1.0 / dt)).clamp_length(
        math.sqrt(0.5 * settings.acceleration * error.length())
    )
    change = mend + read(steer.step) * (1.0 / dt) - velocity
    velocity += change.clamp_length(settings.acceleration * dt)
    write(body.velocity, velocity)
    write(body.position, position + velocity * dt)


@tw.operator(claims=["pose"])
def poser(
    fly: Fly,
    steer: Steer,
    body: Body,
    seat: Seat,
    pose: tw.Write[Pose],
    settings: Settings,
    tick: tw.Tick,
) -> None:
    """Turns the body, folds the wings and places the legs. It takes `fly` to run in flight too."""
    forward, up = read(pose.forward), read(pose.up)
    if steer.stand:
        ahead, top = seat.seat_forward, seat.seat_up
    else:
        x, y, z = read(body.velocity)
        ahead = unit(Vec3(x, 0.5 * y, z) + forward * 0.1, forward)
        top = perpendicular(UP, ahead, up)
    side, turn = up.cross(forward), _TURN_RATE * tick.dt
    forward = _rotate_towards(forward, ahead, side, turn)
    up = perpendicular(_rotate_towards(up, top, side, turn), forward, forward.cross(side))
    write(pose.forward, forward)
    write(pose.up, up)
    step, was_out = _LIMB_RATE * tick.dt, pose.leg_reach > 0.0
    pose.wing_fold = min(max(pose.wing_fold + (step if steer.fold else -4.0 * step), 0.0), 1.0)
    pose.leg_reach = min(max(pose.leg_reach + (step if steer.stand else -step), 0.0), 1.0)
    if was_out or steer.stand or pose.left_foot[1] == 0.0:
        aside = HIP_WIDTH * settings.radius
        knee, foot = _leg(body, seat, pose, aside, settings)
        write(pose.left_knee, knee)
        write(pose.left_foot, foot)
        knee, foot = _leg(body, seat, pose, -aside, settings)
        write(pose.right_knee, knee)
        write(pose.right_foot, foot)


def _rotate_towards(now: Vec3, wanted: Vec3, if_opposite: Vec3, angle: float) -> Vec3:
    if wanted.distance_to(now) <= angle:
        return wanted
    return unit(now + perpendicular(wanted, now, if_opposite) * angle, now)


def _leg(
    body: Body, seat: Seat, pose: Pose, aside: float, settings: Settings
) -> tuple[Triple, Triple]:
    """A leg between tucked and standing on the slot, in the body's frame."""
    radius, leg, seat_up = settings.radius, settings.leg_length, seat.seat_up
    spot = seat.seat - read(body.position) + seat_up * (-radius - STANCE * leg)
    spot += seat_up.cross(seat.seat_forward) * aside
    forward, up = read(pose.forward), read(pose.up)
    standing = Vec3(spot.dot(up.cross(forward)), spot.dot(up), spot.dot(forward))
    tucked = Vec3(aside, -radius, -0.5 * leg)
    target = tucked + (standing - tucked) * pose.leg_reach
    return solve_leg((aside, -radius, 0.0), target, 0.5 * leg, 0.5 * leg, _BACKWARD)


@tw.operator(claims=["sight"])
def sweeper(
    sweep: Sweep, route: Route, scenery: Scenery, sight: tw.Write[Sight], settings: Settings
) -> None:
    """Sweeps the route through the scene's obstacles."""
    curve, first, slack = curve_of(route), sweep.first, _CHORD_SLACK * settings.radius
    chords, start = chord_count(curve, first, slack), point_at(curve, first)
    sight.blocked = False
    for chord in range(chords):
        end = point_at(curve, first + (1.0 - first) * (chord + 1) / chords)
        if cast(scenery, start, end, settings.radius + slack)[0] != MISS:
            sight.blocked = True
            return
        start = end


@tw.operator(batch=True, claims=["sight"])
class GameSweeper:
    """Sweeps routes with the game's own query. As a batch, it sees only the creatures that ask."""

    def __init__(self, collisions: Collisions) -> None:
        self._collisions = collisions

    def update(
        self, sweep: Sweep, route: Route, sight: tw.Write[Sight], settings: Settings
    ) -> None:
        columns: list[Any] = [
            sweep.first, settings.radius,
            route.route_start, route.route_lead, route.route_end, route.route_arrival,
        ]  # fmt: skip
        rows = zip(*(column.tolist() for column in columns), strict=True)
        answers: Any = [
            self._is_blocked((read(a), read(b), read(c), read(d)), t, r)
            for t, r, a, b, c, d in rows
        ]
        sight.blocked = answers

    def _is_blocked(self, curve: Curve, first: float, radius: float) -> bool:
        slack = _CHORD_SLACK * radius
        chords = chord_count(curve, first, slack)
        points = [point_at(curve, first + (1.0 - first) * n / chords) for n in range(chords + 1)]
        return any(self._collisions(a, b, radius + slack) for a, b in pairwise(map(plain, points)))
