"""Checks that every entry into a state is followed by exactly one exit."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from tickwise.api.actor import Actor
from tickwise.api.population import Population
from tickwise.compiler.tables import LayerTable, StateRow
from tickwise.testing.failures import failure, quoted
from tickwise.testing.following import Follower

_MOST_LISTED = 10


class _Entry(NamedTuple):
    actor: Actor
    layer: str
    state: StateRow
    text: str


class Lifetimes(Follower):
    """Follows a population's entries and exits. A state's tasks and leases end with it.

    A rewind, a load and an exit that raises all leave states without their exits.
    """

    def __init__(self, population: Population) -> None:
        super().__init__()
        self._open: dict[tuple[int, str, str], _Entry] = {}
        self._problems: list[str] = []
        # States that were active before anyone listened, and so may exit without an entry.
        self._earlier = {
            (actor, table.name, table.states[index].path)
            for table in population.graph.tables.layers
            for counts in [population.counts(table.name)]
            for leaf in table.states
            if leaf.path in counts
            for actor in population.ids[population.is_in(leaf.path, table.name)].tolist()
            for index in leaf.chain
        }
        for table in population.graph.tables.layers:
            for actor in population if any(row.stack for row in table.transitions) else ():
                self._earlier.update((actor.id, table.name, p) for p in _paused(actor, table.name))
        self._listen_to_states(population, population.on_enter, self._hear_entry)
        self._listen_to_states(population, population.on_exit, self._hear_exit)

    def assert_balanced(self) -> None:
        """Fail unless each state that was entered has exited once, or is active or paused."""
        __tracebackhide__ = True
        self._assert([entry for entry in self._open.values() if not _is_alive(entry)])

    def assert_all_exited(self) -> None:
        """Fail unless each state that was entered has exited once. Stop the actors first."""
        __tracebackhide__ = True
        self._assert(list(self._open.values()))

    def _assert(self, unfinished: list[_Entry]) -> None:
        __tracebackhide__ = True
        if count := len(self._problems) + len(unfinished):
            details = self._problems[:_MOST_LISTED]
            details += [line for entry in unfinished[:_MOST_LISTED] for line in _describe(entry)]
            raise failure(f"entries and exits do not match ({count:,} in all)", details)

    def _hear_entry(self, table: LayerTable, state: StateRow, actor: Actor) -> None:
        key, tick = (actor.id, table.name, state.path), actor.world.ticks
        self._earlier.discard(key)
        if key in self._open:
            self._problems.append(f"{self._open[key].text}, and again in tick {tick} with no exit")
        text = f"{actor} entered {state.path} in tick {tick}"
        self._open[key] = _Entry(actor, table.name, state, text)

    def _hear_exit(self, table: LayerTable, state: StateRow, actor: Actor) -> None:
        key, tick = (actor.id, table.name, state.path), actor.world.ticks
        if self._open.pop(key, None) is None and key not in self._earlier:
            self._problems.append(f"{actor} exited {state.path} in tick {tick} with no entry")
        self._earlier.discard(key)


def _paused(actor: Actor, layer: str) -> set[str]:
    """The paused leaves, and all the states above them."""
    paths = (accumulate(leaf.split("."), "{}.{}".format) for leaf in actor.paused(layer))
    return set().union(*paths)


def _is_alive(entry: _Entry) -> bool:
    actor, layer, path = entry.actor, entry.layer, entry.state.path
    return actor.alive and (actor.is_in(path, layer) or path in _paused(actor, layer))


def _describe(entry: _Entry) -> Iterator[str]:
    actor, state = entry.actor, entry.state
    owed = [use.logic.name for use in state.uses if use.logic.callback("exit")]
    unrun = f", so the exit of {', '.join(owed)} has not run" if owed else ""
    if _is_alive(entry):
        how = "is still in it" if actor.is_in(state.path, entry.layer) else "has it paused"
        yield f"{entry.text}, and {how}{unrun}"
        yield from quoted([actor.why(layer=entry.layer)])
    else:
        how = "is gone" if not actor.alive else "has stopped" if actor.stopped else "has left it"
        yield f"{entry.text}, and {how} with no exit{unrun}"
