"""A hash set of rows as machine code, which numbers them in the order that they first come."""

from functools import cache
from typing import Any

from numba import types

from tickwise.backends.native.kernels import own_kernel

_ROWS, _NUMBERS = types.int64[:, ::1], types.int32[::1]


@cache
def kernel() -> Any:
    return own_kernel(_intern, (_ROWS, _ROWS, types.int64, _NUMBERS, _NUMBERS))


def _intern(rows: Any, kept: Any, count: int, table: Any, numbers: Any) -> int:
    """Put each row's number into `numbers`, appending new ones to the first `count` of `kept`.

    `table` has 1 + a number or else 0. Its length is a power of two, and it must not fill up.
    """
    mask, width = len(table) - 1, rows.shape[1]
    for at in range(len(rows)):
        bits = 0
        for word in range(width):
            bits = (bits ^ rows[at, word]) * 0x1E3779B97F4A7C15
            bits ^= (bits >> 32) & 0xFFFFFFFF
        numbers[at] = bits & mask
    # With the places known, the processor can fetch several of them at once.
    for at in range(len(rows)):
        place = numbers[at]
        while True:
            number = table[place] - 1
            if number < 0:
                number, table[place] = count, count + 1
                for word in range(width):
                    kept[count, word] = rows[at, word]
                count += 1
                break
            differs = 0
            for word in range(width):
                differs |= kept[number, word] ^ rows[at, word]
            if differs == 0:
                break
            place = (place + 1) & mask
        numbers[at] = number
    return count
