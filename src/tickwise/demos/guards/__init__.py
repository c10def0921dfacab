"""Thousands of guards react to the mouse. Their graph is also the one that benchmarks use."""

from pathlib import Path
from typing import Any

from tickwise.demos.frame import Options, play

ASSET = Path(__file__).with_name("guard.yaml")


def run(options: Options) -> dict[str, Any]:
    from tickwise.demos.guards.scene import GuardsScene

    return play(GuardsScene(options), options)


def playback_logic() -> list[object]:
    from tickwise.demos.guards import guard_logic, steering

    return [guard_logic, steering]
