"""Warns of a timeout on `Group.*`, which times each leaf, if the leaves keep taking turns."""

from graphlib import CycleError, TopologicalSorter

from tickwise.asset.names import GROUP_SUFFIX
from tickwise.compiler.bounds import PROGRESS, Demands, Range
from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.tables import LayerTable, StateRow, TransitionRow
from tickwise.compiler.terms import Clock
from tickwise.data.time import FLICKS_PER_SECOND, to_seconds


def warn_of_reset_timeouts(layer: CompiledLayer, dead: set[int]) -> None:
    table = layer.table
    by_id: dict[str, list[TransitionRow]] = {}
    for row in table.transitions:
        written = row.label.partition(" -> ")[0]
        is_group = written.endswith(GROUP_SUFFIX) and ", " not in written
        if is_group and row.enabled and not row.on and not row.on_results:
            by_id.setdefault(row.id, []).append(row)
    for rows in by_id.values():
        row, leaves = rows[0], {source for each in rows for source in each.sources}
        after = next((w.start for w in row.windows if w.end is None), 0)
        is_bound = not isinstance(after, int | float)
        timeout = float("inf") if is_bound else _seconds_needed(row)
        if timeout > 0 and (cycle := _cycle(table, leaves, timeout, dead)):
            group = row.label.partition(GROUP_SUFFIX)[0]
            turns = " -> ".join(table.states[index].name for index in cycle)
            message = (
                f"{row.label} times each state of {group} apart, and {turns} keeps resetting it"
            )
            limit = getattr(after, "text", None) or f"{to_seconds(round(timeout)):g}"
            name = group if group.replace(".", "_").isidentifier() else f"'{group}'"
            hint = f'to time the whole group, write "when: seconds({name}) >= {limit}"'
            layer.transition_sites[row.index].warn("timeout-resets", message, hint)


def _seconds_needed(row: TransitionRow, leaf: StateRow | None = None) -> float:
    """The flicks that its source must have been active, as far as constants tell."""
    ranges = Demands(row).ranges
    duration = leaf.duration if leaf and isinstance(leaf.duration, int) else 0
    needs = [
        max(ranges.get(Clock("seconds"), Range()).low, 0) * FLICKS_PER_SECOND,
        max(ranges.get(PROGRESS, Range()).low, 0) * duration,
        duration if row.on_results and leaf and not leaf.tasks else 0,
    ]
    for window in row.windows:
        if isinstance(window.start, int | float):
            needs.append(window.start * (1 if window.clock == "seconds" else duration))
    return max(needs)


def _cycle(table: LayerTable, leaves: set[int], timeout: float, dead: set[int]) -> list[int]:
    """Leaves that can follow each other round for ever, each leaving before the timeout."""
    turns: TopologicalSorter[int] = TopologicalSorter()
    for leaf in (table.states[index] for index in sorted(leaves)):
        for row in (table.transitions[at] for at in leaf.transitions if at not in dead):
            is_inside = row.has_target and row.stack != "push" and row.target in leaves
            if is_inside and _seconds_needed(row, leaf) < timeout:
                turns.add(row.target, leaf.index)
    try:
        turns.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
