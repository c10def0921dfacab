"""The edits to a controller's layers, states and transitions. Each gives the ids that it made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tickwise.animation.names import unused_name
from tickwise.animation.reading.machines import RESERVED
from tickwise.asset import EditError
from tickwise.asset.source import Source
from tickwise.asset.tree import Map, Plain, assign, clone, from_python, renamed_key, to_python
from tickwise.asset.writer import write_tree
from tickwise.data.diagnostics import CompileError
from tickwise.editor.channel import RefusalError
from tickwise.editor.controllers.document import ControllerDocument
from tickwise.editor.controllers.parts import Link, Part, Parts

Point = Sequence[float]

# How far a copy lies from its original.
_COPY_OFFSET = 36


def add_layer(parts: Parts, name: str, kind: str = "") -> str:
    layer = Part("layer", name, Map())
    layer.data.block = True
    _attach(layer, parts.top)
    return parts.adopt(layer)


def add_state(
    parts: Parts, parent: str, name: str, position: Point | None, source: str | None
) -> list[str]:
    """A state that gains its first child hands its motion down to it."""
    home, state = parts.find(parent, "layer", "state"), Part("state", name, Map())
    if home.kind == "state" and not home.children:
        state.data, home.data = home.data, state.data
    elif _clips(parts).get(name.lower()) is not None:
        state.data["clip"] = _clips(parts)[name.lower()]
    _attach(state, home)
    made = [parts.adopt(state)]
    place(parts, {state.id: position})
    if source is not None:
        made.append(add_transition(parts, home.layer.id, source, state.id))
    return made


def _clips(parts: Parts) -> dict[str, str]:
    return {name.lower(): str(name) for name in parts.top.data.get("clips") or ()}


def add_transition(parts: Parts, layer: str, source: str, target: str) -> str:
    """It leaves as its source ends, so that it is valid before it has a condition."""
    home = parts.find(layer, "layer")
    start, end = parts.state_or_word(home, source), parts.state_or_word(home, target)
    is_machine = start.part is not None and bool(start.part.children)
    data = Map() if is_machine else Map(exit_time=Plain("1"))
    home.transitions.append(Part("transition", "", data, home, sources=[start], target=end))
    return parts.adopt(home.transitions[-1])


def add_entry(parts: Parts, state: str) -> str:
    """An entry transition of the state's parent."""
    target = parts.find(state, "state")
    home = _parent(target)
    home.entries.append(Part("transition", "", Map(), home, target=Link(str(target.name), target)))
    return parts.adopt(home.entries[-1])


def reconnect(parts: Parts, transition: str, end: str, states: str | list[str] | None) -> None:
    arrow = parts.find(transition, "transition")
    refs = [states] if isinstance(states, str) else states or []
    links = [parts.state_or_word(arrow.layer, ref) for ref in refs]
    if not links or (end != "from" and len(links) > 1):
        raise EditError("a transition needs a source and one target")
    if arrow.is_entry and (end == "from" or not _parent(arrow).holds(links[0].part)):
        raise EditError("an entry transition leads from its machine's entry to a state inside")
    if end == "from":
        arrow.sources = links
    else:
        arrow.target = links[0]


def set_initial(parts: Parts, machine: Part, ref: str | None) -> None:
    link = None if ref is None else parts.state_or_word(machine.layer, ref)
    if link and (link.part is machine or not machine.holds(link.part)):
        raise EditError(f'no state "{ref}" inside {machine.name}')
    machine.initial = link


def set_sync(parts: Parts, layer: Part, name: str | None) -> None:
    if name is not None and layer.children:
        raise EditError("a layer that has states of its own cannot follow another")
    leader = next((other for other in parts.layers if other.name == name), None)
    layer.leader, layer.motions = None if name is None else Link(name, leader), []
    if name is None:
        layer.data.pop("sync", None)
        layer.data.pop("motions", None)


def rename(parts: Parts, ref: str, name: str) -> None:
    part = parts.find(ref, "layer", "state")
    if name != part.name:
        _check_name(part.kind, name, _parent(part))
        part.name = renamed_key(part.name, name)


def reorder(parts: Parts, ref: str, index: int) -> None:
    """A transition's `index` counts all the arrows of its layer, as the page lists them."""
    part = parts.find(ref, "layer", "state", "transition")
    peers = _peers(part)
    if part.kind == "transition":
        index -= part.layer.arrows().index(peers[0])
    peers.remove(part)
    peers.insert(max(index, 0), part)


