"""Checks what the game gives for a field, before anything is changed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.data.fields import FieldType, Value


def checked(where: str, kind: FieldType, value: object) -> Value:
    try:
        return kind.coerce(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"cannot set {where}: {error}") from None


def checked_column(where: str, kind: FieldType, values: object, count: int) -> Any:
    """One value for all of `count` actors, or a new array with one for each."""
    shape = (count,) if kind.length is None else (count, kind.length)
    array = _as_array(where, kind, values)
    if array.ndim < len(shape):
        return checked(where, kind, values)
    if array.shape != shape:
        raise ValueError(f"cannot set {where}: expected the shape {shape}, got {array.shape}")
    return _converted(where, kind.element, array)


def checked_array(where: str, kind: FieldType, values: object) -> NDArray[Any]:
    """A new array of any length."""
    array = _as_array(where, kind, values)
    if array.ndim != 1:
        raise ValueError(f"cannot set {where}: expected one dimension, got {array.ndim}")
    return _converted(where, kind.element, array)


def _as_array(where: str, kind: FieldType, values: object) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(f"cannot set {where}: expected {kind} values of one shape") from None


def _converted(where: str, kind: FieldType, array: NDArray[Any]) -> NDArray[Any]:
    if array.size and array.dtype.kind not in ("biuf" if kind.is_float else "biu"):
        raise TypeError(f"cannot set {where}: expected {kind} values, got {array.dtype}")
    if array.size and not kind.is_float:
        for value in np.unique(array) if kind.enum else (array.min(), array.max()):
            checked(where, kind, value)
    return array.astype(kind.dtype)
