"""Turns the step's reports on signals, windows and conditions into checks with reasons."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from tickwise.codegen.sites import fields_given
from tickwise.compiler import terms
from tickwise.compiler.tables import COMPLETED, Role, TransitionRow, Variable, Window
from tickwise.compiler.walk import children, stored_in
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.inspect.records import Check, Verdict
from tickwise.inspect.rerun import Report
from tickwise.inspect.timers import buffered_check, entry_check, held_check
from tickwise.inspect.wording import listed, signal_name, spell

NOTHING_PAUSED = "nothing is paused"

_SHOWN = (terms.BlockField, terms.Item, terms.Member, terms.Draw, terms.AskNumber, terms.OtherField)


def verdict_of(report: Report | None) -> Verdict:
    return "not reached" if report is None else "true" if report.value else "false"


class Checks:
    """Reads the reports of one evaluation: of a transition, a `require` or a call's bindings."""

    def __init__(self, variables: Mapping[str, Variable], reports: Sequence[Report]) -> None:
        self._variables = variables
        self._reports = reports
        # Equal terms may stand in one condition twice, with only the first of them reached.
        self._terms = {id(r.site.term): r for r in reports if r.site.kind == "term"}

    def of_transition(self, transition: TransitionRow, is_reached: bool) -> tuple[Check, ...]:
        signals = {r.site.name: r for r in self._reports if r.site.kind == "signal"}
        windows = {r.site.window: r for r in self._reports if r.site.kind == "window"}
        checks = [_paused(r) for r in self._reports if r.site.kind == "paused"][:1]
        is_reached = is_reached and all(check.verdict == "true" for check in checks)
        checks += [_signal(name, signals.get(name)) for name in transition.on]
        checks += [_window(window, windows.get(window)) for window in transition.windows]
        if sum(report.site.kind == "event" for report in self._reports) > 1:
            return (*checks, self._of_events(transition), *self.refused_entry())
        if transition.condition is not None:
            has_signal = not signals or any(report.value for report in signals.values())
            is_open = all(report.value for report in windows.values())
            checks.append(self.of(transition.condition, is_reached and has_signal and is_open))
        if transition.held_for:
            held = next((r for r in self._reports if r.site.kind == "held"), None)
            checks.append(held_check(transition.held_for, held))
        return (*checks, *self.refused_entry())

    def refused_entry(self) -> list[Check]:
        """The check of a state that could not be entered, if there was one."""
        return [entry_check(r) for r in self._reports if r.site.kind == "entry" and not r.value][:1]

    def of(self, term: terms.Expression, is_reached: bool = True) -> Check:
        """`is_reached` is for constants, which the step does not report."""
        verdict = verdict_of(self._terms.get(id(term))) if is_reached else "not reached"
        match term:
            case terms.Constant(value) if is_reached:
                verdict = "true" if value else "false"
                return Check("test", term.text, verdict, f"its condition is always {verdict}")
            case terms.AllOf() | terms.AnyOf():
                return self._group(term, verdict)
            case terms.Unary("not", operand):
                part = self.of(operand, verdict != "not reached")
                return Check("not", term.text, verdict, part.reason, parts=(part,))
        if verdict == "not reached":
            return Check("test", term.text, verdict)
        values = tuple(dict(self._inputs(term)).items())
        return Check("test", term.text, verdict, self._reason(term, verdict, values), values)

    def value(self, term: terms.Expression) -> Any:
        """None if it was not reached."""
        if isinstance(term, terms.Constant):
            return term.value
        if (report := self._terms.get(id(term))) is None:
            return None
        if isinstance(term, terms.Read):
            kind = self._variables[term.name].type
            return (kind if term.index is None else kind.element).present(report.value)
        if isinstance(term, terms.BlockField | terms.Item | terms.Member):
            return term.type.present(report.value)
        return report.value

    def with_inputs(self, term: terms.Expression) -> str:
        """Its text, and the values of the fields in it."""
        shown = (f"{name} was {spell(value)}" for name, value in dict(self._inputs(term)).items())
        return ", ".join([term.text, *shown])

    def _of_events(self, transition: TransitionRow) -> Check:
        """A condition that was tested with one event after another, until it held."""
        assert transition.condition
        condition, name = transition.condition, signal_name(transition.on[0])
        starts = [at for at, report in enumerate(self._reports) if report.site.kind == "event"]
        parts = tuple(
            Checks(self._variables, self._reports[start:stop]).of(condition)
            for start, stop in pairwise([*starts, None])
        )
        reasons = [f"for {name} no. {at}, {part.reason}" for at, part in enumerate(parts, 1)]
        verdict = parts[-1].verdict
        reason = reasons[-1] if verdict == "true" else "; ".join(reasons)
        return Check("any", condition.text, verdict, reason, parts=parts)

    def _group(self, term: terms.AllOf | terms.AnyOf, verdict: Verdict) -> Check:
        is_all = isinstance(term, terms.AllOf)
        goes_on, parts = verdict != "not reached", []
        for part in term.parts:
            parts.append(self.of(part, goes_on))
            goes_on = parts[-1].verdict == ("true" if is_all else "false")
        deciding = [part.reason for part in parts if part.reason and part.verdict == verdict]
        reason = ", and ".join(deciding)
        if not parts and verdict != "not reached":
            reason = "it has no condition" if is_all else "it has no enabled rule or alternative"
        return Check("all" if is_all else "any", term.text, verdict, reason, parts=tuple(parts))

    def _inputs(self, term: Any) -> Iterable[tuple[str, Any]]:
        """The fields, clocks and conditions that were read inside `term`, by their spelling."""
        if (report := self._terms.get(id(term))) is None:
            # One line of a shared array is not reported, but its index is.
            yield from self._inputs(term.index) if isinstance(term, terms.Item) else ()
            return
        if isinstance(term, terms.Read | terms.Clock):
            yield term.text or term.name, self.value(term)
        if isinstance(term, _SHOWN):
            yield term.text, self.value(term)
        if isinstance(term, terms.Member) and stored_in(term):
            return
        if isinstance(term, terms.StateTime):
            yield term.text, report.value
        if isinstance(term, terms.InState):
            yield from report.details
        if isinstance(term, terms.Ask):
            for name, value in zip(fields_given(term.use), report.details, strict=True):
                yield name, self._variables[name].type.present(value)
        for child in children(term):
            yield from self._inputs(child)

    def _reason(
        self, term: terms.Expression, verdict: Verdict, values: tuple[tuple[str, Any], ...]
    ) -> str:
        if isinstance(term, terms.Read) and term.index is None:
            if self._variables[term.name].role is Role.SIGNAL:
                return _signal(term.name, self._terms[id(term)]).reason
            return f"{term.text} was {verdict}"
        if isinstance(term, terms.BlockField | terms.Member):
            return f"{term.text} was {verdict}"
        if isinstance(term, terms.InState):
            places = ", ".join(f"{layer} was in {state}" for layer, state in values)
            return f"{term.text} was {verdict} ({places})"
        sides = (term.left, term.right) if isinstance(term, terms.Binary) else ()
        limits = [value for value in map(self.value, sides) if isinstance(value, int | float)]
        shown = {
            side.text: self.value(side)
            for side in sides
            if isinstance(side, terms.Binary | terms.Builtin | terms.Choice | terms.Method)
        }
        shown.update(values)
        details = ", ".join(f"{name} = {spell(value, limits)}" for name, value in shown.items())
        return f"{term.text} was {verdict}" + (f" ({details})" if details else "")


