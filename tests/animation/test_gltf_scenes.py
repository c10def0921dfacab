"""Where a skeleton puts each vertex, against the formulas of the glTF 2.0 specification."""

import json

import numpy as np
import pytest
from panda3d import core

from tickwise.animation import LayerPose, Sample
from tickwise.animation.panda import Skeleton

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"u1": 5121, "<i2": 5122, "<u2": 5123, "<f4": 5126}


class Scene(dict):
    """A document, which keeps the numbers of its accessors in `tables`."""

    def __init__(self):
        super().__init__(asset={"version": "2.0"}, accessors=[], bufferViews=[], materials=[{}])
        self.tables, self.data = [], b""

    def view(self, array, **more):
        self["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes, **more}
        )
        self.data += array.tobytes()
        return len(self["bufferViews"]) - 1

    def add(self, rows, form="plain", dtype="<f4"):
        array = np.array(rows, dtype).reshape(len(rows), -1)
        table, more = array.astype(float), {}
        if form == "quantised":
            array, dtype = np.round(table * 32767).astype("<i2"), "<i2"
            table, more = array / 32767, {"normalized": True}
        if form == "sparse":
            indices = {"bufferView": self.view(np.arange(len(rows), dtype="u1")[1:])}
            values = {"bufferView": self.view(array[1:])}
            parts = {"indices": indices | {"componentType": 5121}, "values": values}
            table[0], more = 0, {"sparse": {"count": len(rows) - 1, **parts}}
        elif form == "interleaved":
            wide = np.hstack([array * 0 + 7, array])
            view = self.view(wide, byteStride=wide[0].nbytes)
            more = {"bufferView": view, "byteOffset": array[0].nbytes}
        else:
            more["bufferView"] = self.view(array)
        shape = {"count": len(rows), "type": TYPES[array.shape[1]], "max": table.max(0).tolist()}
        self["accessors"].append({"componentType": COMPONENTS[dtype], **shape, **more})
        self.tables.append(table)
        return len(self.tables) - 1

    def mesh(self, corners=TRIANGLE, **more):
        primitive = {"attributes": {"POSITION": self.add(corners)}, "material": 0, **more}
        self["meshes"] = [{"primitives": [primitive]}]

    def animate(self, curves, times=(0, 1), mode="LINEAR"):
        samplers = [
            {"input": self.add(times), "output": self.add(values), "interpolation": mode}
            for values in curves.values()
        ]
        targets = [{"node": node, "path": path} for node, path in curves]
        channels = [{"sampler": n, "target": target} for n, target in enumerate(targets)]
        self["animations"] = [{"name": "go", "samplers": samplers, "channels": channels}]

    def load(self, folder):
        (folder / "scene data.glbuf").write_bytes(self.data)
        self["buffers"] = [{"uri": "scene%20data.glbuf", "byteLength": len(self.data)}]
        (folder / "scene.gltf").write_text(json.dumps(self))
        return Skeleton(folder / "scene.gltf")


def drawn(skeleton, phase, clip="go", mask=None):
    """The corners of all that is drawn, in glTF's axes."""
    skeleton.show((LayerPose("", 1, False, mask, (Sample(clip, 0, phase, 1),)),))
    corners = []
    for mesh in skeleton.actor.find_all_matches("**/+GeomNode"):
        for geom in mesh.node().get_geoms():
            vertices = geom.get_vertex_data().animate_vertices(
                True, core.Thread.get_current_thread()
            )
            reader = core.GeomVertexReader(vertices, "vertex")
            for row in geom.get_primitive(0).get_vertex_list():
                reader.set_row(row)
                x, y, z = skeleton.actor.get_relative_point(mesh, core.Point3(reader.get_data3()))
                corners.append([x, z, -y])
    return np.array(corners)


