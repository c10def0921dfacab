"""The tick of a layer in the rows that the sieve has found calm."""

from collections.abc import Callable
from itertools import chain

from tickwise.backends.cpython.idling import is_idle
from tickwise.backends.numpy.scripts import clock_of
from tickwise.backends.numpy.sifting import BUSY, FIRST_CALM, CalmLeaves
from tickwise.codegen import ir, primitives
from tickwise.codegen.ir import Assign, Block, Do, If, Local, Rules, call
from tickwise.codegen.lowering import layers, timers
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import FLICKS, LEAF, TIME, WORK
from tickwise.codegen.passes.merging import by_shape, merging
from tickwise.codegen.passes.tracing import UNTRACED
from tickwise.compiler.tables import StateRow
from tickwise.data.fields import BOOL, INT
from tickwise.data.services import SUCCEEDED

# The most cases that CPython tests one after another.
MERGING = merging(3)
_RETURNED, _ENDED = Local("returned", None), Local("ended", BOOL)
_HAS_RESULT = ir.Binary("is not", _RETURNED, ir.Const(None))


def calm_cases(
    states: States, rules: Rules, is_bare: bool, prelude: Block
) -> tuple[CalmLeaves, dict[int, Block]]:
    """The tick of each leaf if it takes no transition, and its time has been advanced already.

    Leaves with like code get neighbouring numbers, so a comparison or two finds their case.
    `is_bare` says that a row has nothing to run but its layers. `prelude` makes the scratch memory
    ready for a row, and is run only by the cases that use it.
    """
    is_tree = states.table.kind == "tree"
    if not is_tree:
        timer = in_row(states.layer.leaf_time)
        rules = {**rules, Local: lambda local: timer if local is TIME else local}
    updates = ir.rewrite(states.calm_updates if is_tree else states.updates, rules, UNTRACED)
    opening, closing, counting = (
        ir.rewrite(block, rules, UNTRACED)
        for block in (layers.opening(states), layers.closing(states, []), timers.keep_time(states))
    )
    if counting := ir.rewrite(counting, MERGING):
        counting = [Assign(LEAF, in_row(states.layer.state)), *counting]
    needs_prelude = [bool(prelude) and _uses_scratch(update) for update in updates.values()]
    always = bool(prelude) and _uses_scratch([*opening, *counting, *closing])
    finish = _finisher(states, counting, closing, prelude) if is_tree else None
    cases: dict[int, Block] = {}
    for leaf in states.ends:
        is_ready = always or any(needs_prelude[each] for each in leaf.chain)
        steps = [step for each in leaf.chain for step in updates[each]]
        rest = finish(leaf, steps, is_ready) if finish else [*steps, *counting, *closing]
        cases[leaf.index] = [*(prelude if is_ready else ()), *opening, *rest]
    idle = [
        is_bare and s.index in cases and is_idle(cases[s.index], clock_of(states.layer, s))
        for s in states.table.states
    ]
    groups = sorted(by_shape(cases), key=lambda group: (bool(cases[min(group)]), len(group)))
    order = {leaf: number for number, leaf in enumerate(chain(*groups), FIRST_CALM)}
    leaves = CalmLeaves([order.get(index, BUSY) for index in updates], states.has_entry, idle)
    return leaves, {number: cases[leaf] for leaf, number in order.items()}


def quick_result(store: ir.Statement, then: Block = ()) -> Block | ir.Statement:
    """A task mostly returns None, which leaves its result at 0 and so needs no call.

    `then` is run when it has returned something.
    """
    if task := _task_in(store):
        target, called = task
        return [Assign(_RETURNED, called), If(_HAS_RESULT, [_store_result(target), *then])]
    return store


def _task_in(store: ir.Statement) -> tuple[ir.Expr, ir.Operand] | None:
    """The cell of its result and the call, if it runs a task."""
    match store:
        case Assign(target, ir.Call(ir.Symbol(primitives.result_code.__name__), [called])):
            return None if called is _RETURNED else (target, called)
    return None


def _store_result(target: ir.Expr) -> Assign:
    return Assign(target, call(primitives.result_code, _RETURNED, returns=INT))


def _finisher(
    states: States, counting: Block, closing: Block, prelude: Block
) -> Callable[[StateRow, Block, bool], Block]:
    """Completes the updates of a tree's path, which is left to another function if a task ends."""
    name = f"conclude_{states.table.index}"
    conclude = Do(states.lowering.define(name, [FLICKS], layers.conclusion(states))(FLICKS))
    flag: Rules = {Assign: lambda store: quick_result(store, [Assign(_ENDED, True)])}
    # By the id of a step, since paths share theirs.
    flagged: dict[int, Block] = {}

    def finish(leaf: StateRow, steps: Block, is_ready: bool) -> Block:
        get_ready = () if is_ready else prelude
        for step in steps:
            if id(step) not in flagged:
                flagged[id(step)] = ir.rewrite([step], flag)
        if all(flagged[id(step)] == [step] for step in steps):
            return [*steps, *counting, *closing]
        tasks = sum(len(states.table.states[at].tasks) for at in leaf.chain)
        if tasks == 1 and not counting and not closing and (task := _task_in(steps[-1])):
            target, called = task
            ending: Block = [_store_result(target), conclude]
            if onward := layers.on_success(states, leaf):
                has_failed = ir.Binary("is not", _RETURNED, ir.Const(SUCCEEDED, "SUCCEEDED"))
                ending = [If(has_failed, ending, [Assign(target, SUCCEEDED.value), *onward])]
            return [*steps[:-1], Assign(_RETURNED, called), If(_HAS_RESULT, [*get_ready, *ending])]
        each = (part for step in steps for part in flagged[id(step)])
        return [
            Assign(_ENDED, False),
            *each,
            *counting,
            If(_ENDED, [*get_ready, conclude], closing),
        ]

    return finish


def _uses_scratch(block: Block) -> bool:
    """Whether it reaches any part of `work` but the clock."""
    found: list[ir.Node] = []

    def note(node: ir.Member | ir.Call) -> ir.Node:
        if isinstance(node, ir.Call):
            found.extend(each for each in node.arguments if each is WORK)
        elif node.owner is WORK and node.name != "tick":
            found.append(node)
        return node

    ir.rewrite(block, {ir.Member: note, ir.Call: note})
    return bool(found)
