"""The rows that are on the branch being followed, and what their variables hold there."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from tickwise.backends.numpy.vectorising.dataflow import Flow, Lookup, Node
from tickwise.backends.numpy.vectorising.values import NoColumnError

# Gives one value for two, of which a test chooses the first, or None if there is none.
Merge = Callable[[Node, Any, Any], Any]


@dataclass
class Path:
    """A value of None cannot be read."""

    rows: Node
    values: dict[Hashable, Any] = field(default_factory=dict)


class Paths:
    """`missing(name, value)` gives what a variable holds on a path that has not set it, while
    another path has set it to `value`.
    """

    def __init__(self, flow: Flow, merge: Merge, missing: Callable[[Any, Any], Any]) -> None:
        self.now = Path(flow.true)
        self._flow, self._merge, self._missing = flow, merge, missing
        # For each call that is open, the paths that have returned and their results.
        self._returns: list[list[tuple[Path, Any]]] = [[]]
        self._left: dict[Node, None] = {}

    @property
    def depth(self) -> int:
        return len(self._returns)

    def leave(self, test: Node) -> None:
        """Leave to the ordinary step the rows of this path for which `test` holds."""
        flow, rows = self._flow, self.now.rows
        if isinstance(test, Lookup) or rows is flow.true:
            self._left[flow.both(rows, test)] = None
        else:
            self._left[flow.call(np.logical_and, rows, test)] = None

    def left(self) -> Node:
        """All the rows that have been left."""
        flow = self._flow
        tables = (each for each in self._left if isinstance(each, Lookup))
        parts = [reduce(flow.either, tables, flow.false)]
        parts += (each for each in self._left if not isinstance(each, Lookup))
        parts = [each for each in parts if each is not flow.false] or parts
        return reduce(lambda first, second: flow.call(np.logical_or, first, second), parts)

    def branch(self, test: Node, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """Follow both ways, and merge what they set and what they give."""
        flow, start, returns = self._flow, self.now, len(self._returns[-1])
        ways = ((test, then), (flow.negated(test), otherwise))
        ends = [end for holds, run in ways if (end := self._follow(start, holds, run))]
        result = self._join([(test, *end) for end in ends])
        # It does no harm to count in the rows that have been left.
        self.now.rows = start.rows
        for path, _ in self._returns[-1][returns:]:
            self.now.rows = flow.both(self.now.rows, flow.negated(path.rows))
        return result

    def call(self, body: Callable[[], Any]) -> Any:
        """Follow a function's body, which ends by `give_back`, and merge all its ways out."""
        start = self.now
        self._returns.append([])
        self._follow(start, self._flow.true, body)
        result = self._join([(path.rows, path, it) for path, it in self._returns.pop()])
        self.now.rows = start.rows
        return result

    def give_back(self, result: Any) -> None:
        self._returns[-1].append((self.now, result))
        self.now = Path(self._flow.false)
        raise NoColumnError

    def _follow(self, start: Path, test: Node, run: Callable[[], Any]) -> tuple[Path, Any] | None:
        rows = self._flow.both(start.rows, test)
        if rows is self._flow.false:
            return None
        self.now = Path(rows, dict(start.values))
        try:
            result = run()
        except NoColumnError:
            self.leave(self._flow.true)
            return None
        return self.now, result

    def _join(self, ends: Sequence[tuple[Node, Path, Any]]) -> Any:
        """Each end comes with a test that tells its rows from those of the later ones."""
        if not ends:
            self.now = Path(self._flow.false)
            raise NoColumnError
        _, self.now, result = ends[-1]
        values = self.now.values
        for test, path, given in reversed(ends[:-1]):
            for name in path.values | values:
                first, second = path.values.get(name), values.get(name)
                first = first if name in path.values else self._missing(name, second)
                second = second if name in values else self._missing(name, first)
                values[name] = first if first is second else self._merge(test, first, second)
            result = given if given is result else self._merge(test, given, result)
        return result
