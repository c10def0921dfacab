"""Carries intents, signals, context and parameters over by name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.tables import Role, Variable
from tickwise.data.errors import suggestion
from tickwise.data.fields import FieldType, Value
from tickwise.data.packed import with_leaves
from tickwise.layout.kinds import spell_whole
from tickwise.layout.row import Layout
from tickwise.layout.schema import Schema
from tickwise.persist.documents import Document
from tickwise.persist.migration.edits import Edits
from tickwise.persist.migration.report import Notes, actors
from tickwise.persist.saved import SavedPopulation
from tickwise.storage.snapshot import PopulationSnapshot

Item = TypeVar("Item")


class Renames:
    """The fields that a population was saved with only under an alias. The latest alias counts."""

    def __init__(self, saved: Schema, layout: Layout) -> None:
        self._old_names = {
            variable.name: alias
            for variable in layout.variables.values()
            for alias in variable.aliases
            if variable.save and alias in saved.fields and variable.name not in saved.fields
        }
        # An old name that is still a field's, as one in logic may be, keeps its value too.
        self._gone = {o: n for n, o in self._old_names.items() if o not in layout.variables}

    def population(self, old: SavedPopulation, notes: Notes) -> SavedPopulation:
        schema = old.schema
        for new, alias in self._old_names.items():
            notes.add("renamed", f"{schema.roles[alias]} {alias} is now {new}")
        roles, fields = self._rekeyed(schema.roles), self._rekeyed(schema.fields)
        return replace(old, schema=replace(schema, roles=roles, fields=fields))

    def request(self, request: Document) -> Document:
        if "fields" in request:
            return request | {"fields": self._rekeyed(request["fields"])}
        if request.get("field") in self._gone:
            return request | {"field": self._gone[request["field"]]}
        return request

    def _rekeyed(self, saved: Mapping[str, Item]) -> dict[str, Item]:
        kept = {name: item for name, item in saved.items() if name not in self._gone}
        return kept | {new: saved[old] for new, old in self._old_names.items() if old in saved}


def carry_fields(old: SavedPopulation, new: PopulationSnapshot, edits: Edits, notes: Notes) -> None:
    variables = new.layout.variables
    for name in sorted(old.schema.fields.keys() - variables.keys()):
        notes.add("removed", f"{old.schema.roles[name]} {name} was removed")
    for name in sorted(edits.fields.keys() - variables.keys(), key=str):
        hint = suggestion(str(name), variables)
        notes.refuse(f'the migration function set "{name}", which is not a field: {hint}')
    for variable in variables.values():
        column = new.records[new.layout.cells[variable.name].name]
        is_settled = _carry(old, variable, column, notes)
        if cleared := edits.cleared.get(variable.name):
            column[cleared], is_settled[cleared] = variable.default, not variable.required
        if changed := edits.fields.get(variable.name):
            _set(variable, column, changed, notes)
            is_settled[list(changed)] = True
        if not is_settled.all():
            notes.refuse(_unsettled(old, variable, np.flatnonzero(~is_settled)))


def _carry(
    old: SavedPopulation, variable: Variable, column: NDArray[Any], notes: Notes
) -> NDArray[np.bool_]:
    """Returns which rows have got a value."""
    name, role = variable.name, old.schema.roles.get(variable.name)
    if role is None or (role is Role.SIGNAL) != (variable.role is Role.SIGNAL):
        if variable.save:
            start = "" if variable.required else f", as {variable.type.present(variable.default)!r}"
            notes.add("added", f"{variable.role} {name} was added{start}")
        return np.full(len(column), not variable.required)
    saved = old.schema.fields[name].typed(old.rows)
    if role is not variable.role:
        notes.add("moved", f"{role} {name} became {variable.role} {name}")
    if not saved.is_like(variable.type):
        now = spell_whole(variable.type)
        notes.add("converted", f"{role} {name} went from {saved.spell_type()} to {now}")
    column[:], fits = saved.as_column(variable.type, variable.default)
    return fits


def _set(variable: Variable, column: NDArray[Any], values: dict[int, Any], notes: Notes) -> None:
    try:
        column[list(values)] = [_coerced(variable.type, value) for value in values.values()]
    except (TypeError, ValueError) as error:
        notes.refuse(f"the migration function cannot set {variable.name}: {error}")
    notes.add("changed", f"the migration function set {variable.name} for {actors(len(values))}")


def _coerced(kind: FieldType, value: Any) -> Value:
    """As `coerce`, and an enum's member may be given by name."""
    return kind.coerce(with_leaves(kind, value, _member))


def _member(kind: FieldType, value: Any) -> Any:
    return (
        kind.enum.__members__.get(value, value) if kind.enum and isinstance(value, str) else value
    )


def _unsettled(old: SavedPopulation, variable: Variable, rows: NDArray[np.intp]) -> str:
    way_out = "set it in a migrate= function"
    place = old.schema.fields.get(variable.name)
    if place is None:
        return f"the new parameter {variable.name} has no default: give it one, or {way_out}"
    value = place.kind.spell(place.column(old.rows)[rows[:1]])[0]
    return (
        f"{variable.name} is now {variable.type}, which cannot hold the value of "
        f"{actors(len(rows))}, such as {value!r} of #{old.header.ids[rows[0]]}: {way_out}"
    )
