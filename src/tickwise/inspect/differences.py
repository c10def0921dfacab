"""Finds the first place where two states of one world differ, and names it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.data.packed import leaves
from tickwise.data.time import to_seconds
from tickwise.layout.kinds import Typed
from tickwise.layout.schema import schema_of
from tickwise.persist.actor_documents import write_actors
from tickwise.persist.saved import counters_of, mail_of, shared_of
from tickwise.storage.checksum import unchecked_cells
from tickwise.storage.snapshot import PopulationSnapshot, Snapshot


class Difference(NamedTuple):
    """`population` and `actor` are None for the world's own data."""

    population: str | None
    actor: int | None
    field: str
    values: tuple[Any, Any]


def first_difference(one: Snapshot, other: Snapshot) -> Difference | None:
    """It passes over what a checksum does: padding, the signs of NaNs and opted-out context."""
    for name, population in one.populations.items():
        if found := _in_population(name, population, other.populations[name]):
            return found
    return _first(None, None, dict(_tick_state(one)), dict(_tick_state(other)))


def actor_values(population: PopulationSnapshot, row: int) -> dict[str, Any]:
    """What a checksum covers of one actor, by name."""
    layout, skipped = population.layout, unchecked_cells(population.layout)
    left_out = [field for field, cell in layout.cells.items() if cell.name in skipped]
    (document,) = write_actors(schema_of(layout, "", left_out), population.rows[row : row + 1])
    fault = population.header.faults.get(int(population.header.ids[row]))
    return {"fault": fault and fault.message, **dict(_actor(document))}


def world_values(snapshot: Snapshot) -> Iterator[tuple[str, Any]]:
    """What belongs to no one actor, by name."""
    for name, population in snapshot.populations.items():
        yield f"suspension of {name}", population.header.suspended
        yield f"time scale of {name}", population.header.time_scale
    yield from _tick_state(snapshot)


def _in_population(
    name: str, one: PopulationSnapshot, other: PopulationSnapshot
) -> Difference | None:
    ids, layout = one.header.ids, one.layout
    if not np.array_equal(ids, other.header.ids):
        return Difference(name, None, "ids", (ids.tolist(), other.header.ids.tolist()))
    if np.array_equal(one.rows, other.rows):
        return None
    skipped, differs = unchecked_cells(layout), np.zeros(len(ids), np.bool_)
    for cell in layout.record.cells.keys() - skipped:
        sides = (
            leaves(layout.record.cells[cell].type, each.records[cell]) for each in (one, other)
        )
        for (_, ours), (_, theirs) in zip(*sides, strict=True):
            differs |= _differs(ours, theirs)
    for row in np.flatnonzero(differs)[:1]:
        actor, described = int(ids[row]), [actor_values(side, int(row)) for side in (one, other)]
        whole = (one.rows[row].tobytes().hex(), other.rows[row].tobytes().hex())
        return _first(name, actor, *described) or Difference(name, actor, "row", whole)
    return None


def _differs(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_]:
    differs = one != other
    if one.dtype.kind == "f":
        differs |= np.signbit(one) != np.signbit(other)
        differs &= ~(np.isnan(one) & np.isnan(other))
    found: NDArray[np.bool_] = differs.reshape(len(one), -1).any(axis=1)
    return found


def _first(population: str | None, actor: int | None, *sides: dict[str, Any]) -> Difference | None:
    one, other = sides
    for field in one | other:
        if repr(one.get(field)) != repr(other.get(field)):
            return Difference(population, actor, field, (one.get(field), other.get(field)))
    return None


def _actor(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The likelier causes come before the likelier effects."""
    layers = document["layers"]
    yield from ((f"state of layer {name}", layer["state"]) for name, layer in layers.items())
    for name, layer in layers.items():
        for path, values in {name: layer, **layer["entered"]}.items():
            for key, value in values.items():
                if key not in ("state", "entered"):
                    shown = to_seconds(value) if key == "seconds" else _plain(value)
                    yield f"{key} of {path}", shown
    for section in ("context", "intents", "signals", "parameters", "runtime"):
        yield from ((key, _plain(value)) for key, value in document.get(section, {}).items())


def _tick_state(snapshot: Snapshot) -> Iterator[tuple[str, Any]]:
    for letters in mail_of(snapshot.tick_state.mail):
        parts = {key: letters[key] for key in ("sender", "target", "order")} | letters["fields"]
        for key, typed in parts.items():
            yield f"{key} of the {letters['event']} events in flight", _spelt(typed)
    for block, values in shared_of(snapshot.tick_state).items():
        yield from ((f"{block}.{key}", _spelt(typed)) for key, typed in values.items())
    yield from counters_of(snapshot.tick_state).items()


def _spelt(typed: Typed) -> Any:
    return _plain(typed.kind.spell(typed.values))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    is_number = isinstance(value, str) and (value in ("inf", "-inf") or value.startswith("nan:"))
    return float(value.partition(":")[0]) if is_number else value
