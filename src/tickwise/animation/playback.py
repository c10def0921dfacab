"""A step of an animator: which transitions its layers take, and when.

This and all that it calls is also compiled, so it keeps to what `Precompiled` allows.
"""

from math import inf

from tickwise.animation.blending import timing
from tickwise.animation.fades import (
    LONGEST_FADE,
    begin,
    end_fade,
    load_layer,
    report_crossings,
    store_layer,
)
from tickwise.animation.plays import (
    coast,
    flicks_to_exit,
    forget_passed_exits,
    has_reached,
    load_play,
    next_stop,
    open_from,
    retime,
    run_play,
    seek_play,
    store_play,
)
from tickwise.animation.protocol import LAYER_SIZE
from tickwise.animation.routing import consume, first_state, match, passes, route
from tickwise.animation.tables import UNKNOWN, LayerRow, Tables, TransitionRow
from tickwise.animation.work import CURRENT, Numbers, Play, Rest, Work

# Exit times that lead round in a circle of almost no length must not hang the step.
MAX_HOPS = 1000


def reset(tables: Tables, numbers: Numbers, values: Numbers) -> None:
    """Make these the numbers of an animator that has not begun."""
    for index in range(len(tables.defaults)):
        values[index] = tables.defaults[index]
    for place in range(len(tables.layers) * LAYER_SIZE):
        numbers[place] = 0.0
    for layer in tables.layers:
        numbers[layer.number * LAYER_SIZE] = layer.weight


def advance(
    work: Work, tables: Tables, rests: tuple[Rest, ...], clock: float, flicks: float, changed: int
) -> float:
    """Let `flicks` pass from `clock`, and fill `work.reports`.

    `changed` has what is new since `rests` were written, and may always be EVERYTHING. Returns
    the clock's reading before which nothing more will happen, unless a parameter changes.
    """
    values, consumed, after, due = work.values, work.consumed, clock + flicks, inf
    work.reports.clear()
    for layer in tables.layers:
        rest = rests[layer.number]
        if after >= rest.until or changed & rest.wakes:
            is_steady = rest.is_steady and after < rest.until and not changed & rest.watches
            if not (is_steady and _change_pace(work, layer, rest, clock, flicks)):
                load_layer(work, layer, clock)
                _advance_layer(work, rest, after, flicks, changed)
                # Every layer gets to see a trigger that was set when the step began.
                for trigger in consumed:
                    values[trigger] = 1.0
        if rest.until < due:
            due = rest.until
    if len(consumed):
        for trigger in consumed:
            values[trigger] = 0.0
        consumed.clear()
    return due


def _change_pace(work: Work, layer: LayerRow, rest: Rest, clock: float, flicks: float) -> bool:
    """The short way for a steady layer, if nothing else happens in the step. Says if so."""
    play, at, work.layer = work.current, layer.number * LAYER_SIZE + CURRENT, layer
    load_play(work, play, at, clock)
    if retime(work, play):
        return False
    if play.leaf is not rest.leaf:
        rest.next_stop, rest.leaf = next_stop(play), play.leaf
    if not coast(play, flicks, rest.next_stop):
        return False
    after = clock + flicks
    rest.until = after + store_play(play, work.numbers, at, after, rest.next_stop)
    return True


def _advance_layer(work: Work, rest: Rest, after: float, flicks: float, changed: int) -> None:
    """Take a transition that is open now, and then let time pass."""
    if not work.has_begun:
        if not len(work.layer.states):
            rest.until, rest.wakes = inf, UNKNOWN
            return
        state = first_state(work)
        consume(work)
        begin(work, state, 0.0, 0.0, work.layer.transition_with[0.0])
    may_open = not rest.is_settled or changed & rest.watches != 0
    if (
        work.current.state.is_steered
        and not work.is_frozen
        and _follow_parameters(work, work.current)
    ):
        may_open = True
    if (
        work.is_fading
        and work.incoming.state.is_steered
        and _follow_parameters(work, work.incoming)
    ):
        may_open = True
    work.is_unsure = has_changed = False
    play, stop, incoming_stop = work.current, -inf, inf
    if may_open:
        _list_candidates(work)
        has_changed = _choose(work, False, True)
        if not has_changed and not work.is_fading:
            stop = next_stop(play)
    if stop == -inf or not coast(play, flicks, stop):
        if has_changed or not may_open:
            _list_candidates(work)
        if _run_from_stop_to_stop(work, flicks) or has_changed:
            work.is_unsure = _is_any_open(work)
        play = work.current
        stop = next_stop(play)
    watches, paced_by = play.state.watches, play.state.paced_by
    if work.is_fading:
        incoming_stop = next_stop(work.incoming)
        watches |= work.incoming.state.watches
        paced_by |= work.incoming.state.paced_by
    idle = store_layer(work, after, stop, incoming_stop)
    rest.until, rest.wakes = 0.0 if work.is_unsure else after + idle, watches | paced_by
    rest.is_settled, rest.watches = not work.is_unsure, watches
    rest.is_steady = rest.is_settled and not work.is_fading
    rest.next_stop, rest.leaf = stop, play.leaf


