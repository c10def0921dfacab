"""What generated code tells LLVM about itself. None of it changes a result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_BIT = ir.IntType(1)


def _rarely(typing: Any, test: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_BIT, [_BIT, _BIT])
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [context.is_true(builder, test, args[0]), cgutils.false_bit])

    return types.boolean(test), lower


def _never_negative(typing: Any, number: Any) -> Any:
    """Spares each table that the number indexes its test for counting from the end."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.assume(builder.icmp_signed(">=", args[0], args[0].type(0)))
        return args[0]

    return types.int64(types.int64), lower


HINTS = {"rarely": intrinsic(_rarely), "never_negative": intrinsic(_never_negative)}
