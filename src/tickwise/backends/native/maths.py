"""The rules for `math`, and for rounding to a number of digits."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tickwise.backends.native import arithmetic, stand_ins
from tickwise.backends.native.arithmetic import LOWEST, call_libm, is_index
from tickwise.backends.native.numbers import Code, Exact, Number, classes_of, numeric

_REAL = types.float64
_IN_LIBM = "acos acosh asin atanh cbrt cos cosh exp exp2 expm1 log10 log1p log2 sin sinh sqrt tan"
# These never raise, and Numba computes them as CPython does.
_IN_NUMBA = "asinh atan degrees erf erfc fabs radians tanh"
# All the powers of ten that a float holds exactly.
_TENS = tuple(float(10**digits) for digits in range(23))
_MARGIN = 2.0**-80
NEW_TO_NUMBA = (math.cbrt, math.exp2, math.fmod)


def _of_floats(count: int, emit: Callable[..., Any], result: Any = _REAL) -> Callable[..., Any]:
    """The rule for a function that takes `count` numbers as floats."""

    def rule(*kinds: Any) -> Exact | None:
        made = numeric(result, kinds, lambda code, *given: emit(code, *map(code.as_float, given)))
        return made if len(kinds) == count else None

    return rule


def _numbas(function: Any, count: int = 1, result: Any = _REAL) -> Callable[..., Any]:
    signature = result(*[_REAL] * count)
    return _of_floats(count, lambda code, *given: code.numba(function, signature, *given), result)


def _only_in_cpython(code: Code, value: Any) -> Any:
    code.give_up(cgutils.true_bit)
    return value


def _copysign(code: Code, size: Any, sign: Any) -> Any:
    # The sign of a NaN depends on the instructions that made it.
    code.give_up(code.compare("!=", sign, sign))
    return code.numba(math.copysign, _REAL(_REAL, _REAL), size, sign)


def _frexp(code: Code, value: Any) -> Any:
    narrow = types.Tuple((_REAL, types.intc))
    pair = code.numba(math.frexp, narrow(_REAL), value)
    return code.cast(pair, narrow, types.Tuple((_REAL, types.int64)))


def _ldexp(fraction: Any, exponent: Any) -> Exact | None:
    def emit(code: Code, fraction: Number, exponent: Number) -> Any:
        for when in code.cases(lambda cls: not issubclass(cls, int), exponent):
            code.give_up(when)
        code.give_up(code.is_beyond(code.as_float(exponent), 2.0**31))
        narrow = code.builder.trunc(exponent.value, ir.IntType(32))
        return call_libm("ldexp", code, code.as_float(fraction), narrow)

    return numeric(_REAL, (fraction, exponent), emit) if is_index(exponent) else None


def _gcd(*kinds: Any) -> Exact | None:
    whole = types.int64

    def emit(code: Code, *values: Any) -> Any:
        for value in values:
            code.give_up(code.compare("==", value, LOWEST))
        return reduce(partial(code.numba, math.gcd, whole(whole, whole)), values)

    is_covered = len(kinds) > 1 and all(map(is_index, kinds))
    return Exact(whole, [whole] * len(kinds), emit) if is_covered else None


def _log(*kinds: Any) -> Any:
    if len(kinds) == 2 and all(map(classes_of, kinds)):
        return stand_ins.log_with_base
    return _of_floats(1, partial(call_libm, "log"))(*kinds)


@intrinsic  # type: ignore[untyped-decorator]
def _fused(typing: Any, value: Any, factor: Any, term: Any) -> Any:
    """`value * factor + term`, rounded only once."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fma(*args)

    return _REAL(_REAL, _REAL, _REAL), lower


def length(sides: Any) -> float:
    """The float nearest to the true length, which is what CPython finds unless it is near a tie."""
    total = lost = size = 0.0
    for side in sides:
        square = side * side
        after = total + square
        lost += _fused(side, side, -square) + (min(total, square) - (after - max(total, square)))
        total, size = after, max(size, abs(side))
    if size == math.inf or total != total:
        return size if size == math.inf else total
    if size == 0.0:
        return size
    root = math.sqrt(total)
    step = (_fused(-root, root, total) + lost) / (2 * root)
    low, high = root + (step - root * _MARGIN), root + (step + root * _MARGIN)
    if low != high or not 1e-140 < size < 1e140:
        raise ArithmeticError
    return float(low)


def _hypot(*kinds: Any) -> Any:
    sides = types.UniTuple(_REAL, len(kinds))

    def emit(code: Code, *values: Any) -> Any:
        packed = code.context.make_tuple(code.builder, sides, values)
        return code.context.compile_internal(code.builder, length, _REAL(sides), [packed])

    return _of_floats(len(kinds), emit)(*kinds) if kinds else None


def _to_digits(value: float, digits: int) -> float:
    """CPython rounds the exact decimal value, so what scaling it loses decides a seeming tie."""
    if not math.isfinite(value):
        return value
    if not -len(_TENS) < digits < len(_TENS):
        raise ArithmeticError
    scale = _TENS[abs(digits)]
    scaled = value * scale if digits >= 0 else value / scale
    if abs(scaled) >= 2.0**51:
        raise ArithmeticError
    whole = np.rint(scaled)
    if abs(scaled - whole) == 0.5:
        lost = _fused(value, scale, -scaled) if digits >= 0 else _fused(-scaled, scale, value)
        if lost:
            whole = np.ceil(scaled) if lost > 0 else np.floor(scaled)
    return float(whole / scale if digits >= 0 else whole * scale)


def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return arithmetic.RULES[round](number)

    def compute(code: Code, number: Number, digits: Number) -> Any:
        value = code.widen(number, (*number.classes, float)).value
        signature = _REAL(_REAL, types.int64)
        args = [value, digits.value]
        return code.context.compile_internal(code.builder, _to_digits, signature, args)

    # NumPy rounds its own scalars in another way.
    if any(issubclass(cls, np.generic) for cls in classes_of(number)) or not is_index(ndigits):
        return None
    return arithmetic.operation(round, compute, number, ndigits)


RULES: dict[Any, Callable[..., Any]] = {
    **{getattr(math, name): _of_floats(1, partial(call_libm, name)) for name in _IN_LIBM.split()},
    **{getattr(math, name): _numbas(getattr(math, name)) for name in _IN_NUMBA.split()},
    **{test: _numbas(test, 1, types.boolean) for test in (math.isnan, math.isinf, math.isfinite)},
    math.pow: _of_floats(2, partial(call_libm, "pow")),
    math.fmod: _of_floats(2, partial(call_libm, "fmod")),
    math.atan2: _numbas(math.atan2, 2),
    math.nextafter: _numbas(math.nextafter, 2),
    math.copysign: _of_floats(2, _copysign),
    math.frexp: _of_floats(1, _frexp, types.Tuple((_REAL, types.int64))),
    # CPython has routines of its own for these two.
    math.gamma: _of_floats(1, _only_in_cpython),
    math.lgamma: _of_floats(1, _only_in_cpython),
    math.ldexp: _ldexp,
    math.gcd: _gcd,
    math.log: _log,
    math.hypot: _hypot,
    round: _round,
}
