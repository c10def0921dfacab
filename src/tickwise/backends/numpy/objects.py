"""Text, records and lists as columns of Python objects, which are worked on row by row."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tickwise.compiler import terms
from tickwise.compiler.typed import widen
from tickwise.data.fields import FieldType
from tickwise.data.packed import RecordType

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def objects(values: Sequence[object], shape: tuple[int, ...]) -> Any:
    """An array that keeps each value whole, even if it is a tuple or a list."""
    return np.fromiter(values, object, len(values)).reshape(shape)


def presented(kind: FieldType, column: Any) -> Any:
    return objects(list(map(kind.element.present, column.reshape(-1))), column.shape)


def by_row(function: Callable[..., Any], kind: FieldType) -> Callable[..., Any]:
    """Applies `function` to columns. Where it fails, as on an empty list, the result is zero."""
    zero = kind.present(kind.zero)

    def one(*values: Any) -> Any:
        try:
            return function(*values)
        except (ArithmeticError, LookupError, ValueError):
            return zero

    def apply(*columns: Any) -> Any:
        alike = np.broadcast_arrays(*columns)
        results = list(map(one, *(column.reshape(-1).tolist() for column in alike)))
        found = objects(results, alike[0].shape)
        return found if kind.is_packed else found.astype(widen(kind).dtype)

    return apply


def function_of(term: terms.Item | terms.Member | terms.Build | terms.Method) -> Callable[..., Any]:
    """What gives the term's value from those of its children."""
    match term:
        case terms.Item():
            return operator.getitem
        case terms.Member(_, name):
            return operator.attrgetter(name)
        case terms.Build(_, RecordType() as kind):
            return lambda *members: kind.cls(*members)
        case terms.Method("-", [_]):
            return operator.neg
        case terms.Method(name):
            return _OPERATORS.get(name) or (lambda own, *more: getattr(own, name)(*more))
    raise AssertionError(term)
