"""Checks snapshots against a controller, and moves them in and out of an actor's context."""

import math
import struct
from collections.abc import Sequence
from typing import Any

from tickwise.animation.blocks import AnimatorSnapshot
from tickwise.animation.controller import Controller
from tickwise.animation.plays import SLOWEST
from tickwise.animation.protocol import (
    LAYER_SIZE,
    AnimationError,
    CorrectionRequiredError,
    Snapshot,
    fit,
)
from tickwise.animation.tables import LayerRow
from tickwise.animation.work import CURRENT, FADE, INCOMING, IS_FROZEN, STILL_POSE

_LAYER_BYTES = LAYER_SIZE * 8
# By a count of numbers: writes those, and zeros over the rest of a layer.
_PACKERS = tuple(
    struct.Struct(f"{count}d{_LAYER_BYTES - count * 8}x").pack_into
    for count in range(LAYER_SIZE + 1)
)


def read_context(saved: AnimatorSnapshot) -> Snapshot | None:
    """None before the animator's first tick."""
    if not saved.animator_layout:
        return None
    block: Any = saved
    kinds, numbers = [int(kind) for kind in block.animator_kinds[:] if kind], block.animator_layers
    if not 0 <= saved.animator_layer_count * LAYER_SIZE <= len(numbers):
        raise CorrectionRequiredError("the snapshot has more layers than the bridge has room for")
    starts = range(0, saved.animator_layer_count * LAYER_SIZE, LAYER_SIZE)
    layers = [numbers[start : start + LAYER_SIZE] for start in starts]
    values = block.animator_values[: len(kinds)]
    return Snapshot(saved.animator_layout, kinds, values, layers, saved.animator_clock)


def write_context(saved: Any, snapshot: Snapshot) -> None:
    """The arrays of `saved` must be buffers."""
    layout, kinds, values, layers, saved.animator_clock = snapshot
    saved.animator_layout, saved.animator_layer_count = layout, len(layers)
    struct.pack_into(f"{len(kinds)}b", saved.animator_kinds, 0, *kinds)
    struct.pack_into(f"{len(values)}d", saved.animator_values, 0, *values)
    for number, numbers in enumerate(layers):
        if len(numbers) > LAYER_SIZE:
            raise AnimationError(f"a layer's snapshot has more than {LAYER_SIZE} numbers")
        _PACKERS[len(numbers)](saved.animator_layers, number * _LAYER_BYTES, *numbers)


def in_use(numbers: Sequence[float], at: int) -> tuple[float, ...]:
    """The numbers of the layer that begins at `at`, without what is absent."""
    if not numbers[at + INCOMING]:
        size = INCOMING if numbers[at + CURRENT] else CURRENT
    elif not numbers[at + IS_FROZEN]:
        size = IS_FROZEN
    else:
        clips = numbers[at + STILL_POSE : at + LAYER_SIZE : 3]
        size = STILL_POSE + 3 * sum(map(bool, clips))
    return tuple(numbers[at : at + size])


def padded(layer: Sequence[float]) -> list[float]:
    return [*map(float, layer), *[0.0] * (LAYER_SIZE - len(layer))]


def check_snapshot(controller: Controller, snapshot: Snapshot) -> None:
    """Raises CorrectionRequiredError if `snapshot` does not fit."""
    try:
        _check_parameters(controller, snapshot)
        for layer, given in zip(controller.tables.layers, snapshot.layers, strict=True):
            _check_layer(controller, layer, given, snapshot.clock)
    except AnimationError as reason:
        raise misfit(controller, reason) from None


def misfit(controller: Controller, reason: object) -> CorrectionRequiredError:
    return CorrectionRequiredError(
        f"the snapshot does not fit animator {controller.name}: {reason}. Nothing was written: "
        "use the controller that it was taken with, or correct the snapshot"
    )


def _check_parameters(controller: Controller, snapshot: Snapshot) -> None:
    sizes = (len(snapshot.layers), len(snapshot.kinds), len(snapshot.values))
    expected = (len(controller.layers), len(controller.kinds), len(controller.kinds))
    if snapshot.layout != controller.layout or sizes != expected:
        raise AnimationError("it has other layers or parameters")
    if not 0 <= snapshot.clock < math.inf:
        raise AnimationError("its clock is damaged")
    lanes = zip(controller.parameters, snapshot.kinds, snapshot.values, strict=True)
    for (name, kind, _), saved_kind, value in lanes:
        if saved_kind != kind:
            raise AnimationError(f'its lane for "{name}" is not of kind {kind}')
        fit(name, kind, value)


def _check_layer(
    controller: Controller, layer: LayerRow, given: Sequence[float], clock: float
) -> None:
    name = controller.layers[layer.number].name
    if len(given) > LAYER_SIZE or not all(map(math.isfinite, given)):
        raise AnimationError(f"its numbers for layer {name} are damaged")
    numbers = given if len(given) == LAYER_SIZE else padded(given)
    for at in (CURRENT, INCOMING):
        key, period = numbers[at], numbers[at + 4]
        if not key:
            return
        if period and not 1.0 <= abs(period) < SLOWEST:
            raise AnimationError(f"the pace of its play in layer {name} is damaged")
        if key not in layer.state_with:
            raise AnimationError(f"it is in a state that layer {name} does not have")
    key, length, start, is_frozen = numbers[FADE:STILL_POSE]
    elapsed = clock - start
    if not 0 <= elapsed <= length - 1 or length % 1 or elapsed % 1:
        raise AnimationError(f"its cross-fade in layer {name} is damaged")
    if key not in layer.transition_with:
        raise AnimationError(f"it is in a transition that layer {name} does not have")
    clips = numbers[STILL_POSE:-1:3] if is_frozen else ()
    if any(clip and clip not in controller.clip_with for clip in clips):
        raise AnimationError(f"layer {name} is fading from a clip that is gone")
