"""Calls listeners, and keeps what went wrong until it is safe to raise it."""

import warnings
from collections.abc import Iterable, Mapping

from tickwise.api.errors import TickError
from tickwise.api.handles import Handle, PopulationEntry
from tickwise.api.listeners import Listener, heard
from tickwise.sim.executor import Outcome
from tickwise.storage.faults import Fault


class Dispatcher:
    def __init__(self, populations: Mapping[str, PopulationEntry]) -> None:
        self._populations = populations
        self.unheard: list[tuple[Handle, Fault]] = []
        self.errors: list[Exception] = []
        # Whether listeners are told of the ticks that a recording plays. Only a tool sets it.
        self.hears_playback = False

    def has_news(self, outcomes: Iterable[Outcome]) -> bool:
        """Whether `tell` could have anything to do."""
        for outcome in outcomes:
            if outcome.faults or self._populations[outcome.executor.name].listeners.by_topic:
                return True
        return False

    def tell(self, outcomes: Iterable[Outcome]) -> None:
        """Spawns come first and despawns last. Until then, those that left can still be read."""
        outcomes = list(outcomes)
        changes = [(self._populations[o.executor.name], o.turnover) for o in outcomes if o.turnover]
        try:
            for entry, turnover in changes:
                entry.departed = entry.departing(turnover.died, turnover.last_rows)
            for entry, turnover in changes:
                self.tell_each(entry, "spawn", turnover.born)
            self._tell_notes(outcomes)
            for entry, turnover in changes:
                self.tell_each(entry, "despawn", turnover.died)
        finally:
            for entry, _ in changes:
                entry.departed = None

    def _tell_notes(self, outcomes: Iterable[Outcome]) -> None:
        rounds = [(o, self._populations[o.executor.name].listeners.by_topic) for o in outcomes]
        for (executor, notes, faults, _, _, ids, _), by_topic in rounds:
            entry = self._populations[executor.name]
            if notes is not None and by_topic:
                for listeners, row, detail in heard(by_topic, executor.layout, notes):
                    self._call(listeners, entry.actor(int(ids[row])), detail)
            for actor, fault in sorted(faults.items()):
                if listeners := by_topic.get(("fault", None), ()):
                    self._call(listeners, entry.actor(actor), fault)
                else:
                    self.unheard.append((entry.actor(actor), fault))

    def tell_of_stop(self, outcome: Outcome) -> None:
        """An exit that raises cannot keep an actor from stopping, so unheard it is a warning."""
        known = len(self.unheard)
        self.tell([outcome])
        failed, self.unheard = self.unheard[known:], self.unheard[:known]
        for actor, fault in failed:
            warnings.warn(f"{actor} stopped, but an exit raised:\n{fault.traceback}", stacklevel=7)

    def tell_each(self, entry: PopulationEntry, topic: str, ids: Iterable[int]) -> None:
        """For a topic that has no detail."""
        if listeners := entry.listeners.by_topic.get((topic, None)):
            for actor in ids:
                self._call(listeners, entry.actor(int(actor)), None)

    def tell_one(self, entry: PopulationEntry, topic: str, actor: Handle) -> None:
        self._call(entry.listeners.by_topic.get((topic, None), ()), actor, None)

    def raise_problems(self) -> None:
        """Raise TickError for the faults that nobody heard and the listeners that raised."""
        unheard, errors, self.unheard, self.errors = self.unheard, self.errors, [], []
        if unheard or errors:
            raise TickError(unheard, errors)

    def _call(self, listeners: Iterable[Listener], actor: Handle, detail: object) -> None:
        for function, takes_detail in listeners:
            try:
                function(actor, detail) if takes_detail else function(actor)
            except Exception as error:
                self.errors.append(error)
