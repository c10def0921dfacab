"""A population, an actor's timeline and one of its ticks, as `web/src/debugger/protocol.ts`."""

import math
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

import numpy as np

from tickwise.asset.spelling import spell
from tickwise.compiler.tables import ROOT, LayerTable, Role
from tickwise.data.vectors import VECTORS
from tickwise.editor.debugger.animation import (
    AnimatorReader,
    is_shown,
    is_shown_memory,
    named_operations,
)
from tickwise.editor.debugger.charts import plottable
from tickwise.editor.view import Json
from tickwise.inspect.census import Census
from tickwise.inspect.records import Attempt, Call, Check, LayerTrace
from tickwise.inspect.references import ActorRef
from tickwise.inspect.row_view import RowView
from tickwise.inspect.scripts import scripts_of
from tickwise.inspect.spans import state_spans, task_spans
from tickwise.inspect.timers import running_timers
from tickwise.inspect.traces import Trace
from tickwise.inspect.track import Track
from tickwise.layout.layer import LayerLayout

_MOST_LISTED = 40
_MOST_ELEMENTS = 32


def actor_view(ref: ActorRef) -> Json:
    return {"ref": ref.text, "name": ref.name}


def census_view(census: Census, search: Json) -> Json:
    """`search` may have `text`, which is part of a key or an id, a `state`'s id, and `faulted`."""
    fits = np.ones(len(census.ids), np.bool_)
    if text := str(search.get("text", "")).strip():
        fits &= census.is_named(text)
    if search.get("faulted"):
        fits &= np.isin(census.ids, list(census.faults))
    if state := search.get("state"):
        fits &= census.is_in(state)
    found = np.flatnonzero(fits)
    listed = found[:_MOST_LISTED]
    return {
        "size": len(census.ids),
        "faulted": len(census.faults),
        "counts": census.counts(),
        "found": len(found),
        "actors": [
            actor_view(census.ref(actor))
            | {"leaves": census.leaves(place), "faulted": actor in census.faults}
            for place, actor in zip(listed.tolist(), census.ids[listed].tolist(), strict=True)
        ],
    }


def timeline_view(track: Track, plotted: Iterable[str], animator: AnimatorReader | None) -> Json:
    layers, known = track.layout.tables.layers, plottable(track.layout)
    return {
        "first": track.first,
        "last": track.last,
        "isPartial": track.is_partial,
        "layers": [lane for layer in track.layout.layers for lane in _lanes(track, layer)],
        "animator": animator and animator.lanes(track),
        "tasks": [
            {"layer": table.id, "state": state, "name": name, "spans": spans}
            for table in layers
            for state, name, spans in task_spans(track, table)
        ],
        "events": [(tick, names[:_MOST_ELEMENTS]) for tick, names in track.events],
        "faults": [tick for tick in track.faults if tick >= track.first],
        "series": {
            name: [each if math.isfinite(each) else None for each in track.series(*known[name])]
            for name in plotted
            if name in known
        },
    }


def _lanes(track: Track, layer: LayerLayout) -> Iterator[Json]:
    """The layer's own, and then one for each region of a chart, with the state that heads it."""
    table = layer.table
    yield {"id": table.id, "spans": state_spans(track, table)}
    for region, head in enumerate(layer.chart.structure.heads[1:] if layer.chart else (), 1):
        yield {"id": table.id, "region": head, "spans": state_spans(track, table, region)}


def moment_view(trace: Trace, track: Track, animator: AnimatorReader | None) -> Json:
    """One actor after one tick. Nothing that a fault dropped is in it."""
    tick, is_committed, row = trace.tick, trace.status == "ran", track.row(trace.tick)
    fault = next((f for when, f in reversed(list(track.faults.items())) if when <= tick), None)
    layers = zip(track.layout.layers, trace.layers, strict=True)
    operations = (each.as_dict() for each in trace.operations if is_committed)
    return {
        "tick": tick,
        "status": trace.status,
        "note": trace.note,
        "fault": fault
        and {"tick": fault.tick, "message": fault.message, "traceback": fault.traceback},
        "operations": list(named_operations(operations, animator)),
        "animator": animator and animator.moment(track, tick),
        "received": [each.as_dict() for each in trace.received if is_committed],
        "emitted": trace.emitted if is_committed else [],
        "layers": [_layer(layer, traced, row, is_committed) for layer, traced in layers if row],
        "scripts": list(_scripts(trace, track, row)) if row else [],
        "fields": list(_fields(trace, track, row)) if row else [],
        "memory": [
            {"name": name, "value": value_text(value)}
            | {"by": logic if logic == holder else f"{logic} in {holder}"}
            for holder, logic, name, value in (row.memory() if row else ())
            if is_shown_memory(name)
        ],
        "leases": list(row.leases()) if row else [],
    }


