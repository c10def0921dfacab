"""The native forms of `codegen.primitives`."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tickwise.backends.native import precompiled_calls
from tickwise.backends.native.inboxes import part
from tickwise.backends.native.kinds import ViewType
from tickwise.backends.native.numbers import Code
from tickwise.backends.native.others import SUBSTITUTES
from tickwise.catalog.precompiled import call_precompiled
from tickwise.codegen import primitives
from tickwise.data.services import Result
from tickwise.layout.others import ID


def _fail(typing: Any, template: Any, *values: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # The row runs again in CPython, which writes the real message.
        Code(context, builder).give_up(cgutils.true_bit)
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
        Code(context, builder).give_up(is_given)
        return zero

    return types.int64(returned), lower


def _id_of(typing: Any, other: Any) -> Any:
    is_item = isinstance(other, ViewType) and ID in other.view.members

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if is_item:
            return context.get_getattr(other, ID)(context, builder, other, args[0], ID)
        return args[0]

    return types.int64(other if is_item else types.int64), lower


def any_written(ranks: Any) -> bool:
    total = 0
    for rank in ranks:
        total += rank
    return total > 0


def received(has_mail: bool, events: Any, lists: Any, row: int) -> Any:
    return part(events, lists[2 * row], lists[2 * row + 1]) if has_mail else part(events, 0, 0)


def post(event: Any, journal: Any, to: int) -> None:
    event.__post__(journal, to)


PRIMITIVES = {
    primitives.fail: intrinsic(_fail),
    primitives.fail_in_loop: intrinsic(_fail),
    primitives.fail_to_spawn: intrinsic(_fail),
    primitives.empty_journal: intrinsic(_fail),
    primitives.multiply_add: intrinsic(_multiply_add),
    primitives.id_of: intrinsic(_id_of),
    primitives.result_code: intrinsic(_result_code),
    call_precompiled: precompiled_calls.call,
    **SUBSTITUTES,
    primitives.post: post,
    primitives.received: received,
}
