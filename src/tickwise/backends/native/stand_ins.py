"""Built-in functions written out, so that they are compiled by the same rules as logic."""

import math
import sys
from typing import Any

from tickwise.backends.native.numbers import class_test

# Whether `sum` makes up for the rounding of such terms, once its total is a float.
COMPENSATES_FLOATS = sys.version_info >= (3, 12)
_COMPENSATES_INTS = sys.version_info >= (3, 14)
_is_float, _is_int = class_test(lambda c: c is float), class_test(lambda c: issubclass(c, int))
_is_plain_int = class_test(lambda cls: cls in (int, bool))


def whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ArithmeticError
    result, factor, left = 1, int(base), int(exponent)
    while left > 1:
        if left & 1:
            result *= factor
        factor *= factor
        left >>= 1
    return result * factor if left else result


def divide(left: Any, right: Any) -> Any:
    return left // right, left % right


def log_with_base(value: float, base: float) -> float:
    return math.log(value) / math.log(base)


def add_up(values: Any, start: Any = 0) -> Any:
    total = start
    for value in values:
        total = total + value
    return total


def add_up_with_care(values: Any, start: Any = 0) -> Any:
    """`sum` from Python 3.12 on, which is careful until it meets a class that it does not know."""
    total, lost = start, 0.0
    is_careful = _is_float(start) or _is_plain_int(start)
    for value in values:
        is_known = _is_float(value) or _is_plain_int(value) or (_is_int(value) and _is_float(total))
        if is_careful and not is_known:
            if lost and math.isfinite(lost):
                total = total + lost
            is_careful, lost = False, 0.0
        after = total + value
        if is_careful and _is_float(total) and (_COMPENSATES_INTS or _is_float(value)):
            so_far, term = float(total), float(value)
            large, small = (so_far, term) if abs(so_far) >= abs(term) else (term, so_far)
            lost += (large - float(after)) + small
        total = after
    return total + lost if lost and math.isfinite(lost) else total


def least(values: Any) -> Any:
    best = values[0]
    for value in values:
        best = min(best, value)
    return best


def greatest(values: Any) -> Any:
    best = values[0]
    for value in values:
        best = max(best, value)
    return best


def contains(values: Any, wanted: Any) -> bool:
    # CPython finds a NaN only if it is the very same object.
    if wanted != wanted:
        raise ArithmeticError
    for value in values:  # noqa: SIM110 (Numba has no generator expressions)
        if value == wanted:
            return True
    return False


def count_items(items: Any) -> int:
    total = 0
    for _ in items:
        total += 1
    return total


def has_items(items: Any) -> bool:
    for _ in items:
        return True
    return False


def is_false(value: Any) -> bool:
    return not bool(value)


def cell_of(grid: Any, place: Any) -> Any:
    line, column = place
    return grid[line][column]


def assign_all(array: Any, values: Any) -> None:
    if len(values) != len(array):
        raise ValueError
    for index, value in enumerate(values):
        array[index] = value
