"""Stand-ins that make Numba's arithmetic raise and round as CPython's does."""

import math
import sys
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_cast, overload

from tickwise.codegen import primitives
from tickwise.codegen.primitives import RuleError
from tickwise.data.services import Result

_DOUBLE = ir.DoubleType()
_LARGEST_WHOLE = 2.0**63
_IS_SUM_COMPENSATED = sys.version_info >= (3, 12)
_LIKE_INTS = (types.Boolean, types.IntEnumMember)
_NUMBERS = (types.Integer, types.Float, *_LIKE_INTS)


def raise_if(context: Any, builder: Any, condition: Any, error: type, message: str) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, error, (message,))


def _is_below(builder: Any, value: Any, limit: float) -> Any:
    size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [_DOUBLE]), [value])
    return builder.fcmp_ordered("<", size, _DOUBLE(limit))


def _call_libm(context: Any, builder: Any, name: str, args: Any) -> Any:
    """Call the C function that CPython calls, and raise where CPython would."""
    if name == "sqrt":
        result = builder.call(builder.module.declare_intrinsic("llvm.sqrt", [_DOUBLE]), args)
    else:
        kind = ir.FunctionType(_DOUBLE, [_DOUBLE] * len(args))
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        # Otherwise LLVM turns pow(x, 3) into products, whose last bit differs.
        function.attributes.add("nobuiltin")
        result = builder.call(function, args)
    with cgutils.if_unlikely(builder, builder.not_(_is_below(builder, result, math.inf))):
        were_finite = were_numbers = cgutils.true_bit
        for value in args:
            were_finite = builder.and_(were_finite, _is_below(builder, value, math.inf))
            were_numbers = builder.and_(were_numbers, builder.fcmp_ordered("==", value, value))
        new_nan = builder.and_(were_numbers, builder.fcmp_unordered("!=", result, result))
        raise_if(context, builder, builder.or_(new_nan, were_finite), ValueError, "math error")
    return result


def _libm(name: str, arity: int) -> Any:
    def typed(*given: Any) -> Any:
        if not all(isinstance(kind, _NUMBERS) for kind in given):
            return None
        signature = types.float64(*[types.float64] * arity)
        return signature, lambda context, builder, _, args: _call_libm(context, builder, name, args)

    if arity == 1:
        return intrinsic(lambda typing, x: typed(x))
    return intrinsic(lambda typing, x, y: typed(x, y))


def _cast_to(kind: Any) -> Any:
    return kind(kind), lambda context, builder, _, args: args[0]


def _float(typing: Any, x: Any) -> Any:
    """Numba's own `float` refuses a bool and an enum's member."""
    if isinstance(x, _LIKE_INTS):
        return _cast_to(types.float64)
    kind = typing.resolve_value_type(float)
    signature = typing.resolve_function_type(kind, (x,), {})

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.get_function(kind, signature)(builder, args)

    return signature and (signature, lower)


