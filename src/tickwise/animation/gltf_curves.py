"""Samples a glTF file's animation curves.

panda3d-gltf 1.3 snaps linear curves to their next key and cannot read cubic ones, so a skeleton
takes only its meshes and joints from there.
"""

import base64
import copy
import json
import math
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

from tickwise.animation import gltf
from tickwise.animation.protocol import AnimationError

Table: TypeAlias = NDArray[np.float64]

RATE = 60
# A clip is sampled whole, and a few bytes can claim any length or any number of keys.
MAX_CLIP_SECONDS = 600
MAX_KEYS = 10_000_000
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_PATH_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


class Curve(NamedTuple):
    """One property of a node, a row for each of evenly spaced times from the start to the end."""

    node: int
    path: str
    values: Table


class Curves:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._data = file.read_bytes()
        self.document = gltf.read_document(self._data, file)
        self.lengths = gltf.clip_lengths(self.document, file)
        self.is_binary = self._data.startswith(gltf.MAGIC)
        self._buffers: dict[int, bytes] = {}

    def of(self, clip: str) -> list[Curve]:
        animation = self.document["animations"][list(self.lengths).index(clip)]
        length = self.lengths[clip] or 0.0
        if length > MAX_CLIP_SECONDS:
            raise AnimationError(
                f'{self.file}: animation "{clip}" lasts over {MAX_CLIP_SECONDS} seconds: split it'
            )
        with self._taking_apart(f'animation "{clip}"'), np.errstate(all="ignore"):
            times = np.linspace(0.0, length, math.ceil(length * RATE) + 1)
            return list(self._curves(animation, times))

    def lineage(self, node: int) -> tuple[str, ...]:
        """The names from the top of the scene down to `node`, as Panda3D's loader gives them."""
        with self._taking_apart(f"node {node}"):
            nodes, line = self.document["nodes"], [node]
            while line[-1] in self._parents:
                line.append(self._parents[line[-1]])
                if len(line) > len(nodes):
                    raise ValueError("its parents form a cycle")
            return tuple(nodes[each].get("name", f"bone{each}") for each in reversed(line))

    def targets(self, node: int) -> tuple[str, list[str]]:
        """The name of the group of a node's morph targets, and the names that they were given."""
        with self._taking_apart(f"node {node}"):
            mesh = self.document["nodes"][node]["mesh"]
            extras = self.document["meshes"][mesh].get("extras")
            names = extras.get("targetNames", []) if isinstance(extras, dict) else []
            return f"mesh{mesh}", list(names)

    def portable_text(self) -> str:
        """A .gltf file in plain ASCII that loads from any folder."""
        with self._taking_apart("a buffer or an image"):
            document = copy.deepcopy(self.document)
            for index, buffer in enumerate(document.get("buffers", ())):
                encoded = base64.b64encode(self._read_buffer(index)).decode()
                buffer["uri"] = f"data:application/octet-stream;base64,{encoded}"
            for image in document.get("images", ()):
                if not image.get("uri", "data:").startswith("data:"):
                    image["uri"] = quote(str(self.file.parent / unquote(image["uri"])))
        return json.dumps(document)

    @contextmanager
    def _taking_apart(self, what: str) -> Iterator[None]:
        try:
            yield
        except (*gltf.DAMAGE, struct.error) as error:
            message = f"{self.file}: {what} is damaged ({error}): export it again"
            raise AnimationError(message) from None

    @cached_property
    def _parents(self) -> dict[int, int]:
        nodes = enumerate(self.document["nodes"])
        return {child: parent for parent, node in nodes for child in node.get("children", ())}

    def _curves(self, animation: Any, times: Table) -> Iterator[Curve]:
        for channel in animation["channels"]:
            target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
            if "node" in target:
                keys, values = self._accessor(sampler["input"]), self._accessor(sampler["output"])
                mode, is_rotation = sampler.get("interpolation"), target["path"] == "rotation"
                sampled = _sample(keys[:, 0], values, mode, times, is_rotation)
                if sampled.shape[1] != _PATH_WIDTHS.get(target["path"], sampled.shape[1]):
                    raise ValueError(f"a {target['path']} has {sampled.shape[1]} numbers")
                if not np.isfinite(sampled).all():
                    raise ValueError(f"a {target['path']} has no finite value")
                yield Curve(target["node"], target["path"], sampled)

    def _accessor(self, index: int) -> Table:
        accessor = self.document["accessors"][index]
        kind, width = np.dtype(_COMPONENTS[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        shape = _count(accessor), width
        values = self._view(accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._view(sparse["indices"], index_kind, (_count(sparse), 1))[:, 0].astype(int)
            values[rows] = self._view(sparse["values"], kind, (_count(sparse), width))
        if accessor.get("normalized"):
            values = np.maximum(values / np.iinfo(kind).max, -1.0)
        return values

    def _view(self, user: Any, kind: np.dtype[Any], shape: tuple[int, int]) -> Table:
        view = self.document["bufferViews"][user["bufferView"]]
        offset = view.get("byteOffset", 0) + user.get("byteOffset", 0)
        strides = view.get("byteStride", kind.itemsize * shape[1]), kind.itemsize
        if view["buffer"] not in self._buffers:
            self._buffers[view["buffer"]] = self._read_buffer(view["buffer"])
        return np.ndarray(shape, kind, self._buffers[view["buffer"]], offset, strides).astype(float)

    def _read_buffer(self, index: int) -> bytes:
        uri = self.document["buffers"][index].get("uri")
        if uri is None:
            # The binary chunk follows the file's header, the JSON chunk and its own header.
            return self._data[20 + struct.unpack_from("<I", self._data, 12)[0] + 8 :]
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        path = self.file.parent / unquote(uri)
        if not os.path.isfile(path):  # noqa: PTH113 (which raises for a name that is too long)
            raise ValueError(f"there is no file {path}")
        return path.read_bytes()


def _count(holder: Any) -> int:
    count: int = holder["count"]
    if not 0 <= count <= MAX_KEYS:
        raise ValueError(f"a curve has 0 to {MAX_KEYS:,} keys")
    return count


def _sample(keys: Table, values: Table, mode: str | None, times: Table, is_rotation: bool) -> Table:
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
    result: Table = np.sin(angle * (1 - u)) * start + np.sin(angle * u) * np.where(
        dot < 0, -end, end
    )
    return result
