"""Turns annotations, postponed or not, into types."""

import re
import sys
import typing
from collections import ChainMap
from collections.abc import Mapping
from enum import IntEnum
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Final, NamedTuple, NewType

import numpy as np

from tickwise.catalog.decorators import mark_of
from tickwise.catalog.problems import Place
from tickwise.data.blocks import WRITES
from tickwise.data.fields import ACTOR_ID, BOOL, FLOAT, INT, SCALARS, ActorId, Field, FieldType
from tickwise.data.introspection import annotations_of
from tickwise.data.packed import TEXT, VEC2, VEC3, RecordType, constant
from tickwise.data.vectors import Vec2, Vec3

Scope = Mapping[str, Any]


class Annotation(NamedTuple):
    """A type without its wrappers, and what they said."""

    type: Any
    writes: bool = False
    is_class_variable: bool = False
    doc: str = ""


def resolve(annotation: object, scope: Scope, place: Place) -> Annotation:
    """Evaluate `annotation` in `scope`. Raises CompileError if it names what is not there."""
    # A class, because only there are ClassVar and Final allowed.
    holder = type("Holder", (), {"__annotations__": {"value": annotation}})
    try:
        annotated = typing.get_type_hints(holder, {}, scope, include_extras=True)["value"]
    except Exception as error:
        written = getattr(annotation, "__forward_arg__", annotation)
        raise place.error(
            "unresolved-annotation",
            f"cannot work out the annotation {written!r}: {error}",
            "define or import it before this line, and not under TYPE_CHECKING",
        ) from None
    return _unwrap(annotated)


def _unwrap(annotated: Any) -> Annotation:
    origin, arguments = typing.get_origin(annotated), typing.get_args(annotated)
    if origin is Annotated:
        inner = _unwrap(arguments[0])
        doc = next((each for each in arguments[:0:-1] if isinstance(each, str)), inner.doc)
        return inner._replace(writes=inner.writes or WRITES in arguments[1:], doc=doc)
    if origin is ClassVar or annotated is ClassVar or annotated is Final:
        return Annotation(annotated, is_class_variable=True)
    if origin is Final:
        return _unwrap(arguments[0])
    if type(annotated).__name__ == "TypeAliasType":
        return _unwrap(annotated.__value__)
    if isinstance(annotated, NewType) and annotated is not ActorId:
        return _unwrap(annotated.__supertype__)
    return Annotation(annotated)


def class_scope(cls: type, outer: Scope) -> Scope:
    """What an annotation in the body of `cls` can name."""
    # A field's default must not hide a type of the same name.
    nested = {name: value for name, value in vars(cls).items() if _may_be_type(value)}
    written = mark_of(cls) or vars(cls).get("__declaration__")
    module = sys.modules.get(cls.__module__)
    return ChainMap(
        nested,
        {cls.__name__: cls},
        written.scope if written else {},
        dict(outer),
        vars(module) if module else {},
    )


def _may_be_type(value: object) -> bool:
    return isinstance(value, type | NewType) or typing.get_origin(value) is not None


def class_annotations(cls: type) -> dict[str, tuple[object, type]]:
    """Each annotation of a class, parents' first, with the class that has the last word on it."""
    return {
        name: (annotation, base)
        for base in reversed(cls.__mro__)
        for name, annotation in annotations_of(base).items()
    }


def scalar_type(annotated: Any) -> FieldType | None:
    """The field type that `annotated` stands for, if it is one scalar."""
    annotated = _unwrap(annotated).type
    for plain, field_type in ((bool, BOOL), (int, INT), (float, FLOAT), (ActorId, ACTOR_ID)):
        if annotated is plain:
            return field_type
    if not isinstance(annotated, type):
        return None
    if issubclass(annotated, IntEnum):
        return FieldType("int64", enum=annotated) if len(annotated) else None
    return next((FieldType(name) for name in SCALARS if np.dtype(name).type is annotated), None)


def item_type(
    annotated: Any, place: Place, scope: Scope = MappingProxyType({}), within: tuple[type, ...] = ()
) -> FieldType | None:
    """The field type of a scalar, `str` or a NamedTuple, which is what a list or an array holds.

    Raises CompileError for a NamedTuple that has a member of any other type.
    """
    cls = _unwrap(annotated).type
    for plain, field_type in ((str, TEXT), (Vec2, VEC2), (Vec3, VEC3)):
        if cls is plain:
            return field_type
    if not (isinstance(cls, type) and issubclass(cls, tuple) and any(getattr(cls, "_fields", ()))):
        return scalar_type(cls)
    if cls in within:
        raise place.error(
            "unsupported-type", f"{cls.__name__} holds a {cls.__name__} within itself"
        )
    record: Any = cls
    annotations, members = class_annotations(cls), []
    for name in record._fields:
        written, owner = annotations.get(name, (None, cls))
        member = resolve(written, class_scope(owner, scope), place).type
        kind = item_type(member, place, scope, (*within, cls))
        if kind is None:
            found = f"cannot be of type {spell(member)}" if name in annotations else "has no type"
            hint = "a member of a record is a bool, a number, an IntEnum, str, a vector or a record"
            raise place.error("unsupported-type", f"{cls.__name__}.{name} {found}", hint)
        try:
            default = constant(kind, record._field_defaults.get(name, kind.present(kind.blank)))
        except (TypeError, ValueError) as error:
            message = f"bad default for {cls.__name__}.{name}: {error}"
            raise place.error("bad-default", message) from None
        members.append(Field(name, kind, default))
    return RecordType.of(cls, members)


def our_vector(value: object) -> str:
    """The name of our class to use in place of this one, if it is a game engine's vector."""
    library = str(getattr(value, "__module__", "")).partition(".")[0]
    name = getattr(value, "__name__", "") if library in ("pygame", "pyglet", "pymunk") else ""
    found = re.fullmatch(r"Vec(?:tor)?([23])d?", name)
    return f"tw.Vec{found[1]}" if found else ""


def spell(annotated: Any) -> str:
    """A type as a message names it."""
    return (
        annotated.__name__ if isinstance(annotated, type) else str(annotated).replace("typing.", "")
    )
