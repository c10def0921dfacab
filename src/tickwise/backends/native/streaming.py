"""Copies that go straight to memory, so that the target is neither read first nor left in a cache.

Other threads see them once this one has taken the GIL again.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tickwise.backends.native.numbers import WHOLE
from tickwise.layout.cells import CACHE_LINE, WORD

_LINE = ir.VectorType(WHOLE, CACHE_LINE // WORD).as_pointer()


def _stream_lines(typing: Any, target: Any, source: Any, start: Any, size: Any) -> Any:
    """Copies bytes to the same place in `target`. In both, they must be whole cache lines."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        into = builder.gep(context.make_helper(builder, target, args[0]).data, [args[2]])
        out_of = builder.gep(context.make_helper(builder, source, args[1]).data, [args[2]])
        with cgutils.for_range_slice(builder, WHOLE(0), args[3], WHOLE(CACHE_LINE)) as (offset, _):
            lines = [builder.bitcast(builder.gep(each, [offset]), _LINE) for each in (into, out_of)]
            store = builder.store(builder.load(lines[1], align=CACHE_LINE), lines[0], CACHE_LINE)
            store.set_metadata("nontemporal", builder.module.add_metadata([ir.IntType(32)(1)]))
        return context.get_dummy_value()

    return types.none(target, source, types.int64, types.int64), lower


stream_lines = intrinsic(_stream_lines)
