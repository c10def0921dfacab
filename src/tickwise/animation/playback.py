"""One layer of one animator as it runs: its plays, its cross-fade and its transitions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tickwise.animation.controller import Layer, State, Test, Transition
from tickwise.animation.motions import Clip
from tickwise.animation.plays import Play
from tickwise.animation.protocol import Feedback
from tickwise.animation.routing import route

# A still pose keeps this many samples, the heaviest, so that it fits a snapshot.
MAX_FROZEN = 8
# Exit times that lead round in a circle of almost no length must not hang the step.
MAX_HOPS = 1000
# As many flicks as a float counts exactly: 147 days.
_LONGEST_FADE = 2.0**53


class Part(NamedTuple):
    """A clip's share of a layer's pose."""

    clip: Clip
    phase: float
    weight: float


@dataclass(slots=True)
class Fade:
    """A cross-fade to `play`, in flicks. After an interruption it starts from a `frozen` pose."""

    play: Play
    way: Transition | None
    length: float
    elapsed: float = 0.0
    frozen: list[Part] | None = None


class Step:
    """What an animator's layers share: its parameters, its clock, and this step's results."""

    __slots__ = ("clock", "consumed", "due", "feedback", "is_sampled", "sampled_until", "values")

    def __init__(self, values: list[float], clock: float = 0.0) -> None:
        self.values = values
        self.feedback: list[Feedback] = []
        self.consumed: list[int] = []
        # In flicks. Until `due`, only the clock moves, and layers catch up when they are looked at.
        self.clock = clock
        self.due = 0.0
        # Whether the bridge has seen every change to the layers, and until when it can sleep too.
        self.is_sampled = False
        self.sampled_until = 0.0


class Playback:
    __slots__ = (
        "candidates",
        "clock",
        "current",
        "due",
        "fade",
        "is_settled",
        "is_timed",
        "layer",
        "paced_by",
        "step",
        "watches",
        "weight",
    )

    def __init__(self, layer: Layer, step: Step) -> None:
        self.layer = layer
        self.step = step
        self.weight = layer.weight
        self.current: Play | None = None
        self.fade: Fade | None = None
        # The time that its plays have been brought up to, and when it next needs attention.
        self.clock = step.clock
        self.due = 0.0
        # Whether no transition can open until a watched parameter changes or an exit time comes.
        self.is_settled = False
        # The parameters that its plays' transitions test, and those that set their pace.
        self.watches = self.paced_by = 0
        # Whether any of those transitions has an exit time.
        self.is_timed = False
        # The transitions that may be taken, by priority, each with the play that times it.
        self.candidates: tuple[tuple[Transition, Play], ...] = ()

    @property
    def newest(self) -> Play | None:
        return self.fade.play if self.fade else self.current

    def catch_up(self) -> None:
        """Let the time pass that the layer has slept through, in which nothing happened."""
        flicks, self.clock = self.step.clock - self.clock, self.step.clock
        if flicks and self.current:
            for play in self._running():
                play.coast(flicks)
            if self.fade:
                self.fade.elapsed += flicks

    def advance(self, flicks: float, changed: int) -> None:
        """Let `flicks` pass. `changed` has a bit for each parameter that is new in this step."""
        if self.clock != self.step.clock:
            self.catch_up()
        play = self.current
        if play is None or not self.is_settled or self.fade or changed & self.watches:
            self._work_through(flicks, changed)
        else:
            self._play_on(play, flicks, changed)
        self.clock += flicks
        self.due = self.clock + self._calm_for()

    def _play_on(self, play: Play, flicks: float, changed: int) -> None:
        """With one play and no condition to test again, only an exit time needs the long way."""
        if changed & self.paced_by:
            play.tune(self.step.values)
        if play.coast(flicks):
            return
        if self.is_timed:
            self._work_through(flicks, 0)
        else:
            self._report_markers(play, play.run(flicks))
            play.look_ahead()

    def _calm_for(self) -> float:
        if self.current is None:
            return math.inf
        if not self.is_settled:
            return 0.0
        if self.fade is None:
            return self.current.calm_for()
        return min(self.fade.length - self.fade.elapsed, *map(Play.calm_for, self._running()))

    def _work_through(self, flicks: float, changed: int) -> None:
        """Take a transition that is open now, then run from stop to stop."""
        if self.current is None and not self._start():
            return
        for play in self._running():
            self._follow_parameters(play, changed)
        if not self.is_settled or changed & self.watches:
            self._choose(at_start=True, late=True)
        hops = 0
        while flicks:
            hops += 1
            span = self._next_stop(flicks, at_exits=hops <= MAX_HOPS)
            flicks -= span
            has_faded = self._run(span)
            if self.is_timed and hops <= MAX_HOPS:
                self._choose(at_start=False, late=has_faded)
        for play in self._running():
            play.look_ahead()
        self.is_settled = self.is_settled or not self._has_open_transition()

    def begin(self, state: State, time: float, length: float, way: Transition | None) -> None:
        """Fade to a new play of `state` over `length` flicks, interrupting any fade."""
        frozen = None
        if self.fade:
            frozen = _heaviest(self.parts())
            self._report_exit(self.fade.play)
        play = Play(state, time, self.step.values)
        self.fade = Fade(play, way, min(length, _LONGEST_FADE), frozen=frozen)
        if not self.layer.source:
            self.step.feedback.append(Feedback("enter", self.layer.name, state.path, play.time))
            self._report_markers(play, play.markers_at_start())
        if not length or self.current is None:
            self._end_fade()
        else:
            self.take_stock()

    def take_stock(self) -> None:
        """Call this when the plays have changed."""
        self.is_settled = self.is_timed = False
        self.watches = self.paced_by = 0
        self.candidates = tuple(self._list_candidates()) if self.current else ()
        for play in self.current, self.newest:
            if play:
                self.watches |= play.state.watches
                self.paced_by |= play.state.paced_by
                self.is_timed |= bool(play.state.timed)

    def seek(self, time: float) -> None:
        if play := self.newest:
            self._report_markers(play, play.seek(time))
            self.take_stock()

    def first_state(self, passed: list[Test]) -> State | None:
        """The state that the layer's entry leads to now."""
        root = self.layer.root
        return route(root, root, self.step.values, passed) if root.children else None

    def parts(self) -> list[Part]:
        """What the layer shows. Before its first step, that is the start of its first state."""
        fade = self.fade
        if self.current is None:
            state = self.first_state([])
            return self._parts_of(Play(state, 0.0, self.step.values), 1.0) if state else []
        if fade is None:
            return self._parts_of(self.current, 1.0)
        share = fade.elapsed / fade.length
        if fade.frozen is None:
            old = self._parts_of(self.current, 1.0 - share)
        else:
            old = [part._replace(weight=part.weight * (1.0 - share)) for part in fade.frozen]
        return old + self._parts_of(fade.play, share)

    def _parts_of(self, play: Play, share: float) -> list[Part]:
        mix = self.layer.motions.get(play.state.path) if self.layer.source else play.state.mix
        if mix is None:
            return []
        time = play.time
        return [
            Part(leaf.clip, leaf.phase(time), weight * share)
            for leaf, weight in zip(mix.leaves, mix.weights(self.step.values), strict=True)
            if leaf.clip and weight * share
        ]

    def _start(self) -> bool:
        passed: list[Test] = []
        state = self.first_state(passed)
        if state:
            self._consume(passed)
            self.begin(state, 0.0, 0, None)
        return state is not None

    def _running(self) -> tuple[Play, ...]:
        """The plays whose clocks run. That of a frozen state does not."""
        assert self.current is not None
        fade = self.fade
        if fade is None:
            return (self.current,)
        return (self.current, fade.play) if fade.frozen is None else (fade.play,)

    def _follow_parameters(self, play: Play, changed: int) -> None:
        state = play.state
        play.since = play.cursor
        if changed & state.paced_by:
            play.tune(self.step.values)
        if state.time_parameter is not None:
            self._report_markers(play, play.seek(self.step.values[state.time_parameter]))

    def _list_candidates(self) -> Iterator[tuple[Transition, Play]]:
        current, fade = self.current, self.fade
        assert current is not None
        if fade is None:
            for way in current.state.choices:
                yield way, current
            return
        running = fade.way
        for way in self.layer.any_state:
            yield way, fade.play
            if way is running and running.ordered:
                return
        if running is None or running.interrupt == "none":
            return
        for side in running.interrupt.split("_then_"):
            play = current if side == "current" else fade.play
            for way in play.state.transitions:
                if way is not running:
                    yield way, play
                elif running.ordered:
                    break

    def _has_open_transition(self) -> bool:
        for way, play in self.candidates:
            is_due = way.exit_time is None or play.cursor >= play.open_from(way)
            if is_due and way.match(self.step.values) is not None:
                return True
        return False

    def _choose(self, at_start: bool, late: bool) -> None:
        """Take the first open transition. Within a step, only an exit time can open one."""
        values = self.step.values
        self.is_settled |= at_start
        for way, play in self.candidates:
            if way.exit_time is None:
                if not at_start:
                    continue
            elif not play.has_reached(way, late):
                continue
            tests = way.match(values)
            if tests is not None and self._take(way, play, list(tests)):
                return

    def _take(self, way: Transition, source: Play, passed: list[Test]) -> bool:
        state = route(way.target, source.state.parent, self.step.values, passed)
        if way.from_any and not way.to_self and state is source.state:
            # Where it leads may change with parameters that nothing watches.
            self.is_settled &= state is way.target
            return False
        self._consume(passed)
        length = way.fade
        if way.fade_share:
            cycle = abs(source.period) or source.state.mix.timing(self.step.values)[0]
            length = round(way.fade_share * cycle)
        self.begin(state, way.offset, float(length), way)
        return True

    def _consume(self, passed: list[Test]) -> None:
        for test in passed:
            if test.is_trigger:
                self.step.values[test.parameter] = False
                self.step.consumed.append(test.parameter)

    def _next_stop(self, flicks: float, at_exits: bool) -> float:
        """How much of `flicks` can pass before a fade ends or a transition opens."""
        span = min(flicks, self.fade.length - self.fade.elapsed) if self.fade else flicks
        if at_exits and self.is_timed:
            for way, play in self.candidates:
                is_due = way.exit_time is not None and play in self._running()
                if is_due and way.match(self.step.values) is not None:
                    span = min(span, play.flicks_to_exit(way))
        return float(span)

    def _run(self, flicks: float) -> bool:
        """Let `flicks` pass, and say whether that ended a fade."""
        assert self.current is not None
        self.current.since = self.current.cursor
        crossed = []
        for play in self._running():
            play.since = play.cursor
            for crossing in play.run(flicks):
                crossed.append((play, crossing))
        if len(crossed) > 1:
            # Overlapping plays report in the order in which things happened.
            crossed.sort(key=lambda each: each[0].flicks_to(each[1][0]))
        for play, crossing in crossed:
            self._report_markers(play, [crossing])
        fade = self.fade
        if fade is None:
            return False
        fade.elapsed += flicks
        if fade.elapsed < fade.length:
            return False
        fade.play.forget_passed_exits()
        self._end_fade()
        return True

    def _end_fade(self) -> None:
        assert self.fade is not None
        if self.current:
            self._report_exit(self.current)
        self.current, self.fade = self.fade.play, None
        self.take_stock()

    def _report_exit(self, play: Play) -> None:
        if not self.layer.source:
            self.step.feedback.append(Feedback("exit", self.layer.name, play.state.path, play.time))

    def _report_markers(self, play: Play, crossed: list[tuple[float, str]]) -> None:
        if not self.layer.source:
            layer, state = self.layer.name, play.state.path
            for time, name in crossed:
                self.step.feedback.append(Feedback("marker", layer, state, time, name))


def _heaviest(parts: list[Part]) -> list[Part]:
    """At most `MAX_FROZEN` of `parts`, with the same weight in all."""
    if len(parts) <= MAX_FROZEN:
        return parts
    kept = sorted(parts, key=lambda part: -part.weight)[:MAX_FROZEN]
    scale = sum(part.weight for part in parts) / sum(part.weight for part in kept)
    return [part._replace(weight=part.weight * scale) for part in kept]
