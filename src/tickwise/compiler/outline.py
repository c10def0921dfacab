"""Lays out a layer's states with every link expanded in place."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from tickwise.asset import identity
from tickwise.asset.model import State
from tickwise.compiler.links import Linker
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.tables import ROOT
from tickwise.compiler.trees import Tree

MAX_STATE_DEPTH = 100
MAX_LINKED_ELEMENTS = 100_000


@dataclass(eq=False)
class Mount:
    """A tree at one place in a layer: the layer's own, or one under the link state `link`."""

    tree: Tree
    link: int = ROOT
    link_id: str = ""
    outer: "Mount | None" = None
    # The index in the layer of each of the tree's states.
    placed: list[int] = field(default_factory=list)

    def id_of(self, kind: identity.Kind, own_id: str) -> str:
        return identity.derive(kind, self.link_id, f"link {own_id}") if self.outer else own_id

    @property
    def enters_another_asset(self) -> bool:
        return self.outer is not None and self.outer.tree.origin is not self.tree.origin


@dataclass(slots=True)
class Node:
    """A state at its place in a layer."""

    state: State
    mount: Mount
    site: Site
    id: str
    path: str
    parent: int
    chain: tuple[int, ...]
    children: list[int]
    initial: int | None = None
    mounted: Mount | None = None


class Outline:
    """The states of one layer, in file order with parents before children."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.nodes: list[Node] = []
        self.tops: list[int] = []
        self.initial = 0
        # Each comes after those that are mounted inside it, so the layer's own is the last.
        self.mounts: list[Mount] = []

    @cached_property
    def pushes(self) -> bool:
        return any(each.push for mount in self.mounts for each in mount.tree.layer.transitions)

    def children_of(self, parent: int) -> list[int]:
        return self.tops if parent == ROOT else self.nodes[parent].children


class Expander:
    """Makes outlines, and bounds what their links add to one graph."""

    def __init__(self, linker: Linker) -> None:
        self.mounted: set[Tree] = set()
        self._linker = linker
        self._room = MAX_LINKED_ELEMENTS
        self._sizes: dict[Tree, int] = {}

    @property
    def is_full(self) -> bool:
        return self._room < 0

    def outline(self, tree: Tree) -> Outline | None:
        """None if the layer is past a limit."""
        outline = Outline(tree)
        try:
            outline.initial = self._place(Mount(tree), outline) or 0
        except AlreadyReportedError:
            return None
        return outline

    def _place(self, mount: Mount, outline: Outline) -> int | None:
        """Add the states of `mount`, and return the initial one."""
        tree, placed = mount.tree, mount.placed
        self.mounted.add(tree)
        for own, own_parent in enumerate(tree.index.parents):
            parent = mount.link if own_parent == ROOT else placed[own_parent]
            node = _add_node(outline, mount, own, parent)
            if node.state.link is not None and (inner := self._mount(node)):
                node.mounted = inner
                node.initial = self._place(inner, outline)
        for own, index in enumerate(placed):
            if (initial := tree.initial(own)) is not None:
                outline.nodes[index].initial = placed[initial]
        outline.mounts.append(mount)
        first = tree.initial(ROOT)
        return None if first is None else placed[first]

    def _mount(self, node: Node) -> Mount | None:
        inner = None
        if node.mount.tree.is_tree:
            with suppress(AlreadyReportedError):
                inner = self._resolve(node)
        if inner:
            self._spend(inner.tree, node.site.at("link"))
        return inner

    def _resolve(self, node: Node) -> Mount:
        state, site = node.state, node.site.at("link")
        tree = self._linker.find(str(state.link), site)
        if state.states or state.logic is not None:
            message = f'a state with a link has no "{"states" if state.states else "logic"}"'
            raise site.failure("bad-link", message, "move the link to a child of its own")
        names, outer = [tree.layer.name], node.mount
        while True:
            names.append(outer.tree.layer.name)
            if outer.tree is tree:
                message = "these links form a cycle: " + " -> ".join(reversed(names))
                raise site.failure("link-cycle", message, "use a transition to start again")
            if outer.outer is None:
                return Mount(tree, node.chain[-1], node.id, node.mount)
            outer = outer.outer

    def _spend(self, tree: Tree, site: Site) -> None:
        if self.is_full:
            raise site.consequence()
        if self._size(tree, 0) > self._room:
            self._room = -1
            message = f"links add more than {MAX_LINKED_ELEMENTS:,} states and transitions"
            raise site.failure("too-complex", message, "each link is a copy: use fewer of them")
        self._room -= tree.size

    def _size(self, tree: Tree, depth: int) -> int:
        """What mounting `tree` would add, so that too much is refused before any of it is made."""
        if tree not in self._sizes:
            self._sizes[tree] = size = tree.size
            for own, state in enumerate(tree.index.states):
                if state.link is not None and depth < MAX_STATE_DEPTH:
                    with suppress(AlreadyReportedError):
                        inner = self._linker.find(state.link, tree.state_site(own).at("link"))
                        size += self._size(inner, depth + 1)
            self._sizes[tree] = size
        return self._sizes[tree]


def _add_node(outline: Outline, mount: Mount, own: int, parent: int) -> Node:
    tree, index = mount.tree, len(outline.nodes)
    state, site = tree.index.states[own], tree.state_site(own)
    above = None if parent == ROOT else outline.nodes[parent]
    path = f"{above.path}.{state.name}" if above else state.name
    chain = (*above.chain, index) if above else (index,)
    if len(chain) > MAX_STATE_DEPTH:
        raise site.failure("too-complex", f"states are nested more than {MAX_STATE_DEPTH} deep")
    state_id = mount.id_of("state", tree.state_ids[own])
    node = Node(state, mount, site, state_id, path, parent, chain, [])
    outline.nodes.append(node)
    outline.children_of(parent).append(index)
    mount.placed.append(index)
    return node
