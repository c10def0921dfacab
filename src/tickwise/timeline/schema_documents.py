"""A schema as plain data. The binary form states offsets; for JSON the reader makes them up."""

from collections.abc import Mapping
from typing import Any

from tickwise.compiler.tables import ROOT, Role
from tickwise.engine.cells import WORD, round_up
from tickwise.timeline.kinds import Kind
from tickwise.timeline.schema import LayerSchema, Place, Schema, StateSchema

Document = dict[str, Any]


def write_schema(schema: Schema, with_offsets: bool) -> Document:
    def places(by_key: Mapping[str, Place]) -> Document:
        return {key: _write_place(place, with_offsets) for key, place in by_key.items()}

    def state(each: StateSchema) -> Document:
        return each._asdict() | {"values": places(each.values)}

    return {
        "graph": {"name": schema.graph, "id": schema.graph_id, "fingerprint": schema.fingerprint},
        **({"row_size": schema.size} if with_offsets else {}),
        "fields": {n: {"role": schema.roles[n], **p} for n, p in places(schema.fields).items()},
        "runtime": places(schema.runtime),
        "layers": [
            layer._asdict()
            | {"values": places(layer.values), "states": [state(each) for each in layer.states]}
            for layer in schema.layers
        ],
    }


def read_schema(document: Document) -> Schema:
    placer = _Placer(document.get("row_size"))
    fields, runtime = placer.places(document["fields"]), placer.places(document["runtime"])
    layers = [_read_layer(layer, placer) for layer in document["layers"]]
    roles = {name: Role(field["role"]) for name, field in document["fields"].items()}
    graph = (str(document["graph"][key]) for key in ("name", "id", "fingerprint"))
    name, graph_id, fingerprint = graph
    _require(runtime, "flags", "time_scale")
    return Schema(name, graph_id, fingerprint, placer.size, roles, fields, runtime, layers)


def _write_place(place: Place, with_offset: bool) -> Document:
    document: Document = {"type": place.kind.scalar}
    if place.length is not None:
        document["length"] = place.length
    if place.kind.members:
        document["enum"] = dict(place.kind.members)
    return document | ({"offset": place.offset} if with_offset else {})


def _read_layer(document: Document, placer: "_Placer") -> LayerSchema:
    values = placer.places(document["values"])
    _require(values, "state", "entering")
    states: list[StateSchema] = []
    # States that are never active together overlap: each begins where its parent ends.
    ends = {ROOT: placer.next}
    for each in document["states"]:
        placer.next = ends[each["parent"]]
        places = placer.places(each["values"])
        ends[len(states)] = placer.next
        states.append(StateSchema(str(each["id"]), str(each["path"]), int(each["parent"]), places))
    placer.next = max(ends.values())
    layer_id, name, kind = (str(document[key]) for key in ("id", "name", "kind"))
    return LayerSchema(layer_id, name, kind, values, states, list(map(str, document["leases"])))


def _require(places: Mapping[str, Place], *keys: str) -> None:
    for key in keys:
        if places[key].length is not None:
            raise ValueError(f'"{key}" cannot be an array')


class _Placer:
    def __init__(self, stated_size: int | None) -> None:
        self._stated_size = stated_size
        self.next = 0

    @property
    def size(self) -> int:
        return self.next if self._stated_size is None else self._stated_size

    def places(self, by_key: Document) -> dict[str, Place]:
        return {key: self._place(each) for key, each in by_key.items()}

    def _place(self, document: Document) -> Place:
        offset = self.next if self._stated_size is None else document["offset"]
        kind = Kind.read(document["type"], document.get("enum"))
        place = Place(kind, document.get("length"), offset)
        self.next += round_up(place.type.size, WORD)
        if not 0 <= offset <= offset + place.type.size <= self.size:
            raise ValueError("a value lies outside its row")
        return place
