"""Selecting a path through a tree."""

import math
from itertools import accumulate

from tickwise.codegen import ir, library
from tickwise.codegen.ir import (
    Assign,
    Block,
    Expr,
    For,
    If,
    Local,
    Operand,
    Return,
    Switch,
    Unary,
    call,
)
from tickwise.codegen.lowering.context import Routine
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.foregone import IN_ORDER, WEIGHED, Foregone, options
from tickwise.codegen.lowering.state_terms import is_within
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.timers import may_enter
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import DEPTH, KEEP, PLACE, STATE, TARGET
from tickwise.compiler.lookup import span_of
from tickwise.compiler.tables import ROOT
from tickwise.compiler.timing import is_restricted
from tickwise.data.fields import BOOL, FLOAT, INT
from tickwise.layout.layer import NO_STATE

_RUNNING = Local("running")
_NODE, _FIRST, _STOP, _TURN = map(Local, ("node", "first", "stop", "turn"))
_CHILD, _OPTION, _END = map(Local, ("child", "option", "end"))
_SPENT, _ALLOWED = Local("spent", BOOL), Local("allowed", BOOL)


def define_select(states: States, foregone: Foregone) -> Routine:
    """`(target, keep, running=-1)` gives the deepest state of the path through `target`, or -1.

    The path to `running` is one that may go on: its cooldowns do not count, and the search ends
    at a sequence above it.

    The first `keep` states of that path are active already. It searches depth first without
    recursion: `work.tried[state + 1]` counts the children that it has tried. The tables count
    states from 1, to make room for ROOT.
    """
    table, root = states.table, states.root
    below = {state: options(table, state) for state in range(ROOT, len(table.states))}
    first = ir.table("FIRST_CHILDREN", accumulate(map(len, below.values()), initial=0))
    children = ir.table("CHILDREN", (child for listed in below.values() for child in listed))
    parents = ir.table("PARENTS", (state.parent for state in table.states))
    is_needed = any(row.implied in ("repeat", "retry", "reselect") for row in table.transitions)
    running = [_RUNNING] if is_needed else []
    allows = _define_allows(states, running)
    is_weighed = any(state.select in WEIGHED for state in table.states)
    score = _define_score(states) if is_weighed else None
    tried = states.lowering.workspace.array("tried", INT)[_NODE]
    picks = {s + 1: _pick(states, s, children, allows, score) for s in below if below[s]}
    for state in table.states if any(state.reselect is not None for state in table.states) else ():
        if state.select == "sequence" and state.children:
            goes_on = is_within(_RUNNING, span_of(table, state.index)[1:])
            found = [Return(root.probe("selected", _NODE - 1))]
            picks[state.index + 1] = [If(goes_on, found), *picks[state.index + 1]]
    refused = [Return(root.probe("selected", -1))]
    required = If(Unary("not", allows(states.ancestor(TARGET, DEPTH))), refused)
    back_up = [If(_NODE.eq(TARGET + 1), refused), Assign(_NODE, parents[_NODE - 1] + 1)]
    search = [
        Assign(_FIRST, first[_NODE]),
        Assign(_STOP, first[_NODE + 1]),
        If(_FIRST.eq(_STOP), [Return(root.probe("selected", _NODE - 1))]),
        Assign(_TURN, tried),
        Assign(tried, _TURN + 1),
        Assign(_CHILD, -1),
        Assign(_SPENT, False),
        Switch(_NODE, picks),
        If(_SPENT, back_up, [If(_CHILD >= 0, [Assign(_NODE, _CHILD + 1), Assign(tried, 0)])]),
    ]
    body = [
        ir.Either(_shortcut(foregone, len(table.states)), []),
        root.mark("select", TARGET),
        If(TARGET >= 0, [For(DEPTH, [KEEP, states.depths[TARGET] + 1], [required])]),
        Assign(_NODE, TARGET + 1),
        Assign(tried, 0),
        ir.Loop(search),
    ]
    select = states.lowering.define(f"select_{table.index}", [TARGET, KEEP, *running], body, INT)
    return lambda target, keep, leaf=NO_STATE: select(target, keep, *[leaf] * is_needed)


