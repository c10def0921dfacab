"""The callbacks and statements that a layer ran: what each was given, changed and wrote."""

from collections.abc import Iterator, Sequence
from typing import Any

from tickwise.compiler.tables import ROOT, LayerTable, Role
from tickwise.compiler.terms import Act, Bound, Branch, Constant, Log, Read, Term, Use
from tickwise.compiler.walk import descend
from tickwise.data.services import Result
from tickwise.inspect.checks import Checks
from tickwise.inspect.listing import describe
from tickwise.inspect.lookback import Lookback
from tickwise.inspect.past import Past
from tickwise.inspect.records import Binding, Call, Feed, Origin
from tickwise.inspect.rerun import Report, Written
from tickwise.inspect.row_view import RowView, differs


def result_name(code: Any) -> Any:
    return Result(int(code)).name.lower()


class Calls:
    """`last_row` is the row as the step left it, for a call that a fault ended."""

    def __init__(
        self, past: Past, tick: int, table: LayerTable, fed: Sequence[Feed], last_row: Any
    ) -> None:
        self._past = past
        self._tick = tick
        self._table = table
        self._last_row = last_row
        self._context = past.layout.named(Role.CONTEXT)
        # The origins that are known so far, which this layer's own calls replace.
        self._origins = {
            feed.target: Origin(feed.target, tick, feed.event, f"fed by {feed.event} in this tick")
            for feed in fed
        }

    def read(self, reports: Sequence[Report]) -> Iterator[tuple[Call, list[Written]]]:
        marks = [place for place, report in enumerate(reports) if report.row is not None]
        role = "update"
        for place, following in zip(marks, [*marks[1:], None], strict=True):
            report, site = reports[place], reports[place].site
            if site.kind in ("enter", "update", "exit", "pause", "resume"):
                role = site.kind
            elif site.kind == "initial":
                role = "enter"
            elif site.kind in ("call", "statement"):
                after = self._last_row if following is None else reports[following].row
                own_role = site.role or (role if site.transition is None else "do")
                call = self._call(report, own_role, reports[place + 1 : following], after)
                self._note_changes(call)
                yield call, report.writes

    def _call(self, report: Report, role: Any, inner: Sequence[Report], after: Any) -> Call:
        site, use = report.site, report.site.use
        state = None if site.state == ROOT else self._table.states[site.state]
        path = state.path if state else None
        changes = tuple(
            (name, RowView(self._past.layout, after).field(name))
            for name, cell in self._context.items()
            if differs(cell, report.row, after)
        )
        if use is None:
            text, shown = site.term.text if site.term else "", self._shown(site.term, inner)
            return Call(path, role, "statement", text, None, shown, changes)
        kind: Any = "evaluator" if state is None else "state" if use is state.logic else "task"
        result = next((result_name(r.value) for r in inner if r.site.kind == "result"), None)
        return Call(path, role, kind, site.name, result, self._bindings(use, inner), changes)

    def _shown(self, statement: Term | None, inner: Sequence[Report]) -> tuple[Binding, ...]:
        """The values of a `log`, the test of an `if`, or what an action was given."""
        if isinstance(statement, Act):
            return self._bindings(statement.use, inner)
        parts = statement.values if isinstance(statement, Log) else ()
        parts = (statement.test,) if isinstance(statement, Branch) else parts
        value = Checks(self._past.layout.variables, inner).value
        varying = (part for part in parts if not isinstance(part, Constant))
        return tuple(Binding(part.text, part.text, value(part), ()) for part in varying)

    def _bindings(self, use: Use, inner: Sequence[Report]) -> tuple[Binding, ...]:
        checks, bindings = Checks(self._past.layout.variables, inner), []
        for name, bound in use.config:
            if isinstance(bound, Bound) and (value := checks.value(bound.expression)) is not None:
                read = (part.name for part in descend(bound.expression) if isinstance(part, Read))
                origins = tuple(map(self._origin, dict.fromkeys(read)))
                bindings.append(Binding(name, bound.expression.text, value, origins))
        return tuple(bindings)

    def _origin(self, name: str) -> Origin:
        if name not in self._origins:
            is_signal = self._past.layout.variables[name].role is Role.SIGNAL
            self._origins[name] = (
                Origin(name, self._tick, None, "a signal of this tick")
                if is_signal
                else Lookback(self._past).origin(name, self._tick)
            )
        return self._origins[name]

    def _note_changes(self, call: Call) -> None:
        by = describe(call)
        for name, _ in call.changes:
            self._origins[name] = Origin(name, self._tick, by, f"written in this tick by {by}")
