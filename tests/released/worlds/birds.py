"""A perch flock that lands, rides a platform and is scared off."""

import tickwise as tw
from tickwise import perch
from tickwise.perch import logic

LOGIC = logic
FLOCKS = {}


def build(load, engine):
    world = tw.World(hz=15, seed=2, engine=engine)
    settings = perch.Settings(roam_min=0.1, roam_max=1.0, dwell_min=0.3, dwell_max=1.0)
    FLOCKS[world] = perch.Flock(world, settings, flight=perch.Boids(sight=5.0), name="birds")
    return world


def populate(world):
    flock = FLOCKS[world]
    scene = flock.scene
    scene.add_ground()
    scene.add_capsule((-5, 4, 0), (5, 4, 0), radius=0.02)
    scene.add_sphere((0, 9, 6), 1.0)
    scene.add_slot((0, 4.02, 0))
    scene.add_slot((2, 4.02, 0), appeal=1.0)
    boat = scene.add_platform((0, 3, 3))
    scene.add_box((0, -0.5, 0), (2, 0.9, 1), platform=boat)
    scene.add_slot((0, 0, 0), platform=boat)
    flock.land(flock.spawn((-3, 5, 0), velocity=(3, 0, 0), key="robin"), scene.slots[0])
    flock.spawn_many([(-4, 6, 2), (7, 5, 1)], [(4, 0, 0), (-4, 0, 0)])


def give_input(world, tick):
    flock = FLOCKS[world]
    if tick % 12 == 0:
        flock.scene.move_slot(flock.scene.slots[1], (2 + tick / 1200, 4.02, 0))
    if tick == 25:
        flock.land(flock.population[2])
    if tick == 34:
        flock.scene.scare((0, 4, 0))


def correct(world):
    FLOCKS[world].cancel(world.actor("robin"))
