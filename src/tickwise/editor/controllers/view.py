"""A controller as the JSON that the page draws, which `web/src/animator/protocol.ts` describes.

The canvas takes it for a graph with none of a graph's own keys, whose captions are given.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import PurePath
from typing import Any

from tickwise.asset import Document
from tickwise.asset.nodes import Mapping, Node, Sequence, parse
from tickwise.asset.source import Source
from tickwise.asset.tree import Map, Seq, listed
from tickwise.data.diagnostics import Diagnostic
from tickwise.editor.controllers.keys import kind_of
from tickwise.editor.controllers.parts import Address, Link, Part, Parts
from tickwise.editor.controllers.structure import position_of
from tickwise.editor.view import Json, graph_view

_HELD_APART = ("states", "transitions", "entry", "motions")
_BARE_GRAPH = "tickwise: 1\nlayers: {a: {states: {A: }, transitions: [{from: A, to: A}]}}\n"
# Hints that speak of the YAML, in terms of the forms.
_HINTS = {
    'add one under "layers"': "add one with the + after the tabs",
    'add "when", or "exit_time: 1" to leave at the end of the clip': (
        "give it a Condition, or an Exit time of 1 to leave at the end of the clip"
    ),
    'add "length: ..."': "fill in its Length",
    "remove it": "clear it",
}


@cache
def _bare() -> Json:
    return graph_view(Document.loads(_BARE_GRAPH))


def outline_view(parts: Parts) -> Json:
    layers = list(map(_layer, parts.layers))
    return _bare() | {"id": "controller", "name": parts.top.name, "layers": layers}


def values_view(parts: Parts) -> Json:
    """What the forms edit. Every value is text, as it is written."""
    top = parts.top.data
    keys = {
        part.id: {key: value for key, value in part.data.items() if key not in _HELD_APART}
        for part in parts.all()
    }
    for layer in parts.layers:
        keys[layer.id]["motions"] = {
            link.part.id: each for link, each in layer.motions if link.part
        }
    parameters = [
        {"name": name, "type": kind_of(spec), "default": _default(spec)}
        for name, spec in (top.get("parameters") or {}).items()
    ]
    clips = [{"name": name, "keys": clip or {}} for name, clip in (top.get("clips") or {}).items()]
    return {"keys": keys, "parameters": parameters, "clips": clips}


def _default(spec: Any) -> str:
    value = spec.get("default") if isinstance(spec, Map) else spec
    return "" if value is None or value == kind_of(spec) else str(value)


def _layer(layer: Part) -> Json:
    bare: Json = _bare()["layers"][0]
    return bare | {
        "id": layer.id,
        "name": layer.name,
        "kind": "animator",
        "initials": [layer.initial.part.path] if layer.initial and layer.initial.part else [],
        "states": [bare["states"][0] | _state(state) for state in layer.below()],
        "transitions": [bare["transitions"][0] | _transition(each) for each in layer.arrows()],
    }


def _state(state: Part) -> Json:
    assert state.parent is not None
    initial = state.parent.initial.part if state.parent.initial else state.parent.children[0]
    return {
        "id": state.id,
        "name": state.name,
        "path": state.path,
        "parent": state.parent.id if state.parent.kind == "state" else None,
        "children": [child.id for child in state.children],
        "isInitial": state.holds(initial),
        "initials": [state.initial.part.path] if state.initial and state.initial.part else [],
        "isDeadEnd": False,
        "position": position_of(state),
        "captions": [{"lead": lead, "rest": rest} for lead, rest in _captions(state.data) if rest],
    }


def _captions(keys: Map) -> Iterator[tuple[str, str]]:
    yield "clip", _text(keys.get("clip"))
    if "blend" in keys:
        kind = _text(keys["blend"]).replace("_", " ").replace("1d", "1D")
        yield f"{kind} blend", f"by {_text(keys['by'])}" if keys.get("by") else "by weights"
        children = (each for each in listed(keys.get("children")) if isinstance(each, Map))
        yield (
            "of",
            ", ".join(dict.fromkeys(_text(each.get("clip", "a blend")) for each in children)),
        )
    yield "speed", " \N{MULTIPLICATION SIGN} ".join(_given(keys, "speed", "speed_by"))
    yield "time", _text(keys.get("time_by"))
    yield "markers", _text(keys.get("markers"))


def _given(keys: Map, *names: str) -> list[str]:
    return [_text(keys[name]) for name in names if keys.get(name) is not None]


def _text(value: Any) -> str:
    return ", ".join(map(_text, value)) if isinstance(value, Map | Seq) else str(value or "")


def _transition(arrow: Part) -> Json:
    assert arrow.parent is not None
    keys = arrow.data
    entry = {"text": f"{arrow.parent.path} entry".strip(), "kind": "result", "state": None}
    when = " and ".join(map(_text, listed(keys.get("when"))))
    timing = [f"at {time}" for time in _given(keys, "exit_time")]
    timing += [f"fade {length}" for length in _given(keys, "fade")]
    return {
        "id": arrow.id,
        "sources": [entry] if arrow.is_entry else list(map(_end, arrow.sources)),
        "target": _end(arrow.target),
        "isEntry": arrow.is_entry,
        "enabled": keys.get("enabled") not in ("false", "False", "FALSE"),
        "caption": {"lead": when, "rest": " · ".join(timing) or ("" if when else "always")},
    }


def _end(link: Link) -> Json:
    words = {"any": "any", "exit": "result", "entry": "result"}
    kind = "state" if link.part else words.get(link.text, "unknown")
    return {"text": link.text, "kind": kind, "state": link.part and link.part.id}


def problem_views(diagnostics: Iterable[Diagnostic], parts: Parts, text: str) -> list[Json]:
    """Each is given to the part, and to the field of it, at whose text it points."""
    found = sorted(diagnostics, key=lambda each: each.severity)
    root = parse(Source(text)) if found else None
    # Of the values that start in one place, the outermost is kept.
    addresses = dict(reversed(list(_addresses(root, ()))))
    starts, owners = sorted(addresses), {part.address: part for part in parts.all()}
    views = []
    for problem in found:
        at = problem.location
        address = addresses[starts[max(bisect_right(starts, (at.line, at.column)) - 1, 0)]]
        holders = (address[:length] for length in range(len(address), 0, -1))
        part = next((owners[each] for each in holders if each in owners), parts.top)
        views.append(
            {
                "severity": problem.severity,
                "code": problem.code,
                "message": problem.message,
                "hint": _HINTS.get(problem.hint, problem.hint),
                "where": f"{PurePath(at.file).name}:{at.line}",
                "layer": part.layer.id or None,
                "subject": part.id or None,
                "field": ".".join(map(str, address[len(part.address) :])),
            }
        )
    return views


def _addresses(node: Node | None, address: Address) -> Iterator[tuple[tuple[int, int], Address]]:
    if node is not None:
        yield (node.mark.line, node.mark.column), address
    if isinstance(node, Mapping):
        for name, (key, value) in node.entries.items():
            yield from _addresses(key, (*address, name))
            yield from _addresses(value, (*address, name))
    elif isinstance(node, Sequence):
        for number, item in enumerate(node.items):
            yield from _addresses(item, (*address, number))
