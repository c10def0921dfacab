"""A Gymnasium environment: block the ogre's smash, and strike while it is open."""

from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

import tickwise as tw

OGRE = tw.load(Path(__file__).with_name("ogre.yaml"))
STATES = ["Guard", "WindUp", "Smash", "Open", "Dead"]
WAIT, BLOCK, STRIKE = range(3)

Observation = NDArray[np.float32]
Info = dict[str, Any]


class Duel(gym.Env[Observation, Any]):
    """The observation is the ogre's state, one-hot, and then its progress in that state."""

    def __init__(self) -> None:
        self.action_space = gym.spaces.Discrete(3)
        self.observation_space = gym.spaces.Box(0.0, 1.0, (len(STATES) + 1,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self.world = tw.World(hz=10, history=0, seed=int(self.np_random.integers(2**63)))
        self.ogre = self.world.add(OGRE).spawn()
        self.world.tick()
        return self._observe(), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, Info]:
        health, is_smashing = self.ogre.context.health, self.ogre.is_in("Smash")
        if action == STRIKE:
            self.ogre.signal("hit")
        self.world.tick()
        reward = float(health - self.ogre.context.health - (is_smashing and action != BLOCK))
        return self._observe(), reward, self.ogre.is_in("Dead"), False, {}

    def _observe(self) -> Observation:
        return np.array([*map(self.ogre.is_in, STATES), self.ogre.progress()], np.float32)


gym.register("Duel-v0", entry_point=f"{__name__}:Duel", max_episode_steps=300)


def play(env: gym.Env[Observation, Any], seed: int) -> float:
    """Plays one episode by a fixed rule, and returns its reward."""
    observation, _ = env.reset(seed=seed)
    total, is_over = 0.0, False
    while not is_over:
        action = {"Smash": BLOCK, "Open": STRIKE}.get(STATES[observation[:-1].argmax()], WAIT)
        observation, reward, terminated, truncated, _ = env.step(action)
        total, is_over = total + float(reward), terminated or truncated
    return total


if __name__ == "__main__":
    print("reward:", play(gym.make("Duel-v0"), seed=1))
