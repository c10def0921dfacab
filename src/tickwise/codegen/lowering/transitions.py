"""Whether a transition is eligible, and what happens when one is taken."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate

from tickwise.codegen import ir
from tickwise.codegen.gates import reached_at
from tickwise.codegen.ir import Assign, Block, Do, Expr, For, If, Operand, Switch, datum
from tickwise.codegen.lowering.context import Routine, Scope
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.statements import statements
from tickwise.codegen.lowering.states import MOST_UNROLLED, States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import EDGE, FIRED, FLICKS, KEEP, LEAF, PLACE, TARGET
from tickwise.compiler.tables import ROOT, TransitionRow, Window
from tickwise.compiler.usage import Usage
from tickwise.data.fields import FLOAT
from tickwise.layout.layer import NO_STATE
from tickwise.layout.messages import SWITCH_BASE, SWITCHED

NO_TRANSITION = -1
_LONGEST_CHAIN = 24
_SOURCE_TIME, _SOURCE_PROGRESS = ir.Local("source_time"), ir.Local("source_progress", FLOAT)


def eligible(states: States, transition: TransitionRow, source: int) -> Expr:
    """The test of its signals, windows and condition, in that order."""
    lowering = states.lowering
    scope = states.scope(source, transition.index, running=True)
    signals = [scope.probe("signal", lowering.variable(n, scope), name=n) for n in transition.on]
    tests = [ir.any_of(*signals)] if signals else []
    tests += [_window(states, scope, window) for window in transition.windows]
    if transition.condition is not None:
        tests.append(Expressions(lowering, scope).value(transition.condition))
    return scope.probe("eligible", ir.all_of(*tests))


def depends_on_source(transition: TransitionRow) -> bool:
    """Whether `eligible` may differ from one of its sources to another."""
    return bool(transition.windows) or Usage().add_terms([transition.condition]).reads_clock


def first_to_hold(
    lists: Mapping[int, Sequence[int]], branch: Callable[[int, int], tuple[Operand, Block]]
) -> Switch | None:
    """For each leaf, an if/elif chain over its list of edges, unless that is too much code.

    `branch(place in the list, edge)` gives a test and what to do if it holds.
    """
    counts = [len(listed) for listed in lists.values()]
    if max(counts) > _LONGEST_CHAIN or sum(counts) > MOST_UNROLLED:
        return None
    chains = (ir.first_of(branch(*each) for each in enumerate(listed)) for listed in lists.values())
    return Switch(LEAF, dict(zip(lists, chains, strict=True)))


def each_edge(
    lists: Iterable[Sequence[int]],
    state: Expr,
    cases: Mapping[int, Block],
    then: Block = (),
    reached: Expr | None = None,
) -> Block:
    """Run the case of each edge in the list that belongs to `state`. An edge is a case's number.

    `reached` is a place up to which the cases have been run already, where they set `fired`.
    """
    listed = list(lists)
    if not any(listed):
        return []
    first = ir.table("FIRST_EDGES", accumulate(map(len, listed), initial=0))
    edges = ir.table("EDGES", (edge for edges in listed for edge in edges))
    case: Block = [Assign(EDGE, edges[PLACE]), Switch(EDGE, cases)]
    start, case = (
        (first[state] + reached, [If(FIRED < 0, case)]) if reached else (first[state], case)
    )
    return [For(PLACE, [start, first[state + 1]], [*case, *then])]


def define_switch(states: States) -> Routine:
    """`(leaf, fired, target, keep)` does step 5."""
    layer, table = states.layer, states.table
    clocks: dict[int, Block] = {}
    actions: dict[int, Block] = {}
    for transition in (t for t in table.transitions if t.enabled):
        clocks[transition.index], actions[transition.index] = _action(states, transition)
    arrive: list[ir.Statement] = [Assign(in_row(layer.entering), KEEP + 1)]
    body = [
        states.root.mark("switch", FIRED, TARGET),
        *([Assign(_SOURCE_TIME, 0), Assign(_SOURCE_PROGRESS, 0.0)] if any(clocks.values()) else []),
        If(FIRED >= 0, [Switch(FIRED, clocks)]),
        Do(states.leave(LEAF, states.depths[LEAF], KEEP, False)),
        If(FIRED >= 0, [Switch(FIRED, actions)]),
        Assign(in_row(layer.state), TARGET),
        states.note(SWITCHED, LEAF, (FIRED + 1) * SWITCH_BASE + TARGET + 1),
    ]
    if table.same_tick:
        arrive.append(Do(states.enter(TARGET)))
    if table.kind == "tree":
        arrive = [If(ir.all_of(TARGET >= 0, states.depths[TARGET] >= KEEP), arrive)]
    parameters = [LEAF, FIRED, TARGET, KEEP]
    return states.lowering.define(f"switch_{table.index}", parameters, [*body, *arrive])


def delay_of(states: States, transition: TransitionRow) -> Expr | None:
    """The cell of a tree transition's delay: 0 until it is armed, then 1 + the flicks left."""
    cell = states.layer.cell(transition.sources[0], f"delay {transition.id}")
    return in_row(cell) if cell else None


def _action(states: States, transition: TransitionRow) -> tuple[Block, Block]:
    """What to do before the exits, which clear the source's clocks, and what to do after."""
    reads_clock = Usage().add_terms(transition.do).reads_clock
    before: dict[int, Block] = {}
    after: dict[int, Block] = {}
    for source in transition.sources if transition.do else ():
        now = states.scope(source, transition.index)
        if reads_clock:
            before[source] = [
                Assign(_SOURCE_TIME, now.time),
                Assign(_SOURCE_PROGRESS, now.progress),
            ]
        scope = now._replace(time=_SOURCE_TIME, progress=_SOURCE_PROGRESS)
        after[source] = statements(states.lowering, scope, transition.do)
    if states.table.kind == "machine":
        return [Switch(LEAF, before)] if before else [], [Switch(LEAF, after)] if after else []
    source = transition.sources[0]
    return before.get(source, []), [*after.get(source, []), *_end(states, transition)]


def _end(states: States, transition: TransitionRow) -> Block:
    """Disarm a tree transition's delay, and record the result of the tree that it ends."""
    layer, delay = states.layer, delay_of(states, transition)
    block = [Assign(delay, 0)] if delay else []
    if transition.ends:
        ended = layer.status if transition.target == ROOT else layer.cell(transition.target, "link")
        assert ended
        block.append(Assign(in_row(ended), datum(transition.ends)))
    return [*block, *(Assign(in_row(layer.last_child[at]), NO_STATE) for at in transition.forgets)]


def _window(states: States, scope: Scope, window: Window) -> Expr:
    shown = previous, current = scope.time - FLICKS, scope.time
    start, end = window.start, window.end
    if window.clock == "seconds":
        start, end = int(start), None if end is None else int(end)
    elif duration := states.duration(scope.state):
        start, end = reached_at(start, duration), end and reached_at(end, duration)
        shown = ir.call(min, previous / datum(duration), 1.0, returns=FLOAT), scope.progress
    else:
        previous = states.previous_progress(scope.state) or ir.Const(0.0)
        shown = previous, current = previous, scope.progress
    tests = [current >= datum(start), *([] if end is None else [previous < datum(end)])]
    return scope.probe("window", ir.all_of(*tests), *shown, window=window)