def _follow_parameters(work: Work, play: Play) -> bool:
    """Says whether the play's time jumped as it turned round."""
    state = play.state
    has_jumped = state.paced_by != 0 and retime(work, play)
    if state.time_parameter >= 0:
        seek_play(work, play, work.values[state.time_parameter])
        report_crossings(work)
    return has_jumped


def _run_from_stop_to_stop(work: Work, flicks: float) -> bool:
    """Says whether a play began or ended."""
    hops, has_changed = 0, False
    while flicks > 0.0:
        hops += 1
        span = flicks
        if work.is_fading and work.fade_length - work.fade_elapsed < span:
            span = work.fade_length - work.fade_elapsed
        if work.has_timed and hops <= MAX_HOPS:
            span = _until_an_exit(work, span)
        flicks -= span
        has_faded = _run(work, span)
        if has_faded:
            has_changed = True
            _list_candidates(work)
        if work.has_timed and hops <= MAX_HOPS and _choose(work, True, has_faded):
            has_changed = True
            _list_candidates(work)
    return has_changed


def _list_candidates(work: Work) -> None:
    candidates = work.candidates
    candidates.clear()
    if not work.is_fading:
        play = work.current
        work.has_timed = len(play.state.timed) > 0
        for way in play.state.choices:
            candidates.append((way, play))
        return
    taken = work.way
    work.has_timed = work.layer.has_timed_any_state or len(taken.sides) > 0
    for way in work.layer.any_state:
        candidates.append((way, work.incoming))
        if way is taken and taken.ordered:
            return
    for is_incoming in taken.sides:
        play = work.incoming if is_incoming else work.current
        for way in play.state.transitions:
            if way is not taken:
                candidates.append((way, play))
            elif taken.ordered:
                break


def _choose(work: Work, only_timed: bool, late: bool) -> bool:
    """Take the first candidate that is open. Within a step, only an exit time can open one."""
    for way, play in work.candidates:
        is_due = has_reached(play, way, late) if way.is_timed else not only_timed
        if is_due and match(way, work.values) >= 0 and _take(work, way, play):
            return True
    return False


def _is_any_open(work: Work) -> bool:
    """Whether the next step might take a transition at its start."""
    for way, play in work.candidates:
        is_due = not way.is_timed or play.cursor >= open_from(play, way)
        if is_due and match(way, work.values) >= 0:
            return True
    return False


def _take(work: Work, way: TransitionRow, source: Play) -> bool:
    work.passed.clear()
    passes(work, way)
    state = route(work, way.target, source.state.parent)
    if way.from_any and not way.to_self and state is source.state:
        if state.number != way.target:
            work.is_unsure = True
        return False
    consume(work)
    length = way.fade
    if way.fade_share:
        cycle = abs(source.period) if source.period else timing(work, source.state.mix)[0]
        length = float(round(min(way.fade_share * cycle, LONGEST_FADE)))
    begin(work, state, way.offset, length, way)
    return True


def _until_an_exit(work: Work, flicks: float) -> float:
    """How much of `flicks` can pass before an exit time opens a transition."""
    for way, play in work.candidates:
        is_running = way.is_timed and (not work.is_frozen or play is work.incoming)
        if is_running and match(way, work.values) >= 0:
            own = flicks_to_exit(play, way)
            if own < flicks:
                flicks = own
    return flicks


def _run(work: Work, flicks: float) -> bool:
    """Let `flicks` pass, and say whether that ended a fade."""
    if not work.is_frozen:
        run_play(work, work.current, flicks, 0)
    else:
        work.current.since = work.current.cursor
    if work.is_fading:
        run_play(work, work.incoming, flicks, 1)
    if len(work.crossings):
        report_crossings(work)
    if not work.is_fading:
        return False
    work.fade_elapsed += flicks
    if work.fade_elapsed < work.fade_length:
        return False
    forget_passed_exits(work.incoming)
    end_fade(work)
    return True
