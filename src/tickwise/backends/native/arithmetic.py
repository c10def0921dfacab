"""Python's operators on numbers, exact in native code or given up to CPython.

A rule takes the types of the operands. It returns an `Exact`, a plain function that stands in for
the operation, or None if it does not cover them.
"""

import itertools
import math
import operator
from collections.abc import Callable
from enum import IntEnum
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.utils import BINOPS_TO_OPERATORS, INPLACE_BINOPS_TO_OPERATORS

from tickwise.backends.native import stand_ins
from tickwise.backends.native.kinds import InboxType, ListViewType
from tickwise.backends.native.numbers import (
    DOUBLE,
    EXACT_AS_FLOAT,
    NARROW_INTS,
    WHOLE,
    Code,
    Exact,
    Number,
    classes_of,
    is_float,
    numeric,
    outcome,
    present,
    type_for,
)

SYMBOLS = {
    operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">=", operator.eq: "==",
    operator.ne: "!=",
}  # fmt: skip
RING = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
BITWISE = {operator.and_: "and_", operator.or_: "or_", operator.xor: "xor"}
SHIFTS = (operator.lshift, operator.rshift)
DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)
NOT_IN_PLACE = {
    function: BINOPS_TO_OPERATORS[symbol[:-1]]
    for symbol, function in INPLACE_BINOPS_TO_OPERATORS.items()
}
LOWEST = -(1 << 63)
# What cannot happen when these work on ints that are held as doubles.
_NEVER_LARGER = (operator.neg, operator.pos, abs, operator.floordiv, operator.mod)
_NEVER_NEGATIVE_ZERO = (operator.add, operator.sub, operator.pos, abs)
# Up to here, float32's own division gives the same whole quotient as a double's.
_FLOAT32_QUOTIENT = 2.0**21
_ON_FLOATS = types.float64(types.float64, types.float64)


def operation(function: Any, compute: Callable[..., Any], *kinds: Any) -> Exact | None:
    """`compute` gives the value as an i64 or a double, and CPython is asked for its class."""
    result = partial(outcome, function)
    found = {result(*each) for each in itertools.product(*map(classes_of, kinds))} - {None}
    if not found:
        return None
    kind = type_for(found)

    def emit(code: Code, *numbers: Number) -> Number:
        for when in code.cases(lambda *classes: not result(*classes), *numbers):
            code.give_up(when)
        value, classes = compute(code, *numbers), classes_of(kind)
        return _fitted(function, code, Number(classes, value, code.tag(classes, result, *numbers)))

    return numeric(kind, kinds, emit)


def _fitted(function: Any, code: Code, number: Number) -> Number:
    """Round or check a 64-bit result, as its class demands."""
    builder, value = code.builder, number.value
    for when in code.cases(lambda cls: cls is np.float32, number):
        value = builder.select(when, _as_float32(code, value), value)
    if value.type == DOUBLE:
        for when in code.cases(lambda cls: not is_float(cls), number):
            if function not in _NEVER_LARGER:
                code.give_up(code.is_beyond(value, EXACT_AS_FLOAT), when)
            if function not in _NEVER_NEGATIVE_ZERO:
                value = builder.fadd(value, _zero(code, when))
    for when in code.cases(lambda cls: cls is np.bool_, number):
        is_over = builder.and_(when, code.compare(">", value, 1))
        value = builder.select(is_over, value.type(1), value)
    for narrow in NARROW_INTS:
        for when in code.cases(partial(operator.is_, narrow), number):
            code.give_up(_is_outside(code, value, narrow), when)
    return number._replace(value=value)


def _zero(code: Code, is_whole: Any) -> Any:
    """0.0 for an int, which has no negative zero; or else -0.0, whose addition changes nothing."""
    sign = code.builder.fsub(code.fence(code.builder.uitofp(is_whole, DOUBLE)), DOUBLE(0.5))
    return code.builder.fmul(sign, DOUBLE(0))


def _as_float32(code: Code, value: Any) -> Any:
    return code.builder.fpext(code.builder.fptrunc(value, ir.FloatType()), DOUBLE)


