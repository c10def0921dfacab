"""Poses a Panda3D Actor's skeleton from an animator's samples.

Panda3D's own blending has no additive layers and no weighted masks, so the clips are blended
here and the joints are driven directly.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickwise.animation.gltf_curves import Curves
from tickwise.animation.pose import LayerPose, Pose, Sample
from tickwise.animation.protocol import AnimationError
from tickwise.data.errors import MissingExtraError, unknown_name

try:
    import gltf
    from direct.actor.Actor import Actor
    from panda3d import core
except ImportError as error:
    raise MissingExtraError.of("Posing a skeleton", "panda3d") from error

__all__ = ["Skeleton"]

# A row for each joint: position, rotation (w, x, y, z) and scale. A morph slider's value is its x.
Joints: TypeAlias = NDArray[np.float64]
_POSITION, _ROTATION, _SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
_IDENTITY = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0)
# Where a glTF property goes in a row, and how its axes turn from Y-up to Panda3D's Z-up.
_FROM_GLTF = {
    "translation": (_POSITION, [0, 2, 1], (1, -1, 1)),
    "rotation": (_ROTATION, [3, 0, 2, 1], (1, 1, -1, 1)),
    "scale": (_SCALE, [0, 2, 1], (1, 1, 1)),
}


class Skeleton:
    """Takes over the joints of `model`: an Actor, or the path of a glTF or other model file.

    Give `show` to an animator: `Animator(controller, show=skeleton.show)`.
    """

    def __init__(self, model: Any) -> None:
        self.actor, self._curves = _load(model)
        self._bundles = self.actor.getPartBundles()
        if not self._bundles:
            raise AnimationError(f"{model} has no skeleton: export it with a skin or morph targets")
        found = [each for bundle in self._bundles for each in _moving_parts(bundle, ())]
        self._paths = [path for path, _ in found]
        self._rest = np.array([_rest_of(part) for _, part in found])
        self._movers = [_take_over(part) for _, part in found]
        self._clips: dict[str, NDArray[np.float64]] = {}
        self._masks: dict[tuple[tuple[str, float], ...], NDArray[np.float64]] = {}
        self.show(())

    @property
    def joints(self) -> tuple[str, ...]:
        """The names that a mask may use."""
        return tuple(path[-1] for path in self._paths)

    def show(self, pose: Pose) -> None:
        """Move the joints at once."""
        joints = self._rest
        for layer in pose:
            if layer.weight and layer.samples:
                joints = self._add(joints, layer) if layer.additive else self._mix(joints, layer)
        for move, row in zip(self._movers, joints.tolist(), strict=True):
            move(row)
        for bundle in self._bundles:
            bundle.force_update()

    def _mix(self, below: Joints, layer: LayerPose) -> Joints:
        total = sum(sample.weight for sample in layer.samples)
        own = _blend([(self._sample(each), each.weight / total) for each in layer.samples])
        share = self._mask(layer.mask) * layer.weight * min(total, 1.0)
        return _blend([(below, 1.0 - share), (own, share)])

    def _add(self, below: Joints, layer: LayerPose) -> Joints:
        """Apply each sample's difference from the first frame of its clip."""
        joints = below.copy()
        for sample in layer.samples:
            share = self._mask(layer.mask) * layer.weight * sample.weight
            first, now = self._frames(sample.clip)[0], self._sample(sample)
            change = np.tile(_IDENTITY, (len(joints), 1))
            change[:, _ROTATION] = _product(
                first[:, _ROTATION] * (1, -1, -1, -1), now[:, _ROTATION]
            )
            turn = _blend([(np.tile(_IDENTITY, (len(joints), 1)), 1.0 - share), (change, share)])
            rotation = _product(joints[:, _ROTATION], turn[:, _ROTATION])
            joints += (now - first) * share
            joints[:, _ROTATION] = rotation
        return joints

    def _sample(self, sample: Sample) -> Joints:
        frames = self._frames(sample.clip)
        count = len(frames)
        # A loop of Panda3D's own leaves out its last frame, which is the first again.
        steps = count if sample.loop and self._curves is None else count - 1
        index, share = divmod(sample.phase * steps, 1.0)
        before, after = frames[int(index) % count], frames[int(index + 1) % count]
        return _blend([(before, 1.0 - share), (after, share)])

    def _frames(self, clip: str) -> NDArray[np.float64]:
        if clip not in self._clips:
            curves = self._curves
            names = curves.lengths if curves else self.actor.getAnimNames()
            if clip not in names:
                raise unknown_name("animation", clip, f"model {self.actor.getName()}", names)
            self._clips[clip] = self._from_gltf(curves, clip) if curves else self._from_actor(clip)
        return self._clips[clip]

    def _from_actor(self, clip: str) -> NDArray[np.float64]:
        animations = [control.get_anim() for control in self.actor.getAnimControls(clip)]
        channels = dict(each for bundle in animations for each in _moving_parts(bundle, ()))
        frames = np.tile(self._rest, (max(each.get_num_frames() for each in animations), 1, 1))
        for joint, path in enumerate(self._paths):
            if path in channels:
                frames[:, joint] = [_key(channels[path], n) for n in range(len(frames))]
        return frames

    def _from_gltf(self, curves: Curves, clip: str) -> NDArray[np.float64]:
        found = curves.of(clip)
        frames = np.tile(self._rest, (len(found[0].values) if found else 1, 1, 1))
        for node, target, values in found:
            if target == "weights":
                group, names = curves.targets(node)
                for column in range(values.shape[1]):
                    name = names[column] if column < len(names) else str(column)
                    ends = ("morph", name), (group, name)
                    sliders = [n for n, path in enumerate(self._paths) if path[-2:] in ends]
                    frames[:, sliders, 0] = values[:, column, None]
            elif target in _FROM_GLTF:
                columns, order, signs = _FROM_GLTF[target]
                lineage = curves.lineage(node)
                for joint, path in enumerate(self._paths):
                    if path[1:] == lineage[1 - len(path) :]:
                        frames[:, joint, columns] = values[:, order] * signs
        return frames

    def _mask(self, mask: Mapping[str, float] | None) -> NDArray[np.float64]:
        """A column of each joint's weight: its own, or that of its nearest named ancestor."""
        if mask is None:
            return np.ones((len(self._paths), 1))
        key = tuple(mask.items())
        if key not in self._masks:
            if mask and not mask.keys() & set(self.joints):
                where = f"model {self.actor.getName()}"
                raise unknown_name("joint", next(iter(mask)), where, self.joints)
            named = ([mask[name] for name in path if name in mask] for path in self._paths)
            self._masks[key] = np.array([weights[-1:] or [0.0] for weights in named])
        return self._masks[key]


