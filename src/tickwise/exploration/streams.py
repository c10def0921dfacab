"""Random choices branch: states of the actor's stream that lead to each outcome of a tick."""

import math
from collections.abc import Iterator
from itertools import accumulate, combinations

import numpy as np
from numpy.typing import NDArray

from tickwise.codegen.library import GAMMA, MASK, TWO_TO_53, mix
from tickwise.compiler.tables import LayerTable, StateRow
from tickwise.compiler.timing import is_restricted
from tickwise.exploration.reads import DRAW, Reading, Reads
from tickwise.exploration.report import Gaps

# In the place of a stream's state, for a tick that draws nothing.
NO_DRAW = -1
_MOST_BRANCHES, _MOST_SAMPLES = 4096, 16
_CANDIDATES = 1 << 21
_MOST_WEIGHED = 6
_INVERSE = pow(GAMMA, -1, 1 << 63)


def draws_between(before: NDArray[np.int64], after: NDArray[np.int64]) -> NDArray[np.int64]:
    return (after - before) * _INVERSE & MASK


class Streams:
    """Draws are told apart by the boundaries that any comparison or selection has."""

    def __init__(self, layers: tuple[LayerTable, ...], reads: Reads, gaps: Gaps) -> None:
        self._gaps, reading = gaps, reads.of.get(DRAW, Reading())
        cuts, loose = {float(cut) for _, cut in reading.tests}, list(reading.loose)
        loose += ["a test for one exact number"] * any(s in ("==", "!=") for s, _ in reading.tests)
        for layer in layers:
            for state in layer.states:
                if state.select in ("random", "weighted") and state.children:
                    shares = _shares(layer, state, reads)
                    cuts.update(shares or ())
                    loose += [f"the weights in {state.path}"] * (shares is None)
        if loose:
            cuts |= {0.05, 0.5, 0.95}
            gaps.sampled(
                f"random numbers were sampled, because of {loose[0]}",
                "write chance(p) with a constant p, or select by constant weights",
            )
        self._cuts = np.array(sorted(cut for cut in cuts if 0 < cut < 1))
        self._most = _MOST_SAMPLES if loose else _MOST_BRANCHES
        self._known: dict[int, NDArray[np.int64]] = {}

    def for_draws(self, count: int) -> NDArray[np.int64]:
        """A state for each way in which so many draws can fall."""
        ranges = len(self._cuts) + 1
        if ranges > 1 and count * math.log2(ranges) > math.log2(self._most):
            self._fall_short(f"one tick draws {count} random numbers, with too many outcomes")
            return self._states(0, self._most)
        if count not in self._known:
            found = np.full(ranges**count, NO_DRAW)
            for start, stop in ((0, 1 << 12), (1 << 12, 1 << 16), (1 << 16, _CANDIDATES)):
                if (found == NO_DRAW).any():
                    states = self._states(start, stop)
                    found[self._outcomes(states, count if ranges > 1 else 0)] = states
            if (found == NO_DRAW).any():
                self._fall_short("some outcomes of a tick's random numbers are too rare to find")
            self._known[count] = found[found != NO_DRAW]
        return self._known[count]

    def _fall_short(self, what: str) -> None:
        self._gaps.sampled(what, "draw fewer in one tick, or with likelier outcomes")

    def _states(self, start: int, stop: int) -> NDArray[np.int64]:
        states: NDArray[np.int64] = mix(np.arange(start, stop) + 1)
        return states

    def _outcomes(self, states: NDArray[np.int64], count: int) -> NDArray[np.int64]:
        codes = np.zeros(len(states), np.int64)
        for _ in range(count):
            states = (states + GAMMA) & MASK
            ranks = self._cuts.searchsorted((mix(states) >> 10) / TWO_TO_53)
            codes = codes * (len(self._cuts) + 1) + ranks
        return codes


def _shares(layer: LayerTable, state: StateRow, reads: Reads) -> set[float] | None:
    """The draws at which a selection turns from one child to the next, if those are constant."""
    children = [layer.states[at] for at in state.children]
    scores = (each.score if state.select == "weighted" else None for each in children)
    weights = [1.0 if score is None else reads.constant(score) for score in scores]
    if None in weights:
        return None
    inside = (each for each in layer.states if state.index in each.chain[:-1])
    if not any(each.require or is_restricted(each) for each in inside):
        return set(_boundaries(weights))
    # Any of the children may be left out.
    if len(set(weights)) == 1:
        return {cut for size in range(len(weights)) for cut in _boundaries(weights[size:])}
    if len(weights) > _MOST_WEIGHED:
        return None
    subsets = (each for size in range(len(weights)) for each in combinations(weights, size + 1))
    return {cut for each in subsets for cut in _boundaries(list(each))}


def _boundaries(weights: list[float]) -> Iterator[float]:
    positive = [weight for weight in weights if weight > 0] or [1.0] * len(weights)
    # Rounding joins the boundaries that differ only by the error of their sums.
    return (round(part / sum(positive), 12) for part in accumulate(positive[:-1]))
