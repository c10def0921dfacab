"""Checks the constants that an asset gives: config values, defaults and durations."""

import json
import math
from enum import IntEnum
from typing import Any

from tickwise.asset.nodes import resolve
from tickwise.catalog.specs import BlockSpec
from tickwise.compiler.problems import Site
from tickwise.compiler.syntax import shorten
from tickwise.data.fields import Field, FieldType, Scalar, Value
from tickwise.data.packed import ListType, RecordType, TextType, constant
from tickwise.data.time import to_flicks


def scalar(value: object, kind: FieldType, what: str, site: Site, code: str) -> Scalar:
    """`value` as a number or a bool of type `kind`. An enum member may be given by name."""
    if kind.enum and isinstance(value, str):
        return int(member(kind.enum, value.removeprefix(f"{kind}."), site, code))
    if isinstance(value, bool) != kind.is_bool:
        raise site.failure(code, _mismatch(value, kind, what), _way_out(value, kind))
    try:
        stored = kind.coerce(value)
    except TypeError:
        raise site.failure(code, _mismatch(value, kind, what), _way_out(value, kind)) from None
    except ValueError as error:
        raise site.failure(code, f"this does not fit {what}: {error}") from None
    assert isinstance(stored, Scalar)
    if isinstance(stored, float) and math.isnan(stored):
        raise site.failure(code, f"{what} cannot be NaN", "give a number")
    return stored


def field_value(value: object, kind: FieldType, what: str, site: Site, code: str) -> Value:
    """`value` as a field of type `kind` stores it."""
    plain = _plain(value, kind, what, site, code)
    try:
        stored: Value = constant(kind, plain) if kind.is_packed else plain
    except ValueError as error:
        raise site.failure(code, f"this does not fit {what}: {error}") from None
    return stored


def _plain(value: object, kind: FieldType, what: str, site: Site, code: str) -> Any:
    """`value` with each of its numbers and texts checked where it stands."""
    if kind.length is not None or isinstance(kind, ListType):
        item = kind.item if isinstance(kind, ListType) else kind.element
        items = enumerate(sequence(value, kind.length, what, site, code))
        return tuple(_plain(each, item, what, site.at(index), code) for index, each in items)
    if isinstance(kind, RecordType):
        return _members(value, kind, what, site, code)
    if not isinstance(kind, TextType):
        return scalar(value, kind, what, site, code)
    if not isinstance(value, str):
        raise site.failure(code, f"{what} is text, not {spell(value)}", "put it in quotes")
    return value


def _members(value: object, kind: RecordType, what: str, site: Site, code: str) -> dict[str, Any]:
    """A record is written as a list of all its members, or as a mapping of some."""
    types = {each.name: each.type for each in kind.members}
    if isinstance(value, dict):
        for name in value.keys() - types.keys():
            message = f'no member "{name}" in {kind}'
            raise site.key(name).failure(code, message, site.suggest(str(name), types))
        given = [(name, item, site.at(name)) for name, item in value.items()]
    else:
        items = enumerate(zip(types, sequence(value, len(types), what, site, code), strict=True))
        given = [(name, item, site.at(index)) for index, (name, item) in items]
    return {n: _plain(item, types[n], f"{n} of {what}", at, code) for n, item, at in given}


def sequence(value: object, length: int | None, what: str, site: Site, code: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise site.failure(code, f"{what} is a list, not {spell(value)}", "write it in [brackets]")
    if length is not None and len(value) != length:
        raise site.failure(code, f"{what} has {length} values, not {len(value)}")
    return list(value)


def member(enum: type[IntEnum], name: str, site: Site, code: str) -> IntEnum:
    if name not in enum.__members__:
        hint = site.suggest(name, enum.__members__)
        raise site.failure(code, f'no member "{name}" in {enum.__name__}', hint)
    return enum[name]


def field_of(block: BlockSpec, name: str, site: Site) -> Field:
    fields = {field.name: field for field in block.fields}
    if name not in fields:
        message = f'no field "{name}" in {block.name}'
        raise site.failure("unknown-name", message, site.suggest(name, fields))
    return fields[name]


def duration(value: object, site: Site, code: str = "bad-duration") -> int:
    """`value` in flicks."""
    try:
        return to_flicks(value)
    except ValueError as error:
        name = value if isinstance(value, str) else ""
        hint = f"to follow a field, write ${name}"
        raise site.failure(code, str(error), hint if name.isidentifier() else "") from None


def one_of(value: str, allowed: tuple[str, ...], site: Site) -> Any:
    """`value`, or after an error the first of the words that its key allows."""
    if value in allowed:
        return value
    message = f'"{site.path[-1]}" cannot be {spell(value)}'
    site.error("bad-value", message, site.suggest(str(value), allowed))
    return allowed[0]


def spell(value: object) -> str:
    """A value as an asset would write it, in short."""
    if isinstance(value, str):
        return f'"{shorten(value)}"'
    if isinstance(value, list | tuple | dict):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def unquoting(value: object) -> str:
    """The way out for a number or a bool that quotes have made text, and otherwise ""."""
    is_quoted = isinstance(value, str) and isinstance(resolve(value), int | float)
    return "remove the quotes, which make it text" if is_quoted else ""


def _mismatch(value: object, kind: FieldType, what: str) -> str:
    return f"{what} is {kind}, not {spell(value)}"


def _way_out(value: object, kind: FieldType) -> str:
    if hint := unquoting(value):
        return hint
    if kind.is_bool:
        return "write true or false"
    if kind.enum:
        return "choose from " + ", ".join(kind.enum.__members__)
    if isinstance(value, str) and value.isidentifier():
        return f"give a number; in config, ${value} binds the field of that name"
    return "give a number" if kind.is_float else "give a whole number"
