"""NumPy columns of an enum field, which refuse a number that is no member."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.data.fields import FieldType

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