def _member_as_float(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    """Numba lets an enum's member stand for a float, and then has no code for it."""
    return context.cast(builder, value, given.dtype, wanted)


def _whole(function: Callable[..., int]) -> Any:
    """`function`, which makes an int, raising for NaN and for what 64 bits cannot hold."""

    def typed(typing: Any, x: Any) -> Any:
        if x == types.int64 or isinstance(x, _LIKE_INTS):
            return _cast_to(types.int64)
        signature = typing.resolve_function_type(typing.resolve_value_type(function), (x,), {})

        def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
            if signature.args[0] == types.float64:
                too_large = builder.not_(_is_below(builder, args[0], _LARGEST_WHOLE))
                raise_if(context, builder, too_large, OverflowError, "the float is not an int64")
            kind = typing.resolve_value_type(function)
            return context.get_function(kind, signature)(builder, args)

        return signature, lower

    return intrinsic(typed)


_float_power = _libm("pow", 2)


def power(base: Any, exponent: Any) -> Any:
    """Stands for `**`."""
    return base**exponent


def _power(base: Any, exponent: Any) -> Any:
    if not isinstance(base, _NUMBERS) or not isinstance(exponent, _NUMBERS):
        return power
    if isinstance(base, types.Float) or isinstance(exponent, types.Float):
        return lambda base, exponent: _float_power(base, exponent)

    def whole_power(base: Any, exponent: Any) -> Any:
        if exponent < 0 or abs(float(base)) ** exponent >= _LARGEST_WHOLE / 2:
            raise OverflowError("the power is not an int64")
        # Only -1, 0 and 1 get here with a large exponent, which Numba would round to a float.
        return base ** min(exponent + 0, 64 + exponent % 2)

    return whole_power


def _fail(typing: Any, template: Any, values: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # The row runs again in CPython, which writes the real message.
        raise_if(context, builder, cgutils.true_bit, RuleError, "a rule of the tick was broken")
        return context.get_dummy_value()

    return types.none(template, types.StarArgTuple.from_types(values)), lower


def _multiply_add(typing: Any, value: Any, factor: Any, term: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Numba's own `*` and `+` promise LLVM not to overflow, and it then drops a later mask.
        return builder.add(builder.mul(args[0], args[1]), args[2])

    return types.int64(types.int64, types.int64, types.int64), lower


def _result_code(typing: Any, returned: Any) -> Any:
    inner = returned.type if isinstance(returned, types.Optional) else returned
    is_result = isinstance(inner, types.IntEnumMember) and inner.instance_class is Result

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = context.get_constant(types.int64, 0)
        is_given = cgutils.false_bit if returned == types.none else cgutils.true_bit
        value = args[0]
        if isinstance(returned, types.Optional):
            optional = context.make_helper(builder, returned, value)
            is_given, value = cgutils.as_bool_bit(builder, optional.valid), optional.data
        if is_result:
            return builder.select(is_given, value, zero)
        raise_if(context, builder, is_given, RuleError, "a task returned a value that is no Result")
        return zero

    return types.int64(returned), lower


def truth(value: Any) -> bool:
    """Stands for `bool` around a condition, which may return nothing on some of its paths."""
    return bool(value)


def _truth(value: Any) -> Any:
    if isinstance(value, types.Optional):
        return lambda value: value is not None and bool(value)
    return truth


def any_written(ranks: Any) -> bool:
    total = 0
    for rank in ranks:
        total += rank
    return total > 0


def add_up(values: Any, start: Any = 0) -> Any:
    """Stands for `sum`."""
    return sum(values, start)


def _add_up(values: Any, start: Any = 0) -> Any:
    def plainly(values: Any, start: Any = 0) -> Any:
        total = start
        for value in values:
            total = total + value
        return total

    def making_up_for_rounding(values: Any, start: Any = 0) -> Any:
        total, lost = float(start), 0.0
        for value in values:
            after = total + value
            is_larger = abs(total) >= abs(value)
            lost += (total - after) + value if is_larger else (value - after) + total
            total = after
        return total + lost if lost and math.isfinite(lost) else total

    # CPython does so for its own floats, and so not for the elements of a NumPy array.
    is_own = isinstance(values, types.IterableType) and not isinstance(values, types.Array)
    if _IS_SUM_COMPENSATED and is_own and values.iterator_type.yield_type == types.float64:
        return making_up_for_rounding
    return plainly


def post(event: Any, journal: Any, to: int) -> None:
    event._post(journal, to)


lower_cast(types.IntEnumMember, types.Float)(_member_as_float)
overload(power, strict=False, jit_options={"forceinline": True})(_power)
overload(add_up, strict=False, jit_options={"forceinline": True})(_add_up)
overload(truth, strict=False, jit_options={"forceinline": True})(_truth)

_ONE_ARGUMENT = (
    "acos acosh asin atanh cos cosh exp exp2 expm1 log log10 log1p log2 sin sinh sqrt tan"
)
# By the number of arguments in a call, and the function that it calls.
STAND_INS: dict[int | None, dict[Any, Any]] = {
    1: {getattr(math, name): _libm(name, 1) for name in _ONE_ARGUMENT.split()}
    | {function: _whole(function) for function in (int, round, math.floor, math.ceil, math.trunc)}
    | {float: intrinsic(_float)},
    2: {math.pow: _float_power, pow: power},
    None: {
        math.fmod: _libm("fmod", 2),
        sum: add_up,
        primitives.fail: intrinsic(
            lambda typing, template, *values: _fail(typing, template, values)
        ),
        primitives.multiply_add: intrinsic(_multiply_add),
        primitives.result_code: intrinsic(_result_code),
    },
}
