"""The game itself, which knows nothing of networks: two fighters, their buttons and fireballs."""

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
    THROW = 16


class Match:
    def __init__(self, engine: Literal["python", "native"] = "python", seed: int = 0) -> None:
        self.world = tw.World(hz=HZ, history=10 * HZ, engine=engine, seed=seed)
        graph = tw.load(Path(__file__).with_name("fighter.yaml"), logic)
        fighters = self.world.add(graph, [logic.referee])
        graph = tw.load(Path(__file__).with_name("fireball.yaml"), logic)
        self.fireballs = self.world.add(graph, [logic.flight])
        self.fighters = (
            fighters.spawn(key="left", x=440.0, facing=1.0),
            fighters.spawn(key="right", x=840.0, facing=-1.0),
        )

    def press(self, player: int, buttons: Buttons) -> None:
        intents = self.fighters[player].intents
        intents.move = (Buttons.RIGHT in buttons) - (Buttons.LEFT in buttons)
        intents.guard = Buttons.GUARD in buttons
        intents.attack = Buttons.ATTACK in buttons
        intents.throw = Buttons.THROW in buttons

    def bot(self, player: int, tick: int) -> Buttons:
        """What a bot presses. It does not look at the fight, so lag cannot change its mind."""
        plan, beat = divmod(tick + player * 20, _BOT_PLAN_TICKS)
        forward, back = (Buttons.RIGHT, Buttons.LEFT)[:: -1 if player else 1]
        choice = random.Random(f"{self.world.seed} {player} {plan}").random()
        # Of every ten plans, the first three are at a distance, and the last backs away to it.
        if plan % 10 == 9:
            return back
        if plan % 10 < 3 and choice < 0.5:
            return Buttons.THROW if beat < 18 else back if choice < 0.25 else forward
        if plan % 10 < 3:
            # A feint, which is called off so late that the other side guesses a throw.
            return Buttons.THROW if beat < 29 else Buttons.GUARD
        if plan % 10 > 3 and choice < 0.55:
            return Buttons.ATTACK if beat in (8, 22, 38) else forward
        if plan % 10 > 3 and choice < 0.75:
            return Buttons.GUARD
        return back if 0.75 < choice < 0.85 and beat < 25 else forward
