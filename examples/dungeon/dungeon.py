"""A top-down action game. Run it with --plain for the version that does not use Tickwise."""

import sys
from pathlib import Path

import plain
import pygame
import with_tickwise
from level import CHOICES, HERMIT, WORDS, Scene

SAVE = Path("dungeon_save.json")
BUTTONS = {
    pygame.K_x: "attack",
    pygame.K_z: "dodge",
    pygame.K_c: "drink",
    pygame.K_RETURN: "confirm",
    pygame.K_TAB: "select",
    pygame.K_ESCAPE: "escape",
}
HELP = "arrows walk   X attack   Z dodge   C drink   Enter talk   Tab choose   Esc pause"
LOOKS = {
    "hero": ("skyblue", 11),
    "grunt": ("tomato", 12),
    "archer": ("palegreen", 10),
    "rat": ("tan", 7),
    "king": ("orchid", 20),
    "arrow": ("white", 3),
}
RINGS = {"Slash": 35, "Backslash": 40, "Thrust": 50, "Attack": 20, "Dodge": 16, "Drink": 16}


def draw(window: pygame.Surface, font: pygame.Font, scene: Scene, hint: str) -> None:
    def write(words: str, x: float, y: float, colour: str = "white") -> None:
        window.blit(font.render(words, True, colour), (x, y))

    window.fill("gray12")
    pygame.draw.circle(window, "wheat", HERMIT, 11)
    write("hermit", HERMIT[0] + 15, HERMIT[1] - 24, "wheat")
    for kind, state, pos, hp in scene.sprites:
        colour, radius = LOOKS.get(kind, ("gold", 5))
        pygame.draw.circle(window, "white" if state in ("Hurt", "Stunned") else colour, pos, radius)
        if state in RINGS:
            pygame.draw.circle(window, colour, pos, RINGS[state], 2)
        if hp > 0:
            window.fill(colour, (pos[0] - 2 * hp, pos[1] - radius - 8, 4 * hp, 3))
    write(f"score {scene.score}    bag: {', '.join(scene.bag) or 'empty'}", 12, 10)
    write(hint, 12, 456, "gray60")
    if scene.screen in WORDS:
        window.fill("gray22", (150, 340, 500, 90))
        write(WORDS[scene.screen], 170, 356)
        for place, choice in enumerate(CHOICES.get(scene.screen, ())):
            write(choice, 190 + 120 * place, 394, "gold" if place == scene.cursor else "gray60")


def play_frame(game: plain.Game | with_tickwise.Game, pressed: set[int], held: set[int]) -> None:
    if isinstance(game, with_tickwise.Game):
        world = game.world
        if pygame.K_s in pressed:
            world.save(SAVE)
        if pygame.K_l in pressed and SAVE.exists():
            world.restore(SAVE)
        if pygame.K_r in held:
            world.rewind(max(world.ticks - 2, world.oldest_tick))
            return
    across = (pygame.K_RIGHT in held) - (pygame.K_LEFT in held)
    down = (pygame.K_DOWN in held) - (pygame.K_UP in held)
    share = 0.5**0.5 if across and down else 1.0
    game.tick((across * share, down * share), {BUTTONS[key] for key in pressed & BUTTONS.keys()})


def main(is_plain: bool = False) -> Scene:
    pygame.init()
    window, font = pygame.display.set_mode((800, 480)), pygame.Font(None, 20)
    game, clock = plain.Game() if is_plain else with_tickwise.Game(), pygame.Clock()
    hint = HELP if is_plain else f"{HELP}   R rewind   S save   L load"
    held: set[int] = set()
    while (scene := game.scene()).screen != "Quit" and not pygame.event.get(pygame.QUIT):
        draw(window, font, scene, hint)
        pygame.display.flip()
        clock.tick(60)
        pressed = set()
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.KEYDOWN:
                pressed.add(event.key)
                held.add(event.key)
            elif event.type == pygame.KEYUP:
                held.discard(event.key)
        play_frame(game, pressed, held)
    return scene


if __name__ == "__main__":
    main(is_plain="--plain" in sys.argv)
