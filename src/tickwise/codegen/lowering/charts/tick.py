"""A chart's tick: its updates, and then its events, its signals and its timers, one by one."""

from functools import cached_property

from tickwise.codegen import ir
from tickwise.codegen.ir import (
    Assign,
    Block,
    Break,
    Continue,
    Do,
    If,
    Local,
    Loop,
    Operand,
    Switch,
    datum,
)
from tickwise.codegen.library import NOTED
from tickwise.codegen.lowering.charts.queues import Queues
from tickwise.codegen.lowering.charts.regions import Regions
from tickwise.codegen.lowering.charts.steps import Steps
from tickwise.codegen.lowering.context import Routine, lanewise
from tickwise.codegen.lowering.durations import flicks
from tickwise.codegen.lowering.states import States, fill
from tickwise.codegen.lowering.transitions import window_test
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import FIRED, FLICKS, LEAF, LETTER, PLACE, TRIGGER
from tickwise.compiler import terms
from tickwise.compiler.charts.structure import is_timer, timeout_of
from tickwise.compiler.charts.triggers import NO_TRIGGER, SIGNAL
from tickwise.compiler.tables import COMPLETED, ROOT, TransitionRow
from tickwise.data.fields import BOOL
from tickwise.layout.chart import SPENT, TIMER, TRIED

_KIND, _LATE, _LATEST, _DUE = map(Local, ("kind", "late", "latest", "due"))
_MOVED = Local("moved", BOOL)