def summary(checks: Sequence[Check]) -> str:
    """Says what held, and then what did not: "attack was up, but progress ..."."""
    signals = [check for check in checks if check.kind == "signal"]
    if signals and all(check.verdict == "false" for check in signals):
        return ", and ".join(check.reason for check in signals)
    held = [check.reason for check in checks if check.verdict == "true" and check.reason]
    failed = [c.reason for c in checks if c.verdict == "false" and c.kind != "signal"]
    return ", but ".join([listed(held), *failed] if held else failed)


def _paused(report: Report) -> Check:
    return Check(
        "paused", "a state is paused", verdict_of(report), NOTHING_PAUSED * (not report.value)
    )


def _signal(name: str, report: Report | None) -> Check:
    verdict, shown = verdict_of(report), signal_name(name)
    if report is None:
        return Check("signal", shown, verdict)
    words = ("was down", "was up") if shown == name else ("did not arrive", "arrived")
    if report.details:
        return buffered_check(report, f"{shown} {words[1]}", f"{shown} {words[0]}")
    return Check("signal", shown, verdict, f"{shown} {words[bool(report.value)]}")


def _completion(report: Report | None) -> Check:
    if report is None:
        return Check("window", "completed", "not reached")
    progress = report.details[1]
    so_far = f": its progress was {spell(progress, [1.0], digits=2)}" * (progress > 0)
    reason = "its source had completed" if report.value else f"its source had not completed{so_far}"
    return Check("window", "completed", verdict_of(report), reason, (("progress", progress),))


def _window(window: Window, report: Report | None) -> Check:
    if window == COMPLETED:
        return _completion(report)
    is_time = window.clock == "seconds"
    unit, scale = ("s", FLICKS_PER_SECOND) if is_time else ("", 1)

    def spelt(end: float | terms.Expression) -> str:
        if isinstance(end, int | float):
            return f"{spell(end / scale, digits=6)}{unit}"
        return f"${end.text}"

    written = "..".join(spelt(end) for end in (window.start, window.end) if end is not None)
    text = f"after {written}" if window.end is None else f"{window.clock} {written}"
    if report is None:
        return Check("window", text, "not reached")
    previous, current, *bounds = (clock / scale for clock in report.details)
    span = "..".join(map(spelt, report.details[2:]))
    now = spell(current, bounds, digits=3 if is_time else 2) + unit
    if window.end is None:
        reason = f"{span} had passed" if report.value else f"only {now} of {span} had passed"
    elif report.value and current >= bounds[1]:
        was = spell(previous, bounds, digits=3) + unit
        reason = f"{window.clock} went from {was} to {now}, through {span}"
    else:
        reason = f"{window.clock} {now} is {'inside' if report.value else 'outside'} {span}"
    values = (("previous", previous), (window.clock, current))
    return Check("window", text, verdict_of(report), reason, values)
