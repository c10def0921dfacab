"""Writes a parsed ECMAScript expression as an asset's, with the conversions that it implies."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tickwise.compiler.syntax import MAX_LENGTH
from tickwise.interchange.ecmascript import Call, ExpressionError, Literal, Name, Node, Operation

# How tightly a piece of code binds.
_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)
_ARITHMETIC = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_CONSTANTS = {
    "Math.PI": math.pi,
    "Math.E": math.e,
    "Math.SQRT2": math.sqrt(2),
    "Math.SQRT1_2": math.sqrt(0.5),
    "Math.LN2": math.log(2),
    "Math.LN10": math.log(10),
    "Math.LOG2E": math.log2(math.e),
    "Math.LOG10E": math.log10(math.e),
}
KINDS = {bool: "a bool", int: "a number", float: "a number", str: "text"}


class Code(NamedTuple):
    """An expression of an asset. `kind` is bool, int, float or str."""

    text: str
    kind: type
    level: int = _ATOM
    draws: bool = False

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


def constant(value: bool | int | float | str) -> Code:
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return Code(text, type(value), _SIGN if text.startswith("-") else _ATOM)


def common_kind(one: type, other: type) -> type | None:
    return one if one is other else float if {one, other} == {int, float} else None


class Translator:
    """`fields` are by their ECMAScript names, and `in_state` gives the test for a state's id.

    Every method raises ExpressionError.
    """

    def __init__(self, fields: Mapping[str, Code], in_state: Callable[[str], str]) -> None:
        self._fields, self._in_state = fields, in_state

    def value(self, node: Node) -> Code:
        match node:
            case Literal(value):
                return constant(value)
            case Name(name) if name in self._fields:
                return self._fields[name]
            case Name(name) if name in _CONSTANTS:
                return constant(_CONSTANTS[name])
            case Name(name):
                raise ExpressionError(f'"{name}" is not among the data of the chart')
            case Call("In", (Literal(str(state)),)):
                return Code(self._in_state(state), bool)
            case Call("Boolean", (only,)) | Operation("!", (Operation("!", (only,)),)):
                return self.condition(only)
            case Call("Number", (only,)) | Operation("+", (only,)):
                return self.number(only)
            case Call(name, arguments):
                return _call(name, [*map(self.number, arguments)] if name[:5] == "Math." else [])
            case Operation("!", (only,)):
                return _built("not {}", bool, _NOT, (self.condition(only), _NOT))
            case Operation("-", (only,)):
                return _negative(self.number(only))
            case Operation("?", (test, then, otherwise)):
                return _choice(self.condition(test), self.value(then), self.value(otherwise))
        return _binary(node.operator, *map(self.value, node.operands))

    def condition(self, node: Node) -> Code:
        if isinstance(node, Operation) and node.operator in ("&&", "||"):
            return _binary(node.operator, *map(self.condition, node.operands))
        return _truth(self.value(node))

    def number(self, node: Node) -> Code:
        return _number(self.value(node))

    def pieces(self, node: Node) -> list[Code]:
        """The values that `'hp: ' + hp` joins. An asset cannot build text, but can log them."""
        if not isinstance(node, Operation) or node.operator != "+" or len(node.operands) == 1:
            return [self.value(node)]
        left, right = map(self.pieces, node.operands)
        if any(piece.kind is str for piece in left + right):
            return left + right
        return [_binary("+", *left, *right)]


def _built(form: str, kind: type, level: int, *parts: tuple[Code, int]) -> Code:
    """Each part comes with the level that its place in `form` needs."""
    text = form.format(*(code.at(least) for code, least in parts))
    if len(text) > MAX_LENGTH:
        raise ExpressionError(f"its translation is longer than {MAX_LENGTH:,} characters")
    return Code(text, kind, level, any(code.draws for code, _ in parts))


def _repeated(code: Code) -> Code:
    if code.draws:
        raise ExpressionError("Math.random() would be drawn twice here; assign it to data first")
    return code


def _truth(code: Code) -> Code:
    form = "{} != ''" if code.kind is str else "{} != 0"
    return code if code.kind is bool else _built(form, bool, _COMPARISON, (code, _SUM))


def _number(code: Code) -> Code:
    if code.kind is str:
        raise ExpressionError("text can only be stored and tested for equality")
    return _choice(code, constant(1), constant(0)) if code.kind is bool else code


def _negative(code: Code) -> Code:
    return _built("-{}", code.kind, _SIGN, (code, _POWER))


def _choice(test: Code, then: Code, otherwise: Code) -> Code:
    if (kind := common_kind(then.kind, otherwise.kind)) is None:
        raise ExpressionError(f"it gives either {KINDS[then.kind]} or {KINDS[otherwise.kind]}")
    return _built("{} if {} else {}", kind, _CHOICE, (then, _OR), (test, _OR), (otherwise, _CHOICE))


def _binary(sign: str, left: Code, right: Code) -> Code:
    if sign in ("&&", "||"):
        word, level = ("and", _AND) if sign == "&&" else ("or", _OR)
        if left.kind is right.kind is bool:
            return _built(f"{{}} {word} {{}}", bool, level, (left, level), (right, level))
        results = (right, left) if sign == "&&" else (left, right)
        return _choice(_truth(_repeated(left)), *results)
    if sign[:2] in ("==", "!="):
        if common_kind(left.kind, right.kind) is None:
            if len(sign) == 3:
                return constant(sign == "!==")
            left, right = _number(left), _number(right)
        return _built(f"{{}} {sign[:2]} {{}}", bool, _COMPARISON, (left, _SUM), (right, _SUM))
    left, right = _number(left), _number(right)
    kind = int if left.kind is right.kind is int and sign != "/" else float
    if sign == "%":
        # ECMAScript's remainder has the sign of the left side, and Python's that of the right.
        is_positive = right.text.replace(".", "").isdigit()
        size = right if is_positive else _call("Math.abs", [_repeated(right)])
        parts = (_repeated(left), _POWER), (size, _SIGN)
        return _built("{0} % {1} if {0} >= 0 else -(-{0} % {1})", kind, _CHOICE, *parts)
    if sign == "**":
        return _built("{} ** {}", float, _POWER, (left, _ATOM), (right, _SIGN))
    if sign in _ARITHMETIC:
        level = _ARITHMETIC[sign]
        return _built(f"{{}} {sign} {{}}", kind, level, (left, level), (right, level + 1))
    return _built(f"{{}} {sign} {{}}", bool, _COMPARISON, (left, _SUM), (right, _SUM))


def _call(name: str, numbers: list[Code]) -> Code:
    def call(function: str, kind: type, *given: Code) -> Code:
        form = f"{function}({', '.join(['{}'] * len(given))})"
        return _built(form, kind, _ATOM, *((each, _CHOICE) for each in given))

    kind = int if all(each.kind is int for each in numbers) else float
    match name.removeprefix("Math.") if name.startswith("Math.") else "", numbers:
        case "random", []:
            return Code("random()", float, draws=True)
        case "min" | "max", [only]:
            return only
        case ("abs" as function, [_]) | ("min" | "max" as function, [_, *_]):
            return call(function, kind, *numbers)
        case "floor" | "trunc" as function, [only]:
            return call("floor" if function == "floor" else "int", int, only)
        case "ceil", [only]:
            return _negative(call("floor", int, _negative(only)))
        case "round", [only]:
            return call("floor", int, _binary("+", only, constant(0.5)))
        case "sign", [only]:
            parts = (_repeated(only), _SUM)
            return _built("1 if {0} > 0 else -1 if {0} < 0 else 0", int, _CHOICE, parts)
        case "sqrt", [only]:
            return call("sqrt", float, only)
        case "pow", [base, exponent]:
            return _binary("**", base, exponent)
        case "exp", [only]:
            return _binary("**", constant(math.e), only)
        case "hypot", [first, *others]:
            total = _binary("**", first, constant(2))
            for other in others:
                total = _binary("+", total, _binary("**", other, constant(2)))
            return call("sqrt", float, total)
    raise ExpressionError(f"an asset has no function like this call of {name}")
