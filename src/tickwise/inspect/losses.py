"""Finds the input that a tick was given and made no use of."""

from collections.abc import Iterable, Iterator, Sequence

from tickwise.compiler import walk
from tickwise.compiler.charts.triggers import ANY_EVENT
from tickwise.compiler.inputs import possibly_read, surely_raised
from tickwise.compiler.tables import EVENT_PREFIX, LayerTable, Role, Tables, TransitionRow
from tickwise.compiler.terms import RaiseSignal, Use
from tickwise.data.errors import suggestion
from tickwise.inspect.past import Past
from tickwise.inspect.records import Attempt, Check, Feed, LayerTrace, Loss
from tickwise.inspect.traces import Trace
from tickwise.inspect.wording import listed, spell
from tickwise.layout.messages import TO_EVERYONE
from tickwise.storage.history import TickRecord
from tickwise.storage.inputs import Ignored, applied_in

_MOST_NAMED = 4
# A transition with one of these outcomes says nothing about its signals.
_UNTESTED = ("disabled", "target active", "not completed", "not reached", "nothing paused")


def losses(trace: Trace, tables: Tables, operators: Iterable[Use]) -> Iterator[Loss]:
    """`operators` are those of the population, which see the same input as the layers."""
    variables = {variable.name: variable for variable in tables.variables}
    layers = list(zip(tables.layers, trace.layers, strict=True))
    by_layer = [_used(table, seen) for table, seen in layers]
    used = possibly_read((*operators, *tables.derived)).union(*by_layer)
    for name in trace.signals:
        if name in variables and name not in used:
            yield _untaken(name, f"{name} was up", [name], tables.layers)
    targets: dict[str, list[str]] = {}
    feeds: dict[str, list[Feed]] = {}
    for feed in trace.received:
        targets.setdefault(feed.event, []).append(feed.target)
        feeds.setdefault(feed.target, []).append(feed)
    for event, fed in targets.items():
        if used.isdisjoint(fed):
            intents = [name for name in dict.fromkeys(fed) if variables[name].role is Role.INTENT]
            yield _untaken(event, f"{event} arrived", fed, tables.layers, intents)
    for name, (*earlier, last) in feeds.items():
        intent = variables[name]
        if earlier and intent.role is Role.INTENT and intent.reduce == "last":
            lost = _some(f"{spell(feed.value)} from {feed.event}" for feed in earlier)
            reason = f"{name} kept only the last value, {spell(last.value)} from {last.event}"
            yield Loss("overwritten", name, f"{reason}, and lost {lost}")
    yield from _untaken_by_charts(trace, [*targets])
    for (table, seen), used_here in zip(layers, by_layer, strict=True):
        active = (state for state in table.states if state.path in seen.active)
        updates = (*table.on_update, *(s for state in active for s in state.on_update))
        for name in sorted({s.name for s in updates if isinstance(s, RaiseSignal)} - used_here):
            opening = f"{name} was raised in layer {table.name}, which alone sees it"
            yield _untaken(name, opening, [name], [table])


def _untaken_by_charts(trace: Trace, routed: Sequence[str]) -> Iterator[Loss]:
    """Events from outside that no chart had an active state for, and that had no other use."""
    taken: dict[str, bool] = dict.fromkeys(routed, True)
    for step in (step for seen in trace.layers for step in seen.steps if step.origin == "event"):
        name = str(step.trigger)
        taken[name] = taken.get(name, False) or bool(step.transitions or step.deferred_by)
    for name in (name for name, is_taken in taken.items() if not is_taken):
        yield Loss("untaken", name, f"{name} arrived, but nothing took it")


def ignored_in(record: TickRecord, actor: int) -> Iterator[Ignored]:
    """The events that were sent to an actor for this tick, and that no chart knew."""
    for given in (each for each in applied_in(record.inputs) if isinstance(each, Ignored)):
        if given.actor in (actor, TO_EVERYONE) and (given.among is None or actor in given.among):
            yield given


