"""A sprite fighter: a graph decides, an animator times the blows, and a key rewinds both."""

from typing import Any

from tickwise import animation
from tickwise.demos import frame
from tickwise.demos.brawler import logic
from tickwise.demos.brawler.fight import Fight
from tickwise.demos.brawler.scene import BrawlerScene


def run(options: frame.Options) -> dict[str, Any]:
    return frame.play(BrawlerScene(options), options)


def playback_logic() -> list[object]:
    return [logic, animation.logic, Fight().bridge]
