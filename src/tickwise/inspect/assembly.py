"""Puts a trace together from a rerun."""

from dataclasses import replace
from typing import Any

from tickwise.codegen.library import stands_still
from tickwise.compiler.tables import Role
from tickwise.data.time import to_seconds
from tickwise.inspect.calls import Calls, result_name
from tickwise.inspect.choices import Choice
from tickwise.inspect.leases import lease_changes
from tickwise.inspect.losses import losses, unknown_events
from tickwise.inspect.operations import operation_fields
from tickwise.inspect.past import Past
from tickwise.inspect.records import Call, Feed, LayerTrace, Status, Switch
from tickwise.inspect.rerun import Report, Rerun, Written, rerun
from tickwise.inspect.row_view import RowView, differs
from tickwise.inspect.scripts import scripts_of
from tickwise.inspect.steps import ChartSteps
from tickwise.inspect.tasks import tasks_of
from tickwise.inspect.traces import Trace
from tickwise.inspect.wording import signal_name
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import FAULTED, STOPPED

_MOST_CAUSES = 4
_DIVERGED = (
    "run again, this tick ends differently, so this account may be wrong: "
    "the logic depends on something outside the actor, such as a global"
)


def trace(past: Past, name: str, tick: int | None = None) -> Trace:
    return trace_of(past, name, chosen_tick(past, tick))


def chosen_tick(past: Past, tick: int | None) -> int:
    now = past.simulation.ticks
    return past.simulation.history.check(now if tick is None else tick, now)


def trace_of(past: Past, name: str, tick: int) -> Trace:
    layers = past.layout.layers
    if absence := _absence(past, name, tick):
        blank = (LayerTrace(t.name, t.id, t.kind, (), None) for t in past.layout.tables.layers)
        return Trace(name, tick, "absent", absence, layers=tuple(blank))
    row, flags = RowView(past.layout, past.start(tick)), past.flags(tick)
    opening = Trace(
        name,
        tick,
        "ran",
        intents=tuple((field, row.field(field)) for field in past.layout.named(Role.INTENT)),
        signals=tuple(map(signal_name, row.signals())),
        layers=tuple(_at_rest(layer, row) for layer in layers),
    )
    if stands_still(flags):
        status, note = _standstill(past, name, tick)
        return replace(opening, status=status, note=note)
    return _with_rerun(opening, past, rerun(past, tick))


def _absence(past: Past, name: str, tick: int) -> str:
    if tick == 0:
        return "no tick had run yet"
    if not past.was_run(tick):
        return f"history starts after tick {tick}, at a load or a reload, so that tick is not in it"
    return f"{name} was not in the world in tick {tick}" if past.start(tick) is None else ""


def _standstill(past: Past, name: str, tick: int) -> tuple[Status, str]:
    flags, frame = past.flags(tick), past.frame(tick)
    assert frame
    if flags & FAULTED:
        fault = frame.header.faults.get(past.actor)
        since = f" in tick {fault.tick} ({fault.message})" if fault else ""
        return "faulted", f"{name} faulted{since}, and stands still until recover()"
    if flags & STOPPED:
        return "stopped", f"{name} was stopped, and stands still until restart()"
    how = " with its population" if frame.header.suspended else ""
    return "suspended", f"{name} was suspended{how}, and stands still until resume()"


def _with_rerun(opening: Trace, past: Past, run: Rerun) -> Trace:
    tick, variables = opening.tick, past.layout.variables
    fed = tuple(
        Feed(route.event.name, route.target, variables[route.target].type.present(report.value))
        for report in run.reports
        if (route := report.site.route)
    )
    layers, writes = list(opening.layers), []
    for number, layer in enumerate(past.layout.layers):
        if reports := [report for report in run.reports if report.site.layer == number]:
            last_row = reports[-1].row if reports[-1].site.kind == "end" else run.row
            calls = list(Calls(past, tick, layer.table, fed, last_row).read(reports))
            layers[number] = (_chart if layer.chart else _layer)(
                past, tick, layer, reports, last_row, calls
            )
            writes += [(layer.table.name, call, w) for call, written in calls for w in written]
    status, note = _ending(past, tick, run)
    trace = replace(
        opening,
        status=status,
        note=note,
        dt=to_seconds(past.length(tick)),
        received=fed,
        layers=tuple(layers),
        operations=tuple(operation_fields(run, writes)),
        emitted=run.emitted,
    )
    if status == "ran" and past.layout.leases:
        changes = lease_changes(past.layout, past.start(tick), run.row, past.after(tick))
        trace = replace(trace, leases=tuple(changes))
    lost = losses(trace, past.layout.tables, past.layout.operators) if status == "ran" else ()
    received = tuple(replace(feed, target=signal_name(feed.target)) for feed in fed)
    return replace(trace, losses=(*lost, *unknown_events(past, tick)), received=received)


