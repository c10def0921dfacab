"""The parts of a trace as text for people."""

from collections.abc import Iterator

from tickwise.inspect.records import (
    Attempt,
    Call,
    Check,
    LayerTrace,
    OperationField,
    Selection,
    Task,
    Write,
)
from tickwise.inspect.wording import indented, signal_name, spell


def describe(call: Call) -> str:
    """Who it was: "task walk of Patrol"."""
    named = {"statement": f'"{call.name}"', "state": call.name}
    who = named.get(call.kind, f"{call.kind} {call.name}")
    return f"{who} of {call.state}" if call.state else who


def attempt_line(attempt: Attempt) -> str:
    return f"{attempt.label}: {'fired: ' * (attempt.outcome == 'fired')}{attempt.reason}"


def selection_lines(selection: Selection) -> list[str]:
    lines = [f"{selection.cause}: {selection.selected or 'nothing could be selected'}"]
    for each in selection.candidates:
        verdict = each.outcome if each.outcome != "no child" else ""
        lines.append("  " + ": ".join(filter(None, (each.state, verdict, each.reason))))
    return lines


def section(title: str, lines: list[str]) -> list[str]:
    return [title, *indented(lines)] if lines else []


def layer_lines(layer: LayerTrace) -> list[str]:
    state = layer.active[-1] if layer.active else "no state"
    body = [
        *section("calls", [line for call in layer.calls for line in _call(call)]),
        *section("tasks", [_task(task) for task in layer.tasks]),
        *section("transitions", [line for a in layer.transitions for line in _attempt(a)]),
        *section("selection", [line for s in layer.selections for line in selection_lines(s)]),
    ]
    if layer.exited:
        body.append(f"exited {', '.join(layer.exited)}")
    if layer.entered:
        body.append(f"entered {', '.join(layer.entered)}")
    if layer.switch:
        body.append(f"now in {layer.switch.target or 'no state'}: {layer.switch.cause}")
    ended = f", and has {layer.ended}" if layer.ended else ""
    return [f"layer {layer.name}: in {state}{ended}", *indented(body)]


def _call(call: Call) -> Iterator[str]:
    yield f"{call.role} {describe(call)}" + (f": {call.result}" if call.result else "")
    for binding in call.bindings:
        origins = "; ".join(
            each.text if each.field == binding.text else f"{signal_name(each.field)}: {each.text}"
            for each in binding.origins
        )
        source = ", ".join(filter(None, (binding.text, origins)))
        yield f"  given {binding.name} = {spell(binding.value)} ({source})"
    for name, value in call.changes:
        yield f"  set {name} = {spell(value)}"


def _task(task: Task) -> str:
    notes = [task.result + (f" in tick {task.finished}" if task.finished else "")]
    notes.append(f"started in tick {task.started}" if task.started else "started earlier")
    notes.append(f"{spell(task.seconds)}s old")
    notes += ["background"] * task.background + [f"exited as {task.exit}"] * bool(task.exit)
    return f"{task.name} of {task.state}: {', '.join(notes)}"


def _attempt(attempt: Attempt) -> Iterator[str]:
    yield attempt_line(attempt)
    if len(attempt.checks) > 1 or any(check.parts for check in attempt.checks):
        for check in attempt.checks:
            yield from indented(_check(check))


def _check(check: Check) -> Iterator[str]:
    yield f"{check.text}: {check.verdict}"
    for part in check.parts:
        yield from indented(_check(part))


def operation_lines(field: OperationField) -> Iterator[str]:
    by = f"by {_writer(field.winner)}" if field.winner else "its default"
    yield f"{field.name} = {spell(field.value)}, {by}"
    for write in field.overruled:
        yield f"  over {spell(write.value)}, by {_writer(write)}"


def _writer(write: Write) -> str:
    return f"{write.by} ({write.role} of {write.state or 'the root'}, layer {write.layer})"
