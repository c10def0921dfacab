"""Sets the keys of a part, refusing any value that the reader would."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from tickwise.asset import identity
from tickwise.asset.chart_links import scope_of, set_starts, start_link
from tickwise.asset.draft import Draft
from tickwise.asset.ends import connect
from tickwise.asset.errors import EditError
from tickwise.asset.names import field_name_problem
from tickwise.asset.parts import FORMATS, Link, Names, Part
from tickwise.asset.reader import problems_of_key
from tickwise.asset.structure import rename
from tickwise.asset.tree import Map, Seq, assign, clone, from_python, listed, to_python
from tickwise.asset.writer import write_tree
from tickwise.data.errors import suggestion

KeyRef: TypeAlias = str | Sequence[str | int]

# The keys that hold other parts, and the edit that changes each.
STRUCTURE = {
    "layers": "add_layer",
    "subtrees": "add_subtree",
    "states": "add_state",
    "transitions": "add_transition",
    "layout": "place",
}
DECLARATIONS = ("intents", "context", "parameters")
# Written with a line to each entry.
_BLOCKS = (*DECLARATIONS, "events", "always")
# Left out when empty. An empty list of `rules` is not the same as none: it never fires.
_COLLECTIONS = (
    *_BLOCKS, "signals", "config", "tasks", "evaluators", "on", "do", "on_enter", "on_update",
    "on_exit", "on_pause", "on_resume", "tags", "on_initial", "defer",
)  # fmt: skip


def steps_of(key: KeyRef) -> list[str]:
    steps = key.split(".") if isinstance(key, str) else [str(step) for step in key]
    if not steps or not all(steps):
        raise EditError(f"{key!r} is not a key")
    return steps


def get_key(part: Part, key: KeyRef | None) -> Any:
    if key is None:
        return {str(k): to_python(value) for k, value in part.data.items() if k not in STRUCTURE}
    value: Any = part.data
    for step in steps_of(key):
        if step.isdecimal() and not (isinstance(value, Map) and step in value):
            items = listed(value)
            value = items[int(step)] if int(step) < len(items) else None
        else:
            value = value.get(step) if isinstance(value, Map) else None
    return to_python(value)


def set_key(draft: Draft, part: Part, key: KeyRef, value: Any) -> None:
    head, *rest = steps_of(key)
    if head in STRUCTURE and head in FORMATS[part.kind].keys:
        raise EditError(f'"{head}" cannot be set whole: use {STRUCTURE[head]}, and the like')
    if head == "name" and not rest:
        rename(draft, part, value)
    elif head == "pop" and part.kind == "transition" and not rest:
        _set_pop(part, value)
    elif head in ("from", "to") and part.kind == "transition":
        connect(draft, part, head, _changed_ends(part, head, rest, value))
    elif head == "initial" and part.kind not in ("graph", "transition") and not rest:
        _set_initial(part, value)
    else:
        _check_settable(part, head, value)
        _set_data(part, head, rest, value)
        if head in ("parallel", "history") and part.is_chart:
            _forget_initial(part, head)


def _forget_initial(state: Part, key: str) -> None:
    """A parallel state has no initial child, and a history is initial only where that is said."""
    if key == "parallel" and state.is_parallel:
        _set_initial(state, None)
    elif key == "history" and state.parent:
        if "initial" not in state.parent.data:
            state.parent.initial = None
        if not state.is_history and not state.children:
            _set_initial(state, None)


def _set_pop(part: Part, value: Any) -> None:
    """A pop has no target, so it stops being one only by getting a target."""
    if not value and not part.target.text and not part.target.state:
        raise EditError('a transition that does not pop needs "to": set that instead')
    _set_data(part, "pop", [], value)
    if value:
        part.targets = []


def _changed_ends(part: Part, head: str, rest: list[str], value: Any) -> Any:
    if not rest:
        return value
    return to_python(_changed(from_python(get_key(part, head)), rest, from_python(value)))


def _check_settable(part: Part, head: str, value: Any) -> None:
    known = FORMATS[part.kind].keys
    if head not in known and not (value is None and head in part.data):
        raise EditError(f'a {part.kind} has no key "{head}": {suggestion(head, known)}')
    if head == "tickwise":
        raise EditError("the version of the format cannot be changed")
    if head == "id" and part.id and value != get_key(part, "id"):
        raise EditError(
            f"the id of {part} cannot change, since saves hold it: duplicate it instead"
        )
    if head == "id" and value is not None and (problem := identity.id_problem(value)):
        raise EditError(problem)


def _set_initial(part: Part, value: Any) -> None:
    if value is None:
        part.data.pop("initial", None)
        part.initial, part.starts = None, []
        return
    if part.is_chart:
        _set_chart_initial(part, value)
        return
    for child in part.children:
        path = f"{part.layer.name}/{child.path}"
        if value in (child.id, path) or f".{child.path}".endswith(f".{value}"):
            part.initial = child
            return
    hint = suggestion(str(value), [child.name for child in part.children])
    raise EditError(f'no state "{value}" directly inside {part}: {hint}')


def _set_chart_initial(part: Part, value: Any) -> None:
    if part.is_parallel:
        raise EditError(f"{part} is parallel, so it begins in all of its children")
    names, inside = Names(part.layer), [*scope_of(part).below()]

    def link(ref: str) -> Link:
        for state in inside:
            if ref in (state.id, f"{part.layer.name}/{state.path}"):
                return Link(str(state.name), "state", state)
        if (found := start_link(part, ref, names)).state:
            return found
        if fitting := [each.path for each in inside if f".{each.path}".endswith(f".{ref}")]:
            raise EditError(f'"{ref}" is ambiguous in {part}: write {" or ".join(fitting[:8])}')
        hint = suggestion(ref, [state.name for state in inside])
        raise EditError(f'no state "{ref}" inside {scope_of(part)}: {hint}')

    starts = [link(str(ref)) for ref in (value if isinstance(value, list | tuple) else [value])]
    if not starts:
        _set_initial(part, None)
        return
    if part.starts and len(starts) == 1:
        part.data.pop("initial", None)
    set_starts(part, starts)


def _set_data(part: Part, head: str, rest: list[str], value: Any) -> None:
    old = part.data.get(head)
    names = set(map(str, old or ())) if head in DECLARATIONS else set(map(str, listed(old)))
    was_empty = not old
    new = _changed(old, rest, from_python(value))
    if new is None or (new in ({}, []) and head in _COLLECTIONS):
        part.data.pop(head, None)
        return
    problems = problems_of_key(
        FORMATS[part.kind], write_tree(Map({head: clone(new, origins=False)}))
    )
    if problems:
        raise EditError(": ".join(filter(None, (problems[0].message, problems[0].hint))))
    if head in (*DECLARATIONS, "signals"):
        for name in new if head in DECLARATIONS else listed(new):
            if name not in names and (problem := field_name_problem(str(name))):
                raise EditError(f'"{name}" cannot be declared: {problem}')
    if was_empty and head in _BLOCKS and isinstance(new, Map | Seq):
        new.block = True
    part.put(head, new)


def _changed(old: Any, steps: list[str], value: Any) -> Any:
    """`old` with `value` put at `steps`, or with what is there removed if `value` is None."""
    if not steps:
        return None if value is None else assign(old, value)
    step, *rest = steps
    if step.isdecimal() and not (isinstance(old, Map) and step in old):
        items = old if isinstance(old, Seq) else Seq(listed(old))
        at = int(step)
        if at > len(items):
            raise EditError(f"there is no item {at} in a list of {len(items)}")
        item = items[at] if at < len(items) else None
        if isinstance(item, str) and rest[:1] in (["config"], ["background"], ["logic"]):
            item = Map(logic=item)
        item = _changed(item, rest, value)
        items[at : at + 1] = [] if item is None else [item]
        return items
    if old is not None and not isinstance(old, Map):
        raise EditError(f'there is no key "{step}" in {to_python(old)!r}: set the whole value')
    mapping = Map() if old is None else old
    inner = _changed(mapping.get(step), rest, value)
    if inner is None or (value is None and inner == {}):
        mapping.pop(step, None)
    else:
        mapping[step] = inner
    return mapping
