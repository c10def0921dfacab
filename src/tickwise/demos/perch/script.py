"""What happens while nobody plays. It waits for its chances, so any seed reaches every state."""

import math
import random
from collections.abc import Iterator

import numpy as np

import tickwise as tw
from tickwise.demos.perch.harbour import HZ, Harbour

BUBBLE_RADIUS = 0.55


class Script:
    def __init__(self, harbour: Harbour, seed: int) -> None:
        self._harbour, self._flock = harbour, harbour.flock
        self._random = random.Random(seed)
        self._is_stopped = False
        self._steps = self._acts()

    def play(self) -> None:
        next(self._steps, None)

    def stop(self) -> None:
        """Begin no further act."""
        self._is_stopped = True

    def _acts(self) -> Iterator[None]:
        acts = (self._trap_one, self._sweep_the_wires, self._switch_one_off, self._scare)
        while True:
            for act in acts:
                yield from _wait(8.0)
                if self._is_stopped:
                    return
                yield from act()

    def _trap_one(self) -> Iterator[None]:
        """A bubble closes round a bird that is coming in to land."""
        while (bird := self._any_in("Approaching")) is None:
            if flying := self._any_in("FreeFlight"):
                self._flock.land(flying)
            yield
        harbour, scene = self._harbour, self._harbour.scene
        bubble = scene.add_sphere(bird.context.position, BUBBLE_RADIUS)
        self._flock.cancel(bird)
        for _ in range(2 * HZ):
            harbour.bubble = bird.context.position
            scene.move_obstacle(bubble, bird.context.position)
            yield
        scene.remove_obstacle(bubble)
        harbour.bubble = None

    def _sweep_the_wires(self) -> Iterator[None]:
        x, y, z = self._harbour.balloon
        for tick in range(6 * HZ):
            if self._is_stopped:
                return
            swing = math.sin(math.pi * tick / (6 * HZ)) ** 2
            self._harbour.balloon_goal = (x + 4.0 * swing, y - 2.2 * swing, z)
            yield

    def _switch_one_off(self) -> Iterator[None]:
        if bird := self._any_in("Perched") or self._any_in("FreeFlight"):
            self._flock.disable(bird)
            yield from _wait(0.3)
            self._flock.enable(bird)

    def _scare(self) -> Iterator[None]:
        self._harbour.scare((self._random.uniform(-6.0, 8.0), 4.5, 0.0))
        yield

    def _any_in(self, state: str) -> tw.Actor | None:
        birds = self._flock.population
        rows = np.flatnonzero(birds.is_in(state)).tolist()
        return birds[int(self._random.choice(rows))] if rows else None


def _wait(seconds: float) -> Iterator[None]:
    for _ in range(round(seconds * HZ)):
        yield
