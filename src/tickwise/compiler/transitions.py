"""Compiles what makes a transition fire, and what it does."""

import math
from contextlib import suppress
from typing import Any

from tickwise.asset.model import Transition
from tickwise.compiler import expressions, values
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.statements import statements
from tickwise.compiler.tables import Window
from tickwise.compiler.terms import AllOf, AnyOf, Expression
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
    if written.after is not None or written.window is not None:
        parts["windows"] = _windows(written, site)
    if written.when is not None or written.rules is not None:
        with suppress(AlreadyReportedError):
            parts["condition"] = _condition(written, site, scope)
    if written.priority is not None:
        parts["priority"] = written.priority
        if abs(written.priority) > MAX_PRIORITY:
            message = f"a priority is between -{MAX_PRIORITY:,} and {MAX_PRIORITY:,}"
            site.at("priority").error("bad-value", message)
    if written.do:
        parts["do"] = statements(written.do, site.at("do"), scope)
    if written.delay is not None:
        with suppress(AlreadyReportedError):
            parts["delay"] = _delay(written, site, tree)
    return parts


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
        elif tree.is_machine:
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


def _windows(written: Transition, site: Site) -> tuple[Window, ...]:
    windows = []
    if written.after is not None:
        with suppress(AlreadyReportedError):
            windows.append(Window("seconds", values.duration(written.after, site.at("after"))))
    for clock, span in (written.window or {}).items():
        with suppress(AlreadyReportedError):
            windows.append(_window(clock, span, site.at("window", clock)))
    return tuple(windows)


def _window(clock: str, span: list[Any], site: Site) -> Window:
    if clock not in ("seconds", "progress") or len(span) != 2:
        hint = "write {seconds: [start, end]} or {progress: [start, end]}"
        raise site.failure("bad-window", "this is not a window", hint)
    if clock == "seconds":
        times = (values.duration(span[at], site.at(at), "bad-window") for at in (0, 1))
        window = Window("seconds", *times)
    else:
        window = Window("progress", _progress(span[0], site.at(0)), _progress(span[1], site.at(1)))
    if window.end is not None and window.end <= window.start:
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


def _delay(written: Transition, site: Site, tree: Tree) -> int | None:
    if tree.is_machine:
        tree.refuse_in_machine('"delay"', site.key("delay"))
        return None
    return values.duration(written.delay, site.at("delay")) or None
