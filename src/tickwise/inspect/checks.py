"""Turns the step's reports on signals, windows and conditions into checks with reasons."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tickwise.codegen.sites import fields_given
from tickwise.compiler import terms
from tickwise.compiler.tables import Role, TransitionRow, Variable, Window
from tickwise.compiler.walk import children
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.inspect.records import Check, Verdict
from tickwise.inspect.rerun import Report
from tickwise.inspect.wording import listed, signal_name, spell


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
        checks = [_signal(name, signals.get(name)) for name in transition.on]
        checks += [_window(window, windows.get(window)) for window in transition.windows]
        if transition.condition is not None:
            has_signal = not signals or any(report.value for report in signals.values())
            is_open = all(report.value for report in windows.values())
            checks.append(self.of(transition.condition, is_reached and has_signal and is_open))
        return tuple(checks)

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
        return report.value

    def with_inputs(self, term: terms.Expression) -> str:
        """Its text, and the values of the fields in it."""
        shown = (f"{name} was {spell(value)}" for name, value in dict(self._inputs(term)).items())
        return ", ".join([term.text, *shown])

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
            return
        if isinstance(term, terms.Read | terms.Clock):
            yield term.text or term.name, self.value(term)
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
        sides = (term.left, term.right) if isinstance(term, terms.Binary) else ()
        limits = [self.value(side) for side in sides]
        shown = {
            side.text: self.value(side)
            for side in sides
            if isinstance(side, terms.Binary | terms.Builtin | terms.Choice)
        }
        shown.update(values)
        details = ", ".join(f"{name} = {spell(value, limits)}" for name, value in shown.items())
        return f"{term.text} was {verdict}" + (f" ({details})" if details else "")


def summary(checks: Sequence[Check]) -> str:
    """Says what held, and then what did not: "attack was up, but progress ..."."""
    signals = [check for check in checks if check.kind == "signal"]
    if signals and all(check.verdict == "false" for check in signals):
        return ", and ".join(check.reason for check in signals)
    held = [check.reason for check in checks if check.verdict == "true"]
    failed = [c.reason for c in checks if c.verdict == "false" and c.kind != "signal"]
    return ", but ".join([listed(held), *failed] if held else failed)


def _signal(name: str, report: Report | None) -> Check:
    verdict, shown = verdict_of(report), signal_name(name)
    if report is None:
        return Check("signal", shown, verdict)
    words = ("was down", "was up") if shown == name else ("did not arrive", "arrived")
    return Check("signal", shown, verdict, f"{shown} {words[bool(report.value)]}")


def _window(window: Window, report: Report | None) -> Check:
    is_time = window.clock == "seconds"
    unit, scale = ("s", FLICKS_PER_SECOND) if is_time else ("", 1)
    bounds = [bound / scale for bound in (window.start, window.end) if bound is not None]
    span = "..".join(f"{spell(bound, digits=6)}{unit}" for bound in bounds)
    text = f"after {span}" if window.end is None else f"{window.clock} {span}"
    if report is None:
        return Check("window", text, "not reached")
    previous, current = (clock / scale for clock in report.details)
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
