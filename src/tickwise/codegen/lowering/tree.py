"""Steps 1 to 4 of a tree layer's tick."""

from collections.abc import Container, Mapping
from itertools import starmap

from tickwise.codegen import ir, library
from tickwise.codegen.ir import Assign, Block, Do, Expr, If, Local, Stage, Unary, all_of, datum
from tickwise.codegen.lowering import implied, timers
from tickwise.codegen.lowering.context import Routine
from tickwise.codegen.lowering.durations import flicks
from tickwise.codegen.lowering.foregone import Foregone, Way
from tickwise.codegen.lowering.selection import define_select
from tickwise.codegen.lowering.stack import has_paused
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.transitions import (
    NO_TRANSITION,
    define_switch,
    delay_of,
    each_edge,
    eligible,
    first_edges,
    first_to_hold,
)
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import (
    DONE,
    EDGE,
    FIRED,
    FLICKS,
    KEEP,
    LEAF,
    PLACE,
    RESULT,
    SWITCHING,
    TARGET,
    TURNED,
)
from tickwise.compiler.precedence import awaiting, barred, competes_each_tick, competing, leaving
from tickwise.compiler.tables import ROOT, StateRow, TransitionRow
from tickwise.data.fields import BOOL, INT
from tickwise.data.services import Result

REACHED, _WAITING = Local("reached"), Local("waiting", BOOL)
_IS_STAYING = Unary("not", SWITCHING)
# In the order of `States.outcome`.
_OUTCOMES = (Result.FAILED, Result.SUCCEEDED)


class TreeTick:
    """`choose` has the steps up to the choice of a new path, and `take` the step that takes it."""

    def __init__(self, states: States) -> None:
        layer, foregone = states.layer, Foregone(states)
        select, entering = define_select(states, foregone), in_row(layer.entering)
        start = [
            Assign(LEAF, select(ROOT, 0)),
            Assign(in_row(layer.state), LEAF),
            If(LEAF >= 0, [Assign(entering, 1)]),
            states.root.mark("began"),
        ]
        completions = {s.index: [_complete(states, s)] for s in states.table.states}
        updates = {
            s.index: [*states.updates[s.index], *implied.report_runs(states, s), *checks]
            for s, checks in zip(states.table.states, completions.values(), strict=True)
        }
        take_up = If(FIRED >= 0, _aim(states, select))
        undecided = [
            Assign(SWITCHING, False),
            *(Assign(local, NO_TRANSITION) for local in (FIRED, TARGET, KEEP)),
        ]
        unfinished = [
            Assign(DONE, -1),
            Assign(RESULT, 0),
            *([Assign(TURNED, NO_TRANSITION)] if states.can_turn else []),
        ]
        self.contest = Contest(states, foregone, take_up)
        passed_on = _pass_on(states, foregone, select, take_up)
        pass_on = If(all_of(DONE >= 0, _IS_STAYING), passed_on, is_rare=True)
        run = [
            Stage("entry", states.table.index, [If(entering, [Do(states.enter(LEAF))], (), True)]),
            *unfinished,
            *states.down_the_path(updates),
            *timers.keep_time(states),
            *_count_down(states),
            Stage("choice", states.table.index, [*self.contest.whole, pass_on]),
            *implied.reselect(states, select),
            *implied.note_ended(states),
        ]
        is_open = [in_row(layer.status).eq(0)] if layer.status else []
        self.choose: Block = [
            *undecided,
            If(all_of(LEAF < 0, *is_open), start, is_rare=True),
            If(LEAF >= 0, run, [*timers.age_buffers(states), *timers.drop_holds(states)]),
        ]
        self._completing = [*undecided, *unfinished, *states.down_the_path(completions)]
        self._passing_on = [
            If(all_of(DONE >= 0, _IS_STAYING), passed_on),
            *implied.note_ended(states),
        ]
        self._states, self._foregone, self._switch = states, foregone, define_switch(states)
        take = Do(self._switch(LEAF, FIRED, TARGET, KEEP))
        self.take: Block = [If(SWITCHING, [take], is_rare=True)]

    def conclude(self, resumes: bool) -> Block:
        """Stands for the end of `choose`, after the updates and timers, if no delay is armed, no
        state reselects and no duration is bound. No transition is eligible, unless it `resumes`.
        """
        return [*self._completing, *(self.contest.resume if resumes else ()), *self._passing_on]

    def on_success(self, leaf: StateRow) -> Block:
        """What stands for `conclude` and `take` if the only task on the path has succeeded.

        It is empty unless the graph settles that.
        """
        states = self._states
        (done,) = (state for at in leaf.chain if (state := states.table.states[at]).tasks)
        waits = done.complete == "all" and (done.duration or done.is_link)
        if done.tasks[0].background or waits or states.ended_depths:
            return []
        way = self._foregone.after(done, Result.SUCCEEDED)
        return [Do(self._switch(datum(leaf.index), *map(datum, way)))] if way else []


