"""Counts what a flock does, and what it must never do, from the outside."""

from collections import Counter
from typing import Any

import numpy as np

from tickwise import perch
from tickwise.perch.blocks import ROWS


class Audit:
    """Call `check` after every tick. Each fault counts once for every tick that it lasts.

    Double bookings are read from states and positions, without asking the leases. A lease has
    leaked if its holder is in no state that needs it, or is making for another slot.
    """

    def __init__(self, flock: perch.Flock) -> None:
        self._flock = flock
        self._visited: set[str] = set()
        self._failures: Counter[str] = Counter()
        self._counts = Counter(landings=0, departures=0, double_bookings=0, leaked_leases=0)
        birds = flock.population
        birds.on_event(perch.Landed)(lambda _: self._counts.update(["landings"]))
        birds.on_event(perch.Departed)(lambda _: self._counts.update(["departures"]))
        birds.on_event(perch.Failed)(lambda _, event: self._failures.update([event.reason.name]))

    def check(self) -> None:
        self._visited.update(path.rpartition(".")[2] for path in self._flock.population.counts())
        self._counts.update(double_bookings=self._double_bookings(), leaked_leases=self._leaks())

    def summary(self) -> dict[str, Any]:
        visited = [state for state in perch.STATES if state in self._visited]
        return {
            "visited": visited,
            **self._counts,
            "failures": dict(sorted(self._failures.items())),
        }

    def _double_bookings(self) -> int:
        birds = self._flock.population
        perched = birds.is_in("Perched")
        leaving = birds.is_in("TakingOff") & ~birds.context.seat_lost
        using = perched | leaving | birds.is_in("Approaching") | birds.is_in("Touchdown")
        slots = birds.context.slot[using].tolist()
        places, radii = birds.context.position[perched], birds.context.radius[perched]
        overlaps = np.linalg.norm(places[:, None] - places, axis=2) < radii
        return max(len(slots) - len(set(slots)), int(np.triu(overlaps, 1).sum()))

    def _leaks(self) -> int:
        birds = self._flock.population
        claiming = birds.is_in("Claimed")
        rows = (birds.context.slot[claiming] % ROWS).tolist()
        rightful = set(zip(rows, birds.ids[claiming].tolist(), strict=True))
        holders = birds.world.leases(perch.Claim).holders()
        return sum((row, holder.id) not in rightful for row, holder in holders.items())
