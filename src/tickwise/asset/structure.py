"""Edits to the shape of a graph: adding, renaming, moving and deleting its parts."""

from collections.abc import Collection

from tickwise.asset.chart_links import drop_completions
from tickwise.asset.draft import Draft
from tickwise.asset.ends import retarget_to_children, retarget_to_leaf
from tickwise.asset.errors import EditError, InitialStateError
from tickwise.asset.names import name_problem
from tickwise.asset.parts import Part, written_id
from tickwise.asset.tree import renamed_key


def attach(part: Part, parent: Part, index: int | None = None) -> None:
    """Puts a part that has no place into `parent`, last unless `index` says where."""
    part.parent = parent
    if part.kind != "transition":
        _check_name(part, part.name)
    first = part.kind == "state" and not parent.children
    _insert(part, index)
    if first:
        parent.data.pop("initial", None)
        parent.initial = None
        retarget_to_children(parent)


def _insert(part: Part, index: int | None) -> None:
    siblings = part.siblings
    places = [at for at, other in enumerate(siblings) if other.kind == part.kind]
    places.append(len(siblings))
    if index is not None and (type(index) is not int or not 0 <= index < len(places)):
        raise EditError(f"the index must be from 0 to {len(places) - 1}, not {index!r}")
    siblings.insert(places[-1 if index is None else index], part)
    parent = part.parent
    if parent and part.kind == "state" and part.is_tree and "initial" not in parent.data:
        # In a tree, order is priority: whatever comes first is meant to be tried first.
        parent.initial = None


def _check_name(part: Part, name: str) -> None:
    if problem := name_problem(name):
        raise EditError(f"{name!r} cannot name a {part.kind}: {problem}")
    for other in part.siblings:
        if other is not part and other.kind == part.kind and other.name == name:
            raise EditError(f'{part.parent} already has a {part.kind} "{name}"')


def rename(draft: Draft, part: Part, name: str) -> None:
    if part.kind == "transition":
        raise EditError("a transition has no name")
    if name == part.name:
        return
    if part.kind == "graph":
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise EditError(f"{name!r} cannot name a graph: give one line of text")
        part.put("name", name)
    else:
        _check_name(part, name)
    if part.kind == "subtree":
        for state in linking_to(draft, part):
            state.data["link"] = name
    if written_id(part) == name:
        # Back to the name that its id came from.
        del part.data["id"]
    part.name = renamed_key(part.name, name)


def linking_to(draft: Draft, subtree: Part) -> list[Part]:
    return [state for state in draft.graph.below() if state.data.get("link") == subtree.name]


def reorder(part: Part, index: int) -> None:
    part.siblings.remove(part)
    _insert(part, index)


def move(state: Part, parent: Part, index: int | None, successor: Part | None) -> None:
    old = state.parent
    assert old
    inside = {state, *state.below()}
    if parent in inside:
        raise EditError(f"{state} cannot move into itself")
    if parent is old:
        reorder(state, len(old.children) - 1 if index is None else index)
        return
    if successor and (successor is state or successor.parent is not old):
        raise EditError(f"{successor} is not a sibling of {state}")
    if parent.layer is not state.layer:
        _carry_transitions(state, inside, parent.layer)
    old.children.remove(state)
    if old.initial is state:
        old.data.pop("initial", None)
        old.initial = successor
    if not old.children:
        retarget_to_leaf(old)
    attach(state, parent, index)


def _carry_transitions(state: Part, inside: set[Part], layer: Part) -> None:
    if state.is_tree != layer.is_tree:
        raise EditError(f"{state} cannot move between a machine and a tree")
    for transition in list(state.layer.transitions):
        if not any(link.state in inside for link in transition.links):
            continue
        arrives = all(link.state in inside or link.kind == "word" for link in transition.targets)
        if not arrives or not all(link.state in inside for link in transition.sources):
            raise EditError(f"{transition} cannot follow {state} to another layer: delete it first")
        transition.siblings.remove(transition)
        attach(transition, layer)


def delete(draft: Draft, parts: list[Part], successors: list[Part], allow_draft: bool) -> None:
    deleted = {inner for part in parts for inner in (part, *part.below())}
    for part in parts:
        if part.kind == "graph":
            raise EditError("a graph cannot delete itself")
        users = linking_to(draft, part) if part.kind == "subtree" else []
        if user := next((state for state in users if state not in deleted), None):
            raise EditError(f"{user} links to {part}: change or delete that state first")
    for successor in successors:
        if successor in deleted:
            raise EditError(f"{successor} is being deleted, so it cannot be a successor")
    for parent in [part for part in draft.graph.below() if part not in deleted]:
        _drop_children(parent, deleted, successors, allow_draft)
    draft.graph.children = [layer for layer in draft.graph.children if layer not in deleted]
    for layer in draft.graph.children:
        layer.transitions = [each for each in layer.transitions if _outlives(each, deleted)]
        for state in layer.below():
            drop_completions(state, deleted)


def _outlives(transition: Part, deleted: Collection[Part]) -> bool:
    """Takes the deleted states from its ends, and says whether it still has both."""
    transition.sources = [link for link in transition.sources if not link.touches(deleted)]
    transition.targets = targets = [it for it in transition.targets if not it.touches(deleted)]
    has_no_trigger = drop_completions(transition, deleted)
    return bool(transition.sources and targets) and not (has_no_trigger or transition in deleted)


def _drop_children(
    parent: Part, deleted: Collection[Part], successors: list[Part], allow_draft: bool
) -> None:
    survivors = [child for child in parent.children if child not in deleted]
    heirs = [child for child in survivors if not child.is_history]
    if survivors and not heirs and len(survivors) < len(parent.children):
        raise EditError(f"{survivors[0]} would have nothing left to remember: delete it too")
    lost = parent.initial
    if lost and lost in deleted:
        parent.initial = next((state for state in successors if state in survivors), None)
        if parent.initial is None and (survivors or not allow_draft):
            way = (
                f"name its successor ({', '.join(child.name for child in heirs[:8])})"
                if survivors
                else "no other is left, so allow an invalid draft or delete the parent"
            )
            message = f"{lost} is the initial state of {parent}: {way}"
            raise InitialStateError(message, lost.id, parent.id, tuple(s.id for s in heirs))
        if not survivors:
            parent.put("initial", None)
    if parent.children and not survivors:
        retarget_to_leaf(parent)
    parent.children = survivors