def _is_outside(code: Code, value: Any, narrow: Any) -> Any:
    low, high = np.iinfo(narrow).min, np.iinfo(narrow).max
    return code.builder.or_(code.compare("<", value, low), code.compare(">", value, high))


def _is_float32(left: type, right: type) -> bool:
    """Whether NumPy rounds both operands to float32 first."""
    return outcome(operator.add, left, right) is np.float32


def _floats(code: Code, left: Number, right: Number) -> list[Any]:
    values = [code.as_float(left), code.as_float(right)]
    for when in code.cases(_is_float32, left, right):
        values = [code.builder.select(when, _as_float32(code, v), v) for v in values]
    return values


def compare(symbol: str, code: Code, left: Number, right: Number) -> Any:
    """The comparison, as one bit."""
    if left.value.type == right.value.type == WHOLE:
        return code.compare(symbol, left.value, right.value)
    values = _floats(code, left, right)
    if left.value.type != right.value.type:
        # Rounding the int can only mislead by making the two equal.
        real = values[right.value.type == DOUBLE]
        code.give_up(code.is_beyond(real, EXACT_AS_FLOAT), code.compare("==", *values))
    return code.compare(symbol, *values)


def _comparison(function: Any, left: Any, right: Any) -> Exact | None:
    def compute(code: Code, *numbers: Number) -> Any:
        return code.builder.zext(compare(SYMBOLS[function], code, *numbers), WHOLE)

    return operation(function, compute, left, right)


def _binary(function: Any, left: Any, right: Any) -> Any:
    if function is operator.pow and classes_of(left) and classes_of(right):
        pairs = list(itertools.product(classes_of(left), classes_of(right)))
        if all(outcome(pow, *pair) is int for pair in pairs):
            return stand_ins.whole_power
        if not all(_has_libm_power(*pair) for pair in pairs):
            return None
    is_on_bits = function in BITWISE or function in SHIFTS
    if is_on_bits and any(map(is_float, classes_of(left) + classes_of(right))):
        return None
    return operation(function, partial(_compute, function), left, right)


def _has_libm_power(base: type, exponent: type) -> bool:
    """NumPy has other routines for float32, and for operands that it must promote."""
    result = outcome(pow, base, exponent)
    if result is np.float64:
        return np.float64 in (base, exponent)
    return result is not np.float32


def _compute(function: Any, code: Code, left: Number, right: Number) -> Any:
    for narrow in NARROW_INTS:
        # NumPy refuses an operand that the result's type cannot hold.
        for when in code.cases(lambda *c, n=narrow: outcome(function, *c) is n, left, right):
            for number in (left, right):
                code.give_up(_is_outside(code, number.value, narrow), when)
    is_whole = left.value.type == right.value.type == WHOLE
    if is_whole and function not in (operator.truediv, operator.pow):
        return _whole(function, code, left.value, right.value)
    values = _floats(code, left, right)
    for when in code.cases(lambda *classes: not any(map(is_float, classes)), left, right):
        for number, value in zip((left, right), values, strict=True):
            if number.value.type == WHOLE:
                code.give_up(code.is_beyond(value, EXACT_AS_FLOAT), when)
        if function is operator.pow:
            code.give_up(code.compare("<", values[1], 0), when)
    if function in RING:
        return getattr(code.builder, f"f{RING[function]}")(*values)
    if function is operator.pow:
        return call_libm("pow", code, *values)
    if function is operator.mod:
        return _remainder(code, *values)
    result = code.numba(function, _ON_FLOATS, *values)
    if function is operator.floordiv:
        for when in code.cases(_is_float32, left, right):
            code.give_up(code.is_beyond(result, _FLOAT32_QUOTIENT), when)
    return result


