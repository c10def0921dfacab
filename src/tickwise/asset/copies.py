"""Copies of parts, for duplicating and pasting. A copy has no id until it is written back."""

from collections import Counter
from dataclasses import replace
from itertools import count

from tickwise.asset.ends import check_ends
from tickwise.asset.errors import EditError
from tickwise.asset.layout import position_of
from tickwise.asset.names import MAX_NAME_LENGTH
from tickwise.asset.parts import Link, Part
from tickwise.asset.structure import attach
from tickwise.asset.tree import Map, clone, from_python

# How far a duplicate lies from its source, so that it does not hide it.
NUDGE = (32, 32)


def duplicate(parts: list[Part]) -> list[Part]:
    """Places a copy of each part after it."""
    copies: dict[Part, Part] = {}
    tops = outermost(parts)
    for part in tops:
        assert part.parent
        after = [other for other in part.siblings if other.kind == part.kind].index(part) + 1
        if part.kind in ("layer", "subtree"):
            _require_intact(part)
        copy = _copy(part, copies)
        if part.kind == "state":
            _offset(copy, NUDGE)
        _attach_uniquely(copy, part.parent, after)
        copy.transitions = [replace(_copy(t, copies), parent=copy) for t in part.transitions]
    states = {part: copy for part, copy in copies.items() if copy.layer is part.layer}
    for layer in dict.fromkeys(part.layer for part in tops if part.kind == "state"):
        _copy_transitions(layer, layer, states)
    _aim_chart_links(copies | states)
    return [copies[part] for part in tops]


def paste(states: list[Part], parent: Part, offset: tuple[float, float]) -> list[Part]:
    """Copies states, from any draft, into `parent`, with the transitions among them."""
    copies: dict[Part, Part] = {}
    tops = outermost(states)
    for state in tops:
        copy = _copy(state, copies)
        _offset(copy, offset)
        _attach_uniquely(copy, parent, None)
    for layer in dict.fromkeys(state.layer for state in tops):
        for transition in _copy_transitions(layer, parent.layer, copies):
            if (layer.is_tree, layer.is_chart) != (parent.is_tree, parent.is_chart):
                check_ends(parent.layer, transition)
    _aim_chart_links(copies)
    return [copies[state] for state in tops]


def outermost(parts: list[Part]) -> list[Part]:
    """`parts`, each once, without those that lie inside another."""
    inner = {below for part in parts for below in (*part.below(), *part.transitions)}
    return [part for part in dict.fromkeys(parts) if part not in inner]


def _copy(part: Part, copies: dict[Part, Part]) -> Part:
    """Records each copy in `copies`, and aims a transition at the copies that are there."""
    data = Map()
    data.block = part.data.block
    for key, value in part.data.items():
        if key not in ("id", "states", "transitions"):
            data[str(key)] = clone(value, origins=False)
    position = clone(part.position, origins=False)
    copy = copies[part] = Part(part.kind, str(part.name), data, position=position)
    for child in part.children:
        copy.children.append(_copy(child, copies))
        copy.children[-1].parent = copy
    copy.initial = copies[part.initial] if part.initial else None

    def relink(link: Link) -> Link:
        state = copies.get(link.state, link.state) if link.state else None
        return replace(link, state=state, inner=link.inner and Link(link.inner.written, "state"))

    copy.sources, copy.targets = [*map(relink, part.sources)], [*map(relink, part.targets)]
    return copy


def _aim_chart_links(copies: dict[Part, Part]) -> None:
    """Waits until all is copied, since a history or a `done.state.X` may name a later state."""

    def aimed(link: Link) -> Link:
        return replace(link, state=link.state and copies.get(link.state, link.state))

    for part, copy in copies.items():
        copy.starts = [*map(aimed, part.starts)]
        copy.completions = {trigger: aimed(link) for trigger, link in part.completions.items()}


def _copy_transitions(source: Part, layer: Part, copies: dict[Part, Part]) -> list[Part]:
    added = []
    for transition in list(source.transitions):
        leaving = [link for link in transition.sources if link.state in copies]
        arriving = [it for it in transition.targets if it.state in copies or it.kind == "word"]
        if leaving and arriving and transition not in copies:
            narrowed = replace(transition, sources=leaving)
            narrowed.targets = arriving
            copy = _copy(narrowed, copies)
            copy.parent = layer
            added.append(copy)
    layer.transitions += added
    return added


def _attach_uniquely(part: Part, parent: Part, index: int | None) -> None:
    taken = {other.name for other in parent.children if other.kind == part.kind}
    if part.name in taken:
        stem = part.name.rstrip("0123456789")[: MAX_NAME_LENGTH - 10]
        part.name = next(name for n in count(2) if (name := f"{stem}{n}") not in taken)
    attach(part, parent, index)


def _offset(state: Part, offset: tuple[float, float]) -> None:
    if position := position_of(state):
        x, y, *rest = position
        state.position = from_python([x + offset[0], y + offset[1], *rest])


def _require_intact(layer: Part) -> None:
    """A reference that leads nowhere cannot be pointed at a copy."""
    parts = [layer, *layer.below(), *layer.transitions]
    uses = Counter(part.id for part in parts)
    for part in parts:
        links = (*part.links, *part.starts)
        lost = [link.text for link in links if link.kind != "word" and not link.state]
        if lost:
            damage = f'{part} names no one state with "{lost[0]}"'
        elif "initial" in part.data and part.initial is None and not part.starts:
            damage = f"{part} has no initial state"
        elif uses[part.id] > 1:
            damage = f"{part} shares its id with another"
        else:
            continue
        raise EditError(f"{layer} cannot be duplicated until it is mended: {damage}")
