"""The operators with which a graph runs when no game chooses them."""

from collections.abc import Callable

from tickwise.catalog import Catalog
from tickwise.catalog.reach import Reach
from tickwise.catalog.specs import Logic, Need
from tickwise.compiler.graph import Graph
from tickwise.compiler.variables import merge_operators
from tickwise.data.diagnostics import CompileError
from tickwise.data.introspection import signature_of


def fitting_operators(
    graph: Graph, catalog: Catalog, note: Callable[[str], object]
) -> tuple[Logic, ...]:
    """The catalog's operators that can run with `graph` and no game, in the order written.

    Tells `note` why one that reads the graph's operations is left out.
    """
    chosen: list[Logic] = []
    for operator in sorted(catalog.of_kind("operator"), key=lambda each: each.origin):
        operations = [wanted.block for wanted in operator.takes(Need.OPERATION)]
        if operations and not any(block in graph.tables.operations for block in operations):
            continue
        if reason := _misfit(operator, graph, chosen):
            note(f"operator {operator.name} is left out: {reason}")
        else:
            chosen.append(operator)
    return tuple(chosen)


def _misfit(operator: Logic, graph: Graph, chosen: list[Logic]) -> str:
    if required := [field.name for field in operator.config if field.required]:
        return f'"{required[0]}" has no default'
    if isinstance(operator.target, type) and _needs_arguments(operator.target):
        return "its __init__ takes arguments"
    if not operator.is_fused and "owner" in Reach.of(operator).names:
        return "it uses actor.owner, which only a game can give"
    try:
        merge_operators(graph.tables.variables, [*chosen, operator])
    except CompileError as error:
        return error.diagnostics[0].message
    return ""


def _needs_arguments(cls: type) -> bool:
    try:
        signature_of(cls).bind()
    except TypeError:
        return True
    return False
