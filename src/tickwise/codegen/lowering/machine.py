"""Steps 1 to 4 of a machine layer's tick."""

from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, Do, Expr, If, Stage, datum
from tickwise.codegen.library import shared_depth
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.timers import keep_time
from tickwise.codegen.lowering.transitions import (
    NO_TRANSITION,
    define_switch,
    depends_on_source,
    each_edge,
    eligible,
    first_to_hold,
)
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import FIRED, FLICKS, KEEP, LEAF, TIME


def choose(states: States) -> tuple[Block, Block]:
    """The steps up to the choice of a transition, and then the step that takes it."""
    layer, table = states.layer, states.table
    timer, enter = in_row(layer.leaf_time), Do(states.enter(LEAF))
    before = [
        Stage("entry", table.index, [If(in_row(layer.entering), [enter], is_rare=True)]),
        Assign(TIME, timer + FLICKS),
        Assign(timer, TIME),
        Assign(FIRED, NO_TRANSITION),
        *states.down_the_path(states.updates),
        *keep_time(states),
        Stage("choice", table.index, _compete(states)),
    ]
    if not any(leaf.transitions for leaf in states.ends):
        return before, []
    take = define_switch(states)(LEAF, FIRED, states.targets[FIRED], KEEP if layer.depth > 1 else 0)
    return [ir.Declare(KEEP, 0), *before], [If(FIRED >= 0, [Do(take)], is_rare=True)]


def _compete(states: States) -> Block:
    """Set `fired` and `keep` for the first of the leaf's transitions that is eligible.

    An edge is a transition as one leaf sees it. Most look the same from all their sources.
    """
    table, width = states.table, states.layer.depth
    is_varied = list(map(depends_on_source, table.transitions))
    edges: dict[tuple[int, int, int | None], int] = {}
    branches: list[tuple[Expr, Block]] = []
    lists: dict[int, list[int]] = {leaf.index: [] for leaf in states.ends}
    for leaf, listed in lists.items():
        for index in table.states[leaf].transitions:
            transition = table.transitions[index]
            # A pop finds out its own when it fires.
            aim = transition.target if transition.has_target else leaf
            keep = shared_depth(states.chains.value, width, leaf, aim)
            listed.append(
                edges.setdefault((index, keep, leaf if is_varied[index] else None), len(edges))
            )
            if len(edges) > len(branches):
                fire = [Assign(FIRED, datum(index)), *[Assign(KEEP, datum(keep))] * (width > 1)]
                branches.append((eligible(states, transition, leaf), fire))
    cases = {edge: [If(test, [*fire, ir.Break()])] for edge, (test, fire) in enumerate(branches)}
    loop = each_edge((lists.get(state.index, ()) for state in table.states), LEAF, cases)
    chains = first_to_hold(lists, lambda _, edge: branches[edge])
    return [ir.Either([chains], loop)] if chains else loop