def _remainder(code: Code, value: Any, size: Any) -> Any:
    """A position or an angle is mostly in range or a step outside, and then needs no `fmod`."""
    builder, result = code.builder, cgutils.alloca_once_value(code.builder, value)
    is_in_range = builder.and_(code.compare(">", value, 0), code.compare("<", value, size))
    with builder.if_then(builder.not_(is_in_range)):
        is_below, less = code.compare("<", value, 0), builder.fsub(value, size)
        more = builder.fadd(value, size)
        is_near = builder.or_(
            builder.and_(is_below, code.compare(">", more, 0)),
            builder.and_(code.compare(">=", less, 0), code.compare("<", less, size)),
        )
        builder.store(builder.select(is_below, more, less), result)
        with builder.if_then(builder.not_(is_near)):
            builder.store(code.numba(operator.mod, _ON_FLOATS, value, size), result)
    return builder.load(result)


def _whole(function: Any, code: Code, left: Any, right: Any) -> Any:
    builder = code.builder
    if function in BITWISE or (function in RING and code.wraps):
        return getattr(builder, (RING | BITWISE)[function])(left, right)
    if function in RING:
        pair = getattr(builder, f"s{RING[function]}_with_overflow")(left, right)
        code.give_up(builder.extract_value(pair, 1))
        return builder.extract_value(pair, 0)
    if function in SHIFTS:
        code.give_up(builder.icmp_unsigned(">", right, WHOLE(63)))
        if function is operator.rshift:
            return builder.ashr(left, right)
        shifted = builder.shl(left, right)
        if not code.wraps:
            code.give_up(code.compare("!=", builder.ashr(shifted, right), left))
        return shifted
    if function is operator.floordiv:
        code.give_up(code.compare("==", left, LOWEST))
    return code.numba(function, types.int64(types.int64, types.int64), left, right)


def call_libm(name: str, code: Code, *values: Any) -> Any:
    """Call the C function that CPython calls, and give up where CPython would raise."""
    builder = code.builder
    if name == "sqrt":
        result = code.llvm(name, *values)
    else:
        kind = ir.FunctionType(DOUBLE, [value.type for value in values])
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        # Otherwise LLVM turns pow(x, 3) into products, whose last bit differs.
        function.attributes.add("nobuiltin")
        result = builder.call(function, values)
    reals = [value for value in values if value.type == DOUBLE]
    with cgutils.if_unlikely(builder, code.is_beyond(result, math.inf)):
        code.give_up(*(builder.not_(code.is_beyond(value, math.inf)) for value in reals))
        code.give_up(code.compare("!=", result, result), *(code.compare("==", v, v) for v in reals))
    return result


def _negative(code: Code, number: Number) -> Any:
    if number.value.type == DOUBLE:
        return code.builder.fneg(number.value)
    return _whole(operator.sub, code, WHOLE(0), number.value)


def _absolute(code: Code, number: Number) -> Any:
    value = number.value
    if value.type == DOUBLE:
        return code.llvm("fabs", value)
    return code.builder.select(code.compare("<", value, 0), _negative(code, number), value)


def _inverse(code: Code, number: Number) -> Any:
    bits = WHOLE(-1)
    for when in code.cases(lambda cls: cls is np.bool_, number):
        bits = code.builder.select(when, WHOLE(1), bits)
    return code.builder.xor(number.value, bits)


def _invert(kind: Any) -> Exact | None:
    has_float = any(map(is_float, classes_of(kind)))
    return None if has_float else operation(operator.invert, _inverse, kind)


def _rounding(function: Any, name: str, kind: Any) -> Exact | None:
    """A function that makes an int. `name` is LLVM's for its direction, unless that is inwards."""

    def emit(code: Code, number: Number) -> Any:
        for when in code.cases(lambda cls: outcome(function, cls) is not int, number):
            code.give_up(when)
        if number.value.type == WHOLE:
            # `math` rounds these through a float.
            for when in code.cases(lambda cls: cls is np.int64 and name, number):
                code.give_up(code.is_beyond(code.as_float(number), EXACT_AS_FLOAT), when)
            return number.value
        code.give_up(code.is_beyond(number.value, -LOWEST))
        return code.builder.fptosi(code.llvm(name, number.value) if name else number.value, WHOLE)

    return numeric(types.int64, (kind,), emit)


