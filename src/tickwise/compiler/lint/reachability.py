"""Warns of states that can never be active."""

from collections.abc import Iterator

from tickwise.compiler.bounds import truth
from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.tables import ROOT, LayerTable
from tickwise.compiler.timing import is_restricted


def always_selectable(table: LayerTable) -> set[int]:
    """The states that are selected whenever they are tried."""
    sure: set[int] = set()
    for state in reversed(table.states):
        ends_here = not state.children or state.select == "self"
        tried = [state.initial] if state.select == "sequence" else state.children
        has_a_child = state.select != "weighted" and not sure.isdisjoint(tried)
        if (ends_here or has_a_child) and truth(state.require) and not is_restricted(state):
            sure.add(state.index)
    return sure


def warn_of_unreachable_states(layer: CompiledLayer, dead: set[int], selectable: set[int]) -> None:
    table, nodes = layer.table, layer.outline.nodes
    reached = _reachable(table, dead, selectable)
    # A subtree's state that one link can reach is not a mistake.
    used = {nodes[index].site.state for index in reached if index != ROOT}
    for state in table.states:
        site = nodes[state.index].site
        if state.parent in reached and site.state not in used and state.enabled:
            hint = "add a transition to it, or remove it"
            if table.kind == "tree":
                hint = 'add a transition to it, or a "require" to the states that are tried first'
            site.warn("unreachable-state", f"nothing leads to {state.path}", hint)


def _reachable(table: LayerTable, dead: set[int], selectable: set[int]) -> set[int]:
    reached: set[int] = set()
    tried: set[int] = set()
    pending = [ROOT]
    while pending:
        target = pending.pop()
        if target in tried or (target != ROOT and truth(table.states[target].require) is False):
            continue
        tried.add(target)
        pending.extend(_candidates(table, target, selectable))
        for index in (ROOT,) if target == ROOT else table.states[target].chain:
            if index not in reached:
                reached.add(index)
                pending.extend(_onward(table, index, dead))
    return reached


def _onward(table: LayerTable, index: int, dead: set[int]) -> Iterator[int]:
    """The states that may be selected because this one has been active."""
    leaving = table.root_transitions if index == ROOT else table.states[index].transitions
    for at in leaving:
        if at not in dead and table.transitions[at].has_target:
            yield table.transitions[at].target
    parent = ROOT if index == ROOT else table.states[index].parent
    if parent != ROOT and table.states[parent].select == "last":
        yield index


def _candidates(table: LayerTable, parent: int, selectable: set[int]) -> Iterator[int]:
    """The children that selecting `parent` may come to."""
    state = None if parent == ROOT else table.states[parent]
    select, children = (state.select, state.children) if state else ("first", table.tops)
    initial = state.initial if state else table.initial
    if initial is None or not children or select == "self":
        return
    for child in (initial, *children):
        yield child
        if select == "sequence" or (
            select in ("first", "last", "fallback") and child in selectable
        ):
            return


def warn_of_idle_scores(layer: CompiledLayer) -> None:
    states = layer.table.states
    for state, node in zip(states, layer.outline.nodes, strict=True):
        # The parent of a subtree's top states is whichever state links to it.
        is_mountable = node.mount.tree.is_subtree and state.parent == node.mount.link
        select = "first" if state.parent == ROOT else states[state.parent].select
        if state.score is not None and select not in ("utility", "weighted") and not is_mountable:
            message = f"nothing reads the score of {state.path}"
            hint = 'put it in a state that has "select: utility" or "select: weighted"'
            node.site.key("score").warn("unused-score", message, hint)
