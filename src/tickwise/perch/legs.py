"""Two-bone inverse kinematics."""

import math

from tickwise.perch.vectors import (
    FORWARD,
    TINY,
    UP,
    Vector,
    along,
    length,
    minus,
    perpendicular,
    unit,
)

_DOWN = (0.0, -1.0, 0.0)


def solve_leg(
    hip: Vector, target: Vector, thigh: float, shin: float, bend: Vector
) -> tuple[Vector, Vector]:
    """The knee and the foot of a leg that reaches for `target`, with its knee towards `bend`.

    The bones keep their lengths, so the foot stops as near as it can to a target out of reach.
    """
    offset = minus(target, hip)
    line = unit(offset, _DOWN)
    reach = min(max(length(offset), abs(thigh - shin)), thigh + shin)
    ahead = (thigh * thigh - shin * shin + reach * reach) / (2.0 * reach) if reach > TINY else 0.0
    aside = math.sqrt(max(thigh * thigh - ahead * ahead, 0.0))
    outward = perpendicular(bend, line, perpendicular(FORWARD, line, UP))
    return along(along(hip, line, ahead), outward, aside), along(hip, line, reach)
