"""The columns of fields that are more than numbers: enums, vectors, records, lists and text."""

from collections.abc import Callable, Iterator, Mapping, Sized
from enum import IntEnum
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.data.errors import unknown_name
from tickwise.data.field_list import FieldList
from tickwise.data.fields import FieldType
from tickwise.data.packed import ListType, RecordType, has_text, leaves, listed, view_at
from tickwise.data.texts import TEXTS, Kept

# These change their first argument.
_WRITERS = (np.copyto, np.put, np.putmask, np.place, np.put_along_axis)


def guarded(column: NDArray[Any], kind: FieldType) -> NDArray[Any]:
    """The column, for code that may write to it in place."""
    if kind.enum is None:
        return column
    view = column.view(EnumColumn)
    view.enum = kind.enum
    return view


class EnumColumn(np.ndarray[Any, Any]):
    """Its slices are guarded too. What is copied or computed from it is not."""

    enum: type[IntEnum] | None

    def __array_finalize__(self, source: Any) -> None:
        is_view = source is not None and np.may_share_memory(np.asarray(self), np.asarray(source))
        self.enum = getattr(source, "enum", None) if is_view else None

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __setitem__(self, index: Any, values: Any) -> None:
        self._require_members(values)
        super().__setitem__(index, values)

    def fill(self, value: Any) -> None:
        self[...] = value

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **named: Any) -> Any:
        targets = inputs[:1] if method == "at" else named.get("out", ())
        if "out" in named:
            named["out"] = tuple(map(_unguarded, targets))
        run = getattr(ufunc, method)
        result = _checking(targets, lambda: run(*map(_unguarded, inputs), **named))
        return targets[0] if "out" in named and len(targets) == 1 else result

    def __array_function__(self, function: Any, types: Any, args: Any, named: Any) -> Any:
        run = super().__array_function__
        return _checking(args[: function in _WRITERS], lambda: run(function, types, args, named))

    def _require_members(self, values: Any) -> None:
        given = np.asarray(values).reshape(-1)
        if self.enum and (strangers := given[~np.isin(given, list(map(int, self.enum)))]).size:
            raise ValueError(f"{strangers[0]} is not a valid {self.enum.__name__}")


def _unguarded(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, EnumColumn) else value


def _checking(targets: Any, write: Callable[[], Any]) -> Any:
    """Run `write`, and take it back if it put a number that is no member in a guarded target."""
    target = next((each for each in targets if isinstance(each, EnumColumn)), None)
    if target is None:
        return write()
    plain, before = np.asarray(target), np.array(target)
    result = write()
    changed, plain[...] = plain.copy(), before
    target[changed != before] = changed[changed != before]
    return result


class PackedColumn:
    """A column of texts, lists or records. It indexes as a NumPy array does, and `==` gives a mask.

    `column["name"]`, or `column.name`, is the column of a record's member.
    """

    def __init__(self, stored: NDArray[Any], kind: FieldType) -> None:
        # The game may keep a column for longer than the world keeps its texts.
        vars(self).update(_stored=stored, _kind=kind, _texts=has_text(kind) and Kept(stored))

    _stored: NDArray[Any]
    _kind: FieldType

    @property
    def shape(self) -> tuple[int, ...]:
        return self._stored.shape

    def __len__(self) -> int:
        return len(self._stored)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return self._member(index)
        part = self._stored[index]
        if isinstance(part, np.ndarray):
            return PackedColumn(part, self._kind)
        value = self._kind.present(part)
        if isinstance(self._kind, ListType):
            return FieldList(
                value, partial(self.__getitem__, index), partial(self.__setitem__, index)
            )
        return value

    def __setitem__(self, index: Any, values: Any) -> None:
        if isinstance(index, str):
            fill(self._member(index), values)
        else:
            self._stored[index] = packed_values(self._kind, values, np.shape(self._stored[index]))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._member(name)

    def __setattr__(self, name: str, values: Any) -> None:
        self[name] = values

    def __eq__(self, other: object) -> Any:
        wanted = packed_values(self._kind, other, self.shape)
        pairs = zip(leaves(self._kind, self._stored), leaves(self._kind, wanted), strict=True)
        axes = len(self.shape)
        tests = (ours == theirs for (_, ours), (_, theirs) in pairs)
        return np.all([test.all(tuple(range(axes, test.ndim))) for test in tests], axis=0)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        values = map(self._kind.present, self._stored.reshape(-1).tolist())
        return np.fromiter(values, object).reshape(self.shape).astype(dtype or object)

    def tolist(self) -> Any:
        return np.asarray(self).tolist()

    def copy(self) -> "PackedColumn":
        return PackedColumn(self._stored.copy(), self._kind)

    def __reduce__(self) -> tuple[Any, ...]:
        texts = TEXTS.found_in(self._stored) if has_text(self._kind) else []
        return _unpickled, (self._stored, self._kind, texts)

    def __repr__(self) -> str:
        return (
            f"<column of {self._kind}: {np.asarray(self[:8]).tolist()}{' ...' * (len(self) > 8)}>"
        )

    def _member(self, name: str) -> Any:
        kind = self._kind
        names = [member.name for member in kind.members] if isinstance(kind, RecordType) else []
        if name not in names or not isinstance(kind, RecordType):
            raise unknown_name("member", name, str(kind), names)
        member, values = kind.split(self._stored)[names.index(name)]
        return column_of(values, member)


