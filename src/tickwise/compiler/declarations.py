"""Turns an asset's intents, signals, context and parameters into variables."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from tickwise.asset.model import Declaration
from tickwise.asset.names import field_name_problem, name_hint
from tickwise.compiler import values
from tickwise.compiler.library import Library
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import AlreadyReportedError, Names, Site, SourceAsset
from tickwise.compiler.tables import Role, Variable
from tickwise.data.fields import ACTOR_ID, BOOL, FLOAT, INT, SCALARS, FieldType
from tickwise.data.packed import MAX_CAPACITY, TEXT, VEC2, VEC3, ListType, RecordType, constant

MAX_ARRAY_LENGTH = 65_536
MAX_ARRAY_ELEMENTS = 1_048_576
REDUCERS = ("last", "sum", "min", "max")

_TYPES = {"bool": BOOL, "int": INT, "float": FLOAT, "ActorId": ACTOR_ID} | {
    name: FieldType(name) for name in SCALARS
}
# An enum or a record of the logic's own that has one of these names wins.
_PACKED = {"str": TEXT, "Vec2": VEC2, "Vec3": VEC3}
_TYPE = re.compile(r"\s*(?:tw\.)?(.*?)(?:\[(\d{1,9})\])?\s*", re.DOTALL)
_VECTOR = re.compile(r"(?:tw\.)?(Vec[23])\(")
_MEMBER = re.compile(r"[A-Z]\w*\.\w+")


def declare_asset(
    origin: SourceAsset, namespace: Namespace, supplied: Collection[str] = ()
) -> None:
    """Add an asset's fields, apart from the parameters that links have `supplied`."""
    asset, top = origin.asset, origin.site()
    signals = [Declaration(each.name, "bool", marks=each.marks) for each in asset.signals]
    parameters = [each for each in asset.parameters if each.name not in supplied]
    for role, key, declarations in (
        (Role.INTENT, "intents", asset.intents),
        (Role.SIGNAL, "signals", signals),
        (Role.CONTEXT, "context", asset.context),
        (Role.PARAMETER, "parameters", parameters),
    ):
        for written in declarations:
            site = top.within(written, key, written.name)
            try:
                declared = variable(written, role, site, namespace)
            except AlreadyReportedError:
                namespace.broken.add(written.name)
            else:
                namespace.declare(declared, site, has_default=written.default is not None)


def variable(written: Declaration, role: Role, site: Site, namespace: Namespace) -> Variable:
    if problem := field_name_problem(written.name):
        raise site.failure("bad-name", problem, name_hint(written.name))
    kind = _type_of(written, site, namespace.library)
    _count_elements(kind, site, namespace)
    default = constant(kind, kind.present(kind.blank)) if kind.is_packed else kind.zero
    if written.default is not None:
        what = f'"{written.name}"'
        default = values.field_value(written.default, kind, what, site.at("default"), "bad-default")
    required = role is Role.PARAMETER and written.default is None
    declared = Variable(written.name, role, kind, default, required, aliases=tuple(written.aliases))
    if written.reduce is None and written.capacity is None:
        return declared
    if role is not Role.INTENT:
        key = "capacity" if written.reduce is None else "reduce"
        raise site.key(key).failure("bad-value", f'only an intent has "{key}"', "remove it")
    if written.capacity is not None and written.capacity < 1:
        raise site.at("capacity").failure("bad-value", "a capacity is at least 1")
    reducer = _reducer(written.reduce or "last", kind, site.at("reduce"), namespace.library)
    is_stated = written.reduce is not None
    return replace(declared, reduce=reducer, capacity=written.capacity, states_reduce=is_stated)


def _count_elements(kind: FieldType, site: Site, namespace: Namespace) -> None:
    """A short line can declare a long array, so the size of the file does not bound them."""
    count = kind.capacity if isinstance(kind, ListType) else kind.length
    if count is None:
        return
    if namespace.array_elements > MAX_ARRAY_ELEMENTS:
        raise site.consequence()
    namespace.array_elements += count
    if namespace.array_elements > MAX_ARRAY_ELEMENTS:
        message = f"the arrays of this graph have more than {MAX_ARRAY_ELEMENTS:,} elements in all"
        raise site.failure("too-complex", message, "keep large tables in a tw.Shared block")


