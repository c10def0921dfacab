"""The logic that stands for an XState machine's named guards and actions."""

from dataclasses import dataclass, field

from tickwise.asset.model import Asset, Declaration, Mark
from tickwise.compiler.functions import FUNCTIONS
from tickwise.compiler.state_functions import STATE_FUNCTIONS
from tickwise.interchange.naming import identifier, unused
from tickwise.interchange.problems import Problems
from tickwise.interchange.translation import common_kind, constant

Scalar = bool | int | float | str
# What the file of stubs uses itself.
_TAKEN = ("tw", "Context", "context", "bool", "str", "NotImplementedError")
_STATEMENTS = ("signal", "emit", "send", "cancel", "log")
_KINDS = {"guard": "condition", "action": "action"}


@dataclass
class _Stub:
    kind: str
    function: str
    parameters: dict[str, type] = field(default_factory=dict)


class Stubs:
    """A guard becomes a condition. A named action becomes an action.

    With `stand_ins`, the asset gets intents and empty statements, so it compiles with no logic.
    """

    def __init__(self, fields: set[str], problems: Problems, stand_ins: bool) -> None:
        self._taken = {*fields, *_TAKEN, *FUNCTIONS, *STATE_FUNCTIONS, *_STATEMENTS}
        self._problems, self._stand_ins = problems, stand_ins
        self._stubs: dict[tuple[str, str], _Stub] = {}
        self._delays: dict[str, str] = {}

    def guard(self, name: str, given: dict[str, Scalar], at: Mark) -> str:
        stub, arguments = self._use("guard", name, given, at)
        return f"{stub.function}({arguments})" if given and not self._stand_ins else stub.function

    def action(self, name: str, given: dict[str, Scalar], at: Mark) -> str:
        stub, arguments = self._use("action", name, given, at)
        return "pass" if self._stand_ins else f"{stub.function}({arguments})"

    def delay(self, name: str, at: Mark) -> str:
        if name not in self._delays:
            self._delays[name] = self._new(identifier(name))
            message = f'the delay "{name}" has no value here, so it is a parameter'
            hint = f'give "{self._delays[name]}" a default, in seconds'
            self._problems.add("warning", "logic-to-write", at, message, hint)
        return self._delays[name]

    def add_to(self, asset: Asset) -> None:
        asset.parameters += [Declaration(name, "float") for name in self._delays.values()]
        for stub in self._stubs.values():
            if self._stand_ins and stub.kind == "condition":
                asset.intents.append(Declaration(stub.function, default=False))

    def source(self, asset: Asset) -> str:
        """A Python module with which the asset compiles, or nothing if it needs none."""
        if not self._stubs:
            return ""
        blocks = [f'"""The guards and actions of {asset.name}."""\n\nimport tickwise as tw']
        if fields := [_field(it.name, it.default) for it in asset.context]:
            blocks.append("\n    ".join(["class Context(tw.Context):", *fields]))
        for stub in self._stubs.values():
            given = [_field(name, kind()) for name, kind in stub.parameters.items()]
            is_action = stub.kind == "action"
            block, result = ("tw.Write[Context]", "None") if is_action else ("Context", "bool")
            taken = ", ".join([f"context: {block}"] * bool(fields) + given)
            head = f"@tw.{stub.kind}\ndef {stub.function}({taken}) -> {result}:"
            blocks.append(f"{head}\n    raise NotImplementedError")
        return "\n\n\n".join(blocks) + "\n"

    def _use(self, role: str, name: str, given: dict[str, Scalar], at: Mark) -> tuple[_Stub, str]:
        if (role, name) not in self._stubs:
            stub = self._stubs[role, name] = _Stub(_KINDS[role], self._new(identifier(name)))
            message = f'the {role} "{name}" needs a @tw.{stub.kind} called {stub.function}'
            self._problems.add("warning", "logic-to-write", at, message, "")
        stub, arguments = self._stubs[role, name], {}
        for key, value in given.items():
            word = unused(identifier(key), ("int", "float", *_TAKEN))
            known = common_kind(stub.parameters.get(word, type(value)), type(value))
            if known is None or word in arguments:
                self._problems.refuse(at, f'the parameter "{key}" of "{name}" clashes with another')
            stub.parameters[word], arguments[word] = known or type(value), constant(value).text
        return stub, ", ".join(f"{word}={text}" for word, text in arguments.items())

    def _new(self, name: str) -> str:
        self._taken.add(name := unused(name, self._taken))
        return name


def _field(name: str, default: Scalar) -> str:
    return f"{name}: {type(default).__name__} = {default!r}"
