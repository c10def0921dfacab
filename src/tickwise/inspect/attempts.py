"""What became of each transition that leaves a layer's active path, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tickwise.compiler.precedence import Loss, has_turned
from tickwise.compiler.tables import LayerTable, TransitionRow, Variable
from tickwise.data.services import Result
from tickwise.data.time import to_seconds
from tickwise.inspect import implied
from tickwise.inspect.checks import NOTHING_PAUSED, Checks, summary, verdict_of
from tickwise.inspect.records import Attempt, Check, Outcome, Selection
from tickwise.inspect.rerun import Report
from tickwise.inspect.selections import refusals
from tickwise.inspect.timers import duration_text
from tickwise.inspect.wording import listed, spell

_FAILURES: Mapping[str, Outcome] = {
    "window": "window closed",
    "signal": "signal down",
    "paused": "nothing paused",
    "entry": "not selectable",
}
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
    # By id: the test of a condition that has `for`, which comes before any transition is tried.
    counted: dict[str, list[Report]] = field(default_factory=dict)
    # The flicks that the one that fired carried over.
    carried: int = 0
    delays: dict[int, int] = field(default_factory=dict)
    # Only a fallback searches more than once.
    selections: dict[int, list[Selection]] = field(default_factory=dict)
    # The completed state nearest the root, and how it ended.
    done: tuple[int, Result] | None = None
    # The one whose refusal made that success a failure.
    turned: int = -1
    # For a `repeat` or a `retry`, how many runs or tries were over.
    runs: dict[int, int] = field(default_factory=dict)
    # The states that did not reselect because a child was paused.
    held_back: set[int] = field(default_factory=set)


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

    def completion(self, seen_by: TransitionRow | None = None) -> str:
        """Says which state completed and how, in the end or when a transition had its turn."""
        assert self._contest.done
        turned = self._contest.turned
        if has_turned(self._table, seen_by, turned) if seen_by else turned >= 0:
            return implied.failure(self._table.transitions[turned], self._table.states)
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
        if transition.implied == "reselect":
            return implied.interval_checks(reports)
        if (over := self._contest.runs.get(transition.index)) is not None:
            state = self._table.states[transition.target]
            return (implied.run_check(transition, state, over, verdict_of(_ending(reports))),)
        counted = self._contest.counted.get(transition.id, ())
        checks = Checks(self._variables, [*counted, *reports])
        return checks.of_transition(transition, bool(reports))

    def _judge(self, transition: TransitionRow, checks: Sequence[Check]) -> tuple[Outcome, str]:
        contest, index = self._contest, transition.index
        if index == contest.fired:
            carried = f"; {spell(to_seconds(contest.carried))}s was carried over"
            return "fired", self._grounds(transition, checks) + carried * bool(contest.carried)
        if barred := self._barred(transition):
            return barred
        if any(check.kind == "paused" and check.verdict == "false" for check in checks):
            return "nothing paused", NOTHING_PAUSED
        if (ending := _ending(contest.tests.get(index, []))) and not ending.value:
            spent = f"{self.completion(transition)}, but " if index in contest.runs else ""
            return failure(checks), spent + summary(checks)
        if transition.implied == "reselect" and ending:
            return self._not_reselected(transition, summary(checks))
        if (cell := contest.delays.get(index, 0)) > 1:
            left = f"{spell(to_seconds(cell - 1))}s"
            if ending:
                return (
                    "delayed",
                    f"{self._held(transition, checks)}, so its delay of {left} was armed",
                )
            return "delayed", f"its delay was armed, and had {left} to run"
        if (searches := contest.selections.get(index)) and not searches[-1].selected:
            target, grounds = (
                self._table.states[transition.target],
                self._grounds(transition, checks),
            )
            none = "no later step could" if len(searches) > 1 else f"{target.path} could not"
            refused = f"{none} be selected: {'; '.join(map(refusals, searches))}"
            return "not selectable", f"{grounds}, but {refused}"
        if contest.waiting is not None and transition.implied != "reselect":
            waiting = self._table.transitions[contest.waiting]
            return "beaten", f"{self.completion()}, but {waiting.label} waits to take that up"
        if contest.fired < 0:
            return "not reached", "the tick ended in a fault before it was decided"
        return self._overtaken(transition)

    def _not_reselected(self, transition: TransitionRow, due: str) -> tuple[Outcome, str]:
        contest, states = self._contest, self._table.states
        state, leaf = states[transition.target], states[contest.leaf]
        if leaf is state:
            return "not reached", f"{due}, but {state.path} had no child running"
        running = states[leaf.chain[state.depth + 1]].name
        if state.index in contest.held_back:
            return "not reached", f"{due}, but a child of {state.path} is paused"
        if transition.index not in contest.selections:
            return "beaten", f"{due}, but {running} was being left already"
        (search,) = contest.selections[transition.index]
        if search.selected:
            return "target active", f"{due}, and {running} still won"
        return "not selectable", f"{due}, but no child could be selected: {refusals(search)}"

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
                return (
                    "not completed",
                    f"{self.completion(transition)}, and only it and those above it count",
                )
            case Loss.OTHER_RESULT:
                return "not completed", f"{waits}, but {self.completion(transition)}"
        return None

    def _overtaken(self, transition: TransitionRow) -> tuple[Outcome, str]:
        contest = self._contest
        winner = self._table.transitions[contest.fired]
        if winner.implied and winner.on_results and transition.on_results:
            went_on = implied.going_on(winner, self._table.states)
            return "not completed", f"{self.completion(winner)}, but {went_on}"
        reasons: Mapping[Loss | None, str] = {
            Loss.RESELECTED: "another child won",
            Loss.TURN: "it takes up a result first",
            Loss.STAGE: "a result is acted on only when nothing else fires",
            Loss.PRIORITY: f"its priority is {winner.priority}, against {transition.priority}",
            Loss.DEPTH: "it leaves a deeper state",
            Loss.ORDER: "it comes first in the file",
        }
        beat = f"{winner.label} beat it: {reasons[contest.losses[transition.index]]}"
        if contest.delays.get(transition.index):
            return "beaten", f"its delay had run out, but {beat}"
        reports = contest.tests.get(transition.index) or contest.rivals.get(transition.index, [])
        if (ending := _ending(reports)) is None:
            return "beaten", beat
        checks = self._checks(transition, reports)
        if ending.value:
            return "beaten", f"{self._held(transition, checks)}, but {beat}"
        return failure(checks), f"{summary(checks)}; besides, {winner.label} fired first"

    def _grounds(self, transition: TransitionRow, checks: Sequence[Check]) -> str:
        """Why it was eligible."""
        if transition.delay:
            return f"its delay of {duration_text(transition.delay)} had run out"
        return self._held(transition, checks)

    def _held(self, transition: TransitionRow, checks: Sequence[Check]) -> str:
        grounds = [self.completion(transition)] if transition.on_results else []
        return listed([*grounds, *filter(None, [summary(checks)])] or ["it has no condition"])


def _ending(reports: Sequence[Report]) -> Report | None:
    return reports[-1] if reports and reports[-1].site.kind == "eligible" else None


def failure(checks: Sequence[Check]) -> Outcome:
    """The outcome of a transition whose last false check stopped it."""
    failed = [check for check in checks if check.verdict == "false"]
    if (failed[-1].kind, failed[-1].text) == ("window", "completed"):
        return "not completed"
    return _FAILURES.get(failed[-1].kind, "condition false")
