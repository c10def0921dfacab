"""What became of each transition that leaves a layer's active path, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tickwise.compiler.precedence import Loss
from tickwise.compiler.tables import LayerTable, TransitionRow, Variable
from tickwise.data.services import Result
from tickwise.data.time import format_duration, to_seconds
from tickwise.inspect.checks import Checks, summary, verdict_of
from tickwise.inspect.records import Attempt, Check, Outcome, Selection
from tickwise.inspect.rerun import Report
from tickwise.inspect.selections import refusals
from tickwise.inspect.wording import listed, spell

_FAILURES: Mapping[str, Outcome] = {"window": "window closed", "signal": "signal down"}
_VERBS = {Result.SUCCEEDED: "succeed", Result.FAILED: "fail"}


@dataclass
class Contest:
    """What a layer reported while it chose. Transitions are known by their indexes."""

    leaf: int
    fired: int = -1
    # All that leave the active path, in the order of the file.
    losses: dict[int, Loss | None] = field(default_factory=dict)
    # The one whose delay keeps a completed state waiting.
    waiting: int | None = None
    tests: dict[int, list[Report]] = field(default_factory=dict)
    # The tests of those that the tick did not come to, made afterwards.
    rivals: dict[int, list[Report]] = field(default_factory=dict)
    delays: dict[int, int] = field(default_factory=dict)
    selections: dict[int, Selection] = field(default_factory=dict)
    # The completed state nearest the root, and how it ended.
    done: tuple[int, Result] | None = None


def already_active(target: str) -> str:
    return f'{target} was active already, and "any" leaves that out'


class Attempts:
    def __init__(
        self, table: LayerTable, variables: Mapping[str, Variable], contest: Contest
    ) -> None:
        self._table = table
        self._variables = variables
        self._contest = contest

    def all(self) -> tuple[Attempt, ...]:
        """In the order of the file."""
        return tuple(self._attempt(self._table.transitions[at]) for at in self._contest.losses)

    def completion(self) -> str:
        """Says which state completed, and how."""
        assert self._contest.done
        state, result = self._contest.done
        return f"{self._table.states[state].path} {result.name.lower()}"

    def _attempt(self, transition: TransitionRow) -> Attempt:
        reports = self._contest.tests.get(transition.index, [])
        checks = self._checks(transition, reports)
        outcome, reason = self._judge(transition, checks)
        cell = self._contest.delays.get(transition.index)
        return Attempt(
            transition.id,
            transition.index,
            transition.label,
            transition.priority,
            verdict_of(_ending(reports)),
            outcome,
            reason,
            checks,
            to_seconds(cell - 1) if cell else None,
        )

    def _checks(self, transition: TransitionRow, reports: Sequence[Report]) -> tuple[Check, ...]:
        return Checks(self._variables, reports).of_transition(transition, bool(reports))

    def _judge(self, transition: TransitionRow, checks: Sequence[Check]) -> tuple[Outcome, str]:
        contest, index = self._contest, transition.index
        if index == contest.fired:
            return "fired", self._grounds(transition, checks)
        if barred := self._barred(transition):
            return barred
        if (ending := _ending(contest.tests.get(index, []))) and not ending.value:
            return _failure(checks), summary(checks)
        if (cell := contest.delays.get(index, 0)) > 1:
            left = f"{spell(to_seconds(cell - 1))}s"
            if ending:
                return (
                    "delayed",
                    f"{self._held(transition, checks)}, so its delay of {left} was armed",
                )
            return "delayed", f"its delay was armed, and had {left} to run"
        if selection := contest.selections.get(index):
            target, grounds = (
                self._table.states[transition.target],
                self._grounds(transition, checks),
            )
            refused = f"{target.path} could not be selected: {refusals(selection)}"
            return "not selectable", f"{grounds}, but {refused}"
        if contest.waiting is not None:
            waiting = self._table.transitions[contest.waiting]
            return "beaten", f"{self.completion()}, but {waiting.label} waits to take that up"
        if contest.fired < 0:
            return "not reached", "the tick ended in a fault before it was decided"
        return self._overtaken(transition)

    def _barred(self, transition: TransitionRow) -> tuple[Outcome, str] | None:
        """What kept a transition from being tested at all, whatever the others did."""
        states, contest = self._table.states, self._contest
        verbs = [_VERBS[result] for result in transition.on_results]
        waits = f"it waits for a state to {listed(verbs, 'or')}" if verbs else ""
        match contest.losses[transition.index]:
            case Loss.DISABLED:
                return "disabled", "it is disabled"
            case Loss.TARGET_ACTIVE:
                return "target active", already_active(states[transition.target].path)
            case Loss.SUBTREE_ENDED:
                return "not reached", f"the subtree of {states[contest.leaf].path} had ended"
            case Loss.NONE_COMPLETED:
                return "not completed", f"{waits}, and none had completed"
            case Loss.COMPLETED_ABOVE:
                return "not completed", f"{self.completion()}, and only it and those above it count"
            case Loss.OTHER_RESULT:
                return "not completed", f"{waits}, but {self.completion()}"
        return None

    def _overtaken(self, transition: TransitionRow) -> tuple[Outcome, str]:
        contest = self._contest
        winner = self._table.transitions[contest.fired]
        reasons: Mapping[Loss | None, str] = {
            Loss.STAGE: "a result is acted on only when nothing else fires",
            Loss.PRIORITY: f"its priority is {winner.priority}, against {transition.priority}",
            Loss.DEPTH: "it leaves a deeper state",
            Loss.ORDER: "it comes first in the file",
        }
        beat = f"{winner.label} beat it: {reasons[contest.losses[transition.index]]}"
        if contest.delays.get(transition.index):
            return "beaten", f"its delay had run out, but {beat}"
        reports = contest.rivals.get(transition.index, [])
        if (ending := _ending(reports)) is None:
            return "beaten", beat
        checks = self._checks(transition, reports)
        if ending.value:
            return "beaten", f"{self._held(transition, checks)}, but {beat}"
        return _failure(checks), f"{summary(checks)}; besides, {winner.label} fired first"

    def _grounds(self, transition: TransitionRow, checks: Sequence[Check]) -> str:
        """Why it was eligible."""
        if transition.delay:
            return f"its delay of {format_duration(transition.delay)} had run out"
        return self._held(transition, checks)

    def _held(self, transition: TransitionRow, checks: Sequence[Check]) -> str:
        grounds = [self.completion()] if transition.on_results else []
        return listed([*grounds, *filter(None, [summary(checks)])] or ["it has no condition"])


def _ending(reports: Sequence[Report]) -> Report | None:
    return reports[-1] if reports and reports[-1].site.kind == "eligible" else None


def _failure(checks: Sequence[Check]) -> Outcome:
    failed = [check for check in checks if check.verdict == "false"]
    return _FAILURES.get(failed[-1].kind, "condition false")
