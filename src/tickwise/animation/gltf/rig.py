"""Builds one Panda3D character from all the nodes, skins and morph targets of a glTF model."""

import warnings
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tickwise.animation.gltf.curves import node_channels, sample_clip
from tickwise.animation.gltf.document import Model, Table, read_document
from tickwise.animation.gltf.meshes import FlatModel
from tickwise.animation.protocol import AnimationError
from tickwise.animation.rigs import IDENTITY, POSITION, ROTATION, SCALE, Frames, RigPart
from tickwise.data.diagnostics import printable
from tickwise.data.errors import MissingExtraError

try:
    import gltf
    from direct.actor.Actor import Actor
    from panda3d import core
except ImportError as error:
    raise MissingExtraError.of("Posing a skeleton", "panda3d") from error

# Where a property goes in a row, and how its axes turn from Y-up to Panda3D's Z-up.
_PROPERTIES = {
    "translation": (POSITION, [0, 2, 1], (1, -1, 1)),
    "rotation": (ROTATION, [3, 0, 2, 1], (1, 1, -1, 1)),
    "scale": (SCALE, [0, 2, 1], (1, 1, 1)),
}
_Z_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_MAX_DEPTH = 500


class GltfRig:
    """A node is a joint if a skin or an animation moves it, or if it carries or follows one."""

    def __init__(self, file: Path) -> None:
        data = file.read_bytes()
        model = self._model = Model(read_document(data, file), data, file)
        for message, is_playable in model.unsupported():
            if not is_playable:
                raise AnimationError(f"{file}: {message}")
            warnings.warn(printable(f"{file}: {message}"), stacklevel=3)
        self.clips: Collection[str] = model.lengths
        self.parts: list[RigPart] = []
        # By node, the number in `parts` of its joint and of its sliders.
        self._joints: dict[int, int] = {}
        self._sliders: dict[int, list[int]] = {}
        self._bind_poses: dict[int, Table] = {}
        self._character = core.NodePath(core.Character(file.stem))
        self._bundle = self._character.node().get_bundle(0)
        self._skeleton = core.PartGroup(self._bundle, "<skeleton>")
        self._morphs = core.PartGroup(self._bundle, "morph")
        with model.reading("a node or a skin"):
            self._build(_lineages(model), FlatModel(model))
        self.actor = Actor(self._character, copy=False)

    def frames(self, clip: str) -> Frames:
        times, curves = sample_clip(self._model, clip)
        joints = np.tile([part.rest for part in self.parts], (len(times), 1, 1))
        with self._model.reading(f'animation "{clip}"'):
            for node, path, values in curves:
                if path != "weights":
                    columns, order, signs = _PROPERTIES[path]
                    joints[:, self._joints[node], columns] = values[:, order] * signs
                elif values.shape[1] != len(self._sliders.get(node, ())):
                    raise ValueError(f"node {node} does not have {values.shape[1]} morph targets")
                else:
                    joints[:, self._sliders[node], 0] = values
        return Frames(joints, times / (times[-1] or 1))

    def _build(self, lineages: dict[int, tuple[int, ...]], flat: FlatModel) -> None:
        model, document = self._model, self._model.document
        nodes = document.get("nodes", ())
        rests = [_rest(node) for node in nodes]
        skins = [self._skin(skin) for skin in document.get("skins", ())]
        self._add_joints(lineages, rests, skins)
        transforms = [[self._vertex_transform(*joint) for joint in skin] for skin in skins]
        scene = self._load(flat)
        self._character.set_state(scene.get_state())
        holders = list(scene.get_children())
        shown: Collection[int] = lineages
        if document.get("scenes"):
            shown = model.item("scenes", document.get("scene", 0)).get("nodes", ())
        for index, lineage in lineages.items():
            node, holder = nodes[index], holders[index]
            holder.name = str(node.get("name", f"node{index}"))
            if "mesh" in node:
                mesh = _own_mesh(holder)
                if names := flat.targets[node["mesh"]]:
                    self._add_sliders(index, node, mesh.node(), names)
            if not any(each in shown for each in lineage):
                continue
            if "mesh" in node and "skin" in node:
                # Only its joints place a skinned mesh.
                mesh.reparent_to(self._character.attach_new_node(holder.node().make_copy()))
                model.item("skins", node["skin"])
                _bind(mesh.node(), flat.influences[node["mesh"]], transforms[node["skin"]])
            elif "mesh" in node and np.prod([np.sign(rests[each][SCALE]) for each in lineage]) < 0:
                mesh.set_attrib(core.CullFaceAttrib.make_reverse())
            if index not in self._joints:
                holder.reparent_to(holders[lineage[-2]] if lineage[1:] else self._character)
                position, rotation, scale = (rests[index][s] for s in (POSITION, ROTATION, SCALE))
                holder.set_pos_quat_scale(tuple(position), core.Quat(*rotation), tuple(scale))
            elif holder.get_num_children():
                holder.reparent_to(self._character)
                self.parts[self._joints[index]].part.add_net_transform(holder.node())

    def _skin(self, skin: Any) -> list[tuple[int, Table]]:
        """Each joint's node, and where it stood in the model when the mesh was bound to it."""
        joints = skin["joints"]
        inverses = np.tile(np.eye(4), (len(joints), 1, 1))
        if "inverseBindMatrices" in skin:
            inverses = self._model.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        poses = np.linalg.inv(inverses[: len(joints)])
        if len(poses) < len(joints) or not np.isfinite(poses).all():
            raise ValueError("a joint lacks its inverse bind matrix")
        return list(zip(joints, poses, strict=True))

    def _add_joints(
        self,
        lineages: dict[int, tuple[int, ...]],
        rests: list[Table],
        skins: list[list[tuple[int, Table]]],
    ) -> None:
        model, document = self._model, self._model.document
        bound = dict(joint for skin in reversed(skins) for joint in skin)
        targets = (c["target"] for a in document.get("animations") or () for c in node_channels(a))
        moved = {*bound, *(target["node"] for target in targets if target["path"] != "weights")}
        moved |= {skin["skeleton"] for skin in document.get("skins", ()) if "skeleton" in skin}
        for index in moved:
            model.item("nodes", index)
        moved |= {n for index in moved for n in lineages[index] if tuple(rests[n]) != IDENTITY}
        for index, lineage in lineages.items():
            parent = lineage[-2] if lineage[1:] and lineage[-2] in self._joints else None
            if index in moved or parent is not None:
                name = str(document["nodes"][index].get("name", f"bone{index}"))
                pose = self._bind_poses[index] = bound.get(index, np.eye(4))
                path = () if parent is None else self.parts[self._joints[parent]].path
                self._joints[index] = len(self.parts)
                joint = self._joint(name, parent, pose)
                self.parts.append(RigPart(joint, (*path, name), rests[index].tolist()))

    def _joint(self, name: str, parent: int | None, bind_pose: Table) -> Any:
        """Panda3D takes a joint's bind pose from its default value, relative to its parent."""
        group, local = self._skeleton, bind_pose
        if parent is not None:
            group = self.parts[self._joints[parent]].part
            local = bind_pose @ np.linalg.inv(self._bind_poses[parent])
        return core.CharacterJoint(
            self._character.node(), self._bundle, group, name, _matrix(local)
        )

    def _vertex_transform(self, node: int, bind_pose: Table) -> Any:
        joint = self.parts[self._joints[node]].part
        # A joint has one bind pose, so a skin with another gets a joint that sits on this one.
        if not np.array_equal(bind_pose, self._bind_poses[node]):
            joint = self._joint(f"{joint.name} (skin)", node, bind_pose)
            joint.apply_freeze_matrix((0, 0, 0), (0, 0, 0), (1, 1, 1))
        return core.JointVertexTransform(joint)

    def _load(self, flat: FlatModel) -> Any:
        with TemporaryDirectory() as folder, self._model.reading("a mesh, a material or an image"):
            file = core.Filename.from_os_specific(str(flat.write(Path(folder))))
            return core.NodePath(gltf.load_model(file))

    def _add_sliders(self, index: int, node: Any, geometry: Any, names: dict[str, str]) -> None:
        given = node.get("weights") or self._model.item("meshes", node["mesh"]).get("weights")
        weights = dict(enumerate(given or ()))
        group = core.PartGroup(self._morphs, f"mesh{node['mesh']}")
        self._sliders[index] = list(range(len(self.parts), len(self.parts) + len(names)))
        sliders = []
        for number, (own_name, name) in enumerate(names.items()):
            part = core.CharacterSlider(group, own_name)
            sliders.append(core.CharacterVertexSlider(part))
            self.parts.append(
                RigPart(part, (name,), (float(weights.get(number, 0)), *IDENTITY[1:]))
            )
        for geom in geometry.modify_geoms():
            vertices, table = geom.modify_vertex_data(), core.SliderTable()
            for slider in sliders:
                table.add_slider(slider, core.SparseArray.lower_on(vertices.get_num_rows()))
            vertices.set_slider_table(core.SliderTable.register_table(table))


