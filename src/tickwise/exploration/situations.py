"""The situations found so far, numbered in order, each with the step that first led to it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# What a dict takes for an entry besides the bytes of its key, and a hash table at its emptiest.
_DICT_ENTRY, _TABLE_ENTRY = 170, 24
_MOST = 1 << 29
_REHASHED_AT_ONCE = 1 << 16


class Situations:
    """`rows`, `parents`, `inputs` and `streams` have room for `room`, of which `count` is used.

    Memory that has not been written to takes none, so they are never moved.
    """

    def __init__(self, size: int, memory: float, is_native: bool, draws: bool) -> None:
        self._fixed = size + 8 + 8 * draws
        self._is_native = is_native
        self.count = 0
        most = self._fixed + (_TABLE_ENTRY if is_native else size + _DICT_ENTRY)
        self.room = int(min(memory // most, _MOST)) + 1
        self.rows = np.empty((self.room, size), np.uint8)
        self.parents, self.inputs = np.empty(self.room, np.int32), np.empty(self.room, np.int32)
        self.streams = np.empty(self.room * draws, np.int64)
        self._numbers: dict[bytes, int] = {}
        self._table = np.zeros(0, np.int32)

    @property
    def bytes_used(self) -> int:
        in_dict = len(self._numbers) * (self.rows.shape[1] + _DICT_ENTRY)
        return self.count * self._fixed + self._table.nbytes + in_dict

    def add(self, rows: NDArray[np.uint8], parents: Any, inputs: Any, streams: Any) -> Any:
        """Returns each row's number. There must be room for all of them."""
        start = self.count
        numbers = self._add_natively(rows) if self._is_native else self._add_to_dict(rows)
        stop, firsts = self.count, np.flatnonzero(numbers >= start)
        if len(firsts) > stop - start:
            firsts = firsts[
                np.maximum.accumulate(numbers[firsts]).searchsorted(
                    np.arange(start, stop, dtype=np.int32)
                )
            ]
        self.parents[start:stop], self.inputs[start:stop] = parents[firsts], inputs[firsts]
        if len(self.streams):
            self.streams[start:stop] = streams[firsts]
        if not self._is_native:
            self.rows[start:stop] = rows[firsts]
        return numbers

    def _add_to_dict(self, rows: NDArray[np.uint8]) -> NDArray[np.int32]:
        known, keys = self._numbers, rows.view(f"V{rows.shape[1]}")[:, 0].tolist()
        numbers = np.array([known.setdefault(key, len(known)) for key in keys], np.int32)
        self.count = len(known)
        return numbers

    def _add_natively(self, rows: NDArray[np.uint8]) -> NDArray[np.int32]:
        from tickwise.backends.native.interning import kernel

        intern, kept = kernel(), self.rows.view(np.int64)
        if 3 * (needed := self.count + len(rows)) > 2 * len(self._table):
            self._table = np.zeros(1 << (needed * 3 // 2).bit_length(), np.int32)
            spare = np.empty(_REHASHED_AT_ONCE, np.int32)
            for start in range(0, self.count, _REHASHED_AT_ONCE):
                part = kept[start : min(start + _REHASHED_AT_ONCE, self.count)]
                intern(part, kept, start, self._table, spare)
        numbers = np.empty(len(rows), np.int32)
        self.count = intern(rows.view(np.int64), kept, self.count, self._table, numbers)
        return numbers
