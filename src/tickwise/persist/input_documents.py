"""Input as plain data by name, for recordings and for the requests that wait in a save."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import INT, Field, GridType
from tickwise.layout.kinds import Typed
from tickwise.layout.row import Layout
from tickwise.persist.documents import (
    MAX_COUNT,
    Document,
    actor_key,
    slot_count,
    time_scale,
    whole,
)
from tickwise.storage import inputs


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

    def payload(event: BlockSpec, values: Mapping[str, Any]) -> Document:
        given = (field for field in event.fields if field.name in values)
        fields = {field.name: Typed.of(field.type, values[field.name]) for field in given}
        return {"event": event.name, "fields": fields}

    about: Document
    match given:
        case inputs.Spawn(population, first_id, count, values, key):
            fields = {name: typed(population, name, value) for name, value in values.items()}
            about = {"first_id": first_id, "count": count, "key": key, "fields": fields}
            return {"do": "spawn", "population": population, **about}
        case inputs.Control(population, actor, action):
            return {"do": action, "population": population, "actor": actor}
        case inputs.DespawnMany(population, actors):
            return {"do": "despawn many", "population": population, "ids": Typed.of(INT, actors)}
        case inputs.ScaleTime(population, actor, scale):
            return {"do": "scale", "population": population, "actor": actor, "scale": scale}
        case inputs.Write(population, actor, name, value):
            about = {"actor": actor, "field": name, "value": typed(population, name, value)}
            return {"do": "set", "population": population, **about}
        case inputs.WriteColumn(population, actors, name, column):
            about = {"actors": Typed.of(INT, actors), "values": typed(population, name, column)}
            return {"do": "set many", "population": population, "field": name, **about}
        case inputs.Send(actor, event, values):
            return {"do": "send", "actor": actor, **payload(event, values)}
        case inputs.SendMany(actors, event, values):
            return {"do": "send many", "ids": Typed.of(INT, actors), **payload(event, values)}
        case inputs.Ignored(actor, name, among):
            ids = None if among is None else Typed.of(INT, among)
            return {"do": "ignore", "actor": actor, "event": name, "ids": ids}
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
        case "send" | "send many" as action:
            event = _named(vocabulary.events, "event", document["event"])
            given = document["fields"]
            values = {f.name: one_value(given[f.name], f) for f in event.fields if f.name in given}
            if action == "send":
                return inputs.Send(_id(document, "actor"), event, values)
            return inputs.SendMany(_ids(document, "ids"), event, values)
        case "ignore":
            among = None if document["ids"] is None else _ids(document, "ids")
            return inputs.Ignored(_id(document, "actor"), str(document["event"]), among)
        case "share":
            block = _named(vocabulary.shared, "shared block", document["block"])
            field = _field(block, document["field"])
            return inputs.SetShared(block, field.name, read_shared(document["value"], field))
        case "slots":
            lease = _named(vocabulary.leases, "lease", document["lease"])
            return inputs.SetSlots(lease, slot_count(document, "slots"))
        case "revoke":
            lease = _named(vocabulary.leases, "lease", document["lease"])
            return inputs.Revoke(lease, whole(document, "slot"))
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


def read_shared(typed: Typed, field: Field) -> Any:
    """A shared array may have any length, and any width."""
    if isinstance(field.type, GridType):
        if typed.values.ndim != 2:
            raise UnfitError(f"{field.name} now has two dimensions")
        flat = Typed(typed.kind, typed.values.reshape(-1))
        line = Field(field.name, field.type.line, ())
        return read_shared(flat, line).reshape(typed.values.shape)
    if typed.values.ndim == 2:
        raise UnfitError(f"{field.name} no longer has two dimensions")
    if field.type.length is None or typed.values.ndim != 1:
        value = one_value(typed, field)
        return value if field.type.length is None else np.array(value, field.type.dtype)
    element = field.type.element
    return whole_column(typed, Field(field.name, element, element.blank))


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
            count, key = whole(document, "count"), document["key"]
            values = {name: _one_or_each(each, field(name), count) for name, each in given.items()}
            key = None if key is None else actor_key(key)
            return inputs.Spawn(population, _id(document, "first_id"), count, values, key)
        case "scale":
            return inputs.ScaleTime(population, _addressee(document), time_scale(document, "scale"))
        case "set":
            value = one_value(document["value"], field(document["field"]))
            return inputs.Write(population, _id(document, "actor"), document["field"], value)
        case "set many":
            actors = _ids(document, "actors")
            column = _one_for_each(document["values"], field(document["field"]), len(actors))
            return inputs.WriteColumn(population, actors, document["field"], column)
        case "despawn many":
            return inputs.DespawnMany(population, _ids(document, "ids"))
        case "despawn":
            return inputs.Control(population, _id(document, "actor"), action)
        case "suspend" | "resume" | "step" | "stop" | "restart" | "recover":
            return inputs.Control(population, _addressee(document), action)
    raise ValueError(f"{action!r} is not a kind of input")


def _id(document: Document, key: str) -> int:
    """It is negative for an actor whose spawn is still waiting."""
    return whole(document, key, -MAX_COUNT)


def _ids(document: Document, key: str) -> Any:
    return document[key].values.astype(np.int64, casting="safe").reshape(-1)


def _addressee(document: Document) -> int | None:
    return None if document["actor"] is None else _id(document, "actor")


def _one_or_each(typed: Typed, field: Field, count: int) -> Any:
    is_column = typed.values.ndim > np.ndim(field.default)
    return _one_for_each(typed, field, count) if is_column else one_value(typed, field)


def _one_for_each(typed: Typed, field: Field, count: int) -> Any:
    if len(typed.values) != count:
        raise ValueError(f'"{field.name}" has {len(typed.values):,} values for {count:,} actors')
    return whole_column(typed, field)


def _field(block: BlockSpec, name: str) -> Field:
    found: Field = _named({field.name: field for field in block.fields}, "field", name)
    return found


def _named(known: Mapping[str, Any], what: str, name: str) -> Any:
    if name not in known:
        raise UnfitError(f'there is no {what} "{name}"')
    return known[name]
