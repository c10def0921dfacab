"""Actors with animators, which are saved in the middle of cross-fades."""

from pathlib import Path

import tickwise as tw
from tickwise import animation
from tickwise.animation import logic

CONTROLLER = Path(__file__).with_name("hero_animator.yaml")
LOGIC = logic


def logic_to_play():
    return [logic, bridge()]


def bridge():
    return animation.AnimatorBridge(
        animation.loads_controller(CONTROLLER.read_text()),
        parameters={0: "speed", 1: "combo"},
        triggers={0: "swing"},
        states={0: "Slash", 1: "Thrust"},
        markers={0: "hit", 1: "step"},
    )


def build(load, engine):
    world = tw.World(engine=engine)
    world.add(load("hero.yaml"), [bridge()])
    return world


def populate(world):
    world.population("Hero").spawn(key="hero")
    world.population("Hero").spawn(combo=1)


def give_input(world, tick):
    heroes = world.population("Hero")
    heroes.intents.speed[:] = (heroes.ids + tick // 4) % 5
    heroes[0].intents.aim = [tick / 4, -1.0]
    heroes.signals.attack[:] = (heroes.ids * 5 + tick) % 18 == 7


def correct(world):
    world.actor("hero").intents.speed = 3.5
