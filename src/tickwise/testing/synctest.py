"""Finds logic that would break rollback, replays or lockstep, by running every tick twice."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from tickwise.api import copying
from tickwise.api.driver import Mode
from tickwise.api.errors import TickError
from tickwise.api.world import World
from tickwise.backends.runner import require_native
from tickwise.inspect.differences import first_difference
from tickwise.persist.errors import DesyncError
from tickwise.sim.executor import Executor
from tickwise.sim.rate import whole_number
from tickwise.storage.snapshot import Snapshot

_ROLLBACK_ADVICE = (
    "Something that a rewind does not bring back has an effect: look for a global, an operator's "
    "own attribute, the clock, the random module or context with rewind=False."
)
_ENGINES_ADVICE = (
    "The logic keeps state outside the world, or does arithmetic on which the engines differ."
)


def synctest(
    world: World,
    ticks: int = 600,
    play: Callable[[World], object] | None = None,
    *,
    rollback: int | None = None,
    engines: bool = False,
) -> None:
    """Tick `world`, and after each tick roll back `rollback` ticks and replay them.

    `play(world)` gives the input before each tick, and is not called again in a replay. With
    `engines`, each tick is run again on the other engine instead, or as well if `rollback` is
    given. Raises DesyncError with the first tick, actor and field that differ, and both values.
    """
    __tracebackhide__ = True
    if rollback is None:
        rollback = 0 if engines else min(8, max(world.history, 1))
    if whole_number("rollback", rollback, 0 if engines else 1) > world.history:
        raise ValueError(
            f"a rollback of {rollback} needs World(history={rollback}) or more, "
            f"and this world keeps {world.history}"
        )
    twin = _Twin(world) if engines else None
    if twin:
        world._driver.observers.append(twin)
    try:
        for _ in range(whole_number("ticks", ticks, 0)):
            if play:
                play(world)
            world.tick()
            if rollback:
                _roll_back(world, rollback)
    finally:
        if twin:
            world._driver.observers.remove(twin)


def _roll_back(world: World, depth: int) -> None:
    simulation = world._simulation
    after = max(world.oldest_tick, world.ticks - depth)
    first = [simulation.snapshot_after(tick) for tick in range(after + 1, world.ticks + 1)]
    # A fault that only the replay has is a difference like any other.
    with suppress(TickError):
        world.resimulate(after)
    for snapshot in first:
        again = simulation.snapshot_after(snapshot.ticks)
        _compare(world, snapshot, again, ("at first", "when replayed"), _ROLLBACK_ADVICE)


class _Twin:
    """Runs each tick of a world again on the other engine, from the rows that it began with."""

    def __init__(self, world: World) -> None:
        require_native()
        self._world = world
        self._engine: Literal["python", "native"] = (
            "python" if world.engine == "native" else "native"
        )
        self._executors: list[Executor] = []
        self._other = World()

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        world, simulation = self._world, self._world._simulation
        if self._executors != list(simulation.executors.values()):
            self._executors = list(simulation.executors.values())
            settings = (world.hz, 0, self._engine, world.seed, world.threads)
            self._other = copying.rebuild(World, settings, copying.take(world._driver))
            self._other._driver.is_replaying = True
        other, record = self._other._simulation, simulation.history.record(world.ticks)
        other.install(simulation.snapshot_as_began(world.ticks))
        other.directory = simulation.directory
        with self._other._driver.inside(Mode.TICKING):
            other.tick(None if record.is_fixed else record.flicks, replaying=True)
        sides = (f"on the {world.engine} engine", f"on the {self._engine} one")
        _compare(world, simulation.snapshot(), other.snapshot(), sides, _ENGINES_ADVICE)

    def jumped(self) -> None:
        pass


def _compare(
    world: World, one: Snapshot, other: Snapshot, sides: tuple[str, str], advice: str
) -> None:
    __tracebackhide__ = True
    found = first_difference(one, other)
    if found is None:
        return
    population, actor, field, (first, second) = found
    who = population or "the world"
    if population and actor:
        who = str(world.population(population)._actor(actor))
    message = (
        f"tick {one.ticks} differs for {who}: {field} is {first!r} {sides[0]}, "
        f"and {second!r} {sides[1]}\n{advice}"
    )
    raise DesyncError(message, one.ticks, *found)
