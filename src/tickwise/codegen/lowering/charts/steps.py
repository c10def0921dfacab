"""One step of a chart: what a trigger enables, which of those conflict, and their firing."""

from collections.abc import Sequence
from functools import cached_property

from tickwise.codegen import ir, primitives
from tickwise.codegen.ir import (
    Assign,
    Block,
    Break,
    Do,
    Expr,
    For,
    If,
    Local,
    Loop,
    Operand,
    Return,
    Switch,
)
from tickwise.codegen.library import NOTED
from tickwise.codegen.lowering import timers
from tickwise.codegen.lowering.charts.edges import Edges, is_eventless
from tickwise.codegen.lowering.charts.queues import Queues
from tickwise.codegen.lowering.charts.regions import Regions
from tickwise.codegen.lowering.context import Routine
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.state_terms import is_active, state_time, time_on_leaving
from tickwise.codegen.lowering.statements import statements
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.transitions import NO_TRANSITION, window_test
from tickwise.codegen.names import EDGE, FIRED, FLICKS, LEAF, PLACE, STATE, TRIGGER
from tickwise.compiler.charts.triggers import SIGNAL
from tickwise.compiler.tables import ROOT, TransitionRow
from tickwise.compiler.timing import is_restricted
from tickwise.compiler.usage import Usage
from tickwise.compiler.walk import state_times
from tickwise.data.fields import BOOL, FLOAT, INT
from tickwise.layout.chart import MAX_STEPS, NOTES_AT_A_TIME, RECENT_STEPS
from tickwise.layout.messages import SWITCH_BASE, SWITCHED

_COUNT, _RIVAL, _EARLIER, _CHOSEN = map(Local, ("count", "rival", "earlier", "chosen"))


