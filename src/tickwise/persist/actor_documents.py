"""Rows as one readable object for each actor, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role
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
    for each in written:
        each["state"] = None if each["state"] == NO_STATE else layer.states[each["state"]].path
        each["entered"] = {}
    for chosen, _, entered in layer.groups(rows):
        for state in (layer.states[index] for index in entered):
            for row, values in zip(chosen, _objects(state.values, rows[chosen]), strict=True):
                written[row]["entered"][state.path] = values
    return written


def _read_layer(layer: LayerSchema, rows: NDArray[np.uint8], written: Sequence[Document]) -> None:
    indexes = {state.path: index for index, state in enumerate(layer.states)}
    numbered = [
        each | {"state": NO_STATE if each["state"] is None else indexes[each["state"]]}
        for each in written
    ]
    _fill(layer.values, rows, slice(None), numbered)
    for chosen, _, entered in layer.groups(rows):
        for state in (layer.states[index] for index in entered):
            objects = [written[row]["entered"][state.path] for row in chosen]
            _fill(state.values, rows, chosen, objects)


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
            values = place.kind.parse([each[key] for each in objects])
            if values.shape[1:] != (() if place.length is None else (place.length,)):
                raise ValueError(f"expected {place.type}")
        except (ArithmeticError, TypeError, ValueError) as error:
            raise ValueError(f'"{key}": {error}') from None
        place.column(rows)[chosen] = values