def matrix_of(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    *axis, w = node.get("rotation", [0, 0, 0, 1])
    cross, matrix = np.cross(np.eye(3), axis), np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", [1, 1, 1])
    matrix[:3, 3] = node.get("translation", [0, 0, 0])
    return matrix


def specified(document, tables, key, animation=0):
    """The corners at the first key (0) or the last (-1) of an animation."""
    nodes = [dict(node) for node in document["nodes"]]
    animation = document["animations"][animation]
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        values = tables[sampler["output"]].reshape(len(tables[sampler["input"]]), -1)
        nodes[target["node"]][target["path"]] = values[key]
    parents = {child: n for n, node in enumerate(nodes) for child in node.get("children", ())}

    def world(n):
        return (world(parents[n]) if n in parents else np.eye(4)) @ matrix_of(nodes[n])

    corners = []
    for n, node in enumerate(nodes):
        mesh = document["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
        for primitive in mesh["primitives"]:
            own = {name: tables[index] for name, index in primitive["attributes"].items()}
            points, weights = own["POSITION"], node.get("weights", mesh.get("weights", []))
            for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
                points = points + weight * tables[target["POSITION"]]
            matrices = world(n)
            if "skin" in node:
                skin = document["skins"][node["skin"]]
                inverses = tables[skin["inverseBindMatrices"]].reshape(-1, 4, 4).transpose(0, 2, 1)
                joints = np.array([world(joint) for joint in skin["joints"]]) @ inverses
                matrices = sum(
                    (joints[own[f"JOINTS_{s}"].astype(int)] * own[f"WEIGHTS_{s}"][..., None, None])
                    for s in "01"
                    if f"JOINTS_{s}" in own
                ).sum(axis=1)
            points = (matrices @ np.c_[points, np.ones(len(points))][..., None])[:, :3, 0]
            order = tables[primitive["indices"]][:, 0] if "indices" in primitive else None
            corners += list(points if order is None else points[order.astype(int)])
    return np.array(corners)


def random_scene(rng):
    """Any forest, with skins that share joints, shared meshes, and names that repeat."""
    scene = Scene()

    def transform():
        turn = rng.normal(size=4)
        scale = rng.uniform(0.7, 1.3, 3) * rng.choice([1, 1, 1, -1], 3)
        parts = rng.normal(size=3), turn / np.linalg.norm(turn), scale
        return dict(zip(("translation", "rotation", "scale"), map(list, parts), strict=True))

    def points():
        form = rng.choice(["plain", "sparse", "interleaved", "quantised"])
        return scene.add(rng.uniform(-1, 1, (3, 3)), form)

    def mesh():
        weights = rng.dirichlet(np.ones(8), 3)
        attributes = {"POSITION": points()}
        for n in range(2):
            attributes[f"JOINTS_{n}"] = scene.add(rng.integers(3, size=(3, 4)), dtype="u1")
            attributes[f"WEIGHTS_{n}"] = scene.add(weights[:, 4 * n : 4 * n + 4])
        targets = [{"POSITION": points()} for _ in range(2)]
        made = {"primitives": [{"attributes": attributes, "targets": targets, "material": 0}]}
        return made | {"extras": {"targetNames": ["Key.1"] * 2}, "weights": [0.5, 0]}

    nodes = scene["nodes"] = [{"name": "part"} for _ in range(8)]
    scene["meshes"], curves = [mesh(), mesh()], {}
    scene["skins"] = [
        {
            "joints": rng.choice(8, 3, replace=False).tolist(),
            "inverseBindMatrices": scene.add([matrix_of(transform()).T for _ in range(3)]),
        }
        for _ in range(rng.integers(3))
    ]
    for n, node in enumerate(nodes):
        if n and rng.random() < 0.8:
            nodes[rng.integers(n)].setdefault("children", []).append(n)
        if rng.random() < 0.3:
            node["matrix"] = matrix_of(transform()).T.ravel().tolist()
        elif rng.random() < 0.8:
            node |= transform()
        if n == 7 or rng.random() < 0.5:
            node["mesh"] = int(rng.integers(2))
            node |= {"weights": [0.25, 1]} if rng.random() < 0.5 else {}
            curves |= {(n, "weights"): rng.random(4)} if rng.random() < 0.3 else {}
            node |= {"skin": n % len(scene["skins"])} if scene["skins"] and n % 3 else {}
        if "matrix" not in node and rng.random() < 0.3:
            path = str(rng.choice(["translation", "rotation", "scale"]))
            curves[n, path] = [transform()[path] for _ in range(2)]
    scene.animate(curves | {(7, "weights"): rng.random(4)})
    return scene


def distance(found, wanted):
    """Between two sets of corners, whose order is not specified."""
    assert found.shape == wanted.shape
    return abs(np.sort(found, axis=0) - np.sort(wanted, axis=0)).max()


@pytest.mark.parametrize("seed", range(40))
def test_every_vertex_is_where_the_specification_puts_it(tmp_path, seed):
    scene = random_scene(np.random.default_rng(seed))
    skeleton = scene.load(tmp_path)
    for phase, key in (0, 0), (1, -1):
        assert distance(drawn(skeleton, phase), specified(scene, scene.tables, key)) < 2e-3


@pytest.fixture
def door():
    scene = Scene()
    scene.mesh()
    scene["nodes"] = [
        {"name": "hinge", "children": [1]},
        {"name": "leaf", "mesh": 0, "translation": [0, 0, 3], "extras": {"kind": "oak"}},
    ]
    scene.animate({(0, "translation"): [[0, 0, 0], [4, 0, 0]]})
    return scene


def test_a_model_with_no_skin_plays_and_its_nodes_can_be_masked_and_found(tmp_path, door):
    skeleton = door.load(tmp_path)
    assert skeleton.joints == ("hinge", "leaf")
    assert drawn(skeleton, 0.5)[0] == pytest.approx([2, 0, 3])
    assert drawn(skeleton, 0.5, mask={"hinge": 0.5})[0] == pytest.approx([1, 0, 3])
    assert skeleton.actor.find("**/leaf").get_tag("kind") == "oak"


def test_a_skin_needs_no_mesh(tmp_path, door):
    del door["meshes"], door["nodes"][1]["mesh"]
    door["skins"] = [{"joints": [0, 1]}]
    skeleton = door.load(tmp_path)
    assert len(drawn(skeleton, 1)) == 0
    assert skeleton.actor.getJoints(jointName="hinge")[0].get_value().get_row3(3) == (4, 0, 0)


def test_only_the_default_scene_is_drawn(tmp_path, door):
    door["nodes"].append({"mesh": 0})
    door.update(scene=1, scenes=[{"nodes": [0, 2]}, {"nodes": [2]}, {}])
    assert drawn(door.load(tmp_path), 1).tolist() == TRIANGLE


@pytest.mark.parametrize(("mode", "before", "at"), [("STEP", 0, 4), ("LINEAR", 4 / 1.01, 4)])
def test_a_key_between_two_samples_is_met_exactly(tmp_path, door, mode, before, at):
    places = [[0, 0, 0], [4, 0, 0], [0, 0, 0]]
    door.animate({(0, "translation"): places}, times=(0, 0.101, 1), mode=mode)
    skeleton = door.load(tmp_path)
    assert [drawn(skeleton, t)[0, 0] for t in (0.1, 0.101)] == pytest.approx([before, at], abs=1e-4)


@pytest.mark.parametrize(
    ("mode", "order"),
    [(0, "0123"), (1, "0123"), (2, "01122330"), (3, "011223"), (5, "012132"), (6, "120230")],
)
def test_strips_loops_and_fans_are_drawn(tmp_path, door, mode, order):
    door.mesh([[n, n % 2, 0] for n in range(4)], mode=mode)
    assert drawn(door.load(tmp_path), 0)[:, 0].tolist() == [*map(int, order)]


def test_a_mirrored_mesh_is_culled_from_the_other_side(tmp_path, door):
    door["nodes"][0]["scale"] = [-1, 1, 1]
    state = door.load(tmp_path).actor.find("**/+GeomNode").get_net_state()
    assert state.get_attrib(core.CullFaceAttrib).reverse
