"""Tells which statements cannot fault, and so make no difference if nothing reads their result."""

from collections.abc import Mapping

from tickwise.compiler import terms
from tickwise.compiler.tables import Variable
from tickwise.compiler.walk import children
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType
from tickwise.data.packed import TEXT, VEC2, VEC3

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Any value of the right type fits in these.
_WIDE = (BOOL, INT, FLOAT, TEXT, VEC2, VEC3)
# With steps of this size, a counter takes thousands of years to leave 64 bits.
_SMALL_STEP = 1 << 20
_NEVER_FAIL = (
    terms.Constant, terms.Clock, terms.StateTime, terms.InState, terms.Draw, terms.AllOf,
    terms.AnyOf, terms.Choice, terms.Member,
)  # fmt: skip


def step_of(statement: terms.SetField) -> int | None:
    """What it adds to its own field, if that is a small whole number which is written out."""
    match statement.value:
        case terms.Binary("+" | "-" as sign, terms.Read(name, None), terms.Constant(int(step))):
            if name == statement.name and abs(step) <= _SMALL_STEP:
                return step if sign == "+" else -step
    return None


def is_harmless(statement: terms.Term, variables: Mapping[str, Variable]) -> bool:
    match statement:
        case terms.ChangeList():
            return False
        case terms.SetField(name, value, None):
            kinds, values = [variables[name].type], [value]
            if kinds == [INT] and step_of(statement) is not None:
                return True
        case terms.SetOperation(operation, name, value, None):
            kinds, values = [f.type for f in operation.fields if f.name == name], [value]
        case terms.Emit(event, given):
            kinds, values = [field.type for field in event.fields], list(given)
        case terms.Log(given):
            kinds, values = [], list(given)
        case _:
            return False
    return all(k in _WIDE for k in kinds) and all(_is_safe(each, variables) for each in values)


def _is_safe(term: terms.Term, variables: Mapping[str, Variable]) -> bool:
    match term:
        case terms.Read(_, index):
            return index is None
        case terms.Binary("/", left, terms.Constant(divisor)):
            return bool(divisor) and _is_safe(left, variables)
        case terms.Binary("+" | "-" | "*") | terms.Unary("-") | terms.Builtin("abs"):
            is_known = _is_float(term, variables)
        case terms.Binary(operator):
            is_known = operator in COMPARISONS
        case terms.Unary("not") | terms.Builtin("min" | "max" | "clamp" | "float"):
            is_known = True
        case terms.Method("+" | "-" | "*") | terms.BlockField():
            is_known = True
        case terms.Build(_, kind):
            is_known = kind in _WIDE
        case _:
            is_known = isinstance(term, _NEVER_FAIL)
    return is_known and all(_is_safe(part, variables) for part in children(term))


def _is_float(term: terms.Term, variables: Mapping[str, Variable]) -> bool:
    """False where it cannot tell."""
    match term:
        case terms.Constant(value):
            return isinstance(value, float)
        case terms.Read(name):
            return variables[name].type.is_float
        case terms.Clock() | terms.StateTime() | terms.Draw() | terms.Builtin("float"):
            return True
        case terms.Binary("/"):
            return True
        case terms.Binary("+" | "-" | "*") | terms.Unary("-") | terms.Choice():
            return any(_is_float(part, variables) for part in children(term))
        case terms.Builtin("abs" | "min" | "max" | "clamp", parts):
            return any(_is_float(part, variables) for part in parts)
    kind = getattr(term, "type", None)
    return isinstance(kind, FieldType) and kind.is_float
