"""Carries one population over to a new layout."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from tickwise.codegen.library import first_random_state
from tickwise.data.errors import suggestion
from tickwise.layout.row import NO_OWNER, Layout
from tickwise.layout.schema import Schema, runtime_cells, schema_of
from tickwise.persist.migration.charts import ChartMigration
from tickwise.persist.migration.edits import Edits
from tickwise.persist.migration.fields import carry_fields
from tickwise.persist.migration.layers import LayerMigration, Sides
from tickwise.persist.migration.matching import pair
from tickwise.persist.migration.report import Fallback, Notes, actors
from tickwise.persist.migration.stacks import can_hold
from tickwise.persist.saved import SavedPopulation
from tickwise.storage.snapshot import PopulationSnapshot


class Carried(NamedTuple):
    population: PopulationSnapshot
    # Whether derived fields may be out of date.
    is_changed: bool
    # The new id of each state that lives on under another.
    state_ids: Mapping[str, str]


def carry_population(
    old: SavedPopulation, layout: Layout, seed: int, fallback: Fallback, edits: Edits, notes: Notes
) -> Carried:
    schema = schema_of(layout, "")
    is_same = old.schema == schema and old.schema.owners in ({}, schema.owners)
    if (
        is_same
        and not edits
        and all(map(partial(can_hold, old.rows), layout.layers, schema.layers))
    ):
        return Carried(PopulationSnapshot(layout, old.header, old.rows), False, {})
    rows = np.tile(np.frombuffer(layout.record.blank, np.uint8), (len(old.rows), 1))
    new = PopulationSnapshot(layout, old.header, rows)
    sides, known = Sides(old, new, schema.owners, fallback, notes), len(notes.adaptations)
    carry_fields(old, new, edits, notes)
    _carry_runtime(old, new, seed)
    layers = _carry_layers(sides, schema, edits)
    _carry_leases(sides, layers)
    state_ids = {
        layer.old.states[before].id: layer.new.table.states[after].id
        for layer in layers
        for before, after in layer.pairs.items()
        if layer.old
    }
    is_changed = len(notes.adaptations) > known or old.schema.fields.keys() != schema.fields.keys()
    return Carried(new, is_changed, {a: b for a, b in state_ids.items() if a != b})


def pair_layers(old: Schema, new: Schema) -> dict[int, int]:
    return pair(
        old.layers,
        new.layers,
        lambda layer: layer.id,
        lambda layer: layer.name,
        lambda layer: (layer.kind, frozenset(state.path for state in layer.states)),
    )


def _carry_runtime(old: SavedPopulation, new: PopulationSnapshot, seed: int) -> None:
    layout, records, ids = new.layout, new.records, old.header.ids
    if layout.random:
        records[layout.random.name] = first_random_state(seed, ids)
    for key, cell in runtime_cells(layout).items():
        if place := old.schema.runtime.get(key):
            records[cell.name] = place.typed(old.rows).as_column(cell.type, cell.default)[0]
    if layout.id:
        records[layout.id.name] = ids


def _carry_layers(sides: Sides, schema: Schema, edits: Edits) -> list[LayerMigration]:
    old_layers, notes = sides.old.schema.layers, sides.notes
    pairs, chosen = pair_layers(sides.old.schema, schema), dict(edits.states)
    origins = {after: old_layers[before] for before, after in pairs.items()}
    for index, layer in enumerate(old_layers):
        if index not in pairs:
            notes.add("removed", f"layer {layer.name} was removed")
    migrations = []
    for index, layer in enumerate(schema.layers):
        origin = origins.get(index)
        if origin is None:
            notes.add("added", f"layer {layer.name} was added, and starts from the beginning")
        named = (chosen.pop(origin.name, {}) if origin else {}) | chosen.pop(layer.name, {})
        kind = ChartMigration if layer.chart else LayerMigration
        migrations.append(kind(sides, origin, layer, sides.new.layout.layers[index]))
        migrations[-1].run(named)
    for name in chosen:
        hint = suggestion(str(name), (layer.name for layer in schema.layers))
        notes.refuse(f'the migration function chose a state in "{name}", which is no layer: {hint}')
    return migrations


def _carry_leases(sides: Sides, layers: list[LayerMigration]) -> None:
    """A lease belongs to an activation, and is released if that has not lived on."""
    records = sides.new.records
    for lease, cells in sides.new.layout.leases.items():
        owners = records[cells.owner.name]
        is_lost = owners != NO_OWNER
        for layer in layers:
            if layer.old and lease.name in layer.old.leases:
                states = layer.new.table.states
                claiming = [
                    state.index
                    for state in states
                    if any(w.block == lease for u in state.uses for w in u.logic.takes(lease.kind))
                ]
                owners[:] = layer.renumbered(owners)
                is_lost &= ~(layer.has_entered(owners) & np.isin(owners, claiming))
        if is_lost.any():
            sides.notes.add("dropped", f"{actors(int(is_lost.sum()))} gave up lease {lease.name}")
            for cell in cells:
                records[cell.name][is_lost] = cell.default
