"""Steps 1 to 4 of a tree layer's tick."""

from collections.abc import Iterable
from itertools import accumulate

from tickwise.codegen.ir import (
    Assign,
    Block,
    Do,
    For,
    If,
    Instruction,
    Switch,
    conjunction,
    first_of,
    hole,
)
from tickwise.codegen.lowering.context import in_row
from tickwise.codegen.lowering.selection import select_function
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.transitions import (
    NO_TRANSITION,
    as_rival,
    eligible,
    first_to_hold,
    switch_function,
)
from tickwise.compiler.tables import ROOT, LayerTable, StateRow, TransitionRow
from tickwise.data.services import Result


def choose(states: States) -> tuple[Block, Block]:
    """The steps up to the choice of a new path, and then the step that takes it."""
    layer, table = states.layer, states.table
    select = select_function(states)
    start = [
        Assign("leaf", f"{select}(row, work, i, {ROOT}, 0)"),
        Assign(in_row(layer.state), "leaf"),
        If("leaf >= 0", [Assign(in_row(layer.entering), "1")]),
    ]
    updates: dict[int, Block] = {
        state.index: [*states.update(state), *_complete(states, state)] for state in table.states
    }
    reselect = [
        Assign("target", f"{select}(row, work, i, {ROOT}, 0)"),
        Assign("keep", "0"),
        Assign("switching", "True"),
    ]
    restart = If("not switching and not waiting", reselect)
    run = [
        If(in_row(layer.entering), [Do(f"{states.enter_function}(row, work, i, leaf)")], (), True),
        Assign("done", "-1"),
        Assign("result", "0"),
        *_update_and_compete(states, updates, select),
        If("done >= 0 and not switching", [*_after_completion(states, select), restart], (), True),
        *(_offer_rivals(states) if states.lowering.traced else []),
    ]
    is_open = [f"{in_row(layer.status)} == 0"] if layer.status else []
    before = [
        *(Assign(name, "False") for name in ("switching", "waiting")),
        *(Assign(name, str(NO_TRANSITION)) for name in ("fired", "target", "keep")),
        If(conjunction(["leaf < 0", *is_open]), start, is_rare=True),
        If("leaf >= 0", run),
    ]
    take = Do(f"{switch_function(states)}(row, work, i, leaf, fired, target, keep)")
    return before, [If("switching", [take], is_rare=True)]


def _complete(states: States, state: StateRow) -> Block:
    """Make `done` the completed state nearest the root, and `result` how it ended."""
    failed, succeeded = states.outcome(state)
    scope = states.scope(state.index)
    branches = [
        (test, [Assign("done", hole(state.index)), Assign("result", f"{result:d}")])
        for test, result in ((failed, Result.FAILED), (succeeded, Result.SUCCEEDED))
        if test != "False"
    ]
    report = states.lowering.mark("completed", scope, "result")
    settle = first_of((test, [*body, *report]) for test, body in branches)
    return [If(conjunction([*states.may_have_ended(state), "done < 0"]), settle, is_rare=True)]


def _leaving(table: LayerTable, state: StateRow) -> list[TransitionRow]:
    """The transitions of `state` and of all above it, leaf to root, in file order."""
    indexes = [
        index for above in reversed(state.chain) for index in table.states[above].transitions
    ]
    return [table.transitions[index] for index in (*indexes, *table.root_transitions)]


def _is_left_out(transition: TransitionRow, leaf: StateRow) -> bool:
    """`from: any` skips a target that is active, and has no say once its subtree has ended."""
    is_active = not transition.ends and transition.target in leaf.chain
    return transition.from_any and (is_active or transition.sources[0] == leaf.index)


def _delay(states: States, transition: TransitionRow) -> str | None:
    cell = states.layer.cell(transition.sources[0], f"delay {transition.id}")
    return in_row(cell) if cell else None


def _each_listed(
    states: States,
    lists: Iterable[list[int]],
    key: str,
    cases: dict[int, Block],
    then: Block = (),
    is_begun: bool = False,
) -> Block:
    """Run the case for each number in the list that belongs to the state called `key`.

    `is_begun` says that the cases have been run up to the place `reached`, which set `fired`.
    """
    listed = list(lists)
    if not any(listed):
        return []
    first = states.lowering.table("FIRST_EDGES", list(accumulate(map(len, listed), initial=0)))
    edges = states.lowering.table("EDGES", [edge for edges in listed for edge in edges])
    case: Block = [Assign("edge", f"{edges}[place]"), Switch("edge", cases)]
    start, case = (" + reached", [If("fired < 0", case)]) if is_begun else ("", case)
    return [For("place", f"{first}[{key}]{start}, {first}[{key} + 1]", [*case, *then])]


def _count_down(states: States) -> Block:
    """Arm delays and run them down, whichever transition wins. Edge 2n + 1 disarms delay n."""
    table = states.table
    cases: dict[int, Block] = {}
    for transition in table.transitions:
        if transition.delay is None or not (delay := _delay(states, transition)):
            continue
        source = transition.sources[0]
        arm: Block = []
        if not transition.on_results:
            armed = Assign(delay, hole(transition.delay + 1))
            arm = [If(eligible(states, transition, source), [armed])]
        cases[2 * transition.index] = [
            If(f"{delay} > 0", [Assign(delay, f"max(1, {delay} - flicks)")], arm),
            *states.lowering.mark("delay", states.scope(source, transition.index), delay),
        ]
        cases[2 * transition.index + 1] = [Assign(delay, "0")]
    lists = (
        [2 * t.index + _is_left_out(t, leaf) for t in _leaving(table, leaf) if t.delay is not None]
        for leaf in table.states
    )
    return _each_listed(states, lists, "leaf", cases)


