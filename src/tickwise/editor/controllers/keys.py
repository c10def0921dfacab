"""The edits to a controller's values: keys, parameters, clips and blend trees."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from tickwise.animation.motions import BLEND_TYPES
from tickwise.animation.protocol import ParameterKind, fit
from tickwise.animation.reading.conditions import spell
from tickwise.animation.reading.motions import MOTION_KEYS
from tickwise.asset import EditError
from tickwise.asset.tree import (
    Map,
    Plain,
    Seq,
    assign,
    from_python,
    listed,
    put,
    rename_key,
    section,
    to_python,
)
from tickwise.editor.controllers import structure
from tickwise.editor.controllers.parts import KEY_ORDER, TOP_ORDER, Link, Part, Parts
from tickwise.editor.values import from_text

# One key, or the keys and list indices that lead to a value.
Key = str | Sequence[str | int]

KINDS = {str(kind): kind for kind in ParameterKind}
_HOLD_PARTS = ("tickwise", "layers", "layout", "states", "transitions", "entry")
# Mappings whose keys are the user's names. They go when their last entry does.
_TABLES = ("parameters", "clips", "markers", "mask")
_PARAMETER_KEYS = ("by", "weight_by", "speed_by", "time_by")
_NAME_IN_CONDITION = re.compile(r"`(?:[^`]|``)+`|(?<![\w.])[^\W\d]\w*")
# Where the children of a new 2D tree go: the centre, and then around it.
_SPOTS = ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1))


def set_key(parts: Parts, ref: str | None, key: Key, value: Any) -> None:
    """None removes the value."""
    part, steps = parts.find(ref), _steps(key)
    match steps:
        case ["from" | "to" as end] if part.kind == "transition":
            structure.reconnect(parts, part.id, end, value)
        case ["initial"] if part.kind != "controller":
            structure.set_initial(parts, part, value)
        case ["sync"] if part.kind == "layer":
            structure.set_sync(parts, part, value)
        case _:
            _change(*_holder(part, steps), from_python(value))


def set_yaml(parts: Parts, ref: str | None, key: Key, text: str) -> None:
    set_key(parts, ref, key, from_text(text))


def add_name(parts: Parts, ref: str | None, key: Key, name: str) -> None:
    """Adds a parameter, a clip or a marker to the mapping at `key`."""
    part, steps = parts.find(ref), _steps(key)
    firsts = {"parameters": 0.0, "clips": {"length": "1s"}, "markers": 0.5}
    if steps[-1] not in firsts:
        raise EditError("only parameters, clips and markers are added by name")
    _check_free(name, _get(*_holder(part, steps)))
    set_key(parts, ref, [*steps, name], firsts[str(steps[-1])])


def rename_name(parts: Parts, ref: str | None, key: Key, old: str, name: str) -> None:
    """Renames a parameter, a clip or a marker, and whatever in the controller uses it."""
    steps = _steps(key)
    table = _get(*_holder(parts.find(ref), steps))
    if not isinstance(table, Map) or old not in table:
        raise EditError(f'there is no "{old}" any more')
    _check_free(name, table)
    rename_key(table, old, name)
    if steps == ["clips"]:
        for keys in _all_keys(parts):
            _replace(keys, "clip", old, name)
    elif steps == ["parameters"]:
        _rename_parameter(parts, old, name)


def set_parameter(parts: Parts, name: str, kind: str, default: str) -> None:
    """It is written in the shortest form: its default, or the word `trigger`."""
    if kind not in KINDS:
        raise EditError(f'a parameter cannot be a "{kind}"')
    value: Any = kind
    if kind != "trigger":
        value = fit(name, KINDS[kind], from_text(default) if default else 0)
    set_key(parts, None, ["parameters", name], value)


def set_motion(parts: Parts, ref: str, key: Sequence[str | int], kind: str | None) -> None:
    """Makes the motion at `key` a "clip", a blend of this kind, or nothing. Its clips are kept."""
    motion = _motion(parts, ref, key)
    children = [child for child in listed(motion.get("children")) if isinstance(child, Map)]
    clip = motion.get("clip") or next((each["clip"] for each in children if "clip" in each), None)
    if kind in BLEND_TYPES:
        _set_blend(parts, motion, kind, children or ([Map(clip=clip)] if clip else []))
        return
    for name in MOTION_KEYS:
        motion.pop(name, None)
    if kind is None:
        # In a synced layer an empty motion says no more than none.
        part = parts.find(ref)
        part.motions = [pair for pair in part.motions if pair[1] is not motion or motion]
    else:
        clip = clip or next(iter(parts.top.data.get("clips") or ()), None)
        if clip is None:
            raise EditError("there is no clip yet: add one under Clips")
        put(motion, "clip", str(clip), KEY_ORDER)


def add_child(parts: Parts, ref: str, key: Sequence[str | int]) -> None:
    """It has a clip that the tree does not play yet, and a place that is free."""
    motion = _motion(parts, ref, key)
    children = [child for child in listed(motion.get("children")) if isinstance(child, Map)]
    played = [child.get("clip") for child in children]
    clips = sorted(map(str, parts.top.data.get("clips") or ()), key=played.__contains__)
    child = Map(clip=clips[0]) if clips else Map()
    _give_place(parts, str(motion.get("blend")), child, children)
    _set_children(motion, [*children, child])


def _set_blend(parts: Parts, motion: Map, kind: str, children: list[Map]) -> None:
    def axes(of: object) -> int:
        return {"": -1, "direct": 0, "1d": 1}.get(str(of or ""), 2)

    is_alike = axes(motion.get("blend")) == axes(kind)
    motion.pop("clip", None)
    put(motion, "blend", kind, KEY_ORDER)
    if is_alike:
        return
    inputs = _numbers(parts, axes(kind), [str(name) for name in listed(motion.pop("by", None))])
    motion.pop("normalize", None)
    if inputs:
        put(motion, "by", inputs[0] if kind == "1d" else Seq(inputs), KEY_ORDER)
    for number, child in enumerate(children):
        _give_place(parts, kind, child, children[:number])
    _set_children(motion, children)


def _set_children(motion: Map, children: list[Map]) -> None:
    if isinstance(motion.get("children"), Seq) and motion["children"]:
        motion["children"][:] = children
    elif children:
        put(motion, "children", Seq(children), KEY_ORDER)
        motion["children"].block = motion.block = True


def _give_place(parts: Parts, kind: str, child: Map, others: list[Map]) -> None:
    child.pop("weight" if kind != "direct" else "at", None)
    taken = [to_python(other.get("at")) for other in others]
    if kind == "direct":
        put(child, "weight", _numbers(parts, 1, [])[0], KEY_ORDER)
    elif kind == "1d":
        numbers = [at for at in taken if isinstance(at, int | float) and math.isfinite(at)]
        put(child, "at", from_python(max(numbers, default=-1) + 1), KEY_ORDER)
    else:
        spots = ([x * ring, y * ring] for ring in count(1) for x, y in _SPOTS)
        put(child, "at", from_python(next(at for at in spots if at not in taken)), KEY_ORDER)


def _numbers(parts: Parts, wanted: int, preferred: list[str]) -> list[str]:
    """Parameters that can steer a tree. If there are too few, more are declared."""
    declared = parts.top.data.get("parameters") or {}
    numeric = [str(name) for name, spec in declared.items() if kind_of(spec) in ("float", "int")]
    names = list(dict.fromkeys([*preferred, *numeric]))
    spare = (name for n in count(1) if (name := f"blend_{n}") not in declared)
    while len(names) < wanted:
        names.append(next(spare))
        set_key(parts, None, ["parameters", names[-1]], 0.0)
    return names[:wanted]


def kind_of(spec: Any) -> str:
    """The type of a parameter, from any of the ways to write one."""
    if isinstance(spec, Map):
        return str(spec.get("type") or kind_of(spec.get("default")))
    if isinstance(spec, str) and spec in KINDS:
        return str(spec)
    return {bool: "bool", int: "int"}.get(type(to_python(spec)), "float")


def _steps(key: Key) -> list[str | int]:
    steps: list[str | int] = [key] if isinstance(key, str) else list(key)
    if not steps or steps[0] in _HOLD_PARTS:
        raise EditError(f"{key!r} cannot be set")
    return steps


def _holder(part: Part, steps: list[str | int]) -> tuple[Map, list[str | int]]:
    """A synced layer's motions are under "motions" and the id of the leader's state."""
    if steps[:1] != ["motions"]:
        return part.data, steps
    states = part.leader.part.below() if part.leader and part.leader.part else ()
    state = next((state for state in states if [state.id] == steps[1:2]), None)
    if state is None:
        raise EditError("the layer follows no such state")
    others = [pair for pair in part.motions if pair[0].part is not state]
    link, motion = next((pair for pair in part.motions if pair[0].part is state), (None, None))
    if link is None or motion is None:
        motion = Map()
        part.motions = [*others, (link or Link(str(state.name), state), motion)]
    return motion, steps[2:]


def _motion(parts: Parts, ref: str, key: Sequence[str | int]) -> Map:
    motion = _get(*_holder(parts.find(ref, "state", "layer"), list(key)))
    if not isinstance(motion, Map):
        raise EditError("that motion is no longer there")
    return motion


def _get(value: Any, steps: Sequence[str | int]) -> Any:
    for step in steps:
        if isinstance(step, int):
            value = next(iter(listed(value)[step:]), None)
        else:
            value = value.get(step) if isinstance(value, Map) else None
    return value


def _change(old: Any, steps: Sequence[str | int], value: Any, is_table: bool = False) -> Any:
    """`old` with `value` put at `steps`, or with what is there removed if `value` is None."""
    if not steps:
        return None if value is None else assign(old, value)
    step, *rest = steps
    if isinstance(step, int):
        items = old if isinstance(old, Seq) else Seq(listed(old))
        item = _change(_get(items, [step]), rest, value)
        items[step : step + 1] = [] if item is None else [item]
        return items or None
    mapping = old if isinstance(old, Map) else Map()
    holds_names = step in _TABLES and not is_table
    if step in ("parameters", "clips") and holds_names:
        section(mapping, step, TOP_ORDER)
    inner = _change(mapping.get(step), rest, value, holds_names)
    if inner is None or (holds_names and not inner):
        mapping.pop(step, None)
    else:
        put(mapping, step, inner, () if is_table else KEY_ORDER)
    return mapping


def _check_free(name: str, table: Any) -> None:
    if not name:
        raise EditError("a name cannot be empty")
    if isinstance(table, Map) and name in table:
        raise EditError(f'there is already a "{name}"')


def _all_keys(parts: Parts) -> Iterator[Map]:
    """The keys of every part, of every synced motion, and of every child of a blend tree."""
    waiting = [part.data for part in parts.all()]
    waiting += [motion for layer in parts.layers for _, motion in layer.motions]
    while waiting:
        if isinstance(keys := waiting.pop(), Map):
            yield keys
            waiting += listed(keys.get("children"))


def _replace(keys: Map, key: str, old: str, name: str) -> None:
    if isinstance(keys.get(key), Seq):
        keys[key][:] = [name if item == old else item for item in keys[key]]
    elif keys.get(key) == old:
        keys[key] = name


def _rename_parameter(parts: Parts, old: str, name: str) -> None:
    def respell(found: re.Match[str]) -> str:
        spellings = (spell(old), f"`{old}`")
        return spell(name) if found[0] in spellings else found[0]

    for keys in _all_keys(parts):
        for key in _PARAMETER_KEYS:
            _replace(keys, key, old, name)
        if not isinstance(keys.get("weight"), Plain):
            _replace(keys, "weight", old, name)
        for text in listed(keys.get("when"))[:]:
            if isinstance(text, str) and (new := _NAME_IN_CONDITION.sub(respell, text)) != text:
                _replace(keys, "when", text, new)
