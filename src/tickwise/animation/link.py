"""One actor's tie to its animator: commands go in, and feedback and snapshots come out."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tickwise.animation.animator import Animator
from tickwise.animation.bindings import Bindings
from tickwise.animation.blocks import (
    MAX_FEEDBACK,
    NOT_PLAYING,
    PARAMETER_LANES,
    UNWRITTEN,
    AnimationEnter,
    AnimationExit,
    AnimationMarker,
    AnimatorSnapshot,
    AnimatorStatus,
    AnimatorTriggers,
    Trigger,
)
from tickwise.animation.playback import FeedbackTuple, Step
from tickwise.animation.protocol import (
    LAYER_SIZE,
    AnimationError,
    AnimatorLike,
    CorrectionRequiredError,
    Snapshot,
    fit,
)
from tickwise.animation.snapshots import LAYER_BYTES, pack_layer
from tickwise.data.blocks import Event
from tickwise.data.services import Outbox

_LANES = struct.Struct(f"{PARAMETER_LANES}d")
_NOTHING = bytearray(_LANES.pack(*[UNWRITTEN] * PARAMETER_LANES))
# By a count of lanes: reads those, and what the rest look like if they are unwritten.
_FIRST_LANES = tuple(
    (struct.Struct(f"{count}d").unpack_from, _NOTHING[count * 8 :])
    for count in range(PARAMETER_LANES + 1)
)
_TRIGGER_VALUES: dict[int, bool] = {Trigger.SET: True, Trigger.RESET: False}


@dataclass(slots=True, eq=False)
class Link:
    """Besides the animator, it holds only what can be worked out again from the actor's context.

    The arrays of the blocks that it is given are buffers.
    """

    animator: AnimatorLike
    put: Callable[[str, float], None]
    bindings: Bindings
    # What the animator goes back to if the actor is rewound to before its first tick.
    first: Snapshot
    # Whether the game supplied the animator, and whether it has asked for it.
    is_given: bool
    is_seen: bool = False
    # Whether the animator is as the actor's snapshot says.
    is_synced: bool = False
    # The parameter lanes that were last applied. A bytearray compares with any buffer.
    lanes: bytearray = field(default_factory=_NOTHING.copy)
    # The length of a tick. The bridge converts it only when it changes.
    seconds: float = 0.0
    flicks: float = 0.0
    # The layer and path of each bound state that is playing.
    playing: dict[int, tuple[str, str]] = field(default_factory=dict)
    # For `SleepingLink`: the animator's clock, and how each state's time follows from it.
    step: Step = field(default_factory=lambda: Step([]))
    courses: tuple[tuple[int, float, float, float], ...] = ()

    def command(self, given: memoryview, triggers: AnimatorTriggers) -> None:
        """Write the commands to the animator, unless any of them is wrong."""
        bindings, lanes, commands = self.bindings, bytearray(given), []
        if lanes != self.lanes:
            # Lanes past the last bound one are tested all at once.
            unpack, rest = _FIRST_LANES[bindings.lane_count]
            for lane, value in enumerate(
                (unpack if lanes.endswith(rest) else _LANES.unpack)(lanes)
            ):
                if value != UNWRITTEN:
                    if lane not in bindings.parameters:
                        raise _unbound("parameter", lane)
                    name, kind = bindings.parameters[lane]
                    commands.append((name, fit(name, kind, value)))
        if triggers.sequence:
            commands += self._trigger_commands(triggers.lanes)
        for name, value in commands:
            self.put(name, value)
        self.lanes = lanes

    def advance(self, status: AnimatorStatus, saved: Any, outbox: Outbox) -> None:
        """Step the animator, send its feedback, and sample it into `status` and `saved`."""
        feedback = self.animator.advance(self.seconds)
        self._sample_whole(saved)
        self._send(feedback, status, outbox)
        for state, (layer, path) in tuple(self.playing.items()):
            time = self.animator.time_in(path, layer)
            status.animator_times[state] = NOT_PLAYING if time is None else max(time, 0.0)
            if time is None:
                del self.playing[state]

    def read(self, saved: AnimatorSnapshot) -> Snapshot:
        if not saved.animator_layout:
            return self.first
        kinds = [int(kind) for kind in saved.animator_kinds if kind]
        numbers = list(map(float, saved.animator_layers))
        if not 0 <= saved.animator_layer_count * LAYER_SIZE <= len(numbers):
            raise CorrectionRequiredError(
                "the snapshot has more layers than the bridge has room for"
            )
        starts = range(0, saved.animator_layer_count * LAYER_SIZE, LAYER_SIZE)
        values = list(map(float, saved.animator_values))[: len(kinds)]
        layers = [numbers[start : start + LAYER_SIZE] for start in starts]
        return Snapshot(saved.animator_layout, kinds, values, layers, saved.animator_clock)

    def restore(self, saved: AnimatorSnapshot) -> None:
        self.animator.restore(self.read(saved))
        self.is_synced, self.lanes, self.courses = True, _NOTHING, ()
        self.playing = {
            state: (layer, path)
            for state, (layer, path) in self.bindings.states.items()
            if self.animator.time_in(path, layer) is not None
        }

    def _send(
        self, feedback: Sequence[FeedbackTuple], status: AnimatorStatus, outbox: Outbox
    ) -> None:
        """Emit the feedback about bound states and markers. Too much of it is refused whole."""
        states, markers = self.bindings.state_ids, self.bindings.marker_ids
        events: list[Event] = []
        for kind, layer, path, time, name in feedback:
            state = states.get((layer, path), -1)
            if kind == "marker":
                if name in markers:
                    events.append(AnimationMarker(markers[name], 1 << markers[name], time, state))
            elif state >= 0 and kind == "exit":
                events.append(AnimationExit(state, 1 << state, time))
            elif state >= 0:
                events.append(AnimationEnter(state, 1 << state, time))
                status.animator_plays[state] += 1
                self.playing[state] = layer, path
            if len(events) > MAX_FEEDBACK:
                raise AnimationError(
                    f"the animator gave more than {MAX_FEEDBACK} pieces of feedback in one tick, "
                    "so none was sent: bind fewer states and markers, or take shorter ticks"
                )
        for event in events:
            outbox.emit(event)

    def _sample_whole(self, saved: Any) -> None:
        layout, kinds, values, layers, saved.animator_clock = self.animator.snapshot()
        saved.animator_layout, saved.animator_layer_count = layout, len(layers)
        struct.pack_into(f"{len(kinds)}b", saved.animator_kinds, 0, *kinds)
        struct.pack_into(self.bindings.values_format, saved.animator_values, 0, *values)
        for number, numbers in enumerate(layers):
            if len(numbers) > LAYER_SIZE:
                raise AnimationError(f"a layer's snapshot has more than {LAYER_SIZE} numbers")
            pack_layer(saved.animator_layers, number * LAYER_BYTES, numbers)

    def _trigger_commands(self, lanes: Any) -> list[tuple[str, float]]:
        commands: list[tuple[str, float]] = []
        for lane, command in enumerate(lanes[:]):
            if not command:
                continue
            if lane not in self.bindings.triggers:
                raise _unbound("trigger", lane)
            if command not in _TRIGGER_VALUES:
                raise AnimationError(
                    f"trigger lane {lane} holds {command}: write Trigger.SET or Trigger.RESET"
                )
            commands.append((self.bindings.triggers[lane], _TRIGGER_VALUES[command]))
        return commands


@dataclass(slots=True, eq=False)
class SleepingLink(Link):
    """To an `Animator` itself, which says how long nothing will happen and what has changed."""

    animator: Animator
    # The parameters as they were last sampled.
    values: list[float] = field(default_factory=list)

    def advance(self, status: AnimatorStatus, saved: Any, outbox: Outbox) -> None:
        """The times in `status` are left to the caller, by way of `courses`."""
        animator, mixer = self.animator, self.animator.mixer
        step = self.step = mixer.step
        if step.is_sampled:
            feedback = mixer.advance(self.flicks, saved.animator_layers)
            saved.animator_clock = step.clock
            if step.values != self.values:
                self.values = step.values[:]
                struct.pack_into(
                    self.bindings.values_format, saved.animator_values, 0, *step.values
                )
        else:
            feedback = animator.advance(self.seconds)
            self._sample_whole(saved)
            step.is_sampled, self.values = True, step.values[:]
        step.sampled_until = 0.0 if mixer.show else step.due
        if feedback:
            self._send(feedback, status, outbox)
        if self.playing:
            self.courses = ()
            for state, (layer, path) in tuple(self.playing.items()):
                if course := mixer.time_base(path, layer):
                    self.courses += ((state, *course),)
                else:
                    status.animator_times[state] = NOT_PLAYING
                    del self.playing[state]


def link_to(animator: AnimatorLike, bindings: Bindings, is_given: bool) -> Link:
    if type(animator) is Animator:
        return SleepingLink(animator, animator.mixer.put, bindings, animator.snapshot(), is_given)
    return Link(animator, animator.set, bindings, animator.snapshot(), is_given)


def _unbound(what: str, lane: int) -> AnimationError:
    return AnimationError(
        f"the graph wrote {what} lane {lane}, which is not bound: add it to {what}s="
    )
