"""Puts the graphs in a world, and shows that world to the window."""

from level import HERMIT, KING, PATROLS, START, THRONE, Scene, Sprite

import tickwise as tw
from with_tickwise import logic


class Game:
    def __init__(self) -> None:
        self.world = tw.World(hz=60, history=600)
        self.cast = cast = self.world.add_all(logic)
        self.hero = cast["hero"].spawn(key="hero", pos=START, hp=10)
        self.story = cast["story"].spawn(key="story", hero=self.hero, hermit=HERMIT)
        for kind, route in [*PATROLS, (KING, [THRONE])]:
            cast["foe"].spawn(kind=kind, hp=kind.hp, pos=route[0], route=route, hero=self.hero)

    def tick(self, steer: tuple[float, float], pressed: set[str]) -> None:
        self.hero.intents.steer = steer
        self.world.signal(*pressed)
        self.world.resume() if self.story.is_in("Play") else self.world.suspend(but="story")
        self.world.tick()

    def scene(self) -> Scene:
        hero, story, cast = self.hero.context, self.story, self.cast
        sprites = [Sprite(a.context.item or "coin", "", a.context.pos, 0) for a in cast["loot"]]
        for a in cast["foe"]:
            sprites.append(Sprite(a.context.kind.name, a.state(), a.context.pos, a.context.hp))
        sprites += [Sprite("arrow", "", a.context.pos, 0) for a in cast["arrow"]]
        sprites.append(Sprite("hero", self.hero.state(), hero.pos, hero.hp))
        return Scene(sprites, str(story.state()), story.context.cursor, hero.score, list(hero.bag))
