"""The types of expressions, and which may be stored where."""

from typing import NamedTuple

from tickwise.compiler.problems import Site
from tickwise.compiler.terms import Ask, Builtin, Choice, Constant, Expression
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType

AN_INDEX = "an index"


class Typed(NamedTuple):
    term: Expression
    type: FieldType


def widen(stored: FieldType) -> FieldType:
    """The type that a stored scalar has once it is read: narrow numbers become 64 bits."""
    if stored.enum or stored.is_actor:
        return FieldType("int64", None, stored.enum, stored.is_actor)
    return BOOL if stored.is_bool else FLOAT if stored.is_float else INT


def is_number(kind: FieldType) -> bool:
    return kind in (INT, FLOAT)


def as_float(value: Typed) -> Expression:
    term = value.term
    if value.type.is_float:
        return term
    if isinstance(term, Constant):
        return Constant(float(term.value), text=term.text)
    return Builtin("float", (term,), text=term.text)


def fits(given: FieldType, wanted: FieldType) -> bool:
    """Whether a scalar of type `given` may be stored in a field of type `wanted`."""
    given, wanted = widen(given), widen(wanted)
    if given == wanted:
        return True
    if given == INT:
        return wanted == FLOAT or wanted.is_actor
    return wanted == INT and given.scalar == "int64"


def convert(value: Typed, wanted: FieldType, what: str, site: Site, code: str) -> Expression:
    """`value` as it is stored in `what`, a scalar of type `wanted`."""
    if not fits(value.type, wanted):
        message = f"{what} is {wanted}, but {value.term.text} is {value.type}"
        raise site.failure(code, message, _way_out(value, wanted, what))
    if wanted.is_float:
        return as_float(value)
    if isinstance(value.term, Constant):
        try:
            wanted.coerce(value.term.value)
        except ValueError as error:
            raise site.failure(code, f"{value.term.text} does not fit {what}: {error}") from None
    return value.term


def _way_out(value: Typed, wanted: FieldType, what: str) -> str:
    text = value.term.text
    if wanted.enum:
        return f"use a member, such as {wanted}.{next(iter(wanted.enum.__members__), '')}"
    if wanted.is_bool and value.type.is_actor:
        return f"write {text} != 0, since 0 is nobody"
    if wanted.is_bool and isinstance(value.term, Constant):
        return "write true or false"
    if wanted.is_bool:
        text = operand_text(value.term)
        return f"compare it, as in {text} > 0" if is_number(value.type) else "compare it with =="
    if wanted.is_actor:
        return "give another ActorId, or 0 for nobody"
    if value.type.is_bool:
        return lost_number(value.term) or f"write 1 if {operand_text(value.term)} else 0"
    if value.type.is_float:
        whole = "keep to whole numbers (// divides them)"
        return whole if what == AN_INDEX else f"make the field a float, or {whole}"
    return ""


def operand_text(term: Expression) -> str:
    """Its text for a hint to build on: a choice would take in whatever stands beside it."""
    return f"({term.text})" if isinstance(term, Choice) else term.text


def lost_number(term: Expression) -> str:
    """The hint for a call of a condition that returns a number, or else nothing."""
    if not (isinstance(term, Ask) and term.use.logic.callbacks[0].gives_number):
        return ""
    return (
        f"a condition is only true or false, so the number that {term.use.logic.name} returns is "
        "lost: let a @tw.evaluator write it to a context field, and name that field here"
    )
