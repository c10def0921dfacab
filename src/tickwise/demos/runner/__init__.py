"""An endless runner whose screens are one graph and whose hero is another, in one world."""

from typing import Any

from tickwise.demos import frame
from tickwise.demos.runner import flow_logic, runner_logic
from tickwise.demos.runner.scene import RunnerScene


def run(options: frame.Options) -> dict[str, Any]:
    return frame.play(RunnerScene(options), options)


def playback_logic() -> list[object]:
    return [flow_logic, runner_logic]
