"""Turns a model that was built in code into the text of an asset."""

from dataclasses import fields
from typing import Any

from tickwise.asset import reader
from tickwise.asset.errors import EditError
from tickwise.asset.model import (
    SCHEMA_VERSION,
    Asset,
    Declaration,
    Element,
    EventRoute,
    Layer,
    Parent,
    Rule,
    Signal,
    State,
    Task,
    Transition,
)
from tickwise.asset.names import StateIndex
from tickwise.asset.tree import Map, Seq, from_python
from tickwise.asset.writer import write_tree

_FORMATS: dict[type, reader.Format] = {
    Asset: reader.GRAPH,
    Layer: reader.SUBTREE,
    State: reader.STATE,
    Transition: reader.TRANSITION,
    Declaration: reader.DECLARATION,
    EventRoute: reader.ROUTE,
    Task: reader.TASK,
    Rule: reader.RULE,
}
_BY_NAME = ("intents", "context", "parameters", "subtrees", "layers", "states")
_ONE_OR_MANY = (
    "from", "on", "do", "on_enter", "on_initial", "on_update", "on_exit", "on_pause", "on_resume",
)  # fmt: skip


def asset_text(asset: Asset) -> str:
    for layer in (*asset.layers, *asset.subtrees):
        for _, state in StateIndex(layer).repeated:
            raise EditError(f'state "{state.name}" is in layer "{layer.name}" twice, or in itself')
    return write_tree(Map(tickwise=from_python(SCHEMA_VERSION), **_keys(asset)))


def _keys(element: Element) -> Map:
    defaults = {
        field.name: field.default_factory() if callable(field.default_factory) else field.default
        for field in fields(element)
    }
    keys = Map()
    for key in _FORMATS[type(element)].keys:
        attribute = reader.ATTRIBUTES.get(key, key)
        value = getattr(element, attribute, None)
        if key == "initial" and isinstance(element, Parent) and element.no_initial:
            keys[key] = None
        elif key in reader.OTHERS and (others := getattr(element, reader.OTHERS[key])):
            keys[key] = _value(key, [value, *others])
        elif value is not None and value != defaults[attribute]:
            keys[key] = _value(key, value)
    return keys


def _value(key: str, value: Any) -> Any:
    result: Map | Seq
    if key in _BY_NAME:
        result = Map({member.name: _element(member) for member in value})
        if len(result) < len(value):
            raise EditError(f'two of the {key} beside "{value[0].name}" have the same name')
    elif isinstance(value, list) and value and isinstance(value[0], Element):
        result = Seq(map(_element, value))
    else:
        return from_python(value[0] if key in _ONE_OR_MANY and len(value) == 1 else value)
    result.block = key in (*_BY_NAME, "events", "transitions", "always")
    return result


def _element(element: Element) -> Any:
    if isinstance(element, Signal):
        return element.name
    keys = _keys(element)
    keys.block = isinstance(element, Layer)
    short = {Declaration: "default", Task: "logic"}.get(type(element))
    return keys[short] if short and list(keys) == [short] else keys
