"""A layer or a subtree as its asset wrote it: numbered, identified, and checked for shape."""

from functools import cached_property

from tickwise.asset import identity
from tickwise.asset.model import Layer, Parent, State, Transition
from tickwise.asset.names import ROOT, StateIndex, name_hint, name_problem
from tickwise.compiler import values
from tickwise.compiler.problems import Site, SourceAsset
from tickwise.data.errors import nearest

_KINDS = ("machine", "tree", "chart")


class Tree:
    """Indexes here count the states that are written, before any link is expanded."""

    def __init__(self, layer: Layer, origin: SourceAsset, *, is_subtree: bool) -> None:
        self.layer = layer
        self.origin = origin
        self.is_subtree = is_subtree
        self.title = f"{'subtree' if is_subtree else 'layer'} {layer.name}"
        self.id = identity.layer_id(origin.graph_id, layer, subtree=is_subtree)
        self.site = Site(origin, layer, self.id)
        self.index = StateIndex(layer)
        self.state_ids = identity.state_ids(self.id, self.index)
        self.transition_ids = identity.transition_ids(
            self.id, layer.transitions, self.index, self.state_ids
        )
        self.size = len(self.state_ids) + len(self.transition_ids)
        kind = layer.kind if layer.kind in _KINDS else nearest(str(layer.kind), _KINDS)
        self.is_machine = kind == "machine" and not is_subtree
        self.is_chart = kind == "chart" and not is_subtree
        self.is_tree = not (self.is_machine or self.is_chart)

    @cached_property
    def short_names(self) -> list[str]:
        """The shortest name of each state, for hints."""
        return [self.index.shortest(state) for state in range(len(self.state_ids))]

    def state_site(self, state: int) -> Site:
        if state == ROOT:
            return self.site
        return Site(self.origin, self.index.states[state], self.id, self.state_ids[state])

    def transition_site(self, position: int) -> Site:
        transition = self.layer.transitions[position]
        return Site(self.origin, transition, self.id, None, self.transition_ids[position])

    def state(self, name: str, site: Site) -> int:
        """The one state of a chart that `name` fits."""
        if found := self.index.find(name):
            return self.only(name, found, site)
        head, _, tail = name.rpartition(".")
        if self.id in self.origin.damaged_layers and self.origin.may_have_lost(tail):
            raise site.consequence()
        hint = site.suggest(name, self.index.paths if head else self.short_names)
        raise site.failure("unknown-state", f'no state "{name}" in {self.title}', hint)

    def only(self, name: str, matches: tuple[int, ...], site: Site) -> int:
        """Refuses a name that fits several states."""
        if len(matches) == 1:
            return matches[0]
        paths = [self.index.paths[match] for match in matches[:4]]
        message = f'"{name}" fits {len(matches)} states in {self.title}'
        hint = "write " + " or ".join(paths) + (", ..." if len(matches) > len(paths) else "")
        raise site.failure("ambiguous-state", message, hint)

    def initial(self, parent: int) -> int | None:
        """The initial child of a state, or of ROOT. One that is disabled gives way to a sibling.

        A chart's are left to its own compiler.
        """
        written = None if self.is_chart else self._written_initial(parent)
        if written is None:
            return None
        child = self.index.start_for(written, self.is_machine)
        if child is None and parent == ROOT and self.is_machine:
            message = f"{self.title} has no enabled state to begin in"
            self.state_site(written).error("bad-initial", message, "enable one")
        return written if child is None else child

    def _written_initial(self, parent: int) -> int | None:
        """After an error it is the first."""
        holder: Parent = self.layer if parent == ROOT else self.index.states[parent]
        children = self.index.children_of(parent)
        if holder.initial is not None:
            child = self.index.child(parent, holder.initial)
            if child is not None:
                return child
            self._bad_initial(parent, holder.initial)
        elif holder.no_initial and children:
            hint = "name one of its states, or remove the key to start in the first"
            site = self.state_site(parent).key("initial")
            site.error("bad-initial", f"{self._title_of(parent)} has no initial state", hint)
        return children[0] if children else None

    def refuse_in_machine(self, what: str, site: Site) -> None:
        if self.id in self.origin.damaged:
            site.consequence()
        else:
            message = f"{what} is for tree layers, and {self.layer.name} is a machine"
            site.error("tree-only", message, 'give the layer "kind: tree", or remove it')

    def refuse_outside_chart(self, element: State | Transition, site: Site, *keys: str) -> None:
        for key in (key for key in keys if getattr(element, key) and not self.is_chart):
            if self.id in self.origin.damaged:
                site.consequence()
            else:
                message = f'"{key}" is for charts, and {self.title} is not one'
                site.key(key).error("chart-only", message, 'give it "kind: chart", or remove this')

    def check_shape(self, ids: dict[str, Site]) -> None:
        """Check its kind, names and ids. `ids` collects those of the whole asset."""
        layer = self.layer
        values.one_of(layer.kind, _KINDS, self.site.at("kind"))
        if self.is_subtree and "kind" in {path[0] for path in layer.marks if path}:
            values.one_of(layer.kind, ("tree",), self.site.at("kind"))
        if layer.parameters and not self.is_subtree:
            hint = "move them to the graph's parameters"
            self.site.error("bad-value", "only a subtree has parameters of its own", hint)
        if not layer.states and not self.site.is_damaged:
            self.site.error("empty", f"{self.title} has no states", 'add one under "states"')
        _check_name(layer.name, self.site)
        if _check_id(layer, self.id, self.site, ids):
            self._check_members(ids)
        for parent, state in self.index.repeated:
            message = f'the state "{state.name}" is inside itself, or in two places at once'
            self.state_site(parent).error("hierarchy-cycle", message, "give each place a copy")

    def _check_members(self, ids: dict[str, Site]) -> None:
        # Ids derive from those above them, so one clash would otherwise be reported many times.
        clashing: set[int] = set()
        paths: set[str] = set()
        for at, state in enumerate(self.index.states):
            site, path = self.state_site(at), self.index.paths[at]
            _check_name(state.name, site)
            if self.index.parents[at] in clashing:
                clashing.add(at)
            elif path in paths:
                site.error("duplicate-name", f'two states are called "{path}"', "rename one")
                clashing.add(at)
            elif not _check_id(state, self.state_ids[at], site, ids):
                clashing.add(at)
            paths.add(path)
        for at, transition in enumerate(self.layer.transitions):
            if transition.id is not None or not clashing:
                _check_id(transition, self.transition_ids[at], self.transition_site(at), ids)

    def _bad_initial(self, parent: int, name: str) -> None:
        site = self.state_site(parent).at("initial")
        if self.origin.may_have_lost(name) and site.is_damaged:
            return
        children = [self.index.states[child].name for child in self.index.children_of(parent)]
        hint = site.suggest(name, children) if children else "it has no states inside it"
        if len(deeper := self.index.find(name)) == 1 and deeper[0] in self.index.subtree(parent):
            hint = 'name a direct child, and give that child an "initial" of its own'
        site.error("bad-initial", f'"{name}" is not a child of {self._title_of(parent)}', hint)

    def _title_of(self, state: int) -> str:
        return self.title if state == ROOT else self.index.paths[state]


