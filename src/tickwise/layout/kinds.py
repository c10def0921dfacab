"""Types as a file states them, with no Python class behind them, and conversion between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.data.fields import SCALARS, FieldType


class Kind(NamedTuple):
    """The type of one element. An enum has `members`, by name."""

    scalar: str
    members: tuple[tuple[str, int], ...] = ()

    @classmethod
    def of(cls, field_type: FieldType) -> "Kind":
        members = field_type.enum.__members__ if field_type.enum else {}
        return cls(field_type.scalar, tuple(sorted((n, int(m)) for n, m in members.items())))

    @classmethod
    def read(cls, scalar: str, members: Mapping[str, int] | None) -> "Kind":
        if scalar not in SCALARS:
            raise ValueError(f"{scalar!r} is not a type")
        return cls(scalar, tuple(sorted((n, int(m)) for n, m in (members or {}).items())))

    def spell(self, values: NDArray[Any]) -> Any:
        """As JSON holds them: members by name, and what is not finite as text, to the bit."""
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

    def parse(self, spelt: Any) -> NDArray[Any]:
        """Undo `spell`. Raises TypeError or ValueError for what is not of this kind."""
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
        name = "enum" if self.kind.members else str(FieldType(self.kind.scalar))
        return name + "".join(f"[{length}]" for length in self.values.shape[1:])

    def is_of(self, target: FieldType) -> bool:
        lanes = () if target.length is None else (target.length,)
        return self.kind == Kind.of(target) and self.values.shape[1:] == lanes

    def as_column(self, target: FieldType, default: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """This column as one of `target`, and which of its values fit. The rest are `default`.

        An array that has grown gets defaults at its end, and one that has shrunk loses its end.
        """
        count = len(self.values)
        if self.is_of(target):
            return self.values, np.ones(count, np.bool_)
        column = np.empty((count, *np.shape(default)), target.dtype)
        column[:] = default
        if self.values.ndim != column.ndim:
            return column, np.zeros(count, np.bool_)
        lanes = tuple(
            slice(min(pair)) for pair in zip(self.values.shape, column.shape, strict=True)
        )
        values, fits = _converted(self.values[lanes], self.kind, Kind.of(target))
        fits = np.asarray(fits.all(axis=tuple(range(1, fits.ndim))))
        column[lanes][fits] = values[fits]
        return column, fits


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