def _truth(is_negated: bool, kind: Any) -> Exact | None:
    def emit(code: Code, value: Any) -> Any:
        is_true, inner = cgutils.false_bit, present(kind)
        if isinstance(kind, types.Optional):
            optional = code.context.make_helper(code.builder, kind, value)
            is_given = cgutils.as_bool_bit(code.builder, optional.valid)
            is_other = code.cast(optional.data, inner, types.boolean)
            is_true = code.builder.select(is_given, is_other, is_true)
        elif isinstance(kind, InboxType | ListViewType):
            is_true = code.compare("!=", code.numba(len, types.int64(kind), value), 0)
        elif kind != types.none:
            is_true = code.cast(value, kind, types.boolean)
        return code.builder.not_(is_true) if is_negated else is_true

    has_items = isinstance(kind, InboxType | ListViewType)
    is_covered = kind == types.none or has_items or classes_of(present(kind))
    return Exact(types.boolean, (kind,), emit) if is_covered else None


def _identity(is_negated: bool, left: Any, right: Any) -> Exact | None:
    """Only bools and members are the same object whenever they are equal."""
    shared = set(classes_of(left)) & set(classes_of(right))
    if not all(issubclass(cls, bool | np.bool_ | IntEnum) for cls in shared):
        return None

    def emit(code: Code, *numbers: Number) -> Any:
        is_same = cgutils.false_bit
        for when in code.cases(operator.is_, *numbers):
            is_same = code.builder.and_(when, compare("==", code, *numbers))
        return code.builder.not_(is_same) if is_negated else is_same

    return numeric(types.boolean, (left, right), emit)


def extreme(symbol: str, *kinds: Any) -> Exact | None:
    """`min` or `max`: the first of the numbers, unless a later one compares by `symbol`."""

    def better(code: Code, best: Number, other: Number) -> Number:
        wins = compare(symbol, code, other, best)
        classes = classes_of(type_for(best.classes + other.classes))
        best, other = code.widen(best, classes), code.widen(other, classes)
        value = code.builder.select(wins, other.value, best.value)
        if len(classes) == 1:
            return Number(classes, value)
        # If both choices shared one comparison, x86 would branch on it.
        value = code.fence(value)
        has_won = code.compare(symbol, value, best.value)
        return Number(classes, value, code.builder.select(has_won, other.tag, best.tag))

    if not kinds or not all(map(classes_of, kinds)):
        return None
    result = type_for(cls for kind in kinds for cls in classes_of(kind))
    return numeric(result, kinds, lambda code, *numbers: reduce(partial(better, code), numbers))


def member_of(enum: type[IntEnum], kind: Any) -> Exact | None:
    """Calling an enum with a member's number."""

    def emit(code: Code, value: Any) -> Any:
        code.require_member(enum, value)
        return value

    return Exact(type_for([enum]), (types.int64,), emit) if is_index(kind) else None


def is_index(kind: Any) -> bool:
    return bool(classes_of(kind)) and not any(map(is_float, classes_of(kind)))


OPERATORS = (*RING, *BITWISE, *SHIFTS, *DIVISIONS, operator.pow)
RULES: dict[Any, Callable[..., Any]] = {
    **{function: partial(_binary, function) for function in OPERATORS},
    **{function: partial(_comparison, function) for function in SYMBOLS},
    pow: partial(_binary, operator.pow),
    divmod: lambda a, b: stand_ins.divide if classes_of(a) and classes_of(b) else None,
    operator.neg: partial(operation, operator.neg, _negative),
    operator.pos: partial(operation, operator.pos, lambda code, number: number.value),
    operator.invert: _invert,
    abs: partial(operation, abs, _absolute),
    float: lambda kind: numeric(types.float64, (kind,), Code.as_float),
    int: partial(_rounding, int, ""),
    round: partial(_rounding, round, "rint"),
    math.trunc: partial(_rounding, math.trunc, ""),
    math.floor: partial(_rounding, math.floor, "floor"),
    math.ceil: partial(_rounding, math.ceil, "ceil"),
}
# These see a value that may be None as it is. For all others, None gives up.
OPTIONAL_RULES: dict[Any, Callable[..., Any]] = {
    bool: partial(_truth, False),
    operator.not_: partial(_truth, True),
    operator.is_: partial(_identity, False),
    operator.is_not: partial(_identity, True),
}