def _type_of(written: Declaration, site: Site, library: Library) -> FieldType:
    default = written.default
    if written.type is not None:
        kind = _named_type(written.type, site.at("type"), library)
    elif default is not None:
        kind = _type_of_value(default, site.at("default"), library)
    elif site.origin.graph_id in site.origin.damaged:
        raise site.consequence()
    else:
        hint = "give a default such as 0.0, or write {type: float}"
        raise site.failure("unknown-type", f'"{written.name}" has no type', hint)
    if written.up_to is not None:
        return _list_of(kind, written.up_to, site.at("up_to"))
    if (
        kind.length is None
        and isinstance(default, list | tuple)
        and not isinstance(kind, RecordType)
    ):
        kind = replace(kind, length=len(default))
    if kind.length is not None and not 0 < kind.length <= MAX_ARRAY_LENGTH:
        message = f"an array has 1 to {MAX_ARRAY_LENGTH:,} elements"
        hint = "" if kind.length else "for a list that grows, write {type: int, up_to: 16}"
        raise site.failure("unknown-type", message, hint)
    return kind


def _list_of(item: FieldType, capacity: int, site: Site) -> FieldType:
    if item.length is not None:
        raise site.failure("unknown-type", "a list cannot hold arrays", "use Vec2 or a NamedTuple")
    if not 0 < capacity <= MAX_CAPACITY:
        raise site.failure("bad-value", f"a list holds from 1 up to {MAX_CAPACITY:,} items")
    return ListType.of(item, capacity)


def _named_type(written: str, site: Site, library: Library) -> FieldType:
    match = _TYPE.fullmatch(written[:300])
    name, length = match.groups() if match else (written, None)
    if name in _TYPES:
        kind = _TYPES[name]
    elif name in library.enums:
        kind = library.enum_type(name, site)
    elif name in library.records:
        kind = library.record_type(name, site)
    elif name in _PACKED:
        kind = _PACKED[name]
    elif re.match(r"(?i)list\b", name):
        hint = "give the type of its items and a capacity, as in {type: int, up_to: 16}"
        raise site.failure("unknown-type", f'no type "{name}"', hint)
    else:
        hint = site.suggest(name, Names(_TYPES, _PACKED, library.enums, library.records))
        if not hint.startswith("did you") and name[:1].isupper():
            hint = library.missing_class(name, "IntEnum", library.enums, site)
        raise site.failure("unknown-type", f'no type "{name}"', hint)
    return kind if length is None else replace(kind, length=int(length))


def _type_of_value(default: Any, site: Site, library: Library) -> FieldType:
    """The type of a default, or of its elements."""
    items = default if isinstance(default, list | tuple) else [default]
    first = items[0] if items else 0.0
    if isinstance(first, bool):
        return BOOL
    if isinstance(first, int | float):
        return FLOAT if any(isinstance(item, float) for item in items) else INT
    if isinstance(first, str) and (enum := first.partition(".")[0]) in library.enums:
        return library.enum_type(enum, site)
    if isinstance(first, str) and _MEMBER.fullmatch(first):
        hint = library.missing_class(enum, "IntEnum", library.enums, site)
        raise site.failure("bad-default", f'no enum "{enum}"', hint)
    usual = "a default is a number, true or false, Enum.Member, or a list of those"
    hint = values.unquoting(first) or usual
    if isinstance(first, str) and (first in _TYPES or first in _PACKED):
        hint = f"write {{type: {first}}}"
    elif isinstance(first, str) and (vector := _VECTOR.match(first)):
        hint = f"write {{type: {vector[1]}, default: [...]}}"
    elif isinstance(first, str) and hint == usual and items is default:
        hint = "for a list of text, write {type: str, up_to: 16, default: [...]}"
    elif isinstance(first, str) and hint == usual:
        hint = f"{usual}; for text, write {{type: str, default: ...}}"
    raise site.failure("bad-default", f"a field cannot hold {values.spell(first)}", hint)


def _reducer(name: str, kind: FieldType, site: Site, library: Library) -> Any:
    is_vector = isinstance(kind, RecordType) and kind.is_vector
    if kind.is_packed and name in REDUCERS[1:] and not (name == "sum" and is_vector):
        raise site.failure("bad-type", f"values of type {kind} have no {name}", "use last")
    if name == "sum" and (kind.is_bool or kind.enum or kind.is_actor):
        raise site.failure("bad-type", f"values of type {kind} have no sum", "use max or last")
    if name in REDUCERS:
        return name
    reducer = library.find("reducer", name, site, also=REDUCERS)
    returns = reducer.callbacks[0].returns
    if returns and _family(returns) != _family(kind):
        raise site.failure("bad-type", f"{name} returns {returns}, but the intent is {kind}")
    return reducer


def _family(kind: FieldType) -> object:
    return kind.element if kind.is_packed else kind.dtype.kind.replace("u", "i")
