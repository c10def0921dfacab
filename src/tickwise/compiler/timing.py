"""The keys that keep time beside a state's own clock: `for`, `buffer`, `carry` and `cooldown`."""

from contextlib import suppress
from typing import Any

from tickwise.asset.model import Transition
from tickwise.compiler.durations import duration
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.tables import LayerTable, StateRow, TransitionRow
from tickwise.compiler.walk import event_fields

_RESULTS = ("succeeded", "failed", "completed")


def timing_parts(written: Transition, site: Site, scope: Scope) -> dict[str, Any]:
    """The fields of a `TransitionRow` that these keys give."""
    parts: dict[str, Any] = {"carry": written.carry}
    for key, name, value in (
        ("for", "held_for", written.held_for),
        ("buffer", "buffer", written.buffer),
    ):
        if value is not None:
            with suppress(AlreadyReportedError):
                parts[name] = duration(value, site.at(key), scope) or None
    if site.is_damaged:
        return parts
    if written.held_for is not None and written.when is None and written.rules is None:
        message = '"for" says how long a condition must hold, and this transition has none'
        site.key("for").error("bad-transition", message, 'add "when", or use "after" for a timeout')
    if written.buffer is not None and all(name in _RESULTS for name in written.on):
        message = '"buffer" keeps a signal or an event, and this transition waits for none'
        site.key("buffer").error("bad-transition", message, 'add "on", or remove "buffer"')
    if written.carry and written.after is None:
        message = '"carry" passes on the time left over from "after", and this transition has none'
        site.key("carry").error("bad-transition", message, 'add "after", or remove "carry"')
    elif written.carry and written.target in _RESULTS:
        message = f'"{written.target}" is no state, so it has no clock to carry time to'
        site.key("carry").error("bad-transition", message, 'remove "carry"')
    return parts


def check_events(parts: dict[str, Any], site: Site) -> None:
    """Refuse the fields of an event where a transition is tested in ticks that have no event."""
    for key, name, reading in (
        ("for", "held_for", [parts.get("condition")]),
        ("buffer", "buffer", [parts.get("condition"), *parts.get("do", ())]),
    ):
        for field in event_fields(*reading)[:1] if parts.get(name) else ():
            message = f'{field.text} lasts one tick, and "{key}" spans several'
            hint = "copy it to a context field as the event arrives, and read that"
            site.key(key).error("no-event", message, hint)


def is_restricted(state: StateRow) -> bool:
    """Whether it is disabled or has a cooldown, so that it cannot always be entered."""
    return not state.enabled or state.cooldown is not None


def restricted_targets(table: LayerTable, row: TransitionRow) -> list[StateRow]:
    """The restricted states on the path to a transition's target."""
    chain = table.states[row.target].chain if row.has_target else ()
    return [table.states[index] for index in chain if is_restricted(table.states[index])]


def waits_only_for_time(table: LayerTable, row: TransitionRow) -> bool:
    """Whether `after` alone decides when it fires, so that all the time beyond is left over."""
    if row.on or row.on_results or row.condition or row.delay or len(row.windows) > 1:
        return False
    target = table.states[row.target]
    if row.from_any or row.sources[0] in target.chain[:-1]:
        # The source stays active, and its clock runs on.
        return False
    entered = (s for s in table.states if s.index in target.chain or target.index in s.chain)
    return not any(state.require or is_restricted(state) for state in entered)
