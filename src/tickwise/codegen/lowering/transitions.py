"""Whether a transition is eligible, and what happens when one is taken."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate

from tickwise.codegen import ir
from tickwise.codegen.gates import reached_at
from tickwise.codegen.ir import Assign, Block, Do, Expr, For, If, Operand, Switch, datum, setting
from tickwise.codegen.lowering import timers
from tickwise.codegen.lowering.context import Routine, Scope
from tickwise.codegen.lowering.durations import flicks
from tickwise.codegen.lowering.stack import Stack, has_paused
from tickwise.codegen.lowering.state_terms import state_time, time_on_leaving
from tickwise.codegen.lowering.statements import statements
from tickwise.codegen.lowering.states import MOST_UNROLLED, States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import EDGE, FIRED, FLICKS, KEEP, LEAF, PLACE, TARGET
from tickwise.compiler.tables import ROOT, TransitionRow, Window
from tickwise.compiler.usage import Usage
from tickwise.compiler.walk import state_times
from tickwise.data.fields import FLOAT
from tickwise.layout.layer import NO_STATE
from tickwise.layout.messages import SWITCH_BASE, SWITCHED

NO_TRANSITION = -1
_LONGEST_CHAIN = 24
_COUNTS = {"repeat": ir.Local("runs"), "retry": ir.Local("tries")}
_SOURCE_TIME, _SOURCE_PROGRESS = ir.Local("source_time"), ir.Local("source_progress", FLOAT)


def eligible(states: States, transition: TransitionRow, source: int) -> Expr:
    """The test of its signals, windows and condition, in that order, and then of its target."""
    scope = states.scope(source, transition.index, running=True)
    signals = [timers.signal_test(states, scope, transition, name) for name in transition.on]
    tests: list[Operand] = [has_paused(scope)] if transition.stack == "pop" else []
    tests += [ir.any_of(*signals)] if signals else []
    tests += [window_test(states, scope, window) for window in transition.windows]
    tests += states.payloads.tests(transition, scope)
    if transition.held_for:
        tests.append(timers.has_held(states, scope, transition))
    tests += _implied_tests(states, scope, transition) if transition.implied else []
    if states.table.kind == "machine":
        tests += timers.entry_tests(states, scope, transition)
    return scope.probe("eligible", ir.all_of(*tests))


def _implied_tests(states: States, scope: Scope, transition: TransitionRow) -> list[Operand]:
    state, key = states.table.states[transition.sources[0]], transition.implied
    if key == "reselect" and state.reselect is not None:
        every = flicks(states.lowering, state.reselect)
        is_due = ir.any_of(every.eq(0), ir.Binary("%", scope.time, every) < FLICKS)
        if isinstance(state.reselect, int):
            is_due = ir.Binary("%", scope.time, every) < FLICKS if state.reselect else True
        return [scope.probe("interval", is_due, scope.time, every)]
    over = states.counts(state.index).get(key)
    return [over < setting((state.repeat if key == "repeat" else state.retry) - 1)] if over else []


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


def first_edges(lists: Iterable[Sequence[int]]) -> Expr:
    """By state: the place of its first edge, when the lists are laid end to end."""
    return ir.table("FIRST_EDGES", accumulate(map(len, lists), initial=0))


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
    first = first_edges(listed)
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
        clocks[transition.index], action = _action(states, transition)
        actions[transition.index] = [
            *action,
            *states.payloads.hand_on(transition),
            *timers.after_firing(states, transition),
        ]
    arrive: list[ir.Statement] = [Assign(in_row(layer.entering), KEEP + 1)]
    stack = Stack(states) if layer.paused else None
    body = [
        *(stack.aim() if stack else []),
        states.root.mark("switch", FIRED, TARGET),
        *([Assign(_SOURCE_TIME, 0), Assign(_SOURCE_PROGRESS, 0.0)] if any(clocks.values()) else []),
        *(ir.Declare(count, 0) for count in _COUNTS.values() if layer.runs),
        If(FIRED >= 0, [Switch(FIRED, clocks)]),
        *(stack.leave() if stack else [Do(states.leave(LEAF, states.depths[LEAF], KEEP, False))]),
        If(FIRED >= 0, [Switch(FIRED, actions)]),
        Assign(in_row(layer.state), TARGET),
        states.note(SWITCHED, LEAF, (FIRED + 1) * SWITCH_BASE + TARGET + 1),
    ]
    if table.same_tick:
        arrive.append(Do(states.enter(TARGET)))
    if table.kind == "tree":
        arrive = [If(ir.all_of(TARGET >= 0, states.depths[TARGET] >= KEEP), arrive)]
    if table.same_tick:
        arrive = [ir.Either([If(states.entry_matters(TARGET), arrive)], arrive)]
    body += stack.arrive(arrive) if stack else arrive
    clock = [FLICKS] if layer.timers.left_over else []
    parameters = [LEAF, FIRED, TARGET, KEEP, *clock]
    switch = states.lowering.define(f"switch_{table.index}", parameters, body)
    return lambda *arguments: switch(*arguments, *clock)


def delay_of(states: States, transition: TransitionRow) -> Expr | None:
    """The cell of a tree transition's delay: 0 until it is armed, then 1 + the flicks left."""
    cell = states.layer.cell(transition.sources[0], f"delay {transition.id}")
    return in_row(cell) if cell else None


