"""The whole game as one world. Nothing is kept outside it, so all of it saves and rewinds."""

from pathlib import Path
from typing import Literal, NamedTuple

import tickwise as tw
from tickwise.demos.runner import flow_logic, runner_logic

HZ = 60
FLOW = Path(__file__).with_name("flow.yaml")
RUNNER = Path(__file__).with_name("runner.yaml")


class Controls(NamedTuple):
    """`button`, `pause` and `back` are presses, which last one tick. The others are held."""

    button: bool = False
    pause: bool = False
    back: bool = False
    duck: bool = False
    focused: bool = True


class Game:
    def __init__(self, engine: Literal["python", "native"] = "python", seed: int = 0) -> None:
        self.world = world = tw.World(hz=HZ, history=10 * HZ, engine=engine, seed=seed)
        self.flow = world.add(tw.load(FLOW, flow_logic)).spawn(key="flow")
        operators = [runner_logic.physics, runner_logic.contact]
        self.runner = world.add(tw.load(RUNNER, runner_logic), operators).spawn(key="runner")

    def tick(self, controls: Controls) -> None:
        self._tell_flow(controls)
        self._tell_runner(controls)
        self.world.tick()

    def _tell_flow(self, controls: Controls) -> None:
        told, body = self.flow.intents, self.runner.context
        told.focused = controls.focused
        told.travelled, told.collected, told.has_crashed = body.distance, body.coins, body.crashed
        for press in ("button", "pause", "back"):
            if getattr(controls, press):
                self.flow.signal(press)

    def _tell_runner(self, controls: Controls) -> None:
        runner, run = self.runner, self.flow.context
        if runner.time_scale != run.time_scale:
            runner.time_scale = run.time_scale
        runner.intents.speed = run.pace
        if self.flow.is_in("Main"):
            runner.intents.duck = controls.duck
            if controls.button:
                runner.signal("jump")
