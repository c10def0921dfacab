"""Records the demos with release 0.1.0, as `write.py` does the games:

    PYTHONPATH=<a checkout of 0.1.0>/src python -m tests.released.write_demos

The files stand for what users of that release have on disk, so no later code may write them.
"""

from importlib import import_module
from pathlib import Path

from tickwise.demos.frame import Options

FILES = Path(__file__).with_name("files") / "demos"
# How many actors, the ticks before the recording begins, and the ticks in it.
DEMOS = {
    "brawler": (None, 60, 120),
    "guards": (12, 160, 50),
    "perch": (3, 400, 12),
    "runner": (None, 400, 80),
    "village": (6, 1020, 150),
}


def record(name):
    actors, before, ticks = DEMOS[name]
    module = import_module(f"tickwise.demos.{name}.scene")
    scene = getattr(module, f"{name.title()}Scene")(Options(engine="python", actors=actors))
    for _ in range(before):
        scene.tick()
    with scene.world.record(FILES / f"{name}.rec"):
        for _ in range(ticks):
            scene.tick()


if __name__ == "__main__":
    for name in DEMOS:
        record(name)