def value_text(value: Any) -> str:
    """Short enough to read as it changes. It is text, since a page has no 64-bit integers."""
    match value:
        case Enum():
            return value.name
        case bool():
            return str(value).lower()
        case float():
            return repr(float(f"{value:.6g}"))
        case str():
            return spell(value, flow=True, quoted=True)
        case tuple() if hasattr(value, "_asdict") and not isinstance(value, VECTORS):
            members = (f"{name}: {value_text(each)}" for name, each in value._asdict().items())
            return f"{{{', '.join(members)}}}"
        case tuple() | list():
            more = ["..."] * (len(value) > _MOST_ELEMENTS)
            return f"[{', '.join([*map(value_text, value[:_MOST_ELEMENTS]), *more])}]"
    return str(value)


def _layer(layer: LayerLayout, traced: LayerTrace, row: RowView, is_committed: bool) -> Json:
    table = layer.table
    if not is_committed:
        traced = LayerTrace(table.name, table.id, table.kind, (), None)
    return {
        "id": table.id,
        "path": [each._asdict() for each in row.path(table.index)],
        "paused": [each._asdict() | {"place": n} for each, n in row.paused_states(table.index)],
        "timers": [each._asdict() for each in running_timers(layer, row)],
        "ended": traced.ended,
        "switch": traced.switch and traced.switch.as_dict(),
        "transitions": [
            each.as_dict() | {"from": _tested_from(table, traced, each)}
            for each in traced.transitions
        ],
        "steps": [
            each.as_dict() | {"calls": [*map(_call_text, each.calls)]} for each in traced.steps
        ],
        "selections": [each.as_dict() for each in traced.selections],
        "tasks": [
            each.as_dict() | ({"result": "aborted"} if each.exit == "interrupted" else {})
            for each in traced.tasks
        ],
    }


def _call_text(call: Call) -> str:
    """With the values of a `log`, and the test of an `if`."""
    shown = call.bindings if call.kind == "statement" else ()
    values = ", ".join(value_text(each.value) for each in shown)
    return f"{call.name} → {values}" if values else call.name


def _scripts(trace: Trace, track: Track, row: RowView) -> Iterator[Json]:
    """Those of the active states, after those whose states the tick has left."""
    for layer, traced in zip(track.layout.layers, trace.layers, strict=True):
        active = list(scripts_of(track.layout, layer, row.record))
        ids, paths = {s.path: s.id for s in layer.table.states}, {each.state for each in active}
        left = [
            each for each in traced.scripts if each.state not in paths and trace.status == "ran"
        ]
        for each in (*left, *active):
            yield {
                "layer": layer.table.id,
                "state": ids[each.state],
                "name": each.name,
                "status": each.status,
                "isActive": each.state in paths,
                "waits": each.waits,
                "frames": [
                    {"name": frame.function, "file": frame.file, "line": frame.line}
                    | {"locals": [(name, value_text(value)) for name, value in frame.locals]}
                    for frame in each.frames
                ],
            }


def _tested_from(table: LayerTable, traced: LayerTrace, attempt: Attempt) -> str | None:
    """A machine tests a transition from its leaf. The others have a row for each source."""
    states = [table.states[at] for at in table.transitions[attempt.index].sources if at != ROOT]
    has_one = table.kind != "machine"
    return next((each.id for each in states if has_one or each.path == traced.active[-1]), None)


def _fields(trace: Trace, track: Track, row: RowView) -> Iterator[Json]:
    """A context field comes with who last changed it, and in which tick."""
    calls = (call for layer in trace.layers for call in layer.calls)
    writers = {name: call.name for call in calls for name, _ in call.changes}
    attempts = (attempt for layer in trace.layers for attempt in layer.transitions)
    raised = {*trace.signals, *_seen_true(check for each in attempts for check in each.checks)}
    fed = {feed.target: feed.value for feed in trace.received}
    for name, variable in track.layout.variables.items():
        value = name in raised if variable.role is Role.SIGNAL else row.field(name)
        view: Json = {"name": name, "value": value_text(fed.get(name, value))}
        if variable.role is Role.CONTEXT and (write := track.last_write(name, trace.tick)):
            tick, by_game = write
            by = writers.get(name) if tick == trace.tick else None
            view["by"] = "the game" if by_game else by or " or ".join(variable.producers)
            view["tick"] = tick
        if is_shown(variable):
            yield view


def _seen_true(checks: Iterable[Check]) -> Iterator[str]:
    """A signal that a layer raises for itself shows only where a transition tested it."""
    for check in checks:
        if check.kind == "signal" and check.verdict == "true":
            yield check.text
        yield from (name for name, value in check.values if value is True)
        yield from _seen_true(check.parts)
