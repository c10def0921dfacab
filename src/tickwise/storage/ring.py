"""The memory in which history keeps a population's rows."""

import numpy as np
from numpy.typing import NDArray

from tickwise.layout.cells import allocate

# A ring up to this size is paged in when it is made, so that no frame pays for that.
_PAGED_IN = 1 << 28


class RowRing(dict[int, NDArray[np.uint8]]):
    """Room for `slots` copies of `live`. `ring[slot]` is a view of one, made on first use."""

    __slots__ = ("array",)

    def __init__(self, slots: int, live: NDArray[np.uint8]) -> None:
        self.array = allocate(slots, *live.shape)
        if self.array.size <= _PAGED_IN:
            self.array.reshape(-1)[::4096] = 0

    def __missing__(self, slot: int) -> NDArray[np.uint8]:
        return self.setdefault(slot, self.array[slot])
