"""Carries a whole saved world over: its populations, shared data, mail and waiting requests."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwise.catalog.specs import BlockSpec
from tickwise.layout.row import Layout
from tickwise.layout.schema import schema_of
from tickwise.persist.documents import Document
from tickwise.persist.errors import well_formed
from tickwise.persist.input_documents import (
    UnfitError,
    Vocabulary,
    read_input,
    read_shared,
    whole_column,
)
from tickwise.persist.migration.edits import Edits
from tickwise.persist.migration.fields import Renames
from tickwise.persist.migration.matching import pair
from tickwise.persist.migration.populations import Carried, carry_population, pair_layers
from tickwise.persist.migration.report import Fallback, Migrate, Notes, actors
from tickwise.persist.saved import ADDRESS, SavedPopulation, SavedWorld
from tickwise.storage.inputs import Input
from tickwise.storage.mail import Mail
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot, Snapshot, TickState


class Migrated(NamedTuple):
    snapshot: Snapshot
    populations: Mapping[str, Carried]
    # One for each saved request, or None if it has no meaning any more.
    requests: list[Input | None]


def migrate_world(
    saved: SavedWorld,
    layouts: Mapping[str, Layout],
    fallback: Fallback,
    migrations: Mapping[str, Migrate],
    notes: Notes,
) -> Migrated:
    """Changes nothing. The result is only good if `notes` has no refusal afterwards."""
    sources = _sources(saved, layouts, notes)
    renames = {name: Renames(old.schema, layouts[name]) for name, old in sources.items()}
    carried = {}
    for name, layout in layouts.items():
        notes.population = name
        if old := sources.get(name):
            old = renames[name].population(old, notes)
            edits = Edits(old, saved.keys, migrations.get(name))
            carried[name] = carry_population(old, layout, saved.seed, fallback, edits, notes)
        else:
            notes.add("added", "it is not in the save, so it has no actors")
            empty = PopulationSnapshot(
                layout, PopulationHeader(), np.zeros((0, layout.size), np.uint8)
            )
            carried[name] = Carried(empty, False, {})
    notes.population = ""
    vocabulary = Vocabulary(layouts)
    with well_formed("the save"):
        counters: dict[str, Any] = dict(saved.counters)
        tick_state = TickState(
            **counters,
            mail=_mail(saved, vocabulary, notes),
            shared=dict(_shared(saved, vocabulary, notes)),
            slots={b: saved.slots[n] for n, b in vocabulary.leases.items() if n in saved.slots},
        )
        names = {old.name: name for name, old in sources.items()}
        requests = [_request(each, names, renames, vocabulary, notes) for each in saved.requests]
    populations = {name: each.population for name, each in carried.items()}
    return Migrated(Snapshot(saved.ticks, tick_state, populations), carried, requests)


def refuse_strangers(saved: SavedWorld, layouts: Mapping[str, Layout], notes: Notes) -> None:
    """A population with the right name may still be of a graph that has nothing in common."""
    for old in saved.populations:
        layout = layouts.get(old.name)
        is_other = layout and len(old.rows) and old.schema.graph_id != layout.tables.id
        if layout and is_other and not pair_layers(old.schema, schema_of(layout, "")):
            notes.refuse(
                f"{old.name} was saved with the graph {old.schema.graph}, and here it has "
                f"{layout.tables.name}, which is another: add the graph that it was saved with"
            )


def _sources(
    saved: SavedWorld, layouts: Mapping[str, Layout], notes: Notes
) -> dict[str, SavedPopulation]:
    olds = [(each.name, each.schema.graph_id) for each in saved.populations]
    news = [(name, layout.tables.id) for name, layout in layouts.items()]
    pairs = pair(olds, news, lambda each: each[0], lambda each: each[1])
    for place, old in enumerate(saved.populations):
        if place in pairs and old.name != news[pairs[place]][0]:
            notes.add("renamed", f"population {old.name} is now {news[pairs[place]][0]}")
        elif place not in pairs and len(old.rows):
            notes.refuse(
                f'the save has {actors(len(old.rows))} in a population "{old.name}" of the graph '
                f"{old.schema.graph}, and this world has {', '.join(layouts) or 'none'}: "
                "call world.add for it first"
            )
    return {news[after][0]: saved.populations[before] for before, after in pairs.items()}


def _mail(saved: SavedWorld, vocabulary: Vocabulary, notes: Notes) -> Mail:
    parts, orders = [], []
    for letters in saved.mail:
        name, order = letters["event"], letters["order"].values
        try:
            if name not in vocabulary.events:
                raise UnfitError("no graph has it any more")
            parts.append(_letters(letters, vocabulary.events[name]))
            orders.append(order)
        except UnfitError as error:
            notes.add("dropped", f"event {name} was dropped ({len(order)} in flight): {error}")
    mail = Mail.joined(parts)
    return mail.where(np.argsort(np.concatenate(orders))) if len(mail) else mail


def _letters(letters: Document, event: BlockSpec) -> Mail:
    mail = Mail.of(event, [(0, {})]).where(np.zeros(len(letters["order"].values), np.intp))
    for key, word in ADDRESS.items():
        mail.table[:, word] = letters[key].values
    for field in event.fields:
        if field.name in letters["fields"]:
            mail.payloads(0)[field.name] = whole_column(letters["fields"][field.name], field)
    return mail


def _shared(
    saved: SavedWorld, vocabulary: Vocabulary, notes: Notes
) -> Iterator[tuple[BlockSpec, dict[str, Any]]]:
    for name, given in saved.shared.items():
        block, values = vocabulary.shared.get(name), {}
        fields = {field.name: field for field in block.fields} if block else {}
        for key, typed in given.items():
            if key not in fields:
                notes.add("removed", f"shared {name}.{key} was removed")
                continue
            try:
                values[key] = read_shared(typed, fields[key])
            except UnfitError as error:
                notes.add("dropped", f"shared {name}.{error}, so it has its default")
        if block:
            yield block, values


def _request(
    request: Document,
    names: Mapping[str, str],
    renames: Mapping[str, Renames],
    vocabulary: Vocabulary,
    notes: Notes,
) -> Input | None:
    if request.get("population") in names:
        population = names[request["population"]]
        request = renames[population].request(request) | {"population": population}
    try:
        return read_input(request, vocabulary)
    except UnfitError as error:
        notes.add("dropped", f"a waiting request to {request['do']} was dropped: {error}")
        return None
