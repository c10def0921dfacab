"""Models that are JSON and still no glTF."""

import json

import pytest

from tests.animation.models import write_arm
from tickwise.animation import AnimationError, LayerPose, Sample
from tickwise.animation.importing import import_controller
from tickwise.animation.panda import Skeleton


def sample_all(path):
    skeleton = Skeleton(path)
    for clip in ("rest", "smile"):
        skeleton.show((LayerPose("", 1, False, None, (Sample(clip, 0, 0.5, 1),)),))


def changed(folder, change):
    path = write_arm(folder / "arm.gltf")
    model = json.loads(path.read_text())
    change(model)
    path.write_text(json.dumps(model))
    return path


def first_keys(model, side):
    return model["accessors"][model["animations"][0]["samplers"][0][side]]


def first_target(model):
    return model["animations"][0]["channels"][0]["target"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: first_keys(m, "input").update(max=[2**31]), "lasts over 600 seconds"),
        (lambda m: first_keys(m, "input").update(count=10**12), "0 to 10,000,000 keys"),
        (lambda m: first_keys(m, "output").pop("bufferView"), "a rotation has no finite value"),
        (lambda m: first_target(m).update(path="scale"), "a scale has 4 numbers"),
        (lambda m: first_target(m).update(node=99), "nodes has no item 99"),
        (lambda m: m["nodes"][3].update(children=[0]), "its parents form a cycle"),
        (lambda m: m["nodes"][1].pop("mesh"), "node 1 does not have 1 morph targets"),
        (lambda m: first_target(m).update(node=-1), "nodes has no item -1"),
        (lambda m: m["nodes"][1].update(children=[3]), "node 3 has two parents"),
        (lambda m: m["nodes"][3].update(rotation=[0] * 4), "a node or a skin is damaged"),
        (lambda m: m["skins"][0].update(joints=[2]), "a node or a skin is damaged"),
        (lambda m: first_keys(m, "input").update(count=3), 'animation "rest" is damaged'),
        (lambda m: m["bufferViews"][0].update(byteLength=10**6), "buffer 0 is cut short"),
        (lambda m: m["buffers"][0].pop("uri"), "it has no 'uri'"),
        (lambda m: m["animations"][0]["samplers"][0].update(interpolation="X"), "is called X"),
        (lambda m: m.update(images=[{"uri": "a.png"}], textures=[{"source": 0}]), "a.png"),
        (lambda m: m.update(extensionsRequired=["EXT_x"]), "it requires EXT_x"),
        (lambda m: m.update(bufferViews=["x"] * 99), "a mesh or an image is damaged"),
        (lambda m: m["buffers"][0].update(uri="."), "there is no file"),
    ],
)
def test_a_damaged_model_is_refused_by_name(tmp_path, change, message):
    with pytest.raises(AnimationError, match=f"arm.gltf: .*{message}"):
        sample_all(changed(tmp_path, change))


@pytest.mark.parametrize("asset", [{"version": "1.0"}, {"version": "2.1", "minVersion": "2.1"}])
@pytest.mark.parametrize("read", [Skeleton, import_controller])
def test_another_version_is_refused(tmp_path, read, asset):
    with pytest.raises(AnimationError, match=f"is glTF version {asset['version']}"):
        read(changed(tmp_path, lambda m: m.update(asset=asset)))


@pytest.mark.parametrize(
    ("key", "name"),
    [("extensionsRequired", "KHR_materials_unlit"), ("extensionsUsed", "KHR_animation_pointer")],
)
def test_an_extension_that_leaves_the_joints_alone_is_a_warning(tmp_path, key, name):
    path = changed(tmp_path, lambda m: m.update({key: [name]}, asset={"version": "2.1"}))
    with pytest.warns(UserWarning, match=name):
        sample_all(path)
    assert name in import_controller(path).diagnostics[0].message
