"""Reads an asset into the model, reporting every fault of structure in one pass."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple, TypeAlias, TypeVar

from tickwise.asset import identity, lone_layer
from tickwise.asset.model import (
    KEY,
    SCHEMA_VERSION,
    Asset,
    Condition,
    Declaration,
    Duration,
    Element,
    EventRoute,
    KeyPath,
    Layer,
    Mark,
    Parent,
    Rule,
    Signal,
    State,
    Task,
    Transition,
)
from tickwise.asset.names import StateIndex
from tickwise.asset.nodes import Mapping, Node, Scalar, Sequence, is_null, parse, to_data
from tickwise.asset.shapes import Shapes, is_misspelt
from tickwise.asset.source import Source
from tickwise.data.diagnostics import Diagnostic
from tickwise.data.files import FilePath

Marks: TypeAlias = dict[KeyPath, Mark]
# Gives the value at a path, or None if it is wrong, and marks whatever is inside it.
Read: TypeAlias = Callable[["_Reader", Node, KeyPath, Marks], Any]
AnyElement = TypeVar("AnyElement", bound=Element)


def read_asset(text: str | bytes, file: str = "") -> tuple[Asset | None, list[Diagnostic]]:
    """As much of the asset as can be read, and what is wrong with the rest. Never raises."""
    return read_source(Source(text, file))


def read_file(path: FilePath) -> tuple[Asset | None, list[Diagnostic]]:
    """Like `read_asset`, for a file."""
    return read_source(Source.open(path))


def read_source(source: Source, all_missing: bool = False) -> tuple[Asset | None, list[Diagnostic]]:
    """A key that is misspelt is reported as unknown, and with `all_missing` as missing too."""
    root = parse(source)
    asset = None if root is None else _Reader(source, all_missing).asset(root)
    return asset, sorted(source.diagnostics, key=lambda d: (d.location.line, d.location.column))


def default_name(file: str) -> str:
    """The name of a graph that gives none."""
    return PurePath(file).stem or "Graph"


_IN_A_LAYER = 'a graph that has "layers" keeps this key inside one of them'
_STAYING = '; to run "do" and stay, put it in a layer of its own with "kind: chart"'


class Format(NamedTuple):
    """The keys of one kind of element, in their usual order, and how each is read."""

    what: str
    keys: dict[str, Read]
    required: tuple[str, ...] = ()


def problems_of_key(form: Format, text: str) -> list[Diagnostic]:
    """What is wrong with `text`, which holds some of the keys of one element."""
    source = Source(text)
    if (node := parse(source)) is not None:
        _Reader(source).fill(Element(), node, form._replace(required=()), node.mark)
    return source.diagnostics


class _Reader(Shapes):
    def __init__(self, source: Source, all_missing: bool = False) -> None:
        super().__init__(source)
        self._all_missing = all_missing
        # The diagnostics found inside each element, by the `id()` of the element.
        self.faults: dict[int, range] = {}
        # Whether the layer that is being read is a chart.
        self.in_chart = False

    def asset(self, root: Node) -> Asset | None:
        if not isinstance(root, Mapping):
            self.wrong(root, (), "a graph", f'a graph begins with "tickwise: {SCHEMA_VERSION}"')
            return None
        if not self._readable_version(root):
            return None
        file = self.source.file
        asset = Asset(default_name(file), file=file, text=self.source.text)
        if lone_layer.is_lone(root.entries, LONE_KEYS):
            nested = lone_layer.nested_nodes(root, LONE_KEYS)
            self.fill(asset, nested, _GRAPH_OF_ONE_LAYER, root.mark)
        else:
            self.fill(asset, root, GRAPH, root.mark)
        if self.source.diagnostics:
            self._add_ids(asset)
        return asset

    def _readable_version(self, root: Mapping) -> bool:
        node = root.get("tickwise")
        if node is None:
            hint = f'begin the file with "tickwise: {SCHEMA_VERSION}"'
            message = "the file does not give its version"
            self.source.error("unknown-version", message, root.mark, hint, "tickwise")
            return "layers" in root.entries or "states" in root.entries
        return self.is_known_version(node)

    def fill(self, element: AnyElement, node: Node, form: Format, mark: Mark) -> AnyElement:
        """Sets the attributes of `element` from a mapping. An empty value is a key left out."""
        marks, diagnostics = element.marks, self.source.diagnostics
        marks[()] = mark
        before = len(diagnostics)
        if type(node) is not Mapping:
            if not is_null(node) or form.required:
                hint = f"write a mapping of {', '.join(form.keys)}"
                if isinstance(element, State) and type(node) is Scalar and node.text.isidentifier():
                    hint = f"to name its logic, write {{logic: {node.text}}}"
                self.wrong(node, (), form.what, hint)
        else:
            for name, (key, value) in node.entries.items():
                read = form.keys.get(name)
                if read is None:
                    hint = _IN_A_LAYER if form is GRAPH and name in LONE_KEYS else ""
                    self.unknown_key(key, (), form.keys, form.what, "logic" in node.entries, hint)
                    continue
                path = (name,)
                marks[path], marks[name, KEY] = value.mark, key.mark
                if not is_null(value):
                    if (result := read(self, value, path, marks)) is not None:
                        if name in OTHERS and isinstance(result, list):
                            result, *others = result
                            setattr(element, OTHERS[name], others)
                        setattr(element, ATTRIBUTES.get(name, name), result)
                elif name == "initial" and isinstance(element, Parent):
                    element.no_initial = True
            for name in form.required:
                self._require(node, name, form)
            if isinstance(element, Transition) and not (element.pop or self.in_chart):
                self._require(node, "to", form, _STAYING if node.get("do") else "")
        if len(diagnostics) > before:
            self.faults[id(element)] = range(before, len(diagnostics))
        return element

    def _require(self, node: Mapping, name: str, form: Format, more: str = "") -> None:
        value = node.get(name)
        if value is None and not self._all_missing and is_misspelt(node, name, form.keys):
            return
        if value is None or not self.items(value) or (type(value) is Scalar and not value.text):
            message = f'{form.what} needs "{name}"'
            self.source.error("missing-key", message, node.mark, f'add "{name}: ..."{more}', name)

    def _add_ids(self, asset: Asset) -> None:
        """Says in which layer, state or transition each diagnostic lies."""
        graph = identity.graph_id(asset)
        self.faults[id(asset)] = range(len(self.source.diagnostics))
        self._locate(asset, graph=graph)
        for subtree, layers in ((False, asset.layers), (True, asset.subtrees)):
            for layer in (layer for layer in layers if id(layer) in self.faults):
                layer_id = identity.layer_id(graph, layer, subtree=subtree)
                self._locate(layer, layer=layer_id)
                index = StateIndex(layer)
                states = identity.state_ids(layer_id, index)
                for state, state_id in zip(index.states, states, strict=True):
                    self._locate(state, state=state_id)
                ids = identity.transition_ids(layer_id, layer.transitions, index, states)
                for transition, transition_id in zip(layer.transitions, ids, strict=True):
                    self._locate(transition, transition=transition_id)
        for position, route in enumerate(asset.events):
            self._locate(route, adapter=position)

    def _locate(self, element: Element, **ids: Any) -> None:
        diagnostics = self.source.diagnostics
        for at in self.faults.get(id(element), ()):
            location = replace(diagnostics[at].location, **ids)
            diagnostics[at] = replace(diagnostics[at], location=location)

    def complete(
        self, elements: list[AnyElement], usable: Callable[[Any], Any]
    ) -> list[AnyElement]:
        """Leaves out what lacks a required value, which has been reported already."""
        for element in elements if self.faults else ():
            if not usable(element):
                # Its `id()` may be given to another element.
                self.faults.pop(id(element), None)
        return [element for element in elements if usable(element)]


def _ignore(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> None:
    return None


def _text(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> str | None:
    return node.text if type(node) is Scalar else reader.text(node, path)


def _flag(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> bool | None:
    return reader.flag(node, path)


def _integer(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> int | None:
    return reader.integer(node, path)


def _count(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> int | bool | None:
    if type(node) is Scalar and isinstance(value := node.value, int):
        return value
    reader.wrong(node, path, "a whole number or true", "write 3 for three runs, or true for ever")
    return None


def _texts(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[str]:
    texts: list[str] = []
    for position, item in enumerate(reader.items(node)):
        text = reader.text(item, (*path, position) if item is not node else path)
        if text is not None:
            marks[*path, len(texts)] = item.mark
            texts.append(text)
    return texts


def _state_names(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> Any:
    """One name, or in a chart a list of them."""
    if reader.in_chart and isinstance(node, Sequence):
        return _texts(reader, node, path, marks) or None
    return _text(reader, node, path, marks)


def _duration(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> Duration | None:
    value = node.value if isinstance(node, Scalar) else None
    if value is None or isinstance(value, bool):
        reader.wrong(node, path, "a duration", "write 2s, 500ms or a number of seconds")
        return None
    return value


def _window(
    reader: _Reader, node: Node, path: KeyPath, marks: Marks
) -> dict[str, list[Duration]] | None:
    hint = "write {seconds: [start, end]} or {progress: [start, end]}"
    if not isinstance(node, Mapping) or len(node.entries) != 1:
        reader.wrong(node, path, "a mapping with one key", hint)
        return None
    for key, span in reader.known_entries(node, path, ("seconds", "progress"), "a window"):
        here = (*path, key.text)
        marks[here], marks[*here, KEY] = span.mark, key.mark
        if not isinstance(span, Sequence) or len(span.items) != 2:
            reader.wrong(span, here, "a list of a start and an end", hint)
            return None
        ends = []
        for position, item in enumerate(span.items):
            marks[*here, position] = item.mark
            ends.append(_duration(reader, item, (*here, position), marks))
        if ends[0] is not None and ends[1] is not None:
            return {key.text: [ends[0], ends[1]]}
    return None


def _condition(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> Condition:
    """A part that is wrong reads as an empty list, so that the rest is still checked."""
    marks[path] = node.mark
    if isinstance(node, Scalar):
        if node.plain and node.text.lower() in ("true", "false"):
            return node.text.capitalize()
        text = reader.text(node, path, "a condition")
        return [] if text is None else text
    if isinstance(node, Sequence):
        return [_condition(reader, item, (*path, at), marks) for at, item in enumerate(node.items)]
    if len(node.entries) != 1:
        reader.wrong(node, path, 'a mapping with one key, "all" or "any"', "nest one in the other")
        return []
    for key, value in reader.known_entries(node, path, ("all", "any"), "a condition"):
        here = (*path, key.text)
        marks[here], marks[*here, KEY] = value.mark, key.mark
        parts = enumerate(reader.items(value))
        return {key.text: [_condition(reader, part, (*here, at), marks) for at, part in parts]}
    return []


def _data(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> Any:
    marks[path] = node.mark
    if isinstance(node, Scalar):
        return node.value
    if isinstance(node, Sequence):
        return [_data(reader, item, (*path, at), marks) for at, item in enumerate(node.items)]
    return _config(reader, node, path, marks)


def _config(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> dict[str, Any]:
    config = {}
    for key, value in reader.entries(node, path, "write {name: value}"):
        marks[*path, key.text, KEY] = key.mark
        config[key.text] = _data(reader, value, (*path, key.text), marks)
    return config


def _layout(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> dict[str, Any]:
    return {key.text: to_data(value) for key, value in reader.entries(node, path)}


def _declarations(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[Declaration]:
    declarations = []
    for key, value in reader.entries(node, path, "write {name: default}"):
        declaration = Declaration(key.text, marks={(): key.mark})
        if isinstance(value, Mapping):
            reader.fill(declaration, value, DECLARATION, key.mark)
        else:
            declaration.default = _data(reader, value, ("default",), declaration.marks)
        declarations.append(declaration)
    return declarations


def _signals(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[Signal]:
    if isinstance(node, Mapping):
        reader.wrong(node, path, "a list of names", "write [hit, attack]")
        return []
    names = _texts(reader, node, path, marks)
    return [Signal(name, marks={(): marks[*path, at]}) for at, name in enumerate(names)]


def _events(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[EventRoute]:
    routes = [reader.fill(EventRoute(""), item, ROUTE, item.mark) for item in reader.items(node)]
    return reader.complete(routes, lambda route: route.event)


def _tasks(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[Task]:
    tasks = [
        Task(item.text, marks={(): item.mark, ("logic",): item.mark})
        if isinstance(item, Scalar) and item.text
        else reader.fill(Task(""), item, TASK, item.mark)
        for item in reader.items(node)
    ]
    return reader.complete(tasks, lambda task: task.logic)


def _rules(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[Rule]:
    return [reader.fill(Rule(), item, RULE, item.mark) for item in reader.items(node)]


def _transitions(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[Transition]:
    transitions = [
        reader.fill(Transition([]), item, TRANSITION, item.mark) for item in reader.items(node)
    ]
    return reader.complete(
        transitions, lambda t: t.sources and (t.target or t.pop or reader.in_chart)
    )


def _states(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[State]:
    entries = reader.entries(node, path, 'write each state as "Name:" on a line of its own')
    return [reader.fill(State(key.text), value, STATE, key.mark) for key, value in entries]


def _layers(reader: _Reader, node: Node, path: KeyPath, marks: Marks) -> list[Layer]:
    kind, form = ("tree", SUBTREE) if path == ("subtrees",) else ("machine", LAYER)
    layers = []
    for key, value in reader.entries(node, path, 'write each as "name:", with its keys below'):
        stated = value.get("kind") if isinstance(value, Mapping) else None
        reader.in_chart = isinstance(stated, Scalar) and stated.text == "chart"
        layers.append(reader.fill(Layer(key.text, kind=kind), value, form, key.mark))
    return layers


ATTRIBUTES = {"from": "sources", "to": "target", "for": "held_for"}
# For the keys that may list several states: the attribute that holds all but the first.
OTHERS = {"to": "other_targets", "initial": "other_initials"}

DECLARATION = Format(
    "a field",
    {
        "type": _text,
        "up_to": _integer,
        "default": _data,
        "reduce": _text,
        "capacity": _integer,
        "aliases": _texts,
    },
)
ROUTE = Format(
    "an event's entry",
    {"event": _text, "signal": _text, "intent": _text, "field": _text, "adapter": _text},
    required=("event",),
)
TASK = Format("a task", {"logic": _text, "config": _config, "background": _flag}, ("logic",))
RULE = Format("a rule", {"when": _condition, "enabled": _flag})
TRANSITION = Format(
    "a transition",
    {
        "from": _texts,
        "to": _state_names,
        "internal": _flag,
        "pop": _flag,
        "on": _texts,
        "buffer": _duration,
        "after": _duration,
        "carry": _flag,
        "window": _window,
        "when": _condition,
        "rules": _rules,
        "for": _duration,
        "delay": _duration,
        "push": _flag,
        "clear": _flag,
        "priority": _integer,
        "do": _texts,
        "enabled": _flag,
        "id": _text,
    },
    required=("from",),
)
STATE = Format(
    "a state",
    {
        "id": _text,
        "description": _text,
        "tags": _texts,
        "enabled": _flag,
        "require": _condition,
        "despawn": _flag,
        "cooldown": _duration,
        "score": _text,
        "logic": _text,
        "link": _text,
        "config": _config,
        "duration": _duration,
        "tasks": _tasks,
        "complete": _text,
        "repeat": _count,
        "retry": _count,
        "on_enter": _texts,
        "on_update": _texts,
        "on_exit": _texts,
        "on_pause": _texts,
        "on_resume": _texts,
        "select": _text,
        "reselect": _duration,
        "parallel": _flag,
        "history": _text,
        "final": _flag,
        "defer": _texts,
        "on_initial": _texts,
        "initial": _state_names,
        "states": _states,
    },
)
LAYER = Format(
    "a layer",
    {
        "id": _text,
        "kind": _text,
        "switch": _text,
        "initial": _state_names,
        "evaluators": _tasks,
        "on_update": _texts,
        "states": _states,
        "transitions": _transitions,
    },
)
# Those that a graph with one layer may give as its own.
LONE_KEYS = tuple(key for key in LAYER.keys if key != "id")
SUBTREE = Format("a subtree", {"id": _text, "parameters": _declarations, **LAYER.keys})
GRAPH = Format(
    "a graph",
    {
        "tickwise": _ignore,
        "name": _text,
        "id": _text,
        "intents": _declarations,
        "signals": _signals,
        "context": _declarations,
        "parameters": _declarations,
        "events": _events,
        "subtrees": _layers,
        "layers": _layers,
        "always": _texts,
        "layout": _layout,
    },
)
# It knows the layer's keys only to suggest them.
_GRAPH_OF_ONE_LAYER = Format(GRAPH.what, GRAPH.keys | dict.fromkeys(LONE_KEYS, _ignore))
