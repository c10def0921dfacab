"""The names and lengths of a glTF file's animations."""

import math
import struct
from pathlib import Path
from typing import Any

from tickwise.animation.json_files import read_json
from tickwise.animation.names import unused_name
from tickwise.animation.protocol import AnimationError

MAGIC = b"glTF"
# What taking a document apart raises when it is not of the shape that glTF gives it.
DAMAGE = (AttributeError, LookupError, OverflowError, TypeError, ValueError)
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


def clip_lengths(document: Any, file: Path) -> dict[str, float | None]:
    """Each animation's length in seconds, which is the time of its last key, if that is given."""
    lengths: dict[str, float | None] = {}
    try:
        for number, animation in enumerate(document.get("animations") or ()):
            inputs = [document["accessors"][each["input"]] for each in animation["samplers"]]
            end = max((float(each["max"][0]) for each in inputs if "max" in each), default=0.0)
            # An animation with no name gets the one that Panda3D's loader gives it.
            name = unused_name(str(animation.get("name") or f"anim{number}"), lengths)
            lengths[name] = end if 0 < end < math.inf else None
    except DAMAGE:
        raise AnimationError(f"{file} has damaged animations: export it again") from None
    return lengths
