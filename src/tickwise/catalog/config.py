"""Reads the config that logic declares: its types, defaults and nested dataclasses."""

import dataclasses
import inspect
import typing
from dataclasses import MISSING
from types import GenericAlias, MemberDescriptorType
from typing import Any

from tickwise.catalog.annotations import (
    Annotation,
    Scope,
    class_annotations,
    class_scope,
    item_type,
    our_vector,
    resolve,
    spell,
)
from tickwise.catalog.problems import Place, Problems
from tickwise.catalog.specs import ConfigField
from tickwise.data.fields import FieldType, List
from tickwise.data.packed import TEXT

_CONFIG_TYPES = (
    "config is a bool, int, float, IntEnum, str, vector or NamedTuple, a tuple of one of these, or "
    "a dataclass of such values; a block subclasses tw.Context, tw.Operation or the like"
)


class ConfigReader:
    """Gathers the flat config of one piece of logic. `MISSING` stands for no default."""

    def __init__(self, logic_name: str, scope: Scope) -> None:
        self._logic_name = logic_name
        self._scope = scope
        self.fields: list[ConfigField] = []
        self.groups: list[tuple[str, type]] = []

    def add(self, name: str, annotated: Annotation, default: object, place: Place) -> None:
        if isinstance(annotated.type, type) and dataclasses.is_dataclass(annotated.type):
            self._add_group(name, annotated.type, default, place)
            return
        field = dataclasses.replace(self._declare(name, annotated.type, place), doc=annotated.doc)
        if default is MISSING:
            self.fields.append(dataclasses.replace(field, required=True))
            return
        try:
            self.fields.append(dataclasses.replace(field, default=_frozen(field, default)))
        except (TypeError, ValueError) as error:
            message = f'bad value for "{name}" of {self._logic_name}: {error}'
            raise place.error("bad-default", message) from None

    def _add_group(self, name: str, cls: type, default: object, place: Place) -> None:
        if any(group is cls and name.startswith(f"{path}.") for path, group in self.groups):
            message = f"the config of {self._logic_name} holds a {cls.__name__} within itself"
            raise place.error("unsupported-type", message)
        if default is not MISSING and not isinstance(default, cls):
            message = f'bad value for "{name}" of {self._logic_name}: '
            raise place.error("bad-default", f"{message}expected {cls.__name__}, got {default!r}")
        self.groups.append((name, cls))
        annotations = class_annotations(cls)
        problems = Problems()
        for member in dataclasses.fields(cls):
            annotation, owner = annotations[member.name]
            with problems.collect():
                annotated = resolve(annotation, class_scope(owner, self._scope), place)
                value = attribute_value(cls if default is MISSING else default, member.name)
                self.add(f"{name}.{member.name}", annotated, value, place)
        problems.raise_any()

    def _declare(self, name: str, annotated: Any, place: Place) -> ConfigField:
        if typing.get_origin(annotated) is List:
            annotated = GenericAlias(tuple, (*typing.get_args(annotated), ...))
        is_tuple = typing.get_origin(annotated) is tuple
        arguments = typing.get_args(annotated) if is_tuple else (annotated,)
        elements = [argument for argument in arguments if argument is not Ellipsis]
        if elements and all(element == elements[0] for element in elements):
            field_type = item_type(elements[0], place, self._scope)
            if field_type:
                field_type = None if field_type == TEXT else field_type
                length = len(arguments) if is_tuple and Ellipsis not in arguments else None
                return ConfigField(name, field_type, is_tuple=is_tuple, length=length)
        message = f'"{name}" of {self._logic_name} cannot be of type {spell(annotated)}'
        vector = our_vector(annotated)
        raise place.error("unsupported-type", message, f"use {vector}" if vector else _CONFIG_TYPES)


def attribute_value(owner: object, name: str) -> object:
    """An instance's value or a class's default for an attribute, or `MISSING`."""
    value = inspect.getattr_static(owner, name, MISSING)
    if isinstance(value, MemberDescriptorType):
        value = MISSING if isinstance(owner, type) else getattr(owner, name, MISSING)
    if value is MISSING:
        cls = owner if isinstance(owner, type) else type(owner)
        value = getattr(cls, "__dataclass_fields__", {}).get(name, MISSING)
    if isinstance(value, dataclasses.Field):
        return value.default if value.default_factory is MISSING else value.default_factory()
    return value


def type_of_value(value: object) -> Any:
    """The annotation that an attribute would have had, going by its value."""
    if isinstance(value, tuple) and value and not hasattr(value, "_fields"):
        kinds = {type(item) for item in value}
        return tuple[float if kinds == {int, float} else type(value[0]), ...]  # type: ignore[misc]
    return type(value)


def _frozen(field: ConfigField, value: object) -> object:
    if not field.is_tuple:
        return _scalar(field.type, value)
    if not isinstance(value, tuple | list):
        raise TypeError(f"expected a tuple, got {value!r}")
    if field.length not in (None, len(value)):
        raise ValueError(f"expected {field.length} values, got {len(value)}")
    return tuple(_scalar(field.type, item) for item in value)


def _scalar(field_type: FieldType | None, value: object) -> object:
    if field_type is not None:
        return field_type.present(field_type.coerce(value))
    if not isinstance(value, str):
        raise TypeError(f"expected str, got {value!r}")
    return str(value)
