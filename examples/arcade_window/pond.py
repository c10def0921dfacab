"""An arcade window full of fish that flee from the mouse. Each sprite owns an actor."""

import math
import random
from pathlib import Path

import arcade

import tickwise as tw

WIDTH, HEIGHT = 800, 450
COLOURS = {"Drift": arcade.color.GOLD, "Flee": arcade.color.RED, "Rest": arcade.color.WHITE}


class Swim(tw.Operation):
    speed: float = 0.0
    away: bool = False


@tw.operator
class Fins:
    """Takes `actor`, so it may move the actor's sprite."""

    def __init__(self) -> None:
        self.mouse = (-1000.0, -1000.0)

    def update(self, actor: tw.Actor, swim: Swim, tick: tw.Tick) -> None:
        fish = actor.owner
        if swim.away:
            fish.radians = math.atan2(fish.center_x - self.mouse[0], fish.center_y - self.mouse[1])
        fish.center_x = (fish.center_x + math.sin(fish.radians) * swim.speed * tick.dt) % WIDTH
        fish.center_y = (fish.center_y + math.cos(fish.radians) * swim.speed * tick.dt) % HEIGHT


class Pond(arcade.Window):
    def __init__(self, count: int = 200) -> None:
        super().__init__(WIDTH, HEIGHT, "Pond")
        graph = tw.load(Path(__file__).with_name("fish.yaml"), logic=[Swim])
        self.world, self.fins = tw.World(), Fins()
        self.sprites = arcade.SpriteList[arcade.Sprite]()
        self.school = self.world.add(graph, operators=[self.fins])
        for _ in range(count):
            fish = arcade.SpriteSolidColor(6, 16, angle=random.uniform(0, 360))
            fish.position = random.uniform(0, WIDTH), random.uniform(0, HEIGHT)
            self.sprites.append(fish)
            self.school.spawn(owner=fish)

        @self.school.on_enter()
        def tint(actor: tw.Actor, state: str) -> None:
            actor.owner.color = COLOURS[state]

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self.fins.mouse = (x, y)

    def on_update(self, delta_time: float) -> None:
        self.school.intents.danger = [math.dist(f.position, self.fins.mouse) for f in self.sprites]
        self.world.advance(delta_time, max_ticks=5)

    def on_draw(self) -> None:
        self.clear(arcade.color.DARK_MIDNIGHT_BLUE)
        self.sprites.draw()


if __name__ == "__main__":
    Pond().run()
