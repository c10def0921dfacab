"""Imports: Unity projects, Aseprite sheets and glTF models.

A Unity input is a controller and the files beside it, with a form feed between them.
"""

import json
import struct
from pathlib import Path

from fuzz import controller, mutations
from tests.animation.test_import_unity import CONTROLLER, FILES
from tickwise.animation import AnimationError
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
_MODEL = {
    "asset": {"version": "2.0"},
    "accessors": [{"max": [1.5]}, {}],
    "animations": [{"name": "Run", "samplers": [{"input": 0}]}, {"samplers": [{"input": 1}]}],
}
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
_of_json, _of_text = mutations.of_json(), mutations.of_text()


def mutate(data: bytes, most: int, seed: int) -> bytes:
    return (_of_json if data.startswith(b"{") else _of_text)(data, most, seed)


def seeds() -> list[bytes]:
    blended = CONTROLLER.replace("m_Mirror: 1\n  m_Motion:", "m_Motion: {fileID: 6}\n  m_Was:")
    projects = ["\f".join([text, *FILES.values()]) for text in (CONTROLLER, blended + _TREE)]
    model = json.dumps(_MODEL).encode()
    binary = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(model), len(model), b"JSON") + model
    return [*map(str.encode, projects), json.dumps(_SHEET).encode(), model, binary]


def read(data: bytes) -> None:
    own, *others = data.split(b"\f", len(FILES)) if data.startswith(b"%") else [data]
    for name, content in zip(FILES, others + [b""] * len(FILES), strict=False):
        Path(Path(name).name).write_bytes(content)
    Path("input").write_bytes(own)
    try:
        imported = import_controller("input", fps=30)
    except AnimationError as error:
        str(error).encode()
    else:
        imported.text.encode(), [str(each).encode() for each in imported.diagnostics]
        controller.play(imported.controller)
