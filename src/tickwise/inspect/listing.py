"""The parts of a trace as text for people."""

from collections.abc import Iterator, Sequence

from tickwise.inspect.records import (
    Attempt,
    Call,
    Check,
    LayerTrace,
    OperationField,
    Selection,
    Step,
    Task,
    Write,
)
from tickwise.inspect.wording import arrival, indented, listed, signal_name, spell

# Of more steps than this in a tick, only the first and the last are listed.
_MOST_STEPS = 40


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


def step_cause(step: Step) -> str:
    if step.trigger:
        return arrival(step.origin, step.trigger)
    return {"start": "the layer began", "timer": "a timer was due"}.get(
        step.origin, "with no event"
    )


def steps_lines(steps: Sequence[Step], with_calls: bool) -> Iterator[str]:
    left_out = range(_MOST_STEPS // 2, len(steps) - _MOST_STEPS // 2)
    for place, step in enumerate(steps):
        if place not in left_out:
            yield f"step {place + 1}: {step_cause(step)}"
            yield from indented(_step(step, with_calls))
        elif place == left_out.start:
            yield f"steps {left_out.start + 1} to {left_out.stop} are left out here"


def _step(step: Step, with_calls: bool) -> Iterator[str]:
    if step.deferred_by:
        yield f"{step.deferred_by} deferred it"
    elif step.trigger and not step.transitions:
        yield "no active state waits for it"
    for attempt in step.transitions:
        yield attempt_line(attempt)
    if step.exited:
        yield f"exited {', '.join(step.exited)}"
    yield from step.histories
    if step.entered:
        yield f"entered {', '.join(step.entered)}"
    yield from (line for call in step.calls if with_calls for line in _call(call))


def _chart_lines(layer: LayerTrace) -> list[str]:
    in_steps = {id(call) for step in layer.steps for call in step.calls}
    shown = {attempt.index for step in layer.steps for attempt in step.transitions}
    calls = (call for call in layer.calls if id(call) not in in_steps)
    others = (attempt for attempt in layer.transitions if attempt.index not in shown)
    first = [step for step in layer.steps[:1] if step.origin == "start"]
    steps = list(steps_lines(layer.steps, True))
    count = len(list(steps_lines(first, True)))
    body = [
        *steps[:count],
        *section("calls", [line for call in calls for line in _call(call)]),
        *section("scripts", [script.text for script in layer.scripts]),
        *steps[count:],
        *section("other transitions", [line for each in others for line in _attempt(each)]),
    ]
    where, ended = listed(layer.leaves or ["no state"]), ", and has ended" * bool(layer.ended)
    return [f"layer {layer.name}: now in {where}{ended}", *indented(body)]


def layer_lines(layer: LayerTrace) -> list[str]:
    if layer.kind == "chart":
        return _chart_lines(layer)
    state = layer.active[-1] if layer.active else "no state"
    body = [
        *section("calls", [line for call in layer.calls for line in _call(call)]),
        *section("tasks", [_task(task) for task in layer.tasks]),
        *section("scripts", [script.text for script in layer.scripts]),
        *section("transitions", [line for a in layer.transitions for line in _attempt(a)]),
        *section("selection", [line for s in layer.selections for line in selection_lines(s)]),
    ]
    for verb in ("paused", "exited", "resumed", "entered"):
        if paths := getattr(layer, verb):
            body.append(f"{verb} {', '.join(paths)}")
    if layer.stack:
        body.append(f"on the stack, oldest first: {', '.join(layer.stack)}")
    if layer.switch:
        body.append(f"now in {layer.switch.target or 'no state'}: {layer.switch.cause}")
    ended = f", and has {layer.ended}" if layer.ended else ""
    return [f"layer {layer.name}: in {state}{ended}", *indented(body)]


def _call(call: Call) -> Iterator[str]:
    yield f"{call.role} {describe(call)}" + (f": {call.result}" if call.result else "")
    for binding in call.bindings:
        if call.kind == "statement":
            yield f"  {binding.text} was {spell(binding.value)}"
            continue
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
