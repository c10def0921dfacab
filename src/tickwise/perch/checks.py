"""Refuses bad numbers and vectors before anything is changed."""

import numbers
from typing import Any

from tickwise import Vec3
from tickwise.perch.vectors import FORWARD, UP, ZERO, perpendicular, unit

# Within these, cells fit 64 bits and a float still resolves a small creature's legs.
LARGEST = 1e7
SMALLEST = 1e-3
_TAG_BITS = 52


def number(name: str, value: Any) -> float:
    is_number = isinstance(value, float | numbers.Real) and not isinstance(value, bool)
    if not is_number:
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not abs(value) <= LARGEST:
        raise ValueError(f"{name} must be finite and within ±{LARGEST:,.0f}, not {value!r}")
    return float(value)


def size(name: str, value: Any, may_be_zero: bool = False) -> float:
    least = 0 if may_be_zero else SMALLEST
    if number(name, value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}")
    return float(value)


def tags(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be bits, as an int or an IntFlag, not {value!r}")
    if not 0 <= int(value) < 1 << _TAG_BITS:
        raise ValueError(f"{name} has {_TAG_BITS} bits and cannot be negative, not {value!r}")
    return int(value)


def vector(name: str, value: Any) -> Vec3:
    try:
        x, y, z = value
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be three numbers (x, y, z), not {value!r}") from None
    return Vec3(number(f"x of {name}", x), number(f"y of {name}", y), number(f"z of {name}", z))


def direction(name: str, value: Any) -> Vec3:
    found = unit(vector(name, value), ZERO)
    if found == ZERO:
        raise ValueError(f"{name} must point somewhere, and {value!r} has no length")
    return found


def axes(up: Any, forward: Any, usual: tuple[Vec3, Vec3] = (UP, FORWARD)) -> tuple[Vec3, ...]:
    """Up and forward, made unit and square to each other. None stands for the usual one."""
    top = usual[0] if up is None else direction("up", up)
    if forward is None:
        return top, perpendicular(usual[1], top, perpendicular(usual[0], top, ZERO))
    ahead = direction("forward", forward)
    if ahead.cross(top).length() < 1e-6:
        raise ValueError(f"forward {forward!r} lies along up {tuple(top)!r}: give two directions")
    return top, perpendicular(ahead, top, ZERO)
