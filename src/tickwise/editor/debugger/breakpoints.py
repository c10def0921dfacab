"""Breakpoints. Each is exact to the tick, and only those that no listener hears run a row again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.api.actor import Actor
from tickwise.api.listeners import Change
from tickwise.api.population import Population
from tickwise.api.tools import Probe, executor_of
from tickwise.api.world import World
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.lines import Line
from tickwise.editor.debugger.predicates import Predicate
from tickwise.editor.debugger.viewer import find_actor, read_ref, whole
from tickwise.editor.debugger.views import actor_view
from tickwise.editor.view import Json
from tickwise.inspect.assembly import trace_of
from tickwise.inspect.past import Past
from tickwise.inspect.references import ActorRef
from tickwise.sim.executor import Executor
from tickwise.storage.snapshot import row_of

MOST_BREAKPOINTS = 100
_NOBODY: NDArray[np.int64] = np.zeros(0, np.int64)


class Trigger(NamedTuple):
    """`subject` is a state's or a transition's id, an expression, or a script's "file:line".

    No `actor` means any.
    """

    kind: str
    subject: str
    task: str | None
    actor: ActorRef | None


@dataclass(eq=False)
class Breakpoint:
    number: int
    population: Population
    trigger: Trigger
    label: str = ""
    # The id of the layer that has its state or transition.
    layer: str | None = None
    enabled: bool = True
    # An expression that must also hold, for the actor that meets the trigger.
    condition: str = ""
    guard: Predicate | None = None
    hits: int = 0
    # Why it cannot stop the game, since a reload.
    problem: str = ""
    executor: Executor | None = None
    listener: Callable[..., object] | None = None
    predicate: Predicate | None = None
    # It is kept while the breakpoint is off, so that it can be followed through an edit.
    line: Line | None = None
    # The actors for which the expression held in the tick before.
    held_for: NDArray[np.int64] | None = None

    def view(self, is_live: bool = True) -> Json:
        about = ("number", "label", "layer", "enabled", "condition", "hits", "problem")
        named = {name: getattr(self, name) for name in about}
        ref, population = self.trigger.actor, self.population
        if ref and is_live and not self.problem:
            actor = find_actor(population.world, ref)
            if actor is None or actor.population is not population:
                named["problem"] = f"{ref.name} is not in {population.name} now"
        own = {"population": population.name, "actor": ref and actor_view(ref)}
        return named | self.trigger._asdict() | own

    def hit_view(self, actor: int) -> Json:
        """Of the stop that `actor` has just caused."""
        world = self.population.world
        return self.view() | {"tick": world.ticks, "actor": actor_view(read_ref(world, actor))}


class Breakpoints:
    """Calls `stop(breakpoint, actor id)` after the tick in which one is met.

    `commands` are the requests by which a page changes them.
    """

    def __init__(self, world: World, stop: Callable[[Breakpoint, int], None]) -> None:
        self._world = world
        self._stop = stop
        self._all: dict[int, Breakpoint] = {}
        self._numbers = count(1)
        self._is_active = True
        # Those that must be tested after each tick. The others are listeners.
        self.tested: list[Breakpoint] = []
        self.commands = (
            self.add_breakpoint, self.remove_breakpoint, self.enable_breakpoint, self.set_condition,
        )  # fmt: skip

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(self._all.values())

    def add_breakpoint(
        self,
        population: str,
        kind: str,
        subject: str = "",
        task: str | None = None,
        actor: str | int | None = None,
    ) -> None:
        ref = None if actor is None else read_ref(self._world, actor)
        trigger, found = Trigger(kind, str(subject), task, ref), self._world.population(population)
        if any(each.population is found and each.trigger == trigger for each in self):
            return
        if len(self._all) >= MOST_BREAKPOINTS:
            raise RefusalError(f"there can be {MOST_BREAKPOINTS} breakpoints: remove one first")
        added = Breakpoint(next(self._numbers), found, trigger)
        self._arm(added)
        self._all[added.number] = added

    def remove_breakpoint(self, number: int) -> None:
        if removed := self._all.pop(whole(number, "number"), None):
            self._disarm(removed)

    def enable_breakpoint(self, number: int, enabled: bool) -> None:
        if found := self._all.get(whole(number, "number")):
            found.enabled = bool(enabled)
            self._renew(found)

    def set_condition(self, number: int, condition: str) -> None:
        """A blank one is none. If it is refused, the breakpoint keeps the one that it had."""
        if found := self._all.get(whole(number, "number")):
            if text := str(condition).strip():
                if found.trigger.kind == "fault":
                    raise RefusalError("a fault always stops the game, so it takes no condition")
                Predicate(text, executor_of(found.population).layout)
            found.condition, held_for = text, found.held_for
            self._renew(found)
            found.held_for = held_for

    def move_to(self, world: World) -> None:
        """Find them again in another world, as a recording makes many."""
        self._world = world
        for each in self:
            self._disarm(each)
            each.population = world.populations.get(each.population.name, each.population)
            self._renew(each)
        self.follow_jump()

    def activate(self, is_active: bool) -> None:
        """While they are not active, they are kept, but cost nothing and stop nothing."""
        self._is_active = is_active
        for each in self:
            self._renew(each)

    def follow_jump(self) -> None:
        """Find them again by id after a reload. An expression that holds must fall first."""
        for each in self:
            if each.executor is not executor_of(each.population):
                self._renew(each)
            if each.predicate:
                rows = executor_of(each.population).store.snapshot().records
                each.held_for = self._holders(each, rows, rows)

    def test(self) -> None:
        """Look for a line or a transition that ran, or an expression that became true."""
        for each in self.tested:
            if each.trigger.kind == "transition":
                self._test_targetless(each)
                continue
            executor = executor_of(each.population)
            assert executor.before is not None
            committed = executor.store.snapshot().records
            began = executor.layout.records(executor.before[: len(committed)])
            if each.line:
                self._test_line(each, began, committed)
                continue
            before, each.held_for = each.held_for, self._holders(each, began, committed)
            if len(each.held_for):
                fresh = np.setdiff1d(each.held_for, _NOBODY if before is None else before, True)
                meeting = (actor for actor in fresh.tolist() if self._allows(each, actor))
                if first := next(meeting, None):
                    self._stop(each, first)

    def _allows(self, each: Breakpoint, actor: int) -> bool:
        """Whether its condition holds, also for an actor that has just left the world."""
        if each.guard is None:
            return True
        simulation = Probe(self._world).simulation
        past, tick = Past(simulation, executor_of(each.population), actor), simulation.ticks
        if (began := past.start(tick) if tick else None) is not None:
            committed = past.after(tick)
        elif (began := past.start(tick + 1)) is not None:
            committed = began
        else:
            return False
        return bool(each.guard.holds(np.array([began]), np.array([committed]))[0])

    def _holders(self, each: Breakpoint, began: Any, committed: Any) -> NDArray[np.int64]:
        assert each.predicate
        return self._matching(each, each.predicate.holds, began, committed)

    def _test_line(self, each: Breakpoint, began: Any, committed: Any) -> None:
        assert each.line
        simulation, executor = Probe(self._world).simulation, executor_of(each.population)
        for actor in self._matching(each, each.line.may_have_run, began, committed).tolist():
            past = Past(simulation, executor, actor)
            if self._allows(each, actor) and each.line.has_run(past, simulation.ticks):
                self._stop(each, actor)
                return

    def _test_targetless(self, each: Breakpoint) -> None:
        assert each.trigger.actor
        actor, simulation = (
            find_actor(self._world, each.trigger.actor),
            Probe(self._world).simulation,
        )
        if actor is None or actor.population is not each.population:
            return
        past = Past(simulation, executor_of(each.population), actor.id)
        if past.has_committed(simulation.ticks) and self._allows(each, actor.id):
            layers = trace_of(past, str(actor), simulation.ticks).layers
            fired = (one.id for layer in layers for step in layer.steps for one in step.fired)
            if each.trigger.subject in fired:
                self._stop(each, actor.id)

    def _matching(
        self, each: Breakpoint, test: Callable[[Any, Any], Any], began: Any, committed: Any
    ) -> NDArray[np.int64]:
        """The ids of those of its actors whose rows pass `test`."""
        ids, rows = executor_of(each.population).store.header.ids, slice(None)
        if each.trigger.actor is not None:
            actor = find_actor(self._world, each.trigger.actor)
            row = row_of(ids, actor.id) if actor else None
            if row is None:
                return _NOBODY
            rows = slice(row, row + 1)
        found: NDArray[np.int64] = ids[rows][test(began[rows], committed[rows])]
        return found

    def _renew(self, each: Breakpoint) -> None:
        self._disarm(each)
        try:
            self._arm(each)
        except RefusalError as error:
            each.problem = str(error)

    def _arm(self, each: Breakpoint) -> None:
        population, trigger = each.population, each.trigger
        each.executor, each.problem = executor_of(population), ""
        if population.world is not self._world:
            raise RefusalError(f"there is no {population.name} in this part of the recording")
        each.guard = Predicate(each.condition, each.executor.layout) if each.condition else None
        is_wanted = each.enabled and self._is_active
        if trigger.kind == "expression":
            each.label = trigger.subject
            predicate = Predicate(trigger.subject, each.executor.layout)
            if is_wanted:
                each.predicate = predicate
                self.tested = [*self.tested, each]
            return
        if trigger.kind == "line":
            layout = each.executor.layout
            line = each.line.followed(layout) if each.line else Line.named(layout, trigger.subject)
            each.line, each.label, each.layer = line, line.label, line.layer
            each.trigger = trigger._replace(subject=line.subject)
            if is_wanted:
                self.tested = [*self.tested, each]
            return
        each.label, each.layer, register = _topic(population, trigger)
        if _is_targetless(population, trigger):
            if trigger.actor is None:
                raise RefusalError(f"{each.label} changes no state, so break on it for one actor")
            if is_wanted:
                self.tested = [*self.tested, each]
            return

        def hear(actor: Actor, detail: object) -> None:
            is_other = isinstance(detail, Change) and detail.transition != trigger.subject
            is_meant = trigger.actor in (None, ActorRef.of(actor.id, actor.key))
            if not is_other and is_meant and self._allows(each, actor.id):
                self._stop(each, actor.id)

        if is_wanted:
            each.listener = register(hear)

    def _disarm(self, each: Breakpoint) -> None:
        if each.listener:
            each.population.remove_listener(each.listener)
        each.listener = each.predicate = each.held_for = None
        self.tested = [other for other in self.tested if other is not each]


def _is_targetless(population: Population, trigger: Trigger) -> bool:
    charts = (layer for layer in population.graph.tables.layers if layer.kind == "chart")
    rows = (row for layer in charts for row in layer.transitions if not row.targets)
    return trigger.kind == "transition" and any(row.id == trigger.subject for row in rows)


def _topic(population: Population, trigger: Trigger) -> tuple[str, str | None, Callable[..., Any]]:
    """A breakpoint's label, its layer's id, and what registers its listener."""
    if trigger.kind == "fault":
        return "a fault", None, population.on_fault
    for layer in population.graph.tables.layers:
        if trigger.kind == "transition":
            for transition in layer.transitions:
                if transition.id == trigger.subject:
                    return transition.label, layer.id, population.on_transition
        elif trigger.kind in ("enter", "exit"):
            for state in layer.states:
                tasks = [None, *(task.use.logic.name for task in state.tasks)]
                if state.id == trigger.subject and trigger.task in tasks:
                    # A task enters and exits with its state.
                    what = f"{trigger.task} in {state.path}" if trigger.task else state.path
                    listen = population.on_enter if trigger.kind == "enter" else population.on_exit
                    return f"{trigger.kind} {what}", layer.id, listen(state.path, layer.name)
    raise RefusalError(f"that is not in {population.name} any more")
