"""Cooldowns, buffered signals, conditions that must hold for a time, and time that is carried."""

from collections.abc import Iterator
from functools import reduce

from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, Expr, If, Local, Operand, Switch
from tickwise.codegen.lowering.context import Scope
from tickwise.codegen.lowering.durations import flicks
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.state_terms import is_active, is_within
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import FLICKS, LEAF
from tickwise.compiler.lookup import span_of
from tickwise.compiler.precedence import barred, leaving
from tickwise.compiler.tables import StateRow, TransitionRow
from tickwise.compiler.timing import restricted_targets, waits_only_for_time
from tickwise.compiler.usage import Usage
from tickwise.data.fields import BOOL, INT

_COUNTING, _HOLDS = Local("counting"), Local("holds", BOOL)


def cool_down(states: States) -> Block:
    cells = map(in_row, states.layer.timers.cooldowns.values())
    return [If(c > 0, [Assign(c, ir.call(max, 0, c - FLICKS, returns=INT))]) for c in cells]


def may_enter(states: States, scope: Scope, state: StateRow) -> Expr:
    """For a state that is disabled or has a cooldown. One that is active or paused would have to
    exit first, which would start its cooldown.
    """
    layer = states.layer
    if not state.enabled:
        return scope.probe("entry", False, 0, False, False, name=state.path)
    assert state.cooldown is not None
    left, active = in_row(layer.timers.cooldowns[state.index]), is_active(layer, state.index)
    paused: Operand = False
    if layer.paused and state.index in layer.pausing.pausable:
        span, leaves = span_of(layer.table, state.index), in_row(layer.paused)
        paused = ir.any_of(*(is_within(leaves[at], span) for at in range(layer.pausing.capacity)))
    is_none = not isinstance(state.cooldown, int) and flicks(states.lowering, state.cooldown).eq(0)
    present = active if paused is False else ir.any_of(active, paused)
    return scope.probe(
        "entry", ir.Select(present, is_none, left <= 0), left, active, paused, name=state.path
    )


def entry_tests(states: States, scope: Scope, transition: TransitionRow) -> Iterator[Operand]:
    """What a machine asks of the states that it would enter. A tree asks as it selects."""
    for state in restricted_targets(states.table, transition):
        test = may_enter(states, scope, state)
        stays = state.index != transition.target and state.enabled
        yield ir.any_of(is_active(states.layer, state.index), test) if stays else test


def keep_time(states: States) -> Block:
    """What a layer does between its updates and its choice."""
    return [*age_buffers(states), *_count_holds(states)]


def age_buffers(states: States) -> Block:
    block: list[ir.Statement] = []
    for name, cell in states.layer.timers.buffers.items():
        age, lengths = in_row(cell), states.layer.timers.buffer_lengths[name]
        longest = reduce(
            lambda one, other: ir.call(max, one, other, returns=INT),
            (flicks(states.lowering, length) for length in lengths),
        )
        older = Assign(age, ir.Select(age + FLICKS - 1 > longest, 0, age + FLICKS))
        is_up = states.lowering.variable(name, states.root)
        block += ir.first_of([(is_up, [Assign(age, 1)]), (age, [older])])
    return block


def signal_test(states: States, scope: Scope, transition: TransitionRow, name: str) -> Expr:
    is_up = states.lowering.variable(name, scope)
    if transition.buffer is None:
        return scope.probe("signal", is_up, name=name)
    age, length = (
        in_row(states.layer.timers.buffers[name]),
        flicks(states.lowering, transition.buffer),
    )
    counts = ir.any_of(is_up, ir.all_of(age > 0, age - 1 <= length))
    return scope.probe("signal", counts, is_up, age, length, name=name)


def use_signals(states: States, transition: TransitionRow) -> Block:
    """Take the signals that counted for a transition out of the layer's buffers."""
    buffers, length = states.layer.timers.buffers, flicks(states.lowering, transition.buffer or 0)
    ages = (in_row(buffers[name]) for name in transition.on if name in buffers)
    return [If(age - 1 <= length, [Assign(age, 0)]) for age in ages]


def has_held(states: States, scope: Scope, transition: TransitionRow) -> Expr:
    assert transition.held_for is not None
    held = in_row(states.layer.timers.holds[transition.id])
    length = flicks(states.lowering, transition.held_for)
    return scope.probe("held", held > length, held, length)


def drop_holds(states: States) -> Block:
    return [Assign(in_row(cell), 0) for cell in states.layer.timers.holds.values()]


def after_firing(states: States, transition: TransitionRow) -> Block:
    """A delayed transition used its signals when it was armed."""
    held = states.layer.timers.holds.get(transition.id)
    used = use_signals(states, transition) if transition.delay is None else ()
    return [*used, *([Assign(in_row(held), 0)] if held else ())]


def measure_left_over(states: States, scope: Scope, transition: TransitionRow) -> Block:
    """For a transition with `carry`, before its source exits."""
    after, cell = transition.windows[0].start, states.layer.timers.left_over
    assert cell
    assert not isinstance(after, float)
    left_over = in_row(cell)
    beyond = scope.time - flicks(states.lowering, after)
    # A bound `after` may have grown while a delay ran.
    block: list[ir.Statement] = [Assign(left_over, ir.call(max, beyond, 0, returns=INT))]
    if not waits_only_for_time(states.table, transition):
        block.append(If(left_over >= FLICKS, [Assign(left_over, 0)]))
    return [*block, scope.mark("carried", left_over)]


def _count_holds(states: States) -> Block:
    """Test each condition that has `for`, once, as the deepest of its active sources sees it."""
    table, holds = states.table, states.layer.timers.holds
    if not holds:
        return []
    numbers = {identity: [-1] * len(table.states) for identity in holds}
    tests: dict[str, dict[tuple[int, int], int]] = {identity: {} for identity in holds}
    is_varied = {
        row.index: table.kind == "machine" and Usage().add_terms([row.condition]).reads_clock
        for row in table.transitions
        if row.id in holds
    }
    for leaf in states.ends:
        for row in leaving(table, leaf):
            if row.id in holds and numbers[row.id][leaf.index] < 0 and not barred(row, leaf):
                source = leaf.index if is_varied[row.index] else row.sources[0]
                own = tests[row.id]
                numbers[row.id][leaf.index] = own.setdefault((row.index, source), len(own))
    block: list[ir.Statement] = []
    for identity, cell in holds.items():
        cases = {number: _test(states, *edge) for edge, number in tests[identity].items()}
        held = in_row(cell)
        block += [
            Assign(_COUNTING, ir.table("HOLD_TESTS", numbers[identity])[LEAF]),
            Assign(_HOLDS, False),
            If(_COUNTING >= 0, [Switch(_COUNTING, cases)] if cases else []),
            Assign(held, ir.Select(_HOLDS, ir.call(max, held, 1, returns=INT) + FLICKS, 0)),
        ]
    return block


def _test(states: States, transition: int, source: int) -> Block:
    scope = states.scope(source, transition, running=True)
    condition = states.table.transitions[transition].condition
    assert condition
    return [
        Assign(_HOLDS, Expressions(states.lowering, scope).value(condition)),
        scope.mark("counted"),
    ]
