"""Finds the transitions that a question such as "A -> B" is about."""

from contextlib import suppress
from typing import NamedTuple

from tickwise.asset.names import POP, STAY
from tickwise.compiler.lookup import find_layer, find_state
from tickwise.compiler.pausing import Pausing, common_depth
from tickwise.compiler.precedence import leaves
from tickwise.compiler.tables import LayerTable, StateRow, Tables, TransitionRow
from tickwise.data.errors import UnknownNameError

ARROW = "->"
_ENDINGS = ("succeeded", "failed", "next", POP, STAY)


class Subject(NamedTuple):
    """`source` and `target` are the states that the question named, if it did."""

    table: LayerTable
    source: StateRow | None
    target: StateRow | None
    transitions: list[TransitionRow]


def by_id(tables: Tables, question: str, layer: str | None) -> Subject | None:
    for table in layers_called(tables, layer):
        if rows := [row for row in table.transitions if row.id == question]:
            return Subject(table, None, None, rows)
    return None


def by_ends(tables: Tables, question: str, layer: str | None) -> Subject:
    """A name that several layers have is taken from the one that has such a transition."""
    source, _, target = (part.strip() for part in question.partition(ARROW))
    if not source or not target or ARROW in target:
        raise ValueError(f'ask about one transition, as in "Idle -> Walk", not {question!r}')
    if not any(state.name == target for table in tables.layers for state in table.states):
        target = {"pop": POP, "stay": STAY}.get(target, target)
    subjects = []
    for table in layers_called(tables, layer):
        with suppress(UnknownNameError):
            subjects.append(_in_layer(tables, table, source, target))
    if not subjects:
        for name in (source.removesuffix(".*"), target):
            if name not in ("any", *_ENDINGS):
                find_state(tables, name, layer)
        raise UnknownNameError(f"{source} and {target} are not states of one layer")
    subjects = [subject for subject in subjects if subject.transitions] or subjects[:1]
    if len(subjects) > 1:
        names = " or ".join(repr(subject.table.name) for subject in subjects)
        raise UnknownNameError(f"several layers have {source} -> {target}: pass layer={names}")
    return subjects[0]


def layers_called(tables: Tables, layer: str | None) -> tuple[LayerTable, ...]:
    return tables.layers if layer is None else (find_layer(tables, layer),)


def leads_to(table: LayerTable, transition: TransitionRow, state: StateRow) -> bool:
    """Whether it aims at the state, below it, or in a tree, at a state that may select it."""
    if not transition.has_target:
        return False
    if transition.targets:
        aims = (table.states[target] for target in transition.targets)
        return any(
            state.index in aim.chain or (aim.parent if aim.history else aim.index) in state.chain
            for aim in aims
        )
    if transition.implied == "fallback":
        step = table.states[transition.target]
        siblings = table.states[step.parent].children
        if any(later in state.chain for later in siblings if later > step.index):
            return True
    return state.index in table.states[transition.target].chain or transition.target in state.chain


def _in_layer(tables: Tables, table: LayerTable, source: str, target: str) -> Subject:
    as_written = [row for row in table.transitions if row.label == f"{source} {ARROW} {target}"]
    if as_written and "," in source + target:
        return Subject(table, None, None, as_written)
    end = None if target in _ENDINGS else find_state(tables, target, table.name)[1]
    rows = [
        row
        for row in table.transitions
        if (leads_to(table, row, end) if end else row.label.endswith(f"{ARROW} {target}"))
    ]
    if end and end.index in Pausing(table).pausable:
        rows = [row for row in table.transitions if row.stack == "pop" or row in rows]
    if source == "any":
        return Subject(table, None, end, [r for r in rows if r.label.startswith(f"any {ARROW}")])
    start = find_state(tables, source.removesuffix(".*"), table.name)[1]
    inside = [state.index for state in table.states if start.index in state.chain]
    rows = [row for row in rows if any(leaves(table, row, state) for state in inside)]
    direct = [row for row in rows if not end or not _is_far_above(row, start, end)]
    return Subject(table, start, end, direct or rows)


def _is_far_above(row: TransitionRow, start: StateRow, end: StateRow) -> bool:
    """Whether it is the `repeat`, `retry` or `reselect` of a state with no say between the two."""
    shared = start.chain[: common_depth(start.chain, end.chain)]
    if row.implied == "reselect":
        return (row.target,) != shared[-1:]
    return row.implied in ("repeat", "retry") and row.target != end.index