def _load(model: Any) -> tuple[Any, Curves | None]:
    if not isinstance(model, str | os.PathLike):
        return model, None
    path = Path(model).resolve(strict=True)
    if path.suffix.lower() not in (".gltf", ".glb"):
        return Actor(core.Filename.from_os_specific(str(path))), None
    curves = Curves(path)
    if curves.is_binary:
        return _gltf_actor(path), curves
    # panda3d-gltf takes no byte order mark, and finds no buffer with an escape such as %20.
    with TemporaryDirectory() as folder:
        portable = Path(folder, path.name)
        portable.write_text(curves.portable_text(), "ascii")
        return _gltf_actor(portable), curves


def _gltf_actor(path: Path) -> Any:
    file = core.Filename.from_os_specific(str(path))
    return Actor(core.NodePath(gltf.load_model(file, gltf.GltfSettings(skip_animations=True))))


def _moving_parts(group: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The joints and sliders under a bundle of parts, or their channels under one of animation."""
    for child in group.children:
        own = (*path, child.name)
        if isinstance(child, core.MovingPartBase | core.AnimChannelBase):
            yield own, child
        yield from _moving_parts(child, own)


def _take_over(part: Any) -> Callable[[list[float]], object]:
    """A function that sets a joint or a slider from its row."""
    if isinstance(part, core.CharacterSlider):
        return lambda row: part.apply_freeze_scalar(row[0])
    handle = core.NodePath(part.name)
    part.apply_control(handle.node())
    return lambda row: handle.set_pos_quat_scale(
        tuple(row[_POSITION]), core.Quat(*row[_ROTATION]), tuple(row[_SCALE])
    )


def _rest_of(part: Any) -> tuple[float, ...]:
    value = part.get_default_value()
    if isinstance(value, float):
        return (value, *_IDENTITY[1:])
    transform = core.TransformState.make_mat(value)
    return (*transform.get_pos(), *transform.get_norm_quat(), *transform.get_scale())


def _key(channel: Any, frame: int) -> tuple[float, ...]:
    if isinstance(channel, core.AnimChannelScalarTable):
        table = channel.get_table()
        return (table[frame % len(table)] if len(table) else 0.0, *_IDENTITY[1:])
    position, rotation, scale = core.Vec3(), core.Quat(), core.Vec3()
    channel.get_pos(frame, position)
    channel.get_quat(frame, rotation)
    channel.get_scale(frame, scale)
    return (*position, *rotation, *scale)


def _blend(parts: list[tuple[Joints, Any]]) -> Joints:
    """The weighted sum, with each rotation taken the short way round and then made a unit."""
    reference = parts[0][0][:, _ROTATION]
    total = np.zeros_like(parts[0][0])
    for joints, weight in parts:
        aligned = joints.copy()
        aligned[(joints[:, _ROTATION] * reference).sum(axis=1) < 0, _ROTATION] *= -1
        total += aligned * weight
    total[:, _ROTATION] /= np.linalg.norm(total[:, _ROTATION], axis=1, keepdims=True)
    return total


def _product(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Hamilton's product of two columns of quaternions."""
    real = a[:, :1] * b[:, :1] - (a[:, 1:] * b[:, 1:]).sum(axis=1, keepdims=True)
    vector = a[:, :1] * b[:, 1:] + b[:, :1] * a[:, 1:] + np.cross(a[:, 1:], b[:, 1:])
    return np.hstack([real, vector])
