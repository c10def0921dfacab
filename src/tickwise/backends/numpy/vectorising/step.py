"""Plans a step by columns, and runs it for as long as that pays."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tickwise.backends.numpy.vectorising.dataflow import Flow
from tickwise.backends.numpy.vectorising.paths import NoColumnError
from tickwise.backends.numpy.vectorising.program import Program
from tickwise.backends.numpy.vectorising.variables import Variables
from tickwise.backends.numpy.vectorising.walker import TooLargeError, Walker
from tickwise.backends.step import Step
from tickwise.catalog.purity import purity_diagnostics
from tickwise.codegen import ir

# No plan pays for fewer rows, so a small game never waits for one.
FEWEST_VECTORISED = 128
# In nanoseconds: a NumPy call, each row in it, and what the sieve saves on a calm row.
_CALL, _ELEMENT, _WHOLE_STEP = 600, 0.7, 700
_CALLS_PER_CHECK = 2.5
# In ticks: between two estimates of what columns save, and at most between two tries.
_LONGEST_TRUST, _LONGEST_REST = 128, 512


class UsualRow(NamedTuple):
    """The step of a row that has no flag, which leaves signals up, and the functions by name."""

    body: ir.Block
    functions: Callable[[str], ir.Function | None]


class _Plan:
    """`program` gives the rows that are left, and then the new column of each of `cells`."""

    def __init__(self, step: Step, usual: UsualRow, is_listening: bool) -> None:
        self._flow = flow = Flow()
        variables = Variables(step, flow, {"has_mail": False, "listening": is_listening})
        walker = Walker(step, usual.functions, flow, variables)
        walker.run(usual.body)
        changed = variables.changed_cells()
        self._parameters, self._costs = variables.parameters, walker.costs
        self.program = Program(flow, self._parameters, [variables.paths.left(), *changed.values()])
        self.cells, self.holds = list(changed), walker.transcriber.holds

    @cached_property
    def _survey(self) -> Program:
        return Program(self._flow, self._parameters, list(self._costs))

    def spared(self, records: Any, work: Any, is_done: Any) -> float:
        """About how many nanoseconds CPython would spend on these rows, behind a sieve."""
        counts = (np.count_nonzero(rows & is_done) for rows in self._survey(records, work))
        return float(np.dot(list(counts), list(self._costs.values())))


class ColumnStep:
    """It competes with a sieve that makes so many `checks`. Nothing in the choice is timed."""

    def __init__(self, step: Step, usual: UsualRow, checks: int) -> None:
        self._step, self._usual, self._sieve_calls = step, usual, checks * _CALLS_PER_CHECK
        # By whether the population is listened to. None is for a step that has no plan.
        self._plans: dict[bool, _Plan | None] = {}
        # With logic that changes a global, the order of the rows matters.
        found = (each.code for logic in step.logic for each in purity_diagnostics(logic))
        if "mutable-global" in found:
            self._plans = {False: None, True: None}
        # The ticks until the next try, and the lengths of the waits after that.
        self._wait, self._rest, self._rest_after_change = 0, 0, 64
        # What each row that is done saves, and the ticks that it has paid in a row.
        self._spared, self._streak = 0.0, 0

    def run(self, rows: Any, work: Any, has_mail: Callable[[int], Any]) -> Any:
        """Step the rows, other than those with a flag or with mail. `has_mail` may give None.

        Returns the places of all that are left as they were, or None if it has done nothing.
        """
        if self._wait:
            self._wait -= 1
            return None
        layout = self._step.layout
        with np.errstate(all="ignore"):
            if not (plan := self._plan(bool(work.listening))):
                return None
            records = layout.records(rows)
            is_left, *columns = plan.program(records, work)
            is_left = np.logical_or(is_left, records[layout.flags.name])
            if (mail := has_mail(len(rows))) is not None:
                is_left |= mail
            (left,) = is_left.nonzero()
            if not self._streak & (self._streak - 1) or not self._streak % _LONGEST_TRUST:
                self._spared = plan.spared(records, work, ~is_left) / max(len(rows) - len(left), 1)
            if not self._pays(plan, len(rows), len(left)):
                self._wait, self._rest = self._rest, min(4 * self._rest + 1, _LONGEST_REST)
                self._streak = 0
                return None
            self._streak, self._rest = self._streak + 1, self._rest // 2
            whole = rows.view(f"V{layout.size}")[:, 0]
            kept = whole.take(left)
            for cell, column in zip(plan.cells, columns, strict=True):
                records[cell] = column
        whole.put(left, kept)
        return left

    def _plan(self, is_listening: bool) -> _Plan | None:
        if is_listening not in self._plans:
            try:
                self._plans[is_listening] = _Plan(self._step, self._usual, is_listening)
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
        calls = len(plan.program) + len(plan.cells) - self._sieve_calls
        return (count - left) * self._spared > calls * (
            _CALL + count * _ELEMENT
        ) + left * _WHOLE_STEP
