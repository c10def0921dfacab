"""Listens to every entry or exit of a population, knowing the layer of each."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from tickwise.api.actor import Actor
from tickwise.api.population import Population
from tickwise.compiler.tables import LayerTable, StateRow

Hear = Callable[[LayerTable, StateRow, Actor], None]


class Follower:
    """Its listeners stay until `close`, or the end of a `with` block."""

    def __init__(self) -> None:
        self._listening: list[tuple[Population, Callable[..., object]]] = []

    def close(self) -> None:
        """Stop listening. What has been heard is kept."""
        for population, listener in self._listening:
            population.remove_listener(listener)
        self._listening = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listen_to_states(self, population: Population, on: Callable[..., Any], hear: Hear) -> None:
        """`on` is the population's `on_enter` or `on_exit`, whose detail is only a path."""
        by_path: dict[str, list[tuple[LayerTable, StateRow]]] = defaultdict(list)
        for table in population.graph.tables.layers:
            for state in table.states:
                by_path[state.path].append((table, state))

        def hear_unique(actor: Actor, path: str) -> None:
            if len(found := by_path.get(path, [])) == 1:
                hear(*found[0], actor)

        self._listening.append((population, on()(hear_unique)))
        for table, state in (each for found in by_path.values() if found[1:] for each in found):
            listener = on(state.path, table.name)(partial(hear, table, state))
            self._listening.append((population, listener))
