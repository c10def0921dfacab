"""The lifetime and result of each task that was alive in a tick."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tickwise.data.time import to_seconds
from tickwise.inspect.calls import result_name
from tickwise.inspect.lookback import Lookback
from tickwise.inspect.past import Past
from tickwise.inspect.records import Task
from tickwise.inspect.rerun import Report
from tickwise.inspect.row_view import RowView
from tickwise.layout.layer import LayerLayout, owner_names


def tasks_of(
    past: Past, tick: int, layer: LayerLayout, reports: Sequence[Report], last_row: Any
) -> Iterator[Task]:
    """Those that exited, leaf first, and then those that are still alive, root first."""
    entered: set[int] = set()
    for report in reports:
        state = report.site.state
        if report.site.kind == "enter":
            entered.add(state)
        elif report.site.kind == "exit":
            for task in _of_state(past, tick, layer, state, report.row, state in entered):
                yield replace(task, exit="interrupted" if task.result == "running" else "completed")
    last = RowView(past.layout, last_row)
    for state in last.chain(layer):
        if last.is_entered(layer, state):
            yield from _of_state(past, tick, layer, state, last_row, state in entered)


def _of_state(
    past: Past, tick: int, layer: LayerLayout, index: int, row: Any, is_new: bool
) -> Iterator[Task]:
    state, lookback = layer.table.states[index], Lookback(past)
    if not state.tasks:
        return
    started = tick if is_new else lookback.entered_in(layer, index, tick)
    now, before = RowView(past.layout, row), RowView(past.layout, past.start(tick))
    seconds = to_seconds(now.flicks(layer, index) or 0)
    for task, name in zip(state.tasks, owner_names(state.uses)[-len(state.tasks) :], strict=True):
        cell = layer.cell(index, f"task {name}")
        assert cell
        code, finished = now.result(cell), None
        if code and (is_new or not before.result(cell)):
            finished = tick
        elif code:
            # The cell may have held the same result for the activation before this one.
            finished = max(lookback.changed_in(cell, tick) or 0, started or 0) or None
        yield Task(state.path, name, task.background, result_name(code), started, finished, seconds)
