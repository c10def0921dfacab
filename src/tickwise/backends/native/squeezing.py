"""`storage.rows.squeeze` as machine code, which moves each row once and needs no copy."""

from functools import cache
from typing import Any

import numpy as np
from numba import types

from tickwise.backends.native.kernels import own_kernel

_WORDS = types.int64[::1]


def squeeze(table: Any, gone: Any) -> None:
    words = table.view(np.int64)
    _kernel()(words.reshape(-1), words.size // len(table), np.ascontiguousarray(gone))


@cache
def _kernel() -> Any:
    return own_kernel(_close_up, (_WORDS, types.int64, _WORDS))


def _close_up(words: Any, width: int, gone: Any) -> None:
    for place in range(len(gone)):
        start = (gone[place] + 1) * width
        stop = gone[place + 1] * width if place + 1 < len(gone) else len(words)
        # Slices spare the loop a test for negative indexes.
        source, target = words[start:stop], words[start - (place + 1) * width :]
        for word in range(len(source)):
            target[word] = source[word]
