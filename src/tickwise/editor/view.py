"""An asset as the JSON that the page draws. `web/src/graph/types.ts` describes it."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from tickwise.asset import Declaration, Document, End, Layer, LayerInfo, Task, Transition
from tickwise.asset.names import ANY, POP, STAY, StateIndex
from tickwise.asset.steps import STEP_WORDS, implied_id, step_pairs
from tickwise.editor.values import config_texts, to_text

Json = dict[str, Any]

_STATE_KEYS = (
    "logic", "on_enter", "on_update", "on_exit", "require", "select", "score", "complete", "link",
    "enabled", "despawn", "description", "tags", "on_pause", "on_resume", "parallel", "history",
    "final", "defer", "on_initial",
)  # fmt: skip

_STAY: Json = {"text": STAY, "kind": "stay", "state": None}


def graph_view(document: Document) -> Json:
    """Works for a draft too. For a compiled graph, load a document from its text and file."""
    asset, comments = document.asset, document.comments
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
        "always": asset.always,
        "events": [_plain(route) for route in asset.events],
        "layers": [_layer(layer, info, comments) for layer, info in layers],
    }


def with_positions(graph: Json, positions: Mapping[str, tuple[int, int]]) -> Json:
    """A copy of a `graph_view` in which these states have moved."""

    def placed(state: Json) -> Json:
        position = positions.get(state["id"], state["position"])
        return state if position == state["position"] else state | {"position": position}

    layers = [layer | {"states": [*map(placed, layer["states"])]} for layer in graph["layers"]]
    return graph | {"layers": layers}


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


def _layer(layer: Layer, info: LayerInfo, comments: Mapping[str, str]) -> Json:
    index = StateIndex(layer)
    pairs = list(zip(index.states, info.states, strict=True))
    # The other ways to select a child pay no heed to which is initial.
    ordered = [place for state, place in pairs if state.select in (None, "first", "last")]
    written = {place.initial for place in ordered if not place.starts}
    written.add(None if info.starts else info.initial)
    starts = (number for number, place in enumerate(info.states) if place.id in written)
    initial = {index.start_for(number, info.kind == "machine") for number in starts}
    # A chart's state can be left by the transitions of any region, and says if it is final.
    dead_ends = set() if info.kind == "chart" else _dead_ends(layer, info)
    parallel = {place.id for state, place in pairs if state.parallel}
    states = [
        {
            "id": place.id,
            "name": place.name,
            "path": place.path,
            "comment": comments.get(place.id),
            "parent": place.parent,
            "children": place.children,
            "isInitial": number in initial,
            "isRegion": place.parent in parallel and state.history is None,
            "initials": state.initials,
            "isDeadEnd": place.id in dead_ends,
            "position": place.position and place.position[:2],
            "config": config_texts(state.config),
            "duration": _duration(state.duration),
            "cooldown": _duration(state.cooldown),
            "reselect": _duration(state.reselect),
            "repeat": _duration(state.repeat),
            "retry": _duration(state.retry),
            "tasks": _tasks(state.tasks),
            **{key: getattr(state, key) for key in _STATE_KEYS},
        }
        for number, (state, place) in enumerate(pairs)
    ]
    following = _next_siblings(info)
    transitions = [
        _transition(transition)
        | {
            "id": ends.id,
            "comment": comments.get(ends.id),
            "sources": [_end(source) for source in ends.sources],
            "target": _STAY
            if info.kind == "chart" and not ends.targets and not transition.pop
            else _target(ends.target, ends.sources, following),
            "other_targets": [_end(target) for target in ends.targets[1:]],
        }
        for transition, ends in zip(layer.transitions, info.transitions, strict=True)
    ]
    return {
        "id": info.id,
        "name": info.name,
        "comment": comments.get(info.id),
        "kind": info.kind,
        "isSubtree": info.subtree,
        "switch": layer.switch,
        "evaluators": _tasks(layer.evaluators),
        "on_update": layer.on_update,
        "parameters": _declarations(layer.parameters),
        "initials": layer.initials,
        "states": states,
        "transitions": transitions,
        "steps": _steps(layer, info) if info.kind == "tree" else _starts(layer, info),
    }


def _steps(layer: Layer, info: LayerInfo) -> list[Json]:
    """The arrows of sequences and fallbacks, under the ids that traces give them."""
    steps = []
    for select, *pair in step_pairs(StateIndex(layer)):
        source, target = (End(info.states[at].name, "state", info.states[at].id) for at in pair)
        step_id = implied_id(str(source.state), select)
        steps.append(_implied(step_id, STEP_WORDS[select], source, target))
    return steps


def _starts(layer: Layer, info: LayerInfo) -> list[Json]:
    """The arrows to a history's default, and to the initial states that a dot cannot mark."""
    holders = [(info.id, "initial", End(info.name, "word", None), info.starts)]
    for state, place in zip(StateIndex(layer).states, info.states, strict=True):
        word = "default" if state.history else "initial"
        holders.append((place.id, word, End(place.name, "state", place.id), place.starts))
    return [
        _implied(implied_id(holder, f"{word} {number}"), word, source, target)
        for holder, word, source, starts in holders
        for number, target in enumerate(starts)
    ]


def _implied(arrow_id: str, word: str, source: End, target: End) -> Json:
    plain = _transition(Transition([source.text], target.text, on=[word]))
    return plain | {
        "id": arrow_id,
        "sources": [_end(source)],
        "target": _end(target),
        "isStep": True,
    }


def _transition(transition: Transition) -> Json:
    window, rules = transition.window, transition.rules
    return _plain(transition) | {
        "rules": None if rules is None else [_plain(rule) for rule in rules],
        "after": _duration(transition.after),
        "delay": _duration(transition.delay),
        "held_for": _duration(transition.held_for),
        "buffer": _duration(transition.buffer),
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
    if target.kind == "word" and not target.text:
        return {"text": POP, "kind": "pop", "state": None}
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
        can_complete = state.tasks or state.link or state.duration is not None
        if info.kind == "tree" and (can_complete or state.reselect is not None):
            # The layer will select again.
            targets.add(None)
        if not place.children and targets <= {place.id}:
            dead.add(place.id)
    return dead
