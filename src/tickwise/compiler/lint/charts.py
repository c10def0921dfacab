"""Warns of a chart's transitions that can never fire, and of states that nothing enters."""

from collections.abc import Iterator

from tickwise.compiler.charts.structure import Entry, Structure, is_timer
from tickwise.compiler.charts.triggers import DONE, SIGNAL, Triggers
from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.tables import COMPLETED, ROOT, LayerTable, TransitionRow
from tickwise.compiler.timing import is_restricted


def lint_chart(layer: CompiledLayer) -> None:
    table, structure = layer.table, Structure(layer.table)
    dead = dict(_shadowed(table, structure))
    for row in (each for each in table.transitions if each.enabled):
        if problem := _never_completes(row, structure):
            dead[row.index] = problem
    living = {row.id for row in table.transitions if row.index not in dead}
    for index, (reason, hint) in dead.items():
        if (row := table.transitions[index]).id not in living:
            message = f"{row.label} can never fire: {reason}"
            layer.transition_sites[index].warn("never-fires", message, hint)
    reached = _reachable(structure)
    for state in (each for each in table.states if each.index not in reached):
        if state.enabled and state.parent in reached:
            message, hint = f"nothing leads to {state.path}", "aim a transition at it, or remove it"
            layer.outline.nodes[state.index].site.warn("unreachable-state", message, hint)


def _shadowed(table: LayerTable, structure: Structure) -> Iterator[tuple[int, tuple[str, str]]]:
    """Those whose every trigger an earlier transition of the same source is sure to take."""
    triggers = Triggers(table)
    for state in table.states:
        sure: list[tuple[TransitionRow, list[range]]] = []
        for row in (table.transitions[index] for index in state.transitions):
            spans = triggers.matching((*row.events, *(SIGNAL + name for name in row.on)))
            for first, taken in sure if not is_timer(row) else ():
                covered = (any(s.start in t and s.stop <= t.stop for t in taken) for s in spans)
                if bool(spans) == bool(taken) and all(covered):
                    hint = 'put it first, or give the other a "when"'
                    yield row.index, (f"{first.label} always comes before it", hint)
                    break
            if row.condition is None and not row.windows and not _may_be_refused(row, structure):
                sure.append((row, spans))


def _may_be_refused(row: TransitionRow, structure: Structure) -> bool:
    return any(is_restricted(structure.table.states[at]) for at in structure.sure_to_enter(row))


def _never_completes(row: TransitionRow, structure: Structure) -> tuple[str, str] | None:
    states = structure.table.states
    if COMPLETED in row.windows:
        source = states[row.sources[0]]
        if not source.duration and not source.progress_setters:
            return (
                f"{source.path} never completes",
                'give it a final state, a "duration" or a script',
            )
    if len(row.events) == 1 and not row.on and row.events[0].startswith(DONE):
        (state,) = (each for each in states if DONE + each.id == row.events[0])
        if not structure.can_complete(state):
            where = "each of its regions" if state.parallel else "it"
            return f"{state.path} never completes", f'give {where} a child with "final: true"'
    return None


def _reachable(structure: Structure) -> set[int]:
    table, reached = structure.table, {ROOT}
    pending: list[Iterator[Entry]] = [structure.entries(ROOT)]
    leaving = table.root_transitions
    while pending:
        for entry in pending.pop():
            state = table.states[entry.state]
            if state.index not in reached:
                reached.add(state.index)
                leaving += state.transitions
                pending += [structure.default_entries(state)] if state.history else []
                if state.history == "shallow":
                    # It enters a child by default, though that was first entered another way.
                    children = structure.children(state.parent)
                    pending += (structure.entries(child.index) for child in children)
        rows = (table.transitions[index] for index in leaving)
        pending += (structure.entries(structure.domain(r), r.targets) for r in rows if r.targets)
        leaving = ()
    return reached
