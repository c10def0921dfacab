"""A seeded storm, and a checker of what must hold in each state on every tick."""

import math
import random
from collections import Counter
from types import SimpleNamespace

import numpy as np

import tickwise as tw
from tests.perch.kit import DT, SEAT, distance
from tickwise import perch

SETTINGS = perch.Settings(
    roam_min=0.5,
    roam_max=1.5,
    dwell_min=0.5,
    dwell_max=2,
    cooldown=0.3,
    search_radius=9,
    shuns_tags=2,
)
FIELDS = """position velocity slot occupying seat seat_lost footprint heartbeats request roam_left
    wing_fold forward up travelled route_lengths pace mark dwell_left"""
HOLDING = ("Planning", "Approaching", "Touchdown", "Perched", "TakingOff")
NEXT = {
    "Disabled": {"FreeFlight"},
    "FreeFlight": {"Selecting"},
    "Selecting": {"FreeFlight", "Planning"},
    "Planning": {"FreeFlight", "Approaching"},
    "Approaching": {"Touchdown", "AbortRecovery"},
    "Touchdown": {"Perched", "TakingOff"},
    "Perched": {"TakingOff"},
    "TakingOff": {"FreeFlight", "Touchdown", "AbortRecovery"},
    "AbortRecovery": {"FreeFlight", "InterventionRequired"},
    "InterventionRequired": {"FreeFlight"},
}


class Storm:
    def __init__(self, engine, seed, birds=24, history=0, **options):
        self.world = tw.World(
            engine=engine, seed=seed, history=history, threads=options.pop("threads", 1)
        )
        self.flock = perch.Flock(
            self.world, SETTINGS, flight=perch.Boids(low=(-8, 2, -8), high=(8, 7, 8)), **options
        )
        self.scene, self.chance = self.flock.scene, random.Random(seed)
        self.asked = set()
        self.scene.add_ground()
        self.raft = self.scene.add_platform()
        self.scene.add_box((0, 0.5, 0), (4, 1, 1), platform=self.raft)
        for x in (-1.5, -0.5, 0.5, 1.5):
            self.scene.add_slot((x, 1, 0), platform=self.raft)
        for _ in range(16):
            self.add_slot()
        self.balls = [self.scene.add_sphere(self.point(), 1.0) for _ in range(3)]
        for _ in range(birds):
            self.flock.spawn(self.point(), (3, 0, 2))
        self.flock.population.on_transition(self.meddle)
        self.flock.population.on_event()(self.meddle)

    def point(self):
        return self.chance.uniform(-7, 7), self.chance.uniform(2, 6), self.chance.uniform(-7, 7)

    def add_slot(self):
        up, size = (
            self.chance.choice([(0, 1, 0)] * 3 + [(0, -1, 0)]),
            self.chance.choice([0.1] + [0.3] * 7),
        )
        self.scene.add_slot(
            self.point(), up=up, size=size, tags=self.chance.choice([0] * 6 + [1, 2])
        )

    def meddle(self, bird):
        if self.chance.random() < 0.08:
            self.command(bird)

    def command(self, bird):
        name = self.chance.choice(
            ["land", "land_on", "cancel", "depart", "enable", "disable", "release"]
        )
        if name == "land_on":
            slot = self.chance.choice(self.scene.slots)
            self.asked.add((bird.id, slot))
            self.flock.land(bird, slot)
        else:
            getattr(self.flock, name)(bird)

    def stir(self):
        scene, chance, birds, t = (
            self.scene,
            self.chance,
            self.flock.population,
            self.world.ticks * DT,
        )
        turn = (math.sin(0.5 * t), 0, math.cos(0.5 * t))
        scene.move_platform(
            self.raft, (3 - 3 * math.cos(0.4 * t), 0.1 * math.sin(t), 0), forward=turn
        )
        scene.move_obstacle(self.balls[0], (6 * math.sin(t), 4, 6 * math.cos(0.7 * t)))
        bird, slot, roll = (
            birds[chance.randrange(len(birds))],
            chance.choice(scene.slots[4:]),
            chance.random(),
        )
        if roll < 0.015:
            scene.remove_slot(slot)
            self.add_slot()
        elif roll < 0.025:
            scene.revoke(slot)
        elif roll < 0.03:
            scene.move_slot(slot, self.point())
        elif roll < 0.045:
            scene.move_obstacle(chance.choice(self.balls[1:]), bird.context.position)
        elif roll < 0.048:
            scene.scare(self.point(), reach=5)
        elif roll < 0.07:
            self.command(bird)
        elif roll < 0.2 and bird.is_in("Disabled"):
            self.flock.enable(bird)
        elif roll < 0.3 and bird.is_in("InterventionRequired"):
            self.flock.release(bird)

    def run(self, ticks):
        for _ in range(ticks):
            self.stir()
            self.world.tick()


