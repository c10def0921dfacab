"""The operators and the other graphs with which a graph runs when no game chooses them."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tickwise.catalog import Catalog
from tickwise.catalog.reach import Reach
from tickwise.catalog.specs import Logic, Need
from tickwise.compiler.api import check
from tickwise.compiler.graph import Graph
from tickwise.compiler.terms import Use
from tickwise.compiler.usage import Usage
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


def spawned_graphs(graphs: Sequence[Graph], catalog: Catalog) -> list[Graph]:
    """The further graphs that these spawn by name, and so on.

    Each is an asset beside the first, or else state logic of that name, as a graph of one state.
    """
    unread = sorted(Path(graphs[0].file).parent.glob("*.y*ml"))
    logics = {each.name: each.target for each in catalog.of_kind("state")}
    taken, found = list(graphs), dict[str, Graph]()
    wanted = spawned_names(graphs, catalog)
    while missing := wanted - {each.name for each in taken}:
        if name := min(missing & found.keys(), default=None):
            taken.append(found[name])
            wanted |= _spawned_by(found[name], catalog)
            continue
        alone = min(missing & logics.keys(), default="")
        if not (unread or alone):
            break
        if beside := check(unread.pop(0) if unread else logics.pop(alone), catalog).graph:
            found.setdefault(beside.name, beside)
    return taken[len(graphs) :]


def spawned_names(graphs: Iterable[Graph], catalog: Catalog) -> set[str]:
    """The populations that these, or the operators that fit them, name in a spawn."""
    return {name for graph in graphs for name in _spawned_by(graph, catalog)}


def _spawned_by(graph: Graph, catalog: Catalog) -> set[str]:
    usage = Usage().add_uses(map(Use, fitting_operators(graph, catalog, lambda _: None)))
    for layer in graph.tables.layers:
        usage.add_layer(layer)
    return {name for name, _ in usage.spawns if name}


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
