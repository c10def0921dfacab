"""A saved world as plain data, with its actors either spelt out or as raw rows."""

from typing import Any

import numpy as np

from tickwise.data.fields import FLOAT, INT
from tickwise.timeline.actor_documents import read_actors, write_actors
from tickwise.timeline.faults import Fault
from tickwise.timeline.inputs import Key
from tickwise.timeline.kinds import Kind, Typed
from tickwise.timeline.saved import COUNTERS, SavedPopulation, SavedWorld
from tickwise.timeline.schema_documents import Document, read_schema, write_schema
from tickwise.timeline.snapshot import Standing, locate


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
        ticks=_whole(document["ticks"]),
        seed=int(document["seed"]),
        hz=_real(document["hz"]),
        owed=_whole(counters["owed"]),
        counters={name: _whole(counters[name]) for name in COUNTERS},
        populations=[_read_population(each, keys) for each in document["populations"]],
        keys=keys,
        mail=document["mail"],
        shared=document["shared"],
        slots={name: None if count is None else _whole(count) for name, count in slots.items()},
        requests=document["requests"],
    )
    saved.check()
    return saved


def _write_population(saved: SavedWorld, population: SavedPopulation, raw: bool) -> Document:
    standing, keys = population.standing, saved.keys
    document: Document = {
        "name": population.name,
        "suspended": standing.suspended,
        "time_scale": standing.time_scale,
        "dropped": standing.dropped,
        "faults": [_write_fault(actor, fault) for actor, fault in sorted(standing.faults.items())],
        **write_schema(population.schema, with_offsets=raw),
    }
    if raw:
        keyed = np.fromiter(keys, np.int64, len(keys))
        own = keyed[locate(standing.ids, keyed)[1]].tolist()
        return document | {
            "keys": [[actor, keys[actor]] for actor in own],
            "ids": Typed.of(INT, standing.ids),
            "rows": Typed(Kind("uint8"), population.rows),
        }
    actors = write_actors(population.schema, population.rows)
    document["actors"] = [
        {"id": actor, **({"key": keys[actor]} if actor in keys else {}), **values}
        for actor, values in zip(standing.ids.tolist(), actors, strict=True)
    ]
    return document


def _read_population(document: Document, keys: dict[int, Key]) -> SavedPopulation:
    schema = read_schema(document)
    if "rows" in document:
        # A copy, so that the ids do not keep the whole file in memory.
        ids = document["ids"].values.astype(np.int64)
        rows, keyed = document["rows"].values.reshape(len(ids), schema.size), document["keys"]
    else:
        actors = document["actors"]
        ids = np.array([_whole(actor["id"]) for actor in actors], np.int64)
        rows = read_actors(schema, actors)
        keyed = [(actor["id"], actor["key"]) for actor in actors if "key" in actor]
    for actor, key in keyed:
        if type(key) not in (str, int):
            raise TypeError(f"a key is text or a whole number, not {key!r}")
        keys[actor] = key
    standing = Standing(
        ids,
        bool(document["suspended"]),
        _real(document["time_scale"]),
        _whole(document["dropped"]),
        {_whole(each["actor"]): _read_fault(each) for each in document["faults"]},
    )
    return SavedPopulation(str(document["name"]), schema, standing, rows)


def _write_fault(actor: int, fault: Fault) -> Document:
    parts = ("tick", "message", "traceback", "touched")
    return {"actor": actor, **{part: getattr(fault, part) for part in parts}}


def _read_fault(document: Document) -> Fault:
    message, traceback = str(document["message"]), str(document["traceback"])
    return Fault(_whole(document["tick"]), message, traceback, tuple(document["touched"]))


def _whole(value: Any) -> int:
    INT.coerce(value)
    return int(value)


def _real(value: Any) -> float:
    FLOAT.coerce(value)
    return float(value)
