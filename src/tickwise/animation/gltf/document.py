"""A glTF file: its JSON, the lengths of its animations, and the numbers in its buffers."""

import base64
import math
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from tickwise.animation.json_files import read_json
from tickwise.animation.names import unused_name
from tickwise.animation.protocol import AnimationError

Table: TypeAlias = NDArray[np.float64]

MAGIC = b"glTF"
# A few bytes can claim any number of keys or vertices.
MAX_KEYS = 10_000_000
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_EXTENSIONS = ("KHR_lights_punctual", "KHR_mesh_quantization", "KHR_texture_transform")
# Panda3D refuses what it cannot use with an AssertionError or a RuntimeError.
_DAMAGE = (
    ArithmeticError, AssertionError, AttributeError, LookupError, RuntimeError, TypeError,
    ValueError,
)  # fmt: skip
_HEADER = struct.Struct("<4sIII4s")


def read_document(data: bytes, file: Path) -> Any:
    """The JSON of a .gltf file, or the JSON chunk of a .glb file."""
    if not data.startswith(MAGIC):
        return read_json(data, file)
    if len(data) >= _HEADER.size:
        _, version, size, length, kind = _HEADER.unpack_from(data)
        if version != 2:
            raise AnimationError(f"{file} is glTF version {version}: export it as glTF 2.0")
        if kind == b"JSON" and _HEADER.size + length <= size <= len(data):
            return read_json(data[_HEADER.size : _HEADER.size + length], file)
    raise AnimationError(f"{file} is cut short or damaged: export it again")


class Model:
    """`lengths` has each animation's last key time, or None if that is 0 or is not given."""

    def __init__(self, document: Any, data: bytes, file: Path) -> None:
        self.document = document
        self.file = file
        self._data = data
        self._buffers: dict[int, bytes] = {}
        self.lengths: dict[str, float | None] = {}
        with self.reading("its header"):
            version = str(document["asset"].get("version", "2.0"))
            needed = str(document["asset"].get("minVersion", f"{version.partition('.')[0]}.0"))
            self._required = [str(name) for name in document.get("extensionsRequired", ())]
            self._uses_pointers = "KHR_animation_pointer" in document.get("extensionsUsed", ())
        if needed != "2.0":
            raise AnimationError(f"{file} is glTF version {needed}: export it as glTF 2.0")
        with self.reading("an animation"):
            for number, animation in enumerate(document.get("animations") or ()):
                inputs = [self.item("accessors", each["input"]) for each in animation["samplers"]]
                end = max((float(each["max"][0]) for each in inputs if "max" in each), default=0.0)
                # An animation with no name gets the one that Panda3D's loader gives it.
                name = unused_name(str(animation.get("name") or f"anim{number}"), self.lengths)
                self.lengths[name] = end if 0 < end < math.inf else None

    def unsupported(self) -> Iterator[tuple[str, bool]]:
        """A message for each extension that a skeleton lacks, and whether it can do without."""
        for name in self._required:
            if name.startswith("KHR_materials_"):
                yield f"a Skeleton shades its materials without {name}", True
            elif name not in _EXTENSIONS:
                yield f"it requires {name}, which a Skeleton cannot read: export it without", False
        if self._uses_pointers:
            yield "a Skeleton does not play the curves of KHR_animation_pointer", True

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Names the file and `what` in the errors of a document that lacks glTF's shape."""
        try:
            with np.errstate(all="ignore"):
                yield
        except AnimationError:
            raise
        except _DAMAGE as error:
            reason = f"it has no {error}" if isinstance(error, KeyError) else error
            message = f"{self.file}: {what} is damaged ({reason}): export it again"
            raise AnimationError(message) from None

    def item(self, kind: str, index: int) -> Any:
        if not 0 <= index < len(self.document.get(kind, ())):
            raise ValueError(f"{kind} has no item {index}")
        return self.document[kind][index]

    def accessor(self, index: int) -> Table:
        """A row for each element, whether it is sparse, interleaved or normalised."""
        accessor = self.item("accessors", index)
        kind, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        shape = _count(accessor), width
        values = self._rows(accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._rows(sparse["indices"], index_kind, (_count(sparse), 1))[:, 0].astype(int)
            values[rows] = self._rows(sparse["values"], kind, (_count(sparse), width))
        if accessor.get("normalized"):
            values = np.maximum(values / np.iinfo(kind).max, -1.0)
        return values

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        if view["buffer"] not in self._buffers:
            self._buffers[view["buffer"]] = self._read_buffer(view["buffer"])
        start, buffer = view.get("byteOffset", 0), self._buffers[view["buffer"]]
        if not 0 <= start <= len(buffer) - view["byteLength"]:
            raise ValueError(f"buffer {view['buffer']} is cut short")
        return memoryview(buffer)[start : start + view["byteLength"]]

    def _rows(self, user: Any, kind: np.dtype[Any], shape: tuple[int, int]) -> Table:
        view = self.item("bufferViews", user["bufferView"])
        strides = view.get("byteStride", kind.itemsize * shape[1]), kind.itemsize
        data = self.view(user["bufferView"])
        return np.ndarray(shape, kind, data, user.get("byteOffset", 0), strides).astype(float)

    def _read_buffer(self, index: int) -> bytes:
        uri = self.item("buffers", index).get("uri")
        if uri is None:
            if index or not self._data.startswith(MAGIC):
                raise KeyError("uri")
            # The binary chunk follows the file's header, the JSON chunk and its own header.
            return self._data[_HEADER.size + _HEADER.unpack_from(self._data)[3] + 8 :]
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        path = self.file.parent / unquote(uri)
        if not os.path.isfile(path):  # noqa: PTH113 (which raises for a name that is too long)
            raise AnimationError(f"{self.file}: there is no file {path}: copy it with the model")
        return path.read_bytes()


def _count(holder: Any) -> int:
    count: int = holder["count"]
    if not 0 <= count <= MAX_KEYS:
        raise ValueError(f"an accessor has 0 to {MAX_KEYS:,} keys or vertices")
    return count
