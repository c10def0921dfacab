"""Vectors go to and from pygame with no cast. `.ci/types` checks this."""

import pygame

import tickwise as tw


class Pack(tw.Context):
    pos: tw.Vec2


def place(pack: Pack, surface: pygame.Surface) -> None:
    pack.pos = pygame.Vector2(1, 2)
    pack.pos = pack.pos.move_towards(pygame.Vector2(), 1)
    pygame.draw.circle(surface, "red", pack.pos, 4)
