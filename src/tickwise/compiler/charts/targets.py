"""Resolves the states that a chart's transitions, histories and `initial` keys name."""

from contextlib import suppress
from itertools import combinations

from tickwise.asset.model import Transition
from tickwise.asset.names import ANY, GROUP_SUFFIX, SPECIAL_TARGETS
from tickwise.compiler.expressions import each
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.tables import ROOT
from tickwise.compiler.trees import Tree


def targets_of(written: Transition, site: Site, tree: Tree) -> tuple[int, ...]:
    def target(end: tuple[str, Site]) -> int:
        name, at = end
        if name in SPECIAL_TARGETS:
            hint = 'aim at a state with "final: true"' if name != "next" else "name the state"
            raise at.failure("not-in-chart", f'"to: {name}" has no meaning in a chart', hint)
        if name == ANY or name.endswith(GROUP_SUFFIX):
            raise at.failure("bad-transition", f'"{name}" cannot be a target', "name one state")
        return tree.state(name, at)

    found = each(target, _with_sites(written.targets, site.at("to")))
    return _together(found, site.at("to"), tree, "bad-transition")


def sources_of(written: Transition, targets: tuple[int, ...], site: Site, tree: Tree) -> list[int]:
    """ROOT stands for `any`, and a wildcard for its leaves that are not targets."""
    index = tree.index

    def ends_layer(state: int) -> bool:
        return index.states[state].final and index.parents[state] == ROOT

    def source(end: tuple[str, Site]) -> list[int]:
        name, at = end
        if name == ANY:
            return [ROOT]
        state = tree.state(name.removesuffix(GROUP_SUFFIX), at)
        if name.endswith(GROUP_SUFFIX):
            leaves = (leaf for leaf in index.leaves(state) if index.states[leaf].history is None)
            return [leaf for leaf in leaves if leaf not in targets and not ends_layer(leaf)]
        if index.states[state].history is not None:
            message = f"{name} is a history, which is never active"
            raise at.failure("bad-transition", message, 'its default is its "initial"')
        if ends_layer(state):
            message = f"{name} ends the layer, so nothing can leave it"
            raise at.failure("bad-transition", message, 'remove "final" from it')
        return [state]

    if not written.sources:
        raise site.failure("bad-transition", 'this transition has no "from"')
    named = [(name, site.at("from", at)) for at, name in enumerate(written.sources)]
    sources = list(dict.fromkeys(state for found in each(source, named) for state in found))
    for state in sources if written.internal else ():
        for target in (at for at in targets if at == state or at not in index.subtree(state)):
            message = f"{index.paths[target]} is not inside {index.paths[state]}, which must exit"
            hint = 'remove "internal"; to stay in a state, leave out "to"'
            raise site.key("internal").failure("bad-transition", message, hint)
    return sources


def initials_of(holder: int, tree: Tree) -> tuple[int, ...]:
    """Of a state, a history or ROOT. A leaf, a parallel state and some histories have none."""
    index, site = tree.index, tree.state_site(holder)
    written = tree.layer if holder == ROOT else index.states[holder]
    is_history = getattr(written, "history", None) is not None
    parent = index.parents[holder] if is_history else holder
    title = tree.title if parent == ROOT else index.paths[parent]

    def initial(end: tuple[str, Site]) -> int:
        name, at = end
        if not (found := index.descendants(parent, name)):
            if tree.origin.may_have_lost(name) and site.is_damaged:
                raise at.consequence()
            names = [index.states[each].name for each in index.subtree(parent) if each != parent]
            hint = at.suggest(name, names) if names else "it has no states inside it"
            raise at.failure("bad-initial", f'"{name}" is not inside {title}', hint)
        state = tree.only(name, found, at)
        if is_history and index.parents[state] == parent and index.states[state].history:
            message = "the default of a history cannot be a history of the same state"
            raise at.failure("bad-initial", message, "name a state")
        return state

    with suppress(AlreadyReportedError):
        found = each(initial, _with_sites(written.initials, site.at("initial")))
        named = _together(found, site.at("initial"), tree, "bad-initial")
        if named and all(
            index.states[at].enabled for it in named for at in _below(it, parent, tree)
        ):
            return named
    inside = [at for at in index.children_of(holder) if index.states[at].history is None]
    enabled = [at for at in inside if index.states[at].enabled]
    if written.no_initial and inside:
        hint = "name one of its states, or remove the key to start in the first"
        site.key("initial").error("bad-initial", f"{title} has no initial state", hint)
    elif holder == ROOT and inside and not enabled:
        site.error("bad-initial", f"{title} has no enabled state to begin in", "enable one")
    return () if getattr(written, "parallel", False) else tuple(enabled[:1])


def _with_sites(names: list[str], site: Site) -> list[tuple[str, Site]]:
    return [(name, site.at(at) if len(names) > 1 else site) for at, name in enumerate(names)]


def _below(state: int, above: int, tree: Tree) -> list[int]:
    """The path from `state` up to `above`, without that."""
    path = []
    while state != above:
        path.append(state)
        state = tree.index.parents[state]
    return path


def _together(states: list[int], site: Site, tree: Tree, code: str) -> tuple[int, ...]:
    """In file order. They must be able to be active at once, with a history as its parent."""
    index, ordered = tree.index, tuple(sorted(set(states)))
    for pair in combinations(ordered, 2):
        one, other = (index.parents[at] if index.states[at].history else at for at in pair)
        shared = next((at for at in _below(one, ROOT, tree) if other in index.subtree(at)), ROOT)
        is_apart = shared not in (ROOT, one, other) and index.states[shared].parallel
        is_nested = shared in pair
        if not is_apart and not is_nested:
            first, second = (index.paths[at] for at in pair)
            message = f"{first} and {second} cannot be entered together"
            raise site.failure(code, message, "name one state in each region of a parallel state")
    return ordered
