"""The terms that ask which states are active, and for how long."""

from itertools import groupby
from operator import itemgetter

from tickwise.codegen import ir
from tickwise.codegen.ir import Expr, Operand, datum
from tickwise.codegen.lowering.context import Lowering, Scope
from tickwise.codegen.lowering.workspace import in_row
from tickwise.compiler.lookup import span_of
from tickwise.compiler.terms import InState, StateTime
from tickwise.data.fields import INT
from tickwise.layout.layer import LayerLayout

# With more spans than this in a layer, a table is quicker than comparisons.
_MOST_SPANS = 2


def in_state(lowering: Lowering, term: InState) -> Operand:
    tests: list[Operand] = []
    for number, group in groupby(term.spans, itemgetter(0)):
        layer, spans = lowering.layout.layers[number], [range(*span[1:]) for span in group]
        leaf = in_row(layer.state)
        if len(spans) <= _MOST_SPANS or layer.chart:
            places = (place for span in spans for place in layer.tests_of(span))
            tests += (is_within(in_row(cell), span) for cell, span in places)
        else:
            members = {index for span in spans for index in span}
            flags = (int(index in members) for index in range(-1, len(layer.table.states)))
            tests.append(ir.table("TAGGED", flags)[leaf + 1].ne(0))
    return ir.any_of(*tests)


def states_seen(lowering: Lowering, term: InState) -> list[Expr]:
    """For a trace: the name of each layer that the term looks at, with the path of its state."""
    seen: list[Expr] = []
    layers = lowering.layout.layers
    places = ((layers[at], range(start, stop)) for at, start, stop in term.spans)
    cells = ((layer, cell) for layer, span in places for cell, _ in layer.tests_of(span))
    for layer, cell in dict.fromkeys(cells):
        paths = ir.Const((*(state.path for state in layer.table.states), "no state"), "NAMES")
        seen.append(ir.Pack([ir.Const(layer.table.name), paths[in_row(cell)]]))
    return seen


def state_time(lowering: Lowering, scope: Scope, term: StateTime) -> Expr:
    """In flicks. States share cells, so one that may not be active is asked about first."""
    assert scope.layer
    if scope.has_fired:
        return time_on_leaving(lowering, term)
    is_sure = term.is_entered and scope.transition is None
    if is_sure and term.state == scope.state:
        return scope.time
    timer = scope.layer.cell(term.state, "seconds")
    assert timer
    return (
        in_row(timer)
        if is_sure
        else ir.Select(is_active(scope.layer, term.state), in_row(timer), 0)
    )


def time_on_leaving(lowering: Lowering, term: StateTime) -> Expr:
    """Where a switch keeps a state's time for `do`, which runs after the exits have cleared it."""
    return lowering.workspace.at(lowering.workspace.scratch(f"time_of_{term.state}", INT))


def is_active(layer: LayerLayout, state: int) -> Operand:
    return is_within(in_row(layer.region_of(state).state), span_of(layer.table, state))


def is_within(leaf: Expr, span: range) -> Operand:
    if len(span) == 1:
        return leaf.eq(datum(span.start))
    return ir.all_of(leaf >= datum(span.start), leaf < datum(span.stop))
