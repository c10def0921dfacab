"""Plans a step by columns, and runs it for as long as that pays."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from tickwise.backends.numpy.vectorising.dataflow import Flow
from tickwise.backends.numpy.vectorising.program import Program
from tickwise.backends.numpy.vectorising.rebinding import may_rebind
from tickwise.backends.numpy.vectorising.values import NoColumnError
from tickwise.backends.numpy.vectorising.variables import Variables
from tickwise.backends.numpy.vectorising.walker import TooLargeError, UsualRow, Walker
from tickwise.layout.cells import dtype_of

# No plan pays for fewer rows, so a small game never waits for one.
FEWEST_VECTORISED = 128
# In nanoseconds: a NumPy call, each row in it, and what the sieve saves on a calm row.
_CALL, _ELEMENT, _WHOLE_STEP = 800, 0.65, 1000
# As many calls as these cost: a check of the sieve, a posting, and the rest of a run.
_CHECK, _POSTING, _RUN = 1.5, 8, 12
# In ticks: between two estimates of what columns save, and at most between two tries.
_LONGEST_TRUST, _LONGEST_REST = 128, 512


class _Plan:
    """`program` gives the rows that are left, a column for each of `cells`, and the postings'."""

    def __init__(self, usual: UsualRow, work: Any) -> None:
        flow = Flow()
        variables = Variables(usual.lowering, flow, work)
        walker = Walker(usual, flow, variables)
        walker.run(usual.body)
        if may_rebind(usual.lowering, walker.transcriber.names):
            raise NoColumnError
        changed = variables.changed_cells()
        self.cells, self.postings = list(changed), walker.journal.postings
        self.dtype = dtype_of(variables.cells.values(), usual.lowering.layout.size)
        self.holds = walker.transcriber.holds
        posted = (node for posting in self.postings for node in posting.nodes)
        results = [variables.paths.left(), *changed.values(), *posted]
        self.program = Program(flow, variables.parameters, results)
        self._survey = Program(flow, variables.parameters, list(walker.costs))
        self._costs = list(walker.costs.values())
        self.calls = len(self.program) + len(changed) + len(self.postings) * _POSTING + _RUN

    def spared(self, given: Sequence[object], is_done: Any) -> float:
        """About how many nanoseconds CPython would spend on each of these rows, behind a sieve."""
        counts = [np.count_nonzero(rows & is_done) for rows in self._survey(*given)]
        return float(np.dot(counts, self._costs) / max(is_done.sum(), 1))


class ColumnStep:
    """It competes with a sieve that makes so many `checks`. Nothing in the choice is timed."""

    def __init__(self, usual: UsualRow, work: Any, checks: int) -> None:
        self._usual, self._work = usual, work
        self._sieve_calls = checks * _CHECK
        # By whether the population is listened to. None is for a step that has no plan.
        self._plans: dict[bool, _Plan | None] = {}
        # The ticks until the next try, and the lengths of the waits after that.
        self._wait, self._rest, self._rest_after_change = 0, 0, 64
        # What each row that is done saves, and the ticks that it has paid in a row.
        self._spared, self._streak = 0.0, 0

    def is_resting(self) -> bool:
        """Ask once in each tick. After a try that did not pay, it waits before the next."""
        self._wait -= 1
        return self._wait >= 0

    def run(self, rows: Any, letters: Any, notes: list[Any]) -> list[int] | None:
        """Step the rows, and add what they post to `notes`. `letters` counts each one's, if any.

        Returns the places of those that are left as they were, or None if it has done nothing.
        """
        work, flags = self._work, self._usual.lowering.layout.flags.name
        with np.errstate(all="ignore"):
            if not (plan := self._plan()):
                return None
            records = rows.view(plan.dtype)[:, 0]
            given = records, work, np.False_ if letters is None else letters > 0
            columns = iter(plan.program(*given))
            is_left = np.logical_or(next(columns), records[flags])
            if letters is not None:
                is_left |= letters > work.inbox_limit
            (left,), is_done = is_left.nonzero(), ~is_left
            if not self._streak & (self._streak - 1) or not self._streak % _LONGEST_TRUST:
                self._spared = plan.spared(given, is_done)
            if not self._pays(plan, len(rows), len(left)):
                self._wait, self._rest = self._rest, min(4 * self._rest + 1, _LONGEST_REST)
                self._streak = 0
                return None
            self._streak, self._rest = self._streak + 1, self._rest // 2
            kept = rows.take(left, axis=0) if len(left) else None
            for cell, column in zip(plan.cells, columns, strict=False):
                records[cell] = column
            tables = [posting.table(columns, is_done) for posting in plan.postings]
        notes += (table for table in tables if table is not None)
        if kept is not None:
            rows[left] = kept
        return cast("list[int]", left.tolist())

    def _plan(self) -> _Plan | None:
        if (is_listening := bool(self._work.listening)) not in self._plans:
            try:
                self._plans[is_listening] = _Plan(self._usual, self._work)
            except (NoColumnError, TooLargeError, RecursionError):
                self._plans[is_listening] = None
        if (plan := self._plans[is_listening]) is None:
            self._wait = _LONGEST_REST
        elif not plan.holds():
            # Planning takes a while, so it is done ever more rarely if a global keeps changing.
            self._plans, self._wait, self._streak = {}, self._rest_after_change, 0
            self._rest_after_change *= 2
            return None
        return plan

    def _pays(self, plan: _Plan, count: int, left: int) -> bool:
        cost = (plan.calls - self._sieve_calls) * (_CALL + count * _ELEMENT) + left * _WHOLE_STEP
        return (count - left) * self._spared > cost