class ChartTick:
    """`run` follows the layer's opening, and `stop` exits all that has been entered."""

    def __init__(self, states: States) -> None:
        assert states.layer.chart
        self._states, self._layer, self._chart = states, states.layer, states.layer.chart
        self._table, self._work = states.table, states.lowering.workspace
        self._queues = Queues.of(states.lowering, states.layer)
        self._regions = Regions(states)
        self._steps = Steps(states, self._regions)
        self._raises = (
            bool(self._layer.usage.raised)
            or any(state.final for state in self._table.states)
            or any(isinstance(term, terms.Raise) for term in self._layer.usage.terms)
        )
        self._cleared = self._queues.clear_raised() if self._raises else []
        self.run = self._tick()
        leave = self._regions.leave(ROOT, len(self._table.states), True)
        self.stop = [*self._cleared, *self._regions.leave_out_waiting(), Do(leave)]
        self._regions.define_entry()

    def _tick(self) -> Block:
        states, steps, root = self._states, self._steps, self._states.root
        updates = {at: [*self._retry(at), *block] for at, block in states.updates.items()}
        before = Assign(steps.notes_before, self._work["counters"][NOTED])
        numbers, variable = self._chart.triggers.numbers, states.lowering.variable
        signals = {name: Local(f"up_{at}", BOOL) for at, name in enumerate(self._table.signals)}
        may_be_due = steps.has_eventless or self._raises or self._chart.deferred
        return [
            root.mark("regions", ir.Pack(self._regions.cells)),
            *self._cleared,
            Assign(steps.count, 0),
            If(self._work["listening"], [before], is_rare=True),
            *self._queues.age_delayed(),
            *self._regions.enter_waiting(),
            *self._retry(ROOT),
            *self._regions.down_the_paths(updates),
            *(Assign(up, variable(name, root)) for name, up in signals.items()),
            *([Do(self._complete(FLICKS, NO_TRIGGER))] if may_be_due else []),
            *self._events(),
            *(If(up, self._take(numbers[SIGNAL + n], "signal")) for n, up in signals.items()),
            *self._timers(),
        ]

    def _take(self, trigger: Operand, origin: str) -> Block:
        return [
            self._states.root.mark("trigger", trigger, name=origin),
            Assign(self._steps.count, 0),
            Do(self._complete(FLICKS, trigger)),
        ]

    @cached_property
    def _complete(self) -> Routine:
        """`(flicks, trigger)` runs to completion, and then takes what is no longer deferred."""
        steps, queues, mark = self._steps, self._queues, self._states.root.mark
        cells = map(self._layer.event_cell, self._chart.event_fields)
        forget = [fill(in_row(cell), cell.default) for cell in cells]
        if not (steps.has_eventless or self._raises or self._chart.deferred or forget):
            return steps.step
        body: list[ir.Statement] = [If(TRIGGER, [Do(steps.step(FLICKS, TRIGGER))])]
        if steps.has_eventless:
            body.append(Loop([If(ir.Unary("not", steps.step(FLICKS, NO_TRIGGER)), [Break()])]))
        if self._raises:
            body.append(queues.take_raised([mark("trigger", TRIGGER, name="raised"), Continue()]))
        body += forget
        if self._chart.deferred:
            again = [mark("trigger", TRIGGER, name="deferred"), Continue()]
            body += [Assign(TRIGGER, queues.recall()), If(TRIGGER, again)]
        name = f"complete_{self._table.index}"
        return self._states.lowering.define_apart(name, [FLICKS, TRIGGER], [Loop([*body, Break()])])

    def _events(self) -> Block:
        received = self._states.lowering.layout.messages.received
        triggers = [self._chart.triggers.of_event(event.name) for event in received]
        if not any(triggers):
            return []
        copies: dict[int, list[ir.Statement]] = {kind: [] for kind in range(len(received))}
        for field in self._chart.event_fields:
            kind = received.index(field.block)
            given = self._work.inbox(kind)[LETTER].member(field.name)
            copies[kind].append(lanewise(Assign, in_row(self._layer.event_cell(field)), given))
        each = [
            Assign(_KIND, self._work.inbox()[LETTER].member("kind")),
            Assign(TRIGGER, ir.table("TRIGGERS", triggers)[_KIND]),
            If(TRIGGER, [Switch(_KIND, copies), *self._take(TRIGGER, "event")]),
        ]
        return [If(self._work["has_mail"], self._work.each_letter(each))]

    def _timers_of(self, state: int) -> list[TransitionRow]:
        table = self._table
        leaving = table.root_transitions if state == ROOT else table.states[state].transitions
        return [table.transitions[index] for index in leaving if is_timer(table.transitions[index])]

    def _cell(self, timer: TransitionRow) -> ir.Expr:
        return in_row(self._layer.locals[timer.sources[0]][TIMER + timer.id].cell)

    def _retry(self, state: int) -> Block:
        """A timer that was due and not eligible is tested again in the next tick."""
        cells = map(self._cell, self._timers_of(state))
        return [If(cell.eq(TRIED), [Assign(cell, 0)]) for cell in cells]

    def _timers(self) -> Block:
        """Take what has been due for longest, until nothing is. `due` is a transition, or -1 less
        the place of an event that was sent.
        """
        timers = {at: self._timers_of(at) for at in range(ROOT, len(self._table.states))}
        if not any(timers.values()) and not self._chart.delayed:
            return []
        looks = {
            state: [s for row in rows for s in self._look_at(row)] for state, rows in timers.items()
        }
        status, sent, take = self._layer.status, list[ir.Statement](), list[ir.Statement]()
        if cells := self._chart.delayed:
            note = If(_LATE > _LATEST, [Assign(_LATEST, _LATE), Assign(_DUE, PLACE * -1 - 1)])
            sent += self._queues.each_delayed([Assign(_LATE, in_row(cells[2])[PLACE] * -1), note])
            take += [
                Assign(PLACE, _DUE * -1 - 1),
                Assign(TRIGGER, in_row(cells[0])[PLACE]),
                *self._queues.remove_delayed(),
                self._states.root.mark("trigger", TRIGGER, name="sent"),
                Do(self._complete(FLICKS, TRIGGER)),
            ]
        if rows := [row for listed in timers.values() for row in listed]:
            attempt = [Do(self._define_attempt(rows)(FLICKS, _DUE, _LATEST))]
            take = [If(_DUE >= 0, attempt, take)] if take else [*attempt]
        body = [
            Assign(_LATEST, -1),
            *sent,
            *([If(in_row(status).eq(0), looks[ROOT])] if status else looks[ROOT]),
            *self._regions.down_the_paths(looks),
            If(_LATEST < 0, [Break()]),
            *take,
        ]
        return [Assign(self._steps.count, 0), ir.Declare(_DUE, 0), Loop(body)]

    def _look_at(self, timer: TransitionRow) -> Block:
        scope, after = self._states.scope(timer.sources[0]), timeout_of(timer)
        late = datum(0) if after is None else scope.time - flicks(self._states.lowering, after)
        has_ended = [scope.progress >= 1.0] if COMPLETED in timer.windows else []
        is_next = ir.all_of(late > _LATEST, self._cell(timer).eq(0), *has_ended)
        windows = (window_test(self._states, scope, window) for window in timer.windows)
        return [
            scope.mark("looks", datum(timer.index)),
            scope.mark("eligible", ir.Pack(list(windows))),
            If(is_next, [Assign(_LATEST, late), Assign(_DUE, datum(timer.index))]),
        ]

    def _define_attempt(self, timers: list[TransitionRow]) -> Routine:
        """`(flicks, fired, late)` takes a timer that is due, if it is eligible."""
        steps, left_over = self._steps, self._layer.timers.left_over
        cases: dict[int, Block] = {}
        for timer in timers:
            source, cell = timer.sources[0], self._cell(timer)
            fire = [Assign(cell, SPENT), Assign(_MOVED, True)]
            fire.append(Assign(LEAF, in_row(self._layer.region_of(source).state)))
            if timer.carry and left_over:
                is_prompt = timer.condition is None and len(timer.windows) == 1
                is_prompt &= not steps.may_be_refused(timer)
                kept = _LATE if is_prompt else ir.Select(_LATE < FLICKS, _LATE, 0)
                fire.append(Assign(in_row(left_over), kept))
            cases[timer.index] = [If(steps.eligible(timer), fire, [Assign(cell, TRIED)])]
        follow = [
            *steps.choose(0, FIRED, LEAF),
            Do(steps.fire(1)),
            *([Assign(in_row(left_over), 0)] if left_over else []),
            *([] if self._complete is steps.step else [Do(self._complete(FLICKS, NO_TRIGGER))]),
        ]
        body = [
            self._states.root.mark("due", FIRED),
            Assign(_MOVED, False),
            ir.Declare(LEAF, 0),
            Switch(FIRED, cases),
            If(_MOVED, follow),
        ]
        name = f"timer_{self._table.index}"
        return self._states.lowering.define_apart(name, [FLICKS, FIRED, _LATE], body)
