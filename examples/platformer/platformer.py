"""A platformer in pygame-ce. Arrows run, space jumps, and W prints why the player did that."""

from pathlib import Path
from typing import Literal

import player_logic
import pygame
from player_logic import Ledge

import tickwise as tw

SIZE = (800, 450)
START = tw.Vec2(100, 380)
LEDGES = [Ledge(0, 300, 380), Ledge(400, 560, 330), Ledge(620, 800, 260), Ledge(250, 480, 180)]
COLOURS = {"Stand": "white", "Run": "white", "Coyote": "orange", "Jump": "green", "Fall": "skyblue"}


class Game:
    def __init__(self, engine: Literal["python", "native"] = "python") -> None:
        graph = tw.load(Path(__file__).with_name("player.yaml"), logic=player_logic)
        self.world = tw.World(hz=60, engine=engine)
        players = self.world.add(graph, operators=[player_logic.physics])
        self.player = players.spawn(pos=START)
        self.world.shared(player_logic.Level).ledges = tw.array(LEDGES)
        self.held: set[int] = set()

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYUP:
            self.held.discard(event.key)
        elif event.type == pygame.KEYDOWN:
            self.held.add(event.key)
            if event.key == pygame.K_SPACE:
                self.player.signal("jump")
            elif event.key == pygame.K_w:
                print(self.player.why())

    def update(self, elapsed: float) -> None:
        self.player.intents.steer = (pygame.K_RIGHT in self.held) - (pygame.K_LEFT in self.held)
        self.world.advance(elapsed, max_ticks=5)
        body = self.player.context
        if body.pos.y > SIZE[1] + 100:
            body.pos, body.rise = (START.x, 0), 0.0

    def draw(self, screen: pygame.Surface) -> None:
        screen.fill("gray10")
        for left, right, top in LEDGES:
            pygame.draw.rect(screen, "gray50", (left, top, right - left, 12))
        body, state = self.player.context, str(self.player.state()).rpartition(".")[2]
        pygame.draw.rect(screen, COLOURS[state], (body.pos - (10, 30), (20, 30)))


def main() -> None:
    pygame.init()
    screen, clock, game = pygame.display.set_mode(SIZE), pygame.time.Clock(), Game()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            game.handle(event)
        game.update(clock.tick(60) / 1000)
        game.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
