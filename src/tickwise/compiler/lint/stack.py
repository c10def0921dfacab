"""Warns of pops, pushes and hooks that lack their other half."""

from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.pausing import Pausing
from tickwise.compiler.precedence import leaving
from tickwise.compiler.tables import LayerTable, TransitionRow


def warn_of_unpaired(layer: CompiledLayer) -> None:
    table, sites = layer.table, layer.transition_sites
    # Whatever mounts a subtree may have the other half.
    if layer.outline.tree.is_subtree:
        return
    pausing = Pausing(table)
    for state, node in zip(table.states, layer.outline.nodes, strict=True):
        for key in ("on_pause", "on_resume"):
            is_own = not node.mount.tree.is_subtree
            if getattr(state, key) and is_own and state.index not in pausing.pausable:
                message = f'no push pauses {state.path}, so its "{key}" never runs'
                hint = 'add "push: true" to a transition that leaves it'
                node.site.key(key).warn("never-paused", message, hint)
    rows = [row for row in table.transitions if row.enabled and row.sources]
    pops = [row for row in rows if row.stack == "pop"]
    if pops:
        leaves = pausing.leaves_after([row for row in rows if row.stack == "push"])
        served = {sites[row.index].transition for leaf in leaves for row in leaving(table, leaf)}
        for row in (row for row in pops if sites[row.index].transition not in served):
            message = f"{row.label} can never fire: no push leads to its source"
            hint = 'add "push: true" to the transition that interrupts, or give this one a "to"'
            sites[row.index].key("pop").warn("pop-without-push", message, hint)
    for row in rows:
        if row.stack == "push" and not _can_end(row, table, pausing):
            message = f"nothing can pop or clear what {row.label} pauses"
            hint = f"add {{from: {table.states[row.target].name}, pop: true, ...}}"
            sites[row.index].key("push").warn(
                "push-without-pop", message, f'{hint}, or remove "push"'
            )


def _can_end(push: TransitionRow, table: LayerTable, pausing: Pausing) -> bool:
    """Whether a pop, a clear or the end of a tree can follow it."""
    following = (row for leaf in pausing.leaves_after([push]) for row in leaving(table, leaf))
    return any(row.stack in ("pop", "clear") or row.ends for row in following)
