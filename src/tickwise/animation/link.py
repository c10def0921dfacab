"""One actor's tie to its animator: commands go in, and feedback and snapshots come out."""

import struct
from collections.abc import Sequence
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
from tickwise.animation.playback import Step
from tickwise.animation.protocol import (
    LAYER_SIZE,
    AnimationError,
    AnimatorLike,
    CorrectionRequiredError,
    Feedback,
    Snapshot,
    fit,
)
from tickwise.animation.snapshots import LAYER_BYTES, pack_layer
from tickwise.data.blocks import Event
from tickwise.data.time import FLICKS_PER_SECOND

_LANES = struct.Struct(f"{PARAMETER_LANES}d")
_NOTHING = _LANES.pack(*[UNWRITTEN] * PARAMETER_LANES)
# By a count of lanes: reads those, and what the rest look like if they are unwritten.
_FIRST_LANES = tuple(
    (struct.Struct(f"{count}d").unpack_from, _NOTHING[count * 8 :])
    for count in range(PARAMETER_LANES + 1)
)


class Link:
    """Besides the animator, it holds only what can be worked out again from the actor's context."""

    __slots__ = (
        "animator",
        "bindings",
        "courses",
        "first",
        "is_given",
        "is_seen",
        "is_synced",
        "lanes",
        "playing",
        "step",
        "values",
    )

    def __init__(self, animator: AnimatorLike, bindings: Bindings, is_given: bool) -> None:
        self.animator = animator
        self.bindings = bindings
        # Whether the game supplied the animator, and whether it has asked for it.
        self.is_given = is_given
        self.is_seen = False
        # What the animator goes back to if the actor is rewound to before its first tick.
        self.first = animator.snapshot()
        # Whether the animator is as the actor's snapshot says.
        self.is_synced = False
        # The parameter lanes that were last applied, and the values that were last sampled.
        self.lanes = _NOTHING
        self.values: list[float] | None = None
        # The clock of the project's own animator. A stand-in gets one that never lets it sleep.
        self.step = Step([])
        # The bound states that are playing, and how each one's time follows from the clock.
        self.playing: dict[int, tuple[str, str]] = {}
        self.courses: tuple[tuple[int, float, float, float], ...] = ()

    def command(self, lanes: bytes, triggers: AnimatorTriggers) -> None:
        """Write the commands to the animator, unless any of them is wrong."""
        commands = self._parameter_commands(lanes) if lanes != self.lanes else []
        if triggers.sequence:
            commands += self._trigger_commands(triggers)
        for name, value in commands:
            self.animator.set(name, value)
        self.lanes = lanes

    def events(self, feedback: Sequence[Feedback], status: AnimatorStatus) -> list[Event]:
        """The feedback about bound states and markers. Too much of it is refused whole."""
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
        return events

    def sample_status(self, status: AnimatorStatus) -> None:
        animator, self.courses = self.animator, ()
        for state, (layer, path) in tuple(self.playing.items()):
            time = animator.time_in(path, layer)
            status.animator_times[state] = NOT_PLAYING if time is None else max(time, 0.0)
            if time is None:
                del self.playing[state]
            elif type(animator) is Animator and (course := animator._course(path, layer)):
                self.courses += ((state, *course),)

    def advance(self, seconds: float, saved: Any) -> Sequence[Feedback]:
        """Step the animator, and sample it into an `AnimatorSnapshot`, whose arrays are buffers."""
        animator = self.animator
        if type(animator) is Animator and animator._step.is_sampled and self.values is not None:
            feedback = animator._advance(
                (seconds * FLICKS_PER_SECOND + 0.5) // 1.0, saved.animator_layers
            )
            values, saved.animator_clock = animator._step.values, animator._step.clock
        else:
            feedback = animator.advance(seconds)
            values = self._sample_whole(saved)
        if values != self.values:
            struct.pack_into(self.bindings.values_format, saved.animator_values, 0, *values)
            self.values = values[:]
        if type(animator) is Animator:
            step = self.step = animator._step
            step.is_sampled, step.sampled_until = True, 0.0 if animator._show else step.due
        return feedback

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
        self.is_synced, self.lanes, self.values = True, _NOTHING, None
        self.courses = ()
        self.playing = {
            state: (layer, path)
            for state, (layer, path) in self.bindings.states.items()
            if self.animator.time_in(path, layer) is not None
        }

    def _sample_whole(self, saved: Any) -> list[float]:
        layout, kinds, values, layers, saved.animator_clock = self.animator.snapshot()
        saved.animator_layout, saved.animator_layer_count = layout, len(layers)
        struct.pack_into(f"{len(kinds)}b", saved.animator_kinds, 0, *kinds)
        for number, numbers in enumerate(layers):
            if len(numbers) > LAYER_SIZE:
                raise AnimationError(f"a layer's snapshot has more than {LAYER_SIZE} numbers")
            pack_layer(saved.animator_layers, number * LAYER_BYTES, numbers)
        return list(values)

    def _parameter_commands(self, lanes: bytes) -> list[tuple[str, float]]:
        """Lanes past the last bound one are tested all at once, since this runs on most ticks."""
        bindings, commands = self.bindings, []
        unpack, rest = _FIRST_LANES[bindings.lane_count]
        values = unpack(lanes) if lanes.endswith(rest) else _LANES.unpack(lanes)
        for lane, value in enumerate(values):
            if value != UNWRITTEN:
                if lane not in bindings.parameters:
                    raise _unbound("parameter", lane)
                name, kind = bindings.parameters[lane]
                commands.append((name, fit(name, kind, value)))
        return commands

    def _trigger_commands(self, triggers: AnimatorTriggers) -> list[tuple[str, float]]:
        commands: list[tuple[str, float]] = []
        lanes: Any = triggers.lanes
        for lane, command in enumerate(lanes[:]):
            if not command:
                continue
            if lane not in self.bindings.triggers:
                raise _unbound("trigger", lane)
            if command not in (Trigger.SET, Trigger.RESET):
                raise AnimationError(
                    f"trigger lane {lane} holds {command}: write Trigger.SET or Trigger.RESET"
                )
            commands.append((self.bindings.triggers[lane], command == Trigger.SET))
        return commands


def _unbound(what: str, lane: int) -> AnimationError:
    return AnimationError(
        f"the graph wrote {what} lane {lane}, which is not bound: add it to {what}s="
    )
