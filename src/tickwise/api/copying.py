"""Forks, deep copies and pickles of a world."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.api.driver import Driver, Mode
from tickwise.backends.worker import Limits
from tickwise.compiler.graph import Graph
from tickwise.storage.inputs import Input, Key
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot, Snapshot, TickState

if TYPE_CHECKING:
    from tickwise.api.world import World


class _Population(NamedTuple):
    name: str
    graph: Graph
    operators: tuple[object, ...]
    limits: Limits
    header: PopulationHeader
    rows: NDArray[np.uint8]


class Contents(NamedTuple):
    ticks: int
    tick_state: TickState
    populations: list[_Population]
    keys: dict[int, Key]
    requests: list[tuple[Input, int]]


def take(driver: Driver) -> Contents:
    simulation = driver.simulation
    snapshot = simulation.snapshot()
    populations = [
        _Population(
            name,
            executor.wiring.graph,
            executor.wiring.operators,
            executor.wiring.limits,
            p.header,
            p.rows,
        )
        for (name, p), executor in zip(
            snapshot.populations.items(), simulation.executors.values(), strict=True
        )
    ]
    keys = {
        actor: key for actor, key in simulation.directory.keys.items() if simulation.find(actor)
    }
    is_past = driver.mode is Mode.PREVIEWING
    requests = driver.past_requests.get(snapshot.ticks, []) if is_past else driver.requests
    return Contents(snapshot.ticks, snapshot.tick_state, populations, keys, list(requests))


def owners(driver: Driver) -> dict[int, object]:
    """Set after the rest, since an owner often refers back to its actor."""
    simulation = driver.simulation
    return {a: owner for a, owner in simulation.directory.owners.items() if simulation.find(a)}


def rebuild(make: Callable[..., "World"], settings: tuple[Any, ...], contents: Contents) -> "World":
    world = make(*settings)
    driver, populations = world._driver, {}
    for name, graph, operators, limits, header, rows in contents.populations:
        added = world.add(graph, operators, name=name, allow_unconsumed=True, **limits._asdict())
        populations[name] = PopulationSnapshot(added._executor.layout, header, rows)
    driver.simulation.install(Snapshot(contents.ticks, contents.tick_state, populations))
    driver.simulation.restart_history()
    for actor, key in contents.keys.items():
        driver.simulation.directory.enter(actor, key, None)
    driver.requests = list(contents.requests)
    driver.note_requests()
    return world
