"""Two-bone inverse kinematics."""

import math

from tickwise import Vec3
from tickwise.perch.vectors import (
    FORWARD,
    TINY,
    UP,
    Triple,
    Vector,
    perpendicular,
    plain,
    read,
    unit,
)


def solve_leg(
    hip: Vector, target: Vector, thigh: float, shin: float, bend: Vector
) -> tuple[Triple, Triple]:
    """The knee and the foot of a leg that reaches for `target`, with its knee towards `bend`.

    The bones keep their lengths, so the foot stops as near as it can to a target out of reach.
    """
    start = read(hip)
    offset = read(target) - start
    line = unit(offset, Vec3(0, -1, 0))
    reach = min(max(offset.length(), abs(thigh - shin)), thigh + shin)
    ahead = (thigh * thigh - shin * shin + reach * reach) / (2.0 * reach) if reach > TINY else 0.0
    aside = math.sqrt(max(thigh * thigh - ahead * ahead, 0.0))
    outward = perpendicular(read(bend), line, perpendicular(FORWARD, line, UP))
    return plain(start + line * ahead + outward * aside), plain(start + line * reach)
