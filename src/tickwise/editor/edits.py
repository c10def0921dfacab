"""The edits that the page may ask for, as `Edit` in `protocol.ts` lists them.

Each is a few calls to the document, which holds every rule. It gives the ids of what it made.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from tickwise.asset import Document, InitialStateError, LayerInfo, StateInfo
from tickwise.asset.names import GROUP_SUFFIX
from tickwise.editor.channel import RefusalError, call
from tickwise.editor.values import from_text

Ref = str | None

# How far a pasted state lies from the one that was copied.
_PASTE_OFFSET = (36, 36)
# These say nothing new in an expression or a value, so nothing shows their errors beforehand.
_STRUCTURAL = (
    "add_state", "add_transition", "reconnect", "rename", "reorder", "move", "group", "delete",
    "duplicate", "paste", "rename_field", "undeclare", "add_pop", "add_stay",
)  # fmt: skip


def is_structural(edits: Sequence[Sequence[Any]]) -> bool:
    return any(isinstance(edit, list) and edit and edit[0] in _STRUCTURAL for edit in edits)


def apply(document: Document, edits: Sequence[Sequence[Any]]) -> list[str]:
    """Makes all of `edits` as one undo step, or none of them."""
    made: list[str] = []
    with document.step():
        for edit in edits:
            match edit:
                case [str(name), *args] if name in _EDITS:
                    result = call(_EDITS[name], name, document, *args) or ()
                    made += [result] if isinstance(result, str) else result
                case _:
                    raise RefusalError("the editor has no such edit")
    return made


def _set_yaml(document: Document, ref: Ref, key: str, text: str) -> None:
    document.set(ref, key, from_text(text))


def _set_config(document: Document, ref: Ref, holder: str, name: str, text: str) -> None:
    """A dotted name is nested, unless the file already has it as one key."""
    config = f"{holder}config".split(".")
    steps = [name] if name in (document.get(ref, config) or ()) else name.split(".")
    document.set(ref, [*config, *steps], from_text(text))


def _items(document: Document, ref: Ref, key: str) -> list[Any]:
    value = document.get(ref, key)
    return value if isinstance(value, list) else [] if value is None else [value]


def _append(document: Document, ref: Ref, key: str, value: Any) -> None:
    document.set(ref, (key, len(_items(document, ref, key))), value)


def _set_item(document: Document, ref: Ref, key: str, index: int, value: Any) -> None:
    """A list stays one, with its comments, and a lone item stays bare. None removes the item."""
    is_bare = index == 0 and not isinstance(document.get(ref, key), list)
    document.set(ref, key if is_bare else (key, index), value)


def _remove(document: Document, ref: Ref, key: str, index: int) -> None:
    """The last item takes its key along, since `rules: []` would stop a transition for good."""
    document.set(ref, key if len(_items(document, ref, key)) == 1 else (key, index), None)


def _shift(document: Document, ref: Ref, key: str, index: int, to: int) -> None:
    items = _items(document, ref, key)
    items[to:to] = [items.pop(index)]
    document.set(ref, key, items)


def _add_layer(document: Document, name: str, kind: str) -> str:
    if kind == "subtree":
        return document.add_subtree(name)
    return document.add_layer(name, kind=None if kind == "machine" else kind)


def _add_state(
    document: Document, parent: str, name: str, position: list[float] | None, source: Ref
) -> list[str]:
    """With a `source`, a transition from there to the new state is added too."""
    state = document.add_state(parent, name, position=position)
    if source is None:
        return [state]
    layer = next(layer for layer, each in _states(document) if each.id == state)
    return [state, _add_transition(document, layer.id, source, state)]


def _add_node(
    document: Document, parent: str, index: int | None, name: str, select: str | None
) -> str:
    """A state of a tree, at `index` among its siblings."""
    keys: dict[str, Any] = {"select": select} if select else {}
    return document.add_state(parent, name, index, **keys)


def _add_pop(document: Document, layer: str, source: str) -> str:
    return document.add_transition(layer, _source(document, source), pop=True)


def _add_stay(document: Document, layer: str, source: str) -> str:
    """With no trigger it would fire for ever, so it waits for an event to be named."""
    return document.add_transition(layer, source, on="event")


def _states(document: Document) -> Iterator[tuple[LayerInfo, StateInfo]]:
    layers = (*document.layers, *document.subtrees)
    return ((layer, state) for layer in layers for state in layer.states)


def _source(document: Document, ref: str) -> str:
    """In a machine, a line drawn from a group leaves each state in it."""
    for layer, state in _states(document):
        if state.id == ref and state.children and layer.kind == "machine":
            return state.path + GROUP_SUFFIX
    return ref


def _add_transition(document: Document, layer: str, source: str, target: str) -> str:
    return document.add_transition(layer, _source(document, source), target)


def _reconnect(document: Document, transition: str, end: str, state: str) -> None:
    document.set(transition, end, _source(document, state) if end == "from" else state)


def _group(
    document: Document,
    states: list[str],
    parent: str,
    index: int,
    name: str,
    position: list[float] | None,
    inside: dict[str, list[float]],
) -> str:
    """If one of the states was initial, the graph still starts there."""
    initials = {layer.id: layer.initial for layer in (*document.layers, *document.subtrees)}
    initials |= {state.id: state.initial for _, state in _states(document)}
    initial = initials.get(parent)
    # Regions stay regions.
    keys = {"parallel": True} if document.get(parent, "parallel") else {}
    group = document.add_state(parent, name, index, position, **keys)
    for state in states:
        document.move(state, group, successor=group if state == initial else None)
    if initial in states[1:]:
        document.set(group, "initial", initial)
    _place(document, {**inside})
    return group


def _delete(document: Document, refs: list[str], successors: list[str], allow_draft: bool) -> None:
    try:
        document.delete(*refs, successors=successors, allow_draft=allow_draft)
    except InitialStateError as error:
        raise RefusalError(str(error), state=error.state, candidates=error.candidates) from error


def _declare(document: Document, section: str, name: str, layer: Ref) -> None:
    if name in _declared(document, section, layer):
        raise RefusalError(f'"{name}" is already declared in {section}')
    document.declare(section, name, None if section == "signals" else 0.0, layer)


def _declared(document: Document, section: str, layer: Ref) -> Any:
    return (
        _items(document, layer, section)
        if section == "signals"
        else document.get(layer, section) or {}
    )


def _set_declared(
    document: Document, section: str, name: str, key: str, text: str, layer: Ref
) -> None:
    old = _declared(document, section, layer).get(name)
    spec = (old if isinstance(old, dict) else {"default": old}) | {key: from_text(text)}
    is_packed = spec.get("up_to") or spec.get("type") in ("str", "Vec2", "Vec3")
    if key != "default" and is_packed and spec.get("default") == 0:
        # A new field's default, which no such type could have.
        del spec["default"]
    document.declare(section, name, layer=layer, **spec)


def _preset(document: Document, name: str) -> None:
    document.set_text(Document.preset(name, document.name).text)


def _place(document: Document, positions: dict[str, list[float] | None]) -> None:
    if positions:
        document.place(positions)


_EDITS: Mapping[str, Callable[..., str | Sequence[str] | None]] = MappingProxyType(
    {
        "set": Document.set,
        "set_yaml": _set_yaml,
        "set_config": _set_config,
        "set_item": _set_item,
        "append": _append,
        "remove": _remove,
        "shift": _shift,
        "add_layer": _add_layer,
        "add_state": _add_state,
        "add_node": _add_node,
        "add_pop": _add_pop,
        "add_stay": _add_stay,
        "add_transition": _add_transition,
        "reconnect": _reconnect,
        "rename": Document.rename,
        "reorder": Document.reorder,
        "move": Document.move,
        "group": _group,
        "delete": _delete,
        "duplicate": lambda document, refs: document.duplicate(*refs),
        "paste": lambda document, text, parent: document.paste(text, parent, _PASTE_OFFSET),
        "place": _place,
        "declare": _declare,
        "set_declared": _set_declared,
        "rename_field": Document.rename_field,
        "undeclare": Document.undeclare,
        "preset": _preset,
    }
)
