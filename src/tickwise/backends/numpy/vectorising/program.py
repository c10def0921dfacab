"""Puts in order the calls of a flow that its results need, and runs them."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from tickwise.backends.numpy.vectorising.dataflow import Apply, Flow, Key, Lookup, Node, caster

_INDEX = np.dtype(np.int16)


class Program:
    """Call it with a value for each of `parameters`. No result is a view of one."""

    def __init__(self, flow: Flow, parameters: Sequence[Node], results: Sequence[Node]) -> None:
        order = _Order(flow)
        # The table with most keys comes first, so that the others can use its index.
        for node in sorted(results, key=lambda each: -len(getattr(each, "keys", ()))):
            order.add(node)
        wanted = [order.add(node) for node in results]
        for place, node in enumerate(wanted):
            if isinstance(node, Apply) and node.arguments[0] in parameters:
                wanted[place] = order.add(flow.call(np.copy, node))
        slots = {node: slot for slot, node in enumerate([*parameters, *order.constants])}
        self._start = [*(each.table for each in order.constants)]
        last_uses = {each: node for node, given in order.calls.items() for each in given}
        self._calls: list[tuple[Callable[..., Any], Callable[[Any], Any], bool, int]] = []
        # A column's slot is used again once it has been read for the last time, which frees it.
        free: list[int] = []
        for node, given in order.calls.items():
            spent = (it for it in dict.fromkeys(given) if last_uses[it] is node)
            free += (slots[it] for it in spent if it in order.calls and it not in wanted)
            if not free:
                free.append(len(parameters) + len(self._start))
                self._start.append(None)
            slots[node] = free.pop()
            arguments = itemgetter(*(slots[each] for each in given))
            self._calls.append((node.function, arguments, len(given) > 1, slots[node]))
        self._results = [slots[node] for node in wanted]

    def __len__(self) -> int:
        return len(self._calls)

    def __call__(self, *parameters: object) -> list[Any]:
        slots = [*parameters, *self._start]
        for function, arguments, has_many, slot in self._calls:
            slots[slot] = function(*arguments(slots)) if has_many else function(arguments(slots))
        return [slots[slot] for slot in self._results]


class _Order:
    """`calls` has the arguments of each call, after those that make them. Tables become calls."""

    def __init__(self, flow: Flow) -> None:
        self.calls: dict[Apply, list[Node]] = {}
        self.constants: dict[Lookup, None] = {}
        self._flow = flow
        self._taken: dict[Lookup, Node] = {}
        # By its keys, of which the last varies quickest.
        self._indexes: dict[tuple[Key, ...], Node] = {}

    def add(self, node: Node) -> Node:
        """What stands for the node."""
        if isinstance(node, Lookup) and node.keys:
            if node not in self._taken:
                self._taken[node] = self.add(self._take(node))
            return self._taken[node]
        if isinstance(node, Lookup):
            self.constants[node] = None
        elif isinstance(node, Apply) and node not in self.calls:
            self.calls[node] = [self.add(each) for each in node.arguments]
        return node

    def _take(self, node: Lookup) -> Node:
        flow, codes = self._flow, node.keys[0].codes
        if node.table.shape == (2,) and node.dtype == codes.dtype == bool:
            return codes if node.table[1] else flow.call(np.logical_not, codes)
        for key in node.keys:
            self.add(key.codes)
        keys = self._index_for(node.keys)
        by_age = sorted(keys, key=lambda key: key.age)
        table = node.spread(by_age).transpose([by_age.index(key) for key in keys])
        flat = np.broadcast_to(table, [key.size for key in keys]).flatten()
        index = flow.call(caster(np.dtype(np.intp)), self._indexes[keys])
        return flow.call(flat.take, index, dtype=node.dtype)

    def _index_for(self, wanted: tuple[Key, ...]) -> tuple[Key, ...]:
        """The keys of an index that has them all. It is built on the best there is so far."""
        flow, needed = self._flow, set(wanted)
        if enough := [keys for keys in self._indexes if needed.issubset(keys)]:
            return min(enough, key=lambda keys: math.prod(key.size for key in keys))
        keys = max((keys for keys in self._indexes if needed.issuperset(keys)), key=len, default=())
        index = self._indexes.get(keys)
        for key in [key for key in wanted if key not in keys]:
            if index:
                index = index if index.dtype == _INDEX else flow.call(caster(_INDEX), index)
                index = flow.call(np.multiply, index, flow.constant(key.size, _INDEX))
            index = flow.call(np.add, index, key.codes) if index else key.codes
            keys = (*keys, key)
        assert index
        self._indexes[keys] = index
        return keys
