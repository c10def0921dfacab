"""The yard's measures, and what the view needs to know of the game."""

from typing import Protocol

import tickwise as tw

WIDTH, HEIGHT = 160.0, 82.0
PIXELS = 8
BLAST_RADIUS = 13.0


class Yard(Protocol):
    world: tw.World
    guards: tw.Population
    intruder: tuple[float, float]
    blast: tuple[float, float, int] | None
    tick_seconds: float