def _action(states: States, transition: TransitionRow) -> tuple[Block, Block]:
    """What to do before the exits, which clear the source's clocks, and what to do after."""
    if transition.implied in _COUNTS:
        return _count_run(states, transition)
    lowering, reads_clock = states.lowering, Usage().add_terms(transition.do).reads_clock
    before: dict[int, Block] = {}
    after: dict[int, Block] = {}
    for source in transition.sources if transition.do or transition.carry else ():
        now = states.scope(source, transition.index)
        before[source] = [
            *(timers.measure_left_over(states, now, transition) if transition.carry else ()),
            *(
                Assign(time_on_leaving(lowering, term), state_time(lowering, now, term))
                for term in state_times(*transition.do)
            ),
        ]
        if reads_clock:
            before[source] = [
                *before[source],
                Assign(_SOURCE_TIME, now.time),
                Assign(_SOURCE_PROGRESS, now.progress),
            ]
        scope = now._replace(time=_SOURCE_TIME, progress=_SOURCE_PROGRESS, has_fired=True)
        after[source] = statements(lowering, scope, transition.do)
    if states.table.kind == "machine":
        first, second = ([Switch(LEAF, it)] if any(it.values()) else [] for it in (before, after))
        return first, second
    source = transition.sources[0]
    return before.get(source, []), [*after.get(source, []), *_end(states, transition)]


def _count_run(states: States, transition: TransitionRow) -> tuple[Block, Block]:
    """Take a state's counts across its exit. A new run starts with all its tries."""
    kept = states.counts(transition.target)
    if transition.implied == "repeat":
        kept.pop("retry", None)
    before = [
        Assign(_COUNTS[key], count + 1 if key == transition.implied else count)
        for key, count in kept.items()
    ]
    return before, [Assign(count, _COUNTS[key]) for key, count in kept.items()]


def _end(states: States, transition: TransitionRow) -> Block:
    """Disarm a tree transition's delay, and record the result of the tree that it ends."""
    layer, delay = states.layer, delay_of(states, transition)
    block = [Assign(delay, 0)] if delay else []
    if transition.ends:
        ended = layer.status if transition.target == ROOT else layer.cell(transition.target, "link")
        assert ended
        block.append(Assign(in_row(ended), datum(transition.ends)))
    return [*block, *(Assign(in_row(layer.last_child[at]), NO_STATE) for at in transition.forgets)]


def window_test(states: States, scope: Scope, window: Window) -> Expr:
    shown = previous, current = scope.time - FLICKS, scope.time
    written = [window.start, *([] if window.end is None else [window.end])]
    shares = [each for each in written if isinstance(each, float)]
    ends = [setting(e) if isinstance(e, float) else flicks(states.lowering, e) for e in written]
    limits = ends
    if window.clock == "progress" and (duration := states.duration(scope.state)):
        shown = ir.call(min, previous / duration, 1.0, returns=FLOAT), scope.progress
        if isinstance(duration, ir.Const):
            limits = [setting(reached_at(share, duration.value)) for share in shares]
        else:
            previous, current = shown
    elif window.clock == "progress":
        previous = states.previous_progress(scope.state) or ir.Const(0.0)
        shown = previous, current = previous, scope.progress
    tests = [current >= limits[0], *(previous < end for end in limits[1:])]
    return scope.probe("window", ir.all_of(*tests), *shown, *ends, window=window)
