"""Poses a Panda3D Actor's skeleton from an animator's samples.

Panda3D's own blending has no additive layers and no weighted masks, so the clips are blended
here and the joints are driven directly.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.animation.gltf.rig import GltfRig
from tickwise.animation.pose import LayerPose, Pose, Sample
from tickwise.animation.protocol import AnimationError
from tickwise.animation.rigs import IDENTITY, POSITION, ROTATION, SCALE, Frames, Joints, RigPart
from tickwise.data.errors import MissingExtraError, unknown_name

try:
    from direct.actor.Actor import Actor
    from panda3d import core
except ImportError as error:
    raise MissingExtraError.of("Posing a skeleton", "panda3d") from error

__all__ = ["Skeleton"]


class Skeleton:
    """Takes over the joints of `model`: an Actor, or the path of a glTF or other model file.

    Give `show` to an animator: `Animator(controller, show=skeleton.show)`.
    """

    def __init__(self, model: Any) -> None:
        self._rig = _rig_of(model)
        if not self._rig.parts:
            raise AnimationError(
                f"{model} has no skeleton: export it with animations, a skin or morph targets"
            )
        self.actor = self._rig.actor
        self._bundles = self.actor.getPartBundles()
        self._paths = [each.path for each in self._rig.parts]
        self._rest = np.array([each.rest for each in self._rig.parts])
        self._movers = [_take_over(each.part) for each in self._rig.parts]
        self._clips: dict[str, Frames] = {}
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
            first, now = self._frames(sample.clip).joints[0], self._sample(sample)
            change = np.tile(IDENTITY, (len(joints), 1))
            change[:, ROTATION] = _product(first[:, ROTATION] * (1, -1, -1, -1), now[:, ROTATION])
            turn = _blend([(np.tile(IDENTITY, (len(joints), 1)), 1.0 - share), (change, share)])
            rotation = _product(joints[:, ROTATION], turn[:, ROTATION])
            joints += (now - first) * share
            joints[:, ROTATION] = rotation
        return joints

    def _sample(self, sample: Sample) -> Joints:
        frames, phases = self._frames(sample.clip)
        count = len(frames)
        if phases is None:
            # A loop of Panda3D's own leaves out its last frame, which is the first again.
            index, share = divmod(sample.phase * (count if sample.loop else count - 1), 1.0)
        else:
            index = max(int(phases.searchsorted(sample.phase, "right")) - 1, 0)
            ends = phases[index : index + 2]
            share = float(np.interp(sample.phase, ends, range(len(ends))))
        before, after = frames[int(index) % count], frames[int(index + 1) % count]
        return _blend([(before, 1.0 - share), (after, share)])

    def _frames(self, clip: str) -> Frames:
        if clip not in self._clips:
            if clip not in self._rig.clips:
                where = f"model {self.actor.getName()}"
                raise unknown_name("animation", clip, where, self._rig.clips)
            self._clips[clip] = self._rig.frames(clip)
        return self._clips[clip]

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


class _ActorRig:
    """An Actor's joints and its own animations."""

    def __init__(self, actor: Any) -> None:
        self.actor = actor
        found = (each for bundle in actor.getPartBundles() for each in _moving_parts(bundle, ()))
        self.parts = [RigPart(part, path, _rest_of(part)) for path, part in found]

    @property
    def clips(self) -> Collection[str]:
        return list(self.actor.getAnimNames())

    def frames(self, clip: str) -> Frames:
        animations = [control.get_anim() for control in self.actor.getAnimControls(clip)]
        channels = dict(each for bundle in animations for each in _moving_parts(bundle, ()))
        count = max(each.get_num_frames() for each in animations)
        frames = np.tile([part.rest for part in self.parts], (count, 1, 1))
        for joint, part in enumerate(self.parts):
            if part.path in channels:
                frames[:, joint] = [_key(channels[part.path], n) for n in range(count)]
        return Frames(frames)


def _rig_of(model: Any) -> GltfRig | _ActorRig:
    if not isinstance(model, str | os.PathLike):
        return _ActorRig(model)
    path = Path(model).resolve(strict=True)
    if path.suffix.lower() in (".gltf", ".glb"):
        return GltfRig(path)
    return _ActorRig(Actor(core.Filename.from_os_specific(str(path))))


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
        tuple(row[POSITION]), core.Quat(*row[ROTATION]), tuple(row[SCALE])
    )


def _rest_of(part: Any) -> tuple[float, ...]:
    value = part.get_default_value()
    if isinstance(value, float):
        return (value, *IDENTITY[1:])
    transform = core.TransformState.make_mat(value)
    return (*transform.get_pos(), *transform.get_norm_quat(), *transform.get_scale())


def _key(channel: Any, frame: int) -> tuple[float, ...]:
    if isinstance(channel, core.AnimChannelScalarTable):
        table = channel.get_table()
        return (table[frame % len(table)] if len(table) else 0.0, *IDENTITY[1:])
    position, rotation, scale = core.Vec3(), core.Quat(), core.Vec3()
    channel.get_pos(frame, position)
    channel.get_quat(frame, rotation)
    channel.get_scale(frame, scale)
    return (*position, *rotation, *scale)


def _blend(parts: list[tuple[Joints, Any]]) -> Joints:
    """The weighted sum, with each rotation taken the short way round and then made a unit."""
    reference = parts[0][0][:, ROTATION]
    total = np.zeros_like(parts[0][0])
    for joints, weight in parts:
        aligned = joints.copy()
        aligned[(joints[:, ROTATION] * reference).sum(axis=1) < 0, ROTATION] *= -1
        total += aligned * weight
    total[:, ROTATION] /= np.linalg.norm(total[:, ROTATION], axis=1, keepdims=True)
    return total


def _product(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Hamilton's product of two columns of quaternions."""
    real = a[:, :1] * b[:, :1] - (a[:, 1:] * b[:, 1:]).sum(axis=1, keepdims=True)
    vector = a[:, :1] * b[:, 1:] + b[:, :1] * a[:, 1:] + np.cross(a[:, 1:], b[:, 1:])
    return np.hstack([real, vector])
