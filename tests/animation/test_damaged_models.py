"""Models that are JSON and still no glTF."""

import json

import pytest

from tests.animation.models import write_arm
from tickwise.animation import AnimationError
from tickwise.animation.gltf_curves import Curves


def sample_all(path):
    curves = Curves(path)
    for clip in curves.lengths:
        for node, target, _ in curves.of(clip):
            curves.targets(node) if target == "weights" else curves.lineage(node)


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
        (lambda m: first_target(m).update(node=99), "node 99 is damaged"),
        (lambda m: m["nodes"][3].update(children=[0]), "its parents form a cycle"),
        (lambda m: m["nodes"][1].pop("mesh"), "node 1 is damaged"),
        (lambda m: m.update(bufferViews=["x"] * 99), 'animation "rest" is damaged'),
        (lambda m: m["buffers"][0].update(uri="."), "there is no file"),
    ],
)
def test_a_damaged_model_is_refused_by_name(tmp_path, change, message):
    path = write_arm(tmp_path / "arm.gltf")
    model = json.loads(path.read_text())
    change(model)
    path.write_text(json.dumps(model))
    with pytest.raises(AnimationError, match=f"arm.gltf: .*{message}"):
        sample_all(path)
