"""One play of a state: its clock, and the cursor that finds its markers and exit times.

Time is `base + elapsed / period`, where `elapsed` counts whole flicks since the pace last changed.
Nothing is rounded from step to step, so it does not matter how time is sliced.
"""

from collections.abc import Sequence
from math import ceil, copysign, floor, inf
from operator import itemgetter
from typing import TypeAlias

from tickwise.animation.layers import State, Transition
from tickwise.animation.motions import Marker
from tickwise.animation.protocol import AnimationError

# The time and name of a marker that was crossed.
Crossing: TypeAlias = tuple[float, str]

PLAY_SIZE = 5
MAX_CROSSINGS = 1_000_000
# A play that is slower than this many flicks a cycle stands still.
SLOWEST = 1e30


class Play:
    __slots__ = ("base", "cursor", "elapsed", "markers", "period", "since", "state", "until")

    def __init__(self, state: State, time: float, values: Sequence[float]) -> None:
        self.state = state
        if state.time_parameter is not None:
            time = values[state.time_parameter]
        self.base = time
        self.elapsed = 0.0
        # Flicks in one cycle: negative when time runs backwards, and 0 when it stands still.
        self.period = 0.0
        # How far markers have been reported. It runs half a flick ahead of the time, so that
        # rounding cannot put off a marker that falls exactly at the end of a step.
        self.cursor = time
        # The cursor when exit times were last tested.
        self.since = time
        # Nothing happens before the cursor gets here.
        self.until = -inf
        self.markers: tuple[Marker, ...] = ()
        self.update_speed(values)

    @classmethod
    def resume(
        cls, state: State, numbers: Sequence[float], values: Sequence[float], clock: float
    ) -> "Play":
        play = cls(state, 0.0, values)
        _, play.cursor, play.base, start, play.period = numbers
        play.elapsed = clock - start
        if play.period > 0.0 and play.elapsed:
            play.cursor = max(play.cursor, play.base + (play.elapsed + 0.5) / play.period)
        return play

    def numbers(self, clock: float) -> tuple[float, ...]:
        """Its state relative to `clock`, which stays the same for as long as the play is calm."""
        cursor = self.base if self._is_on_course() else self.cursor
        return self.state.key, cursor, self.base, clock - self.elapsed, self.period

    @property
    def time(self) -> float:
        """Cycles played. It goes on past 1, whether or not the motion loops."""
        return self.base + self.elapsed / self.period if self.period else self.base

    def update_speed(self, values: Sequence[float]) -> None:
        """Take up the pace and the markers that the parameters now give."""
        state = self.state
        length, markers = state.mix.timing(values)
        if markers is not self.markers:
            self.markers, self.until = markers, -inf
        speed = state.speed if state.time_parameter is None else 0.0
        if state.speed_parameter is not None:
            speed *= values[state.speed_parameter]
        period = length / speed if speed else 0.0
        if not 1.0 <= period < SLOWEST:
            is_still = not 0 < abs(period) < SLOWEST
            period = 0.0 if is_still else copysign(max(abs(period), 1.0), period)
        if period == self.period:
            return
        self.base = time = self.base + self.elapsed / self.period if self.period else self.base
        if not state.mix.loop and (time < 0.0 if period > 0 else period < 0 and time > 1.0):
            # A clip that has been holding at one end sets off from there when it turns round.
            self.base = self.cursor = self.since = min(max(time, 0.0), 1.0)
            self.until = -inf
        self.elapsed, self.period = 0.0, period

    def coast(self, flicks: float) -> bool:
        """Let `flicks` pass if nothing happens on the way, and say whether that was so."""
        elapsed, period = self.elapsed + flicks, self.period
        cursor = self.base + (elapsed + 0.5) / period if period and flicks else self.cursor
        if self.cursor <= cursor < self.until:
            self.elapsed, self.cursor = elapsed, cursor
            return True
        return False

    def idle_flicks(self) -> float:
        """How many flicks may pass unwatched. It errs on the short side."""
        if self._is_on_course():
            return (self.until - self.base) * self.period - self.elapsed - 2.0
        return inf if not self.period and self.cursor < self.until else 0.0

    def run(self, flicks: float) -> Sequence[Crossing]:
        """Let `flicks` pass, and return the markers crossed, in order."""
        self.since = start = self.cursor
        self.elapsed = elapsed = self.elapsed + flicks
        period = self.period
        if not period or not flicks:
            return ()
        cursor = self.base + (elapsed + 0.5) / period
        return self._move(start if cursor < start and period > 0.0 else cursor)

    def seek(self, time: float) -> Sequence[Crossing]:
        """Jump to `time`. Returns the markers crossed, of which there are none going back."""
        if time == self.time:
            return ()
        self.base, self.elapsed = time, 0.0
        return self._move(time)

    def markers_at_start(self) -> Sequence[Crossing]:
        time, found = self.cursor, []
        for marker in self.markers:
            at = marker.at
            if at == time or (marker.repeats and time > at and (time - at) % 1.0 == 0.0):
                found.append((time, marker.name))
        return found

    def has_reached(self, way: Transition, late: bool) -> bool:
        """Whether the exit time of `way` was just crossed, or with `late`, is still open."""
        if self._next_exit(way, self.since) <= self.cursor:
            return True
        return late and self.cursor >= self.open_from(way)

    def forget_passed_exits(self) -> None:
        """Let only an exit time crossed in the last flick count, however long the step was."""
        if self.period > 0.0:
            last_flick = self.base + (self.elapsed - 0.5) / self.period
            if last_flick > self.since:
                self.since = last_flick

    def flicks_to_exit(self, way: Transition) -> float:
        """How long until the exit time of `way` is next crossed; infinity if never."""
        time = self._next_exit(way, self.cursor)
        if self.period <= 0.0 or time == inf:
            return inf
        flicks = self.flicks_to(time)
        return float(flicks) if flicks > 1 else 1.0

    def flicks_to(self, time: float) -> int:
        """How long until the cursor reaches `time`; at most 0 if it has."""
        return ceil((time - self.base) * self.period - 0.5) - int(self.elapsed)

    def look_ahead(self) -> None:
        """Note the next marker or exit time, so that the steps before it can coast."""
        cursor = self.cursor
        if cursor < self.until:
            return
        until = inf
        for marker in self.markers:
            if (time := _next_after(cursor, marker.at, marker.repeats)) < until:
                until = time
        for way in self.state.timed:
            if (time := self._next_exit(way, cursor)) < until:
                until = time
        self.until = until

    def _is_on_course(self) -> bool:
        """Whether the cursor follows from the time, as it does once the play has run forward."""
        period, elapsed = self.period, self.elapsed
        return (
            period > 0.0 and elapsed > 0.0 and self.cursor == self.base + (elapsed + 0.5) / period
        )

    def _move(self, end: float) -> Sequence[Crossing]:
        start, self.cursor = self.cursor, end
        if end < start:
            self.since, self.until = end, -inf
            return ()
        if end < self.until:
            return ()
        crossed = []
        for marker in self.markers:
            at = marker.at
            if not marker.repeats:
                if start < at <= end:
                    crossed.append((at, marker.name))
                continue
            if end - start > MAX_CROSSINGS:
                raise AnimationError(
                    f'state {self.state.path} would pass its marker "{marker.name}" more than '
                    f"{MAX_CROSSINGS:,} times in one step: take shorter steps or lower its speed"
                )
            for loop in range(floor(start - at), floor(end - at) + 2):
                if start < at + loop <= end:
                    crossed.append((at + loop, marker.name))
        if len(crossed) > 1:
            crossed.sort(key=itemgetter(0))
        return crossed

    def _next_exit(self, way: Transition, after: float) -> float:
        at = way.exit_time
        assert at is not None
        if at <= 1.0 and self.state.mix.loop:
            return _next_after(after, at, True)
        if at > after:
            return at
        opening = self.open_from(way)
        return opening if opening > after else inf

    def open_from(self, way: Transition) -> float:
        """From when an exit time that cannot come round again stays open, lest the state stick."""
        assert way.exit_time is not None
        loop = self.state.mix.loop
        if loop and (way.when or way.exit_time <= 1.0):
            return inf
        return max(way.exit_time, 1.0) if way.when else way.exit_time


def _next_after(time: float, at: float, repeats: bool) -> float:
    """The first moment after `time` that is `at`, or if it repeats, whole loops from it."""
    if not repeats:
        return at if at > time else inf
    loop = floor(time - at)
    return at + loop if at + loop > time else at + (loop + 1)
