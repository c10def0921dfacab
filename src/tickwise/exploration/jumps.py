"""Jumps over stretches in which only clocks change.

If two levels of the search in a row take the same steps, and each situation is its like in the
level before with some clocks moved on, then that goes on until a clock nears a time that matters.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.exploration.clocks import Clocks

Numbers = NDArray[np.int64]

# In the place of a step's result: it faults, it enters the goal, or its result is not known.
FAULTS, WINS, UNKNOWN = -1, -2, -3
_SHORTEST = 8


class Level(NamedTuple):
    """The situations of one depth, and a line `(source, input, stream, result)` for each step."""

    numbers: range
    steps: Numbers


class Jump(NamedTuple):
    """`ticks` levels of equal size, each with its situations in the order of `starts`.

    `inner` has the steps from one level to the next, and `exits` those to situations that were
    known before. Both are lines as a `Level` has them, but with places in a level for numbers.
    """

    ticks: int
    starts: Numbers
    # To each of the situations' words, in one tick.
    change: Numbers
    inner: Numbers
    exits: Numbers
    # The numbers of the situations at which it lands.
    ends: Numbers

    def rows_after(self, ticks: int, rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
        moved: Numbers = rows[self.starts].view(np.int64) + ticks * self.change
        return moved.view(np.uint8)

    def way_to(self, place: int, ticks: int) -> tuple[int, list[tuple[int, int]]]:
        """The situation to start from, and each tick's input and stream, last first."""
        into = {line[3]: line for line in self.inner[::-1].tolist()}
        way = []
        for _ in range(ticks):
            place, given, stream, _ = into[place]
            way.append((given, stream))
        return int(self.starts[place]), way

    def first_dead(self, is_live: NDArray[np.bool_], is_won: NDArray[np.bool_]) -> tuple[int, int]:
        """After how many ticks a situation first cannot reach the goal, and its place. Or -1."""
        levels, order = self.liveness(is_live, is_won)
        has_dead = np.asarray(~levels.all(axis=1))[order]
        ticks = int(has_dead.argmax())
        return (ticks, int(levels[order[ticks]].argmin())) if has_dead[ticks] else (-1, -1)

    def liveness(
        self, is_live: NDArray[np.bool_], is_won: NDArray[np.bool_]
    ) -> tuple[NDArray[np.bool_], Numbers]:
        """The different answers that levels have, and by ticks from the start, which is whose."""
        levels = np.array(list(self._backwards(is_live, is_won)))
        period = len(levels) - 1 - int((levels[:-1] == levels[-1]).all(axis=1).argmax())
        before_end = np.arange(self.ticks, -1, -1)
        last = len(levels) - 1
        return levels, np.where(before_end > last, last - (last - before_end) % period, before_end)

    def _backwards(
        self, is_live: NDArray[np.bool_], is_won: NDArray[np.bool_]
    ) -> Iterator[NDArray[np.bool_]]:
        """From the end, up to the first answer that has been given before."""
        results, sure = self.exits[:, 3], is_won[self.starts]
        sure[self.exits[np.where(results < 0, results != FAULTS, is_live[results]), 0]] = True
        level, seen = is_live[self.ends], set[bytes]()
        yield level
        while level.tobytes() not in seen and len(seen) < self.ticks:
            seen.add(level.tobytes())
            later, level = level, sure.copy()
            level[self.inner[later[self.inner[:, 3]], 0]] = True
            yield level


def find_jump(
    first: Level, second: Level, third: range, rows: NDArray[np.uint8], clocks: Clocks
) -> Jump | None:
    """From `third`, which has not been expanded. Its `ends` are for the caller to fill in."""
    ranges = first.numbers, second.numbers, third
    if len({len(each) for each in ranges}) > 1 or len(first.steps) != len(second.steps):
        return None
    words = rows.view(np.int64)
    orders = [each.start + np.lexsort(words[each.start : each.stop].T) for each in ranges]
    change = words[orders[1]] - words[orders[0]]
    if not np.array_equal(change, words[orders[2]] - words[orders[1]]):
        return None
    patterns = [_pattern(level, *orders[at : at + 2]) for at, level in enumerate((first, second))]
    if not all(map(np.array_equal, *patterns)):
        return None
    ticks = clocks.steady_ticks(rows[orders[0]], change) - 2
    inner, exits = patterns[1]
    return Jump(ticks, orders[2], change, inner, exits, orders[2]) if ticks >= _SHORTEST else None


def _pattern(level: Level, own: Numbers, following: Numbers) -> tuple[Numbers, Numbers]:
    """Its steps by places in the two orders: those into the next level, and the others."""
    steps, start = level.steps.copy(), level.numbers.stop
    steps[:, 0] = own.argsort()[steps[:, 0] - level.numbers.start]
    is_inner = steps[:, 3] >= start
    steps[is_inner, 3] = following.argsort()[steps[is_inner, 3] - start]
    order = np.lexsort(steps.T[[3, 2, 0, 1]])
    return steps[order][is_inner[order]], steps[order][~is_inner[order]]
