"""Steps 1 to 4 of a machine layer's tick."""

from itertools import accumulate

from tickwise.compiler.tables import StateRow
from tickwise.engine.emitter import Emitter, Tabulator
from tickwise.engine.instructions import (
    Assign,
    Block,
    Do,
    For,
    If,
    Switch,
    first_of,
    hole,
)
from tickwise.engine.lowering.context import in_row
from tickwise.engine.lowering.states import States
from tickwise.engine.lowering.transitions import NO_TRANSITION, as_rival, eligible, switch_function
from tickwise.engine.usage import Usage

# Code for each leaf runs fastest, but takes Numba too long to compile beyond this many shapes.
_MOST_NATIVE_SHAPES = 16
_MOST_UNROLLED = 20_000
_LONGEST_CHOICE = 24


def choose(states: States) -> tuple[Block, Block]:
    """The steps up to the choice of a transition, and then the step that takes it."""
    layer, table = states.layer, states.table
    leaves = [state for state in table.states if not state.children]
    timer = layer.cell(leaves[0].index, "seconds")
    assert timer
    before = [
        If(in_row(layer.entering), [Do(f"{states.enter_function}(row, work, i, leaf)")]),
        Assign("time", f"{in_row(timer)} + flicks"),
        Assign(in_row(timer), "time"),
        Assign("fired", str(NO_TRANSITION)),
        *(_unrolled(states, leaves) or _tabled(states, leaves)),
    ]
    if not any(leaf.transitions for leaf in leaves):
        return before, []
    targets = states.lowering.table("TARGETS", [t.target for t in table.transitions])
    keep = f"shared_depth({states.chains}, {layer.depth}, leaf, target)" if layer.depth > 1 else "0"
    take = [
        Assign("target", f"{targets}[fired]"),
        Do(f"{switch_function(states)}(row, work, i, leaf, fired, target, {keep})"),
    ]
    return before, [If("fired >= 0", take)]


def stay(states: States) -> Block:
    """The tick of a leaf that takes no transition, and whose time has been advanced already."""
    table = states.table
    updates = [states.update(state, running=False) for state in table.states]
    leaves = (state for state in table.states if not state.children)
    return [
        Switch("leaf", {s.index: [i for above in s.chain for i in updates[above]] for s in leaves})
    ]


def _unrolled(states: States, leaves: list[StateRow]) -> Block | None:
    """One case for each leaf, with its whole path and all its transitions, if that is small."""
    if states.lowering.traced:
        return None
    size = sum(len(leaf.chain) + len(leaf.transitions) for leaf in leaves)
    if size > _MOST_UNROLLED or any(len(leaf.transitions) > _LONGEST_CHOICE for leaf in leaves):
        return None
    table = states.table
    updates = [states.update(state) for state in table.states]
    cases: dict[int, Block] = {}
    for leaf in leaves:
        choice = first_of(
            (eligible(states, table.transitions[index], leaf.index), [Assign("fired", hole(index))])
            for index in leaf.transitions
        )
        cases[leaf.index] = [*(step for index in leaf.chain for step in updates[index]), *choice]
    native = states.lowering.native
    if native and Emitter(Tabulator(), native).shapes(cases.values()) > _MOST_NATIVE_SHAPES:
        return None
    return [Switch("leaf", cases)]


def _tabled(states: States, leaves: list[StateRow]) -> Block:
    """Loops over the path and the transitions, with one case for each shape of either."""
    table, lowering = states.table, states.lowering
    updates = {state.index: states.update(state) for state in table.states}
    # An edge is a transition as one leaf sees it. Most look the same from all their sources.
    edges: dict[tuple[int, int | None], int] = {}
    tests: dict[int, Block] = {}
    rivals: dict[int, Block] = {}
    uses_source = [
        t.windows or Usage().add_terms([t.condition]).reads_clock for t in table.transitions
    ]
    listed = []
    for leaf in leaves:
        for index in leaf.transitions:
            key = (index, leaf.index if uses_source[index] else None)
            if key not in edges:
                edges[key] = len(edges)
                test = eligible(states, table.transitions[index], leaf.index)
                tests[edges[key]] = [If(test, [Assign("fired", hole(index)), Do("break")])]
                if lowering.traced:
                    rivals[edges[key]] = as_rival(states, table.transitions[index], leaf.index)
            listed.append(edges[key])
    counts = (0 if state.children else len(state.transitions) for state in table.states)
    first = lowering.table("FIRST_EDGES", list(accumulate(counts, initial=0)))
    places = f"{first}[leaf], {first}[leaf + 1]"
    edge = Assign("edge", f"{lowering.table('EDGES', listed)}[place]")
    offer = If("fired >= 0", [For("place", places, [edge, Switch("edge", rivals)])])
    return [
        *states.along_path(f"{states.depth_of('leaf')} + 1", [Switch("state", updates)]),
        For("place", places, [edge, Switch("edge", tests)]),
        *([offer] if rivals else []),
    ]
