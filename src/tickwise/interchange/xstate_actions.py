"""XState's guards and actions as a chart's conditions and statements."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from tickwise.interchange.datamodel import Datamodel
from tickwise.interchange.ecmascript import ExpressionError, names_in, parse
from tickwise.interchange.json_tree import Value
from tickwise.interchange.naming import spelt
from tickwise.interchange.problems import Problems
from tickwise.interchange.stubs import Scalar, Stubs

CONTEXT = "context."
_EXPRESSION = re.compile(r"\s*\{\{(.*)\}\}\s*", re.DOTALL)
# The keys of each built-in action, which stand beside its "type" or in its "params".
_BUILT_IN = {
    "xstate.raise": ("event", "delay", "id"),
    "xstate.cancel": ("sendId", "id"),
    "xstate.log": ("label", "value", "expr"),
    "xstate.assign": ("assignment",),
}


def source_of(value: Value) -> str:
    """As ECMAScript: the expression in "{{ }}", or else the constant."""
    if isinstance(value.data, str) and (found := _EXPRESSION.fullmatch(value.data)):
        return found[1]
    if isinstance(value.data, dict | list):
        return "{...}" if isinstance(value.data, dict) else "[...]"
    return json.dumps(value.data)


def assignments_in(value: Value) -> Iterator[tuple[str, str]]:
    if value["type"].data == "xstate.assign":
        for key, assigned in _assignment(value).members.items():
            yield key, source_of(assigned)
    elif isinstance(value.data, dict | list):
        for inner in value.data.values() if isinstance(value.data, dict) else value.data:
            yield from assignments_in(inner)


def event_name(written: str) -> str:
    """The name with `_` for what a chart's event cannot hold."""
    return re.sub(r"\s|\*|^\.|\.$|(?<=\.)\.|(?<=^done)\.(?=state)", "_", written)


class Actions:
    def __init__(self, data: Datamodel, stubs: Stubs, problems: Problems) -> None:
        self._data, self._stubs, self._problems = data, stubs, problems
        # The events that the machine raises itself.
        self.raised: set[str] = set()

    def guard(self, value: Value) -> str | None:
        if value.data is None:
            return None
        if isinstance(value.data, str) and _EXPRESSION.fullmatch(value.data):
            return self._data.condition(source_of(value), value.at)
        return self._stubs.guard(*self._named(value), value.at)

    def of(self, value: Value) -> list[str]:
        return [statement for action in value.items for statement in self._action(action)]

    def seconds(self, delay: str | float, value: Value) -> str:
        """The expression for a number of milliseconds, or for a named delay."""
        if re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", str(delay)):
            return repr(float(delay) / 1000)
        if isinstance(delay, str) and not re.match(r"[-+.0-9]|\s*\{\{", delay):
            return self._stubs.delay(delay, value.at)
        self._problems.refuse(value.at, "a delay is a number of milliseconds, or a name")
        return "0"

    def _action(self, value: Value) -> list[str]:
        kind = value["type"].data
        if not isinstance(kind, str) or kind not in _BUILT_IN:
            return [self._stubs.action(*self._named(value), value.at)]
        is_bare = kind == "xstate.assign" and _assignment(value) is value["params"]
        for key, member in (value.members | ({} if is_bare else value["params"].members)).items():
            if key not in ("type", "params", *_BUILT_IN[kind]):
                self._problems.refuse(member.at, f'"{key}" of {kind} cannot be carried over')
        if kind == "xstate.raise":
            return [self._raise(value)]
        if kind == "xstate.assign":
            return self._assign(_assignment(value))
        if kind == "xstate.cancel":
            return [f"cancel({spelt(self._name(_argument(value, 'sendId', 'id')))})"]
        shown = _argument(value, "value", "expr")
        source = None if shown.data is None else source_of(shown)
        return self._data.log(_argument(value, "label").text, source, value.at)

    def _raise(self, value: Value) -> str:
        event, delay, identity = (_argument(value, key) for key in _BUILT_IN["xstate.raise"])
        if isinstance(event.data, dict):
            if event.data.keys() - {"type"}:
                hint = "keep the values in the context"
                self._problems.refuse(event.at, "an event that a chart raises has no fields", hint)
            event = event["type"]
        self.raised.add(name := event_name(self._name(event)))
        if delay.data is None:
            return f"raise {spelt(name)}"
        # With no id it would have its event's name, which a cancel could reach.
        cancelled_by = spelt(identity.text or "unnamed.send")
        return f"send({spelt(name)}, after={self.seconds(delay.data, delay)}, id={cancelled_by})"

    def _assign(self, assignment: Value) -> list[str]:
        """XState works out all the values first, so a field is set after those that read it."""
        if assignment.data is None:
            self._problems.refuse(assignment.at, 'xstate.assign has no "assignment" in this JSON')
        waiting, statements = assignment.members, []
        reads: dict[str, set[str]] = {key: set() for key in waiting}
        for key, value in waiting.items():
            with suppress(ExpressionError):
                reads[key] = names_in(parse(source_of(value))) - {CONTEXT + key}
        while waiting:
            read = set().union(*(reads[key] for key in waiting))
            if not (free := [key for key in waiting if CONTEXT + key not in read]):
                hint = "keep one in a field of its own first"
                self._problems.refuse(assignment.at, "these fields are set from each other", hint)
                break
            for key in free:
                value = waiting.pop(key)
                statements += self._data.assignment(key, source_of(value), value.at)
        return statements

    def _name(self, value: Value) -> str:
        if not value.text or _EXPRESSION.fullmatch(value.text):
            self._problems.refuse(value.at, "a name is needed here")
        return value.text

    def _named(self, value: Value) -> tuple[str, dict[str, Scalar]]:
        name = self._name(value["type"] if isinstance(value.data, dict) else value)
        if name.startswith("xstate."):
            hint = "give it a name of your own, and write it as logic"
            self._problems.refuse(value.at, f"{name} cannot be carried over", hint)
            return "unknown", {}
        for key in value.members if isinstance(value.data, dict) else ():
            if key not in ("type", "params"):
                self._problems.note(value[key].at, f'"{key}" of "{name}" is left out')
        given = {}
        for key, member in value["params"].members.items():
            if isinstance(member.data, int) and abs(member.data) >> 63:
                self._problems.refuse(member.at, "this does not fit in a 64-bit int")
            elif isinstance(member.data, Scalar) and not _EXPRESSION.fullmatch(str(member.data)):
                given[key] = member.data
            else:
                self._problems.refuse(member.at, "a parameter is a constant number, bool or text")
        return name, given


def _assignment(action: Value) -> Value:
    """The values by field, which may also be the "params" themselves."""
    named = _argument(action, "assignment")
    is_bare = not isinstance(named.data, dict) and action["params"].members
    return action["params"] if is_bare else named


def _argument(action: Value, *keys: str) -> Value:
    found = [holder[key] for holder in (action, action["params"]) for key in keys]
    return next((value for value in found if value.data is not None), found[0])
