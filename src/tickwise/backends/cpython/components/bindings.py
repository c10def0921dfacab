"""A copy relies on the helpers and constants that it was made with, so it first tests for them."""

import ast
from collections.abc import Iterable
from types import FunctionType
from typing import NamedTuple


class Binding(NamedTuple):
    """What a name stood for, in a dict of globals, a module or a class."""

    owner: object
    name: str
    value: object

    def holds(self) -> bool:
        if isinstance(self.owner, dict):
            return self.owner.get(self.name) is self.value
        return getattr(self.owner, self.name, None) is self.value


def guard(
    bindings: Iterable[Binding],
    original: FunctionType,
    definition: ast.FunctionDef,
    supplied: dict[str, object],
) -> ast.stmt:
    """The statement that runs the original if a name has changed. It adds to `supplied`."""

    def named(value: object) -> str:
        supplied[name := f"_bound_{id(value)}"] = value
        return name

    def read(owner: object, name: str) -> str:
        return f"{named(owner)}[{name!r}]" if isinstance(owner, dict) else f"{named(owner)}.{name}"

    tests = dict.fromkeys(f"{read(b.owner, b.name)} is not {named(b.value)}" for b in bindings)
    given = definition.args
    arguments = [each.arg for each in (*given.posonlyargs, *given.args)]
    arguments += (f"{each.arg}={each.arg}" for each in given.kwonlyargs)
    call = f"{named(original)}({', '.join(arguments)})"
    (statement,) = ast.parse(f"if {' or '.join(tests)}: return {call}").body
    for node in ast.walk(statement):
        ast.copy_location(node, definition)
    return statement
