"""Holding a slot, and the states in which the motor brings a creature to rest on it."""

import math

import tickwise as tw
from tickwise import Vec3
from tickwise.perch.blocks import (
    FACING,
    KNOTS,
    ROWS,
    SIZE,
    SLOT_WIDTH,
    UPWARD,
    Body,
    Claim,
    Cues,
    Departed,
    Pose,
    Reason,
    Route,
    Scenery,
    Seat,
    Sight,
    Steer,
    Sweep,
    Trip,
)
from tickwise.perch.routes import HOVER, contact_speed, follow, has_strayed, hover_point, move_mark
from tickwise.perch.seeking import slot_exists
from tickwise.perch.settings import Settings
from tickwise.perch.vectors import ZERO, read

HEARTBEAT_SECONDS = 0.25
# The share of a leg's length by which a resting body stands above its slot.
STANCE = 0.7
BREATH_SECONDS = 2.4
BREATH_DEPTH = 0.06
# A slot that outruns a creature this many times over has been put somewhere else.
_TELEPORT = 4.0
_SETTLING_SECONDS = 2.0


@tw.state
class HoldSlot:
    """Claims the chosen slot, keeps the lease alive, and watches where the slot goes."""

    class Pulse(tw.Memory):
        beat_at: float = HEARTBEAT_SECONDS
        has_seen: bool = False
        has_held: bool = False

    def enter(self, claim: Claim, trip: tw.Write[Trip], seat: tw.Write[Seat]) -> None:
        claim.claim(trip.slot % ROWS, 0)
        trip.heartbeats, seat.seat_lost = 0, False

    def update(
        self,
        claim: Claim,
        scenery: Scenery,
        trip: tw.Write[Trip],
        seat: tw.Write[Seat],
        cues: tw.Write[Cues],
        pulse: Pulse,
        settings: Settings,
        tick: tw.Tick,
    ) -> None:
        if tick.seconds >= pulse.beat_at:
            claim.heartbeat(claim.token)
            pulse.beat_at += HEARTBEAT_SECONDS
            trip.heartbeats += 1
        if seat.seat_lost:
            cues.lost = True
            return
        reason = Reason.SLOT_GONE
        if slot_exists(scenery, trip.slot):
            if claim.refused:
                reason = Reason.LEASE_LOST if pulse.has_held else Reason.TAKEN
            else:
                most = _TELEPORT * settings.speed * tick.dt if pulse.has_seen else 0.0
                is_near = _watch(scenery, trip.slot % ROWS * SLOT_WIDTH, seat, most, settings)
                reason = Reason.NONE if is_near else Reason.SHAKEN
        pulse.has_seen, pulse.has_held = True, claim.held
        if reason != Reason.NONE:
            seat.seat_shift = ZERO
            trip.reason, seat.seat_lost, cues.lost = reason, True, True

    def exit(self, trip: tw.Write[Trip], seat: tw.Write[Seat], outbox: tw.Outbox) -> None:
        if trip.occupying:
            outbox.emit(Departed(trip.slot))
        trip.bound = trip.occupying = False
        seat.seat_shift = ZERO


def _watch(scenery: Scenery, at: int, seat: Seat, most: float, settings: Settings) -> bool:
    """Follow the slot, unless it has moved more than `most`. With 0, it is found wherever it is."""
    rows = scenery.slot_rows
    up = read(rows, at + UPWARD)
    place = read(rows, at) + up * (settings.radius + STANCE * settings.leg_length)
    shift = place - seat.seat if most > 0.0 else ZERO
    if shift.length() > most:
        return False
    seat.seat, seat.seat_shift, seat.seat_up = place, shift, up
    seat.seat_forward = read(rows, at + FACING)
    seat.footprint = rows[at + SIZE]
    return True


@tw.state
class Approach:
    """Slows along the route, whose end keeps up with the slot."""

    def enter(self, route: tw.Write[Route], body: Body, trip: tw.Write[Trip]) -> None:
        # The flight had one more tick after the route was laid.
        route.travelled = read(body.position).distance_to(route.mark)
        route.travelled = min(route.travelled, route.route_lengths[KNOTS - 1])
        route.mark = read(body.position)
        trip.roam_left = trip.dwell_left = -1.0

    def update(
        self,
        body: Body,
        seat: Seat,
        sight: Sight,
        route: tw.Write[Route],
        trip: tw.Write[Trip],
        cues: tw.Write[Cues],
        steer: Steer,
        sweep: Sweep,
        settings: Settings,
        tick: tw.Tick,
    ) -> None:
        if not cues.lost and (sight.blocked or has_strayed(route, body, settings)):
            trip.reason = Reason.BLOCKED if sight.blocked else Reason.SHAKEN
            cues.thwarted = True
        route.route_end = hover_point(seat, settings)
        left, contact = route.route_lengths[KNOTS - 1] - route.travelled, contact_speed(settings)
        top = min(settings.speed, math.sqrt(contact * contact + 2.0 * settings.braking * left))
        cues.done = follow(route, steer, sweep, top, settings, tick.dt)
        steer.stand = left < 4.0 * settings.radius


@tw.state
class TouchDown:
    """Sinks onto the slot. It is done when body, heading and feet are all in place."""

    class Drop(tw.Memory):
        offset: Vec3

    def enter(self, drop: Drop, body: Body, seat: Seat, route: tw.Write[Route]) -> None:
        route.mark = read(body.position)
        drop.offset = route.mark - seat.seat

    def update(
        self,
        drop: Drop,
        body: Body,
        pose: Pose,
        seat: Seat,
        route: tw.Write[Route],
        trip: tw.Write[Trip],
        cues: tw.Write[Cues],
        steer: Steer,
        settings: Settings,
        tick: tw.Tick,
    ) -> None:
        duration = 2.0 * HOVER * settings.radius / contact_speed(settings)
        left = max(1.0 - tick.seconds / duration, 0.0)
        error = read(body.position).distance_to(route.mark)
        is_late = tick.seconds > duration + _SETTLING_SECONDS
        if not cues.lost and (is_late or has_strayed(route, body, settings)):
            trip.reason, cues.thwarted = Reason.SHAKEN, True
        move_mark(route, steer, seat.seat + drop.offset * (left * left))
        steer.stand = True
        facing = read(pose.forward).dot(seat.seat_forward)
        is_aligned = min(facing, read(pose.up).dot(seat.seat_up)) > 0.99
        is_down = left == 0.0 and error < 0.05 * settings.leg_length and pose.leg_reach == 1.0
        cues.done = is_down and is_aligned


@tw.state
class Rest:
    """Occupies the slot, breathing and riding along, until the dwell time is over."""

    def enter(self, trip: tw.Write[Trip], settings: Settings, random: tw.Random) -> None:
        if trip.dwell_left < 0.0:
            trip.dwell_left = random.uniform(settings.dwell_min, settings.dwell_max)

    def update(
        self,
        body: Body,
        seat: Seat,
        route: tw.Write[Route],
        trip: tw.Write[Trip],
        cues: tw.Write[Cues],
        steer: Steer,
        settings: Settings,
        tick: tw.Tick,
    ) -> None:
        cues.thwarted = has_strayed(route, body, settings)
        breath = math.sin(tick.seconds * (2.0 * math.pi / BREATH_SECONDS))
        sway = breath * BREATH_DEPTH * settings.leg_length
        move_mark(route, steer, seat.seat + seat.seat_up * sway)
        steer.stand = steer.fold = True
        trip.dwell_left = max(trip.dwell_left - tick.dt, 0.0)
