"""Two fighters in two processes, kept in step over a bad network by prediction and rollback."""

from contextlib import closing
from typing import Any

from tickwise.demos import frame
from tickwise.demos.duel import logic
from tickwise.demos.duel.scene import DuelScene


def run(options: frame.Options) -> dict[str, Any]:
    with closing(DuelScene(options)) as scene:
        return frame.play(scene, options)


def playback_logic() -> list[object]:
    return [logic]
