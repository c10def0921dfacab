"""What every flock in the benchmark starts from, and what one step must do to a bird."""

import math

import numpy as np
from numpy.typing import NDArray

SIGHT, ROOM = 15.0, 1.0
COHERE, SEPARATE, MATCH = 0.03, 0.015, 0.05


def size_for(count: int) -> float:
    """The side of a square that is as crowded as 400 birds in 150 by 150."""
    return 150.0 * math.sqrt(count / 400)


def first_states(count: int) -> NDArray[np.float64]:
    """A position and a velocity of length 1 for each bird."""
    random = np.random.default_rng(1)
    angles = random.uniform(0, math.tau, count)
    places = random.uniform(0, size_for(count), (count, 2))
    return np.column_stack([places, np.cos(angles), np.sin(angles)])


def stepped(states: NDArray[np.float64], bird: int) -> NDArray[np.float64]:
    """One bird's next state, found by looking at every other."""
    size, (pos, vel) = size_for(len(states)), states[bird].reshape(2, 2)
    ways = states[:, :2] - pos
    ways -= size * np.round(ways / size)
    distances = np.linalg.norm(ways, axis=1)
    seen = distances <= SIGHT
    seen[bird] = False
    pull = COHERE * ways[seen].sum(axis=0) + MATCH * states[seen, 2:].sum(axis=0)
    pull -= SEPARATE * ways[seen & (distances < ROOM)].sum(axis=0)
    vel = vel + pull / max(seen.sum(), 1)
    vel /= np.linalg.norm(vel)
    return np.concatenate([(pos + vel) % size, vel])
