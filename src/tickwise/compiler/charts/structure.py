"""A chart's regions, and the states that each of its transitions exits and enters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tickwise.compiler.tables import ROOT, LayerTable, StateRow, TransitionRow
from tickwise.compiler.terms import Duration


class Entry(NamedTuple):
    """A state to enter or a history to follow, or with `is_initial` its `on_initial` to run."""

    state: int
    is_initial: bool = False


class Structure:
    """A region begins at ROOT or at a child of a parallel state, which is its head.

    Its active states form one path, whose end is a leaf or a parallel state. Regions are numbered
    in file order, so each comes after the one that holds it.
    """

    def __init__(self, table: LayerTable) -> None:
        self.table = table
        self.heads = [ROOT]
        self.region_of: list[int] = []
        # By state: the first index after all that lie below it.
        self.stops = {ROOT: len(table.states)}
        for state in table.states:
            self.stops |= dict.fromkeys(state.chain, state.index + 1)
            if state.parent == ROOT:
                self.region_of.append(0)
            elif table.states[state.parent].parallel and not state.history:
                self.region_of.append(len(self.heads))
                self.heads.append(state.index)
            else:
                self.region_of.append(self.region_of[state.parent])
        self.histories = [state for state in table.states if state.history]
        self.members: list[list[StateRow]] = [[] for _ in self.heads]
        for state in (each for each in table.states if not each.history):
            self.members[self.region_of[state.index]].append(state)

    def is_below(self, state: int, above: int) -> bool:
        return above < state < self.stops[above]

    def children(self, parent: int) -> list[StateRow]:
        """Those that can be active."""
        states = self.table.states
        listed = self.table.tops if parent == ROOT else states[parent].children
        return [states[at] for at in listed if states[at].enabled and not states[at].history]

    def ends(self, region: int) -> list[StateRow]:
        return [state for state in self.members[region] if state.parallel or not state.children]

    def top_depth(self, region: int) -> int:
        """The depth of its shallowest states."""
        return self.table.states[self.heads[region]].depth if region else 0

    def remembered(self, history: StateRow) -> list[int]:
        """The regions of which it keeps a state. The first is its parent's."""
        inner = (at for at, head in enumerate(self.heads) if self.is_below(head, history.parent))
        return [self.region_of[history.parent], *(inner if history.history == "deep" else ())]

    def domain(self, row: TransitionRow) -> int:
        """The state below which a transition with targets exits all that is active."""
        above = row.sources[0]
        if above != ROOT and not row.internal:
            above = self.table.states[above].parent
        while not all(self.is_below(target, above) for target in row.targets):
            above = self.table.states[above].parent
        return above

    def entries(self, above: int, targets: Sequence[int] = ()) -> Iterator[Entry]:
        """In order, what is entered below a state on the way to `targets`, or else by default."""
        states = self.table.states
        if not targets:
            if above != ROOT and states[above].on_initial:
                yield Entry(above, is_initial=True)
            targets = self.table.initials if above == ROOT else states[above].initials
        depth = 0 if above == ROOT else len(states[above].chain)
        aimed = [states[states[target].chain[depth]] for target in targets]
        if aimed and aimed[0].history:
            yield Entry(aimed[0].index)
            return
        for child in self.children(above) if self.is_parallel(above) else aimed[:1]:
            yield Entry(child.index)
            inside = [target for target in targets if self.is_below(target, child.index)]
            yield from self.entries(child.index, inside)

    def default_entries(self, history: StateRow) -> Iterator[Entry]:
        """What a history enters while it remembers nothing."""
        if history.on_initial:
            yield Entry(history.index, is_initial=True)
        targets = history.initials or [self.children(history.parent)[0].index]
        yield from self.entries(history.parent, targets)

    def sure_to_enter(self, row: TransitionRow) -> list[int]:
        """A history's states are not among them. A disabled state on the way is."""
        if not row.targets:
            return []
        domain = self.domain(row)
        aimed = (at for target in row.targets for at in self.table.states[target].chain)
        entered = (entry.state for entry in self.entries(domain, row.targets))
        return sorted({*(at for at in aimed if at > domain), *entered})

    def by_default(self, entries: Iterator[Entry]) -> Iterator[StateRow]:
        """The states that `entries` enter if no history remembers anything."""
        for state in (self.table.states[each.state] for each in entries if not each.is_initial):
            yield from self.by_default(self.default_entries(state)) if state.history else (state,)

    def is_parallel(self, state: int) -> bool:
        return state != ROOT and self.table.states[state].parallel

    def spans_regions(self, state: int) -> bool:
        """Whether several leaves below it can be active at once."""
        return any(self.is_below(head, state) for head in self.heads)

    def can_complete(self, state: StateRow) -> bool:
        """Whether final states can complete it."""
        children = self.children(state.index)
        if state.parallel:
            return all(map(self.can_complete, children))
        return any(child.final for child in children)


def is_timer(row: TransitionRow) -> bool:
    """Whether it waits for `after` or for the end of its source's progress, and for no event."""
    is_timed = any(window.end is None for window in row.windows)
    return is_timed and not row.on and not row.events


def timeout_of(row: TransitionRow) -> Duration | None:
    """A timer's `after`, or None if it waits for progress alone."""
    first = row.windows[0]
    return None if first.end is not None or isinstance(first.start, float) else first.start
