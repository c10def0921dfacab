"""An asset's expression as a function of whole columns.

Both sides of `and`, `or` and `if` are worked out, and whole numbers wrap at 64 bits.
"""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np

from tickwise.backends.numpy.objects import by_row, function_of, objects
from tickwise.compiler import terms
from tickwise.compiler.walk import children, stored_in
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType
from tickwise.data.packed import RecordType
from tickwise.layout.row import Layout

# From whatever holds the rows, a value for each of them, or one for all.
Column = Callable[[Any], Any]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
    "!=": operator.ne, "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.true_divide,
    "//": np.floor_divide, "%": np.mod, "**": np.power, "min": np.minimum, "max": np.maximum,
}  # fmt: skip
# NumPy's own rounding to digits differs from Python's near a tie.
_rounded = by_row(round, FLOAT)
_CALLS: dict[str, Callable[..., Any]] = {
    "len": by_row(len, INT),
    "abs": np.abs,
    "float": np.float64,
    "int": np.int64,
    "sqrt": np.sqrt,
    "floor": lambda value: np.int64(np.floor(value)),
    "round": lambda value, *digits: (
        _rounded(value, *digits) if digits else np.int64(np.rint(value))
    ),
    "clamp": lambda value, low, high: np.minimum(np.maximum(value, low), high),
}
_WIDE = {"b": np.bool_, "f": np.float64, "i": np.int64, "u": np.int64}


def column_of(term: terms.Term, read: Callable[[terms.Term], Column]) -> Column:
    """`read` gives the column of a whole field, and of whatever else is not worked out."""
    if isinstance(term, terms.Member) and stored_in(term):
        return read(term)
    parts = [column_of(part, read) for part in children(term)]
    match term:
        case terms.Constant(value):
            same = objects([value], ()) if isinstance(value, str | tuple) else value
            return lambda _: same
        case terms.Item() | terms.Member() | terms.Build() | terms.Method():
            return _applied(by_row(function_of(term), term.type), *parts)
        case terms.Read(name, index) if index:
            return _applied(_element, read(terms.Read(name)), *parts)
        case terms.Binary("in"):
            return _applied(_contained, *parts)
        case terms.Unary(sign):
            return _applied(np.logical_not if sign == "not" else np.negative, *parts)
        case terms.Builtin(name) if name in _CALLS:
            return _applied(_CALLS[name], *parts)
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


def in_spans(term: terms.InState, layout: Layout, read: Callable[[Any, str], Any]) -> Column:
    """`read(rows, name)` gives a cell's value in each row."""

    def inside(cell: str, span: range) -> Column:
        return lambda rows: (read(rows, cell) >= span.start) & (read(rows, cell) < span.stop)

    tests = (layout.layers[layer].tests_of(range(*ends)) for layer, *ends in term.spans)
    return folded(np.logical_or, *(inside(cell.name, span) for cell, span in chain(*tests)))


def folded(function: Callable[[Any, Any], Any], *parts: Column) -> Column:
    return lambda rows: reduce(function, [part(rows) for part in parts])


def stored(term: terms.Term, layout: Layout, records: Any) -> tuple[FieldType, Any]:
    """The type of a field or of a member of one, and a view of it in each of these rows."""
    if isinstance(term, terms.Read):
        cell = layout.cells[term.name]
        return cell.type, records[cell.name]
    assert isinstance(term, terms.Member)
    kind, column = stored(term.record, layout, records)
    assert isinstance(kind, RecordType)
    return kind.split(column)[[each.name for each in kind.members].index(term.name)]


def widened(column: Any) -> Any:
    """A contiguous copy of a cell's column, in the 64 bits in which the step would read it."""
    return column.astype(_WIDE[column.dtype.kind])


def _applied(function: Callable[..., Any], *parts: Column) -> Column:
    return lambda rows: function(*[part(rows) for part in parts])


def _element(arrays: Any, index: Any) -> Any:
    return arrays[np.arange(len(arrays)), index % arrays.shape[1]]


def _contained(wanted: Any, arrays: Any) -> Any:
    if arrays.ndim == 1:
        return by_row(operator.contains, BOOL)(arrays, wanted)
    return (arrays == np.asarray(wanted)[..., np.newaxis]).any(axis=1)
