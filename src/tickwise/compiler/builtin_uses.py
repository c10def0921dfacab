"""Reads the config of the built-in tasks, which an asset writes in forms of their own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tickwise.catalog.specs import Logic
from tickwise.compiler import builtin_tasks, config, expressions, values
from tickwise.compiler.config import Given
from tickwise.compiler.problems import Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.terms import AnyOf, Bound, Read, Use
from tickwise.data.time import to_seconds


def bind(logic: Logic, given: dict[str, Given], site: Site, scope: Scope) -> Use:
    def translated(name: str) -> tuple[str, Given]:
        entry = given[name]
        if name in _FORMS and name in keys and not config.is_binding(entry.value):
            entry = entry._replace(value=_FORMS[name](entry.value, entry.site, scope))
        return name, entry

    keys = {field.name for field in logic.config}
    use = config.bind(logic, dict(expressions.each(translated, given)), site, scope)
    settings = dict(use.config)
    if logic.name == "wait" and settings["spread"]:
        return replace(use, logic=builtin_tasks.spread_wait())
    if logic.name == "hold" and settings["lease"] is not None:
        return replace(use, logic=_hold(settings, given, scope))
    return use


def _seconds(written: Any, site: Site, scope: Scope) -> float:
    return to_seconds(values.duration(written, site))


def _condition(written: Any, site: Site, scope: Scope) -> Bound:
    return Bound(expressions.condition(written, site, scope))


def _happening(written: Any, site: Site, scope: Scope) -> Bound:
    names = [(written, site)]
    if isinstance(written, list | tuple):
        names = [(name, site.at(at)) for at, name in enumerate(written)]
    if not names or not all(isinstance(name, str) for name, _ in names):
        raise site.failure("bad-config", '"on" is the name of a signal or an event, or a list')
    signals = expressions.each(lambda entry: Read(scope.trigger(*entry), text=entry[0]), names)
    return Bound(expressions.joined(AnyOf, list(signals)))


_FORMS: dict[str, Callable[[Any, Site, Scope], Any]] = {
    "seconds": _seconds,
    "spread": _seconds,
    "condition": _condition,
    "on": _happening,
    "slot": lambda written, site, scope: -1 if written == "any" else written,
}


def _hold(settings: dict[str, Any], given: dict[str, Given], scope: Scope) -> Logic:
    name, slot, site = settings["lease"], settings["slot"], given["lease"].site
    leases = scope.namespace.library.leases
    if name not in leases:
        hint = scope.namespace.library.missing_class(name, "tw.Lease", leases, site)
        raise scope.namespace.missing(site, "unknown-name", "lease", name, hint)
    slots = leases[name].slots
    if leases[name].is_on_actors and slot == -1:
        message = f"{name} is a lease on an actor, so hold needs a slot"
        raise site.failure("bad-config", message, "bind one to an id, as in slot: $target")
    if isinstance(slot, int) and (slot < -1 or (slots is not None and slot >= slots)):
        hint = "slots count from 0; leave it out for any free one"
        raise given["slot"].site.failure("bad-config", f"{name} has no slot {slot}", hint)
    return builtin_tasks.hold_of(leases[name])
