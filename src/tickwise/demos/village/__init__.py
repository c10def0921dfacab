"""Villagers who choose by utility, share benches, and drop everything when a wolf comes."""

from typing import Any

from tickwise.demos import frame
from tickwise.demos.village import logic
from tickwise.demos.village.scene import VillageScene


def run(options: frame.Options) -> dict[str, Any]:
    return frame.play(VillageScene(options), options)


def playback_logic() -> list[object]:
    return [logic]
