"""The memory in which history keeps a population's rows."""

import numpy as np
from numpy.typing import NDArray

from tickwise.layout.cells import allocate, round_up

# A ring up to this size is paged in when it is made, so that no frame pays for that.
_PAGED_IN = 1 << 28
_PAGE = 4096
# A processor holds a load back behind a store to the same place in another page. So slots of at
# least this many bytes are padded, to begin this much further into a page than the live rows do.
_LEAST_SKEWED, _SKEW = 1 << 17, 3 * _PAGE // 4


class RowRing(dict[int, NDArray[np.uint8]]):
    """Room for `slots` copies of `live`. `ring[slot]` is a view of one, made on first use."""

    __slots__ = ("array",)

    def __init__(self, slots: int, live: NDArray[np.uint8]) -> None:
        is_skewed = live.size >= _LEAST_SKEWED
        stride = round_up(live.size, _PAGE) if is_skewed else live.size
        memory = allocate(slots * stride + is_skewed * _PAGE)
        if memory.size <= _PAGED_IN:
            memory[::_PAGE] = 0
        if is_skewed:
            memory = memory[(live.ctypes.data + _SKEW - memory.ctypes.data) % _PAGE :]
        padded = memory[: slots * stride].reshape(slots, stride)
        self.array = padded[:, : live.size].reshape(slots, *live.shape)

    def __missing__(self, slot: int) -> NDArray[np.uint8]:
        return self.setdefault(slot, self.array[slot])
