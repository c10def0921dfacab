"""Carries out the spawns and despawns that logic asks for, as part of committing their tick."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.worker import Failure
from tickwise.codegen.library import first_random_state
from tickwise.data.errors import RuleError
from tickwise.layout.messages import DESPAWN, FIRST_SPAWN, KIND, ROW, spawned_fields
from tickwise.layout.row import Layout
from tickwise.sim.executor import Executor, Outcome
from tickwise.storage.history import Turnover
from tickwise.storage.inputs import Control, Input, Spawn

_NO_IDS = np.zeros(0, np.int64)


def resolve(
    outcomes: list[Outcome], executors: Mapping[str, Executor], number: int, replaying: bool
) -> None:
    """Run the exits of those that leave, and fault those whose spawns do not fit.

    What is then left in each outcome's `asked` will happen.
    """
    for place, outcome in enumerate(outcomes):
        executor = outcome.executor
        if (executor.has_exit_logic or executor.is_listened_to) and len(rows := _leaving(outcome)):
            outcomes[place] = executor.exit_in_tick(outcome, rows, number, replaying)
    room = {name: e.wiring.limits.max_actors - len(e.store) for name, e in executors.items()}
    is_tight = sum(len(o.asked) for o in outcomes if o.asked is not None) > min(room.values())
    for place, outcome in enumerate(outcomes):
        executor = outcome.executor
        for name, spawns in _by_population(outcome) if is_tight else ():
            if len(beyond := spawns[max(room[name], 0) :]) and outcome.asked is not None:
                error = _too_many(executors[name])
                failures = [Failure(r, error) for r in np.unique(beyond[:, ROW]).tolist()]
                outcome = executor.drop_late(outcome, failures, number)
        for name, spawns in _by_population(outcome) if is_tight else ():
            room[name] -= len(spawns)
        if executor.layout.leases and len(rows := _leaving(outcome)):
            for cell in chain(*executor.layout.leases.values()):
                executor.store.column(cell)[rows] = cell.default
        outcomes[place] = outcome


def apply(
    outcomes: Sequence[Outcome], executors: Mapping[str, Executor], next_id: int, seed: int
) -> tuple[dict[Executor, Turnover], int]:
    """Remove and add the rows. Returns what changed in each population, and the next id."""
    died: dict[str, NDArray[np.int64]] = {}
    born: dict[str, list[tuple[Any, ...]]] = {}
    for outcome in outcomes:
        if (asked := outcome.asked) is None:
            continue
        executor = outcome.executor
        if len(rows := _leaving(outcome)):
            died[executor.name] = rows
        if len(rows) == len(asked):
            continue
        spawns = asked.compress(asked[:, KIND] != DESPAWN, axis=0) if len(rows) else asked
        ids = np.arange(next_id, next_id + len(spawns), dtype=np.int64)
        next_id += len(spawns)
        for name, places in _places(executor.layout, spawns):
            own = spawns if len(places) == len(spawns) else spawns.take(places, axis=0)
            own_ids, layout = ids if own is spawns else ids[places], executors[name].layout
            new = _new_rows(executor.layout, own, name, layout)
            number_rows(layout, layout.records(new), own_ids, seed)
            born.setdefault(name, []).append((own_ids, outcome.ids.take(own[:, ROW]), new))
    changes = {}
    for name in (name for name in executors if name in died or name in born):
        store = executors[name].store
        parts = born.get(name) or [(_NO_IDS, _NO_IDS, store.rows[:0].copy())]
        ids, parents, new = (
            p[0] if len(p) == 1 else np.concatenate(p) for p in zip(*parts, strict=True)
        )
        gone = died.get(name, _NO_IDS)
        changes[executors[name]] = Turnover(
            ids, parents, new, store.header.ids[gone], store.rows.take(gone, axis=0)
        )
        store.turn_over(gone, ids, new, executors[name].squeeze)
    return changes, next_id


def staying(outcomes: Sequence[Outcome], executors: Sequence[Executor]) -> list[NDArray[np.int64]]:
    """The ids in each population, less those that leave as this tick commits."""
    ids = {executor: executor.store.header.ids for executor in executors}
    for outcome in outcomes:
        if len(rows := _leaving(outcome)):
            ids[outcome.executor] = np.delete(outcome.ids, rows)
    return list(ids.values())


def number_rows(layout: Layout, records: NDArray[Any], ids: NDArray[np.int64], seed: int) -> None:
    """Give new rows all that follows from their ids."""
    if layout.id:
        records[layout.id.name] = ids
    if layout.random:
        records[layout.random.name] = first_random_state(seed, ids)


def as_input(outcome: Outcome) -> Iterator[Input]:
    """What exits asked for between ticks, where only input can change the world."""
    executor = outcome.executor
    messages = executor.layout.messages
    for message in () if outcome.asked is None else outcome.asked:
        if message[KIND] == DESPAWN:
            yield Control(executor.name, int(outcome.ids[message[ROW]]), "despawn")
        else:
            place = FIRST_SPAWN - message[KIND]
            values = {
                n: v.copy() for n, v in spawned_fields(messages, place, message[None]).items()
            }
            yield Spawn(messages.spawns[place].population, 0, 1, values)


def _leaving(outcome: Outcome) -> NDArray[np.int64]:
    """The rows that asked to despawn, each once."""
    if outcome.asked is None:
        return _NO_IDS
    rows = outcome.asked[:, ROW].compress(outcome.asked[:, KIND] == DESPAWN)
    return np.unique(rows) if (rows[1:] == rows[:-1]).any() else rows


def _places(layout: Layout, asked: NDArray[np.int64]) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """Each population that is spawned into, and the places of its messages."""
    forms, kinds = layout.messages.spawns, asked[:, KIND]
    for name in dict.fromkeys(form.population for form in forms):
        own = (kinds == FIRST_SPAWN - n for n, form in enumerate(forms) if form.population == name)
        if len(places := reduce(or_, own).nonzero()[0]):
            yield name, places


def _by_population(outcome: Outcome) -> Iterator[tuple[str, NDArray[np.int64]]]:
    """The kinds and rows of the messages that spawn into each population."""
    if (asked := outcome.asked) is not None:
        for name, places in _places(outcome.executor.layout, asked):
            yield name, asked[:, : ROW + 1][places]


def _new_rows(
    spawner: Layout, spawns: NDArray[np.int64], population: str, layout: Layout
) -> NDArray[np.uint8]:
    rows = np.frombuffer(layout.record.blank, np.uint8)[None].repeat(len(spawns), axis=0)
    records = layout.records(rows)
    places = [n for n, form in enumerate(spawner.messages.spawns) if form.population == population]
    for place in places:
        chosen: Any = spawns[:, KIND] == FIRST_SPAWN - place if len(places) > 1 else slice(None)
        for name, values in spawned_fields(spawner.messages, place, spawns).items():
            records[layout.cells[name].name][chosen] = values[chosen]
    return rows


def _too_many(target: Executor) -> RuleError:
    return RuleError(
        f"cannot spawn {target.name}: it would have more than "
        f"{target.wiring.limits.max_actors:,} actors. Look for a spawn that never stops, or raise "
        "world.add(..., max_actors=)"
    )
