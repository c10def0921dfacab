"""The steps of a sequence or a fallback: the children that it runs one after another."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Protocol, TypeVar

from tickwise.asset import identity
from tickwise.asset.names import StateIndex

# For each `select` that has steps, the word on the arrow from one step to the next.
STEP_WORDS = {"sequence": "then", "fallback": "else"}


class _Selectable(Protocol):
    @property
    def enabled(self) -> bool: ...
    @property
    def select(self) -> str | None: ...


_State = TypeVar("_State", bound=_Selectable)


def is_passed_over(state: _State, children: Callable[[_State], Iterable[_State]]) -> bool:
    """Whether it is disabled, or all the children among which it must select are passed over."""
    below = [] if state.select == "self" else list(children(state))
    return not state.enabled or (bool(below) and all(is_passed_over(s, children) for s in below))


def step_pairs(index: StateIndex) -> Iterator[tuple[str, int, int]]:
    """Each step that has a next one, as its parent's `select`, itself and that next one."""
    for parent, state in enumerate(index.states):
        if state.select in STEP_WORDS:
            steps = (
                child
                for child in index.children_of(parent)
                if not is_passed_over(index.states[child], lambda each: each.states)
            )
            yield from ((state.select, *pair) for pair in pairwise(steps))


def implied_id(state: str, key: str) -> str:
    """The id of the transition that `key`, such as "sequence" or "retry", gives to a state."""
    return identity.derive("transition", state, f"implied {key}")
