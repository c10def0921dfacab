"""Writes a compiled expression as ECMAScript."""

import json
from collections.abc import Callable

from tickwise.compiler import terms
from tickwise.interchange.ecmascript import ExpressionError
from tickwise.interchange.problems import quoted

_SIGNS = {"==": "===", "!=": "!=="} | {
    sign: sign for sign in ("+", "-", "*", "/", "<", "<=", ">", ">=")
}
_MATH = {"abs": "abs", "min": "min", "max": "max", "int": "trunc", "floor": "floor", "sqrt": "sqrt"}


def constant(value: object) -> str:
    if not isinstance(value, bool | int | float | str):
        raise ExpressionError(f"{value} is not a number, a bool or text")
    if isinstance(value, int) and abs(value) > 2**53:
        raise ExpressionError(f"ECMAScript cannot hold {value} exactly")
    return json.dumps(value)


class ScriptWriter:
    """`field` and `in_state` write those terms. All of them raise ExpressionError."""

    def __init__(
        self, field: Callable[[str], str], in_state: Callable[[terms.InState], str]
    ) -> None:
        self._field, self._in_state = field, in_state

    def write(self, term: terms.Expression) -> str:
        inner = self.operand
        match term:
            case terms.Constant(value):
                return constant(value)
            case terms.Read(name, None):
                return self._field(name)
            case terms.InState():
                return self._in_state(term)
            case terms.Draw():
                return "Math.random()"
            case terms.Unary(sign, operand):
                return sign.replace("not", "!") + inner(operand)
            case terms.AllOf(parts):
                return " && ".join(map(inner, parts)) or "true"
            case terms.AnyOf(parts):
                return " || ".join(map(inner, parts)) or "false"
            case terms.Choice(test, then, otherwise):
                return f"{inner(test)} ? {inner(then)} : {inner(otherwise)}"
            case terms.Binary(sign, left, right) if sign in _SIGNS:
                return f"{inner(left)} {_SIGNS[sign]} {inner(right)}"
            case terms.Binary("**", left, right):
                return f"Math.pow({self.write(left)}, {self.write(right)})"
            case terms.Binary("//", left, right):
                return f"Math.floor({inner(left)} / {inner(right)})"
            case terms.Binary("%", left, right):
                number, size = self._repeated(left), self._repeated(right)
                rest = f"{number} % {size}"
                return f"{rest} * {size} < 0 ? {rest} + {size} : {rest}"
            case terms.Builtin("float", (only,)):
                return self.write(only)
            case terms.Builtin("clamp", (value, least, most)):
                above = f"Math.max({self.write(value)}, {self.write(least)})"
                return f"Math.min({above}, {self.write(most)})"
            case terms.Builtin("round", (only,)):
                # A half goes to the even neighbour, where Math.round goes up.
                value = self._repeated(only)
                return f"Math.round({value}) - ({value} - 2 * Math.floor({value} / 2) === 0.5)"
            case terms.Builtin(name, arguments) if name in _MATH:
                return f"Math.{_MATH[name]}({', '.join(map(self.write, arguments))})"
        raise ExpressionError(f"SCXML has no counterpart of {quoted(term.text)}")

    def operand(self, term: terms.Expression) -> str:
        text = self.write(term)
        is_simple = isinstance(term, terms.Constant | terms.Read | terms.Draw) and text[0] != "-"
        return text if is_simple else f"({text})"

    def _repeated(self, term: terms.Expression) -> str:
        text = self.operand(term)
        if "Math.random()" in text or len(text) > 1_000:
            raise ExpressionError(f"{quoted(term.text)} would be worked out twice")
        return text
