"""One character's running copy of a controller."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from tickwise.animation.controller import Controller
from tickwise.animation.mixer import Mixer
from tickwise.animation.names import find_path
from tickwise.animation.playback import Playback
from tickwise.animation.pose import Pose
from tickwise.animation.protocol import (
    LARGEST_FLOAT,
    AnimationError,
    Feedback,
    Outline,
    ParameterKind,
    Snapshot,
    fit,
)
from tickwise.animation.snapshots import read_snapshot, write_layer
from tickwise.data.errors import unknown_name
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS, to_flicks

_NO_VALUE: Any = object()


class Animator:
    """Plays a controller. `show`, if given, gets the pose after every step and every restore.

    Wherever a layer is named, leaving it out means the first.
    """

    __slots__ = ("__weakref__", "actor", "controller", "mixer")

    def __init__(self, controller: Controller, show: Callable[[Pose], None] | None = None) -> None:
        if not isinstance(controller, Controller):
            raise TypeError(f"expected a controller from load_controller, got {controller!r}")
        self.controller = controller
        self.mixer = Mixer(controller, show)
        self.actor: object = None

    @property
    def outline(self) -> Outline:
        return self.controller.outline

    def get(self, name: str) -> float:
        """The value of a parameter. A trigger is True until a transition consumes it."""
        return self.mixer.step.values[self._index(name)]

    def set(self, name: str, value: float = _NO_VALUE) -> None:
        """Set a parameter, or with no value, a trigger. False resets a trigger."""
        index = self._index(name)
        if value is _NO_VALUE:
            if (kind := self.controller.kinds[index]) is not ParameterKind.TRIGGER:
                raise AnimationError(f'the {kind} parameter "{name}" is no trigger: give a value')
            value = True
        self.mixer.put(name, fit(name, self.controller.kinds[index], value))

    def set_weight(self, layer: str, weight: float) -> None:
        """Set a layer's weight, from 0 to 1. A parameter that weighs it multiplies this."""
        if not 0 <= weight <= 1:
            raise AnimationError(f"the weight of a layer goes from 0 to 1, not {weight!r}")
        self.mixer.wake(self.mixer.playback(layer)).weight = float(weight)

    def advance(self, seconds: float) -> Sequence[Feedback]:
        """Let time pass. Returns the entries, markers and exits on the way, layer by layer."""
        if not 0 <= seconds <= MAX_SECONDS:
            raise AnimationError(f"a step takes from 0 seconds to 100 years, not {seconds!r}")
        feedback = self.mixer.advance(nearest_flick(seconds), None)
        return list(map(Feedback._make, feedback)) if feedback else ()

    def play(
        self, state: str, layer: str | None = None, *, time: float = 0.0, fade: float | str = 0.0
    ) -> None:
        """Start `state` at a normalised time, whatever the transitions say."""
        playbacks = self._in_step_with(layer)
        leader = playbacks[0].layer
        target = leader.states[find_path(state, leader.states, f"layer {leader.name}")]
        start, length = _normalised(time), float(to_flicks(fade))
        for playback in playbacks:
            self.mixer.wake(playback).begin(target, start, length, None)

    def seek(self, time: float, layer: str | None = None) -> None:
        """Move the newest play. Forward, the next step reports the markers passed; back, none."""
        for playback in self._in_step_with(layer):
            self.mixer.wake(playback).seek(_normalised(time))

    def state(self, layer: str | None = None) -> str | None:
        """The path of the state that a layer is in or is fading to; None if it has no states."""
        playback = self.mixer.playback(layer)
        state = play.state if (play := playback.newest) else playback.first_state([])
        return state.path if state else None

    def time(self, layer: str | None = None) -> float:
        """The normalised time of that state: 2.5 is halfway through its third cycle."""
        play = self.mixer.playback(layer).newest
        return play.time if play else 0.0

    def fade(self, layer: str | None = None) -> float | None:
        """How far along a layer's cross-fade is, from 0 to 1, or None if there is none."""
        fade = self.mixer.playback(layer).fade
        return fade.elapsed / fade.length if fade else None

    def time_in(self, state: str, layer: str | None = None) -> float | None:
        """The normalised time of the newest play of the state with this whole path, if any."""
        time_base = self.mixer.time_base(state, layer)
        if time_base is None:
            return None
        base, start, period = time_base
        return base + (self.mixer.step.clock - start) / period

    def pose(self) -> Pose:
        """The weighted clip samples of every layer, lowest first."""
        return self.mixer.pose()

    def snapshot(self) -> Snapshot:
        """All that `restore` needs to resume from here exactly."""
        controller, step = self.controller, self.mixer.step
        layers = tuple(map(write_layer, self.mixer.layers.values()))
        return Snapshot(controller.layout, controller.kinds, tuple(step.values), layers, step.clock)

    def check(self, snapshot: Snapshot) -> None:
        """Raise CorrectionRequiredError if `snapshot` has another layout, state or lane kind."""
        read_snapshot(self.controller, snapshot)

    def restore(self, snapshot: Snapshot) -> None:
        """Resume from `snapshot` and show its pose. If it does not fit, nothing changes."""
        self.mixer.resume(*read_snapshot(self.controller, snapshot))

    def __repr__(self) -> str:
        states = ", ".join(f"{name}: {self.state(name)}" for name in self.mixer.layers)
        return f"<Animator {self.controller.name!r} {states}>"

    def _index(self, name: str) -> int:
        try:
            return self.controller.indices[name]
        except KeyError:
            where = f"animator {self.controller.name}"
            raise unknown_name("parameter", name, where, self.controller.indices) from None

    def _in_step_with(self, layer: str | None) -> list[Playback]:
        """A layer and all that share its machine."""
        root = self.mixer.playback(layer).layer.root
        return [playback for playback in self.mixer.layers.values() if playback.layer.root is root]


def nearest_flick(seconds: float) -> float:
    """A whole number of flicks, as the float in which an animator counts them."""
    return (float(seconds) * FLICKS_PER_SECOND + 0.5) // 1.0


def _normalised(time: float) -> float:
    if not math.isfinite(time) or abs(time) > LARGEST_FLOAT:
        raise AnimationError(f"a normalised time must be a finite number, not {time!r}")
    return float(time)
