"""The game itself, which knows nothing of networks: two fighters and their buttons."""

import random
from enum import IntFlag
from pathlib import Path
from typing import Literal

import tickwise as tw
from tickwise.demos.duel import logic

HZ = 60
_BOT_PLAN_TICKS = 45


class Buttons(IntFlag):
    NONE = 0
    LEFT = 1
    RIGHT = 2
    GUARD = 4
    # Down only in the tick of the press.
    ATTACK = 8


class Match:
    def __init__(self, engine: Literal["python", "native"] = "python", seed: int = 0) -> None:
        self.world = tw.World(hz=HZ, history=10 * HZ, engine=engine, seed=seed)
        graph = tw.load(Path(__file__).with_name("fighter.yaml"), logic)
        fighters = self.world.add(graph, [logic.referee])
        self.fighters = (
            fighters.spawn(key="left", x=440.0, facing=1.0),
            fighters.spawn(key="right", x=840.0, facing=-1.0),
        )

    def press(self, player: int, buttons: Buttons) -> None:
        intents = self.fighters[player].intents
        intents.move = (Buttons.RIGHT in buttons) - (Buttons.LEFT in buttons)
        intents.guard = Buttons.GUARD in buttons
        intents.attack = Buttons.ATTACK in buttons

    def bot(self, player: int, tick: int) -> Buttons:
        """What a bot presses. It does not look at the fight, so lag cannot change its mind."""
        plan, beat = divmod(tick + player * 20, _BOT_PLAN_TICKS)
        forward, back = (Buttons.RIGHT, Buttons.LEFT)[:: -1 if player else 1]
        choice = random.Random(f"{self.world.seed} {player} {plan}").random()
        if plan and choice < 0.55:
            return Buttons.ATTACK if beat in (8, 22, 38) else forward
        if plan and choice < 0.75:
            return Buttons.GUARD
        return back if plan and choice < 0.85 and beat < 25 else forward