def _lineages(model: Model) -> dict[int, tuple[int, ...]]:
    """The nodes from a root down to each node. Parents come before their children."""
    nodes = model.document.get("nodes", ())
    children = {child for node in nodes for child in node.get("children", ())}
    pending: list[tuple[int, ...]] = [
        (n,) for n in reversed(range(len(nodes))) if n not in children
    ]
    lineages: dict[int, tuple[int, ...]] = {}
    while pending:
        lineage = pending.pop()
        if lineage[-1] in lineages or len(lineage) > _MAX_DEPTH:
            raise ValueError(f"node {lineage[-1]} has two parents, or over {_MAX_DEPTH} above it")
        lineages[lineage[-1]] = lineage
        below = model.item("nodes", lineage[-1]).get("children", ())
        pending += [(*lineage, child) for child in reversed(below)]
    if len(lineages) < len(nodes):
        raise ValueError("its parents form a cycle")
    return lineages


def _matrix(matrix: Table) -> Any:
    return core.Mat4(*(_Z_UP.T @ matrix @ _Z_UP).ravel())


def _rest(node: Any) -> Table:
    row = np.array(IDENTITY)
    if "matrix" in node:
        matrix = np.array(node["matrix"], float).reshape(4, 4)
        parts = core.TransformState.make_mat(_matrix(np.asarray_chkfinite(matrix)))
        if not parts.has_components():
            raise ValueError("a matrix is not a translation, a rotation and a scale")
        row[:] = (*parts.get_pos(), *parts.get_norm_quat(), *parts.get_scale())
    for path, (columns, order, signs) in _PROPERTIES.items():
        if path in node:
            row[columns] = np.array(node[path], float)[order] * signs
    row[ROTATION] /= np.linalg.norm(row[ROTATION])
    return np.asarray_chkfinite(row)


