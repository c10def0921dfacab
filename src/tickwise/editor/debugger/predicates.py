"""A breakpoint's expression: checked as an asset's would be, and tested on whole columns."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.asset.model import Asset
from tickwise.catalog import Catalog
from tickwise.compiler import expressions, terms
from tickwise.compiler.library import Library
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import AlreadyReportedError, Problems, SourceAsset
from tickwise.compiler.scope import Scope
from tickwise.compiler.tables import Role
from tickwise.editor.channel import RefusalError
from tickwise.inspect.track import passing_fields
from tickwise.layout.row import Layout

Records = NDArray[Any]
# From the rows that a tick began with and those that it committed, a value for each.
_Column = Callable[[Records, Records], Any]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.true_divide, "//": np.floor_divide,
    "%": np.mod, "**": np.power, "==": np.equal, "!=": np.not_equal, "<": np.less,
    "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "min": np.minimum, "max": np.maximum,
}  # fmt: skip


class Predicate:
    """Signals are as the tick received them, and all other fields as it left them."""

    def __init__(self, text: str, layout: Layout) -> None:
        self._layout = layout
        self._column = self._lower(_checked(text, layout))

    def holds(self, began: Records, committed: Records) -> NDArray[np.bool_]:
        # Both sides of `and`, `or` and `if` are worked out, so the unused one may divide by zero.
        with np.errstate(all="ignore"):
            found: NDArray[np.bool_] = self._column(began, committed)
        return found if np.ndim(found) else np.full(len(committed), found)

    def _lower(self, term: terms.Expression) -> _Column:
        match term:
            case terms.Constant(value):
                return lambda *_: value
            case terms.Read(name, None):
                return self._field(name)
            case terms.Read(name, index) if index:
                return _applied(_element, self._field(name), self._lower(index))
            case terms.Unary(operator, operand):
                function = np.logical_not if operator == "not" else np.negative
                return _applied(function, self._lower(operand))
            case terms.Binary(operator, left, right):
                return _applied(_FUNCTIONS[operator], self._lower(left), self._lower(right))
            case terms.AllOf(parts):
                return self._folded(np.logical_and, parts)
            case terms.AnyOf(parts):
                return self._folded(np.logical_or, parts)
            case terms.Choice(test, then, otherwise):
                return _applied(np.where, *map(self._lower, (test, then, otherwise)))
            case terms.Builtin("abs" | "float" as name, (operand,)):
                return _applied(np.abs if name == "abs" else np.float64, self._lower(operand))
            case terms.Builtin(name, parts):
                return self._folded(_FUNCTIONS[name], parts)
        raise RefusalError(f'"{term.text}" has no value between ticks: test a field instead')

    def _folded(self, function: Callable[..., Any], parts: tuple[terms.Expression, ...]) -> _Column:
        return _applied(lambda *values: reduce(function, values), *map(self._lower, parts))

    def _field(self, name: str) -> _Column:
        if name in passing_fields(self._layout):
            raise RefusalError(
                f'"{name}" is set inside a tick, and gone after it: '
                "break on a transition that tests it instead"
            )
        cell, raised = self._layout.cells[name], self._layout.raised.get(name)
        if self._layout.variables[name].role is Role.SIGNAL:
            other = (raised or cell).name
            return lambda began, _: began[cell.name] | began[other]
        wide = bool if cell.type.is_bool else np.float64 if cell.type.is_float else np.int64
        return lambda _, committed: committed[cell.name].astype(wide, copy=False)


def _applied(function: Callable[..., Any], *parts: _Column) -> _Column:
    return lambda began, committed: function(*[part(began, committed) for part in parts])


def _element(arrays: NDArray[Any], index: Any) -> Any:
    return arrays[np.arange(len(arrays)), index % arrays.shape[1]]


def _checked(text: str, layout: Layout) -> terms.Expression:
    problems, library = Problems(), Library(Catalog(None))
    namespace = Namespace(library, problems)
    namespace.variables.update(layout.variables)
    for variable in layout.variables.values():
        if enum := variable.type.enum:
            library.enums.setdefault(enum.__name__, set()).add(enum)
    site = SourceAsset(Asset(layout.tables.name), (), problems).site()
    try:
        return expressions.condition(text, site, Scope(namespace, "a breakpoint"))
    except AlreadyReportedError:
        first = problems.in_order("")[0]
        hint = "a breakpoint tests fields" if first.code == "unknown-logic" else first.hint
        raise RefusalError(": ".join(filter(None, (first.message, hint)))) from None
