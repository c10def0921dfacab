"""A layer's playback as plain numbers, and back.

In order: the weight; the current play; the play that is fading in; the fade's transition, length
and start, and whether it starts from a still pose; then that pose. States, transitions and
clips go by the keys of their names, so a save outlives additions to the controller. Whatever is
absent is zero or left off. Times are kept as the clock's reading when they began, so the numbers
do not change while nothing happens.
"""

import math
import struct
from collections.abc import Sequence
from typing import Any, TypeAlias

from tickwise.animation.controller import Controller
from tickwise.animation.layers import Layer, Transition
from tickwise.animation.playback import Fade, Part, Playback, Step
from tickwise.animation.plays import PLAY_SIZE, SLOWEST, Play
from tickwise.animation.protocol import (
    LAYER_SIZE,
    AnimationError,
    CorrectionRequiredError,
    Snapshot,
    fit,
)

_NEXT = 1 + PLAY_SIZE
_FADE = _NEXT + PLAY_SIZE
_FROZEN = _FADE + 4

Buffer: TypeAlias = Any
LAYER_BYTES = LAYER_SIZE * 8
_PACKERS = tuple(
    struct.Struct(f"{count}d{LAYER_BYTES - count * 8}x").pack_into
    for count in range(LAYER_SIZE + 1)
)


def write_layer(playback: Playback) -> tuple[float, ...]:
    play, fade, clock = playback.current, playback.fade, playback.clock
    head = (playback.weight,)
    if play is None:
        return head
    if fade is None:
        return head + play.numbers(clock)
    fading = (fade.way.key if fade.way else 0, fade.length, clock - fade.elapsed)
    if fade.frozen is None:
        return head + play.numbers(clock) + fade.play.numbers(clock) + fading
    still = (1.0, *(n for clip, *rest in fade.frozen for n in (clip.key, *rest)))
    # The clock of a frozen play has stopped.
    return head + play.numbers(0.0) + fade.play.numbers(clock) + fading + still


def pack_layer(room: Buffer, offset: int, numbers: Sequence[float]) -> None:
    """Write a layer's numbers into a buffer, and zeros over the rest of its 40 floats."""
    _PACKERS[len(numbers)](room, offset, *numbers)


def read_snapshot(controller: Controller, snapshot: Snapshot) -> tuple[Step, dict[str, Playback]]:
    """New playbacks, by layer. Raises CorrectionRequiredError if `snapshot` does not fit."""
    try:
        step = _read_step(controller, snapshot)
        return step, {
            layer.name: _read_layer(controller, layer, numbers, step)
            for layer, numbers in zip(controller.layers, snapshot.layers, strict=True)
        }
    except AnimationError as reason:
        raise CorrectionRequiredError(
            f"the snapshot does not fit animator {controller.name}: {reason}. Nothing was written: "
            "use the controller that it was taken with, or correct the snapshot"
        ) from None


def _read_step(controller: Controller, snapshot: Snapshot) -> Step:
    sizes = (len(snapshot.layers), len(snapshot.kinds), len(snapshot.values))
    expected = (len(controller.layers), len(controller.kinds), len(controller.kinds))
    if snapshot.layout != controller.layout or sizes != expected:
        raise AnimationError("it has other layers or parameters")
    if not 0 <= snapshot.clock < math.inf:
        raise AnimationError("its clock is damaged")
    step = Step([], float(snapshot.clock))
    lanes = zip(controller.parameters, snapshot.kinds, snapshot.values, strict=True)
    for (name, kind, _), saved_kind, value in lanes:
        if saved_kind != kind:
            raise AnimationError(f'its lane for "{name}" is not of kind {kind}')
        step.values.append(fit(name, kind, value))
    return step


def _read_layer(
    controller: Controller, layer: Layer, given: Sequence[float], step: Step
) -> Playback:
    if len(given) > LAYER_SIZE or not all(map(math.isfinite, given)):
        raise AnimationError(f"its numbers for layer {layer.name} are damaged")
    numbers = [*given, *[0.0] * (LAYER_SIZE - len(given))]
    playback = Playback(layer, step, numbers[0], step.clock)
    if numbers[1]:
        clock = 0.0 if numbers[_FROZEN - 1] else step.clock
        playback.current = _play(layer, numbers[1:_NEXT], step, clock)
        if numbers[_NEXT]:
            playback.fade = _read_fade(controller, layer, numbers, step)
        playback.refresh_candidates()
    return playback


def _read_fade(controller: Controller, layer: Layer, numbers: list[float], step: Step) -> Fade:
    play = _play(layer, numbers[_NEXT:_FADE], step, step.clock)
    key, length, start, is_frozen = numbers[_FADE:_FROZEN]
    elapsed = step.clock - start
    if not 0 <= elapsed <= length - 1 or length % 1 or elapsed % 1:
        raise AnimationError(f"its cross-fade in layer {layer.name} is damaged")
    way = _transition(layer, key) if key else None
    frozen = _still_pose(controller, layer, numbers[_FROZEN:]) if is_frozen else None
    return Fade(play, way, length, elapsed, frozen)


def _play(layer: Layer, numbers: list[float], step: Step, clock: float) -> Play:
    key, period = numbers[0], numbers[-1]
    if period and not 1.0 <= abs(period) < SLOWEST:
        raise AnimationError(f"the pace of its play in layer {layer.name} is damaged")
    for state in layer.states.values():
        if state.key == key:
            return Play.resume(state, numbers, step.values, clock)
    raise AnimationError(f"it is in a state that layer {layer.name} does not have")


def _transition(layer: Layer, key: float) -> Transition:
    for state in layer.states.values():
        for way in state.choices:
            if way.key == key:
                return way
    raise AnimationError(f"it is in a transition that layer {layer.name} does not have")


def _still_pose(controller: Controller, layer: Layer, numbers: list[float]) -> list[Part]:
    clips = {float(clip.key): clip for clip in controller.clips.values()}
    rows = [row for row in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=False) if row[0]]
    if any(key not in clips for key, _, _ in rows):
        raise AnimationError(f"layer {layer.name} is fading from a clip that is gone")
    return [Part(clips[key], phase, weight) for key, phase, weight in rows]
