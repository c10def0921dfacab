"""The types of expressions, and which may be stored where."""

from typing import NamedTuple

from tickwise.compiler.problems import Site
from tickwise.compiler.terms import Ask, AskNumber, Binary, Builtin, Choice, Constant, Expression
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType
from tickwise.data.packed import TEXT, ListType, RecordType

AN_INDEX = "an index"


class Typed(NamedTuple):
    term: Expression
    type: FieldType


def widen(stored: FieldType) -> FieldType:
    """The type that a stored scalar has once it is read: narrow numbers become 64 bits."""
    if stored.is_packed:
        return stored.element
    if stored.enum or stored.is_actor:
        return FieldType("int64", None, stored.enum, stored.is_actor)
    return BOOL if stored.is_bool else FLOAT if stored.is_float else INT


def is_number(kind: FieldType) -> bool:
    return kind in (INT, FLOAT)


def is_vector(kind: FieldType) -> bool:
    return isinstance(kind, RecordType) and kind.is_vector


def as_float(value: Typed) -> Expression:
    term = value.term
    if value.type.is_float:
        return term
    if isinstance(term, Constant):
        return Constant(float(term.value), text=term.text)
    return Builtin("float", (term,), text=term.text)


def as_truth(value: Typed) -> Typed:
    """Where a bool is wanted, a condition that returns a number holds unless that is 0.

    A list holds unless it is empty, and a vector unless it is zero.
    """
    if isinstance(value.type, RecordType) and value.type.is_vector:
        zero = Constant(value.type.cls(), text=f"{value.type}()")
        return Typed(Binary("!=", value.term, zero, text=value.term.text), BOOL)
    if isinstance(value.type, ListType):
        count = Builtin("len", (value.term,), text=f"len({value.term.text})")
        return Typed(Binary(">", count, Constant(0, text="0"), text=value.term.text), BOOL)
    match term := value.term:
        case AskNumber(use):
            return Typed(Ask(use, text=term.text), BOOL)
        case Builtin("float", (AskNumber() as whole,)) if whole.text == term.text:
            return as_truth(Typed(whole, INT))
        case Choice(test):
            one, other = (as_truth(Typed(t, value.type)) for t in (term.then, term.otherwise))
            if one.type == other.type == BOOL:
                return Typed(Choice(test, one.term, other.term, text=term.text), BOOL)
    return value


def fits(given: FieldType, wanted: FieldType) -> bool:
    """Whether a scalar of type `given` may be stored in a field of type `wanted`."""
    given, wanted = widen(given), widen(wanted)
    if given == wanted:
        return True
    if isinstance(given, ListType) and isinstance(wanted, ListType):
        return given.item == wanted.item
    if given == INT:
        return wanted == FLOAT or wanted.is_actor
    return wanted == INT and given.scalar == "int64"


def convert(value: Typed, wanted: FieldType, what: str, site: Site, code: str) -> Expression:
    """`value` as it is stored in `what`, a scalar of type `wanted`."""
    value = as_truth(value) if wanted.is_bool else value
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
    if wanted == TEXT:
        return "put text in quotes"
    if isinstance(wanted, RecordType):
        return f"write {wanted}({', '.join(member.name for member in wanted.members)})"
    if isinstance(wanted, ListType):
        return "write its items in [brackets], or append one"
    if is_vector(value.type):
        return "take a component, such as .x, or its .length()"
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
        return f"write 1 if {operand_text(value.term)} else 0"
    if value.type.is_float:
        whole = f"write int({text}) or round({text})"
        return whole if what == AN_INDEX else f"make the field a float, or {whole}"
    return ""


def operand_text(term: Expression) -> str:
    """Its text for a hint to build on: a choice would take in whatever stands beside it."""
    return f"({term.text})" if isinstance(term, Choice) else term.text
