"""Runs a demo's time backwards while a key is held."""

import tickwise as tw

TICKS_A_STEP = 2


def step_back(world: tw.World) -> None:
    target = max(world.ticks - TICKS_A_STEP, world.oldest_tick)
    if target < world.ticks:
        world.rewind(target)
