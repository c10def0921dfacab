"""A handle on one actor."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwise.api import operator_hooks, rewinding
from tickwise.api.driver import IDLE, Driver
from tickwise.api.fields import fields_of, find_cell
from tickwise.api.guesses import counting_from_start
from tickwise.api.handles import HandleState
from tickwise.api.leases import Holding
from tickwise.compiler.tables import Role
from tickwise.data.blocks import Event, Lease
from tickwise.data.diagnostics import printable
from tickwise.data.fields import ActorHandle, ActorId
from tickwise.data.services import Result
from tickwise.data.time import to_seconds
from tickwise.layout.row import STOPPED, SUSPENDED
from tickwise.sim import rate
from tickwise.sim.durations import state_length
from tickwise.sim.sending import block_of, send_input
from tickwise.storage.faults import Fault
from tickwise.storage.inputs import Action, Control, Key, ScaleTime, Write

if TYPE_CHECKING:
    from tickwise.api.population import Population
    from tickwise.api.world import World
    from tickwise.inspect import Explanation, Trace
    from tickwise.inspect.past import Past
    from tickwise.inspect.records import ScriptPlace

_INTENT, _SIGNAL, _CONTEXT = Role.INTENT, Role.SIGNAL, Role.CONTEXT


class Actor(ActorHandle):
    """One actor of a population. Get one from `spawn`, `world.actor` or `population[i]`.

    Once the actor is gone, the handle raises StaleActorError, until a rewind brings it back.
    """

    # A game reads `intents` and `context` in every frame, and a slot is the quickest to read.
    __slots__ = {
        "intents": "Its intents by name. They keep their values until they are set again.",
        "context": "Its context fields by name. The game may set them between ticks.",
        **dict.fromkeys(("__weakref__", "_driver", "_population", "_ref")),
    }
    intents: Any
    context: Any
    _population: "Population"
    _driver: Driver
    _ref: HandleState

    def __init__(self, population: "Population", driver: Driver, ref: HandleState) -> None:
        _SET_POPULATION(self, population)
        _SET_DRIVER(self, driver)
        _SET_REF(self, ref)
        _SET_INTENTS(self, fields_of(ref, _INTENT, driver))
        _SET_CONTEXT(self, fields_of(ref, _CONTEXT, driver))

    # A type checker would take this as leave to set any name.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if name in ("intents", "context"):
                raise AttributeError(f"cannot replace actor.{name}: set its fields one by one")
            super().__setattr__(name, value)

    @property
    def id(self) -> ActorId:
        """Its number in the world, which saves keep and no later actor gets."""
        if (actor := self._ref.former or self._ref.id) <= 0:
            raise self._ref.stale()
        return ActorId(actor)

    @property
    def population(self) -> "Population":
        return self._population

    @property
    def world(self) -> "World":
        return self._population.world

    @property
    def alive(self) -> bool:
        """Whether it is in the world. This never raises."""
        ref = self._ref
        return ref.row is not None or ref.entry.executor.store.find(ref.id) is not None

    @property
    def key(self) -> Key | None:
        """The name that it was spawned with, by which `world.actor` finds it."""
        directory, actor = self._ref.listed_in(self._driver.simulation.directory)
        return directory.keys.get(actor)

    @property
    def owner(self) -> Any:
        """The game's own object for it, such as a sprite. It is not saved."""
        directory, actor = self._ref.listed_in(self._driver.simulation.directory)
        return directory.owners.get(actor)

    @owner.setter
    def owner(self, owner: object) -> None:
        self._ref.current_row()
        directory, actor = self._ref.listed_in(self._driver.simulation.directory)
        directory.owners[actor] = owner

    @property
    def signals(self) -> Any:
        """Which signals are up for the next tick."""
        return fields_of(self._ref, Role.SIGNAL, self._driver)

    @property
    def parameters(self) -> Any:
        return fields_of(self._ref, Role.PARAMETER, self._driver)

    def signal(self, name: str) -> None:
        """Raise a signal for the next tick."""
        entry, driver = self._ref.entry, self._driver
        try:
            cell = entry.names.cells[_SIGNAL].get(name)
        except TypeError:
            cell = None
        cell = cell or find_cell(entry.executor.layout, _SIGNAL, name)
        if driver.mode is not IDLE:
            if driver.is_queueing:
                driver.submit(Write(entry.name, self._known_id(), name, True))
                return
            driver.require_writable()
        setattr(self._ref.current_row(), cell.name, True)

    def send(self, event: Event | str) -> None:
        """Deliver an event in the next tick. The graph must list it, unless it has a chart."""
        ref, driver = self._ref, self._driver
        entry = ref.entry
        spec = entry.names.bare_events.get(event) if type(event) is str else None
        if spec is None or driver.mode is not IDLE:
            driver.submit(send_input([entry.executor.layout], event, self._known_id()))
            return
        if ref.row is None:
            ref.current_row()
        run = driver.simulation.run or driver.simulation.start_run()
        run.events[spec.name] = spec
        run.letters += ref.id, spec.name

    def state(self, layer: str | None = None) -> str | None:
        """The dotted path of the layer's deepest active state, or None.

        In a chart with several active leaves, it is the outermost parallel state.
        """
        ref = self._ref
        if (index := ref.index) is not None:
            try:
                paths, column = ref.entry.state_columns[layer]
                return paths[column[index]]  # type: ignore[no-any-return]
            except KeyError:
                pass
        entry = ref.entry
        found, row = entry.names.layer(layer), ref.current_row()
        if layer not in entry.state_columns:
            column = entry.executor.store.cell_view(found.layout.state)
            entry.state_columns[layer] = found.paths, column
        path: str | None = found.paths[getattr(row, found.state)]
        return path

    def states(self, layer: str | None = None) -> list[str]:
        """The dotted paths of the layer's active leaves, in file order."""
        found, row = self._ref.entry.names.layer(layer).layout, self._ref.current_row()
        ends = (getattr(row, region.state.name) for region in found.regions)
        states = (found.table.states[end] for end in ends if end >= 0)
        return [state.path for state in states if not state.parallel]

    def is_in(self, state: str, layer: str | None = None) -> bool:
        """Whether the state is active, itself or through one below it."""
        cell, members = self._ref.entry.names.state(state, layer)
        return getattr(self._ref.current_row(), cell.name) in members

    def paused(self, layer: str | None = None) -> list[str]:
        """The dotted paths of the layer's paused leaves, oldest first. A pop resumes the last."""
        found, row = self._ref.entry.names.layer(layer).layout, self._ref.current_row()
        leaves = list(getattr(row, found.paused.name)) if found.paused else []
        return [found.table.states[leaf].path for leaf in reversed(leaves) if leaf >= 0]

    def has_tag(self, tag: str, layer: str | None = None) -> bool:
        """Whether an active state has this tag, in any layer unless one is named."""
        tagged, row = self._ref.entry.names.tag(tag, layer), self._ref.current_row()
        return any(getattr(row, cell) in members for cell, members in tagged)

    def seconds(self, layer: str | None = None) -> float:
        """The time that the layer has spent in its deepest active state."""
        found, row = self._ref.entry.names.layer(layer), self._ref.current_row()
        state = getattr(row, found.state)
        timer = found.layout.cell(state, "seconds") if state >= 0 else None
        if found.layout.timers.left_over and getattr(row, found.layout.entering.name):
            timer = found.layout.timers.left_over
        return to_seconds(getattr(row, timer.name)) if timer else 0.0

    def progress(self, layer: str | None = None) -> float:
        """How far along the layer's deepest active state is, from 0 to 1."""
        found, row = self._ref.entry.names.layer(layer), self._ref.current_row()
        state = getattr(row, found.state)
        if state < 0:
            return 0.0
        timer, written = (found.layout.cell(state, key) for key in ("seconds", "progress"))
        if timer and (duration := found.layout.table.states[state].duration):
            layout = self._ref.entry.executor.layout
            length = state_length(duration, layout, partial(getattr, row))
            return float(min(getattr(row, timer.name) / length, 1.0))
        return float(getattr(row, written.name)) if written else 0.0

    def status(self, layer: str | None = None) -> Result:
        """How a tree or a chart has ended: `tw.SUCCEEDED`, `tw.FAILED`, or `tw.Result.RUNNING`."""
        cell, row = self._ref.entry.names.layer(layer).layout.status, self._ref.current_row()
        return Result(getattr(row, cell.name)) if cell else Result.RUNNING

    def lease(self, lease: type[Lease] | str) -> Holding:
        """What it holds of this kind of lease."""
        leases, row = self._ref.entry.executor.layout.leases, self._ref.current_row()
        cells = leases[block_of(lease, leases, "lease", self._population.name)]
        return Holding(*(getattr(row, getattr(cells, name).name) for name in Holding._fields))

    @property
    def time_scale(self) -> float:
        """Multiplies the length of its ticks. At 0 it still ticks, but no time passes."""
        return float(self._ref.current_row().time_scale)

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        given = ScaleTime(self._population.name, self._known_id(), rate.time_scale(scale))
        self._driver.submit(given)

    @property
    def suspended(self) -> bool:
        """Whether it or its population is suspended."""
        return bool((self._ref.current_row().flags | self._ref.entry.executor.held) & SUSPENDED)

    @property
    def stopped(self) -> bool:
        return bool(self._ref.current_row().flags & STOPPED)

    @property
    def fault(self) -> Fault | None:
        """Why its last tick was dropped. It stands still until `recover`."""
        self._ref.current_row()
        return self._ref.entry.executor.store.header.faults.get(self._ref.id)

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
        self._control("stop")

    def restart(self) -> None:
        """Recover from any fault, stop, and begin again in the next tick. Context is kept."""
        if self.alive:
            self.recover()
        self._control("restart")

    def despawn(self) -> None:
        """Stop, and leave the world."""
        self._ref.entry.lookups.warn_if_shifted(self._ref.id)
        executor = self._ref.entry.executor
        is_noticed = executor.has_exit_logic or executor.is_listened_to
        self._control("stop", "despawn") if is_noticed else self._control("despawn")

    def recover(self) -> None:
        """Clear the fault, after calling `restore` on the operators that its tick had reached."""
        if (fault := self.fault) is not None:
            if fault.touched:
                self._driver.require_writable()
                failed = operator_hooks.restore_after_fault(
                    self._driver, self._population.name, self.id
                )
                operator_hooks.raise_first(failed)
            self._control("recover")

    @counting_from_start
    def rewind(self, tick: int) -> None:
        """Put this actor back as it was after `tick`, while the rest of the world goes on."""
        self._ref.current_row()
        rewinding.rewind_actor(self._driver, self._population.name, self.id, tick)

    def scripts(self, layer: str | None = None) -> list["ScriptPlace"]:
        """Where each script of its active states is, in one layer or in all."""
        from tickwise.inspect.scripts import scripts_of

        entry, row = self._ref.entry, self._ref.current_row()
        layout = entry.executor.layout
        layers = layout.layers if layer is None else [entry.names.layer(layer).layout]
        row = np.frombuffer(bytes(row), layout.record.dtype)[0]
        return [script for each in layers for script in scripts_of(layout, each, row)]

    def trace(self, tick: int | None = None) -> "Trace":
        """All that its layers did in `tick`, by default the last, as data.

        It runs a copy of that tick again, so it changes nothing and calls no operator.
        """
        from tickwise.inspect import trace

        return trace(self._past(), str(self), tick)

    def why(
        self, question: str | None = None, tick: int | None = None, layer: str | None = None
    ) -> "Explanation":
        """Why a transition ("A -> B") did or did not fire in `tick`, by default the last.

        With a state's name, why it is or is not active; with nothing, what each layer chose.
        """
        from tickwise.inspect import why

        return why(self._past(), str(self), question, tick, layer)

    def __str__(self) -> str:
        return self._ref.entry.label(self._ref.id)

    def __repr__(self) -> str:
        if not self.alive:
            return f"<Actor {self}: {'waiting to spawn' if self._ref.id < 0 else 'gone'}>"
        layers = self._population.graph.tables.layers
        states = ", ".join(f"{it.name}={'+'.join(self.states(it.name)) or None}" for it in layers)
        notes = [word for word in ("suspended", "stopped") if getattr(self, word)]
        notes += [f"faulted: {self.fault.message}"] if self.fault else []
        return printable(f"<Actor {self}: {'; '.join([states, *notes])}>")

    def __reduce__(self) -> tuple[Any, ...]:
        # The game has no way to a handle by an id that may be gone or provisional.
        return type(self._population)._actor, (self._population, self._ref.id)  # noqa: SLF001

    def _known_id(self) -> int:
        return self._ref.id_for_input(self._driver.is_queueing)

    def _control(self, *actions: Action) -> None:
        name, actor = self._population.name, self._known_id()
        self._driver.submit(*(Control(name, actor, action) for action in actions))

    def _past(self) -> "Past":
        from tickwise.inspect.past import Past

        self._driver.require_between_ticks("explain a tick")
        return Past(self._driver.simulation, self._ref.entry.executor, self.id)


# These go past `Actor.__setattr__`, which would double the cost of making a handle.
_SET_POPULATION, _SET_DRIVER, _SET_REF, _SET_INTENTS, _SET_CONTEXT = (
    vars(Actor)[name].__set__ for name in ("_population", "_driver", "_ref", "intents", "context")
)
