"""Which states of a layer can be paused, and which can be active while others are."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, takewhile

from tickwise.compiler.precedence import leaving
from tickwise.compiler.tables import ROOT, LayerTable, StateRow, TransitionRow


def common_depth(one: Sequence[int], other: Sequence[int]) -> int:
    """How many states two paths share."""
    return sum(a == b for a, b in zip(one, other, strict=False))


class Pausing:
    """Both sets err on the large side. They are empty for a layer that has no push.

    `pausable` states may be paused. `covering` states may be active while some are.
    """

    def __init__(self, table: LayerTable) -> None:
        self._table = table
        pushes = [row for row in table.transitions if row.enabled and row.stack == "push"]
        self.pausable = {state for row in pushes for state in self.paused_by(row)}
        self.covering = {state for leaf in self.leaves_after(pushes) for state in leaf.chain}

    @cached_property
    def capacity(self) -> int:
        """The most leaves that can be paused at once. All but the oldest covered another."""
        states, is_tree = self._table.states, self._table.kind == "tree"
        ends = (at for at in self.pausable & self.covering if is_tree or not states[at].children)
        return sum(1 for _ in ends) + bool(self.pausable)

    def paused_by(self, push: TransitionRow) -> Iterator[int]:
        states = self._table.states
        target = states[push.target].chain
        for source in push.sources:
            for leaf in self._below(source):
                if push.target not in leaf.chain:
                    yield from leaf.chain[common_depth(leaf.chain, target) :]

    def leaves_after(self, pushes: Sequence[TransitionRow]) -> list[StateRow]:
        """The states that can be the deepest active one, until what these paused is gone."""
        table = self._table
        pending = [row.target for row in pushes if row.sources]
        aimed: set[int] = set()
        found: dict[int, StateRow] = {}
        while pending:
            if (target := pending.pop()) in aimed:
                continue
            aimed.add(target)
            for leaf in (each for each in self._below(target) if each.index not in found):
                found[leaf.index] = leaf
                pending += (
                    row.target
                    for row in leaving(table, leaf)
                    if row.stack in (None, "push") and row.target != ROOT
                )
        return list(found.values())

    def can_hold(self, paths: Sequence[Sequence[int]], entered: Container[int]) -> bool:
        """Whether these paths can be paused, oldest first, while the last is active."""
        seen: set[int] = set()
        for older, newer in pairwise(paths):
            shared = common_depth(older, newer)
            # The oldest has a place to itself, and states that wait to be entered need no cells.
            paused = {state for state in older[shared:] if seen or state in entered}
            seen.update(older)
            is_allowed = self.pausable >= paused and self.covering >= {*newer}
            if not is_allowed or shared == len(older) or not seen.isdisjoint(newer[shared:]):
                return False
        return len(paths) <= self.capacity + 1

    def _below(self, index: int) -> list[StateRow]:
        """The states that can be the deepest active one while this is active."""
        states = self._table.states
        following = (states[at] for at in range(max(index, 0), len(states)))
        return list(takewhile(lambda state: index == ROOT or index in state.chain, following))
