"""Runs a migration function over a saved population, and keeps what it changed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from tickwise.persist.migration.report import Migrate, SavedActor
from tickwise.persist.saved import SavedPopulation
from tickwise.storage.inputs import Key


class Edits:
    """By the name of a field or a layer, and then by row: the values that were set."""

    def __init__(self, saved: SavedPopulation, keys: Mapping[int, Key], migrate: Migrate) -> None:
        self.fields: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self.states: defaultdict[str, dict[int, str | None]] = defaultdict(dict)
        # The rows whose value was taken out, and so goes back to its default.
        self.cleared: defaultdict[str, list[int]] = defaultdict(list)
        if migrate is None:
            return
        fields, states = _fields(saved), _states(saved)
        for row, actor in enumerate(saved.header.ids.tolist()):
            own_fields = {name: column[row] for name, column in fields.items()}
            own_states = {name: column[row] for name, column in states.items()}
            given = SavedActor(saved.name, actor, keys.get(actor), own_fields, own_states)
            migrate(given)
            for name, value in given.fields.items():
                if name not in fields or value is not fields[name][row]:
                    self.fields[name][row] = value
            for name in fields.keys() - given.fields.keys():
                self.cleared[name].append(row)
            for name, path in given.states.items():
                if name not in states or path != states[name][row]:
                    self.states[name][row] = path

    def __bool__(self) -> bool:
        return bool(self.fields or self.states or self.cleared)


def _fields(saved: SavedPopulation) -> dict[str, list[Any]]:
    columns = {}
    for name, place in saved.schema.fields.items():
        column = place.column(saved.rows)
        values = place.kind.show(column)
        columns[name] = values if place.length is None else list(map(tuple, values))
    return columns


def _states(saved: SavedPopulation) -> dict[str, list[str | None]]:
    columns = {}
    for layer in saved.schema.layers:
        paths = [*(state.path for state in layer.states), None]
        columns[layer.name] = [paths[i] for i in layer.values["state"].column(saved.rows).tolist()]
    return columns
