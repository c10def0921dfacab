"""Types as a file states them, with no Python class behind them, and conversion between them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.data.fields import FLOAT, SCALARS, FieldType
from tickwise.data.packed import (
    MAX_CAPACITY,
    TEXT,
    VEC2,
    VEC3,
    WORD,
    ListType,
    RecordType,
    TextType,
    list_size,
    placed,
    view_at,
)
from tickwise.data.texts import TEXTS
from tickwise.data.vectors import Vec2, Vec3


class Kind(NamedTuple):
    """The type of one element. An enum has `members`, by name.

    A packed type has a `form`. The `parts` of a record are its members, and a list's is its item.
    """

    scalar: str
    members: tuple[tuple[str, int], ...] = ()
    form: Literal["", "str", "Vec2", "Vec3", "record", "list"] = ""
    parts: tuple[tuple[str, "Kind"], ...] = ()
    capacity: int = 0

    @classmethod
    def of(cls, field_type: FieldType) -> "Kind":
        match field_type:
            case TextType():
                return cls(field_type.scalar, form="str")
            case RecordType():
                parts = tuple((each.name, cls.of(each.type)) for each in field_type.members)
                form: Any = field_type.name if field_type.is_vector else "record"
                return cls(field_type.scalar, (), form, parts)
            case ListType():
                parts = (("item", cls.of(field_type.item)),)
                return cls(field_type.scalar, (), "list", parts, field_type.capacity)
        members = field_type.enum.__members__ if field_type.enum else {}
        return cls(field_type.scalar, tuple(sorted((n, int(m)) for n, m in members.items())))

    @classmethod
    def read(cls, document: Mapping[str, Any], key: str = "type") -> "Kind":
        """Undo `write`."""
        name = document[key]
        if name in SCALARS:
            members = document.get("enum") or {}
            return cls(name, tuple(sorted((n, int(m)) for n, m in members.items())))
        if name in _NAMED:
            return cls.of(_NAMED[name])
        if name not in ("record", "list"):
            raise ValueError(f"{name!r} is not a type")
        written = document["members"] if name == "record" else {"item": document["item"]}
        parts = tuple((part, cls.read(each)) for part, each in written.items())
        capacity = document["up_to"] if name == "list" else 0
        if not parts or any(kind.form == "list" for _, kind in parts):
            raise ValueError(f"a {name} cannot have these parts")
        if name == "record":
            return cls(f"V{placed([kind.size for _, kind in parts])[1]}", (), name, parts)
        if type(capacity) is not int or not 0 < capacity <= MAX_CAPACITY:
            raise ValueError(f"a list cannot hold up to {capacity!r} items")
        return cls(f"V{list_size(parts[0][1].size, capacity)}", (), name, parts, capacity)

    def write(self, key: str = "type") -> dict[str, Any]:
        """As plain data, with its name under `key`."""
        parts = {name: kind.write() for name, kind in self.parts}
        more: dict[str, Any] = {
            "record": {"members": parts},
            "list": {**parts, "up_to": self.capacity},
        }
        members = {"enum": dict(self.members)} if self.members else {}
        return {key: self.form or self.scalar, **members, **more.get(self.form, {})}

    @property
    def size(self) -> int:
        return np.dtype(self.scalar).itemsize

    @property
    def has_text(self) -> bool:
        return self.form == "str" or any(kind.has_text for _, kind in self.parts)

    def __str__(self) -> str:
        if self.form == "list":
            return f"List[{self.parts[0][1]}] up to {self.capacity}"
        if self.form == "record":
            return f"({', '.join(f'{name}: {kind}' for name, kind in self.parts)})"
        return self.form or ("enum" if self.members else str(FieldType(self.scalar)))

    def split(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """Views of a record's members, or of a list's count and items."""
        kinds = [kind for _, kind in self.parts]
        if self.form == "list":
            items = (kinds[0].scalar, (self.capacity,))
            return [view_at(values, 0, np.int64), view_at(values, WORD, items)]
        offsets = placed([kind.size for kind in kinds])[0]
        return [view_at(values, at, kind.scalar) for at, kind in zip(offsets, kinds, strict=True)]

    def check(self, values: NDArray[Any]) -> None:
        """Raises ValueError for bytes from a file that are no value of this kind."""
        parts = self.split(values) if self.parts else []
        if self.form == "list" and (parts.pop(0).view(np.uint64) > self.capacity).any():
            raise ValueError(f"a list has more items than its capacity of {self.capacity}")
        if self.form == "str" and set(_codes(values).tolist()) - TEXTS.by_code.keys():
            raise ValueError("a text is missing")
        for (_, kind), part in zip(self.parts, parts, strict=True):
            kind.check(part)

    def show(self, values: NDArray[Any]) -> Any:
        """As a migration function sees them: members by name, and records as dicts."""
        if self.form:
            return self._unpacked(values, Kind.show, _VECTORS.get(self.form))
        return self.spell(values) if self.members else values.tolist()

    def spell(self, values: NDArray[Any]) -> Any:
        """As JSON holds them: members by name, and what is not finite as text, to the bit."""
        if self.form:
            return self._unpacked(values, Kind.spell, list if self.form in _VECTORS else None)
        if self.members:
            names = {number: name for name, number in self.members}
            return _mapped(values.tolist(), lambda number: names.get(number, number))
        if values.dtype.kind != "f" or np.isfinite(values).all():
            return values.tolist()
        spelt, flat = values.astype(object), np.ascontiguousarray(values).reshape(-1)
        bits = flat.view(f"u{flat.itemsize}")
        for place in np.flatnonzero(~np.isfinite(flat)):
            is_nan = np.isnan(flat[place])
            spelt.flat[place] = f"nan:{bits[place]:x}" if is_nan else str(flat[place])
        return spelt.tolist()

    def parse(self, spelt: Any, axes: int = 1) -> NDArray[Any]:
        """Undo `spell`. Raises TypeError or ValueError for what is not of this kind.

        `axes` is how many the array has, which packed values alone do not show.
        """
        if self.form and axes != 1:
            lines = [self.parse(line, axes - 1) for line in spelt] if axes else None
            return (
                self.parse([spelt]).reshape(()) if lines is None else np.array(lines, self.scalar)
            )
        if self.form:
            return self._packed(spelt)
        items, element = np.array(spelt, object), FieldType(self.scalar)
        values = np.zeros(items.size, self.scalar)
        members, listed = dict(self.members), items.reshape(-1).tolist()
        usual = type(element.zero)
        nans = {}
        for place, item in enumerate(listed):
            if type(item) is usual:
                continue
            if isinstance(item, str) and item in members:
                listed[place] = members[item]
            elif element.is_float and item in ("inf", "-inf", "nan"):
                listed[place] = float(item)
            elif element.is_float and isinstance(item, str) and item.startswith("nan:"):
                listed[place], nans[place] = 0.0, int(item[4:], 16)
            else:
                listed[place] = element.coerce(item)
        with np.errstate(over="raise"):
            values[:] = listed
        values.view(f"u{values.itemsize}")[list(nans)] = list(nans.values())
        return values.reshape(items.shape)

    def _unpacked(self, values: NDArray[Any], each: Any, vector: Any) -> Any:
        flat = values.reshape(-1)
        items: Iterable[Any]
        if self.form == "str":
            items = (str(TEXTS.by_code[code]) for code in _codes(flat).tolist())
        elif self.form == "list":
            counts, room = self.split(flat)
            used = iter(each(self.parts[0][1], room[_used(counts, self.capacity)]))
            items = (list(islice(used, count)) for count in counts.tolist())
        else:
            names, kinds = zip(*self.parts, strict=True)
            lines = zip(*map(each, kinds, self.split(flat)), strict=True)
            items = map(vector or (lambda line: dict(zip(names, line, strict=True))), lines)
        return np.fromiter(items, object, len(flat)).reshape(values.shape).tolist()

    def _packed(self, spelt: Any) -> NDArray[Any]:
        if self.form == "str":
            return np.array(list(map(TEXT.coerce, spelt)), self.scalar)
        shape = dict if self.form == "record" else list
        if any(type(each) is not shape for each in spelt):
            raise TypeError(f"expected {self}")
        values = np.zeros(len(spelt), self.scalar)
        parts = self.split(values)
        if self.form == "list":
            parts[0][:] = list(map(len, spelt))
            self.check(values)
            items = self.parts[0][1].parse(list(chain(*spelt)))
            parts[1][_used(parts[0], self.capacity)] = items
            return values
        if any(len(each) != len(parts) for each in spelt):
            raise ValueError(f"expected {self}")
        for place, ((name, kind), part) in enumerate(zip(self.parts, parts, strict=True)):
            part[:] = kind.parse([each[name if shape is dict else place] for each in spelt])
        return values


_NAMED = {"str": TEXT, "Vec2": VEC2, "Vec3": VEC3}
_VECTORS: dict[str, Any] = {"Vec2": Vec2._make, "Vec3": Vec3._make}


def _codes(texts: NDArray[Any]) -> NDArray[np.int64]:
    return texts.view(np.int64).reshape(-1)


def _used(counts: NDArray[Any], capacity: int) -> NDArray[np.bool_]:
    """For each list, which of its places hold an item."""
    return np.arange(capacity) < counts[..., np.newaxis]


@dataclass(frozen=True, eq=False)
class Typed:
    """An array of any shape that knows its kind."""

    kind: Kind
    values: NDArray[Any]

    @classmethod
    def of(cls, field_type: FieldType, values: Any) -> "Typed":
        return cls(Kind.of(field_type), np.asarray(values, field_type.dtype))

    def spell_type(self) -> str:
        """For a column: the type of one of its values."""
        return str(self.kind) + "".join(f"[{length}]" for length in self.values.shape[1:])

    def is_of(self, target: FieldType) -> bool:
        lanes = () if target.length is None else (target.length,)
        return self.kind == Kind.of(target) and self.values.shape[1:] == lanes

    def is_like(self, target: FieldType) -> bool:
        """Whether it is of that type, or has the very floats that the vector `target` has."""
        is_vector = target in (VEC2, VEC3) and self.is_of(
            replace(FLOAT, length=target.size // WORD)
        )
        return is_vector or self.is_of(target)

    def as_column(self, target: FieldType, default: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """This column as one of `target`, and which of its values fit. The rest are `default`.

        An array that has grown gets defaults at its end, and one that has shrunk loses its end.
        A record keeps its members by name. A list fits only if there is room for all its items.
        """
        count = len(self.values)
        if self.is_of(target):
            return self.values, np.ones(count, np.bool_)
        column = np.empty((count, *np.shape(default)), target.dtype)
        column[:] = default
        if self.values.ndim != column.ndim:
            converted = column.copy()
            fits = _regrouped(self, converted, target)
            column[fits] = converted[fits]
            return column, fits
        lanes = tuple(
            slice(min(pair)) for pair in zip(self.values.shape, column.shape, strict=True)
        )
        values = column[lanes].copy()
        fits = _convert(Typed(self.kind, self.values[lanes]), values, target.element)
        fits = np.asarray(fits.all(axis=tuple(range(1, fits.ndim))))
        column[lanes][fits] = values[fits]
        return column, fits


def spell_whole(field_type: FieldType) -> str:
    """Its name, and the members of a record in it, which may have changed under that name."""
    record = field_type.item if isinstance(field_type, ListType) else field_type.element
    kind = Kind.of(record)
    return str(field_type).replace(record.name, f"{record.name}{kind}", kind.form == "record")


def _convert(old: Typed, into: NDArray[Any], target: FieldType) -> NDArray[np.bool_]:
    """Convert each value, and say which fit. `into` has the same shape, and holds the defaults."""
    kind, new = old.kind, Kind.of(target)
    fits = np.ones(into.shape, np.bool_)
    if kind == new:
        into[...] = old.values
    elif not kind.form and not new.form:
        into[...], fits = _converted(old.values, kind, new)
    elif isinstance(target, ListType) and kind.form == "list":
        counts, items = kind.split(old.values)
        return _into_lists(Typed(kind.parts[0][1], items), counts, into, target)
    elif isinstance(target, RecordType) and kind.parts and kind.form != "list":
        saved = dict(_members(old))
        fits &= any(member.name in saved for member in target.members)
        for member, (_, part) in zip(target.members, target.split(into), strict=True):
            if member.name in saved:
                fits &= _convert(saved[member.name], part, member.type)
    else:
        fits[...] = False
    return fits


def _regrouped(old: Typed, into: NDArray[Any], target: FieldType) -> NDArray[np.bool_]:
    """As `_convert`, from a column of arrays to one of lists or records, or back from records."""
    count, pairs = len(into), []
    if old.values.ndim == 2 and isinstance(target, ListType):
        return _into_lists(old, np.full(count, old.values.shape[1]), into, target)
    if old.values.ndim == 2 and isinstance(target, RecordType) and into.ndim == 1:
        if old.values.shape[1] == len(target.members):
            lanes = (Typed(old.kind, lane) for lane in old.values.T)
            pairs = list(zip(lanes, target.split(into), strict=True))
    elif old.values.ndim == 1 and old.kind.form != "list" and len(old.kind.parts) == target.length:
        members = (member for _, member in _members(old))
        pairs = list(zip(members, ((target.element, lane) for lane in into.T), strict=True))
    fits = np.full(count, bool(pairs))
    for saved, (kind, part) in pairs:
        fits &= _convert(saved, part, kind)
    return fits


def _into_lists(
    items: Typed, counts: NDArray[Any], into: NDArray[Any], target: ListType
) -> NDArray[np.bool_]:
    (_, new_counts), (item, room) = target.split(into)
    kept = min(items.values.shape[-1], target.capacity)
    new_counts[...], room[...] = counts, item.blank
    fits = _convert(Typed(items.kind, items.values[..., :kept]), room[..., :kept], item)
    room[~_used(counts, target.capacity)] = item.zero
    return np.asarray((counts <= target.capacity) & (fits | ~_used(counts, kept)).all(axis=-1))


def _members(record: Typed) -> Iterator[tuple[str, Typed]]:
    for (name, kind), values in zip(
        record.kind.parts, record.kind.split(record.values), strict=True
    ):
        yield name, Typed(kind, values)


def _converted(values: NDArray[Any], old: Kind, new: Kind) -> tuple[NDArray[Any], NDArray[Any]]:
    with np.errstate(all="ignore"):
        converted = values.astype(new.scalar)
    if converted.dtype.kind == "f":
        return converted, np.isfinite(converted) == np.isfinite(values)
    fits = converted == values
    if new.members and new.members != old.members:
        # A member keeps its name, or else its number if that has been given a new name.
        members, known = dict(new.members), dict(old.members)
        fits &= np.isin(converted, [n for name, n in new.members if name not in known])
        for name in sorted(known.keys() & members.keys()):
            converted[values == known[name]] = members[name]
            fits |= values == known[name]
        if old.members:
            fits |= ~np.isin(values, list(known.values()))
    return converted, fits


def _mapped(nested: Any, function: Any) -> Any:
    if isinstance(nested, list):
        return [_mapped(item, function) for item in nested]
    return function(nested)
