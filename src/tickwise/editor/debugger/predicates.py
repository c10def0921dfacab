"""A breakpoint's expression: checked as an asset's would be, and tested on whole columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.asset.model import Asset
from tickwise.backends.numpy.columns import Column, column_of, widened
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


class Predicate:
    """Signals are as the tick received them, and all other fields as it left them."""

    def __init__(self, text: str, layout: Layout) -> None:
        self._layout = layout
        self._column = column_of(_checked(text, layout), self._read)

    def holds(self, began: Records, committed: Records) -> NDArray[np.bool_]:
        # Both sides of `and`, `or` and `if` are worked out, so the unused one may divide by zero.
        with np.errstate(all="ignore"):
            found: NDArray[np.bool_] = self._column((began, committed))
        return found if np.ndim(found) else np.full(len(committed), found)

    def _read(self, term: terms.Term) -> Column:
        """From the rows that a tick began with and those that it committed, a field's values."""
        if not isinstance(term, terms.Read):
            raise RefusalError(f'"{term.text}" has no value between ticks: test a field instead')
        if term.name in passing_fields(self._layout):
            raise RefusalError(
                f'"{term.name}" is set inside a tick, and gone after it: '
                "break on a transition that tests it instead"
            )
        cell = self._layout.cells[term.name]
        if self._layout.variables[term.name].role is Role.SIGNAL:
            raised = self._layout.raised.get(term.name, cell)
            return lambda rows: rows[0][cell.name] | rows[0][raised.name]
        return lambda rows: widened(rows[1][cell.name])


def _checked(text: str, layout: Layout) -> terms.Expression:
    problems, library = Problems(), Library(Catalog(None))
    namespace = Namespace(library, problems)
    namespace.variables.update(layout.variables)
    for variable in layout.variables.values():
        if enum := variable.type.enum:
            library.enums.setdefault(enum.__name__, set()).add(enum)
    site = SourceAsset(Asset(layout.tables.name), (), problems).site()
    namespace.sites.update(dict.fromkeys(layout.variables, site))
    try:
        return expressions.condition(text, site, Scope(namespace, "a breakpoint"))
    except AlreadyReportedError:
        first = problems.in_order("")[0]
        hint = "a breakpoint tests fields" if first.code == "unknown-logic" else first.hint
        raise RefusalError(": ".join(filter(None, (first.message, hint)))) from None
