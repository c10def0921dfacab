"""Pausing and resuming states, and exiting those that are paused.

The stack holds only leaves, newest first. A push paused the part of its leaf's path that the next
newer path does not share, so nothing else needs keeping.
"""

from functools import cached_property

from tickwise.codegen import ir, library
from tickwise.codegen.ir import Assign, Block, Do, Expr, For, If, Local, Operand, Switch, datum
from tickwise.codegen.lowering.context import Routine, Scope
from tickwise.codegen.lowering.statements import invoke, statements
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import DEPTH, FIRED, KEEP, LEAF, PLACE, STATE, TARGET
from tickwise.compiler.tables import StateRow, TransitionRow
from tickwise.data.fields import INT
from tickwise.layout.layer import NO_STATE, PAUSED_SECONDS, owner_names
from tickwise.layout.messages import PAUSED, RESUMED

# What a switch does with the stack. ENDING exits what is paused inside a tree that has ended.
_PLAIN, _PUSH, _POP, _CLEAR, _ENDING = range(5)
_ACTION, _FLOOR, _DEEPEST, _WAITING = map(Local, ("action", "floor", "deepest", "waiting"))
_PAUSED, _OLDER, _SHARED, _KEPT = map(Local, ("paused", "older", "shared", "kept"))


def has_paused(scope: Scope) -> Expr:
    """The test that a pop adds to its own."""
    assert scope.layer
    cell = scope.layer.paused
    return scope.probe("paused", in_row(cell)[0] >= 0 if cell else False)


