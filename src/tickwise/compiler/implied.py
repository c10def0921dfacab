"""Rewrites sequences, fallbacks, `repeat`, `retry` and `reselect` as transitions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

from tickwise.asset.steps import implied_id, is_passed_over
from tickwise.compiler.tables import Implied, StateRow, TransitionRow
from tickwise.data.services import Result

# The result by which each is taken.
_TAKEN_ON = {
    "sequence": (Result.SUCCEEDED,),
    "fallback": (Result.FAILED,),
    "repeat": (Result.SUCCEEDED,),
    "retry": (Result.FAILED,),
    "reselect": (),
}
# A state has no result until its runs are over, and its subtree sees a result before it does.
# A refused repeat counts as a failure that is not retried, so the retry has its turn first.
_TURNS = {"subtree": -3, "retry": -2, "repeat": -1, "reselect": 0, "sequence": 1, "fallback": 1}


def steps_of(states: Sequence[StateRow], parent: StateRow) -> list[int]:
    """The children that a sequence or a fallback does not pass over."""

    def children(state: StateRow) -> list[StateRow]:
        return [states[child] for child in state.children]

    return [child.index for child in children(parent) if not is_passed_over(child, children)]


def with_implied(
    states: Sequence[StateRow], written: Sequence[TransitionRow]
) -> tuple[tuple[StateRow, ...], tuple[TransitionRow, ...]]:
    """The states and transitions of a tree, with the rows that its keys imply after the written."""
    numbers = count(len(written))
    rows = [_row(next(numbers), *each) for state in states for each in _implied(states, state)]
    changed = list(states)
    for state in (state for state in states if state.has_steps):
        changed[state.index] = replace(
            state, initial=(steps_of(states, state) or state.children)[0]
        )
    for row in rows:
        source = changed[row.sources[0]]
        changed[source.index] = replace(source, transitions=(*source.transitions, row.index))
    looping = {row.sources for row in rows if row.implied in ("repeat", "retry")}
    written = [
        replace(row, turn=_TURNS["subtree"])
        if row.from_any and row.on_results and row.sources in looping
        else row
        for row in written
    ]
    return tuple(changed), (*written, *rows)


def _implied(
    states: Sequence[StateRow], state: StateRow
) -> Iterator[tuple[Implied, StateRow, StateRow]]:
    if state.retry != 1:
        yield "retry", state, state
    if state.repeat != 1:
        yield "repeat", state, state
    if state.reselect is not None and state.children:
        yield "reselect", state, state
    for step, following in pairwise(steps_of(states, state) if state.has_steps else ()):
        kind: Implied = "sequence" if state.select == "sequence" else "fallback"
        yield kind, states[step], states[following]


def _row(index: int, kind: Implied, source: StateRow, target: StateRow) -> TransitionRow:
    ends = source.name if source is target else f"{source.name} -> {target.name}"
    return TransitionRow(
        index,
        implied_id(source.id, kind),
        f"{ends} ({kind})",
        (source.index,),
        target.index,
        on_results=_TAKEN_ON[kind],
        implied=kind,
        turn=_TURNS[kind],
    )
