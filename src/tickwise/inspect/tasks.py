"""The lifetime and result of each task that was alive in a tick."""

from collections.abc import Iterator, Sequence
from typing import Any

from tickwise.data.time import to_seconds
from tickwise.inspect.calls import result_name
from tickwise.inspect.past import Past, is_entered
from tickwise.inspect.records import Task
from tickwise.inspect.rerun import Report
from tickwise.layout.layer import LayerLayout, owner_names


class Tasks:
    def __init__(self, past: Past, tick: int, layer: LayerLayout) -> None:
        self._past = past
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
        leaf = int(last_row[self._layer.state.name])
        for state in self._layer.table.states[leaf].chain if leaf >= 0 else ():
            if is_entered(self._layer, state, last_row):
                yield from self._of(state, last_row, entered, exits=False)

    def _of(self, index: int, row: Any, entered: set[int], exits: bool) -> Iterator[Task]:
        past, tick, layer = self._past, self._tick, self._layer
        state = layer.table.states[index]
        if not state.tasks:
            return
        started = tick if index in entered else past.entered_in(layer, index, tick)
        timer = layer.cell(index, "seconds")
        seconds = to_seconds(int(row[timer.name])) if timer else 0.0
        names = owner_names(state.uses)[-len(state.tasks) :]
        for task, name in zip(state.tasks, names, strict=True):
            cell = layer.cell(index, f"task {name}")
            assert cell
            code, finished = row[cell.name], None
            if code and (index in entered or not past.start(tick)[cell.name]):
                finished = tick
            elif code:
                # The cell may have held the same result for the activation before this one.
                finished = max(past.changed_in(cell, tick) or 0, started or 0) or None
            reason: Any = ("completed" if code else "interrupted") if exits else None
            result = result_name(code)
            yield Task(
                state.path, name, task.background, result, started, finished, seconds, reason
            )
