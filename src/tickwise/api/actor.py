"""A handle on one actor."""

from typing import TYPE_CHECKING, Any

from tickwise.api import operator_hooks, rewinding
from tickwise.api.driver import IDLE
from tickwise.api.errors import StaleActorError
from tickwise.api.fields import ActorFields, find_cell
from tickwise.api.leases import Holding
from tickwise.compiler.tables import Role
from tickwise.data.blocks import Event, Lease
from tickwise.data.diagnostics import printable
from tickwise.data.fields import ActorId
from tickwise.data.services import ActorHandle, Result
from tickwise.data.time import to_seconds
from tickwise.layout.row import STOPPED, SUSPENDED
from tickwise.sim import rate
from tickwise.sim.sending import block_of, send_input
from tickwise.storage.faults import Fault
from tickwise.storage.inputs import Action, Control, Key, ScaleTime, Write

if TYPE_CHECKING:
    from tickwise.api.population import Population
    from tickwise.api.world import World
    from tickwise.inspect import Explanation, Trace

_SIGNAL = Role.SIGNAL


class Actor(ActorHandle):
    """One actor of a population. Get one from `spawn`, `world.actor` or `population[i]`.

    Once the actor is gone, the handle raises StaleActorError, until a rewind brings it back.
    """

    __slots__ = ("__weakref__", "_context", "_id", "_intents", "_population", "_row", "_version")

    def __init__(self, population: "Population", actor: int) -> None:
        self._population = population
        self._intents: ActorFields | None = None
        self._context: ActorFields | None = None
        self._row: Any = None
        self._become(actor)

    @property
    def id(self) -> ActorId:
        """Its number in the world, which saves keep and no later actor gets."""
        if self._id <= 0:
            raise self._stale()
        return ActorId(self._id)

    @property
    def population(self) -> "Population":
        return self._population

    @property
    def world(self) -> "World":
        return self._population.world

    @property
    def alive(self) -> bool:
        """Whether it is in the world. This never raises."""
        store = self._population._executor.store
        return self._version is store.version or store.find(self._id) is not None

    @property
    def key(self) -> Key | None:
        """The name that it was spawned with, by which `world.actor` finds it."""
        return self._population._driver.simulation.directory.keys.get(self._id)

    @property
    def owner(self) -> Any:
        """The game's own object for it, such as a sprite. It is not saved."""
        return self._population._driver.simulation.directory.owners.get(self._id)

    @owner.setter
    def owner(self, owner: object) -> None:
        self._current_row()
        self._population._driver.simulation.directory.owners[self._id] = owner

    @property
    def intents(self) -> Any:
        """Its intents by name. They keep their values until they are set again."""
        if self._intents is None:
            self._intents = ActorFields(self, Role.INTENT)
        return self._intents

    @property
    def signals(self) -> Any:
        """Which signals are up for the next tick."""
        return ActorFields(self, Role.SIGNAL)

    @property
    def context(self) -> Any:
        """Its context fields by name. The game may set them between ticks."""
        if self._context is None:
            self._context = ActorFields(self, Role.CONTEXT)
        return self._context

    @property
    def parameters(self) -> Any:
        return ActorFields(self, Role.PARAMETER)

    def signal(self, name: str) -> None:
        """Raise a signal for the next tick."""
        population = self._population
        executor, driver = population._executor, population._driver
        cell = executor.names.cells[_SIGNAL].get(name) or find_cell(executor.layout, _SIGNAL, name)
        if driver.mode is not IDLE:
            if driver.is_queueing:
                driver.submit(Write(population.name, self._known_id(), name, True))
                return
            driver.require_writable()
        setattr(self._current_row(), cell.name, True)

    def send(self, event: Event | str) -> None:
        """Deliver an event in the next tick. The graph must list it."""
        population = self._population
        population._driver.submit(
            send_input([population._executor.layout], event, self._known_id())
        )

    def state(self, layer: str | None = None) -> str | None:
        """The dotted path of the layer's deepest active state, or None."""
        _, cell, paths = self._population._executor.names.layer(layer)
        path: str | None = paths[getattr(self._current_row(), cell)]
        return path

    def is_in(self, state: str, layer: str | None = None) -> bool:
        """Whether the state is active, itself or through one below it."""
        found, members = self._population._executor.names.state(state, layer)
        return getattr(self._current_row(), found.state) in members

    def seconds(self, layer: str | None = None) -> float:
        """The time that the layer has spent in its deepest active state."""
        found, row = self._population._executor.names.layer(layer), self._current_row()
        state = getattr(row, found.state)
        timer = found.layout.cell(state, "seconds") if state >= 0 else None
        return to_seconds(getattr(row, timer.name)) if timer else 0.0

    def progress(self, layer: str | None = None) -> float:
        """How far along the layer's deepest active state is, from 0 to 1."""
        found, row = self._population._executor.names.layer(layer), self._current_row()
        state = getattr(row, found.state)
        if state < 0:
            return 0.0
        timer, written = (found.layout.cell(state, key) for key in ("seconds", "progress"))
        if timer and (duration := found.layout.table.states[state].duration):
            return float(min(getattr(row, timer.name) / duration, 1.0))
        return float(getattr(row, written.name)) if written else 0.0

    def status(self, layer: str | None = None) -> Result:
        """How a tree layer has ended: `tw.SUCCEEDED`, `tw.FAILED`, or `tw.Result.RUNNING`."""
        cell, row = self._population._executor.names.layer(layer).layout.status, self._current_row()
        return Result(getattr(row, cell.name)) if cell else Result.RUNNING

    def lease(self, lease: type[Lease] | str) -> Holding:
        """What it holds of this kind of lease."""
        leases, row = self._population._executor.layout.leases, self._current_row()
        cells = leases[block_of(lease, leases, "lease", self._population.name)]
        return Holding(*(getattr(row, getattr(cells, name).name) for name in Holding._fields))

    @property
    def time_scale(self) -> float:
        """Multiplies the length of its ticks. At 0 it still ticks, but no time passes."""
        return float(self._current_row().time_scale)

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        given = ScaleTime(self._population.name, self._known_id(), rate.time_scale(scale))
        self._population._driver.submit(given)

    @property
    def suspended(self) -> bool:
        """Whether it or its population is suspended."""
        return bool((self._current_row().flags | self._population._executor.held) & SUSPENDED)

    @property
    def stopped(self) -> bool:
        return bool(self._current_row().flags & STOPPED)

    @property
    def fault(self) -> Fault | None:
        """Why its last tick was dropped. It stands still until `recover`."""
        self._current_row()
        return self._population._executor.store.header.faults.get(self._id)

    def suspend(self) -> None:
        """Stand still. Signals pass it by; reliable events wait for it."""
        self._control("suspend")

    def resume(self) -> None:
        self._control("resume")

    def step(self) -> None:
        """While suspended, take part in the world's next tick and no other."""
        self._control("step")

    def stop(self) -> None:
        """Exit every state now, give up all leases, and stand still until `restart`."""
        self._population._driver.submit(*self._population._stopping(self, "stop"))

    def restart(self) -> None:
        """Recover from any fault, stop, and begin again in the next tick. Context is kept."""
        if self.alive:
            self.recover()
        self._population._driver.submit(*self._population._stopping(self, "restart"))

    def despawn(self) -> None:
        """Stop, and leave the world."""
        self._population._driver.submit(*self._population._stopping(self, "despawn"))

    def recover(self) -> None:
        """Clear the fault, after calling `restore` on the operators that its tick had reached."""
        fault, driver, executor = self.fault, self._population._driver, self._population._executor
        if fault is not None:
            if fault.touched:
                driver.require_writable()
                rows = [executor.store.find(self._id) or 0]
                operator_hooks.raise_first(
                    operator_hooks.restore(driver, [(executor, rows)], fault.touched)
                )
            self._control("recover")

    def rewind(self, tick: int) -> None:
        """Put this actor back as it was after `tick`, while the rest of the world goes on."""
        self._current_row()
        rewinding.rewind_actor(self._population._driver, self._population._executor, self._id, tick)

    def trace(self, tick: int | None = None) -> "Trace":
        """All that its layers did in `tick`, by default the last, as data.

        It runs a copy of that tick again, so it changes nothing and calls no operator.
        """
        from tickwise.inspect import trace

        return trace(self, tick)

    def why(
        self, question: str | None = None, tick: int | None = None, layer: str | None = None
    ) -> "Explanation":
        """Why a transition ("A -> B") did or did not fire in `tick`, by default the last.

        With a state's name, why it is or is not active; with nothing, what each layer chose.
        """
        from tickwise.inspect import why

        return why(self, question, tick, layer)

    def __str__(self) -> str:
        name = f"#{self._id}" if self.key is None else repr(self.key)
        return printable(f"{self._population.name} {name if self._id > 0 else 'actor'}")

    def __repr__(self) -> str:
        if not self.alive:
            return f"<Actor {self}: {'waiting to spawn' if self._id < 0 else 'gone'}>"
        layers = self._population.graph.tables.layers
        states = ", ".join(f"{layer.name}={self.state(layer.name)}" for layer in layers)
        notes = [word for word in ("suspended", "stopped") if getattr(self, word)]
        notes += [f"faulted: {self.fault.message}"] if self.fault else []
        return printable(f"<Actor {self}: {'; '.join([states, *notes])}>")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._population)._actor, (self._population, self._id)

    def _become(self, actor: int) -> None:
        """Stand for another id: 0 for none, and below that for a spawn that is waiting."""
        self._id = actor
        self._version: object = None

    def _current_row(self) -> Any:
        store = self._population._executor.store
        if self._version is not store.version:
            row = store.find(self._id)
            if row is None:
                raise self._stale()
            self._row, self._version = store.view(row), store.version
        return self._row

    def _known_id(self) -> int:
        """Its id for input, which may name an actor that is still waiting to spawn."""
        if self._id >= 0 or not self._population._driver.is_queueing:
            self._current_row()
        return self._id

    def _control(self, action: Action) -> None:
        self._population._driver.submit(Control(self._population.name, self._known_id(), action))

    def _stale(self) -> StaleActorError:
        if self._id < 0:
            return StaleActorError(f"this {self} was spawned by a listener: it arrives next tick")
        return StaleActorError(
            f"{self} is not in the world: it was despawned, or belongs to another time; "
            "test actor.alive, or find it again with world.actor(key)"
        )
