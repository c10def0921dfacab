"""One play of a state: its clock, and the cursor that finds its markers and exit times."""

from math import ceil, copysign, floor, inf
from typing import NoReturn

from tickwise.animation.blending import timing
from tickwise.animation.protocol import AnimationError
from tickwise.animation.tables import MarkerRow, StateRow, TransitionRow
from tickwise.animation.work import Numbers, Play, Work

MAX_CROSSINGS = 1_000_000
# A play that is slower than this many flicks a cycle stands still.
SLOWEST = 1e30


def start_play(work: Work, play: Play, state: StateRow, time: float) -> None:
    if state.time_parameter >= 0:
        time = work.values[state.time_parameter]
    play.state = state
    play.base = play.cursor = play.since = time
    play.elapsed = play.period = 0.0
    retime(work, play)


def load_play(work: Work, play: Play, at: int, clock: float) -> None:
    """Its markers are those of its first leaf, until it is retimed."""
    numbers = work.numbers
    play.state = state = work.layer.state_with[numbers[at]]
    play.leaf = state.mix.leaves[0]
    cursor = numbers[at + 1]
    play.base = base = numbers[at + 2]
    play.elapsed = elapsed = clock - numbers[at + 3]
    play.period = period = numbers[at + 4]
    if period > 0.0 and elapsed:
        on_course = base + (elapsed + 0.5) / period
        if on_course > cursor:
            cursor = on_course
    play.cursor = play.since = cursor


def store_play(play: Play, numbers: Numbers, at: int, clock: float, stop: float) -> float:
    """Returns how many flicks may pass before it gets to `stop`, erring on the short side.

    Until then these numbers stay right, since a cursor that follows from the time is left out.
    """
    base, elapsed, period = play.base, play.elapsed, play.period
    is_on_course = period > 0.0 and elapsed > 0.0 and play.cursor == base + (elapsed + 0.5) / period
    numbers[at] = play.state.key
    numbers[at + 1] = base if is_on_course else play.cursor
    numbers[at + 2] = base
    numbers[at + 3] = clock - elapsed
    numbers[at + 4] = period
    if is_on_course:
        return (stop - base) * period - elapsed - 2.0
    return 0.0 if period else inf


def time_of(play: Play) -> float:
    """Cycles played. It goes on past 1, whether or not the motion loops."""
    return play.base + play.elapsed / play.period if play.period else play.base


def retime(work: Work, play: Play) -> bool:
    """Take up the pace and the markers that the parameters give. Says whether the time jumped."""
    state = play.state
    length, play.leaf = timing(work, state.mix)
    speed = state.speed
    if state.speed_parameter >= 0:
        speed *= work.values[state.speed_parameter]
    period = length / speed if speed else 0.0
    if not 1.0 <= period < SLOWEST:
        is_still = not 0.0 < abs(period) < SLOWEST
        period = 0.0 if is_still else copysign(max(abs(period), 1.0), period)
    if period == play.period:
        return False
    play.base = time = time_of(play)
    play.elapsed, play.period = 0.0, period
    if not state.loop and (time < 0.0 if period > 0.0 else period < 0.0 and time > 1.0):
        # A clip that has been holding at one end sets off from there when it turns round.
        play.base = play.cursor = play.since = min(max(time, 0.0), 1.0)
        return True
    return False


def next_stop(play: Play) -> float:
    """The time of its next marker or exit time."""
    cursor, until = play.cursor, inf
    for marker in play.leaf.markers:
        time = _next_after(cursor, marker.at, marker.repeats)
        if time < until:
            until = time
    for way in play.state.timed:
        time = _next_exit(play, way, cursor)
        if time < until:
            until = time
    return until


def coast(play: Play, flicks: float, stop: float) -> bool:
    """Let `flicks` pass if that takes it forward and not as far as `stop`, and say if it did."""
    elapsed, period = play.elapsed + flicks, play.period
    cursor = play.base + (elapsed + 0.5) / period if period and flicks else play.cursor
    if play.cursor <= cursor < stop:
        play.elapsed, play.cursor = elapsed, cursor
        return True
    return False


