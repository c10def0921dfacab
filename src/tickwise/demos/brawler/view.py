"""Draws the duel. It keeps nothing between frames, so whatever the world rewinds, it shows."""

import pygame
from pygame import Surface, Vector2

import tickwise as tw
from tickwise.demos.brawler import figure, scenery
from tickwise.demos.brawler.fight import Fight
from tickwise.demos.brawler.hud import Hud

_IMPACT_SECONDS = 0.2
_SPARK = "#fff4c2"


class View:
    def __init__(self, fight: Fight) -> None:
        self.fight = fight
        self.backdrop = scenery.paint_backdrop()
        outfits = {fight.hero: figure.HERO, fight.rival: figure.RIVAL}
        self.sprites = {fighter: figure.make_sprites(outfit) for fighter, outfit in outfits.items()}
        self.hud = Hud(fight)

    def draw(self, window: Surface, is_rewinding: bool, is_autoplaying: bool) -> None:
        stage = self.backdrop.copy()
        fighters = sorted(self.sprites, key=lambda fighter: fighter.is_in("Combo"))
        for fighter in fighters:
            self._shadow(stage, fighter)
        for fighter in fighters:
            self._fighter(stage, fighter)
        for fighter in fighters:
            if (age := _impact_age(fighter)) is not None:
                self._spark(stage, fighter, age)
                shake = round((3 if fighter.is_in("Down") else 1.4) * (1 - age))
                stage.scroll(shake * (-1) ** self.fight.world.ticks, 0)
        if is_rewinding:
            self._tape_effect(stage)
        window.blit(pygame.transform.scale(stage, window.get_size()))
        self.hud.draw(window, is_rewinding, is_autoplaying)

    def _shadow(self, stage: Surface, fighter: tw.Actor) -> None:
        shadow = Surface((44, 8), pygame.SRCALPHA)
        pygame.draw.ellipse(shadow, (24, 16, 38, 110), shadow.get_rect())
        stage.blit(shadow, (fighter.context.x - 22, scenery.GROUND - 3))

    def _fighter(self, stage: Surface, fighter: tw.Actor) -> None:
        cell = Surface(figure.CELL, pygame.SRCALPHA)
        pose = self.fight.bridge.animator(fighter).pose()
        self.sprites[fighter].draw(cell, pose, (0, 0), flip=fighter.context.facing < 0)
        if (age := _impact_age(fighter)) is not None and age < 0.3:
            cell.fill((110, 90, 70), special_flags=pygame.BLEND_RGB_ADD)
        stage.blit(cell, (fighter.context.x - figure.FEET[0], scenery.GROUND - figure.FEET[1]))

    def _spark(self, stage: Surface, fighter: tw.Actor, age: float) -> None:
        centre = Vector2(fighter.context.x + fighter.context.facing * 9, scenery.GROUND - 46)
        size = 26 if fighter.is_in("Down") else 16
        for ray in range(9):
            way = Vector2(size * (1 if ray % 2 else 0.7), 0).rotate(
                ray * 40 + fighter.context.health
            )
            colour = _SPARK if ray % 2 else "#ffa23c"
            inner, outer = centre + way * (0.2 + age), centre + way * (0.7 + age * 0.6)
            pygame.draw.line(stage, colour, inner, outer, 2 if age < 0.5 else 1)
        pygame.draw.circle(stage, _SPARK, centre, 6 * (1 - age * 2))

    def _tape_effect(self, stage: Surface) -> None:
        width, height = stage.get_size()
        grey = pygame.transform.grayscale(stage)
        grey.set_alpha(150)
        stage.blit(grey)
        stage.fill((0, 22, 52), special_flags=pygame.BLEND_RGB_ADD)
        for y in range(0, height, 3):
            stage.fill((14, 14, 14), (0, y, width, 1), special_flags=pygame.BLEND_RGB_SUB)
        for band in range(2):
            y = (self.fight.world.ticks * 2 + band * 130) % (height - 4)
            stage.subsurface(0, y, width, 4).scroll(5, 0)


def _impact_age(fighter: tw.Actor) -> float | None:
    """From 0 to 1 in the moments after a blow has landed on it."""
    is_struck = fighter.is_in("Hurt") or fighter.is_in("Down")
    age = fighter.seconds() / _IMPACT_SECONDS
    return age if is_struck and age < 1 else None