def _complete(states: States, state: StateRow) -> If:
    report = states.scope(state.index).mark("completed", RESULT)
    (failed, succeeded), may_have_ended = states.outcome(state), states.may_have_ended(state)
    if may_have_ended and [task.background for task in state.tasks] == [False]:
        # Its one task has ended. With a third way out, LLVM would put the common case out of line.
        succeeded = True
    settle = ir.first_of(
        (test, [Assign(DONE, datum(state.index)), Assign(RESULT, result.value), report])
        for test, result in zip((failed, succeeded), _OUTCOMES, strict=True)
        if test is not False
    )
    return If(all_of(*may_have_ended, DONE < 0), settle, is_rare=True)


def _count_down(states: States) -> Block:
    """Arm delays and run them down, whichever transition wins. Edge 2n + 1 disarms delay n."""
    table = states.table
    cases: dict[int, Block] = {}
    for transition in table.transitions:
        if transition.delay is None or not (delay := delay_of(states, transition)):
            continue
        source = transition.sources[0]
        keep = [_arm(states, transition, delay), *states.payloads.keep_through_delay(transition)]
        keep += timers.use_signals(states, transition)
        arm = [] if transition.on_results else [If(eligible(states, transition, source), keep)]
        cases[2 * transition.index] = [
            If(delay > 0, [Assign(delay, ir.call(max, 1, delay - FLICKS, returns=INT))], arm),
            states.scope(source, transition.index).mark("delay", delay),
        ]
        cases[2 * transition.index + 1] = [Assign(delay, 0)]
    lists = (
        [2 * t.index + bool(barred(t, leaf)) for t in leaving(table, leaf) if t.delay]
        for leaf in table.states
    )
    return each_edge(lists, LEAF, cases) if cases else []


def _arm(states: States, transition: TransitionRow, cell: Expr) -> Assign:
    """A bound delay takes some time even if its field is 0, so it ends in the next tick."""
    if isinstance(transition.delay, int):
        return Assign(cell, datum(transition.delay + 1))
    assert transition.delay
    return Assign(cell, flicks(states.lowering, transition.delay, least=1) + 1)


class Contest:
    """Tries the transitions that compete in every tick, best first.

    In most ticks none holds, which a chain of tests for each leaf finds out quicker than a loop.
    `resume` goes on from the place that `chain` has `reached`. It is empty if there are no chains.
    """

    def __init__(self, states: States, foregone: Foregone, take_up: If) -> None:
        table = states.table
        rows = (t for t in table.transitions if t.enabled and competes_each_tick(t))
        self._tests = tests = {row.index: _on_tick(states, row) for row in rows}
        self._lists = lists = {
            s.index: [t.index for t in competing(table, s)] for s in table.states
        }

        def branch(place: int, index: int) -> tuple[Expr, Block]:
            return tests[index], [Assign(FIRED, datum(index)), Assign(REACHED, datum(place))]

        cases = {index: [If(test, [Assign(FIRED, EDGE)])] for index, test in tests.items()}
        self.whole = each_edge(lists.values(), LEAF, cases, [take_up])
        self.resume: Block = []
        if self.whole and (chains := first_to_hold(lists, branch)):
            edges = [(table.transitions[at], s) for s in table.states for at in lists[s.index]]
            place = first_edges(lists.values())[LEAF] + REACHED
            rest = each_edge(lists.values(), LEAF, cases, [take_up], REACHED)
            known = _looked_up(dict(enumerate(starmap(foregone.taking, edges))), place, rest)
            quick = [ir.Declare(REACHED, 0), chains, If(FIRED >= 0, known, is_rare=True)]
            self.whole = [ir.Either(quick, self.whole)]
            found = ir.table("EDGES", (row.index for row, _ in edges))[place]
            self.resume = [If(REACHED >= 0, [Assign(FIRED, found), *known])]

    def chain(self, leaf: int, among: Container[int]) -> Block:
        """Set `reached` to the place of the first of these transitions that is eligible, if any."""
        places = ((place, at) for place, at in enumerate(self._lists[leaf]) if at in among)
        return ir.first_of((self._tests[at], [Assign(REACHED, datum(n))]) for n, at in places)