def run_play(work: Work, play: Play, flicks: float, side: int) -> None:
    """Let `flicks` pass, and note the markers crossed. `side` is 1 for a play that fades in."""
    play.since = start = play.cursor
    play.elapsed += flicks
    period = play.period
    if period and flicks:
        cursor = play.base + (play.elapsed + 0.5) / period
        _move(
            work, play, start if cursor < start and period > 0.0 else cursor, side, work.is_fading
        )


def seek_play(work: Work, play: Play, time: float) -> None:
    """Jump to `time`, and note the markers crossed, of which there are none going back."""
    if time != time_of(play):
        play.base, play.elapsed = time, 0.0
        _move(work, play, time, int(play is work.incoming), False)


def is_at(marker: MarkerRow, time: float) -> bool:
    at = marker.at
    return at == time or (marker.repeats and time > at and (time - at) % 1.0 == 0.0)


def has_reached(play: Play, way: TransitionRow, late: bool) -> bool:
    """Whether the exit time of `way` was just crossed, or with `late`, is still open."""
    if _next_exit(play, way, play.since) <= play.cursor:
        return True
    return late and play.cursor >= open_from(play, way)


def forget_passed_exits(play: Play) -> None:
    """Let only an exit time crossed in the last flick count, however long the step was."""
    if play.period > 0.0:
        last_flick = play.base + (play.elapsed - 0.5) / play.period
        if last_flick > play.since:
            play.since = last_flick


def flicks_to_exit(play: Play, way: TransitionRow) -> float:
    """How long until the exit time of `way` is next crossed; infinity if never."""
    time = _next_exit(play, way, play.cursor)
    if play.period <= 0.0 or time == inf:
        return inf
    return max(_flicks_to(play, time), 1.0)


def _flicks_to(play: Play, time: float) -> float:
    """How long until the cursor reaches `time`; at most 0 if it has."""
    return ceil((time - play.base) * play.period - 0.5) - play.elapsed


def _move(work: Work, play: Play, end: float, side: int, overlaps: bool) -> None:
    """Plays that overlap report in the order in which things happened."""
    start, play.cursor = play.cursor, end
    if end < start:
        play.since = end
        return
    crossings = work.crossings
    for marker in play.leaf.markers:
        first, count = 0, 1
        if marker.repeats:
            if end - start > MAX_CROSSINGS:
                _too_many_crossings(play.state, marker)
            first = floor(start - marker.at)
            count = int(floor(end - marker.at) - first) + 2
        for loop in range(count):
            time = marker.at + (first + loop)
            if start < time <= end:
                when = _flicks_to(play, time) if overlaps else 0.0
                crossings.append((when, side, time, len(crossings), marker.number))


def _too_many_crossings(state: StateRow, marker: MarkerRow) -> NoReturn:
    raise AnimationError(
        f'state {state.path} would pass its marker "{marker.name}" more than '
        f"{MAX_CROSSINGS:,} times in one step: take shorter steps or lower its speed"
    )


def _next_exit(play: Play, way: TransitionRow, after: float) -> float:
    at = way.exit_time
    if at <= 1.0 and play.state.loop:
        return _next_after(after, at, True)
    if at > after:
        return at
    opening = open_from(play, way)
    return opening if opening > after else inf


def open_from(play: Play, way: TransitionRow) -> float:
    """From when an exit time that cannot come round again stays open, lest the state stick."""
    if play.state.loop and (way.has_condition or way.exit_time <= 1.0):
        return inf
    return max(way.exit_time, 1.0) if way.has_condition else way.exit_time


def _next_after(time: float, at: float, repeats: bool) -> float:
    """The first moment after `time` that is `at`, or if it repeats, whole loops from it."""
    if not repeats:
        return at if at > time else inf
    loop = floor(time - at)
    return at + loop if at + loop > time else at + (loop + 1)
