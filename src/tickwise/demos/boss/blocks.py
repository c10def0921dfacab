"""The data that the boss, the ship and the bullets have in common. Lengths are in pixels."""

from enum import IntEnum

import tickwise as tw

# The side of the square arena. Its y points down, so angles turn clockwise.
ARENA = 720.0
FULL_HEALTH, LIVES = 420, 3


class Kind(IntEnum):
    """What a bullet looks like. A `DART` is the ship's, and a `NEEDLE` stops and takes aim."""

    DART = 0
    BEAD = 1
    COG = 2
    ORB = 3
    NEEDLE = 4


class Body(tw.Context):
    pos: tw.Vec2


class Health(tw.Context):
    health: int = 0
    since_hit: float = 9.0


class Pose(tw.Context):
    """What the boss's scripts decide. It glides to `goal`, and its long hand shows `hand`."""

    goal: tw.Vec2
    hand: float = 0.0
    is_charging: bool = False
    says: str = ""
    banner: str = ""


class Sight(tw.Context):
    ship: tw.Vec2
    has_won: bool = False


class Buttons(tw.Signals):
    skip: bool = False
