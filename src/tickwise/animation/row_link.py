"""Runs the animator in one actor's row in CPython, and ties an `Animator` to that row."""

from array import array
from collections.abc import Callable, Sequence
from math import nan
from typing import Any

from tickwise.animation.animator import Animator, Row
from tickwise.animation.bindings import Bindings
from tickwise.animation.blocks import NOT_PLAYING, PARAMETER_LANES, UNWRITTEN, AnimatorSnapshot
from tickwise.animation.controller import Controller
from tickwise.animation.driving import (
    REFUSED,
    BoundTables,
    Course,
    Event,
    emit,
    list_courses,
    list_events,
    nearest_flick,
    set_parameters,
    set_times,
    set_triggers,
    set_value,
    start,
)
from tickwise.animation.playback import advance, reset
from tickwise.animation.protocol import LAYER_SIZE, Snapshot
from tickwise.animation.snapshots import check_snapshot, misfit, read_context, write_context
from tickwise.animation.tables import EVERYTHING
from tickwise.animation.work import CURRENT, INCOMING, Report, Rest, Work
from tickwise.api.actor import Actor
from tickwise.api.errors import StaleActorError
from tickwise.api.tools import cell_names, row_finder
from tickwise.catalog.precompiled import Attendant
from tickwise.data.services import Outbox

_FIELDS = ("animator_layout", "animator_clock", "animator_values", "animator_layers")
# Scratch memory that no step is using. One that raises does not give its own back.
_spare: list[Work] = []


class _StoredRow:
    """The animator's fields in one view of an actor's row, for reading between ticks."""

    __slots__ = ("clock", "last_numbers", "layout", "numbers", "values", "view")

    def __init__(self, actor: Actor, view: Any, own: Row) -> None:
        self.view = view
        self.layout, self.clock, values, numbers = cell_names(actor, _FIELDS)
        self.values = _floats(getattr(view, values))[: len(own.values)]
        self.numbers = _floats(getattr(view, numbers))[: len(own.numbers)]
        # What the animator's own numbers were last copied from, unless it has changed them.
        self.last_numbers = bytearray()


