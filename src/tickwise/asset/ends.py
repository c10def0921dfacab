"""Which states a transition may join, and what happens to its ends when they change shape."""

from typing import Any

from tickwise.asset import identity
from tickwise.asset.draft import Draft, find_state
from tickwise.asset.errors import EditError
from tickwise.asset.names import ANY, GROUP_SUFFIX, SPECIAL_TARGETS
from tickwise.asset.parts import Link, Names, Part


def connect(draft: Draft, transition: Part, key: str, value: Any) -> None:
    """Sets `from` or `to`, given names or ids."""
    if key == "to" and transition.is_chart and value in (None, [], ()):
        transition.targets = []
        transition.data.pop("internal", None)
        return
    may_be_list = key == "from" or transition.is_chart
    ends = value if may_be_list and isinstance(value, list | tuple) else [value]
    if not ends or not all(isinstance(end, str) for end in ends):
        raise EditError(f'a transition needs "{key}": give the name or the id of a state')
    names = Names(transition.layer)
    links = [_link(draft, names, end) for end in ends]
    for link in links:
        check_end(transition.layer, link, is_target=key == "to")
    if key == "from":
        transition.sources = links
    else:
        transition.targets = links
        transition.data.pop("pop", None)


def _link(draft: Draft, names: Names, end: str) -> Link:
    layer = names.layer
    if end == ANY or end in SPECIAL_TARGETS:
        return Link(end, "word")
    if (reaching := names.link(end)).inner:
        return reaching
    name = end.removesuffix(GROUP_SUFFIX)
    by_ref = identity.is_literal(name) or "/" in name
    state = draft.find(name, "state") if by_ref else find_state(layer, names, name)
    if state.layer is not layer:
        raise EditError(f"{state} is in {state.layer}: a transition cannot leave its layer")
    return Link("" if by_ref else end, "state" if name == end else "group", state)


def check_ends(layer: Part, transition: Part) -> None:
    """For a transition that comes from a layer of another kind."""
    has_one_target = transition.target.text or transition.target.state or transition.data.get("pop")
    if not layer.is_chart and (transition.other_targets or not has_one_target):
        raise EditError("only a chart's transition can have several targets, or none")
    for link in transition.links:
        check_end(layer, link, is_target=link not in transition.sources)


def check_end(layer: Part, link: Link, *, is_target: bool) -> None:
    state = link.state
    if link.kind == "word" and not link.text:
        return  # A pop has no target.
    if is_target and (link.kind == "group" or link.text == ANY):
        if layer.is_chart:
            raise EditError("a wildcard cannot be a target: name each state")
        raise EditError("a transition aims at one state, not at several")
    if link.kind == "word" and link.text != ANY and not (is_target and layer.is_tree):
        raise EditError(f'"{link.text}" can only be a target, and only in a tree layer')
    if state and link.kind == "group" and not state.children:
        raise EditError(f'{state} has no states inside it: leave out ".*"')
    if state and link.kind == "state" and state.children and not (layer.is_tree or layer.is_chart):
        way = "aim at a state inside it" if is_target else f'write "{state.name}.*" for all of them'
        raise EditError(f"{state} holds other states, and a machine joins only leaves: {way}")


def retarget_to_children(state: Part) -> None:
    """A machine's leaf has become a group, so its transitions pass to the states inside it."""
    if state.kind != "state" or state.is_tree or state.is_chart:
        return
    leaf = state
    while leaf.children:
        leaf = leaf.initial or leaf.children[0]
    for transition in state.layer.transitions:
        arrives = transition.target.state is state
        if arrives:
            transition.target.state = leaf
        for link in transition.sources:
            if link.state is state and arrives:
                # A group leaves out the target, which would silence a self-loop.
                link.kind, link.state = "state", leaf
            elif link.state is state:
                link.kind = "group"


def retarget_to_leaf(state: Part) -> None:
    """A group has become a leaf, so `Group.*` now means the state itself."""
    for transition in state.layer.transitions:
        for link in transition.sources:
            if link.state is state:
                link.kind = "state"
