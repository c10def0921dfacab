"""One character's running copy of a controller."""

import math
from collections.abc import Callable, Sequence

from tickwise.animation.controller import Controller
from tickwise.animation.names import find_path
from tickwise.animation.playback import Playback, Step
from tickwise.animation.pose import LayerPose, Pose, Sample
from tickwise.animation.protocol import (
    LARGEST_FLOAT,
    AnimationError,
    Feedback,
    Outline,
    Snapshot,
    fit,
)
from tickwise.animation.snapshots import (
    CLOCK_OFFSET,
    LAYER_BYTES,
    Buffer,
    mismatch,
    pack_clock,
    pack_layer,
    read_layer,
    write_layer,
)
from tickwise.data.errors import unknown_name
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS, to_flicks

_EVERYTHING = -1
# Plays count whole flicks in floats, and mixing ints with floats is slow.
_FLICKS = float(FLICKS_PER_SECOND)


class Animator:
    """Plays a controller. `show`, if given, gets the pose after every step and every restore.

    Wherever a layer is named, leaving it out means the first.
    """

    __slots__ = (
        "__weakref__",
        "_changed",
        "_is_sampled",
        "_layers",
        "_step",
        "actor",
        "controller",
        "show",
    )

    def __init__(self, controller: Controller, show: Callable[[Pose], None] | None = None) -> None:
        if not isinstance(controller, Controller):
            raise TypeError(f"expected a controller from load_controller, got {controller!r}")
        self.controller = controller
        self.show = show
        self.actor: object = None
        self._step = Step([parameter.default for parameter in controller.parameters])
        self._layers = {layer.name: Playback(layer, self._step) for layer in controller.layers}
        # A bit for each parameter that has changed since the last step.
        self._changed = _EVERYTHING
        # Whether the bridge has seen every step, so that it need only write what has moved.
        self._is_sampled = False

    @property
    def outline(self) -> Outline:
        return self.controller.outline

    def get(self, name: str) -> float:
        """The value of a parameter. A trigger is True until a transition consumes it."""
        return self._step.values[self._index(name)]

    def set(self, name: str, value: float = True) -> None:
        """Set a parameter, or with no value, a trigger. False resets a trigger."""
        index = self._index(name)
        value = fit(name, self.controller.kinds[index], value)
        values = self._step.values
        if values[index] != value:
            values[index] = value
            self._changed |= 1 << index

    def set_weight(self, layer: str, weight: float) -> None:
        """Set a layer's weight, from 0 to 1. A parameter that weighs it multiplies this."""
        if not 0 <= weight <= 1:
            raise AnimationError(f"the weight of a layer goes from 0 to 1, not {weight!r}")
        self._playback(layer).weight = float(weight)
        self._changed = _EVERYTHING

    def advance(self, seconds: float) -> Sequence[Feedback]:
        """Let time pass. Returns the entries, markers and exits on the way, layer by layer."""
        if not 0 <= seconds <= MAX_SECONDS:
            raise AnimationError(f"a step takes from 0 seconds to 100 years, not {seconds!r}")
        self._is_sampled = False
        return self._advance(float(seconds), None)

    def _advance(self, seconds: float, room: Buffer | None) -> Sequence[Feedback]:
        """The bridge's short cut: it also writes the layers of a snapshot into `room`.

        This runs for every actor in every tick, so the usual case, one play with nothing ahead of
        it, is done in line. It is `Play.coast` and then `write_layer`.
        """
        flicks = (seconds * _FLICKS + 0.5) // 1.0
        step, changed, offset = self._step, self._changed, -LAYER_BYTES
        for playback in self._layers.values():
            offset += LAYER_BYTES
            play = playback.lone_play
            if play is not None and flicks and not changed:
                elapsed, base, period = play.elapsed + flicks, play.base, play.period
                cursor = base + (elapsed + 0.5) / period
                if play.cursor <= cursor < play.until:
                    play.elapsed, play.cursor = elapsed, cursor
                    if room is not None:
                        pack_clock(room, offset + CLOCK_OFFSET, cursor, base, elapsed)
                    continue
            playback.advance(flicks, changed)
            if room is not None:
                pack_layer(room, offset, write_layer(playback))
            # Every layer gets to see a trigger that was set when the step began.
            for index in step.consumed:
                step.values[index] = True
        self._changed = 0
        while step.consumed:
            step.values[step.consumed.pop()] = False
        if self.show:
            self.show(self.pose())
        if not step.feedback:
            return ()
        feedback, step.feedback = step.feedback, []
        return feedback

    def play(
        self, state: str, layer: str | None = None, *, time: float = 0.0, fade: float | str = 0.0
    ) -> None:
        """Start `state` at a normalised time, whatever the transitions say."""
        playbacks = self._in_step_with(layer)
        leader = playbacks[0].layer
        target = leader.states[find_path(state, leader.states, f"layer {leader.name}")]
        start, length = _normalised(time), float(to_flicks(fade))
        for playback in playbacks:
            playback.begin(target, start, length, None)

    def seek(self, time: float, layer: str | None = None) -> None:
        """Move the newest play. Forward, the next step reports the markers passed; back, none."""
        for playback in self._in_step_with(layer):
            playback.seek(_normalised(time))

    def state(self, layer: str | None = None) -> str | None:
        """The path of the state that a layer is in or is fading to; None if it has no states."""
        playback = self._playback(layer)
        state = play.state if (play := playback.newest) else playback.first_state([])
        return state.path if state else None

    def time(self, layer: str | None = None) -> float:
        """The normalised time of that state: 2.5 is halfway through its third cycle."""
        play = self._playback(layer).newest
        return play.time if play else 0.0

    def fade(self, layer: str | None = None) -> float | None:
        """How far along a layer's cross-fade is, from 0 to 1, or None if there is none."""
        fade = self._playback(layer).fade
        return fade.elapsed / fade.length if fade else None

    def time_in(self, state: str, layer: str | None = None) -> float | None:
        """The normalised time of the newest play of the state with this whole path, if any."""
        playback = self._playback(layer)
        if playback.fade and playback.fade.play.state.path == state:
            return playback.fade.play.time
        play = playback.current
        return play.time if play and play.state.path == state else None

    def pose(self) -> Pose:
        """The weighted clip samples of every layer, lowest first."""
        return tuple(self._pose_of(playback) for playback in self._layers.values())

    def snapshot(self) -> Snapshot:
        """All that `restore` needs to resume from here exactly."""
        controller = self.controller
        layers = tuple(map(write_layer, self._layers.values()))
        return Snapshot(controller.layout, controller.kinds, tuple(self._step.values), layers)

    def check(self, snapshot: Snapshot) -> None:
        """Raise CorrectionRequiredError if `snapshot` has another layout, state or lane kind."""
        self._read(snapshot)

    def restore(self, snapshot: Snapshot) -> None:
        """Resume from `snapshot` and show its pose. If it does not fit, nothing changes."""
        self._step, self._layers = self._read(snapshot)
        self._changed = _EVERYTHING
        if self.show:
            self.show(self.pose())

    def __repr__(self) -> str:
        states = ", ".join(f"{name}: {self.state(name)}" for name in self._layers)
        return f"<Animator {self.controller.name!r} {states}>"

    def _read(self, snapshot: Snapshot) -> tuple[Step, dict[str, Playback]]:
        controller = self.controller
        sizes = (len(snapshot.layers), len(snapshot.kinds), len(snapshot.values))
        expected = (len(controller.layers), len(controller.kinds), len(controller.kinds))
        if snapshot.layout != controller.layout or sizes != expected:
            raise mismatch(controller, "it has other layers or parameters")
        step = Step([])
        lanes = zip(controller.parameters, snapshot.kinds, snapshot.values, strict=True)
        for (name, kind, _), saved_kind, value in lanes:
            if saved_kind != kind:
                raise mismatch(controller, f'its lane for "{name}" is not of kind {kind}')
            try:
                step.values.append(fit(name, kind, value))
            except AnimationError as error:
                raise mismatch(controller, str(error)) from None
        return step, {
            layer.name: read_layer(controller, layer, numbers, step)
            for layer, numbers in zip(controller.layers, snapshot.layers, strict=True)
        }

    def _pose_of(self, playback: Playback) -> LayerPose:
        layer, weight = playback.layer, playback.weight
        if layer.weight_parameter is not None:
            weight *= min(max(self._step.values[layer.weight_parameter], 0.0), 1.0)
        samples = tuple(
            Sample(clip.name, phase * clip.seconds, phase, share, clip.loop)
            for clip, phase, share in playback.parts()
        )
        return LayerPose(layer.name, weight, layer.additive, layer.mask, samples)

    def _index(self, name: str) -> int:
        try:
            return self.controller.indices[name]
        except KeyError:
            where = f"animator {self.controller.name}"
            raise unknown_name("parameter", name, where, self.controller.indices) from None

    def _playback(self, layer: str | None) -> Playback:
        try:
            return self._layers[self.controller.layers[0].name if layer is None else layer]
        except KeyError:
            where = f"animator {self.controller.name}"
            raise unknown_name("layer", layer, where, self._layers) from None

    def _in_step_with(self, layer: str | None) -> list[Playback]:
        """A layer and all that share its machine."""
        root = self._playback(layer).layer.root
        return [playback for playback in self._layers.values() if playback.layer.root is root]


def _normalised(time: float) -> float:
    if not math.isfinite(time) or abs(time) > LARGEST_FLOAT:
        raise AnimationError(f"a normalised time must be a finite number, not {time!r}")
    return float(time)
