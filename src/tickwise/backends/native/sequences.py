"""The rules for tuples, ranges and arrays, and for the built-in functions that go over them."""

import operator
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from tickwise.backends.native import stand_ins
from tickwise.backends.native.arithmetic import SYMBOLS, compare, extreme, is_index
from tickwise.backends.native.kinds import CodeType, GridViewType, LanesType
from tickwise.backends.native.numbers import (
    NUMPY_TWINS,
    WHOLE,
    Code,
    Exact,
    Number,
    Tagged,
    classes_of,
    unify,
)

_TYPING = cpu_target.typing_context
_SEQUENCES = (types.BaseTuple, LanesType, types.Array, types.List)
# Numba's count of a range overflows if its ends are further apart than twice this.
_FURTHEST = 1 << 61


def _with_elements(array: Any) -> Any:
    """The same array, typed so that its elements are NumPy's scalars."""
    twin = NUMPY_TWINS.get(array.dtype)
    return array.copy(dtype=Tagged((twin,))) if twin else array


def _iterable(kind: Any) -> Any:
    """The type as which Numba goes over it with the items that CPython would give."""
    if isinstance(kind, types.BaseTuple):
        # No item of an empty tuple is ever seen, and an int suits most uses.
        items = [types.unliteral(item) for item in kind] or [types.int64]
        item = reduce(lambda a, b: None if a is None else unify(_TYPING, a, b), items)
        return kind if item is None else types.UniTuple(item, len(kind))
    return _with_elements(kind) if isinstance(kind, types.Array) and kind.ndim == 1 else kind


def _item_classes(kind: Any) -> tuple[type, ...]:
    iterable = _iterable(kind)
    is_iterable = isinstance(iterable, types.IterableType)
    return classes_of(iterable.iterator_type.yield_type) if is_iterable else ()


def _retyped(function: Any, given: tuple[Any, ...], wanted: tuple[Any, ...]) -> Exact | None:
    """Numba's own `function`, for the arguments as other types that hold the same values."""
    callee = function if isinstance(function, str) else _TYPING.resolve_value_type(function)
    signature = _TYPING.resolve_function_type(callee, wanted, {})

    def converted(code: Code, value: Any, old: Any, new: Any) -> Any:
        if isinstance(old, types.BaseTuple) and isinstance(new, types.BaseTuple):
            items = cgutils.unpack_tuple(code.builder, value, len(old))
            parts = list(map(code.cast, items, old, new))
            return code.context.make_tuple(code.builder, new, parts)
        return value if isinstance(old, types.Array) else code.cast(value, old, new)

    def emit(code: Code, *values: Any) -> Any:
        made = map(partial(converted, code), values, given, signature.args)
        return code.numba(callee, signature, *made)

    return signature and Exact(signature.return_type, given, emit)


def _checking(operation: Exact | None, check: Callable[..., None], *more: Any) -> Exact | None:
    """`operation`, after `check` has seen its values and those of `more` arguments."""
    if operation is None:
        return None

    def emit(code: Code, *values: Any) -> Any:
        check(code, *values)
        return operation.emit(code, *values[: len(operation.args)])

    return Exact(operation.return_type, (*operation.args, *more), emit)


def _require_near(code: Code, *values: Any) -> None:
    for value in values:
        shifted = code.builder.add(value, WHOLE(_FURTHEST))
        code.give_up(code.builder.icmp_unsigned(">", shifted, WHOLE(2 * _FURTHEST)))


def _range(*kinds: Any) -> Exact | None:
    wholes = (types.int64,) * len(kinds)
    made = _retyped(range, wholes, wholes) if all(map(is_index, kinds)) else None
    return made if len(kinds) == 1 else _checking(made, _require_near)


def _enumerate(iterable: Any, start: Any = None) -> Exact | None:
    if start is None:
        return _retyped(enumerate, (iterable,), (_iterable(iterable),))
    made = _retyped(enumerate, (iterable, types.int64), (_iterable(iterable), types.int64))
    checked = _checking(made, lambda code, _, first: _require_near(code, first))
    return checked if is_index(start) else None


def _zip(*kinds: Any, strict: Any = None) -> Exact | None:
    def check(code: Code, *values: Any) -> None:
        pairs = zip(kinds, values[:-1], strict=True)
        first, *rest = (code.numba(len, types.int64(kind), value) for kind, value in pairs)
        for length in rest:
            code.give_up(code.compare("!=", first, length), values[-1])

    made = _retyped(zip, kinds, tuple(map(_iterable, kinds)))
    if strict is None:
        return made
    have_lengths = all(isinstance(kind, (*_SEQUENCES, types.RangeType)) for kind in kinds)
    return _checking(made, check, types.boolean) if have_lengths else None


