"""Reads a block class into a `BlockSpec`."""

import math
import typing
from collections.abc import Sized
from dataclasses import replace
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any

from tickwise.catalog.annotations import (
    Scope,
    class_annotations,
    class_scope,
    item_type,
    our_vector,
    resolve,
    scalar_type,
    spell,
)
from tickwise.catalog.problems import Place, Problems
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.data.blocks import BASES, MAX_SLOT, Block
from tickwise.data.errors import suggestion
from tickwise.data.fields import (
    BOOL,
    FLOAT,
    ActorId,
    Array,
    Field,
    FieldType,
    GridType,
    List,
    UpTo,
    Value,
)
from tickwise.data.packed import MAX_CAPACITY, VEC2, VEC3, ListType, constant
from tickwise.data.time import to_flicks

_FIELD_TYPES = (
    "use bool, int, float, str, an IntEnum, tw.ActorId, a NumPy scalar such as np.float32, "
    "tw.Vec2, tw.Vec3, a NamedTuple of these, or a tw.List or tw.Array of one of them"
)
_OPTION_TYPES: dict[str, type] = {
    "ties": str,
    "domain": str,
    "slots": object,
    "cell": object,
    "heartbeat": object,
    "position": str,
    "wrap": object,
}
# The types that a position may have, with their axes.
_POSITIONS = {VEC2: 2, VEC3: 3, replace(FLOAT, length=2): 2, replace(FLOAT, length=3): 3}
MAX_WRAP = 1e15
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
            names = class_scope(owner, scope)
            annotated = resolve(annotation, names, place)
            if not annotated.is_class_variable:
                _check_name(cls, kind, place)
                fields.append(_field(cls, kind, annotated.type, names, place))
    for name, value in vars(cls).items():
        if name not in declared and _looks_like_field(name, value):
            message = f'"{name}" in {cls.__name__} has no annotation, so it is not a field'
            hint = f"write {name}: {type(value).__name__} = ..."
            problems.add(place_of(cls).of(name).diagnostic("missing-annotation", message, hint))
    with problems.collect():
        options = _options(cls, kind)
    problems.raise_any()
    if "position" in options:
        options["wrap"] = _wrap(cls, fields, options["position"], options["wrap"])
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


def _field(cls: type[Block], kind: Need, annotated: Any, scope: Scope, place: Place) -> Field:
    label, given = f"{cls.__name__}.{place.name}", getattr(cls, place.name, _ABSENT)
    if kind is Need.SIGNALS and scalar_type(annotated) != BOOL:
        message = f"{label} is a signal, so it must be a bool"
        raise place.error("unsupported-type", message, "a tw.Event can carry a payload")
    container, inner = _contents(annotated)
    is_nested = container is Array and _contents(inner)[0] is Array
    field_type = item_type(_contents(inner)[1] if is_nested else inner, place, scope)
    if field_type is None:
        message = f"{label} cannot be of type {spell(annotated)}"
        raise place.error("unsupported-type", message, _instead_of(inner, container))
    if container is List:
        field_type = _list_type(label, field_type, given, place)
    elif container is Array:
        field_type = _array_type(label, field_type, given, is_nested, kind, place)
    elif isinstance(given, UpTo):
        message = f"{label} is not a list, so it takes no tw.up_to"
        raise place.error("bad-default", message, f"annotate it as tw.List[{spell(annotated)}]")
    try:
        default = _blank(field_type) if given is _ABSENT else constant(field_type, given)
    except (TypeError, ValueError) as error:
        hint = "leave the default out: 0 is nobody" if field_type.is_actor and not container else ""
        raise place.error("bad-default", f"bad default for {label}: {error}", hint) from None
    if kind is Need.SIGNALS and default:
        message = f"{label} is a signal, which is down unless it is raised"
        raise place.error("bad-default", message, "leave the default out")
    if given is _ABSENT:
        zero = field_type.present(default) if field_type.is_packed else default
        cls.__declaration__.zeros[place.name] = zero
    return Field(place.name, field_type, default)


def _blank(kind: FieldType) -> Value:
    return constant(kind, kind.present(kind.blank)) if kind.is_packed else kind.blank


def _contents(annotated: Any) -> tuple[object, Any]:
    """`Array` or `List` and the type that it holds, or else None and the type itself."""
    origin = typing.get_origin(annotated)
    return (origin, typing.get_args(annotated)[0]) if origin in (Array, List) else (None, annotated)


def _list_type(label: str, item: FieldType, given: object, place: Place) -> FieldType:
    if not isinstance(given, UpTo):
        message = f"{label} needs a default that says how many items it may hold"
        raise place.error("bad-default", message, "for example = tw.up_to(16)")
    if type(given.capacity) is not int or not 0 < given.capacity <= MAX_CAPACITY:
        message = f"{label} cannot hold up to {given.capacity!r} items"
        raise place.error("bad-default", message, f"give a whole number from 1 to {MAX_CAPACITY:,}")
    return ListType.of(item, given.capacity)


