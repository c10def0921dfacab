"""Birds at dusk, over wires, a tree and a swaying boat."""

from typing import Any

from tickwise.demos import frame
from tickwise.demos.perch.scene import PerchScene


def run(options: frame.Options) -> dict[str, Any]:
    return frame.play(PerchScene(options), options)
