"""Warnings: what is valid but unlikely to be meant. They never change the tables."""

from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.lint import (
    charts,
    flow,
    implied,
    reachability,
    sharing,
    stack,
    tasks,
    timeouts,
)
from tickwise.compiler.lint.sharing import warn_of_unused_signals
from tickwise.compiler.lint.signals import lint_signals
from tickwise.compiler.namespace import Namespace

__all__ = ["lint_layer", "lint_signals", "warn_of_unused_signals"]


def lint_layer(layer: CompiledLayer, namespace: Namespace) -> None:
    """A layer with errors is left alone: whatever is missing from it would raise false alarms."""
    if not layer.is_whole:
        return
    if layer.table.kind == "chart":
        charts.lint_chart(layer)
        sharing.warn_of_overlaps(layer)
        sharing.warn_of_evaluator_order(layer)
        return
    selectable = reachability.always_selectable(layer.table)
    outcomes = tasks.Outcomes(layer.table, namespace.library, selectable)
    dead = flow.warn_of_dead_transitions(layer, outcomes, selectable)
    reachability.warn_of_unreachable_states(layer, dead, selectable)
    stack.warn_of_unpaired(layer)
    timeouts.warn_of_reset_timeouts(layer, dead)
    sharing.warn_of_overlaps(layer)
    sharing.warn_of_evaluator_order(layer)
    if layer.table.kind == "tree":
        flow.warn_of_reselection(layer, dead, selectable, namespace.signals)
        reachability.warn_of_idle_scores(layer)
        implied.warn_of_idle_keys(layer, outcomes)
        tasks.warn_of_sibling_tasks(layer, outcomes)
        tasks.warn_of_restarts(layer, outcomes)
        tasks.warn_of_stuck_sequences(layer, outcomes)
