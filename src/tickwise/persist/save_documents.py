"""A saved world as plain data, with its actors either spelt out or as raw rows."""

import numpy as np

from tickwise.data.fields import INT
from tickwise.data.texts import TEXTS
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS
from tickwise.layout.kinds import Kind, Typed
from tickwise.persist.actor_documents import read_actors, write_actors
from tickwise.persist.binary_documents import enter_texts
from tickwise.persist.documents import (
    Document,
    actor_key,
    real,
    slot_count,
    text,
    time_scale,
    whole,
)
from tickwise.persist.save_checks import check_world
from tickwise.persist.saved import COUNTERS, SavedPopulation, SavedWorld
from tickwise.persist.schema_documents import read_schema, write_schema
from tickwise.sim.rate import Rate
from tickwise.storage.faults import Fault
from tickwise.storage.inputs import Key
from tickwise.storage.snapshot import PopulationHeader, locate


def write_world(saved: SavedWorld, raw: bool) -> Document:
    return {
        "ticks": saved.ticks,
        "hz": saved.hz,
        "seed": saved.seed,
        "counters": {**saved.counters, "owed": saved.owed},
        "shared": saved.shared,
        "slots": saved.slots,
        "mail": saved.mail,
        "requests": saved.requests,
        "populations": [_write_population(saved, each, raw) for each in saved.populations],
    }


def read_world(document: Document) -> SavedWorld:
    keys: dict[int, Key] = {}
    counters, slots = document["counters"], document["slots"]
    saved = SavedWorld(
        ticks=whole(document, "ticks"),
        seed=int(document["seed"]),
        hz=real(document, "hz", FLICKS_PER_SECOND),
        owed=whole(counters, "owed", 0, FLICKS_PER_SECOND - 1),
        counters={name: whole(counters, name, int(name.startswith("next"))) for name in COUNTERS}
        | {"surplus": _surplus(document)},
        populations=[_read_population(each, keys) for each in document["populations"]],
        keys=keys,
        mail=document["mail"],
        shared=document["shared"],
        slots={name: slot_count(slots, name) for name in slots},
        requests=document["requests"],
    )
    check_world(saved)
    return saved


def _surplus(document: Document) -> int:
    """A save of 0.1.0 has none, so all of its ticks count as having had the fixed length."""
    ticks, rate = whole(document, "ticks"), Rate(real(document, "hz", FLICKS_PER_SECOND))
    if "surplus" not in document["counters"]:
        return ticks * rate.part // rate.parts
    longest = ticks * MAX_SECONDS * FLICKS_PER_SECOND
    return whole(document["counters"], "surplus", -ticks * rate.whole, longest)


def _write_population(saved: SavedWorld, population: SavedPopulation, raw: bool) -> Document:
    header, keys = population.header, saved.keys
    document: Document = {
        "name": population.name,
        "suspended": header.suspended,
        "time_scale": header.time_scale,
        "dropped": header.dropped,
        "faults": [_write_fault(actor, fault) for actor, fault in sorted(header.faults.items())],
        **write_schema(population.schema, with_offsets=raw),
    }
    if raw:
        keyed = np.fromiter(keys, np.int64, len(keys))
        own = keyed[locate(header.ids, keyed)[1]].tolist()
        if any(place.kind.has_text for place in population.schema.places()):
            document["texts"] = TEXTS.found_in(population.rows)
        return document | {
            "keys": [[actor, keys[actor]] for actor in own],
            "ids": Typed.of(INT, header.ids),
            "rows": Typed(Kind("uint8"), population.rows),
        }
    actors = write_actors(population.schema, population.rows)
    document["actors"] = [
        {"id": actor, **({"key": keys[actor]} if actor in keys else {}), **values}
        for actor, values in zip(header.ids.tolist(), actors, strict=True)
    ]
    return document


def _read_population(document: Document, keys: dict[int, Key]) -> SavedPopulation:
    schema = read_schema(document)
    if "rows" in document:
        enter_texts(document)
        # A copy, so that the ids do not keep the whole file in memory.
        ids = document["ids"].values.astype(np.int64, casting="safe").reshape(-1)
        rows = document["rows"].values.view(np.uint8).reshape(len(ids), schema.size)
        keyed = [{"id": actor, "key": key} for actor, key in document["keys"]]
    else:
        actors = document["actors"]
        ids = np.array([whole(actor, "id") for actor in actors], np.int64)
        rows, keyed = read_actors(schema, actors), [actor for actor in actors if "key" in actor]
    keys.update((whole(actor, "id"), actor_key(actor["key"])) for actor in keyed)
    header = PopulationHeader(
        ids,
        bool(document["suspended"]),
        time_scale(document, "time_scale"),
        whole(document, "dropped"),
        {whole(each, "actor"): _read_fault(each) for each in document["faults"]},
    )
    return SavedPopulation(text(document, "name"), schema, header, rows)


def _write_fault(actor: int, fault: Fault) -> Document:
    parts = ("tick", "message", "traceback", "touched")
    return {"actor": actor, **{part: getattr(fault, part) for part in parts}}


def _read_fault(document: Document) -> Fault:
    message, traceback = text(document, "message"), text(document, "traceback")
    return Fault(whole(document, "tick"), message, traceback, tuple(map(str, document["touched"])))
