"""Steps all the layers of one animator. Its callers have checked their arguments."""

import math
from collections.abc import Callable, Sequence

from tickwise.animation.controller import Controller
from tickwise.animation.playback import FeedbackTuple, Playback, Step
from tickwise.animation.pose import LayerPose, Pose, Sample
from tickwise.animation.snapshots import LAYER_BYTES, Buffer, pack_layer, write_layer
from tickwise.data.errors import unknown_name

_EVERYTHING = -1


class Mixer:
    __slots__ = ("_changed", "controller", "layers", "show", "step")

    def __init__(self, controller: Controller, show: Callable[[Pose], None] | None) -> None:
        self.controller = controller
        self.show = show
        self.step = Step([parameter.default for parameter in controller.parameters])
        self.layers = {
            each.name: Playback(each, self.step, each.weight) for each in controller.layers
        }
        # A bit for each parameter that has changed since the last step.
        self._changed = _EVERYTHING

    def put(self, name: str, value: float) -> None:
        """Set a parameter to a value that is known to fit."""
        step, index = self.step, self.controller.indices[name]
        if step.values[index] != value:
            step.values[index] = value
            self._changed |= 1 << index
            step.due = step.sampled_until = 0.0

    def advance(self, flicks: float, room: Buffer | None) -> Sequence[FeedbackTuple]:
        """For the bridge, each layer that changes also writes its numbers into `room`."""
        step = self.step
        clock = step.clock + flicks
        if clock >= step.due:
            changed, due, offset = self._changed, math.inf, 0
            step.sampled_until = 0.0
            for playback in self.layers.values():
                if clock >= playback.due or changed & (playback.watches | playback.paced_by):
                    playback.advance(flicks, changed)
                    if room is None:
                        step.is_sampled = False
                    else:
                        pack_layer(room, offset, write_layer(playback))
                    # Every layer gets to see a trigger that was set when the step began.
                    for index in step.consumed:
                        step.values[index] = True
                if playback.due < due:
                    due = playback.due
                offset += LAYER_BYTES
            while step.consumed:
                step.values[step.consumed.pop()] = False
            self._changed, step.due = 0, due
        step.clock = clock
        if self.show:
            self.show(self.pose())
        feedback = step.feedback
        if not feedback:
            return ()
        step.feedback = []
        return feedback

    def resume(self, step: Step, layers: dict[str, Playback]) -> None:
        self.step.sampled_until = 0.0
        self.step, self.layers, self._changed = step, layers, _EVERYTHING
        if self.show:
            self.show(self.pose())

    def pose(self) -> Pose:
        return tuple(self._pose_of(playback) for playback in self.layers.values())

    def time_base(self, state: str, layer: str | None) -> tuple[float, float, float] | None:
        """A state's newest play: a base time, the clock's reading then, and flicks a cycle."""
        playback = self.layers[layer] if layer in self.layers else self.playback(layer)
        play, fade = playback.current, playback.fade
        if fade and fade.play.state.path == state:
            play = fade.play
        elif play is None or play.state.path != state:
            return None
        if not play.period or (fade and fade.frozen is not None and play is not fade.play):
            return play.time, 0.0, math.inf
        return play.base, playback.clock - play.elapsed, play.period

    def playback(self, layer: str | None) -> Playback:
        try:
            playback = self.layers[self.controller.layers[0].name if layer is None else layer]
        except KeyError:
            where = f"animator {self.controller.name}"
            raise unknown_name("layer", layer, where, self.layers) from None
        playback.catch_up()
        return playback

    def wake(self, playback: Playback) -> Playback:
        """Wake a layer that is about to be changed from outside a step."""
        playback.catch_up()
        playback.due = self.step.due = self.step.sampled_until = 0.0
        return playback

    def _pose_of(self, playback: Playback) -> LayerPose:
        playback.catch_up()
        layer, weight = playback.layer, playback.weight
        if layer.weight_parameter is not None:
            weight *= min(max(self.step.values[layer.weight_parameter], 0.0), 1.0)
        samples = tuple(
            Sample(clip.name, phase * clip.seconds, phase, share, clip.loop)
            for clip, phase, share in playback.parts()
        )
        return LayerPose(layer.name, weight, layer.additive, layer.mask, samples)