def _update_and_compete(states: States, updates: dict[int, Block], select: str) -> Block:
    """Update the path, and try the transitions best first.

    In most ticks none holds, which a chain of tests for each leaf finds out quicker than a loop.
    """
    table = states.table
    competing = (t for t in table.transitions if t.enabled and _competes_each_tick(t))
    tests = {transition.index: _on_tick(states, transition) for transition in competing}

    def by_priority(leaf: StateRow) -> list[int]:
        listed = (t for t in _leaving(table, leaf) if t.index in tests)
        ranked = sorted(listed, key=lambda transition: -transition.priority)
        return [t.index for t in ranked if not _is_left_out(t, leaf)]

    def branch(_: int, place: int, index: int) -> tuple[str, Block]:
        return tests[index], [Assign("fired", hole(index)), Assign("reached", hole(place))]

    lists = {leaf.index: by_priority(leaf) for leaf in table.states}
    paths, chains = states.paths(updates), first_to_hold(states, lists, branch)
    cases: dict[int, Block] = {
        n: [If(test, [Assign("fired", "edge")])] for n, test in tests.items()
    }
    take = [If("fired >= 0", _aim(states, select))]
    compete = _each_listed(states, lists.values(), "leaf", cases, take, is_begun=bool(chains))
    update: Block = [Switch("leaf", paths)] if paths else states.down_the_path(updates)
    count_down = _count_down(states)
    if not chains:
        return [*update, *count_down, *compete]
    test: Block = [*update, *count_down, Switch("leaf", chains)]
    if paths and not count_down and not states.lowering.native:
        test = [Switch("leaf", {leaf: [*paths[leaf], *chains[leaf]] for leaf in paths})]
    declare = [Assign("reached", "0")] if states.lowering.native else []
    return [*declare, *test, If("fired >= 0", compete, is_rare=True)]


def _after_completion(states: States, select: str) -> Block:
    """Try the transitions that wait for `done`'s result, on itself and then upward."""
    table = states.table
    cases = {
        t.index: _on_result(states, t) for t in table.transitions if t.enabled and t.on_results
    }

    def upward(done: StateRow) -> list[int]:
        listed = (t for t in _leaving(table, done) if t.on_results)
        return [t.index for t in sorted(listed, key=lambda t: (-t.sources[0], -t.priority))]

    take = [If("fired >= 0", _aim(states, select))]
    return _each_listed(states, map(upward, table.states), "done", cases, take)


def _offer_rivals(states: States) -> Block:
    table = states.table
    cases = {t.index: as_rival(states, t, t.sources[0]) for t in table.transitions if t.enabled}
    lists = ([t.index for t in _leaving(table, leaf)] for leaf in table.states)
    return [If("switching", _each_listed(states, lists, "leaf", cases))]


def _competes_each_tick(transition: TransitionRow) -> bool:
    return not transition.on_results or transition.delay is not None


def _on_tick(states: States, transition: TransitionRow) -> str:
    delay = _delay(states, transition)
    return f"{delay} == 1" if delay else eligible(states, transition, transition.sources[0])


def _on_result(states: States, transition: TransitionRow) -> Block:
    """A delayed transition keeps the completed state waiting until the delay has run out."""
    tests = [f"result == {hole(transition.on_results[0])}"] * (len(transition.on_results) == 1)
    if transition.from_any and transition.sources[0] != ROOT:
        tests.append(f"leaf != {hole(transition.sources[0])}")
    if transition.from_any and not transition.ends:
        depth = hole(states.table.states[transition.target].depth)
        tests.append(f"{states.ancestor('leaf', depth)} != {hole(transition.target)}")
    holds = eligible(states, transition, transition.sources[0])
    delay = _delay(states, transition)
    if not delay or not transition.delay:
        return [If(conjunction([*tests, holds]), [Assign("fired", "edge")])]
    wait: list[Instruction] = [Assign("waiting", "True"), Do("break")]
    report = states.lowering.mark("delay", states.scope(ROOT, transition.index), delay)
    arm = [Assign(delay, hole(transition.delay + 1)), *report, *wait]
    waits = first_of([(f"{delay} > 1", wait), (f"{delay} == 0 and {holds}", arm)])
    return [If(conjunction(tests), waits)]


def _aim(states: States, select: str) -> Block:
    """Take `fired` if its target can be selected, and otherwise forget it."""
    table, lowering = states.table, states.lowering
    targets = lowering.table("TARGETS", [t.target for t in table.transitions])
    selects: Block = [
        Assign("keep", f"shared_depth({states.chains}, {states.layer.depth}, leaf, target)"),
        Assign("target", f"{select}(row, work, i, target, keep)"),
        Assign("switching", "target >= 0"),
    ]
    if any(transition.ends for transition in table.transitions):
        ends = lowering.table("ENDS", [int(t.ends or 0) for t in table.transitions])
        keep = Assign("keep", f"{states.depth_of('target')} + 1 if target >= 0 else 0")
        selects = [If(f"{ends}[fired]", [keep, Assign("switching", "True")], selects)]
    return [
        *lowering.mark("aim", states.scope(ROOT), "fired"),
        Assign("target", f"{targets}[fired]"),
        *selects,
        If("switching", [Do("break")]),
        Assign("fired", str(NO_TRANSITION)),
    ]
