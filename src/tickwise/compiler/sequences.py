"""Finds the sequences of a tree: siblings that transitions join, such as by `to: next`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tickwise.compiler.tables import StateRow, Tables, TransitionRow
from tickwise.data.services import Result


def remembered_steps(
    states: Sequence[StateRow], rows: Sequence[TransitionRow]
) -> Iterator[tuple[StateRow, StateRow]]:
    """The children of a `select: last` that a transition leaves and reaches, as pairs."""
    if not any(state.select == "last" for state in states):
        return
    for row in rows:
        if row.enabled and row.sources and row.has_target and not row.from_any:
            pairs = zip(states[row.sources[0]].chain, states[row.target].chain, strict=False)
            fork = next(((states[a], states[b]) for a, b in pairs if a != b), None)
            if fork and fork[0].depth and states[fork[0].parent].select == "last":
                yield fork


def with_restarts(
    states: Sequence[StateRow], rows: Sequence[TransitionRow]
) -> tuple[TransitionRow, ...]:
    """The rows, where those by which a subtree succeeds start its sequences over."""
    inside: dict[int, list[int]] = {}
    for parent in sorted({step.parent for step, _ in remembered_steps(states, rows)}):
        for above in states[parent].chain:
            inside.setdefault(above, []).append(parent)
    return tuple(
        replace(row, forgets=tuple(inside[row.target]))
        if row.ends is Result.SUCCEEDED and row.target in inside
        else row
        for row in rows
    )


def without_restarts(tables: Tables) -> Tables:
    layers = (
        replace(layer, transitions=tuple(replace(row, forgets=()) for row in layer.transitions))
        for layer in tables.layers
    )
    return replace(tables, layers=tuple(layers))