def _unpickled(stored: NDArray[Any], kind: FieldType, texts: list[str]) -> PackedColumn:
    for text in texts:
        TEXTS.enter(text)
    return PackedColumn(stored, kind)


def column_of(stored: NDArray[Any], kind: FieldType) -> Any:
    """Stored values as the game and batch operators see them. It shares their memory."""
    if isinstance(kind, RecordType) and kind.is_vector:
        return view_at(stored, 0, (np.float64, (len(kind.members),)))
    return PackedColumn(stored, kind.element) if kind.is_packed else guarded(stored, kind)


def fill(column: Any, values: Any) -> None:
    """Set a whole column from one value, or from one for each line."""
    if isinstance(column, PackedColumn):
        column[...] = values
    else:
        np.copyto(column, values, casting="same_kind")


def packed_values(kind: FieldType, values: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """A new array of that shape, from one value for all its places or else one for each.

    Raises TypeError or ValueError.
    """
    kind, stored = kind.element, np.zeros(shape, kind.dtype)
    if isinstance(values, PackedColumn) and values._kind == kind:  # noqa: SLF001
        stored[...] = values._stored  # noqa: SLF001
    elif isinstance(values, np.ndarray) and values.dtype.kind in "iuf" and _is_vector(kind):
        vectors = column_of(stored, kind)
        if values.shape[-1:] != vectors.shape[-1:] or values.shape != vectors.shape[-values.ndim :]:
            raise ValueError(f"expected the shape {vectors.shape}, got {values.shape}")
        vectors[...] = values
    elif not shape or not _has_lines(kind, values):
        stored[...] = kind.coerce(values)
    elif len(values) != shape[0] and (len(shape) == 1 or len(values) != shape[1]):
        raise ValueError(f"expected {shape[0]:,} values, one for each, got {len(values):,}")
    elif len(shape) == 1 or not _has_lines(kind, next(iter(values), None)):
        stored[...] = np.array([kind.coerce(each) for each in values], kind.dtype)
    else:
        stored[...] = [packed_values(kind, line, shape[1:]) for line in values]
    return stored


def _is_vector(kind: FieldType) -> bool:
    return isinstance(kind, RecordType) and kind.is_vector


def _has_lines(kind: FieldType, values: Any) -> bool:
    """Whether `values` is nested more deeply than one value of the type, and so is several."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Sized):
        return False
    if isinstance(kind, ListType):
        return any(_has_lines(kind.item, each) or _is_empty(each) for each in listed(values, ""))
    if isinstance(kind, RecordType) and len(values):
        first = listed(values, "")[0]
        is_member = not isinstance(first, Mapping) or isinstance(kind.parts[0], RecordType)
        return not is_member or _has_lines(kind.parts[0], first)
    return True


def _is_empty(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 0