def move(parts: Parts, state: str, parent: str, index: int | None = None) -> None:
    part, home = parts.find(state, "state"), parts.find(parent, "layer", "state")
    if part.holds(home) or home.layer is not part.layer:
        raise EditError("a state can move only within its layer, and not into itself")
    _parent(part).children.remove(part)
    _attach(part, home, index)
    _drop_lost_starts(part.layer)


def group(
    parts: Parts,
    states: list[str],
    parent: str,
    index: int,
    name: str,
    position: Point | None,
    inside: Mapping[str, Point],
) -> str:
    """If one of the states was initial, the layer still starts there."""
    home, machine = parts.find(parent, "layer", "state"), Part("state", name, Map())
    members = [parts.find(state, "state") for state in states]
    _check_name("state", name, home, leaving=members)
    for member in members:
        _parent(member).children.remove(member)
        member.parent = machine
    machine.children, machine.data.block = members, True
    _attach(machine, home, index)
    if home.initial and home.initial.part in members:
        machine.initial, home.initial = home.initial, Link(name, machine)
    parts.adopt(machine)
    place(parts, {machine.id: position, **inside})
    return machine.id


def delete(parts: Parts, refs: list[str], successors: list[str], allow_draft: bool) -> None:
    """Transitions that are left with no source or no target go too."""
    doomed = [parts.find(ref, "layer", "state", "transition") for ref in refs]
    heirs = [parts.find(ref, "state") for ref in successors]
    for part in dict.fromkeys(doomed):
        _peers(part).remove(part)

    def is_gone(link: Link) -> bool:
        return any(part.holds(link.part) for part in doomed)

    for layer in parts.layers:
        layer.motions = [(link, motion) for link, motion in layer.motions if not is_gone(link)]
        for arrow in layer.arrows():
            sources = [link for link in arrow.sources if not is_gone(link)]
            if is_gone(arrow.target) or (arrow.sources and not sources):
                _peers(arrow).remove(arrow)
            arrow.sources = sources
        for machine in (layer, *layer.below()):
            if machine.initial and is_gone(machine.initial):
                machine.initial = _successor(machine, machine.initial, heirs)


def _successor(machine: Part, initial: Link, heirs: list[Part]) -> Link | None:
    heir = next((child for child in machine.children if child in heirs), None)
    if heir is None and len(machine.children) > 1 and initial.part:
        candidates = [child.id for child in machine.children]
        message = f"{initial.part.name} is an initial state: choose its successor"
        raise RefusalError(message, state=initial.part.id, candidates=candidates)
    return Link(str(heir.name), heir) if heir else None


def duplicate(parts: Parts, refs: list[str]) -> list[str]:
    chosen = [parts.find(ref, "layer", "state", "transition") for ref in refs]
    states = _outermost([part for part in chosen if part.kind == "state"])
    if states:
        return _copy_states(parts, states, None)
    made = []
    for part in chosen:
        copies: dict[Part, Part] = {}
        twin = _copy_tree(parts, part, _parent(part), copies)
        twin.name = part.name and unused_name(str(part.name), [each.name for each in _peers(part)])
        _peers(part).insert(_peers(part).index(part) + 1, twin)
        _relink(copies)
        made.append(twin.id)
    return made


def copy(parts: Parts, states: list[str]) -> str:
    """A controller that holds these states and the transitions among them."""
    board = Parts(Map(tickwise=Plain("1"), animator="Clipboard"), {})
    layer = board.find(add_layer(board, "copied"))
    _copy_states(board, _outermost([parts.find(ref, "state") for ref in states]), layer, 0)
    board.write_back()
    return write_tree(board.top.data)


def paste(parts: Parts, text: str, parent: str) -> list[str]:
    try:
        layers = ControllerDocument(Source(text)).parts().layers
    except CompileError as error:
        raise EditError("the text is not a copy of a controller's states") from error
    if not layers or not layers[0].children:
        raise EditError("the text holds no states")
    return _copy_states(parts, layers[0].children, parts.find(parent, "layer", "state"))


def place(parts: Parts, positions: Mapping[str, Point | None]) -> None:
    for ref, position in positions.items():
        state = parts.find(ref, "state")
        if position is None:
            state.position = None
        elif not parts.has_known_layout:
            raise EditError("the layout is of an unknown version: upgrade Tickwise, or remove it")
        elif len(position) != 2 or not all(map(_is_finite, position)):
            raise EditError(f"a position is two finite numbers, not {position!r}")
        else:
            state.position = assign(state.position, from_python(list(map(round, position))))


