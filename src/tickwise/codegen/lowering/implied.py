"""Choosing the transitions that a tree's keys imply. See `compiler/implied.py`."""

from tickwise.codegen import ir, library
from tickwise.codegen.ir import Assign, Block, Expr, For, If, Local, Operand, all_of, any_of, datum
from tickwise.codegen.lowering.context import Routine
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.transitions import eligible
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import DONE, FIRED, KEEP, LEAF, PLACE, RESULT, SWITCHING, TARGET, TURNED
from tickwise.compiler.tables import ROOT, StateRow, TransitionRow
from tickwise.data.fields import INT
from tickwise.data.services import Result
from tickwise.layout.layer import NO_STATE

_STEP, _RUNNING, _WINNER = map(Local, ("next_step", "running", "winner"))


def report_runs(states: States, state: StateRow) -> Block:
    """Tell a trace how many of a state's runs and tries are over."""
    rows = (states.table.transitions[index] for index in state.transitions)
    counts = states.counts(state.index)
    return [
        states.scope(state.index, row.index).mark("runs", counts[row.implied])
        for row in rows
        if row.implied in counts
    ]


def result_cases(states: States, select: Routine) -> dict[int, Block]:
    """By transition: its case in the loop over those that wait for `result`."""
    rows = [row for row in states.table.transitions if row.implied and row.on_results]
    after = {row.sources[0]: row.target for row in rows if row.implied == "fallback"}
    following = ir.table("FOLLOWING", (after.get(s.index, NO_STATE) for s in states.table.states))
    return {row.index: _take_up(states, row, select, following) for row in rows}


def _take_up(states: States, row: TransitionRow, select: Routine, following: Expr) -> Block:
    """Leave the loop if it fires. A success that leads nowhere goes on as a failure."""
    source, number = states.table.states[row.sources[0]], datum(row.index)
    keep, aim = datum(source.depth), states.root.mark("aim", number)
    if row.implied == "fallback":
        each = [
            aim,
            Assign(TARGET, select(_STEP, keep)),
            Assign(_STEP, following[_STEP]),
            If(any_of(TARGET >= 0, _STEP < 0), [ir.Break()]),
        ]
        search = [Assign(_STEP, datum(row.target)), ir.Loop(each)]
    else:
        spared = datum(source.index if row.target == source.index else NO_STATE)
        search = [aim, Assign(TARGET, select(datum(row.target), keep, spared))]
    fire = [Assign(FIRED, number), Assign(KEEP, keep), Assign(SWITCHING, True), ir.Break()]
    fail = [Assign(RESULT, Result.FAILED.value), Assign(TURNED, number)]
    refused = [*fail, states.root.mark("turned", TURNED)] * (Result.SUCCEEDED in row.on_results)
    test = all_of(RESULT.eq(datum(row.on_results[0])), eligible(states, row, source.index))
    return [If(test, [*search, If(TARGET >= 0, fire), *refused])]


def reselect(states: States, select: Routine) -> Block:
    """Once all else is decided, let each state whose interval is up choose again, outermost first.

    It overrules only a choice that would have stayed inside its running child.
    """
    steps: dict[int, Block] = {state.index: [] for state in states.table.states}
    for row in (row for row in states.table.transitions if row.implied == "reselect"):
        state, number = states.table.states[row.target], datum(row.index)
        below = datum(state.depth + 1)
        is_inside = all_of(below <= KEEP, TARGET >= 0, states.ancestor(TARGET, below).eq(_RUNNING))
        is_free = all_of(_RUNNING >= 0, any_of(ir.Unary("not", SWITCHING), is_inside))
        fire = [
            Assign(FIRED, number),
            Assign(TARGET, _WINNER),
            Assign(KEEP, below),
            Assign(SWITCHING, True),
        ]
        choose = [
            states.root.mark("aim", number),
            Assign(_WINNER, select(datum(state.index), below, LEAF)),
            If(all_of(_WINNER >= 0, states.ancestor(_WINNER, below).ne(_RUNNING)), fire),
        ]
        due = [
            Assign(_RUNNING, states.ancestor(LEAF, below)),
            *_unless_paused(states, row, below),
            If(is_free, choose),
        ]
        steps[state.index] = [If(eligible(states, row, state.index), due, is_rare=True)]
    return states.down_the_path(steps) if any(steps.values()) else []


def _unless_paused(states: States, row: TransitionRow, below: Expr) -> Block:
    """Forget the running child if one of its siblings is paused."""
    layer = states.layer
    if not layer.paused or layer.pausing.pausable.isdisjoint(
        states.table.states[row.target].children
    ):
        return []
    paused = in_row(layer.paused)[PLACE]
    shared = ir.call(library.common_depth, states.chains, layer.depth, LEAF, paused, returns=INT)
    wait = [Assign(_RUNNING, NO_STATE), states.scope(row.target, row.index).mark("child paused")]
    return [For(PLACE, [layer.pausing.capacity], [If(shared.eq(below), wait)])]


def note_ended(states: States) -> Block:
    """Before a switch, note the depths that a result has passed through on its way up."""
    if not (depths := states.ended_depths):
        return []
    table, nowhere = states.table, states.layer.depth

    def reached(row: TransitionRow) -> int:
        source = row.sources[0]
        return (
            nowhere if not row.on_results else 0 if source == ROOT else table.states[source].depth
        )

    top: Expr = ir.table("RESULT_DEPTHS", map(reached, table.transitions))[FIRED]
    bottom: Operand = ir.Select(DONE >= 0, states.depths[DONE], 0)
    return [
        If(
            SWITCHING,
            [Assign(depths[0], ir.Select(FIRED >= 0, top, 0)), Assign(depths[1], bottom)],
            is_rare=True,
        )
    ]
