"""What generated code tells LLVM about itself. None of it changes a result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tickwise.layout.cells import CACHE_LINE


def _never_negative(typing: Any, number: Any) -> Any:
    """Spares each table that the number indexes its test for counting from the end."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.assume(builder.icmp_signed(">=", args[0], args[0].type(0)))
        return args[0]

    return types.int64(types.int64), lower


def _prefetch(builder: Any, address: Any, is_written: bool) -> None:
    flag = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_writing, into_every_cache, as_data = flag(int(is_written)), flag(3), flag(1)
    builder.call(fetch, [address, for_writing, into_every_cache, as_data])


def _fetch(array: Any, is_written: bool) -> Any:
    """Asks for bytes before they are used. Those past the array's end do no harm."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.gep(context.make_helper(builder, array, args[0]).data, [args[1]])
        word = args[2].type
        with cgutils.for_range_slice(builder, word(0), args[2], word(CACHE_LINE)) as (offset, _):
            _prefetch(builder, builder.gep(first, [offset]), is_written)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), lower


def _fetch_ahead(typing: Any, array: Any, start: Any, size: Any) -> Any:
    return _fetch(array, is_written=True)


def _fetch_to_read(typing: Any, array: Any, start: Any, size: Any) -> Any:
    return _fetch(array, is_written=False)


def _fetch_line(typing: Any, table: Any, line: Any) -> Any:
    """Asks for the first and the last byte of one line of a NumPy table."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(table)(context, builder, args[0])
        size, data = builder.extract_value(array.strides, 0), array.data
        first = builder.gep(builder.bitcast(data, cgutils.voidptr_t), [builder.mul(args[1], size)])
        for address in (first, builder.gep(first, [builder.sub(size, size.type(1))])):
            _prefetch(builder, address, is_written=True)
        return context.get_dummy_value()

    return types.none(table, types.int64), lower


fetch_line = intrinsic(_fetch_line)
fetch_to_read = intrinsic(_fetch_to_read)
HINTS = {
    "never_negative": intrinsic(_never_negative),
    "fetch_ahead": intrinsic(_fetch_ahead),
    "fetch_to_read": fetch_to_read,
}
