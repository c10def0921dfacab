"""Tells a chart's tick step by step, from what its traced step reported."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tickwise.compiler.charts.structure import is_timer
from tickwise.compiler.charts.triggers import DONE, NO_TRIGGER, SIGNAL
from tickwise.compiler.tables import ROOT, TransitionRow, Variable
from tickwise.inspect.attempts import already_active, failure
from tickwise.inspect.checks import Checks, summary, verdict_of
from tickwise.inspect.records import Attempt, Call, Check, Outcome, Step
from tickwise.inspect.rerun import Report
from tickwise.inspect.wording import arrival, listed
from tickwise.layout.layer import LayerLayout

_TESTS = ("term", "window", "entry", "elsewhere", "eligible")
# For one transition in a whole tick, the attempt that says most.
_TELLING = ("not reached", "beaten", "pre-empted", "fired")


@dataclass
class _Reported:
    """One step, or the entry that a tick begins with. `before` has each region's deepest state."""

    origin: Any
    trigger: int
    before: Sequence[int]
    timer: int | None = None
    reports: list[Report] = field(default_factory=list)

    def values(self, kind: str) -> list[Report]:
        return [report for report in self.reports if report.site.kind == kind]


class ChartSteps:
    """`calls` are those of the whole layer, in order."""

    def __init__(
        self,
        layer: LayerLayout,
        variables: Mapping[str, Variable],
        reports: Sequence[Report],
        calls: Sequence[Call],
    ) -> None:
        assert layer.chart
        self._table, self._chart, self._variables = layer.table, layer.chart, variables
        made = (report for report in reports if report.site.kind in ("call", "statement"))
        self._calls = {id(report): call for report, call in zip(made, calls, strict=True)}
        # By timer: the reports on its windows when it was last looked at.
        self._clocks: dict[int, list[Report]] = {}
        self._reported = list(self._split(reports))
        self._all = [self._step(each) for each in self._reported]

    @property
    def steps(self) -> tuple[Step, ...]:
        """It leaves out the searches for a transition with no trigger that found none."""
        return tuple(
            step for step in self._all if step.origin != "condition" or step.fired or step.calls
        )

    def attempts(self) -> tuple[Attempt, ...]:
        """One for each transition whose source was active, in the order of the file."""
        best: dict[int, Attempt] = {}
        for attempt in (attempt for step in self._all for attempt in step.transitions):
            known = best.get(attempt.index)
            if known is None or (known.outcome != "fired" and _telling(attempt) >= _telling(known)):
                best[attempt.index] = attempt
        rows = self._table.transitions
        idle = (row for row in rows if row.sources[0] in self._visited and row.index not in best)
        best |= {row.index: self._untried(row) for row in idle}
        return tuple(best[index] for index in sorted(best))

    def _split(self, reports: Sequence[Report]) -> Iterator[_Reported]:
        current: _Reported | None = None
        ends: Sequence[int] = ()
        origin, self._visited = "event", {ROOT}
        for report in reports:
            kind = report.site.kind
            if kind in ("regions", "stepped", "begun"):
                ends = report.value
                self._visited.update(self._active(ends))
            if kind == "trigger":
                origin = report.site.name
            elif kind == "looks":
                current = _Reported(None, NO_TRIGGER, ends)
                self._clocks[report.value] = current.reports
            elif kind == "step":
                yield (
                    current := _Reported(
                        origin if report.value else "condition", report.value, ends
                    )
                )
            elif kind == "due":
                yield (current := _Reported("timer", NO_TRIGGER, ends, report.value))
            elif kind == "beginning":
                yield (current := _Reported("start", NO_TRIGGER, ()))
            elif current:
                current.reports.append(report)
                current = None if kind in ("stepped", "begun") else current

    def _active(self, ends: Sequence[int]) -> set[int]:
        return {at for end in ends if end >= 0 for at in self._table.states[end].chain}

    def _step(self, step: _Reported) -> Step:
        states = self._table.states

        def paths(kind: str) -> tuple[str, ...]:
            return tuple(states[report.site.state].path for report in step.values(kind))

        after = [report.value for report in (*step.values("stepped"), *step.values("begun"))]
        ends = (states[end] for end in (after[0] if after else step.before) if end >= 0)
        deferring = [states[report.value].path for report in step.values("deferred")]
        return Step(
            step.origin,
            self._chart.triggers.spelt(step.trigger) or None,
            () if deferring or step.origin == "start" else tuple(self._attempts_in(step)),
            paths("exit"),
            paths("enter"),
            tuple(end.path for end in ends if not end.parallel),
            tuple(self._calls[id(r)] for r in step.reports if id(r) in self._calls),
            tuple(map(self._history, step.values("history"))),
            deferring[0] if deferring else None,
        )

    def _history(self, report: Report) -> str:
        history = self._table.states[report.value]
        if report.details[0] < 0:
            return f"{history.path} remembered nothing, and took its default"
        return f"{history.path} went back to where {self._table.states[history.parent].path} was"

    def _attempts_in(self, step: _Reported) -> Iterator[Attempt]:
        tests: dict[int, list[Report]] = {}
        for report in step.reports:
            index = report.site.transition
            if report.site.kind == "firing":
                break
            if index is not None and report.site.kind in _TESTS:
                own = tests.setdefault(index, [])
                if not own or own[-1].site.kind != "eligible":
                    own.append(report)
                elif not own[-1].value:
                    # Another leaf has come to the same transition.
                    tests[index] = [report]
        active = {ROOT, *self._active(step.before)}
        for row in self._table.transitions:
            if row.sources[0] in active and self._is_offered(row, step):
                yield self._attempt(row, step, tests.get(row.index, []))

    def _is_offered(self, row: TransitionRow, step: _Reported) -> bool:
        if step.timer is not None:
            return row.index == step.timer
        if step.trigger == NO_TRIGGER:
            return not (row.on or row.events or is_timer(row))
        patterns = (*row.events, *(SIGNAL + name for name in row.on))
        return any(step.trigger in span for span in self._chart.triggers.matching(patterns))

    def _attempt(self, row: TransitionRow, step: _Reported, reports: list[Report]) -> Attempt:
        ending = reports[-1] if reports and reports[-1].site.kind == "eligible" else None
        checks = Checks(self._variables, reports).of_transition(replace(row, on=()), bool(reports))
        if step.trigger:
            name = self._chart.triggers.spelt(step.trigger)
            checks = (Check("signal", name, "true", arrival(step.origin, name)), *checks)
        outcome, reason = self._judge(row, step, reports, checks)
        return Attempt(
            row.id, row.index, row.label, row.priority, verdict_of(ending), outcome, reason, checks
        )

    def _judge(
        self, row: TransitionRow, step: _Reported, reports: list[Report], checks: Sequence[Check]
    ) -> tuple[Outcome, str]:
        rows, grounds = self._table.transitions, summary(checks) or "it has no condition"
        if not row.enabled:
            return "disabled", "it is disabled"
        if any(report.site.kind == "elsewhere" and not report.value for report in reports):
            return "target active", already_active(self._table.states[row.target].path)
        if not reports:
            return self._passed_over(row, step, grounds if step.trigger else "")
        if reports[-1].site.kind != "eligible":
            return "not reached", "the tick ended in a fault before it was decided"
        if not reports[-1].value:
            return failure(checks), grounds
        for report in (each for each in step.values("pre-empted") if each.value == row.index):
            winner = rows[report.details[0]]
            is_inner = self._chart.structure.is_below(winner.sources[0], row.sources[0])
            why = "starts from a deeper state" if is_inner else "is in an earlier region"
            beat = f"{winner.label} pre-empted it: they exit the same state, and that one {why}"
            return "pre-empted", f"{grounds}, but {beat}"
        return "fired", grounds

    def _passed_over(
        self, row: TransitionRow, step: _Reported, grounds: str
    ) -> tuple[Outcome, str]:
        """Each leaf below its source found another before it came to this one."""
        source, structure = row.sources[0], self._chart.structure
        for report in step.values("enabled"):
            winner, leaf = self._table.transitions[report.value], report.details[0]
            if leaf == source or structure.is_below(leaf, source):
                why = "it comes first in the file"
                if winner.sources[0] != source:
                    why = "it leaves a deeper state"
                elif winner.priority != row.priority:
                    why = f"its priority is {winner.priority}, against {row.priority}"
                return "beaten", f"{grounds}{', but ' * bool(grounds)}{winner.label} beat it: {why}"
        if self._table.states[step.before[0]].final and source == ROOT:
            return "not reached", "the layer had ended"
        return "not reached", "the tick ended in a fault before it was decided"

    def _untried(self, row: TransitionRow) -> Attempt:
        """Of a transition that no step came to."""
        outcome: Outcome = "not reached"
        checks: tuple[Check, ...] = ()
        source = "the layer" if row.from_any else self._table.states[row.sources[0]].path
        taken = [each for each in self._reported if each.trigger and self._is_offered(row, each)]
        if not row.enabled:
            outcome, reason = "disabled", "it is disabled"
        elif taken:
            name = self._chart.triggers.spelt(taken[-1].trigger)
            reason = f"{arrival(taken[-1].origin, name)} while {source} was not active"
            for report in taken[-1].values("deferred"):
                reason = f"{name} was deferred by {self._table.states[report.value].path}"
        elif row.on or row.events:
            events = map(self._chart.triggers.spelt_pattern, row.events)
            checks = (
                *(Check("signal", name, "false", f"{name} was down") for name in row.on),
                *(Check("signal", name, "false", _absence(name)) for name in events),
            )
            outcome, reason = "signal down", listed(check.reason for check in checks)
        elif row.index in self._clocks:
            looked = Checks(self._variables, self._clocks[row.index])
            checks = looked.of_transition(replace(row, condition=None), True)
            reason = f"it has fired once already since {source} was entered"
            if any(check.verdict == "false" for check in checks):
                outcome, reason = failure(checks), summary(checks)
        else:
            reason = f"{source} had exited before it was tested"
        return Attempt(
            row.id, row.index, row.label, row.priority, "not reached", outcome, reason, checks
        )


def _absence(event: str) -> str:
    state = event.removeprefix(DONE.strip())
    return f"{event} did not arrive" if state == event else f"{state} did not complete"


def _telling(attempt: Attempt) -> int:
    """A test that failed says as much as being beaten, so the later of the two counts."""
    return _TELLING.index(attempt.outcome) if attempt.outcome in _TELLING else 1
