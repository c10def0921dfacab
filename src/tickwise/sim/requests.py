"""The queue of what operators and listeners have asked for, which waits for the next tick."""

from collections.abc import Container, Iterable
from dataclasses import replace

from tickwise.sim.renumbering import Renumbering
from tickwise.sim.simulation import Simulation
from tickwise.storage.inputs import PROVISIONAL_IDS, Input, Request, Spawn


class RequestQueue:
    """A spawn that waits has provisional ids, which no other spawn of this queue ever gets."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.waiting: list[Request] = []
        # What was waiting after each tick in history that left anything, oldest first.
        self.past: dict[int, list[Request]] = {}
        self.next_id = PROVISIONAL_IDS.start
        # What operators have asked for in this tick from code that a replay skips.
        self.live_only: list[Request] = []

    def reserve_ids(self, count: int) -> int:
        """The first of `count` new provisional ids."""
        self.next_id += count
        return self.next_id - count

    def add(self, given: Input, asker: int | None) -> None:
        self._simulation.end_quiet()
        self.waiting.append(Request(given, asker, self._simulation.ticks))

    def make_live_only_input(self) -> None:
        """No replay can decide these again, so they count as asked by a listener of the tick."""
        marked, self.live_only = {id(each) for each in self.live_only}, []
        moved = [each.given for each in self.waiting if id(each) in marked]
        self.waiting = [each for each in self.waiting if id(each) not in marked]
        for given in moved:
            self.add(given, None)

    def adopt(self, inputs: Iterable[Input]) -> None:
        """Queue the input that waited in another world, under provisional ids of this one."""
        renumbering = Renumbering(self._simulation)
        for each in inputs:
            if isinstance(each, Spawn):
                first = self.reserve_ids(each.count)
                renumbering.add(each.first_id, each.count, first)
                self.add(replace(each, first_id=first), None)
            elif given := renumbering.input(each):
                self.add(given, None)

    def numbered_afresh(self, requests: Iterable[Request]) -> list[Input]:
        """Their input, with provisional ids that do not depend on what was asked for earlier."""
        fresh = RequestQueue(self._simulation)
        fresh.adopt(request.given for request in requests)
        return [request.given for request in fresh.waiting]

    def except_from(self, askers: Container[int]) -> list[Request]:
        return [each for each in self.waiting if each.asker is None or each.asker not in askers]

    def note(self) -> None:
        """Make what is waiting part of the state after the present tick."""
        if self.waiting:
            self.past[self._simulation.ticks] = self.waiting[:]
        else:
            self.past.pop(self._simulation.ticks, None)

    def forget_expired(self) -> None:
        past, oldest = self.past, self._simulation.history.oldest
        while past and (tick := next(iter(past))) < oldest:
            del past[tick]

    def take_future(self) -> dict[int, list[Request]]:
        """Remove and return what was noted after ticks later than the present one."""
        future = []
        while self.past and next(reversed(self.past)) > self._simulation.ticks:
            future.append(self.past.popitem())
        return dict(future)
