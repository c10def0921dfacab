"""A population in bulk: choosing many actors, and its data as plain columns."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role
from tickwise.data.columns import column_of
from tickwise.data.fields import FieldType
from tickwise.data.packed import TEXT, ListType, RecordType
from tickwise.layout.layer import LayerLayout
from tickwise.storage.rows import RowStore
from tickwise.storage.snapshot import locate

_INDEX_HINT = "for places in the columns, pass population.ids[places]"


def chosen_rows(
    store: RowStore, which: Any, stores: Iterable[RowStore], next_id: int
) -> NDArray[np.intp]:
    """The rows, rising, of a mask or of ids. `stores` are all those of the world."""
    given, ids = np.asarray(which), store.header.ids
    if given.ndim != 1 or (given.size and given.dtype.kind not in "biu"):
        raise TypeError(
            f"expected a mask with a bool for each actor, or a list of ids, not {which!r}"
        )
    if given.dtype == np.bool_:
        if len(given) != len(ids):
            raise ValueError(
                f"the mask has {len(given):,} values, and {store.name} has {len(ids):,} actors: "
                "make it again after each tick, spawn or despawn"
            )
        return np.flatnonzero(given)
    rows, is_there = locate(ids, given := given.astype(np.int64))
    missing = given[~is_there]
    if len(never := missing[(missing < 1) | (missing >= next_id)]):
        raise ValueError(f"no actor has had the id {never[0]}: {_INDEX_HINT}")
    for other in stores if len(missing) else ():
        if strangers := other.find_all(missing):
            actor = other.header.ids[strangers[0]]
            raise ValueError(f"actor {actor} is of {other.name}, not {store.name}: {_INDEX_HINT}")
    return np.unique(rows[is_there])


def state_column(store: RowStore, layer: LayerLayout) -> NDArray[np.str_]:
    paths = np.array([*(state.path for state in layer.table.states), ""])
    column: NDArray[np.str_] = paths[store.column(layer.state)]
    return column


def table_of(store: RowStore) -> dict[str, Any]:
    fields = dict(field_columns(store))
    return state_columns(store, fields) | fields


def field_columns(store: RowStore, only: Container[str] | None = None) -> Iterator[tuple[str, Any]]:
    layout = store.layout
    for name, variable in layout.variables.items():
        is_public = variable.role is not Role.SIGNAL and not variable.is_internal
        if is_public and (only is None or name in only):
            yield from _columns(name, variable.type, store.column(layout.cells[name]).copy())


def state_columns(store: RowStore, fields: Container[str]) -> dict[str, Any]:
    """The ids and each layer's states. One that has the name of a field gives way."""
    table: dict[str, Any] = {"actor.id" if "id" in fields else "id": store.header.ids.copy()}
    for layer in store.layout.layers:
        name = layer.table.name
        table[f"{name}.state" if name in fields or name in table else name] = state_column(
            store, layer
        )
    return table


def _columns(name: str, kind: FieldType, stored: NDArray[Any]) -> Iterator[tuple[str, Any]]:
    if kind.length is not None:
        for place in range(kind.length):
            yield from _columns(f"{name}.{place}", kind.element, stored[:, place].copy())
    elif isinstance(kind, RecordType):
        for member, (part, values) in zip(kind.members, kind.split(stored), strict=True):
            yield from _columns(f"{name}.{member.name}", part, values.copy())
    elif kind == TEXT:
        yield name, np.array(list(column_of(stored, kind)), np.str_)
    elif isinstance(kind, ListType):
        yield name, [kind.present(each) for each in stored.tolist()]
    else:
        yield name, stored
