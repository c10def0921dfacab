"""The bridge's rules for an animator that lives in an actor's row, on either engine."""

from dataclasses import dataclass, field
from math import floor, inf
from typing import Any, NoReturn, TypeAlias

from tickwise.animation.blocks import (
    MAX_FEEDBACK,
    NOT_PLAYING,
    PARAMETER_LANES,
    TRIGGER_LANES,
    UNWRITTEN,
    AnimationEnter,
    AnimationExit,
    AnimationMarker,
    Trigger,
)
from tickwise.animation.playback import advance, reset
from tickwise.animation.protocol import LAYER_SIZE, AnimationError
from tickwise.animation.tables import EVERYTHING, LayerRow, Tables, bit_of
from tickwise.animation.work import (
    CURRENT,
    ENTER,
    INCOMING,
    IS_FROZEN,
    MARKER,
    Integers,
    Numbers,
    Rest,
    Work,
)
from tickwise.catalog.precompiled import Bytes, call_precompiled
from tickwise.data.services import Outbox
from tickwise.data.time import FLICKS_PER_SECOND

# Its kind, the id of its state, its time, and the id of its marker.
Event: TypeAlias = tuple[int, int, float, int]
# A bound state that is playing: its id, a base time, the clock's reading then, and flicks a cycle.
Course: TypeAlias = tuple[int, float, float, float]

_SET, _RESET = int(Trigger.SET), int(Trigger.RESET)
# Native results are the layout, the count of layers, the clock, and then the events.
_EVENTS = 3
# In place of changes: a lane is not bound, or holds what does not fit. `Bindings` raises the error.
REFUSED = -2
RESULTS = _EVENTS + 4 * MAX_FEEDBACK


@dataclass(slots=True, eq=False)
class LaneRow:
    """A parameter and the values that fit it. None fit a lane that is not bound."""

    parameter: int = 0
    low: float = inf
    high: float = -inf
    is_whole: bool = False
    bit: int = 0


@dataclass(slots=True, eq=False)
class BoundTables:
    """A controller's tables with a bridge's ids. Whatever is not bound has -1."""

    tables: Tables
    lanes: tuple[LaneRow, ...]
    # By parameter.
    lane_of: tuple[int, ...]
    triggers: tuple[int, ...]
    # By layer and state, and by marker.
    state_ids: tuple[tuple[int, ...], ...]
    marker_ids: tuple[int, ...]
    # The layers that have bound states, and the parameters that bear on those states' times.
    layers_with_ids: tuple[LayerRow, ...]
    timed_by: int


@dataclass(slots=True, eq=False)
class NativeData:
    """What one native worker keeps for a bridge."""

    bound: BoundTables
    rests: tuple[Rest, ...]
    work: Work = field(default_factory=Work)
    events: list[Event] = field(default_factory=list)
    courses: list[Course] = field(default_factory=list)


def nearest_flick(seconds: float) -> float:
    """A whole number of flicks, as the float in which an animator counts them."""
    return floor(seconds * FLICKS_PER_SECOND + 0.5) + 0.0


def start(tables: Tables, kinds: Bytes, values: Numbers, numbers: Numbers) -> None:
    """Fill a row whose animator has not begun."""
    for index in range(len(tables.kinds)):
        kinds[index] = tables.kinds[index]
    reset(tables, numbers, values)


def set_value(values: Numbers, parameter: int, value: float) -> int:
    """Returns the parameter's bit if that has changed it."""
    if values[parameter] == value:
        return 0
    values[parameter] = value
    return bit_of(parameter)


def set_parameters(bound: BoundTables, lanes: Numbers, values: Numbers, count: int) -> int:
    """From the first `count` lanes. Returns the parameters that have changed."""
    changed = 0
    for number in range(count):
        value = lanes[number]
        if value != UNWRITTEN:
            lane = bound.lanes[number]
            if not lane.low <= value <= lane.high or (lane.is_whole and value != floor(value)):
                return REFUSED
            if values[lane.parameter] != value:
                values[lane.parameter] = float(int(value)) if lane.is_whole else value
                changed |= lane.bit
    return changed


def set_triggers(bound: BoundTables, lanes: Integers, values: Numbers) -> int:
    """Returns the parameters that may have changed."""
    changed = 0
    for number in range(TRIGGER_LANES):
        command = lanes[number]
        if command:
            trigger = bound.triggers[number]
            if trigger < 0 or not _SET <= command <= _RESET:
                return REFUSED
            values[trigger] = 1.0 if command == _SET else 0.0
            changed |= bit_of(trigger)
    return changed


