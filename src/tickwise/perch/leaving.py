"""The states in which the motor looks for a way out, and takes it."""

import tickwise as tw
from tickwise import Vec3
from tickwise.perch.blocks import (
    Alarm,
    Body,
    Cues,
    Pose,
    Route,
    Seat,
    Sight,
    Steer,
    Sweep,
)
from tickwise.perch.routes import EXITS, build_exit, follow, move_mark
from tickwise.perch.settings import Settings
from tickwise.perch.vectors import FORWARD, UP, ZERO, perpendicular, read, write

# Obstacles that keep moving into its way could otherwise keep a creature dodging for ever.
_MOST_ATTEMPTS = 20 * len(EXITS)


class Search(tw.Memory):
    """`asked` says that the answer to a sweep is in, and `launched` that the route is in use."""

    asked: bool = False
    launched: bool = False
    has_moved: bool = False
    # How long the creature has stood still, and its attempt when it stopped.
    stuck_for: float = 0.0
    stuck_at: int = 0


def _search(
    search: Search,
    route: Route,
    body: Body,
    sight: Sight,
    sweep: Sweep,
    frame: tuple[Vec3, Vec3, float],
    settings: Settings,
) -> None:
    """Sweep one way out in each tick, and launch along the first that is clear."""
    ahead, up, far = frame
    if search.asked:
        search.asked = False
        if not sight.blocked and build_exit(route, body, ahead, up, far, settings):
            search.launched = search.has_moved = True
            return
        route.attempt += 1
    if build_exit(route, body, ahead, up, far, settings):
        search.asked, sweep.first = True, 0.0
    else:
        route.attempt += 1


@tw.state
def take_off(
    search: Search,
    body: Body,
    seat: Seat,
    alarm: Alarm,
    sight: Sight,
    route: tw.Write[Route],
    cues: tw.Write[Cues],
    steer: Steer,
    sweep: Sweep,
    settings: Settings,
    tick: tw.Tick,
) -> None:
    """Stays on the slot until a way out is known to be clear, and leaves its footprint by that."""
    position, clear = read(body.position), seat.footprint + settings.radius
    if search.launched and sight.blocked:
        search.launched = False
    if not search.launched:
        up, ahead = seat.seat_up, seat.seat_forward
        if alarm.fright > 0.0:
            ahead = perpendicular(position - read(alarm.threat), up, ahead)
        frame = (ahead, up, clear + settings.escape_distance)
        _search(search, route, body, sight, sweep, frame, settings)
    is_clear = position.distance_to(seat.seat) > clear
    if not search.launched:
        move_mark(route, steer, position + seat.seat_shift)
        steer.stand = not search.has_moved
        cues.thwarted = route.attempt >= len(EXITS)
        cues.lost = cues.lost or is_clear
    elif follow(route, steer, sweep, settings.speed, settings, tick.dt):
        # A platform may have carried the slot along, and then there is further to go.
        cues.done, search.launched = is_clear, False


@tw.state
def steer_clear(
    search: Search,
    body: Body,
    pose: Pose,
    sight: Sight,
    route: tw.Write[Route],
    cues: tw.Write[Cues],
    steer: Steer,
    sweep: Sweep,
    settings: Settings,
    tick: tw.Tick,
) -> None:
    """Brakes until a way out is known to be clear, and flies it."""
    if search.launched and sight.blocked:
        search.launched = False
    if not search.launched:
        frame = (perpendicular(read(pose.forward), UP, FORWARD), UP, settings.escape_distance)
        _search(search, route, body, sight, sweep, frame, settings)
    if search.launched:
        cues.done = follow(route, steer, sweep, settings.speed, settings, tick.dt)
        return
    move_mark(route, steer, read(body.position))
    if read(body.velocity).length() > 0.01 * settings.speed:
        search.stuck_for, search.stuck_at = 0.0, route.attempt
    search.stuck_for += tick.dt
    has_tried_all = route.attempt - search.stuck_at > len(EXITS)
    is_stuck = has_tried_all and search.stuck_for >= settings.patience
    cues.thwarted = is_stuck or (search.has_moved and route.attempt > _MOST_ATTEMPTS)


@tw.state
def hold_still(body: Body, steer: Steer) -> None:
    """Comes to a stop, with wings folded and legs tucked."""
    write(steer.origin, read(body.position))
    write(steer.step, ZERO)
    steer.fold = True
