"""One layer of one animator as it runs: its plays, its cross-fade and its transitions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from tickwise.animation.layers import Layer, State, Test, Transition
from tickwise.animation.motions import Clip
from tickwise.animation.plays import Crossing, Play
from tickwise.animation.routing import route

# A still pose keeps this many samples, the heaviest, so that it fits a snapshot.
MAX_FROZEN = 8
# Exit times that lead round in a circle of almost no length must not hang the step.
MAX_HOPS = 1000
# As many flicks as a float counts exactly: 147 days.
_LONGEST_FADE = 2.0**53

# The fields of a `Feedback`, in a plain tuple, which is much quicker to make.
FeedbackTuple: TypeAlias = tuple[Literal["enter", "marker", "exit"], str, str, float, str]
# A transition that may be taken, and the play that times it.
_Candidate: TypeAlias = tuple[Transition, Play]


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


@dataclass(slots=True, eq=False)
class Step:
    """What an animator's layers share: its parameters, its clock, and this step's results."""

    values: list[float]
    # In flicks. Until `due`, only the clock moves, and layers catch up when they are looked at.
    clock: float = 0.0
    due: float = 0.0
    feedback: list[FeedbackTuple] = field(default_factory=list)
    consumed: list[int] = field(default_factory=list)
    # Whether the bridge has seen every change to the layers, and until when it can sleep too.
    is_sampled: bool = False
    sampled_until: float = 0.0


@dataclass(slots=True, eq=False)
class Playback:
    layer: Layer
    step: Step
    weight: float
    # The time that its plays have been brought up to, and when it next needs attention.
    clock: float = 0.0
    due: float = 0.0
    current: Play | None = None
    fade: Fade | None = None
    # Whether no transition can open until a watched parameter changes or an exit time comes.
    is_settled: bool = False
    # The parameters that its plays' transitions test, and those that set their pace.
    watches: int = 0
    paced_by: int = 0
    # The plays whose clocks run. That of a frozen state does not.
    running: tuple[Play, ...] = ()
    # The transitions that may be taken, by priority, and those of them with an exit time.
    candidates: list[_Candidate] = field(default_factory=list)
    timed: list[_Candidate] = field(default_factory=list)

    @property
    def newest(self) -> Play | None:
        return self.fade.play if self.fade else self.current

    def catch_up(self) -> None:
        """Let the time pass that the layer has slept through, in which nothing happened."""
        flicks, self.clock = self.step.clock - self.clock, self.step.clock
        if flicks:
            for play in self.running:
                play.coast(flicks)
            if self.fade:
                self.fade.elapsed += flicks

    def advance(self, flicks: float, changed: int) -> None:
        """Let `flicks` pass. `changed` has a bit for each parameter that is new in this step."""
        if self.clock != self.step.clock:
            self.catch_up()
        play = self.current
        if play is None or not self.is_settled or self.fade or changed & self.watches:
            idle = self._run_transitions(flicks, changed)
        else:
            # With one play and no condition to test again, only an exit time needs the long way.
            if changed & self.paced_by:
                play.update_speed(self.step.values)
            if play.coast(flicks):
                idle = play.idle_flicks()
            elif self.timed:
                idle = self._run_transitions(flicks, 0)
            else:
                self._report_markers(play, play.run(flicks))
                play.look_ahead()
                idle = play.idle_flicks()
        self.clock += flicks
        self.due = self.clock + idle

    def _run_transitions(self, flicks: float, changed: int) -> float:
        """Take a transition that is open now, then run from stop to stop.

        Returns the flicks that may then pass unwatched.
        """
        if self.current is None and not self._start():
            return inf
        values = self.step.values
        for play in self.running:
            state = play.state
            play.since = play.cursor
            if changed & state.paced_by:
                play.update_speed(values)
            if state.time_parameter is not None:
                self._report_markers(play, play.seek(values[state.time_parameter]))
        if not self.is_settled or changed & self.watches:
            self.is_settled = True
            self._choose(self.candidates, late=True)
        hops = 0
        while flicks:
            hops += 1
            fade, span = self.fade, flicks
            if fade and fade.length - fade.elapsed < span:
                span = fade.length - fade.elapsed
            if self.timed and hops <= MAX_HOPS:
                span = self._until_an_exit(span)
            flicks -= span
            has_faded = self._run(span)
            if self.timed and hops <= MAX_HOPS:
                self._choose(self.timed, has_faded)
        return self._settle()

    def _settle(self) -> float:
        idle = self.fade.length - self.fade.elapsed if self.fade else inf
        for play in self.running:
            play.look_ahead()
            if (own := play.idle_flicks()) < idle:
                idle = own
        if not self.is_settled:
            for way, play in self.candidates:
                is_due = way.exit_time is None or play.cursor >= play.open_from(way)
                if is_due and way.match(self.step.values) is not None:
                    return 0.0
            self.is_settled = True
        return idle

    def begin(self, state: State, time: float, length: float, way: Transition | None) -> None:
        """Fade to a new play of `state` over `length` flicks, interrupting any fade."""
        frozen = None
        if self.fade:
            frozen = _heaviest(self.parts())
            self._report("exit", self.fade.play)
        play = Play(state, time, self.step.values)
        self.fade = Fade(
            play, way, length if length < _LONGEST_FADE else _LONGEST_FADE, 0.0, frozen
        )
        self._report("enter", play)
        if crossed := play.markers_at_start():
            self._report_markers(play, crossed)
        if not length or self.current is None:
            self._end_fade()
        else:
            self.refresh_candidates()

    def refresh_candidates(self) -> None:
        """Call this when the plays have changed."""
        current, fade = self.current, self.fade
        assert current is not None
        state = current.state
        self.is_settled, self.watches, self.paced_by = False, state.watches, state.paced_by
        self.candidates, self.timed = [], []
        if fade is None:
            self.running = (current,)
            for way in state.choices:
                self._offer(way, current)
            return
        self.running = (current, fade.play) if fade.frozen is None else (fade.play,)
        self.watches |= fade.play.state.watches
        self.paced_by |= fade.play.state.paced_by
        self._offer_interruptions(current, fade)

    def seek(self, time: float) -> None:
        if play := self.newest:
            self._report_markers(play, play.seek(time))
            self.refresh_candidates()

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

    def _offer_interruptions(self, current: Play, fade: Fade) -> None:
        taken = fade.way
        for way in self.layer.any_state:
            self._offer(way, fade.play)
            if way is taken and taken.ordered:
                return
        if taken is None or taken.interrupt == "none":
            return
        for side in taken.interrupt.split("_then_"):
            play = current if side == "current" else fade.play
            for way in play.state.transitions:
                if way is not taken:
                    self._offer(way, play)
                elif taken.ordered:
                    break

    def _offer(self, way: Transition, play: Play) -> None:
        self.candidates.append((way, play))
        if way.exit_time is not None:
            self.timed.append((way, play))

    def _choose(self, candidates: list[_Candidate], late: bool) -> None:
        """Take the first that is open. Within a step, only an exit time can open one."""
        for way, play in candidates:
            if way.exit_time is None or play.has_reached(way, late):
                tests = way.match(self.step.values)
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

    def _until_an_exit(self, flicks: float) -> float:
        """How much of `flicks` can pass before an exit time opens a transition."""
        for way, play in self.timed:
            if play in self.running and way.match(self.step.values) is not None:
                own = play.flicks_to_exit(way)
                if own < flicks:
                    flicks = own
        return flicks

    def _run(self, flicks: float) -> bool:
        """Let `flicks` pass, and say whether that ended a fade."""
        current, fade = self.current, self.fade
        assert current is not None
        if fade is None:
            if crossed := current.run(flicks):
                self._report_markers(current, crossed)
            return False
        current.since = current.cursor
        old = current.run(flicks) if fade.frozen is None else ()
        new = fade.play.run(flicks)
        if old or new:
            # Overlapping plays report in the order in which things happened.
            both = [(current, each) for each in old] + [(fade.play, each) for each in new]
            for play, crossing in sorted(both, key=lambda each: each[0].flicks_to(each[1][0])):
                self._report_markers(play, [crossing])
        fade.elapsed += flicks
        if fade.elapsed < fade.length:
            return False
        fade.play.forget_passed_exits()
        self._end_fade()
        return True

    def _end_fade(self) -> None:
        assert self.fade is not None
        if self.current:
            self._report("exit", self.current)
        self.current, self.fade = self.fade.play, None
        self.refresh_candidates()

    def _report(self, kind: Literal["enter", "exit"], play: Play) -> None:
        if not self.layer.source:
            self.step.feedback.append((kind, self.layer.name, play.state.path, play.time, ""))

    def _report_markers(self, play: Play, crossed: Sequence[Crossing]) -> None:
        if not self.layer.source:
            for time, name in crossed:
                self.step.feedback.append(("marker", self.layer.name, play.state.path, time, name))


def _heaviest(parts: list[Part]) -> list[Part]:
    """At most `MAX_FROZEN` of `parts`, with the same weight in all."""
    if len(parts) <= MAX_FROZEN:
        return parts
    kept = sorted(parts, key=lambda part: -part.weight)[:MAX_FROZEN]
    scale = sum(part.weight for part in parts) / sum(part.weight for part in kept)
    return [part._replace(weight=part.weight * scale) for part in kept]