def _own_mesh(holder: Any) -> Any:
    """Nodes may share a mesh, but each has its own skin and morph weights."""
    shared = holder.find("**/+GeomNode")
    mesh = shared.get_parent().attach_new_node(shared.node().make_copy())
    shared.remove_node()
    return mesh


def _bind(geometry: Any, influences: list[Table], transforms: list[Any]) -> None:
    for geom, rows in zip(geometry.modify_geoms(), influences, strict=True):
        if not len(rows):
            continue
        table, numbers = core.TransformBlendTable(), []
        for joints, weights in rows.reshape(len(rows), 2, -1).tolist():
            blend = core.TransformBlend()
            for joint, weight in zip(joints, weights, strict=True):
                if weight:
                    blend.add_transform(transforms[int(joint)], weight)
            blend.normalize_weights()
            numbers.append(table.add_blend(blend))
        # The loader's column has 16 bits, which a large mesh outgrows.
        column = core.InternalName.get_transform_blend(), 1, core.Geom.NT_uint32, core.Geom.C_index
        vertices = core.GeomVertexData(geom.get_vertex_data().replace_column(*column))
        writer = core.GeomVertexWriter(vertices, column[0])
        reader = core.GeomVertexReader(vertices, core.InternalName.get_transform_index())
        while not reader.is_at_end():
            writer.set_data1i(numbers[reader.get_data1i()])
        table.set_rows(core.SparseArray.lower_on(vertices.get_num_rows()))
        vertices.set_transform_blend_table(table)
        geom.set_vertex_data(vertices)
