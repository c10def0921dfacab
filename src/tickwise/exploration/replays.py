"""Plays a run of a search in an ordinary world, as a game would give its input."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.api.actor import Actor
from tickwise.api.errors import TickError
from tickwise.api.tools import executor_of
from tickwise.exploration.inputs import Axis, Letter
from tickwise.exploration.search import Run, Search
from tickwise.exploration.streams import NO_DRAW
from tickwise.exploration.worlds import lone_actor
from tickwise.storage.faults import Fault

_HISTORY = 120
_MOST_CHECKSUMS = 1000
_BLOCKS = {"signal": "signals", "intent": "intents", "context": "context"}


class Ending(NamedTuple):
    """How a replay ended. `given` is the row as its last tick began, and `rows` as that left it."""

    actor: Actor
    given: NDArray[np.uint8]
    rows: NDArray[np.uint8]
    ticks: int
    fault: Fault | None
    # The layer and the id of each transition that fired, if that was asked for.
    fired: set[tuple[str, str | None]]


def changes(search: Search, run: Run) -> Iterator[list[tuple[Axis, Any]]]:
    """For each tick, what the game must do: what lasts is only set when it differs."""
    held: dict[Axis, Any] = {}
    for number, _ in run:
        wanted = []
        for axis, value in search.inputs.listed[number]:
            if axis.kind in ("signal", "events"):
                is_needed = bool(value)
            else:
                assert axis.field
                is_needed = value != held.get(axis, axis.field.default)
                is_needed |= axis.kind == "context" and axis.name in search.reads.written
                held[axis] = value
            wanted += [(axis, value)] * is_needed
        yield wanted


def presented(axis: Axis, value: Any) -> Any:
    assert axis.field
    return axis.field.type.present(value)


def fields_of(letter: Letter) -> dict[str, Any]:
    pairs = zip(letter.event.fields, letter.values, strict=True)
    return {field.name: field.type.present(value) for field, value in pairs}


def replay(search: Search, run: Run, path: Path | None = None, seed: int | None = None) -> Ending:
    """With a `path`, it is recorded. With a `seed`, only what an input script can do is done."""
    actor = lone_actor(search.question, search.reads, history=_HISTORY, seed=seed or 0)
    world, executor = actor.world, executor_of(actor.population)
    fired: set[tuple[str, str | None]] = set()
    if seed is not None:
        actor.population.on_transition(lambda _, it: fired.add((it.layer, it.transition)))
    given, stream = executor.store.rows.copy(), executor.layout.random
    every = len(run) // _MOST_CHECKSUMS + 1
    with world.record(path, checksum_every=every) if path else nullcontext() as recorder:
        for (_, state), wanted in zip(run, changes(search, run), strict=True):
            if not actor.alive or actor.fault:
                break
            for axis, value in wanted:
                if seed is None or axis.kind != "shared":
                    _give(actor, axis, value)
            if seed is None and stream and state != NO_DRAW:
                # No input can do this, so the recording gets a save here.
                stream.column(executor.store.rows)[0] = state
                if recorder:
                    recorder.jumped()
            if executor.layout.messages.spawns:
                for population in world.populations.values():
                    population.despawn(population.ids != actor.id)
            given = executor.store.rows[:1].copy()
            with suppress(TickError):
                world.tick()
    if recorder and recorder.error:
        raise recorder.error
    fault = actor.fault if actor.alive else None
    return Ending(actor, given, executor.store.rows[:1].copy(), world.ticks, fault, fired)


def _give(actor: Actor, axis: Axis, value: Any) -> None:
    if axis.kind == "events":
        for letter in value:
            cls: Any = letter.event.cls
            actor.send(cls(**fields_of(letter)) if cls else letter.event.name)
    elif axis.kind == "shared":
        assert axis.block
        assert axis.field
        block: Any = axis.block.cls
        setattr(actor.world.shared(block), axis.field.name, presented(axis, value))
    else:
        setattr(getattr(actor, _BLOCKS[axis.kind]), axis.name, presented(axis, value))
