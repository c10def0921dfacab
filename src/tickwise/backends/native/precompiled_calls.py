"""The native form of `call_precompiled`: a call through an address that the step gets as data."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tickwise.backends.native.kinds import LanesType
from tickwise.backends.native.numbers import Code, classes_of

_POINTER = types.CPointer(types.int64)


def _call(typing: Any, handle: Any, *arguments: Any) -> Any:
    kinds = [
        _POINTER
        if isinstance(kind, LanesType)
        else types.float64
        if float in classes_of(kind)
        else types.int64
        for kind in arguments
    ]

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def start(kind: Any, lanes: Any) -> Any:
            data = context.make_helper(builder, kind, lanes).data
            return builder.bitcast(data, context.get_value_type(_POINTER))

        words = start(handle, args[0])
        address, data = (builder.load(builder.gep(words, [ir.IntType(64)(n)])) for n in range(2))
        values = [
            start(given, value) if kind is _POINTER else context.cast(builder, value, given, kind)
            for given, kind, value in zip(
                arguments, kinds, cgutils.unpack_tuple(builder, args[1]), strict=True
            )
        ]
        taken = [_POINTER, *kinds]
        shape = context.call_conv.get_function_type(types.int64, taken)
        function = builder.inttoptr(address, shape.as_pointer())
        first = builder.inttoptr(data, context.get_value_type(_POINTER))
        status, result = context.call_conv.call_function(
            builder, function, types.int64, taken, [first, *values]
        )
        Code(context, builder).give_up(status.is_error)
        return result

    return types.int64(handle, types.StarArgTuple.from_types(arguments)), lower


call = intrinsic(_call)
