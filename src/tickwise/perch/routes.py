"""Builds routes, and moves a creature's mark along them at a speed that it can keep to."""

import math

from tickwise import Vec3
from tickwise.perch.blocks import KNOTS, Body, Route, Seat, Steer, Sweep
from tickwise.perch.settings import Settings
from tickwise.perch.spline import Curve, measure, parameter_at, piece_at, point_at, tangent_at
from tickwise.perch.vectors import TINY, UP, perpendicular, read, unit, write

SWEEP_EVERY = 0.1
APPROACHES = 6
# How many radii above its seat an approach ends.
HOVER = 1.5
# Ways out, in the order that they are tried: to the side, up, and ahead.
EXITS = (
    (0.0, 0.6, 0.8), (0.8, 0.6, 0.0), (-0.8, 0.6, 0.0), (0.0, 0.6, -0.8), (0.0, 1.0, 0.0),
    (0.0, 0.0, 1.0), (1.0, 0.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 0.0, -1.0), (0.0, -0.6, 0.8),
    (0.0, -0.6, -0.8), (0.0, -1.0, 0.0),
)  # fmt: skip
# The share of its acceleration that a route may ask for, in turning and again in changing speed.
# The rest is for the motor's corrections.
_EFFORT = 0.4


def curve_of(route: Route) -> Curve:
    return route.route_start, route.route_lead, route.route_end, route.route_arrival


def hover_point(seat: Seat, settings: Settings) -> Vec3:
    """Where an approach ends and the touchdown begins."""
    return seat.seat + seat.seat_up * (HOVER * settings.radius)


def contact_speed(settings: Settings) -> float:
    """The speed at which a touchdown sets out from the hover point."""
    height = HOVER * settings.radius
    can_stop_from = math.sqrt(2.0 * _EFFORT * settings.acceleration * height)
    return min(2.0 * height / settings.touchdown_time, can_stop_from, settings.speed)


def build_approach(route: Route, body: Body, seat: Seat, settings: Settings) -> bool:
    """Later attempts swing wider, and then come in more steeply."""
    start, velocity, up = read(body.position), read(body.velocity), seat.seat_up
    end = hover_point(seat, settings)
    line, speed = end - start, velocity.length()
    turning, swing = speed * speed / settings.acceleration, route.attempt % 3
    span = line.length() + turning
    # A curve that doubles back runs out for a seventh of its lead, and must brake within that.
    run_out = span * (0.8 + swing) + turning * (1.0 + 3.0 * swing * swing)
    lead = unit(velocity, unit(line, up)) * run_out
    glide = 0.7 if route.attempt < 3 else 0.1
    arrival = perpendicular(line, up, seat.seat_forward) * glide + up * (glide - 1.1)
    curve = (start, lead, end, arrival * span)
    return _build_route(route, curve, speed, contact_speed(settings), settings)


def build_exit(
    route: Route, body: Body, ahead: Vec3, up: Vec3, far: float, settings: Settings
) -> bool:
    """A way out that is `far` long. `ahead` is square to `up`."""
    start, velocity = read(body.position), read(body.velocity)
    x, y, z = EXITS[route.attempt % len(EXITS)]
    way, speed = up.cross(ahead) * x + up * y + ahead * z, velocity.length()
    stopping = speed / settings.acceleration
    lead = unit(velocity + way * 0.5, way) * (0.5 * far + 8.0 * speed * stopping)
    end = start + velocity * stopping + way * far
    return _build_route(route, (start, lead, end, way * far), speed, settings.speed, settings)


def _build_route(
    route: Route, curve: Curve, speed: float, end_speed: float, settings: Settings
) -> bool:
    """Make `curve` the route. Returns whether a creature at `speed` can slow for all its bends."""
    route.route_start, route.route_lead, route.route_end, route.route_arrival = curve
    route.mark = curve[0]
    route.travelled, route.pace, route.sweep_in = 0.0, speed, 0.0
    lengths, limits = route.route_lengths, route.route_limits
    measure(curve, lengths)
    effort, later = _EFFORT * settings.acceleration, unit(curve[3], UP)
    limits[KNOTS - 1] = end_speed
    for knot in range(KNOTS - 2, -1, -1):
        heading = unit(tangent_at(curve, knot / (KNOTS - 1)), later)
        piece = lengths[knot + 1] - lengths[knot]
        turn = max(later.distance_to(heading), TINY)
        # The more a piece turns, the more of that is crowded into a small part of it.
        in_bend = math.sqrt(effort * piece / turn) / (1.0 + turn)
        after = limits[knot + 1] = min(limits[knot + 1], in_bend)
        limits[knot] = min(in_bend, math.sqrt(after * after + 2.0 * effort * piece))
        later = heading
    return limits[0] >= speed


def follow(
    route: Route, steer: Steer, sweep: Sweep, top: float, settings: Settings, dt: float
) -> bool:
    """Go on at up to `top`, sweeping what is left now and then. Returns whether it is the end."""
    lengths, effort = route.route_lengths, _EFFORT * settings.acceleration
    knot = piece_at(lengths, route.travelled) + 1
    limit, left = route.route_limits[knot], lengths[knot] - route.travelled
    wanted = min(top, math.sqrt(limit * limit + 2.0 * effort * left))
    route.pace = min(max(wanted, route.pace - 1.5 * effort * dt), route.pace + effort * dt)
    route.travelled = min(route.travelled + route.pace * dt, lengths[KNOTS - 1])
    curve = curve_of(route)
    t = parameter_at(curve, lengths, route.travelled)
    move_mark(route, steer, point_at(curve, t))
    route.sweep_in -= dt
    if route.sweep_in <= 0.0:
        route.sweep_in, sweep.first = SWEEP_EVERY, t
    return route.travelled + route.pace * dt >= lengths[KNOTS - 1]


def move_mark(route: Route, steer: Steer, goal: Vec3) -> None:
    write(steer.origin, route.mark)
    write(steer.step, goal - route.mark)
    route.mark = goal


def has_strayed(route: Route, body: Body, settings: Settings) -> bool:
    """Whether the mark has got away from the body, as on a platform that jerks too hard."""
    slack = 2.0 * settings.radius + 0.5 * settings.speed * settings.speed / settings.acceleration
    return route.mark.distance_to(read(body.position)) > slack
