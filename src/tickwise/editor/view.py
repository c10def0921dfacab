"""An asset as the JSON that the page draws. `web/src/graph/types.ts` describes it."""

from dataclasses import fields
from typing import Any

from tickwise.asset import Declaration, Document, End, Layer, LayerInfo, Task, Transition
from tickwise.asset.names import ANY, StateIndex
from tickwise.editor.values import config_texts, to_text

Json = dict[str, Any]

_STATE_KEYS = (
    "logic", "on_enter", "on_update", "on_exit", "require", "select", "score", "complete", "link",
)  # fmt: skip


def graph_view(document: Document) -> Json:
    """Works for a draft too. For a compiled graph, load a document from its text and file."""
    asset = document.asset
    layers = zip(
        (*asset.layers, *asset.subtrees), (*document.layers, *document.subtrees), strict=True
    )
    return {
        "id": document.id,
        "name": document.name,
        "intents": _declarations(asset.intents),
        "signals": [signal.name for signal in asset.signals],
        "context": _declarations(asset.context),
        "parameters": _declarations(asset.parameters),
        "events": [_plain(route) for route in asset.events],
        "layers": [_layer(layer, info) for layer, info in layers],
    }


def _plain(element: Any) -> Json:
    names = (field.name for field in fields(element))
    return {name: getattr(element, name) for name in names if name != "marks"}


def _declarations(declarations: list[Declaration]) -> list[Json]:
    return [_plain(each) | {"default": to_text(each.default)} for each in declarations]


def _tasks(tasks: list[Task]) -> list[Json]:
    return [_plain(task) | {"config": config_texts(task.config)} for task in tasks]


def _duration(value: str | float | None) -> str | float | None:
    """JSON has no infinity, and a browser no huge integers."""
    return to_text(value) if isinstance(value, int | float) and not abs(value) < 1e15 else value


def _layer(layer: Layer, info: LayerInfo) -> Json:
    pairs = list(zip(StateIndex(layer).states, info.states, strict=True))
    # The other ways to select a child pay no heed to which is initial.
    initial = {place.initial for state, place in pairs if state.select in (None, "first", "last")}
    initial.add(info.initial)
    dead_ends = _dead_ends(layer, info)
    states = [
        {
            "id": place.id,
            "name": place.name,
            "path": place.path,
            "parent": place.parent,
            "children": place.children,
            "isInitial": place.id in initial,
            "isDeadEnd": place.id in dead_ends,
            "position": place.position and place.position[:2],
            "config": config_texts(state.config),
            "duration": _duration(state.duration),
            "tasks": _tasks(state.tasks),
            **{key: getattr(state, key) for key in _STATE_KEYS},
        }
        for state, place in pairs
    ]
    following = _next_siblings(info)
    transitions = [
        _transition(transition)
        | {
            "id": ends.id,
            "sources": [_end(source) for source in ends.sources],
            "target": _target(ends.target, ends.sources, following),
        }
        for transition, ends in zip(layer.transitions, info.transitions, strict=True)
    ]
    return {
        "id": info.id,
        "name": info.name,
        "kind": info.kind,
        "isSubtree": info.subtree,
        "switch": layer.switch,
        "evaluators": _tasks(layer.evaluators),
        "parameters": _declarations(layer.parameters),
        "states": states,
        "transitions": transitions,
    }


def _transition(transition: Transition) -> Json:
    window, rules = transition.window, transition.rules
    return _plain(transition) | {
        "rules": None if rules is None else [_plain(rule) for rule in rules],
        "after": _duration(transition.after),
        "delay": _duration(transition.delay),
        "window": {clock: [*map(_duration, ends)] for clock, ends in (window or {}).items()}
        or None,
    }


def _end(end: End) -> Json:
    kind: str = end.kind if end.state else "unknown"
    if end.kind == "word":
        kind = end.text if end.text in (ANY, "next") else "result"
    return {"text": end.text, "kind": kind, "state": end.state}


def _target(target: End, sources: tuple[End, ...], following: dict[str | None, str]) -> Json:
    """`next` from a single state is drawn to the sibling that it means."""
    if target.text == "next" and len(sources) == 1:
        return _end(target) | {"state": following.get(sources[0].state)}
    return _end(target)


def _next_siblings(info: LayerInfo) -> dict[str | None, str]:
    following: dict[str | None, str] = {}
    latest: dict[str | None, str] = {}
    for state in info.states:
        if state.parent in latest:
            following[latest[state.parent]] = state.id
        latest[state.parent] = state.id
    return following


def _dead_ends(layer: Layer, info: LayerInfo) -> set[str]:
    """The leaves that, once entered, can never be left."""
    # The targets of the ways out of each state and all inside it. None is the whole layer.
    ways_out: dict[str | None, set[str | None]] = {}
    for transition, ends in zip(layer.transitions, info.transitions, strict=True):
        for source in ends.sources if transition.enabled else ():
            if source.state or source.text == ANY:
                ways_out.setdefault(source.state, set()).add(ends.target.state)
    inherited: dict[str | None, set[str | None]] = {None: ways_out.get(None, set())}
    dead = set()
    for state, place in zip(StateIndex(layer).states, info.states, strict=True):
        targets = inherited[place.id] = inherited[place.parent] | ways_out.get(place.id, set())
        if info.kind == "tree" and (state.tasks or state.link or state.duration is not None):
            # It can complete, and then the layer selects again.
            targets.add(None)
        if not place.children and targets <= {place.id}:
            dead.add(place.id)
    return dead