class Checker:
    """Compares each bird before and after a tick. The state before is the one that ran."""

    def __init__(self, storm):
        self.storm, self.flock, self.scene = storm, storm.flock, storm.scene
        self.seen, self.reasons, self.heard = Counter(), Counter(), []
        self.flock.population.on_event()(lambda bird, event: self.heard.append((bird.id, event)))
        self.birds = self.look()
        self.landed = {}
        self.roamed, self.held_for, self.spent = Counter(), Counter(), Counter()

    def look(self):
        population = self.flock.population
        columns = {name: getattr(population.context, name).copy() for name in FIELDS.split()}
        return [
            SimpleNamespace(
                actor=bird,
                state=self.flock.state(bird),
                lease=bird.lease(perch.Claim),
                **{name: column[row] for name, column in columns.items()},
            )
            for row, bird in enumerate(population)
        ]

    def run(self, ticks):
        for _ in range(ticks):
            self.storm.stir()
            self.slots = {slot: self.scene.slot(slot) for slot in self.scene.slots}
            self.heard.clear()
            self.storm.world.tick()
            before, self.birds = self.birds, self.look()
            for old, new in zip(before, self.birds, strict=True):
                events = [event for sender, event in self.heard if sender == new.actor.id]
                self.check(old, new, events)
            using = [b.slot for b in self.birds if b.state in HOLDING[1:] and not b.seat_lost]
            assert len(using) == len(set(using))

    def check(self, old, new, events):
        self.seen[old.state] += 1
        assert new.state in NEXT[old.state] | {old.state, "Disabled"}
        self.check_motion(old, new)
        self.check_lease(old, new)
        self.check_events(new, events)
        failures = [event.reason for event in events if isinstance(event, perch.Failed)]
        self.spent[new.actor.id] += 1
        getattr(self, old.state.lower())(old, new, failures)
        if new.state != old.state:
            self.spent[new.actor.id] = 0

    def check_motion(self, old, new):
        """A second mover would add a second step, and a missing one would leave none."""
        if old.state != "Disabled":
            assert distance(new.position, old.position + new.velocity * DT) < 1e-12
            assert distance(new.velocity, old.velocity) <= SETTINGS.acceleration * DT + 1e-9
        assert abs(new.forward @ new.up) < 1e-9
        assert distance(new.forward, old.forward) < 0.17

    def check_lease(self, old, new):
        bird = new.actor.id
        if new.state not in HOLDING:
            assert not new.lease.held
        elif new.state != "Planning" and not new.seat_lost:
            assert new.lease.held
            assert new.lease.slot == new.slot % 2**24
            assert new.slot in self.slots
        self.held_for[bird] = self.held_for[bird] + 1 if old.state in HOLDING else 0
        if old.state in HOLDING:
            assert new.heartbeats == self.held_for[bird] // 15

    def check_events(self, new, events):
        for event in events:
            if isinstance(event, perch.Landed):
                assert self.landed.setdefault(new.actor.id, event) is event
            elif isinstance(event, perch.Departed):
                assert self.landed.pop(new.actor.id).slot == event.slot
            else:
                assert event.reason != perch.Reason.NONE
                self.reasons[event.reason] += 1
        assert new.occupying == (new.actor.id in self.landed)

    def disabled(self, old, new, failures):
        assert distance(new.position, old.position) == distance(new.velocity, old.velocity) == 0
        self.roamed[new.actor.id] = 0

    def freeflight(self, old, new, failures):
        self.roamed[new.actor.id] += 1
        if new.state == "Selecting" and new.request == -2:
            assert self.roamed[new.actor.id] * DT >= SETTINGS.roam_min - 1e-9

    def selecting(self, old, new, failures):
        assert new.state != "Selecting"
        if new.state == "Planning":
            slot = self.slots[new.slot]
            assert slot.size >= SETTINGS.radius
            assert not slot.tags & 2
            is_near = distance(slot.position, old.position) <= SETTINGS.search_radius
            assert is_near or (new.actor.id, new.slot) in self.storm.asked
        self.check_cooldown(new, failures)

    def planning(self, old, new, failures):
        assert self.spent[new.actor.id] <= 7
        if new.state == "Approaching":
            assert distance(new.mark, old.position) == 0
            assert not new.actor.context.blocked
        self.check_cooldown(new, failures)

    def check_cooldown(self, new, failures):
        if new.state == "FreeFlight":
            assert len(failures) == 1
            assert new.roam_left >= SETTINGS.cooldown

    def approaching(self, old, new, failures):
        self.roamed[new.actor.id] = 0
        assert len(failures) == (new.state == "AbortRecovery")
        if new.state == "Approaching":
            assert new.travelled > old.travelled
            assert distance(new.position, new.mark) < 0.3
            left = new.route_lengths[-1] - old.travelled
            assert (
                new.pace <= math.sqrt(0.9**2 + 2 * SETTINGS.braking * left) + 1e-9
                or new.pace < old.pace
            )
        if new.state == "Touchdown":
            assert new.pace < 1.5

    def touchdown(self, old, new, failures):
        if new.state == "Perched":
            assert new.occupying
            self.check_stance(new, 0.01)

    def perched(self, old, new, failures):
        if new.state == "Perched":
            assert new.occupying
            assert new.dwell_left > 0
            assert new.wing_fold == 1 or new.wing_fold > old.wing_fold
            self.check_stance(new, 1e-6 if self.spent[new.actor.id] > 10 else 0.01)

    def check_stance(self, new, tolerance):
        slot = self.slots[new.slot]
        assert distance(new.position, slot.position + SEAT * np.array(slot.up)) < 0.0073 + tolerance
        assert min(new.forward @ slot.forward, new.up @ slot.up) > 0.99
        side = np.cross(slot.up, slot.forward) * 0.35 * SETTINGS.radius
        for leg, spot in zip(self.flock.legs(new.actor), (side, -side), strict=True):
            assert distance(leg.foot, slot.position + spot) < tolerance
            assert abs(distance(leg.hip, leg.knee) - 0.06) < 1e-9
            assert abs(distance(leg.knee, leg.foot) - 0.06) < 1e-9

    def takingoff(self, old, new, failures):
        if new.state in ("FreeFlight", "AbortRecovery") and not new.seat_lost:
            assert distance(old.position, new.seat) > new.footprint + SETTINGS.radius
        if new.state in ("Touchdown", "AbortRecovery"):
            assert failures == [perch.Reason.BLOCKED]

    def abortrecovery(self, old, new, failures):
        assert self.spent[new.actor.id] < 600
        assert failures == [perch.Reason.TRAPPED] * (new.state == "InterventionRequired")

    def interventionrequired(self, old, new, failures):
        speed = np.linalg.norm(old.velocity)
        assert np.linalg.norm(new.velocity) <= max(speed - SETTINGS.acceleration * DT, 0) + 1e-9
