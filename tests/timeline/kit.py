"""Worlds for the tests of saves, reloads and recordings."""

import json

import tickwise as tw
from tests.timeline import town


def empty_town(text=town.TEXT, logic=town, **settings):
    world = tw.World(**{"hz": 165, "history": 16, "seed": 7} | settings)
    people = world.add(tw.loads(text, logic), [town.motor], inbox=64)
    people.on_fault(lambda actor: None)
    return world, people


def busy_town(**settings):
    """It has something of everything, and input that waits for the next tick."""
    world, people = empty_town(**settings)
    ann, bob = people.spawn(key="ann", courage=2.0), people.spawn(key=9, x=-0.0)
    people.spawn_many(5, x=[0.1, 0.2, 0.3, 0.4, 0.5])
    people[2].despawn()
    world.shared(town.Weather).gusts = [0.25, 0.5, 1 / 3]
    world.leases(town.Bench).slots = 3
    people[3].time_scale = 0.5
    people[4].signal("trip")
    run(world, 20)
    people[5].suspend()
    ann.intents.threat = 6.0
    bob.signal("hit")
    run(world, 1)

    @people.on_enter("Hurt")
    def call_for_help(actor):
        people.spawn(key="medic", x=4.0).signal("hit")
        actor.send(town.Shout(volume=3.0))
        people.remove_listener(call_for_help)

    run(world, 1)
    ann.signal("hit")
    ann.send(town.Shout(volume=8.0))
    return world, people


def run(world, ticks):
    """The checksum after each tick."""
    sums = []
    for _ in range(ticks):
        world.tick()
        sums.append(world.checksum())
    return sums


def world_of(text, logic=None, operators=(), **settings):
    world = tw.World(**settings)
    return world, world.add(tw.loads("tickwise: 1\nname: Test\n" + text, logic), operators)


def edit_save(path, change):
    document = json.loads(path.read_text())
    document["checksum"] = None
    change(document)
    path.write_text(json.dumps(document))
