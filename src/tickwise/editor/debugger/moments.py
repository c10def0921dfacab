"""One actor after one tick, as the page shows it. Nothing that a fault dropped is in it."""

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

from tickwise.compiler.tables import ROOT, Role
from tickwise.data.time import to_seconds
from tickwise.editor.debugger.charts import is_nameable
from tickwise.editor.debugger.tracks import Track
from tickwise.editor.view import Json
from tickwise.inspect.records import Check, LayerTrace, Trace
from tickwise.layout.layer import LayerLayout

_MOST_ELEMENTS = 32
_DECISIONS = ("transitions", "selections", "tasks")


def moment_view(trace: Trace, track: Track) -> Json:
    tick, layout = trace.tick, track.layout
    is_present, is_committed = bool(track.present[tick - track.first]), trace.status == "ran"
    row = track.committed[tick - track.first]
    fault = next((f for when, f in reversed(list(track.faults.items())) if when <= tick), None)
    view: Json = {
        "tick": tick,
        "status": trace.status,
        "note": trace.note,
        "fault": fault
        and {"tick": fault.tick, "message": fault.message, "traceback": fault.traceback},
    }
    for name in ("operations", "received"):
        view[name] = [each.as_dict() for each in getattr(trace, name) if is_committed]
    layers = zip(layout.layers, trace.layers, strict=True) if is_present else ()
    return view | {
        "emitted": trace.emitted if is_committed else [],
        "layers": [_layer(layer, traced, row, is_committed) for layer, traced in layers],
        "fields": list(_fields(trace, track)) if is_present else [],
        "memory": [each for layer in layout.layers for each in _memory(layer, row) if is_present],
        "leases": [
            {"name": lease.name}
            | {part: row[getattr(cells, part).name].item() for part in ("held", "slot", "refused")}
            for lease, cells in layout.leases.items()
            if is_present
        ],
    }


def spelt(value: Any) -> str:
    """Short enough to read as it changes. It is text, since a page has no 64-bit integers."""
    match value:
        case Enum():
            return value.name
        case bool():
            return str(value).lower()
        case float():
            return repr(float(f"{value:.6g}"))
        case tuple():
            more = ["..."] * (len(value) > _MOST_ELEMENTS)
            return f"[{', '.join([*map(spelt, value[:_MOST_ELEMENTS]), *more])}]"
    return str(value)


def _layer(layer: LayerLayout, traced: LayerTrace, row: Any, is_committed: bool) -> Json:
    view: Json = {
        "id": traced.id,
        "path": [_clocks(layer, index, row) for index in _chain(layer, row)],
        "ended": traced.ended if is_committed else None,
        "switch": traced.switch.as_dict() if traced.switch and is_committed else None,
    }
    for name in _DECISIONS:
        view[name] = [each.as_dict() for each in getattr(traced, name) if is_committed]
    return view


def _chain(layer: LayerLayout, row: Any) -> tuple[int, ...]:
    leaf = int(row[layer.state.name])
    return layer.table.states[leaf].chain if leaf >= 0 else ()


def _clocks(layer: LayerLayout, index: int, row: Any) -> Json:
    timer, written = (layer.cell(index, key) for key in ("seconds", "progress"))
    progress = float(row[written.name]) if written else None
    if timer and (duration := layer.table.states[index].duration):
        progress = min(int(row[timer.name]) / duration, 1.0)
    seconds = to_seconds(int(row[timer.name])) if timer else None
    return {"state": index, "seconds": seconds, "progress": progress}


def _fields(trace: Trace, track: Track) -> Iterator[Json]:
    """A context field comes with who last changed it, and in which tick."""
    row = track.committed[trace.tick - track.first]
    calls = (call for layer in trace.layers for call in layer.calls)
    writers = {name: call.name for call in calls for name, _ in call.changes}
    attempts = (attempt for layer in trace.layers for attempt in layer.transitions)
    raised = {*trace.signals, *_seen_true(check for each in attempts for check in each.checks)}
    fed = {feed.target: feed.value for feed in trace.received}
    for name, variable in track.layout.variables.items():
        cell, role = track.layout.cells[name], variable.role
        value = name in raised if role is Role.SIGNAL else cell.type.present(row[cell.name])
        view: Json = {"name": name, "value": spelt(fed.get(name, value))}
        if role is Role.CONTEXT and (write := track.last_write(cell, trace.tick)):
            tick, by_game = write
            by = writers.get(name) if tick == trace.tick else None
            view["by"] = "the game" if by_game else by or " or ".join(variable.producers)
            view["tick"] = tick
        if is_nameable(name, role):
            yield view


def _seen_true(checks: Iterable[Check]) -> Iterator[str]:
    """A signal that a layer raises for itself shows only where a transition tested it."""
    for check in checks:
        if check.kind == "signal" and check.verdict == "true":
            yield check.text
        yield from (name for name, value in check.values if value is True)
        yield from _seen_true(check.parts)


def _memory(layer: LayerLayout, row: Any) -> Iterator[Json]:
    for index in (ROOT, *_chain(layer, row)):
        holder = layer.table.name if index == ROOT else layer.table.states[index].name
        for key, (cell, _) in layer.locals[index].items():
            if key.startswith("memory "):
                _, logic, name = key.split(" ", 2)
                owner = logic if logic == holder else f"{logic} in {holder}"
                yield {"name": name, "value": spelt(cell.type.present(row[cell.name])), "by": owner}
