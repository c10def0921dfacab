"""Sequences, fallbacks, `repeat`, `retry` and `reselect`, from the keys of the states alone.

The compiler rewrites these keys as transitions, which the oracle never looks at.
"""

import tickwise as tw
from tickwise.compiler.tables import FOR_EVER, ROOT

STEPPING = ("sequence", "fallback")


class Own:
    """Stands where a transition would, in a switch that one of these keys makes."""

    index = id = ends = stack = carry = delay = None
    on = do = ()

    def __init__(self, runs=0, tries=0, on_results=True):
        self.runs, self.tries, self.on_results = runs, tries, on_results


class Composites:
    """The part of a layer's tick that these keys add."""

    def steps_of(self, state):
        return [child for child in state.children if self.counts(self.states[child])]

    def counts(self, state):
        needs_a_child = state.children and state.select != "self"
        return state.enabled and (not needs_a_child or bool(self.steps_of(state)))

    def through(self, index, running=()):
        """The path from a state down, if it can be selected."""
        below = self.select_below(index, running) if self.allows(index, running) else None
        return None if below is None else [index, *below]

    def again(self, activation, result):
        """The switch that runs a state again, if any, and the result that stands otherwise."""
        state, runs, tries = self.states[activation.index], activation.runs, activation.tries
        if result == tw.SUCCEEDED and (state.repeat == FOR_EVER or runs + 1 < state.repeat):
            own = Own(runs + 1)
        elif result == tw.FAILED and (state.retry == FOR_EVER or tries + 1 < state.retry):
            own = Own(runs, tries + 1)
        else:
            return None, result
        path = self.through(state.index, running=[state.index])
        return path and (own, activation, state.depth, path), tw.FAILED

    def onward(self, activation, result):
        """The switch to a later step, if any, and the result that goes on upward otherwise."""
        state = self.states[activation.index]
        parent = None if state.parent == ROOT else self.states[state.parent]
        wanted = "sequence" if result == tw.SUCCEEDED else "fallback"
        if parent is None or parent.select != wanted:
            return None, result
        later = [step for step in self.steps_of(parent) if step > state.index]
        for step in later[:1] if wanted == "sequence" else later:
            if path := self.through(step):
                return (Own(), activation, state.depth, path), result
        return None, tw.FAILED if later else result

    def note_ended(self, transition, source):
        """A sequence or a fallback has ended if a result from below has come up to it.

        That only counts for this switch. One that the switch leaves active goes on.
        """
        path = self.layer.path
        for activation in path:
            activation.has_ended = False
        done = next((depth for depth, each in enumerate(path) if self.result_of(each)), 0)
        if transition is None or transition.on_results:
            for activation in path[path.index(source) if source in path else 0 : done]:
                activation.has_ended = self.states[activation.index].select in STEPPING

    def reselected(self, choice):
        path = self.layer.path
        running = [activation.index for activation in path]
        for depth, activation in enumerate(path[:-1]):
            state, child = self.states[activation.index], running[depth + 1]
            if state.reselect is None:
                continue
            every = self.timing.flicks(state.reselect)
            if every and activation.time // every == activation.previous_time // every:
                continue
            if any(self.states[each[0].index].parent == state.index for each in self.layer.stack):
                continue
            if choice:
                transition, _, keep, added = choice
                is_pop = transition and transition.stack == "pop"
                if is_pop or keep <= depth or child not in [*running[:keep], *added]:
                    continue
            below = self.select_below(state.index, running)
            if below and below[0] != child:
                return Own(on_results=False), activation, depth + 1, below
        return choice
