"""`storage.rows.squeeze` as machine code, which moves each row once and needs no copy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import types

from tickwise.backends.native.kernels import own_kernel

_WHOLE, _WORDS = types.int64, types.int64[::1]


def loaded() -> Callable[[Any, Any, Any], None]:
    return partial(_squeeze, own_kernel(_close_up, (_WORDS, _WHOLE, _WORDS, _WORDS, types.boolean)))


def _squeeze(kernel: Any, table: Any, gone: Any, into: Any) -> None:
    words, copies = (each.reshape(-1).view(np.int64) for each in (table, into))
    kernel(words, len(words) // len(table), np.ascontiguousarray(gone), copies, into is table)


def _close_up(words: Any, width: int, gone: Any, copies: Any, is_in_place: bool) -> None:
    for skipped in range(int(is_in_place), len(gone) + 1):
        start = (gone[skipped - 1] + 1) * width if skipped else 0
        stop = gone[skipped] * width if skipped < len(gone) else len(words)
        # Slices spare the loop a test for negative indexes.
        source, target = words[start:stop], copies[start - skipped * width :]
        for word in range(len(source)):
            target[word] = source[word]
