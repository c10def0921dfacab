"""Whether a transition is eligible, and what happens when one is taken."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tickwise.codegen.gates import reached_at
from tickwise.codegen.ir import (
    Assign,
    Block,
    Do,
    If,
    Instruction,
    Switch,
    conjunction,
    disjunction,
    first_of,
    hole,
)
from tickwise.codegen.lowering.context import Scope, in_row
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.statements import statements
from tickwise.codegen.lowering.states import States
from tickwise.compiler.tables import ROOT, TransitionRow, Window
from tickwise.compiler.usage import Usage
from tickwise.layout.layer import NO_STATE
from tickwise.layout.messages import SWITCH_BASE, SWITCHED

NO_TRANSITION = -1
_LONGEST_CHAIN = 24


def first_to_hold(
    states: States,
    lists: Mapping[int, Sequence[int]],
    branch: Callable[[int, int, int], tuple[str, Block]],
) -> dict[int, Block] | None:
    """For each leaf, an if/elif chain over its list of transitions, if that is little code.

    `branch(leaf, place in the list, transition)` gives a test and what to do if it holds.
    """
    counts = [len(listed) for listed in lists.values()]
    if max(counts) > _LONGEST_CHAIN or not states.lowering.may_unroll(sum(counts)):
        return None
    return states.lowering.if_compact(
        {
            leaf: first_of(branch(leaf, *each) for each in enumerate(listed))
            for leaf, listed in lists.items()
        }
    )


def eligible(states: States, transition: TransitionRow, source: int) -> str:
    """The test of its signals, windows and condition, in that order."""
    lowering = states.lowering
    scope = states.scope(source, transition.index, running=True)
    signals = [
        lowering.observed("signal", scope, lowering.variable(name, scope), name=name)
        for name in transition.on
    ]
    tests = [disjunction(signals)] if signals else []
    tests += [_window(states, scope, window) for window in transition.windows]
    if transition.condition is not None:
        tests.append(Expressions(lowering, scope).text(transition.condition))
    return lowering.observed("eligible", scope, conjunction(tests))


def as_rival(states: States, transition: TransitionRow, source: int) -> Block:
    """For the traced step: offer its test, which the tick itself may never have reached."""
    scope = states.scope(source, transition.index)
    return states.lowering.mark("rival", scope, f"lambda: {eligible(states, transition, source)}")


def switch_function(states: States) -> str:
    """`(row, work, i, leaf, fired, target, keep)` does step 5.

    `target` is the new deepest state, or -1, and `keep` is how many states stay active.
    """
    lowering, layer, table = states.lowering, states.layer, states.table
    clocks: dict[int, Block] = {}
    actions: dict[int, Block] = {}
    for transition in (t for t in table.transitions if t.enabled):
        clocks[transition.index], actions[transition.index] = _action(states, transition)
    needs_clocks = any(clocks.values())
    body: list[Instruction] = [
        *lowering.mark("switch", states.scope(ROOT), "fired", "target"),
        *([Assign("source_time", "0"), Assign("source_progress", "0.0")] if needs_clocks else []),
        If("fired >= 0", [Switch("fired", clocks)]),
        Do(f"{states.leave_function}(row, work, i, leaf, {states.depth_of('leaf')}, keep, False)"),
        If("fired >= 0", [Switch("fired", actions)]),
        Assign(in_row(layer.state), "target"),
        states.note(SWITCHED, "leaf", f"(fired + 1) * {SWITCH_BASE} + target + 1"),
    ]
    arrive: list[Instruction] = [Assign(in_row(layer.entering), "keep + 1")]
    if table.same_tick:
        arrive.append(Do(f"{states.enter_function}(row, work, i, target)"))
    if table.kind == "tree":
        arrive = [If(f"target >= 0 and {states.depth_of('target')} >= keep", arrive)]
    parameters = "row, work, i, leaf, fired, target, keep"
    return lowering.define(f"switch_{table.index}", parameters, [*body, *arrive])


def _action(states: States, transition: TransitionRow) -> tuple[Block, Block]:
    """What to do before the exits, which clear the source's clocks, and what to do after."""
    reads_clock = Usage().add_terms(transition.do).reads_clock
    before: dict[int, Block] = {}
    after: dict[int, Block] = {}
    for source in transition.sources if transition.do else ():
        scope = states.scope(source, transition.index)
        if reads_clock:
            before[source] = [
                Assign("source_time", scope.time),
                Assign("source_progress", scope.progress),
            ]
        scope = replace(scope, time="source_time", progress="source_progress")
        after[source] = statements(states.lowering, scope, transition.do)
    if states.table.kind == "machine":
        return [Switch("leaf", before)] if before else [], [Switch("leaf", after)] if after else []
    return next(iter(before.values()), []), [
        *next(iter(after.values()), []),
        *_end(states, transition),
    ]


def _end(states: States, transition: TransitionRow) -> Block:
    """Disarm a tree transition's delay, and record the result of the tree that it ends."""
    layer = states.layer
    block = []
    if delay := layer.cell(transition.sources[0], f"delay {transition.id}"):
        block.append(Assign(in_row(delay), "0"))
    if transition.ends:
        ended = layer.status if transition.target == ROOT else layer.cell(transition.target, "link")
        assert ended
        block.append(Assign(in_row(ended), hole(transition.ends)))
    block += [Assign(in_row(layer.last_child[at]), str(NO_STATE)) for at in transition.forgets]
    return block


def _window(states: States, scope: Scope, window: Window) -> str:
    current, previous = scope.time, f"{scope.time} - flicks"
    shown = (previous, current)
    start, end = window.start, window.end
    if window.clock == "seconds":
        start, end = int(start), None if end is None else int(end)
    elif duration := states.duration(scope.state):
        start, end = reached_at(start, duration), end and reached_at(end, duration)
        shown = (f"min(({previous}) / {hole(duration)}, 1.0)", scope.progress)
    else:
        current, previous = scope.progress, states.previous_progress(scope.state) or "0.0"
        shown = (previous, current)
    tests = [f"{current} >= {hole(start)}"]
    if end is not None:
        tests.append(f"{previous} < {hole(end)}")
    return states.lowering.observed("window", scope, conjunction(tests), *shown, window=window)
