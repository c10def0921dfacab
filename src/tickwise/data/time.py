"""Time as a whole number of flicks, which every common frame rate divides evenly."""

import math
import numbers
import re
from fractions import Fraction

FLICKS_PER_SECOND = 705_600_000
# A century. Three of them still fit in the 64 bits of a timer.
MAX_SECONDS = 100 * 365 * 24 * 3600
MAX_TIME_SCALE = 1_000_000.0

_DURATION = re.compile(
    r"\s*([+-]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][+-]?\d{1,2})?)\s*(ms|s|min|h)?\s*"
)
_UNITS: dict[str | None, int | Fraction] = {
    "ms": Fraction(1, 1000),
    "s": 1,
    None: 1,
    "min": 60,
    "h": 3600,
}


def to_flicks(duration: object) -> int:
    """The nearest count of flicks to `2s`, `500ms`, `5min`, `1h` or a number of seconds.

    Raises ValueError unless it is finite, not negative and at most `MAX_SECONDS`.
    """
    if isinstance(duration, str) and (match := _DURATION.fullmatch(duration)):
        seconds = Fraction(match[1]) * _UNITS[match[2]]
    elif isinstance(duration, bool) or not isinstance(duration, numbers.Real):
        ways = "write 2s, 500ms, 5min, 1h or a number of seconds"
        raise ValueError(f"{duration!r} is not a duration: {ways}")
    elif isinstance(duration, int | Fraction):
        seconds = Fraction(duration)
    elif math.isfinite(duration):
        seconds = Fraction(float(duration))
    else:
        raise ValueError(f"a duration must be finite, not {duration}")
    if seconds < 0:
        raise ValueError(f"a duration cannot be negative, and this one is {duration}")
    if seconds > MAX_SECONDS:
        raise ValueError(f"a duration can be at most 100 years, and this one is {duration}")
    return round(seconds * FLICKS_PER_SECOND)


def to_seconds(flicks: int) -> float:
    return flicks / FLICKS_PER_SECOND


def format_duration(flicks: int) -> str:
    """A short spelling for people, such as `1.5s`."""
    return f"{to_seconds(flicks):.6g}s"
