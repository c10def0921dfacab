"""Writes a draft's parts back into its tree, so that every reference and id means what it did."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from tickwise.asset import identity
from tickwise.asset.chart_links import store_completions, store_starts
from tickwise.asset.draft import SECTIONS, Draft, initial_of
from tickwise.asset.errors import EditError
from tickwise.asset.names import GROUP_SUFFIX
from tickwise.asset.parts import FORMATS, Link, Names, Part, transition_model, written_id
from tickwise.asset.tree import Seq, listed, refill, section


def write_back(draft: Draft) -> None:
    graph = draft.graph
    ids = _Ids(draft.parts())
    ids.keep(graph, "")
    for kind, key in SECTIONS.items():
        _store(graph, key, [layer for layer in graph.children if layer.kind == kind])
    for layer in graph.children:
        names = Names(layer)
        ids.keep(layer, graph.id)
        for state in names.parts:
            ids.keep(state, state.parent.id if state.parent else "")
        for parent in (layer, *names.parts):
            _store(parent, "states", parent.children)
            _store_initial(parent, names)
        _store_transitions(layer, names)
        for part in (*names.parts, *layer.transitions):
            store_completions(part, names)
        models = [transition_model(part) for part in layer.transitions]
        states = [state.id for state in names.parts]
        derived = identity.transition_ids(layer.id, models, names.index, states)
        for part, natural in zip(layer.transitions, derived, strict=True):
            ids.keep(part, layer.id, natural)
    draft.layout.write_back()
    draft.mentions.write_back()


class _Ids:
    def __init__(self, parts: Iterable[Part]) -> None:
        self.taken = {part.id for part in parts}

    def keep(self, part: Part, parent: str, natural: str = "") -> None:
        """Writes an id down if the part would otherwise lose its own, or take another's."""
        natural = natural or identity.derive(part.kind, parent, written_id(part) or part.name)
        if not part.id:
            self._give(part, parent, natural)
        elif natural != part.id:
            by_name = part.old_name and identity.derive(part.kind, parent, part.old_name) == part.id
            part.put("id", part.old_name if by_name else part.id)

    def _give(self, part: Part, parent: str, natural: str) -> None:
        part.id = natural
        if natural in self.taken:
            if written := written_id(part):
                raise EditError(f'the id "{written}" is taken: choose another, or leave it out')
            for number in count(2):
                written = f"{part.name or natural[:8]} {number}"
                part.id = identity.derive(part.kind, parent, written)
                if part.id not in self.taken:
                    break
            part.put("id", written)
        self.taken.add(part.id)


def _store(parent: Part, key: str, children: list[Part]) -> None:
    if children:
        members = section(parent.data, key, FORMATS[parent.kind].keys)
        refill(members, [(child.name, child.data) for child in children])
    elif parent.data.get(key):
        del parent.data[key]


def _store_initial(parent: Part, names: Names) -> None:
    if parent.starts:
        store_starts(parent, names)
    if parent.starts or parent.is_parallel:
        return
    if parent.initial is not None and initial_of(parent, names) is not parent.initial:
        parent.put("initial", str(parent.initial.name))


def _store_transitions(layer: Part, names: Names) -> None:
    for part in layer.transitions:
        for link in part.links:
            _update_reference(link, names)
        _store_end(part, "from", [link.written for link in part.sources])
        if part.target.written:
            _store_end(part, "to", [link.written for link in part.targets])
        elif part.data.get("to"):
            del part.data["to"]
    old = layer.data.get("transitions")
    new = [part.data for part in layer.transitions]
    if [id(data) for data in listed(old)] == [id(data) for data in new]:
        return
    if not new:
        del layer.data["transitions"]
    elif isinstance(old, Seq) and old:
        old[:] = new
    else:
        fresh = Seq(new)
        fresh.block = True
        layer.put("transitions", fresh)


def _update_reference(link: Link, names: Names) -> None:
    if link.state is None:
        return
    if link.inner and link.inner.state:
        _update_reference(link.inner, Names(link.inner.state.layer))
    number = names.numbers[link.state]
    if names.index.resolve(link.text) != (link.kind, (number,)):
        # A reference that was written with its parents keeps as many of them.
        parts = names.index.paths[number].split(".")
        length = link.text.removesuffix(GROUP_SUFFIX).count(".") + 1
        name = ".".join(parts[-length:])
        if names.index.find(name) != (number,):
            name = names.index.shortest(number)
        link.text = name + (GROUP_SUFFIX if link.kind == "group" else "")


def _store_end(part: Part, key: str, texts: list[str]) -> None:
    old: Any = part.data.get(key)
    if listed(old) == texts:
        return
    if isinstance(old, Seq):
        old[:] = texts
    else:
        part.put(key, texts[0] if len(texts) == 1 else Seq(texts))