def _array_type(
    label: str, element: FieldType, given: Any, is_nested: bool, kind: Need, place: Place
) -> FieldType:
    length = len(given) if hasattr(given, "__len__") else 0
    first = next(iter(given)) if length else None
    has_lines = not element.is_packed and hasattr(first, "__len__") and not isinstance(first, str)
    if is_nested or has_lines:
        if kind is not Need.SHARED or element.is_packed:
            message = f"{label} cannot have two dimensions"
            hint = "only an array of numbers, bools or enums in a tw.Shared block can"
            raise place.error("unsupported-type", message, hint)
        width = len(first) if isinstance(first, Sized) else 0
        return GridType(element.scalar, length, element.enum, element.is_actor, width)
    if not length and kind is not Need.SHARED:
        message = f"{label} needs a default, which fixes its length"
        raise place.error("bad-default", message, "for example = tw.array([0] * 3)")
    return replace(element, length=length)


def _instead_of(annotated: Any, container: object) -> str:
    origin = typing.get_origin(annotated) or annotated
    if vector := our_vector(annotated):
        return f"use {vector}, to which a {annotated.__name__} can be assigned"
    if container and origin in (Array, List, list):
        return "a list or an array holds numbers, bools, enums, text, vectors or records"
    if origin in (list, List):
        return "use a list with a capacity, as in tw.List[int] = tw.up_to(16)"
    if origin is tuple:
        return (
            "use tw.Vec2, a NamedTuple, or an array, as in tw.Array[float] = tw.array([0.0, 0.0])"
        )
    return _FIELD_TYPES


def _options(cls: type[Block], kind: Need) -> dict[str, Any]:
    options = dict(cls.__declaration__.options)
    place = place_of(cls)
    for name, value in options.items():
        expected = _OPTION_TYPES.get(name, bool)
        if not isinstance(value, expected):
            message = f"{name}= on {cls.__name__} must be a {expected.__name__}, not {value!r}"
            raise place.error("bad-block", message)
    if kind is not Need.LEASE:
        return options
    slots, cell = options["slots"], options.pop("cell")
    if isinstance(slots, tuple | list):
        options |= _grid(cls, slots, 1.0 if cell is None else cell)
    elif cell is not None:
        message = f"cell= on {cls.__name__} needs a grid"
        raise place.error("bad-block", message, "count its cells, as in slots=(100, 100)")
    elif slots is ActorId:
        options |= {"slots": None, "is_on_actors": True}
    elif slots is not None and (type(slots) is not int or slots < 1):
        message = f"slots= on {cls.__name__} must be a whole number above 0, not {slots!r}"
        hint = "for actors write slots=tw.ActorId, and for a grid, slots=(100, 100)"
        raise place.error("bad-block", message, hint)
    if options["ties"] not in ("oldest", "random"):
        message = f'ties= on {cls.__name__} must be "oldest" or "random", not {options["ties"]!r}'
        raise place.error("bad-block", message)
    if options["heartbeat"] is not None:
        try:
            options["heartbeat"] = to_flicks(options["heartbeat"])
        except ValueError as error:
            raise place.error("bad-block", f"heartbeat= on {cls.__name__}: {error}") from None
        if not options["heartbeat"]:
            raise place.error("bad-block", f"heartbeat= on {cls.__name__} must be above 0")
    return options


def _grid(cls: type[Block], counts: Any, cell: Any) -> dict[str, Any]:
    place = place_of(cls)
    if len(counts) not in (2, 3) or not all(
        isinstance(count, Integral) and int(count) > 0 for count in counts
    ):
        message = f"slots= on {cls.__name__} must be 2 or 3 whole numbers above 0, not {counts!r}"
        raise place.error("bad-block", message, "count the grid's cells along each axis")
    grid = tuple(map(int, counts))
    if (total := math.prod(grid)) >= MAX_SLOT:
        message = f"{cls.__name__} has {total:,} cells, and the most is {MAX_SLOT - 1:,}"
        raise place.error("bad-block", message, "use fewer cells, with a larger cell=")
    if not (isinstance(cell, Real) and 0 < float(cell) < math.inf):
        message = f"cell= on {cls.__name__} must be a size above 0, not {cell!r}"
        raise place.error("bad-block", message)
    return {"slots": total, "grid": grid, "cell": float(cell)}


def _wrap(cls: type[Block], fields: list[Field], position: str, given: Any) -> tuple[float, ...]:
    """Checks `position=` too. An axis that does not wrap has an infinite size."""
    place, types = place_of(cls), {field.name: field.type for field in fields}
    if position and types.get(position) not in _POSITIONS:
        message = f'position= on {cls.__name__} must name a vector field, and "{position}" is none'
        is_field = position in types
        hint = "declare it as tw.Vec2 or tw.Vec3" if is_field else suggestion(position, types)
        raise place.error("bad-block", message, hint)
    if type(given) is tuple and not given:
        return ()
    if not position:
        message = f"wrap= on {cls.__name__} needs position="
        raise place.error("bad-block", message, 'name the field, as in position="pos"')
    axes = _POSITIONS[types[position]]
    sizes = list(given) if isinstance(given, tuple | list) else []
    if len(sizes) != axes or not all(
        size is None or (isinstance(size, Real) and 1e-9 <= float(size) <= MAX_WRAP)
        for size in sizes
    ):
        message = f"wrap= on {cls.__name__} must be {axes} sizes from 1e-9 to 1e15, not {given!r}"
        raise place.error("bad-block", message, "write None for an axis that does not wrap")
    return tuple(math.inf if size is None else float(size) for size in sizes)
