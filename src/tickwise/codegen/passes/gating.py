"""Spares machine code the branches of a machine or a tree that are seldom taken."""

import operator
from collections.abc import Sequence
from functools import reduce

from tickwise.codegen import ir
from tickwise.codegen.gates import Check, always_open, plan_gates
from tickwise.codegen.ir import Assign, Block, Do, Expr, If, Stage
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import DONE, LEAF, TIME
from tickwise.codegen.passes.tracing import UNTRACED
from tickwise.compiler import terms
from tickwise.compiler.tables import Role
from tickwise.data.fields import BOOL
from tickwise.layout.cells import Cell

# More checks than this cost more than the branches that they spare.
_MOST_CHECKS = 20
# Set for a row in which a gate has found all of the graph's signals down.
SIGNALS_ARE_DOWN = ir.Local("signals_are_down", BOOL)


def gated(layers: Sequence[States], stage: Stage) -> Block:
    return (_entry if stage.name == "entry" else _choice)(layers[stage.layer], stage.body)


def _entry(states: States, body: Block) -> Block:
    """Only enter a leaf whose entry does something, or is listened to."""
    if states.table.same_tick:
        return body
    entering = in_row(states.layer.entering)
    matters = states.entry_matters(LEAF)
    if matters is True:
        return body
    enter = If(matters, [Do(states.enter(LEAF))], is_rare=True)
    return [If(entering, [enter, Assign(entering, 0)], is_rare=True)]


def _choice(states: States, body: Block) -> Block:
    """Only try the transitions if a gate is open, unless one mostly would be."""
    if any(row.delay is not None for row in states.table.transitions):
        return body
    gates = plan_gates(states.lowering.layout, states.layer, _MOST_CHECKS)
    if not gates or 2 * always_open(gates) > len(states.ends):
        return body
    # As a transition sees them: the states that they name need not be active.
    scope = states.scope(states.ends[0].index, transition=0, running=True)
    expressions = Expressions(states.lowering, scope)
    signals = states.lowering.layout.named(Role.SIGNAL)

    def value(term: terms.Expression) -> Expr:
        return ir.rewrite(expressions.value(term), UNTRACED)

    def test(check: Check, bounds: list[float]) -> Expr:
        subject: Expr = ir.Const(0) if states.table.kind == "tree" else TIME
        if isinstance(check.subject, Cell):
            subject = in_row(check.subject)
        elif check.subject:
            subject = value(check.subject)
        is_tuned = ir.type_of(subject) != BOOL and not isinstance(subject, ir.Const)
        if len(set(bounds)) == 1 and not is_tuned:
            bound: Expr = ir.datum(bounds[0])
        else:
            # Even a table that is never tuned is quickest to reach beside the settings.
            bound = ir.table("BOUNDS", bounds, is_setting=True)[LEAF]
            subject = states.lowering.workspace.as_stored(subject) if check.at_least else subject
        return subject >= bound if check.at_least else subject <= bound

    # A signal is seldom up, so one branch on it costs less than looking up its bound.
    is_up: dict[str, Expr] = {}
    by_signal: list[ir.Operand] = []
    others: list[Expr] = []
    for gate in gates:
        is_open = reduce(operator.and_, map(test, gate, gate.values()))
        match list(gate.items()):
            case [(Check(terms.Read(name) as signal, True), bounds)] if (
                name in signals and min(bounds) > 0
            ):
                is_up[name] = value(signal)
                by_signal.append(ir.all_of(is_up[name], is_open))
            case _:
                others.append(is_open)
    at_once = [reduce(operator.or_, others)] if others else []
    may_fire = ir.any_of(*by_signal, *at_once)
    if states.table.kind != "tree":
        return [If(may_fire, body, is_rare=True)]
    # Behind one test, the usual way through need not remember that nothing has completed.
    *contest, pass_on = body
    has_news = ir.any_of(DONE >= 0, *is_up.values(), *at_once)
    sees_all = is_up.keys() == signals.keys() and not states.owns_signals
    calm = [Assign(SIGNALS_ARE_DOWN, True)] if sees_all else []
    return [If(has_news, [If(may_fire, contest, is_rare=True), pass_on], calm, is_rare=True)]
