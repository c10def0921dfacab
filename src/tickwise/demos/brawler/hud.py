"""Health, the combo count, and a strip that shows the hero's clip with its markers."""

from typing import Any

import pygame
from pygame import Rect, Surface

import tickwise as tw
from tickwise.demos.brawler.fight import HISTORY, HZ, Fight
from tickwise.demos.brawler.figure import HERO, INK, RIVAL

_TEXT, _DIM, _TRACK = "#fff4e0", "#b5a3c4", "#3d2c55"
_GOLD, _RED, _BLUE = "#ffc93c", "#ff6b57", "#7fd4ff"
_COMBO = ("Jab", "Cross", "Kick", "Uppercut")
_KEYS = "A / D or arrows: move      Space: attack      Hold R: rewind"


class Hud:
    def __init__(self, fight: Fight) -> None:
        self.fight = fight
        self._fonts = {size: pygame.Font(None, size) for size in (22, 26, 34, 72)}

    def draw(self, window: Surface, is_rewinding: bool, is_autoplaying: bool) -> None:
        fight, middle = self.fight, window.get_width() // 2
        self._health(window, fight.hero, "YOU", HERO.cloth, Rect(middle - 520, 34, 440, 24))
        self._health(window, fight.rival, "RIVAL", RIVAL.cloth, Rect(middle + 80, 34, 440, 24))
        score = f"{fight.rival.context.falls} : {fight.hero.context.falls}"
        self._write(window, score, 72, _TEXT, center=(middle, 48))
        if is_rewinding:
            self._write(window, "<<  REWIND", 72, _BLUE, center=(middle, 170))
        elif not all(fighter.context.health for fighter in fight.fighters):
            self._write(window, "KNOCKOUT", 72, _RED, center=(middle, 170))
        elif (streak := max(fighter.context.streak for fighter in fight.fighters)) > 1:
            self._write(window, f"{streak} HITS", 72, _GOLD, center=(middle, 170))
        self._panel(window, is_autoplaying)

    def _health(
        self, window: Surface, fighter: tw.Actor, name: str, colour: str, bar: Rect
    ) -> None:
        pygame.draw.rect(window, INK, bar.inflate(8, 8), border_radius=6)
        pygame.draw.rect(window, _TRACK, bar, border_radius=3)
        left = Rect(bar.topleft, (bar.width * fighter.context.health / 100, bar.height))
        if fighter is self.fight.hero:
            left.right = bar.right
            self._write(window, name, 34, _TEXT, topleft=bar.move(0, 10).bottomleft)
        else:
            self._write(window, name, 34, _TEXT, topright=bar.move(0, 10).bottomright)
        if left.width:
            pygame.draw.rect(window, colour, left, border_radius=3)
            window.fill((30, 30, 30), (left.topleft, (left.width, 8)), pygame.BLEND_RGB_ADD)

    def _panel(self, window: Surface, is_autoplaying: bool) -> None:
        panel = Rect(0, window.get_height() - 112, window.get_width(), 112)
        shade = Surface(panel.size, pygame.SRCALPHA)
        shade.fill((*INK[:3], 225))
        window.blit(shade, panel)
        top = panel.top + 14
        for number, move in enumerate(_COMBO):
            chip, is_active = Rect(48 + number * 102, top + 22, 94, 30), self.fight.hero.is_in(move)
            pygame.draw.rect(window, _GOLD if is_active else _TRACK, chip, border_radius=6)
            label = self._fonts[26].render(move, True, INK if is_active else _DIM)
            window.blit(label, label.get_rect(center=chip.center))
        self._write(window, f"graph: {self.fight.hero.state()}", 22, _DIM, topleft=(48, top))
        self._clip(window, Rect(496, top + 22, 470, 30))
        self._history(window, Rect(1016, top + 22, 214, 30))
        keys = (
            f"Playing itself: press a key to take over.      {_KEYS}" if is_autoplaying else _KEYS
        )
        self._write(window, keys, 22, _TEXT, center=(panel.centerx, panel.bottom - 22))

    def _clip(self, window: Surface, bar: Rect) -> None:
        samples = self.fight.bridge.animator(self.fight.hero).pose()[0].samples
        sample = max(samples, key=lambda each: each.weight)
        self._meter(window, bar, f"animator: {sample.clip}", sample.phase, "#2b8f7c")
        for marker in self.fight.controller.clips[sample.clip].markers:
            x, name = bar.left + round(bar.width * marker.at), marker.name
            colour = _RED if name == "hit" else _GOLD
            window.fill(colour, (x - 1, bar.top, 3, bar.height))
            self._write(window, name, 22, _TEXT, midleft=(x + 7, bar.centery))

    def _history(self, window: Surface, bar: Rect) -> None:
        past = self.fight.past
        self._meter(window, bar, f"history: {past / HZ:.1f} s", past / HISTORY, "#3f7fb5")

    def _meter(self, window: Surface, bar: Rect, title: str, share: float, colour: str) -> None:
        self._write(window, title, 22, _DIM, topleft=(bar.left, bar.top - 22))
        pygame.draw.rect(window, _TRACK, bar, border_radius=6)
        filled = Rect(bar.topleft, (max(bar.width * share, 2), bar.height))
        pygame.draw.rect(window, colour, filled, border_radius=6)

    def _write(self, window: Surface, text: str, size: int, colour: str, **place: Any) -> None:
        face = self._fonts[size].render(text, True, colour)
        rect, depth = face.get_rect(**place), size // 20
        window.blit(self._fonts[size].render(text, True, INK), rect.move(depth, depth))
        window.blit(face, rect)