def _item(sequence: Any, index: Any) -> Any:
    wanted = None
    if isinstance(sequence, GridViewType) and isinstance(index, types.BaseTuple):
        return stand_ins.cell_of
    if isinstance(sequence, types.Array):
        parts = tuple(index) if isinstance(index, types.BaseTuple) else (index,)
        # To NumPy a bool is a mask.
        is_mask = any({bool, np.bool_}.intersection(classes_of(part)) for part in parts)
        if all(map(is_index, parts)) and not is_mask:
            array = _with_elements(sequence) if len(parts) == sequence.ndim else sequence
            wanted = array, types.UniTuple(types.int64, len(parts))
            wanted = wanted if isinstance(index, types.BaseTuple) else (array, types.int64)
    elif isinstance(sequence, _SEQUENCES) and is_index(index):
        wanted = _iterable(sequence), types.int64
    return wanted and _retyped(operator.getitem, (sequence, index), wanted)


def _extreme(symbol: str, stand_in: Any, *kinds: Any) -> Any:
    if len(kinds) != 1:
        return extreme(symbol, *kinds)
    if not isinstance(kinds[0], _SEQUENCES) or not _item_classes(kinds[0]):
        return None
    unrolled = extreme(symbol, *kinds[0]) if isinstance(kinds[0], types.BaseTuple) else None
    if unrolled is None:
        return stand_in

    def emit(code: Code, items: Any) -> Any:
        return unrolled.emit(code, *cgutils.unpack_tuple(code.builder, items, len(kinds[0])))

    return Exact(unrolled.return_type, kinds, emit)


def _sum(values: Any, start: Any = types.int64) -> Any:
    if not _item_classes(values) or not classes_of(start):
        return None
    has_float = float in _item_classes(values) + classes_of(start)
    takes_care = has_float and stand_ins.COMPENSATES_FLOATS
    return stand_ins.add_up_with_care if takes_care else stand_ins.add_up


def _contains(values: Any, wanted: Any) -> Any:
    is_covered = isinstance(values, _SEQUENCES) and bool(
        _item_classes(values) and classes_of(wanted)
    )
    iterable = _iterable(values)
    if isinstance(values, _SEQUENCES) and isinstance(iterable, types.IterableType):
        sides = wanted, iterable.iterator_type.yield_type
        is_covered = is_covered or any(
            isinstance(s, CodeType | types.BaseNamedTuple) for s in sides
        )
    return stand_ins.contains if is_covered else None


def _have_one_shape(left: Any, right: Any) -> bool:
    if isinstance(left, types.BaseTuple) and isinstance(right, types.BaseTuple):
        return len(left) == len(right) and all(map(_have_one_shape, left, right))
    return bool(classes_of(left) and classes_of(right))


def _numbers_in(code: Code, kind: Any, value: Any) -> Iterator[Number]:
    if not isinstance(kind, types.BaseTuple):
        yield code.read(kind, value)
        return
    for place, item in enumerate(kind):
        yield from _numbers_in(code, item, code.builder.extract_value(value, place))


def _tuple_comparison(function: Any, left: Any, right: Any) -> Exact | None:
    """The first pair of items that differ decides. NumPy's would make the result its own bool."""

    def emit(code: Code, *values: Any) -> Any:
        result = cgutils.true_bit if function((), ()) else cgutils.false_bit
        pairs = zip(*map(partial(_numbers_in, code), (left, right), values), strict=True)
        for first, second in reversed(list(pairs)):
            # To CPython a NaN equals itself here, if it is the very same object.
            code.give_up(compare("!=", code, first, first), compare("!=", code, second, second))
            decided = compare(SYMBOLS[function], code, first, second)
            result = code.builder.select(compare("==", code, first, second), result, decided)
        return result

    is_covered = isinstance(left, types.BaseTuple) and _have_one_shape(left, right)
    if function not in (operator.eq, operator.ne):
        is_covered = is_covered and not _has_numpy(left) and not _has_numpy(right)
    return Exact(types.boolean, (left, right), emit) if is_covered else None


def _has_numpy(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_has_numpy, kind))
    return any(issubclass(cls, np.generic) for cls in classes_of(kind))


@intrinsic  # type: ignore[untyped-decorator]
def to_unpack(typing: Any, value: Any) -> Any:
    """The value itself. Unpacking it gives an array's elements as NumPy's scalars."""
    kind = _iterable(value) if isinstance(value, types.Array) else value

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.nrt.incref(builder, value, args[0])
        return args[0]

    return kind(value), lower


RULES: dict[Any, Callable[..., Any]] = {
    **{function: partial(_tuple_comparison, function) for function in SYMBOLS},
    "getiter": lambda kind: _retyped("getiter", (kind,), (_iterable(kind),)),
    operator.getitem: _item,
    operator.contains: _contains,
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    sum: _sum,
    min: partial(_extreme, "<", stand_ins.least),
    max: partial(_extreme, ">", stand_ins.greatest),
}
