"""Reads a block class into a `BlockSpec`."""

import typing
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from tickwise.catalog.annotations import (
    Scope,
    class_annotations,
    class_scope,
    resolve,
    scalar_type,
    spell,
)
from tickwise.catalog.problems import Place, Problems
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.data.blocks import BASES, Block
from tickwise.data.fields import BOOL, Array, Field, FieldType, Value
from tickwise.data.time import to_flicks

_FIELD_TYPES = (
    "use bool, int, float, an IntEnum, tw.ActorId, a NumPy scalar such as np.float32, "
    "or tw.Array of one of these"
)
_ABSENT = object()


def is_block(value: object) -> bool:
    """Whether `value` is a user's block class, rather than one of the bases."""
    return (
        issubclass(type(value), type)
        and issubclass(typing.cast(type, value), Block)
        and value not in (Block, *BASES)
    )


def place_of(cls: type[Block]) -> Place:
    return Place(cls.__declaration__.file, cls.__declaration__.line, cls.__name__)


def block_spec(cls: type[Block], scope: Scope = MappingProxyType({})) -> BlockSpec:
    """The fields and options of a block. Raises CompileError with all that is wrong with it.

    `scope` holds further names that its postponed annotations may use.
    """
    if not is_block(cls):
        raise Place().error(
            "bad-block", f"{spell(cls)} is not a block", "subclass tw.Context, tw.Event or the like"
        )
    kind = _kind(cls)
    problems = Problems()
    fields, options = [], {}
    declared = {
        name: (annotation, owner)
        for name, (annotation, owner) in class_annotations(cls).items()
        if owner not in (Block, *BASES)
    }
    for name, (annotation, owner) in declared.items():
        place = (place_of(owner) if is_block(owner) else place_of(cls)).of(name)
        with problems.collect():
            annotated = resolve(annotation, class_scope(owner, scope), place)
            if not annotated.is_class_variable:
                _check_name(cls, kind, place)
                fields.append(_field(cls, kind, annotated.type, place))
    for name, value in vars(cls).items():
        if name not in declared and _looks_like_field(name, value):
            message = f'"{name}" in {cls.__name__} has no annotation, so it is not a field'
            hint = f"write {name}: {type(value).__name__} = ..."
            problems.add(place_of(cls).of(name).diagnostic("missing-annotation", message, hint))
    with problems.collect():
        options = _options(cls, kind)
    problems.raise_any()
    return BlockSpec(cls.__name__, kind, tuple(fields), cls, **options)


def _looks_like_field(name: str, value: object) -> bool:
    is_constant = name.startswith("_") or name.isupper()
    return not is_constant and isinstance(value, int | float | tuple | list)


def _kind(cls: type[Block]) -> Need:
    kinds = [Need(base.__name__.lower()) for base in BASES if issubclass(cls, base)]
    if len(kinds) != 1:
        found = " and ".join(kinds) or "none"
        raise place_of(cls).error(
            "bad-block",
            f"{cls.__name__} must be one kind of block, and is {found}",
            "subclass exactly one of " + ", ".join(f"tw.{base.__name__}" for base in BASES),
        )
    return kinds[0]


def _check_name(cls: type[Block], kind: Need, place: Place) -> None:
    name = place.name
    if kind is Need.LEASE:
        message = f'a lease has no fields of its own, and {cls.__name__} declares "{name}"'
        raise place.error("bad-block", message, "keep data about the slots in a tw.Shared block")
    is_numbered = kind is Need.EVENT or cls.__declaration__.options.get("discrete")
    is_taken = (name == "sequence" and is_numbered) or (name == "sender" and kind is Need.EVENT)
    if is_taken:
        message = f'Tickwise fills in "{name}" on {cls.__name__} itself'
        raise place.error("bad-block", message, "rename this field")
    if name.startswith("_"):
        message = f'the field "{name}" of {cls.__name__} starts with an underscore'
        raise place.error("bad-block", message, "rename this field")


def _field(cls: type[Block], kind: Need, annotated: Any, place: Place) -> Field:
    label = f"{cls.__name__}.{place.name}"
    is_array = typing.get_origin(annotated) is Array
    field_type = scalar_type(typing.get_args(annotated)[0] if is_array else annotated)
    if field_type is None:
        message = f"{label} cannot be of type {spell(annotated)}"
        raise place.error("unsupported-type", message, _instead_of(annotated))
    if kind is Need.SIGNALS and (is_array or field_type != BOOL):
        message = f"{label} is a signal, so it must be a bool"
        raise place.error("unsupported-type", message, "a tw.Event can carry a payload")
    given = getattr(cls, place.name, _ABSENT)
    if is_array:
        length = len(given) if hasattr(given, "__len__") else 0
        if not length and kind is not Need.SHARED:
            message = f"{label} needs a default, which fixes its length"
            raise place.error("bad-default", message, "for example = tw.array([0] * 3)")
        field_type = replace(field_type, length=length)
    try:
        default = _zero(field_type) if given is _ABSENT else field_type.coerce(given)
    except (TypeError, ValueError) as error:
        hint = "leave the default out: 0 is nobody" if field_type.is_actor and not is_array else ""
        raise place.error("bad-default", f"bad default for {label}: {error}", hint) from None
    if kind is Need.SIGNALS and default:
        message = f"{label} is a signal, which is down unless it is raised"
        raise place.error("bad-default", message, "leave the default out")
    if given is _ABSENT:
        cls.__declaration__.zeros[place.name] = default
    return Field(place.name, field_type, default)


def _instead_of(annotated: Any) -> str:
    if (typing.get_origin(annotated) or annotated) in (tuple, list):
        return "use an array of a fixed length, as in tw.Array[float] = tw.array([0.0, 0.0])"
    if annotated is str:
        return "a field cannot hold text: use an IntEnum, and look the text up in the game"
    return _FIELD_TYPES


def _zero(field_type: FieldType) -> Value:
    enum = field_type.enum
    if enum and field_type.length is None and 0 not in enum._value2member_map_:
        return int(next(iter(enum)))
    return field_type.zero


def _options(cls: type[Block], kind: Need) -> dict[str, Any]:
    options = dict(cls.__declaration__.options)
    place = place_of(cls)
    for name, value in options.items():
        expected = {"domain": str, "slots": int, "heartbeat": object}.get(name, bool)
        if name != "slots" and not isinstance(value, expected):
            message = f"{name}= on {cls.__name__} must be a {expected.__name__}, not {value!r}"
            raise place.error("bad-block", message)
    if kind is not Need.LEASE:
        return options
    slots = options["slots"]
    if slots is not None and (type(slots) is not int or slots < 1):
        message = f"slots= on {cls.__name__} must be a whole number above 0, not {slots!r}"
        raise place.error("bad-block", message)
    if options["heartbeat"] is not None:
        try:
            options["heartbeat"] = to_flicks(options["heartbeat"])
        except ValueError as error:
            raise place.error("bad-block", f"heartbeat= on {cls.__name__}: {error}") from None
        if not options["heartbeat"]:
            raise place.error("bad-block", f"heartbeat= on {cls.__name__} must be above 0")
    return options
