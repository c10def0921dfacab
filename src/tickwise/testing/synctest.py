"""Finds logic that would break rollback, replays or lockstep, by running every tick twice."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from tickwise.api.errors import TickError
from tickwise.api.tools import Probe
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
    probe = Probe(world)
    twin = _Twin(probe) if engines else None
    if twin:
        probe.observers.append(twin)
    try:
        for _ in range(whole_number("ticks", ticks, 0)):
            if play:
                play(world)
            world.tick()
            if rollback:
                _roll_back(probe, rollback)
    finally:
        if twin:
            probe.observers.remove(twin)


def _roll_back(probe: Probe, depth: int) -> None:
    world, simulation = probe.world, probe.simulation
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

    def __init__(self, probe: Probe) -> None:
        require_native()
        self._probe = self._other = probe
        self._engine: Literal["python", "native"] = (
            "python" if probe.world.engine == "native" else "native"
        )
        self._executors: list[Executor] = []

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        world, simulation = self._probe.world, self._probe.simulation
        if self._executors != list(simulation.executors.values()):
            self._executors = list(simulation.executors.values())
            self._other = self._probe.twin(self._engine)
        other, record = self._other.simulation, simulation.history.record(world.ticks)
        other.install(simulation.snapshot_as_began(world.ticks))
        other.directory = simulation.directory
        # An operator may hold a population of the first world.
        with self._probe.dry_run(), self._other.dry_run():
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
        who = str(Probe(world).actor(population, actor))
    message = (
        f"tick {one.ticks} differs for {who}: {field} is {first!r} {sides[0]}, "
        f"and {second!r} {sides[1]}\n{advice}"
    )
    raise DesyncError(message, one.ticks, *found)
