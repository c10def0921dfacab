"""Puts the transitions that a tree's keys imply into the words of those keys."""

from collections.abc import Sequence

from tickwise.compiler.tables import StateRow, TransitionRow
from tickwise.data.time import to_seconds
from tickwise.inspect.checks import verdict_of
from tickwise.inspect.records import Check, Verdict
from tickwise.inspect.rerun import Report
from tickwise.inspect.wording import spell


def run_check(row: TransitionRow, state: StateRow, over: int, verdict: Verdict) -> Check:
    """For `repeat` and `retry`. `over` runs or tries came before the present one."""
    word, most = ("run", state.repeat) if row.implied == "repeat" else ("try", state.retry)
    text = f"{word} {over + 1} of {most}"
    return Check("test", text, verdict, f"that was {text}")


def interval_checks(reports: Sequence[Report]) -> tuple[Check, ...]:
    """For `reselect`."""
    for report in (report for report in reports if report.site.kind == "interval"):
        time, interval = report.details
        left = spell(to_seconds(interval - time % interval)) if interval else 0
        reason = "it was time to choose again" if report.value else f"it chooses again in {left}s"
        text = f"every {spell(to_seconds(interval))}s" if interval else "every tick"
        return (Check("window", text, verdict_of(report), reason),)
    return ()


def going_on(winner: TransitionRow, states: Sequence[StateRow]) -> str:
    """What became of a result that an implied transition took up."""
    source = states[winner.sources[0]]
    if winner.implied in ("repeat", "retry"):
        return f"{source.path} ran again"
    return f"the {winner.implied} {states[source.parent].path} went on"


def failure(refused: TransitionRow, states: Sequence[StateRow]) -> str:
    """Says who failed because the target of a step or a repeat could not be selected."""
    target = states[refused.target]
    if refused.implied == "repeat":
        return f"{target.path} failed, since it could not be selected again"
    return f"{states[target.parent].path} failed, since {target.name} could not be selected"
