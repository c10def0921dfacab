import runpy
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pygame
import pytest

from tests.animation.models import write_arm

EXAMPLE = Path(__file__).parents[2] / "examples" / "panda3d" / "blend_by_speed.py"


def joints(walker):
    found = [joint for joint in walker.skeleton.actor.getJoints() if joint.is_character_joint()]
    return [tuple(n for row in joint.get_transform() for n in row) for joint in found]


def test_the_foxs_joints_follow_the_blend_and_come_back_after_a_rewind(samples):
    walker = runpy.run_path(str(EXAMPLE))["Walker"](samples / "gltf" / "Fox" / "Fox.glb")
    # No time passes, so only the blend can move the joints.
    walker.actor.time_scale, poses = 0, []
    for change in (0, 1, 0.5, 0.5):
        walker.accelerate(change)
        walker.world.tick()
        poses.append(joints(walker))
    assert walker.caption() == "speed 2.00: Run 100%"
    for before, after in pairwise(poses):
        assert sum(a != b for a, b in zip(before, after, strict=True)) >= 15
    walker.actor.time_scale = 1
    for _ in range(20):
        walker.world.tick()
    assert joints(walker) != poses[3]
    walker.rewind(21)
    assert joints(walker) == poses[2]


@pytest.mark.slow
def test_the_example_renders_any_model(tmp_path):
    picture, model = tmp_path / "arm.png", write_arm(tmp_path / "arm.gltf")
    command = [sys.executable, EXAMPLE, model, "--clips", "rest", "bend", "--screenshot", picture]
    subprocess.run(command, check=True, capture_output=True)
    pixels = pygame.surfarray.array3d(pygame.image.load(picture))[:, 100:]
    assert 1000 < (pixels != pixels[0, 0]).any(axis=2).sum() < 200_000
