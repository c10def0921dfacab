"""Writes a model again with only what panda3d-gltf reads rightly.

That is tightly packed meshes, materials, cameras and lights, on nodes with no hierarchy. Sparse
and quantised accessors, skins and transforms are beyond it, and `rig` builds those.
"""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from tickwise.animation.gltf.document import COMPONENTS, WIDTHS, Model, Table
from tickwise.animation.names import unused_name

_KEPT = ("asset", "cameras", "extensions", "materials", "samplers", "textures")
_KEPT_IN_NODES = ("camera", "extensions", "extras", "mesh")
_MORPHED = ("POSITION", "NORMAL", "TANGENT")
_TYPES = {width: name for name, width in WIDTHS.items()}
_UINT, _FLOAT = 5125, 5126
_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)


class FlatModel:
    """In place of its joints and weights, a vertex has the number of a row of `influences`.

    Those are kept by mesh and primitive, and each has some joints and then their weights.
    `targets` has each mesh's morph targets, from the name in Panda3D to the one in the file.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._data = bytearray()
        self._views: list[Any] = []
        self._accessors: list[Any] = []
        self.influences: list[list[Table]] = []
        self.targets: list[dict[str, str]] = []
        source = model.document
        with model.reading("a mesh or an image"):
            nodes = [
                {key: node[key] for key in _KEPT_IN_NODES if key in node}
                for node in source.get("nodes", ())
            ]
            self._document = {key: source[key] for key in _KEPT if key in source} | {
                "scenes": [{"nodes": list(range(len(nodes)))}],
                "nodes": nodes,
                "meshes": [self._mesh(mesh) for mesh in source.get("meshes", ())],
                "images": [self._image(image) for image in source.get("images", ())],
                "accessors": self._accessors,
                "bufferViews": self._views,
                "buffers": [{"uri": "flat.bin", "byteLength": len(self._data)}],
            }

    def write(self, folder: Path) -> Path:
        (folder / "flat.bin").write_bytes(self._data)
        (folder / "flat.gltf").write_text(json.dumps(self._document), "ascii")
        return folder / "flat.gltf"

    def _image(self, image: Any) -> Any:
        if "uri" not in image:
            return image | {"bufferView": self._add_view(self._model.view(image["bufferView"]))}
        if image["uri"].startswith("data:"):
            return image
        return image | {"uri": quote(str(self._model.file.parent / unquote(image["uri"])))}

    def _mesh(self, mesh: Any) -> Any:
        self.influences.append([])
        extras = mesh.get("extras")
        given = dict(enumerate(extras.get("targetNames", ()) if isinstance(extras, dict) else ()))
        names: dict[str, str] = {}
        count = max((len(each.get("targets", ())) for each in mesh["primitives"]), default=0)
        for number in range(count):
            name = str(given.get(number) or number)
            # A dot would split the name of a column of vertices.
            names[unused_name(name.replace(".", "_"), names)] = name
        self.targets.append(names)
        drawn = (each for each in mesh["primitives"] if "POSITION" in each["attributes"])
        return {
            "name": str(mesh.get("name", f"mesh{len(self.targets) - 1}")),
            "primitives": list(map(self._primitive, drawn)),
            "extras": {"targetNames": list(names)},
        }

    def _primitive(self, primitive: Any) -> Any:
        own, read = primitive["attributes"], self._model.accessor
        count = len(read(own["POSITION"]))

        def vertices(index: int) -> Table:
            if len(values := read(index)) != count or not np.isfinite(values).all():
                raise ValueError(f"accessor {index} does not have {count} finite vertices")
            return values

        names = [n for n in own if n in (*_MORPHED, "COLOR_0") or n.startswith("TEXCOORD_")]
        attributes = {name: self._add(vertices(own[name])) for name in names}
        rows = np.zeros((0, 0))
        if sets := [name.removeprefix("JOINTS_") for name in own if name.startswith("JOINTS_")]:
            columns = [vertices(own[f"{kind}_{n}"]) for kind in ("JOINTS", "WEIGHTS") for n in sets]
            rows, numbers = np.unique(np.hstack(columns), axis=0, return_inverse=True)
            attributes["JOINTS_0"] = self._add(numbers.reshape(-1, 1), _UINT)
        self.influences[-1].append(rows)
        indices = read(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(count)
        if not 0 <= indices.min() <= indices.max() < count:
            raise ValueError(f"an index is past the {count} vertices")
        mode, corners = _listed(primitive.get("mode", _TRIANGLES), indices)
        flat: dict[str, Any] = {"mode": mode, "indices": self._add(corners.reshape(-1, 1), _UINT)}
        flat |= {"material": primitive["material"]} if "material" in primitive else {}
        flat["targets"] = [
            {n: self._add(vertices(target[n])) for n in _MORPHED if n in target and n in own}
            for target in primitive.get("targets", ())
        ]
        return flat | {"attributes": attributes}

    def _add(self, values: Any, component: int = _FLOAT) -> int:
        view = self._add_view(values.astype(COMPONENTS[component]).tobytes())
        shape = {"count": len(values), "type": _TYPES[values.shape[1]]}
        self._accessors.append({"bufferView": view, "componentType": component, **shape})
        return len(self._accessors) - 1

    def _add_view(self, data: bytes | memoryview) -> int:
        self._views.append({"buffer": 0, "byteOffset": len(self._data), "byteLength": len(data)})
        self._data += data
        return len(self._views) - 1


def _listed(mode: int, indices: Any) -> tuple[int, Any]:
    """A strip, a loop or a fan as separate lines or triangles."""
    if mode in (_LINE_LOOP, _LINE_STRIP):
        lines = np.column_stack([indices, np.roll(indices, -1)])
        return _LINES, lines if mode == _LINE_LOOP else lines[:-1]
    if mode in (_TRIANGLE_STRIP, _TRIANGLE_FAN):
        n = np.arange(len(indices) - 2)
        corners = (
            (n, n + 1 + n % 2, n + 2 - n % 2) if mode == _TRIANGLE_STRIP else (n + 1, n + 2, 0 * n)
        )
        return _TRIANGLES, indices[np.column_stack(corners)]
    return mode, indices.reshape(-1, {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode])
