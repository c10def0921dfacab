"""Enters, updates and exits a chart's states, keeping each region's cell true at every moment."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, Do, Expr, For, If, Local, Operand, Switch, datum
from tickwise.codegen.lowering.charts.queues import Queues
from tickwise.codegen.lowering.context import Routine
from tickwise.codegen.lowering.state_terms import is_active
from tickwise.codegen.lowering.statements import statements
from tickwise.codegen.lowering.states import MOST_UNROLLED, STOPPING, States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import DEPTH, LEAF, PLACE, STATE
from tickwise.compiler.charts.structure import Entry
from tickwise.compiler.charts.triggers import DONE
from tickwise.compiler.tables import ROOT, StateRow
from tickwise.data.services import Result
from tickwise.layout.chart import NO_STATE, NOT_BEGUN
from tickwise.layout.messages import ENTERED, EXITED

_FIRST, _STOP, _DOMAIN = map(Local, ("first", "stop", "domain"))


class Regions:
    """What is to be entered is a run of one table, which begins with the path to every state.

    In it, an `on_initial` is its state's index plus the number of states.
    """

    def __init__(self, states: States) -> None:
        assert states.layer.chart
        self._states, self._table, self._chart = states, states.table, states.layer.chart
        self._structure = self._chart.structure
        self._queues = Queues.of(states.lowering, states.layer)
        self.cells = [in_row(region.state) for region in self._chart.regions]
        self._entries: list[int] = list(states.chains.value)
        self._runs: dict[tuple[int, ...], int] = {}
        self._restorers: dict[int, Routine] = {}
        self._enter = states.lowering.declare(f"enter_{self._table.index}")

    def enter(self, entries: Iterable[Entry]) -> Block:
        block: list[ir.Statement] = []
        run: list[int] = []
        for state, is_initial in entries:
            if self._table.states[state].history and not is_initial:
                block += [*self._enter_run(run), Do(self._restorer(self._table.states[state])())]
                run = []
            else:
                run.append(state + is_initial * len(self._table.states))
        return [*block, *self._enter_run(run)]

    def define_entry(self) -> None:
        """Call this after the last `enter`."""
        count, cases = len(self._table.states), {}
        for state in self._table.states:
            if not state.history:
                cases[state.index] = self._entry(state)
            if state.on_initial:
                scope = self._states.scope(state.parent if state.history else state.index)
                done = statements(self._states.lowering, scope, state.on_initial)
                cases[count + state.index] = [scope.mark("initial", datum(state.index)), *done]
        each = [Assign(STATE, ir.table("ENTRIES", self._entries)[PLACE]), Switch(STATE, cases)]
        body = [For(PLACE, [_FIRST, _STOP], each)]
        self._states.lowering.define_apart(f"enter_{self._table.index}", [_FIRST, _STOP], body)

    def enter_waiting(self) -> Block:
        """Begin, or enter the states that a migration has left waiting."""
        waiting, ends = in_row(self._chart.waiting), self._ends
        again = [
            If(in_row(region.entering), [self._enter_path(end, in_row(region.entering) - 1)])
            for region, end in zip(self._chart.regions, ends, strict=True)
        ]
        body = [
            self._states.root.mark("beginning"),
            *map(Assign, ends, self.cells),
            *self.leave_out_waiting(),
            If(waiting.eq(NOT_BEGUN), self.enter(self._structure.entries(ROOT)), again),
            *(Assign(in_row(region.entering), 0) for region in self._chart.regions),
            Assign(waiting, 0),
            self._states.root.mark("begun", ir.Pack(self.cells)),
        ]
        begin = self._states.lowering.define_apart(f"begin_{self._table.index}", [], body)
        return [If(waiting, [Do(begin())], is_rare=True)]

    def leave_out_waiting(self) -> Iterator[ir.Statement]:
        """Make the cells hold only states that have been entered."""
        for number, (cell, region) in enumerate(zip(self.cells, self._chart.regions, strict=True)):
            entering = in_row(region.entering)
            has_entered = entering > self._structure.top_depth(number) + 1
            entered = ir.Select(has_entered, self._states.ancestor(cell, entering - 2), NO_STATE)
            yield If(entering, [Assign(cell, entered)])

    def down_the_paths(self, steps: Mapping[int, Block]) -> Block:
        """The steps of each active state, in file order."""
        block: list[ir.Statement] = []
        for region, cell in enumerate(self.cells):
            own = {state.index: steps[state.index] for state in self._structure.members[region]}
            if not any(own.values()):
                continue
            top, ends = self._structure.top_depth(region), self._structure.ends(region)
            each = [Assign(STATE, self._states.ancestor(LEAF, DEPTH)), Switch(STATE, own)]
            visit: ir.Statement = For(DEPTH, [top, self._states.depths[LEAF] + 1], each)
            if sum(len(end.chain) for end in ends) <= MOST_UNROLLED:
                paths = {e.index: [s for at in e.chain[top:] for s in own[at]] for e in ends}
                visit = ir.Either([Switch(LEAF, paths)], [visit])
            block += [Assign(LEAF, cell), If(LEAF >= 0, [visit])]
        return block

    @cached_property
    def leave(self) -> Routine:
        """`(domain, stop, stopping)` exits the active states between two indexes, last first."""
        body: list[ir.Statement] = [*map(self._remember, self._structure.histories)]
        body += (Do(each(_DOMAIN, _STOP, STOPPING)) for each in reversed(self._leavers))
        name = f"leave_{self._table.index}"
        return self._states.lowering.define_apart(name, [_DOMAIN, _STOP, STOPPING], body)

    def leave_below(self, domain: int) -> Do:
        """Exit what is below a transition's domain. That is mostly a part of one region."""
        structure = self._structure
        is_kept = any(structure.is_below(each.parent, domain) for each in structure.histories)
        if is_kept or structure.spans_regions(domain):
            leave = self.leave
        else:
            leave = self._leavers[0 if domain == ROOT else structure.region_of[domain]]
        return Do(leave(datum(domain), datum(structure.stops[domain]), False))

    @cached_property
    def _leavers(self) -> list[Routine]:
        """As `leave`, for each region by itself and with no thought of histories."""
        routines, define = [], self._states.lowering.define_apart
        for region, cell in enumerate(self.cells):
            cases = {state.index: self._exit(state) for state in self._structure.members[region]}
            is_over = If(ir.any_of(STATE <= _DOMAIN, STATE >= _STOP), [ir.Break()])
            body = [ir.Loop([Assign(STATE, cell), is_over, Switch(STATE, cases)])]
            name = f"leave_{self._table.index}_{region}"
            routines.append(define(name, [_DOMAIN, _STOP, STOPPING], body))
        return routines

    @property
    def _ends(self) -> list[Local]:
        return [Local(f"end_{region}") for region in range(len(self.cells))]

    def _cell_of(self, state: int) -> Expr:
        return self.cells[self._structure.region_of[state]]

    def _enter_run(self, run: list[int]) -> Block:
        if not run:
            return []
        first = self._runs.setdefault(tuple(run), len(self._entries))
        if first == len(self._entries):
            self._entries += run
        return [Do(self._enter(datum(first), datum(first + len(run))))]

    def _enter_path(self, end: Expr, depth: Operand) -> Do:
        """Enter the states from `depth` down to `end`."""
        path = end * self._states.layer.depth
        return Do(self._enter(path + depth, path + self._states.depths[end] + 1))

    def _entry(self, state: StateRow) -> Block:
        states, index = self._states, datum(state.index)
        previous = states.previous_progress(state.index)
        return [
            Assign(self._cell_of(state.index), index),
            *([Assign(previous, 0.0)] if previous else []),
            *states.entries[state.index],
            states.note(ENTERED, index),
            *(self._completion(state) if state.final else ()),
        ]

    def _exit(self, state: StateRow) -> Block:
        above = NO_STATE if self._structure.is_parallel(state.parent) else state.parent
        return [
            *self._states.exits[state.index],
            self._states.note(EXITED, datum(state.index)),
            Assign(self._cell_of(state.index), datum(above)),
        ]

    def _completion(self, final: StateRow) -> Block:
        """Its parent is done, and so is each parallel state above whose regions now all are."""
        states, status = self._table.states, self._states.layer.status
        if final.parent == ROOT:
            assert status
            return [Assign(in_row(status), Result.SUCCEEDED.value)]
        done = states[final.parent]
        block = [self._raise_done(done)]
        while self._structure.is_parallel(done.parent):
            done = states[done.parent]
            block.append(If(self._is_complete(done), [self._raise_done(done)]))
        return block

    def _raise_done(self, state: StateRow) -> ir.Statement:
        return Do(self._queues.raise_event(datum(self._chart.triggers.numbers[DONE + state.id])))

    def _is_complete(self, state: StateRow) -> Operand:
        children = self._structure.children(state.index)
        if state.parallel:
            return ir.all_of(*map(self._is_complete, children))
        return ir.any_of(*(self._cell_of(s.index).eq(s.index) for s in children if s.final))

    def _remember(self, history: StateRow) -> If:
        parent, kept = self._table.states[history.parent], self._chart.histories[history.index]
        values: dict[int, Expr] = {region: self.cells[region] for region in kept}
        if history.history == "shallow" and not parent.parallel:
            values = {
                r: self._states.ancestor(end, datum(history.depth)) for r, end in values.items()
            }
        exits = parent.index > _DOMAIN, parent.index < _STOP
        store = [Assign(in_row(kept[region]), value) for region, value in values.items()]
        return If(ir.all_of(*exits, is_active(self._states.layer, parent.index)), store)

    def _restorer(self, history: StateRow) -> Routine:
        """It can only call those of deeper histories."""
        if history.index not in self._restorers:
            own = next(iter(self._chart.histories[history.index].values()))
            default = self.enter(self._structure.default_entries(history))
            body = [
                Assign(LEAF, in_row(own)),
                self._states.root.mark("history", history.index, LEAF),
                If(LEAF >= 0, self._restore(history), default),
            ]
            name = f"restore_{self._table.index}_{history.index}"
            self._restorers[history.index] = self._states.lowering.define_apart(name, [], body)
        return self._restorers[history.index]

    def _restore(self, history: StateRow) -> Block:
        structure, parent = self._structure, history.parent
        if history.history == "deep":
            block: list[ir.Statement] = []
            for region, cell in self._chart.histories[history.index].items():
                path = self._enter_path(LEAF, max(history.depth, structure.top_depth(region)))
                block += [Assign(LEAF, in_row(cell)), If(LEAF >= 0, [path])]
            return block
        if structure.is_parallel(parent):
            return self.enter(structure.entries(parent))
        children = (child.index for child in structure.children(parent))
        return [Switch(LEAF, {at: self.enter(structure.entries(parent, [at])) for at in children})]