def trees_of(origin: SourceAsset) -> list[Tree]:
    """The layers of an asset and then its subtrees, with their shapes checked."""
    asset = origin.asset
    if asset.id is not None and (problem := identity.id_problem(asset.id)):
        origin.site().at("id").error("bad-id", problem)
    trees = [Tree(layer, origin, is_subtree=False) for layer in asset.layers]
    trees += [Tree(layer, origin, is_subtree=True) for layer in asset.subtrees]
    ids = {origin.graph_id: origin.site()}
    titles: set[str] = set()
    for tree in trees:
        if tree.title in titles:
            tree.site.error("duplicate-name", f"there is already a {tree.title}", "rename one")
        else:
            tree.check_shape(ids)
        titles.add(tree.title)
    return trees


def _check_name(name: str, site: Site) -> None:
    if problem := name_problem(name):
        site.error("bad-name", problem, name_hint(name))


def _check_id(
    element: Layer | State | Transition, derived: str, site: Site, ids: dict[str, Site]
) -> bool:
    """Report an id that is malformed or taken. Returns whether it is the first of its value."""
    if element.id is not None and (problem := identity.id_problem(element.id)):
        site.at("id").error("bad-id", problem)
    first = ids.setdefault(derived, site)
    if first is not site:
        message = f"this id is already taken{first.place()}"
        site.at("id").error("duplicate-id", message, 'give one of the two another "id"')
    return first is site
