"""A breakpoint's expression: checked as an asset's would be, and tested on whole columns."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.asset.model import Asset
from tickwise.backends.numpy.columns import Column, column_of, in_spans, stored, widened
from tickwise.backends.numpy.objects import presented
from tickwise.catalog import Catalog
from tickwise.compiler import expressions, terms
from tickwise.compiler.library import Library
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import AlreadyReportedError, Problems, SourceAsset
from tickwise.compiler.scope import Scope
from tickwise.compiler.state_names import StateNames
from tickwise.compiler.tables import Role
from tickwise.compiler.walk import stored_in
from tickwise.data.packed import RecordType, types_in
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
        if isinstance(term, terms.InState):
            return in_spans(term, self._layout, lambda rows, cell: rows[1][cell])
        if isinstance(term, terms.BlockField | terms.Alive | terms.OtherField):
            raise RefusalError(
                f'"{term.text}" is not a field of the actor: '
                "break on a transition that tests it instead"
            )
        if (field := stored_in(term)) is None:
            raise RefusalError(f'"{term.text}" has no value between ticks: test a field instead')
        if field.name in passing_fields(self._layout):
            raise RefusalError(
                f'"{field.name}" is set inside a tick, and gone after it: '
                "break on a transition that tests it instead"
            )
        cell = self._layout.cells[field.name]
        if self._layout.variables[field.name].role is Role.SIGNAL:
            raised = self._layout.raised.get(field.name, cell)
            return lambda rows: rows[0][cell.name] | rows[0][raised.name]
        return partial(self._committed, term)

    def _committed(self, term: terms.Term, rows: tuple[Records, Records]) -> Any:
        kind, column = stored(term, self._layout, rows[1])
        return presented(kind, column) if kind.is_packed else widened(column)


def _checked(text: str, layout: Layout) -> terms.Expression:
    problems, library = Problems(), Library(Catalog(None))
    namespace = Namespace(library, problems)
    library.shared.update((block.name, block) for block in layout.shared)
    library.events.update((block.name, block) for block in layout.messages.received)
    namespace.variables.update(layout.variables)
    namespace.states = StateNames.of(layout.tables.layers)
    for kind in (kind for each in layout.variables.values() for kind in types_in(each.type)):
        if kind.enum:
            library.enums.setdefault(kind.enum.__name__, set()).add(kind.enum)
        if isinstance(kind, RecordType):
            library.records.setdefault(kind.name, set()).add(kind)
    site = SourceAsset(Asset(layout.tables.name), (), problems).site()
    namespace.sites.update(dict.fromkeys(layout.variables, site))
    try:
        return expressions.condition(
            text, site, Scope(namespace, "a breakpoint", {}, library.events)
        )
    except AlreadyReportedError:
        first = problems.in_order("")[0]
        hint = "a breakpoint tests fields" if first.code == "unknown-logic" else first.hint
        raise RefusalError(": ".join(filter(None, (first.message, hint)))) from None
