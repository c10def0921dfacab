"""Resolves the two ends of a transition to states of its layer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tickwise.asset.model import Transition
from tickwise.asset.names import ANY, GROUP_SUFFIX, POP, SPECIAL_TARGETS
from tickwise.compiler.expressions import each
from tickwise.compiler.outline import Mount, Outline
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.tables import ROOT
from tickwise.compiler.trees import Tree
from tickwise.data.services import Result

_ENDINGS = {"succeeded": Result.SUCCEEDED, "failed": Result.FAILED}
# What other libraries call the state that was active before.
_GOING_BACK = ("previous", "prev", "back", "last", "history", "pop", "return", "resume")


class Ends(NamedTuple):
    """The ends of one row, as `TransitionRow` describes them."""

    sources: tuple[int, ...]
    target: int
    ends: Result | None = None
    from_any: bool = False


class _End(NamedTuple):
    """A state, the leaves of a wildcard, or a word such as `next`."""

    states: Sequence[int] = ()
    is_wildcard: bool = False
    word: str = ""


class EndResolver:
    def __init__(self, outline: Outline, layers: list[Tree]) -> None:
        self._outline = outline
        self._layers = layers
        self._leaves: dict[tuple[Mount, int], list[int]] = {}
        # For each state that has one, the first enabled sibling after it.
        self._next: dict[int, int] = {}
        for siblings in (outline.tops, *(node.children for node in outline.nodes)):
            for following, state in pairwise(reversed(siblings)):
                if outline.nodes[following].state.enabled:
                    self._next[state] = following
                elif following in self._next:
                    self._next[state] = self._next[following]

    def resolve(self, transition: Transition, mount: Mount, site: Site) -> list[Ends]:
        """The rows that a transition becomes: one in a machine, one for each source in a tree."""
        if not transition.sources:
            raise site.failure("bad-transition", 'this transition has no "from"')
        written = [(name, site.at("from", at)) for at, name in enumerate(transition.sources)]
        written.append((POP if transition.pop else transition.target, site.at("to")))
        *sources, target = each(lambda end: self._end(*end, mount), written)
        states = dict.fromkeys(
            state
            for source in sources
            for state in source.states
            if not (source.is_wildcard and state in target.states)
        )
        if mount.tree.is_machine:
            return [Ends(tuple(states), target.states[0])]
        from_any = any(source.word for source in sources)
        if target.word == "next":
            if from_any:
                message = '"any" has no next sibling'
                raise site.at("to").failure("bad-transition", message, "list the sources by name")
            return [Ends((state,), self._next[state]) for state in states if state in self._next]
        ends = _ENDINGS.get(target.word)
        aim = target.states[0] if ends is None else mount.link
        rows = [Ends((state,), aim, ends) for state in states]
        return [*rows, Ends((mount.link,), aim, ends, from_any=True)] if from_any else rows

    def _end(self, name: str, site: Site, mount: Mount) -> _End:
        tree, is_source = mount.tree, site.path[0] == "from"
        is_group = name.endswith(GROUP_SUFFIX)
        if name == POP and not is_source:
            return _End((ROOT,))
        if (name in SPECIAL_TARGETS) if is_source else (name == ANY or is_group):
            message = f'"{name}" cannot be a {"source" if is_source else "target"}'
            raise site.failure("bad-transition", message, "name one state")
        if name == ANY and tree.is_machine:
            return _End(self._leaves_of(mount, ROOT), is_wildcard=True)
        if name in SPECIAL_TARGETS and tree.is_machine:
            tree.refuse_in_machine(f'"to: {name}"', site)
            raise AlreadyReportedError
        if name == ANY or name in SPECIAL_TARGETS:
            return _End(word=name)
        holder, own = self._state(name.removesuffix(GROUP_SUFFIX), site, mount)
        if is_group:
            inner = self._outline.nodes[holder.placed[own]].mounted
            leaves = self._leaves_of(inner, ROOT) if inner else self._leaves_of(holder, own)
            return _End(leaves, is_wildcard=True)
        if tree.is_machine and tree.index.children[own]:
            raise _not_a_leaf(name, own, site, tree)
        return _End((holder.placed[own],))

    def _leaves_of(self, mount: Mount, own: int) -> list[int]:
        if (mount, own) not in self._leaves:
            leaves = mount.tree.index.leaves(own)
            self._leaves[mount, own] = [mount.placed[leaf] for leaf in leaves]
        return self._leaves[mount, own]

    def _state(self, name: str, site: Site, mount: Mount) -> tuple[Mount, int]:
        holder, matches = self._find(name, mount)
        if not matches:
            raise self._unknown(name, site, mount.tree)
        return holder, holder.tree.only(name, matches, site)

    def _find(self, name: str, mount: Mount) -> tuple[Mount, tuple[int, ...]]:
        """A tree's own states come first. `Link.Inner` reaches into one that it mounts."""
        if matches := mount.tree.index.find(name):
            return mount, matches
        parts = name.split(".", 100)
        for cut in range(1, len(parts)):
            heads = mount.tree.index.find(".".join(parts[:cut]))
            if len(heads) == 1 and (inner := self._outline.nodes[mount.placed[heads[0]]].mounted):
                return self._find(".".join(parts[cut:]), inner)
        return mount, ()

    def _unknown(self, name: str, site: Site, tree: Tree) -> AlreadyReportedError:
        head, _, tail = name.rpartition(".")
        lost = tree.id in tree.origin.damaged_layers and (
            tree.origin.may_have_lost(tail) or not tree.layer.states
        )
        above = [tree.index.states[state] for state in tree.index.find(head)[:1]]
        if lost or (above and above[0].link and not self._is_mounted(above[0].link)):
            return site.consequence()
        for other in () if tree.is_subtree else self._layers:
            if other is not tree and other.index.find(name.removeprefix(f"{other.layer.name}.")):
                message = f'"{name}" is in {other.title}, and this transition is in {tree.title}'
                hint = "layers are independent: let one write a context field that the other reads"
                return site.failure("cross-layer", message, hint)
        hint = site.suggest(name, tree.index.paths if head else tree.short_names)
        if site.path[0] == "from" and name.lower() in ("*", "all"):
            hint = 'for every state, write "any"'
        if site.path[0] == "to" and name.lower().strip("$_") in _GOING_BACK:
            hint = 'to go back, write "pop: true" in place of "to", and "push: true" on the way in'
        return site.failure("unknown-state", f'no state "{name}" in {tree.title}', hint)

    def _is_mounted(self, link: str) -> bool:
        mounts = self._outline.mounts[:-1]
        return any(self._outline.nodes[mount.link].state.link == link for mount in mounts)


def _not_a_leaf(name: str, own: int, site: Site, tree: Tree) -> AlreadyReportedError:
    hint = f'write "{name}.*" for every leaf in it'
    if site.path[0] == "to":
        while (child := tree.initial(own)) is not None:
            own = child
        hint = f'aim at a leaf, such as "{tree.index.shortest(own)}"'
    message = f'"{name}" has states inside it, and a machine moves between leaves'
    return site.failure("not-a-leaf", message, hint)
