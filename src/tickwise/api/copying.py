"""Forks, deep copies and pickles of a world."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.api.driver import Driver
from tickwise.backends.worker import Limits
from tickwise.compiler.graph import Graph
from tickwise.data.texts import TEXTS
from tickwise.layout.texts import holds_text
from tickwise.storage.inputs import Key, Request
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot, Snapshot, TickState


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
    requests: list[Request]
    next_provisional_id: int
    # Those whose codes are in the rest, for a process that has not seen them.
    texts: list[str]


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
    requests = list(driver.waiting_requests()), driver.requests.next_id
    data = snapshot.tick_state, [each.rows for each in populations], requests
    has_text = any(holds_text(each.layout) for each in snapshot.populations.values())
    texts = TEXTS.found_in(data) if has_text else []
    return Contents(snapshot.ticks, snapshot.tick_state, populations, keys, *requests, texts)


def owners(driver: Driver) -> dict[int, object]:
    """Set after the rest, since an owner often refers back to its actor."""
    simulation = driver.simulation
    return {a: owner for a, owner in simulation.directory.owners.items() if simulation.find(a)}


def fill(driver: Driver, add: Callable[..., object], contents: Contents) -> None:
    """Give a new world these contents. `add` is its method."""
    simulation, populations = driver.simulation, {}
    for text in contents.texts:
        TEXTS.enter(text)
    for name, graph, operators, limits, header, rows in contents.populations:
        add(graph, operators, name=name, allow_unconsumed=True, **limits._asdict())
        populations[name] = PopulationSnapshot(simulation.executors[name].layout, header, rows)
    simulation.install(Snapshot(contents.ticks, contents.tick_state, populations))
    simulation.restart_history()
    for actor, key in contents.keys.items():
        simulation.directory.enter(actor, key, None)
    driver.requests.waiting = list(contents.requests)
    driver.requests.next_id = contents.next_provisional_id
    driver.requests.note()
