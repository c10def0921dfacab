"""`always`, `--assume`, ranges and the goal as tests of whole columns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.numpy.columns import Column, column_of, in_spans, stored, widened
from tickwise.backends.numpy.objects import presented
from tickwise.compiler import terms
from tickwise.compiler.lookup import span_of
from tickwise.compiler.tables import Role
from tickwise.compiler.walk import children, stored_in
from tickwise.data.fields import Value
from tickwise.exploration.question import Goal, Interval
from tickwise.layout.row import Layout

Rows = NDArray[np.uint8]
# From rows with a tick's input in place, and the same rows at the moment that is meant.
Test = Callable[[Rows, Rows], NDArray[np.bool_]]


def rule_test(term: terms.Expression, layout: Layout) -> Test:
    """Intents and signals are what the game gave. A rule that has no value does not hold."""

    def read(part: terms.Term) -> Column:
        if isinstance(part, terms.InState):
            return in_spans(part, layout, lambda records, cell: records[1][cell])
        field = stored_in(part)
        assert field
        is_given = layout.variables[field.name].role in (Role.INTENT, Role.SIGNAL)
        return partial(values, part, 0 if is_given else 1)

    def values(part: terms.Term, side: int, records: Any) -> Any:
        kind, column = stored(part, layout, records[side])
        return presented(kind, column) if kind.is_packed else widened(column)

    column = column_of(terms.AllOf((_has_value(term, layout), term)), read)

    def test(given: Rows, rows: Rows) -> NDArray[np.bool_]:
        # Both sides of `and`, `or` and `if` are worked out, so the unused one may divide by zero.
        with np.errstate(all="ignore"):
            found = column((layout.records(given), layout.records(rows)))
        return np.broadcast_to(np.asarray(found, np.bool_), len(rows))

    return test


def goal_test(goals: Sequence[Goal], layout: Layout) -> Test:
    spans = ((goal.layer, span_of(layout.tables.layers[goal.layer], goal.state)) for goal in goals)
    return rule_test(terms.InState(tuple((n, at.start, at.stop) for n, at in spans)), layout)


def range_test(
    name: str, stated: Interval | tuple[Value, ...], layout: Layout
) -> Callable[[Rows], NDArray[np.bool_]]:
    cell = layout.cells[name]
    if isinstance(stated, Interval):
        return lambda rows: (cell.column(rows) >= stated.low) & (cell.column(rows) <= stated.high)

    def keys(rows: Rows) -> Any:
        return np.ascontiguousarray(rows[:, cell.offset : cell.end]).view(f"V{cell.type.size}")[
            :, 0
        ]

    examples = np.zeros((len(stated), layout.size), np.uint8)
    for at, value in enumerate(stated):
        layout.records(examples)[cell.name][at] = value
    return lambda rows: np.isin(keys(rows), keys(examples))


def _has_value(term: Any, layout: Layout) -> terms.Expression:
    """False where working it out would be a fault in a tick, which columns do not notice."""
    parts: Sequence[Any] = children(term)
    needs = [_has_value(part, layout) for part in parts]
    match term:
        case terms.AllOf() | terms.AnyOf():
            # A part is not worked out once one before it has decided.
            is_all = isinstance(term, terms.AllOf)
            decides = [terms.Unary("not", part) if is_all else part for part in parts]
            needs = [terms.AnyOf((*decides[:at], need)) for at, need in enumerate(needs)]
        case terms.Choice(test):
            needs = [needs[1], terms.Choice(test, needs[0], needs[2])]
        case terms.Binary("/" | "//" | "%", _, divisor) | terms.Method("/", [_, divisor]):
            needs.append(terms.Binary("!=", divisor, terms.Constant(0)))
        case terms.Builtin("sqrt", [number]):
            needs.append(terms.Binary(">=", number, terms.Constant(0)))
        case terms.Read(name, index) if index:
            needs += _is_within(index, terms.Constant(layout.variables[name].type.length))
        case terms.Item(sequence, index):
            needs += _is_within(index, terms.Builtin("len", (sequence,)))
    return terms.AllOf(tuple(needs))


def _is_within(index: terms.Expression, length: terms.Expression) -> list[terms.Expression]:
    return [terms.Binary("<", index, length), terms.Binary(">=", index, terms.Unary("-", length))]
