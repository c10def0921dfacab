"""What `tickwise check --engine native` adds: all that only compiling with Numba can tell."""

import warnings
from collections.abc import Iterable, Iterator

import tickwise as tw
from tickwise.catalog.specs import Logic
from tickwise.data.diagnostics import Diagnostic, EngineWarning

_IDLE = "tickwise: 1\nlayers: {main: {states: {Idle: }}}"


def native_diagnostics(graph: tw.Graph, operators: Iterable[Logic]) -> Iterator[Diagnostic]:
    """Each operator is compiled alone, since only the game knows which of them go together."""
    if graph.tables.layers:
        yield from _of_adding(graph)
    for operator in operators:
        if operator.is_fused and not any(field.required for field in operator.config):
            yield from _of_adding(tw.loads(_IDLE), operator)


def _of_adding(graph: tw.Graph, *operators: Logic) -> list[Diagnostic]:
    with warnings.catch_warnings(record=True, action="always") as heard:
        try:
            tw.World(engine="native", history=0).add(graph, operators, allow_unconsumed=True)
        except tw.CompileError as error:
            return list(error.diagnostics)
    said = (each.message for each in heard or ())
    return [warning.diagnostic for warning in said if isinstance(warning, EngineWarning)]
