"""All the actors of one graph in one world."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from tickwise.api.actor import Actor
from tickwise.api.driver import Driver
from tickwise.api.fields import PopulationFields
from tickwise.api.listener_decorators import Listening
from tickwise.api.listeners import Listeners
from tickwise.compiler.graph import Graph
from tickwise.compiler.tables import Role
from tickwise.data.diagnostics import printable
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.sim import rate
from tickwise.sim.executor import Executor
from tickwise.sim.values import checked, checked_column
from tickwise.storage.inputs import Action, Control, Input, Key, ScaleTime, Spawn

if TYPE_CHECKING:
    from tickwise.api.world import World
    from tickwise.persist.migration.report import Fallback, Migrate, MigrationReport


class Population(Listening):
    """Made by `world.add`. Its actors and its columns are in the order of spawning."""

    def __init__(self, world: "World", driver: Driver, executor: Executor) -> None:
        self._world = world
        self._driver = driver
        self._listeners = Listeners()
        self._adopt(executor)

    @property
    def name(self) -> str:
        return self._executor.name

    @property
    def world(self) -> "World":
        return self._world

    @property
    def graph(self) -> Graph:
        return self._executor.wiring.graph

    @property
    def row_size(self) -> int:
        """The bytes that one actor takes, in the present and in each tick of history."""
        return self._executor.layout.size

    @property
    def dropped_events(self) -> int:
        """How many events were lost: lossy ones, and any for a faulted or stopped actor."""
        return self._executor.store.header.dropped

    @property
    def ids(self) -> NDArray[np.int64]:
        """The actors' ids, as a column."""
        self._executor.store.compact()
        ids = self._executor.store.header.ids.view()
        ids.flags.writeable = False
        return ids

    @property
    def intents(self) -> Any:
        return PopulationFields(self, Role.INTENT)

    @property
    def signals(self) -> Any:
        return PopulationFields(self, Role.SIGNAL)

    @property
    def context(self) -> Any:
        return PopulationFields(self, Role.CONTEXT)

    @property
    def parameters(self) -> Any:
        return PopulationFields(self, Role.PARAMETER)

    def spawn(self, /, key: Key | None = None, owner: object = None, **fields: Any) -> Actor:
        """Add an actor. `fields` set its parameters, context and intents. No callback runs."""
        self._check_key(key)
        values = {name: checked(name, kind, fields[name]) for name, kind in self._settable(fields)}
        actor = self._driver.next_id()
        self._driver.submit(Spawn(self.name, actor, 1, values, key, owner))
        return self._actor(actor)

    def spawn_many(self, count: int, /, **fields: Any) -> Sequence[Actor]:
        """Add `count` actors. Each of `fields` is one value for all, or has one for each."""
        count = rate.whole_number("count", count, 0)
        self._executor.store.check_room(len(self) + count)
        values = {
            name: checked_column(name, kind, fields[name], count)
            for name, kind in self._settable(fields)
        }
        first = self._driver.next_id()
        self._driver.submit(Spawn(self.name, first, count, values))
        spawned = _Spawned(self, range(first, first + count))
        # The ids of a spawn that waits will change, and only handles follow that.
        return tuple(spawned) if self._driver.is_queueing else spawned

    def is_in(self, state: str, layer: str | None = None) -> NDArray[np.bool_]:
        """For each actor, whether the state is active."""
        found, members = self._executor.names.state(state, layer)
        self._executor.store.compact()
        column = self._executor.store.column(found.layout.state)
        inside: NDArray[np.bool_] = (column >= members.start) & (column < members.stop)
        return inside

    def count(self, state: str, layer: str | None = None) -> int:
        """How many actors are in the state, or in one below it."""
        return int(np.count_nonzero(self.is_in(state, layer)))

    def counts(self, layer: str | None = None) -> dict[str, int]:
        """How many actors have each state as their deepest, leaving out those that none has."""
        found = self._executor.names.layer(layer)
        self._executor.store.compact()
        column = self._executor.store.column(found.layout.state)
        totals = np.bincount(column[column >= 0]).tolist()
        return {
            path: total for path, total in zip(found.paths, totals, strict=False) if path and total
        }

    @property
    def time_scale(self) -> float:
        """Multiplies the length of every actor's ticks, on top of the actor's own."""
        return self._executor.store.header.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._driver.submit(ScaleTime(self.name, None, rate.time_scale(scale)))

    @property
    def suspended(self) -> bool:
        return self._executor.store.header.suspended

    def suspend(self) -> None:
        """Hold every actor still, later ones too, while other populations go on."""
        self._driver.submit(Control(self.name, None, "suspend"))

    def resume(self) -> None:
        """Undo `suspend`. An actor that was suspended by itself stays so."""
        self._driver.submit(Control(self.name, None, "resume"))

    def step(self) -> None:
        """Let every suspended actor take part in the world's next tick and no other."""
        self._driver.submit(Control(self.name, None, "step"))

    def stop(self) -> None:
        """Stop every actor."""
        self._driver.submit(*self._stopping(None, "stop"))

    def restart(self) -> None:
        """Restart every actor."""
        for actor in list(self._executor.store.header.faults):
            self._actor(actor).recover()
        self._driver.submit(*self._stopping(None, "restart"))

    def reload(
        self,
        graph: Graph,
        operators: Iterable[object] | None = None,
        *,
        fallback: "Fallback" = None,
        migrate: "Migrate" = None,
    ) -> "MigrationReport":
        """Run `graph` from now on, adapting the actors as `world.restore` does, all or nothing.

        Handles, listeners and, unless others are given, operators stay. History starts again.
        """
        from tickwise.api import reloading

        swaps = {self.name: reloading.Swap(graph, operators)}
        return reloading.reload(self._world, swaps, fallback, migrate)

    def __len__(self) -> int:
        return len(self._executor.store)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Actor]:
        """Goes over the actors as they are now, so the loop may spawn and despawn."""
        return map(self._actor, self.ids.tolist())

    def __contains__(self, actor: object) -> bool:
        return isinstance(actor, Actor) and actor.population is self and actor.alive

    @overload
    def __getitem__(self, index: int) -> Actor: ...
    @overload
    def __getitem__(self, index: slice) -> list[Actor]: ...
    def __getitem__(self, index: int | slice) -> Actor | list[Actor]:
        if isinstance(index, slice):
            return [self._actor(actor) for actor in self.ids[index].tolist()]
        return self._actor(self._executor.store.id_at(operator.index(index)))

    def __repr__(self) -> str:
        first = self.graph.tables.layers[0].name
        busiest = sorted(self.counts(first).items(), key=lambda item: -item[1])
        parts = [f"{len(self):,} actor{'s' * (len(self) != 1)}"]
        parts += [", ".join(f"{total:,} in {path}" for path, total in busiest[:4])] * bool(busiest)
        parts += (
            [f"{faulted:,} faulted"] if (faulted := len(self._executor.store.header.faults)) else []
        )
        return printable(
            f"<Population {self.name}: {'; '.join(parts + ['suspended'] * self.suspended)}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._world).population, (self._world, self.name)

    def _adopt(self, executor: Executor) -> None:
        self._executor = executor
        executor.is_listened_to = self._listeners.need_notes
        executor.runner.python.work.actor_at = self._actor_at
        self._by_row: tuple[object, list[Actor]] = (None, [])

    def _actor(self, actor: int) -> Actor:
        handles = self._driver.handles
        handle = handles.get(actor)
        if handle is None or handle._population is not self:
            handle = handles[actor] = Actor(self, actor)
        return handle

    def _actor_at(self, row: int) -> Actor:
        """For operators, which ask for every row in every tick."""
        ids = self._executor.store.header.ids
        if self._by_row[0] is not ids:
            self._by_row = (ids, [None] * len(ids))  # type: ignore[list-item]
        actor = self._by_row[1][row]
        if actor is None or actor._id <= 0:
            actor = self._by_row[1][row] = self._actor(int(ids[row]))
        self._driver.acting = actor._id
        return actor

    def _tell_restored(self, ids: Iterable[int]) -> None:
        if listeners := self._listeners.by_topic.get(("restore", None)):
            for actor in ids:
                self._driver.call(listeners, self._actor(int(actor)))

    def _check_key(self, key: object) -> None:
        if key is None:
            return
        if isinstance(key, bool) or not isinstance(key, str | int):
            raise TypeError(f"a key is a str or an int, so that it can be saved, not {key!r}")
        simulation = self._driver.simulation
        is_taken = any(simulation.find(actor) for actor in simulation.directory.holders(key))
        if is_taken and not self._driver.is_queueing:
            raise ValueError(f"another actor has the key {key!r}: despawn it, or choose another")

    def _settable(self, fields: dict[str, Any]) -> list[tuple[str, Any]]:
        """The type of each of `fields`, once their names are known to be right and complete."""
        variables = self._executor.layout.variables
        for name in fields:
            if name in self._executor.names.cells[Role.SIGNAL]:
                raise UnknownNameError(f'"{name}" is a signal of {self.name}: spawn, then signal()')
            if name not in variables or variables[name].is_internal:
                known = (v.name for v in variables.values() if v.role is not Role.SIGNAL)
                raise unknown_name("parameter, context field or intent", name, self.name, known)
        if missing := [v.name for v in variables.values() if v.required and v.name not in fields]:
            wanted = ", ".join(f"{name}=..." for name in missing)
            raise TypeError(f"{self.name} has parameters with no default: spawn it with {wanted}")
        return [(name, variables[name].type) for name in fields]

    def _stopping(self, actor: Actor | None, action: Action) -> list[Input]:
        """The input that stops, restarts or despawns an actor, or all of them."""
        actor_id, executor = actor._known_id() if actor else None, self._executor
        inputs: list[Input] = []
        if action == "despawn" and (executor.has_exit_logic or executor.is_listened_to):
            inputs.append(Control(self.name, actor_id, "stop"))
        return [*inputs, Control(self.name, actor_id, action)]


class _Spawned(Sequence[Actor]):
    """The actors of one `spawn_many`, whose handles are made only when they are asked for."""

    def __init__(self, population: Population, ids: range) -> None:
        self._population, self._ids = population, ids

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Spawned(self._population, self._ids[index])
        return self._population._actor(self._ids[index])

    def __repr__(self) -> str:
        return f"<{len(self):,} actors of {printable(self._population.name)}>"
