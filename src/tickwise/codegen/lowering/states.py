"""Entering, updating and leaving the states of a layer of any kind."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from tickwise.catalog.specs import Need
from tickwise.codegen import ir, library
from tickwise.codegen.ir import Assign, Block, Do, Expr, For, If, Operand, Switch, call, datum
from tickwise.codegen.lowering.context import Lowering, Routine, Scope, constant, lanewise
from tickwise.codegen.lowering.durations import flicks
from tickwise.codegen.lowering.payloads import Payloads
from tickwise.codegen.lowering.statements import invoke, statements
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import DEPTH, FLICKS, INDEX, KEEP, LANE, LEAF, STATE, TIME
from tickwise.compiler.tables import COMPLETED, ROOT, Role, StateRow
from tickwise.compiler.terms import Use
from tickwise.compiler.usage import Usage
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType, Value
from tickwise.data.services import Result
from tickwise.layout.cells import Cell
from tickwise.layout.layer import PAUSED_SECONDS, LayerLayout, owner_names
from tickwise.layout.messages import ENTERED, EXITED

# The most steps that are written out state by state. Beyond it, there is only a loop over tables.
MOST_UNROLLED = 20_000
_FIRST, _DEEPEST, STOPPING = ir.Local("first"), ir.Local("deepest"), ir.Local("stopping", BOOL)
_FIRST_PAUSED = ir.Local("first_paused")


class States:
    def __init__(self, lowering: Lowering, layer: LayerLayout) -> None:
        self.lowering = lowering
        self.layer = layer
        self.table = table = layer.table
        variables = lowering.layout.variables
        mentioned = layer.usage.mentioned | layer.usage.raised
        mentioned.update(name for transition in table.transitions for name in transition.on)
        mentioned.update(table.signals)
        self.signals = sorted(name for name in mentioned if variables[name].role is Role.SIGNAL)
        # A layer that only waits for signals can read the row's. Any other needs its own.
        in_logic = Usage().add_uses(table.evaluators).add_terms(table.on_update)
        in_logic.add_terms(term for t in table.transitions for term in t.do)
        for state in table.states:
            in_logic.add_state(state)
        self.owns_signals = bool(layer.usage.raised or in_logic.mentioned & {*self.signals})
        # The states that can be the deepest active one.
        self.ends = [s for s in table.states if table.kind == "tree" or not s.children]
        self.depths = ir.table("DEPTHS", (state.depth for state in table.states))
        padded = (s.chain + (-1,) * (layer.depth - len(s.chain)) for s in table.states)
        self.chains = ir.table("PATHS", (index for chain in padded for index in chain))
        self.root = self.scope(ROOT)
        # Whether a success can become a failure on its way up.
        self.can_turn = any(row.implied in ("sequence", "repeat") for row in table.transitions)
        # A chart's `ChartTick` or a tree's `TreeTick`, once it has been lowered.
        self.chart: Any = None
        self.tree: Any = None
        self.payloads = Payloads(lowering, layer, self.scope)
        self.targets = ir.table("TARGETS", (transition.target for transition in table.transitions))

    def scope(self, state: int, transition: int | None = None, running: bool = False) -> Scope:
        """`running` is for the body of the step, where a machine leaf's time is a local."""
        timer, written = self.layer.cell(state, "seconds"), self.layer.cell(state, "progress")
        time: Expr = in_row(timer) if timer else ir.Const(0)
        if running and self._is_machine_leaf(state):
            time = TIME
        progress: Expr = in_row(written) if written else ir.Const(0.0)
        if duration := self.duration(state):
            progress = ir.Select(time < duration, time / duration, 1.0)
        return Scope(self.layer, state, transition, time, progress, self.owns_signals)

    def duration(self, state: int) -> Expr | None:
        """In flicks, of which it has at least one."""
        duration = None if state == ROOT else self.table.states[state].duration
        return None if duration is None else flicks(self.lowering, duration, least=1)

    def previous_progress(self, state: int) -> Expr | None:
        """What its logic had made its progress before this tick's update, if a window asks."""
        cell, workspace = self.layer.cell(state, "progress"), self.lowering.workspace
        leaving = self.table.states[state].transitions if cell else ()
        windows = (window for index in leaving for window in self.table.transitions[index].windows)
        if not cell or not any(w.clock == "progress" and w != COMPLETED for w in windows):
            return None
        return workspace.at(workspace.scratch(f"previous_{cell.name}", FLOAT))

    def counts(self, state: int) -> dict[str, Expr]:
        """By "repeat" and "retry": how many of its runs and tries are over, if it counts them."""
        cells = ((key, self.layer.runs.get((state, key))) for key in ("repeat", "retry"))
        return {key: in_row(cell) for key, cell in cells if cell}

    def ancestor(self, state: Expr, depth: Expr) -> Expr:
        """The state at `depth` on the path to `state`, or -1 below its end."""
        return self.chains[state * self.layer.depth + depth]

    def down_the_path(self, steps: Mapping[int, Block]) -> Block:
        """The steps of each state on the path to `leaf`, parent first."""
        return self._unrolled(steps, self._loop([self.depths[LEAF] + 1], [Switch(STATE, steps)]))

    @cached_property
    def entries(self) -> dict[int, Block]:
        """What entering each state does."""
        return {state.index: self._enter(state) for state in self.table.states}

    @cached_property
    def exits(self) -> dict[int, Block]:
        """What exiting each state does."""
        return {state.index: self._exit(state) for state in self.table.states}

    @cached_property
    def updates(self) -> dict[int, Block]:
        """Steps 2 and 3 for each state. A machine advances its leaf's time itself."""
        return {state.index: self._update(state) for state in self.table.states}

    @cached_property
    def calm_updates(self) -> dict[int, Block]:
        """As `updates`, where a tree's times have been advanced and none of its tasks has ended."""
        if self.table.kind != "tree":
            return self.updates
        return {state.index: self._update(state, is_calm=True) for state in self.table.states}

    @cached_property
    def ended_depths(self) -> tuple[Expr, ...]:
        """The range of depths whose sequences and fallbacks have ended, if any exit can tell."""
        workspace = self.lowering.workspace
        uses = (state.logic for state in self.table.states if state.has_steps)
        if not any(use and use.logic.callback("exit") for use in uses):
            return ()
        return tuple(workspace.at(workspace.scratch(f"ended_{end}", INT)) for end in ("from", "to"))

    @cached_property
    def has_entry(self) -> list[bool]:
        """By state: whether entering it, or one above it, takes any code."""
        own = [not all(isinstance(s, ir.Mark) for s in block) for block in self.entries.values()]
        # A tree may select a state that reads none of what was kept for its entry.
        clears = self.table.kind == "tree" and bool(self._kept_for_entry)
        return [clears or any(own[each] for each in state.chain) for state in self.table.states]

    def entry_matters(self, leaf: Expr) -> Operand:
        """Whether entering the path to `leaf` takes any code, or is listened to."""
        if all(self.has_entry[end.index] for end in self.ends):
            return True
        listening = self.lowering.workspace["listening"]
        has_entry = ir.table("HAS_ENTRY", map(int, self.has_entry))
        return has_entry[leaf] | listening if any(self.has_entry) else listening

    @cached_property
    def _kept_for_entry(self) -> list[Cell]:
        fields = chain(*self.layer.entry_fields.values())
        spent = dict.fromkeys(map(self.layer.event_cell, fields))
        return list(filter(None, (*spent, self.layer.timers.left_over)))

    @cached_property
    def enter(self) -> Routine:
        """`(leaf)` enters the states that are waiting, parent first."""
        entering, bounds = in_row(self.layer.entering), [_FIRST, self.depths[LEAF] + 1]
        visit = self._visit(self.entries, ENTERED, lambda depth: depth >= _FIRST, bounds)
        body = [Assign(_FIRST, entering - 1), *visit, Assign(entering, 0)]
        body += [fill(in_row(cell), cell.default) for cell in self._kept_for_entry]
        return self.lowering.define(f"enter_{self.table.index}", [LEAF], body)

    @cached_property
    def leave(self) -> Routine:
        """`(leaf, deepest, keep, stopping)` exits from one depth up to another.

        A layer that can pause states also passes the depth from which these were paused.
        """
        cases = self.exits
        bounds = (_DEEPEST, KEEP - 1, -1)
        body = self._visit(cases, EXITED, lambda at: ir.all_of(at >= KEEP, at <= _DEEPEST), bounds)
        parameters = [
            LEAF,
            _DEEPEST,
            KEEP,
            STOPPING,
            *([_FIRST_PAUSED] if self.layer.paused else []),
        ]
        return self.lowering.define(f"leave_{self.table.index}", parameters, body)

    def deepest_entered(self, leaf: Expr, entering: Expr) -> Expr:
        return ir.Select(entering, entering - 2, self.depths[leaf])

    def note(self, kind: int, state: Expr, other: Operand = 0) -> If:
        work, layer = self.lowering.workspace, self.table.index
        noted = call(library.note, work["journal"], kind, INDEX, state, layer, other)
        return If(work["listening"], [Do(noted)], is_rare=True)

    def advance(self, state: int) -> Block:
        timer = self.layer.cell(state, "seconds")
        return [Assign(in_row(timer), FLICKS, "+")] if timer else []

    def may_have_ended(self, state: StateRow) -> list[Operand]:
        """A test, if there is one, that is quicker than `outcome` and holds whenever it does."""
        results = [result for _, _, result in self._uses(state) if result]
        return [] if state.duration or state.is_link else [ir.any_of(*results)]

    def outcome(self, state: StateRow) -> tuple[Operand, Operand]:
        """Tests of whether the state has failed, and whether it has succeeded."""
        results = [result for _, _, result in self._uses(state) if result]
        deciding = [r for r, task in zip(results, state.tasks, strict=True) if not task.background]
        if link := self.layer.cell(state.index, "link"):
            results.append(in_row(link))
            deciding.append(in_row(link))
        successes = [result.eq(Result.SUCCEEDED.value) for result in deciding]
        if duration := self.duration(state.index):
            successes.append(self.scope(state.index).time >= duration)
        join = ir.all_of if state.complete == "all" and successes else ir.any_of
        return ir.any_of(*(result.eq(Result.FAILED.value) for result in results)), join(*successes)

    def _unrolled(
        self, steps: Mapping[int, Block], loop: Block, order: int = 1, then: Block = ()
    ) -> Block:
        """Offers one case for each of `ends`, with the steps of its whole path, beside `loop`."""
        if sum(len(end.chain) for end in self.ends) > MOST_UNROLLED:
            return loop
        cases = {e.index: [s for at in e.chain[::order] for s in steps[at]] for e in self.ends}
        parents = frozenset(end.index for end in self.ends if end.children)
        return [ir.Either([Switch(LEAF, cases, parents), *then], loop)]

    def _loop(self, bounds: Sequence[Operand], body: Block) -> Block:
        return [For(DEPTH, bounds, [Assign(STATE, self.ancestor(LEAF, DEPTH)), *body])]

    def _visit(
        self,
        cases: dict[int, Block],
        kind: int,
        within: Callable[[int], Operand],
        bounds: Sequence[Operand],
    ) -> Block:
        """Run and note a part of `leaf`'s path: the depths in `bounds`, for which `within` holds.

        A loop costs more than most entries and exits do, so it does without if it can.
        """
        note = self.note(kind, STATE)
        # Notes keep their place among events.
        usage = Usage()
        for state in self.table.states if self.layer.usage.emitted else ():
            usage.add_uses(state.uses, ("enter" if kind == ENTERED else "exit",))
            usage.add_terms(state.on_enter if kind == ENTERED else state.on_exit)
        is_mixed = bool(usage.emitted)
        steps: dict[int, Block] = {}
        for state in self.table.states:
            own = [
                *cases[state.index],
                *([self.note(kind, datum(state.index))] if is_mixed else ()),
            ]
            is_harmless = kind == ENTERED or (not is_mixed and self._only_clears(state))
            is_sure = is_harmless and not state.children
            steps[state.index] = own if is_sure else [If(within(state.depth), own)]
        notes = [] if is_mixed else [If(note.test, self._loop(bounds, note.then), is_rare=True)]
        loop = self._loop(bounds, [Switch(STATE, cases), note])
        return self._unrolled(steps, loop, -1 if kind == EXITED else 1, notes)

    def _only_clears(self, state: StateRow) -> bool:
        """Whether a leaf's exit may run at every switch, and even if it has not been entered."""
        has_exit = state.cooldown or any(
            use.logic.callback("exit") or use.logic.takes(Need.LEASE) for use in state.uses
        )
        return self.table.kind == "machine" and not has_exit and not state.on_exit

    def _enter(self, state: StateRow) -> Block:
        scope = self.scope(state.index)
        block: list[ir.Statement] = [scope.mark("enter")]
        for cell, value in self.layer.locals[state.index].values():
            if not _is_zero(value):
                block.append(fill(in_row(cell), value))
        left_over, timer = self.layer.timers.left_over, self.layer.cell(state.index, "seconds")
        if left_over and timer and state.index in self.layer.timers.carried_into:
            block.append(Assign(in_row(timer), in_row(left_over)))
        if last := self.layer.last_child.get(state.parent):
            block.append(Assign(in_row(last), datum(state.index)))
        for use, owner, result in self._uses(state):
            block += invoke(self.lowering, scope, use, "enter", owner, result=result)
        return [*block, *statements(self.lowering, scope, state.on_enter)]

    def _update(self, state: StateRow, is_calm: bool = False) -> Block:
        scope = self.scope(state.index, running=True)
        advance = () if is_calm or self._is_machine_leaf(state.index) else self.advance(state.index)
        block = [*advance, scope.mark("update")]
        if previous := self.previous_progress(state.index):
            block.append(Assign(previous, scope.progress))
        for use, owner, result in self._uses(state):
            run = invoke(self.lowering, scope, use, "update", owner, result=result)
            if result and not (is_calm or use.logic.script):
                run = [If(result.eq(0), run, is_usual=True)]
            block += run
        return [*block, *statements(self.lowering, scope, state.on_update)]

    def _exit(self, state: StateRow) -> Block:
        lowering, scope = self.lowering, self.scope(state.index)
        block: list[ir.Statement] = [scope.mark("exit")]
        is_tree = self.table.kind == "tree"
        completed = ir.any_of(*self.outcome(state)) if is_tree else scope.progress >= 1.0
        if state.has_steps and self.ended_depths:
            (top, bottom), depth = self.ended_depths, datum(state.depth)
            completed = ir.any_of(completed, ir.all_of(top <= depth, depth < bottom))
        if state.index in self.layer.pausing.pausable:
            completed = ir.all_of(datum(state.depth) < _FIRST_PAUSED, completed)
        if kept := self.layer.cell(state.index, PAUSED_SECONDS):
            was_paused = datum(state.depth) >= _FIRST_PAUSED
            block.insert(0, If(was_paused, [Assign(scope.time, in_row(kept))]))
        for use, owner, result in reversed(list(self._uses(state))):
            has_ended = result.ne(0) if result else completed
            reason = call(library.exit_reason, STOPPING, has_ended, returns=INT)
            block += invoke(lowering, scope, use, "exit", owner, {Need.EXIT: reason})
        block += statements(lowering, scope, state.on_exit)
        if state.cooldown and (cooldown := self.layer.timers.cooldowns.get(state.index)):
            block.append(Assign(in_row(cooldown), flicks(lowering, state.cooldown)))
        taken = (wanted for use in state.uses for wanted in use.logic.takes(Need.LEASE))
        for lease in dict.fromkeys(wanted.block for wanted in taken if wanted.block):
            release = call(library.release, lowering.workspace.lease(lease, writes=True), 0)
            is_own = in_row(lowering.layout.leases[lease].owner).eq(datum(state.index))
            block.append(If(is_own, [Do(release)]))
        block += [Assign(count, 0) for count in self.counts(state.index).values()]
        cells = (cell for cell, _ in self.layer.locals[state.index].values())
        return [*block, *(fill(in_row(cell), cell.type.zero) for cell in cells)]

    def _uses(self, state: StateRow) -> Iterator[tuple[Use, str, Expr | None]]:
        """Each use with its name, and for a task the cell that holds its result."""
        for use, owner in zip(state.uses, owner_names(state.uses), strict=True):
            result = self.layer.cell(state.index, f"task {owner}")
            yield use, owner, in_row(result) if result else None

    def _is_machine_leaf(self, state: int) -> bool:
        return (
            self.table.kind == "machine" and state != ROOT and not self.table.states[state].children
        )


def fill(target: Expr, value: Value) -> ir.Statement:
    if isinstance(kind := ir.type_of(target), FieldType) and kind.is_packed:
        return Assign(target, constant(kind, value))
    if not isinstance(value, tuple):
        return Assign(target, datum(value))
    if len(set(map(repr, value))) == 1:
        return For(LANE, [len(value)], [Assign(target[LANE], datum(value[0]))])
    return lanewise(Assign, target, ir.table("DEFAULTS", value))


def _is_zero(value: Value) -> bool:
    values = value if isinstance(value, tuple) else (value,)
    return all(
        not any(item) if isinstance(item, bytes) else repr(item) in ("0", "0.0", "False")
        for item in values
    )
