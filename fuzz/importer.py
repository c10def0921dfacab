"""Imports: Unity projects, Aseprite sheets and glTF models.

A Unity input is a controller and the files beside it, with a form feed between them.
"""

import json
import struct
from pathlib import Path

from fuzz import controller, mutations
from tests.animation.models import write_arm
from tests.animation.test_import_unity import CONTROLLER, FILES
from tickwise.animation import AnimationError
from tickwise.animation.gltf.curves import sample_clip
from tickwise.animation.gltf.document import Model, read_document
from tickwise.animation.gltf.meshes import FlatModel
from tickwise.animation.importing import import_controller

_FRAME = {
    "frame": {"x": 0, "y": 0, "w": 8, "h": 8},
    "rotated": False,
    "spriteSourceSize": {"x": 0, "y": 0},
    "sourceSize": {"w": 8, "h": 8},
    "duration": 100,
}
_TAGS = [
    {"name": "walk", "from": 0, "to": 2, "direction": "pingpong", "repeat": "3"},
    {"name": "idle", "from": 1, "to": 1, "direction": "reverse"},
]
_SHEET = {"frames": [_FRAME] * 3, "meta": {"image": "art/sheet.png", "frameTags": _TAGS}}
_TREE = """\
--- !u!206 &6
BlendTree:
  m_Name: Tree
  m_BlendType: 1
  m_BlendParameter: Move Speed
  m_Childs:
  - {m_Motion: {fileID: 77, guid: 22222222222222222222222222222222}, m_TimeScale: 2}
  - {m_Motion: {fileID: 6}, m_Threshold: 1, m_Position: {x: 1, y: 0}, m_CycleOffset: 0.5}
"""
_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_of_json, _of_text = mutations.of_json(), mutations.of_text()


def mutate(data: bytes, most: int, seed: int) -> bytes:
    return (_of_json if data.startswith(b"{") else _of_text)(data, most, seed)


def seeds() -> list[bytes]:
    blended = CONTROLLER.replace("m_Mirror: 1\n  m_Motion:", "m_Motion: {fileID: 6}\n  m_Was:")
    projects = ["\f".join([text, *FILES.values()]) for text in (CONTROLLER, blended + _TREE)]
    write_arm(Path("arm.gltf"))
    model = Path("arm.gltf").read_bytes()
    binary = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(model), len(model), b"JSON") + model
    return [*map(str.encode, projects), json.dumps(_SHEET).encode(), model, binary]


def _sample_curves() -> None:
    """All that a skeleton asks of a model, apart from what Panda3D reads."""
    file = Path("input")
    model = Model(read_document(file.read_bytes(), file), file.read_bytes(), file)
    FlatModel(model)
    for clip in model.lengths:
        for _, path, values in sample_clip(model, clip)[1]:
            assert values.shape[1] == _WIDTHS.get(path, values.shape[1])


def read(data: bytes) -> None:
    own, *others = data.split(b"\f", len(FILES)) if data.startswith(b"%") else [data]
    for name, content in zip(FILES, others + [b""] * len(FILES), strict=False):
        Path(Path(name).name).write_bytes(content)
    Path("input").write_bytes(own)
    try:
        imported = import_controller("input", fps=30)
        if b'"accessors"' in own:
            _sample_curves()
    except AnimationError as error:
        str(error).encode()
    else:
        imported.text.encode(), [str(each).encode() for each in imported.diagnostics]
        controller.play(imported.controller)
