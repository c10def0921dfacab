"""Entering, updating and leaving the states of a layer of either kind."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from tickwise.catalog.specs import Need
from tickwise.codegen.ir import (
    Assign,
    Block,
    Do,
    For,
    If,
    Switch,
    conjunction,
    disjunction,
    hole,
)
from tickwise.codegen.lowering.context import Lowering, Scope, copy, in_row, in_work
from tickwise.codegen.lowering.statements import invoke, statements
from tickwise.compiler.tables import ROOT, Role, StateRow
from tickwise.compiler.terms import Use
from tickwise.compiler.usage import Usage
from tickwise.data.fields import FLOAT, FieldType, Value
from tickwise.data.services import Result
from tickwise.layout.layer import LayerLayout, owner_names
from tickwise.layout.messages import ENTERED, EXITED


class States:
    def __init__(self, lowering: Lowering, layer: LayerLayout) -> None:
        self.lowering = lowering
        self.layer = layer
        self.table = layer.table
        variables = lowering.layout.variables
        mentioned = layer.usage.mentioned | layer.usage.raised
        mentioned.update(name for transition in self.table.transitions for name in transition.on)
        self.signals = sorted(name for name in mentioned if variables[name].role is Role.SIGNAL)
        # A layer that only waits for signals can read the row's. Any other needs its own.
        in_logic = Usage().add_uses(self.table.evaluators)
        in_logic.add_terms(term for t in self.table.transitions for term in t.do)
        for state in self.table.states:
            in_logic.add_state(state)
        self.owns_signals = bool(
            layer.usage.raised or in_logic.mentioned.intersection(self.signals)
        )

    def scope(self, state: int, transition: int | None = None, running: bool = False) -> Scope:
        """`running` is for the body of the step, where a machine leaf's time is a local."""
        timer, written = (self.layer.cell(state, key) for key in ("seconds", "progress"))
        time = in_row(timer) if timer else "0"
        if running and self.table.kind == "machine" and self._is_leaf(state):
            time = "time"
        progress = in_row(written) if written else "0.0"
        if duration := self.duration(state):
            progress = f"({time} / {hole(duration)} if {time} < {hole(duration)} else 1.0)"
        return Scope(self.layer, state, transition, time, progress, self.owns_signals)

    def duration(self, state: int) -> int | None:
        return None if state == ROOT else self.table.states[state].duration

    def previous_progress(self, state: int) -> str | None:
        """What the state's logic had made its progress before this tick's update."""
        cell = self.layer.cell(state, "progress")
        if cell is None:
            return None
        return in_work(self.lowering.workspace.scratch(f"previous_{cell.name}", FLOAT))

    def depth_of(self, state: str) -> str:
        return f"{self.lowering.table('DEPTHS', [s.depth for s in self.table.states])}[{state}]"

    def ancestor(self, state: str, depth: str) -> str:
        """The state at `depth` on the path to `state`, or -1 below its end."""
        return f"{self.chains}[{state} * {self.layer.depth} + {depth}]"

    @cached_property
    def padded_paths(self) -> list[int]:
        width = self.layer.depth
        padded = (state.chain + (-1,) * (width - len(state.chain)) for state in self.table.states)
        return [index for chain in padded for index in chain]

    @cached_property
    def chains(self) -> str:
        return self.lowering.table("PATHS", self.padded_paths)

    @cached_property
    def ends(self) -> list[StateRow]:
        """The states that can be the deepest active one."""
        return [s for s in self.table.states if self.table.kind == "tree" or not s.children]

    def paths(self, steps: Mapping[int, Block], upward: bool = False) -> dict[int, Block] | None:
        """For each of `ends`, the steps of the states on its path, if that is little code."""
        if not self.lowering.may_unroll(sum(len(end.chain) for end in self.ends)):
            return None
        order = -1 if upward else 1
        cases: dict[int, Block] = {
            end.index: [step for state in end.chain[::order] for step in steps[state]]
            for end in self.ends
        }
        return self.lowering.if_compact(cases)

    def down_the_path(self, steps: Mapping[int, Block]) -> Block:
        """A loop over the steps of each `state` on the path to `leaf`."""
        return self._loop(f"{self.depth_of('leaf')} + 1", [Switch("state", steps)])

    @cached_property
    def entries(self) -> dict[int, Block]:
        """What entering each state does."""
        return {state.index: self._enter(state) for state in self.table.states}

    @cached_property
    def has_entry(self) -> list[bool]:
        """By state: whether entering it, or one above it, takes any code."""
        return [any(self.entries[each] for each in state.chain) for state in self.table.states]

    @cached_property
    def enter_function(self) -> str:
        """`(row, work, i, leaf)` enters the states that are waiting, parent first."""
        entering = in_row(self.layer.entering)
        bounds = f"first, {self.depth_of('leaf')} + 1"
        body = [
            Assign("first", f"{entering} - 1"),
            *self._visit(self.entries, ENTERED, "first <= {}", bounds),
            Assign(entering, "0"),
        ]
        return self.lowering.define(f"enter_{self.table.index}", "row, work, i, leaf", body)

    @cached_property
    def leave_function(self) -> str:
        """`(row, work, i, leaf, deepest, keep, stopping)` exits from one depth up to another."""
        cases = {state.index: self._exit(state) for state in self.table.states}
        body = self._visit(cases, EXITED, "keep <= {} <= deepest", "deepest, keep - 1, -1")
        parameters = "row, work, i, leaf, deepest, keep, stopping"
        return self.lowering.define(f"leave_{self.table.index}", parameters, body)

    def note(self, kind: int, state: str, other: str = "0") -> If:
        call = f"note(work.journal, {kind}, i, {state}, {self.table.index}, {other})"
        return If("work.listening", [Do(call)], is_rare=True)

    def update(self, state: StateRow, running: bool = True) -> Block:
        """Steps 2 and 3 for one state. A machine advances its leaf's time itself."""
        scope = self.scope(state.index, running=running)
        is_machine_leaf = self.table.kind == "machine" and not state.children
        block = [
            *([] if is_machine_leaf else self.advance(scope)),
            *self.lowering.mark("update", scope),
        ]
        if previous := self.previous_progress(state.index):
            block.append(Assign(previous, scope.progress))
        for use, owner, result in self._uses(state):
            call = invoke(self.lowering, scope, use, "update", owner, result=result)
            block += [If(f"{result} == 0", call)] if result else call
        return [*block, *statements(self.lowering, scope, state.on_update)]

    def advance(self, scope: Scope) -> Block:
        return [Assign(scope.time, "flicks", "+=")] if scope.time.startswith("row.") else []

    def may_have_ended(self, state: StateRow) -> list[str]:
        """A test, if there is one, that is quicker than `outcome` and holds whenever it does."""
        results = [result for _, _, result in self._uses(state) if result]
        return [] if state.duration or state.is_link else [disjunction(results)]

    def outcome(self, state: StateRow) -> tuple[str, str]:
        """Tests of whether the state has failed, and whether it has succeeded."""
        results = [result for _, _, result in self._uses(state) if result]
        deciding = [r for r, task in zip(results, state.tasks, strict=True) if not task.background]
        if link := self.layer.cell(state.index, "link"):
            results.append(in_row(link))
            deciding.append(in_row(link))
        successes = [f"{result} == {Result.SUCCEEDED:d}" for result in deciding]
        if state.duration:
            successes.append(f"{self.scope(state.index).time} >= {hole(state.duration)}")
        needs_all = state.complete == "all" and successes
        return (
            disjunction([f"{result} == {Result.FAILED:d}" for result in results]),
            conjunction(successes) if needs_all else disjunction(successes),
        )

    def _loop(self, bounds: str, body: Block) -> Block:
        return [For("depth", bounds, [Assign("state", self.ancestor("leaf", "depth")), *body])]

    def _visit(self, cases: dict[int, Block], kind: int, within: str, bounds: str) -> Block:
        """Run and note a part of `leaf`'s path: the depths in `bounds`, for which `within` holds.

        A loop costs more than most entries and exits do, so it does without if it can.
        """
        note = self.note(kind, "state")
        # Notes keep their place among events.
        is_mixed = bool(self.layer.usage.emitted)
        steps: dict[int, Block] = {}
        for state in self.table.states:
            own = [*cases[state.index], *[self.note(kind, hole(state.index))] * is_mixed]
            is_harmless = kind == ENTERED or (not is_mixed and self._only_clears(state))
            is_sure = is_harmless and not state.children
            steps[state.index] = own if is_sure else [If(within.format(state.depth), own)]
        if paths := self.paths(steps, upward=kind == EXITED):
            notes = If("work.listening", self._loop(bounds, note.then), is_rare=True)
            return [Switch("leaf", paths), *([] if is_mixed else [notes])]
        return self._loop(bounds, [Switch("state", cases), note])

    def _only_clears(self, state: StateRow) -> bool:
        """Whether a leaf's exit may run at every switch, and even if it has not been entered."""
        has_exit = any(
            use.logic.callback("exit") or use.logic.takes(Need.LEASE) for use in state.uses
        )
        return self.table.kind == "machine" and not has_exit and not state.on_exit

    def _enter(self, state: StateRow) -> Block:
        scope = self.scope(state.index)
        block = list(self.lowering.mark("enter", scope))
        for cell, value in self.layer.locals[state.index].values():
            if not _is_zero(value):
                block += self._fill(in_row(cell), cell.type, value)
        if last := self.layer.last_child.get(state.parent):
            block.append(Assign(in_row(last), hole(state.index)))
        for use, owner, result in self._uses(state):
            block += invoke(self.lowering, scope, use, "enter", owner, result=result)
        return [*block, *statements(self.lowering, scope, state.on_enter)]

    def _exit(self, state: StateRow) -> Block:
        scope = self.scope(state.index)
        block = list(self.lowering.mark("exit", scope))
        completed = " or ".join(self.outcome(state))
        if self.table.kind == "machine":
            completed = f"{scope.progress} >= 1.0"
        for use, owner, result in reversed(list(self._uses(state))):
            reason = f"exit_reason(stopping, {f'{result} != 0' if result else completed})"
            block += invoke(self.lowering, scope, use, "exit", owner, {Need.EXIT: reason})
        block += statements(self.lowering, scope, state.on_exit)
        for lease in dict.fromkeys(
            wanted.block for use in state.uses for wanted in use.logic.takes(Need.LEASE)
        ):
            assert lease
            owner = in_row(self.lowering.layout.leases[lease].owner)
            release = Do(f"release({self.lowering.workspace.lease(lease, writes=True)}, 0)")
            block.append(If(f"{owner} == {hole(state.index)}", [release]))
        for cell, _ in self.layer.locals[state.index].values():
            block += self._fill(in_row(cell), cell.type, cell.type.zero)
        return block

    def _fill(self, target: str, kind: FieldType, value: Value) -> Block:
        if not isinstance(value, tuple):
            return [Assign(target, hole(value))]
        if len(set(map(repr, value))) == 1:
            return [For("lane", str(len(value)), [Assign(f"{target}[lane]", hole(value[0]))])]
        return copy(target, self.lowering.symbols.tabulator.name("DEFAULTS", value), kind.length)

    def _uses(self, state: StateRow) -> Iterator[tuple[Use, str, str | None]]:
        """Each use with its name, and for a task the cell that holds its result."""
        for use, owner in zip(state.uses, owner_names(state.uses), strict=True):
            result = self.layer.cell(state.index, f"task {owner}")
            yield use, owner, in_row(result) if result else None

    def _is_leaf(self, state: int) -> bool:
        return state != ROOT and not self.table.states[state].children


def _is_zero(value: Value) -> bool:
    values = value if isinstance(value, tuple) else (value,)
    return all(repr(item) in ("0", "0.0", "False") for item in values)