class RowLink:
    """The row has all the state. To skip calm ticks, this remembers what the last step learnt,
    and a copy of the numbers for which that holds.

    It is in `attended` while native code would leave something undone. `is_precompiled` says
    whether native code has the tables of its controller.
    """

    __slots__ = (
        "_actor", "_attended", "_bindings", "_bound", "_clock", "_controller", "_courses", "_due",
        "_find_row", "_first", "_flicks", "_is_edited", "_is_precompiled", "_lanes", "_last_lanes",
        "_last_numbers", "_last_values", "_layout", "_numbers", "_puts", "_rests", "_row", "_saved",
        "_seconds", "_stored", "_times", "_values", "animator", "is_given", "is_seen",
    )  # fmt: skip
    # The animator's own row, once there is an animator.
    _row: Row

    def __init__(
        self,
        actor: Actor,
        controller: Controller,
        bindings: Bindings,
        bound: BoundTables,
        attended: dict[Actor, Attendant],
        is_precompiled: bool,
    ) -> None:
        self._actor, self._controller = actor, controller
        self._attended, self._is_precompiled = attended, is_precompiled
        self._bindings, self._bound, self._layout = bindings, bound, controller.layout
        self.animator: Animator | None = None
        # Whether the game supplied the animator, and whether it has asked for it.
        self.is_given = self.is_seen = False
        # What a supplied animator starts from, if that is not as the controller says.
        self._first: Snapshot | None = None
        # What the game has done since the last tick: edited the animator's row, and then set these.
        self._is_edited = False
        self._puts: dict[int, float] = {}
        self._saved: object = None
        self._find_row = row_finder(actor)
        self._stored: _StoredRow | None = None
        self._rests = tuple(Rest() for _ in controller.layers)
        self._courses: list[Course] = []
        self._clock = self._seconds = nan
        self._due = self._flicks = 0.0
        # A bytearray compares with any buffer.
        self._last_lanes, self._last_numbers = bytearray(), bytearray()
        self._last_values = bytearray()

    def adopt(self, animator: Animator, is_given: bool) -> None:
        """Make `animator` a view of the row, which starts from where the animator is now."""
        first, row, fresh = animator.snapshot(), animator.state_row, Row(self._controller)
        if row.clock or row.numbers != fresh.numbers or row.values != fresh.values:
            self._first = first
        self.is_given = is_given
        self._tie(animator)

    def release(self) -> None:
        """Let the animator go on by itself, from where the actor is."""
        if self.animator and self.animator.row_source is self:
            self.refresh()
            self.animator.row_source = None

    def seen(self, _: Actor) -> Animator:
        """The animator, for the game to look at."""
        self.is_seen = True
        return self.animator or self._tie(Animator(self._controller))

    def refresh(self) -> None:
        row = self._row
        if not self._is_edited:
            self._read(row)
        if self._puts:
            for parameter, value in self._puts.items():
                row.changed |= set_value(row.values, parameter, value)

    def refresh_states(self, at: int) -> None:
        stored, own = self._stored, self._row.numbers
        try:
            if (
                stored is not None
                and stored.view is self._find_row()
                and 0.0 != stored.numbers[at + CURRENT] == own[at + CURRENT]
                and stored.numbers[at + INCOMING] == own[at + INCOMING]
                and getattr(stored.view, stored.layout)
            ):
                return
        except StaleActorError:
            pass
        self.refresh()

    def begin_edit(self) -> None:
        self.refresh()
        self._puts.clear()
        self._is_edited, self._clock = True, nan
        self._attended[self._actor] = self
        if self._stored:
            self._stored.last_numbers.clear()

    def put(self, parameter: int, value: float) -> None:
        self._puts[parameter], self._due = value, 0.0
        self._attended[self._actor] = self

    def update_attendance(self) -> None:
        assert self.animator
        if self.is_given or self._is_edited or self._puts or self.animator.show:
            self._attended[self._actor] = self
        else:
            self._attended.pop(self._actor, None)

    def before_native(self) -> Sequence[float] | None:
        if self._is_edited or not self._is_precompiled:
            return None
        if self._first and not self._actor.context.animator_layout:
            return None
        return [number for pair in self._puts.items() for number in pair] if self._puts else ()

    def after_native(self) -> Callable[[], None] | None:
        assert self.animator
        if self._puts:
            self._puts.clear()
            self.update_attendance()
        if self.animator.show:
            return self._show
        if self.is_given:
            # The game may go on using its animator after the row has gone.
            self.refresh()
        return None

    def check(self, saved: AnimatorSnapshot) -> None:
        if snapshot := read_context(saved):
            check_snapshot(self._controller, snapshot)

    def restore(self, _: AnimatorSnapshot) -> None:
        if self.animator:
            self._end_edits()
            self._clock = nan
            self.refresh()
            self._show()

    def update(
        self,
        parameters: Any,
        triggers: Any,
        status: Any,
        saved: Any,
        outbox: Outbox,
        seconds: float,
    ) -> None:
        if saved is not self._saved or seconds != self._seconds:
            self._look_at(parameters, status, saved, seconds)
        is_as_left = (
            saved.animator_clock == self._clock
            and self._last_numbers == self._numbers
            and self._last_values == self._values
            and saved.animator_layout == self._layout
        )
        clock = self._clock + self._flicks
        if not (
            is_as_left
            and clock < self._due
            and self._last_lanes == self._lanes
            and not triggers.sequence
        ):
            clock = self._step(triggers, status, saved, outbox, is_as_left)
        saved.animator_clock = self._clock = clock
        if self._courses:
            set_times(self._courses, clock, self._times)
        if self.animator is not None and self.animator.show:
            self._show()

    def _show(self) -> None:
        if self.animator and (show := self.animator.show):
            show(self.animator.pose())

    def _look_at(self, parameters: Any, status: Any, saved: Any, seconds: float) -> None:
        """These seldom change, and a block's arrays are slow to reach."""
        self._seconds, self._flicks = seconds, nearest_flick(seconds)
        if saved is not self._saved:
            tables = self._bound.tables
            self._saved, self._lanes = saved, _floats(parameters.lanes)
            self._numbers = _floats(saved.animator_layers)[: len(tables.layers) * LAYER_SIZE]
            self._values = _floats(saved.animator_values)[: len(tables.defaults)]
            self._times = _floats(status.animator_times)

    def _step(
        self, triggers: Any, status: Any, saved: Any, outbox: Outbox, is_as_left: bool
    ) -> float:
        """Returns the clock's new reading. A lane that the graph writes beats the game's `set`."""
        bound, numbers, values, lanes = self._bound, self._numbers, self._values, self._lanes
        # Should this fault, nothing that was learnt holds.
        clock, self._clock, changed, earlier = self._clock, nan, 0, None
        if not is_as_left:
            earlier, clock, changed = self._prepare(saved), saved.animator_clock, EVERYTHING
        if self._puts:
            for parameter, value in self._puts.items():
                lane = bound.lane_of[parameter]
                if lane < 0 or lanes[lane] == UNWRITTEN:
                    changed |= set_value(values, parameter, value)
            self._puts.clear()
            self.update_attendance()
        if not is_as_left or self._last_lanes != lanes:
            bindings, self._last_lanes = self._bindings, bytearray(lanes)
            is_bound = self._last_lanes.endswith(bindings.other_lanes)
            count = bindings.lane_count if is_bound else PARAMETER_LANES
            if (new := set_parameters(bound, lanes, values, count)) == REFUSED:
                bindings.parameter_commands(lanes)
            changed |= new
        if triggers.sequence:
            if (new := set_triggers(bound, triggers.lanes, values)) == REFUSED:
                self._bindings.trigger_commands(triggers.lanes)
            changed |= new
        try:
            work = _spare.pop()
        except IndexError:
            work = Work()
        work.numbers, work.values = numbers, values
        try:
            self._due = advance(work, bound.tables, self._rests, clock, self._flicks, changed)
        except KeyError:
            raise misfit(self._controller, "it is in a state that is not there") from None
        if earlier:
            work.reports[:0] = earlier
        if work.reports:
            events: list[Event] = []
            list_events(work, bound, status.animator_plays, self._times, events)
            for event in events:
                emit(outbox, *event)
        if work.reports or changed & bound.timed_by:
            list_courses(bound, numbers, self._courses)
        del work.numbers, work.values
        _spare.append(work)
        self._last_numbers, self._last_values = bytearray(numbers), bytearray(values)
        return clock + self._flicks

    def _prepare(self, saved: Any) -> list[Report]:
        """Put the game's edits, or a first state, in the row. Returns what the edits caused."""
        reports = []
        if self._is_edited:
            row = self._row
            if saved.animator_layout != self._layout:
                self._start(saved)
            self._numbers[:], self._values[:] = array("d", row.numbers), array("d", row.values)
            saved.animator_clock, reports = row.clock, row.reports
            self._is_edited, row.reports = False, []
            self.update_attendance()
            for state in self._bindings.states:
                self._times[state] = NOT_PLAYING
        elif not saved.animator_layout and self._first:
            write_context(saved, self._first)
        elif not saved.animator_layout:
            self._start(saved)
        elif saved.animator_layout != self._layout:
            raise misfit(self._controller, "it has other layers or parameters")
        return reports

    def _start(self, saved: Any) -> None:
        tables = self._bound.tables
        start(tables, saved.animator_kinds, self._values, self._numbers)
        saved.animator_layout, saved.animator_layer_count = tables.layout, len(tables.layers)
        saved.animator_clock = 0.0

    def _tie(self, animator: Animator) -> Animator:
        self.animator, self._row = animator, animator.state_row
        animator.actor, animator.row_source = self._actor, self
        self._end_edits()
        return animator

    def _end_edits(self) -> None:
        self._is_edited, self._row.reports = False, []
        self._puts.clear()
        self.update_attendance()

    def _read(self, row: Row) -> None:
        row.changed = EVERYTHING
        try:
            view, stored = self._find_row(), self._stored
        except StaleActorError:
            self._read_last_tick(row)
            return
        if stored is None or stored.view is not view:
            stored = self._stored = _StoredRow(self._actor, view, row)
        if getattr(view, stored.layout):
            row.clock, row.values[:] = getattr(view, stored.clock), stored.values.tolist()
            if stored.last_numbers != stored.numbers:
                row.numbers[:] = stored.numbers.tolist()
                stored.last_numbers = bytearray(stored.numbers)
            return
        stored.last_numbers.clear()
        if self._first:
            row.resume(self._first)
        else:
            row.clock = 0.0
            reset(self._bound.tables, row.numbers, row.values)

    def _read_last_tick(self, row: Row) -> None:
        """The row has gone. Of the ticks since it was last read, only those run here are known."""
        if self._clock > row.clock:
            row.numbers[:], row.values[:] = _floats(self._last_numbers), _floats(self._last_values)
            row.clock, self._stored = self._clock, None


def _floats(buffer: Any) -> Any:
    """A view that is quicker to index than ctypes' own."""
    return memoryview(buffer).cast("B").cast("d")
