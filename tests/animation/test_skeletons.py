import base64
import json
import struct

import pytest
from direct.actor.Actor import Actor
from panda3d.core import Filename, PNMImage, TransformState

from tests.animation.models import write_arm
from tickwise.animation import AnimationError, LayerPose, Sample
from tickwise.animation.importing import import_controller
from tickwise.animation.panda import Skeleton


@pytest.fixture
def arm(tmp_path):
    return Skeleton(write_arm(tmp_path / "arm.gltf"))


def layer(*samples, weight=1, additive=False, mask=None):
    return LayerPose("", weight, additive, mask, tuple(Sample(c, 0, p, w) for c, p, w in samples))


def angles(skeleton, *pose):
    skeleton.show(pose)
    joints = [skeleton.actor.getJoints(jointName=name)[0] for name in ("upper", "lower")]
    turns = [TransformState.make_mat(joint.get_value()).get_hpr()[0] for joint in joints]
    return pytest.approx(turns, abs=0.05)


def test_samples_blend_and_what_they_leave_over_is_the_rest_pose(arm):
    assert angles(arm, layer(("bend", 0, 1))) == [40, 40]
    assert angles(arm, layer(("bend", 0, 0.5), ("sway", 1, 0.5))) == [35, 35]
    assert angles(arm, layer(("bend", 0, 0.5))) == [20, 20]
    assert angles(arm) == [0, 0]


@pytest.mark.parametrize(("clip", "angle"), [("sway", 7.5), ("STEP", 0), ("CUBICSPLINE", 5)])
def test_curves_are_interpolated_as_the_file_says(arm, clip, angle):
    assert angles(arm, layer((clip, 0.25, 1))) == [angle, angle]


def test_morph_targets_blend_too(arm):
    arm.show((layer(("smile", 0.5, 0.5)),))
    assert arm.actor.getPartBundle("modelRoot").find_child("grin").get_value() == 0.25


def test_the_fox_stands_alike_from_its_file_and_from_an_actors_own_animations(samples):
    path = samples / "gltf" / "Fox" / "Fox.glb"
    places = []
    for skeleton in Skeleton(path), Skeleton(Actor(Filename.from_os_specific(str(path)))):
        skeleton.show((layer(("Walk", 1, 1)),))
        joints = [joint for joint in skeleton.actor.getJoints() if joint.is_character_joint()]
        places.append([n for joint in joints for row in joint.get_transform() for n in row])
    assert places[0] == pytest.approx(places[1], abs=1e-3)


def test_an_override_layer_obeys_its_weight_and_mask(arm):
    base, bend = layer(("sway", 1, 1)), ("bend", 0, 1)
    assert angles(arm, base, layer(bend, weight=0.5)) == [35, 35]
    assert angles(arm, base, layer(bend, mask={"lower": 1})) == [30, 40]
    assert angles(arm, base, layer(bend, mask={"upper": 1})) == [40, 40]
    assert angles(arm, base, layer(bend, mask={"upper": 1, "lower": 0})) == [40, 30]


def test_an_additive_layer_adds_its_change_from_its_first_frame(arm):
    base = layer(("bend", 0, 1))
    assert angles(arm, base, layer(("bend", 1, 1), additive=True)) == [40, 40]
    assert angles(arm, base, layer(("sway", 1, 1), additive=True, weight=0.5)) == [55, 55]


def test_a_misspelt_clip_or_joint_is_refused(arm):
    with pytest.raises(KeyError, match='did you mean "bend"'):
        arm.show((layer(("bent", 0, 1)),))
    with pytest.raises(KeyError, match='did you mean "lower"'):
        arm.show((layer(("bend", 0, 1), mask={"lowr": 1}),))


def test_a_model_gives_a_starter_controller(tmp_path):
    controller = import_controller(write_arm(tmp_path / "arm.gltf")).controller
    assert controller.outline.layers == {
        "base": ("rest", "bend", "sway", "STEP", "CUBICSPLINE", "smile")
    }


def test_a_damaged_binary_model_is_refused(tmp_path):
    (tmp_path / "cut.glb").write_bytes(b"glTF\2\0\0\0\xff\0\0\0\xf0\0\0\0JSON{")
    with pytest.raises(AnimationError, match="cut short"):
        import_controller(tmp_path / "cut.glb")


def test_a_binary_model_that_is_cut_after_its_json_is_refused(tmp_path):
    text = write_arm(tmp_path / "arm.gltf").read_bytes()
    header = struct.pack("<4sIII4s", b"glTF", 2, len(text) + 1000, len(text), b"JSON")
    (tmp_path / "cut.glb").write_bytes(header + text)
    with pytest.raises(AnimationError, match="cut short"):
        Skeleton(tmp_path / "cut.glb")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_model_in_several_files_loads_whatever_their_names_and_its_encoding(tmp_path, encoding):
    path = write_arm(tmp_path / "my arm.gltf")
    document = json.loads(path.read_text())
    (buffer,) = document["buffers"]
    (tmp_path / "my arm.bin").write_bytes(base64.b64decode(buffer["uri"].partition(",")[2]))
    buffer["uri"] = "my%20arm.bin"
    PNMImage(4, 2).write(Filename.from_os_specific(str(tmp_path / "my skin.png")))
    document["images"], document["textures"] = [{"uri": "my%20skin.png"}], [{"source": 0}]
    document["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    document["meshes"][0]["primitives"][0]["material"] = 0
    path.write_text(json.dumps(document), encoding)
    arm = Skeleton(path)
    assert angles(arm, layer(("bend", 0, 1))) == [40, 40]
    assert (4, 2) in [(each.x_size, each.y_size) for each in arm.actor.find_all_textures()]


def test_whole_numbers_may_be_written_with_a_point(tmp_path):
    path = write_arm(tmp_path / "arm.gltf")
    path.write_text(json.dumps(json.loads(path.read_text(), parse_int=float)))
    assert angles(Skeleton(path), layer(("bend", 0, 1))) == [40, 40]
