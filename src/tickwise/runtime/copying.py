"""Forks, deep copies and pickles of a world."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.worker import Limits
from tickwise.compiler.graph import Graph
from tickwise.runtime.desk import Desk, Mode
from tickwise.timeline.inputs import Input, Key
from tickwise.timeline.snapshot import Common, PopulationSnapshot, Snapshot, Standing

if TYPE_CHECKING:
    from tickwise.runtime.world import World


class _Population(NamedTuple):
    name: str
    graph: Graph
    operators: tuple[object, ...]
    limits: Limits
    standing: Standing
    rows: NDArray[np.uint8]


class Contents(NamedTuple):
    ticks: int
    common: Common
    populations: list[_Population]
    keys: dict[int, Key]
    requests: list[tuple[Input, int]]


def take(desk: Desk) -> Contents:
    simulation = desk.simulation
    snapshot = simulation.snapshot()
    populations = [
        _Population(
            name,
            crowd.wiring.graph,
            crowd.wiring.operators,
            crowd.wiring.limits,
            p.standing,
            p.rows,
        )
        for (name, p), crowd in zip(
            snapshot.populations.items(), simulation.crowds.values(), strict=True
        )
    ]
    keys = {
        actor: key for actor, key in simulation.directory.keys.items() if simulation.find(actor)
    }
    is_past = desk.mode is Mode.PREVIEWING
    requests = desk.past_requests.get(snapshot.ticks, []) if is_past else desk.requests
    return Contents(snapshot.ticks, snapshot.common, populations, keys, list(requests))


def owners(desk: Desk) -> dict[int, object]:
    """Set after the rest, since an owner often refers back to its actor."""
    simulation = desk.simulation
    return {a: owner for a, owner in simulation.directory.owners.items() if simulation.find(a)}


def rebuild(make: Callable[..., "World"], settings: tuple[Any, ...], contents: Contents) -> "World":
    world = make(*settings)
    desk, populations = world._desk, {}
    for name, graph, operators, limits, standing, rows in contents.populations:
        added = world.add(graph, operators, name=name, allow_unconsumed=True, **limits._asdict())
        populations[name] = PopulationSnapshot(added._crowd.layout, standing, rows)
    desk.simulation.install(Snapshot(contents.ticks, contents.common, populations))
    desk.simulation.restart_history()
    for actor, key in contents.keys.items():
        desk.simulation.directory.enter(actor, key, None)
    desk.requests = list(contents.requests)
    desk.note_requests()
    return world
