"""The lifetime and result of each task that was alive in a tick."""

from collections.abc import Iterator, Sequence
from typing import Any

from tickwise.data.time import to_seconds
from tickwise.inspect.calls import result_name
from tickwise.inspect.lookback import Lookback
from tickwise.inspect.past import Past
from tickwise.inspect.records import Task
from tickwise.inspect.rerun import Report
from tickwise.inspect.row_view import RowView
from tickwise.layout.layer import LayerLayout, owner_names


class Tasks:
    def __init__(self, past: Past, tick: int, layer: LayerLayout) -> None:
        self._past = past
        self._lookback = Lookback(past)
        self._tick = tick
        self._layer = layer

    def read(self, reports: Sequence[Report], last_row: Any) -> Iterator[Task]:
        """Those that exited, leaf first, and then those that are still alive, root first."""
        entered: set[int] = set()
        for report in reports:
            if report.site.kind == "enter":
                entered.add(report.site.state)
            elif report.site.kind == "exit":
                yield from self._of(report.site.state, report.row, entered, exits=True)
        last = RowView(self._past.layout, last_row)
        for state in last.chain(self._layer):
            if last.is_entered(self._layer, state):
                yield from self._of(state, last_row, entered, exits=False)

    def _of(self, index: int, row: Any, entered: set[int], exits: bool) -> Iterator[Task]:
        past, tick, layer = self._past, self._tick, self._layer
        state = layer.table.states[index]
        if not state.tasks:
            return
        started = tick if index in entered else self._lookback.entered_in(layer, index, tick)
        now, before = RowView(past.layout, row), RowView(past.layout, past.start(tick))
        seconds = to_seconds(now.flicks(layer, index) or 0)
        names = owner_names(state.uses)[-len(state.tasks) :]
        for task, name in zip(state.tasks, names, strict=True):
            cell = layer.cell(index, f"task {name}")
            assert cell
            code, finished = now.result(cell), None
            if code and (index in entered or not before.result(cell)):
                finished = tick
            elif code:
                # The cell may have held the same result for the activation before this one.
                finished = max(self._lookback.changed_in(cell, tick) or 0, started or 0) or None
            reason: Any = ("completed" if code else "interrupted") if exits else None
            result = result_name(code)
            yield Task(
                state.path, name, task.background, result, started, finished, seconds, reason
            )
