"""Which states a test reached, and which transitions it fired."""

from collections import Counter
from collections.abc import Iterable, Mapping

from tickwise.api.actor import Actor
from tickwise.api.listeners import Change
from tickwise.api.population import Population
from tickwise.compiler.tables import ROOT, LayerTable, StateRow, Tables, TransitionRow
from tickwise.data.diagnostics import printable
from tickwise.data.errors import unknown_name
from tickwise.testing.failures import failure, quoted
from tickwise.testing.following import Follower

_MOST_EXPLAINED = 10


class Coverage(Follower):
    """Follows populations of one graph, in any number of worlds and on either engine.

    A state goes by its path and a transition by its ends as the asset wrote them, each after
    "layer: " if the graph has several layers. What is disabled does not count, nor do the
    transitions that need a disabled state.
    """

    def __init__(self, *populations: Population) -> None:
        super().__init__()
        self._graph: str | None = None
        self._states: dict[tuple[str, str], str] = {}
        self._transitions: dict[tuple[str, str], tuple[str, LayerTable, TransitionRow]] = {}
        self._reached: set[tuple[str, str]] = set()
        self._fired: Counter[tuple[str, str | None]] = Counter()
        self._populations: list[Population] = []
        # For each state, who last left it and when: a moment at which to ask why.
        self._left: dict[tuple[str, str], tuple[Actor, int]] = {}
        for population in populations:
            self.add(population)

    def add(self, population: Population) -> None:
        """Count what this population does from now on, and the states that it is in."""
        tables = population.graph.tables
        if self._graph is None:
            self._graph = population.graph.fingerprint
            self._index(tables)
        elif self._graph != population.graph.fingerprint:
            raise ValueError(f"{tables.name} is another graph: give it a Coverage of its own")
        if any(known is population for known, _ in self._listening):
            return
        self._populations.append(population)
        for table in tables.layers:
            for path in population.counts(table.name):
                self._reach(table.name, path)
        self._listen_to_states(population, population.on_enter, self._hear_entry)
        self._listening.append((population, population.on_transition(self._hear_change)))

    @property
    def states(self) -> dict[str, bool]:
        """Every state, and whether it has been active."""
        return {name: key in self._reached for key, name in self._states.items()}

    @property
    def transitions(self) -> dict[str, int]:
        """Every transition, and how often it has fired."""
        return {name: self._fired[key] for key, (name, _, _) in self._transitions.items()}

    @property
    def missed_states(self) -> list[str]:
        return missed(self.states)

    @property
    def missed_transitions(self) -> list[str]:
        return missed(self.transitions)

    def assert_complete(self, ignore: Iterable[str] = ()) -> None:
        """Fail unless all was reached and fired, but for the names in `ignore`."""
        __tracebackhide__ = True
        if self._graph is None:
            raise ValueError("this Coverage follows nothing: give it a population")
        ignored = {ignore} if isinstance(ignore, str) else set(ignore)
        known = [*self.states, *self.transitions]
        for name in ignored.difference(known):
            raise unknown_name("state or transition", name, "this coverage", known)
        details = [f"never reached {name}" for name in self.missed_states if name not in ignored]
        unfired = [
            each
            for key, each in self._transitions.items()
            if not self._fired[key] and each[0] not in ignored
        ]
        for number, (name, table, row) in enumerate(unfired):
            details.append(f"never fired {name}")
            details += quoted(self._why(table, row)) if number < _MOST_EXPLAINED else []
        if details:
            raise failure(summary(self.states, self.transitions)[0], details)

    def __str__(self) -> str:
        return "\n".join(map(printable, summary(self.states, self.transitions)))

    def __repr__(self) -> str:
        return f"<Coverage: {summary(self.states, self.transitions)[0]}>"

    def _index(self, tables: Tables) -> None:
        for table in tables.layers:
            prefix = f"{table.name}: " if len(tables.layers) > 1 else ""
            off = {
                s.index for s in table.states if not all(table.states[i].enabled for i in s.chain)
            }
            for state in (
                each for each in table.states if each.index not in off and not each.history
            ):
                self._states[table.name, state.path] = prefix + state.path
            labels: Counter[str] = Counter()
            for row in table.transitions:
                has_ends = row.target not in off and not off.issuperset(row.sources)
                is_counted = row.enabled and has_ends and not row.implied
                if is_counted and (table.name, row.id) not in self._transitions:
                    labels[row.label] += 1
                    number = f" #{labels[row.label]}" if labels[row.label] > 1 else ""
                    name = prefix + row.label + number
                    self._transitions[table.name, row.id] = name, table, row

    def _reach(self, layer: str, path: str | None) -> None:
        while path:
            self._reached.add((layer, path))
            path = path.rpartition(".")[0]

    def _hear_entry(self, table: LayerTable, state: StateRow, actor: Actor) -> None:
        self._reached.add((table.name, state.path))

    def _hear_change(self, actor: Actor, change: Change) -> None:
        self._fired[change.layer, change.transition] += 1
        self._reach(change.layer, change.target)
        self._left[change.layer, change.source or ""] = actor, actor.world.ticks

    def _why(self, table: LayerTable, row: TransitionRow) -> list[str]:
        """What kept it from firing for an actor that is in its source, or that lately was."""
        sources = [s.path for s in table.states if {ROOT, *s.chain} & {*row.sources}]
        moments = [self._left[table.name, p] for p in sources if (table.name, p) in self._left]
        for population in self._populations:
            for path in population.counts(table.name).keys() & sources:
                actor = population[int(population.is_in(path, table.name).argmax())]
                moments.append((actor, population.world.ticks))
        for actor, tick in sorted(moments, key=lambda moment: -moment[1]):
            if actor.alive and actor.world.oldest_tick <= tick <= actor.world.ticks:
                explanation = actor.why(row.id, tick, table.name)
                if explanation.transitions:
                    return [f"for {actor} in tick {tick}: {explanation}"]
        return []


def missed(counts: Mapping[str, int]) -> list[str]:
    return [name for name, count in counts.items() if not count]


def summary(states: Mapping[str, int], transitions: Mapping[str, int]) -> list[str]:
    """A line of totals, and then one for each state and transition that was missed."""
    unreached, unfired = missed(states), missed(transitions)
    return [
        f"{len(states) - len(unreached)} of {len(states)} states, "
        f"{len(transitions) - len(unfired)} of {len(transitions)} transitions",
        *(f"  never reached {name}" for name in unreached),
        *(f"  never fired {name}" for name in unfired),
    ]
