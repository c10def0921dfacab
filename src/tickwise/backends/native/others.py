"""`tw.Others` in native code: its operators, and going over it or over what `near` finds."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin

from tickwise.backends.native import stand_ins
from tickwise.backends.native.hints import fetch_to_read
from tickwise.backends.native.kinds import (
    CURSOR,
    SPHERE,
    WINDOW,
    FoundType,
    OthersIteratorType,
    OthersType,
    pack,
)
from tickwise.backends.native.numbers import WHOLE, Code
from tickwise.codegen import neighbours

_METHODS = {
    operator.contains: "__contains__",
    operator.getitem: "__getitem__",
    len: "__len__",
    bool: "__bool__",
}


def operation(function: Any, args: Any) -> Callable[..., Any] | None:
    """The function that does an operator whose first operand is the view or a search of it."""
    if not args or not isinstance(args[0], OthersType | FoundType):
        return None
    if function is operator.not_:
        return stand_ins.is_false
    if isinstance(args[0], FoundType):
        return {len: stand_ins.count_items, bool: stand_ins.has_items}.get(function)
    return args[0].view.methods.get(_METHODS.get(function, ""))


def _found_in(typing: Any, others: Any, sphere: Any, window: Any) -> Any:
    found = FoundType(others)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return pack(context, builder, found, others=args[0], sphere=args[1], window=args[2])

    return found(others, SPHERE, WINDOW), lower


def _lowest_bit(typing: Any, bits: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), lower


SUBSTITUTES = {
    neighbours.fetch: fetch_to_read,
    neighbours.found_in: intrinsic(_found_in),
    neighbours.lowest_bit: intrinsic(_lowest_bit),
}


def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cursor = cgutils.alloca_once_value(builder, context.get_constant_null(CURSOR))
    return pack(context, builder, signature.return_type, source=args[0], cursor=cursor)


def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    kind, code = signature.args[0], Code(context, builder)
    iterator = context.make_helper(builder, kind, args[0])
    is_search = isinstance(kind.source, FoundType)
    others = kind.source.others if is_search else kind.source

    def call(function: Any, returns: Any, *given: tuple[Any, Any]) -> Any:
        callee, kinds = types.Dispatcher(others.family.jit(function)), [k for k, _ in given]
        typed = callee.get_call_type(context.typing_context, tuple(kinds), {})
        value = code.numba(callee, typed, *(value for _, value in given))
        return code.cast(value, typed.return_type, returns)

    cursor = builder.load(iterator.cursor)
    if is_search:
        found = context.make_helper(builder, kind.source, iterator.source)
        view, search = (others, found.others), [(SPHERE, found.sphere), (WINDOW, found.window)]
        step = types.Tuple((CURSOR, types.int64))
        moved = call(neighbours.advance, step, view, *search, (CURSOR, cursor))
        cursor, index = cgutils.unpack_tuple(builder, moved, 2)
        read, has_more = neighbours.record_at, builder.icmp_signed(">=", index, WHOLE(0))
    else:
        view, rank = (others, iterator.source), (types.int64, builder.extract_value(cursor, 0))
        read, index = neighbours.record_by_id, call(neighbours.next_by_id, types.int64, view, rank)
        cursor = builder.insert_value(cursor, builder.add(index, WHOLE(1)), 0)
        count = context.get_getattr(others, "count")(context, builder, others, view[1], "count")
        has_more = builder.icmp_signed("<", index, count)
    builder.store(cursor, iterator.cursor)
    result.set_valid(has_more)
    with builder.if_then(has_more):
        result.yield_(call(read, others.item, view, (types.int64, index)))


lower_builtin("getiter", OthersType)(_iterate)
lower_builtin("getiter", FoundType)(_iterate)
lower_builtin("iternext", OthersIteratorType)(iternext_impl(RefType.UNTRACKED)(_next))
