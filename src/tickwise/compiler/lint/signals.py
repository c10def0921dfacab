"""Warns of signals and events' values that are gone, or out of sight, where they are read."""

from collections import defaultdict
from collections.abc import Sequence

from tickwise.compiler import walk
from tickwise.compiler.inputs import surely_raised, surely_read
from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.tables import ROOT, LayerTable, Route, StateRow, TransitionRow
from tickwise.compiler.terms import Emit
from tickwise.compiler.usage import Usage
from tickwise.compiler.variables import read_fields

# By field: the layers, operators and derived functions that may read it.
_Readers = dict[str, list[str]]


def lint_signals(
    layers: Sequence[CompiledLayer], routes: Sequence[Route], namespace: Namespace
) -> None:
    signals = namespace.signals
    if not signals:
        return
    usages = [Usage().add_layer(layer.table) for layer in layers]
    readers: _Readers = defaultdict(list)
    for layer, usage in zip(layers, usages, strict=True):
        for name in usage.mentioned.union(*(row.on for row in layer.table.transitions)):
            readers[name].append(f"layer {layer.table.name}")
    for logic in namespace.library.catalog:
        for name in read_fields(logic) if logic.kind in ("operator", "derived") else ():
            readers[name].append(f"{logic.kind} {logic.name}")
    payloads = _payloads(routes, signals)
    unrouted = signals - {route.event.name for route in routes}
    for layer, usage in zip(layers, usages, strict=True):
        if layer.is_whole:
            if usage.raised or any(event.name in unrouted for event in usage.emitted):
                _warn_of_private_signals(layer, readers, unrouted)
            _warn_of_lowered_signals(layer, (signals & usage.mentioned) - usage.raised)
            if layer.table.kind != "chart":
                _warn_of_lost_payloads(layer, payloads, readers)


def _other_reader(readers: _Readers, name: str, table: LayerTable) -> str | None:
    return next((each for each in readers[name] if each != f"layer {table.name}"), None)


def _payloads(routes: Sequence[Route], signals: set[str]) -> dict[str, dict[str, str]]:
    """By signal: each intent that is fed by an event which raises it, and that event."""
    fed: dict[str, dict[str, str]] = defaultdict(dict)
    payloads: dict[str, dict[str, str]] = defaultdict(dict)
    for route in (each for each in routes if each.target not in signals):
        fed[route.event.name][route.target] = route.event.name
    for route in (each for each in routes if each.target in signals):
        payloads[route.target] |= fed[route.event.name]
    return payloads


def _warn_of_private_signals(layer: CompiledLayer, readers: _Readers, unrouted: set[str]) -> None:
    """An event that is named like one of the `unrouted` signals does not raise it."""
    table, nodes = layer.table, layer.outline.nodes
    own = surely_read(walk.parts_of_layer(table)).union(*(row.on for row in table.transitions))
    places = [
        *zip(([use] for use in table.evaluators), layer.evaluator_sites, strict=True),
        (table.on_update, layer.outline.tree.site),
        *((walk.actions_of(state), nodes[state.index].site) for state in table.states),
        *zip((row.do for row in table.transitions), layer.transition_sites, strict=True),
    ]
    for parts, site in places:
        emitted = {part.event.name for part in parts if isinstance(part, Emit)} & unrouted
        for name in sorted((surely_raised(walk.descend(*parts)) | emitted) - own):
            if reader := _other_reader(readers, name, table):
                own.add(name)
                message = f'only layer {table.name} sees "{name}" when it raises it, not {reader}'
                route = f'list {{event: {name}, signal: {name}}} under "events"'
                hint = f"emit({name}) instead, and {route}; or write a context field"
                if name in emitted:
                    message, hint = f"emit({name}) does not raise the signal for {reader}", route
                site.warn("private-signal", message, hint)


def _warn_of_lowered_signals(layer: CompiledLayer, signals: set[str]) -> None:
    """`signals` are those that the layer never raises, so they are down once it has chosen."""
    if not signals:
        return
    table = layer.table
    hint = 'write a transition for each case, and let its "do" set a context field'
    for row, site in zip(table.transitions, layer.transition_sites, strict=True):
        late = surely_read(walk.descend(*row.do)) & signals
        for state in _entered(table, row) if row.on else ():
            late |= _read_on_entry(state) & signals & {*row.on}
        for name in sorted(late)[:1]:
            message = f'"{name}" is read after {row.label} has been chosen, when it is down again'
            site.warn("input-gone", message, hint)
    for state, node in zip(table.states, layer.outline.nodes, strict=True):
        for role, verb in (("exit", "exits"), ("pause", "pauses"), ("resume", "resumes")):
            written = getattr(state, f"on_{role}")
            late = surely_read(state.uses, role) | surely_read(walk.descend(*written))
            for name in sorted(late & signals)[:1]:
                message = f'"{name}" is read as {state.path} {verb}, when every signal is down'
                node.site.warn("input-gone", message, hint)


def _warn_of_lost_payloads(
    layer: CompiledLayer, payloads: dict[str, dict[str, str]], readers: _Readers
) -> None:
    table = layer.table
    for row, site in zip(table.transitions, layer.transition_sites, strict=True):
        events = {k: v for signal in row.on for k, v in payloads[signal].items()}
        if not events or not row.enabled:
            continue
        entered = _entered(table, row)
        on_entry = set().union(*map(_read_on_entry, entered))
        hint = 'copy it to a context field in the "do" of this transition'
        if row.delay:
            late = on_entry | surely_read(walk.descend(*row.do))
            hint = 'replace "delay" by a state with a "duration", and copy the value in "do"'
        elif not table.same_tick and on_entry & events.keys():
            late, hint = on_entry, f'{hint}, or give the layer "switch: same_tick"'
        else:
            # An update may mean the events to come, unless nothing else has had this one.
            actions = (part for state in entered for part in (*state.uses, *state.on_update))
            late = surely_read(walk.descend(*actions), "update") - on_entry
            late &= events.keys()
            late = {name for name in late if not _other_reader(readers, name, table)}
            if late:
                late -= _read_in_time(table, row)
        for name in sorted(late & events.keys())[:1]:
            message = (
                f'"{name}" has the value from {events[name]} only in the tick that it arrives, '
                f"and after {row.label} it is read in a later one"
            )
            site.warn("input-gone", message, hint)


def _entered(table: LayerTable, row: TransitionRow) -> list[StateRow]:
    """The states that it is sure to enter, and in a tree those that they try first."""
    if not row.has_target or not row.sources:
        return []
    target = table.states[row.target]
    kept = () if row.sources[0] == ROOT else table.states[row.sources[0]].chain
    entered = [*(table.states[at] for at in target.chain[:-1] if at not in kept), target]
    while (last := entered[-1]).initial is not None and last.select != "self":
        entered.append(table.states[last.initial])
    return entered


def _read_on_entry(state: StateRow) -> set[str]:
    uses = [use for use in state.uses if use.logic.callback("enter")]
    # A binding is given to every callback, and only one that is alone is sure to need it.
    bound = [use for use in uses if len(use.logic.callbacks) == 1]
    return surely_read((*uses, *walk.descend(*bound, *state.on_enter)), "enter")


def _read_in_time(table: LayerTable, row: TransitionRow) -> set[str]:
    """All that the layer may read in the tick in which the transition fires."""
    usage = Usage().add_uses(table.evaluators).add_terms(table.on_update).add_transition(row)
    for index in {at for each in row.sources if each != ROOT for at in table.states[each].chain}:
        usage.add_state(table.states[index])
    return usage.mentioned
