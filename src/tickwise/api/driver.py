"""Stands between the game and the simulation: takes its requests, and tells its listeners."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakValueDictionary

from tickwise.api.errors import BusyError, TickError
from tickwise.api.listeners import Listener, heard
from tickwise.api.reselection import Reselections
from tickwise.data.interrupts import uninterrupted
from tickwise.sim import commands
from tickwise.sim.executor import Outcome
from tickwise.sim.shared import SharedStore
from tickwise.sim.simulation import Simulation
from tickwise.storage.faults import Fault
from tickwise.storage.inputs import Control, Input, Spawn

if TYPE_CHECKING:
    from tickwise.api.actor import Actor
    from tickwise.api.population import Population

# Far below any real id or target, for actors whose spawn waits for the next tick.
_FIRST_PROVISIONAL_ID = -(1 << 62)


class Mode(Enum):
    IDLE = ""
    TICKING = "a tick"
    LISTENING = "a listener"
    CORRECTING = "a replay's correction"
    PREVIEWING = "a preview"


# Naming an enum's member through its class is slow, and every frame needs these.
IDLE, TICKING = Mode.IDLE, Mode.TICKING


class Observer(Protocol):
    """A tool that follows a world, such as a recorder. It is called only between ticks."""

    def before_tick(self) -> None: ...

    def after_tick(self) -> None:
        """The tick has committed, and listeners have not been called yet."""

    def jumped(self) -> None:
        """The present was replaced: by a rewind, a replay, a load or a reload."""


class Driver:
    """`put_right` is called when a tick was undone, though its operators may have acted."""

    def __init__(
        self, simulation: Simulation, restore_operators: Callable[["Driver"], None]
    ) -> None:
        self.simulation = simulation
        self._restore_operators = restore_operators
        self.shared = SharedStore(simulation)
        self.mode = Mode.IDLE
        self.populations: dict[str, Population] = {}
        self.handles: WeakValueDictionary[int, Actor] = WeakValueDictionary()
        self.observers: list[Observer] = []
        # What the world calls to tick. A debugger puts itself here, so it costs nothing until then.
        self.tick: Callable[[int | None], None] = self.run_tick
        # What listeners and operators have asked for, each with the actor being operated on.
        self.requests: list[tuple[Input, int]] = []
        # The requests as they stood after each tick in history that had any, for a rewind.
        self.past_requests: dict[int, list[tuple[Input, int]]] = {}
        self.acting = 0
        self.is_replaying = False
        self._unheard: list[tuple[Any, Fault]] = []
        self._errors: list[Exception] = []
        self._reselections = Reselections(self)
        self._ticks_to_look = 1

    def require_idle(self, action: str) -> None:
        if self.mode is not Mode.IDLE:
            raise BusyError(f"cannot {action} inside {self.mode.value}: do it once that is over")

    def require_writable(self) -> None:
        if self.mode is Mode.TICKING:
            raise BusyError("cannot set a field inside a tick: take tw.Write[...] instead")
        if self.mode is Mode.PREVIEWING:
            raise BusyError("cannot change anything inside a preview: rewind instead")

    @contextmanager
    def inside(self, mode: Mode) -> Iterator[None]:
        outer, self.mode = self.mode, mode
        try:
            yield
        finally:
            self.mode = outer

    @property
    def is_queueing(self) -> bool:
        return self.mode in (Mode.TICKING, Mode.LISTENING)

    def next_id(self) -> int:
        """The id by which to know the next actor that is spawned."""
        if not self.is_queueing:
            return self.simulation.tick_state.next_id
        spawns = (given for given, _ in reversed(self.requests) if isinstance(given, Spawn))
        return next((spawn.first_id + spawn.count for spawn in spawns), _FIRST_PROVISIONAL_ID)

    def submit(self, *inputs: Input) -> None:
        """Apply input now, or from a listener or an operator, at the start of the next tick."""
        if self.is_queueing:
            if not self.is_replaying:
                is_batch = any(
                    executor.is_in_batch for executor in self.simulation.executors.values()
                )
                acting = self.acting if self.mode is Mode.TICKING and not is_batch else 0
                self.requests += [(given, acting) for given in inputs]
            return
        self.require_writable()
        self._apply(inputs)

    @uninterrupted
    def _apply(self, inputs: Iterable[Input]) -> None:
        for given in inputs:
            self._prepare_exits(given)
            self._tell_of_stop(commands.apply(self.simulation, given))
        self.raise_problems()

    def run_tick(self, flicks: int | None) -> None:
        if self.mode is not IDLE:
            self.require_idle("tick")
        if self.observers or self.shared.lent or self.requests:
            self._prepare()
        outcomes, asked_before = None, len(self.requests)
        try:
            self.mode = TICKING
            outcomes = self.simulation.tick(flicks)
            if outcomes or self.requests or self.observers:
                self._follow_up(outcomes)
            self.mode = IDLE
        except BaseException:
            if outcomes is None:
                self._abandon(asked_before)
            elif self.mode is TICKING:
                self._follow_up(outcomes)
            raise
        if self._unheard or self._errors:
            self.raise_problems()
        self._ticks_to_look -= 1
        if self._ticks_to_look <= 0:
            self._ticks_to_look = self._reselections.look()
            self._expire_requests()

    @uninterrupted
    def _prepare(self) -> None:
        for observer in self.observers[:]:
            observer.before_tick()
        if self.shared.lent:
            self.shared.take_back()
        if self.requests:
            self._serve_requests()

    @uninterrupted
    def _follow_up(self, outcomes: list[Outcome]) -> None:
        """All that is owed to a tick that has committed."""
        self.mode = IDLE
        if self.requests:
            faulted = {actor for outcome in outcomes for actor in outcome.faults}
            if faulted:
                self.drop_requests([each for each in self.requests if each[1] not in faulted])
            self.note_requests()
        for observer in self.observers[:]:
            observer.after_tick()
        if outcomes:
            self.tell(outcomes)
            self.note_requests()

    @uninterrupted
    def _abandon(self, asked_before: int) -> None:
        self.mode = IDLE
        self.drop_requests(self.requests[:asked_before])
        self._restore_operators(self)

    def note_requests(self) -> None:
        """Make the waiting requests part of the state after the present tick."""
        if self.requests:
            self.past_requests[self.simulation.ticks] = self.requests[:]
        else:
            self.past_requests.pop(self.simulation.ticks, None)

    def _expire_requests(self) -> None:
        past, oldest = self.past_requests, self.simulation.history.oldest
        while past and (tick := next(iter(past))) < oldest:
            del past[tick]

    def jumped(self) -> None:
        past, ticks = self.past_requests, self.simulation.ticks
        while past and next(reversed(past)) > ticks:
            past.popitem()
        # After a load or a reload, history starts here.
        if ticks == self.simulation.history.oldest:
            past.clear()
            self.note_requests()
        for observer in self.observers[:]:
            observer.jumped()

    def tell(self, outcomes: Iterable[Outcome]) -> None:
        """Call listeners for these outcomes. What goes wrong waits for `raise_problems`."""
        rounds = [(o, self.populations[o.executor.name]._listeners.by_topic) for o in outcomes]
        for (executor, notes, faults, _), by_topic in rounds:
            population, ids = self.populations[executor.name], executor.store.header.ids
            if notes is not None and by_topic:
                for listeners, row, detail in heard(by_topic, executor.layout, notes):
                    self.call(listeners, population._actor(int(ids[row])), detail)
            for actor, fault in sorted(faults.items()):
                if listeners := by_topic.get(("fault", None), ()):
                    self.call(listeners, population._actor(actor), fault)
                else:
                    self._unheard.append((population._actor(actor), fault))

    def call(self, listeners: Iterable[Listener], actor: "Actor", detail: object = None) -> None:
        outer, self.mode = self.mode, Mode.LISTENING
        try:
            for function, takes_detail in listeners:
                try:
                    function(actor, detail) if takes_detail else function(actor)
                except Exception as error:
                    self._errors.append(error)
        finally:
            self.mode = outer

    def raise_problems(self) -> None:
        """Raise TickError for the faults that nobody heard and the listeners that raised."""
        unheard, errors, self._unheard, self._errors = self._unheard, self._errors, [], []
        if unheard or errors:
            raise TickError(unheard, errors)

    def renumber(self, first: int, stop: int, spawns: Iterable[tuple[int, int, int]]) -> None:
        """Make the handles of ids from `first` to `stop` stale, unless `spawns` gives new ids."""
        moved = {actor: handle for actor, handle in self.handles.items() if first <= actor < stop}
        self.reassign(moved, spawns)

    def reassign(self, moved: dict[int, "Actor"], spawns: Iterable[tuple[int, int, int]]) -> None:
        for actor, handle in moved.items():
            if self.handles.get(actor) is handle:
                del self.handles[actor]
            handle._become(0)
        for old, new, count in spawns if moved else ():
            inside = range(old, old + count)
            for actor in [a for a in (inside if count < len(moved) else moved) if a in inside]:
                if handle_moved := moved.get(actor):
                    handle_moved._become(actor - old + new)
                    self.handles[actor - old + new] = handle_moved

    def drop_requests(self, kept: Sequence[tuple[Input, int]] = ()) -> None:
        """Forget all requests but `kept`. The handles of the forgotten spawns go stale."""
        if any(isinstance(given, Spawn) for given, _ in self.requests):
            spawns = [(s.first_id, s.first_id, s.count) for s, _ in kept if isinstance(s, Spawn)]
            self.renumber(_FIRST_PROVISIONAL_ID, 0, spawns)
        self.requests = list(kept)

    def _serve_requests(self) -> None:
        requests, self.requests = self.requests, []
        waiting = {}
        if any(isinstance(given, Spawn) for given, _ in requests):
            waiting = {actor: handle for actor, handle in self.handles.items() if actor < 0}
            self.reassign(waiting, ())
        renumbering = commands.Renumbering(self.simulation)
        for given, _ in requests:
            try:
                if isinstance(given, Spawn):
                    self.populations[given.population]._check_key(given.key)
                self._prepare_exits(given)
                self._tell_of_stop(renumbering.apply(given))
            except (ValueError, MemoryError) as error:
                self._errors.append(error)
                continue
            if isinstance(given, Spawn):
                spawned = range(given.first_id, given.first_id + given.count)
                found = {actor: waiting[actor] for actor in spawned if actor in waiting}
                self.reassign(found, renumbering.spawns[-1:])
                if given.is_restored:
                    _, first, count = renumbering.spawns[-1]
                    self.populations[given.population]._tell_restored(range(first, first + count))

    def _prepare_exits(self, given: Input) -> None:
        """Before a stop, log what its exits can read, which a replay would only set later."""
        if isinstance(given, Control) and given.action in ("stop", "restart"):
            executor = self.simulation.executors[given.population]
            if executor.has_exit_logic:
                self.shared.record()
                executor.store.log_intents(given.actor)

    def _tell_of_stop(self, outcome: Outcome | None) -> None:
        """An exit that raises cannot keep an actor from stopping, so unheard it is a warning."""
        if outcome is None or self.is_replaying:
            return
        known = len(self._unheard)
        self.tell([outcome])
        failed, self._unheard = self._unheard[known:], self._unheard[:known]
        for actor, fault in failed:
            warnings.warn(f"{actor} stopped, but an exit raised:\n{fault.traceback}", stacklevel=6)
