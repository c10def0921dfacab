"""A schema as plain data. The binary form states offsets; for JSON the reader makes them up."""

from collections.abc import Mapping

from tickwise.catalog.scripts.outline import CLOCK, place_cell
from tickwise.compiler.tables import ROOT, Role
from tickwise.layout.cells import WORD, round_up
from tickwise.layout.chart import DEFERRED, DELAYED, MAX_DEFERRED, MAX_DELAYED, WAITING
from tickwise.layout.kinds import Kind
from tickwise.layout.layer import script_key, script_owner
from tickwise.layout.schema import (
    STACK_KEYS,
    ChartSchema,
    LayerSchema,
    Owner,
    Place,
    Schema,
    StateSchema,
)
from tickwise.persist.documents import Document, text, whole
from tickwise.persist.script_documents import read_script, write_script

# NumPy's kinds of the engine's values, by the first word of the key. The rest are integers.
_KINDS = {
    **dict.fromkeys(("time_scale", "progress"), "f"),
    **dict.fromkeys(("started", "carried", "raised"), "b"),
    **dict.fromkeys(("lease", "actor"), "bi"),
}
_QUEUE_LENGTHS = {DEFERRED: MAX_DEFERRED, **dict.fromkeys(DELAYED, MAX_DELAYED)}


def write_schema(schema: Schema, with_offsets: bool) -> Document:
    def places(by_key: Mapping[str, Place]) -> Document:
        return {key: _write_place(place, with_offsets) for key, place in by_key.items()}

    def state(each: StateSchema) -> Document:
        return each._asdict() | {"values": places(each.values)}

    def layer(each: LayerSchema) -> Document:
        written = each._asdict() | {"values": places(each.values)}
        written["states"] = list(map(state, each.states))
        del written["chart"]
        return written | ({"chart": each.chart._asdict()} if each.chart else {})

    scripts = {name: write_script(script) for name, script in schema.scripts.items()}
    return {
        "graph": {"name": schema.graph, "id": schema.graph_id, "fingerprint": schema.fingerprint},
        **({"row_size": schema.size} if with_offsets else {}),
        "fields": {n: {"role": schema.roles[n], **p} for n, p in places(schema.fields).items()},
        "runtime": places(schema.runtime),
        "layers": list(map(layer, schema.layers)),
        "owners": {
            key: [{"name": name, **owner._asdict()} for name, owner in owners.items()]
            for key, owners in schema.owners.items()
        },
        **({"scripts": scripts} if scripts else {}),
    }


def read_schema(document: Document) -> Schema:
    placer = _Placer(whole(document, "row_size") if "row_size" in document else None)
    fields, runtime = placer.places(document["fields"]), _read_own(document["runtime"], placer)
    layers = [_read_layer(layer, placer) for layer in document["layers"]]
    roles = {name: Role(field["role"]) for name, field in document["fields"].items()}
    name, graph_id, fingerprint = (
        text(document["graph"], k) for k in ("name", "id", "fingerprint")
    )
    _require(runtime, "flags", "time_scale")
    scripts = {name: read_script(each) for name, each in document.get("scripts", {}).items()}
    owners = {
        key: {text(each, "name"): Owner(text(each, "family"), text(each, "digest")) for each in own}
        for key, own in document.get("owners", {}).items()
    }
    for state in (state for layer in layers for state in layer.states):
        for name in filter(None, map(script_owner, state.values)):
            _require(state.values, script_key(name, CLOCK), script_key(name, place_cell(0)))
            if owners[state.id][name].family not in scripts:
                raise ValueError(f'"scripts" lacks the one that {state.path} runs')
    return Schema(
        name, graph_id, fingerprint, placer.size, roles, fields, runtime, layers, owners, scripts
    )


def _write_place(place: Place, with_offset: bool) -> Document:
    document: Document = place.kind.write()
    if place.length is not None:
        document["length"] = place.length
    return document | ({"offset": place.offset} if with_offset else {})


def _read_layer(document: Document, placer: "_Placer") -> LayerSchema:
    values = _read_own(document["values"], placer)
    _require(values, "state", "entering")
    can_pause = not values.keys().isdisjoint(STACK_KEYS)
    if can_pause and len({values[key].length for key in STACK_KEYS}) > 1:
        raise ValueError('"paused" and "paused entering" must be of one length')
    states: list[StateSchema] = []
    # States that are never active together overlap: each begins where its parent ends.
    ends = {ROOT: placer.next}
    for each in document["states"]:
        parent = whole(each, "parent", ROOT, len(states) - 1)
        placer.next = placer.next if can_pause or "chart" in document else ends[parent]
        places = _read_own(each["values"], placer)
        ends[len(states)] = placer.next
        states.append(StateSchema(text(each, "id"), text(each, "path"), parent, places))
    placer.next = max(ends.values())
    layer_id, name, kind = (text(document, key) for key in ("id", "name", "kind"))
    layer = LayerSchema(layer_id, name, kind, values, states, list(map(str, document["leases"])))
    return _with_chart(layer, document["chart"]) if kind == "chart" else layer


def _with_chart(layer: LayerSchema, document: Document) -> LayerSchema:
    kinds, triggers, ids = (tuple(map(str, document[key])) for key in ("kinds", "triggers", "ids"))
    if len(kinds) != len(layer.states):
        raise ValueError('"kinds" must have an entry for each state')
    _require(layer.values, WAITING, *(DELAYED if DELAYED[0] in layer.values else ()))
    disabled = tuple(map(int, document["disabled"]))
    return layer._replace(chart=ChartSchema(kinds, disabled, triggers, ids))


def _read_own(by_key: Document, placer: "_Placer") -> dict[str, Place]:
    """The values that the engine keeps. Only memory and events' fields may be of any type."""
    places = placer.places(by_key)
    for key, place in places.items():
        if key.startswith(("memory ", "event ")):
            continue
        kinds = _KINDS.get(key.partition(" ")[0], "iu")
        has_shape = bool(place.length) if key in STACK_KEYS else place.length is None
        if key in _QUEUE_LENGTHS:
            has_shape = place.length == _QUEUE_LENGTHS[key]
        if not has_shape or place.kind.members or place.type.dtype.kind not in kinds:
            raise ValueError(f'"{key}" cannot be of this type')
    return places


def _require(places: Mapping[str, Place], *keys: str) -> None:
    for key in keys:
        if key not in places:
            raise KeyError(key)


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
        offset = self.next if self._stated_size is None else whole(document, "offset")
        kind = Kind.read(document)
        place = Place(kind, whole(document, "length") if "length" in document else None, offset)
        self.next += round_up(place.type.size, WORD)
        if offset + place.type.size > self.size:
            raise ValueError("a value lies outside its row")
        return place
