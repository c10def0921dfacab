"""`always`, `--assume` and the goal as tests of whole columns."""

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
from tickwise.compiler.walk import stored_in
from tickwise.exploration.question import Goal
from tickwise.layout.row import Layout

Rows = NDArray[np.uint8]
# From rows with a tick's input in place, and the same rows at the moment that is meant.
Test = Callable[[Rows, Rows], NDArray[np.bool_]]


def rule_test(term: terms.Expression, layout: Layout) -> Test:
    """Intents and signals are what the game gave."""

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

    column = column_of(term, read)

    def test(given: Rows, rows: Rows) -> NDArray[np.bool_]:
        # Both sides of `and`, `or` and `if` are worked out, so the unused one may divide by zero.
        with np.errstate(all="ignore"):
            found = column((layout.records(given), layout.records(rows)))
        return np.broadcast_to(np.asarray(found, np.bool_), len(rows))

    return test


def goal_test(goals: Sequence[Goal], layout: Layout) -> Test:
    spans = ((goal.layer, span_of(layout.tables.layers[goal.layer], goal.state)) for goal in goals)
    return rule_test(terms.InState(tuple((n, at.start, at.stop) for n, at in spans)), layout)
