"""The states in which the game's flight moves a creature, and what it hears in every state."""

import tickwise as tw
from tickwise.perch.blocks import (
    ANYWHERE,
    APPEAL,
    NO_REQUEST,
    ROWS,
    SIZE,
    SLOT_WIDTH,
    TAGS,
    WAVE_REACH,
    WAVE_START,
    WAVE_STEP,
    WAVE_WIDTH,
    Alarm,
    Body,
    Claim,
    Cues,
    Fly,
    Order,
    Orders,
    Reason,
    Route,
    Scenery,
    Seat,
    Sight,
    Sweep,
    Trip,
)
from tickwise.perch.grid import bucket_at, region
from tickwise.perch.routes import APPROACHES, build_approach
from tickwise.perch.settings import Settings
from tickwise.perch.vectors import ZERO, read, unit, write

FRIGHT_SECONDS = 1.5
# How many ticks a wave takes to pass a point. With one, a creature could fly through its front.
WAVE_TICKS = 6


@tw.evaluator
def obey(orders: Orders, trip: tw.Write[Trip], cues: tw.Write[Cues]) -> None:
    """Turns this tick's command into a standing request, or into cues."""
    if orders.errand == Order.NONE:
        return
    if orders.errand == Order.LAND:
        slot = orders.errand_slot
        if trip.bound and (slot == ANYWHERE or slot == trip.slot):
            return
        trip.request = slot
        if not trip.bound:
            return
    else:
        trip.request = NO_REQUEST
    trip.reason = Reason.CANCELLED
    cues.cancelled = True
    cues.recalled = orders.errand != Order.CANCEL


@tw.evaluator
def heed_waves(
    scenery: Scenery,
    body: Body,
    alarm: tw.Write[Alarm],
    trip: tw.Write[Trip],
    cues: tw.Write[Cues],
    settings: Settings,
    tick: tw.Tick,
) -> None:
    """Takes fright while a panic wave is passing."""
    if alarm.fright > 0.0:
        alarm.fright = max(alarm.fright - tick.dt, 0.0)
    waves = scenery.waves
    for at in range(0, len(waves), WAVE_WIDTH):
        step, reach = waves[at + WAVE_STEP], waves[at + WAVE_REACH]
        front = (tick.number - waves[at + WAVE_START]) * step
        back = front - WAVE_TICKS * step
        if back > reach:
            continue
        origin = read(waves, at)
        if back <= read(body.position).distance_to(origin) <= min(front, reach):
            write(alarm.threat, origin)
            alarm.fright, trip.reason = FRIGHT_SECONDS, Reason.SCARED
            cues.cancelled = cues.recalled = True
            if trip.roam_left >= 0.0:
                trip.roam_left = max(trip.roam_left, settings.roam_min)


@tw.state
def roam(
    trip: tw.Write[Trip], fly: Fly, settings: Settings, random: tw.Random, tick: tw.Tick
) -> None:
    """Leaves the creature to its flight, and counts down to the next landing."""
    fly.seeking = False
    if trip.roam_left < 0.0:
        trip.roam_left = random.uniform(settings.roam_min, settings.roam_max)
    trip.roam_left = max(trip.roam_left - tick.dt, 0.0)


@tw.state
def select_slot(
    scenery: Scenery,
    body: Body,
    claim: Claim,
    trip: tw.Write[Trip],
    cues: tw.Write[Cues],
    fly: Fly,
    settings: Settings,
    random: tw.Random,
) -> None:
    """Takes the slot that was asked for, or the best that is near, if it suits and is free."""
    fly.seeking = True
    if cues.cancelled:
        return
    request, trip.request = trip.request, NO_REQUEST
    reason = Reason.NONE
    if request < 0:
        trip.slot = _best_slot(scenery, body, claim, trip.failed_slot, settings, random)
        if trip.slot == ANYWHERE:
            reason = Reason.NO_SLOT
    else:
        trip.slot = request
        if not slot_exists(scenery, request):
            reason = Reason.SLOT_GONE
        elif not _is_suitable(scenery, request % ROWS, settings):
            reason = Reason.NO_SLOT
        elif not claim.is_free(request % ROWS):
            reason = Reason.TAKEN
    trip.reason = reason
    cues.done, cues.thwarted = reason == Reason.NONE, reason != Reason.NONE


def slot_exists(scenery: Scenery, slot: int) -> bool:
    return slot % ROWS < len(scenery.slot_ids) and scenery.slot_ids[slot % ROWS] == slot


def _is_suitable(scenery: Scenery, row: int, settings: Settings) -> bool:
    at, needs = row * SLOT_WIDTH, settings.needs_tags
    tags = int(scenery.slot_rows[at + TAGS])
    is_roomy = scenery.slot_rows[at + SIZE] >= settings.radius
    return is_roomy and tags & needs == needs and tags & settings.shuns_tags == 0


def _best_slot(
    scenery: Scenery, body: Body, claim: Claim, failed: int, settings: Settings, random: tw.Random
) -> int:
    """Near is better than far, and ahead than behind. Chance keeps a flock from all agreeing."""
    heads, links, rows = scenery.slot_heads, scenery.slot_links, scenery.slot_rows
    position, heading = read(body.position), unit(read(body.velocity), ZERO)
    far, buckets = settings.search_radius, len(heads)
    corner = tw.Vec3(far, far, far)
    cells = region(position - corner, position + corner, scenery.cell, buckets)
    best, best_score = ANYWHERE, 0.0
    for visit in range(cells[5]):
        link = heads[bucket_at(cells, visit, buckets)]
        while link != 0:
            row, link = links[link], links[link + 1]
            line = read(rows, row * SLOT_WIDTH) - position
            distance = line.length()
            if distance > far or not claim.is_free(row) or not _is_suitable(scenery, row, settings):
                continue
            score = rows[row * SLOT_WIDTH + APPEAL] - distance / far
            score += 0.5 * unit(line, ZERO).dot(heading) + 0.25 * random.random()
            if scenery.slot_ids[row] == failed:
                score -= 2.0
            if best == ANYWHERE or score > best_score:
                best, best_score = scenery.slot_ids[row], score
    return best


class Asked(tw.Memory):
    """Whether the last tick asked for a sweep, whose answer is now in."""

    asked: bool = False


@tw.state
def plan_approach(
    body: Body,
    seat: Seat,
    sight: Sight,
    route: tw.Write[Route],
    trip: tw.Write[Trip],
    cues: tw.Write[Cues],
    memory: Asked,
    fly: Fly,
    sweep: Sweep,
    settings: Settings,
) -> None:
    """Sweeps one shape of approach in each tick, until one is clear or none is left."""
    fly.seeking = True
    if cues.lost or cues.cancelled:
        return
    if memory.asked:
        # The creature has flown on since the sweep, so the route is laid again from here.
        if not sight.blocked and build_approach(route, body, seat, settings):
            cues.done = True
            return
        route.attempt += 1
    while route.attempt < APPROACHES and not build_approach(route, body, seat, settings):
        route.attempt += 1
    if route.attempt < APPROACHES:
        memory.asked, sweep.first = True, 0.0
    else:
        trip.reason, cues.thwarted = Reason.BLOCKED, True
