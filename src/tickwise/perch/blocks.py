"""The data that a creature's states and operators share, and its commands and events."""

from enum import IntEnum

import tickwise as tw
from tickwise import Vec3
from tickwise.perch.vectors import FORWARD, UP, ZERO

ANYWHERE = -1
NO_REQUEST = -2
# An id is a row of its table, plus this for each time that the row has been used before.
ROWS = 1 << 24
KNOTS = 13

# The columns of the scenery's tables. Each begins with a position, which is part of a pose in
# the world, and then has its pose on its platform.
UPWARD, FACING, LOCAL, PLATFORM, OWN = 3, 6, 9, 18, 19
SIZE, TAGS, APPEAL, SLOT_WIDTH = OWN, OWN + 1, OWN + 2, OWN + 3
HALF, ROUNDING, IS_GROUND, OBSTACLE_WIDTH = OWN, OWN + 3, OWN + 4, OWN + 5
# A wave is its origin, and then these. Its step is the distance that it covers in a tick.
WAVE_START, WAVE_STEP, WAVE_REACH, WAVE_WIDTH = 3, 4, 5, 6


class Reason(IntEnum):
    """Why a landing or a departure failed."""

    NONE = 0
    NO_SLOT = 1
    TAKEN = 2
    BLOCKED = 3
    LEASE_LOST = 4
    SLOT_GONE = 5
    SHAKEN = 6
    CANCELLED = 7
    SCARED = 8
    TRAPPED = 9


class Order(IntEnum):
    NONE = 0
    LAND = 1
    CANCEL = 2
    DEPART = 3
    ENABLE = 4
    DISABLE = 5


class Errand(tw.Event):
    """Land, cancel or depart. They share a class so that the last of a tick can win."""

    order: Order
    slot: int = ANYWHERE


class Power(tw.Event):
    """Enable or disable."""

    order: Order


class Release(tw.Event):
    """Hand a trapped creature back to its flight."""


class Landed(tw.Event):
    """The creature has come to occupy `slot`."""

    slot: int


class Departed(tw.Event):
    """The creature has given up the `slot` that it occupied. One follows each `Landed`."""

    slot: int


class Failed(tw.Event):
    """A landing or a departure came to nothing. `slot` is -1 if none had been chosen."""

    reason: Reason
    slot: int


class Claim(tw.Lease, heartbeat="1s"):
    """The right to a slot, numbered by the slot's row."""


class Scenery(tw.Shared):
    """Slots, obstacles and platforms as flat tables, with the grids over them. See `Scene`."""

    cell: float = 4.0
    slot_ids: tw.Array[int] = tw.array()
    slot_rows: tw.Array[float] = tw.array()
    slot_heads: tw.Array[int] = tw.array()
    slot_links: tw.Array[int] = tw.array()
    obstacle_ids: tw.Array[int] = tw.array()
    obstacle_rows: tw.Array[float] = tw.array()
    obstacle_heads: tw.Array[int] = tw.array()
    obstacle_links: tw.Array[int] = tw.array()
    platform_ids: tw.Array[int] = tw.array()
    platform_rows: tw.Array[float] = tw.array()
    waves: tw.Array[float] = tw.array()


class Orders(tw.Intent):
    errand: Order = Order.NONE
    errand_slot: int = ANYWHERE
    power: Order = Order.NONE


class Cues(tw.Signals):
    """What logic tells the transitions. `cancelled` ends a landing; `recalled` ends a rest too."""

    done: bool
    thwarted: bool
    lost: bool
    cancelled: bool
    recalled: bool


# The public blocks have arrays, not vectors, since programs set one axis and join them as tuples.
class Body(tw.Context):
    """What the one owner of a tick moves."""

    position: tw.Array[float] = tw.array(ZERO)
    velocity: tw.Array[float] = tw.array(ZERO)


class Pose(tw.Context):
    """How to draw a creature. Knees and feet are in its own frame: side, up, forward."""

    forward: tw.Array[float] = tw.array(FORWARD)
    up: tw.Array[float] = tw.array(UP)
    wing_fold: float = 0.0
    leg_reach: float = 0.0
    left_knee: tw.Array[float] = tw.array(ZERO)
    left_foot: tw.Array[float] = tw.array(ZERO)
    right_knee: tw.Array[float] = tw.array(ZERO)
    right_foot: tw.Array[float] = tw.array(ZERO)


class Trip(tw.Context):
    """Where a creature stands in the round of roaming, landing and resting."""

    slot: int = ANYWHERE
    request: int = NO_REQUEST
    failed_slot: int = ANYWHERE
    reason: Reason = Reason.NONE
    heartbeats: int = 0
    # Below zero, the next flight or rest draws a new time.
    roam_left: float = -1.0
    dwell_left: float = -1.0
    # Whether it is on its way to `slot` or resting there, rather than leaving.
    bound: bool = False
    occupying: bool = False


class Alarm(tw.Context):
    """Where the last panic wave came from, and for how many more seconds it frightens."""

    threat: tw.Array[float] = tw.array(ZERO)
    fright: float = 0.0


class Seat(tw.Context):
    """The claimed slot as it was last seen. `seat` is where the body rests on it."""

    seat: Vec3
    seat_up: Vec3 = UP
    seat_forward: Vec3 = FORWARD
    seat_shift: Vec3
    footprint: float = 0.0
    seat_lost: bool = False


class Route(tw.Context):
    """The curve that the motor follows, with the distance to each knot and the top speed there."""

    route_start: Vec3
    route_lead: Vec3
    route_end: Vec3
    route_arrival: Vec3
    route_lengths: tw.Array[float] = tw.array([0.0] * KNOTS)
    route_limits: tw.Array[float] = tw.array([0.0] * KNOTS)
    travelled: float = 0.0
    pace: float = 0.0
    # Where the body ought to be.
    mark: Vec3
    attempt: int = 0
    sweep_in: float = 0.0


class Sight(tw.Context):
    """The answer to the last `Sweep`."""

    blocked: bool = False


class Fly(tw.Operation):
    """Written in each tick that belongs to the game's flight."""

    seeking: bool = False


class Steer(tw.Operation):
    """Written in each tick that belongs to the motor: be at `origin`, and move by `step`."""

    # Arrays, because a trace names each element, and programs may look those names up.
    origin: tw.Array[float] = tw.array(ZERO)
    step: tw.Array[float] = tw.array(ZERO)
    stand: bool = False
    fold: bool = False


class Sweep(tw.Operation):
    """Asks whether the route is clear from the parameter `first` to its end."""

    first: float = 0.0
