"""Input as plain data by name, for recordings and for the requests that wait in a save."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import INT, Field, FieldType
from tickwise.engine.layout import Layout
from tickwise.timeline import inputs
from tickwise.timeline.kinds import Typed
from tickwise.timeline.schema_documents import Document


class UnfitError(Exception):
    """A value or a name has no place in the graphs. The message is a clause that says so."""


class Vocabulary:
    """What a world's graphs call things."""

    def __init__(self, layouts: Mapping[str, Layout]) -> None:
        self.layouts = layouts
        every = layouts.values()
        self.events = {block.name: block for each in every for block in each.messages.events}
        self.shared = {block.name: block for each in every for block in each.shared}
        self.leases = {block.name: block for each in every for block in each.leases}


def write_input(given: inputs.Input, layouts: Mapping[str, Layout]) -> Document:
    """An owner is left out. A rewind of one actor has no such form: it needs a whole save."""

    def typed(population: str, name: str, value: Any) -> Typed:
        return Typed.of(layouts[population].cells[name].type, value)

    about: Document
    match given:
        case inputs.Spawn(population, first_id, count, values, key):
            fields = {name: typed(population, name, value) for name, value in values.items()}
            about = {"first_id": first_id, "count": count, "key": key, "fields": fields}
            return {"do": "spawn", "population": population, **about}
        case inputs.Control(population, actor, action):
            return {"do": action, "population": population, "actor": actor}
        case inputs.ScaleTime(population, actor, scale):
            return {"do": "scale", "population": population, "actor": actor, "scale": scale}
        case inputs.Write(population, actor, name, value):
            about = {"actor": actor, "field": name, "value": typed(population, name, value)}
            return {"do": "set", "population": population, **about}
        case inputs.WriteColumn(population, actors, name, column):
            about = {"actors": Typed.of(INT, actors), "values": typed(population, name, column)}
            return {"do": "set many", "population": population, "field": name, **about}
        case inputs.Send(actor, event, values):
            fields = {
                f.name: Typed.of(f.type, values[f.name]) for f in event.fields if f.name in values
            }
            return {"do": "send", "actor": actor, "event": event.name, "fields": fields}
        case inputs.SetShared(block, name, value):
            value = Typed.of(_field(block, name).type, value)
            return {"do": "share", "block": block.name, "field": name, "value": value}
        case inputs.SetSlots(lease, slots):
            return {"do": "slots", "lease": lease.name, "slots": slots}
        case inputs.Revoke(lease, slot):
            return {"do": "revoke", "lease": lease.name, "slot": slot}
    raise TypeError(f"{type(given).__name__} cannot be written down")


def read_input(document: Document, vocabulary: Vocabulary) -> inputs.Input:
    """Raises UnfitError if the graphs no longer have what it names."""
    match document["do"]:
        case "send":
            event = _named(vocabulary.events, "event", document["event"])
            given = document["fields"]
            values = {f.name: one_value(given[f.name], f) for f in event.fields if f.name in given}
            return inputs.Send(int(document["actor"]), event, values)
        case "share":
            block = _named(vocabulary.shared, "shared block", document["block"])
            field = _field(block, document["field"])
            return inputs.SetShared(block, field.name, shared_value(document["value"], field))
        case "slots":
            lease = _named(vocabulary.leases, "lease", document["lease"])
            return inputs.SetSlots(lease, document["slots"])
        case "revoke":
            lease = _named(vocabulary.leases, "lease", document["lease"])
            return inputs.Revoke(lease, int(document["slot"]))
    name = document["population"]
    return _for_population(document, name, _named(vocabulary.layouts, "population", name))


def one_value(typed: Typed, field: Field) -> Any:
    value = whole_column(Typed(typed.kind, typed.values[np.newaxis]), field)[0].tolist()
    return tuple(value) if isinstance(value, list) else value


def whole_column(typed: Typed, field: Field) -> Any:
    """A new array. Raises UnfitError unless every value fits."""
    column, fits = typed.as_column(field.type, field.default)
    if not fits.all():
        value = typed.kind.spell(typed.values[~fits][:1])[0]
        raise UnfitError(f"{field.name} is now {field.type}, which cannot hold {value!r}")
    return np.array(column)


def shared_value(typed: Typed, field: Field) -> Any:
    """A shared array may have any length."""
    if field.type.length is None or typed.values.ndim != 1:
        value = one_value(typed, field)
        return value if field.type.length is None else np.array(value, field.type.dtype)
    element: FieldType = field.type.element
    return whole_column(typed, Field(field.name, element, element.zero))


def _for_population(document: Document, population: str, layout: Layout) -> inputs.Input:
    def field(name: str) -> Field:
        variable = _named(layout.variables, "field", name)
        return Field(name, variable.type, variable.default)

    match action := document["do"]:
        case "spawn":
            given = {n: v for n, v in document["fields"].items() if n in layout.variables}
            for variable in layout.variables.values():
                if variable.required and variable.name not in given:
                    raise UnfitError(f"it gives no {variable.name}")
            values = {name: _one_or_each(typed, field(name)) for name, typed in given.items()}
            first_id, count = int(document["first_id"]), int(document["count"])
            return inputs.Spawn(population, first_id, count, values, document["key"])
        case "scale":
            return inputs.ScaleTime(population, document["actor"], float(document["scale"]))
        case "set":
            value = one_value(document["value"], field(document["field"]))
            return inputs.Write(population, int(document["actor"]), document["field"], value)
        case "set many":
            column = whole_column(document["values"], field(document["field"]))
            actors = document["actors"].values.astype(np.int64)
            return inputs.WriteColumn(population, actors, document["field"], column)
        case "suspend" | "resume" | "step" | "stop" | "restart" | "recover" | "despawn":
            return inputs.Control(population, document["actor"], action)
    raise ValueError(f"{action!r} is not a kind of input")


def _one_or_each(typed: Typed, field: Field) -> Any:
    is_column = typed.values.ndim > np.ndim(field.default)
    return whole_column(typed, field) if is_column else one_value(typed, field)


def _field(block: BlockSpec, name: str) -> Field:
    found: Field = _named({field.name: field for field in block.fields}, "field", name)
    return found


def _named(known: Mapping[str, Any], what: str, name: str) -> Any:
    if name not in known:
        raise UnfitError(f'there is no {what} "{name}"')
    return known[name]
