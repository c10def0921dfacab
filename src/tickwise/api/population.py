"""All the actors of one graph in one world."""

import operator
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from tickwise.api.actor import Actor
from tickwise.api.driver import Driver
from tickwise.api.fields import PopulationFields, find_cell
from tickwise.api.handles import PopulationEntry
from tickwise.api.listener_decorators import ListenerDecorators
from tickwise.api.tables import chosen_rows, state_column, table_of
from tickwise.compiler.api import load
from tickwise.compiler.graph import Graph
from tickwise.compiler.tables import Role
from tickwise.data.blocks import Event
from tickwise.data.diagnostics import printable
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.data.interrupts import uninterrupted
from tickwise.layout.messages import TO_EVERYONE
from tickwise.sim import rate
from tickwise.sim.executor import Executor
from tickwise.sim.sending import send_input
from tickwise.sim.values import checked, checked_column
from tickwise.storage.inputs import (
    Control,
    DespawnMany,
    Key,
    ScaleTime,
    Send,
    SendMany,
    Spawn,
    Write,
)
from tickwise.storage.rows import RowStore

if TYPE_CHECKING:
    from tickwise.api.world import World
    from tickwise.persist.migration.report import Fallback, Migrate, MigrationReport


class Population(ListenerDecorators):
    """Made by `world.add`. Its actors and its columns are in the order of spawning."""

    def __init__(self, world: "World", driver: Driver, executor: Executor) -> None:
        self._world, self._driver = world, driver
        self._entry = driver.populations[executor.name] = PopulationEntry(
            driver.simulation, executor, driver.handles, partial(Actor, self, driver)
        )

    @property
    def name(self) -> str:
        return self._entry.name

    @property
    def world(self) -> "World":
        return self._world

    @property
    def graph(self) -> Graph:
        return self._entry.executor.wiring.graph

    @property
    def engine(self) -> Literal["python", "native"]:
        """The world's, except that it is "python" until a compile in the background is done."""
        return "native" if self._entry.executor.runner.natives else "python"

    @property
    def row_size(self) -> int:
        """The bytes that one actor takes, in the present and in each tick of history."""
        return self._entry.executor.layout.size

    @property
    def dropped_events(self) -> int:
        """How many events were lost: lossy ones, and any for a faulted or stopped actor."""
        return self._store.header.dropped

    @property
    def ids(self) -> NDArray[np.int64]:
        """The actors' ids, as a column."""
        self._entry.lookups.forget()
        self._store.compact()
        ids = self._store.header.ids.view()
        ids.flags.writeable = False
        return ids

    @property
    def intents(self) -> Any:
        return PopulationFields(self._entry, Role.INTENT, self._driver)

    @property
    def signals(self) -> Any:
        return PopulationFields(self._entry, Role.SIGNAL, self._driver)

    @property
    def context(self) -> Any:
        return PopulationFields(self._entry, Role.CONTEXT, self._driver)

    @property
    def parameters(self) -> Any:
        return PopulationFields(self._entry, Role.PARAMETER, self._driver)

    def spawn(self, /, key: Key | None = None, owner: object = None, **fields: Any) -> Actor:
        """Add an actor. `fields` set its parameters, context and intents. No callback runs."""
        _check_key(key)
        for name, given in (("key", key), ("owner", owner)):
            if given is not None and name in self._entry.executor.layout.variables:
                message = (
                    f"spawn({name}=...) gives the actor its {name}, and does not set the field "
                    f'"{name}": set that after spawning, or rename it'
                )
                warnings.warn(message, RuntimeWarning, stacklevel=2)
        values = {name: checked(name, kind, fields[name]) for name, kind in self._settable(fields)}
        first = self._driver.simulation.tick_state.next_id
        return self._actor(self._driver.spawn(Spawn(self.name, first, 1, values, key, owner)))

    def spawn_many(self, count: int, /, **fields: Any) -> Sequence[Actor]:
        """Add `count` actors. Each of `fields` is one value for all, or has one for each.

        `key=` has one for each, and `owner=` may. A field that has either name takes it instead.
        """
        count = rate.whole_number("count", count, 0)
        self._store.check_room(len(self) + count)
        variables = self._entry.executor.layout.variables
        keys, owners = (
            None if name in variables else fields.pop(name, None) for name in ("key", "owner")
        )
        values = {
            name: checked_column(name, kind, fields[name], count)
            for name, kind in self._settable(fields)
        }
        if keys is not None or owners is not None:
            return self._spawn_each(self._keys(keys, count), _owners(owners, count), values)
        first = self._driver.simulation.tick_state.next_id
        first = self._driver.spawn(Spawn(self.name, first, count, values))
        spawned = _Spawned(self._entry, range(first, first + count))
        # The ids of a spawn that waits will change, and only handles follow that.
        return tuple(spawned) if self._driver.is_queueing else spawned

    def despawn(self, where: Any) -> None:
        """Despawn many actors at once. `where` is a mask with a bool for each actor, or their ids.

        Ids of actors that are gone already are passed over.
        """
        ids, executor = self.ids[self._rows(where)], self._entry.executor
        is_noticed = executor.has_exit_logic or executor.is_listened_to
        stops = [Control(self.name, actor, "stop") for actor in ids.tolist()] if is_noticed else []
        if len(ids):
            self._driver.submit(*stops, DespawnMany(self.name, ids))

    def signal(self, name: str, where: Any = None) -> None:
        """Raise a signal for the next tick, for every actor or those of a mask or of some ids."""
        cell = find_cell(self._store.layout, Role.SIGNAL, name)
        self._store.compact()
        rows = slice(None) if where is None else self._rows(where)
        if self._driver.is_queueing:
            self._driver.submit(*(Write(self.name, a, name, True) for a in self.ids[rows].tolist()))
        else:
            self._driver.require_writable()
            self._store.column(cell)[rows] = True

    def send(self, event: Event | str, where: Any = None) -> None:
        """Deliver an event in the next tick, to every actor or those of a mask or of some ids."""
        given = send_input([self._store.layout], event, TO_EVERYONE)
        ids = self.ids.copy() if where is None else self.ids[self._rows(where)]
        if isinstance(given, Send):
            self._driver.submit(SendMany(ids, given.event, given.values))
        else:
            self._driver.submit(replace(given, among=ids))

    def states(self, layer: str | None = None) -> NDArray[np.str_]:
        """For each actor, the dotted path of the layer's deepest active state, or ""."""
        self._store.compact()
        return state_column(self._store, self._entry.names.layer(layer).layout)

    def table(self) -> dict[str, Any]:
        """Copies of the ids, each layer's states and all fields, as columns for pandas or Polars.

        A vector, a record or an array has a column for each part, such as "pos.x".
        """
        self._store.compact()
        return table_of(self._store)

    def is_in(self, state: str, layer: str | None = None) -> NDArray[np.bool_]:
        """For each actor, whether the state is active."""
        cell, members = self._entry.names.state(state, layer)
        self._store.compact()
        column = self._store.column(cell)
        inside: NDArray[np.bool_] = (column >= members.start) & (column < members.stop)
        return inside

    def has_tag(self, tag: str, layer: str | None = None) -> NDArray[np.bool_]:
        """For each actor, whether an active state has this tag."""
        tagged = self._entry.names.tag(tag, layer)
        self._store.compact()
        found, cells = np.zeros(len(self), np.bool_), self._entry.executor.layout.record.cells
        for name, members in tagged:
            found |= np.isin(self._store.column(cells[name]), list(members))
        return found

    def count(self, state: str, layer: str | None = None) -> int:
        """How many actors are in the state, or in one below it."""
        return int(np.count_nonzero(self.is_in(state, layer)))

    def counts(self, layer: str | None = None) -> dict[str, int]:
        """How many actors have each state as their deepest, leaving out those that none has."""
        found = self._entry.names.layer(layer)
        self._store.compact()
        column = np.concatenate([self._store.column(each.state) for each in found.layout.regions])
        totals = np.bincount(column[column >= 0]).tolist()
        states = zip(found.layout.table.states, totals, strict=False)
        return {state.path: total for state, total in states if total and not state.parallel}

    @property
    def time_scale(self) -> float:
        """Multiplies the length of every actor's ticks, on top of the actor's own."""
        return self._store.header.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._driver.submit(ScaleTime(self.name, None, rate.time_scale(scale)))

    @property
    def suspended(self) -> bool:
        return self._store.header.suspended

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
        self._driver.submit(Control(self.name, None, "stop"))

    def restart(self) -> None:
        """Restart every actor."""
        for actor in list(self._store.header.faults):
            self._actor(actor).recover()
        self._driver.submit(Control(self.name, None, "restart"))

    def reload(
        self,
        graph: Graph | Callable[..., object],
        operators: Iterable[object] | None = None,
        *,
        fallback: "Fallback" = None,
        migrate: "Migrate" = None,
    ) -> "MigrationReport":
        """Run `graph` from now on, adapting the actors as `world.restore` does, all or nothing.

        Handles, listeners and, unless others are given, operators stay. History starts again.
        State logic alone is a graph too, as for `world.add`.
        """
        from tickwise.api import reloading

        swaps = {self.name: reloading.Swap(load(graph) if callable(graph) else graph, operators)}
        return reloading.reload(self._driver, swaps, fallback, migrate)

    def __len__(self) -> int:
        self._entry.lookups.forget()
        return len(self._store)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Actor]:
        """Goes over the actors as they are now, so the loop may spawn and despawn."""
        return map(self._entry.actor, self.ids.tolist())

    def __contains__(self, actor: object) -> bool:
        return isinstance(actor, Actor) and actor.population is self and actor.alive

    @overload
    def __getitem__(self, index: int) -> Actor: ...
    @overload
    def __getitem__(self, index: slice) -> list[Actor]: ...
    def __getitem__(self, index: int | slice) -> Actor | list[Actor]:
        if isinstance(index, slice):
            return [self._actor(actor) for actor in self.ids[index].tolist()]
        return self._actor(self._entry.lookups.id_at(operator.index(index)))

    def __repr__(self) -> str:
        first = self.graph.tables.layers[0].name
        busiest = sorted(self.counts(first).items(), key=lambda item: -item[1])
        parts = [f"{len(self):,} actor{'s' * (len(self) != 1)}"]
        parts += [", ".join(f"{total:,} in {path}" for path, total in busiest[:4])] * bool(busiest)
        parts += [f"{faulted:,} faulted"] if (faulted := len(self._store.header.faults)) else []
        return printable(
            f"<Population {self.name}: {'; '.join(parts + ['suspended'] * self.suspended)}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._world).population, (self._world, self.name)

    @property
    def _store(self) -> RowStore:
        return self._entry.executor.store

    def _actor(self, actor: int) -> Actor:
        handle: Actor = self._entry.actor(actor)
        return handle

    def _id_of(self, given: Any) -> Any:
        if not isinstance(given, Actor):
            return given
        if given.world is not self.world:
            raise ValueError(f"{given!r} is of another world: for this one's, pass its id")
        return given.id

    def _rows(self, which: Any) -> NDArray[np.intp]:
        elsewhere = [e.store for e in self._driver.simulation.executors.values()]
        if isinstance(which, Iterable) and not hasattr(which, "__array__"):
            which = [self._id_of(each) for each in which]
        self._store.compact()
        return chosen_rows(
            self._store, which, elsewhere, self._driver.simulation.tick_state.next_id
        )

    def _keys(self, given: Any, count: int) -> Sequence[Key | None]:
        if given is None:
            return [None] * count
        if isinstance(given, str | bytes) or not isinstance(given, Iterable):
            raise TypeError(f"no two actors share a key, so give a list of keys, not {given!r}")
        keys = _one_each("key", given.tolist() if isinstance(given, np.ndarray) else given, count)
        seen = set()
        for key in (key for key in keys if key is not None):
            _check_key(key)
            if key in seen:
                raise ValueError(f"the key {key!r} is given twice")
            seen.add(key)
            if not self._driver.is_queueing:
                self._driver.simulation.check_key(key)
        return keys

    @uninterrupted
    def _spawn_each(
        self, keys: Sequence[Key | None], owners: Sequence[object], values: dict[str, Any]
    ) -> tuple[Actor, ...]:
        """An actor with a key or an owner is a spawn of its own, in history and in recordings."""
        actors = []
        for at, (key, owner) in enumerate(zip(keys, owners, strict=True)):
            own = {n: v[at : at + 1] if isinstance(v, np.ndarray) else v for n, v in values.items()}
            first = self._driver.simulation.tick_state.next_id
            spawn = Spawn(self.name, first, 1, own, key, owner)
            actors.append(self._actor(self._driver.spawn(spawn)))
        return tuple(actors)

    def _settable(self, fields: dict[str, Any]) -> list[tuple[str, Any]]:
        """The type of each of `fields`, once their names are known to be right and complete."""
        variables = self._entry.executor.layout.variables
        for name in fields:
            if name in self._entry.names.cells[Role.SIGNAL]:
                raise UnknownNameError(f'"{name}" is a signal of {self.name}: spawn, then signal()')
            if name not in variables or variables[name].is_internal:
                states = (s for layer in self.graph.tables.layers for s in layer.states)
                for use in (use for s in states for use in s.uses if name in dict(use.config)):
                    raise UnknownNameError(
                        f'"{name}" is config of {use.logic.name}, which all actors share: '
                        "to give each its own, make it a field of a tw.Context"
                    )
                known = (v.name for v in variables.values() if v.role is not Role.SIGNAL)
                raise unknown_name("parameter, context field or intent", name, self.name, known)
        if missing := [v.name for v in variables.values() if v.required and v.name not in fields]:
            wanted = ", ".join(f"{name}=..." for name in missing)
            raise TypeError(f"{self.name} has parameters with no default: spawn it with {wanted}")
        return [(name, variables[name].type) for name in fields]


def _check_key(key: object) -> None:
    if key is not None and (isinstance(key, bool) or not isinstance(key, str | int)):
        raise TypeError(f"a key is a str or an int, so that it can be saved, not {key!r}")


def _owners(given: object, count: int) -> Sequence[object]:
    is_each = isinstance(given, list | tuple | np.ndarray) and not hasattr(given, "_fields")
    return _one_each("owner", given, count) if is_each else [given] * count


def _one_each(name: str, given: Any, count: int) -> list[Any]:
    listed = list(islice(given, count + 1))
    if len(listed) != count:
        found = "more" if len(listed) > count else f"{len(listed):,}"
        raise ValueError(f"{name}= needs one for each of the {count:,} actors, and has {found}")
    return listed


class _Spawned(Sequence[Actor]):
    """The actors of one `spawn_many`, whose handles are made only when they are asked for."""

    def __init__(self, entry: PopulationEntry, ids: range) -> None:
        self._entry, self._ids = entry, ids

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Spawned(self._entry, self._ids[index])
        return self._entry.actor(self._ids[index])

    def __repr__(self) -> str:
        return f"<{len(self):,} actors of {printable(self._entry.name)}>"