def _ending(past: Past, tick: int, run: Rerun) -> tuple[Status, str]:
    fault = past.fault_after(tick)
    if fault and fault.tick == tick:
        where = "" if run.error else " after its layers had run"
        return "dropped", f"tick {tick} was dropped by a fault{where}: {fault.message}"
    committed = past.after(tick)
    cells = [cell for layer in past.layout.layers for region in layer.regions for cell in region]
    is_same = not any(differs(cell, run.row, committed) for cell in cells)
    return "ran", "" if is_same and not run.error else _DIVERGED


def _at_rest(layer: LayerLayout, row: RowView) -> LayerTrace:
    table = layer.table
    active = tuple(table.states[index].path for index in row.chain(layer))
    code = row.result(layer.status)
    ended = result_name(code) if code else None
    after = table.states[row.leaf(layer)].path if active else None
    leaves = tuple(table.states[index].path for index in row.leaves(layer))
    stack = tuple(table.states[leaf].path for leaf in row.stack(layer))
    return LayerTrace(
        table.name, table.id, table.kind, active, after, ended=ended, stack=stack, leaves=leaves
    )


def _layer(
    past: Past,
    tick: int,
    layer: LayerLayout,
    reports: list[Report],
    last_row: Any,
    calls: list[tuple[Call, list[Written]]],
) -> LayerTrace:
    states, choice = layer.table.states, Choice(layer.table, past.layout.variables, reports)

    def reported(kind: str) -> tuple[str, ...]:
        return tuple(states[r.site.state].path for r in reports if r.site.kind == kind)

    updated = next((r.row for r in reports if r.site.kind == "switch"), last_row)
    return replace(
        _at_rest(layer, RowView(past.layout, last_row)),
        ran=True,
        active=_path(layer, choice.leaf),
        entered=reported("enter"),
        exited=reported("exit"),
        paused=reported("pause"),
        resumed=reported("resume"),
        calls=tuple(call for call, _ in calls),
        tasks=tuple(tasks_of(past, tick, layer, reports, last_row)),
        transitions=choice.attempts,
        selections=tuple(choice.selections),
        switch=choice.switch(),
        scripts=tuple(scripts_of(past.layout, layer, updated)),
    )


def _chart(
    past: Past,
    tick: int,
    layer: LayerLayout,
    reports: list[Report],
    last_row: Any,
    calls: list[tuple[Call, list[Written]]],
) -> LayerTrace:
    made = tuple(call for call, _ in calls)
    story = ChartSteps(layer, past.layout.variables, reports, made)
    steps, began = story.steps, _at_rest(layer, RowView(past.layout, past.start(tick)))
    ended = _at_rest(layer, RowView(past.layout, last_row))
    moves = [it for step in steps for it in step.fired if layer.table.transitions[it.index].targets]
    cause = "; ".join(f"{each.label} fired: {each.reason}" for each in moves[-_MOST_CAUSES:])
    return replace(
        ended,
        ran=True,
        active=began.active,
        entered=tuple(path for step in steps for path in step.entered),
        exited=tuple(path for step in steps for path in step.exited),
        calls=made,
        transitions=story.attempts(),
        switch=Switch(began.after, ended.after, moves[-1].id, cause) if moves else None,
        scripts=tuple(scripts_of(past.layout, layer, last_row)),
        steps=steps,
    )


def _path(layer: LayerLayout, leaf: int) -> tuple[str, ...]:
    states = layer.table.states
    return tuple(states[index].path for index in states[leaf].chain) if leaf >= 0 else ()