class Stack:
    """The parts of a switch, for a layer that can pause states."""

    def __init__(self, states: States) -> None:
        assert states.layer.paused
        assert states.layer.paused_entering
        self._states, self._layer, self._table = states, states.layer, states.table
        self._leaves = in_row(states.layer.paused)
        # For each, as the layer's `entering`. Only a migration leaves states waiting there.
        self._waiting = in_row(states.layer.paused_entering)
        self._capacity = states.layer.pausing.capacity

    def aim(self) -> Block:
        """Find out what `fired` does. A pop only now gets its `target` and `keep`."""
        actions = ir.table("STACK_ACTIONS", map(_action, self._table.transitions))
        back = [Assign(TARGET, self._leaves[0]), Assign(KEEP, self._common(LEAF, TARGET))]
        # It may leave nothing, or enter at once what it leaves.
        pauses_nothing = ir.any_of(
            self._states.depths[LEAF] < KEEP, self._common(LEAF, TARGET) > KEEP
        )
        return [
            Assign(_ACTION, ir.Select(KEEP > 0, _PLAIN, _CLEAR)),
            If(FIRED >= 0, [Assign(_ACTION, actions[FIRED])]),
            If(_ACTION.eq(_POP), back),
            If(ir.all_of(_ACTION.eq(_PUSH), pauses_nothing), [Assign(_ACTION, _PLAIN)]),
        ]

    def leave(self) -> Block:
        """Pause or exit the active states below `keep`, and exit the paused that go with them."""
        last = self._capacity - 1
        push = [
            Do(self._pause(LEAF, self._states.depths[LEAF], KEEP)),
            Do(self._drop(LEAF, TARGET, KEEP, self._layer.depth + 1)),
            For(PLACE, [last, 0, -1], self._move(PLACE, PLACE - 1)),
            *self._put(0, LEAF),
        ]
        pop = [
            Assign(in_row(self._layer.entering), self._waiting[0]),
            For(PLACE, [last], self._move(PLACE, PLACE + 1)),
            *self._put(last, NO_STATE),
        ]
        floor = ir.Select(_ACTION.eq(_CLEAR), 0, ir.Select(_ACTION.eq(_ENDING), KEEP, KEEP + 1))
        drop = [Do(self._drop(LEAF, TARGET, KEEP, floor))]
        exit_active = self._exit_active(self._states.depths[LEAF], KEEP, False)
        return [If(_ACTION.eq(_PUSH), push, [exit_active, If(_ACTION.eq(_POP), pop, drop)])]

    def arrive(self, enter: Block) -> Block:
        deepest = self._states.deepest_entered(TARGET, in_row(self._layer.entering))
        return [If(_ACTION.eq(_POP), [Do(self._resume(TARGET, deepest, KEEP))], enter)]

    def stop(self, deepest: Operand) -> Block:
        each = self._each_path([self._exit_paused(0, True)])
        return [self._exit_active(deepest, 0, True), each]

    def _put(self, place: Operand, leaf: Operand, waiting: Operand = 0) -> Block:
        return [Assign(self._leaves[place], leaf), Assign(self._waiting[place], waiting)]

    def _move(self, place: Operand, source: Operand) -> Block:
        return self._put(place, self._leaves[source], self._waiting[source])

    def _each_path(self, body: Block) -> For:
        """Takes each off the stack, newest first. `shared` is what it has of the active path."""
        take = [
            Assign(_PAUSED, self._leaves[PLACE]),
            If(_PAUSED < 0, [ir.Break()]),
            Assign(_WAITING, self._waiting[PLACE]),
            *self._put(PLACE, NO_STATE),
            Assign(_OLDER, NO_STATE),
            If(self._capacity - 1 > PLACE, [Assign(_OLDER, self._leaves[PLACE + 1])]),
            Assign(_SHARED, self._common(LEAF, _PAUSED)),
        ]
        return For(PLACE, [self._capacity], [*take, *body])

    def _exit_paused(self, keep: Operand, stopping: bool) -> Do:
        """What an older path shares exits with that, so all exit in reverse order of entry."""
        top = ir.call(max, keep, self._common(_PAUSED, _OLDER), returns=INT)
        deepest = self._states.deepest_entered(_PAUSED, _WAITING)
        return Do(self._states.leave(_PAUSED, deepest, top, stopping, _SHARED))

    def _common(self, one: Operand, other: Operand) -> Expr:
        chains, width = self._states.chains, self._layer.depth
        return ir.call(library.common_depth, chains, width, one, other, returns=INT)

    def _exit_active(self, deepest: Operand, keep: Operand, stopping: bool) -> Do:
        """An active state that has a paused child is left to exit after it."""
        top = ir.call(max, keep, self._common(LEAF, self._leaves[0]), returns=INT)
        return Do(self._states.leave(LEAF, deepest, top, stopping, self._layer.depth))

    @cached_property
    def _drop(self) -> Routine:
        """`(leaf, target, keep, floor)` exits the paths that share `floor` states with `leaf`,
        or that `target` would enter anew.
        """
        goes = ir.any_of(_SHARED >= _FLOOR, self._common(TARGET, _PAUSED) > KEEP)
        leave = self._exit_paused(ir.call(min, KEEP, _SHARED, returns=INT), False)
        stay = [*self._put(_KEPT, _PAUSED, _WAITING), Assign(_KEPT, _KEPT + 1)]
        body = [Assign(_KEPT, 0), self._each_path([If(goes, [leave], stay)])]
        name = f"drop_{self._table.index}"
        return self._states.lowering.define(name, [LEAF, TARGET, KEEP, _FLOOR], body)

    @cached_property
    def _pause(self) -> Routine:
        """`(leaf, deepest, keep)` pauses from one depth up to another."""
        return self._define("pause", PAUSED, [_DEEPEST, KEEP - 1, -1])

    @cached_property
    def _resume(self) -> Routine:
        return self._define("resume", RESUMED, [KEEP, _DEEPEST + 1])

    def _define(self, role: str, note: int, bounds: list[Operand]) -> Routine:
        states, case = self._states, self._pausing if role == "pause" else self._resuming
        pausable = self._layer.pausing.pausable
        cases = {s.index: case(s) if s.index in pausable else [] for s in self._table.states}
        each = [Assign(STATE, states.ancestor(LEAF, DEPTH)), Switch(STATE, cases)]
        body = [For(DEPTH, bounds, [*each, states.note(note, STATE)])]
        return states.lowering.define(f"{role}_{self._table.index}", [LEAF, _DEEPEST, KEEP], body)

    def _pausing(self, state: StateRow) -> Block:
        lowering, scope = self._states.lowering, self._states.scope(state.index)
        block: list[ir.Statement] = [scope.mark("pause")]
        for use, owner in reversed(list(zip(state.uses, owner_names(state.uses), strict=True))):
            block += invoke(lowering, scope, use, "pause", owner)
        block += statements(lowering, scope, state.on_pause)
        if kept := self._layer.cell(state.index, PAUSED_SECONDS):
            block += [Assign(in_row(kept), scope.time), Assign(scope.time, 0)]
        return block

    def _resuming(self, state: StateRow) -> Block:
        lowering, scope = self._states.lowering, self._states.scope(state.index)
        block: list[ir.Statement] = []
        if kept := self._layer.cell(state.index, PAUSED_SECONDS):
            block += [Assign(scope.time, in_row(kept)), Assign(in_row(kept), 0)]
        block.append(scope.mark("resume"))
        if last := self._layer.last_child.get(state.parent):
            block.append(Assign(in_row(last), datum(state.index)))
        for use, owner in zip(state.uses, owner_names(state.uses), strict=True):
            block += invoke(lowering, scope, use, "resume", owner)
        return [*block, *statements(lowering, scope, state.on_resume)]


def _action(transition: TransitionRow) -> int:
    usual = _ENDING if transition.ends else _PLAIN
    return {"push": _PUSH, "pop": _POP, "clear": _CLEAR}.get(transition.stack or "", usual)
