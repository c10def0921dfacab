"""Opens a tree as parts for one edit, and finds the part that a caller means."""

from collections.abc import Iterator

from tickwise.asset import identity
from tickwise.asset.chart_links import open_links
from tickwise.asset.errors import EditError
from tickwise.asset.layout import Layout
from tickwise.asset.mentions import Mentions
from tickwise.asset.names import ROOT
from tickwise.asset.parts import Names, Part, transition_model, written_id
from tickwise.asset.tree import Map, listed
from tickwise.data.errors import suggestion

SECTIONS: dict[identity.Kind, str] = {"subtree": "subtrees", "layer": "layers"}


class Draft:
    """`default_name` is the graph's name if the tree gives none."""

    def __init__(self, tree: Map, default_name: str) -> None:
        name = default_name if tree.get("name") is None else str(tree["name"])
        self.graph = Part("graph", name, tree, old_name=name)
        self.graph.id = identity.derive("graph", "", written_id(self.graph) or name)
        for kind, key in SECTIONS.items():
            self.graph.children += open_children(self.graph, kind, key)
        for layer in self.graph.children:
            self._open_layer(layer)
        self.layout = Layout(self.graph)
        self.mentions = Mentions(self.graph)

    def _open_layer(self, layer: Part) -> None:
        layer.id = identity.derive(layer.kind, self.graph.id, written_id(layer) or layer.name)
        names = Names(layer)
        states = identity.state_ids(layer.id, names.index)
        for part, state_id in zip(names.parts, states, strict=True):
            part.id = state_id
        for parent in (layer, *names.parts):
            parent.initial = initial_of(parent, names)
        for data in listed(layer.data.get("transitions")):
            part = Part("transition", "", data, layer)
            part.sources = [names.link(str(source)) for source in listed(data["from"])]
            part.targets = [names.link(str(to)) for to in listed(data.get("to")) if to]
            layer.transitions.append(part)
        for part in (layer, *names.parts, *layer.transitions) if layer.is_chart else ():
            open_links(part, names)
        models = [transition_model(part) for part in layer.transitions]
        ids = identity.transition_ids(layer.id, models, names.index, states)
        for part, transition_id in zip(layer.transitions, ids, strict=True):
            part.id = transition_id

    def parts(self) -> Iterator[Part]:
        yield self.graph
        for layer in self.graph.children:
            yield layer
            yield from layer.below()
            yield from layer.transitions

    def find(self, ref: str | None, *kinds: identity.Kind) -> Part:
        """The part with this id or name, which must be of one of `kinds` if any are given."""
        part = self.graph if ref is None else self._find(ref)
        if kinds and part.kind not in kinds:
            layers = [f'"{each.name}"' for each in self.graph.children if each.kind in kinds]
            hint = f": name one, such as {layers[0]}" if ref is None and layers else ""
            raise EditError(f"this needs a {' or a '.join(kinds)}, not {part}{hint}")
        return part

    def _find(self, ref: str) -> Part:
        if not isinstance(ref, str):
            raise EditError(f"{ref!r} is neither an id nor a name")
        if identity.is_literal(ref):
            part = next((part for part in self.parts() if part.id == ref.lower()), None)
            if part is None:
                raise EditError(f'nothing in graph "{self.graph.name}" has the id {ref}')
            return part
        name, slash, rest = ref.partition("/")
        layers = {layer.name: layer for layer in self.graph.children}
        if name in layers:
            return find_within(layers[name], rest) if slash else layers[name]
        if len(layers) == 1 and not slash:
            return find_within(self.graph.children[0], ref)
        hint = suggestion(name, layers) + ("" if slash else ' (write a state as "layer/State")')
        hint = hint if layers else "there are none, so call add_layer first"
        raise EditError(f'no layer "{name}" in graph "{self.graph.name}": {hint}')


def open_children(parent: Part, kind: identity.Kind, key: str) -> list[Part]:
    """Parts for the mapping under `key`, and for the states below them."""
    members = parent.data.get(key) or {}
    children = []
    for name, data in members.items():
        if data is None:
            data = members[name] = Map()
        child = Part(kind, name, data, parent, old_name=str(name))
        child.children = open_children(child, "state", "states")
        children.append(child)
    return children


def initial_of(parent: Part, names: Names) -> Part | None:
    """The child that the text of `parent` begins in."""
    if "initial" not in parent.data:
        children = () if parent.is_parallel else parent.children
        return next((child for child in children if not child.is_history), None)
    if parent.data["initial"] is None:
        return None
    number = names.index.child(names.numbers.get(parent, ROOT), str(parent.data["initial"]))
    return None if number is None else names.parts[number]


def find_within(layer: Part, name: str) -> Part:
    """A state by a tail of its path, or a transition as "From -> To"."""
    names = Names(layer)
    source, arrow, target = (text.strip() for text in name.partition("->"))
    if not arrow:
        return find_state(layer, names, name)

    def ends(*texts: str) -> list[object]:
        return [
            (link.kind, link.state or link.text, link.inner and link.inner.written)
            for link in map(names.link, texts)
        ]

    targets = [text.strip() for text in target.split(",")]
    matches = [
        part
        for part in layer.transitions
        if any(
            ends(link.written, *part.target_names) == ends(source, *targets)
            for link in part.sources
        )
    ]
    if not matches:
        raise EditError(f"no transition {name} in {layer}")
    if len(matches) > 1:
        raise EditError(f"{len(matches)} transitions in {layer} are {name}: give the id of one")
    return matches[0]


def find_state(layer: Part, names: Names, name: str) -> Part:
    matches = [names.parts[number] for number in names.index.find(name)]
    if not matches:
        known = map(names.index.shortest, range(len(names.parts)))
        raise EditError(f'no state "{name}" in {layer}: {suggestion(name, known)}')
    if len(matches) > 1:
        paths = " or ".join(part.path for part in matches[:8])
        raise EditError(f'"{name}" is ambiguous in {layer}: write {paths}')
    return matches[0]
