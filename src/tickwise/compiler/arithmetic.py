"""The typing rules of operators."""

import ast

from tickwise.compiler.problems import Site
from tickwise.compiler.terms import Binary, Constant, Expression, Method, Read, Unary
from tickwise.compiler.typed import Typed, as_float, as_truth, is_number, is_vector, operand_text
from tickwise.data.fields import ACTOR_ID, FLOAT, INT, FieldType
from tickwise.data.packed import TEXT, ListType

_ARITHMETIC: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/",
    ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
}  # fmt: skip
_COMPARISONS: dict[type, str] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip
_INSTEAD: dict[type, str] = {
    ast.BitAnd: 'write "and"',
    ast.BitOr: 'write "or"',
    ast.BitXor: "write != between bools",
    ast.Is: "write ==",
    ast.IsNot: "write !=",
}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)


def number(value: Typed, site: Site) -> Typed:
    """`value`, which must be an int or a float."""
    if is_number(value.type):
        return value
    text = value.term.text
    hint = "compare it with =="
    if value.type.is_bool:
        hint = f"write (1 if {operand_text(value.term)} else 0)"
    if is_vector(value.type):
        hint = "take a component, such as .x, or its .length()"
    if value.type == TEXT:
        hint = "text can be stored and compared, but not built"
    raise site.failure("bad-type", f"{text} is {value.type}, not a number", hint)


def negative(value: Typed, text: str, site: Site) -> Typed:
    if is_vector(value.type):
        return Typed(Method("-", (value.term,), value.type, text=text), value.type)
    return Typed(Unary("-", number(value, site).term, text=text), value.type)


def calculate(
    operator: ast.operator, left: Typed, right: Typed, text: str, site: Site, in_chain: bool = False
) -> Typed:
    """`in_chain` is for the middle of `a > 1 & b > 2`, where & was meant to join comparisons."""
    is_logical = in_chain or left.type.is_bool or right.type.is_bool
    if isinstance(operator, _BITWISE) and not is_logical:
        hint = _without_bits(operator, left.term, right.term)
        raise site.failure("unsupported-syntax", "expressions have no operators on bits", hint)
    symbol = _symbol(operator, _ARITHMETIC, site)
    if symbol in ("/", "//", "%") and right.term == Constant(0) and is_number(right.type):
        raise site.failure("bad-number", f"{text} divides by zero")
    if is_vector(left.type) or is_vector(right.type):
        return _with_vector(symbol, left, right, text, site)
    operands = (number(left, site), number(right, site))
    if symbol == "**":
        return Typed(Binary(symbol, as_float(left), as_float(right), text=text), FLOAT)
    is_float = symbol == "/" or any(operand.type.is_float for operand in operands)
    terms = (_beside(left, is_float), _beside(right, is_float))
    return Typed(Binary(symbol, *terms, text=text), FLOAT if is_float else INT)


def _with_vector(symbol: str, left: Typed, right: Typed, text: str, site: Site) -> Typed:
    vector, other = (left, right) if is_vector(left.type) else (right, left)
    scales = symbol == "*" or (symbol == "/" and vector is left)
    if not (is_number(other.type) if scales else symbol in ("+", "-") and left.type == right.type):
        message = f"there is no {left.type} {symbol} {right.type}"
        hint = "vectors of one size add and subtract, and a number multiplies or divides one"
        raise site.failure("bad-type", message, hint)
    return Typed(Method(symbol, (left.term, right.term), vector.type, text=text), vector.type)


def compare(operator: ast.cmpop, left: Typed, right: Typed, text: str, site: Site) -> Expression:
    symbol = _symbol(operator, _COMPARISONS, site)
    left, right = _beside_bools([left, right])
    kind = _common([left, right], site)
    if isinstance(kind, ListType):
        hint = 'test its len(), an item, or what is "in" it'
        raise site.failure("bad-type", f"{left.term.text} is a list, which is not compared", hint)
    if kind.is_packed and symbol not in ("==", "!="):
        hint = "compare a component, or .length()" if is_vector(kind) else "use == or !="
        raise site.failure("bad-type", f"{left.term.text} is {kind}, which has no order", hint)
    if kind.is_bool and symbol not in ("==", "!="):
        message = f"{left.term.text} is bool, and bools have no order"
        raise site.failure("bad-type", message, "compare them with == or !=")
    return Binary(symbol, _beside(left, kind.is_float), _beside(right, kind.is_float), text=text)


def unify(operands: list[Typed], site: Site) -> tuple[list[Expression], FieldType]:
    """The operands as values of one type."""
    operands = _beside_bools(operands)
    kind = _common(operands, site)
    return [as_float(value) if kind.is_float else value.term for value in operands], kind


def _beside_bools(operands: list[Typed]) -> list[Typed]:
    if not any(value.type.is_bool for value in operands):
        return operands
    return [value if is_vector(value.type) else as_truth(value) for value in operands]


def _common(operands: list[Typed], site: Site) -> FieldType:
    kinds = {value.type for value in operands}
    if len(kinds) == 1:
        return operands[0].type
    if kinds in ({INT, FLOAT}, {INT, ACTOR_ID}):
        return FLOAT if FLOAT in kinds else ACTOR_ID
    first = operands[0]
    other = next(value for value in operands if value.type != first.type)
    message = f"{first.term.text} is {first.type}, but {other.term.text} is {other.type}"
    enum = first.type.enum or other.type.enum
    hint = "both must be numbers, or both bools"
    if ACTOR_ID in kinds:
        hint = "an ActorId goes with another, or with a whole number"
    if first.type.is_packed or other.type.is_packed:
        hint = "both must be of one type" + ", and text goes in quotes" * (TEXT in kinds)
    if enum:
        hint = f"use a member, such as {enum.__name__}.{next(iter(enum.__members__), '')}"
    raise site.failure("bad-type", message, hint)


def _beside(value: Typed, is_float: bool) -> Expression:
    """A whole constant beside a float becomes one, so that `20` and `20.0` mean the same."""
    return as_float(value) if is_float and isinstance(value.term, Constant) else value.term


def _without_bits(operator: ast.operator, left: Expression, right: Expression) -> str:
    """Arithmetic that gives the same value, where there is a short form of it."""
    value = left.text if isinstance(left, Read) else f"({left.text})"
    match operator, right:
        case ast.BitAnd(), Constant(int(mask)) if mask > 0 and mask.bit_count() == 1:
            return f"write {value} // {mask} % 2 * {mask}" if mask > 1 else f"write {value} % 2"
        case ast.LShift() | ast.RShift(), Constant(int(places)) if 0 <= places < 63:
            return f"write {value} {'*' if isinstance(operator, ast.LShift) else '//'} {2**places}"
    power = "for a power, write **; " * isinstance(operator, ast.BitXor)
    return f"{power}work with bits in logic, such as a @tw.condition"


def _symbol(operator: ast.AST, allowed: dict[type, str], site: Site) -> str:
    if type(operator) not in allowed:
        hint = _INSTEAD.get(type(operator), "choose from " + " ".join(allowed.values()))
        raise site.failure("unsupported-syntax", "expressions do not have this operator", hint)
    return allowed[type(operator)]
