"""A layer's gates as one comparison of two matrices, which have a line for each check.

Whole numbers are compared as floats. Rounding keeps their order, so it can only open a gate.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tickwise.backends.numpy.columns import Column

# For a small crowd, the cost of NumPy is in the calls. So they are few, and are made ready once.
Steps: TypeAlias = list[Callable[[], object]]


class Line(NamedTuple):
    """A check: `subject >= bounds[leaf]`, or else `<=`.

    A subject is the name of an array that lasts as long as the rows, or else a column.
    """

    subject: str | Column
    at_least: bool
    bounds: Sequence[float]


class GateMatrix:
    """There must be at least one gate."""

    def __init__(self, gates: Sequence[Sequence[Line]]) -> None:
        self._gates = len(gates)
        # Each gate's first line has the gate's place, and takes in the results of its others.
        others = [(place, line) for place, gate in enumerate(gates) for line in gate[1:]]
        self._lines = [*(gate[0] for gate in gates), *(line for _, line in others)]
        self._owners = [place for place, _ in others]
        signs = np.array([[1.0 if line.at_least else -1.0] for line in self._lines])
        self._bounds = np.array([line.bounds for line in self._lines], np.float64) * signs

    def plan(self, arrays: Callable[[str], Any], columns: Any, leaf: Any) -> tuple[Steps, Any]:
        """The steps that find the rows in which every gate is shut, and the mask that they fill."""
        shape = (len(self._lines), len(leaf))
        subjects, bounds, fails = np.zeros(shape), np.empty(shape), np.empty(shape, np.bool_)
        steps: Steps = []
        for (subject, at_least, _), line in zip(self._lines, subjects, strict=True):
            source = line
            if callable(subject):
                steps.append(partial(_fill, line, subject, columns))
            elif at_least or arrays(subject).dtype != np.float64:
                steps.append(partial(line.__setitem__, ..., arrays(subject)))
            else:
                source = arrays(subject)
            if not at_least:
                steps.append(partial(np.negative, source, line))
        steps.append(partial(self._bounds.take, leaf, 1, bounds, "wrap"))
        steps.append(partial(np.less, subjects, bounds, fails))
        for owner, line in zip(self._owners, fails[self._gates :], strict=True):
            steps.append(partial(np.bitwise_or, gate := fails[owner], line, gate))
        left = self._gates
        while left > 1:
            half, left = left // 2, left - left // 2
            first, second = fails[:half].reshape(-1), fails[left : left + half].reshape(-1)
            steps.append(partial(np.bitwise_and, first, second, first))
        return steps, fails[0]


def _fill(line: Any, column: Column, columns: Any) -> None:
    line[...] = column(columns)
