"""Joins a graph to its operators, checking all that can be checked before anything runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from tickwise.backends.worker import Limits
from tickwise.catalog import logic_spec, purity_diagnostics
from tickwise.catalog.specs import BlockSpec, Logic, Need
from tickwise.compiler.graph import Graph
from tickwise.compiler.terms import Use
from tickwise.compiler.variables import merge_operators
from tickwise.data.diagnostics import CompileError, Diagnostic, Location
from tickwise.layout.row import Layout
from tickwise.layout.spawns import spawn_forms


@dataclass(frozen=True)
class Wiring:
    """`instances` holds, by place in `operators`, the objects of those that are not fused."""

    graph: Graph
    operators: tuple[object, ...]
    limits: Limits
    allow_unconsumed: bool
    layout: Layout
    instances: Mapping[int, object]

    @property
    def blocks(self) -> list[BlockSpec]:
        """The blocks that populations share, which a world knows by name."""
        layout = self.layout
        return [*layout.messages.events, *layout.shared, *layout.leases]


def wire(
    graph: Graph, operators: Iterable[object], limits: Limits, allow_unconsumed: bool
) -> Wiring:
    """Raises CompileError with everything that does not fit."""
    if not isinstance(graph, Graph):
        raise TypeError(f"expected a graph from tw.load or tw.loads, not {graph!r}")
    if isinstance(operators, str) or not isinstance(operators, Iterable):
        raise TypeError(f"operators must be a list, such as [motor], not {operators!r}")
    listed = tuple(operators)
    logics = [each if isinstance(each, Logic) else logic_spec(each) for each in listed]
    problems = [problem for logic in logics for problem in _problems_of(logic)]
    if not problems and not allow_unconsumed:
        problems += _unconsumed(graph, logics)
    if not graph.tables.layers:
        message = f"{graph.name} has no layers, so it has nothing to run"
        hint = "add a graph that links to its subtrees"
        problems.append(Diagnostic("error", "no-layers", message, Location(graph.file), hint))
    if problems:
        raise CompileError(problems)
    tables = replace(graph.tables, variables=merge_operators(graph.tables.variables, logics))
    uses = tuple(Use(logic, tuple((f.name, f.default) for f in logic.config)) for logic in logics)
    instances = {
        number: _instance(use.logic.target)
        for number, use in enumerate(uses)
        if not use.logic.is_fused and any(c.is_method for c in use.logic.callbacks)
    }
    return Wiring(graph, listed, limits, allow_unconsumed, Layout(tables, uses), instances)


def linked(wirings: Mapping[str, Wiring]) -> dict[str, Wiring]:
    """A world's wirings, laid out again where what they can spawn has changed."""
    spawnable = {name: wiring.layout.variables for name, wiring in wirings.items()}
    result = dict(wirings)
    for name, wiring in wirings.items():
        layout = wiring.layout
        if spawn_forms(layout.usage.spawns, spawnable) != layout.messages.spawns:
            result[name] = replace(
                wiring, layout=Layout(layout.tables, layout.operators, spawnable)
            )
    return result


def check_shared_names(wiring: Wiring, others: Iterable[Wiring]) -> None:
    """Events, shared data and leases meet by name, so one name must mean one shape in a world."""
    known = {(block.kind, block.name): block for other in others for block in other.blocks}
    for block in wiring.blocks:
        other = known.get((block.kind, block.name), block)
        is_same_event = block.kind is Need.EVENT and replace(other, cls=block.cls) == block
        if other != block and not is_same_event:
            message = f"this world already has a different {block.kind} called {block.name}"
            hint = "let both graphs use one class, or rename one"
            where = Location(*block.origin) if block.cls else Location(wiring.graph.file)
            raise CompileError([Diagnostic("error", "manifest-conflict", message, where, hint)])


def _problems_of(logic: Logic) -> list[Diagnostic]:
    where = Location(logic.file, logic.line)
    if logic.kind != "operator":
        message = f"{logic.name} is marked @tw.{logic.kind}, so it cannot be listed as an operator"
        return [Diagnostic("error", "not-operator", message, where, "mark it @tw.operator")]
    problems = [each for each in purity_diagnostics(logic) if each.severity == "error"]
    for field in logic.config:
        if field.required:
            message = f'operator {logic.name} has no value for "{field.name}"'
            hint = "give it a default, or list an instance of the operator's class"
            problems.append(Diagnostic("error", "bad-config", message, where, hint))
    return problems


def _unconsumed(graph: Graph, logics: list[Logic]) -> list[Diagnostic]:
    consumed = {wanted.block for logic in logics for wanted in logic.takes(Need.OPERATION)}
    return [
        Diagnostic(
            "error",
            "unconsumed-operation",
            f"{graph.name} writes the operation {operation.name}, and no operator reads it",
            Location(*operation.origin) if operation.cls else Location(graph.file),
            "list one in world.add(graph, operators=[...]), or pass allow_unconsumed=True",
        )
        for operation in graph.tables.operations
        if operation not in consumed
    ]


def _instance(operator: object) -> object:
    """An operator that is outside the step may keep what it likes in `self`."""
    return operator() if isinstance(operator, type) else operator
