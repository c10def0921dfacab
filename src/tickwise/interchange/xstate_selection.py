"""Orders and guards an XState machine's transitions so that a chart selects the same ones.

XState matches a name exactly, where a chart also matches longer names. And it offers an event to
the states above a parallel one only if no region takes it, where a chart does so as soon as one
region does not.
"""

from collections.abc import Iterator
from dataclasses import replace

from tickwise.asset.model import State, Transition
from tickwise.interchange.draft import Draft
from tickwise.interchange.naming import descriptor
from tickwise.interchange.problems import Problems

# A state's transitions by descriptor: a name, "name.*" or "*".
Handlers = dict[str, list[Transition]]


class Selection:
    """`known` are all the events that the machine names."""

    def __init__(
        self,
        draft: Draft,
        handlers: list[tuple[State, Handlers]],
        known: set[str],
        problems: Problems,
    ) -> None:
        self._draft, self._problems = draft, problems
        self._handlers = {draft.number(state): own for state, own in handlers}
        self._known = sorted(known)

    def transitions(self, state: State, own: Handlers) -> Iterator[Transition]:
        """An event that a wider descriptor must not simply take is settled first, by itself."""
        if not own:
            return
        rivals = list(self._rivals(state))
        wild = sorted((name for name in own if name.endswith("*")), key=len, reverse=True)
        # By each such event: the wider descriptor.
        apart = {
            name: wide
            for _, name, theirs in rivals
            for wide in wild
            if name != wide and _covers(wide, name) and not _all_exit([*own[wide], *theirs])
        }
        exact = [name for name in own if name not in wild]
        for name in (*exact, *apart):
            apart |= {it: apart.get(name, name) for it in self._known if it.startswith(f"{name}.")}
        for name in sorted(apart, key=lambda it: (-it.removesuffix(".*").count("."), "*" in it)):
            matching = dict.fromkeys([name, *(each for each in wild if _covers(each, name))])
            taken = [
                replace(it, on=[descriptor(name)]) for each in matching for it in own.get(each, ())
            ]
            yield from (given := [self._giving_way(each, name, rivals) for each in taken])
            if all(each.when for each in taken):
                self._check_unwanted(state, name, own[apart[name]][0])
            if all(each.when for each in given):
                yield self._ignoring(state, [descriptor(name)])
        for name in (name for name in (*exact, *wild) if name not in apart):
            yield from (self._giving_way(each, name, rivals) for each in own[name])

    def _rivals(self, state: State) -> Iterator[tuple[State, str, list[Transition]]]:
        """The handlers of the states in the regions below it."""
        index, in_regions = self._draft.index, set[int]()
        for at in index.subtree(self._draft.number(state)):
            if at in in_regions:
                for name, transitions in self._handlers.get(at, {}).items():
                    yield index.states[at], name, transitions
            if at in in_regions or index.states[at].parallel:
                in_regions.update(index.children[at])

    def _giving_way(
        self, transition: Transition, name: str, rivals: list[tuple[State, str, list[Transition]]]
    ) -> Transition:
        tests = []
        for inner, wide, theirs in rivals:
            if _covers(wide, name) and not _all_exit([transition, *theirs]):
                guards = [f"({each.when})" for each in theirs if each.when]
                guard = f" and ({' or '.join(guards)})" if len(guards) == len(theirs) else ""
                tests.append(f"not ({self._draft.in_state(inner)}{guard})")
        if not tests:
            return transition
        return replace(transition, when=[*tests, *filter(None, [transition.when])])

    def _ignoring(self, state: State, events: list[str]) -> Transition:
        return replace(self._draft.transition(state, [], state.marks[()]), on=list(events))

    def _check_unwanted(self, state: State, name: str, wider: Transition) -> None:
        """A state that ignores an event also keeps it from the states above."""
        above, index = self._draft.number(state), self._draft.index
        while above >= 0:
            above = index.parents[above]
            if any(
                _covers(each, name) or _covers(name, each) for each in self._handlers.get(above, ())
            ):
                message = (
                    f'a chart cannot pass "{name}" up from here, since "{wider.on[0]}" matches it'
                )
                self._problems.refuse(wider.marks[()], message, "give the events unrelated names")


def _all_exit(transitions: list[Transition]) -> bool:
    """Between such transitions, a chart too lets the inner one win."""
    return all(each.target for each in transitions)


def _covers(wide: str, other: str) -> bool:
    """Whether XState gives the first every event that it gives the second."""
    return wide == other or (wide.endswith("*") and f"{other}.".startswith(wide.removesuffix("*")))
