"""`storage.rows.squeeze` as machine code, which moves each row once and needs no copy."""

from functools import cache
from typing import Any

import numpy as np
from numba import types

from tickwise.backends.native.kernels import own_kernel

_WORDS = types.int64[::1]


def squeeze(table: Any, gone: Any, into: Any) -> None:
    words, copies = (each.reshape(-1).view(np.int64) for each in (table, into))
    _kernel()(words, len(words) // len(table), np.ascontiguousarray(gone), copies, into is table)


@cache
def _kernel() -> Any:
    return own_kernel(_close_up, (_WORDS, types.int64, _WORDS, _WORDS, types.boolean))


def _close_up(words: Any, width: int, gone: Any, copies: Any, is_in_place: bool) -> None:
    for skipped in range(int(is_in_place), len(gone) + 1):
        start = (gone[skipped - 1] + 1) * width if skipped else 0
        stop = gone[skipped] * width if skipped < len(gone) else len(words)
        # Slices spare the loop a test for negative indexes.
        source, target = words[start:stop], copies[start - skipped * width :]
        for word in range(len(source)):
            target[word] = source[word]
