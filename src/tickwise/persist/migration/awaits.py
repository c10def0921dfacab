"""Finds, for each await of a function, the same await after an edit.

The two versions are aligned statement by statement, as a diff would. An await is only paired if
the best alignments leave no doubt.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.scripts.outline import Function, Step

# How alike two steps are: the same kind of await, the same text but for numbers, or the same.
_SAME_FAMILY, _SAME_SHAPE, _SAME_TEXT = 2, 4, 5
_EDGE = Step(-1, -1)
_Grid = NDArray[np.int32]


def pair_awaits(old: Function, new: Function) -> dict[int, int]:
    """The places in `new.awaits` by those in `old.awaits`."""
    places = {each.step + 1: place for place, each in enumerate(new.awaits)}
    steps = dict(_pair_steps((_EDGE, *old.steps, _EDGE), (_EDGE, *new.steps, _EDGE)))
    paired = ((place, steps.get(each.step + 1)) for place, each in enumerate(old.awaits))
    return {place: places[step] for place, step in paired if step in places}


def _pair_steps(old: Sequence[Step], new: Sequence[Step]) -> Iterator[tuple[int, int]]:
    likeness = np.array([[_likeness(one, other) for other in new] for one in old], np.int32)
    before, after = _best_scores(likeness), _best_scores(likeness[::-1, ::-1])[::-1, ::-1]
    is_aligned = (likeness > 0) & (before[:-1, :-1] + likeness + after[1:, 1:] == before[-1, -1])
    for at in (at for at, step in enumerate(old) if step.family):
        # What has just run counts for more than what comes next.
        context = {
            int(to): (likeness[at - 1, to - 1], likeness[at + 1, to + 1])
            for to in np.flatnonzero(is_aligned[at])
        }
        anchored = {to: c for to, c in context.items() if any(c) or likeness[at, to] > _SAME_FAMILY}
        best = [to for to, each in anchored.items() if each == max(anchored.values())]
        if not context and old.count(old[at]) == 1:
            # It may have been moved.
            best = [to for to, step in enumerate(new) if step == old[at]]
            best = [] if is_aligned[:, best].any() else best
        if len(best) == 1:
            yield at, best[0]


def _likeness(one: Step, other: Step) -> int:
    if one.family != other.family:
        return 0
    if one.shape == other.shape:
        return _SAME_TEXT if one.text == other.text else _SAME_SHAPE
    return _SAME_FAMILY if one.family else 0


def _best_scores(likeness: _Grid) -> _Grid:
    """At `[i, j]`: the score of the best alignment of the first i old and the first j new steps."""
    scores = np.zeros((likeness.shape[0] + 1, likeness.shape[1] + 1), np.int32)
    for at, row in enumerate(likeness):
        scores[at + 1, 1:] = np.maximum.accumulate(
            np.maximum(scores[at, 1:], scores[at, :-1] + row)
        )
    return scores
