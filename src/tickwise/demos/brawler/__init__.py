"""A sprite fighter: a graph decides, an animator times the blows, and a key rewinds both."""

from typing import Any

from tickwise.demos import frame
from tickwise.demos.brawler.scene import Brawler


def run(options: frame.Options) -> dict[str, Any]:
    return frame.play(Brawler(options), options)
