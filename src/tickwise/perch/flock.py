"""A population of creatures, and the commands that they take."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import tickwise as tw
from tickwise.perch import checks, logic
from tickwise.perch.blocks import ANYWHERE, Errand, Order, Power, Release
from tickwise.perch.boids import Boids, Flocking, boid_flight
from tickwise.perch.motor import HIP_WIDTH, Collisions, GameSweeper, motor, poser, sweeper
from tickwise.perch.scene import Point, Scene
from tickwise.perch.settings import Settings
from tickwise.perch.vectors import Triple, Vector, plain, read

ASSET = Path(__file__).with_name("perch.yaml")
STATES = (
    "Disabled", "FreeFlight", "Selecting", "Planning", "Approaching", "Touchdown", "Perched",
    "TakingOff", "AbortRecovery", "InterventionRequired",
)  # fmt: skip


class Leg(NamedTuple):
    """A leg's joints in the world."""

    hip: Triple
    knee: Triple
    foot: Triple


class Flock:
    """Adds the perch machine to a world. Commands take effect in the next tick.

    `flight` is `Boids`, or an operator that claims "body" and takes `Fly` and `tw.Write[Body]`.
    `collisions(start, end, radius)` says whether a sweep is blocked, in place of the scene's
    obstacles. `operators` run after the flock's own, and `graph` replaces its machine.
    """

    def __init__(
        self,
        world: tw.World,
        settings: Settings | None = None,
        *,
        flight: object = None,
        collisions: Collisions | None = None,
        operators: Iterable[object] = (),
        graph: tw.Graph | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(settings, Settings | None):
            raise TypeError(f"settings must be a perch.Settings, not {settings!r}")
        if collisions is not None and not callable(collisions):
            raise TypeError(
                f"collisions must be a function(start, end, radius), not {collisions!r}"
            )
        flight = Boids() if flight is None else flight
        flying = [Flocking(flight), boid_flight] if isinstance(flight, Boids) else [flight]
        sweeping = sweeper if collisions is None else GameSweeper(collisions)
        self.settings = settings or Settings()
        self._operators = [*flying, motor, poser, sweeping, *operators]
        self.population = world.add(graph or tw.load(ASSET, logic), self._operators, name=name)
        self.scene = Scene(world)

    def playback_logic(self) -> list[object]:
        """What `tw.Recording` takes from a flock that is passed in its `logic=`."""
        return [logic, *self._operators]

    def spawn(
        self,
        position: Point,
        velocity: Point = (0.0, 0.0, 0.0),
        *,
        key: str | int | None = None,
        owner: object = None,
        **settings: Any,
    ) -> tw.Actor:
        """Add a creature in free flight. Further keywords change the settings for it alone."""
        return self.population.spawn(
            key,
            owner,
            position=checks.vector("position", position),
            velocity=checks.vector("velocity", velocity),
            **self._changed(settings),
        )

    def spawn_many(
        self, positions: ArrayLike, velocities: ArrayLike = (0.0, 0.0, 0.0), **settings: Any
    ) -> Sequence[tw.Actor]:
        """Add a creature for each row of `positions`."""
        places, speeds = np.asarray(positions, float), np.asarray(velocities, float)
        if places.ndim != 2 or places.shape[1] != 3:
            raise ValueError(f"positions must have the shape (count, 3), not {places.shape}")
        for name, values in (("positions", places), ("velocities", speeds)):
            checks.number(f"each of {name}", float(np.abs(values).max(initial=0.0)))
        fields = self._changed(settings)
        return self.population.spawn_many(len(places), position=places, velocity=speeds, **fields)

    def land(self, creature: tw.Actor, slot: int | None = None) -> None:
        """Ask for a landing, anywhere or on `slot`. A creature that has another slot leaves it."""
        if slot is not None:
            self.scene.slot(slot)
        creature.send(Errand(Order.LAND, ANYWHERE if slot is None else slot))

    def cancel(self, creature: tw.Actor) -> None:
        """Call off a landing that has been asked for or is under way."""
        creature.send(Errand(Order.CANCEL, ANYWHERE))

    def depart(self, creature: tw.Actor) -> None:
        """As `cancel`, and a perched creature takes off."""
        creature.send(Errand(Order.DEPART, ANYWHERE))

    def enable(self, creature: tw.Actor) -> None:
        creature.send(Power(Order.ENABLE))

    def disable(self, creature: tw.Actor) -> None:
        """Give up any slot, and let nothing move the creature until `enable`."""
        creature.send(Power(Order.DISABLE))

    def release(self, creature: tw.Actor) -> None:
        """Hand a creature in InterventionRequired back to its flight."""
        creature.send(Release())

    def state(self, creature: tw.Actor) -> str | None:
        """One of `STATES`, or None for a creature that is stopped."""
        path = creature.state("perch")
        return path and path.rpartition(".")[2]

    def legs(self, creature: tw.Actor) -> tuple[Leg, Leg]:
        """The left leg and the right."""
        it = creature.context
        position, up, forward, radius = read(it.position), read(it.up), read(it.forward), it.radius
        side, aside = up.cross(forward), HIP_WIDTH * radius

        def leg(*joints: Vector) -> Leg:
            return Leg(*(plain(position + side * x + up * y + forward * z) for x, y, z in joints))

        left = leg((aside, -radius, 0.0), it.left_knee, it.left_foot)
        return left, leg((-aside, -radius, 0.0), it.right_knee, it.right_foot)

    def _changed(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The fields to spawn with. What is not a setting is left for the population to judge."""
        known = asdict(self.settings)
        replace(self.settings, **{name: changes[name] for name in changes.keys() & known})
        return known | changes
