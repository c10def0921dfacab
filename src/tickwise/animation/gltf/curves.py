"""Samples a glTF animation. panda3d-gltf 1.3 misreads linear curves, and cannot read cubic ones."""

import math
from typing import Any, NamedTuple

import numpy as np

from tickwise.animation.gltf.document import Model, Table
from tickwise.animation.protocol import AnimationError

RATE = 60
# A clip is sampled whole, and a few bytes can claim any length.
MAX_CLIP_SECONDS = 600
_MAX_KEY_RATE = 240
_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
# A step at 0.1 s is stored a little later than that.
_FLOAT32_SLACK = 1 - 1e-6


class Curve(NamedTuple):
    """One property of a node, with a row for each time of its clip."""

    node: int
    path: str
    values: Table


def node_channels(animation: Any) -> list[Any]:
    """The others belong to extensions."""
    paths = (*_WIDTHS, "weights")
    channels = animation["channels"]
    return [
        each for each in channels if "node" in each["target"] and each["target"]["path"] in paths
    ]


def sample_clip(model: Model, clip: str) -> tuple[Table, list[Curve]]:
    """Times from 0 to the clip's end, at `RATE` and at its keys, and its curves at those times."""
    animation = model.document["animations"][list(model.lengths).index(clip)]
    with model.reading(f'animation "{clip}"'):
        samplers = animation["samplers"]
        keys = [model.accessor(sampler["input"])[:, 0] for sampler in samplers]
        if not all(np.isfinite(each).all() and (np.diff(each) >= 0).all() for each in keys):
            raise ValueError("its key times do not rise")
        length = max([model.lengths[clip] or 0.0, *(each[-1] for each in keys)])
        if length > MAX_CLIP_SECONDS:
            raise AnimationError(
                f'{model.file}: animation "{clip}" lasts over {MAX_CLIP_SECONDS} seconds: split it'
            )
        corners = [np.zeros(1), *keys]
        for index, sampler in enumerate(samplers):
            if sampler.get("interpolation") == "STEP":
                keys[index] = keys[index] * _FLOAT32_SLACK
                corners[index + 1] = np.append(keys[index], keys[index] * _FLOAT32_SLACK)
        times = np.linspace(0.0, length, math.ceil(length * RATE) + 1)
        exact = np.unique(np.concatenate(corners).clip(0))
        if len(exact) <= (length + 1) * _MAX_KEY_RATE:
            times = np.union1d(times, exact)
        curves = []
        for channel in node_channels(animation):
            index, target = channel["sampler"], channel["target"]
            path, mode = target["path"], samplers[index].get("interpolation", "LINEAR")
            if mode not in ("LINEAR", "STEP", "CUBICSPLINE"):
                raise ValueError(f"no interpolation is called {mode}")
            outputs = model.accessor(samplers[index]["output"])
            values = _sample(keys[index], outputs, mode, times, path == "rotation")
            if values.shape[1] != _WIDTHS.get(path, values.shape[1]):
                raise ValueError(f"a {path} has {values.shape[1]} numbers")
            if not np.isfinite(values).all():
                raise ValueError(f"a {path} has no finite value")
            curves.append(Curve(target["node"], path, values))
    return times, curves


def _sample(keys: Table, values: Table, mode: str, times: Table, is_rotation: bool) -> Table:
    """A curve's values at `times`. It holds still before its first key and after its last."""
    rows = values.reshape(len(keys), 3 if mode == "CUBICSPLINE" else 1, -1)
    points = rows[:, rows.shape[1] // 2]
    before = np.clip(np.searchsorted(keys, times, side="right") - 1, 0, len(keys) - 1)
    after = np.minimum(before + 1, len(keys) - 1)
    span = (keys[after] - keys[before])[:, None]
    u = np.clip((times - keys[before])[:, None] / np.where(span > 0, span, np.inf), 0.0, 1.0)
    start, end = points[before], points[after]
    result: Table
    if mode == "STEP":
        result = start
    elif mode == "CUBICSPLINE":
        tangents = (u**3 - 2 * u**2 + u) * rows[before, 2] + (u**3 - u**2) * rows[after, 0]
        result = start + (3 * u**2 - 2 * u**3) * (end - start) + span * tangents
    elif is_rotation:
        result = _slerp(start, end, u)
    else:
        result = start + u * (end - start)
    return result / np.linalg.norm(result, axis=1, keepdims=True) if is_rotation else result


def _slerp(start: Table, end: Table, u: Table) -> Table:
    """Not yet a unit: the caller scales it, so the common divisor is left out."""
    dot = (start * end).sum(axis=1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(np.abs(dot), 1.0)), 1e-6)
    nearer = np.where(dot < 0, -end, end)
    result: Table = np.sin(angle * (1 - u)) * start + np.sin(angle * u) * nearer
    return result
