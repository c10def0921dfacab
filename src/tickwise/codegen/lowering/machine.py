"""Steps 1 to 4 of a machine layer's tick."""

from itertools import accumulate, chain

from tickwise.backends.emitter import by_shape
from tickwise.backends.numpy.sifting import BUSY, FIRST_CALM, CalmLeaves
from tickwise.codegen.gates import Check, always_open, plan_gates
from tickwise.codegen.ir import (
    Assign,
    Block,
    Do,
    For,
    If,
    Switch,
    hole,
)
from tickwise.codegen.library import shared_depth
from tickwise.codegen.lowering.context import in_row
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.transitions import (
    NO_TRANSITION,
    as_rival,
    eligible,
    first_to_hold,
    switch_function,
)
from tickwise.compiler.tables import StateRow
from tickwise.compiler.usage import Usage

# More checks than this cost native code more than the branches that they spare it.
_MOST_CHECKS = 20


def choose(states: States) -> tuple[Block, Block]:
    """The steps up to the choice of a transition, and then the step that takes it."""
    layer, table = states.layer, states.table
    leaves = states.ends
    timer = in_row(layer.leaf_time)
    before = [
        *_enter_waiting(states),
        Assign("time", f"{timer} + flicks"),
        Assign(timer, "time"),
        Assign("fired", str(NO_TRANSITION)),
        *_update_and_choose(states, leaves),
    ]
    if not any(leaf.transitions for leaf in leaves):
        return before, []
    targets = states.lowering.table("TARGETS", [t.target for t in table.transitions])
    keep = "keep" if layer.depth > 1 else "0"
    take = Do(f"{switch_function(states)}(row, work, i, leaf, fired, {targets}[fired], {keep})")
    declare = [Assign("keep", "0")] if states.lowering.native else []
    return [*declare, *before], [If("fired >= 0", [take], is_rare=True)]


def stay(states: States) -> dict[int, Block]:
    """The tick of each leaf if it takes no transition, and its time has been advanced already.

    Leaves with like code get neighbouring numbers, so that a comparison or two finds their case.
    """
    table = states.table
    updates = [states.update(state, running=False) for state in table.states]
    cases = {s.index: [step for each in s.chain for step in updates[each]] for s in states.ends}
    groups = sorted(by_shape(cases), key=lambda group: (any(group.values()), len(group)))
    order = {leaf: number for number, leaf in enumerate(chain(*groups), FIRST_CALM)}
    states.lowering.sifted[states.layer] = CalmLeaves(
        [order.get(state.index, BUSY) for state in table.states],
        states.has_entry,
    )
    return {number: cases[leaf] for leaf, number in order.items()}


def _enter_waiting(states: States) -> Block:
    """Step 1. A branch that is seldom taken costs native code more than most entries do."""
    entering = in_row(states.layer.entering)
    enter = Do(f"{states.enter_function}(row, work, i, leaf)")
    if not states.lowering.native or states.table.same_tick:
        return [If(entering, [enter], is_rare=True)]
    masks = states.lowering.table("ENTRY_MASKS", [-int(each) for each in states.has_entry])
    mask = f"({masks}[leaf] | -work.listening)" if any(states.has_entry) else "-work.listening"
    return [If(f"{entering} & {mask}", [enter], is_rare=True), Assign(entering, "0")]


def _update_and_choose(states: States, leaves: list[StateRow]) -> Block:
    """CPython is quickest with one case for all that a leaf does, and native code with a gate."""
    updates = {state.index: states.update(state) for state in states.table.states}
    paths, choices = states.paths(updates), _choices(states, leaves)
    if paths and choices and not states.lowering.native:
        return [Switch("leaf", {leaf: [*paths[leaf], *choices[leaf]] for leaf in paths})]
    update: Block = [Switch("leaf", paths)] if paths else states.down_the_path(updates)
    choice: Block = [Switch("leaf", choices)] if choices else _tabled(states, leaves)
    gate = _gate(states, leaves) if states.lowering.native else None
    return [*update, If(gate, choice, is_rare=True)] if gate else [*update, *choice]


def _gate(states: States, leaves: list[StateRow]) -> str | None:
    """A test that is false when no transition can fire, unless it would seldom be."""
    lowering = states.lowering
    gates = plan_gates(lowering.layout, states.layer, _MOST_CHECKS)
    if 2 * always_open(gates) > len(leaves):
        return None
    expressions = Expressions(lowering, states.scope(leaves[0].index, running=True))

    def text(check: Check, bounds: list[float]) -> str:
        subject = expressions.operand(check.subject) if check.subject else "time"
        is_uniform = len(set(bounds)) == 1
        bound = hole(bounds[0]) if is_uniform else f"{lowering.table('BOUNDS', bounds)}[leaf]"
        return f"({subject} {'>=' if check.at_least else '<='} {bound})"

    return " | ".join(" & ".join(map(text, gate, gate.values())) for gate in gates)


def _fire(states: States, leaf: StateRow, index: int) -> Block:
    keep = [Assign("keep", hole(_keep(states, leaf, index)))] if states.layer.depth > 1 else []
    return [Assign("fired", hole(index)), *keep]


def _keep(states: States, leaf: StateRow, index: int) -> int:
    """How many states stay active when the transition leaves this leaf."""
    target = states.table.transitions[index].target
    return shared_depth(states.padded_paths, states.layer.depth, leaf.index, target)


def _choices(states: States, leaves: list[StateRow]) -> dict[int, Block] | None:
    def branch(leaf: int, _: int, index: int) -> tuple[str, Block]:
        test = eligible(states, states.table.transitions[index], leaf)
        return test, _fire(states, states.table.states[leaf], index)

    return first_to_hold(states, {leaf.index: leaf.transitions for leaf in leaves}, branch)


def _tabled(states: States, leaves: list[StateRow]) -> Block:
    """A loop over the leaf's transitions, with one case for each shape of them."""
    table, lowering = states.table, states.lowering
    # An edge is a transition as one leaf sees it. Most look the same from all their sources.
    edges: dict[tuple[int, int, int | None], int] = {}
    tests: dict[int, Block] = {}
    rivals: dict[int, Block] = {}
    uses_source = [
        t.windows or Usage().add_terms([t.condition]).reads_clock for t in table.transitions
    ]
    listed = []
    for leaf in leaves:
        for index in leaf.transitions:
            key = (index, _keep(states, leaf, index), leaf.index if uses_source[index] else None)
            if key not in edges:
                edges[key] = len(edges)
                test = eligible(states, table.transitions[index], leaf.index)
                tests[edges[key]] = [If(test, [*_fire(states, leaf, index), Do("break")])]
                if lowering.traced:
                    rivals[edges[key]] = as_rival(states, table.transitions[index], leaf.index)
            listed.append(edges[key])
    counts = (0 if state.children else len(state.transitions) for state in table.states)
    first = lowering.table("FIRST_EDGES", list(accumulate(counts, initial=0)))
    places = f"{first}[leaf], {first}[leaf + 1]"
    edge = Assign("edge", f"{lowering.table('EDGES', listed)}[place]")
    offer = If("fired >= 0", [For("place", places, [edge, Switch("edge", rivals)])])
    return [For("place", places, [edge, Switch("edge", tests)]), *([offer] if rivals else [])]
