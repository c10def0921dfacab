"""A fixed tick rate, and the lengths of ticks in flicks."""

import math
import numbers
from fractions import Fraction

from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS, MAX_TIME_SCALE


class Rate:
    """A tick lasts `whole` flicks and `part` / `parts` of one. The parts are carried over."""

    def __init__(self, hz: float) -> None:
        if not 1 / MAX_SECONDS <= real_number("hz", hz) <= FLICKS_PER_SECOND:
            raise ValueError(f"hz must be above 0 and at most {FLICKS_PER_SECOND:,}, not {hz!r}")
        self.hz = hz
        length = FLICKS_PER_SECOND / Fraction(float(hz)).limit_denominator(MAX_SECONDS)
        length = length.limit_denominator(1 << 40)
        self.parts = length.denominator
        self.whole, self.part = divmod(length.numerator, self.parts)

    def next_tick(self, remainder: int) -> tuple[int, int]:
        """The next tick's flicks, and the remainder after it."""
        extra, remainder = divmod(remainder + self.part, self.parts)
        return self.whole + extra, remainder


def tick_length(dt: float) -> int:
    """`dt` seconds as the nearest number of flicks, which must be at least one unless it is 0."""
    seconds = real_number("dt", dt)
    flicks = round(seconds * FLICKS_PER_SECOND) if abs(seconds) <= MAX_SECONDS else 0
    if flicks < 1 and seconds != 0:
        raise ValueError(f"dt must be 0, or at least one flick and at most 100 years, not {dt!r}")
    return flicks


def time_scale(scale: float) -> float:
    if not 0 <= real_number("time_scale", scale) <= MAX_TIME_SCALE:
        raise ValueError(f"time_scale must be from 0 to {MAX_TIME_SCALE:,.0f}, not {scale!r}")
    return float(scale) + 0.0


def real_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not -math.inf < value < math.inf:  # type: ignore[operator]
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}")
    return int(value)
