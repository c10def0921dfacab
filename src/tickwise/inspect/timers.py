"""Cooldowns, buffered signals and held conditions, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from tickwise.compiler.terms import Duration
from tickwise.data.time import format_duration, to_seconds
from tickwise.inspect.records import Check
from tickwise.inspect.rerun import Report
from tickwise.inspect.row_view import RowView
from tickwise.inspect.wording import signal_name, spell
from tickwise.layout.layer import LayerLayout


class Timer(NamedTuple):
    """One that is running. `subject` is the id of its state or transition, if it has one."""

    kind: str
    name: str
    subject: str | None
    seconds: float


def running_timers(layer: LayerLayout, row: RowView) -> Iterator[Timer]:
    """A cooldown has the time that is left, and the others the time that has passed."""
    table, timers = layer.table, layer.timers
    for index, cell in timers.cooldowns.items():
        state = table.states[index]
        if (left := row.number(cell)) > 0 and index not in (*row.chain(layer), *row.paused(layer)):
            yield Timer("cooldown", state.path, state.id, to_seconds(left))
    for name, cell in timers.buffers.items():
        if age := row.number(cell):
            yield Timer("buffer", signal_name(name), None, to_seconds(age - 1))
    labels = {each.id: each.label for each in table.transitions}
    for identity, cell in timers.holds.items():
        if held := row.number(cell):
            yield Timer("for", labels[identity], identity, to_seconds(held - 1))


def duration_text(duration: Duration) -> str:
    return format_duration(duration) if isinstance(duration, int) else f"${duration.text}"


def cooling(path: str, seconds: float) -> str:
    return f"{path} is cooling down for {spell(seconds, digits=3)} s more"


def entry_check(report: Report) -> Check:
    """Of a state that was refused because it is disabled or has a cooldown."""
    path, (left, is_active, is_paused) = report.site.name, report.details
    text = f"{path} can be entered"
    if is_active or is_paused:
        state = "active" if is_active else "paused"
        reason = f"{path} is still {state}, and must cool down after it exits"
        return Check("entry", text, "false", reason)
    if left <= 0:
        return Check("entry", text, "false", f"{path} is disabled")
    seconds = to_seconds(left)
    return Check("entry", text, "false", cooling(path, seconds), (("cooldown", seconds),))


def held_check(length: Duration, report: Report | None) -> Check:
    text = f"for {duration_text(length)}"
    if report is None or not report.details[0]:
        return Check("held", text, "not reached")
    held, needed = to_seconds(report.details[0] - 1), to_seconds(report.details[1])
    values = (("held", held),)
    if report.value:
        return Check("held", text, "true", f"that had held for {spell(needed)}s", values)
    reason = f"that had held for only {spell(held, [needed], digits=3)}s of {spell(needed)}s"
    return Check("held", text, "false", reason, values)


def buffered_check(report: Report, up: str, down: str) -> Check:
    """Of a signal with a buffer. `up` and `down` say that it is so in this tick."""
    is_up, age, length = report.details
    name, within = signal_name(report.site.name), format_duration(length)
    if is_up:
        return Check("signal", name, "true", up)
    if not age:
        return Check("signal", name, "false", f"{down}, and its buffer of {within} was empty")
    seconds = to_seconds(age - 1)
    ago = f"{up} {spell(seconds, [to_seconds(length)], digits=3)}s earlier"
    reason = f"{ago}, {'within' if report.value else 'which is beyond'} its buffer of {within}"
    return Check("signal", name, "true" if report.value else "false", reason, (("age", seconds),))
