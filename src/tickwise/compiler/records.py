"""The typing rules of records and vectors: building them, their members and their methods."""

from collections.abc import Sequence

from tickwise.compiler.functions import Call
from tickwise.compiler.problems import Site
from tickwise.compiler.terms import Build, Constant, Expression, Member, Method
from tickwise.compiler.typed import Typed, convert, is_vector
from tickwise.data.fields import FLOAT, FieldType
from tickwise.data.packed import VEC2, VEC3, RecordType

# The parameters of each method of a vector, and its result. None is the vector's own type.
_Methods = dict[str, tuple[dict[str, FieldType | None], FieldType | None]]
_METHODS: _Methods = {
    "length": ({}, FLOAT),
    "normalized": ({}, None),
    "distance_to": ({"other": None}, FLOAT),
    "dot": ({"other": None}, FLOAT),
    "cross": ({"other": None}, None),
    "lerp": ({"other": None, "weight": FLOAT}, None),
    "move_towards": ({"target": None, "distance": FLOAT}, None),
    "clamp_length": ({"most": FLOAT}, None),
}
METHODS: dict[FieldType, _Methods] = {
    VEC2: {
        **_METHODS,
        "cross": ({"other": None}, FLOAT),
        "angle": ({}, FLOAT),
        "rotated": ({"radians": FLOAT}, None),
    },
    VEC3: _METHODS,
}


def built(kind: RecordType, members: Sequence[Expression], text: str) -> Typed:
    """A record from terms that have the types of its members."""
    values = [term.value for term in members if isinstance(term, Constant)]
    if len(values) < len(members):
        return Typed(Build(tuple(members), kind, text=text), kind)
    return Typed(Constant(kind.present(kind.coerce(values)), text=text), kind)


def member(owner: Typed, name: str, text: str, site: Site) -> Typed:
    kind = owner.type
    types = {each.name: each.type for each in kind.members} if isinstance(kind, RecordType) else {}
    if name in types:
        return Typed(Member(owner.term, name, types[name], text=text), types[name])
    if isinstance(kind, RecordType) and name in METHODS.get(kind, ()):
        raise site.failure("bad-type", f"{name} is a method", f"call it, as in {text}()")
    message = f'"{owner.term.text}" is {kind}, with no ' + (f'"{name}"' if types else "attributes")
    raise site.failure("unknown-name", message, site.suggest(name, types) if types else "")


def method(owner: Typed, call: Call) -> Typed:
    kind, name, site = owner.type, call.name, call.site
    if not (isinstance(kind, RecordType) and is_vector(kind)):
        message = f'"{owner.term.text}" is {kind}, and only a vector has methods in an expression'
        raise site.failure("bad-type", message, "call it in logic, such as a @tw.condition")
    if name not in METHODS[kind]:
        hint = site.suggest(name, METHODS[kind])
        raise site.failure("unknown-name", f'{kind} has no method "{name}"', hint)
    parameters, result = METHODS[kind][name]
    if len(call.arguments) != len(parameters):
        hint = f"write {name}({', '.join(parameters)})"
        raise site.failure("bad-type", f"{name} has the wrong number of arguments", hint)
    arguments = (
        convert(value, wanted or kind, f"the {what} of {name}", site, "bad-type")
        for value, (what, wanted) in zip(call.arguments, parameters.items(), strict=True)
    )
    result = result or kind
    return Typed(Method(name, (owner.term, *arguments), result, text=call.text), result)
