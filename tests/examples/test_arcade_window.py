import ctypes.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

# Arcade chooses between a window and EGL when it is imported, so it gets a process of its own.
SESSION = """
import math, random, arcade, pond

def shown():
    window.on_draw()
    return {colour for _, colour in arcade.get_image().getcolors(1 << 20)}

def play(frames):
    for _ in range(frames):
        window.on_update(1 / 60)

random.seed(1)
window = pond.Pond()
play(2)
assert window.school.counts() == {"Drift": 200}
assert arcade.color.GOLD in shown() and arcade.color.RED not in shown()

window.on_mouse_motion(400, 225, 0, 0)
near = [a for a in window.school if math.dist(a.owner.position, (400, 225)) < 70]
play(2)
assert len(near) > 3 and all(a.is_in("Flee") for a in near)
assert arcade.color.RED in shown()

play(45)
assert all(a.is_in("Rest") and math.dist(a.owner.position, (400, 225)) > 180 for a in near)
print("fled")
"""


@pytest.mark.slow
@pytest.mark.skipif(not ctypes.util.find_library("EGL"), reason="needs EGL to draw with no screen")
def test_fish_flee_from_the_mouse_and_change_colour():
    done = subprocess.run(
        [sys.executable, "-c", SESSION],
        cwd=Path(__file__).parents[2] / "examples/arcade_window",
        env={**os.environ, "ARCADE_HEADLESS": "True"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout.split() == ["fled"], done.stderr
