"""Checks what the game gives for a field, before anything is changed."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.data.columns import packed_values
from tickwise.data.fields import FieldType, GridType, Value


def checked(where: str, kind: FieldType, value: object) -> Value:
    try:
        return kind.coerce(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"cannot set {where}: {error}") from None


def checked_column(where: str, kind: FieldType, values: object, count: int) -> Any:
    """One value for all of `count` actors, or a new array with one for each."""
    shape = (count,) if kind.length is None else (count, kind.length)
    if kind.is_packed:
        return _packed(where, kind, values, shape)
    array = _as_array(where, kind, values)
    if array.ndim < len(shape):
        return checked(where, kind, values)
    if array.shape != shape:
        raise ValueError(f"cannot set {where}: expected the shape {shape}, got {array.shape}")
    return _converted(where, kind.element, array)


def checked_array(where: str, kind: FieldType, values: object) -> NDArray[Any]:
    """A new array of any length."""
    if kind.is_packed:
        if isinstance(values, str) or not isinstance(values, Sized):
            raise TypeError(f"cannot set {where}: expected a sequence of {kind.name} values")
        return _packed(where, kind, values, (len(values),))
    array = _as_array(where, kind, values)
    if isinstance(kind, GridType):
        array = array.reshape(0, 0) if array.shape == (0,) else array
        if array.ndim != 2:
            raise ValueError(f"cannot set {where}: expected two dimensions, got {array.ndim}")
    elif array.ndim != 1:
        hint = ". For two, declare it as tw.Array[tw.Array[...]]" * (array.ndim == 2)
        raise ValueError(f"cannot set {where}: expected one dimension, got {array.ndim}{hint}")
    return _converted(where, kind.element, array)


def _packed(where: str, kind: FieldType, values: object, shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        return packed_values(kind, values, shape)
    except (TypeError, ValueError) as error:
        raise type(error)(f"cannot set {where}: {error}") from None


def _as_array(where: str, kind: FieldType, values: object) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(f"cannot set {where}: expected {kind} values of one shape") from None


def _converted(where: str, kind: FieldType, array: NDArray[Any]) -> NDArray[Any]:
    if kind.is_actor and array.dtype == object:
        ids = [checked(where, kind, each) for each in array.flat]
        return np.array(ids, kind.dtype).reshape(array.shape)
    if array.size and array.dtype.kind not in ("biuf" if kind.is_float else "biu"):
        raise TypeError(f"cannot set {where}: expected {kind} values, got {array.dtype}")
    if array.size and not kind.is_float:
        for value in np.unique(array) if kind.enum else (array.min(), array.max()):
            checked(where, kind, value)
    return array.astype(kind.dtype, order="C")
