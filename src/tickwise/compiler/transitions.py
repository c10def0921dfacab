"""Compiles what makes a transition fire, and what it does."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tickwise.asset.model import Transition
from tickwise.asset.names import POP
from tickwise.compiler import expressions, values
from tickwise.compiler.durations import duration
from tickwise.compiler.payloads import event_of
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.statements import statements
from tickwise.compiler.tables import COMPLETED, Window
from tickwise.compiler.terms import AllOf, AnyOf, Duration, Expression
from tickwise.compiler.timing import check_events, timing_parts
from tickwise.compiler.trees import Tree
from tickwise.data.services import Result

MAX_PRIORITY = 2**31 - 1

_RESULTS = {
    "succeeded": (Result.SUCCEEDED,),
    "failed": (Result.FAILED,),
    "completed": (Result.SUCCEEDED, Result.FAILED),
}
_NEAR_RESULTS = {
    **dict.fromkeys(("success", "succeed", "succeded"), "succeeded"),
    **dict.fromkeys(("failure", "fail"), "failed"),
    **dict.fromkeys(("complete", "done", "finished"), "completed"),
}


def transition_parts(written: Transition, site: Site, tree: Tree, scope: Scope) -> dict[str, Any]:
    """The fields of a `TransitionRow` that do not depend on its ends."""
    parts: dict[str, Any] = {"enabled": written.enabled}
    if written.on:
        parts["on"], parts["on_results"] = _triggers(written.on, site.at("on"), tree, scope)
    parts |= timing_parts(written, site, scope)
    if event := event_of(parts.get("on", ())):
        scope = replace(scope, events=(event,))
    parts |= guard_parts(written, site, scope)
    if tree.is_machine and parts.get("on_results"):
        parts["on_results"], parts["windows"] = (), (*parts.get("windows", ()), COMPLETED)
    tree.refuse_outside_chart(written, site, "internal")
    if written.do:
        parts["do"] = statements(written.do, site.at("do"), scope)
    if written.delay is not None:
        with suppress(AlreadyReportedError):
            parts["delay"] = _delay(written, site, tree, scope)
    with suppress(AlreadyReportedError):
        parts["stack"] = _stack(written, site)
    check_events(parts, site)
    return parts


def guard_parts(written: Transition, site: Site, scope: Scope) -> dict[str, Any]:
    """Its windows, its condition and its priority."""
    parts: dict[str, Any] = {}
    if written.after is not None or written.window is not None:
        parts["windows"] = _windows(written, site, scope)
    if written.when is not None or written.rules is not None:
        with suppress(AlreadyReportedError):
            parts["condition"] = _condition(written, site, scope)
    if written.priority is not None:
        parts["priority"] = written.priority
        if abs(written.priority) > MAX_PRIORITY:
            message = f"a priority is between -{MAX_PRIORITY:,} and {MAX_PRIORITY:,}"
            site.at("priority").error("bad-value", message)
    return parts


def _stack(written: Transition, site: Site) -> str | None:
    keys = [key for key in ("push", "pop", "clear") if getattr(written, key)]
    if len(keys) > 1:
        message = f'a transition cannot both "{keys[0]}" and "{keys[1]}"'
        raise site.key(keys[1]).failure("bad-transition", message, "remove one")
    if written.pop and written.target:
        message = 'a pop has no "to": it goes back to the states that were paused last'
        raise site.key("to").failure("bad-transition", message, 'remove "to", or "pop"')
    if written.pop and written.carry:
        message = "a pop resumes states with the clocks that they had, so it cannot carry time"
        raise site.key("carry").failure("bad-transition", message, 'remove "carry"')
    if written.push and written.target in ("succeeded", "failed"):
        message = f'a push needs a state to go to, and "{written.target}" ends the tree'
        raise site.key("push").failure("bad-transition", message, 'remove "push"')
    if written.target == POP and not written.pop:
        raise site.at("to").failure("bad-transition", f'"{POP}" is no state', 'write "pop: true"')
    return keys[0] if keys else None


def _triggers(
    names: list[str], site: Site, tree: Tree, scope: Scope
) -> tuple[tuple[str, ...], tuple[Result, ...]]:
    signals: set[str] = set()
    results: set[Result] = set()
    for position, name in enumerate(names):
        if name not in _RESULTS:
            with suppress(AlreadyReportedError):
                if not tree.is_machine:
                    _refuse_near_result(name, site.at(position), scope)
                signals.add(scope.trigger(name, site.at(position)))
        elif tree.is_machine and name != "completed":
            tree.refuse_in_machine(f'"on: {name}"', site.at(position))
        else:
            results.update(_RESULTS[name])
    if signals and results:
        message = '"on" lists either signals and events, or results'
        site.error("bad-transition", message, "write two transitions")
    return tuple(sorted(signals)), tuple(sorted(results))


def _refuse_near_result(name: str, site: Site, scope: Scope) -> None:
    namespace, meant = scope.namespace, _NEAR_RESULTS.get(name)
    if meant and not (
        name in scope.arguments or namespace.find(name, site) or namespace.event(name)
    ):
        raise namespace.missing(site, "unknown-signal", "signal", name, f'did you mean "{meant}"?')


def _windows(written: Transition, site: Site, scope: Scope) -> tuple[Window, ...]:
    windows = []
    if written.after is not None:
        with suppress(AlreadyReportedError):
            windows.append(Window("seconds", duration(written.after, site.at("after"), scope)))
    for clock, span in (written.window or {}).items():
        with suppress(AlreadyReportedError):
            windows.append(_window(clock, span, site.at("window", clock), scope))
    return tuple(windows)


def _window(clock: str, span: list[Any], site: Site, scope: Scope) -> Window:
    if clock not in ("seconds", "progress") or len(span) != 2:
        hint = "write {seconds: [start, end]} or {progress: [start, end]}"
        raise site.failure("bad-window", "this is not a window", hint)
    if clock == "seconds":
        times = (duration(span[at], site.at(at), scope, "bad-window") for at in (0, 1))
        window = Window("seconds", *times)
    else:
        window = Window("progress", _progress(span[0], site.at(0)), _progress(span[1], site.at(1)))
    if window.limits and window.limits[1] <= window.limits[0]:
        message = f"the window from {span[0]} to {span[1]} is empty"
        raise site.failure("bad-window", message, "its end must come after its start")
    return window


def _progress(value: object, site: Site) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        message = f"progress runs from 0 to 1, and this is {values.spell(value)}"
        hint = values.unquoting(value) or "for a time, write {seconds: [start, end]}"
        raise site.failure("bad-window", message, hint)
    return math.fabs(value)


def _condition(written: Transition, site: Site, scope: Scope) -> Expression:
    checks = [] if written.when is None else [(written.when, site.at("when"))]
    rules = written.rules or []
    checks += [
        ([] if rule.when is None else rule.when, site.within(rule, "rules", position).at("when"))
        for position, rule in enumerate(rules)
    ]
    parts = expressions.each(lambda check: expressions.condition(*check, scope), checks)
    if written.rules is None:
        return parts[0]
    first_rule = len(parts) - len(rules)
    enabled = [part for rule, part in zip(rules, parts[first_rule:], strict=True) if rule.enabled]
    return expressions.joined(AllOf, [*parts[:first_rule], expressions.joined(AnyOf, enabled)])


def _delay(written: Transition, site: Site, tree: Tree, scope: Scope) -> Duration | None:
    if tree.is_machine:
        tree.refuse_in_machine('"delay"', site.key("delay"))
        return None
    return duration(written.delay, site.at("delay"), scope) or None
