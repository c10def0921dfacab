"""Puts the graphs in a world, and shows that world to the window."""

from pathlib import Path
from typing import Literal

from level import HERMIT, KING, PATROLS, START, THRONE, Scene, Sprite

import tickwise as tw
from with_tickwise import logic


class Game:
    def __init__(self, engine: Literal["python", "native"] = "python") -> None:
        self.world = tw.World(hz=60, history=600, engine=engine)
        self.loot, self.arrows = self.world.add(logic.loot), self.world.add(logic.arrow)
        self.enemies, self.kings, heroes, stories = (
            self.world.add(tw.load(Path(__file__).with_name(f"{name}.yaml"), logic))
            for name in ("enemy", "king", "hero", "story")
        )
        self.hero = heroes.spawn(key="hero", pos=START)
        self.story = stories.spawn(key="story", hero=self.hero, hermit=HERMIT)
        for kind, route in PATROLS:
            self.enemies.spawn(kind=kind, hp=kind.hp, pos=route[0], route=route, hero=self.hero)
        self.kings.spawn(kind=KING, hp=KING.hp, pos=THRONE, hero=self.hero)
        self.cast = self.loot, self.arrows, self.enemies, self.kings, heroes

    def tick(self, steer: tuple[float, float], pressed: set[str]) -> None:
        self.hero.intents.steer = steer
        for name in pressed:
            (self.hero if name in ("attack", "dodge", "drink") else self.story).signal(name)
        for population in self.cast:
            population.resume() if self.story.is_in("Play") else population.suspend()
        self.world.tick()

    def scene(self) -> Scene:
        hero = self.hero.context
        sprites = [Sprite(a.context.item or "coin", "", a.context.pos, 0) for a in self.loot]
        for foe in (*self.enemies, *self.kings):
            body = foe.context
            sprites.append(Sprite(body.kind.name, foe.state(), body.pos, body.hp))
        sprites += [Sprite("arrow", "", arrow.context.pos, 0) for arrow in self.arrows]
        sprites.append(Sprite("hero", self.hero.state(), hero.pos, hero.hp))
        screen = str(self.story.state()).removeprefix("Game.")
        return Scene(sprites, screen, self.story.context.cursor, hero.score, list(hero.bag))