def _shortcut(foregone: Foregone, count: int) -> Block:
    """Return at once for a target whose selection is foregone."""
    found = map(foregone.selected, range(ROOT, count))
    ends = ir.table("FOREGONE", (NO_STATE if end is None else end for end in found))
    shortcut = [Assign(_END, ends[TARGET + 1]), If(_END >= 0, [Return(_END)])]
    return shortcut if max(ends.value) >= 0 else []


def _define_allows(states: States, running: list[Local]) -> Routine:
    cases: dict[int, Block] = {}
    for state in states.table.states:
        scope = states.scope(state.index)
        tests: list[Operand] = [may_enter(states, scope, state)] if is_restricted(state) else []
        if tests and running and state.enabled:
            tests = [ir.any_of(is_within(_RUNNING, span_of(states.table, state.index)), *tests)]
        tests += [Expressions(states.lowering, scope).value(state.require)] if state.require else []
        cases[state.index] = [Assign(_ALLOWED, ir.all_of(*tests))] if tests else []
    report = states.root.mark("require", STATE, _ALLOWED)
    body = [Assign(_ALLOWED, True), Switch(STATE, cases), report, Return(_ALLOWED)]
    allows = states.lowering.define(f"allows_{states.table.index}", [STATE, *running], body, BOOL)
    return lambda state: allows(state, *running)


def _define_score(states: States) -> Routine:
    """A state with no score has 0 under `utility`, and otherwise 1. `random` ignores scores."""
    lowering, table = states.lowering, states.table
    cases: dict[int, Block] = {}
    for state in table.states:
        mode = "first" if state.parent == ROOT else table.states[state.parent].select
        scope = states.scope(state.index)
        score: Expr = ir.datum(0.0 if mode == "utility" else 1.0)
        if state.score is not None and mode in ("utility", "weighted"):
            score = call(float, Expressions(lowering, scope).value(state.score), returns=FLOAT)
            score = call(library.checked_score, score, returns=FLOAT)
        cases[state.index] = [Return(scope.probe("score", score))]
    return lowering.define(f"score_{table.index}", [STATE], [Switch(STATE, cases)], FLOAT)


def _pick(
    states: States, index: int, children: Expr, allows: Routine, score: Routine | None
) -> Block:
    """Set `child` to the next one to descend into, if this turn has one, or else `spent`."""
    mode = "first" if index == ROOT else states.table.states[index].select
    place, spent, nobody = _FIRST + _TURN, [Assign(_SPENT, True)], [Assign(_CHILD, -1)]
    check = If(ir.all_of(_CHILD >= 0, Unary("not", allows(_CHILD))), nobody)
    if mode in IN_ORDER:
        return [If(place < _STOP, [Assign(_CHILD, children[place]), check], spent)]
    if mode == "last":
        last = in_row(states.layer.last_child[index])
        others = [Assign(_CHILD, children[place - 1]), If(_CHILD.eq(last), nobody)]
        return [If(_TURN.eq(0), [Assign(_CHILD, last)], [If(place <= _STOP, others, spent)]), check]
    assert score
    workspace = states.lowering.workspace
    weights = workspace.array("weights", FLOAT)
    weight = ir.Select(allows(_OPTION), score(_OPTION), math.nan)
    weigh = [Assign(_OPTION, children[PLACE]), Assign(weights[PLACE], weight)]
    take = call(library.take_best, weights, _FIRST, _STOP, returns=INT)
    if mode != "utility":
        take = call(library.take_by_chance, *take.arguments, workspace.random(), returns=INT)
    return [
        If(_TURN.eq(0), [For(PLACE, [_FIRST, _STOP], weigh)]),
        Assign(PLACE, take),
        If(PLACE >= 0, [Assign(_CHILD, children[PLACE]), Assign(weights[PLACE], math.nan)], spent),
    ]