def unknown_events(past: Past, tick: int) -> Iterator[Loss]:
    known = [it.name for it in past.layout.messages.received if not it.name.endswith(ANY_EVENT)]
    for name in dict.fromkeys(each.name for each in ignored_in(past.record(tick), past.actor)):
        reason = f'"{name}" was sent, but {past.layout.tables.name} has no such event'
        hint = suggestion(name, known)
        yield Loss("unknown", name, f"{reason}: {hint}" if hint else reason)


def bearing_on(
    rows: Sequence[TransitionRow], tables: Tables, lost: Iterable[Loss]
) -> tuple[Loss, ...]:
    """The losses of what one of these transitions tests, or of what may be a misspelling."""
    names = set().union(*map(_tested, rows))
    names |= {pattern for row in rows for pattern in row.events}
    names |= {route.event.name for route in tables.routes if route.target in names}
    return tuple(loss for loss in lost if loss.name in names or loss.kind == "unknown")


def out_of_sight(tables: Tables, table: LayerTable, attempts: Sequence[Attempt]) -> Iterator[str]:
    """Says which of the signals that were down for `attempts` another layer raises for itself."""
    checks = (check for attempt in attempts for check in attempt.checks)
    signals = {variable.name for variable in tables.variables if variable.role is Role.SIGNAL}
    down = signals.intersection(_false_names(checks))
    for other in tables.layers if down else ():
        if other is not table:
            for name in sorted(down & surely_raised(walk.parts_of_layer(other))):
                yield f"when layer {other.name} raises {name}, layer {table.name} does not see it"


def _false_names(checks: Iterable[Check]) -> Iterator[str]:
    for check in checks:
        if check.verdict == "false":
            yield check.text
            yield from _false_names(check.parts)


def _used(table: LayerTable, seen: LayerTrace) -> set[str]:
    """The fields that a layer tested, or gave to something that may have read them."""
    # A buffer keeps its signal for later.
    names = {name for row in table.transitions if row.enabled and row.buffer for name in row.on}
    names.update(str(step.trigger) for step in seen.steps if step.deferred_by)
    names.update(
        EVENT_PREFIX + str(s.trigger) for s in seen.steps if s.transitions or s.deferred_by
    )
    parts: list[walk.Part] = [*table.evaluators, *table.on_update, *walk.bound_durations(table)]
    for attempt in (each for each in seen.transitions if each.outcome not in _UNTESTED):
        row = table.transitions[attempt.index]
        names |= _tested(row)
        parts += row.do if attempt.outcome == "fired" else ()
    running = {*seen.active, *seen.entered, *seen.exited, *seen.resumed}
    tried = {each.state for selection in seen.selections for each in selection.candidates}
    for state in table.states:
        if state.path in running:
            parts += state.uses
            parts += state.on_enter if state.path in seen.entered else ()
            parts += state.on_update if state.path in seen.active else ()
            parts += state.on_exit if state.path in seen.exited else ()
            parts += state.on_pause if state.path in seen.paused else ()
            parts += state.on_resume if state.path in seen.resumed else ()
        if state.path in tried:
            parts += (state.require, state.score)
    return names | possibly_read(walk.descend(*parts))


def _untaken(
    name: str,
    opening: str,
    fields: Sequence[str],
    tables: Iterable[LayerTable],
    intents: Sequence[str] = (),
) -> Loss:
    rows = (row for table in tables for row in table.transitions if row.enabled)
    labels = dict.fromkeys(row.label for row in rows if not _tested(row).isdisjoint(fields))
    details = [f"it counts only for {_some(labels)}"] if labels else []
    details += [f"nothing read {listed(intents, 'or')}"] if intents else []
    reason = f"{opening}, but nothing took it"
    return Loss("untaken", name, f"{reason}: {'; '.join(details)}" if details else reason)


def _tested(row: TransitionRow) -> set[str]:
    return possibly_read(walk.descend(row.condition)).union(row.on)


def _some(words: Iterable[str]) -> str:
    named = list(words)
    rest = len(named) - _MOST_NAMED
    return listed([*named[:_MOST_NAMED], *[f"{rest} more"] * (rest > 0)])
