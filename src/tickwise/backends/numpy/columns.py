"""An asset's expression as a function of whole columns.

Both sides of `and`, `or` and `if` are worked out, and whole numbers wrap at 64 bits.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from tickwise.compiler import terms
from tickwise.compiler.walk import children

# From whatever holds the rows, a value for each of them, or one for all.
Column = Callable[[Any], Any]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
    "!=": operator.ne, "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.true_divide,
    "//": np.floor_divide, "%": np.mod, "**": np.power, "min": np.minimum, "max": np.maximum,
}  # fmt: skip
_WIDE = {"b": np.bool_, "f": np.float64, "i": np.int64, "u": np.int64}


def column_of(term: terms.Term, read: Callable[[terms.Term], Column]) -> Column:
    """`read` gives the column of a whole field, a clock or a registered condition."""
    parts = [column_of(part, read) for part in children(term)]
    match term:
        case terms.Constant(value):
            return lambda _: value
        case terms.Read(name, index) if index:
            return _applied(_element, read(terms.Read(name)), *parts)
        case terms.Unary(sign):
            return _applied(np.logical_not if sign == "not" else np.negative, *parts)
        case terms.Builtin("abs" | "float" as name):
            return _applied(np.abs if name == "abs" else np.float64, *parts)
        case terms.Binary(name) | terms.Builtin(name):
            return folded(_FUNCTIONS[name], *parts)
        case terms.AllOf() | terms.AnyOf():
            is_all = isinstance(term, terms.AllOf)
            join = np.logical_and if is_all else np.logical_or
            return folded(join, *parts) if parts else lambda _: is_all
        case terms.Choice():
            then, test, otherwise = parts
            return _applied(np.where, test, then, otherwise)
    return read(term)


def folded(function: Callable[[Any, Any], Any], *parts: Column) -> Column:
    return lambda rows: reduce(function, [part(rows) for part in parts])


def widened(stored: Any) -> Any:
    """A contiguous copy of a cell's column, in the 64 bits in which the step would read it."""
    return stored.astype(_WIDE[stored.dtype.kind])


def _applied(function: Callable[..., Any], *parts: Column) -> Column:
    return lambda rows: function(*[part(rows) for part in parts])


def _element(arrays: Any, index: Any) -> Any:
    return arrays[np.arange(len(arrays)), index % arrays.shape[1]]
