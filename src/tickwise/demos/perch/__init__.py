"""Birds at dusk, over wires, a tree and a swaying boat."""

from typing import Any

from tickwise import World
from tickwise.demos import frame
from tickwise.demos.perch.harbour import new_flock
from tickwise.demos.perch.scene import PerchScene


def run(options: frame.Options) -> dict[str, Any]:
    return frame.play(PerchScene(options), options)


def playback_logic() -> list[object]:
    return [new_flock(World())]
