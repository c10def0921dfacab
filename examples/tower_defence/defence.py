"""A tower defence in pygame-ce. Click to build, hold R to rewind, S saves and L loads."""

from pathlib import Path
from typing import Literal

import defence_logic as logic
import pygame

import tickwise as tw

PRICE = 50
SAVE = Path("defence_save.json")


class Game:
    def __init__(self, engine: Literal["python", "native"] = "python") -> None:
        self.world = tw.World(hz=60, history=600, engine=engine)
        matches, self.creeps, self.towers = (
            self.world.add(tw.load(Path(__file__).with_name(name), logic=logic))
            for name in ("match.yaml", "creep.yaml", "tower.yaml")
        )
        # With a key, the handle still works after a load.
        self.match = matches.spawn(key="match")
        matches.on_event(logic.Release)(
            lambda _, event: self.creeps.spawn(hp=event.hp, pos=logic.ROAD[0], road=logic.ROAD[1:])
        )
        self.creeps.on_event(logic.Gone)(lambda creep: creep.despawn())

    def build(self, x: float, y: float) -> None:
        if self.match.context.gold >= PRICE and self.match.is_in("Playing"):
            self.match.context.gold -= PRICE
            self.towers.spawn(pos=(x, y))

    def tick(self) -> None:
        seen, creeps = self.world.shared(logic.Creeps), self.creeps
        seen.ids, seen.places = creeps.ids, creeps.context.pos
        self.match.intents.creeps = len(creeps)
        self.world.tick()

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.build(*event.pos)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_s:
            self.world.save(SAVE)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_l and SAVE.exists():
            self.world.restore(SAVE)

    def draw(self, screen: pygame.Surface, font: pygame.Font) -> None:
        screen.fill("gray10")
        pygame.draw.lines(screen, "gray30", False, logic.ROAD, 24)
        for creep in self.creeps:
            pygame.draw.circle(screen, "tomato", creep.context.pos, 5 + min(creep.context.hp, 10))
        for tower in self.towers:
            body = tower.context
            pygame.draw.circle(screen, "gray25", body.pos, tower.parameters.reach, 1)
            pygame.draw.circle(screen, "skyblue", body.pos, 12)
            if tower.is_in("Fire"):
                pygame.draw.line(screen, "yellow", body.pos, body.aim, 3)
        score = self.match.context
        words = f"wave {score.wave}    gold {score.gold}    lives {score.lives}    "
        words += "game over: hold R" if self.match.is_in("GameOver") else f"a tower costs {PRICE}"
        screen.blit(font.render(words, True, "white"), (16, 16))


def main() -> None:
    pygame.init()
    screen, font = pygame.display.set_mode((800, 450)), pygame.Font(None, 28)
    clock, game = pygame.time.Clock(), Game()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            game.handle(event)
        if pygame.key.get_pressed()[pygame.K_r]:
            game.world.rewind(tick=max(game.world.ticks - 2, game.world.oldest_tick))
        elif game.match.is_in("Playing"):
            game.tick()
        game.draw(screen, font)
        pygame.display.flip()
        clock.tick(60)


if __name__ == "__main__":
    main()
