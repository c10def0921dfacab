"""Checks config against the schema of its logic, and freezes it into a `Use`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from tickwise.catalog.specs import ConfigField, Logic
from tickwise.compiler import values
from tickwise.compiler.problems import AlreadyReportedError, Names, Site
from tickwise.compiler.scope import Operand, Scope
from tickwise.compiler.terms import Bound, Constant, Read, Use
from tickwise.compiler.typed import Typed, convert, widen
from tickwise.data.errors import nearest
from tickwise.data.fields import INT, FieldType, Value
from tickwise.data.packed import TEXT

_BINDING = re.compile(r"\$([^\[\]]*)(?:\[(\d{1,9})\])?")
_NO_DT = "this is config: for the length of the tick, take tick: tw.Tick and read tick.dt"


class Given(NamedTuple):
    """A config value as it was written, with the places of the value and of its key."""

    value: Any
    site: Site
    key: Site


def flatten(config: Mapping[str, Any], site: Site, logic: Logic | None = None) -> dict[str, Given]:
    """The entries of `config`, with those for the nested dataclasses of `logic` as `a.b`."""
    groups = {prefix for prefix, _ in logic.config_groups} if logic else set()

    def entries(mapping: Mapping[str, Any], at: Site, prefix: str) -> Iterator[tuple[str, Given]]:
        for key, value in mapping.items():
            name = f"{prefix}{key}"
            if name in groups and isinstance(value, Mapping):
                yield from entries(value, at.at(key), f"{name}.")
            else:
                yield name, Given(value, at.at(key), at.key(key))

    return dict(entries(config, site, ""))


def bind(logic: Logic, given: Mapping[str, Given], site: Site, scope: Scope) -> Use:
    """`logic` with a value for every config field. Reports each mistake, and never raises."""
    fields = {field.name: field for field in logic.config}
    required = [field.name for field in logic.config if field.required]
    check_keys(logic.name, given, list(fields), required, site)
    config = {name: field.default for name, field in fields.items()}
    for name, entry in given.items():
        if name in fields:
            with suppress(AlreadyReportedError):
                config[name] = _value(fields[name], entry, scope)
    return Use(logic, tuple(config.items()))


def check_keys(
    owner: str, given: Mapping[str, Given], known: list[str], required: list[str], site: Site
) -> None:
    """Report the keys that `owner` lacks, and those that it needs and was not given."""
    missing = [name for name in required if name not in given]
    for name, entry in given.items():
        if name not in known:
            hint = site.suggest(name, known) if known else "it takes none"
            entry.key.error("bad-config", f'{owner} has no config "{name}"', hint)
            # A misspelt key is one mistake, not two.
            if meant := nearest(name, missing):
                missing.remove(meant)
    for name in () if site.is_damaged else missing:
        hint = _NO_DT if name == "dt" else "it has no default"
        site.error("bad-config", f'{owner} needs a value for "{name}"', hint)


def is_binding(value: object) -> bool:
    return isinstance(value, str) and value.startswith("$") and not value.startswith("$$")


def binding(written: str, wanted: FieldType, what: str, site: Site, scope: Scope) -> Operand:
    """What `$name` or `$name[0]` stands for, as a value of type `wanted`."""
    match = _BINDING.fullmatch(written)
    name = match[1] if match else written[1:]
    found = scope.operand(name, site)
    if found is None:
        hint = site.suggest(name, Names(scope.arguments, scope.namespace.names))
        raise scope.namespace.missing(site, "unknown-name", "field", name, hint)
    if match and match[2]:
        found = _element(found, int(match[2]), written[1:], site)
    if isinstance(found.term, tuple) or any(k.length or k.is_packed for k in (found.type, wanted)):
        if found.type != wanted:
            raise site.failure("bad-binding", f"{what} is {wanted}, but {name} is {found.type}")
        return found
    value = Typed(replace(found.term, text=written[1:]), widen(found.type))
    return Operand(convert(value, wanted, what, site, "bad-binding"), wanted)


def _element(array: Operand, index: int, text: str, site: Site) -> Operand:
    if index >= (array.type.length or 0):
        raise site.failure("bad-binding", f"there is no {text}: the field is {array.type}")
    if isinstance(array.term, tuple):
        return Operand(array.term[index], array.type.element)
    assert isinstance(array.term, Read)
    return Operand(Read(array.term.name, Constant(index, text=str(index))), array.type.element)


def _value(field: ConfigField, entry: Given, scope: Scope) -> Any:
    value, site, what = entry.value, entry.site, f'"{field.name}"'
    if isinstance(value, Bound):
        return value
    if isinstance(value, Typed):
        return _from_term(field, value, site)
    if field.is_tuple:
        if is_binding(value):
            raise _unbindable(what, site)
        items = enumerate(values.sequence(value, field.length, what, site, "bad-config"))
        return tuple(_constant(field, item, site.at(index), scope) for index, item in items)
    if is_binding(value):
        kind = field.type or TEXT
        term = binding(value, kind, what, site, scope).term
        assert not isinstance(term, tuple)
        return kind.present(term.value) if isinstance(term, Constant) else Bound(term)
    return _constant(field, value, site, scope)


def _from_term(field: ConfigField, value: Typed, site: Site) -> Any:
    """The value of a keyword in the call of a condition or an action."""
    is_text = field.type is None and not field.is_tuple and value.type == TEXT
    if is_text and not isinstance(value.term, Constant):
        return Bound(value.term)
    if field.type is None or field.is_tuple:
        wanted = "a list" if field.is_tuple else "text in quotes"
        raise site.failure("bad-config", f'"{field.name}" is {wanted}, not {value.term.text}')
    term = convert(value, field.type, f'"{field.name}"', site, "bad-config")
    return field.type.present(term.value) if isinstance(term, Constant) else Bound(term)


def _constant(field: ConfigField, value: object, site: Site, scope: Scope) -> Any:
    what = f'"{field.name}"'
    if isinstance(value, Typed):
        return _from_term(replace(field, is_tuple=False), value, site)
    if is_binding(value):
        raise _unbindable(what, site)
    if field.type:
        return field.type.present(constant(value, field.type, what, site, scope))
    if not isinstance(value, str):
        message = f"{what} is text, not {values.spell(value)}"
        raise site.failure("bad-config", message, "put it in quotes")
    return value[1:] if value.startswith("$$") else value


def constant(value: object, wanted: FieldType, what: str, site: Site, scope: Scope) -> Value:
    """A constant of config. `Enum.Member` may stand for an int."""
    library = scope.namespace.library
    owner, dot, member = value.partition(".") if isinstance(value, str) else ("", "", "")
    if dot and owner in library.enums and widen(wanted) == INT:
        value = values.scalar(member, library.enum_type(owner, site), what, site, "bad-config")
    return values.field_value(value, wanted, what, site, "bad-config")


def _unbindable(what: str, site: Site) -> AlreadyReportedError:
    message = f"{what} cannot be bound: only a single value can"
    return site.failure("bad-binding", message, "text that starts with $ is written $$")
