"""Finds the calls of `outbox.spawn` that a callback can reach."""

from types import FunctionType

from tickwise.catalog.flow import Call, Known, Resolver, Value, facts_of
from tickwise.catalog.reach import Reach, closure_of, global_of, is_library
from tickwise.catalog.specs import SpawnCall

_SPAWN = object()


def spawn_calls(reach: Reach) -> tuple[SpawnCall, ...]:
    """A method of that name counts whatever it belongs to: a call too many costs only code."""
    found: dict[SpawnCall, None] = {}
    for step in reach.found if "spawn" in reach.names else ():
        function = step.value
        if not isinstance(function, FunctionType) or is_library(
            function.__globals__.get("__name__")
        ):
            continue
        cells = {name: Known(value) for name, value in closure_of(function).items()}
        for fact in facts_of(function.__code__, cells, _Finder(function)):
            if isinstance(fact, Call) and fact.function is _SPAWN and len(fact.arguments) == 1:
                name = getattr(fact.arguments[0], "value", None)
                found[SpawnCall(name if type(name) is str else None, tuple(fact.keywords))] = None
    return tuple(found)


class _Finder(Resolver):
    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def global_value(self, name: str) -> Value:
        return Known(global_of(self._function, name))

    def attribute(self, subject: Value, name: str) -> Value:
        return _SPAWN if name == "spawn" else None
