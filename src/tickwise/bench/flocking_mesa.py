"""The birds of `flocking.py` in Mesa, where they move one by one."""

import random
from typing import Any

import mesa
import numpy as np
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent
from numpy.typing import NDArray

from tickwise.bench.flocking_rules import COHERE, MATCH, ROOM, SEPARATE, SIGHT


class LoopingBird(mesa.Agent):  # type: ignore[misc]
    """Goes over its neighbours in Mesa's stable space, as the public comparison's entry does."""

    def __init__(self, model: Any, state: NDArray[np.float64]) -> None:
        super().__init__(model)
        self.vel = state[2:].copy()
        model.space.place_agent(self, state[:2].copy())

    @staticmethod
    def space_of(size: float, count: int) -> Any:
        return mesa.space.ContinuousSpace(size, size, torus=True)

    def step(self) -> None:
        space, pull = self.model.space, np.zeros(2)
        neighbours = space.get_neighbors(self.pos, SIGHT, include_center=False)
        for other in neighbours:
            way = np.asarray(space.get_heading(self.pos, other.pos))
            pull += way * (COHERE - SEPARATE * (way @ way < ROOM * ROOM)) + other.vel * MATCH
        self.vel += pull / max(len(neighbours), 1)
        self.vel /= np.linalg.norm(self.vel)
        space.move_agent(self, self.pos + self.vel)


class ArrayBird(ContinuousSpaceAgent):  # type: ignore[misc]
    """Takes its neighbours as arrays from Mesa's experimental space, which is quicker."""

    def __init__(self, model: Any, state: NDArray[np.float64]) -> None:
        super().__init__(model.space, model)
        self.position, self.vel = state[:2], state[2:].copy()

    @staticmethod
    def space_of(size: float, count: int) -> Any:
        return ContinuousSpace([[0, size], [0, size]], True, random.Random(0), count)

    def step(self) -> None:
        neighbours, distances = self.get_neighbors_in_radius(SIGHT)
        if neighbours:
            ways = self.space.calculate_difference_vector(self.position, neighbours)
            pull = (COHERE - SEPARATE * (distances < ROOM)) @ ways
            pull += MATCH * np.sum([other.vel for other in neighbours], axis=0)
            self.vel += pull / len(neighbours)
            self.vel /= np.linalg.norm(self.vel)
        self.position = self.position + self.vel


def flock(bird: Any, states: NDArray[np.float64], size: float) -> Any:
    model = mesa.Model(seed=0)
    model.space = bird.space_of(size, len(states))
    for state in states:
        bird(model, state)
    return model
