"""The endless course, as plain functions that logic, the autopilot and the picture all call.

It is cut into stretches, each with one obstacle and a row of coins. What is in a stretch follows
from its number and the course's, so none of it needs to be stored, saved or rewound.
"""

STRETCH = 860.0
COINS = 5
NOTHING, CRATE, SPIKES, DRONE, TOWER = range(5)


def roll(course: int, stretch: int) -> int:
    """A number below 1,000 that looks random. No step overflows 64 bits."""
    mixed = (course * 7919 + stretch * 104729 + 12345) % 2147483647
    for _ in range(3):
        mixed = ((mixed ^ (mixed >> 13)) * 48271) % 2147483647
    return mixed % 1000


def kind_at(course: int, stretch: int) -> int:
    """Harder kinds join in as the run goes on."""
    if stretch < 1:
        return NOTHING
    return CRATE + roll(course, stretch) % min(1 + stretch // 2, TOWER)


def middle_of(course: int, stretch: int) -> float:
    return (stretch + 0.5) * STRETCH + roll(course, stretch) // 10 - 50


def extent(kind: int) -> tuple[float, float, float]:
    """An obstacle's half width, and the heights of its bottom and top."""
    if kind == CRATE:
        return 32.0, 0.0, 64.0
    if kind == SPIKES:
        return 66.0, 0.0, 34.0
    if kind == DRONE:
        return 40.0, 58.0, 116.0
    if kind == TOWER:
        return 32.0, 0.0, 192.0
    return 0.0, 0.0, 0.0


def coin_at(course: int, stretch: int, coin: int) -> tuple[float, float]:
    """Coins show the way: over an obstacle in an arc, or under it in a line."""
    kind, offset = kind_at(course, stretch), coin - COINS // 2
    x = middle_of(course, stretch) + offset * 62
    if kind == NOTHING or kind == DRONE:  # noqa: SIM109
        return x, 26.0
    return x, (300.0 if kind == TOWER else 190.0) - offset * offset * 14
