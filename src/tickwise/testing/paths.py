"""Ticking a world until an actor gets somewhere."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from tickwise.api.actor import Actor
from tickwise.api.listeners import Change
from tickwise.api.world import World
from tickwise.compiler.lookup import find_layer, find_state
from tickwise.compiler.tables import ROOT
from tickwise.sim.rate import whole_number
from tickwise.testing.failures import failure

Play = Callable[[World], object]


def assert_state(actor: Actor, state: str, layer: str | None = None) -> None:
    """Fail unless the state is active, itself or through one below it."""
    __tracebackhide__ = True
    if not actor.is_in(state, layer):
        headline = f"{actor} is not in {state} after tick {actor.world.ticks}"
        raise failure(headline, [str(actor.why(state, layer=layer))])


def assert_paused(actor: Actor, states: Sequence[str], layer: str | None = None) -> None:
    """Fail unless exactly these leaves are paused, oldest first."""
    __tracebackhide__ = True
    if isinstance(states, str):
        raise ValueError(f'list the states in order, as in ["Game", "Menu"], not {states!r}')
    tables = actor.population.graph.tables
    table = find_state(tables, states[0], layer)[0] if states else find_layer(tables, layer)
    wanted = [find_state(tables, name, table.name)[1].path for name in states]
    if (paused := actor.paused(table.name)) != wanted:
        found, meant = (", ".join(paths) or "nothing" for paths in (paused, wanted))
        headline = f"{actor} has {found} paused after tick {actor.world.ticks}, not {meant}"
        raise failure(headline, [str(actor.why(layer=table.name))])


def run_until(
    actor: Actor,
    goal: str | Callable[[Actor], object],
    *,
    ticks: int = 600,
    layer: str | None = None,
    play: Play | None = None,
) -> int:
    """Tick the actor's world until it is in the state `goal`, or `goal(actor)` is true.

    Returns how many ticks that took, and fails after `ticks`. `play(world)` is called
    before each one, to give input.
    """
    __tracebackhide__ = True
    is_reached = goal if callable(goal) else lambda actor: actor.is_in(goal, layer)
    taken = _run(actor, lambda: is_reached(actor), ticks, play)
    if taken is None:
        question = None if callable(goal) else goal
        headline = f"{actor} did not reach {question or 'its goal'} in {ticks:,} ticks"
        raise failure(headline, [str(actor.why(question, layer=layer))])
    return taken


def assert_path(
    actor: Actor,
    states: Sequence[str | None],
    *,
    ticks: int = 600,
    layer: str | None = None,
    play: Play | None = None,
) -> int:
    """Tick until the actor has gone through exactly `states`, the first being where it starts.

    A group stands for any one state below it, and None for no state. Returns how many ticks that
    took. Fails at the first wrong turn, or after `ticks`.
    """
    __tracebackhide__ = True
    if isinstance(states, str) or not states:
        raise ValueError(f'list the states in order, as in ["Idle", "Walk"], not {states!r}')
    journey = _Journey(actor, states, layer)
    actor.population.on_transition(journey.hear)
    try:
        taken = _run(actor, journey.is_over, ticks, play)
    finally:
        actor.population.remove_listener(journey.hear)
    if taken is None or journey.matched < len(states):
        raise journey.failure(ticks)
    return taken


def _run(actor: Actor, is_over: Callable[[], object], ticks: int, play: Play | None) -> int | None:
    world, most = actor.world, whole_number("ticks", ticks, 0)
    for taken in range(most):
        if is_over():
            return taken
        if play:
            play(world)
        world.tick()
    return most if is_over() else None


class _Journey:
    def __init__(self, actor: Actor, states: Sequence[str | None], layer: str | None) -> None:
        self._actor = actor
        tables, first = actor.population.graph.tables, next(filter(None, states), None)
        table = find_layer(tables, layer) if first is None else find_state(tables, first, layer)[0]
        self._layer = table.name
        self._wanted = [name and find_state(tables, name, table.name)[1].path for name in states]
        self._visited: list[str | None] = []
        # Whether a tree has yet to select the state that the path starts with.
        self._is_waiting = actor.state(table.name) is None and states[0] is not None
        self.matched = 0
        self._stays = {r.id for r in table.transitions if table.kind == "chart" and not r.targets}
        # In a chart: the parallel states and the regions beside those that the path goes through.
        on_path = {at for each in table.states if each.path in self._wanted for at in each.chain}
        crossed = {table.states[at].parent for at in on_path}
        self._beside = {
            state.path
            for state in table.states
            for above, below in pairwise((*state.chain, ROOT))
            if table.states[above].parallel and above in crossed and below not in on_path
        }

    def hear(self, actor: Actor, change: Change) -> None:
        is_own = actor is self._actor and change.layer == self._layer
        if is_own and change.transition not in self._stays:
            if change.source not in self._beside:
                self._find_in(change.source)
            if change.target not in self._beside:
                self._visit(change.target)

    def is_over(self) -> bool:
        leaves = (leaf for leaf in self._actor.states(self._layer) if leaf not in self._beside)
        self._find_in(next(leaves, None))
        return self.matched == len(self._wanted) or self.matched < len(self._visited)

    def failure(self, ticks: int) -> AssertionError:
        actor, wanted = self._actor, self._wanted[self.matched]
        so_far = " -> ".join(str(path) for path in self._visited[: self.matched + 1]) or "nowhere"
        if self.matched < len(self._visited):
            headline = f"{actor} went {so_far} by tick {actor.world.ticks}, not to {wanted}"
        else:
            headline = f"{actor} went {so_far}, but did not reach {wanted} in {ticks:,} ticks"
        return failure(headline, [str(actor.why(wanted, layer=self._layer))])

    def _find_in(self, path: str | None) -> None:
        """No transition leads to where a layer starts, so it is seen by looking."""
        if self._visited[-1:] != [path] and (path is not None or not self._is_waiting):
            self._visit(path)

    def _visit(self, path: str | None) -> None:
        if self.matched == len(self._visited) < len(self._wanted):
            wanted = self._wanted[self.matched]
            self.matched += path == wanted or bool(path and path.startswith(f"{wanted}."))
        self._visited.append(path)
        self._is_waiting = False