def _pass_on(states: States, foregone: Foregone, select: Routine, take_up: If) -> Block:
    """Try the transitions that wait for `done`'s result, or else select from the top."""
    table = states.table
    waiting = (t for t in table.transitions if t.enabled and t.on_results and not t.implied)
    cases = {transition.index: _on_result(states, transition) for transition in waiting}
    cases |= implied.result_cases(states, select)
    lists = ([t.index for t in awaiting(table, done)] for done in table.states)
    restart = [Assign(TARGET, select(ROOT, 0)), Assign(KEEP, 0), Assign(SWITCHING, True)]
    search = [
        Assign(_WAITING, False),
        *each_edge(lists, DONE, cases, [take_up]),
        If(all_of(_IS_STAYING, Unary("not", _WAITING)), restart),
    ]
    ways = {
        2 * done.index + result.value: foregone.after(done, result)
        for done in table.states
        for result, test in zip(_OUTCOMES, states.outcome(done), strict=True)
        if test is not False
    }
    return [ir.Either(_looked_up(ways, DONE * 2 + RESULT, search), search)]


def _looked_up(ways: Mapping[int, Way | None], key: Expr, search: Block) -> Block:
    """Take the way that `key` names, or `search` if that one is not foregone."""
    if not any(ways.values()):
        return search
    listed = (ways.get(at) or Way(-1, -1, -1) for at in range(max(ways) + 1))
    columns = map(ir.table, ("FIRES", "LEADS_TO", "KEEPS"), zip(*listed, strict=True))
    fired, target, keep = (column[PLACE] for column in columns)
    take = [
        Assign(FIRED, fired),
        Assign(TARGET, target),
        Assign(KEEP, keep),
        Assign(SWITCHING, True),
    ]
    return [Assign(PLACE, key), If(all(ways.values()) or keep >= 0, take, search)]


def _on_tick(states: States, transition: TransitionRow) -> Expr:
    delay = delay_of(states, transition)
    if not delay:
        return eligible(states, transition, transition.sources[0])
    if transition.stack != "pop":
        return delay.eq(1)
    return ir.Logical("and", [delay.eq(1), has_paused(states.scope(ROOT, transition.index))])


def _on_result(states: States, transition: TransitionRow) -> Block:
    """A delayed transition keeps the completed state waiting until the delay has run out."""
    tests = [RESULT.eq(datum(transition.on_results[0]))] * (len(transition.on_results) == 1)
    if transition.from_any and transition.sources[0] != ROOT:
        tests.append(LEAF.ne(datum(transition.sources[0])))
    if transition.from_any and transition.has_target:
        depth = datum(states.table.states[transition.target].depth)
        tests.append(states.ancestor(LEAF, depth).ne(datum(transition.target)))
    holds, delay = eligible(states, transition, transition.sources[0]), delay_of(states, transition)
    if not delay or not transition.delay:
        return [If(all_of(*tests, holds), [Assign(FIRED, EDGE)])]
    scope = states.scope(ROOT, transition.index)
    wait = [Assign(_WAITING, True), scope.mark("waiting"), ir.Break()]
    arm = [_arm(states, transition, delay), scope.mark("delay", delay), *wait]
    return [If(all_of(*tests), ir.first_of([(delay > 1, wait), (all_of(delay.eq(0), holds), arm)]))]


def _aim(states: States, select: Routine) -> Block:
    """Take `fired` if its target can be selected, and otherwise forget it."""
    table, width = states.table, states.layer.depth
    selects: Block = [
        Assign(
            KEEP, ir.call(library.shared_depth, states.chains, width, LEAF, TARGET, returns=INT)
        ),
        Assign(TARGET, select(TARGET, KEEP)),
        Assign(SWITCHING, TARGET >= 0),
    ]
    if not all(transition.has_target for transition in table.transitions):
        ends = ir.table("SELECTS_NOTHING", (int(not t.has_target) for t in table.transitions))
        keep = Assign(KEEP, ir.Select(TARGET >= 0, states.depths[TARGET] + 1, 0))
        selects = [If(ends[FIRED], [keep, Assign(SWITCHING, True)], selects)]
    return [
        states.root.mark("aim", FIRED),
        Assign(TARGET, states.targets[FIRED]),
        *selects,
        If(SWITCHING, [ir.Break()]),
        Assign(FIRED, NO_TRANSITION),
    ]
