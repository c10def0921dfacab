"""`backends.letters` as machine code."""

import sys
from functools import cache

import numpy as np
from numba import types
from numba.extending import overload

from tickwise.backends import letters
from tickwise.backends.native.hints import fetch_line
from tickwise.backends.native.kernels import own_kernel

_WHOLE, _WORDS, _TABLE = types.int64, types.int64[::1], types.int64[:, ::1]
_PLACES, _FLAGS = types.int32[::1], types.uint8[:]
# For arrays of int32 that hold no negative number, which as an index would count from the end.
_INDEXES = types.uint32[::1]

overload(letters.fetch_line, strict=False)(lambda *_: lambda table, line: fetch_line(table, line))


@cache
def compiled_loops() -> letters.LetterLoops:
    """Every array but the flags must be contiguous."""
    linking = (_TABLE, _WORDS, _WORDS, _PLACES, _FLAGS, _WHOLE, _PLACES, _INDEXES, _INDEXES)
    copying = (_TABLE, _WORDS, _PLACES, _INDEXES, _WHOLE, _INDEXES, _TABLE)
    return letters.LetterLoops(
        np.asarray,
        own_kernel(letters.number_events, (_TABLE, _WORDS, _WHOLE)),
        own_kernel(letters.link_letters, linking),
        own_kernel(letters.copy_letters, copying),
        own_kernel(letters.clear_readers, (_INDEXES, _WHOLE, _INDEXES, _TABLE, _TABLE, _TABLE)),
        sys.maxsize,
    )