def position_of(state: Part) -> list[float] | None:
    """Its position, unless what is stored is not two numbers."""
    numbers = to_python(state.position)
    is_valid = isinstance(numbers, list) and len(numbers) > 1 and all(map(_is_finite, numbers))
    return numbers[:2] if is_valid else None


def _is_finite(number: Any) -> bool:
    return type(number) in (int, float) and abs(number) < 1e9


def _parent(part: Part) -> Part:
    assert part.parent is not None
    return part.parent


def _peers(part: Part) -> list[Part]:
    if part.kind != "transition":
        return _parent(part).children
    return _parent(part).entries if part.is_entry else _parent(part).transitions


def _outermost(states: list[Part]) -> list[Part]:
    return [state for state in states if not any(each.holds(state.parent) for each in states)]


def _check_name(kind: str, name: str, parent: Part, leaving: Iterable[Part] = ()) -> None:
    if not name or (kind == "state" and ("." in name or name in RESERVED)):
        rule = 'has no dot, and is not empty, "any" or "exit"' if name else "cannot be empty"
        raise EditError(f"the name of a {kind} {rule}")
    if any(child.name == name for child in parent.children if child not in leaving):
        raise EditError(f'there is already a {kind} "{name}" in {parent.name}')


def _attach(part: Part, home: Part, index: int | None = None) -> None:
    """A state's first child takes over its ways out, and what synced layers show in it."""
    _check_name(part.kind, part.name, home)
    if home.leader:
        raise EditError(f"{home.name} has the states of {home.leader.text}: add it there")
    if home.kind == "state" and not home.children:
        if home.data.keys() - {"states", "initial", "entry"}:
            raise EditError(
                f"{home.name} plays a motion, so it holds no states: group them instead"
            )
        home.data.block = True
        links = [link for arrow in home.layer.transitions for link in arrow.sources]
        links += [link for layer in _parent(home.layer).children for link, _ in layer.motions]
        for link in links:
            link.part = part if link.part is home else link.part
    part.parent = home
    home.children.insert(len(home.children) if index is None else index, part)


def _drop_lost_starts(layer: Part) -> None:
    """A machine cannot start in a state that has left it."""
    for machine in (layer, *layer.below()):
        if machine.initial and machine.initial.part and not machine.holds(machine.initial.part):
            machine.initial = None
        machine.entries = [
            entry
            for entry in machine.entries
            if entry.target.part is None or machine.holds(entry.target.part)
        ]


def _copy_states(
    parts: Parts, states: list[Part], home: Part | None, offset: int = _COPY_OFFSET
) -> list[str]:
    """Without a `home`, each copy goes beside its original."""
    if not states:
        raise EditError("select some states first")
    copies: dict[Part, Part] = {}
    arrows = list(states[0].layer.transitions)
    for state in states:
        parent = home or _parent(state)
        twin = _copy_tree(parts, state, parent, copies)
        twin.name = unused_name(str(state.name), [child.name for child in parent.children])
        _attach(twin, parent)
        if position := position_of(state):
            place(parts, {twin.id: [each + offset for each in position]})
    layer = copies[states[0]].layer
    for arrow in arrows:
        sources = [link for link in arrow.sources if link.part in copies]
        if sources and (arrow.target.part in copies or arrow.target.text == "exit"):
            layer.transitions.append(_copy_tree(parts, arrow, layer, copies))
            layer.transitions[-1].sources = sources
    _relink(copies)
    return [copies[state].id for state in states]


def _copy_tree(parts: Parts, part: Part, parent: Part, copies: dict[Part, Part]) -> Part:
    """Its links are still the original's, until `_relink`."""
    twin = copies[part] = replace(part, name=str(part.name), parent=parent)
    twin.data, twin.position = (clone(each, origins=False) for each in (part.data, part.position))
    twin.children, twin.entries, twin.transitions = (
        [_copy_tree(parts, inner, twin, copies) for inner in inners]
        for inners in (part.children, part.entries, part.transitions)
    )
    parts.adopt(twin)
    return twin


def _relink(copies: Mapping[Part, Part]) -> None:
    def moved(link: Link) -> Link:
        return Link(str(link.text), link.part and copies.get(link.part, link.part))

    for twin in copies.values():
        twin.sources, twin.target = list(map(moved, twin.sources)), moved(twin.target)
        twin.initial = twin.initial and moved(twin.initial)
        twin.motions = [(moved(link), clone(each, origins=False)) for link, each in twin.motions]
