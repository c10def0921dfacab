"""A bullet-pattern fight whose patterns are scripts, which rewind, save and reload in mid-flow."""

from contextlib import closing
from typing import Any

from tickwise.demos import frame
from tickwise.demos.boss import arena, bullet_logic, patterns, ship_logic
from tickwise.demos.boss.scene import BossScene


def run(options: frame.Options) -> dict[str, Any]:
    with closing(BossScene(options)) as scene:
        return frame.play(scene, options)


def playback_logic() -> list[object]:
    return [patterns, ship_logic, bullet_logic, arena]