class Steps:
    """The worker's array `chosen` has a step's transitions, with NO_TRANSITION for the pre-empted.

    After one place for each region come the leaves that enabled them, and then the recent steps.
    """

    def __init__(self, states: States, regions: Regions) -> None:
        assert states.layer.chart
        self._states, self._regions, self._chart = states, regions, states.layer.chart
        self._table, self._structure = states.table, self._chart.structure
        self._lowering = states.lowering
        self._queues = Queues.of(states.lowering, states.layer)
        self._rows = [row for row in self._table.transitions if row.enabled]
        self._width = len(regions.cells)
        self.chosen = states.lowering.workspace.array("chosen", INT)
        # The steps since the last event from outside, and the journal's length as the tick began.
        self.count, self.notes_before = map(self._scratch, ("steps", "notes_before"))
        self.has_eventless = any(map(is_eventless, self._rows))
        self._edges = Edges(self._table, self._chart.triggers)

    def eligible(self, row: TransitionRow) -> Expr:
        """The test of its windows and its condition, and then of what it would enter."""
        states = self._states
        scope = states.scope(row.sources[0], row.index)
        tests: list[Operand] = [window_test(states, scope, window) for window in row.windows]
        if row.from_any and row.targets:
            is_there = ir.all_of(*(is_active(states.layer, target) for target in row.targets))
            tests.insert(0, scope.probe("elsewhere", ir.Unary("not", is_there)))
        if row.condition is not None:
            tests.append(Expressions(self._lowering, scope).value(row.condition))
        restricted = (self._table.states[at] for at in self._structure.sure_to_enter(row))
        tests += (timers.may_enter(states, scope, s) for s in restricted if is_restricted(s))
        return scope.probe("eligible", ir.all_of(*tests))

    def may_be_refused(self, row: TransitionRow) -> bool:
        """Whether the states that it would enter can keep it from firing."""
        entered = (self._table.states[at] for at in self._structure.sure_to_enter(row))
        return row.from_any or any(map(is_restricted, entered))

    @cached_property
    def step(self) -> Routine:
        """`(flicks, trigger)` takes one step, and says whether any transition was enabled."""
        root, wait = self._states.root, self._states.root.mark("deferred", STATE)
        body = [root.mark("step", TRIGGER), *self._queues.defer([wait, Return(False)])]
        body.append(Assign(_COUNT, 0))
        offer = self._define_offer()
        for region, cell in enumerate(self._regions.cells):
            if all(end.parallel for end in self._structure.ends(region)):
                continue
            look = [
                Assign(EDGE, self._edges.first(LEAF, TRIGGER)),
                If(EDGE >= 0, [Assign(_COUNT, offer(FLICKS, TRIGGER, LEAF, EDGE, _COUNT))]),
            ]
            body += [Assign(LEAF, cell), If(LEAF >= 0, look)]
        body += [If(_COUNT.eq(0), [Return(False)]), *self._conflicts(), Do(self.fire(_COUNT))]
        return self._define("step", [FLICKS, TRIGGER], [*body, Return(True)], BOOL)

    @cached_property
    def fire(self) -> Routine:
        """`(count)` takes the chosen transitions: all the exits, all the `do`, all the entries."""
        structure, states, rows = self._structure, self._states, self._rows
        exits: dict[int, Block] = {row.index: [] for row in rows}
        entries = dict(exits)
        for row in (each for each in rows if each.targets):
            domain = structure.domain(row)
            exits[row.index] = [self._regions.leave_below(domain)]
            entries[row.index] = self._regions.enter(structure.entries(domain, row.targets))
        clocks, actions = ({row.index: self._action(row)[at] for row in rows} for at in (0, 1))
        owned = states.signals if states.owns_signals else []
        signals = [(self._lowering.variable(name, states.root), name) for name in owned]
        body = [
            *self._count_step(),
            If(self._lowering.workspace["listening"], self._make_room(), is_rare=True),
            *(Assign(Local(f"was_up_{at}", BOOL), up) for at, (up, _) in enumerate(signals)),
            *(Assign(up, False) for up, _ in signals),
            states.root.mark("firing"),
            *self._each([Switch(FIRED, clocks)]),
            *self._each([Switch(FIRED, exits)], backwards=True),
            *self._each([Switch(FIRED, actions)]),
            *self._each([Switch(FIRED, entries), self._note_switch()]),
            *(self._after_step(at, *signal) for at, signal in enumerate(signals)),
            states.root.mark("stepped", ir.Pack(self._regions.cells)),
        ]
        return self._define("fire", [_COUNT], body)

    def choose(self, place: Operand, transition: Expr, leaf: Expr) -> Block:
        return [Assign(self.chosen[place], transition), Assign(self._leaf_at(place), leaf)]

    def _leaf_at(self, place: Operand) -> Expr:
        return self.chosen[ir.Binary("+", place, self._width)]

    def _define_offer(self) -> Routine:
        """`(flicks, trigger, leaf, edge, count)` adds the first eligible transition to `chosen`."""
        rows, low, high, following = (column[EDGE] for column in self._edges.columns)
        offered = [self._table.transitions[index] for index in self._edges.transitions]
        cases = {row.index: [If(self.eligible(row), [Break()])] for row in offered}
        seek = [
            If(
                ir.all_of(low <= TRIGGER, high > TRIGGER),
                [Assign(FIRED, rows), Switch(FIRED, cases)],
            ),
            Assign(EDGE, following),
            If(EDGE < 0, [Return(_COUNT)]),
        ]
        body = [ir.Declare(FIRED, 0), Loop(seek), self._states.root.mark("enabled", FIRED, LEAF)]
        if any(self._structure.spans_regions(row.sources[0]) for row in offered):
            body.append(For(PLACE, [_COUNT], [If(self.chosen[PLACE].eq(FIRED), [Return(_COUNT)])]))
        body += [*self.choose(_COUNT, FIRED, LEAF), Return(_COUNT + 1)]
        return self._define("offer", [FLICKS, TRIGGER, LEAF, EDGE, _COUNT], body, INT)

    def _conflicts(self) -> Block:
        """Two conflict if one's domain holds the other's. The earlier wins, unless the later's
        source lies inside the source of each that it conflicts with.
        """
        structure, rows, mark = self._structure, self._table.transitions, self._states.root.mark
        domains = [structure.domain(row) if row.targets else None for row in rows]
        if not any(domain is not None and structure.spans_regions(domain) for domain in domains):
            return []
        # One with no target gets an empty range, which overlaps none.
        starts = ir.table("DOMAINS", (ROOT if at is None else at for at in domains))
        stops = ir.table("STOPS", (ROOT if at is None else structure.stops[at] for at in domains))
        sources = ir.table("SOURCES", (row.sources[0] for row in rows))
        ends = ir.table("SOURCE_STOPS", (structure.stops[row.sources[0]] for row in rows))
        clash = ir.all_of(_RIVAL >= 0, starts[FIRED] < stops[_RIVAL], starts[_RIVAL] < stops[FIRED])
        is_outside = ir.any_of(sources[FIRED] <= sources[_RIVAL], sources[FIRED] >= ends[_RIVAL])

        def against_earlier(test: Operand, then: Block) -> For:
            return For(_EARLIER, [PLACE], [Assign(_RIVAL, self.chosen[_EARLIER]), If(test, then)])

        lose = [mark("pre-empted", FIRED, _RIVAL), Assign(self.chosen[PLACE], NO_TRANSITION)]
        win = [mark("pre-empted", _RIVAL, FIRED), Assign(self.chosen[_EARLIER], NO_TRANSITION)]
        each = [
            Assign(FIRED, self.chosen[PLACE]),
            against_earlier(ir.all_of(clash, is_outside), [*lose, Break()]),
            If(self.chosen[PLACE] >= 0, [against_earlier(clash, win)]),
        ]
        return [If(_COUNT > 1, [For(PLACE, [1, _COUNT], each)])]

    def _each(self, body: Block, backwards: bool = False) -> Block:
        """Run `body` with each chosen transition as `fired`."""
        if all(isinstance(node, Switch) and not any(node.cases.values()) for node in body):
            return []
        if self._width == 1:
            return [Assign(FIRED, self.chosen[0]), *body]
        each = [Assign(FIRED, self.chosen[_CHOSEN]), If(FIRED >= 0, body)]
        return [For(_CHOSEN, [_COUNT - 1, -1, -1] if backwards else [_COUNT], each)]

    def _action(self, row: TransitionRow) -> tuple[Block, Block]:
        """What to do before the exits, which clear the source's clocks, and what to do after."""
        now = self._states.scope(row.sources[0], row.index)
        before = [
            Assign(time_on_leaving(self._lowering, term), state_time(self._lowering, now, term))
            for term in state_times(*row.do)
        ]
        later = now._replace(has_fired=True)
        if Usage().add_terms(row.do).reads_clock:
            time = self._scratch(f"source_time_{row.index}")
            workspace = self._lowering.workspace
            progress = workspace.at(workspace.scratch(f"source_progress_{row.index}", FLOAT))
            before += [Assign(time, now.time), Assign(progress, now.progress)]
            later = later._replace(time=time, progress=progress)
        return before, statements(self._lowering, later, row.do)

    def _count_step(self) -> Block:
        recent, labels = 2 * self._width, (row.label for row in self._table.transitions)
        text = ir.Const("\n".join((self._table.name, *labels)), "LABELS")
        fail = ir.call(primitives.fail_in_loop, text, MAX_STEPS, self.chosen, recent, RECENT_STEPS)
        keep = self._each([Assign(self.chosen[(self.count & (RECENT_STEPS - 1)) + recent], FIRED)])
        near = [If(self.count > MAX_STEPS, [Do(fail)]), *keep]
        return [
            Assign(self.count, 1, "+"),
            If(self.count > MAX_STEPS - RECENT_STEPS, near, is_rare=True),
        ]

    def _make_room(self) -> Block:
        """No journal could hold the notes of every step that a tick may take."""
        workspace = self._lowering.workspace
        written = workspace["counters"][NOTED] - self.notes_before
        empty = Do(ir.call(primitives.empty_journal, workspace["journal"]))
        return [If(written > NOTES_AT_A_TIME, [empty, Assign(self.notes_before, 0)])]

    def _note_switch(self) -> If:
        """From the leaf that enabled it, to the end of the region that holds its first target.

        One with no target goes from that leaf to itself.
        """
        region_of, rows = self._structure.region_of, self._table.transitions
        regions = ir.table("AIMS", (region_of[row.target] if row.targets else -1 for row in rows))
        place = _CHOSEN if self._width > 1 else 0
        ends = {at: [Assign(LEAF, cell)] for at, cell in enumerate(self._regions.cells)}
        note = self._states.note(
            SWITCHED, self._leaf_at(place), (FIRED + 1) * SWITCH_BASE + LEAF + 1
        )
        aim = [Assign(EDGE, regions[FIRED]), If(EDGE >= 0, [Switch(EDGE, ends)])]
        tell = [Assign(LEAF, self._leaf_at(place)), *aim, *note.then]
        return If(note.test, tell, is_rare=True)

    def _after_step(self, number: int, is_up: Expr, name: str) -> If:
        """A signal that the step raised is taken like a raised event."""
        trigger = self._chart.triggers.numbers.get(SIGNAL + name)
        raised = [Do(self._queues.raise_event(trigger))] if trigger else []
        return If(is_up, raised, [Assign(is_up, Local(f"was_up_{number}", BOOL))])

    def _scratch(self, name: str) -> Expr:
        return self._lowering.workspace.at(self._lowering.workspace.scratch(name, INT))

    def _define(
        self, name: str, parameters: Sequence[Local], body: Block, returns: ir.Type = None
    ) -> Routine:
        return self._lowering.define_apart(f"{name}_{self._table.index}", parameters, body, returns)
