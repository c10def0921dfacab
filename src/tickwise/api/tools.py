"""The one way by which a tool gets at more of a world than a game can."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from tickwise.api.actor import Actor
from tickwise.api.driver import AttachedDebugger, Mode, Observer
from tickwise.api.population import Population
from tickwise.api.world import World
from tickwise.inspect.past import Past
from tickwise.sim.executor import Executor


class Probe:
    """A tool reads through it, and changes the world through the public API, as a game would."""

    def __init__(self, world: World) -> None:
        self.world = world
        # For the rest of `api`. A tool has no need of it.
        self.driver = driver = world._driver
        self.simulation = driver.simulation
        self.require_idle = driver.require_idle
        # Runs one tick of so many flicks, whatever `intercept_ticks` was given.
        self.run_tick = driver.run_tick

    @property
    def observers(self) -> list[Observer]:
        """A tool that wants to follow ticks and jumps adds itself here."""
        return self.driver.observers

    def intercept_ticks(self, tick: Callable[[int | None], None] | None) -> None:
        """Have the world call `tick` instead of running one. None ends that."""
        self.simulation.end_quiet()
        self.driver.tick = tick or self.run_tick

    def hear_playback(self) -> None:
        """Call listeners for the ticks that a recording plays into this world, too."""
        self.driver.dispatcher.hears_playback = True

    def attach(self, debugger: AttachedDebugger | None) -> None:
        """Set `world.debugger`."""
        self.driver.debugger = debugger

    def actor(self, population: str, actor: int) -> Actor:
        """The handle for an id, whether or not that actor is in the world now."""
        handle: Actor = self.driver.populations[self.world.population(population).name].actor(actor)
        return handle

    def past(self, population: str, actor: int) -> Past:
        """What history holds of one actor."""
        self.driver.require_between_ticks("explain a tick")
        return Past(self.simulation, self.simulation.executors[population], actor)

    def twin(self, engine: Literal["python", "native"]) -> "Probe":
        """Of a copy of the world on `engine`, with no history."""
        world = self.world
        rebuild, (_, contents), _ = world.__reduce__()
        return Probe(rebuild((world.hz, 0, engine, world.seed, world.threads), contents))

    @contextmanager
    def dry_run(self) -> Iterator[None]:
        """Within it the world acts as during a tick, and what operators ask of it is dropped."""
        waiting = self.driver.requests.waiting[:]
        try:
            with self.driver.inside(Mode.TICKING):
                yield
        finally:
            self.driver.keep_requests(waiting)


def executor_of(population: Population) -> Executor:
    """Its layout and its rows. A reload replaces them."""
    return population._entry.executor


def row_finder(actor: Actor) -> Callable[[], Any]:
    """It gives a view of the row, which is the same object while the row stays where it is."""
    return actor._ref.current_row


def cell_names(actor: Actor, fields: Iterable[str]) -> list[str]:
    """The attributes of that view which hold these fields. An array there is a buffer."""
    cells = actor._ref.entry.executor.layout.cells
    return [cells[name].name for name in fields]
