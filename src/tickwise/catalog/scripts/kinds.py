"""What the compiler knows of a value, and how one is taken apart into cells."""

import typing
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from tickwise.catalog.annotations import item_type
from tickwise.catalog.flow import Known
from tickwise.catalog.problems import Place
from tickwise.catalog.specs import BlockSpec, ConfigField, Need
from tickwise.data.diagnostics import CompileError
from tickwise.data.fields import ACTOR_ID, BOOL, FLOAT, INT, Field, FieldType, GridType
from tickwise.data.packed import ListType, RecordType


@dataclass(frozen=True, slots=True)
class Items:
    """A tuple of a known length."""

    items: tuple["Kind", ...]


@dataclass(frozen=True, slots=True)
class Many:
    """A sequence that can be indexed, and whose length is not known."""

    item: "Kind"


@dataclass(frozen=True, slots=True)
class Message:
    """An event that was received, or else one that the script built."""

    event: BlockSpec
    is_received: bool = True

    @property
    def members(self) -> dict[str, FieldType]:
        header = {"sender": ACTOR_ID, "sequence": INT} if self.is_received else {}
        return {field.name: field.type for field in self.event.fields} | header


@dataclass(frozen=True, slots=True)
class Given:
    """A block or a service that the script takes."""

    need: Need
    block: BlockSpec | None


@dataclass(frozen=True, slots=True)
class Settings:
    """`self` or a dataclass of config: those of `fields` whose names begin with `prefix`."""

    cls: type
    prefix: str
    fields: tuple[ConfigField, ...]
    groups: tuple[tuple[str, type], ...]


@dataclass(frozen=True, slots=True)
class Method:
    owner: "Kind"
    function: Any


# A `Known` is a module, a class, a function or the like. None is anything at all.
Kind: TypeAlias = FieldType | Items | Many | Message | Given | Settings | Method | Known | None
NOTHING = Known(None)


def kind_of_value(value: object) -> Kind:
    if field_type := _field_type(type(value)):
        return field_type
    if isinstance(value, tuple):
        return Items(tuple(map(kind_of_value, value)))
    if isinstance(value, list):
        return Many(join_all(map(kind_of_value, value)))
    if isinstance(value, range):
        return Many(INT)
    if isinstance(value, np.ndarray) and value.ndim and value.size:
        return Many(kind_of_value(value[0]))
    return Known(value)


def kind_of_annotation(annotated: Any) -> Kind:
    arguments = typing.get_args(annotated)
    if typing.get_origin(annotated) is tuple and arguments:
        items = tuple(kind_of_annotation(each) for each in arguments if each is not Ellipsis)
        return Many(items[0]) if Ellipsis in arguments else Items(items)
    return NOTHING if annotated is type(None) else _field_type(annotated)


def _field_type(annotated: Any) -> FieldType | None:
    with suppress(CompileError):
        field_type = item_type(annotated, Place())
        return field_type and as_read(field_type)
    return None


def kind_of_config(field: ConfigField) -> Kind:
    item = field.type and as_read(field.type)
    return Many(item) if field.is_tuple else item


def as_read(kind: FieldType) -> FieldType:
    """Reading a narrow number widens it."""
    if not is_number(kind) or kind.enum or kind.is_actor or kind.is_bool:
        return kind
    return FLOAT if kind.is_float else INT


def is_number(kind: Kind) -> bool:
    return type(kind) is FieldType and kind.length is None


def is_value(kind: Kind) -> bool:
    """Whether one cell holds it, and assigning it makes a copy."""
    return isinstance(kind, FieldType) and kind.length is None and not isinstance(kind, ListType)


def item_of(kind: Kind) -> Kind:
    """What indexing it or going over it gives."""
    match kind:
        case Items(items):
            return join_all(items)
        case Many(item):
            return item
        case Given(Need.INBOX, BlockSpec() as event):
            return Message(event)
        case Given(Need.OTHERS, BlockSpec() as block):
            fields = (*block.fields, Field("id", ACTOR_ID, 0))
            return Given(block.kind, replace(block, fields=fields))
        case GridType():
            return kind.line
        case FieldType(length=int()):
            return as_read(kind.element)
        case ListType():
            return as_read(kind.item)
        case RecordType():
            return item_of(as_tuple(kind))
    return None


def is_sequence(kind: Kind) -> bool:
    """Whether it can be indexed, and lasts for more than a tick."""
    is_field = isinstance(kind, FieldType) and not is_value(kind)
    return is_field or isinstance(kind, Items | Many | RecordType)


def as_tuple(kind: Kind) -> Kind:
    """A record as the tuple that it also is."""
    if isinstance(kind, RecordType) and is_value(kind):
        return Items(tuple(map(as_read, kind.parts)))
    return kind


def join(one: Kind, other: Kind) -> Kind:
    """A kind that holds the values of both."""
    if one == other:
        return one
    if is_number(one) and is_number(other):
        assert isinstance(one, FieldType) and isinstance(other, FieldType)
        if one.is_float or other.is_float:
            return FLOAT
        return ACTOR_ID if ACTOR_ID in (one, other) else INT
    if isinstance(one, Items) and isinstance(other, Items) and len(one.items) == len(other.items):
        return Items(tuple(map(join, one.items, other.items)))
    if isinstance(one, Items | Many) and isinstance(other, Items | Many):
        return Many(join(item_of(one), item_of(other)))
    return None


def join_all(kinds: Iterable[Kind]) -> Kind:
    listed = list(kinds)
    return reduce(join, listed) if listed else None


def parts_of(kind: Kind) -> dict[int | str, Kind]:
    """The items of a tuple, or the fields of an event."""
    if isinstance(kind, Message):
        return {name: as_read(member) for name, member in kind.members.items()}
    return dict(enumerate(kind.items)) if isinstance(kind, Items) else {}


def can_store(kind: Kind) -> bool:
    is_composite = isinstance(kind, Items | Message)
    return all(map(can_store, parts_of(kind).values())) if is_composite else is_value(kind)


def leaves(kind: Kind, path: str = "") -> Iterator[tuple[str, FieldType]]:
    """The type of each cell that it takes, with the code that picks it out, such as `[0].x`."""
    if isinstance(kind, FieldType):
        yield path, kind
    for key, part in parts_of(kind).items():
        yield from leaves(part, f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}")


def assembled(kind: Kind, stored: Iterator[Any]) -> Any:
    """The value, for people, whose cells hold the next of `stored`."""
    if isinstance(kind, FieldType):
        return kind.present(next(stored))
    parts = {key: assembled(part, stored) for key, part in parts_of(kind).items()}
    if not isinstance(kind, Message):
        return tuple(parts.values())
    assert kind.event.cls
    event = object.__new__(kind.event.cls)
    vars(event).update({str(name): value for name, value in parts.items()})
    return event


def enum_of(kind: Kind) -> type[IntEnum] | None:
    return kind.enum if isinstance(kind, FieldType) else None


def numeric(*kinds: Kind) -> Kind:
    """The result of arithmetic on these."""
    if not all(map(is_number, kinds)):
        return None
    return FLOAT if join_all((BOOL, *kinds)) == FLOAT else INT
