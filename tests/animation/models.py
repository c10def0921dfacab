"""A glTF model small enough to reason about: two bones in a line, and a triangle."""

import base64
import json
import math

import numpy as np


def about_y(degrees):
    return [0, math.sin(math.radians(degrees) / 2), 0, math.cos(math.radians(degrees) / 2)]


def write_arm(path):
    """`rest` holds still; `bend` holds both bones at 40 degrees; `sway` turns both from 0 to 30."""
    data, views, accessors = bytearray(), [], []

    def add(values, kind, dtype="<f4"):
        array = np.array(values, dtype)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        accessors.append(
            {
                "bufferView": len(views) - 1,
                "componentType": 5126 if dtype == "<f4" else 5123,
                "type": kind,
                "count": len(array),
                "min": np.atleast_1d(array.min(0)).tolist(),
                "max": np.atleast_1d(array.max(0)).tolist(),
            }
        )
        data.extend(array.tobytes())
        return len(accessors) - 1

    def animation(name, *angles, mode="LINEAR"):
        turns = [about_y(angle) for angle in angles]
        if mode == "CUBICSPLINE":
            turns = [row for turn in turns for row in ([0] * 4, turn, [0] * 4)]
        keys = {"input": add([0, 1], "SCALAR"), "output": add(turns, "VEC4"), "interpolation": mode}
        targets = [{"sampler": 0, "target": {"node": n, "path": "rotation"}} for n in (2, 3)]
        return {"name": name, "samplers": [keys], "channels": targets}

    attributes = {
        "POSITION": add([[0, 0, 0], [1, 0, 0], [0, 1, 0]], "VEC3"),
        "JOINTS_0": add([[0, 0, 0, 0]] * 2 + [[1, 0, 0, 0]], "VEC4", "<u2"),
        "WEIGHTS_0": add([[1, 0, 0, 0]] * 3, "VEC4"),
    }
    moves = [("rest", 0, 0), ("bend", 40, 40), ("sway", 0, 30)]
    animations = [animation(*move) for move in moves]
    animations += [animation(mode, 0, 32, mode=mode) for mode in ("STEP", "CUBICSPLINE")]
    smile = {"input": add([0, 1], "SCALAR"), "output": add([0, 1], "SCALAR")}
    channel = {"sampler": 0, "target": {"node": 1, "path": "weights"}}
    animations.append({"name": "smile", "samplers": [smile], "channels": [channel]})
    primitive = {"attributes": attributes, "targets": [{"POSITION": add([[0, 0, 1]] * 3, "VEC3")}]}
    encoded = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "arm", "children": [1, 2]},
            {"name": "skin", "mesh": 0, "skin": 0},
            {"name": "upper", "children": [3]},
            {"name": "lower", "translation": [0, 1, 0]},
        ],
        "meshes": [
            {"primitives": [primitive], "weights": [0], "extras": {"targetNames": ["grin"]}}
        ],
        "skins": [{"joints": [2, 3], "skeleton": 2}],
        "animations": animations,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": encoded}],
    }
    path.write_text(json.dumps(document))
    return path
