"""Warns of sequences that stall, and of `repeat`, `retry` and `reselect` that do nothing."""

from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.lint.tasks import Outcomes
from tickwise.compiler.lookup import span_of
from tickwise.compiler.precedence import leaving
from tickwise.compiler.tables import FOR_EVER, LayerTable, StateRow

_ENDS_IT = 'give it a task that does, or a "duration"'


def warn_of_idle_keys(layer: CompiledLayer, outcomes: Outcomes) -> None:
    table, nodes = layer.table, layer.outline.nodes
    for row in (row for row in table.transitions if row.implied in ("sequence", "repeat", "retry")):
        state, site = table.states[row.sources[0]], nodes[row.sources[0]].site
        is_step = row.implied == "sequence"
        results = outcomes.at_or_below(state.index) if is_step else outcomes.of_a_run(state.index)
        if row.on_results[0] in results:
            continue
        if row.implied == "retry":
            message = f"{state.path} never fails, so it is never retried"
            site.key("retry").warn("never-fires", message, 'for more runs, use "repeat"')
        elif row.implied == "repeat":
            message = f"{state.path} never succeeds, so it is never repeated"
            site.key("repeat").warn("never-fires", message, _why_not(state))
        elif not _is_left_for_a_sibling(table, state):
            following = table.states[row.target].name
            message = f"{state.path} never succeeds, so its sequence never comes to {following}"
            hint = 'give "repeat" a number' if state.repeat == FOR_EVER else _why_not(state)
            site.warn("never-fires", message, hint)
    for state, node in zip(table.states, nodes, strict=True):
        if state.reselect is not None and not state.children:
            message = f"{state.path} has no children to choose among"
            node.site.key("reselect").warn("never-fires", message, "move it to the parent")


def _why_not(state: StateRow) -> str:
    is_a_test = state.require and not (state.uses or state.children)
    return 'move its "require" to the step that needs it' if is_a_test else _ENDS_IT


def _is_left_for_a_sibling(table: LayerTable, state: StateRow) -> bool:
    rows = (row for at in span_of(table, state.index) for row in leaving(table, table.states[at]))
    targets = (table.states[row.target].chain for row in rows if row.has_target and not row.implied)
    return any(state.parent in chain[:-1] and state.index not in chain for chain in targets)
