"""A layer's gates as one comparison of two matrices, which have a line for each check.

For a small crowd, NumPy's cost is in the number of calls, so they are few and are made ready once.
Whole numbers are compared as floats. Rounding keeps their order, so it can only open a gate.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tickwise.backends.numpy.columns import Column


class Line(NamedTuple):
    """A check: `subject >= bounds[leaf]`, or else `<=`.

    A subject is the name of an array that lasts as long as the rows, or else a column.
    """

    subject: str | Column
    at_least: bool
    bounds: Sequence[float]


class GateMatrix:
    """Call `point_at` first, and again whenever the arrays are replaced."""

    def __init__(self, gates: Sequence[Sequence[Line]]) -> None:
        self._gates = len(gates)
        # Each gate's first line has the gate's place, and takes in the results of its others.
        others = [(place, line) for place, gate in enumerate(gates) for line in gate[1:]]
        self._lines = [*(gate[0] for gate in gates), *(line for _, line in others)]
        self._owners = [place for place, _ in others]
        signs = np.array([[1.0 if line.at_least else -1.0] for line in self._lines])
        self._bounds = np.array([line.bounds for line in self._lines], np.float64) * signs

    def point_at(self, arrays: Callable[[str], Any], leaf: Any) -> None:
        shape = (len(self._lines), len(leaf))
        subjects, bounds, holds = np.zeros(shape), np.empty(shape), np.empty(shape, np.bool_)
        self._worked_out: list[tuple[Column, Any]] = []
        self._steps: list[Callable[[], object]] = []
        steps = self._steps
        for (subject, at_least, _), line in zip(self._lines, subjects, strict=True):
            source = line
            if callable(subject):
                self._worked_out.append((subject, line))
            else:
                source = arrays(subject)
                if at_least or source.dtype != np.float64:
                    steps.append(partial(line.__setitem__, ..., source))
                    source = line
            if not at_least:
                steps.append(partial(np.negative, source, line))
        steps.append(partial(self._bounds.take, leaf, 1, bounds, "wrap"))
        steps.append(partial(np.greater_equal, subjects, bounds, holds))
        for owner, line in zip(self._owners, holds[self._gates :], strict=True):
            steps.append(partial(np.bitwise_and, gate := holds[owner], line, gate))
        left = self._gates
        while left > 1:
            half, left = left // 2, left - left // 2
            first, second = holds[:half].reshape(-1), holds[left : left + half].reshape(-1)
            steps.append(partial(np.bitwise_or, first, second, first))
        self._is_open = holds[0]

    def open(self, columns: Any) -> Any:
        """In which rows any gate is open. It is the same array each time."""
        for column, line in self._worked_out:
            line[...] = column(columns)
        for step in self._steps:
            step()
        return self._is_open
