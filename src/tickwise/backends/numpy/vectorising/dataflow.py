"""A flow of NumPy calls on columns, which is simplified as it is built. Whole numbers wrap.

Most of a step only maps the state and the results of a few tests to other small numbers. All such
work is done here, once, on a table that has an axis for each of those.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np

# An index into a table fits in 16 bits.
_MOST_ENTRIES = 1 << 13


@dataclass(eq=False)
class Node:
    """A value for each row, or one for all. One that is of neither class below is a parameter."""

    dtype: np.dtype[Any]


@dataclass(eq=False)
class Apply(Node):
    function: Callable[..., Any]
    arguments: Sequence[Node]


class Key(NamedTuple):
    """`codes` run from 0 to below `size`. A table's axes are in the order of `age`."""

    age: int
    size: int
    codes: Node


@dataclass(eq=False)
class Lookup(Node):
    """With no keys, it is a constant."""

    keys: tuple[Key, ...]
    table: Any

    def spread(self, keys: Sequence[Key]) -> Any:
        """The table with an axis for each of `keys`, which has its own among them in order."""
        return self.table.reshape([key.size if key in self.keys else 1 for key in keys])


class Flow:
    """Makes nodes. Asking for the same one again gives the same object."""

    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self._keys: dict[Node, Key] = {}
        self.true, self.false = self.constant(True), self.constant(False)

    def __len__(self) -> int:
        return len(self._nodes)

    def constant(self, value: Any, dtype: Any = None) -> Node:
        return self._lookup((), np.asarray(value, dtype))

    def keyed(self, codes: Node, values: Any) -> Node:
        """`values[codes]`, where the codes are known to be in range."""
        key = self._keys.setdefault(codes, Key(len(self._keys), len(values), codes))
        return self._lookup((key,), values)

    def call(self, function: Callable[..., Any], *arguments: Node, dtype: Any = None) -> Node:
        """A call that is made in every tick."""
        if (made := self._nodes.get((function, *arguments))) is None:
            if dtype is None:
                dtype = function(*(np.zeros(1, each.dtype) for each in arguments)).dtype
            made = self._nodes[function, *arguments] = Apply(np.dtype(dtype), function, arguments)
        return made

    def apply(self, function: Callable[..., Any], *arguments: Node) -> Node:
        """As `call` for a function of single elements, but made now if it can be."""
        return self._folded(function, arguments) or self.call(function, *arguments)

    def cast(self, node: Node, dtype: Any) -> Node:
        return node if node.dtype == dtype else self.apply(caster(np.dtype(dtype)), node)

    def negated(self, test: Node) -> Node:
        return self.apply(np.logical_not, test)

    def both(self, first: Node, second: Node) -> Node:
        return self._joined(np.logical_and, self.true, first, second)

    def either(self, first: Node, second: Node) -> Node:
        return self._joined(np.logical_or, self.false, first, second)

    def select(self, test: Node, then: Node, otherwise: Node) -> Node:
        """`np.where` is slow, so the choice is moved into a table wherever it can be.

        A NaN may come out as another NaN.
        """
        if then is otherwise or test is self.true:
            return then
        if test is self.false:
            return otherwise
        return (
            self._folded(np.where, (test, then, otherwise))
            or self._selected_terms(test, then, otherwise)
            or self._selected_factor(test, then, otherwise)
            or self.call(np.where, test, then, otherwise)
        )

    def _selected_terms(self, test: Node, then: Node, otherwise: Node) -> Node | None:
        """Between `x + a` and `x`, it is `x` plus either `a` or nothing."""
        left, right = _terms(then), _terms(otherwise)
        if left[0] is not right[0]:
            return None
        # Adding -0.0 changes no float, whereas adding 0.0 changes -0.0.
        count, nothing = max(len(left), len(right)), self.constant(-0.0, then.dtype)
        pairs = list(zip(*([*it, *[nothing] * (count - len(it))] for it in (left, right))))  # noqa: B905
        if sum(a is not b and (type(a), type(b)) != (Lookup, Lookup) for a, b in pairs) > 1:
            return None
        terms = [self.select(test, *pair) for pair in pairs]
        return reduce(lambda total, term: self.apply(np.add, total, term), terms)

    def _selected_factor(self, test: Node, then: Node, otherwise: Node) -> Node | None:
        """Between the whole numbers `n` and 0, it is `n` times either 1 or 0."""
        if then.dtype.kind != "i":
            return None
        zero, one = self.constant(0, then.dtype), self.constant(1, then.dtype)
        bases, factors = set[Node](), list[Node]()
        for node in (then, otherwise):
            match node:
                case Apply(_, np.multiply, [base, Lookup() as factor]):
                    bases.add(base)
                    factors.append(factor)
                case _:
                    bases |= {node} - {zero}
                    factors.append(zero if node is zero else one)
        if len(bases) > 1 or not (chosen := self._folded(np.where, (test, *factors))):
            return None
        return self.apply(np.multiply, bases.pop(), chosen)

    def _joined(self, function: Any, neutral: Node, first: Node, second: Node) -> Node:
        if first is neutral or second is neutral:
            return second if first is neutral else first
        return self.apply(function, first, second)

    def _folded(self, function: Callable[..., Any], arguments: Sequence[Node]) -> Node | None:
        if not all(isinstance(each, Lookup) or each.dtype == bool for each in arguments):
            return None
        tables = [each if isinstance(each, Lookup) else self._rekeyed(each) for each in arguments]
        while math.prod(key.size for key in keys_of(tables)) > _MOST_ENTRIES:
            largest = max(tables, key=lambda each: (len(each.keys) > 1, each.table.size))
            if len(largest.keys) < 2:
                return None
            tables = [self._rekeyed(each) if each is largest else each for each in tables]
        keys = keys_of(tables)
        return self._lookup(keys, np.asarray(function(*(each.spread(keys) for each in tables))))

    def _rekeyed(self, node: Node) -> Lookup:
        """The same values from a table that has one axis, and no value twice."""
        codes, values = node, np.array([False, True])
        if isinstance(node, Lookup) and node.dtype != bool:
            bits, places = np.unique(
                node.table.view(f"u{node.dtype.itemsize}"), return_inverse=True
            )
            codes = self._lookup(node.keys, places.astype(np.int16).reshape(node.table.shape))
            values = bits.view(node.dtype)
        rekeyed = self.keyed(codes, values)
        assert isinstance(rekeyed, Lookup)
        return rekeyed

    def _lookup(self, keys: tuple[Key, ...], table: Any) -> Node:
        """Drops the keys that make no difference."""
        kept: list[Key] = []
        for key in keys:
            slices = table.reshape(math.prod(each.size for each in kept), key.size, -1)
            if slices[:, 1:].tobytes() == slices[:, :-1].tobytes():
                table = slices[:, 0]
            else:
                kept.append(key)
        made = Lookup(table.dtype, tuple(kept), table.reshape([key.size for key in kept]).copy())
        return self._nodes.setdefault((made.keys, made.dtype, table.tobytes()), made)


def keys_of(tables: Sequence[Lookup]) -> tuple[Key, ...]:
    return tuple(sorted({key for each in tables for key in each.keys}, key=attrgetter("age")))


@cache
def caster(dtype: Any) -> Callable[[Any], Any]:
    return methodcaller("astype", dtype)


def _terms(node: Node) -> list[Node]:
    """Those of a sum, in the order in which they are added."""
    if isinstance(node, Apply) and node.function is np.add:
        return [*_terms(node.arguments[0]), node.arguments[1]]
    return [node]
