"""The tick of a layer in the rows that the sieve has found calm."""

from collections.abc import Container
from functools import partial
from itertools import chain

from tickwise.backends.cpython.idling import is_idle
from tickwise.backends.cpython.inlining import inlining
from tickwise.backends.numpy.scripts import clock_of
from tickwise.backends.numpy.sifting import BUSY, FIRST_CALM, CalmLeaves, changing
from tickwise.codegen import ir, primitives
from tickwise.codegen.gates import undecided
from tickwise.codegen.ir import Assign, Block, Do, If, Local, Rules, call
from tickwise.codegen.lowering import layers, timers
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.tree import REACHED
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
    """The tick of each leaf if no gate is open, and its time has been advanced already.

    Leaves with like code get neighbouring numbers, so a comparison or two finds their case.
    `is_bare` says that a row has nothing to run but its layers. `prelude` makes the scratch memory
    ready for a row, and is run only by the cases that use it.
    """
    calm = (_CalmTree if states.table.kind == "tree" else _CalmMachine)(states, rules, prelude)
    cases = {leaf.index: calm.case(leaf) for leaf in states.ends}
    idle = [
        is_bare and s.index in cases and is_idle(cases[s.index], clock_of(states.layer, s))
        for s in states.table.states
    ]
    groups = sorted(by_shape(cases), key=lambda group: (bool(cases[min(group)]), len(group)))
    order = {leaf: number for number, leaf in enumerate(chain(*groups), FIRST_CALM)}
    numbers = [order.get(state.index, BUSY) for state in states.table.states]
    leaves = CalmLeaves(numbers, states.has_entry, idle, calm.watched)
    return leaves, {number: cases[leaf] for leaf, number in order.items()}


class _Calm:
    watched: Container[int] = ()

    def __init__(self, states: States, rules: Rules, prelude: Block) -> None:
        self._states, self._prelude = states, prelude
        self._plain = partial(ir.rewrite, rules=rules, first=UNTRACED)
        self._updates = self._plain(ir.rewrite(states.calm_updates, inlining(states.lowering)))
        self._opening = self._plain(layers.opening(states))
        self._closing = self._plain(layers.closing(states, []))
        counting = ir.rewrite(self._plain(timers.keep_time(states)), MERGING)
        self._counting = counting and [Assign(LEAF, in_row(states.layer.state)), *counting]
        around = [*self._opening, *self._counting, *self._closing]
        self._needs_prelude = {
            at for at, it in self._updates.items() if prelude and _uses_scratch(it)
        }
        self._always_needs_prelude = _uses_scratch(around)

    def _begin(self, leaf: StateRow, is_needed: bool = False) -> tuple[Block, Block]:
        """What comes before the updates, and what is left of the prelude."""
        if is_needed or self._always_needs_prelude or self._needs_prelude.intersection(leaf.chain):
            return [*self._prelude, *self._opening], []
        return self._opening, self._prelude

    def _steps(self, leaf: StateRow) -> Block:
        return [step for each in leaf.chain for step in self._updates[each]]


class _CalmMachine(_Calm):
    def __init__(self, states: States, rules: Rules, prelude: Block) -> None:
        timer = in_row(states.layer.leaf_time)
        from_row: Rules = {**rules, Local: lambda local: timer if local is TIME else local}
        super().__init__(states, from_row, prelude)

    def case(self, leaf: StateRow) -> Block:
        return [*self._begin(leaf)[0], *self._steps(leaf), *self._counting, *self._closing]


class _CalmTree(_Calm):
    """If a task ends or a watched transition is eligible, another function concludes the tick."""

    def __init__(self, states: States, rules: Rules, prelude: Block) -> None:
        super().__init__(states, rules, prelude)
        lowering, layer = states.lowering, states.layer
        self._tree = tree = layers.tree_tick(states)
        if tree.contest.resume:
            self.watched = undecided(lowering.layout, layer, changing(layer))
        body = [
            Assign(LEAF, in_row(layer.state)),
            *tree.conclude(resumes=bool(self.watched)),
            *layers.closing(states, tree.take),
        ]
        conclude = lowering.define(f"conclude_{states.table.index}", [FLICKS, REACHED], body)
        self._conclude, self._resume = Do(conclude(FLICKS, -1)), Do(conclude(FLICKS, REACHED))
        flag: Rules = {Assign: lambda store: quick_result(store, [Assign(_ENDED, True)])}
        self._flagged = ir.rewrite(self._updates, flag)

    def case(self, leaf: StateRow) -> Block:
        tests = self._plain(self._tree.contest.chain(leaf.index, self.watched))
        before, get_ready = self._begin(leaf, _uses_scratch(tests))
        steps = self._steps(leaf)
        tasks = sum(len(self._states.table.states[at].tasks) for at in leaf.chain)
        is_last = steps and not (tests or self._counting or self._closing)
        if tasks == 1 and is_last and (task := _task_in(steps[-1])):
            ending = If(_HAS_RESULT, [*get_ready, *self._ending(leaf, task[0])])
            return [*before, *steps[:-1], Assign(_RETURNED, task[1]), ending]
        if tasks:
            steps = [Assign(_ENDED, False), *chain(*(self._flagged[at] for at in leaf.chain))]
        if tests:
            tests = [Assign(REACHED, -1), *tests]
        causes: list[ir.Operand] = [*[_ENDED] * bool(tasks), *[REACHED >= 0] * bool(tests)]
        conclude = [*get_ready, self._resume if tests else self._conclude]
        end = [If(ir.any_of(*causes), conclude, self._closing)] if causes else self._closing
        return [*before, *steps, *self._counting, *tests, *end]

    def _ending(self, leaf: StateRow, result: ir.Expr) -> Block:
        """Once the only task on the path has returned something."""
        ending = [_store_result(result), self._conclude]
        if not (take := self._tree.on_success(leaf)):
            return ending
        onward = self._plain(layers.closing(self._states, take))
        has_failed = ir.Binary("is not", _RETURNED, ir.Const(SUCCEEDED, "SUCCEEDED"))
        return [If(has_failed, ending, [Assign(result, SUCCEEDED.value), *onward])]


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
