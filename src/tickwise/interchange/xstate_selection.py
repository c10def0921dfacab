"""Orders and guards an XState machine's transitions so that a chart selects the same ones.

XState matches a name exactly, where a chart also matches longer names. And it offers an event to
the states above a parallel one only if no region takes it, where a chart does so as soon as one
region does not.
"""

from collections.abc import Iterator
from dataclasses import replace

from tickwise.asset.model import Mark, State, Transition
from tickwise.asset.names import ROOT
from tickwise.interchange.draft import Draft
from tickwise.interchange.problems import Problems

# A state's transitions by descriptor: a name, "name.*" or "*".
Handlers = dict[str, list[Transition]]
# What a chart's completions begin with.
_DONE = "done.state"


class Selection:
    """`known` are all the events that the machine names, and `private` those of its actions."""

    def __init__(
        self,
        draft: Draft,
        handlers: list[tuple[State, Handlers]],
        known: set[str],
        private: list[str],
        problems: Problems,
    ) -> None:
        self._draft, self._handlers, self._problems = draft, handlers, problems
        self._known, self._private = sorted(known), private
        if any(_has_final(state) for state in draft.index.states):
            self._known.append(_DONE)

    def transitions(self, state: State, own: Handlers) -> list[Transition]:
        return [self._deferring(state, each) for each in self._ordered(state, own)]

    def _ordered(self, state: State, own: Handlers) -> Iterator[Transition]:
        exact = [name for name in own if not name.endswith("*")]
        wild = sorted((name for name in own if name.endswith("*")), key=len, reverse=True)
        longer = {it: name for name in exact for it in self._known if it.startswith(f"{name}.")}
        for name in sorted(longer, key=len, reverse=True):
            matching = [name, *(each for each in wild if _covers(each, name))]
            taken = [replace(it, on=[name]) for each in matching for it in own.get(each, ())]
            yield from taken
            if all(each.when for each in taken):
                at = own[longer[name]][0].marks[()]
                self._check_unwanted(state, longer[name], name, at)
                yield self._ignoring(state, [name], at)
        for name in (*(name for name in exact if name not in longer), *wild):
            if name == "*" and self._private:
                yield self._ignoring(state, self._private, own[name][0].marks[()])
            yield from own[name]

    def _ignoring(self, state: State, events: list[str], at: Mark) -> Transition:
        return replace(self._draft.transition(state, [], at), on=list(events))

    def _check_unwanted(self, state: State, short: str, name: str, at: Mark) -> None:
        """The state can keep `short` from matching only by taking the longer event itself."""
        for above, handlers in self._handlers:
            if self._draft.is_inside(state, above):
                awaits = name == _DONE and _has_final(state) and above is not self._draft.root
                if awaits or any(_covers(each, name) for each in handlers):
                    message = f'a chart would take "{name}" here, since it begins with "{short}"'
                    self._problems.refuse(at, message, "rename one of the two events")

    def _deferring(self, state: State, transition: Transition) -> Transition:
        """A chart settles it alike if both transitions exit states, since the inner one wins."""
        index, name = self._draft.index, transition.on[0]
        takers = []
        for inner, handlers in self._handlers if transition.target or transition.do else ():
            if not self._draft.is_inside(inner, state):
                continue
            above, is_in_region = self._draft.number(inner), False
            while above != self._draft.number(state) and (above := index.parents[above]) != ROOT:
                is_in_region |= index.states[above].parallel
            for descriptor, rivals in handlers.items() if is_in_region else ():
                if transition.target and all(rival.target for rival in rivals):
                    continue
                if _covers(descriptor, name):
                    tests = [f"({rival.when})" for rival in rivals if rival.when]
                    guard = f" and ({' or '.join(tests)})" if len(tests) == len(rivals) else ""
                    takers.append(f"not ({self._draft.in_state(inner)}{guard})")
                elif _covers(name, descriptor):
                    message = f'a chart would take this even when {inner.name} takes "{descriptor}"'
                    self._problems.refuse(transition.marks[()], message, "name the events")
        if not takers:
            return transition
        return replace(transition, when=[*takers, *filter(None, [transition.when])])


def _has_final(state: State) -> bool:
    return any(child.final or _has_final(child) for child in state.states)


def _covers(descriptor: str, other: str) -> bool:
    """Whether XState gives the first every event that it gives the second."""
    return descriptor == other or (
        descriptor.endswith("*") and f"{other}.".startswith(descriptor.removesuffix("*"))
    )
