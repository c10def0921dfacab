"""Rows as one readable object for each actor, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role
from tickwise.layout.chart import HISTORY, REGION
from tickwise.layout.layer import NO_STATE
from tickwise.layout.schema import LayerSchema, Place, Schema
from tickwise.persist.documents import Document

_SECTIONS = {
    Role.INTENT: "intents",
    Role.SIGNAL: "signals",
    Role.CONTEXT: "context",
    Role.PARAMETER: "parameters",
}


def write_actors(schema: Schema, rows: NDArray[np.uint8]) -> list[Document]:
    sections = {section: _objects(places, rows) for section, places in _sections(schema).items()}
    layers = {layer.name: _write_layer(layer, rows) for layer in schema.layers}
    sections = {"layers": _transposed(layers, len(rows)), **sections}
    return _transposed(sections, len(rows))


def read_actors(schema: Schema, actors: Sequence[Document]) -> NDArray[np.uint8]:
    rows = np.zeros((len(actors), schema.size), np.uint8)
    for section, places in _sections(schema).items():
        _fill(places, rows, slice(None), [actor[section] for actor in actors])
    for layer in schema.layers:
        _read_layer(layer, rows, [actor["layers"][layer.name] for actor in actors])
    return rows


def _sections(schema: Schema) -> dict[str, Mapping[str, Place]]:
    by_role = {
        section: {
            name: place for name, place in schema.fields.items() if schema.roles[name] is role
        }
        for role, section in _SECTIONS.items()
    }
    return {key: places for key, places in {**by_role, "runtime": schema.runtime}.items() if places}


def _write_layer(layer: LayerSchema, rows: NDArray[np.uint8]) -> list[Document]:
    written = _objects(layer.values, rows)
    keys = _state_keys(layer)
    for each in written:
        each |= {
            key: None if each[key] == NO_STATE else layer.states[each[key]].path for key in keys
        }
        if "paused" in each:
            leaves = [layer.states[leaf].path for leaf in each["paused"] if leaf != NO_STATE]
            each["paused"] = leaves[::-1]
            each["paused entering"] = each["paused entering"][: len(leaves)][::-1]
        each["entered"] = {}
    for group in layer.groups(rows):
        for index, places in layer.values_in(group).items():
            for row, values in zip(group.rows, _objects(places, rows[group.rows]), strict=True):
                written[row]["entered"][layer.states[index].path] = values
    return written


def _read_layer(layer: LayerSchema, rows: NDArray[np.uint8], written: Sequence[Document]) -> None:
    indexes = {state.path: index for index, state in enumerate(layer.states)}
    keys = _state_keys(layer)
    numbered: list[Document] = [
        each | {key: NO_STATE if each[key] is None else indexes[each[key]] for key in keys}
        for each in written
    ]
    for each in numbered if "paused" in layer.values else ():
        spare = (layer.values["paused"].length or 0) - len(each["paused"])
        each["paused"] = [indexes[path] for path in reversed(each["paused"])] + [NO_STATE] * spare
        each["paused entering"] = [*reversed(each["paused entering"]), *[0] * spare]
    _fill(layer.values, rows, slice(None), numbered)
    for group in layer.groups(rows):
        for index, places in layer.values_in(group).items():
            objects = [written[row]["entered"][layer.states[index].path] for row in group.rows]
            _fill(places, rows, group.rows, objects)


def _state_keys(layer: LayerSchema) -> list[str]:
    """The values that are each one state, and are written as its path."""
    return ["state", *(key for key in layer.values if key.startswith((REGION, HISTORY)))]


def _objects(places: Mapping[str, Place], rows: NDArray[np.uint8]) -> list[Document]:
    columns = {key: place.kind.spell(place.column(rows)) for key, place in places.items()}
    return _transposed(columns, len(rows))


def _transposed(columns: Mapping[str, Sequence[Any]], count: int) -> list[Document]:
    if not columns:
        return [{} for _ in range(count)]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _fill(
    places: Mapping[str, Place], rows: NDArray[np.uint8], chosen: Any, objects: Sequence[Document]
) -> None:
    for key, place in places.items() if objects else ():
        try:
            values = place.kind.parse([each[key] for each in objects], 1 + bool(place.length))
            if values.shape[1:] != (() if place.length is None else (place.length,)):
                raise ValueError(f"expected {place.type}")
        except (ArithmeticError, TypeError, ValueError) as error:
            raise ValueError(f'"{key}": {error}') from None
        place.column(rows)[chosen] = values
