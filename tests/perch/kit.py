"""Worlds for the perch tests."""

import numpy as np

import tickwise as tw
from tickwise import perch

DT = 1 / 60
SEAT = 0.12 + 0.7 * 0.12
PATIENT = perch.Settings(auto_land=False, dwell_min=1000, dwell_max=1000)


class Yard:
    """One bird that flies along +x towards one slot on a post, and lands only when asked."""

    def __init__(self, engine="python", settings=PATIENT, history=120, **options):
        self.world = tw.World(engine=engine, history=history)
        self.flock = perch.Flock(self.world, settings, **options)
        self.scene = self.flock.scene
        self.scene.add_ground()
        self.post = self.scene.add_box((0, 1.5, 0), (0.2, 3, 0.2))
        self.slot = self.scene.add_slot((0, 3, 0), forward=(1, 0, 0))
        self.bird = self.flock.spawn((-10, 5, 0), (6, 0, 0), key="bird")
        self.states, self.events = [], []
        birds = self.flock.population
        birds.on_transition(lambda _, change: self.states.append(change.target.split(".")[-1]))
        birds.on_event()(lambda _, event: self.events.append(event))

    @property
    def state(self):
        return self.flock.state(self.bird)

    def run(self, ticks):
        for _ in range(ticks):
            self.world.tick()

    def until(self, state, most=900):
        """Returns how many ticks it took."""
        for ticks in range(most):
            if self.state == state:
                return ticks
            self.world.tick()
        raise AssertionError(f"never reached {state}: {self.states} {self.events}")

    def reach(self, state):
        """Ask for the landing, go as far as `state`, and forget what was heard on the way."""
        self.flock.land(self.bird, self.slot)
        if state in ("AbortRecovery", "InterventionRequired"):
            self.until("Approaching")
            self.flock.cancel(self.bird)
        if state == "InterventionRequired":
            self.cage = self.scene.add_sphere(self.bird.context.position, 3.0)
        if state == "TakingOff":
            self.until("Perched")
            self.flock.depart(self.bird)
        self.until(state)
        self.states.clear()
        self.events.clear()
        return self


def distance(a, b):
    return float(np.linalg.norm(np.subtract(a, b)))