def list_events(
    work: Work, bound: BoundTables, plays: Integers, times: Numbers, events: list[Event]
) -> None:
    """Add the reports about bound states and markers to `events`, and count the plays."""
    for kind, layer, number, time, marker in work.reports:
        state = bound.state_ids[layer][number]
        if kind == MARKER:
            if bound.marker_ids[marker] >= 0:
                events.append((kind, state, time, bound.marker_ids[marker]))
        elif state >= 0:
            events.append((kind, state, time, 0))
            if kind == ENTER:
                plays[state] += 1
            else:
                times[state] = NOT_PLAYING
        if len(events) > MAX_FEEDBACK:
            too_much_feedback()


def too_much_feedback() -> NoReturn:
    raise AnimationError(
        f"the animator gave more than {MAX_FEEDBACK} pieces of feedback in one tick, "
        "so none was sent: bind fewer states and markers, or take shorter ticks"
    )


def emit(outbox: Outbox, kind: int, state: int, time: float, marker: int) -> None:
    if kind == MARKER:
        outbox.emit(AnimationMarker(marker, 1 << marker, time, state))
    elif kind == ENTER:
        outbox.emit(AnimationEnter(state, 1 << state, time))
    else:
        outbox.emit(AnimationExit(state, 1 << state, time))


def course_of(numbers: Numbers, at: int, place: int, state: int) -> Course:
    """Of the play at `place` in the layer that begins at `at`."""
    base, began, period = numbers[at + place + 2], numbers[at + place + 3], numbers[at + place + 4]
    if not period:
        return state, base, 0.0, inf
    if place == CURRENT and numbers[at + IS_FROZEN]:
        return state, base + (0.0 - began) / period, 0.0, inf
    return state, base, began, period


def list_courses(bound: BoundTables, numbers: Numbers, courses: list[Course]) -> None:
    """If a state has two plays, the newer comes last."""
    courses.clear()
    for layer in bound.layers_with_ids:
        at = layer.number * LAYER_SIZE
        for place in (CURRENT, INCOMING):
            key = numbers[at + place]
            if key:
                state = bound.state_ids[layer.number][layer.state_with[key].number]
                if state >= 0:
                    courses.append(course_of(numbers, at, place, state))


def set_times(courses: list[Course], clock: float, times: Numbers) -> None:
    for state, base, began, period in courses:
        time = base + (clock - began) / period
        times[state] = 0.0 if time < 0.0 else time


def drive(
    data: NativeData,
    results: Numbers,
    given: Numbers,
    place: int,
    lanes: Numbers,
    triggers: Integers,
    plays: Integers,
    times: Numbers,
    kinds: Bytes,
    values: Numbers,
    numbers: Numbers,
    layout: int,
    clock: float,
    seconds: float,
) -> int:
    """A whole tick with nothing remembered, as native code runs it. Returns the count of events.

    The numbers at `place` are pairs of a parameter and the value that the game has set.
    """
    bound, work, flicks = data.bound, data.work, nearest_flick(seconds)
    tables = bound.tables
    if not layout:
        start(tables, kinds, values, numbers)
        clock = 0.0
    elif layout != tables.layout:
        raise KeyError
    for pair in range(place + 1, place + 1 + int(given[place]), 2):
        set_value(values, int(given[pair]), given[pair + 1])
    changed = set_parameters(bound, lanes, values, PARAMETER_LANES)
    if changed == REFUSED or set_triggers(bound, triggers, values) == REFUSED:
        raise ValueError
    work.numbers, work.values = numbers, values
    # A row that was given up may have left these.
    work.consumed.clear()
    work.crossings.clear()
    data.events.clear()
    advance(work, tables, data.rests, clock, flicks, EVERYTHING)
    list_events(work, bound, plays, times, data.events)
    list_courses(bound, numbers, data.courses)
    set_times(data.courses, clock + flicks, times)
    results[0], results[1], results[2] = tables.layout, len(tables.layers), clock + flicks
    at = _EVENTS
    for kind, state, time, marker in data.events:
        results[at], results[at + 1], results[at + 2], results[at + 3] = kind, state, time, marker
        at += 4
    return len(data.events)


def drive_in_step(
    code: Any,
    results: Numbers,
    given: Numbers,
    place: int,
    parameters: Any,
    triggers: Any,
    status: Any,
    saved: Any,
    outbox: Outbox,
    tick: Any,
) -> None:
    """All of the bridge that is compiled with a graph's step."""
    count = call_precompiled(
        code,
        results,
        given,
        place,
        parameters.lanes,
        triggers.lanes,
        status.animator_plays,
        status.animator_times,
        saved.animator_kinds,
        saved.animator_values,
        saved.animator_layers,
        saved.animator_layout,
        saved.animator_clock,
        tick.dt,
    )
    saved.animator_layout, saved.animator_layer_count = int(results[0]), int(results[1])
    saved.animator_clock = results[2]
    for event in range(count):
        at = _EVENTS + 4 * event
        emit(outbox, int(results[at]), int(results[at + 1]), results[at + 2], int(results[at + 3]))
