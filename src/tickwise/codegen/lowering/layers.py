"""Runs the layers one after another, each blind to what the others do in the same tick."""

from collections.abc import Callable

from tickwise.catalog.specs import Need
from tickwise.codegen import ir, library
from tickwise.codegen.ir import Assign, Block, Do, If, Pack, Unary
from tickwise.codegen.lowering import machine, timers
from tickwise.codegen.lowering.charts.tick import ChartTick
from tickwise.codegen.lowering.context import Lowering, lanewise
from tickwise.codegen.lowering.stack import Stack
from tickwise.codegen.lowering.statements import invoke, statements
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.tree import TreeTick
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import LEAF
from tickwise.compiler.tables import ROOT
from tickwise.compiler.terms import InState
from tickwise.data.fields import INT
from tickwise.data.packed import ListType
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout, owner_names
from tickwise.layout.row import Layout


def independently(lowering: Lowering, blocks: Callable[[int], Block]) -> Block:
    """Run each layer's block. What later ones read has its committed value until all have run."""
    workspace = lowering.workspace
    block: list[ir.Statement] = []
    afterwards: list[ir.Statement] = []
    for index, layer in enumerate(lowering.layout.layers):
        hidden = [
            (in_row(cell), workspace.at(workspace.scratch(f"kept_{cell.name}", cell.type)))
            for cell in _seen_later(lowering.layout, layer)
        ]
        block.append(ir.Heading("layer", [index]))
        block += [lanewise(Assign, kept, stored) for stored, kept in hidden]
        block += [*blocks(index), *(each for pair in hidden for each in _swap(lowering, *pair))]
        afterwards += [lanewise(Assign, *pair) for pair in hidden]
    return [*block, *afterwards]


def tick(states: States) -> Block:
    is_tree, state = states.table.kind == "tree", in_row(states.layer.state)
    if states.layer.chart:
        run = _chart(states).run
        return [Assign(LEAF, state), *opening(states), *run, states.root.mark("end", state)]
    tree = tree_tick(states) if is_tree else None
    choose, take = (tree.choose, tree.take) if tree else machine.choose(states)
    leaf = Assign(LEAF, state if is_tree else Unary("unsigned", state))
    chosen = states.root.mark("chosen")
    return [leaf, *opening(states), *choose, chosen, *closing(states, take)]


def opening(states: States) -> Block:
    """What a layer of either kind does before it updates its states."""
    lowering, layer = states.lowering, states.layer
    block: list[ir.Statement] = [states.root.mark("layer", LEAF)]
    for name in states.signals if states.owns_signals else ():
        cells = filter(None, (lowering.layout.cells[name], layer.carried.get(name)))
        block.append(Assign(lowering.variable(name, states.root), ir.any_of(*map(in_row, cells))))
    if layer.started:
        start = [Assign(in_row(layer.started), True), *_evaluators(states, "enter")]
        block.append(If(Unary("not", in_row(layer.started)), start))
    block += timers.cool_down(states)
    block += [*states.advance(ROOT), *_evaluators(states, "update")]
    return [*block, *statements(lowering, states.root, states.table.on_update)]


def closing(states: States, take: Block) -> Block:
    """What it does once it has chosen: `take` the transition, with its signals down."""
    layer, root, variable = states.layer, states.root, states.lowering.variable
    carry = [Assign(in_row(cell), variable(name, root)) for name, cell in layer.carried.items()]
    lower = _lower_signals(states) if take or carry else []
    return [*lower, *take, *carry, root.mark("end", in_row(layer.state))]


def stop(states: States) -> Block:
    """Exit every state that has been entered, and then the evaluators."""
    entering, started = in_row(states.layer.entering), states.layer.started
    deepest = states.deepest_entered(LEAF, entering)
    if states.layer.chart:
        leave: Block = _chart(states).stop
    elif states.layer.paused:
        leave = Stack(states).stop(deepest)
    else:
        leave = [Do(states.leave(LEAF, deepest, 0, True))]
    return [
        Assign(LEAF, in_row(states.layer.state)),
        *_lower_signals(states),
        If(LEAF >= 0, leave),
        *([If(in_row(started), _evaluators(states, "exit"))] if started else []),
    ]


def _chart(states: States) -> ChartTick:
    """A chart's tick and its stop share their functions, which are defined once."""
    if states.chart is None:
        states.chart = ChartTick(states)
    found: ChartTick = states.chart
    return found


def tree_tick(states: States) -> TreeTick:
    """Its functions are defined once, however many loops use it."""
    if states.tree is None:
        states.tree = TreeTick(states)
    found: TreeTick = states.tree
    return found


def _lower_signals(states: States) -> Block:
    owned = states.signals if states.owns_signals else ()
    return [Assign(states.lowering.variable(name, states.root), False) for name in owned]


def _evaluators(states: States, role: str) -> Block:
    uses = states.table.evaluators
    given = {Need.EXIT: ir.call(library.exit_reason, True, False, returns=INT)}
    return [
        statement
        for use, owner in zip(uses, owner_names(uses), strict=True)
        for statement in invoke(states.lowering, states.root, use, role, owner, given)
    ]


def _seen_later(layout: Layout, layer: LayerLayout) -> list[Cell]:
    later = layout.layers[layer.table.index + 1 :]
    read = set().union(*(other.usage.mentioned for other in later))
    cells = [layout.cells[name] for name in sorted(layer.usage.produced & read)]
    tests = (term for other in later for term in other.usage.terms if isinstance(term, InState))
    if any(span[0] == layer.table.index for term in tests for span in term.spans):
        cells += (region.state for region in layer.regions)
    written = {wanted.block for wanted in layer.usage.takes(Need.LEASE) if wanted.writes}
    for lease, parts in layout.leases.items():
        if lease in written and any(lease in other.usage.blocks(Need.LEASE) for other in later):
            cells += parts
    return cells


def _swap(lowering: Lowering, one: ir.Member, other: ir.Member) -> Block:
    if isinstance(kind := ir.type_of(one), ListType):
        # Reading a list gives a view of its cell, and no copy.
        spare = lowering.workspace.at(lowering.workspace.scratch(f"spare_{one.name}", kind))
        return [Assign(spare, one), Assign(one, other), Assign(other, spare)]
    return [lanewise(lambda a, b: Assign(Pack([a, b]), Pack([b, a])), one, other)]
